#include "base/shading.h"

#include "base/memory.h"

#define TOLERANCE 1e-3 /* in radians; four decimals alone are off by up to a tenth of this */
#define FEW 20 /* under one vertex in this many; the faces around them are then under half */
#define FOLDED (-0.999) /* the cosine between two faces that lie back to back */

/* A face's side, by its corners at the edge's lower and higher vertex. */
typedef struct {
    uint32_t face, low, high;
} side;

typedef struct {
    side first;
    uint32_t second_low, second_high;
    uint8_t count; /* of its sides, up to 3 */
    bool is_forward, is_opposed;
} edge_use;

typedef struct {
    mp_shading *out;
    const mp_mesh *mesh;
    const int32_t *corner_edges;
    size_t edge_count;
    size_t custom_count; /* of the normals that keep_if_different has kept */
    float *face_normals;
    bool *is_split; /* for each vertex, whether its corners differ and no edge is sharp there yet */
    edge_use *uses;
} finder;

static inline bool is_zero(mp_vec3 v)
{
    return mp_vec3_dot(v, v) == 0;
}

static inline bool agree(mp_vec3 a, mp_vec3 b)
{
    mp_vec3 difference = mp_vec3_subtract(a, b);
    return mp_vec3_dot(difference, difference) < TOLERANCE * TOLERANCE;
}

static inline mp_vec3 given_normal(const mp_mesh *mesh, size_t face, size_t corner)
{
    size_t element = mp_mesh_element(mesh, mesh->normals.domain, face, corner);
    return mp_vec3_load(mesh->normals.values + 3 * element);
}

static inline mp_vec3 wanted_normal(const finder *f, size_t face, size_t corner)
{
    mp_vec3 given = given_normal(f->mesh, face, corner);
    return is_zero(given) ? mp_vec3_load(f->face_normals + 3 * face) : given;
}

static inline size_t next_corner(const mp_mesh *mesh, size_t face, size_t corner)
{
    return corner + 1 < mesh->face_starts[face + 1] ? corner + 1 : mesh->face_starts[face];
}

/* Returns the face's normal, or `fallback` if the face has no area. */
static inline mp_vec3 face_normal(const mp_mesh *mesh, size_t face, mp_vec3 fallback)
{
    size_t first = mesh->face_starts[face];
    mp_vec3 origin = mp_mesh_corner_position(mesh, first);
    mp_vec3 previous = mp_vec3_subtract(mp_mesh_corner_position(mesh, first + 1), origin);
    mp_vec3 sum = {0};
    for (size_t corner = first + 2; corner < mesh->face_starts[face + 1]; corner++) {
        mp_vec3 next = mp_vec3_subtract(mp_mesh_corner_position(mesh, corner), origin);
        sum = mp_vec3_add(sum, mp_vec3_cross(previous, next));
        previous = next;
    }
    return mp_vec3_unit(sum, fallback);
}

static bool is_flat(const mp_mesh *mesh)
{
    for (size_t face = 0; face < mesh->face_count; face++) {
        mp_vec3 normal = face_normal(mesh, face, (mp_vec3){0});
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            mp_vec3 given = given_normal(mesh, face, at);
            if (!agree(given, normal) && !is_zero(given) && !is_zero(normal)) {
                return false;
            }
        }
    }
    return true;
}

/* Puts each vertex's first normal in custom_normals, and fills in face_normals and is_split.
 * Returns whether any vertex is split. */
static bool collect_by_vertex(const finder *f)
{
    const mp_mesh *mesh = f->mesh;
    bool any = false;
    for (size_t face = 0; face < mesh->face_count; face++) {
        /* Blender points a face without area upwards. */
        mp_vec3_store(f->face_normals + 3 * face, face_normal(mesh, face, (mp_vec3){0, 0, 1}));
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            size_t vertex = (size_t)mesh->corner_vertices[at];
            float *first = f->out->custom_normals + 3 * vertex;
            mp_vec3 wanted = wanted_normal(f, face, at);
            if (is_zero(mp_vec3_load(first))) {
                mp_vec3_store(first, wanted);
            } else if (!agree(wanted, mp_vec3_load(first))) {
                any = f->is_split[vertex] = true;
            }
        }
    }
    return any;
}

/* Approximates acos within 7e-5: Abramowitz and Stegun, Handbook of Mathematical Functions,
 * 4.4.45. */
static inline double quick_acos(double x)
{
    double a = fabs(x) < 1 ? fabs(x) : 1;
    double angle = sqrt(1 - a) * (1.5707288 + a * (-0.2121144 + a * (0.0742610 - a * 0.0187293)));
    return x < 0 ? 3.141592653589793 - angle : angle;
}

/* Sums the face normals of each group of corners, weighted by angle as Blender does. Returns an
 * array to free, or NULL when memory runs out. */
