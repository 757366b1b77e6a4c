/* Grows a rectangle from each panel in turn, by whole rows of blocks. A neighbour joins if the
 * first panel's UVs, carried on, give the neighbour's own, apart from whole repeats. */
#include "mcobj/panels.h"

#define UV_TOLERANCE 1e-4
#define VALUE_TOLERANCE 1e-4 /* of normals and colours */

/* How a panel looks. Its normal and colour are the same all over. */
typedef struct {
    int32_t material;
    bool has_color;
    mp_vec3 normal;
    const float *color;
    double uv[2];        /* at its low corner */
    double slope[2][2];  /* for each axis that it spans, how the UV changes over the panel */
    int32_t vertices[4]; /* low, right, above, and both */
} look;

typedef struct {
    const mp_block_world *world;
    const mp_panel *seed;
    look look;
    int32_t from[2], to[2]; /* in blocks from the seed, both included */
} patch;

static bool are_close(const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fabsf(a[i] - b[i]) > VALUE_TOLERANCE) {
            return false;
        }
    }
    return true;
}

/* Returns which of the panel's corners a mesh corner is on, numbered as look.vertices. */
static int corner_number(const mp_block_world *world, const mp_panel *panel, size_t corner)
{
    const mp_block_object *object = &world->objects[panel->object];
    mp_vec3 p = mp_affine_point(&object->to_blocks, mp_mesh_corner_position(object->mesh, corner));
    const double blocks[3] = {p.x, p.y, p.z};
    int number = 0;
    for (int which = 0; which < 2; which++) {
        int axis = mp_panel_span(panel, which);
        if (blocks[axis] * (double)MP_BLOCK_STEPS + world->shift[axis] > panel->low[axis] + 0.5) {
            number |= 1 << which;
        }
    }
    return number;
}

/* Returns false if the panel cannot be part of a larger face. */
static bool read_look(look *out, const mp_block_world *world, const mp_panel *panel)
{
    const mp_block_object *object = &world->objects[panel->object];
    const mp_mesh *mesh = object->mesh;
    *out = (look){.material = mp_panel_material(world, panel), .has_color = mesh->color_set_count};
    bool smooth = mesh->face_smoothing ? mesh->face_smoothing[panel->faces[0]] != 0 : mesh->smooth;
    if (!world->materials[out->material].repeats || (smooth && !mesh->normals.values)) {
        return false;
    }
    mp_panel_corner corners[6];
    size_t count = mp_panel_corners(corners, mesh, panel);
    const float *normal = mp_panel_value(mesh, mesh->normals, 3, corners[0]);
    out->color = mp_panel_value(mesh, mesh->color_sets[0], 4, corners[0]);
    float uvs[4][2] = {0};
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        int number = corner_number(world, panel, corners[i].corner);
        const float *uv = mp_panel_value(mesh, mesh->uv_sets[0], 2, corners[i]);
        if ((seen >> number & 1 && !are_close(uv, uvs[number], 2)) ||
            !are_close(normal, mp_panel_value(mesh, mesh->normals, 3, corners[i]), 3) ||
            !are_close(out->color, mp_panel_value(mesh, mesh->color_sets[0], 4, corners[i]), 4)) {
            return false;
        }
        seen |= 1U << number;
        memcpy(uvs[number], uv, sizeof uvs[number]);
        out->vertices[number] = mesh->corner_vertices[corners[i].corner];
    }
    for (int i = 0; i < 2; i++) {
        out->uv[i] = uvs[0][i];
        out->slope[0][i] = uvs[1][i] - out->uv[i];
        out->slope[1][i] = uvs[2][i] - out->uv[i];
        if (fabs(uvs[2][i] + out->slope[0][i] - uvs[3][i]) > UV_TOLERANCE) {
            return false;
        }
    }
    mp_affine for_normals = mp_affine_for_normals(&object->to_blocks);
    out->normal =
        mp_vec3_unit(mp_affine_direction(&for_normals, mp_vec3_load(normal)), (mp_vec3){0});
    return true;
}

static double uv_at(const look *seed, const int32_t offset[2], int i)
{
    return seed->uv[i] + offset[0] * seed->slope[0][i] + offset[1] * seed->slope[1][i];
}

static bool continues(const look *seed, const look *other, const int32_t offset[2])
{
    for (int i = 0; i < 2; i++) {
        double gap = uv_at(seed, offset, i) - other->uv[i];
        if (fabs(gap - rint(gap)) > UV_TOLERANCE ||
            fabs(seed->slope[0][i] - other->slope[0][i]) > UV_TOLERANCE ||
            fabs(seed->slope[1][i] - other->slope[1][i]) > UV_TOLERANCE) {
            return false;
        }
    }
    return seed->has_color == other->has_color && are_close(seed->color, other->color, 4) &&
           mp_vec3_distance(seed->normal, other->normal) <= VALUE_TOLERANCE;
}

static bool overlap(const mp_panel *a, const mp_panel *b)
{
    for (int which = 0; which < 2; which++) {
        int axis = mp_panel_span(a, which);
        if (a->low[axis] >= b->low[axis] + b->size[axis] ||
            b->low[axis] >= a->low[axis] + a->size[axis]) {
            return false;
        }
    }
    return true;
}

/* Tells whether no other face lies on the panel. Layers, such as grass on a block's side, are drawn
 * in order only while they have the same corners. */
