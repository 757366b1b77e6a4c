/* GX display lists: the commands that draw one primitive of a mesh. */
#ifndef MP_DISPLAY_LIST_H
#define MP_DISPLAY_LIST_H

#include "base/buffer.h"

typedef struct {
    const uint32_t *triangles; /* 3 vertices each, clockwise, none degenerate */
    size_t triangle_count, vertex_count;
    /* `stride` bytes each: the indices as the list holds them, without the matrix byte. */
    const uint8_t *vertices;
    size_t stride;
    const uint16_t *envelopes; /* one a vertex; NULL for a rigid mesh */
    bool has_normals;          /* load normal matrices too */
} mp_gx_geometry;

typedef struct {
    size_t vertices_sent, batches, matrix_loads;
} mp_gx_list_stats;

/* Appends the list, pads `out` to 32 bytes, and sets *stats. A rigid mesh is one batch. The list
 * uses vertex format 0, and assumes nothing about the matrix slots. Gives MP_BAD_INDEX for a
 * triangle that names a missing vertex, or one vertex twice. */
mp_status mp_gx_write_display_list(mp_buffer *out, mp_gx_list_stats *stats,
                                   const mp_gx_geometry *geometry);

#endif
