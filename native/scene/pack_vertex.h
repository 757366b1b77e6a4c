/* A mesh's corners as the pack's interleaved vertices. */
#ifndef MP_PACK_VERTEX_H
#define MP_PACK_VERTEX_H

#include "scene/pack.h"

enum { MP_VERTEX_WORDS = 3 + 1 + 1 + 4 + 2 + 2 + 2 * MP_MAX_UV_SETS }; /* at most */

typedef struct {
    scenepack_attribute attributes[SCENEPACK_MAX_ATTRIBUTES];
    uint32_t attribute_count;
    uint32_t stride;      /* in bytes */
    uint32_t joint_count; /* one more than the highest joint index */
} mp_vertex_layout;

/* Chooses the smallest types that hold the mesh. A mesh without UVs gets no tangents. */
mp_vertex_layout mp_choose_vertex_layout(const mp_scene_mesh *input);

/* Writes the vertex at a face's corner. */
void mp_write_vertex(uint32_t *words, const mp_vertex_layout *layout, const mp_scene_mesh *input,
                     const mp_scene_index *index, size_t face, size_t corner);

#endif
