/* Sweeps a surface from its tips back to its start. What lies beyond the sweep falls into shoots,
 * which meet at forks. There one goes on, and the other is cut off as a limb or becomes part of it.
 */
#ifndef MP_LIMBS_SWEEP_H
#define MP_LIMBS_SWEEP_H

#include "foliage/limbs.h"
#include "foliage/walk.h"

typedef struct {
    uint32_t parent;
    mp_vec3 tip;
    double level;  /* the distance of its fork from the start */
    double radius; /* at the fork */
} mp_fork;

typedef struct {
    size_t count;
    mp_fork *forks; /* for each limb; the first is the trunk, and parents come first */
    uint32_t *point_limbs;
} mp_sweep;

/* Sweeps a finished walk from the piece's start. Free both arrays whatever the status. */
mp_status mp_sweep_limbs(mp_sweep *sweep, const mp_walk *walk, const mp_piece *piece);

#endif
