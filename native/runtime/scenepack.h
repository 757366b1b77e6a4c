/* scenepack.h and scenepack.c: checks a .scenepack file, plays its clips, and gives the matrices to
 * draw it with. C99 and C++, for little-endian machines. Nothing is allocated, and the file is
 * never changed. The structs in the first half of this header are the file's layout.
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
#ifndef SCENEPACK_H
#define SCENEPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The file ----
 *
 * A header, a table of sections, and the sections. A section is an array of one kind of record.
 * No record has hidden padding, `unused` fields are 0, and every float in a record is finite.
 * A `name` or another text is an offset into the strings. Lengths are in metres, angles in radians,
 * times in seconds, and colours are linear. Winding and UVs are those of a .scene: sample a texture
 * at (u, 1 - v). */

#define SCENEPACK_MAGIC "SCNPACK"  /* 8 bytes, with its NUL */
#define SCENEPACK_NONE 0xFFFFFFFFu /* in place of an index */

enum {
    SCENEPACK_VERSION = 1,   /* rises only if a record changes; additions are new sections */
    SCENEPACK_ALIGNMENT = 16 /* of the file in memory, of each section, and of working memory */
};

/* Column by column, as OpenGL takes it, with the translation in m[12] to m[14]. These are also the
 * rows of a matrix for row vectors, as in Direct3D and in a .scene. */
typedef struct {
    float m[16];
} scenepack_matrix;

/* An empty box has min > max. */
typedef struct {
    float min[3], max[3];
} scenepack_box;

enum { SCENEPACK_Y_UP_LEFT, SCENEPACK_Y_UP_RIGHT, SCENEPACK_Z_UP_RIGHT };

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t size;          /* of the whole file */
    uint32_t section_count; /* of the scenepack_section records that follow */
    uint32_t name;
    uint32_t axes;
    uint32_t active_camera; /* a node with a camera, or SCENEPACK_NONE */
    uint32_t sky;           /* a cube texture, or SCENEPACK_NONE */
    float world_color[3];   /* multiplies the sky, if there is one */
    float tolerance;        /* how far reduced keys and rounded weights may move a vertex */
    scenepack_box bounds;   /* of all meshes at rest, in world space */
} scenepack_header;

enum {
    SCENEPACK_STRINGS,      /* char: UTF-8 texts, each ending in NUL. The first is "". Required. */
    SCENEPACK_NODES,        /* scenepack_node */
    SCENEPACK_BASES,        /* scenepack_basis */
    SCENEPACK_CONTENTS,     /* scenepack_content */
    SCENEPACK_PARTS,        /* scenepack_part */
    SCENEPACK_MESHES,       /* scenepack_mesh */
    SCENEPACK_ATTRIBUTES,   /* scenepack_attribute */
    SCENEPACK_VERTICES,     /* bytes, for one vertex buffer */
    SCENEPACK_INDICES,      /* bytes, for one index buffer */
    SCENEPACK_MORPHS,       /* scenepack_morph */
    SCENEPACK_DELTAS,       /* scenepack_delta */
    SCENEPACK_WEIGHTS,      /* float: the morph targets' weights at rest */
    SCENEPACK_MATERIALS,    /* scenepack_material */
    SCENEPACK_TEXTURES,     /* scenepack_texture */
    SCENEPACK_PIXELS,       /* bytes */
    SCENEPACK_LIGHTS,       /* scenepack_light */
    SCENEPACK_CAMERAS,      /* scenepack_camera */
    SCENEPACK_SKELETONS,    /* scenepack_skeleton */
    SCENEPACK_JOINTS,       /* scenepack_joint */
    SCENEPACK_CLIPS,        /* scenepack_clip */
    SCENEPACK_TRACKS,       /* scenepack_track */
    SCENEPACK_TIMELINES,    /* scenepack_timeline */
    SCENEPACK_TIMES,        /* float */
    SCENEPACK_FLOAT_VALUES, /* float */
    SCENEPACK_SHORT_VALUES, /* int16_t */
    SCENEPACK_SECTION_KINDS
};

