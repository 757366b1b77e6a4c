/* The parts of a .scene export that hold bulk data: .mesh and .anim. docs/scene.md has the format,
 * and mesh_read.h checks a .mesh file. */
#ifndef MP_SCENE_H
#define MP_SCENE_H

#include "base/buffer.h"
#include "base/pool.h"
#include "base/rig.h"
#include "scene/mesh_lines.h"

/* ---- .mesh ----
 *
 * Index the mesh once, then write its lines in any ranges, from any threads. */

typedef struct {
    const mp_mesh *mesh; /* with normals and triangles */
    mp_affine to_file;
    double uv_transform[2][3];
    bool inside_out;        /* for a node that mirrors: corners reversed, tangent signs negated */
    bool green_inverted;    /* in the normal maps, which negates the signs too */
    bool sign_in_tangent;   /* as a fourth number, not on vts lines */
    uint32_t first_bone_id; /* 1 when a root was added, which takes the unweighted vertices */
} mp_scene_mesh;

typedef struct {
    /* A row is a vertex and an element of its colours. Without colours, or with one for each
     * vertex, there is a row for each vertex that a face uses, in their order. */
    mp_pool positions;
    mp_pool normals, uvs, tangents; /* rows of floats */
    bool has_sign_lines;
    uint64_t line_count;
} mp_scene_index;

/* Numbers the mesh's distinct values. Returns MP_OUT_OF_RANGE if a number outgrows float32. Free
 * the index whatever the status. */
mp_status mp_scene_index_mesh(mp_scene_index *index, const mp_scene_mesh *input, mp_error *error);

void mp_scene_index_free(mp_scene_index *index);

size_t mp_scene_count_lines(const mp_scene_mesh *input, const mp_scene_index *index,
                            mp_mesh_line kind);

/* Appends lines first to end - 1, as far as they exist. */
void mp_scene_write_mesh(mp_buffer *out, const mp_scene_mesh *input, const mp_scene_index *index,
                         uint64_t first, uint64_t end);

/* ---- .anim ---- */

typedef struct {
    const double *poses;    /* a 4x4 matrix in armature space for each frame and bone */
    const int32_t *parents; /* an earlier bone, or -1 */
    const mp_text *names;   /* as JSON strings, with their quotes */
    size_t frame_count, bone_count;
} mp_scene_clip;

typedef struct {
    bool scaled, sheared;
} mp_scene_clip_notes;

/* Appends the value of the key "Frames". */
mp_status mp_scene_write_frames(mp_buffer *out, mp_scene_clip_notes *notes,
                                const mp_scene_clip *clip);

#endif
