#include "unwrap/charts.h"

#include "base/memory.h"

#define TAKEN UINT32_MAX

static const double CONE_COSINE = 0.6; /* 53 degrees: the most that a face leans in its chart */
static const double FOLD_COSINE = 0.1; /* a lone face is projected unless it bends further */
static const double FULL_TURN = 6.283185307179586;

enum { RECENTRINGS = 2 };

typedef struct {
    float key;
    uint32_t face;
} keyed_face;

typedef struct {
    const mp_faces *faces;
    mp_charts *charts;
    float *points;
    /* For each face. A chart grows within one region, and has one of its own until it is TAKEN. */
    uint32_t *regions;
    uint32_t region_count;
    size_t face_count, edge_count; /* in the finished charts */
    double area;                   /* of the whole mesh */
} charter;

/* A chart in the making. */
typedef struct {
    uint32_t *faces;
    size_t count;
    mp_vec3 axis, mean_normal;
    double area;
} patch;

static int compare_keys(const void *first, const void *second)
{
    const keyed_face *a = first, *b = second;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return (a->face > b->face) - (a->face < b->face);
}

static void set_region(charter *work, const patch *p, uint32_t region)
{
    for (size_t i = 0; i < p->count; i++) {
        work->regions[p->faces[i]] = region;
    }
}

/* Collects the faces of the seed's region that it reaches within the cone around `axis`. */
static patch grow(charter *work, uint32_t seed, mp_vec3 axis)
{
    const mp_faces *faces = work->faces;
    const uint32_t *starts = faces->mesh->face_starts;
    uint32_t region = work->regions[seed];
    patch p = {.faces = work->charts->faces + work->face_count, .count = 1, .axis = axis};
    p.faces[0] = seed;
    work->regions[seed] = TAKEN;
    bool spreads = mp_face_looks_along(faces, seed, axis, CONE_COSINE);
    for (size_t i = 0; i < p.count; i++) {
        uint32_t face = p.faces[i];
        const mp_face_shape *shape = faces->shapes + face;
        p.area += shape->area;
        p.mean_normal = mp_vec3_step(p.mean_normal, shape->normal, shape->area);
        for (size_t corner = starts[face]; spreads && corner < starts[face + 1]; corner++) {
            uint32_t other = faces->neighbours[corner];
            if (other != MP_NO_FACE && work->regions[other] == region &&
                mp_face_looks_along(faces, other, axis, CONE_COSINE)) {
                work->regions[other] = TAKEN;
                p.faces[p.count++] = other;
            }
        }
    }
    set_region(work, &p, region);
    p.mean_normal = mp_vec3_unit(p.mean_normal, axis);
    return p;
}

/* Grows a patch, and turns its axis to the mean normal for as long as that loses no area. */
static patch grow_centred(charter *work, uint32_t seed)
{
    patch best = grow(work, seed, work->faces->shapes[seed].normal);
    for (int i = 0; i < RECENTRINGS && mp_vec3_dot(best.axis, best.mean_normal) < 1 - 1e-9; i++) {
        patch next = grow(work, seed, best.mean_normal);
        if (next.area < best.area * (1 - 1e-9)) {
            return grow(work, seed, best.axis);
        }
        best = next;
    }
    return best;
}

/* Projects the patch along its axis, and returns its outline. */
static mp_outline project(charter *work, const patch *p)
{
    const mp_mesh *mesh = work->faces->mesh;
    mp_vec3 origin = mp_faces_point(work->faces, mesh->face_starts[p->faces[0]]);
    mp_vec3 u = mp_vec3_perpendicular(p->axis), v = mp_vec3_cross(p->axis, u);
    mp_outline_edge *edges = work->charts->edges + work->edge_count;
    size_t count = 0;
    uint32_t region = work->region_count++;
    set_region(work, p, region);
    for (size_t i = 0; i < p->count; i++) {
        uint32_t face = p->faces[i];
        for (uint32_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            mp_vec3 way = mp_vec3_subtract(mp_faces_point(work->faces, at), origin);
            mp_vec2_put(work->points, at, (mp_vec2){mp_vec3_dot(way, u), mp_vec3_dot(way, v)});
            uint32_t other = work->faces->neighbours[at];
            if (other == MP_NO_FACE || other == face || work->regions[other] != region) {
                edges[count++] = (mp_outline_edge){at, mp_next_corner(mesh, face, at)};
            }
        }
    }
    return (mp_outline){work->points, edges, count};
}

