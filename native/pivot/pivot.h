/* Pivot Painter textures: one texel for each part. docs/pivot-painter.md has the channels. */
#ifndef MP_PIVOT_H
#define MP_PIVOT_H

#include "base/buffer.h"
#include "base/vector.h"

enum { MP_PIVOT_MAX_PARTS = 30720 }; /* past it, a packed index would be infinite */

/* In each list the channels of half floats come before those of bytes. */
typedef enum {
    MP_PIVOT_POINT,
    MP_PIVOT_CENTER,
    MP_PIVOT_EXTENTS,
    MP_PIVOT_RELATIVE,
    MP_PIVOT_QUATERNION_HALF,
    MP_PIVOT_RGB_PROPERTY_HALF,
    MP_PIVOT_X_AXIS,
    MP_PIVOT_Y_AXIS,
    MP_PIVOT_Z_AXIS,
    MP_PIVOT_QUATERNION,
    MP_PIVOT_RGB_PROPERTY,
    MP_PIVOT_RGB_COUNT,
} mp_pivot_rgb;

typedef enum {
    MP_PIVOT_NO_ALPHA = -1,
    MP_PIVOT_INDEX,
    MP_PIVOT_STEPS,
    MP_PIVOT_ORDER,
    MP_PIVOT_RANDOM_HALF,
    MP_PIVOT_HIERARCHY_HALF,
    MP_PIVOT_DIAMETER,
    MP_PIVOT_SCALED_DIAMETER_HALF,
    MP_PIVOT_X_WIDTH,
    MP_PIVOT_Y_WIDTH,
    MP_PIVOT_Z_WIDTH,
    MP_PIVOT_PROPERTY_HALF,
    MP_PIVOT_RANDOM,
    MP_PIVOT_HIERARCHY,
    MP_PIVOT_SCALED_DIAMETER,
    MP_PIVOT_X_EXTENT,
    MP_PIVOT_Y_EXTENT,
    MP_PIVOT_Z_EXTENT,
    MP_PIVOT_PROPERTY,
    MP_PIVOT_ALPHA_COUNT,
} mp_pivot_alpha;

typedef struct {
    size_t count, width, height; /* count is at most width x height */
    const double *matrices;      /* 4x4 each, to the world */
    const float *bounds;         /* each part's lowest and highest corner, in its own space */
    const uint32_t *parents, *levels, *orders; /* one for each part; a parent is below count */
    const uint32_t *hashes; /* the top bits of a part's hash are its random value */
    const double *values;   /* RGBA for each part, which the channels of properties store */
    double unit;            /* in metres */
    bool for_unreal;
} mp_pivot_parts;

static inline bool mp_pivot_is_half(mp_pivot_rgb rgb)
{
    return rgb < MP_PIVOT_X_AXIS;
}

/* Packs an index as Epic's packTextureBits does. Returns the bits of a half float: index + 1024,
 * which skips the subnormals. */
static inline uint16_t mp_pivot_pack(uint32_t index)
{
    return (uint16_t)(index + 1024);
}

/* Writes the unit quaternion x y z w, with w >= 0, that turns X onto the map's X axis, and Y as
 * near to its Y axis as it can be. So scale and shear are dropped, and a mirror is taken to flip Z.
 */
void mp_pivot_rotation(double quaternion[4], const mp_affine *map);

/* Writes RGBA for width x height texels, top row first: half floats, or bytes widened to 16 bits.
 * `overflows` gets a flag for each part, which is set if one of its values does not fit.
 * Without `alpha`, a quaternion or a property fills all four values. */
void mp_pivot_encode(uint16_t *texels, bool *overflows, const mp_pivot_parts *parts,
                     mp_pivot_rgb rgb, mp_pivot_alpha alpha);

/* Appends an uncompressed OpenEXR file of RGBA half floats, top row first. */
void mp_exr_write(mp_buffer *out, const uint16_t *texels, uint32_t width, uint32_t height);

#endif
