/* Judges a UV set by probes: points spread evenly over the surface, whose UVs no other face may
 * cover. Unlike a raster, they also find faces that are stacked within one texel. */
#include "unwrap/unwrap.h"

#include "base/memory.h"
#include "unwrap/plane.h"

enum { PROBES = 4096, MAX_FAULTS = 4, LEAF_SIZE = 8, MAX_DEPTH = 48 };

/* A triangle has no UV area if its share of the square is this much below that of the surface. */
static const double LEAST_DENSITY = 1e-4;

typedef struct {
    mp_vec2 uv;
    size_t face;
    bool is_covered;
} probe;

/* A node of a tree of boxes. Its first child follows it, and `end` is the node after its last. */
typedef struct {
    mp_rect box;
    size_t first, count, end;
} node;

typedef struct {
    probe probes[PROBES];
    node nodes[2 * PROBES];
    size_t probe_count, node_count, faults;
} survey;

typedef struct {
    mp_vec2 a, b, c;
} uv_triangle;

static double surface_area(const mp_mesh *mesh, mp_triangle triangle)
{
    mp_vec3 a = mp_mesh_corner_position(mesh, triangle.corners[0]);
    mp_vec3 ab = mp_vec3_subtract(mp_mesh_corner_position(mesh, triangle.corners[1]), a);
    mp_vec3 ac = mp_vec3_subtract(mp_mesh_corner_position(mesh, triangle.corners[2]), a);
    return mp_vec3_length(mp_vec3_cross(ab, ac)) / 2;
}

/* Returns a triangle's UVs, anticlockwise. */
static uv_triangle uvs_of(const mp_mesh *mesh, size_t face, mp_triangle triangle)
{
    const mp_attribute *set = mesh->uv_sets;
    mp_vec2 p[3];
    for (int i = 0; i < 3; i++) {
        size_t element = mp_mesh_element(mesh, set->domain, face, triangle.corners[i]);
        p[i] = mp_vec2_at(set->values, element);
    }
    bool is_mirrored = mp_vec2_turn(p[0], p[1], p[2]) < 0;
    return (uv_triangle){p[0], p[is_mirrored ? 2 : 1], p[is_mirrored ? 1 : 2]};
}

/* Returns a point in the triangle. Those of successive numbers spread evenly. */
static mp_vec2 point_within(uv_triangle t, size_t number)
{
    double u = 0.3 + 0.7548776662 * (double)number, v = 0.4 + 0.5698402910 * (double)number;
    u -= floor(u);
    v -= floor(v);
    if (u + v > 1) {
        u = 1 - u;
        v = 1 - v;
    }
    return (mp_vec2){t.a.x + u * (t.b.x - t.a.x) + v * (t.c.x - t.a.x),
                     t.a.y + u * (t.b.y - t.a.y) + v * (t.c.y - t.a.y)};
}

/* Returns the share of the surface before a probe. It is uneven, to miss no regular pattern. */
static double probe_share(size_t number)
{
    double jitter = 0.5 + 0.6180339887 * (double)number;
    return ((double)number + jitter - floor(jitter)) / (double)PROBES;
}

/* Spreads the probes. One on a triangle without UV area counts as a fault at once. */
static void spread_probes(survey *work, const mp_mesh *mesh, double total)
{
    double passed = 0;
    size_t number = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (size_t i = 0; i < mp_face_triangle_count(mesh, face); i++) {
            mp_triangle triangle = mp_face_triangle(mesh, face, i);
            double share = surface_area(mesh, triangle) / total;
            passed += share;
            for (; number < PROBES && probe_share(number) < passed; number++) {
                uv_triangle t = uvs_of(mesh, face, triangle);
                if (mp_vec2_turn(t.a, t.b, t.c) / 2 > LEAST_DENSITY * share) {
                    work->probes[work->probe_count++] =
                        (probe){point_within(t, number), face, false};
                } else {
                    work->faults++;
                }
            }
        }
    }
}

static void build_tree(survey *work, size_t first, size_t count, int depth)
{
    probe *probes = work->probes + first;
    mp_rect box = mp_rect_empty();
    for (size_t i = 0; i < count; i++) {
        box = mp_rect_with(box, probes[i].uv);
    }
    mp_vec2 size = mp_rect_size(box), middle = {box.low.x + size.x / 2, box.low.y + size.y / 2};
    size_t index = work->node_count++, below = 0;
    bool is_leaf = count <= LEAF_SIZE || depth == MAX_DEPTH;
    for (size_t i = 0; !is_leaf && i < count; i++) {
        probe moved = probes[i];
        if (size.x > size.y ? moved.uv.x < middle.x : moved.uv.y < middle.y) {
            probes[i] = probes[below];
            probes[below++] = moved;
        }
    }
    if (below > 0 && below < count) {
        build_tree(work, first, below, depth + 1);
        build_tree(work, first + below, count - below, depth + 1);
        count = 0;
    }
    work->nodes[index] = (node){box, first, count, work->node_count};
}

/* Whether some of the box is to the left of the line from a to b. */
static inline bool reaches_left(mp_rect box, mp_vec2 a, mp_vec2 b)
{
    mp_vec2 corner = {b.y > a.y ? box.low.x : box.high.x, b.x > a.x ? box.high.y : box.low.y};
    return mp_vec2_turn(a, b, corner) > 0;
}

static inline bool touches(uv_triangle t, mp_rect bounds, mp_rect box)
{
    return box.low.x < bounds.high.x && box.high.x > bounds.low.x && box.low.y < bounds.high.y &&
           box.high.y > bounds.low.y && reaches_left(box, t.a, t.b) &&
           reaches_left(box, t.b, t.c) && reaches_left(box, t.c, t.a);
}

/* Counts the probes of other faces that the triangle is the first to cover. */
static void cover_probes(survey *work, size_t face, uv_triangle t)
{
    mp_rect bounds = mp_rect_with(mp_rect_with((mp_rect){t.a, t.a}, t.b), t.c);
    for (size_t index = 0; index < work->node_count;) {
        const node *at = work->nodes + index;
        bool is_near = touches(t, bounds, at->box);
        for (size_t i = 0; is_near && i < at->count; i++) {
            probe *p = work->probes + at->first + i;
            if (p->face != face && !p->is_covered && touches(t, bounds, (mp_rect){p->uv, p->uv})) {
                p->is_covered = true;
                work->faults++;
            }
        }
        index = is_near ? index + 1 : at->end;
    }
}

mp_status mp_uvs_are_bakeable(bool *bakeable, const mp_mesh *mesh)
{
    survey *work = mp_allocate(1, sizeof *work);
    if (!work) {
        return MP_OUT_OF_MEMORY;
    }
    work->probe_count = work->node_count = work->faults = 0;
    double total = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (size_t i = 0; i < mp_face_triangle_count(mesh, face); i++) {
            total += surface_area(mesh, mp_face_triangle(mesh, face, i));
        }
    }
    if (total > 0) {
        spread_probes(work, mesh, total);
        build_tree(work, 0, work->probe_count, 0);
    }
    for (size_t face = 0; face < mesh->face_count && work->faults <= MAX_FAULTS; face++) {
        for (size_t i = 0; i < mp_face_triangle_count(mesh, face); i++) {
            cover_probes(work, face, uvs_of(mesh, face, mp_face_triangle(mesh, face, i)));
        }
    }
    *bakeable = work->faults <= MAX_FAULTS;
    free(work);
    return MP_OK;
}
