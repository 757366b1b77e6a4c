/* Finds where the edges of one surface pass through the triangles of another. */
#include "foliage/surface.h"

typedef struct {
    const mp_surface *target;
    mp_vec3 start, end; /* of the edge */
    mp_vec3 from, nearest, middle;
    double distance; /* from `from` to `nearest` */
    double spread;   /* below 0 while the nearest is being found */
    double count;
} crossings;

static double try_triangle(void *context, uint32_t triangle, double reach)
{
    crossings *c = context;
    const uint32_t *corners = c->target->triangles[triangle];
    const mp_vec3 *points = c->target->points;
    mp_vec3 normal = mp_surface_normal(c->target, triangle);
    double over = mp_vec3_dot(mp_vec3_subtract(c->start, points[corners[0]]), normal);
    double under = mp_vec3_dot(mp_vec3_subtract(c->end, points[corners[0]]), normal);
    if ((over > 0) == (under > 0)) {
        return reach;
    }
    mp_vec3 point = mp_vec3_mix(c->start, c->end, over / (over - under));
    for (size_t i = 0; i < 3; i++) {
        mp_vec3 a = mp_vec3_subtract(points[corners[i]], point);
        mp_vec3 b = mp_vec3_subtract(points[corners[(i + 1) % 3]], point);
        if (!(mp_vec3_dot(mp_vec3_cross(a, b), normal) >= 0)) {
            return reach;
        }
    }
    if (c->spread < 0 && mp_vec3_distance(point, c->from) < c->distance) {
        c->distance = mp_vec3_distance(point, c->from);
        c->nearest = point;
    } else if (mp_vec3_distance(point, c->nearest) <= c->spread) {
        c->middle = mp_vec3_mix(c->middle, point, 1 / ++c->count);
    }
    return reach;
}

typedef struct {
    crossings *found;
    const mp_surface *source;
} edge_search;

static double try_edges(void *context, uint32_t triangle, double reach)
{
    const edge_search *s = context;
    crossings *c = s->found;
    for (size_t i = 0; i < 3; i++) {
        c->start = s->source->points[s->source->triangles[triangle][i]];
        c->end = s->source->points[s->source->triangles[triangle][(i + 1) % 3]];
        mp_box_tree_visit(&c->target->tree, mp_vec3_mix(c->start, c->end, 0.5),
                          mp_vec3_distance(c->start, c->end) / 2, try_triangle, c);
    }
    return reach;
}

static void cross_both_ways(crossings *c, const mp_surface *a, const mp_surface *b)
{
    for (int way = 0; way < 2; way++) {
        edge_search s = {c, way ? b : a};
        c->target = way ? a : b;
        const mp_bounds *box = &c->target->tree.nodes->bounds;
        mp_box_tree_visit(&s.source->tree, mp_vec3_mix(box->low, box->high, 0.5),
                          mp_vec3_distance(box->low, box->high) / 2, try_edges, &s);
    }
}

bool mp_surfaces_cross(mp_vec3 *place, const mp_surface *a, const mp_surface *b, mp_vec3 from,
                       double spread)
{
    crossings c = {.from = from, .distance = INFINITY, .spread = -1};
    cross_both_ways(&c, a, b);
    if (isinf(c.distance)) {
        return false;
    }
    c.spread = spread;
    c.middle = c.nearest;
    cross_both_ways(&c, a, b);
    *place = c.middle;
    return true;
}
