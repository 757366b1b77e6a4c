/* Chooses each part's parent. Every part lists its likeliest contacts. Then contacts are accepted
 * from the likeliest down, unless the child has a parent already or a cycle would close, much as in
 * Kruskal's algorithm. */
#include "foliage/foliage.h"

#include "foliage/contact.h"
#include "foliage/groups.h"
#include "foliage/root.h"

enum { MAX_CONTACTS = 4 }; /* for each part, each with a different parent */

static const double REACH = 0.3;      /* how far an end looks, as a share of the part's length */
static const double TOUCHING = 0.15;  /* a wider gap gets a warning; also a share of the length */
static const double CLOSE_CALL = 1.5; /* two costs that differ by less are a close call */

static const double FLOATING_COST = 8; /* past it, the nearest larger part is the better guess */

typedef struct {
    mp_contact best[MAX_CONTACTS]; /* rising in cost */
    size_t count;
    mp_contact as_root;
} shortlist;

typedef struct {
    size_t count;
    mp_part *parts;
    shortlist *lists;
    mp_box_tree tree; /* of the parts */
    double longest;   /* the length of the longest part */
    const mp_part *largest;
    bool has_wood; /* some part is not a sheet */
    const mp_vec3 *cursor;
    double ground;    /* its height, or the least distance from the cursor */
    uint32_t *groups; /* the parts that are joined so far */
} plant;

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
    const plant *plant;
    mp_contact contact; /* with its child and end */
} search;

/* Returns how far to search: across a wider gap, this contact could not even be a close call. */
static double useful_reach(const plant *p, const mp_contact *contact)
{
    double most = fmin(best_cost(p->lists + contact->child) + 2 * CLOSE_CALL, MP_ALONE_COST);
    const mp_part *child = p->parts + contact->child;
    return fmin(mp_contact_reach(child, most - contact->cost), REACH * child->length);
}

static double try_parent(void *context, uint32_t index, double reach)
{
    const search *s = context;
    mp_contact contact = s->contact;
    const mp_part *child = s->plant->parts + contact.child, *parent = s->plant->parts + index;
    if (parent == child || mp_bounds_square_distance(&parent->surface.tree.nodes->bounds,
                                                     contact.end->point) > reach * reach) {
        return reach;
    }
    contact.parent = (int32_t)index;
    contact.cost += mp_contact_size_cost(child, parent);
    if (!mp_contact_place(&contact, child, parent, useful_reach(s->plant, &contact))) {
        return reach;
    }
    offer(s->plant->lists + contact.child, contact);
    return useful_reach(s->plant, &s->contact);
}

static void find_contacts(const plant *p, size_t index)
{
    const mp_part *part = p->parts + index;
    for (const mp_end *end = part->ends; end < part->ends + part->end_count; end++) {
        search s = {p, {.cost = end->cost, .end = end, .child = (int32_t)index}};
        mp_box_tree_visit(&p->tree, end->point, useful_reach(p, &s.contact), try_parent, &s);
    }
}

static bool can_carry(const mp_part *parent, const mp_part *child)
{
    if (parent->is_sheet) {
        return child->is_sheet && parent->length > 3 * child->length;
    }
    return parent->length > (child->is_sheet ? 1 : 1.25) * child->length;
}

static double try_support(void *context, uint32_t index, double reach)
{
    search *s = context;
    const plant *p = s->plant;
    const mp_part *child = p->parts + s->contact.child, *parent = p->parts + index;
    mp_nearest nearest;
    if (!can_carry(parent, child) ||
        mp_group_of(p->groups, index) == mp_group_of(p->groups, (uint32_t)s->contact.child) ||
        !mp_surface_nearest(&nearest, &parent->surface, s->contact.end->point, reach, NULL)) {
        return reach;
    }
    s->contact.parent = (int32_t)index;
    s->contact.gap = nearest.distance / child->length;
    return nearest.distance;
}