static bool lies_alone(const mp_block_world *world, const mp_panel *panel)
{
    int32_t place[3];
    mp_panel_place(place, panel, true);
    const mp_block *blocks[] = {&world->blocks[panel->block], mp_block_at(world, place)};
    for (size_t side = 0; side < 2 && blocks[side]; side++) {
        if (blocks[side]->count > MP_MAX_BLOCK_PANELS) {
            return false;
        }
        for (uint32_t i = blocks[side]->first; i != MP_NO_PANEL; i = world->panels[i].next) {
            const mp_panel *other = &world->panels[i];
            if (other != panel && mp_panels_coplanar(panel, other) && overlap(panel, other) &&
                mp_panel_fate(world, other) != MP_FACE_HIDDEN) {
                return false;
            }
        }
    }
    return true;
}

/* Returns the remaining panel of the seed's shape that lies so many blocks from it, or NULL. */
static const mp_panel *panel_at(const patch *area, const int32_t offset[2])
{
    mp_panel wanted = *area->seed;
    for (int which = 0; which < 2; which++) {
        wanted.low[mp_panel_span(&wanted, which)] += offset[which] * MP_BLOCK_STEPS;
    }
    int32_t place[3];
    mp_panel_place(place, &wanted, false);
    const mp_block *block = mp_block_at(area->world, place);
    if (!block || block->count > MP_MAX_BLOCK_PANELS) {
        return NULL;
    }
    for (uint32_t i = block->first; i != MP_NO_PANEL; i = area->world->panels[i].next) {
        const mp_panel *panel = &area->world->panels[i];
        if (panel->positive == wanted.positive &&
            !memcmp(panel->low, wanted.low, sizeof wanted.low) &&
            !memcmp(panel->size, wanted.size, sizeof wanted.size) &&
            mp_panel_fate(area->world, panel) == MP_FACE_KEPT) {
            return panel;
        }
    }
    return NULL;
}

/* Tells whether a whole row can join: the one that lies `at` blocks along the axis `which`. */
static bool row_joins(const patch *area, int which, int32_t at)
{
    int32_t offset[2];
    offset[which] = at;
    for (offset[!which] = area->from[!which]; offset[!which] <= area->to[!which];
         offset[!which]++) {
        const mp_panel *panel = panel_at(area, offset);
        look other;
        if (!panel || mp_panel_material(area->world, panel) != area->look.material ||
            !read_look(&other, area->world, panel) || !continues(&area->look, &other, offset) ||
            !lies_alone(area->world, panel)) {
            return false;
        }
    }
    return true;
}

/* Returns whether the patch grew past its seed. */
static bool grow(patch *area)
{
    for (int which = 0; which < 2; which++) {
        if (area->seed->size[mp_panel_span(area->seed, which)] == MP_BLOCK_STEPS) {
            while (row_joins(area, which, area->to[which] + 1)) {
                area->to[which]++;
            }
            while (row_joins(area, which, area->from[which] - 1)) {
                area->from[which]--;
            }
        }
    }
    return area->from[0] < area->to[0] || area->from[1] < area->to[1];
}

static void write_quad(mp_merged_quad *quad, const patch *area)
{
    static const int windings[2][4] = {{0, 2, 3, 1}, {0, 1, 3, 2}};
    const mp_panel *seed = area->seed;
    const mp_affine *to_blocks = &area->world->objects[seed->object].to_blocks;
    mp_affine to_object = mp_affine_inverse(to_blocks);
    const int *winding = windings[seed->positive != mp_affine_mirrors(to_blocks)];
    *quad = (mp_merged_quad){.object = seed->object, .face = seed->faces[0]};
    for (int i = 0; i < 4; i++) {
        int32_t block[2], edge[2];
        double steps[3];
        for (int axis = 0; axis < 3; axis++) {
            steps[axis] = seed->low[axis] - area->world->shift[axis];
        }
        for (int which = 0; which < 2; which++) {
            int is_far = winding[i] >> which & 1, axis = mp_panel_span(seed, which);
            block[which] = is_far ? area->to[which] : area->from[which];
            edge[which] = block[which] + is_far;
            steps[axis] += edge[which] * seed->size[axis];
        }
        mp_vec3 p =
            mp_vec3_scale((mp_vec3){steps[0], steps[1], steps[2]}, 1.0 / (double)MP_BLOCK_STEPS);
        mp_vec3_store(quad->positions[i], mp_affine_point(&to_object, p));
        quad->uvs[i][0] = (float)uv_at(&area->look, edge, 0);
        quad->uvs[i][1] = (float)uv_at(&area->look, edge, 1);

        const mp_panel *corner = panel_at(area, block);
        look own;
        bool shares =
            corner && corner->object == seed->object && read_look(&own, area->world, corner);
        quad->vertices[i] = shares ? own.vertices[winding[i]] : -1;
    }
}

static void mark_merged(const patch *area)
{
    int32_t offset[2];
    for (offset[1] = area->from[1]; offset[1] <= area->to[1]; offset[1]++) {
        for (offset[0] = area->from[0]; offset[0] <= area->to[0]; offset[0]++) {
            const mp_panel *panel = panel_at(area, offset);
            if (panel) {
                mp_set_panel_fate(area->world, panel, MP_FACE_MERGED);
            }
        }
    }
}

size_t mp_merge_panels(mp_merged_quad *quads, const mp_block_world *world)
{
    size_t count = 0;
    for (const mp_panel *seed = world->panels; seed < world->panels + world->panel_count; seed++) {
        if (mp_panel_fate(world, seed) != MP_FACE_KEPT || !lies_alone(world, seed)) {
            continue;
        }
        patch area = {.world = world, .seed = seed};
        if (read_look(&area.look, world, seed) && grow(&area)) {
            write_quad(&quads[count++], &area);
            mark_merged(&area);
        }
    }
    return count;
}
