/* A bounding volume hierarchy, for finding the items that are near a point. */
#ifndef MP_BOX_TREE_H
#define MP_BOX_TREE_H

#include "base/status.h"
#include "base/vector.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    mp_bounds bounds;
    uint32_t first; /* of a leaf's items, or of the two children */
    uint32_t count; /* of a leaf's items; 0 for a node with children */
} mp_box_node;

typedef struct {
    mp_box_node *nodes; /* the first holds everything */
    uint32_t *items;
} mp_box_tree;

/* Returns the square of the distance from the box to the point, or 0 if the point is inside. */
double mp_bounds_square_distance(const mp_bounds *bounds, mp_vec3 point);

mp_bounds mp_bounds_union(mp_bounds a, const mp_bounds *b);

/* Builds a tree of `count` boxes, at least 1. Free the tree whatever the status. */
mp_status mp_box_tree_build(mp_box_tree *tree, const mp_bounds *items, size_t count);
void mp_box_tree_free(mp_box_tree *tree);

/* Looks at one item. Returns the reach for the rest of the search, which must not grow. One
 * below 0 ends the search. */
typedef double mp_box_visitor(void *context, uint32_t item, double reach);

/* Visits every item within `reach` of the point, and some others, roughly the nearest first. */
void mp_box_tree_visit(const mp_box_tree *tree, mp_vec3 point, double reach, mp_box_visitor *visit,
                       void *context);

#endif
