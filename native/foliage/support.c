/* Settles the parts whose ends tell nothing: crowns and tiers, forked branches, and cards that
 * float. Each takes a parent that the ground holds already, so the rig grows from the ground up. */
#include "foliage/plant.h"

#include "base/memory.h"
#include "foliage/root.h"

enum { MAX_ROUNDS = 6 }; /* of looking for what the loose solids touch */

/* Shares of the plant's size. */
static const double CONTACT = 0.005;    /* surfaces this close touch */
static const double STRAY_SOLID = 0.04; /* across a wider gap, the parent is a guess */
static const double STRAY_CARD = 0.3;   /* crowns of cards often have no twigs */

typedef struct {
    const mp_plant *plant;
    uint32_t child;
    mp_vec3 probe;
    int32_t parent;
    mp_vec3 on_child, on_parent;
    double gap, rank; /* the lowest rank wins */
} search;

static double plant_size(const mp_plant *p)
{
    mp_vec3 size = mp_vec3_subtract(p->bounds.high, p->bounds.low);
    return fmax(size.z, 0.5 * fmax(size.x, size.y));
}

static bool is_near(const mp_bounds *a, const mp_bounds *b, double gap)
{
    return a->low.x <= b->high.x + gap && b->low.x <= a->high.x + gap &&
           a->low.y <= b->high.y + gap && b->low.y <= a->high.y + gap &&
           a->low.z <= b->high.z + gap && b->low.z <= a->high.z + gap;
}

/* Finds where a part passes through its parent. On wood, that is where the wood first enters. */
static bool find_entry(mp_vec3 *place, const mp_part *child, const mp_part *parent)
{
    double girth = parent->area / parent->length;
    return is_near(mp_part_bounds(child), mp_part_bounds(parent), 0) &&
           mp_surfaces_cross(place, &child->surface, &parent->surface, parent->base->point,
                             parent->shape == MP_WOOD ? girth / 2 : INFINITY);
}

/* Finds two near places on the child and the parent, by going to and fro from the probe. */
static bool find_gap(search *found, const mp_part *parent, double reach)
{
    const mp_part *child = found->plant->parts + found->child;
    mp_nearest there, back = {0};
    found->on_child = found->probe;
    for (int step = 0; step < (child->shape == MP_SHEET ? 1 : 3); step++) {
        if (!mp_surface_nearest(&there, &parent->surface, found->on_child, step ? INFINITY : reach,
                                NULL)) {
            return false;
        }
        found->on_parent = mp_vec3_add(found->on_child, there.offset);
        if (!mp_surface_nearest(&back, &child->surface, found->on_parent, INFINITY, NULL)) {
            return false;
        }
        found->on_child = mp_vec3_add(found->on_parent, back.offset);
        found->rank = step ? found->rank : there.distance;
    }
    found->gap = back.distance;
    return true;
}

static double try_touching(void *context, uint32_t index, double reach)
{
    search *s = context, found = *s;
    const mp_plant *p = s->plant;
    const mp_part *child = p->parts + s->child, *parent = p->parts + index;
    double contact = CONTACT * plant_size(p);
    /* Wood comes before lumps, and the larger before the smaller. */
    double rank = (parent->shape == MP_WOOD ? 0 : 2) + child->area / (child->area + parent->area);
    if (!(rank < s->rank) || !mp_plant_holds(p, index) ||
        !is_near(mp_part_bounds(child), mp_part_bounds(parent), contact)) {
        return reach;
    }
    if (find_entry(&found.on_child, child, parent)) {
        found.on_parent = found.on_child;
    } else if (!find_gap(&found, parent, INFINITY) || found.gap > contact) {
        return reach;
    }
    *s = found;
    s->parent = (int32_t)index;
    s->rank = rank;
    s->gap = 0;
    return reach;
}

static double try_nearest(void *context, uint32_t index, double reach)
{
    search *s = context, found = *s;
    const mp_part *child = s->plant->parts + s->child, *parent = s->plant->parts + index;
    bool can_carry = parent->shape != MP_SHEET || parent->length > 1.5 * child->length;
    if (!can_carry || !mp_plant_holds(s->plant, index) || !find_gap(&found, parent, reach)) {
        return reach;
    }
    *s = found;
    s->parent = (int32_t)index;
    return found.rank;
}

