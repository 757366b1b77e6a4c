/* The snapshot's mesh as C sees it: borrowed arrays with their counts.
 *
 * Call mp_mesh_check first. Every other function that takes an mp_mesh expects a checked one, and
 * follows its indices without checking them again. */
#ifndef MP_MESH_H
#define MP_MESH_H

#include "base/status.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MP_MAX_SLOTS = 32768, /* Blender's limit on material slots */
    MP_MAX_UV_SETS = 8,
    MP_MAX_COLOR_SETS = 8,
    MP_INFLUENCES = 4 /* bones that move one vertex */
};

typedef enum { MP_PER_POINT, MP_PER_FACE, MP_PER_CORNER } mp_domain;

/* Floats for each vertex, face or corner. Storing smooth normals by vertex and flat ones by face
 * saves most of the work on them. `values` is NULL if the mesh lacks the attribute. */
typedef struct {
    const float *values;
    mp_domain domain;
} mp_attribute;

typedef struct {
    size_t vertex_count, corner_count, face_count, triangle_count, loose_edge_count;
    size_t slot_count; /* one more than the highest of face_slots; set by mp_mesh_check */
    size_t uv_set_count, color_set_count;

    const float *positions;         /* 3 a vertex */
    const int32_t *corner_vertices; /* 1 a corner */
    const uint32_t *face_starts;    /* each face's first corner, then corner_count */
    const int32_t *face_slots;      /* each face's material slot; NULL for all 0 */
    const int32_t *face_smoothing;  /* each face's smoothing group, 0 for flat; NULL: `smooth` */
    bool smooth;
    const uint32_t *triangles;  /* 3 corners each, n - 2 a face, in face order; may be NULL */
    const int32_t *loose_edges; /* 2 vertices each */

    mp_attribute normals;                       /* 3 floats */
    mp_attribute uv_sets[MP_MAX_UV_SETS];       /* 2 floats */
    mp_attribute color_sets[MP_MAX_COLOR_SETS]; /* 4 floats, linear */

    const float *tangents; /* 4 a corner, the last being the bitangent's sign; may be NULL */

    /* MP_INFLUENCES a vertex, as mp_reduce_weights gives them; both NULL without a skin. A bone is
     * at least 0, but only the caller knows how many there are. */
    const int32_t *bones;
    const float *weights;
} mp_mesh;

/* Checks that every number is finite, every index in range and every face at least a triangle.
 * The arrays must already have the lengths that the counts give them. */
mp_status mp_mesh_check(mp_mesh *mesh, mp_error *error);

/* Whether 32-bit indices, signed or not, are all from 0 to limit - 1, and below 2^31. */
bool mp_all_below(const void *indices, size_t count, size_t limit);

static inline size_t mp_mesh_domain_size(const mp_mesh *mesh, mp_domain domain)
{
    if (domain == MP_PER_CORNER) {
        return mesh->corner_count;
    }
    return domain == MP_PER_FACE ? mesh->face_count : mesh->vertex_count;
}

/* Returns the index of the vertex, face or corner whose value applies at a face's corner. */
static inline size_t mp_mesh_element(const mp_mesh *mesh, mp_domain domain, size_t face,
                                     size_t corner)
{
    if (domain == MP_PER_CORNER) {
        return corner;
    }
    return domain == MP_PER_FACE ? face : (size_t)mesh->corner_vertices[corner];
}

static inline mp_vec3 mp_mesh_corner_position(const mp_mesh *mesh, size_t corner)
{
    return mp_vec3_load(mesh->positions + 3 * (size_t)mesh->corner_vertices[corner]);
}

static inline size_t mp_mesh_slot(const mp_mesh *mesh, size_t face)
{
    return mesh->face_slots ? (size_t)mesh->face_slots[face] : 0;
}

/* Returns the index of a face's first triangle. For `face_count` it returns the total. */
static inline size_t mp_mesh_first_triangle(const mp_mesh *mesh, size_t face)
{
    return mesh->face_starts[face] - 2 * face;
}

/* Returns the bounds of the vertices that faces use, transformed by `map`. */
mp_bounds mp_mesh_bounds(const mp_mesh *mesh, const mp_affine *map);

/* Writes the mesh's positions after each face has moved along its normal by its distance. A vertex
 * follows the last of its faces that moves. */
void mp_mesh_lift_faces(float *positions, const mp_mesh *mesh, const float *distances);

/* Returns each corner's face in an array that the caller frees, or NULL when memory runs out. */
uint32_t *mp_mesh_corner_faces(const mp_mesh *mesh);

/* Sorts the faces by material slot, keeping their order within a slot. `faces` holds face_count
 * entries, and `slot_starts` slot_count + 1. */
void mp_mesh_sort_faces(uint32_t *faces, uint32_t *slot_starts, const mp_mesh *mesh);

/* Some faces of a mesh as a mesh of their own. The caller allocates the arrays. */
typedef struct {
    uint32_t *face_starts;    /* face count + 1 */
    uint32_t *corners;        /* for each new corner, the one it came from */
    int32_t *corner_vertices; /* for each new corner, its new vertex */
    uint32_t *vertices;       /* for each new vertex, the one it came from; room for one a corner */
    uint32_t *triangles;      /* 3 x (corners - 2 x faces); NULL if the mesh has none */
    size_t vertex_count;      /* set by mp_mesh_take_faces */
} mp_submesh;

/* Counts the corners of `faces`. Returns MP_BAD_INDEX for a face that does not exist, or for too
 * many corners. */
mp_status mp_mesh_count_corners(size_t *corner_count, const mp_mesh *mesh, const uint32_t *faces,
                                size_t face_count);

/* Copies those faces into `out`, numbering vertices by first use. `faces` must have passed
 * mp_mesh_count_corners. */
mp_status mp_mesh_take_faces(mp_submesh *out, const mp_mesh *mesh, const uint32_t *faces,
                             size_t face_count);

/* Lists the distinct edges of the faces and the loose edges, 2 vertices each, several times as fast
 * as Blender. `side_edges` gets the edge that starts at each corner, then that of each loose edge.
 * `edges` needs room for as many, of which *count are written. */
mp_status mp_mesh_find_edges(int32_t *edges, size_t *count, int32_t *side_edges,
                             const mp_mesh *mesh);

/* Lists the edges that no corner uses. `edges` holds edge_count entries, of which *count are
 * written. */
mp_status mp_find_loose_edges(uint32_t *edges, size_t *count, size_t edge_count,
                              const int32_t *corner_edges, size_t corner_count);

#endif
