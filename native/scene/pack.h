/* Builds a .scenepack, whose layout is runtime/scenepack.h. Add records in any order, then finish.
 *
 *   pack_file.c      the sections, and the header that lists them
 *   pack_records.h   plain records, filled in by the names of their fields
 *   pack_vertex.h    interleaved vertices
 *   pack_mesh.c      welding, indices and morph targets
 *   pack_order.h     their order
 *   pack_keys.h      transforms as parts, and fewer keys */
#ifndef MP_PACK_H
#define MP_PACK_H

#include "runtime/scenepack.h"
#include "scene/scene.h"

/* Initialise it with {0}. A lack of memory or room shows in mp_pack_finish. */
typedef struct {
    scenepack_header header;
    mp_buffer sections[SCENEPACK_SECTION_KINDS];
} mp_pack;

void mp_pack_free(mp_pack *pack);

/* Appends `count` records of `size` bytes to a section. Returns the index of the first. */
uint32_t mp_pack_append(mp_pack *pack, unsigned section, const void *records, size_t count,
                        size_t size);

/* Adds a string, and returns its offset. The first one must be empty. */
uint32_t mp_pack_add_text(mp_pack *pack, mp_text text);

/* Adds a texture with its pixels, and returns its index. Sets its offset and size. */
uint32_t mp_pack_add_texture(mp_pack *pack, scenepack_texture texture, mp_text pixels);

/* Adds the times of `count` keys, and returns the timeline's index. */
uint32_t mp_pack_add_timeline(mp_pack *pack, const float *times, size_t count);

/* Adds the values of keys, as shorts or as floats. Returns the index of the first. */
uint32_t mp_pack_add_values(mp_pack *pack, const double *values, size_t count, bool as_shorts);

/* Writes the header and the table to `head`, and pads each section. The file is `head`, followed
 * by the sections in order. Returns MP_OUT_OF_RANGE if it would pass 4 GiB. */
mp_status mp_pack_finish(mp_pack *pack, mp_buffer *head);

typedef struct {
    uint32_t name;
    float min_weight, max_weight;
    const float *positions; /* 3 a vertex */
    const float *normals;   /* 3 for each of the mesh's normals; may be NULL */
} mp_pack_morph;

typedef struct {
    mp_scene_mesh source;
    uint32_t name;
    const mp_pack_morph *morphs;
    size_t morph_count;
} mp_pack_mesh;

typedef struct {
    uint32_t first_mesh, mesh_count;
    size_t vertex_count;
} mp_packed_mesh;

/* Adds a mesh that has faces. A large one becomes several, so that all indices have 16 bits. */
mp_status mp_pack_add_mesh(mp_pack *pack, mp_packed_mesh *added, const mp_pack_mesh *mesh,
                           mp_error *error);

#endif
