#include "foliage/plant.h"

#include "foliage/groups.h"

/* As a share of the plant's height. A smaller shell is a cupped leaf. */
static const double SMALLEST_TIER = 0.2;

mp_status mp_part_set_make(mp_part_set *set, const mp_plant *plant, unsigned shapes)
{
    *set = (mp_part_set){.parts = mp_allocate(plant->count, sizeof *set->parts)};
    mp_bounds *boxes = mp_allocate(plant->count, sizeof *boxes);
    mp_status status = boxes && set->parts ? MP_OK : MP_OUT_OF_MEMORY;
    for (size_t i = 0; i < plant->count && status == MP_OK; i++) {
        const mp_part *part = plant->parts + i;
        if (shapes & (1U << part->shape)) {
            boxes[set->count] = *mp_part_bounds(part);
            set->parts[set->count++] = (uint32_t)i;
            set->longest = fmax(set->longest, mp_part_is_card(part) ? 0 : part->length);
        }
    }
    if (set->count) {
        status = mp_box_tree_build(&set->tree, boxes, set->count);
    }
    free(boxes);
    return status;
}

void mp_part_set_free(mp_part_set *set)
{
    mp_box_tree_free(&set->tree);
    free(set->parts);
}

typedef struct {
    const mp_part_set *set;
    const mp_part *parts;
    mp_vec3 point;
    size_t left;
    mp_box_visitor *visit;
    void *context;
} set_search;

static double visit_member(void *context, uint32_t item, double reach)
{
    set_search *s = context;
    uint32_t part = s->set->parts[item];
    if (s->left &&
        mp_bounds_square_distance(mp_part_bounds(s->parts + part), s->point) <= reach * reach) {
        s->left--;
        reach = s->visit(s->context, part, reach);
    }
    return s->left ? reach : -1;
}

void mp_part_set_visit(const mp_part_set *set, const mp_plant *plant, mp_vec3 point, double reach,
                       size_t most, mp_box_visitor *visit, void *context)
{
    set_search s = {set, plant->parts, point, most, visit, context};
    if (set->count) {
        mp_box_tree_visit(&set->tree, point, reach, visit_member, &s);
    }
}

bool mp_plant_settle(const mp_plant *plant, size_t child, int32_t parent, const mp_end *base)
{
    uint32_t above = parent == MP_NO_PART ? (uint32_t)plant->count : (uint32_t)parent;
    if (plant->is_settled[child] || !mp_groups_join(plant->groups, (uint32_t)child, above)) {
        return false;
    }
    mp_part *part = plant->parts + child;
    part->start = *base;
    part->base = &part->start;
    plant->is_settled[child] = true;
    plant->out->parents[child] = parent;
    return true;
}

bool mp_plant_holds(const mp_plant *plant, size_t part)
{
    return mp_group_of(plant->groups, (uint32_t)part) ==
           mp_group_of(plant->groups, (uint32_t)plant->count);
}

static mp_status make_parts(mp_plant *p, const mp_loose_parts *parts, const mp_mesh *mesh,
                            const mp_affine *to_world)
{
    p->bounds = mp_bounds_empty();
    for (size_t i = 0; i < p->count; i++) {
        mp_status status =
            mp_part_make(p->parts + i, mesh, to_world, parts->faces + parts->starts[i],
                         parts->starts[i + 1] - parts->starts[i]);
        if (status != MP_OK) {
            return status;
        }
        p->bounds = mp_bounds_union(p->bounds, mp_part_bounds(p->parts + i));
        p->out->runners_up[i] = MP_NO_PART;
        p->out->detached[i] = 0;
    }
    p->height = p->bounds.high.z - p->bounds.low.z;
    for (mp_part *part = p->parts; part < p->parts + p->count; part++) {
        if (part->is_shell && part->shape == MP_LUMP && part->width < SMALLEST_TIER * p->height) {
            part->shape = MP_SHEET;
        }
    }
    return MP_OK;
}

static mp_status settle_parts(mp_plant *p)
{
    mp_status status = p->cursor ? MP_OK : mp_find_still_parts(p);
    if (status == MP_OK) {
        status = mp_part_set_make(&p->solids, p, 1U << MP_WOOD | 1U << MP_LUMP);
    }
    status = status == MP_OK ? mp_part_set_make(&p->sheets, p, 1U << MP_SHEET) : status;
    status = status == MP_OK ? mp_part_set_make(&p->still, p, 1U << MP_STILL) : status;
    if (status == MP_OK) {
        mp_survey_sheets(p);
        status = mp_settle_by_ends(p);
    }
    status = status == MP_OK ? mp_settle_bushes(p) : status;
    status = status == MP_OK ? mp_settle_by_surfaces(p) : status;
    return status == MP_OK && !p->cursor ? mp_find_litter(p) : status;
}

mp_status mp_foliage_find(const mp_foliage *out, const mp_loose_parts *parts, const mp_mesh *mesh,
                          const mp_affine *to_world, const mp_vec3 *cursor)
{
    size_t count = parts->count;
    if (count == 0) {
        return MP_OK;
    }
    mp_plant p = {.out = out,
                  .count = count,
                  .parts = mp_allocate_zeroed(count, sizeof *p.parts),
                  .cursor = cursor,
                  .is_raised = mp_allocate_zeroed(count, sizeof *p.is_raised),
                  .clumps = mp_groups_new(count),
                  .is_settled = mp_allocate_zeroed(count, sizeof *p.is_settled),
                  .groups = mp_groups_new(count + 1)};
    mp_status status = MP_OUT_OF_MEMORY;
    if (p.parts && p.is_raised && p.clumps && p.is_settled && p.groups) {
        status = make_parts(&p, parts, mesh, to_world);
    }
    status = status == MP_OK ? settle_parts(&p) : status;
    for (size_t i = 0; p.parts && i < count; i++) {
        if (status == MP_OK) {
            mp_part_matrix(out->matrices[i], p.parts + i, p.parts[i].base);
            bool floats = p.parts[i].floats && p.parts[i].shape == MP_SHEET;
            out->shapes[i] = (uint8_t)(floats ? MP_FLOATING : p.parts[i].shape);
        }
        mp_surface_free(&p.parts[i].surface);
    }
    mp_part_set_free(&p.solids);
    mp_part_set_free(&p.sheets);
    mp_part_set_free(&p.still);
    free(p.groups);
    free(p.is_settled);
    free(p.clumps);
    free(p.is_raised);
    free(p.parts);
    return status;
}
