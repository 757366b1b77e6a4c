#include "base/tangents.h"

#include "base/memory.h"
#include "base/weld.h"

#include <float.h>

#define NONE UINT32_MAX

enum { AHEAD, BEHIND }; /* a wedge's two edges: to the next corner, and from the previous one */
enum { KEY_WIDTH = 6 };

/* All that two corners must agree in to count as one: fan, normal and UV. */
typedef struct {
    uint32_t words[KEY_WIDTH], hash;
} corner_key;

typedef struct {
    const mp_tangent_triangle *triangle;
    uint32_t number, corner;
    corner_key own, ends[2];
    uint32_t neighbors[2]; /* across each edge, within the fan */
    uint32_t in_bucket;    /* the next wedge of its bucket */
    uint32_t group;        /* the group's first wedge that has a direction */
    mp_vec3 tangent;       /* of the group that this wedge stands for */
} wedge;

/* Working memory for one fan at a time. */
typedef struct {
    wedge *wedges;
    uint32_t *buckets;
    uint32_t count, mask;
    size_t capacity;
} fan;

static inline const float *value_at(const mp_mesh *mesh, const mp_attribute *attribute,
                                    size_t width, size_t face, size_t corner)
{
    return attribute->values + width * mp_mesh_element(mesh, attribute->domain, face, corner);
}

static inline const float *uv_at(const mp_mesh *mesh, size_t face, size_t corner)
{
    return value_at(mesh, mesh->uv_sets, 2, face, corner);
}

static inline uint32_t fan_at(const mp_tangent_plan *plan, size_t corner)
{
    return plan->vertex_fans[plan->mesh->corner_vertices[corner]];
}

static inline bool is_quad(const mp_mesh *mesh, size_t face)
{
    return mesh->face_starts[face + 1] - mesh->face_starts[face] == 4;
}

/* ---- Triangles ----
 *
 * Choices are made in float, because ties and zeros must fall as they do in Blender. */

