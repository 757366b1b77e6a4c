/* Errors add up along a limb, in ways that no bound predicts well. So every track gets one budget,
 * the clip is played back, and the budget shrinks until what is measured is within tolerance. */
#include "gamecube/vmd_clip.h"

#include "base/memory.h"

#include <string.h>

#define SHRINK 0.75        /* from one budget to the next */
#define NOISE 1e-5         /* of the model's size: under 16 bits, and over Blender's rounding */
#define SHORTEST_REACH 0.1 /* of that size; a game may hang something on any bone */
#define LARGEST 1e18       /* a number whose square a float holds */

static const size_t channel_starts[MP_VMD_CHANNELS] = {0, 3, 7};
static const mp_affine identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

typedef struct {
    mp_affine rest, from_rest;
    mp_affine wanted, played; /* on the frame at hand; `wanted` is a motion from rest */
    double reach;             /* to the farthest vertex that it or its descendants move */
    int32_t place;            /* among the moved, or -1 */
    int32_t anchor;           /* the node whose motion its own adds to, or -1 */
    bool is_affected;
} node_state;

typedef struct {
    const mp_vmd_motion *motion;
    node_state *nodes;
    uint32_t *affected; /* the moved nodes and their descendants */
    size_t affected_count;
    float *wanted, *played; /* a transform for each frame and moved node */
    double size;
} encoder;

static mp_affine affine_of(const float *t)
{
    mp_trs trs = {mp_vec3_load(t), {t[3], t[4], t[5], t[6]}, mp_vec3_load(t + 7)};
    return mp_affine_from_trs(&trs);
}

static mp_affine motion_at(const encoder *e, size_t frame, size_t place)
{
    mp_affine map;
    memcpy(&map, e->motion->motions + 16 * (frame * e->motion->moved_count + place), sizeof map);
    return map;
}

static size_t transform_at(const encoder *e, size_t frame, size_t place)
{
    return MP_VMD_TRANSFORM * (frame * e->motion->moved_count + place);
}

static mp_vec3 origin_of(const mp_affine *map)
{
    return mp_affine_point(map, (mp_vec3){0});
}

static double largest_stretch(const mp_affine *map)
{
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        mp_vec3 column = {map->m[0][axis], map->m[1][axis], map->m[2][axis]};
        largest = fmax(largest, mp_vec3_length(column));
    }
    return largest;
}

/* Lists the points at which a node's error is measured, at rest: its box's corners, or else its
 * origin. Returns how many there are. */
static size_t list_test_points(mp_vec3 points[8], const encoder *e, size_t node)
{
    const double *box = e->motion->boxes + 6 * node;
    if (!(box[0] <= box[3])) {
        points[0] = origin_of(&e->nodes[node].rest);
        return 1;
    }
    for (int i = 0; i < 8; i++) {
        points[i] = (mp_vec3){box[i & 1 ? 3 : 0], box[i & 2 ? 4 : 1], box[i & 4 ? 5 : 2]};
    }
    return 8;
}

static bool is_absolute(const encoder *e, int32_t node)
{
    return node >= 0 && e->nodes[node].place >= 0 && e->motion->absolute[e->nodes[node].place];
}

static void link_nodes(encoder *e)
{
    const mp_vmd_motion *m = e->motion;
    size_t place = 0;
    for (size_t i = 0; i < m->node_count; i++) {
        node_state *node = e->nodes + i;
        int32_t parent = m->parents[i];
        mp_affine local = affine_of(m->transforms + MP_VMD_TRANSFORM * i);
        node->rest = parent < 0 ? local : mp_affine_compose(&e->nodes[parent].rest, &local);
        node->from_rest = mp_affine_inverse(&node->rest);
        node->wanted = identity;
        node->played = node->rest;
        node->place =
            place < m->moved_count && (size_t)m->moved[place] == i ? (int32_t)place++ : -1;
        bool is_chained = is_absolute(e, (int32_t)i) && is_absolute(e, parent);
        node->anchor = is_chained ? e->nodes[parent].anchor : parent;
        node->is_affected = node->place >= 0 || (parent >= 0 && e->nodes[parent].is_affected);
        if (node->is_affected) {
            e->affected[e->affected_count++] = (uint32_t)i;
        }
    }
}

static void find_reaches(encoder *e)
{
    for (size_t i = e->motion->node_count; i-- > 0;) {
        node_state *node = e->nodes + i;
        mp_vec3 points[8];
        for (size_t k = list_test_points(points, e, i); k-- > 0;) {
            node->reach = fmax(node->reach, mp_vec3_distance(points[k], origin_of(&node->rest)));
        }
        e->size = node->is_affected ? fmax(e->size, node->reach) : e->size;
        if (e->motion->parents[i] >= 0) {
            node_state *parent = e->nodes + e->motion->parents[i];
            double arm = mp_vec3_distance(origin_of(&parent->rest), origin_of(&node->rest));
            parent->reach = fmax(parent->reach, arm + node->reach);
        }
    }
    e->size = e->size > 0 ? e->size : 1;
}

