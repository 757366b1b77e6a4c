#include "unwrap/outline.h"

#include "base/memory.h"

enum {
    STEPS_PER_EDGE = 400, /* the sweep's budget */
    MAX_DIRECTIONS = 64   /* tried for the smallest box */
};

/* An edge that is not level, from its lower end. */
typedef struct {
    mp_vec2 start;
    double top, slope;
    int winding; /* 1 if the chart is on its right, else -1 */
} rising_edge;

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int compare_points(const void *first, const void *second)
{
    const mp_vec2 *a = first, *b = second;
    return a->y != b->y ? compare_numbers(&a->y, &b->y) : compare_numbers(&a->x, &b->x);
}

static int compare_edges(const void *first, const void *second)
{
    const rising_edge *a = first, *b = second;
    int order = compare_points(&a->start, &b->start);
    order = order ? order : compare_numbers(&a->slope, &b->slope);
    order = order ? order : compare_numbers(&a->top, &b->top);
    return order ? order : a->winding - b->winding;
}

static inline double x_at(const rising_edge *edge, double y)
{
    return edge->start.x + (y - edge->start.y) * edge->slope;
}

/* Sorts edges that are nearly in order from left to right, and returns the steps that it took. */
static size_t sort_across(rising_edge *edges, size_t count, double y, size_t budget)
{
    size_t steps = count;
    for (size_t i = 1; i < count && steps <= budget; i++) {
        rising_edge edge = edges[i];
        size_t at = i;
        for (; at > 0 && x_at(edges + at - 1, y) > x_at(&edge, y); at--, steps++) {
            edges[at] = edges[at - 1];
        }
        edges[at] = edge;
    }
    return steps;
}

/* Estimates the area that is enclosed twice in a level band, which all the sorted edges span. */
static double overlap_in_band(const rising_edge *edges, size_t count, double bottom, double top)
{
    double width = 0;
    int winding = 0;
    for (size_t i = 1; i < count; i++) {
        double below = x_at(edges + i, bottom) - x_at(edges + i - 1, bottom);
        double above = x_at(edges + i, top) - x_at(edges + i - 1, top);
        winding += edges[i - 1].winding;
        if (winding != 0 && winding != 1) {
            width += (below + above) / 2;
        } else if (below < 0 || above < 0) {
            width -= fmin(below, above) / 4; /* they cross */
        }
    }
    return width * (top - bottom);
}

/* Sweeps upwards over sorted edges, from one end of an edge to the next. The edges that span the
 * current band gather at the array's start. */
static bool sweep(rising_edge *edges, size_t count, double tolerance)
{
    size_t active = 0, next = 0, steps = 0, budget = STEPS_PER_EDGE * count;
    double bottom = -INFINITY, overlap = 0;
    while ((active || next < count) && overlap <= tolerance && steps <= budget) {
        while (next < count && edges[next].start.y <= bottom) {
            edges[active++] = edges[next++];
        }
        double top = next < count ? edges[next].start.y : INFINITY;
        size_t kept = 0;
        for (size_t i = 0; i < active; i++) {
            if (edges[i].top > bottom) {
                top = edges[i].top < top ? edges[i].top : top;
                edges[kept++] = edges[i];
            }
        }
        active = kept;
        if (active) {
            steps += sort_across(edges, active, (bottom + top) / 2, budget);
            overlap += overlap_in_band(edges, active, bottom, top);
        }
        bottom = top;
    }
    return overlap <= tolerance && steps <= budget;
}

mp_status mp_outline_is_simple(bool *is_simple, mp_outline outline)
{
    rising_edge *edges = mp_allocate(outline.count, sizeof *edges);
    if (!edges) {
        return MP_OUT_OF_MEMORY;
    }
    size_t count = 0;
    double area = 0;
    for (size_t i = 0; i < outline.count; i++) {
        mp_vec2 a = mp_vec2_at(outline.points, outline.edges[i].from);
        mp_vec2 b = mp_vec2_at(outline.points, outline.edges[i].to);
        area += (a.x + b.x) * (b.y - a.y) / 2;
        if (a.y != b.y) {
            double slope = (b.x - a.x) / (b.y - a.y);
            edges[count++] =
                a.y < b.y ? (rising_edge){a, b.y, slope, -1} : (rising_edge){b, a.y, slope, 1};
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    *is_simple = area > 0 && sweep(edges, count, 1e-7 * area);
    free(edges);
    return MP_OK;
}

/* Writes the convex hull of sorted points, with the first again at the end. Returns its length. */
static size_t find_hull(mp_vec2 *hull, const mp_vec2 *points, size_t count)
{
    size_t size = 0;
    for (size_t i = 0, fixed = 1; i < 2 * count - 1; i++) {
        mp_vec2 point = points[i < count ? i : 2 * count - 2 - i];
        fixed = i == count ? size : fixed;
        while (size > fixed && mp_vec2_turn(hull[size - 2], hull[size - 1], point) <= 0) {
            size--;
        }
        hull[size++] = point;
    }
    return size;
}

mp_status mp_outline_long_axis(mp_vec2 *axis, mp_outline outline)
{
    *axis = (mp_vec2){1, 0};
    if (!outline.count) {
        return MP_OK;
    }
    mp_vec2 *points = mp_allocate(outline.count, 3 * sizeof *points);
    if (!points) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < outline.count; i++) {
        points[i] = mp_vec2_at(outline.points, outline.edges[i].from);
    }
    qsort(points, outline.count, sizeof *points, compare_points);
    mp_vec2 *hull = points + outline.count;
    size_t size = find_hull(hull, points, outline.count);
    double least = INFINITY;
    for (size_t i = 1; i < size; i += 1 + size / MAX_DIRECTIONS) {
        mp_vec2 way = {hull[i].x - hull[i - 1].x, hull[i].y - hull[i - 1].y};
        double length = sqrt(way.x * way.x + way.y * way.y);
        if (length == 0) {
            continue;
        }
        way = (mp_vec2){way.x / length, way.y / length};
        mp_rect box = mp_rect_empty();
        for (size_t k = 0; k < size; k++) {
            box = mp_rect_with(box, mp_vec2_along(hull[k], way));
        }
        mp_vec2 sides = mp_rect_size(box);
        if (sides.x * sides.y < least) {
            least = sides.x * sides.y;
            *axis = sides.x >= sides.y ? way : (mp_vec2){-way.y, way.x};
        }
    }
    free(points);
    return MP_OK;
}
