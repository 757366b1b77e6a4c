/* Writing VMD files. docs/gamecube.md has the layout. Numbers of attributes and types are GX's. */
#ifndef MP_VMD_WRITE_H
#define MP_VMD_WRITE_H

#include "base/buffer.h"
#include "base/pool.h"
#include "base/rig.h"
#include "gamecube/display_list.h"
#include "gamecube/tev.h"

enum { MP_VMD_NONE = 0xFFFF, MP_VMD_MAX_ITEMS = 65535, MP_VMD_ALIGNMENT = 32 };
enum { MP_VMD_HEADER_SIZE = 128 };

/* A node's transform is 10 floats, as in its record: translation, quaternion, scale. */
enum { MP_VMD_TRANSFORM = 10 };

/* ---- Vertex attributes ---- */

enum {
    MP_GX_MATRIX_INDEX = 0,
    MP_GX_POSITION = 9,
    MP_GX_NORMAL,
    MP_GX_COLOR0,
    MP_GX_TEXCOORD0 = 13,
    MP_GX_ATTRIBUTE_END = 21
};
enum { MP_GX_MAX_ATTRIBUTES = MP_GX_ATTRIBUTE_END - MP_GX_POSITION };
enum { MP_GX_TYPE_U8, MP_GX_TYPE_S8, MP_GX_TYPE_U16, MP_GX_TYPE_S16, MP_GX_TYPE_F32 };
enum {
    MP_GX_COLOR_RGB565,
    MP_GX_COLOR_RGB8,
    MP_GX_COLOR_RGBX8,
    MP_GX_COLOR_RGBA4,
    MP_GX_COLOR_RGBA6,
    MP_GX_COLOR_RGBA8
};

typedef struct {
    int attribute;
    int type;     /* an MP_GX_TYPE, or for colours an MP_GX_COLOR */
    int fraction; /* for normals 6 with s8 and 14 with s16, as the hardware has it */
} mp_gx_vertex_format;

/* One attribute of a mesh as GX reads it. */
typedef struct {
    mp_gx_vertex_format format;
    uint32_t component_code; /* GX's word for the number of components */
    size_t entry_size;       /* the bytes at the start of each row of the pool */
    mp_pool pool;
    double worst_error;    /* of one component; colours as sRGB from 0 to 1 */
    float low[3], high[3]; /* of the decoded values; not for colours */
} mp_gx_array;

enum { MP_GX_ROW_WORDS = 3 };

/* Quantises and welds. Positions and normals go through `to_file`, and t is 1 - v. Free the pool
 * whatever the status. MP_OUT_OF_RANGE if a value does not fit, or the mesh lacks the attribute. */
mp_status mp_gx_quantise(mp_gx_array *array, const mp_mesh *mesh, const mp_affine *to_file,
                         mp_gx_vertex_format format);

/* ---- Envelopes ---- */

enum { MP_VMD_ENVELOPE_SIZE = 24 };

typedef struct {
    const int32_t *bone_nodes;
    size_t bone_count;
    uint32_t armature_node; /* takes the vertices without weight */
    uint32_t steps;         /* weights become multiples of 1 / steps; 0 keeps them */
} mp_vmd_binding;

/* Adds the envelopes of a skinned mesh to `known`, whose rows are as the file holds them, and gives
 * each vertex the number of its own. The numbers mean nothing past MP_VMD_MAX_ITEMS rows. */
mp_status mp_vmd_envelopes(mp_welder *known, uint16_t *numbers, const mp_mesh *mesh,
                           const mp_vmd_binding *binding);

/* ---- Meshes ---- */

typedef struct {
    const mp_mesh *mesh; /* with triangles */
    mp_affine to_file;
    mp_gx_vertex_format formats[MP_GX_MAX_ATTRIBUTES]; /* rising, from the position */
    size_t format_count;
    const uint16_t *envelopes; /* one a vertex; NULL for a rigid mesh */
    size_t data_offset;        /* where its data will be in buffer 0, a multiple of 32 */
} mp_vmd_mesh_job;

typedef struct {
    mp_buffer record, data;
    float low[3], high[3];
    double worst_errors[MP_GX_MAX_ATTRIBUTES];
    size_t triangles, primitives; /* without triangles that quantising left with no area */
    mp_gx_list_stats lists;
} mp_vmd_mesh;

/* Encodes a mesh, split into as many primitives as 16-bit indices need. Free both buffers whatever
 * the status. */
mp_status mp_vmd_encode_mesh(mp_vmd_mesh *out, const mp_vmd_mesh_job *job);

/* ---- Materials ---- */

typedef enum { MP_VMD_OPAQUE, MP_VMD_CUT_OUT, MP_VMD_BLENDED } mp_vmd_pass;

typedef struct {
    int texture;        /* or MP_VMD_NONE */
    float uv_map[2][3]; /* of Blender's UVs */
} mp_vmd_map;

/* A material, which draws base x lighting x vertex colour x tint + glow. */
typedef struct {
    mp_text name;
    mp_vmd_map base, glow_map;
    uint8_t tint[4], glow[4]; /* sRGB; a glow's colour dims its map, unless it is black */
    int pass;                 /* an mp_vmd_pass */
    uint8_t cutoff;
    int lit, double_sided, vertex_color, vertex_alpha, texture_alpha;
    mp_tev_graph graph; /* if it has terms, it replaces the maps and the glow, and must compile */
} mp_vmd_material;

enum { MP_VMD_MATERIAL_SIZE = 128 };

/* Appends the texgens and stages to `out`, which is the file, and fills in the record. */
void mp_vmd_write_material(uint8_t record[MP_VMD_MATERIAL_SIZE], mp_buffer *out,
                           const mp_vmd_material *material, uint32_t name);

/* ---- The scenegraph ---- */

/* Gives each node the translation, rotation and positive scale that bring it nearest to its world
 * matrix. Replaces that 4x4 matrix by the one that results, which always has an inverse. A parent
 * is an earlier node, or -1. */
mp_status mp_vmd_fit_transforms(float *transforms, double *worlds, const int32_t *parents,
                                size_t count);

/* ---- The file ---- */

enum {
    MP_VMD_PARENT,
    MP_VMD_MATRIX_TYPE,
    MP_VMD_FLAGS,
    MP_VMD_FIRST_DRAW,
    MP_VMD_DRAW_COUNT,
    MP_VMD_NODE_FIELDS
};

/* A clip as mp_vmd_encode_clip made it, with its name and timing. */
typedef struct {
    mp_text name, tracks, keys;
    float rate;
    uint32_t frame_count;
} mp_vmd_named_clip;

typedef struct {
    size_t node_count, draw_count, mesh_count, material_count, texture_count, clip_count;
    const mp_text *node_names;
    const uint16_t *node_fields; /* MP_VMD_NODE_FIELDS a node */
    const float *transforms;     /* MP_VMD_TRANSFORM a node */
    const uint16_t *draws;       /* material, mesh */
    float bounds[6];
    const mp_text *mesh_names, *mesh_records;
    mp_text mesh_data;        /* buffer 0 */
    const float *mesh_bounds; /* 6 a mesh */
    const mp_vmd_material *materials;
    mp_text envelopes;
    const float *inverse_binds;              /* 12 a node */
    const mp_text *texture_names, *textures; /* whole BTI files */
    const mp_vmd_named_clip *clips;
    mp_text values; /* buffer 2 */
} mp_vmd_model;

mp_status mp_vmd_write(mp_buffer *out, const mp_vmd_model *model, mp_error *error);

#endif
