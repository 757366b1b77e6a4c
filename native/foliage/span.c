/* Finds the two ends of a surface with Dijkstra's algorithm. One end is the farthest point from any
 * point, and the other is the farthest from that. */
#include "foliage/surface.h"

#include "base/memory.h"

static const uint32_t NONE = UINT32_MAX;

typedef struct {
    const mp_surface *surface;
    uint32_t *first_corner; /* of each point; a corner is 3 x its triangle + 0, 1 or 2 */
    uint32_t *next_corner;  /* at the same point */
    double *distances;

    uint32_t *heap;   /* of points, the nearest first */
    uint32_t *places; /* each point's index in the heap */
    size_t heap_size;
} walk;

static void put(walk *w, size_t place, uint32_t point)
{
    w->heap[place] = point;
    w->places[point] = (uint32_t)place;
}

static void offer(walk *w, uint32_t point, double distance)
{
    if (distance < w->distances[point]) {
        size_t place = isinf(w->distances[point]) ? w->heap_size++ : w->places[point];
        w->distances[point] = distance;
        for (; place && distance < w->distances[w->heap[(place - 1) / 2]];
             place = (place - 1) / 2) {
            put(w, place, w->heap[(place - 1) / 2]);
        }
        put(w, place, point);
    }
}

static uint32_t take_nearest(walk *w)
{
    uint32_t nearest = w->heap[0], last = w->heap[--w->heap_size];
    size_t place = 0;
    for (size_t child = 1; child < w->heap_size; child = 2 * place + 1) {
        if (child + 1 < w->heap_size &&
            w->distances[w->heap[child + 1]] < w->distances[w->heap[child]]) {
            child++;
        }
        if (w->distances[last] <= w->distances[w->heap[child]]) {
            break;
        }
        put(w, place, w->heap[child]);
        place = child;
    }
    put(w, place, last);
    return nearest;
}

/* Fills in each point's distance from `start`, and returns the farthest point. A point that no edge
 * leads to is measured in a straight line. */
static uint32_t walk_from(walk *w, double *distances, uint32_t start)
{
    const mp_vec3 *points = w->surface->points;
    for (size_t i = 0; i < w->surface->point_count; i++) {
        distances[i] = INFINITY;
    }
    w->distances = distances;
    offer(w, start, 0);
    while (w->heap_size) {
        uint32_t point = take_nearest(w);
        for (uint32_t at = w->first_corner[point]; at != NONE; at = w->next_corner[at]) {
            for (uint32_t step = 1; step < 3; step++) {
                uint32_t other = w->surface->triangles[at / 3][(at + step) % 3];
                offer(w, other, distances[point] + mp_vec3_distance(points[point], points[other]));
            }
        }
    }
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
    size_t points = surface->point_count, corners = 3 * surface->triangle_count;
    uint32_t *memory = mp_allocate(3 * points + corners, sizeof *memory);
    if (!memory) {
        return MP_OUT_OF_MEMORY;
    }
    walk w = {.surface = surface,
              .first_corner = memory,
              .heap = memory + points,
              .places = memory + 2 * points,
              .next_corner = memory + 3 * points};
    for (size_t i = 0; i < points; i++) {
        w.first_corner[i] = NONE;
    }
    for (uint32_t corner = 0; corner < corners; corner++) {
        uint32_t point = surface->triangles[corner / 3][corner % 3];
        w.next_corner[corner] = w.first_corner[point];
        w.first_corner[point] = corner;
    }
    uint32_t one_end = walk_from(&w, distances[0], 0);
    uint32_t other_end = walk_from(&w, distances[0], one_end);
    walk_from(&w, distances[1], other_end);
    free(memory);
    return MP_OK;
}