/* Sections are listed by rising kind, and lie in that order without overlap. An empty one may be
 * left out. A loader skips the kinds that it does not know. */
typedef struct {
    uint32_t kind;
    uint32_t offset; /* from the start of the file */
    uint32_t size;   /* in bytes */
} scenepack_section;

/* ---- Nodes ---- */

/* An object or a bone. An object that follows a bone is a child of the bone's node. To keep nodes
 * small, any number of them may share a basis or a content. */
typedef struct {
    uint32_t name;
    uint32_t parent; /* an earlier node, or SCENEPACK_NONE */
    float translation[3];
    uint32_t basis;
    uint32_t content;
} scenepack_node;

/* A point is scaled, sheared, rotated and then translated into its parent's space. */
typedef struct {
    float rotation[4]; /* a quaternion x y z w */
    float scale[3];
    float shear[3]; /* (x, y, z) becomes (x + shear[0] y + shear[1] z, y + shear[2] z, z) */
} scenepack_basis;

enum {
    SCENEPACK_HIDDEN = 1, /* at rest; says nothing of the children */
    SCENEPACK_BONE = 2,
    SCENEPACK_NO_PARENT_SCALE = 4 /* the parent's own scale and shear do not reach this node */
};

/* What is at a node. */
typedef struct {
    uint32_t flags;
    uint32_t first_part, part_count;
    uint32_t light, camera; /* or SCENEPACK_NONE */
    uint32_t properties;    /* the text of a JSON object, or "" */
} scenepack_content;

/* One draw call. */
typedef struct {
    uint32_t mesh, material;
    uint32_t skeleton;     /* or SCENEPACK_NONE. With one, the node's own matrix is not used. */
    uint32_t first_weight; /* the mesh's morph i has the weight first_weight + i */
} scenepack_part;

/* ---- Meshes ---- */

enum {
    SCENEPACK_POSITION,      /* required: 3 floats */
    SCENEPACK_NORMAL,        /* x y z; a fourth component means nothing */
    SCENEPACK_TANGENT,       /* x y z w: the bitangent is sign(w) cross(normal, tangent) */
    SCENEPACK_COLOR,         /* r g b a */
    SCENEPACK_JOINT_INDICES, /* 4 unsigned bytes or shorts, not normalized */
    SCENEPACK_JOINT_WEIGHTS, /* 4 that sum to 1 */
    SCENEPACK_UV,            /* set n is SCENEPACK_UV + n */
    SCENEPACK_MAX_UV_SETS = 8,
    SCENEPACK_MAX_ATTRIBUTES = SCENEPACK_UV + SCENEPACK_MAX_UV_SETS
};

/* These have the values of OpenGL's constants. */
enum {
    SCENEPACK_BYTE = 0x1400,
    SCENEPACK_UNSIGNED_BYTE = 0x1401,
    SCENEPACK_SHORT = 0x1402,
    SCENEPACK_UNSIGNED_SHORT = 0x1403,
    SCENEPACK_UNSIGNED_INT = 0x1405, /* only for indices */
    SCENEPACK_FLOAT = 0x1406,
    SCENEPACK_INT_2_10_10_10_REV = 0x8D9F /* 4 components in 32 bits, x in the lowest */
};

/* The arguments of glVertexAttribPointer. */
typedef struct {
    uint8_t semantic, components;
    uint16_t type;
    uint16_t normalized; /* 0 or 1 */
    uint16_t offset;     /* in the vertex: a multiple of 4 */
} scenepack_attribute;

/* Triangles. Each mesh's vertices, indices and morphs lie after those of the mesh before it.
 * Meshes may share attributes. */
typedef struct {
    uint32_t name;
    uint32_t vertex_offset, vertex_count, stride; /* offset and stride: multiples of 4 bytes */
    uint32_t index_offset, index_count;           /* offset: a multiple of 4 bytes */
    uint32_t index_type;                          /* SCENEPACK_UNSIGNED_SHORT or _INT */
    uint32_t first_attribute, attribute_count;    /* by rising semantic */
    uint32_t first_morph, morph_count;
    uint32_t joint_count; /* every joint index is below it; 0 without joint indices and weights */
    scenepack_box bounds; /* of the positions as stored */
} scenepack_mesh;

