/* Triangles are drawn in fans, as in Sander, Nehab and Barczak's "Fast Triangle Reordering for
 * Vertex Locality and Reduced Overdraw" (2007). The next fan turns around the oldest vertex of the
 * last one that will stay in a simulated cache until its own fan is done. */
#include "scene/pack_order.h"

#include "base/memory.h"

#include <stdbool.h>

#define NO_VERTEX UINT32_MAX

enum { CACHE_SIZE = 16 }; /* an order for a small cache suits larger ones, but not the reverse */

typedef struct {
    uint32_t first;     /* of its triangles in `fans` */
    uint32_t waiting;   /* how many of them are not drawn yet */
    uint32_t shaded_at; /* the clock when it last entered the cache */
} vertex_state;

typedef struct {
    const uint32_t *indices;
    size_t vertex_count;
    vertex_state *vertices; /* one more than there are, to end the last fan */
    uint32_t *fans;         /* the triangles around each vertex */
    bool *is_drawn;
    uint32_t clock; /* counts the shaded vertices */

    uint32_t *ordered;
    size_t ordered_count;
    uint32_t *trail; /* a stack of the vertices drawn, to go back to from a dead end */
    size_t trail_count;
    uint32_t next_unvisited;
} walk;

static void list_fans(walk *w, size_t index_count)
{
    for (size_t i = 0; i < index_count; i++) {
        w->vertices[w->indices[i]].waiting++;
    }
    uint32_t end = 0;
    for (size_t vertex = 0; vertex <= w->vertex_count; vertex++) {
        end += w->vertices[vertex].waiting;
        w->vertices[vertex].first = end;
    }
    for (size_t i = index_count; i-- > 0;) {
        w->fans[--w->vertices[w->indices[i]].first] = (uint32_t)(i / 3);
    }
}

static void draw_fan(walk *w, uint32_t centre)
{
    for (uint32_t i = w->vertices[centre].first; i < w->vertices[centre + 1].first; i++) {
        size_t triangle = w->fans[i];
        if (w->is_drawn[triangle]) {
            continue;
        }
        w->is_drawn[triangle] = true;
        for (size_t corner = 0; corner < 3; corner++) {
            uint32_t index = w->indices[3 * triangle + corner];
            vertex_state *vertex = &w->vertices[index];
            w->ordered[w->ordered_count++] = index;
            if (--vertex->waiting) {
                w->trail[w->trail_count++] = index;
            }
            if (w->clock - vertex->shaded_at > CACHE_SIZE) {
                vertex->shaded_at = w->clock++;
            }
        }
    }
}

static uint32_t leave_dead_end(walk *w)
{
    while (w->trail_count) {
        uint32_t index = w->trail[--w->trail_count];
        if (w->vertices[index].waiting) {
            return index;
        }
    }
    while (w->next_unvisited < w->vertex_count && !w->vertices[w->next_unvisited].waiting) {
        w->next_unvisited++;
    }
    return w->next_unvisited < w->vertex_count ? w->next_unvisited : NO_VERTEX;
}

/* Chooses among the vertices drawn since `fan_start`. A triangle shades at most two new ones. */
static uint32_t next_centre(walk *w, size_t fan_start)
{
    uint32_t best = NO_VERTEX;
    uint64_t best_score = 0;
    for (size_t i = fan_start; i < w->ordered_count; i++) {
        const vertex_state *vertex = &w->vertices[w->ordered[i]];
        uint64_t age = w->clock - vertex->shaded_at;
        uint64_t score = age + 2 * (uint64_t)vertex->waiting <= CACHE_SIZE ? 1 + age : 1;
        if (vertex->waiting && score > best_score) {
            best = w->ordered[i];
            best_score = score;
        }
    }
    return best == NO_VERTEX ? leave_dead_end(w) : best;
}

mp_status mp_order_triangles(uint32_t *ordered, const uint32_t *indices, size_t triangle_count,
                             size_t vertex_count)
{
    if (triangle_count > (UINT32_MAX - CACHE_SIZE - 1) / 3 || vertex_count >= NO_VERTEX) {
        return MP_OUT_OF_RANGE;
    }
    walk w = {.indices = indices, .vertex_count = vertex_count, .clock = CACHE_SIZE + 1};
    w.ordered = ordered;
    w.vertices = mp_allocate_zeroed(vertex_count + 1, sizeof *w.vertices);
    w.fans = mp_allocate_zeroed(3 * triangle_count, sizeof *w.fans);
    w.trail = mp_allocate(3 * triangle_count, sizeof *w.trail);
    w.is_drawn = mp_allocate_zeroed(triangle_count, sizeof *w.is_drawn);
    bool has_memory = w.vertices && w.fans && w.trail && w.is_drawn;
    if (has_memory) {
        list_fans(&w, 3 * triangle_count);
        for (uint32_t centre = leave_dead_end(&w); centre != NO_VERTEX;) {
            size_t fan_start = w.ordered_count;
            draw_fan(&w, centre);
            centre = next_centre(&w, fan_start);
        }
    }
    free(w.vertices);
    free(w.fans);
    free(w.trail);
    free(w.is_drawn);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}

void mp_take_run(mp_triangle_run *run, uint16_t *numbers, const uint32_t *indices, size_t count)
{
    run->index_count = run->vertex_count = 0;
    while (run->index_count < count && run->vertex_count + 3 <= MP_RUN_VERTICES) {
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = indices[run->index_count];
            if (!numbers[vertex]) {
                run->sources[run->vertex_count++] = vertex;
                numbers[vertex] = (uint16_t)run->vertex_count;
            }
            run->indices[run->index_count++] = (uint16_t)(numbers[vertex] - 1);
        }
    }
    for (size_t i = 0; i < run->vertex_count; i++) {
        numbers[run->sources[i]] = 0;
    }
}
