#include "scene/scene.h"

#include "base/number.h"

enum { LINE_ROOM = 12 * 11 + 2 * MP_NUMBER_ROOM }; /* a face is the longest line */

static char *put_row(char *out, const uint32_t *words, size_t count)
{
    float values[MP_POOL_WIDEST_ROW];
    memcpy(values, words, count * sizeof *values);
    return mp_format_floats(out, values, count);
}

static char *put_position(char *out, const mp_scene_mesh *input, size_t vertex)
{
    mp_vec3 p = mp_affine_point(&input->to_file, mp_vec3_load(input->mesh->positions + 3 * vertex));
    return mp_format_floats(out, (float[]){(float)p.x, (float)p.y, (float)p.z}, 3);
}

static char *put_bones(char *out, const mp_scene_mesh *input, size_t vertex)
{
    for (size_t i = MP_INFLUENCES * vertex; i < MP_INFLUENCES * (vertex + 1); i++) {
        uint64_t id = (uint64_t)input->mesh->bones[i] + input->first_bone_id;
        out = mp_format_uint(out, input->mesh->weights[i] > 0 ? id : 0);
        *out++ = ' ';
    }
    return out - 1;
}

static char *put_weights(char *out, const mp_mesh *mesh, size_t vertex)
{
    static const float on_the_root[MP_INFLUENCES] = {1};
    const float *weights = mesh->weights + MP_INFLUENCES * vertex;
    return mp_format_floats(out, weights[0] > 0 ? weights : on_the_root, MP_INFLUENCES);
}

static char *put_values(char *out, const mp_scene_mesh *input, const mp_scene_index *index,
                        mp_mesh_line kind, size_t row)
{
    const uint32_t *positions = index->positions.rows;
    switch (kind) {
    case MP_LINE_POSITION:
        return put_position(out, input, positions[2 * row]);
    case MP_LINE_BONES:
        return put_bones(out, input, positions[2 * row]);
    case MP_LINE_WEIGHTS:
        return put_weights(out, input->mesh, positions[2 * row]);
    case MP_LINE_COLOR:
        return mp_format_floats(
            out, input->mesh->color_sets[0].values + 4 * (size_t)positions[2 * row + 1], 4);
    case MP_LINE_NORMAL:
        return put_row(out, index->normals.rows + 3 * row, 3);
    case MP_LINE_UV:
        return put_row(out, index->uvs.rows + 2 * row, 2);
    case MP_LINE_TANGENT:
        return put_row(out, index->tangents.rows + 4 * row, input->sign_in_tangent ? 4 : 3);
    default:
        return put_row(out, index->tangents.rows + 4 * row + 3, 1);
    }
}

static void write_values(mp_buffer *out, const mp_scene_mesh *input, const mp_scene_index *index,
                         mp_mesh_line kind, size_t first, size_t end)
{
    size_t length = strlen(mp_line_keywords[kind]);
    for (size_t row = first; row < end; row++) {
        char *at = mp_buffer_reserve(out, LINE_ROOM);
        if (!at) {
            return;
        }
        memcpy(at, mp_line_keywords[kind], sizeof mp_line_keywords[kind]);
        at[length] = ' ';
        at = put_values(at + length + 1, input, index, kind, row);
        *at++ = '\n';
        mp_buffer_commit(out, at);
    }
}

static size_t face_of_triangle(const mp_mesh *mesh, size_t triangle)
{
    size_t low = 0;
    size_t high = mesh->face_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (mp_mesh_first_triangle(mesh, middle) <= triangle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

static void write_faces(mp_buffer *out, const mp_scene_mesh *input, const mp_scene_index *index,
                        size_t first, size_t end)
{
    const mp_mesh *mesh = input->mesh;
    const mp_pool *pools[] = {&index->positions, &index->uvs, &index->normals, &index->tangents};
    bool reversed = mp_affine_mirrors(&input->to_file) != input->inside_out;
    size_t face = face_of_triangle(mesh, first);
    for (size_t triangle = first; triangle < end; triangle++) {
        face += mp_mesh_first_triangle(mesh, face + 1) <= triangle;
        char *at = mp_buffer_reserve(out, LINE_ROOM);
        if (!at) {
            return;
        }
        *at++ = 'f';
        for (size_t i = 0; i < 3; i++) {
            size_t corner = mesh->triangles[3 * triangle + (reversed ? 2 - i : i)];
            for (size_t pool = 0; pool < MP_COUNT_OF(pools); pool++) {
                *at++ = pool ? '/' : ' ';
                at = mp_format_uint(at, mp_pool_number(pools[pool], mesh, face, corner));
            }
        }
        *at++ = '\n';
        mp_buffer_commit(out, at);
    }
}

void mp_scene_write_mesh(mp_buffer *out, const mp_scene_mesh *input, const mp_scene_index *index,
                         uint64_t first, uint64_t end)
{
    uint64_t start = 0;
    for (int kind = 0; kind < MP_LINE_KINDS && start < end; kind++) {
        size_t count = mp_scene_count_lines(input, index, (mp_mesh_line)kind);
        size_t from = first > start ? first - start : 0;
        size_t to = end - start < count ? end - start : count;
        if (kind == MP_LINE_TRIANGLE) {
            write_faces(out, input, index, from, to);
        } else {
            write_values(out, input, index, (mp_mesh_line)kind, from, to);
        }
        start += count;
    }
}