static double edge_length(const mp_faces *faces, mp_outline_edge edge)
{
    return mp_vec3_distance(mp_faces_point(faces, edge.from), mp_faces_point(faces, edge.to));
}

/* Puts a lone face's corners on a circle, where its triangles cannot overlap however it bends. */
static void lay_on_circle(charter *work, mp_outline outline)
{
    double length = 0, walked = 0;
    for (size_t i = 0; i < outline.count; i++) {
        length += edge_length(work->faces, outline.edges[i]);
    }
    for (size_t i = 0; i < outline.count; i++) {
        double angle = FULL_TURN * walked / length;
        mp_vec2_put(work->points, outline.edges[i].from, (mp_vec2){cos(angle), sin(angle)});
        walked += edge_length(work->faces, outline.edges[i]);
    }
}

static mp_rect box_along(mp_outline outline, mp_vec2 axis)
{
    mp_rect box = mp_rect_empty();
    for (size_t i = 0; i < outline.count; i++) {
        mp_vec2 point = mp_vec2_at(outline.points, outline.edges[i].from);
        box = mp_rect_with(box, mp_vec2_along(point, axis));
    }
    return box;
}

/* Sets the chart's anchor to the middle of its largest triangle, and returns its flat area. */
static double find_anchor(mp_chart *chart, const mp_mesh *mesh)
{
    double total = 0, largest = 0;
    for (size_t i = 0; i < chart->face_count; i++) {
        for (size_t k = 0; k < mp_face_triangle_count(mesh, chart->faces[i]); k++) {
            mp_triangle triangle = mp_face_triangle(mesh, chart->faces[i], k);
            mp_vec2 a = mp_vec2_at(chart->outline.points, triangle.corners[0]);
            mp_vec2 b = mp_vec2_at(chart->outline.points, triangle.corners[1]);
            mp_vec2 c = mp_vec2_at(chart->outline.points, triangle.corners[2]);
            double area = mp_vec2_turn(a, b, c) / 2;
            total += area;
            if (area > largest) {
                largest = area;
                chart->anchor = (mp_vec2){(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
            }
        }
    }
    return total;
}

static double share_of(double value, double low, double size)
{
    double share = (value - low) / size;
    return share > 0 ? (share < 1 ? share : 1) : 0; /* 0 for NaN too */
}

/* Makes the patch a chart, with its points turned along `axis` and fitted to its box. */
static void add_chart(charter *work, const patch *p, mp_outline outline, mp_vec2 axis)
{
    const mp_mesh *mesh = work->faces->mesh;
    mp_rect box = box_along(outline, axis);
    mp_vec2 size = mp_rect_size(box);
    for (size_t i = 0; i < p->count; i++) {
        uint32_t face = p->faces[i];
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            mp_vec2 point = mp_vec2_along(mp_vec2_at(work->points, at), axis);
            point = (mp_vec2){share_of(point.x, box.low.x, size.x),
                              share_of(point.y, box.low.y, size.y)};
            mp_vec2_put(work->points, at, point);
        }
    }
    mp_chart chart = {p->faces, p->count, outline, .anchor = {0.5, 0.5}, .area = p->area};
    double flat_area = find_anchor(&chart, mesh) * size.x * size.y;
    double scale = flat_area > 0 ? sqrt(p->area / flat_area) : 0;
    chart.size = (mp_vec2){size.x * scale, size.y * scale};
    work->charts->items[work->charts->count++] = chart;
    work->face_count += p->count;
    work->edge_count += outline.count;
    set_region(work, p, TAKEN);
}

static mp_status chart_seeds(charter *work, const keyed_face *seeds, size_t count);

/* Cuts a projected patch in two across `axis`, and charts each half anew. */
static mp_status chart_halves(charter *work, const patch *p, mp_vec2 axis)
{
    const uint32_t *starts = work->faces->mesh->face_starts;
    keyed_face *seeds = mp_allocate(p->count, sizeof *seeds);
    if (!seeds) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < p->count; i++) {
        uint32_t face = p->faces[i];
        double sum = 0;
        for (size_t at = starts[face]; at < starts[face + 1]; at++) {
            sum += mp_vec2_along(mp_vec2_at(work->points, at), axis).x;
        }
        seeds[i] = (keyed_face){(float)(sum / (starts[face + 1] - starts[face])), face};
    }
    qsort(seeds, p->count, sizeof *seeds, compare_keys);
    uint32_t region = work->region_count++;
    for (size_t i = 0; i < p->count / 2; i++) {
        work->regions[seeds[i].face] = region;
    }
    mp_status status = chart_seeds(work, seeds, p->count);
    free(seeds);
    return status;
}