/* A morph target. Its deltas lie after those of the morph before it. */
typedef struct {
    uint32_t name;
    uint32_t first_delta, delta_count;
    float min_weight, max_weight; /* its slider in Blender */
} scenepack_morph;

#define SCENEPACK_DELTA_ONE 16383

/* What a morph target adds to one vertex at a weight of 1, before skinning. */
typedef struct {
    uint32_t vertex;
    float position[3];
    int16_t normal[3]; /* divide by SCENEPACK_DELTA_ONE */
    int16_t unused;
} scenepack_delta;

/* ---- Materials and textures ---- */

enum {
    SCENEPACK_ALBEDO_MAP, /* with opacity in alpha */
    SCENEPACK_METALLIC_MAP,
    SCENEPACK_ROUGHNESS_MAP,
    SCENEPACK_NORMAL_MAP, /* x and y from red and green; z = sqrt(1 - x x - y y) */
    SCENEPACK_EMISSION_MAP,
    SCENEPACK_OCCLUSION_MAP,
    SCENEPACK_TRANSMISSION_MAP,
    SCENEPACK_SPECULAR_MAP,
    SCENEPACK_COAT_MAP,
    SCENEPACK_COAT_ROUGHNESS_MAP,
    SCENEPACK_SHEEN_MAP,
    SCENEPACK_SHEEN_ROUGHNESS_MAP,
    SCENEPACK_SPECULAR_TINT_MAP, /* a colour */
    SCENEPACK_SHEEN_TINT_MAP,    /* a colour */
    SCENEPACK_MAP_COUNT
};

enum { SCENEPACK_NO_TEXTURE = 0xFFFF };

/* A texture multiplies its constant. A map of one number has it in red. */
typedef struct {
    uint16_t texture; /* not a cube; or SCENEPACK_NO_TEXTURE */
    uint16_t uv_set;  /* (0, 0) where a mesh lacks that set */
} scenepack_map;

enum { SCENEPACK_OPAQUE, SCENEPACK_MASK, SCENEPACK_BLEND };
enum { SCENEPACK_LINEAR, SCENEPACK_NEAREST };
enum { SCENEPACK_REPEAT, SCENEPACK_CLAMP, SCENEPACK_MIRROR };
enum {
    SCENEPACK_DOUBLE_SIDED = 1,
    SCENEPACK_VERTEX_COLOR = 2, /* multiplies the albedo */
    SCENEPACK_UNLIT = 4         /* as in a .scene, the albedo is black and the material emits */
};

/* In materials, lights and cameras the floats come first, and a clip may change any of them. */
typedef struct {
    float albedo[4];
    float metallic, roughness;
    float emission[3], emission_intensity;
    float alpha_cutoff;
    float transmission, ior, specular;
    float coat, coat_roughness;
    float sheen, sheen_roughness;
    float specular_tint[3], sheen_tint[3];
    float occlusion;
    /* UV set 0 is scaled, turned anticlockwise and then offset, before v is flipped. */
    float uv_offset[2], uv_rotation, uv_scale[2];
    uint32_t name;
    uint8_t blend_mode, filter, wrap, flags;
    uint32_t occlusion_wrap; /* which may differ, on another UV set */
    scenepack_map maps[SCENEPACK_MAP_COUNT];
} scenepack_material;

/* These have the values of DXGI_FORMAT. */
enum {
    SCENEPACK_BC4 = 80,
    SCENEPACK_BC5 = 83,
    SCENEPACK_BC6H = 95, /* unsigned */
    SCENEPACK_BC7 = 98,
    SCENEPACK_BC7_SRGB = 99,
    SCENEPACK_MAX_TEXTURE_SIZE = 32768
};

/* The pixels are in a DDS file's order: face by face (+x -x +y -y +z -z), in each face level by
 * level from the largest, and in each level the top row of blocks first. */
