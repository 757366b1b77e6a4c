/* Each face is listed in the blocks that it reaches, and compared with the faces already there. */
#include "base/overlaps.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/weld.h"

enum {
    MAX_CORNERS = 8,      /* no block has a face with more */
    MAX_NEIGHBOURS = 128, /* that a face is compared with in one block */
    MAX_CELLS = 4096,     /* that one face is listed in */
    CELLS_PER_FACE = 8,   /* on average, beyond SPARE_CELLS */
    SPARE_CELLS = 1 << 20,
    SLANTED = 3 /* in place of the axis that a face looks along */
};

#define MARGIN 0.01 /* of a block: a face that only touches the next one is not listed there */

typedef struct {
    uint32_t mesh, face;
} face_id;

typedef struct {
    uint32_t hash, previous; /* the index + 1 of the entry before it in its list, or 0 */
    face_id id;
} entry;

typedef struct {
    size_t below, above;
} stacked_pair;

typedef struct {
    mp_vec3 points[MAX_CORNERS], normal;
    size_t count; /* of points; 0 until it is loaded */
    double area;
} polygon;

typedef struct {
    const mp_world_mesh *meshes;
    size_t *faces_before;
    uint8_t *levels, *has_twin;
    double block, tolerance, origin[3];
    uint32_t *lists; /* for each hash & mask, the index + 1 of the last entry, or 0 */
    size_t mask, cells_left, pairs_left;
    mp_buffer entries, pairs;
} finder;

static void load(polygon *out, const finder *f, face_id id)
{
    const mp_mesh *mesh = f->meshes[id.mesh].mesh;
    size_t first = mesh->face_starts[id.face];
    mp_vec3 sum = {0, 0, 0};
    out->count = mesh->face_starts[id.face + 1] - first;
    for (size_t i = 0; i < out->count; i++) {
        out->points[i] = mp_mesh_corner_position(mesh, first + i);
        if (i > 1) {
            mp_vec3 from = mp_vec3_subtract(out->points[i - 1], out->points[0]);
            mp_vec3 to = mp_vec3_subtract(out->points[i], out->points[0]);
            sum = mp_vec3_add(sum, mp_vec3_cross(from, to));
        }
    }
    out->area = mp_vec3_length(sum) / 2;
    out->normal = mp_vec3_unit(sum, (mp_vec3){0, 0, 0});
}

/* Whether all of `b` lies outside one edge of `a`. */
static bool is_outside(const polygon *a, const polygon *b, double tolerance)
{
    for (size_t i = 0; i < a->count; i++) {
        mp_vec3 edge = mp_vec3_subtract(a->points[(i + 1) % a->count], a->points[i]);
        mp_vec3 inward = mp_vec3_cross(a->normal, edge);
        double least = tolerance * mp_vec3_length(inward);
        bool reaches_in = least == 0;
        for (size_t k = 0; !reaches_in && k < b->count; k++) {
            reaches_in = mp_vec3_dot(inward, mp_vec3_subtract(b->points[k], a->points[i])) > least;
        }
        if (!reaches_in) {
            return true;
        }
    }
    return false;
}

static bool overlap(const polygon *a, const polygon *b, double tolerance)
{
    for (size_t i = 0; i < b->count; i++) {
        mp_vec3 apart = mp_vec3_subtract(b->points[i], a->points[0]);
        if (fabs(mp_vec3_dot(a->normal, apart)) > tolerance) {
            return false;
        }
    }
    return a->area > 0 && b->area > 0 && !is_outside(a, b, tolerance) &&
           !is_outside(b, a, tolerance);
}

static int32_t material_of(const finder *f, face_id id)
{
    const mp_world_mesh *owner = f->meshes + id.mesh;
    return owner->slot_materials[mp_mesh_slot(owner->mesh, id.face)];
}

/* Of two faces back to back the smaller moves. Of equals, the one that looks along +X, +Y or +Z
 * does, as MCprep's Mesh Swap lets a block's side stray farther that way. */
static void compare(finder *f, face_id id, const polygon *own, face_id earlier_id)
{
    polygon earlier;
    load(&earlier, f, earlier_id);
    if (!overlap(own, &earlier, f->tolerance)) {
        return;
    }
    stacked_pair pair = {f->faces_before[earlier_id.mesh] + earlier_id.face,
                         f->faces_before[id.mesh] + id.face};
    if (mp_vec3_dot(own->normal, earlier.normal) > 0) {
        if (f->pairs_left) {
            f->pairs_left--;
            mp_buffer_append(&f->pairs, &pair, sizeof pair);
        }
        return;
    }
    bool is_equal = fabs(own->area - earlier.area) < 1e-3 * own->area;
    bool moves =
        is_equal ? mp_vec3_dot(own->normal, (mp_vec3){1, 2, 4}) > 0 : own->area < earlier.area;
    f->levels[moves ? pair.above : pair.below] = 1;
    if (is_equal && material_of(f, id) == material_of(f, earlier_id)) {
        f->has_twin[pair.above] = f->has_twin[pair.below] = 1;
    }
}

static void add_to_cell(finder *f, face_id id, polygon *own, const uint32_t cell[4])
{
    uint32_t hash = mp_welder_hash(cell, 4), *list = f->lists + (hash & f->mask);
    entry *added = (void *)mp_buffer_reserve(&f->entries, sizeof *added);
    if (!added) {
        return;
    }
    const entry *entries = (const void *)f->entries.data;
    for (uint32_t at = *list, seen = 0; at && seen < MAX_NEIGHBOURS; seen++) {
        const entry *other = entries + at - 1;
        if (other->hash == hash && (other->id.face != id.face || other->id.mesh != id.mesh)) {
            if (!own->count) {
                load(own, f, id);
            }
            compare(f, id, own, other->id);
        }
        at = other->previous;
    }
    *added = (entry){hash, *list, id};
    f->entries.size += sizeof *added;
    *list = (uint32_t)(f->entries.size / sizeof *added);
}

