#include "base/mesh.h"

#include <string.h>

void mp_mesh_lift_faces(float *positions, const mp_mesh *mesh, const float *distances)
{
    if (mesh->vertex_count) {
        memcpy(positions, mesh->positions, 3 * mesh->vertex_count * sizeof *positions);
    }
    for (size_t face = 0; face < mesh->face_count; face++) {
        if (distances[face] == 0 || !isfinite(distances[face])) {
            continue;
        }
        size_t first = mesh->face_starts[face], end = mesh->face_starts[face + 1];
        mp_vec3 start = mp_mesh_corner_position(mesh, first), sum = {0, 0, 0};
        for (size_t corner = first + 2; corner < end; corner++) {
            mp_vec3 from = mp_vec3_subtract(mp_mesh_corner_position(mesh, corner - 1), start);
            mp_vec3 to = mp_vec3_subtract(mp_mesh_corner_position(mesh, corner), start);
            sum = mp_vec3_add(sum, mp_vec3_cross(from, to));
        }
        mp_vec3 normal = mp_vec3_unit(sum, (mp_vec3){0, 0, 0});
        for (size_t corner = first; corner < end; corner++) {
            mp_vec3 from = mp_mesh_corner_position(mesh, corner);
            mp_vec3_store(positions + 3 * (size_t)mesh->corner_vertices[corner],
                          mp_vec3_step(from, normal, distances[face]));
        }
    }
}