/* Returns twice the signed area of the triangle's UVs. */
static inline float uv_area(const mp_mesh *mesh, const mp_tangent_triangle *triangle)
{
    const float *a = uv_at(mesh, triangle->face, triangle->corners[0]);
    const float *b = uv_at(mesh, triangle->face, triangle->corners[1]);
    const float *c = uv_at(mesh, triangle->face, triangle->corners[2]);
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/* Returns a direction in the triangle along which u (axis 0) or v (axis 1) stays the same. */
static inline mp_vec3 level_line(const mp_mesh *mesh, const mp_tangent_triangle *triangle, int axis)
{
    const uint32_t *corners = triangle->corners;
    mp_vec3 origin = mp_mesh_corner_position(mesh, corners[0]);
    mp_vec3 to_second = mp_vec3_subtract(mp_mesh_corner_position(mesh, corners[1]), origin);
    mp_vec3 to_third = mp_vec3_subtract(mp_mesh_corner_position(mesh, corners[2]), origin);
    double level = uv_at(mesh, triangle->face, corners[0])[axis];
    return mp_vec3_step(
        mp_vec3_scale(to_second, uv_at(mesh, triangle->face, corners[2])[axis] - level), to_third,
        level - uv_at(mesh, triangle->face, corners[1])[axis]);
}

static inline bool has_length(mp_vec3 v)
{
    return mp_vec3_dot(v, v) > FLT_MIN;
}

static inline mp_tangent_triangle make_triangle(const mp_tangent_plan *plan, uint32_t face,
                                                uint32_t a, uint32_t b, uint32_t c)
{
    const mp_mesh *mesh = plan->mesh;
    mp_tangent_triangle triangle = {.corners = {a, b, c}, .face = face};
    uint32_t fans[3] = {fan_at(plan, a), fan_at(plan, b), fan_at(plan, c)};
    float area = uv_area(mesh, &triangle);
    triangle.is_collapsed = fans[0] == fans[1] || fans[1] == fans[2] || fans[2] == fans[0];
    triangle.has_direction = !triangle.is_collapsed && fabsf(area) > FLT_MIN &&
                             has_length(level_line(mesh, &triangle, 0)) &&
                             has_length(level_line(mesh, &triangle, 1));
    triangle.has_handedness = triangle.has_direction;
    triangle.is_right_handed = area > 0;
    return triangle;
}

static float squared_distance(const float *a, const float *b, size_t width)
{
    float sum = 0;
    for (size_t i = 0; i < width; i++) {
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sum;
}

/* Returns the squared length of a quad's diagonal from `corner`, in its UVs or in space. */
static float diagonal(const mp_mesh *mesh, const mp_attribute *attribute, size_t width, size_t face,
                      size_t corner)
{
    return squared_distance(value_at(mesh, attribute, width, face, corner),
                            value_at(mesh, attribute, width, face, corner + 2), width);
}

/* Cuts along the shorter diagonal, so that it does not matter which corner is the first. Both
 * halves take the handedness of the one with more of the texture. */
static void cut_quad(mp_tangent_triangle *halves, const mp_tangent_plan *plan, uint32_t face)
{
    const mp_mesh *mesh = plan->mesh;
    uint32_t at = mesh->face_starts[face];
    float even = diagonal(mesh, mesh->uv_sets, 2, face, at);
    float odd = diagonal(mesh, mesh->uv_sets, 2, face, at + 1);
    if (even == odd) {
        mp_attribute positions = {mesh->positions, MP_PER_POINT};
        even = diagonal(mesh, &positions, 3, face, at);
        odd = diagonal(mesh, &positions, 3, face, at + 1);
    }
    uint32_t is_odd = odd < even;
    halves[0] = make_triangle(plan, face, at, at + 1, at + 2 + is_odd);
    halves[1] = make_triangle(plan, face, at + is_odd, at + 2, at + 3);
    if (halves[0].is_right_handed != halves[1].is_right_handed && !halves[0].is_collapsed &&
        !halves[1].is_collapsed) {
        bool first_leads = !halves[1].has_direction ||
                           fabsf(uv_area(mesh, halves)) >= fabsf(uv_area(mesh, halves + 1));
        halves[first_leads].is_right_handed = halves[!first_leads].is_right_handed;
    }
}

static void make_triangles(mp_tangent_plan *plan)
{
    const mp_mesh *mesh = plan->mesh;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        size_t first = mp_mesh_first_triangle(mesh, face);
        if (is_quad(mesh, face)) {
            cut_quad(plan->triangles + first, plan, face);
            continue;
        }
        for (size_t i = first; i < mp_mesh_first_triangle(mesh, face + 1); i++) {
            const uint32_t *corners = mesh->triangles + 3 * i;
            plan->triangles[i] = make_triangle(plan, face, corners[0], corners[1], corners[2]);
        }
    }
}

/* ---- Fans ---- */

static mp_status number_fans(mp_tangent_plan *plan)
{
    enum { LOOK_AHEAD = 16 };
    const mp_mesh *mesh = plan->mesh;
    mp_welder positions = {0};
    if (mp_welder_reserve(&positions, mesh->vertex_count + 1, 3)) {
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            uint32_t row[3];
            if (vertex + LOOK_AHEAD < mesh->vertex_count) {
                mp_row_from_floats(row, mesh->positions + 3 * (vertex + LOOK_AHEAD), 3);
                mp_welder_prefetch(&positions, row, 3);
            }
            mp_row_from_floats(row, mesh->positions + 3 * vertex, 3);
            plan->vertex_fans[vertex] = mp_weld(&positions, row, 3);
        }
    }
    plan->fan_count = positions.count;
    mp_status status = mp_welder_status(&positions);
    mp_welder_free(&positions);
    return status;
}

static inline uint32_t fan_of_wedge(const mp_tangent_plan *plan, uint32_t number)
{
    return fan_at(plan, plan->triangles[number / 3].corners[number % 3]);
}

