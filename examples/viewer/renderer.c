/* See renderer.h.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors */
#include "renderer.h"

#include "shaders.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT(name) glGetUniformLocation(program, name)

/* The shaders use a material's first maps, up to occlusion. */
enum { MAPS_DRAWN = SCENEPACK_OCCLUSION_MAP + 1 };

struct draw_call {
    uint32_t node, part;
    float depth; /* infinite unless it is blended */
};

void *allocate(size_t count, size_t size)
{
    size_t bytes = (count * size / SCENEPACK_ALIGNMENT + 1) * SCENEPACK_ALIGNMENT;
    void *memory = aligned_alloc(SCENEPACK_ALIGNMENT, bytes);
    if (!memory) {
        fputs("Out of memory\n", stderr);
        exit(1);
    }
    return memset(memory, 0, bytes);
}

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void turn_direction(float direction[3], const scenepack_matrix *matrix)
{
    float turned[3];
    for (int i = 0; i < 3; i++) {
        turned[i] = dot(direction, (float[]){matrix->m[i], matrix->m[4 + i], matrix->m[8 + i]});
    }
    for (int i = 0; i < 3; i++) {
        direction[i] = turned[i] / sqrtf(dot(turned, turned));
    }
}

static const scenepack_content *content_of(const scenepack *pack, uint32_t node)
{
    return &pack->contents[pack->nodes[node].content];
}

/* ---- Uploading ---- */

static GLuint link_program(const char *vertex_source, const char *fragment_source)
{
    GLuint program = glCreateProgram();
    char log[2000];
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, i ? &fragment_source : &vertex_source, NULL);
        glCompileShader(shader);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fputs(log, stderr);
        glAttachShader(program, shader);
    }
    GLint linked;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fputs(log, stderr);
        exit(1);
    }
    return program;
}

static GLuint upload_buffer(GLenum target, const void *bytes, size_t size)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    return buffer;
}

static GLuint upload_texture(const scenepack *pack, uint32_t index)
{
    static const GLenum FORMATS[] = {
        [SCENEPACK_BC4] = GL_COMPRESSED_RED_RGTC1,
        [SCENEPACK_BC5] = GL_COMPRESSED_RG_RGTC2,
        [SCENEPACK_BC6H] = GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT,
        [SCENEPACK_BC7] = GL_COMPRESSED_RGBA_BPTC_UNORM,
        [SCENEPACK_BC7_SRGB] = GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM,
    };
    const scenepack_texture *texture = &pack->textures[index];
    bool cube = texture->face_count == 6;
    GLenum target = cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D;
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(target, name);
    glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, (GLint)texture->level_count - 1);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    for (uint32_t face = 0; face < texture->face_count; face++) {
        for (uint32_t level = 0; level < texture->level_count; level++) {
            scenepack_image image = scenepack_texture_image(pack, index, face, level);
            glCompressedTexImage2D(cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target,
                                   (GLint)level, FORMATS[texture->format], (GLsizei)image.width,
                                   (GLsizei)image.height, 0, (GLsizei)image.size, image.pixels);
        }
    }
    return name;
}

