#include "foliage/part.h"

#include "base/memory.h"
#include "foliage/moments.h"

static const double SMALLEST_LENGTH = 1e-30;
static const double THINNEST = 1e-3;   /* radius, as a share of the length */
static const double END_SECTION = 0.2; /* the share of a long part that gives its end's direction */
static const double LONGEST_CARD = 4;  /* in widths; a longer sheet is a strip with two ends */
static const double FATTEST_TUBE = 0.55; /* area over length squared; a ball has 1.27 */
static const double THINNEST_DOME = 0.4; /* the same */
static const double TAPER_COST = 3;      /* per unit of log(thick end's radius / this end's) */
static const double MAX_TAPER_COST = 6;
static const double LONG_SIDE_COST = 1; /* a card may start at any of these, as its texture does */
static const double CORNER_COST = 3;
static const double CENTER_COST = 4;

/* Returns a tube's direction: the one in which its area spreads most and its normals point least.
 * The normals also give the right answer for a short stub. */
static mp_vec3 lengthwise(const mp_moments *moments)
{
    double weight = 2 * mp_tensor_trace(moments->spread);
    return mp_tensor_axis(mp_tensor_add(moments->spread, moments->facings, -weight));
}

static size_t largest(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        best = values[i] > values[best] ? i : best;
    }
    return best;
}

/* Returns the middle of the outermost ring of points. `heights` says how far out each point is, or
 * is -INFINITY to leave it out. */
static mp_end last_ring(const mp_part *part, const double *heights, double depth)
{
    const mp_vec3 *points = part->surface.points;
    size_t count = part->surface.point_count, outermost = largest(heights, count);
    double least = heights[outermost] - depth, members = 0;
    mp_end end = {.point = points[outermost]};
    for (size_t i = 0; i < count; i++) {
        if (heights[i] >= least) {
            end.point = mp_vec3_mix(end.point, points[i], 1 / ++members);
        }
    }
    mp_vec3 midrib = end.point;
    double nearest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (heights[i] >= least) {
            double distance = mp_vec3_distance(points[i], end.point);
            end.radius = fmax(end.radius, distance);
            midrib = distance < nearest ? points[i] : midrib;
            nearest = fmin(nearest, distance);
        }
    }
    if (part->shape == MP_SHEET && nearest < 0.8 * end.radius) {
        end.point = midrib; /* of a folded strip, whose middle is in the air */
    }
    return end;
}

/* Returns the end that is farthest by `distances`, and overwrites those. */
static mp_end far_end(const mp_part *part, double *distances)
{
    const mp_surface *surface = &part->surface;
    size_t farthest = largest(distances, surface->point_count);
    double least = (1 - END_SECTION) * distances[farthest];
    mp_moments section = mp_moments_of(surface, distances, least);
    mp_vec3 outward = lengthwise(&section);
    if (mp_vec3_dot(outward, mp_vec3_subtract(surface->points[farthest], section.center)) < 0) {
        outward = mp_vec3_scale(outward, -1);
    }
    double across = mp_tensor_trace(section.spread) - mp_tensor_along(section.spread, outward);
    double girth = sqrt(fmax(across, 0));
    for (size_t i = 0; i < surface->point_count; i++) {
        double height = mp_vec3_dot(outward, mp_vec3_subtract(surface->points[i], section.center));
        distances[i] = distances[i] >= least - 4 * girth ? height : -INFINITY;
    }
    /* The ring may be askew, since the section is curved. */
    return last_ring(part, distances, part->shape == MP_SHEET ? girth : 0.7 * girth);
}

static void find_long_ends(mp_part *part, mp_vec3 center, double *const distances[2])
{
    part->end_count = 2;
    for (size_t i = 0; i < 2; i++) {
        part->ends[i] = far_end(part, distances[i]);
        part->radius = fmax(part->radius, part->ends[i].radius);
    }
    for (size_t i = 0; i < 2; i++) {
        mp_end *end = part->ends + i;
        /* The chord alone would lean with the one limb of a forked part that reaches farthest. */
        mp_vec3 chord = mp_vec3_subtract(part->ends[1 - i].point, end->point);
        end->axis = mp_vec3_add(chord, mp_vec3_subtract(center, end->point));
        end->radius = fmax(end->radius, THINNEST * part->length);
        if (part->shape != MP_SHEET) {
            end->cost = fmin(TAPER_COST * log(part->radius / end->radius), MAX_TAPER_COST);
        }
    }
}

