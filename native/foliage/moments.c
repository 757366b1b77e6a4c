#include "foliage/moments.h"

static const mp_tensor IDENTITY = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static mp_tensor outer_square(mp_vec3 v)
{
    return (mp_tensor){mp_vec3_scale(v, v.x), mp_vec3_scale(v, v.y), mp_vec3_scale(v, v.z)};
}

static mp_vec3 apply(mp_tensor t, mp_vec3 v)
{
    return (mp_vec3){mp_vec3_dot(t.x, v), mp_vec3_dot(t.y, v), mp_vec3_dot(t.z, v)};
}

static mp_tensor scaled(mp_tensor t, double factor)
{
    return (mp_tensor){mp_vec3_scale(t.x, factor), mp_vec3_scale(t.y, factor),
                       mp_vec3_scale(t.z, factor)};
}

mp_tensor mp_tensor_add(mp_tensor a, mp_tensor b, double factor)
{
    b = scaled(b, factor);
    return (mp_tensor){mp_vec3_add(a.x, b.x), mp_vec3_add(a.y, b.y), mp_vec3_add(a.z, b.z)};
}

double mp_tensor_along(mp_tensor tensor, mp_vec3 direction)
{
    return mp_vec3_dot(direction, apply(tensor, direction));
}

/* Repeated squaring leaves only the largest eigenvalue. The shift makes none negative. */
mp_vec3 mp_tensor_axis(mp_tensor tensor)
{
    enum { SQUARINGS = 12 };
    double norm = mp_vec3_length(
        (mp_vec3){mp_vec3_length(tensor.x), mp_vec3_length(tensor.y), mp_vec3_length(tensor.z)});
    mp_tensor t = mp_tensor_add(tensor, IDENTITY, norm);
    for (int i = 0; i < SQUARINGS && mp_tensor_trace(t) > 0; i++) {
        t = scaled(t, 1 / mp_tensor_trace(t));
        t = (mp_tensor){apply(t, t.x), apply(t, t.y), apply(t, t.z)};
    }
    mp_vec3 longest = t.y.y > t.z.z ? t.y : t.z;
    return mp_vec3_unit(t.x.x > fmax(t.y.y, t.z.z) ? t.x : longest, (mp_vec3){0, 0, 1});
}

mp_moments mp_moments_of(const mp_surface *surface, const double *values, double least)
{
    mp_vec3 origin = surface->points[0]; /* nearby, to keep the digits of a small, far part */
    mp_moments sums = {0};
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        const uint32_t *at = surface->triangles[triangle];
        if (values && values[at[0]] < least && values[at[1]] < least && values[at[2]] < least) {
            continue;
        }
        mp_vec3 normal = mp_surface_normal(surface, triangle), sum = {0, 0, 0};
        double area = mp_vec3_length(normal) / 2;
        for (size_t i = 0; i < 3; i++) {
            mp_vec3 corner = mp_vec3_subtract(surface->points[at[i]], origin);
            sums.spread = mp_tensor_add(sums.spread, outer_square(corner), area / 12);
            sum = mp_vec3_add(sum, corner);
        }
        sums.area += area;
        sums.center = mp_vec3_step(sums.center, sum, area / 3);
        sums.spread = mp_tensor_add(sums.spread, outer_square(sum), area / 12);
        normal = mp_vec3_unit(normal, (mp_vec3){0, 0, 0});
        sums.normal = mp_vec3_step(sums.normal, normal, area);
        sums.facings = mp_tensor_add(sums.facings, outer_square(normal), area);
    }
    double share = sums.area > 0 ? 1 / sums.area : 0;
    mp_vec3 center = mp_vec3_scale(sums.center, share);
    return (mp_moments){
        .area = sums.area,
        .center = mp_vec3_add(origin, center),
        .spread = mp_tensor_add(scaled(sums.spread, share), outer_square(center), -1),
        .normal = mp_vec3_scale(sums.normal, share),
        .facings = scaled(sums.facings, share),
    };
}