void renderer_init(renderer *gl, const scenepack *pack)
{
    const uint32_t *counts = pack->counts;
    gl->mesh_program = link_program(MESH_VERTEX_SHADER, MESH_FRAGMENT_SHADER);
    gl->sky_program = link_program(SKY_VERTEX_SHADER, SKY_FRAGMENT_SHADER);

    GLuint vertex_array, joint_texture;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    gl->vertex_buffer = upload_buffer(GL_ARRAY_BUFFER, pack->vertices, counts[SCENEPACK_VERTICES]);
    gl->index_buffer =
        upload_buffer(GL_ELEMENT_ARRAY_BUFFER, pack->indices, counts[SCENEPACK_INDICES]);
    gl->morph_buffer = upload_buffer(GL_ARRAY_BUFFER, NULL, 0);
    gl->joint_buffer = upload_buffer(GL_TEXTURE_BUFFER, NULL, 0);

    gl->textures = allocate(counts[SCENEPACK_TEXTURES], sizeof *gl->textures);
    for (uint32_t i = 0; i < counts[SCENEPACK_TEXTURES]; i++) {
        gl->textures[i] = upload_texture(pack, i);
    }
    if (pack->header->sky != SCENEPACK_NONE) {
        glActiveTexture(GL_TEXTURE0 + SKY_UNIT);
        glBindTexture(GL_TEXTURE_CUBE_MAP, gl->textures[pack->header->sky]);
    }
    glGenTextures(1, &joint_texture);
    glActiveTexture(GL_TEXTURE0 + JOINT_UNIT);
    glBindTexture(GL_TEXTURE_BUFFER, joint_texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, gl->joint_buffer);

    size_t most_vertices = 0, call_count = 0;
    for (uint32_t i = 0; i < counts[SCENEPACK_MESHES]; i++) {
        if (pack->meshes[i].morph_count && pack->meshes[i].vertex_count > most_vertices) {
            most_vertices = pack->meshes[i].vertex_count;
        }
    }
    for (uint32_t i = 0; i < counts[SCENEPACK_NODES]; i++) {
        call_count += content_of(pack, i)->part_count;
    }
    gl->morphed = allocate(most_vertices, 6 * sizeof *gl->morphed);
    gl->calls = allocate(call_count, sizeof *gl->calls);

    glEnable(GL_FRAMEBUFFER_SRGB);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glFrontFace(pack->header->axes == SCENEPACK_Y_UP_LEFT ? GL_CW : GL_CCW);
}

void renderer_free(renderer *gl)
{
    free(gl->textures);
    free(gl->morphed);
    free(gl->calls);
}

/* ---- Drawing ---- */

static void set_enabled(GLenum feature, bool enabled)
{
    (enabled ? glEnable : glDisable)(feature);
}

static scenepack_matrix view_projection(const view *eye)
{
    const scenepack_camera *lens = &eye->lens;
    bool flat = lens->projection == SCENEPACK_ORTHOGRAPHIC;
    float zoom = flat ? 2 / lens->ortho_height : 1 / tanf(lens->fov / 2);
    float sum = lens->far_z + lens->near_z, span = lens->far_z - lens->near_z;
    /* Each row of the matrix measures the distance from the eye along one direction. */
    const float *directions[] = {eye->right, eye->up, eye->forward, eye->forward};
    float factors[] = {zoom / lens->aspect, zoom, (flat ? 2 : sum) / span, !flat};
    float offsets[] = {0, 0, -(flat ? sum : 2 * lens->far_z * lens->near_z) / span, flat};
    scenepack_matrix matrix;
    for (int row = 0; row < 4; row++) {
        for (int axis = 0; axis < 3; axis++) {
            matrix.m[4 * axis + row] = factors[row] * directions[row][axis];
        }
        matrix.m[12 + row] = offsets[row] - factors[row] * dot(directions[row], eye->position);
    }
    return matrix;
}

static void use_program(GLuint program, const scenepack *pack, const view *eye)
{
    const scenepack_header *header = pack->header;
    bool has_sky = header->sky != SCENEPACK_NONE;
    scenepack_matrix matrix = view_projection(eye);
    glUseProgram(program);
    glUniformMatrix4fv(AT("view_projection"), 1, GL_FALSE, matrix.m);
    glUniform3fv(AT("eye"), 1, eye->position);
    glUniform3fv(AT("world_color"), 1, header->world_color);
    glUniform1i(AT("has_sky"), has_sky);
    glUniform1f(AT("sky_levels"), has_sky ? (float)pack->textures[header->sky].level_count - 1 : 0);
}