/* Returns where a line from the center meets the card's outline, seen along its normal. */
static mp_vec3 outline_point(const mp_part *part, mp_vec3 center, mp_vec3 direction)
{
    const mp_surface *surface = &part->surface;
    mp_vec3 sideways = mp_vec3_cross(part->up, direction), farthest = {0, 0, 0};
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        const uint32_t *triangle = surface->triangles[corner / 3];
        mp_vec3 from = mp_vec3_subtract(surface->points[triangle[corner % 3]], center);
        mp_vec3 to = mp_vec3_subtract(surface->points[triangle[(corner + 1) % 3]], center);
        double start = mp_vec3_dot(from, sideways), stop = mp_vec3_dot(to, sideways);
        if ((start > 0) != (stop > 0)) {
            mp_vec3 crossing = mp_vec3_mix(from, to, start / (start - stop));
            if (mp_vec3_dot(crossing, direction) > mp_vec3_dot(farthest, direction)) {
                farthest = crossing;
            }
        }
    }
    return mp_vec3_add(center, farthest);
}

/* Returns a card's long axis. A square has none, so its `diagonal` tells how it lies. */
static mp_vec3 card_axis(const mp_part *part, const mp_moments *card, mp_vec3 diagonal)
{
    mp_vec3 any = mp_vec3_perpendicular(part->up);
    mp_vec3 axis = mp_vec3_unit(mp_vec3_reject(lengthwise(card), part->up), any);
    double across = mp_tensor_along(card->spread, mp_vec3_cross(part->up, axis));
    if (mp_tensor_along(card->spread, axis) < 1.001 * across) {
        diagonal = mp_vec3_reject(diagonal, part->up);
        return mp_vec3_unit(mp_vec3_add(diagonal, mp_vec3_cross(part->up, diagonal)), any);
    }
    return axis;
}

