/* How the area and the normals of some triangles are spread. */
#ifndef MP_MOMENTS_H
#define MP_MOMENTS_H

#include "foliage/surface.h"

/* A symmetric matrix, by rows. */
typedef struct {
    mp_vec3 x, y, z;
} mp_tensor;

/* Means over the area. */
typedef struct {
    double area;
    mp_vec3 center;
    mp_tensor spread;  /* the covariance of places */
    mp_vec3 normal;    /* short for a tube, whose normals cancel */
    mp_tensor facings; /* the products of each normal with itself; its trace is 1 */
} mp_moments;

/* Measures the triangles that have a point whose entry in `values` is at least `least`. If `values`
 * is NULL, it measures all of them. */
mp_moments mp_moments_of(const mp_surface *surface, const double *values, double least);

/* Returns a + factor x b. */
mp_tensor mp_tensor_add(mp_tensor a, mp_tensor b, double factor);

/* Returns how much of the tensor lies along the unit vector. */
double mp_tensor_along(mp_tensor tensor, mp_vec3 direction);

static inline double mp_tensor_trace(mp_tensor tensor)
{
    return tensor.x.x + tensor.y.y + tensor.z.z;
}

/* Returns the unit vector for which mp_tensor_along is largest. It may point either way. */
mp_vec3 mp_tensor_axis(mp_tensor tensor);

#endif
