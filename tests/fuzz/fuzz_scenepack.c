/* Uses whatever the loader accepts, as a renderer would. The file and the working memory have
 * blocks of their exact size, so that a sanitizer sees any step outside them. */
#include "fuzz.h"

#include "runtime/scenepack.h"

#include <malloc.h>

static void check_name(const scenepack *pack, unsigned section, uint32_t index, uint32_t name)
{
    assert(name + strlen(pack->strings + name) < pack->counts[SCENEPACK_STRINGS]);
    assert(scenepack_find(pack, section, pack->strings + name) <= index);
}

static void check_texture(const scenepack *pack, uint32_t index)
{
    const scenepack_texture *texture = &pack->textures[index];
    mp_text all = {(const char *)pack->pixels, pack->counts[SCENEPACK_PIXELS]};
    check_name(pack, SCENEPACK_TEXTURES, index, texture->name);
    for (uint32_t face = 0; face < texture->face_count; face++) {
        for (uint32_t level = 0; level < texture->level_count; level++) {
            scenepack_image image = scenepack_texture_image(pack, index, face, level);
            assert(image.size &&
                   lies_within((mp_text){(const char *)image.pixels, image.size}, all));
        }
    }
}

/* Fetches all that a draw call would. */
static void draw(const scenepack_pose *pose, uint32_t index)
{
    const scenepack *pack = pose->pack;
    const scenepack_part *part = &pack->parts[index];
    const scenepack_mesh *mesh = &pack->meshes[part->mesh];
    const void *indices = pack->indices + mesh->index_offset;
    check_name(pack, SCENEPACK_MESHES, part->mesh, mesh->name);
    check_name(pack, SCENEPACK_MATERIALS, part->material, pose->materials[part->material].name);
    for (int i = 0; i < SCENEPACK_MAP_COUNT; i++) {
        uint32_t texture = pose->materials[part->material].maps[i].texture;
        assert(texture == SCENEPACK_NO_TEXTURE || texture < pack->counts[SCENEPACK_TEXTURES]);
    }
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        uint32_t vertex = mesh->index_type == SCENEPACK_UNSIGNED_INT
                              ? ((const uint32_t *)indices)[i]
                              : ((const uint16_t *)indices)[i];
        assert(vertex < mesh->vertex_count);
        float value[4];
        for (unsigned semantic = 0; semantic < SCENEPACK_MAX_ATTRIBUTES; semantic++) {
            scenepack_read_attribute(pack, part->mesh, semantic, vertex, value);
        }
        if (part->skeleton != SCENEPACK_NONE) {
            const scenepack_skeleton *skeleton = &pack->skeletons[part->skeleton];
            assert(
                scenepack_read_attribute(pack, part->mesh, SCENEPACK_JOINT_INDICES, vertex, value));
            for (int k = 0; k < 4; k++) {
                assert(skeleton->first_joint + (uint32_t)value[k] < pack->counts[SCENEPACK_JOINTS]);
            }
        }
    }
    float *vertices = malloc((size_t)mesh->vertex_count * 6 * sizeof *vertices);
    scenepack_morph_vertices(pose, index, vertices);
    free(vertices);
}

static void play(scenepack_pose *pose, uint32_t index)
{
    const scenepack_clip *clip = &pose->pack->clips[index];
    float end = clip->duration;
    const float times[] = {NAN, -INFINITY, INFINITY, 1e30f, -1e-30f, 0, end, -end, 0.6f * end};
    check_name(pose->pack, SCENEPACK_CLIPS, index, clip->name);
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        scenepack_sample(pose, index, times[i], false);
        scenepack_blend(pose, index, times[i], true, 0.3f);
    }
}

static void use(const scenepack *pack)
{
    size_t size = scenepack_pose_size(pack);
    uint8_t *memory = memalign(SCENEPACK_ALIGNMENT, size);
    scenepack_pose pose;
    assert(!scenepack_pose_init(&pose, pack, memory + 1, size));
    assert(!scenepack_pose_init(&pose, pack, memory, size - 1));
    assert(scenepack_pose_init(&pose, pack, memory, size));
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_CLIPS]; i++) {
        play(&pose, i);
    }
    scenepack_update(&pose);
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_NODES]; i++) {
        check_name(pack, SCENEPACK_NODES, i, pack->nodes[i].name);
        scenepack_node_bounds(&pose, i);
    }
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_PARTS]; i++) {
        draw(&pose, i);
    }
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_TEXTURES]; i++) {
        check_texture(pack, i);
    }
    float forward[3], up[3];
    scenepack_view_axes(pack, forward, up);
    free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Unlike aligned_alloc, memalign takes any size. */
    uint8_t *file = memcpy(memalign(SCENEPACK_ALIGNMENT, size), data, size);
    scenepack pack;
    scenepack_fault fault = {0};
    if (scenepack_open(&pack, file, size, &fault)) {
        use(&pack);
    } else {
        assert(fault.reason && fault.offset <= size);
    }
    assert(memcmp(file, data, size) == 0);
    free(file);
    return 0;
}
