/* Chooses parents by where parts end. Every part lists its likeliest contacts. Then contacts are
 * accepted from the likeliest down, unless the child has a parent already or a cycle would close,
 * much as in Kruskal's algorithm. */
#include "foliage/plant.h"

#include "base/memory.h"
#include "foliage/root.h"

enum {
    MAX_CONTACTS = 4, /* for each part, each with a different parent */
    CROWD = 3         /* this many other ends near one show where a rosette starts */
};

static const double REACH = 0.3;       /* how far an end looks, as a share of the part's length */
static const double FLOATING_COST = 8; /* past it, the surfaces give the better guess */
static const double ON_LUMP_COST = 4;  /* twigs end near a crown's skin by chance */
static const double PLANTED_COST = -3; /* for starting in a pot or on a floor */
static const double TRUNK_COST = -30;
static const double LONE_END_COST = 20; /* for a root's end that is a length from the others' */
static const double LARGER_SHEET = 2.5; /* a frond carries only what is this many times shorter */
static const double HIGHEST_ROOT = 0.1; /* as a share of the plant's height */

typedef struct {
    mp_contact best[MAX_CONTACTS]; /* rising in cost */
    size_t count;
    mp_contact as_root;
} shortlist;

static void offer(shortlist *list, mp_contact contact)
{
    if (isnan(contact.cost)) {
        return; /* sizes that overflow; the sort needs an order */
    }
    size_t place = 0;
    while (place < list->count && list->best[place].parent != contact.parent) {
        place++;
    }
    if (place == list->count && list->count < MAX_CONTACTS) {
        list->count++;
    } else {
        place = place < MAX_CONTACTS ? place : MAX_CONTACTS - 1;
        if (!(contact.cost < list->best[place].cost)) {
            return;
        }
    }
    for (; place > 0 && contact.cost < list->best[place - 1].cost; place--) {
        list->best[place] = list->best[place - 1];
    }
    list->best[place] = contact;
}

static double best_cost(const shortlist *list)
{
    return list->count ? list->best[0].cost : INFINITY;
}

typedef struct {
    const mp_plant *plant;
    shortlist *list;
    mp_contact contact; /* with its child and end */
} search;

/* Returns how far to search: across a wider gap, this contact could not even be a close call. */
static double useful_reach(const search *s, const mp_contact *contact)
{
    double most = fmin(best_cost(s->list) + 2 * MP_CLOSE_CALL, MP_ALONE_COST);
    const mp_part *child = s->plant->parts + contact->child;
    return fmin(mp_contact_reach(child, most - contact->cost), REACH * child->length);
}

/* Whether the parent is the next segment of a cane, above the child. */
static bool is_next_segment(const mp_part *child, const mp_part *parent)
{
    return child->shape == MP_WOOD && parent->center.z > child->center.z + 0.4 * child->length &&
           parent->length < 1.6 * child->length && parent->radius < 1.2 * child->radius;
}

static double try_parent(void *context, uint32_t index, double reach)
{
    const search *s = context;
    mp_contact contact = s->contact;
    const mp_part *child = s->plant->parts + contact.child, *parent = s->plant->parts + index;
    if (parent == child || mp_part_is_card(parent) ||
        (!s->plant->cursor && is_next_segment(child, parent)) ||
        (parent->shape == MP_SHEET && parent->length < LARGER_SHEET * child->length)) {
        return reach;
    }
    contact.parent = (int32_t)index;
    contact.cost += mp_contact_size_cost(child, parent);
    contact.cost += parent->shape == MP_LUMP ? ON_LUMP_COST : 0;
    if (!mp_contact_place(&contact, child, parent, useful_reach(s, &contact))) {
        return reach;
    }
    offer(s->list, contact);
    return useful_reach(s, &s->contact);
}

static void find_contacts(const mp_plant *p, shortlist *list, size_t index)
{
    const mp_part *part = p->parts + index;
    if (part->shape == MP_LUMP || part->shape == MP_STILL) {
        return; /* their ends mean nothing */
    }
    for (const mp_end *end = part->ends; end < part->ends + part->end_count; end++) {
        search s = {p, list, {.cost = end->cost, .end = end, .child = (int32_t)index}};
        mp_part_set_visit(&p->solids, p, end->point, useful_reach(&s, &s.contact), SIZE_MAX,
                          try_parent, &s);
        if (p->sheets.longest >= LARGER_SHEET * part->length) {
            mp_part_set_visit(&p->sheets, p, end->point, useful_reach(&s, &s.contact),
                              MP_MAX_NEIGHBORS, try_parent, &s);
        }
    }
}

/* Returns the wood with the largest area, or NULL. */
static const mp_part *largest_wood(const mp_plant *p)
{
    const mp_part *largest = NULL;
    for (const mp_part *part = p->parts; part < p->parts + p->count; part++) {
        if (part->shape == MP_WOOD && (!largest || part->area > largest->area)) {
            largest = part;
        }
    }
    return largest;
}