/* Whether a patch is neither needlessly long, nor large with a mostly empty box. */
static bool packs_well(const charter *work, const patch *p, mp_outline outline, mp_vec2 axis)
{
    mp_vec2 size = mp_rect_size(box_along(outline, axis));
    double box = size.x * size.y, longest_edge = 0; /* no cut makes a chart shorter than that */
    for (size_t i = 0; i < outline.count; i++) {
        longest_edge = fmax(longest_edge, edge_length(work->faces, outline.edges[i]));
    }
    bool fills_square = p->area > 0.9 * work->area && size.x * size.x < 1.6 * p->area;
    bool is_long = size.x * size.x > 0.45 * work->area && longest_edge < 0.6 * size.x;
    bool is_hollow = box > 0.01 * work->area && p->area < 0.5 * box;
    return fills_square || !(is_long || is_hollow);
}

/* Makes one chart of the patch, or several if it overlaps itself or packs badly. */
static mp_status chart_patch(charter *work, const patch *p)
{
    mp_outline outline = project(work, p);
    bool is_simple = true;
    if (outline.count > 3 && mp_outline_is_simple(&is_simple, outline) != MP_OK) {
        return MP_OUT_OF_MEMORY;
    }
    if (p->count == 1 &&
        !(is_simple && mp_face_looks_along(work->faces, p->faces[0], p->axis, FOLD_COSINE))) {
        lay_on_circle(work, outline);
    }
    mp_vec2 axis;
    if (mp_outline_long_axis(&axis, outline) != MP_OK) {
        return MP_OUT_OF_MEMORY;
    }
    if (p->count > 1 && (!is_simple || !packs_well(work, p, outline, axis))) {
        return chart_halves(work, p, axis);
    }
    add_chart(work, p, outline, axis);
    return MP_OK;
}

static mp_status chart_seeds(charter *work, const keyed_face *seeds, size_t count)
{
    mp_status status = MP_OK;
    for (size_t i = 0; i < count && status == MP_OK; i++) {
        if (work->regions[seeds[i].face] != TAKEN) {
            patch p = grow_centred(work, seeds[i].face);
            status = chart_patch(work, &p);
        }
    }
    return status;
}

mp_status mp_charts_find(mp_charts *charts, float *points, const mp_faces *faces)
{
    const mp_mesh *mesh = faces->mesh;
    *charts = (mp_charts){mp_allocate(mesh->face_count, sizeof *charts->items), 0,
                          mp_allocate(mesh->face_count, sizeof *charts->faces),
                          mp_allocate(mesh->corner_count, sizeof *charts->edges)};
    uint32_t *regions = mp_allocate_zeroed(mesh->face_count, sizeof *regions);
    keyed_face *seeds = mp_allocate(mesh->face_count, sizeof *seeds);
    mp_status status = MP_OUT_OF_MEMORY;
    if (charts->items && charts->faces && charts->edges && regions && seeds) {
        size_t count = 0;
        double area = 0;
        for (uint32_t face = 0; face < mesh->face_count; face++) {
            if (faces->shapes[face].area > 0) {
                area += faces->shapes[face].area;
                seeds[count++] = (keyed_face){(float)-faces->shapes[face].area, face};
            }
        }
        qsort(seeds, count, sizeof *seeds, compare_keys); /* the largest first */
        charter work = {faces, charts, .regions = regions, .region_count = 1, .area = area};
        work.points = points;
        status = chart_seeds(&work, seeds, count);
    }
    free(regions);
    free(seeds);
    return status;
}

void mp_charts_free(mp_charts *charts)
{
    free(charts->items);
    free(charts->faces);
    free(charts->edges);
}
