/* A loose part of a plant, and the places from which it might grow. */
#ifndef MP_PART_H
#define MP_PART_H

#include "foliage/surface.h"

enum {
    MP_SIDE_ENDS = 4, /* the first ends are in the middle of a side, or of a tube */
    MP_MAX_ENDS = 9   /* a card also has its corners and its center */
};

typedef struct {
    mp_vec3 point;
    mp_vec3 axis; /* along the part, if it grows from here */
    double radius;
    double cost; /* of being the base; see contact.h */
} mp_end;

typedef struct {
    mp_surface surface;
    bool is_sheet; /* a card, blade or frond, and not a tube or a lump */
    double area;
    double length; /* along its bends; above 0 */
    double radius; /* of the thicker end; above 0 */
    mp_vec3 up;    /* for the Z axis */
    size_t end_count;
    mp_end ends[MP_MAX_ENDS];
    const mp_end *base; /* the likeliest so far */
} mp_part;

/* Measures a part, from the same arguments as mp_surface_make. Free its surface whatever the
 * status. */
mp_status mp_part_make(mp_part *part, const mp_mesh *mesh, const mp_affine *to_world,
                       const uint32_t *faces, size_t face_count);

/* Writes the part's world matrix, for growing from `base`. */
void mp_part_matrix(double matrix[4][4], const mp_part *part, const mp_end *base);

#endif
