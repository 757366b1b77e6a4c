#include "mcobj/panels.h"

#include "base/memory.h"

#define STEP_TOLERANCE 0.004 /* in sixteenths of a block */
#define TEXEL_TOLERANCE 0.01

enum { FARTHEST = 1 << 29, OFF_GRID = -1 }; /* in sixteenths; past the edge of a Minecraft world */

/* A vertex in sixteenths, plus FARTHEST. */
typedef struct {
    int32_t at[3];
} grid_point;

static grid_point snap(mp_vec3 p)
{
    const double blocks[3] = {p.x, p.y, p.z};
    grid_point point;
    for (int axis = 0; axis < 3; axis++) {
        double steps = blocks[axis] * (double)MP_BLOCK_STEPS + (double)FARTHEST;
        bool in_range =
            steps > 2 * MP_BLOCK_STEPS && steps < 2.0 * (double)FARTHEST - 2 * MP_BLOCK_STEPS;
        point.at[axis] = in_range ? (int32_t)(steps + 0.5) : 0;
        if (!in_range || fabs(steps - point.at[axis]) > STEP_TOLERANCE) {
            return (grid_point){{OFF_GRID}};
        }
    }
    return point;
}

/* Fits the panel around 3 or 4 points. Returns a bit for each of its corners that they take, or 0
 * if they are not a rectangle or half of one. */
static unsigned fit(mp_panel *panel, const grid_point *points, const int32_t *vertices,
                    size_t count)
{
    const int32_t *p[4] = {points[vertices[0]].at, points[vertices[1]].at, points[vertices[2]].at,
                           points[vertices[count - 1]].at};
    if (p[0][0] == OFF_GRID || p[1][0] == OFF_GRID || p[2][0] == OFF_GRID || p[3][0] == OFF_GRID) {
        return 0;
    }
    int flat_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = p[0][axis], high = low;
        for (int i = 1; i < 4; i++) {
            low = p[i][axis] < low ? p[i][axis] : low;
            high = p[i][axis] > high ? p[i][axis] : high;
        }
        if (high - low > MP_BLOCK_STEPS) {
            return 0;
        }
        panel->low[axis] = low;
        panel->size[axis] = (uint8_t)(high - low);
        if (low == high) {
            panel->axis = (uint8_t)axis;
            flat_axes++;
        }
    }
    if (flat_axes != 1) {
        return 0;
    }
    int u = mp_panel_span(panel, 0), v = mp_panel_span(panel, 1);
    unsigned taken = 0, corners[4] = {0};
    for (size_t i = 0; i < count; i++) {
        int32_t right = p[i][u] - panel->low[u], up = p[i][v] - panel->low[v];
        corners[i] = (right ? 1U : 0U) | (up ? 2U : 0U);
        if ((right && right != panel->size[u]) || (up && up != panel->size[v]) ||
            taken >> corners[i] & 1) {
            return 0;
        }
        taken |= 1U << corners[i];
    }
    panel->positive =
        (p[1][u] - p[0][u]) * (p[2][v] - p[0][v]) > (p[1][v] - p[0][v]) * (p[2][u] - p[0][u]);
    bool crosses_itself = count == 4 && (corners[0] ^ corners[2]) != 3;
    return crosses_itself ? 0 : taken;
}

static bool is_selected(const mp_block_world *world, const mp_panel *panel)
{
    for (int axis = 0; axis < 3; axis++) {
        int32_t middle = panel->low[axis] + panel->size[axis] / 2;
        middle -= axis == panel->axis && panel->positive;
        int32_t block = middle / MP_BLOCK_STEPS - FARTHEST / MP_BLOCK_STEPS;
        if (block < world->low[axis] || block > world->high[axis]) {
            return false;
        }
    }
    return true;
}

/* Gives the texels from `low` to `high` of a texture that repeats, or all if they cross its edge.
 */
static void texel_range(size_t range[2], double low, double high, size_t size, double reach)
{
    double texels = (double)size, margin = reach - TEXEL_TOLERANCE;
    double first = floor(low * texels - margin), end = ceil(high * texels + margin);
    double start = floor(first / texels) * texels;
    end = fmax(end, first + 1) - start;
    first -= start;
    bool is_inside = first >= 0 && first < end && end <= texels;
    range[0] = is_inside ? (size_t)first : 0;
    range[1] = is_inside ? (size_t)end : size;
}

