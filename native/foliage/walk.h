/* Measures distances along a surface's edges, with Dijkstra's algorithm. */
#ifndef MP_WALK_H
#define MP_WALK_H

#include "foliage/surface.h"

#define MP_NO_CORNER UINT32_MAX

typedef struct {
    const mp_surface *surface;
    uint32_t *first_corner; /* of each point; a corner is 3 x its triangle + 0, 1 or 2 */
    uint32_t *next_corner;  /* at the same point, or MP_NO_CORNER */
    uint32_t *order;        /* the points that the last walk reached, the nearest first */
    size_t reached;
    double *distances;

    uint32_t *heap;   /* of points, the nearest first */
    uint32_t *places; /* each point's index in the heap */
    size_t heap_size;
} mp_walk;

/* Prepares walks over the surface, whose tree it does not use. Free it whatever the status. */
mp_status mp_walk_make(mp_walk *walk, const mp_surface *surface);
void mp_walk_free(mp_walk *walk);

/* Begins a walk that fills `distances`. A point that no edge leads to stays at INFINITY. */
void mp_walk_begin(mp_walk *walk, double *distances);

/* Lets the walk start at a point, as if it had come `distance` already. */
void mp_walk_offer(mp_walk *walk, uint32_t point, double distance);

void mp_walk_finish(mp_walk *walk);

#endif