/* A counting sort from the back, which turns each fan's end into its start. */
static void sort_wedges(mp_tangent_plan *plan)
{
    uint32_t count = (uint32_t)(3 * plan->mesh->triangle_count);
    for (uint32_t number = 0; number < count; number++) {
        plan->fan_starts[fan_of_wedge(plan, number)]++;
    }
    for (size_t i = 0; i < plan->fan_count; i++) {
        plan->fan_starts[i + 1] += plan->fan_starts[i];
    }
    for (uint32_t number = count; number-- > 0;) {
        plan->wedges[--plan->fan_starts[fan_of_wedge(plan, number)]] = number;
    }
}

static inline void make_key(corner_key *key, const mp_tangent_plan *plan, size_t face,
                            size_t corner)
{
    const mp_mesh *mesh = plan->mesh;
    key->words[0] = fan_at(plan, corner);
    mp_row_from_floats(key->words + 1, value_at(mesh, &mesh->normals, 3, face, corner), 3);
    mp_row_from_floats(key->words + 4, uv_at(mesh, face, corner), 2);
    key->hash = mp_welder_hash(key->words, KEY_WIDTH);
}

static inline bool same_key(const corner_key *a, const corner_key *b)
{
    return a->hash == b->hash && memcmp(a->words, b->words, sizeof a->words) == 0;
}

static void free_fan(fan *around)
{
    free(around->wedges);
    free(around->buckets);
}

static void empty_buckets(fan *around)
{
    memset(around->buckets, 0xFF, ((size_t)around->mask + 1) * sizeof *around->buckets);
}

static inline uint32_t *edge_bucket(const fan *around, const wedge *at, int edge)
{
    return around->buckets + ((3 * at->own.hash + at->ends[edge].hash) & around->mask);
}

/* Pairs wedges that run along one edge in opposite directions. Where more than two share an edge,
 * they pair off in the order of their triangles. */
static void join_wedges(fan *around)
{
    wedge *wedges = around->wedges;
    empty_buckets(around);
    for (uint32_t i = around->count; i-- > 0;) {
        if (!wedges[i].triangle->is_collapsed) {
            uint32_t *bucket = edge_bucket(around, wedges + i, BEHIND);
            wedges[i].in_bucket = *bucket;
            *bucket = i;
        }
    }
    for (uint32_t i = 0; i < around->count; i++) {
        wedge *at = wedges + i;
        uint32_t *link = edge_bucket(around, at, AHEAD);
        for (; !at->triangle->is_collapsed && *link != NONE; link = &wedges[*link].in_bucket) {
            wedge *other = wedges + *link;
            if (same_key(at->ends + AHEAD, other->ends + BEHIND) &&
                same_key(&at->own, &other->own)) {
                at->neighbors[AHEAD] = *link;
                other->neighbors[BEHIND] = i;
                *link = other->in_bucket;
                break;
            }
        }
    }
}

/* Loads a fan's wedges and joins them. Returns false when memory runs out. */
static bool load_fan(fan *around, const mp_tangent_plan *plan, size_t index)
{
    const uint32_t *numbers = plan->wedges + plan->fan_starts[index];
    around->count = plan->fan_starts[index + 1] - plan->fan_starts[index];
    size_t size = 16;
    while (size < around->count) {
        size *= 2;
    }
    if (size > around->capacity) {
        free_fan(around);
        around->wedges = mp_allocate_zeroed(size, sizeof *around->wedges);
        around->buckets = mp_allocate_zeroed(size, sizeof *around->buckets);
        around->capacity = size;
    }
    if (!around->wedges || !around->buckets) {
        return false;
    }
    around->mask = (uint32_t)(size - 1);
    for (uint32_t i = 0; i < around->count; i++) {
        wedge *at = around->wedges + i;
        const mp_tangent_triangle *triangle = plan->triangles + numbers[i] / 3;
        uint32_t side = numbers[i] % 3;
        at->triangle = triangle;
        at->number = numbers[i];
        at->corner = triangle->corners[side];
        at->neighbors[AHEAD] = at->neighbors[BEHIND] = at->group = NONE;
        make_key(&at->own, plan, triangle->face, at->corner);
        make_key(at->ends + AHEAD, plan, triangle->face, triangle->corners[(side + 1) % 3]);
        make_key(at->ends + BEHIND, plan, triangle->face, triangle->corners[(side + 2) % 3]);
    }
    join_wedges(around);
    return true;
}

