/* vmd.h and vmd.c: checks, animates and draws VMD models on the GameCube and Wii, with libogc.
 * C99, for either byte order. Nothing is allocated, and the file is never changed.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
 * associated documentation files (the "Software"), to deal in the Software without restriction,
 * including without limitation the rights to use, copy, modify, merge, publish, distribute,
 * sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or
 * substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
 * NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
 * NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
 * DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE. */
#ifndef VMD_H
#define VMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    VMD_ALIGNMENT = 32, /* of the file, and of working memory */
    VMD_NONE = 0xFFFF   /* in place of an index */
};

/* The same type as libogc's Mtx. No function here changes a matrix that it is given. */
typedef float vmd_matrix[3][4];

/* A node's place in its parent. A pose is an array of these, one for each node. */
typedef struct {
    float translation[3];
    float rotation[4]; /* a quaternion x y z w, of any length */
    float scale[3];
} vmd_transform;

/* ---- The model: a checked file, which any number of instances may share ---- */

enum {
    VMD_SCENEGRAPH,
    VMD_MESHES,
    VMD_MATERIALS,
    VMD_SKIN,
    VMD_NAMES,
    VMD_GEOMETRY,
    VMD_ANIMATION,
    VMD_VALUES,
    VMD_TEXTURES = 13,
    VMD_SECTION_COUNT
};

typedef struct {
    uint32_t offset, size;
} vmd_section;

typedef struct {
    const uint8_t *file;
    uint32_t size;
    vmd_section sections[VMD_SECTION_COUNT];
    uint32_t node_count, draw_count, mesh_count, material_count, texture_count, envelope_count;
    float min[3], max[3]; /* of the rest pose */
    uint32_t clip_count;
    uint32_t value_count; /* of the colours, matrix rows and so on that clips change */

    /* Private. */
    const uint8_t *nodes, *draws, *meshes, *materials, *textures, *inverse_binds, *envelopes;
    uint32_t queue_size;
    bool has_billboards;
} vmd_model;

typedef struct {
    const char *reason; /* a constant string */
    uint32_t offset;    /* of the record that breaks the rule */
} vmd_fault;

/* Checks all of the file, so that no other function can be led outside it. The file must outlive
 * the model. Takes linear time. Calls nothing in libogc. `fault` may be NULL. */
bool vmd_open(vmd_model *model, const void *file, size_t size, vmd_fault *fault);

/* Makes the file visible to the graphics processor. Call it once, after GX_Init. */
void vmd_flush(const vmd_model *model);

/* The first node of that name, or VMD_NONE. */
uint32_t vmd_find_node(const vmd_model *model, const char *name);

/* The first texture of that name, or VMD_NONE. */
uint32_t vmd_find_texture(const vmd_model *model, const char *name);

void vmd_rest_pose(const vmd_model *model, vmd_transform *pose);

/* ---- Clips ---- */

/* The first clip of that name, or VMD_NONE. */
uint32_t vmd_find_clip(const vmd_model *model, const char *name);

/* Fills all of the pose; what the clip does not move is at rest, and so is all for VMD_NONE.
 * A time outside the clip wraps round if `loop`, and otherwise holds the nearer end. NaN is the
 * start, and so is an infinite time in a loop. */
void vmd_sample(const vmd_model *model, uint32_t clip, float seconds, bool loop,
                vmd_transform *pose);

/* Moves the pose towards what vmd_sample would give: not at all for a weight of 0 or less (or NaN),
 * and all the way for 1 or more. Rotations take the shorter way. */
void vmd_blend(const vmd_model *model, uint32_t clip, float seconds, bool loop, float weight,
               vmd_transform *pose);

/* ---- An instance: one copy of the model on the screen ---- */

typedef struct {
    uint8_t r, g, b, a;
} vmd_color;

/* How a game lights the lit materials. Any number of instances may share one. */
typedef struct {
    uint8_t lights;  /* such as GX_LIGHT0 | GX_LIGHT1 */
    bool attenuated; /* whether the lights' cones and distances count, as with GX_AF_SPOT */
    vmd_color ambient;
} vmd_lighting;

typedef struct {
    const vmd_model *model;
    vmd_transform *pose; /* yours to change; at rest to begin with */
    vmd_matrix *world;   /* from each node to the model's space, as of the last vmd_update */

    /* Yours to change. */
    bool *hidden;   /* for each node; hides it and its children from the next vmd_update on */
    vmd_color tint; /* multiplies what is drawn, and its alpha fades it; white to begin with */
    const vmd_lighting *lighting; /* NULL, to begin with, for the materials' own settings */

    /* Private. */
    struct vmd_texture_source *textures; /* what is drawn for each of the model's textures */
    float (*values)[4];
    vmd_matrix *viewed, *skinning;
    uint8_t *position_matrices, *normal_matrices;
    struct vmd_queued *queue;
    uint32_t pass_starts[4];
    float (*view)[4];
    vmd_transform *last_pose;
    uint8_t *states;
    bool *is_weighted, is_posed, is_view_unscaled;
    uint32_t plane_count;
    float camera_planes[6][7], model_planes[6][7], skin_box[6];
} vmd_instance;

