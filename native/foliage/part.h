/* A loose part of a plant, and the places from which it might grow. */
#ifndef MP_PART_H
#define MP_PART_H

#include "foliage/foliage.h"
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
    mp_part_shape shape;
    bool is_level;      /* flat, wide and facing up, like a floor */
    bool is_trunk_card; /* the card that carries a bush without wood */
    bool floats;        /* it does not touch its parent */
    bool is_shell;      /* a lump that is open below */
    mp_vec3 center;
    double width; /* twice the greatest level distance from the center */
    double area;
    double length; /* along its bends; above 0 */
    double radius; /* of the thicker end; above 0 */
    mp_vec3 up;    /* for the Z axis */
    size_t end_count;
    mp_end ends[MP_MAX_ENDS];
    mp_end foot;        /* of a solid: the middle of its underside */
    bool stands;        /* as a root it starts at its foot, which is none of its ends */
    mp_end start;       /* where it grows from, once that is settled */
    double gap;         /* from there to its parent, as a share of the length */
    const mp_end *base; /* the likeliest start so far */
} mp_part;

static inline const mp_bounds *mp_part_bounds(const mp_part *part)
{
    return &part->surface.tree.nodes->bounds;
}

/* Whether it is a sheet that is not much longer than wide, and has no stalk. */
static inline bool mp_part_is_card(const mp_part *part)
{
    return part->end_count == MP_MAX_ENDS;
}

static inline double mp_part_height(const mp_part *part)
{
    return mp_part_bounds(part)->high.z - mp_part_bounds(part)->low.z;
}

/* Returns the middle and the radius of a level cut, at a share of the part's height. */
mp_end mp_part_section(const mp_part *part, double share);

/* Finds a solid's foot, and makes it wood if it is a lump on a stem. */
void mp_part_find_foot(mp_part *part);

/* Measures a part, from the same arguments as mp_surface_make. Free its surface whatever the
 * status. */
mp_status mp_part_make(mp_part *part, const mp_mesh *mesh, const mp_affine *to_world,
                       const uint32_t *faces, size_t face_count);

/* Writes the part's world matrix, for growing from `base`. */
void mp_part_matrix(double matrix[4][4], const mp_part *part, const mp_end *base);

#endif