/* ---- Triangles without a direction ----
 *
 * Such a triangle takes the handedness of the first group that reaches it, at any of its corners.
 * That depends on the order of all triangles, so it is part of the plan. */

typedef struct {
    uint32_t neighbors[2];
    bool is_waiting;
} open_wedge;

static bool is_undecided(const mp_tangent_triangle *triangle)
{
    return !triangle->has_handedness && !triangle->is_collapsed;
}

static bool has_both_kinds(const mp_tangent_plan *plan, size_t index)
{
    bool gives = false, takes = false;
    for (size_t i = plan->fan_starts[index]; i < plan->fan_starts[index + 1]; i++) {
        gives |= plan->triangles[plan->wedges[i] / 3].has_direction;
        takes |= is_undecided(plan->triangles + plan->wedges[i] / 3);
    }
    return gives && takes;
}

static bool open_fans(open_wedge *open, const mp_tangent_plan *plan)
{
    fan around = {0};
    bool is_ok = true;
    for (size_t index = 0; is_ok && index < plan->fan_count; index++) {
        if (!has_both_kinds(plan, index)) {
            continue;
        }
        is_ok = load_fan(&around, plan, index);
        for (size_t i = 0; is_ok && i < around.count; i++) {
            const wedge *at = around.wedges + i;
            open[at->number].is_waiting = true;
            for (int edge = AHEAD; edge <= BEHIND; edge++) {
                uint32_t other = at->neighbors[edge];
                open[at->number].neighbors[edge] =
                    other == NONE ? NONE : around.wedges[other].number;
            }
        }
    }
    free_fan(&around);
    return is_ok;
}

static void spread_handedness(mp_tangent_triangle *triangles, open_wedge *open, uint32_t seed)
{
    bool is_right_handed = triangles[seed / 3].is_right_handed;
    open[seed].is_waiting = false;
    for (int edge = AHEAD; edge <= BEHIND; edge++) {
        uint32_t at = open[seed].neighbors[edge];
        for (; at != NONE && open[at].is_waiting; at = open[at].neighbors[edge]) {
            mp_tangent_triangle *triangle = triangles + at / 3;
            if (triangle->has_handedness && triangle->is_right_handed != is_right_handed) {
                break;
            }
            triangle->has_handedness = true;
            triangle->is_right_handed = is_right_handed;
            open[at].is_waiting = false;
        }
    }
}

static mp_status decide_handedness(mp_tangent_plan *plan)
{
    size_t count = plan->mesh->triangle_count, first = 0;
    while (first < count && !is_undecided(plan->triangles + first)) {
        first++;
    }
    if (first == count) {
        return MP_OK;
    }
    open_wedge *open = mp_allocate_zeroed(3 * count, sizeof *open);
    bool is_ok = open && open_fans(open, plan);
    for (uint32_t seed = 0; is_ok && seed < 3 * count; seed++) {
        if (open[seed].is_waiting && plan->triangles[seed / 3].has_direction) {
            spread_handedness(plan->triangles, open, seed);
        }
    }
    free(open);
    return is_ok ? MP_OK : MP_OUT_OF_MEMORY;
}

