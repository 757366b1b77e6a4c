#include "foliage/walk.h"

#include "base/memory.h"

mp_status mp_walk_make(mp_walk *walk, const mp_surface *surface)
{
    size_t points = surface->point_count, corners = 3 * surface->triangle_count;
    uint32_t *memory = mp_allocate(4 * points + corners, sizeof *memory);
    *walk = (mp_walk){.surface = surface, .first_corner = memory};
    if (!memory) {
        return MP_OUT_OF_MEMORY;
    }
    walk->heap = memory + points;
    walk->places = memory + 2 * points;
    walk->order = memory + 3 * points;
    walk->next_corner = memory + 4 * points;
    for (size_t i = 0; i < points; i++) {
        walk->first_corner[i] = MP_NO_CORNER;
    }
    for (uint32_t corner = 0; corner < corners; corner++) {
        uint32_t point = surface->triangles[corner / 3][corner % 3];
        walk->next_corner[corner] = walk->first_corner[point];
        walk->first_corner[point] = corner;
    }
    return MP_OK;
}

void mp_walk_free(mp_walk *walk)
{
    free(walk->first_corner);
}

void mp_walk_begin(mp_walk *walk, double *distances)
{
    for (size_t i = 0; i < walk->surface->point_count; i++) {
        distances[i] = INFINITY;
    }
    walk->distances = distances;
    walk->reached = 0;
}

static void put(mp_walk *walk, size_t place, uint32_t point)
{
    walk->heap[place] = point;
    walk->places[point] = (uint32_t)place;
}

void mp_walk_offer(mp_walk *walk, uint32_t point, double distance)
{
    if (distance < walk->distances[point]) {
        size_t place = isinf(walk->distances[point]) ? walk->heap_size++ : walk->places[point];
        walk->distances[point] = distance;
        for (; place && distance < walk->distances[walk->heap[(place - 1) / 2]];
             place = (place - 1) / 2) {
            put(walk, place, walk->heap[(place - 1) / 2]);
        }
        put(walk, place, point);
    }
}

static uint32_t take_nearest(mp_walk *walk)
{
    uint32_t nearest = walk->heap[0], last = walk->heap[--walk->heap_size];
    size_t place = 0;
    for (size_t child = 1; child < walk->heap_size; child = 2 * place + 1) {
        if (child + 1 < walk->heap_size &&
            walk->distances[walk->heap[child + 1]] < walk->distances[walk->heap[child]]) {
            child++;
        }
        if (walk->distances[last] <= walk->distances[walk->heap[child]]) {
            break;
        }
        put(walk, place, walk->heap[child]);
        place = child;
    }
    put(walk, place, last);
    return nearest;
}

void mp_walk_finish(mp_walk *walk)
{
    const mp_vec3 *points = walk->surface->points;
    while (walk->heap_size) {
        uint32_t point = walk->order[walk->reached++] = take_nearest(walk);
        for (uint32_t at = walk->first_corner[point]; at != MP_NO_CORNER;
             at = walk->next_corner[at]) {
            for (uint32_t step = 1; step < 3; step++) {
                uint32_t other = walk->surface->triangles[at / 3][(at + step) % 3];
                if (walk->distances[other] > walk->distances[point]) {
                    double length = mp_vec3_distance(points[point], points[other]);
                    mp_walk_offer(walk, other, walk->distances[point] + length);
                }
            }
        }
    }
}
