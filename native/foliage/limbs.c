#include "foliage/limbs.h"

#include "base/weld.h"
#include "foliage/groups.h"
#include "foliage/limbs_sweep.h"
#include "foliage/part.h"

static const uint32_t NONE = UINT32_MAX;

typedef struct {
    double area, seam_length;
    mp_vec3 center, base; /* the middles of its area and of its seam */
    uint32_t seam;        /* a point on that */
    bool is_loop;         /* it has a second seam, away from the first */
    uint32_t number;      /* in the result; its parent's if it is not cut off */
} limb_shape;

typedef struct {
    const mp_piece *piece;
    mp_surface surface;
    double *distances;
    mp_sweep sweep;
    uint32_t *triangle_limbs;
    uint32_t *holders; /* for each point, the first limb with a face there */
    uint32_t *seams;   /* groups of points */
    limb_shape *shapes;
} cutter;

static size_t triangles_in(const mp_piece *piece, size_t index)
{
    const uint32_t *start = piece->mesh->face_starts + piece->faces[index];
    return start[1] - start[0] - 2;
}

/* Whether the faces form a regular grid, apart from a fan at each end. A fork needs saddles: places
 * with more than four quads or six triangles. Without memory, the answer is no. */
static bool is_plain_tube(const mp_piece *piece)
{
    enum { HALF_TURN = 60 }; /* corners count as those of regular polygons */
    const mp_mesh *mesh = piece->mesh;
    size_t corner_count = 0, saddles = 0;
    for (size_t i = 0; i < piece->face_count; i++) {
        corner_count += triangles_in(piece, i) + 2;
    }
    size_t *angles = mp_allocate_zeroed(corner_count, sizeof *angles);
    mp_welder places = {0};
    mp_welder_reserve(&places, piece->face_count, 3);
    for (size_t i = 0; angles && i < piece->face_count && saddles <= 2; i++) {
        size_t first = mesh->face_starts[piece->faces[i]], count = triangles_in(piece, i) + 2;
        size_t angle = count > 4 ? HALF_TURN : HALF_TURN * (count - 2) / count;
        uint32_t previous = NONE;
        for (size_t corner = first; corner < first + count; corner++) {
            uint32_t row[3];
            mp_row_from_floats(row, mesh->positions + 3 * (size_t)mesh->corner_vertices[corner], 3);
            uint32_t place = mp_weld(&places, row, 3);
            size_t before = angles[place], turn = 2 * (size_t)HALF_TURN;
            angles[place] += angle;
            if (before <= turn && angles[place] > turn) {
                saddles += count == 3 || place == previous ? 1 : 3;
            }
            previous = place;
        }
    }
    bool is_plain = angles && !places.out_of_memory && saddles <= 2;
    mp_welder_free(&places);
    free(angles);
    return is_plain;
}

/* Walks from the whole rim around the start, so that the levels lie square to the trunk. */
static void walk_from_start(mp_walk *walk, double *distances, mp_vec3 start)
{
    const mp_surface *surface = walk->surface;
    double nearest = INFINITY;
    for (size_t i = 0; i < surface->point_count; i++) {
        nearest = fmin(nearest, mp_vec3_distance(surface->points[i], start));
    }
    mp_walk_begin(walk, distances);
    for (uint32_t i = 0; i < surface->point_count; i++) {
        double distance = mp_vec3_distance(surface->points[i], start);
        if (distance <= 1.5 * nearest) {
            mp_walk_offer(walk, i, distance);
        }
    }
    mp_walk_finish(walk);
}

/* Gives each face to the limb of its farthest point, unless it lies mostly before the fork. */
static void deal_faces(uint32_t *face_limbs, cutter *c)
{
    memset(c->holders, 0xFF, c->surface.point_count * sizeof *c->holders);
    for (size_t face = 0, first = 0; face < c->piece->face_count; face++) {
        size_t count = triangles_in(c->piece, face);
        uint32_t (*triangles)[3] = c->surface.triangles + first, farthest = triangles[0][0];
        double least = INFINITY;
        for (size_t i = 0; i < 3 * count; i++) {
            uint32_t point = triangles[i / 3][i % 3];
            farthest = c->distances[point] > c->distances[farthest] ? point : farthest;
            least = fmin(least, c->distances[point]);
        }
        uint32_t limb = c->sweep.point_limbs[farthest];
        while (limb && least + c->distances[farthest] < 2 * c->sweep.forks[limb].level) {
            limb = c->sweep.forks[limb].parent;
        }
        face_limbs[face] = limb;
        for (size_t i = 0; i < 3 * count; i++) {
            uint32_t *holder = c->holders + triangles[i / 3][i % 3];
            *holder = limb < *holder ? limb : *holder;
            c->triangle_limbs[first + i / 3] = limb;
        }
        first += count;
    }
}

static void measure_triangle(cutter *c, size_t triangle)
{
    const mp_vec3 *points = c->surface.points;
    const uint32_t *corners = c->surface.triangles[triangle], limb = c->triangle_limbs[triangle];
    limb_shape *shape = c->shapes + limb;
    double share = mp_vec3_length(mp_surface_normal(&c->surface, triangle)) / 6;
    for (size_t i = 0; i < 3 && share > 0; i++) {
        shape->area += share;
        shape->center = mp_vec3_mix(shape->center, points[corners[i]], share / shape->area);
    }
    for (size_t i = 0; i < 3; i++) {
        uint32_t from = corners[i], to = corners[(i + 1) % 3];
        if (c->holders[from] < limb && c->holders[to] < limb && from != to) {
            double length = mp_vec3_distance(points[from], points[to]);
            shape->seam_length += length;
            shape->base = mp_vec3_mix(shape->base, mp_vec3_mix(points[from], points[to], 0.5),
                                      length / shape->seam_length);
            shape->seam = from;
            mp_groups_join(c->seams, from, to);
        }
    }
}

