/* Vector maths in double, so that detail survives far from the origin. */
#ifndef MP_VECTOR_H
#define MP_VECTOR_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} mp_vec3;

typedef struct {
    mp_vec3 low, high;
} mp_bounds;

/* An affine map of column vectors: the top three rows of a 4x4 matrix. */
typedef struct {
    double m[3][4];
} mp_affine;

static inline mp_vec3 mp_vec3_load(const float *xyz)
{
    return (mp_vec3){xyz[0], xyz[1], xyz[2]};
}

static inline void mp_vec3_store(float *xyz, mp_vec3 v)
{
    xyz[0] = (float)v.x;
    xyz[1] = (float)v.y;
    xyz[2] = (float)v.z;
}

static inline mp_vec3 mp_vec3_add(mp_vec3 a, mp_vec3 b)
{
    return (mp_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline mp_vec3 mp_vec3_subtract(mp_vec3 a, mp_vec3 b)
{
    return (mp_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline mp_vec3 mp_vec3_scale(mp_vec3 v, double factor)
{
    return (mp_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double mp_vec3_dot(mp_vec3 a, mp_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline mp_vec3 mp_vec3_cross(mp_vec3 a, mp_vec3 b)
{
    return (mp_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double mp_vec3_length(mp_vec3 v)
{
    return sqrt(mp_vec3_dot(v, v));
}

static inline double mp_vec3_distance(mp_vec3 a, mp_vec3 b)
{
    return mp_vec3_length(mp_vec3_subtract(a, b));
}

/* Returns from + way x factor. */
static inline mp_vec3 mp_vec3_step(mp_vec3 from, mp_vec3 way, double factor)
{
    return mp_vec3_add(from, mp_vec3_scale(way, factor));
}

/* Interpolates linearly, from a at share 0 to b at share 1. */
static inline mp_vec3 mp_vec3_mix(mp_vec3 a, mp_vec3 b, double share)
{
    return mp_vec3_step(a, mp_vec3_subtract(b, a), share);
}

/* Returns v at length 1, or `fallback` if it has no direction. */
static inline mp_vec3 mp_vec3_unit(mp_vec3 v, mp_vec3 fallback)
{
    double square = mp_vec3_dot(v, v);
    return square > 1e-300 && square < 1e300 ? mp_vec3_scale(v, 1 / sqrt(square)) : fallback;
}

/* Returns v without its part along the unit vector `axis`. */
static inline mp_vec3 mp_vec3_reject(mp_vec3 v, mp_vec3 axis)
{
    return mp_vec3_subtract(v, mp_vec3_scale(axis, mp_vec3_dot(v, axis)));
}

/* Returns some unit vector at a right angle to the unit vector `axis`. */
static inline mp_vec3 mp_vec3_perpendicular(mp_vec3 axis)
{
    mp_vec3 across = fabs(axis.x) < 0.9 ? (mp_vec3){1, 0, 0} : (mp_vec3){0, 0, 1};
    return mp_vec3_unit(mp_vec3_reject(across, axis), across);
}

/* Returns bounds that hold no point, to start from. */
static inline mp_bounds mp_bounds_empty(void)
{
    return (mp_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline mp_bounds mp_bounds_with(mp_bounds b, mp_vec3 p)
{
    return (mp_bounds){
        {p.x < b.low.x ? p.x : b.low.x, p.y < b.low.y ? p.y : b.low.y,
         p.z < b.low.z ? p.z : b.low.z},
        {p.x > b.high.x ? p.x : b.high.x, p.y > b.high.y ? p.y : b.high.y,
         p.z > b.high.z ? p.z : b.high.z},
    };
}

static inline mp_vec3 mp_affine_row(const mp_affine *map, int row)
{
    return (mp_vec3){map->m[row][0], map->m[row][1], map->m[row][2]};
}

/* Returns a column: the transformed X, Y or Z axis, or for column 3 the translation. */
static inline mp_vec3 mp_affine_column(const mp_affine *map, int column)
{
    return (mp_vec3){map->m[0][column], map->m[1][column], map->m[2][column]};
}

static inline mp_vec3 mp_affine_direction(const mp_affine *map, mp_vec3 v)
{
    return (mp_vec3){mp_vec3_dot(mp_affine_row(map, 0), v), mp_vec3_dot(mp_affine_row(map, 1), v),
                     mp_vec3_dot(mp_affine_row(map, 2), v)};
}

static inline mp_vec3 mp_affine_point(const mp_affine *map, mp_vec3 p)
{
    return mp_vec3_add(mp_affine_direction(map, p), mp_affine_column(map, 3));
}

/* Returns the map that applies `inner`, then `outer`. */
mp_affine mp_affine_compose(const mp_affine *outer, const mp_affine *inner);

/* Whether the map flattens space, so that it has no usable inverse. NaN counts as flat. */
bool mp_affine_is_singular(const mp_affine *map);

/* Inverts a map, which must not be singular. */
mp_affine mp_affine_inverse(const mp_affine *map);

/* Whether the map turns faces inside out, so that their corners must be reversed. */
bool mp_affine_mirrors(const mp_affine *map);

/* Returns the map that transforms normals, without keeping their length. It also works when `map`
 * is singular. */
mp_affine mp_affine_for_normals(const mp_affine *map);

#endif