static void find_card_ends(mp_part *part, const mp_moments *card, mp_vec3 diagonal)
{
    static const int ways[MP_MAX_ENDS - 1][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                                 {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    mp_vec3 along = card_axis(part, card, diagonal), across = mp_vec3_cross(part->up, along);
    double width =
        sqrt(mp_tensor_along(card->spread, across) / mp_tensor_along(card->spread, along));
    width = fmin(fmax(width, THINNEST), 1);
    for (size_t i = 0; i < MP_COUNT_OF(ways); i++) {
        mp_vec3 way = mp_vec3_step(mp_vec3_scale(along, ways[i][0]), across, ways[i][1] * width);
        mp_vec3 point = outline_point(part, card->center, way);
        double side_cost = ways[i][0] ? 0 : LONG_SIDE_COST * fmin(10 * (1 - width), 1 / width);
        part->ends[i] = (mp_end){.point = point,
                                 .axis = mp_vec3_subtract(card->center, point),
                                 .cost = i < MP_SIDE_ENDS ? side_cost : CORNER_COST};
    }
    part->ends[MP_MAX_ENDS - 1] = (mp_end){card->center, along, 0, CENTER_COST};
    part->end_count = MP_MAX_ENDS;
}

/* Whether a sheet curves away on all sides of a round middle, as an open cone or a cap does. */
static bool is_dome(const mp_moments *whole, mp_vec3 axis)
{
    mp_vec3 first = mp_vec3_unit(mp_vec3_reject(mp_tensor_axis(whole->spread), axis),
                                 mp_vec3_perpendicular(axis));
    mp_vec3 second = mp_vec3_cross(axis, first);
    double least =
        fmin(mp_tensor_along(whole->facings, first), mp_tensor_along(whole->facings, second));
    return fabs(axis.z) > 0.8 && least > 0.04 &&
           mp_tensor_along(whole->spread, second) > 0.6 * mp_tensor_along(whole->spread, first);
}

/* Whether a closed surface has a body, as a cactus pad does and a leaf with two sides does not. */
static bool is_thick(const mp_surface *surface, const mp_moments *whole)
{
    double volume = 0;
    for (size_t i = 0; i < surface->triangle_count; i++) {
        mp_vec3 out = mp_vec3_subtract(surface->points[surface->triangles[i][0]], whole->center);
        volume += mp_vec3_dot(out, mp_surface_normal(surface, i)) / 6;
    }
    return fabs(volume) > 0.03 * whole->area * sqrt(whole->area); /* a ball has 0.094 */
}

static void find_shape(mp_part *part, const mp_moments *whole)
{
    mp_vec3 facing = mp_tensor_axis(whole->facings), up = {0, 0, 1};
    mp_vec3 normal = mp_vec3_unit(mp_vec3_step(whole->normal, facing, 1e-6), facing);
    /* The normals of a sheet with two sides cancel too, but they share one line. */
    bool is_open = mp_vec3_length(whole->normal) > 0.4;
    bool is_flat = is_open || mp_tensor_along(whole->facings, facing) > 0.8;
    bool is_fat = whole->area > FATTEST_TUBE * part->length * part->length;
    bool is_round = whole->area > THINNEST_DOME * part->length * part->length;
    bool is_quad = part->surface.triangle_count <= 2; /* however warped it is */
    if (!is_quad && is_flat && is_round && is_dome(whole, is_open ? normal : facing)) {
        part->shape = MP_LUMP;
        part->is_shell = is_open;
    } else if (is_quad || (is_flat && (is_open || !is_fat || !is_thick(&part->surface, whole)))) {
        part->shape = MP_SHEET;
    } else {
        part->shape = is_fat ? MP_LUMP : MP_WOOD;
    }
    part->up = part->shape == MP_SHEET ? normal : up;
    part->area = whole->area;
    part->center = whole->center;
    double square = 0;
    for (size_t i = 0; i < part->surface.point_count; i++) {
        mp_vec3 out = mp_vec3_reject(mp_vec3_subtract(part->surface.points[i], part->center), up);
        square = fmax(square, mp_vec3_dot(out, out));
    }
    part->width = 2 * sqrt(square);
    part->is_level = mp_tensor_along(whole->facings, up) > 0.7 && part->area > square &&
                     mp_part_height(part) < 0.2 * part->width;
}

static void find_ends(mp_part *part, double *const distances[2])
{
    const mp_surface *surface = &part->surface;
    mp_moments whole = mp_moments_of(surface, NULL, 0);
    size_t tips[2] = {largest(distances[0], surface->point_count),
                      largest(distances[1], surface->point_count)};
    part->length = fmax(distances[0][tips[0]], SMALLEST_LENGTH);
    part->radius = THINNEST * part->length;
    find_shape(part, &whole);
    double along = mp_tensor_along(whole.spread, mp_tensor_axis(whole.spread));
    /* A rectangle's length is the root of 12 times its variance. A stalk sticks out farther. */
    double outermost = fmax(mp_vec3_distance(surface->points[tips[0]], whole.center),
                            mp_vec3_distance(surface->points[tips[1]], whole.center));
    if (part->shape == MP_SHEET && 12 * along < LONGEST_CARD * whole.area &&
        outermost <= 0.9 * sqrt(12 * along)) {
        mp_vec3 diagonal = mp_vec3_subtract(surface->points[tips[0]], surface->points[tips[1]]);
        part->length = fmax(sqrt(12 * along), SMALLEST_LENGTH);
        find_card_ends(part, &whole, diagonal);
    } else {
        find_long_ends(part, whole.center, distances);
    }
    part->base = part->ends + (part->ends[1].cost < part->ends[0].cost);
    if (part->shape != MP_SHEET) {
        mp_part_find_foot(part);
    }
}

mp_status mp_part_make(mp_part *part, const mp_mesh *mesh, const mp_affine *to_world,
                       const uint32_t *faces, size_t face_count)
{
    *part = (mp_part){0};
    mp_status status = mp_surface_make(&part->surface, mesh, to_world, faces, face_count);
    if (status != MP_OK) {
        return status;
    }
    double *memory = mp_allocate(part->surface.point_count, 2 * sizeof *memory);
    if (!memory) {
        return MP_OUT_OF_MEMORY;
    }
    double *const distances[2] = {memory, memory + part->surface.point_count};
    status = mp_surface_span(distances, &part->surface);
    if (status == MP_OK) {
        find_ends(part, distances);
    }
    free(memory);
    return status;
}

void mp_part_matrix(double matrix[4][4], const mp_part *part, const mp_end *base)
{
    mp_vec3 x = mp_vec3_unit(base->axis, (mp_vec3){0, 0, 1});
    mp_vec3 z = mp_vec3_reject(part->up, x);
    z = mp_vec3_length(z) > 0.01 ? mp_vec3_unit(z, z) : mp_vec3_perpendicular(x);
    const mp_vec3 columns[4] = {x, mp_vec3_cross(z, x), z, base->point};
    for (size_t i = 0; i < 4; i++) {
        matrix[0][i] = columns[i].x;
        matrix[1][i] = columns[i].y;
        matrix[2][i] = columns[i].z;
        matrix[3][i] = i == 3 ? 1 : 0;
    }
}