typedef struct {
    uint32_t name;
    uint32_t format;
    uint32_t width, height;
    uint32_t level_count;
    uint32_t face_count;   /* 1, or 6 for a cube */
    uint32_t offset, size; /* in the pixels; the offset is a multiple of 8 */
} scenepack_texture;

/* ---- Lights and cameras ----
 *
 * In its node's space each looks along Blender's -z, with Blender's +y up, in the file's axes:
 * scenepack_view_axes gives both. */

enum { SCENEPACK_POINT, SCENEPACK_SUN, SCENEPACK_SPOT, SCENEPACK_RECTANGLE, SCENEPACK_ELLIPSE };

typedef struct {
    float color[3];
    float energy; /* watts, or a sun's strength */
    float range;
    float outer_angle, inner_angle; /* a spot's full cones */
    float size[2];                  /* an area light's width and height, in its node's space */
    float spread;                   /* the full angle into which each point of it shines */
    uint32_t type;
    uint32_t casts_shadows;
} scenepack_light;

enum { SCENEPACK_PERSPECTIVE, SCENEPACK_ORTHOGRAPHIC };

typedef struct {
    float fov; /* vertical */
    float ortho_height;
    float aspect, near_z, far_z;
    uint32_t projection;
} scenepack_camera;

/* ---- Skeletons ---- */

/* The joints that a mesh's joint indices count through. */
typedef struct {
    uint32_t name;
    uint32_t first_joint, joint_count;
} scenepack_skeleton;

typedef struct {
    uint32_t node;
    scenepack_matrix inverse_bind; /* from the mesh's vertices to that node's space */
} scenepack_joint;

/* ---- Clips ---- */

enum { SCENEPACK_ACTIVE = 1 }; /* all active clips, played together, are Blender's timeline */

typedef struct {
    uint32_t name;
    uint32_t flags;
    float duration, frame_rate;
    float first_frame; /* Blender's frame at time 0 */
    uint32_t first_track, track_count;
} scenepack_clip;

/* A node's state in a pose. It is not in the file, but tracks name its fields. */
typedef struct {
    float translation[3];
    scenepack_basis basis;
    float visible; /* shown from 0.5 up */
} scenepack_transform;

enum {
    SCENEPACK_TARGET_NODE,     /* a scenepack_transform */
    SCENEPACK_TARGET_WEIGHT,   /* one float of the weights */
    SCENEPACK_TARGET_MATERIAL, /* a scenepack_material */
    SCENEPACK_TARGET_LIGHT,    /* a scenepack_light */
    SCENEPACK_TARGET_CAMERA,   /* a scenepack_camera */
    SCENEPACK_TARGET_KINDS
};

enum {
    SCENEPACK_STEP = 1,      /* holds each key until the next; otherwise linear */
    SCENEPACK_ROTATION = 2,  /* 4 components: linear along the shorter way, then normalised */
    SCENEPACK_QUANTIZED = 4, /* short values, to divide by 32767; otherwise float values */
};

/* Keys for 1 to 4 neighbouring floats of one record. The first and last keys hold beyond them. */
typedef struct {
    uint8_t target;
    uint8_t field; /* the first of those floats: its offsetof, divided by 4 */
    uint8_t components;
    uint8_t flags;
    uint32_t index;       /* of the record */
    uint32_t timeline;    /* tracks may share timelines and values */
    uint32_t first_value; /* of `components` values for each key */
} scenepack_track;

/* The rising times of at least one key. They lie after those of the timeline before. */
typedef struct {
    uint32_t first_time, key_count;
} scenepack_timeline;

/* ---- The pack: a checked file, which any number of poses may share ---- */

typedef struct {
    const scenepack_header *header;
    const char *strings;
    const scenepack_node *nodes;
    const scenepack_basis *bases;
    const scenepack_content *contents;
    const scenepack_part *parts;
    const scenepack_mesh *meshes;
    const scenepack_attribute *attributes;
    const uint8_t *vertices, *indices;
    const scenepack_morph *morphs;
    const scenepack_delta *deltas;
    const float *weights;
    const scenepack_material *materials;
    const scenepack_texture *textures;
    const uint8_t *pixels;
    const scenepack_light *lights;
    const scenepack_camera *cameras;
    const scenepack_skeleton *skeletons;
    const scenepack_joint *joints;
    const scenepack_clip *clips;
    const scenepack_track *tracks;
    const scenepack_timeline *timelines;
    const float *times, *float_values;
    const int16_t *short_values;
    uint32_t counts[SCENEPACK_SECTION_KINDS]; /* of records, such as counts[SCENEPACK_NODES] */
} scenepack;

