#include "player/item.h"

/* Up to this many texels each has its own front and back, so that all edges meet end to end.
 * Beyond it the texels of a run share them. */
enum { MAX_SEPARATE_TEXELS = 64 * 64 };

typedef struct {
    mp_quads *quads;
    const mp_sprite *sprite;
    const mp_affine *to_blender;
} extrusion;

/* A step off the top or the left wraps round, and so is outside too. */
static bool is_solid_in(const mp_sprite *sprite, size_t frame, size_t x, size_t y)
{
    return x < sprite->width && y < sprite->height &&
           sprite->rgba[4 * ((frame * sprite->height + y) * sprite->width + x) + 3];
}

static bool is_solid(const mp_sprite *sprite, size_t x, size_t y)
{
    for (size_t frame = 0; frame < sprite->frames; frame++) {
        if (is_solid_in(sprite, frame, x, y)) {
            return true;
        }
    }
    return false;
}

/* Adds one side of the texels from x up to `end` in row y. */
static void add_side(const extrusion *input, mp_side side, size_t x, size_t end, size_t y)
{
    static const mp_vec3 normals[MP_SIDES] = {
        [MP_NORTH] = {0, 0, -1}, [MP_EAST] = {1, 0, 0}, [MP_WEST] = {-1, 0, 0},
        [MP_SOUTH] = {0, 0, 1},  [MP_UP] = {0, 1, 0},   [MP_DOWN] = {0, -1, 0},
    };
    double width = (double)input->sprite->width;
    double height = (double)input->sprite->height;
    double left = (double)x;
    double right = (double)end;
    double top = (double)y;
    mp_uv_rect rect = {left + 0.5, top + 0.5, left + 0.5, top + 0.5};
    if (side == MP_SOUTH) {
        rect = (mp_uv_rect){left, top, right, top + 1};
    } else if (side == MP_NORTH) {
        rect = (mp_uv_rect){right, top, left, top + 1};
    }
    mp_vec3 from = {16 * left / width, 16 - 16 * (top + 1) / height, 7.5};
    mp_vec3 to = {16 * right / width, 16 - 16 * top / height, 8.5};
    mp_vec3 lift = mp_vec3_scale(normals[side], input->sprite->lift);
    mp_quad quad =
        mp_box_side((mp_box){mp_vec3_add(from, lift), mp_vec3_add(to, lift)}, side, rect);
    const double uv_size[2] = {width, height};
    mp_quads_add(input->quads, &quad, input->to_blender, uv_size);
}

static void add_walls(const extrusion *input, size_t x, size_t y)
{
    const struct {
        mp_side side;
        size_t x, y;
    } neighbours[4] = {
        {MP_WEST, x - 1, y}, {MP_EAST, x + 1, y}, {MP_UP, x, y - 1}, {MP_DOWN, x, y + 1}};
    for (int i = 0; i < 4; i++) {
        for (size_t frame = 0; frame < input->sprite->frames; frame++) {
            if (is_solid_in(input->sprite, frame, x, y) &&
                !is_solid_in(input->sprite, frame, neighbours[i].x, neighbours[i].y)) {
                add_side(input, neighbours[i].side, x, x + 1, y);
                break;
            }
        }
    }
}

mp_status mp_sprite_add(mp_quads *quads, const mp_sprite *sprite, const mp_affine *to_blender,
                        size_t max_quads)
{
    const extrusion input = {quads, sprite, to_blender};
    bool merges = sprite->width * sprite->height > MAX_SEPARATE_TEXELS;
    for (size_t y = 0; y < sprite->height; y++) {
        size_t start = 0;
        for (size_t x = 0; x < sprite->width; x++) {
            if (!is_solid(sprite, x, y)) {
                start = x + 1;
                continue;
            }
            add_walls(&input, x, y);
            if (!merges || !is_solid(sprite, x + 1, y)) {
                add_side(&input, MP_SOUTH, start, x + 1, y);
                add_side(&input, MP_NORTH, start, x + 1, y);
                start = x + 1;
            }
        }
        if (quads->corners.size / (4 * sizeof(int32_t)) > max_quads) {
            return MP_OUT_OF_RANGE;
        }
    }
    return mp_quads_status(quads);
}
