/* Finds what stands still in the wind: floors, pots, rocks, and what lies on them. */
#include "foliage/plant.h"

#include "base/memory.h"

/* Shares of the plant's height. */
static const double GROUNDED = 0.08;    /* what starts lower lies on the ground */
static const double LITTER = 0.12;      /* what ends lower may be a pebble or a root */
static const double TALLEST_ROCK = 0.6; /* a taller lump is the body of the plant */
static const double TALLEST_POT = 0.9;  /* unless it is wide at the top */

static bool covers(const mp_bounds *box, mp_vec3 point)
{
    return point.x >= box->low.x && point.x <= box->high.x && point.y >= box->low.y &&
           point.y <= box->high.y;
}

static double top_share(const mp_plant *p, double top)
{
    return (top - p->bounds.low.z) / p->height;
}

/* Whether the part lies flat under most of the others, or under most of their area. */
static bool is_floor(const mp_plant *p, const mp_part *part)
{
    const mp_bounds *box = mp_part_bounds(part);
    double above = 0, all = 0;
    for (const mp_part *other = p->parts; other < p->parts + p->count; other++) {
        const mp_bounds *own = mp_part_bounds(other);
        if (other == part) {
            continue;
        }
        if (covers(box, other->center) && own->low.z < box->low.z - 0.25 * mp_part_height(other)) {
            return false; /* a flat crown or a leaf, on its stem */
        }
        all += other->area;
        above += covers(box, other->center) && other->center.z > box->low.z ? other->area : 0;
    }
    return above > 0.5 * all;
}

static void mark_floor(const mp_plant *p)
{
    mp_part *widest = NULL;
    for (mp_part *part = p->parts; part < p->parts + p->count; part++) {
        if (part->is_level && (!widest || part->area > widest->area)) {
            widest = part;
        }
    }
    if (widest && is_floor(p, widest)) {
        widest->shape = MP_STILL;
    }
}

typedef struct {
    const mp_plant *plant;
    const mp_part *part;
    mp_vec3 point;
    bool found;
} search;

static double try_crown(void *context, uint32_t index, double reach)
{
    search *s = context;
    const mp_part *crown = s->plant->parts + index, *part = s->part;
    bool is_wider = crown->width > 1.6 * part->width && crown->center.z > part->center.z;
    bool is_alike = fabs(crown->area - part->area) < 0.2 * part->area &&
                    fabs(crown->width - part->width) < 0.2 * part->width &&
                    crown->center.z > s->point.z && mp_part_height(part) > 0.9 * part->width;
    s->found = s->found || ((is_wider || is_alike) && covers(mp_part_bounds(crown), s->point));
    return reach;
}

/* Whether the lump is a short trunk, whose top is in a much wider crown or in the next segment. */
static bool is_stub(const mp_plant *p, const mp_part_set *lumps, const mp_part *part)
{
    search s = {p, part, part->center, false};
    s.point.z = mp_part_bounds(part)->high.z;
    mp_part_set_visit(lumps, p, s.point, 0.02 * p->height, MP_MAX_NEIGHBORS, try_crown, &s);
    return s.found && mp_part_height(part) > 0.6 * part->width;
}

static bool is_pot_or_rock(const mp_plant *p, const mp_part *part, bool has_slender)
{
    double top = top_share(p, mp_part_bounds(part)->high.z);
    bool flares = mp_part_section(part, 0.93).radius > 1.05 * mp_part_section(part, 0.07).radius &&
                  mp_part_section(part, 0.97).radius > 0.75 * mp_part_section(part, 0.5).radius;
    return flares ? top < TALLEST_POT : has_slender && top < TALLEST_ROCK;
}

static double try_container(void *context, uint32_t index, double reach)
{
    search *s = context;
    const mp_part *pot = s->plant->parts + index;
    const mp_bounds *own = mp_part_bounds(s->part), *box = mp_part_bounds(pot);
    double rim = box->high.z + 0.15 * mp_part_height(pot);
    s->found = s->found || (own->high.z <= rim && covers(box, s->part->center) &&
                            (s->part->shape == MP_LUMP || s->part->is_level));
    return reach;
}