static inline void face_bounds(double low[3], double high[3], const mp_mesh *mesh, size_t face)
{
    mp_bounds box = mp_bounds_empty();
    for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
        box = mp_bounds_with(box, mp_mesh_corner_position(mesh, corner));
    }
    memcpy(low, (const double[]){box.low.x, box.low.y, box.low.z}, 3 * sizeof *low);
    memcpy(high, (const double[]){box.high.x, box.high.y, box.high.z}, 3 * sizeof *high);
}

/* Returns the cell that holds a coordinate in blocks. Cells count from far below the origin. */
static inline uint32_t cell_at(double blocks)
{
    return fabs(blocks) < 1e9 ? (uint32_t)(blocks + 1e9) : 0;
}

static void add_face(finder *f, face_id id)
{
    double low[3], high[3], cells = 1, per_block = 1 / f->block;
    uint32_t first[3], last[3], axis = SLANTED;
    face_bounds(low, high, f->meshes[id.mesh].mesh, id.face);
    for (uint32_t i = 0; i < 3; i++) {
        first[i] = cell_at((low[i] - f->origin[i]) * per_block + MARGIN);
        last[i] = cell_at((high[i] - f->origin[i]) * per_block - MARGIN);
        last[i] = last[i] < first[i] ? first[i] : last[i];
        cells *= last[i] - first[i] + 1;
        axis = high[i] - low[i] <= f->tolerance ? i : axis;
    }
    if (cells > (double)MAX_CELLS || cells - 1 > (double)f->cells_left) {
        memcpy(last, first, sizeof last);
    } else {
        f->cells_left -= (size_t)cells - 1;
    }
    polygon own;
    own.count = 0;
    for (uint32_t x = first[0]; x <= last[0]; x++) {
        for (uint32_t y = first[1]; y <= last[1]; y++) {
            for (uint32_t z = first[2]; z <= last[2]; z++) {
                add_to_cell(f, id, &own, (const uint32_t[]){x, y, z, axis});
            }
        }
    }
}

/* Lines the cells up with the first whole side of a block. Any other origin only costs time. */
static void find_origin(finder *f, size_t mesh_count)
{
    for (size_t i = 0; i < mesh_count; i++) {
        for (size_t face = 0; face < f->meshes[i].mesh->face_count; face++) {
            double high[3];
            int whole = 0, flat = 0;
            face_bounds(f->origin, high, f->meshes[i].mesh, face);
            for (int axis = 0; axis < 3; axis++) {
                whole += fabs(high[axis] - f->origin[axis] - f->block) <= f->tolerance;
                flat += high[axis] == f->origin[axis];
            }
            if (whole == 2 && flat == 1) {
                return;
            }
        }
    }
}

static void add_faces_of_order(finder *f, uint32_t index, int32_t order)
{
    const mp_mesh *mesh = f->meshes[index].mesh;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        if (f->meshes[index].slot_orders[mp_mesh_slot(mesh, face)] == order &&
            mesh->face_starts[face + 1] - mesh->face_starts[face] <= MAX_CORNERS) {
            add_face(f, (face_id){index, face});
        }
    }
}

/* The pairs are in drawing order, so a face has its last level before any is put on top of it. */
static void stack_pairs(const finder *f)
{
    const stacked_pair *pairs = (const void *)f->pairs.data;
    for (size_t i = 0; i < f->pairs.size / sizeof *pairs; i++) {
        uint8_t below = f->levels[pairs[i].below], *above = f->levels + pairs[i].above;
        if (*above <= below) {
            *above = below < MP_MAX_LEVEL ? (uint8_t)(below + 1) : below;
        }
    }
}

mp_status mp_find_overlaps(uint8_t *levels, uint8_t *has_twin, const mp_world_mesh *meshes,
                           size_t mesh_count, double block, double tolerance)
{
    finder f = {.meshes = meshes,
                .levels = levels,
                .has_twin = has_twin,
                .block = block,
                .tolerance = tolerance};
    f.faces_before = mp_allocate(mesh_count, sizeof *f.faces_before);
    size_t total = 0, list_count = 1 << 12;
    for (size_t i = 0; f.faces_before && i < mesh_count; i++) {
        f.faces_before[i] = total;
        total += meshes[i].mesh->face_count;
    }
    while (list_count < 2 * total) {
        list_count *= 2;
    }
    f.lists = mp_allocate_zeroed(list_count, sizeof *f.lists);
    f.mask = list_count - 1;
    f.cells_left = f.pairs_left = CELLS_PER_FACE * total + SPARE_CELLS;
    bool ok = f.faces_before && f.lists && mp_buffer_reserve(&f.entries, total * sizeof(entry));
    if (ok) {
        memset(levels, 0, total);
        memset(has_twin, 0, total);
        find_origin(&f, mesh_count);
        for (int32_t order = 0; order < MP_DRAW_ORDERS; order++) {
            for (uint32_t i = 0; i < mesh_count; i++) {
                add_faces_of_order(&f, i, order);
            }
        }
        stack_pairs(&f);
        ok = mp_buffer_status(&f.entries) == MP_OK && mp_buffer_status(&f.pairs) == MP_OK;
    }
    free(f.faces_before);
    free(f.lists);
    mp_buffer_free(&f.entries);
    mp_buffer_free(&f.pairs);
    return ok ? MP_OK : MP_OUT_OF_MEMORY;
}
