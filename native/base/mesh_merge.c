#include "base/mesh_merge.h"

#include <string.h>

typedef struct {
    size_t vertex, corner, face;
} cursor;

/* Returns the value of a UV or colour set at a corner, or `fallback` if the piece lacks the set. */
static const float *value_at(const mp_mesh *mesh, const mp_attribute *set, size_t width,
                             size_t face, size_t corner, const float *fallback)
{
    if (!set || !set->values) {
        return fallback;
    }
    return set->values + width * mp_mesh_element(mesh, set->domain, face, corner);
}

static void copy_sets(const mp_merged *out, size_t to, const mp_merge_piece *piece, size_t face,
                      size_t corner)
{
    static const float zero[2] = {0};
    static const float white[4] = {1, 1, 1, 1};
    const mp_mesh *mesh = piece->mesh;
    for (size_t set = 0; set < out->uv_set_count; set++) {
        size_t own = (size_t)piece->uv_sources[set];
        const mp_attribute *uvs = own < mesh->uv_set_count ? mesh->uv_sets + own : NULL;
        memcpy(out->uv_sets + 2 * (set * out->corner_count + to),
               value_at(mesh, uvs, 2, face, corner, zero), sizeof zero);
    }
    for (size_t set = 0; set < out->color_set_count; set++) {
        size_t own = (size_t)piece->color_sources[set];
        const mp_attribute *colors = own < mesh->color_set_count ? mesh->color_sets + own : NULL;
        memcpy(out->color_sets + 4 * (set * out->corner_count + to),
               value_at(mesh, colors, 4, face, corner, white), sizeof white);
    }
}

static void add_piece(const mp_merged *out, const mp_merge_piece *piece, cursor start)
{
    static const float none[3] = {0};
    const mp_mesh *mesh = piece->mesh;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mp_vec3 position = mp_vec3_load(mesh->positions + 3 * vertex);
        mp_vec3_store(out->positions + 3 * (start.vertex + vertex),
                      mp_affine_point(&piece->matrix, position));
    }
    mp_affine for_normals = mp_affine_for_normals(&piece->matrix);
    bool reversed = mp_affine_mirrors(&piece->matrix);
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t first = mesh->face_starts[face];
        size_t end = mesh->face_starts[face + 1];
        out->face_starts[start.face + face] = (uint32_t)(start.corner + first);
        out->face_slots[start.face + face] = piece->slots[mp_mesh_slot(mesh, face)];
        for (size_t corner = first; corner < end; corner++) {
            /* The first corner stays first, so that a quad keeps its diagonal. */
            size_t to = start.corner + (reversed && corner > first ? first + end - corner : corner);
            out->corner_vertices[to] = (int32_t)start.vertex + mesh->corner_vertices[corner];
            mp_vec3 normal = mp_vec3_load(value_at(mesh, &mesh->normals, 3, face, corner, none));
            normal = mp_affine_direction(&for_normals, normal);
            mp_vec3_store(out->normals + 3 * to, mp_vec3_unit(normal, (mp_vec3){0, 0, 0}));
            copy_sets(out, to, piece, face, corner);
        }
    }
}

void mp_merge_meshes(const mp_merged *out, const mp_merge_piece *pieces, size_t count)
{
    cursor at = {0};
    for (const mp_merge_piece *piece = pieces; piece < pieces + count; piece++) {
        add_piece(out, piece, at);
        at.vertex += piece->mesh->vertex_count;
        at.corner += piece->mesh->corner_count;
        at.face += piece->mesh->face_count;
    }
    out->face_starts[at.face] = (uint32_t)at.corner;
}
