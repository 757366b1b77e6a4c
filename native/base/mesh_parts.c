#include "base/memory.h"
#include "base/mesh.h"
#include "base/weld.h"

#include <string.h>

mp_bounds mp_mesh_bounds(const mp_mesh *mesh, const mp_affine *map)
{
    mp_bounds bounds = mp_bounds_empty();
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        bounds =
            mp_bounds_with(bounds, mp_affine_point(map, mp_mesh_corner_position(mesh, corner)));
    }
    return bounds;
}

uint32_t *mp_mesh_corner_faces(const mp_mesh *mesh)
{
    uint32_t *faces = mp_allocate(mesh->corner_count, sizeof *faces);
    for (uint32_t face = 0; faces && face < mesh->face_count; face++) {
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            faces[at] = face;
        }
    }
    return faces;
}

void mp_mesh_sort_faces(uint32_t *faces, uint32_t *slot_starts, const mp_mesh *mesh)
{
    /* A counting sort from the back, which turns each slot's end into its start. */
    memset(slot_starts, 0, (mesh->slot_count + 1) * sizeof *slot_starts);
    for (size_t face = 0; face < mesh->face_count; face++) {
        slot_starts[mp_mesh_slot(mesh, face)]++;
    }
    for (size_t slot = 0; slot < mesh->slot_count; slot++) {
        slot_starts[slot + 1] += slot_starts[slot];
    }
    for (size_t face = mesh->face_count; face-- > 0;) {
        faces[--slot_starts[mp_mesh_slot(mesh, face)]] = (uint32_t)face;
    }
}

mp_status mp_mesh_count_corners(size_t *corner_count, const mp_mesh *mesh, const uint32_t *faces,
                                size_t face_count)
{
    *corner_count = 0;
    for (size_t i = 0; i < face_count; i++) {
        if (faces[i] >= mesh->face_count) {
            return MP_BAD_INDEX;
        }
        *corner_count += mesh->face_starts[faces[i] + 1] - mesh->face_starts[faces[i]];
        if (*corner_count > INT32_MAX) {
            return MP_BAD_INDEX;
        }
    }
    return MP_OK;
}

static uint32_t *take_triangles(uint32_t *out, const mp_mesh *mesh, size_t face, uint32_t new_start)
{
    size_t end = 3 * mp_mesh_first_triangle(mesh, face + 1);
    for (size_t i = 3 * mp_mesh_first_triangle(mesh, face); i < end; i++) {
        *out++ = mesh->triangles[i] - mesh->face_starts[face] + new_start;
    }
    return out;
}

mp_status mp_mesh_take_faces(mp_submesh *out, const mp_mesh *mesh, const uint32_t *faces,
                             size_t face_count)
{
    /* A welder, not a table of all vertices: a small part of a big mesh stays cheap. */
    mp_welder vertices = {0};
    uint32_t *triangles = out->triangles;
    uint32_t count = 0;
    for (size_t i = 0; i < face_count; i++) {
        size_t face = faces[i];
        out->face_starts[i] = count;
        if (triangles) {
            triangles = take_triangles(triangles, mesh, face, count);
        }
        for (uint32_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            uint32_t vertex = (uint32_t)mesh->corner_vertices[at];
            out->corners[count] = at;
            out->corner_vertices[count++] = (int32_t)mp_weld(&vertices, &vertex, 1);
        }
    }
    out->face_starts[face_count] = count;
    out->vertex_count = vertices.count;
    if (vertices.count) {
        memcpy(out->vertices, vertices.rows, vertices.count * sizeof *out->vertices);
    }
    mp_status status = mp_welder_status(&vertices);
    mp_welder_free(&vertices);
    return status;
}