/* A scene without lights gets a sun behind the eye. */
static void set_lights(GLuint program, const scenepack_pose *pose, const view *eye)
{
    const scenepack *pack = pose->pack;
    const float *ahead = eye->forward;
    float lights[MAX_LIGHTS][12] = {
        {0, 0, 0, SCENEPACK_SUN, ahead[0], ahead[1], ahead[2], 0, 3, 3, 3}};
    int count = !pack->counts[SCENEPACK_LIGHTS] && pack->header->sky == SCENEPACK_NONE;
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_NODES] && count < MAX_LIGHTS; i++) {
        uint32_t index = content_of(pack, i)->light;
        if (index == SCENEPACK_NONE || pose->nodes[i].visible < 0.5f) {
            continue;
        }
        const scenepack_light *light = &pose->lights[index];
        float *numbers = lights[count++], up[3];
        scenepack_view_axes(pack, numbers + 4, up);
        turn_direction(numbers + 4, &pose->world[i]);
        for (int k = 0; k < 3; k++) {
            numbers[k] = pose->world[i].m[12 + k];
            numbers[8 + k] = light->color[k] * light->energy;
        }
        numbers[3] = (float)light->type;
        numbers[7] = cosf(light->outer_angle / 2);
        numbers[11] = cosf(light->inner_angle / 2);
    }
    glUniform1i(AT("light_count"), count);
    glUniformMatrix3x4fv(AT("lights"), MAX_LIGHTS, GL_FALSE, lights[0]);
}

static void set_material(const renderer *gl, const scenepack_material *material)
{
    static const GLint WRAPS[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    GLuint program = gl->mesh_program;
    GLint has_map[MAPS_DRAWN], uv_sets[MAPS_DRAWN];
    for (unsigned i = 0; i < MAPS_DRAWN; i++) {
        has_map[i] = material->maps[i].texture != SCENEPACK_NO_TEXTURE;
        uv_sets[i] = material->maps[i].uv_set;
        if (has_map[i]) {
            GLint wrap =
                WRAPS[i == SCENEPACK_OCCLUSION_MAP ? material->occlusion_wrap : material->wrap];
            glActiveTexture(GL_TEXTURE0 + i);
            glBindTexture(GL_TEXTURE_2D, gl->textures[material->maps[i].texture]);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER,
                            material->filter == SCENEPACK_NEAREST ? GL_NEAREST : GL_LINEAR);
        }
    }
    const float *glow = material->emission, strength = material->emission_intensity;
    glUniform1iv(AT("has_map"), MAPS_DRAWN, has_map);
    glUniform1iv(AT("uv_sets"), MAPS_DRAWN, uv_sets);
    glUniform2fv(AT("uv_offset"), 1, material->uv_offset);
    glUniform2fv(AT("uv_scale"), 1, material->uv_scale);
    glUniform1f(AT("uv_rotation"), material->uv_rotation);
    glUniform4fv(AT("albedo"), 1, material->albedo);
    glUniform3f(AT("emission"), glow[0] * strength, glow[1] * strength, glow[2] * strength);
    glUniform1f(AT("metallic"), material->metallic);
    glUniform1f(AT("roughness"), material->roughness);
    glUniform1f(AT("specular"), material->specular);
    glUniform1f(AT("occlusion"), material->occlusion);
    glUniform1f(AT("alpha_cutoff"), material->alpha_cutoff);
    glUniform1i(AT("blend_mode"), material->blend_mode);
    glUniform1i(AT("flags"), material->flags);
    set_enabled(GL_CULL_FACE, !(material->flags & SCENEPACK_DOUBLE_SIDED));
    set_enabled(GL_BLEND, material->blend_mode == SCENEPACK_BLEND);
    glDepthMask(material->blend_mode != SCENEPACK_BLEND);
}

