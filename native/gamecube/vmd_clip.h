/* Turns sampled motion into the tracks and keys of a VMD clip. docs/gamecube.md has the layout. */
#ifndef MP_VMD_CLIP_H
#define MP_VMD_CLIP_H

#include "gamecube/vmd_write.h"

enum { MP_VMD_MAX_FRAMES = 65536, MP_VMD_TRACK_SIZE = 32 };
enum { MP_VMD_TRACK_KEY_COUNT = 4, MP_VMD_TRACK_KEYS = 8 }; /* places in a track's record */

typedef enum {
    MP_VMD_TRANSLATION,
    MP_VMD_ROTATION,
    MP_VMD_SCALE,
    MP_VMD_CHANNELS, /* of a node's transform; the rest are for vmd_values.h */
    MP_VMD_NUMBERS,  /* four of any kind */
    MP_VMD_CHOICE    /* whole numbers up to 65535, which never glide */
} mp_vmd_channel;

/* The sampled motion of one clip, in the file's space. A box with low above high is empty. */
typedef struct {
    size_t node_count;
    const int32_t *parents;  /* an earlier node, or -1 */
    const float *transforms; /* at rest */
    const double *boxes;     /* low and high of the vertices that a node moves itself, at rest */

    size_t moved_count, frame_count;
    const int32_t *moved; /* rising */
    /* A 4x4 matrix for each frame and moved node, which takes it from its place at rest to where
     * it would be if its parent stood still. For an `absolute` node, such as a bone, it includes
     * the motion of the absolute nodes above. */
    const double *motions;
    const uint8_t *absolute;

    double tolerance; /* how far a corner of a box may stray on a frame */
} mp_vmd_motion;

typedef struct {
    mp_buffer tracks, keys; /* a track's offset counts from the start of `keys` */
    size_t key_count;
    double worst_error; /* past the tolerance only for shear, or more range than 16 bits hold */
    size_t worst_node;
} mp_vmd_clip;

/* Encodes one clip. Free both buffers whatever the status. */
mp_status mp_vmd_encode_clip(mp_vmd_clip *clip, const mp_vmd_motion *motion, mp_error *error);

/* ---- One track ---- */

typedef struct {
    uint16_t node;
    mp_vmd_channel channel;
    size_t frame_count, stride; /* the floats from one frame's value to the next */
    const float *values;
    const uint8_t *holds; /* NULL, or for each frame whether it lasts until the next */
    const float *rest;
    double leverage; /* how far a vertex moves for each unit, or radian, of error */
    double budget;   /* how far it may */
} mp_vmd_track;

/* Appends the fewest keys that it finds within the budget, and nothing for a track that stays at
 * rest. `played` may be NULL, or is laid out as `values` and gets what the loader will make of each
 * frame. */
mp_status mp_vmd_encode_track(mp_vmd_clip *clip, float *played, const mp_vmd_track *track);

/* ---- Boxes ---- */

/* Finds for each bone the box of the vertices with any weight on it, and then the box of those with
 * no weight. */
mp_status mp_vmd_bone_boxes(double *boxes, size_t bone_count, const mp_mesh *mesh,
                            const mp_affine *to_world);

#endif