/* Marks the soil, pebbles and rims that lie in a still part. */
static mp_status mark_contents(const mp_plant *p)
{
    mp_part_set pots;
    mp_status status = mp_part_set_make(&pots, p, 1U << MP_STILL);
    for (mp_part *part = p->parts; status == MP_OK && part < p->parts + p->count; part++) {
        search s = {p, part, part->center, false};
        mp_part_set_visit(&pots, p, s.point, 0.02 * p->height, MP_MAX_NEIGHBORS, try_container, &s);
        if (s.found && top_share(p, mp_part_bounds(part)->high.z) < TALLEST_POT) {
            part->shape = MP_STILL;
        }
    }
    mp_part_set_free(&pots);
    return status;
}

mp_status mp_find_still_parts(mp_plant *p)
{
    mark_floor(p);
    double ground = INFINITY;
    bool has_slender = false; /* without any, the lumps are a bush */
    for (const mp_part *part = p->parts; part < p->parts + p->count; part++) {
        ground = part->shape == MP_STILL ? ground : fmin(ground, mp_part_bounds(part)->low.z);
        has_slender = has_slender || part->shape == MP_WOOD || part->shape == MP_SHEET;
    }
    mp_part_set lumps;
    mp_status status = mp_part_set_make(&lumps, p, 1U << MP_LUMP);
    for (int round = 0; round < 2; round++) { /* stubs first, since they are slender too */
        for (size_t i = 0; status == MP_OK && i < lumps.count; i++) {
            mp_part *part = p->parts + lumps.parts[i];
            double lift = mp_part_bounds(part)->low.z - ground;
            if (part->shape != MP_LUMP || lift > GROUNDED * p->height ||
                lift > 2 * mp_part_height(part)) {
                continue;
            }
            if (round == 0 && is_stub(p, &lumps, part)) {
                part->shape = MP_WOOD;
                has_slender = true;
            } else if (round == 1 && is_pot_or_rock(p, part, has_slender)) {
                part->shape = MP_STILL;
            }
        }
    }
    mp_part_set_free(&lumps);
    return status == MP_OK ? mark_contents(p) : status;
}

typedef struct {
    const mp_plant *plant;
    mp_vec3 point;
    double height;
} ground_search;

static double try_ground(void *context, uint32_t index, double reach)
{
    ground_search *s = context;
    const mp_part *part = s->plant->parts + index;
    const mp_bounds *box = mp_part_bounds(part);
    mp_nearest nearest;
    if (mp_surface_nearest(&nearest, &part->surface, s->point, INFINITY, NULL)) {
        bool is_sunk = covers(box, s->point) &&
                       (part->is_level ? nearest.offset.z > 0 : s->point.z <= box->high.z);
        s->height = fmin(s->height, is_sunk ? 0 : nearest.distance);
    }
    return reach;
}

double mp_height_over_still(const mp_plant *plant, mp_vec3 point, double reach)
{
    ground_search s = {plant, point, INFINITY};
    mp_part_set_visit(&plant->still, plant, point, reach, MP_MAX_NEIGHBORS, try_ground, &s);
    return s.height;
}

static bool is_litter(const mp_plant *p, const mp_part *part)
{
    bool rises = part->shape == MP_WOOD && mp_vec3_unit(part->base->axis, part->base->axis).z > 0.3;
    return part->shape != MP_SHEET && (!rises || part->center.z < p->ground) &&
           mp_part_bounds(part)->high.z < p->ground + LITTER * p->height;
}

mp_status mp_find_litter(const mp_plant *p)
{
    bool *is_alive = mp_allocate_zeroed(p->count, sizeof *is_alive); /* or carries what is */
    if (!is_alive) {
        return MP_OUT_OF_MEMORY;
    }
    const int32_t *parents = p->out->parents;
    bool has_stem = false;
    for (size_t i = 0; i < p->count; i++) {
        const mp_part *part = p->parts + i;
        bool is_root = parents[i] == MP_NO_PART;
        has_stem = has_stem || (is_root && (part->shape == MP_WOOD || part->shape == MP_SHEET));
        if (!is_litter(p, part) && !(is_root && part->shape == MP_LUMP)) {
            for (int32_t at = (int32_t)i; at != MP_NO_PART && !is_alive[at]; at = parents[at]) {
                is_alive[at] = true;
            }
        }
    }
    for (size_t i = 0; i < p->count && has_stem; i++) {
        if (!is_alive[i]) {
            p->parts[i].shape = MP_STILL;
        }
    }
    free(is_alive);
    return MP_OK;
}
