/* Finds the two ends of a surface. One end is the farthest point from any point, and the other is
 * the farthest from that. */
#include "foliage/walk.h"

/* Fills in each point's distance from `start`, and returns the farthest point. A point that no edge
 * leads to is measured in a straight line. */
static uint32_t walk_from(mp_walk *w, double *distances, uint32_t start)
{
    const mp_vec3 *points = w->surface->points;
    mp_walk_begin(w, distances);
    mp_walk_offer(w, start, 0);
    mp_walk_finish(w);
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < w->surface->point_count; i++) {
        if (isinf(distances[i])) {
            distances[i] = mp_vec3_distance(points[start], points[i]);
        }
        farthest = distances[i] > distances[farthest] ? i : farthest;
    }
    return farthest;
}

mp_status mp_surface_span(double *const distances[2], const mp_surface *surface)
{
    mp_walk w;
    mp_status status = mp_walk_make(&w, surface);
    if (status == MP_OK) {
        uint32_t one_end = walk_from(&w, distances[0], 0);
        uint32_t other_end = walk_from(&w, distances[0], one_end);
        walk_from(&w, distances[1], other_end);
    }
    mp_walk_free(&w);
    return status;
}