/* Finds the ground's height. Tree roots and drooping twigs may reach below it, so only the trunk
 * and parts without a good parent count. */
static double ground_height(const mp_plant *p, const shortlist *lists, const mp_part *trunk)
{
    double height = INFINITY;
    for (size_t i = 0; i < p->count; i++) {
        const mp_part *part = p->parts + i;
        bool is_loose =
            p->cursor || (trunk && part == trunk) || best_cost(lists + i) > MP_GROUND_COST;
        bool is_tree_root = trunk && !p->cursor && part->area < trunk->area / 3 &&
                            mp_part_height(part) < part->width &&
                            best_cost(lists + i) < FLOATING_COST;
        if (is_loose && !is_tree_root && !(part->shape == MP_STILL && part->is_level)) {
            height = fmin(height, mp_lowest_end(part, p->cursor));
        }
    }
    return isfinite(height) ? height : p->bounds.low.z;
}

typedef struct {
    const mp_plant *plant;
    const mp_part *part;
    mp_vec3 point;
    double distances[CROWD]; /* rising */
} crowd_search;

static double try_neighbor(void *context, uint32_t index, double reach)
{
    crowd_search *s = context;
    const mp_part *other = s->plant->parts + index;
    double distance = INFINITY;
    for (size_t i = 0; other != s->part && i < other->end_count && i < MP_SIDE_ENDS; i++) {
        distance = fmin(distance, mp_vec3_distance(other->ends[i].point, s->point));
    }
    for (size_t i = 0; i < CROWD; i++) {
        double farther = fmax(distance, s->distances[i]);
        s->distances[i] = fmin(distance, s->distances[i]);
        distance = farther;
    }
    return fmin(reach, s->distances[CROWD - 1]);
}

/* Returns how far the ends of other parts are from this one, as a share of the length. */
static double loneliness(const mp_plant *p, const mp_part *part, const mp_end *end)
{
    double reach = 0.7 * part->length, sum = 0;
    crowd_search s = {p, part, end->point, {reach, reach, reach}};
    const mp_part_set *kin = part->shape == MP_SHEET ? &p->sheets : &p->solids;
    mp_part_set_visit(kin, p, end->point, reach, MP_MAX_NEIGHBORS, try_neighbor, &s);
    for (size_t i = 0; i < CROWD; i++) {
        sum += s.distances[i];
    }
    return sum / (double)CROWD / part->length;
}

/* Returns the end of a root that lies rather than stands. A frond's tip may droop lower than its
 * stalk, but the stalks are close together. */
static const mp_end *stalk_end(const mp_plant *p, const mp_part *part, const mp_end *lowest)
{
    const mp_end *best = lowest;
    double least = INFINITY;
    for (size_t i = 0; i < part->end_count && i < MP_SIDE_ENDS; i++) {
        const mp_end *end = part->ends + i;
        double rise = (end->point.z - lowest->point.z) / part->length;
        if (end != lowest && rise < 0.45) {
            least =
                isinf(least) ? lowest->cost + LONE_END_COST * loneliness(p, part, lowest) : least;
            double cost = end->cost + LONE_END_COST * (loneliness(p, part, end) + 0.7 * rise);
            best = cost < least ? end : best;
            least = fmin(least, cost);
        }
    }
    return best;
}

/* Returns the part's contact as a root. Its cost is MP_ALONE_COST if the part is in the air. */
static mp_contact root_contact_of(const mp_plant *p, size_t index)
{
    const mp_part *part = p->parts + index;
    double ground = p->ground;
    if (p->is_meadow && !p->is_raised[index]) {
        ground = fmax(ground, mp_lowest_end(part, NULL)); /* it may be on a slope */
    }
    mp_contact contact = mp_root_contact(part, ground, p->cursor);
    contact.child = (int32_t)index;
    if (p->cursor) {
        return contact;
    }
    double highest = (p->solids.count ? 1 : 2.5) * HIGHEST_ROOT * p->height;
    if (contact.end->point.z - ground > highest) {
        contact.cost = MP_ALONE_COST;
    }
    size_t count = part->stands ? 1 : part->end_count;
    for (size_t i = 0; p->still.count && i < count && i < MP_SIDE_ENDS; i++) {
        const mp_end *end = part->stands ? &part->foot : part->ends + i;
        double reach = fmin(MP_TOUCHING * part->length, highest);
        double gap = mp_height_over_still(p, end->point, reach);
        double cost = MP_GROUND_COST + end->cost + PLANTED_COST +
                      (end->point.z - part->center.z + 10 * gap) / part->length;
        if (gap <= reach && cost < contact.cost) {
            contact = (mp_contact){cost, 0, end, contact.child, MP_NO_PART};
        }
    }
    bool is_upright_card = mp_part_is_card(part) && fabs(part->up.z) < 0.3;
    if (contact.cost < FLOATING_COST && !part->stands && !is_upright_card) {
        contact.end = stalk_end(p, part, contact.end);
    }
    return contact;
}

