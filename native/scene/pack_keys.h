/* Turns sampled frames into a pack's keys. */
#ifndef MP_PACK_KEYS_H
#define MP_PACK_KEYS_H

#include "base/rig.h"

#include <float.h>

enum { MP_KEY_WIDTH = 4 };
#define MP_KEY_SHORT_ONE 32767

/* These round a value as a track stores it. NaN becomes the lowest value. */
static inline int16_t mp_key_short(double value)
{
    return (int16_t)lrint(fmin(fmax(value, -1), 1) * MP_KEY_SHORT_ONE);
}

static inline float mp_key_float(double value)
{
    return (float)fmin(fmax(value, -FLT_MAX), FLT_MAX) + 0.0F;
}

/* Matrices as the parts of a scenepack_transform, with a row for each in every array. */
typedef struct {
    double *translations, *rotations, *scales, *shears; /* 3, 4, 3 and 3 numbers */
} mp_split_transforms;

/* Splits successive 4x4 matrices, losing nothing. Each rotation is near the one before it, also
 * where a scale passes through zero. */
void mp_split_matrices(const mp_split_transforms *out, const double *matrices, size_t count);

typedef struct {
    const double *values; /* `width` for each frame */
    size_t frame_count, width;
    bool is_rotation; /* unit quaternions, each in the hemisphere of the one before */
    bool is_stepped;  /* a key holds until the next, where others are joined by lines */
    double tolerance; /* a distance between values, or an angle between rotations */
} mp_frames;

typedef struct {
    size_t count;
    bool are_shorts; /* 16 bits are precise enough */
    double error;    /* the largest on any frame, with rounding */
} mp_keys;

/* Chooses the frames to keep as keys, in n log n time. `kept` has room for all of them, and there
 * must be at least one. The error passes the tolerance only where float32 cannot meet it. */
mp_keys mp_reduce_keys(uint32_t *kept, const mp_frames *frames);

#endif
