/* A bounding volume hierarchy, for finding the items that are near a point. */
#ifndef MP_BOX_TREE_H
#define MP_BOX_TREE_H

#include "base/status.h"
#include "base/vector.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    mp_vec3 low, high;
} mp_bounds;

typedef struct {
    mp_bounds bounds;
    uint32_t first; /* of a leaf's items, or of the two children */
    uint32_t count; /* of a leaf's items; 0 for a node with children */
} mp_box_node;

typedef struct {
    mp_box_node *nodes; /* the first holds everything */
    uint32_t *items;
} mp_box_tree;

static inline mp_bounds mp_bounds_with(mp_bounds b, mp_vec3 p)
{
    return (mp_bounds){
        {p.x < b.low.x ? p.x : b.low.x, p.y < b.low.y ? p.y : b.low.y,
         p.z < b.low.z ? p.z : b.low.z},
        {p.x > b.high.x ? p.x : b.high.x, p.y > b.high.y ? p.y : b.high.y,
         p.z > b.high.z ? p.z : b.high.z},
    };
}

/* 0 inside. */
double mp_bounds_square_distance(const mp_bounds *bounds, mp_vec3 point);

/* `count` is at least 1. Free the tree whatever the status. */
mp_status mp_box_tree_build(mp_box_tree *tree, const mp_bounds *items, size_t count);
void mp_box_tree_free(mp_box_tree *tree);

/* Gives the reach from here on, which must not grow. */
typedef double mp_box_visitor(void *context, uint32_t item, double reach);

/* Visits every item within `reach` of the point, and some others, roughly the nearest first. */
void mp_box_tree_visit(const mp_box_tree *tree, mp_vec3 point, double reach, mp_box_visitor *visit,
                       void *context);

#endif