static void set_vertices(const renderer *gl, const scenepack_pose *pose, uint32_t part)
{
    const scenepack *pack = pose->pack;
    const scenepack_mesh *mesh = &pack->meshes[pack->parts[part].mesh];
    for (GLuint i = 0; i < SCENEPACK_MAX_ATTRIBUTES; i++) {
        glDisableVertexAttribArray(i);
    }
    glVertexAttrib4f(SCENEPACK_COLOR, 1, 1, 1, 1);
    glBindBuffer(GL_ARRAY_BUFFER, gl->vertex_buffer);
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        scenepack_attribute attribute = pack->attributes[mesh->first_attribute + i];
        glEnableVertexAttribArray(attribute.semantic);
        glVertexAttribPointer(attribute.semantic, attribute.components, attribute.type,
                              (GLboolean)attribute.normalized, (GLsizei)mesh->stride,
                              (void *)((size_t)mesh->vertex_offset + attribute.offset));
    }
    if (mesh->morph_count) {
        GLsizei stride = 6 * sizeof(float);
        scenepack_morph_vertices(pose, part, gl->morphed);
        glBindBuffer(GL_ARRAY_BUFFER, gl->morph_buffer);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)mesh->vertex_count * stride, gl->morphed,
                     GL_STREAM_DRAW);
        glVertexAttribPointer(SCENEPACK_POSITION, 3, GL_FLOAT, GL_FALSE, stride, NULL);
        glVertexAttribPointer(SCENEPACK_NORMAL, 3, GL_FLOAT, GL_FALSE, stride,
                              (void *)(3 * sizeof(float)));
    }
}

static void draw_part(const renderer *gl, const scenepack_pose *pose, struct draw_call call)
{
    const scenepack *pack = pose->pack;
    const scenepack_part *part = &pack->parts[call.part];
    const scenepack_mesh *mesh = &pack->meshes[part->mesh];
    GLuint program = gl->mesh_program;
    set_material(gl, &pose->materials[part->material]);
    set_vertices(gl, pose, call.part);
    glUniformMatrix4fv(AT("world"), 1, GL_FALSE, pose->world[call.node].m);
    glUniform1i(AT("first_joint"), part->skeleton == SCENEPACK_NONE
                                       ? -1
                                       : (GLint)pack->skeletons[part->skeleton].first_joint);
    glDrawElements(GL_TRIANGLES, (GLsizei)mesh->index_count, mesh->index_type,
                   (void *)(size_t)mesh->index_offset);
}

static int farthest_first(const void *a, const void *b)
{
    float first = ((const struct draw_call *)a)->depth,
          second = ((const struct draw_call *)b)->depth;
    return (first < second) - (first > second);
}

/* Lists the visible parts, with the blended ones last and from back to front. Returns how many. */
static size_t list_calls(struct draw_call *calls, const scenepack_pose *pose, const view *eye)
{
    const scenepack *pack = pose->pack;
    size_t count = 0;
    for (uint32_t node = 0; node < pack->counts[SCENEPACK_NODES]; node++) {
        const scenepack_content *content = content_of(pack, node);
        for (uint32_t i = 0; i < content->part_count && pose->nodes[node].visible >= 0.5f; i++) {
            struct draw_call call = {node, content->first_part + i, INFINITY};
            if (pose->materials[pack->parts[call.part].material].blend_mode == SCENEPACK_BLEND) {
                scenepack_box box = scenepack_node_bounds(pose, node);
                call.depth = dot(box.min, eye->forward) + dot(box.max, eye->forward);
            }
            calls[count++] = call;
        }
    }
    qsort(calls, count, sizeof *calls, farthest_first);
    return count;
}

void renderer_draw(const renderer *gl, const scenepack_pose *pose, const view *eye, show_mode show)
{
    const scenepack *pack = pose->pack;
    glDepthMask(GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (show == SHOW_LIT) {
        glDisable(GL_DEPTH_TEST);
        glDisable(GL_CULL_FACE);
        use_program(gl->sky_program, pack, eye);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }
    GLuint program = gl->mesh_program;
    glEnable(GL_DEPTH_TEST);
    use_program(program, pack, eye);
    glUniform1i(AT("show"), (GLint)show);
    set_lights(program, pose, eye);
    glBufferData(GL_TEXTURE_BUFFER,
                 (GLsizeiptr)(pack->counts[SCENEPACK_JOINTS] * sizeof *pose->skinning),
                 pose->skinning, GL_STREAM_DRAW);
    size_t count = list_calls(gl->calls, pose, eye);
    for (size_t i = 0; i < count; i++) {
        draw_part(gl, pose, gl->calls[i]);
    }
}
