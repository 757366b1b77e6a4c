#include "mcobj/mcobj.h"

#include "base/number.h"

static inline void make_uv(uint32_t *row, const void *uvs, size_t element)
{
    mp_row_from_floats(row, (const float *)uvs + 2 * element, 2);
}

typedef struct {
    const float *values;
    mp_affine to_file;
} normal_source;

static inline void make_normal(uint32_t *row, const void *pointer, size_t element)
{
    const normal_source *source = pointer;
    mp_vec3 normal = mp_vec3_load(source->values + 3 * element);
    normal = mp_vec3_unit(mp_affine_direction(&source->to_file, normal), (mp_vec3){0, 1, 0});
    normal = mp_vec3_scale(normal, mp_power_of_ten(MP_OBJ_NORMAL_DECIMALS));
    row[0] = (uint32_t)mp_round(normal.x);
    row[1] = (uint32_t)mp_round(normal.y);
    row[2] = (uint32_t)mp_round(normal.z);
}

static mp_status order_faces(mp_obj_index *index, const mp_obj_piece *piece)
{
    const mp_mesh *mesh = piece->mesh;
    if (piece->is_one_material || mesh->slot_count == 1) {
        return MP_OK;
    }
    index->faces = mp_allocate(mesh->face_count + mesh->slot_count + 1, sizeof *index->faces);
    if (!index->faces) {
        return MP_OUT_OF_MEMORY;
    }
    mp_mesh_sort_faces(index->faces, index->faces + mesh->face_count, mesh);
    return MP_OK;
}

static mp_status number_uvs(mp_obj_index *index, const mp_mesh *mesh)
{
    const mp_attribute *uvs = mesh->uv_sets;
    if (!uvs->values) {
        return MP_OK;
    }
    return mp_pool_fill(&index->uvs, mesh, uvs->domain, make_uv, uvs->values, 2);
}

static mp_status number_normals(mp_obj_index *index, const mp_obj_piece *piece)
{
    const mp_mesh *mesh = piece->mesh;
    if (!mesh->normals.values) {
        return MP_OK;
    }
    normal_source source = {mesh->normals.values, mp_affine_for_normals(&piece->to_file)};
    return mp_pool_fill(&index->normals, mesh, mesh->normals.domain, make_normal, &source, 3);
}

mp_status mp_obj_index_part(mp_obj_index *index, const mp_obj_piece *piece, mp_obj_part part)
{
    if (piece->mesh->face_count == 0) {
        return MP_OK;
    }
    if (part == MP_OBJ_UVS) {
        return number_uvs(index, piece->mesh);
    }
    mp_status status = number_normals(index, piece);
    return status == MP_OK ? order_faces(index, piece) : status;
}

void mp_obj_index_free(mp_obj_index *index)
{
    mp_pool_free(&index->uvs);
    mp_pool_free(&index->normals);
    free(index->faces);
    *index = (mp_obj_index){0};
}

bool mp_obj_same_index(const mp_obj_piece *a, const mp_obj_piece *b)
{
    bool same = a->mesh == b->mesh && a->is_one_material == b->is_one_material;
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
