#include "player/player.h"

static const mp_box unit_box = {{0, 0, 0}, {1, 1, 1}};

static mp_vec3 size_of(const mp_skin_box *box)
{
    mp_vec3 size = mp_vec3_subtract(box->box.to, box->box.from);
    return (mp_vec3){round(size.x), round(size.y), round(size.z)};
}

/* A side of the unit box, with the skin's UVs. Places on it are fractions across and down. */
typedef struct {
    mp_vec3 origin, across, down, normal;
    mp_uv_rect rect;
} side_frame;

static side_frame frame_of(const mp_skin_box *box, mp_side side)
{
    mp_uv_rect rect = mp_box_uv(side, size_of(box), box->u, box->v, box->mirrored);
    mp_quad quad = mp_box_side(unit_box, side, rect);
    mp_vec3 across = mp_vec3_subtract(quad.points[1], quad.points[0]);
    mp_vec3 down = mp_vec3_subtract(quad.points[3], quad.points[0]);
    return (side_frame){quad.points[0], across, down, mp_vec3_cross(down, across), rect};
}

static mp_vec3 unit_point(const side_frame *f, double across, double down)
{
    mp_vec3 along = mp_vec3_add(mp_vec3_scale(f->across, across), mp_vec3_scale(f->down, down));
    return mp_vec3_add(f->origin, along);
}

/* Interpolates and rounds, so that two sides that meet give exactly the same vertex. */
static double between(double from, double to, double fraction)
{
    return round((from + fraction * (to - from)) * 0x1p24) / 0x1p24;
}

static mp_vec3 box_point(mp_box box, mp_vec3 unit)
{
    return (mp_vec3){between(box.from.x, box.to.x, unit.x), between(box.from.y, box.to.y, unit.y),
                     between(box.from.z, box.to.z, unit.z)};
}

static void set_uv(double uv[2], const side_frame *f, double across, double down)
{
    uv[0] = between(f->rect.u1, f->rect.u2, across);
    uv[1] = between(f->rect.v1, f->rect.v2, down);
}

/* Returns a rectangle of a side. `area` holds its corners, as fractions of the side. */
static mp_quad patch(const side_frame *f, mp_box box, mp_uv_rect area)
{
    const double places[4][2] = {
        {area.u1, area.v1}, {area.u2, area.v1}, {area.u2, area.v2}, {area.u1, area.v2}};
    mp_quad quad;
    for (int i = 0; i < 4; i++) {
        quad.points[i] = box_point(box, unit_point(f, places[i][0], places[i][1]));
        set_uv(quad.uvs[i], f, places[i][0], places[i][1]);
    }
    return quad;
}

void mp_skin_add_box(mp_quads *quads, const mp_skin_box *box, int bend_reach)
{
    mp_box inflated = mp_box_inflated(box->box, box->inflation);
    double height = size_of(box).y;
    for (int side = 0; side < MP_SIDES; side++) {
        side_frame f = frame_of(box, (mp_side)side);
        int cuts = bend_reach > 0 && side < MP_UP ? 2 * bend_reach + 1 : 0;
        double top = 0;
        for (int cut = 0; cut <= cuts; cut++) {
            double bottom = cut < cuts ? 0.5 + (cut - bend_reach) / height : 1;
            mp_quad quad = patch(&f, inflated, (mp_uv_rect){0, top, 1, bottom});
            mp_quads_add(quads, &quad, &box->to_blender, box->uv_size);
            top = bottom;
        }
    }
}

typedef struct {
    const mp_skin_box *box;
    const mp_skin_texels *skin;
    side_frame frames[MP_SIDES];
    mp_box inner, outer;
    double density; /* texels a pixel */
} shell;

/* Tells whether this side has a visible texel over a point inside the unit box. */
static bool has_texel(const shell *s, const side_frame *f, mp_vec3 point)
{
    mp_vec3 offset = mp_vec3_subtract(point, f->origin);
    double uv[2];
    set_uv(uv, f, mp_vec3_dot(offset, f->across), mp_vec3_dot(offset, f->down));
    double x = uv[0] * s->density;
    double y = uv[1] * s->density;
    if (!(x >= 0 && y >= 0 && x < (double)s->skin->width && y < (double)s->skin->height)) {
        return false;
    }
    return s->skin->rgba[4 * ((size_t)y * s->skin->width + (size_t)x) + 3] >= s->skin->min_alpha;
}

/* Tells whether the next texel is visible. Past the edge of a side, that is the same cell's texel
 * on the next side. */
static bool has_neighbour(const shell *s, const side_frame *f, mp_vec3 cell, mp_vec3 step)
{
    mp_vec3 next = mp_vec3_add(cell, step);
    if (fmin(next.x, fmin(next.y, next.z)) > 0 && fmax(next.x, fmax(next.y, next.z)) < 1) {
        return has_texel(s, f, next);
    }
    const side_frame *other = s->frames;
    while (other < s->frames + MP_SIDES - 1 && !(mp_vec3_dot(other->normal, step) > 0)) {
        other++;
    }
    return has_texel(s, other, cell);
}

static void add_column(mp_quads *quads, const shell *s, const side_frame *f, mp_uv_rect area)
{
    double across = (area.u1 + area.u2) / 2;
    double down = (area.v1 + area.v2) / 2;
    mp_vec3 cell = mp_vec3_subtract(unit_point(f, across, down), mp_vec3_scale(f->normal, 1e-4));
    if (!has_texel(s, f, cell)) {
        return;
    }
    mp_quad top = patch(f, s->outer, area);
    mp_quad foot = patch(f, s->inner, area);
    for (int i = 0; i < 4; i++) {
        set_uv(top.uvs[i], f, across, down);
    }
    mp_quads_add(quads, &top, &s->box->to_blender, s->box->uv_size);

    mp_vec3 right = mp_vec3_scale(f->across, area.u2 - area.u1);
    mp_vec3 below = mp_vec3_scale(f->down, area.v2 - area.v1);
    const mp_vec3 steps[4] = {mp_vec3_scale(below, -1), right, below, mp_vec3_scale(right, -1)};
    for (int edge = 0; edge < 4; edge++) {
        if (!has_neighbour(s, f, cell, steps[edge])) {
            int next = (edge + 1) % 4;
            mp_quad wall = top;
            wall.points[0] = top.points[next];
            wall.points[1] = top.points[edge];
            wall.points[2] = foot.points[edge];
            wall.points[3] = foot.points[next];
            mp_quads_add(quads, &wall, &s->box->to_blender, s->box->uv_size);
        }
    }
}

void mp_skin_add_columns(mp_quads *quads, const mp_skin_box *box, double inner,
                         const mp_skin_texels *skin)
{
    shell s = {.box = box,
               .skin = skin,
               .inner = mp_box_inflated(box->box, inner),
               .outer = mp_box_inflated(box->box, box->inflation),
               .density = (double)skin->width / box->uv_size[0]};
    for (int side = 0; side < MP_SIDES; side++) {
        s.frames[side] = frame_of(box, (mp_side)side);
    }
    for (const side_frame *f = s.frames; f < s.frames + MP_SIDES; f++) {
        double columns = fmin(fabs(f->rect.u2 - f->rect.u1) * s.density, (double)skin->width);
        double rows = fmin(fabs(f->rect.v2 - f->rect.v1) * s.density, (double)skin->height);
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                mp_uv_rect area = {column / columns, row / rows, (column + 1) / columns,
                                   (row + 1) / rows};
                add_column(quads, &s, f, area);
            }
        }
    }
}
