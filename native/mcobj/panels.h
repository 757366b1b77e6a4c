/* Removing the hidden faces of a block world, and merging its flat ones.
 *
 * Both work on panels. A panel is a quad, or two triangles, that forms a rectangle along the axes,
 * has its corners on sixteenths of a block, and lies within one block. Other faces stay as they
 * are. Call mp_find_panels, then either step or both in the order below, and then mp_panels_free.
 */
#ifndef MP_PANELS_H
#define MP_PANELS_H

#include "base/mesh.h"
#include "base/weld.h"

enum {
    MP_BLOCK_STEPS = 16,
    MP_MAX_BLOCK_PANELS = 256 /* a block with more is left alone, which keeps the work linear */
};

#define MP_NO_PANEL UINT32_MAX

typedef enum { MP_FACE_KEPT, MP_FACE_HIDDEN, MP_FACE_MERGED } mp_face_fate;

typedef struct {
    bool opaque;  /* wherever `holes` counts none */
    bool repeats; /* adding whole numbers to its UVs changes nothing */

    /* NULL, or (height + 1) x (width + 1) sums: the see-through texels below and left of each. */
    const uint32_t *holes;
    size_t width, height;
    double to_texture[2][3]; /* from the mesh's UVs */
    double reach;            /* how many texels past a face its filter reads */
} mp_block_material;

/* One placed mesh. */
typedef struct {
    const mp_mesh *mesh;
    mp_affine to_blocks;
    const int32_t *materials; /* for each slot, an index into the world's */
    uint8_t *fates;           /* an mp_face_fate for each face, which starts as MP_FACE_KEPT */
} mp_block_object;

typedef struct {
    int32_t low[3];  /* in sixteenths, shifted so that blocks start at positive multiples of 16 */
    uint8_t size[3]; /* 0 along `axis` */
    uint8_t axis;
    bool positive; /* it faces up its axis */
    bool opaque;
    uint32_t object;
    uint32_t faces[2]; /* the same twice for a quad */
    uint32_t block;    /* the one behind it */
    uint32_t next;     /* of that block's panels, or MP_NO_PANEL */
} mp_panel;

typedef struct {
    uint32_t first, count; /* of its panels */
    uint8_t sides;         /* a bit for each side that one opaque panel fills */
} mp_block;

/* The caller fills in the first group of fields, and zeroes the rest. */
typedef struct {
    const mp_block_object *objects;
    size_t object_count;
    const mp_block_material *materials;
    int32_t low[3], high[3]; /* faces of blocks outside these bounds count as absent */

    mp_panel *panels;
    size_t panel_count;
    mp_welder places; /* numbers the blocks that have panels */
    mp_block *blocks;
    int32_t shift[3];                      /* what was added to each panel's `low` */
    int32_t first_place[3], last_place[3]; /* the bounds of `places` */
} mp_block_world;

/* A quad that replaces several faces. It belongs to the object of one of them. */
typedef struct {
    uint32_t object, face;
    int32_t vertices[4];   /* of that object's mesh, or -1 where it has none */
    float positions[4][3]; /* in that object's space */
    float uvs[4][2];
} mp_merged_quad;

/* Finds the world's panels and sorts them into blocks. Free the world whatever the status. */
mp_status mp_find_panels(mp_block_world *world);
void mp_panels_free(mp_block_world *world);

/* Marks as MP_FACE_HIDDEN the panels that have the inside of an opaque shape on both sides. */
void mp_hide_panels(const mp_block_world *world);

/* Joins neighbours that look alike, and marks them as MP_FACE_MERGED. `quads` has room for half of
 * the panels. Returns how many it wrote. */
size_t mp_merge_panels(mp_merged_quad *quads, const mp_block_world *world);

/* ---- What the steps share ---- */

/* Returns the block at a place, or NULL if it has no panels. */
const mp_block *mp_block_at(const mp_block_world *world, const int32_t place[3]);

/* Gives the place of the block just behind a panel, or just in front. They may be the same. */
static inline void mp_panel_place(int32_t place[3], const mp_panel *panel, bool in_front)
{
    for (int axis = 0; axis < 3; axis++) {
        bool below = axis == panel->axis && panel->positive != in_front;
        place[axis] = (panel->low[axis] - below) / MP_BLOCK_STEPS;
    }
}

/* Returns one of the two axes that a panel spans. Seen from up its axis, 0 is right and 1 is up. */
static inline int mp_panel_span(const mp_panel *panel, int which)
{
    return (panel->axis + 1 + which) % 3;
}

static inline bool mp_panels_coplanar(const mp_panel *a, const mp_panel *b)
{
    return a->axis == b->axis && a->low[a->axis] == b->low[a->axis];
}

static inline int32_t mp_panel_material(const mp_block_world *world, const mp_panel *panel)
{
    const mp_block_object *object = &world->objects[panel->object];
    return object->materials[mp_mesh_slot(object->mesh, panel->faces[0])];
}

static inline mp_face_fate mp_panel_fate(const mp_block_world *world, const mp_panel *panel)
{
    return (mp_face_fate)world->objects[panel->object].fates[panel->faces[0]];
}

static inline void mp_set_panel_fate(const mp_block_world *world, const mp_panel *panel,
                                     mp_face_fate fate)
{
    uint8_t *fates = world->objects[panel->object].fates;
    fates[panel->faces[0]] = fates[panel->faces[1]] = (uint8_t)fate;
}

typedef struct {
    uint32_t face, corner;
} mp_panel_corner;

/* Lists the corners of a panel's faces, and returns their number: 4 or 6. */
static inline size_t mp_panel_corners(mp_panel_corner corners[6], const mp_mesh *mesh,
                                      const mp_panel *panel)
{
    bool is_quad = panel->faces[0] == panel->faces[1];
    uint32_t count = is_quad ? 4 : 6, each = is_quad ? 4 : 3;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t face = panel->faces[i / each];
        corners[i] = (mp_panel_corner){face, mesh->face_starts[face] + i % each};
    }
    return count;
}

/* Returns an attribute's `width` floats at a corner, or zeros if the mesh lacks it. */
static inline const float *mp_panel_value(const mp_mesh *mesh, mp_attribute attribute, size_t width,
                                          mp_panel_corner at)
{
    static const float zeros[4] = {0};
    if (!attribute.values) {
        return zeros;
    }
    return attribute.values + width * mp_mesh_element(mesh, attribute.domain, at.face, at.corner);
}

#endif