static float *sum_normals(const finder *f, const int32_t *corner_groups, size_t group_count)
{
    const mp_mesh *mesh = f->mesh;
    const mp_vec3 zero = {0};
    float *sums = mp_allocate_zeroed(group_count, 3 * sizeof *sums);
    for (size_t face = 0; sums && face < mesh->face_count; face++) {
        size_t first = mesh->face_starts[face];
        size_t last = mesh->face_starts[face + 1] - 1;
        mp_vec3 normal = mp_vec3_load(f->face_normals + 3 * face);
        mp_vec3 here = mp_mesh_corner_position(mesh, first);
        mp_vec3 closing =
            mp_vec3_unit(mp_vec3_subtract(here, mp_mesh_corner_position(mesh, last)), zero);
        mp_vec3 in = closing;
        for (size_t corner = first; corner <= last; corner++) {
            mp_vec3 next = mp_mesh_corner_position(mesh, corner < last ? corner + 1 : first);
            mp_vec3 out =
                corner < last ? mp_vec3_unit(mp_vec3_subtract(next, here), zero) : closing;
            float *sum = sums + 3 * (size_t)corner_groups[corner];
            double angle = quick_acos(-mp_vec3_dot(in, out));
            mp_vec3_store(sum, mp_vec3_step(mp_vec3_load(sum), normal, angle));
            in = out;
            here = next;
        }
    }
    return sums;
}

/* Sets a custom normal: to `wanted` if the sum points elsewhere, and otherwise to zero. */
static inline void keep_if_different(finder *f, size_t element, mp_vec3 wanted, const float *sum)
{
    bool differs =
        !is_zero(wanted) && !agree(wanted, mp_vec3_unit(mp_vec3_load(sum), (mp_vec3){0}));
    mp_vec3_store(f->out->custom_normals + 3 * element, differs ? wanted : (mp_vec3){0});
    f->custom_count += differs;
}

/* Marks an edge as sharp. `ends` is any side along it. */
static void mark_sharp(const finder *f, size_t edge, side ends)
{
    f->out->sharp_edges[edge] = true;
    f->is_split[f->mesh->corner_vertices[ends.low]] = false;
    f->is_split[f->mesh->corner_vertices[ends.high]] = false;
}

/* Whether the normals jump between two sides of an edge, or their faces lie back to back. The
 * normals of such faces cancel out, and Blender stores a custom normal relative to their sum. */
static bool needs_sharp_edge(const finder *f, side a, side b)
{
    return !agree(wanted_normal(f, a.face, a.low), wanted_normal(f, b.face, b.low)) ||
           !agree(wanted_normal(f, a.face, a.high), wanted_normal(f, b.face, b.high)) ||
           mp_vec3_dot(mp_vec3_load(f->face_normals + 3 * (size_t)a.face),
                       mp_vec3_load(f->face_normals + 3 * (size_t)b.face)) < FOLDED;
}

static void add_side(const finder *f, uint32_t face, uint32_t corner)
{
    uint32_t next = (uint32_t)next_corner(f->mesh, face, corner);
    bool is_forward = f->mesh->corner_vertices[corner] < f->mesh->corner_vertices[next];
    side own = {face, is_forward ? corner : next, is_forward ? next : corner};
    size_t edge = (size_t)f->corner_edges[corner];
    edge_use *use = f->uses + edge;
    if (!use->count) {
        *use = (edge_use){.first = own, .count = 1, .is_forward = is_forward};
        return;
    }
    use->second_low = own.low;
    use->second_high = own.high;
    use->is_opposed = is_forward != use->is_forward;
    use->count = use->count == 1 ? 2 : 3;
    if (needs_sharp_edge(f, use->first, own)) {
        mark_sharp(f, edge, own);
    }
}

/* Fills in `uses`, and marks the edges across which the normals jump. */
static mp_status find_sharp_edges(finder *f)
{
    const mp_mesh *mesh = f->mesh;
    f->uses = mp_allocate_zeroed(f->edge_count, sizeof *f->uses);
    if (!f->uses) {
        return MP_OUT_OF_MEMORY;
    }
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        for (uint32_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            add_side(f, face, at);
        }
    }
    return MP_OK;
}

/* Whether a fan may cross the edge: it lies between just two faces, which are wound alike. */
static inline bool is_manifold(const edge_use *use)
{
    return use->count == 2 && use->is_opposed;
}

/* Marks an edge at each vertex where surfaces with different normals only touch. Cycles gives a
 * vertex one normal unless a sharp edge ends there. */
static void separate_touching_surfaces(const finder *f, bool on_manifold_edges)
{
    const int32_t *vertices = f->mesh->corner_vertices;
    for (size_t edge = 0; edge < f->edge_count; edge++) {
        const edge_use *use = f->uses + edge;
        if (use->count && is_manifold(use) == on_manifold_edges &&
            (f->is_split[vertices[use->first.low]] || f->is_split[vertices[use->first.high]])) {
            mark_sharp(f, edge, use->first);
        }
    }
}