typedef struct {
    const mp_plant *plant;
    const mp_part *strand;
    bool found;
} crown_search;

static double try_crown(void *context, uint32_t index, double reach)
{
    crown_search *s = context;
    const mp_part *crown = s->plant->parts + index;
    s->found = s->found || (crown->shape == MP_LUMP && crown->area > 3 * s->strand->area);
    return reach;
}

/* Whether a low part may be a root. Beside a trunk, a lump is more likely a tier or a fruit, and a
 * long, thin strand that reaches into a crown hangs from it. */
static bool may_be_root(const mp_plant *p, const mp_part *part, const mp_part *trunk)
{
    if (!trunk || p->cursor) {
        return true;
    }
    crown_search s = {p, part, false};
    if (mp_part_height(part) > 0.3 * p->height &&
        (part->shape == MP_SHEET || part->radius < 0.3 * trunk->radius)) {
        const mp_end *top = part->ends + (part->ends[1].point.z > part->ends[0].point.z);
        mp_part_set_visit(&p->solids, p, top->point, 0, MP_MAX_NEIGHBORS, try_crown, &s);
    }
    return part->shape != MP_LUMP && !s.found;
}

/* Lists each part's contacts in two rounds. The first finds the ground and each part's base, which
 * the costs of the second need. */
static void list_contacts(mp_plant *p, shortlist *lists)
{
    for (size_t i = 0; i < p->count; i++) {
        find_contacts(p, lists + i, i);
    }
    const mp_part *trunk = largest_wood(p);
    p->ground = ground_height(p, lists, trunk);
    for (size_t i = 0; i < p->count; i++) {
        shortlist *list = lists + i;
        mp_part *part = p->parts + i;
        list->as_root = root_contact_of(p, i);
        bool is_trunk = trunk && part == trunk && !p->cursor && list->as_root.cost < 0;
        if (is_trunk || part->shape == MP_STILL) {
            list->as_root.cost = TRUNK_COST;
        } else if (!may_be_root(p, part, trunk)) {
            list->as_root.cost = MP_ALONE_COST;
        }
        offer(list, list->as_root);
        part->base = list->count ? list->best->end : part->base;
    }
    for (size_t i = 0; i < p->count; i++) {
        shortlist *list = lists + i;
        bool is_contested =
            list->count > 1 && list->best[1].cost < best_cost(list) + 2 * MP_CLOSE_CALL;
        if (is_contested || p->parts[i].shape == MP_WOOD) {
            list->count = 0;
            offer(list, list->as_root);
            find_contacts(p, list, i);
        }
    }
}

static int by_cost(const void *first, const void *second)
{
    const mp_contact *a = first, *b = second;
    if (a->cost < b->cost || a->cost > b->cost) {
        return a->cost < b->cost ? -1 : 1;
    }
    return a->child != b->child ? a->child - b->child : a->parent - b->parent;
}

static int32_t runner_up(const shortlist *list, const mp_contact *chosen)
{
    for (const mp_contact *other = list->best; other < list->best + list->count; other++) {
        if (other->parent != chosen->parent && other->parent != MP_NO_PART &&
            other->cost < chosen->cost + MP_CLOSE_CALL) {
            return other->parent;
        }
    }
    return MP_NO_PART;
}

mp_status mp_settle_by_ends(mp_plant *p)
{
    shortlist *lists = mp_allocate_zeroed(p->count, sizeof *lists);
    mp_contact *contacts = mp_allocate(p->count, MAX_CONTACTS * sizeof *contacts);
    mp_status status = lists && contacts ? MP_OK : MP_OUT_OF_MEMORY;
    if (status == MP_OK) {
        list_contacts(p, lists);
        size_t count = 0;
        for (size_t i = 0; i < p->count; i++) {
            for (size_t rank = 0; rank < lists[i].count; rank++) {
                contacts[count++] = lists[i].best[rank];
            }
        }
        qsort(contacts, count, sizeof *contacts, by_cost);
        for (const mp_contact *c = contacts; c < contacts + count && c->cost <= FLOATING_COST;
             c++) {
            if (mp_plant_settle(p, (size_t)c->child, c->parent, c->end)) {
                p->out->runners_up[c->child] = runner_up(lists + c->child, c);
                p->parts[c->child].gap = c->parent == MP_NO_PART ? 0 : c->gap;
            }
        }
    }
    free(contacts);
    free(lists);
    return status;
}