mp_status mp_tangents_plan(mp_tangent_plan *plan, const mp_mesh *mesh, mp_error *error)
{
    *plan = (mp_tangent_plan){.mesh = mesh};
    if (!mesh->normals.values || !mesh->uv_set_count || !mesh->triangles) {
        return MP_FAIL(error, MP_BAD_INDEX, "it needs normals, UVs and triangles");
    }
    if (mesh->triangle_count > INT32_MAX / 3) {
        return MP_FAIL(error, MP_OUT_OF_RANGE, "it has too many triangles; split it");
    }
    plan->triangles = mp_allocate_zeroed(mesh->triangle_count, sizeof *plan->triangles);
    plan->vertex_fans = mp_allocate_zeroed(mesh->vertex_count, sizeof *plan->vertex_fans);
    plan->wedges = mp_allocate_zeroed(mesh->triangle_count, 3 * sizeof *plan->wedges);
    plan->fan_starts = mp_allocate_zeroed(mesh->vertex_count + 1, sizeof *plan->fan_starts);
    if (!plan->triangles || !plan->vertex_fans || !plan->wedges || !plan->fan_starts ||
        number_fans(plan) != MP_OK) {
        return MP_OUT_OF_MEMORY;
    }
    make_triangles(plan);
    sort_wedges(plan);
    return decide_handedness(plan);
}

void mp_tangents_free(mp_tangent_plan *plan)
{
    free(plan->triangles);
    free(plan->vertex_fans);
    free(plan->wedges);
    free(plan->fan_starts);
}

/* ---- Tangents ---- */

static inline mp_vec3 unit_or_zero(mp_vec3 v)
{
    return mp_vec3_unit(v, (mp_vec3){0, 0, 0});
}

/* The arc cosine is formula 4.4.45 of Abramowitz and Stegun. It is within 0.004 degrees, and unlike
 * the C library's it is the same on every system. */
static inline double angle_between(mp_vec3 a, mp_vec3 b)
{
    double squares = mp_vec3_dot(a, a) * mp_vec3_dot(b, b);
    double cosine = squares > 0 ? mp_vec3_dot(a, b) / sqrt(squares) : 0;
    double x = fabs(cosine) < 1 ? fabs(cosine) : 1;
    double acute = sqrt(1 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - x * 0.0187293)));
    return cosine < 0 ? 3.14159265358979323846 - acute : acute;
}

/* Returns the direction of u times the wedge's angle, both as seen along the normal. */
static inline mp_vec3 weighted_direction(const mp_mesh *mesh, const wedge *at)
{
    const mp_tangent_triangle *triangle = at->triangle;
    if (!triangle->has_direction) {
        return (mp_vec3){0, 0, 0};
    }
    mp_vec3 normal = mp_vec3_load(value_at(mesh, &mesh->normals, 3, triangle->face, at->corner));
    mp_vec3 origin = mp_mesh_corner_position(mesh, at->corner);
    mp_vec3 edges[2];
    for (uint32_t i = 0; i < 2; i++) {
        mp_vec3 end = mp_mesh_corner_position(mesh, triangle->corners[(at->number + 1 + i) % 3]);
        edges[i] = mp_vec3_reject(mp_vec3_subtract(end, origin), normal);
    }
    double angle = angle_between(edges[0], edges[1]);
    mp_vec3 along_u = unit_or_zero(mp_vec3_reject(level_line(mesh, triangle, 1), normal));
    return mp_vec3_scale(along_u, uv_area(mesh, triangle) > 0 ? angle : -angle);
}

static void gather_group(wedge *wedges, const mp_mesh *mesh, uint32_t seed)
{
    bool is_right_handed = wedges[seed].triangle->is_right_handed;
    mp_vec3 sum = {0, 0, 0};
    for (int edge = AHEAD; edge <= BEHIND; edge++) {
        uint32_t at = edge == AHEAD ? seed : wedges[seed].neighbors[edge];
        while (at != NONE && wedges[at].group == NONE &&
               wedges[at].triangle->is_right_handed == is_right_handed) {
            wedges[at].group = seed;
            sum = mp_vec3_add(sum, weighted_direction(mesh, wedges + at));
            at = wedges[at].neighbors[edge];
        }
    }
    wedges[seed].tangent = unit_or_zero(sum);
}