static search new_search(const mp_plant *p, uint32_t child)
{
    return (search){.plant = p,
                    .child = child,
                    .probe = p->parts[child].center,
                    .parent = MP_NO_PART,
                    .rank = INFINITY};
}

static search find_touching(const mp_plant *p, uint32_t child)
{
    search s = new_search(p, child);
    const mp_bounds *box = mp_part_bounds(p->parts + child);
    mp_part_set_visit(&p->solids, p, mp_vec3_mix(box->low, box->high, 0.5),
                      mp_vec3_distance(box->low, box->high) / 2 + CONTACT * plant_size(p),
                      4 * (size_t)MP_MAX_NEIGHBORS, try_touching, &s);
    return s;
}

/* Finds the nearest solid that the ground holds, or failing that a larger sheet. */
static search find_nearest(const mp_plant *p, uint32_t child)
{
    const mp_part *part = p->parts + child;
    search s = new_search(p, child);
    size_t probes = part->shape == MP_LUMP ? 1 : 2;
    for (int kind = 0; kind < 2 && s.parent == MP_NO_PART; kind++) {
        for (size_t i = 0; i < probes; i++) {
            if (probes == 1 || part->ends[i].cost <= part->ends[1 - i].cost + MP_CLOSE_CALL) {
                s.probe = probes == 1 ? part->center : part->ends[i].point;
                mp_part_set_visit(kind ? &p->sheets : &p->solids, p, s.probe, s.rank,
                                  4 * (size_t)MP_MAX_NEIGHBORS, try_nearest, &s);
            }
        }
    }
    return s;
}

/* Returns the start of a part that is held at `place`: an end if one is near, or else that place.
 */
static mp_end start_at(const mp_part *part, mp_vec3 place, bool touches)
{
    const mp_end *end = part->ends;
    for (size_t i = 1; i < part->end_count && i < MP_SIDE_ENDS; i++) {
        if (mp_vec3_distance(part->ends[i].point, place) < mp_vec3_distance(end->point, place)) {
            end = part->ends + i;
        }
    }
    double away = mp_vec3_distance(end->point, place) / part->length;
    if (part->shape != MP_LUMP && away < (touches ? 0.05 : 0.25)) {
        return *end;
    }
    mp_end start = {.point = place, .axis = mp_vec3_subtract(part->center, place)};
    if (part->shape == MP_LUMP) {
        /* A tier's center may be anywhere near its trunk, and it should lean like the trunk. */
        start.axis.z += start.axis.z > -0.25 * part->length ? 0.25 * part->length : 0;
    } else if (mp_vec3_length(start.axis) < 0.1 * part->length) {
        start.axis = end->axis;
    }
    return start;
}

static double note_neighbor(void *context, uint32_t index, double reach)
{
    search *s = context;
    s->parent = index == s->child ? s->parent : (int32_t)index;
    return reach;
}

/* Whether the part is among leaves, where a gap does not show. */
static bool is_among_sheets(const mp_plant *p, uint32_t child, mp_vec3 place)
{
    search s = new_search(p, child);
    mp_part_set_visit(&p->sheets, p, place, STRAY_SOLID * plant_size(p), 2, note_neighbor, &s);
    return s.parent != MP_NO_PART;
}

static void settle_on(const search *s)
{
    const mp_plant *p = s->plant;
    const mp_part *part = p->parts + s->child;
    bool surrounds = part->shape == MP_LUMP &&
                     mp_bounds_square_distance(mp_part_bounds(part), s->on_parent) <= 0;
    mp_end start = start_at(part, surrounds ? s->on_parent : s->on_child, s->gap <= 0);
    mp_plant_settle(p, s->child, s->parent, &start);
    const mp_part *parent = p->parts + s->parent;
    bool is_within = parent->shape == MP_LUMP &&
                     mp_bounds_square_distance(mp_part_bounds(parent), s->on_child) <= 0;
    double most = (part->shape == MP_SHEET ? STRAY_CARD : STRAY_SOLID) * plant_size(p);
    p->out->detached[s->child] = !surrounds && !is_within && s->gap > most &&
                                 s->gap > MP_TOUCHING * part->length &&
                                 !is_among_sheets(p, s->child, s->on_child);
    p->parts[s->child].floats = s->gap > 0;
}

static void settle_as_root(const mp_plant *p, uint32_t index)
{
    const mp_part *part = p->parts + index;
    mp_plant_settle(p, index, MP_NO_PART, mp_root_contact(part, p->ground, p->cursor).end);
}

