/* Orders triangles for the GPU's cache of shaded vertices, and vertices for fetching. */
#ifndef MP_PACK_ORDER_H
#define MP_PACK_ORDER_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

/* Copies the triangles to `ordered` so that few vertices are shaded twice, in linear time. Each
 * keeps the order of its corners. Every index must be below vertex_count. */
mp_status mp_order_triangles(uint32_t *ordered, const uint32_t *indices, size_t triangle_count,
                             size_t vertex_count);

/* Indices stop before 0xFFFF, which restarts a primitive on some GPUs. */
enum { MP_RUN_VERTICES = UINT16_MAX };

/* Successive triangles whose vertices 16 bits can number, in the order of their first use. */
typedef struct {
    uint16_t *indices; /* with room for all that are offered */
    uint32_t *sources; /* each vertex's old number; room for MP_RUN_VERTICES, or for all vertices */
    uint32_t index_count, vertex_count;
} mp_triangle_run;

/* Takes as many triangles as fit from the start of `indices`. `numbers` is working memory with a 0
 * for each vertex, and is left so. */
void mp_take_run(mp_triangle_run *run, uint16_t *numbers, const uint32_t *indices, size_t count);

#endif