static bool is_opaque(const mp_block_world *world, const mp_panel *panel)
{
    const mp_block_material *material = &world->materials[mp_panel_material(world, panel)];
    if (!material->opaque || !material->holes) {
        return material->opaque;
    }
    const mp_mesh *mesh = world->objects[panel->object].mesh;
    mp_panel_corner corners[6];
    size_t count = mp_panel_corners(corners, mesh, panel);
    mp_bounds box = mp_bounds_empty();
    for (size_t i = 0; i < count; i++) {
        const float *uv = mp_panel_value(mesh, mesh->uv_sets[0], 2, corners[i]);
        const double *u = material->to_texture[0], *v = material->to_texture[1];
        box = mp_bounds_with(box, (mp_vec3){u[0] * uv[0] + u[1] * uv[1] + u[2],
                                            v[0] * uv[0] + v[1] * uv[1] + v[2], 0});
    }
    size_t x[2], y[2];
    texel_range(x, box.low.x, box.high.x, material->width, material->reach);
    texel_range(y, box.low.y, box.high.y, material->height, material->reach);
    const uint32_t *bottom = material->holes + y[0] * (material->width + 1);
    const uint32_t *top = material->holes + y[1] * (material->width + 1);
    return top[x[1]] - top[x[0]] == bottom[x[1]] - bottom[x[0]];
}

/* The triangles that wait for the other half of their rectangle. */
typedef struct {
    mp_welder rectangles;
    struct waiting_half {
        uint32_t face, corners; /* no corners if none waits */
    } *waiting;
} halves;

/* Completes the panel if its other half came earlier. Otherwise it waits for that. */
static bool pair(halves *found, mp_panel *panel, unsigned corners, size_t slot)
{
    enum { RISING_DIAGONAL = 9, ALL_CORNERS = 15 };
    uint32_t rises = (corners & RISING_DIAGONAL) == RISING_DIAGONAL;
    uint32_t shape = panel->size[0] | (uint32_t)panel->size[1] << 8 |
                     (uint32_t)panel->size[2] << 16 | (uint32_t)panel->positive << 24 | rises << 25;
    const uint32_t row[] = {(uint32_t)panel->low[0], (uint32_t)panel->low[1],
                            (uint32_t)panel->low[2], shape,
                            (uint32_t)slot,          panel->object};
    struct waiting_half *half = &found->waiting[mp_weld(&found->rectangles, row, MP_COUNT_OF(row))];
    if ((half->corners | corners) != ALL_CORNERS) {
        *half = (struct waiting_half){panel->faces[0], corners};
        return false;
    }
    panel->faces[0] = half->face;
    half->corners = 0;
    return true;
}

static void add_object(mp_block_world *world, uint32_t index, grid_point *points, halves *found)
{
    const mp_block_object *object = &world->objects[index];
    const mp_mesh *mesh = object->mesh;
    if (mp_affine_is_singular(&object->to_blocks)) {
        return;
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mp_vec3 position = mp_vec3_load(mesh->positions + 3 * vertex);
        points[vertex] = snap(mp_affine_point(&object->to_blocks, position));
    }
    bool mirrored = mp_affine_mirrors(&object->to_blocks);
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        size_t start = mesh->face_starts[face], count = mesh->face_starts[face + 1] - start;
        mp_panel *panel = &world->panels[world->panel_count];
        *panel = (mp_panel){.object = index, .faces = {face, face}};
        unsigned corners =
            count <= 4 ? fit(panel, points, mesh->corner_vertices + start, count) : 0;
        if (!corners || (count == 3 && !pair(found, panel, corners, mp_mesh_slot(mesh, face)))) {
            continue;
        }
        panel->positive = panel->positive != mirrored;
        if (is_selected(world, panel)) {
            panel->opaque = is_opaque(world, panel);
            world->panel_count++;
        }
    }
}

/* Finds where most blocks start along each axis. Cubes that stand on the ground, for one, have
 * their sides on halves and their tops on whole numbers. */