/* Finds the local transform that gives `world`. Under a singular parent or a scale of zero, the
 * parts that cannot be seen stay as they were `before`. */
static bool fit_transform(float *out, const float *before, const mp_affine *parent,
                          const mp_affine *world)
{
    memcpy(out, before, MP_VMD_TRANSFORM * sizeof *out);
    if (mp_affine_is_singular(parent)) {
        return true;
    }
    mp_affine to_parent = mp_affine_inverse(parent);
    mp_affine local = mp_affine_compose(&to_parent, world);
    mp_trs trs = mp_trs_from_affine(&local);
    mp_quat earlier = {before[3], before[4], before[5], before[6]};
    mp_quat q = largest_stretch(&local) < 1e-12 ? earlier : mp_quat_near(trs.rotation, earlier);
    mp_vec3 t = trs.translation;
    const double values[] = {t.x, t.y, t.z,         q.x,         q.y,
                             q.z, q.w, trs.scale.x, trs.scale.y, trs.scale.z};
    for (size_t i = 0; i < MP_VMD_TRANSFORM; i++) {
        if (!(fabs(values[i]) < LARGEST)) {
            return false;
        }
        out[i] = (float)values[i];
    }
    return true;
}

/* Finds the local transforms of one frame. Each absolute node is fitted to where its parent really
 * ends up, which shear may change. */
static bool fit_frame(const encoder *e, size_t frame)
{
    const mp_vmd_motion *m = e->motion;
    for (size_t place = 0; place < m->moved_count; place++) {
        size_t index = (size_t)m->moved[place];
        node_state *node = e->nodes + index;
        int32_t above = m->parents[index];
        const mp_affine *parent = &identity;
        if (above >= 0) {
            parent = node->anchor == above ? &e->nodes[above].rest : &e->nodes[above].played;
        }
        mp_affine motion = motion_at(e, frame, place);
        mp_affine world = mp_affine_compose(&motion, &node->rest);
        float *out = e->wanted + transform_at(e, frame, place);
        const float *before = frame ? e->wanted + transform_at(e, frame - 1, place)
                                    : m->transforms + MP_VMD_TRANSFORM * index;
        if (!fit_transform(out, before, parent, &world)) {
            return false;
        }
        mp_affine local = affine_of(out);
        node->played = mp_affine_compose(parent, &local);
    }
    return true;
}

static void measure_frame(mp_vmd_clip *clip, const encoder *e, size_t frame)
{
    for (size_t i = 0; i < e->affected_count; i++) {
        size_t index = e->affected[i];
        node_state *node = e->nodes + index;
        int32_t parent = e->motion->parents[index];
        const float *transform = e->motion->transforms + MP_VMD_TRANSFORM * index;
        node->wanted = node->anchor < 0 ? identity : e->nodes[node->anchor].wanted;
        if (node->place >= 0) {
            mp_affine motion = motion_at(e, frame, (size_t)node->place);
            node->wanted = mp_affine_compose(&node->wanted, &motion);
            transform = e->played + transform_at(e, frame, (size_t)node->place);
        }
        mp_affine local = affine_of(transform);
        node->played = parent < 0 ? local : mp_affine_compose(&e->nodes[parent].played, &local);
        mp_affine played = mp_affine_compose(&node->played, &node->from_rest);
        mp_vec3 points[8];
        for (size_t k = list_test_points(points, e, index); k-- > 0;) {
            double error = mp_vec3_distance(mp_affine_point(&played, points[k]),
                                            mp_affine_point(&node->wanted, points[k]));
            if (error > clip->worst_error) {
                clip->worst_error = error;
                clip->worst_node = index;
            }
        }
    }
}

static double leverage(const encoder *e, size_t index, mp_vmd_channel channel)
{
    int32_t parent = e->motion->parents[index];
    if (channel == MP_VMD_TRANSLATION) {
        return parent < 0 ? 1 : largest_stretch(&e->nodes[parent].rest);
    }
    double reach = fmax(e->nodes[index].reach, SHORTEST_REACH * e->size);
    const float *scale = e->motion->transforms + MP_VMD_TRANSFORM * index + 7;
    float least = fminf(fabsf(scale[0]), fminf(fabsf(scale[1]), fabsf(scale[2])));
    return channel == MP_VMD_SCALE && least > 0 ? reach / least : reach;
}