/* A quad's corner that lies in two groups gets their mean, and an n-gon's gets the last. */
static void write_groups(float *tangents, const mp_mesh *mesh, const fan *around)
{
    static const float unset[4] = {1, 0, 0, -1};
    const wedge *wedges = around->wedges, *last = NULL;
    for (size_t i = 0; i < around->count; i++) {
        memcpy(tangents + 4 * (size_t)wedges[i].corner, unset, sizeof unset);
    }
    for (const wedge *at = wedges; at < wedges + around->count; at++) {
        if (at->group == NONE) {
            continue;
        }
        mp_vec3 tangent = wedges[at->group].tangent;
        if (last && last->corner == at->corner && last->group != at->group &&
            is_quad(mesh, at->triangle->face)) {
            tangent = unit_or_zero(mp_vec3_add(tangent, wedges[last->group].tangent));
        }
        float *out = tangents + 4 * (size_t)at->corner;
        mp_vec3_store(out, tangent);
        out[3] = at->triangle->is_right_handed ? 1.0F : -1.0F;
        last = at;
    }
}

/* Returns the link to the bucket's wedge that has this one's key, or else the bucket's end. */
static uint32_t *find_alike(fan *around, const wedge *at)
{
    uint32_t *link = around->buckets + (at->own.hash & around->mask);
    while (*link != NONE && !same_key(&around->wedges[*link].own, &at->own)) {
        link = &around->wedges[*link].in_bucket;
    }
    return link;
}

/* Returns the corner whose tangent a collapsed triangle's wedge takes, which may be its own: one in
 * the sound half of its quad, or else the first that is like it. */
static uint32_t lending_corner(fan *around, const mp_tangent_plan *plan, const wedge *at)
{
    uint32_t face = at->triangle->face;
    const mp_tangent_triangle *halves = plan->triangles + mp_mesh_first_triangle(plan->mesh, face);
    if (is_quad(plan->mesh, face) && halves[0].is_collapsed != halves[1].is_collapsed) {
        const uint32_t *corners = halves[halves[0].is_collapsed].corners;
        for (size_t i = 0; i < 3; i++) {
            if (fan_at(plan, corners[i]) == fan_at(plan, at->corner)) {
                return corners[i];
            }
        }
    }
    uint32_t alike = *find_alike(around, at);
    return alike == NONE ? at->corner : around->wedges[alike].corner;
}

static void write_collapsed(float *tangents, const mp_tangent_plan *plan, fan *around)
{
    empty_buckets(around);
    for (uint32_t i = 0; i < around->count; i++) {
        wedge *at = around->wedges + i;
        uint32_t *link = find_alike(around, at);
        if (*link == NONE && !at->triangle->is_collapsed) {
            *link = i;
            at->in_bucket = NONE;
        }
    }
    for (const wedge *at = around->wedges; at < around->wedges + around->count; at++) {
        if (at->triangle->is_collapsed) {
            size_t from = lending_corner(around, plan, at);
            memmove(tangents + 4 * (size_t)at->corner, tangents + 4 * from, 4 * sizeof *tangents);
        }
    }
}

mp_status mp_tangents_fill(float *tangents, const mp_tangent_plan *plan, size_t first, size_t end)
{
    fan around = {0};
    for (size_t index = first; index < end && index < plan->fan_count; index++) {
        if (!load_fan(&around, plan, index)) {
            free_fan(&around);
            return MP_OUT_OF_MEMORY;
        }
        bool has_collapsed = false;
        for (uint32_t i = 0; i < around.count; i++) {
            const wedge *at = around.wedges + i;
            has_collapsed |= at->triangle->is_collapsed;
            if (at->group == NONE && at->triangle->has_direction) {
                gather_group(around.wedges, plan->mesh, i);
            }
        }
        write_groups(tangents, plan->mesh, &around);
        if (has_collapsed) {
            write_collapsed(tangents, plan, &around);
        }
    }
    free_fan(&around);
    return MP_OK;
}
