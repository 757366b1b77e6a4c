/* Greedy stripping after Akeley, Haeberli and Burns (tomesh, 1990): start where the fewest free
 * neighbours are left, so that few triangles get cut off. Of the three strips through that
 * triangle, each followed both ways, the longest is kept.
 *
 * Edge 3t + i runs from corner i of triangle t to its next corner. */
#include "gamecube/strips.h"

#include "base/memory.h"
#include "base/weld.h"

#define NONE UINT32_MAX
#define TAKEN UINT32_MAX

enum { MAX_TRIANGLES = MP_GX_LONGEST_RUN - 2, DEGREES = 4 };

typedef struct {
    const uint32_t *corners;
    size_t count;
    uint32_t *twins; /* for each edge, the one that runs against it, or NONE */
    uint32_t *marks; /* for each triangle, the last trial that crossed it, or TAKEN */
    uint32_t trial;
    uint8_t *degrees; /* for each triangle, its free neighbours */
    /* Triangles by degree. An entry stays behind when the degree falls. */
    uint32_t *seeds[DEGREES];
    size_t seed_counts[DEGREES];
} stripper;

/* A strip enters its first triangle by `entry`. If that is odd, it leaves by the previous edge;
 * if even, by the next. */
typedef struct {
    uint32_t entry, length;
    bool odd;
} path;

