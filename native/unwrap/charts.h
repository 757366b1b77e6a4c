/* Charts: patches of neighbouring faces that lie flat without overlap. */
#ifndef MP_UNWRAP_CHARTS_H
#define MP_UNWRAP_CHARTS_H

#include "unwrap/faces.h"
#include "unwrap/outline.h"

/* A chart's points run from 0 to 1 across its box. */
typedef struct {
    const uint32_t *faces;
    size_t face_count;
    mp_outline outline;
    mp_vec2 size;   /* of the box, at which the chart has its surface's area; x is the longer */
    mp_vec2 anchor; /* a point well inside a face */
    double area;
} mp_chart;

typedef struct {
    mp_chart *items;
    size_t count;
    uint32_t *faces;        /* of all charts */
    mp_outline_edge *edges; /* of all charts */
} mp_charts;

/* Puts each face with area into a chart, and writes 2 floats to `points` for each of its corners.
 * Call mp_charts_free even if it fails. */
mp_status mp_charts_find(mp_charts *charts, float *points, const mp_faces *faces);

void mp_charts_free(mp_charts *charts);

#endif
