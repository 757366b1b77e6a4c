/* .morph files, which hold what each morph target adds to the lines of a .mesh. */
#ifndef MP_SCENE_MORPH_H
#define MP_SCENE_MORPH_H

#include "scene/scene.h"

/* Splits the index's normals that one morph turns in different ways. `turns` has a delta for each
 * of the mesh's normals. Call it for every morph before any line of the mesh is written. */
mp_status mp_scene_split_normals(mp_scene_index *index, const mp_scene_mesh *input,
                                 const float *turns);

/* Appends one morph's "dv" and "dn" lines. `moves` has a delta for each vertex. */
mp_status mp_scene_write_morph(mp_buffer *out, const mp_scene_mesh *input,
                               const mp_scene_index *index, const float *moves, const float *turns);

/* Checks the text of a .morph file against its mesh's numbers of lines, and counts its morphs. */
mp_status mp_morph_text_check(size_t *morph_count, mp_text text, size_t positions, size_t normals,
                              mp_error *error);

#endif