static uint32_t next_edge(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static uint32_t previous_edge(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static uint32_t exit_edge(uint32_t entry, bool odd)
{
    return odd ? previous_edge(entry) : next_edge(entry);
}

/* Edges that wait for a twin are stacked, linked through `twins`, so any number may coincide. */
static mp_status pair_edges(stripper *s)
{
    size_t edge_count = 3 * s->count;
    uint32_t *waiting = mp_allocate(edge_count, sizeof *waiting);
    mp_welder sides = {0};
    if (!waiting || !mp_welder_reserve(&sides, edge_count / 2 + 1, 2)) {
        free(waiting);
        mp_welder_free(&sides);
        return MP_OUT_OF_MEMORY;
    }
    memset(waiting, 0xFF, edge_count * sizeof *waiting);
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint32_t from = s->corners[edge], to = s->corners[next_edge(edge)];
        uint32_t ends[2] = {from < to ? from : to, from < to ? to : from};
        uint32_t *top = waiting + mp_weld(&sides, ends, 2);
        uint32_t other = *top;
        s->twins[edge] = other;
        if (other != NONE && s->corners[other] == to) {
            *top = s->twins[other];
            s->twins[other] = edge;
        } else {
            *top = edge;
        }
    }
    for (size_t side = 0; side < edge_count; side++) {
        for (uint32_t edge = waiting[side]; edge != NONE;) {
            uint32_t below = s->twins[edge];
            s->twins[edge] = NONE;
            edge = below;
        }
    }
    mp_status status = sides.out_of_memory ? MP_OUT_OF_MEMORY : MP_OK;
    free(waiting);
    mp_welder_free(&sides);
    return status;
}

/* Whether the edge's triangle is neither in a strip nor in the current trial. */
static bool is_free(const stripper *s, uint32_t edge)
{
    return edge != NONE && s->marks[edge / 3] < s->trial;
}

static void offer_seed(stripper *s, uint32_t triangle)
{
    uint8_t degree = 0;
    for (uint32_t i = 0; i < 3; i++) {
        degree += is_free(s, s->twins[3 * triangle + i]);
    }
    if (degree < s->degrees[triangle]) {
        s->degrees[triangle] = degree;
        s->seeds[degree][s->seed_counts[degree]++] = triangle;
    }
}

static uint32_t next_seed(stripper *s)
{
    for (size_t degree = 0; degree < DEGREES; degree++) {
        while (s->seed_counts[degree]) {
            uint32_t triangle = s->seeds[degree][--s->seed_counts[degree]];
            if (s->marks[triangle] != TAKEN) {
                return triangle;
            }
        }
    }
    return NONE;
}

/* Lengthens the path at its far end, and gives it as seen from there. `last` is its last
 * triangle's entry and parity. */
static path follow_and_turn(stripper *s, path last)
{
    uint32_t exit = exit_edge(last.entry, last.odd);
    while (last.length < MAX_TRIANGLES && is_free(s, s->twins[exit])) {
        last = (path){s->twins[exit], last.length + 1, !last.odd};
        s->marks[last.entry / 3] = s->trial;
        exit = exit_edge(last.entry, last.odd);
    }
    return (path){exit, last.length, !last.odd};
}

/* Returns the longest strip that crosses a triangle from `entry` to the next edge. */
static path try_strip(stripper *s, uint32_t entry)
{
    s->marks[entry / 3] = s->trial;
    path from_end = follow_and_turn(s, (path){entry, 1, false});
    path from_start = follow_and_turn(s, (path){next_edge(entry), from_end.length, true});
    s->trial++;
    if (!from_start.odd) {
        return from_start;
    }
    /* GX starts every strip even. Run it backwards, or else give up its first triangle. */
    if (!from_end.odd) {
        return (path){from_end.entry, from_start.length, false};
    }
    return (path){s->twins[previous_edge(from_start.entry)], from_start.length - 1, false};
}

static void take_strip(stripper *s, uint32_t *out, path strip)
{
    uint32_t entry = strip.entry;
    *out++ = s->corners[entry];
    *out++ = s->corners[next_edge(entry)];
    for (uint32_t i = 0; i < strip.length; i++) {
        *out++ = s->corners[previous_edge(entry)];
        s->marks[entry / 3] = TAKEN;
        uint32_t first = entry - entry % 3;
        for (uint32_t edge = first; edge < first + 3; edge++) {
            if (is_free(s, s->twins[edge])) {
                offer_seed(s, s->twins[edge] / 3);
            }
        }
        entry = s->twins[exit_edge(entry, i % 2)];
    }
}

static void cover(stripper *s, mp_gx_strips *strips)
{
    for (size_t triangle = s->count; triangle--;) {
        s->degrees[triangle] = DEGREES;
        offer_seed(s, (uint32_t)triangle);
    }
    uint32_t *out = strips->vertices;
    for (uint32_t seed = next_seed(s); seed != NONE; seed = next_seed(s)) {
        path best = try_strip(s, 3 * seed);
        for (uint32_t i = 1; i < 3; i++) {
            path other = try_strip(s, 3 * seed + i);
            best = other.length > best.length ? other : best;
        }
        take_strip(s, out, best);
        strips->lengths[strips->count++] = best.length + 2;
        out += best.length + 2;
    }
}

mp_status mp_gx_find_strips(mp_gx_strips *strips, const uint32_t *triangles, size_t triangle_count)
{
    strips->count = 0;
    if (triangle_count > INT32_MAX / 3) {
        return MP_OUT_OF_RANGE;
    }
    stripper s = {
        .corners = triangles,
        .count = triangle_count,
        .twins = mp_allocate(triangle_count, 3 * sizeof *s.twins),
        .marks = mp_allocate_zeroed(triangle_count, sizeof *s.marks),
        .trial = 1,
        .degrees = mp_allocate(triangle_count, sizeof *s.degrees),
    };
    uint32_t *seeds = mp_allocate(triangle_count, DEGREES * sizeof *seeds);
    mp_status status = s.twins && s.marks && s.degrees && seeds ? pair_edges(&s) : MP_OUT_OF_MEMORY;
    if (status == MP_OK) {
        for (size_t degree = 0; degree < DEGREES; degree++) {
            s.seeds[degree] = seeds + degree * triangle_count;
        }
        cover(&s, strips);
    }
    free(s.twins);
    free(s.marks);
    free(s.degrees);
    free(seeds);
    return status;
}
