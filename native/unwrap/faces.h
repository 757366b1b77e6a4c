/* What charting needs to know of a mesh's faces: their shape, and which of them meet. */
#ifndef MP_UNWRAP_FACES_H
#define MP_UNWRAP_FACES_H

#include "unwrap/plane.h"

#define MP_NO_FACE UINT32_MAX

typedef struct {
    mp_vec3 normal;
    double area; /* 0 for a face too thin to see */
    bool is_flat;
} mp_face_shape;

typedef struct {
    const mp_mesh *mesh;
    mp_vec3 *points; /* for each vertex: transformed, then scaled to a mesh of size 1 */
    mp_face_shape *shapes;
    uint32_t *neighbours; /* for each corner, the face across the edge that starts there */
} mp_faces;

/* Measures the faces and pairs their edges by position. Call mp_faces_free even if it fails. */
mp_status mp_faces_measure(mp_faces *faces, const mp_mesh *mesh, const mp_affine *map);

void mp_faces_free(mp_faces *faces);

/* Whether the cosine between the unit vector `axis` and each triangle's normal reaches `cosine`. */
bool mp_face_looks_along(const mp_faces *faces, size_t face, mp_vec3 axis, double cosine);

static inline mp_vec3 mp_faces_point(const mp_faces *faces, size_t corner)
{
    return faces->points[faces->mesh->corner_vertices[corner]];
}

static inline uint32_t mp_next_corner(const mp_mesh *mesh, size_t face, uint32_t corner)
{
    return corner + 1 < mesh->face_starts[face + 1] ? corner + 1 : mesh->face_starts[face];
}

#endif