/* Bytes of working memory for one instance: a multiple of VMD_ALIGNMENT. */
size_t vmd_memory_size(const vmd_model *model);

/* False if the memory is too small or not aligned. It and the model must outlive the instance. */
bool vmd_init(vmd_instance *instance, const vmd_model *model, void *memory, size_t size);

/* Moves the instance's colours, UVs, flipbooks and visibility towards a moment of a clip, with time
 * and weight as for vmd_blend. What the clip does not change stays as it is, so that clips can play
 * side by side; VMD_NONE moves all towards rest. Pictures and visibility switch at a weight of 0.5.
 * Call it before vmd_update. */
void vmd_animate(vmd_instance *instance, uint32_t clip, float seconds, bool loop, float weight);

/* Draws texture `replacement` of `source`, which may be the instance's own model, in place of
 * `texture`. False if either does not exist. `source` needs vmd_flush, and its file must outlive
 * the instance. */
bool vmd_swap_texture(vmd_instance *instance, uint32_t texture, const vmd_model *source,
                      uint32_t replacement);

/* The same with a GXTexObj of the game's, which must outlive the instance. NULL takes it off. */
bool vmd_swap_texture_object(vmd_instance *instance, uint32_t texture, void *object);

/* Swaps each texture for the one of the same name in `set`, a VMD file that several models share.
 * Returns how many were found there; the others stay as they are. */
uint32_t vmd_use_textures(vmd_instance *instance, const vmd_model *set);

/* From the next vmd_update on, skips what is outside the view. `projection` is the Mtx44 that
 * GX_LoadProjectionMtx gets, and is copied. With NULL, as to begin with, nothing is skipped. */
void vmd_set_projection(vmd_instance *instance, float projection[4][4]);

/* Turns the pose into matrices. `model_view` leads from the model's space to the camera's.
 * The graphics processor reads a skin's matrices from the working memory while it draws, so the
 * instance's last drawing must have ended (GX_DrawDone). */
void vmd_update(vmd_instance *instance, vmd_matrix model_view);

/* The box round all vertices in the camera's space, as of the last vmd_update; min > max if there
 * are none. Slow: reads the display lists. */
void vmd_measure(const vmd_instance *instance, float min[3], float max[3]);

enum { VMD_OPAQUE = 1, VMD_CUTOUT = 2, VMD_BLENDED = 4, VMD_ALL = 7 };

/* Draws those passes in that order, as of the last vmd_update; blended meshes from back to front.
 * All of a fading instance is drawn with VMD_BLENDED. The projection, the viewport and the lights
 * are the caller's. */
void vmd_draw(const vmd_instance *instance, unsigned passes);

/* ---- What is in a model. Each index must be below its count. ---- */

enum { VMD_PLAIN, VMD_BILLBOARD, VMD_BILLBOARD_Y };

typedef struct {
    const char *name;
    uint16_t parent, first_draw, draw_count;
    uint8_t billboard;
    bool is_bone;
} vmd_node;

typedef struct {
    uint16_t material, mesh;
} vmd_pair;

typedef struct {
    const char *name;
    float min[3], max[3];
    uint32_t attributes; /* bit n stands for GX's attribute n */
    uint32_t primitive_count, triangle_count, vertex_count, list_bytes;
} vmd_mesh;

typedef struct {
    const char *name;
    uint8_t pass, cull, stage_count;
    bool is_lit;
    uint16_t textures[8];
} vmd_material;

typedef struct {
    const char *name;
    uint16_t width, height, palette_entries;
    uint8_t format, level_count;
    uint32_t image_bytes;
} vmd_texture;

typedef struct {
    const char *name;
    float rate;     /* frames a second */
    float duration; /* seconds from the first frame to the last */
    uint32_t frame_count, track_count, key_count, bytes;
} vmd_clip;

vmd_node vmd_get_node(const vmd_model *model, uint32_t index);
vmd_pair vmd_get_draw(const vmd_model *model, uint32_t index);
vmd_mesh vmd_get_mesh(const vmd_model *model, uint32_t index); /* slow: reads its display lists */
vmd_material vmd_get_material(const vmd_model *model, uint32_t index);
vmd_texture vmd_get_texture(const vmd_model *model, uint32_t index);
vmd_clip vmd_get_clip(const vmd_model *model, uint32_t index); /* reads its tracks, to count them */

#ifdef __cplusplus
}
#endif

#endif
