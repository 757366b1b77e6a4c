#include "mcobj/mcobj.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/weld.h"

/* What a pool is filled from: UVs as they are, or normals through a matrix. */
typedef struct {
    mp_attribute attribute;
    const mp_affine *for_normals;
} pool_source;

static inline void make_row(uint32_t *row, const pool_source *source, size_t element, size_t width)
{
    const float *value = source->attribute.values + width * element;
    if (width == 2) {
        row[0] = mp_word_from_float(value[0]);
        row[1] = mp_word_from_float(value[1]);
        return;
    }
    mp_vec3 normal = mp_affine_direction(source->for_normals, mp_vec3_load(value));
    normal = mp_vec3_unit(normal, (mp_vec3){0, 1, 0});
    normal = mp_vec3_scale(normal, mp_power_of_ten(MP_OBJ_NORMAL_DECIMALS));
    row[0] = (uint32_t)mp_round(normal.x);
    row[1] = (uint32_t)mp_round(normal.y);
    row[2] = (uint32_t)mp_round(normal.z);
}

/* Below this many distinct rows the welder's table sits in the processor's cache, and needs no
 * help. Block worlds stay below it. */
enum { SMALL_POOL = 2048, ROWS_AT_ONCE = 64 };

__attribute__((always_inline)) static inline void weld_many(uint32_t *numbers, mp_welder *welder,
                                                            const mp_mesh *mesh,
                                                            const pool_source *source, size_t first,
                                                            size_t width)
{
    size_t count = mp_mesh_domain_size(mesh, source->attribute.domain);
    /* Values that vary this much tend to be one a vertex. */
    mp_welder_reserve(welder, mesh->vertex_count < count ? mesh->vertex_count : count, width);
    uint32_t *hints = NULL; /* only a short cut, so it may fail */
    if (source->attribute.domain == MP_PER_CORNER) {
        hints = mp_allocate_zeroed(mesh->vertex_count, sizeof *hints);
    }
    for (; first < count; first += ROWS_AT_ONCE) {
        size_t size = count - first < ROWS_AT_ONCE ? count - first : ROWS_AT_ONCE;
        uint32_t rows[ROWS_AT_ONCE][3];
        for (size_t i = 0; i < size; i++) {
            make_row(rows[i], source, first + i, width);
            mp_welder_prefetch(welder, rows[i], width);
        }
        for (size_t i = 0; i < size; i++) {
            uint32_t *hint = hints ? hints + mesh->corner_vertices[first + i] : NULL;
            numbers[first + i] = hint ? mp_weld_hinted(welder, hint, rows[i], width)
                                      : mp_weld(welder, rows[i], width);
        }
    }
    free(hints);
}

/* Always inline: each width needs loops of its own to be fast. */
__attribute__((always_inline)) static inline mp_status
fill_pool(mp_obj_pool *pool, const mp_mesh *mesh, const pool_source *source, size_t width)
{
    if (!source->attribute.values) {
        return MP_OK;
    }
    size_t count = mp_mesh_domain_size(mesh, source->attribute.domain);
    pool->numbers = mp_allocate(count, sizeof *pool->numbers);
    if (!pool->numbers) {
        return MP_OUT_OF_MEMORY;
    }
    mp_welder welder = {0};
    size_t element = 0;
    for (; element < count && welder.count < SMALL_POOL; element++) {
        uint32_t row[3];
        make_row(row, source, element, width);
        pool->numbers[element] = mp_weld(&welder, row, width);
    }
    if (element < count) {
        weld_many(pool->numbers, &welder, mesh, source, element, width);
    }
    mp_welder_finish(&welder);
    pool->rows = welder.rows;
    pool->count = welder.count;
    return welder.out_of_memory ? MP_OUT_OF_MEMORY : MP_OK;
}

static mp_status order_faces(mp_obj_index *index, const mp_mesh *mesh)
{
    if (mesh->slot_count == 1) {
        return MP_OK;
    }
    index->faces = mp_allocate(mesh->face_count + mesh->slot_count + 1, sizeof *index->faces);
    if (!index->faces) {
        return MP_OUT_OF_MEMORY;
    }
    mp_mesh_sort_faces(index->faces, index->faces + mesh->face_count, mesh);
    return MP_OK;
}

mp_status mp_obj_index_piece(mp_obj_index *index, const mp_obj_piece *piece)
{
    const mp_mesh *mesh = piece->mesh;
    *index = (mp_obj_index){0};
    if (mesh->face_count == 0) {
        return MP_OK;
    }
    mp_affine for_normals = mp_affine_for_normals(&piece->to_file);
    mp_status status = fill_pool(&index->uvs, mesh, &(pool_source){mesh->uv_sets[0], NULL}, 2);
    if (status == MP_OK) {
        status = fill_pool(&index->normals, mesh, &(pool_source){mesh->normals, &for_normals}, 3);
    }
    if (status == MP_OK) {
        status = order_faces(index, mesh);
    }
    if (status != MP_OK) {
        mp_obj_index_free(index);
    }
    return status;
}

void mp_obj_index_free(mp_obj_index *index)
{
    free(index->uvs.rows);
    free(index->uvs.numbers);
    free(index->normals.rows);
    free(index->normals.numbers);
    free(index->faces);
    *index = (mp_obj_index){0};
}

bool mp_obj_same_index(const mp_obj_piece *a, const mp_obj_piece *b)
{
    bool same = a->mesh == b->mesh;
    for (int i = 0; same && i < 9; i++) {
        same = a->to_file.m[i / 3][i % 3] == b->to_file.m[i / 3][i % 3];
    }
    return same;
}

mp_obj_totals mp_obj_count(const mp_obj_piece *piece, const mp_obj_index *index)
{
    const mp_mesh *mesh = piece->mesh;
    mp_obj_totals totals = {mesh->vertex_count, index->uvs.count, index->normals.count,
                            mesh->face_count, 0};
    totals.lines =
        totals.positions + totals.uvs + totals.normals + totals.faces + mesh->loose_edge_count;
    return totals;
}
