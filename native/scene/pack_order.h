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

/* Renumbers the vertices in the order of their first use, in place. `sources` holds vertex_count
 * entries, and gets the old number of each new one. */
mp_status mp_order_vertices(uint32_t *sources, uint32_t *indices, size_t index_count,
                            size_t vertex_count);

#endif
