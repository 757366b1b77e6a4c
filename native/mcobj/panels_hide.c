/* A panel is hidden if opaque panels lie against all of its front, and both of its sides are inside
 * opaque shapes. The second rule keeps sheets that have a face for each side, and faces whose back
 * shows through glass. */
#include "mcobj/panels.h"

enum {
    ALL_SIDES = 63,
    LONGEST_RAY = 384 /* in blocks: the height of a world */
};

static bool is_covered(const mp_block_world *world, const mp_panel *panel, const mp_block *front)
{
    int u = mp_panel_span(panel, 0), v = mp_panel_span(panel, 1);
    uint32_t rows[MP_BLOCK_STEPS] = {0}; /* a bit for each sixteenth that is covered */
    for (uint32_t i = front->first; i != MP_NO_PANEL; i = world->panels[i].next) {
        const mp_panel *other = &world->panels[i];
        if (other->opaque && other->positive != panel->positive &&
            mp_panels_coplanar(panel, other)) {
            uint32_t bits = ((1U << other->size[u]) - 1) << other->low[u] % MP_BLOCK_STEPS;
            for (int row = 0; row < other->size[v]; row++) {
                rows[other->low[v] % MP_BLOCK_STEPS + row] |= bits;
            }
        }
    }
    uint32_t needed = ((1U << panel->size[u]) - 1) << panel->low[u] % MP_BLOCK_STEPS;
    for (int row = 0; row < panel->size[v]; row++) {
        if (needed & ~rows[panel->low[v] % MP_BLOCK_STEPS + row]) {
            return false;
        }
    }
    return true;
}

/* Points are in 32nds of a block, and odd, so that they lie on no panel's plane or edge. */
static bool is_in_line(const mp_panel *panel, const int32_t point[3])
{
    for (int which = 0; which < 2; which++) {
        int axis = mp_panel_span(panel, which);
        int32_t along = point[axis] / 2 - panel->low[axis];
        if (along < 0 || along >= panel->size[axis]) {
            return false;
        }
    }
    return true;
}

/* Tells whether the first opaque panel that a ray meets shows it its back. The ray may cross many
 * blocks, because exporters write only the shell of the ground. */
static bool meets_a_back(const mp_block_world *world, const int32_t point[3], int axis, bool upward)
{
    int32_t place[3], step = upward ? 1 : -1;
    for (int i = 0; i < 3; i++) {
        place[i] = point[i] / (2 * MP_BLOCK_STEPS);
    }
    for (int length = 0; length < LONGEST_RAY; length++, place[axis] += step) {
        if (place[axis] < world->first_place[axis] || place[axis] > world->last_place[axis]) {
            return false;
        }
        const mp_block *block = mp_block_at(world, place);
        if (!block) {
            continue;
        }
        if (block->count > MP_MAX_BLOCK_PANELS) {
            return false;
        }
        int32_t back = INT32_MAX, front = INT32_MAX;
        for (uint32_t i = block->first; i != MP_NO_PANEL; i = world->panels[i].next) {
            const mp_panel *panel = &world->panels[i];
            int32_t distance = step * (2 * panel->low[axis] - point[axis]);
            if (panel->opaque && panel->axis == axis && distance > 0 && is_in_line(panel, point)) {
                int32_t *nearest = panel->positive == upward ? &back : &front;
                *nearest = distance < *nearest ? distance : *nearest;
            }
        }
        if (back != INT32_MAX || front != INT32_MAX) {
            return back <= front;
        }
    }
    return false;
}

/* Tells whether an opaque shape holds the point just off the panel's middle. */
static bool is_inside(const mp_block_world *world, const mp_panel *panel, bool in_front)
{
    int32_t point[3];
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = 2 * (panel->low[axis] + panel->size[axis] / 2) + 1;
    }
    point[panel->axis] -= panel->positive == in_front ? 0 : 2;
    for (int ray = 0; ray < 6; ray++) {
        if (!meets_a_back(world, point, (panel->axis + ray / 2) % 3, ray % 2)) {
            return false;
        }
    }
    return true;
}

static bool is_hidden(const mp_block_world *world, const mp_panel *panel)
{
    int32_t place[3];
    mp_panel_place(place, panel, true);
    const mp_block *behind = &world->blocks[panel->block], *front = mp_block_at(world, place);
    if (!front || front->count > MP_MAX_BLOCK_PANELS) {
        return false;
    }
    if (front != behind && front->sides == ALL_SIDES && behind->sides == ALL_SIDES) {
        return true; /* between two whole cubes, as most are */
    }
    return is_covered(world, panel, front) && is_inside(world, panel, true) &&
           is_inside(world, panel, false);
}

void mp_hide_panels(const mp_block_world *world)
{
    for (size_t i = 0; i < world->panel_count; i++) {
        if (is_hidden(world, &world->panels[i])) {
            mp_set_panel_fate(world, &world->panels[i], MP_FACE_HIDDEN);
        }
    }
}