static bool is_grounded(const mp_plant *p, const mp_part *part)
{
    double reach = 0.05 * p->height;
    return !p->cursor && part->shape == MP_LUMP &&
           (part->foot.point.z < p->ground + reach ||
            mp_height_over_still(p, part->foot.point, reach) < 0.4 * reach);
}

typedef struct {
    double height;
    uint32_t part;
} loose_part;

static int by_height(const void *first, const void *second)
{
    const loose_part *a = first, *b = second;
    if (a->height < b->height || a->height > b->height) {
        return a->height < b->height ? -1 : 1;
    }
    return a->part < b->part ? -1 : a->part > b->part;
}

/* Settles the solids that touch what the ground holds. A lump on the ground may also be a root. */
static void settle_touching(const mp_plant *p, const loose_part *loose, size_t count)
{
    bool has_grown = true;
    for (int round = 0; round < MAX_ROUNDS && has_grown; round++) {
        has_grown = false;
        for (size_t i = 0; i < count; i++) {
            const mp_part *part = p->parts + loose[i].part;
            if (p->is_settled[loose[i].part] || part->shape == MP_SHEET) {
                continue;
            }
            search s = find_touching(p, loose[i].part);
            if (s.parent != MP_NO_PART) {
                settle_on(&s);
            } else if (is_grounded(p, part)) {
                settle_as_root(p, s.child);
            }
            has_grown = has_grown || p->is_settled[s.child];
        }
    }
}

/* Returns a part that carries the plant, for those with nothing to hang on near them. */
static int32_t main_root(const mp_plant *p)
{
    int32_t best = MP_NO_PART;
    double most = -1;
    for (size_t i = 0; i < p->count; i++) {
        const mp_part *part = p->parts + i;
        double size = part->is_trunk_card ? INFINITY : mp_part_height(part);
        if (p->is_settled[i] && p->out->parents[i] == MP_NO_PART && part->shape != MP_STILL &&
            size > most) {
            best = (int32_t)i;
            most = size;
        }
    }
    return best;
}

static void settle_rest(const mp_plant *p, const loose_part *loose, size_t count, bool sheets)
{
    int32_t root = main_root(p);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = loose[i].part;
        if (p->is_settled[index] || (p->parts[index].shape == MP_SHEET) != sheets) {
            continue;
        }
        search s = sheets ? new_search(p, index) : find_touching(p, index);
        s = s.parent == MP_NO_PART ? find_nearest(p, index) : s;
        if (s.parent == MP_NO_PART && root != MP_NO_PART &&
            find_gap(&s, p->parts + root, INFINITY)) {
            s.parent = root;
            s.gap = p->parts[root].is_trunk_card ? CONTACT * plant_size(p) : s.gap;
        }
        if (s.parent == MP_NO_PART) {
            settle_as_root(p, index);
            root = (int32_t)index;
            continue;
        }
        if (sheets && find_entry(&s.on_child, p->parts + index, p->parts + s.parent)) {
            s.gap = 0;
        }
        settle_on(&s);
    }
}

/* Moves the pivot of a part that starts in the air to where it passes through its parent. */
static void close_gaps(const mp_plant *p)
{
    for (size_t i = 0; i < p->count; i++) {
        mp_part *part = p->parts + i;
        mp_vec3 place;
        if (part->gap > MP_TOUCHING / 2 &&
            find_entry(&place, part, p->parts + p->out->parents[i])) {
            part->start = start_at(part, place, true);
        } else if (part->gap > MP_TOUCHING / 2) {
            part->floats = true;
        }
    }
}

mp_status mp_settle_by_surfaces(const mp_plant *p)
{
    loose_part *loose = mp_allocate(p->count, sizeof *loose);
    if (!loose) {
        return MP_OUT_OF_MEMORY;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        const mp_bounds *box = mp_part_bounds(p->parts + i);
        double height = p->cursor ? mp_bounds_square_distance(box, *p->cursor) : box->low.z;
        if (!p->is_settled[i]) {
            loose[count++] = (loose_part){isnan(height) ? 0 : height, i};
        }
    }
    qsort(loose, count, sizeof *loose, by_height);
    settle_touching(p, loose, count);
    settle_rest(p, loose, count, false);
    settle_rest(p, loose, count, true);
    close_gaps(p);
    free(loose);
    return MP_OK;
}