/* Finds the nearest part that could carry one that touches nothing. The contact's parent is
 * MP_NO_PART if there is none. */
static mp_contact find_support(const plant *p, size_t index)
{
    const mp_part *part = p->parts + index;
    search s = {p, {.cost = FLOATING_COST, .child = (int32_t)index, .parent = MP_NO_PART}};
    mp_contact nearest = s.contact;
    double reach = p->longest;
    for (size_t i = 0; i < 2 && part->length < p->longest; i++) {
        s.contact.end = part->ends + i;
        s.contact.parent = MP_NO_PART;
        if (s.contact.end->cost <= part->ends[1 - i].cost + CLOSE_CALL) {
            mp_box_tree_visit(&p->tree, s.contact.end->point, reach, try_support, &s);
        }
        if (s.contact.parent != MP_NO_PART) {
            nearest = s.contact;
            reach = nearest.gap * part->length;
        }
    }
    return nearest;
}

/* Finds the ground's height. Tree roots and drooping twigs may reach below it, so only the largest
 * part and those without a good parent count. */
static double ground_height(const plant *p)
{
    double height = mp_lowest_end(p->largest, p->cursor);
    for (size_t i = 0; i < p->count; i++) {
        if (p->cursor || best_cost(p->lists + i) > MP_GROUND_COST) {
            height = fmin(height, mp_lowest_end(p->parts + i, p->cursor));
        }
    }
    return height;
}

/* Returns the part's contact as a root. Grass may stand on a slope, so a plant without wood takes
 * the ground to be as low as the part, or the part that it touches. */
static mp_contact root_contact_of(const plant *p, size_t index)
{
    const mp_part *part = p->parts + index;
    const shortlist *list = p->lists + index;
    mp_contact contact = mp_root_contact(part, p->ground, p->cursor);
    if (!p->has_wood && !p->cursor) {
        const mp_part *touched = list->count ? p->parts + list->best->parent : part;
        double ground = fmin(mp_lowest_end(part, NULL), mp_lowest_end(touched, NULL));
        contact.cost = mp_root_contact(part, fmax(ground, p->ground), NULL).cost;
    }
    contact.child = (int32_t)index;
    return contact;
}

/* Lists each part's contacts in two rounds. The first finds the ground and each part's base, which
 * the costs of the second need. */