static int32_t fan_of(int32_t *fans, int32_t corner)
{
    while (fans[corner] != corner) {
        fans[corner] = fans[fans[corner]];
        corner = fans[corner];
    }
    return corner;
}

static void join_fans(int32_t *fans, uint32_t a, uint32_t b)
{
    int32_t first = fan_of(fans, (int32_t)a);
    int32_t second = fan_of(fans, (int32_t)b);
    fans[first > second ? first : second] = first > second ? second : first;
}

/* Gives each corner the lowest corner of its fan. */
static void find_fans(int32_t *fans, const finder *f)
{
    for (size_t corner = 0; corner < f->mesh->corner_count; corner++) {
        fans[corner] = (int32_t)corner;
    }
    for (size_t edge = 0; edge < f->edge_count; edge++) {
        const edge_use *use = f->uses + edge;
        if (is_manifold(use) && !f->out->sharp_edges[edge]) {
            join_fans(fans, use->first.low, use->second_low);
            join_fans(fans, use->first.high, use->second_high);
        }
    }
    for (size_t corner = 0; corner < f->mesh->corner_count; corner++) {
        fans[corner] = fans[fans[corner]];
    }
}

/* Finds the patch: the faces that share a vertex with a corner that has a custom normal. */
static mp_status find_patch(const finder *f)
{
    const mp_mesh *mesh = f->mesh;
    bool *is_custom = mp_allocate_zeroed(mesh->vertex_count, sizeof *is_custom);
    if (!is_custom) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t at = 0; at < mesh->corner_count; at++) {
        if (!is_zero(mp_vec3_load(f->out->custom_normals + 3 * at))) {
            is_custom[mesh->corner_vertices[at]] = true;
        }
    }
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            f->out->in_patch[face] |= is_custom[mesh->corner_vertices[at]];
        }
    }
    free(is_custom);
    return MP_OK;
}

/* Marks the sharp edges, and keeps the normals that differ from those of their fans. */
static mp_status shade_by_corner(finder *f)
{
    f->custom_count = 0;
    const mp_mesh *mesh = f->mesh;
    int32_t *fans = mp_allocate_zeroed(mesh->corner_count, sizeof *fans);
    float *sums = NULL;
    if (fans && find_sharp_edges(f) == MP_OK) {
        separate_touching_surfaces(f, false); /* first where it changes no fan */
        separate_touching_surfaces(f, true);
        find_fans(fans, f);
        sums = sum_normals(f, fans, mesh->corner_count);
    }
    mp_status status = sums ? MP_OK : MP_OUT_OF_MEMORY;
    for (size_t face = 0; sums && face < mesh->face_count; face++) {
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            keep_if_different(f, at, wanted_normal(f, face, at), sums + 3 * (size_t)fans[at]);
        }
    }
    f->out->domain = MP_PER_CORNER;
    free(fans);
    free(sums);
    return status == MP_OK && f->custom_count ? find_patch(f) : status;
}

/* Keeps the normals that differ from smooth ones, in a mesh with one normal a vertex. If they are
 * few, they are given by corner after all, as only those can be set on a patch of the mesh. */
static mp_status shade_by_vertex(finder *f)
{
    float *sums = sum_normals(f, f->mesh->corner_vertices, f->mesh->vertex_count);
    if (!sums) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t vertex = 0; vertex < f->mesh->vertex_count; vertex++) {
        mp_vec3 wanted = mp_vec3_load(f->out->custom_normals + 3 * vertex);
        keep_if_different(f, vertex, wanted, sums + 3 * vertex);
    }
    f->out->domain = MP_PER_POINT;
    free(sums);
    if (!f->custom_count) {
        return MP_OK;
    }
    return f->custom_count < f->mesh->vertex_count / FEW ? shade_by_corner(f) : find_sharp_edges(f);
}

mp_status mp_find_shading(mp_shading *shading, const mp_mesh *mesh, const int32_t *corner_edges,
                          size_t edge_count)
{
    if (mesh->corner_count > INT32_MAX ||
        !mp_all_below(corner_edges, mesh->corner_count, edge_count)) {
        return MP_BAD_INDEX;
    }
    shading->has_custom_normals = false;
    shading->is_flat = is_flat(mesh);
    if (shading->is_flat) {
        return MP_OK;
    }
    finder f = {.out = shading,
                .mesh = mesh,
                .corner_edges = corner_edges,
                .edge_count = edge_count,
                .face_normals = mp_allocate_zeroed(mesh->face_count, 3 * sizeof(float)),
                .is_split = mp_allocate_zeroed(mesh->vertex_count, sizeof(bool))};
    mp_status status = MP_OUT_OF_MEMORY;
    if (f.face_normals && f.is_split) {
        status = collect_by_vertex(&f) ? shade_by_corner(&f) : shade_by_vertex(&f);
    }
    shading->has_custom_normals = f.custom_count > 0;
    free(f.face_normals);
    free(f.is_split);
    free(f.uses);
    return status;
}
