#include "scene/morph.h"

#include <float.h>

#include "base/number.h"

typedef struct {
    const uint32_t *numbers;
    const float *turns;
} turned_source;

static inline void make_turned_normal(uint32_t *row, const void *pointer, size_t element)
{
    const turned_source *source = pointer;
    row[0] = source->numbers[element];
    mp_row_from_floats(row + 1, source->turns + 3 * element, 3);
}

mp_status mp_scene_split_normals(mp_scene_index *index, const mp_scene_mesh *input,
                                 const float *turns)
{
    mp_pool *normals = &index->normals;
    turned_source source = {normals->numbers, turns};
    mp_pool split;
    mp_status status =
        mp_pool_fill(&split, input->mesh, normals->domain, make_turned_normal, &source, 4);
    if (status != MP_OK) {
        mp_pool_free(&split);
        return status;
    }
    /* Rows shrink from four words to three, so none is overwritten before it is read. */
    for (size_t row = 0; row < split.count; row++) {
        const uint32_t *normal = normals->rows + 3 * (size_t)split.rows[4 * row];
        memcpy(split.rows + 3 * row, normal, 3 * sizeof *normal);
    }
    index->line_count += split.count - normals->count;
    mp_pool_free(normals);
    *normals = split;
    return MP_OK;
}

/* Writes nothing for a delta of zero. Returns false if it outgrows float32. */
static bool write_delta(mp_buffer *out, const char *keyword, size_t row, mp_vec3 delta)
{
    if (!(fabs(delta.x) <= FLT_MAX && fabs(delta.y) <= FLT_MAX && fabs(delta.z) <= FLT_MAX)) {
        return false;
    }
    float values[] = {(float)delta.x, (float)delta.y, (float)delta.z};
    if (values[0] == 0 && values[1] == 0 && values[2] == 0) {
        return true;
    }
    mp_buffer_append_string(out, keyword);
    char *at = mp_buffer_reserve(out, 5 * (size_t)MP_NUMBER_ROOM);
    if (at) {
        at = mp_format_uint(at, row);
        *at++ = ' ';
        at = mp_format_floats(at, values, 3);
        *at++ = '\n';
        mp_buffer_commit(out, at);
    }
    return true;
}

mp_status mp_scene_write_morph(mp_buffer *out, const mp_scene_mesh *input,
                               const mp_scene_index *index, const float *moves, const float *turns)
{
    const mp_mesh *mesh = input->mesh;
    bool fits = true;
    for (size_t row = 0; row < index->positions.count; row++) {
        mp_vec3 move = mp_vec3_load(moves + 3 * (size_t)index->positions.rows[2 * row]);
        fits &= write_delta(out, "dv ", row, mp_affine_direction(&input->to_file, move));
    }
    mp_affine for_normals = mp_affine_for_normals(&input->to_file);
    size_t count = mp_mesh_domain_size(mesh, index->normals.domain);
    size_t row = 0; /* a pool numbers its rows in the order of their first use */
    for (size_t element = 0; element < count; element++) {
        if (index->normals.numbers[element] != row) {
            continue;
        }
        /* The delta is scaled as its normal was, to reach length 1. */
        mp_vec3 normal =
            mp_affine_direction(&for_normals, mp_vec3_load(mesh->normals.values + 3 * element));
        double length = sqrt(mp_vec3_dot(normal, normal));
        mp_vec3 turn = mp_affine_direction(&for_normals, mp_vec3_load(turns + 3 * element));
        fits &=
            write_delta(out, "dn ", row++, mp_vec3_scale(turn, length > 1e-20 ? 1 / length : 0));
    }
    return fits ? mp_buffer_status(out) : MP_OUT_OF_RANGE;
}
