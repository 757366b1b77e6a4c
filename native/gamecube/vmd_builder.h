/* Builds a VMD model a step at a time, so that the caller can show progress and stop.
 *
 * Add the nodes. Then for each object begin its shape, and add a part for each of its materials.
 * At last, mp_vmd_finish writes the file. After a failure a builder can only be freed. */
#ifndef MP_VMD_BUILDER_H
#define MP_VMD_BUILDER_H

#include "gamecube/vmd_formats.h"
#include "gamecube/vmd_values.h"

typedef struct {
    mp_affine to_file; /* from Blender's space */
    mp_gx_config config;
    uint32_t weight_steps;
    bool extra_layers; /* whether to write the UV and colour sets that no material reads */
} mp_vmd_options;

typedef struct {
    int32_t parent; /* an earlier node, or -1 */
    uint8_t billboard;
    bool is_bone;
    float transform[MP_VMD_TRANSFORM];
} mp_vmd_node;

/* An object's mesh, and the node that draws it. */
typedef struct {
    uint32_t source; /* shapes of the same source may share their meshes in the file */
    uint32_t node;
    mp_affine to_world;        /* from the mesh's own space, in Blender's axes */
    mp_affine to_node;         /* the same for a skinned mesh */
    double stretch;            /* the most that the node can magnify an error in a position */
    const int32_t *bone_nodes; /* NULL for a rigid mesh */
    size_t bone_count;
    uint32_t armature_node;
} mp_vmd_shape;

/* What a material reads of the faces that it is drawn on. */
typedef struct {
    bool normals;
    uint32_t color_sets;
    double texels[MP_GX_UV_SETS]; /* across one unit of each UV set; 0 if it is not read */
} mp_vmd_needs;

/* What became of a part. All but `is_drawn` is zero if an earlier mesh serves for it. */
typedef struct {
    bool is_drawn, is_new;
    bool lacks_uvs, has_far_uvs;
    size_t lost_triangles; /* which had no area in the position's format */
    mp_gx_vertex_format formats[MP_GX_MAX_ATTRIBUTES];
    size_t format_count;
    mp_gx_uv_choice uvs[MP_GX_UV_SETS];
} mp_vmd_part_result;

/* Initialise it with {0} and the options. */
typedef struct {
    mp_vmd_options options;

    /* Totals of the meshes so far. */
    size_t triangles, primitives;
    mp_gx_list_stats lists;
    double worst_errors[MP_GX_MAX_ATTRIBUTES]; /* from the position on */
    bool has_attribute[MP_GX_MAX_ATTRIBUTES];
    mp_welder envelopes;

    mp_gx_misfit misfit; /* the cause of MP_OUT_OF_RANGE, if its axis is not 0 */

    /* Private. Each buffer is an array. */
    mp_buffer nodes, draws, meshes, boxes;
    mp_buffer records, data;
    mp_buffer clips; /* of mp_vmd_named_clip; each owns the block at its name */
    mp_vmd_values values;
    mp_welder part_keys;
    mp_buffer part_meshes; /* for each key its mesh, or -1 if no triangle was left */
    mp_vmd_shape shape;    /* the one that was begun last */
    mp_buffer bone_nodes;
    mp_gx_vertex_format position;
} mp_vmd_builder;

void mp_vmd_builder_free(mp_vmd_builder *builder);

size_t mp_vmd_node_count(const mp_vmd_builder *builder);
size_t mp_vmd_draw_count(const mp_vmd_builder *builder);
size_t mp_vmd_mesh_count(const mp_vmd_builder *builder);

/* Returns MP_OUT_OF_RANGE if a file cannot hold that many of a kind, such as "nodes". */
mp_status mp_vmd_check_count(const char *kind, size_t count, mp_error *error);

mp_status mp_vmd_add_node(mp_vmd_builder *builder, const mp_vmd_node *node);

/* Chooses the position format of a whole mesh, because its parts would crack apart with formats of
 * their own. A rigid mesh far from its origin gets a new child node, at *offset. */
mp_status mp_vmd_begin_shape(mp_vmd_builder *builder, mp_vec3 *offset, const mp_mesh *mesh,
                             const mp_vmd_shape *shape);

/* Draws the faces of one material slot of the shape that was begun last. An attribute that the
 * material reads and the faces lack is white, or zero. An error's message follows the mesh's
 * name. */
mp_status mp_vmd_add_part(mp_vmd_builder *builder, mp_vmd_part_result *result, const mp_mesh *faces,
                          uint32_t slot, uint32_t material, const mp_vmd_needs *needs,
                          mp_error *error);

/* Gives the bounds of the model at rest, with room for the error of quantising. */
void mp_vmd_bounds(float bounds[6], const mp_vmd_builder *builder);

/* Writes the file. The caller gives `model` its names, inverse binds, materials and textures,
 * and the builder has the rest. */
mp_status mp_vmd_finish(mp_buffer *out, const mp_vmd_builder *builder, mp_vmd_model model,
                        mp_error *error);

#endif