static void find_loops(cutter *c)
{
    const mp_vec3 *points = c->surface.points;
    for (size_t i = 0; i < 3 * c->surface.triangle_count; i++) {
        uint32_t point = c->surface.triangles[i / 3][i % 3], limb = c->triangle_limbs[i / 3];
        limb_shape *shape = c->shapes + limb;
        if (c->holders[point] < limb &&
            mp_group_of(c->seams, point) != mp_group_of(c->seams, shape->seam) &&
            mp_vec3_distance(points[point], shape->base) > shape->seam_length / 5) {
            shape->is_loop = true;
        }
    }
}

static void add_limb(mp_limbs *limbs, uint32_t parent, limb_shape *shape, mp_vec3 tip)
{
    mp_end base = {.point = shape->base,
                   .axis = mp_vec3_subtract(mp_vec3_mix(tip, shape->center, 0.5), shape->base)};
    shape->number = (uint32_t)limbs->count++;
    limbs->parents[shape->number] = parent == NONE ? -1 : (int32_t)parent;
    mp_part_matrix(limbs->matrices[shape->number], &(mp_part){.up = {0, 0, 1}}, &base);
}

static void list_limbs(mp_limbs *limbs, cutter *c)
{
    const mp_fork *forks = c->sweep.forks;
    c->shapes[0].base = c->piece->start;
    add_limb(limbs, NONE, c->shapes, forks[0].tip);
    for (size_t i = 1; i < c->sweep.count; i++) {
        limb_shape *shape = c->shapes + i;
        const limb_shape *host = c->shapes + forks[i].parent;
        uint32_t parent = shape->number = host->number;
        if (shape->seam_length > 0 && !shape->is_loop && c->shapes[0].area > 0 &&
            limbs->count < c->piece->most_limbs) {
            /* Limbs that leave one fork are siblings, though the sweep meets them in pairs. */
            double apart = mp_vec3_distance(shape->base, host->base);
            if (parent && !host->is_loop &&
                apart < forks[i].radius + forks[forks[i].parent].radius) {
                parent = (uint32_t)limbs->parents[parent];
            }
            add_limb(limbs, parent, shape, forks[i].tip);
        }
    }
    for (size_t face = 0; face < c->piece->face_count; face++) {
        limbs->face_limbs[face] = c->shapes[limbs->face_limbs[face]].number;
    }
}

static mp_status cut(mp_limbs *limbs, cutter *c)
{
    size_t count = c->sweep.count;
    limbs->face_limbs = mp_allocate_zeroed(c->piece->face_count, sizeof *limbs->face_limbs);
    limbs->parents = mp_allocate(count, sizeof *limbs->parents);
    limbs->matrices = mp_allocate(count, sizeof *limbs->matrices);
    c->shapes = mp_allocate_zeroed(count, sizeof *c->shapes);
    c->triangle_limbs = mp_allocate_zeroed(c->surface.triangle_count, sizeof *c->triangle_limbs);
    c->holders = mp_allocate(c->surface.point_count, sizeof *c->holders);
    c->seams = mp_groups_new(c->surface.point_count);
    bool has_memory = limbs->face_limbs && limbs->parents && limbs->matrices && c->shapes &&
                      c->triangle_limbs && c->holders && c->seams;
    if (has_memory && count > 1) {
        deal_faces(limbs->face_limbs, c);
        for (size_t i = 0; i < c->surface.triangle_count; i++) {
            measure_triangle(c, i);
        }
        find_loops(c);
    }
    if (has_memory) {
        list_limbs(limbs, c);
    }
    free(c->shapes);
    free(c->triangle_limbs);
    free(c->holders);
    free(c->seams);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}

mp_status mp_limbs_find(mp_limbs *limbs, const mp_piece *piece)
{
    const mp_affine as_it_is = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    *limbs = (mp_limbs){0};
    if (is_plain_tube(piece)) {
        return MP_OK;
    }
    cutter c = {.piece = piece};
    mp_walk walk = {0};
    mp_status status =
        mp_surface_make(&c.surface, piece->mesh, &as_it_is, piece->faces, piece->face_count);
    if (status == MP_OK) {
        c.distances = mp_allocate(c.surface.point_count, sizeof *c.distances);
        status = c.distances ? mp_walk_make(&walk, &c.surface) : MP_OUT_OF_MEMORY;
    }
    if (status == MP_OK) {
        walk_from_start(&walk, c.distances, piece->start);
        status = mp_sweep_limbs(&c.sweep, &walk, piece);
    }
    if (status == MP_OK) {
        status = cut(limbs, &c);
    }
    free(c.sweep.forks);
    free(c.sweep.point_limbs);
    mp_walk_free(&walk);
    free(c.distances);
    mp_surface_free(&c.surface);
    return status;
}

void mp_limbs_free(mp_limbs *limbs)
{
    free(limbs->face_limbs);
    free(limbs->parents);
    free(limbs->matrices);
    *limbs = (mp_limbs){0};
}
