/* Rigs plants that are all sheets. In a meadow each stands on the ground. In a bush the cards are
 * heaped up with no wood between them, so one of them does the work of a trunk. */
#include "foliage/plant.h"

#include "foliage/groups.h"

static const double MEADOW = 0.15; /* the largest share of raised sheets in one */

typedef struct {
    const mp_plant *plant;
    uint32_t index;
} search;

static mp_vec3 lowest_point(const mp_part *part)
{
    mp_vec3 lowest = part->ends->point;
    for (size_t i = 1; i < part->end_count && i < MP_SIDE_ENDS; i++) {
        lowest = part->ends[i].point.z < lowest.z ? part->ends[i].point : lowest;
    }
    return lowest;
}

static double try_below(void *context, uint32_t index, double reach)
{
    const search *s = context;
    const mp_part *part = s->plant->parts + s->index;
    mp_vec3 way = mp_vec3_subtract(lowest_point(part), lowest_point(s->plant->parts + index));
    if (way.z > 0.2 * part->length + 0.5 * sqrt(way.x * way.x + way.y * way.y)) {
        s->plant->is_raised[s->index] = true;
    }
    mp_groups_join(s->plant->clumps, s->index, index);
    return reach;
}

void mp_survey_sheets(mp_plant *p)
{
    if (p->solids.count || p->cursor) {
        return;
    }
    size_t raised = 0;
    for (size_t i = 0; i < p->sheets.count; i++) {
        search s = {p, p->sheets.parts[i]};
        const mp_part *part = p->parts + s.index;
        mp_vec3 below = lowest_point(part);
        below.z -= part->length / 2;
        mp_part_set_visit(&p->sheets, p, below, 3 * part->length, MP_MAX_NEIGHBORS / 3, try_below,
                          &s);
        raised += p->is_raised[s.index];
    }
    p->is_meadow = (double)raised <= MEADOW * (double)p->sheets.count;
}

typedef struct {
    mp_bounds bounds;
    mp_vec3 center;
    size_t count, loose;
    uint32_t tallest;
    double longest_root;
} bush;

/* Whether the part is a card that hangs on no other. Blades and fronds keep their own feet. */
static bool is_free_card(const mp_plant *p, size_t index)
{
    return !p->is_settled[index] ||
           (p->out->parents[index] == MP_NO_PART && mp_part_is_card(p->parts + index) &&
            p->parts[index].shape == MP_SHEET);
}

static void measure_bushes(bush *bushes, const mp_plant *p)
{
    for (uint32_t i = 0; i < p->count; i++) {
        bush *b = bushes + mp_group_of(p->clumps, i);
        const mp_part *part = p->parts + i;
        if (is_free_card(p, i)) {
            b->bounds =
                mp_bounds_union(b->count ? b->bounds : mp_bounds_empty(), mp_part_bounds(part));
            if (!b->count || mp_part_height(part) > mp_part_height(p->parts + b->tallest)) {
                b->tallest = i;
            }
            b->center = mp_vec3_mix(b->center, part->center, 1 / (double)++b->count);
            b->loose += !p->is_settled[i];
        } else if (p->out->parents[i] == MP_NO_PART) {
            b->longest_root = fmax(b->longest_root, part->length);
        }
    }
}

static bool needs_trunk(const mp_plant *p, const bush *b)
{
    bool has_stalks = b->longest_root > 0.5 * (b->bounds.high.z - p->ground);
    return b->loose && !has_stalks && b->bounds.low.z < p->ground + 0.5 * p->height;
}

/* Returns the side of a card that is nearest to a point. */
static const mp_end *side_towards(const mp_part *part, mp_vec3 point)
{
    const mp_end *best = part->ends;
    for (size_t i = 1; i < part->end_count && i < MP_SIDE_ENDS; i++) {
        if (mp_vec3_distance(part->ends[i].point, point) < mp_vec3_distance(best->point, point)) {
            best = part->ends + i;
        }
    }
    return best;
}

mp_status mp_settle_bushes(const mp_plant *p)
{
    if (p->solids.count || p->cursor) {
        return MP_OK;
    }
    bush *bushes = mp_allocate_zeroed(p->count, sizeof *bushes);
    if (!bushes) {
        return MP_OUT_OF_MEMORY;
    }
    measure_bushes(bushes, p);
    for (uint32_t i = 0; i < p->count; i++) {
        const bush *b = bushes + mp_group_of(p->clumps, i);
        if (is_free_card(p, i) && needs_trunk(p, b)) {
            mp_part *part = p->parts + i;
            mp_end foot = {.point = {b->center.x, b->center.y, b->bounds.low.z}, .axis = {0, 0, 1}};
            /* The whole bush is grounded, so each card can join the ground's group at once. */
            mp_plant_settle(p, i, MP_NO_PART, side_towards(part, foot.point));
            part->start = i == b->tallest ? foot : part->start;
            p->out->parents[i] = i == b->tallest ? MP_NO_PART : (int32_t)b->tallest;
            p->out->runners_up[i] = MP_NO_PART;
            part->is_trunk_card = i == b->tallest;
            part->floats = !part->is_trunk_card;
        }
    }
    free(bushes);
    return MP_OK;
}