typedef struct {
    const char *reason; /* a constant string */
    uint32_t offset;    /* of the record that breaks the rule */
} scenepack_fault;

/* Checks every record, index and joint index, so that neither the functions below nor a draw call
 * can be led outside the file. The file must outlive the pack. Takes linear time. `fault` may be
 * NULL. */
bool scenepack_open(scenepack *pack, const void *file, size_t size, scenepack_fault *fault);

/* The first record of that name in a section, or SCENEPACK_NONE. Nodes, meshes, morphs, materials,
 * textures, skeletons and clips have names. */
uint32_t scenepack_find(const scenepack *pack, unsigned section, const char *name);

/* ---- Reading records. Each index must be below its count. ---- */

/* One mip level of one face: the arguments of glCompressedTexImage2D. */
typedef struct {
    const uint8_t *pixels;
    uint32_t width, height, size;
} scenepack_image;

scenepack_image scenepack_texture_image(const scenepack *pack, uint32_t texture, uint32_t face,
                                        uint32_t level);

/* Reads an attribute of a vertex as a shader would. False, with (0, 0, 0, 1), if there is none. */
bool scenepack_read_attribute(const scenepack *pack, uint32_t mesh, unsigned semantic,
                              uint32_t vertex, float value[4]);

/* The ways that lights and cameras look, and their up, in their node's space. */
void scenepack_view_axes(const scenepack *pack, float forward[3], float up[3]);

/* ---- A pose: all that clips can change ---- */

typedef struct {
    const scenepack *pack;
    /* Yours to change. Each array is as long as its section. */
    scenepack_transform *nodes;
    float *weights;
    scenepack_material *materials;
    scenepack_light *lights;
    scenepack_camera *cameras;
    /* As of the last scenepack_update. */
    scenepack_matrix *world;    /* for each node */
    scenepack_matrix *skinning; /* for each joint: from a mesh's vertices to world space */
} scenepack_pose;

/* Bytes of working memory for one pose: a multiple of SCENEPACK_ALIGNMENT, and never 0. */
size_t scenepack_pose_size(const scenepack *pack);

/* Makes a pose at rest, with its matrices. False if the memory is too small or not aligned. It and
 * the pack must outlive the pose. */
bool scenepack_pose_init(scenepack_pose *pose, const scenepack *pack, void *memory, size_t size);

/* Puts all back as the file has it. */
void scenepack_rest(scenepack_pose *pose);

/* Sets what the clip moves and leaves the rest, so clips of different objects play together.
 * A time outside the clip wraps round if `loop`, and otherwise holds the nearer end. NaN is the
 * start, and so is an infinite time in a loop. Does nothing for SCENEPACK_NONE. */
void scenepack_sample(scenepack_pose *pose, uint32_t clip, float seconds, bool loop);

/* Moves the pose towards what scenepack_sample would give: not at all for a weight of 0 or less (or
 * NaN), and all the way for 1 or more. Rotations take the shorter way. */
void scenepack_blend(scenepack_pose *pose, uint32_t clip, float seconds, bool loop, float weight);

/* Turns the pose's nodes into world and skinning matrices. */
void scenepack_update(scenepack_pose *pose);

/* Writes the position and the normal of each of a part's vertices with its morph targets applied,
 * before skinning: 6 floats for each. The normals are not normalised. */
void scenepack_morph_vertices(const scenepack_pose *pose, uint32_t part, float *vertices);

/* A box in world space that holds the node's own parts, as of the last scenepack_update. It is
 * loose for morphs and skins. */
scenepack_box scenepack_node_bounds(const scenepack_pose *pose, uint32_t node);

#ifdef __cplusplus
}
#endif

#endif
