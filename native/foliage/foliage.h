/* Finds the hierarchy of a plant that is one mesh: its loose parts, which grows from which, and
 * where. Every mesh here needs its triangles. */
#ifndef MP_FOLIAGE_H
#define MP_FOLIAGE_H

#include "base/mesh.h"

enum { MP_NO_PART = -1 };

/* Faces are one part if they share a vertex, or have an edge in the same place: that is a seam
 * which an importer split. Leaves that only meet in a point stay apart. */
typedef struct {
    size_t count;
    uint32_t *faces;  /* grouped by part; parts and their faces are in the mesh's order */
    uint32_t *starts; /* each part's place in `faces`, then the mesh's face_count */
} mp_loose_parts;

/* Splits a mesh into its loose parts. Free the result whatever the status. */
mp_status mp_loose_parts_find(mp_loose_parts *parts, const mp_mesh *mesh);
void mp_loose_parts_free(mp_loose_parts *parts);

typedef enum {
    MP_SHEET,   /* a card, blade or frond */
    MP_WOOD,    /* a tube, which may fork, or a whole tree of one piece */
    MP_LUMP,    /* a solid crown, a tier, a cap or a fruit */
    MP_STILL,   /* a floor, pot, rock or root */
    MP_FLOATING /* in the result only: a sheet that does not touch its parent */
} mp_part_shape;

/* The caller allocates each array, with one entry for each part. */
typedef struct {
    int32_t *parents;         /* MP_NO_PART for a root; they never form a cycle */
    int32_t *runners_up;      /* a parent that was nearly as likely, or MP_NO_PART */
    uint8_t *detached;        /* 1 if it is so far from the rest that its parent is a guess */
    uint8_t *shapes;          /* each an mp_part_shape */
    double (*matrices)[4][4]; /* rigid; the origin is the contact, and +X runs along the part */
} mp_foliage;

/* Finds each part's parent and pivot. Roots start at `cursor`, a point in the world, or on the
 * ground if that is NULL. */
mp_status mp_foliage_find(const mp_foliage *out, const mp_loose_parts *parts, const mp_mesh *mesh,
                          const mp_affine *to_world, const mp_vec3 *cursor);

/* Fills in each part's level, from 0. */
void mp_foliage_levels(int32_t *levels, const int32_t *parents, size_t count);

/* Fits a pivot to all of `mesh` as one part that grows from `parent`, or from the ground if that is
 * NULL. Both meshes need a face. */
mp_status mp_foliage_fit(double matrix[4][4], const mp_mesh *mesh, const mp_affine *to_world,
                         const mp_mesh *parent, const mp_affine *parent_to_world);

#endif
