/* Adds clips to a VMD builder, once its nodes and meshes are complete. For each clip, add its looks
 * and then the clip itself. */
#ifndef MP_VMD_ANIMATION_H
#define MP_VMD_ANIMATION_H

#include "gamecube/vmd_builder.h"
#include "gamecube/vmd_clip.h"

/* What a clip can change besides motion, and the numbers that it has for a frame. */
typedef enum {
    MP_VMD_LOOK_TINT,     /* a plain material's colour in linear light, and its alpha */
    MP_VMD_LOOK_GLOW,     /* its glow, in linear light */
    MP_VMD_LOOK_UVS,      /* a map's 2x3 matrix, for Blender's UVs */
    MP_VMD_LOOK_TEXTURE,  /* the number of a map's texture */
    MP_VMD_LOOK_VISIBLE,  /* 0 or 1, of a node */
    MP_VMD_LOOK_CONSTANT, /* of a compiled material, like a tint; `map` is its konst */
    MP_VMD_LOOK_COUNT
} mp_vmd_look_kind;

typedef struct {
    mp_vmd_look_kind kind;
    uint32_t owner, map; /* the material or node */
    size_t frame_count;
    const double *values; /* at rest, and then on each frame */
    const uint8_t *holds; /* NULL, or for each frame whether it lasts until the next */
} mp_vmd_look;

/* Returns how many numbers a look has for a frame. */
size_t mp_vmd_look_width(mp_vmd_look_kind kind);

mp_status mp_vmd_add_look(mp_vmd_builder *builder, const mp_vmd_look *look, mp_error *error);

typedef struct {
    mp_text name;
    float rate;
    size_t frame_count;
    size_t moved_count;
    const int32_t *moved;          /* rising */
    const double *motions, *boxes; /* as in mp_vmd_motion */
    double size, share;            /* a vertex may stray by this share of the model's size */
} mp_vmd_clip_job;

typedef struct {
    mp_vmd_clip_size size;
    double worst_error;
    size_t worst_node;
    bool is_approximate; /* it misses the tolerance by enough to tell the user */
} mp_vmd_clip_result;

mp_status mp_vmd_add_clip(mp_vmd_builder *builder, mp_vmd_clip_result *result,
                          const mp_vmd_clip_job *job, mp_error *error);

#endif