static mp_status try_budget(mp_vmd_clip *clip, const encoder *e, double budget)
{
    const mp_vmd_motion *m = e->motion;
    clip->tracks.size = clip->keys.size = clip->key_count = clip->worst_node = 0;
    clip->worst_error = 0;
    for (size_t place = 0; place < m->moved_count; place++) {
        size_t index = (size_t)m->moved[place];
        for (mp_vmd_channel channel = 0; channel < MP_VMD_CHANNELS; channel++) {
            size_t first = transform_at(e, 0, place) + channel_starts[channel];
            const mp_vmd_track track = {.node = (uint16_t)index,
                                        .channel = channel,
                                        .frame_count = m->frame_count,
                                        .stride = transform_at(e, 1, 0),
                                        .values = e->wanted + first,
                                        .rest = m->transforms + MP_VMD_TRANSFORM * index +
                                                channel_starts[channel],
                                        .leverage = leverage(e, index, channel),
                                        .budget = budget};
            if (mp_vmd_encode_track(clip, e->played + first, &track) != MP_OK) {
                return MP_OUT_OF_MEMORY;
            }
        }
    }
    for (size_t frame = 0; frame < m->frame_count; frame++) {
        measure_frame(clip, e, frame);
    }
    return MP_OK;
}

static mp_status search_budgets(mp_vmd_clip *clip, const encoder *e)
{
    double least = NOISE * e->size;
    double goal = e->motion->tolerance;
    mp_status status = try_budget(clip, e, least);
    if (clip->worst_error > goal) { /* out of reach, and more keys would not help */
        goal += clip->worst_error;
    }
    double budget = e->motion->tolerance;
    bool is_good = budget <= least;
    while (status == MP_OK && !is_good) {
        status = try_budget(clip, e, fmax(budget, least));
        is_good = clip->worst_error <= goal || budget <= least;
        budget *= fmin(SHRINK, 2 * goal / (clip->worst_error + 1e-300));
    }
    return status;
}

static bool is_sound(const mp_vmd_motion *m)
{
    bool sound = m->node_count <= UINT16_MAX && m->frame_count >= 1 &&
                 m->frame_count <= MP_VMD_MAX_FRAMES && m->tolerance >= 0 &&
                 m->tolerance < INFINITY;
    for (size_t i = 0; sound && i < m->node_count; i++) {
        sound = m->parents[i] < (int64_t)i;
    }
    for (size_t i = 0; sound && i < m->moved_count; i++) {
        sound = (size_t)m->moved[i] < m->node_count && (i == 0 || m->moved[i] > m->moved[i - 1]);
    }
    return sound;
}

static mp_status encode(mp_vmd_clip *clip, encoder *e, mp_error *error)
{
    link_nodes(e);
    find_reaches(e);
    for (size_t frame = 0; frame < e->motion->frame_count; frame++) {
        if (!fit_frame(e, frame)) {
            return MP_FAIL(error, MP_OUT_OF_RANGE,
                           "%zu frames in, a transform is huge or NaN; check its keys and drivers",
                           frame);
        }
    }
    return search_budgets(clip, e);
}

mp_status mp_vmd_encode_clip(mp_vmd_clip *clip, const mp_vmd_motion *motion, mp_error *error)
{
    *clip = (mp_vmd_clip){0};
    if (!is_sound(motion)) {
        return MP_FAIL(error, MP_BAD_INDEX, "its nodes, frames or tolerance are out of range");
    }
    size_t transforms = motion->frame_count * motion->moved_count;
    encoder e = {.motion = motion,
                 .nodes = mp_allocate_zeroed(motion->node_count, sizeof *e.nodes),
                 .affected = mp_allocate_zeroed(motion->node_count, sizeof *e.affected),
                 .wanted = mp_allocate_zeroed(transforms, MP_VMD_TRANSFORM * sizeof(float)),
                 .played = mp_allocate_zeroed(transforms, MP_VMD_TRANSFORM * sizeof(float))};
    bool has_room = e.nodes && e.affected && e.wanted && e.played;
    mp_status status = has_room ? encode(clip, &e, error) : MP_OUT_OF_MEMORY;
    free(e.nodes);
    free(e.affected);
    free(e.wanted);
    free(e.played);
    return status;
}

static void grow(double *box, mp_vec3 point)
{
    const double values[3] = {point.x, point.y, point.z};
    for (int axis = 0; axis < 3; axis++) {
        box[axis] = fmin(box[axis], values[axis]);
        box[3 + axis] = fmax(box[3 + axis], values[axis]);
    }
}

mp_status mp_vmd_bone_boxes(double *boxes, size_t bone_count, const mp_mesh *mesh,
                            const mp_affine *to_world)
{
    for (size_t i = 0; i < 6 * (bone_count + 1); i++) {
        boxes[i] = i % 6 < 3 ? INFINITY : -INFINITY;
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mp_vec3 point = mp_affine_point(to_world, mp_vec3_load(mesh->positions + 3 * vertex));
        size_t first = MP_INFLUENCES * vertex;
        if (!mesh->weights || !(mesh->weights[first] > 0)) {
            grow(boxes + 6 * bone_count, point);
            continue;
        }
        for (size_t i = first; i < first + MP_INFLUENCES && mesh->weights[i] > 0; i++) {
            if ((size_t)mesh->bones[i] >= bone_count) {
                return MP_BAD_INDEX;
            }
            grow(boxes + 6 * (size_t)mesh->bones[i], point);
        }
    }
    return MP_OK;
}