static void list_contacts(plant *p)
{
    for (size_t i = 0; i < p->count; i++) {
        find_contacts(p, i);
    }
    p->ground = ground_height(p);
    for (size_t i = 0; i < p->count; i++) {
        shortlist *list = p->lists + i;
        list->as_root = root_contact_of(p, i);
        offer(list, list->as_root);
        p->parts[i].base = list->best->end;
    }
    for (size_t i = 0; i < p->count; i++) {
        shortlist *list = p->lists + i;
        bool is_contested =
            list->count > 1 && list->best[1].cost < best_cost(list) + 2 * CLOSE_CALL;
        if (is_contested || !p->parts[i].is_sheet) {
            list->count = 0;
            offer(list, list->as_root);
            find_contacts(p, i);
        }
        if (best_cost(list) > FLOATING_COST) {
            mp_contact support = find_support(p, i);
            offer(list, support.parent == MP_NO_PART ? list->as_root : support);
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

static void accept(const mp_foliage *out, const plant *p, const mp_contact *contact)
{
    int32_t child = contact->child;
    mp_part *part = p->parts + child;
    part->base = contact->end;
    mp_part_matrix(out->matrices[child], part, contact->end);
    out->parents[child] = contact->parent;
    bool is_trunk = part == p->largest && contact->parent == MP_NO_PART;
    out->detached[child] = contact->gap > TOUCHING && !is_trunk;
    out->runners_up[child] = MP_NO_PART;
    const shortlist *list = p->lists + child;
    for (const mp_contact *other = list->best + list->count; other-- > list->best;) {
        if (other->parent != contact->parent && other->parent != MP_NO_PART &&
            other->cost < contact->cost + CLOSE_CALL) {
            out->runners_up[child] = other->parent;
        }
    }
}

static bool joins(const plant *p, const mp_contact *contact)
{
    return contact->parent != MP_NO_PART &&
           mp_groups_join(p->groups, (uint32_t)contact->child, (uint32_t)contact->parent);
}

/* Settles the parts that still have no parent. Everything that they touch may already grow from
 * them, as in a floating ring. */
static void settle_remaining_parts(const mp_foliage *out, const plant *p)
{
    for (size_t i = 0; i < p->count; i++) {
        if (!p->parts[i].base) {
            const mp_contact *as_root = &p->lists[i].as_root;
            mp_contact support = as_root->cost > FLOATING_COST ? find_support(p, i) : *as_root;
            accept(out, p, joins(p, &support) ? &support : as_root);
        }
    }
}

static mp_status choose_parents(const mp_foliage *out, const plant *p)
{
    mp_contact *contacts = mp_allocate(p->count, MAX_CONTACTS * sizeof *contacts);
    if (!contacts) {
        return MP_OUT_OF_MEMORY;
    }
    size_t count = 0;
    for (size_t i = 0; i < p->count; i++) {
        p->parts[i].base = NULL;
        for (size_t rank = 0; rank < p->lists[i].count; rank++) {
            contacts[count++] = p->lists[i].best[rank];
        }
    }
    qsort(contacts, count, sizeof *contacts, by_cost);
    for (const mp_contact *c = contacts; c < contacts + count; c++) {
        bool is_root = c->parent == MP_NO_PART;
        if (!p->parts[c->child].base && (is_root ? c->cost < MP_ALONE_COST : joins(p, c))) {
            accept(out, p, c);
        }
    }
    settle_remaining_parts(out, p);
    free(contacts);
    return MP_OK;
}

static mp_status make_parts(plant *p, const mp_loose_parts *parts, const mp_mesh *mesh,
                            const mp_affine *to_world)
{
    mp_bounds *boxes = mp_allocate(p->count, sizeof *boxes);
    mp_status status = boxes && p->parts && p->lists && p->groups ? MP_OK : MP_OUT_OF_MEMORY;
    p->largest = p->parts;
    for (size_t i = 0; i < p->count && status == MP_OK; i++) {
        mp_part *part = p->parts + i;
        status = mp_part_make(part, mesh, to_world, parts->faces + parts->starts[i],
                              parts->starts[i + 1] - parts->starts[i]);
        if (status == MP_OK) {
            boxes[i] = part->surface.tree.nodes->bounds;
            p->has_wood = p->has_wood || !part->is_sheet;
            p->longest = fmax(p->longest, part->length);
            p->largest = part->area > p->largest->area ? part : p->largest;
        }
    }
    status = status == MP_OK ? mp_box_tree_build(&p->tree, boxes, p->count) : status;
    free(boxes);
    return status;
}

mp_status mp_foliage_find(const mp_foliage *out, const mp_loose_parts *parts, const mp_mesh *mesh,
                          const mp_affine *to_world, const mp_vec3 *cursor)
{
    if (parts->count == 0) {
        return MP_OK;
    }
    plant p = {.count = parts->count,
               .parts = mp_allocate_zeroed(parts->count, sizeof *p.parts),
               .lists = mp_allocate_zeroed(parts->count, sizeof *p.lists),
               .cursor = cursor,
               .groups = mp_groups_new(parts->count)};
    mp_status status = make_parts(&p, parts, mesh, to_world);
    if (status == MP_OK) {
        list_contacts(&p);
        status = choose_parents(out, &p);
    }
    for (size_t i = 0; p.parts && i < p.count; i++) {
        mp_surface_free(&p.parts[i].surface);
    }
    mp_box_tree_free(&p.tree);
    free(p.groups);
    free(p.lists);
    free(p.parts);
    return status;
}