static void find_shift(mp_block_world *world)
{
    size_t votes[3][MP_BLOCK_STEPS] = {0};
    for (const mp_panel *p = world->panels; p < world->panels + world->panel_count; p++) {
        for (int axis = 0; axis < 3; axis++) {
            votes[axis][p->low[axis] % MP_BLOCK_STEPS] += p->size[axis] == MP_BLOCK_STEPS;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        int best = 0;
        for (int start = 1; start < MP_BLOCK_STEPS; start++) {
            best = votes[axis][start] > votes[axis][best] ? start : best;
        }
        world->shift[axis] = -best;
    }
}

/* Shifts the panel onto the grid. Tells whether it then lies within one block. */
static bool shift_panel(mp_panel *panel, const int32_t shift[3])
{
    bool fits = true;
    for (int axis = 0; axis < 3; axis++) {
        panel->low[axis] += shift[axis];
        fits &= panel->low[axis] % MP_BLOCK_STEPS + panel->size[axis] <= MP_BLOCK_STEPS;
    }
    return fits;
}

static bool fills_a_side(const mp_panel *panel)
{
    return panel->low[panel->axis] % MP_BLOCK_STEPS == 0 &&
           panel->size[0] + panel->size[1] + panel->size[2] == 2 * MP_BLOCK_STEPS;
}

static mp_status number_blocks(mp_block_world *world)
{
    size_t count = 0;
    uint32_t hint = 0;
    for (size_t i = 0; i < world->panel_count; i++) {
        mp_panel *panel = &world->panels[count];
        *panel = world->panels[i];
        if (!shift_panel(panel, world->shift)) {
            continue;
        }
        int32_t place[3];
        mp_panel_place(place, panel, false);
        panel->block = mp_weld_hinted(&world->places, &hint, (const uint32_t *)place, 3);
        for (int axis = 0; axis < 3; axis++) {
            int32_t *first = &world->first_place[axis], *last = &world->last_place[axis];
            *first = count == 0 || place[axis] < *first ? place[axis] : *first;
            *last = place[axis] > *last ? place[axis] : *last;
        }
        count++;
    }
    world->panel_count = count;
    return mp_welder_status(&world->places);
}

static mp_status fill_blocks(mp_block_world *world)
{
    world->blocks = mp_allocate_zeroed(world->places.count, sizeof *world->blocks);
    if (!world->blocks) {
        return MP_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < world->panel_count; i++) {
        mp_panel *panel = &world->panels[i];
        mp_block *block = &world->blocks[panel->block];
        panel->next = block->count++ ? block->first : MP_NO_PANEL;
        block->first = i;
        if (panel->opaque && fills_a_side(panel)) {
            block->sides |= (uint8_t)(1U << (2 * panel->axis + panel->positive));
        }
    }
    return MP_OK;
}

mp_status mp_find_panels(mp_block_world *world)
{
    size_t faces = 0, vertices = 0;
    for (size_t i = 0; i < world->object_count; i++) {
        const mp_mesh *mesh = world->objects[i].mesh;
        faces += mesh->face_count;
        vertices = mesh->vertex_count > vertices ? mesh->vertex_count : vertices;
    }
    if (faces > INT32_MAX) {
        return MP_OUT_OF_MEMORY;
    }
    world->panels = mp_allocate_zeroed(faces, sizeof *world->panels);
    grid_point *points = mp_allocate_zeroed(vertices, sizeof *points);
    halves found = {.waiting = mp_allocate_zeroed(faces, sizeof *found.waiting)};
    mp_status status = MP_OUT_OF_MEMORY;
    if (world->panels && points && found.waiting) {
        for (uint32_t i = 0; i < world->object_count && !found.rectangles.out_of_memory; i++) {
            add_object(world, i, points, &found);
        }
        status = mp_welder_status(&found.rectangles);
    }
    free(points);
    free(found.waiting);
    mp_welder_free(&found.rectangles);
    if (status == MP_OK) {
        find_shift(world);
        status = number_blocks(world);
    }
    for (int axis = 0; axis < 3; axis++) {
        world->shift[axis] += FARTHEST;
    }
    return status == MP_OK ? fill_blocks(world) : status;
}

void mp_panels_free(mp_block_world *world)
{
    free(world->panels);
    free(world->blocks);
    mp_welder_free(&world->places);
}

const mp_block *mp_block_at(const mp_block_world *world, const int32_t place[3])
{
    uint32_t number;
    bool found = mp_welder_find(&number, &world->places, (const uint32_t *)place, 3);
    return found ? &world->blocks[number] : NULL;
}
