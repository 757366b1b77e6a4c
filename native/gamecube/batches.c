/* Triangles with the same envelopes form a group, and whole groups go into batches. A batch grows
 * by the envelope that completes the most groups. A group is open until a batch takes it. */
#include "gamecube/batches.h"

#include "base/memory.h"
#include "base/weld.h"

#define NONE UINT32_MAX

enum {
    /* How many of an envelope's groups are looked at in one step. Without a limit, an envelope that
     * is in most groups would make the time quadratic. Ten envelopes put each in at most 46. */
    MAX_NEAR_GROUPS = 64,
    COMPLETING_VOTE = 4 /* against 1 from a group that would still lack an envelope */
};

typedef struct {
    uint32_t first_member; /* of the list of its open groups */
    uint32_t batch;        /* the last that held it, counted from 1 */
    uint32_t votes;
} envelope;

typedef struct {
    const mp_gx_geometry *geometry;
    /* Member 3g + i is envelope i of group g. They rise, and NONE fills the unused places. */
    const uint32_t *members;
    size_t group_count;
    uint32_t *next_members;
    uint32_t *first_triangles; /* for each group; NONE once it is in a batch */
    uint32_t *next_triangles;
    envelope *envelopes;
    uint32_t first_open; /* no group before it is open */

    uint32_t batch, held[MP_GX_MATRIX_SLOTS];
    size_t held_count;
    uint32_t
        near[MP_GX_MATRIX_SLOTS * MAX_NEAR_GROUPS]; /* open groups that share a held envelope */
    size_t near_count;
    uint32_t *out;
} batcher;

static void order_pair(uint32_t *low, uint32_t *high)
{
    uint32_t a = *low, b = *high;
    *low = a < b ? a : b;
    *high = a == b ? NONE : a < b ? b : a;
}

static void group_triangles(batcher *b, mp_welder *groups)
{
    const mp_gx_geometry *geometry = b->geometry;
    memset(b->first_triangles, 0xFF, geometry->triangle_count * sizeof *b->first_triangles);
    for (size_t triangle = geometry->triangle_count; triangle--;) {
        uint32_t set[3];
        for (size_t i = 0; i < 3; i++) {
            set[i] = geometry->envelopes[geometry->triangles[3 * triangle + i]];
        }
        order_pair(set, set + 1);
        order_pair(set, set + 2);
        order_pair(set + 1, set + 2);
        uint32_t *first = b->first_triangles + mp_weld(groups, set, 3);
        b->next_triangles[triangle] = *first;
        *first = (uint32_t)triangle;
    }
    b->members = groups->rows;
    b->group_count = groups->count;
}

static void list_members(batcher *b, size_t envelope_count)
{
    for (size_t i = 0; i < envelope_count; i++) {
        b->envelopes[i] = (envelope){.first_member = NONE};
    }
    for (size_t member = 3 * b->group_count; member--;) {
        if (b->members[member] != NONE) {
            uint32_t *first = &b->envelopes[b->members[member]].first_member;
            b->next_members[member] = *first;
            *first = (uint32_t)member;
        }
    }
}

/* Lists the group's envelopes that the batch does not hold. */
static size_t find_missing(const batcher *b, uint32_t missing[3], size_t group)
{
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        uint32_t number = b->members[3 * group + i];
        if (number != NONE && b->envelopes[number].batch != b->batch) {
            missing[count++] = number;
        }
    }
    return count;
}

static void hold(batcher *b, uint32_t number)
{
    b->envelopes[number].batch = b->batch;
    b->held[b->held_count++] = number;
}

static void take_group(batcher *b, uint32_t group)
{
    for (size_t t = b->first_triangles[group]; t != NONE; t = b->next_triangles[t]) {
        memcpy(b->out, b->geometry->triangles + 3 * t, 3 * sizeof *b->out);
        b->out += 3;
    }
    b->first_triangles[group] = NONE;
}

/* Takes the group and the envelopes that it lacks, if there is room. */
static bool try_add_group(batcher *b, uint32_t group)
{
    uint32_t missing[3];
    size_t count = find_missing(b, missing, group);
    if (b->held_count + count > MP_GX_MATRIX_SLOTS) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        hold(b, missing[i]);
    }
    take_group(b, group);
    return true;
}

/* Takes the groups that the held envelopes complete, and notes the others around them. */
static void take_completed_groups(batcher *b)
{
    b->near_count = 0;
    for (size_t i = 0; i < b->held_count; i++) {
        uint32_t *link = &b->envelopes[b->held[i]].first_member;
        for (size_t seen = 0; *link != NONE && seen < MAX_NEAR_GROUPS;) {
            uint32_t group = *link / 3, missing[3];
            if (b->first_triangles[group] == NONE) {
                *link = b->next_members[*link];
            } else if (find_missing(b, missing, group) == 0) {
                take_group(b, group);
            } else {
                b->near[b->near_count++] = group;
                link = b->next_members + *link;
                seen++;
            }
        }
    }
}

/* Returns the envelope that the nearby groups need most, or NONE if none of them fits. */
static uint32_t choose_envelope(batcher *b)
{
    uint32_t best = NONE, most = 0, missing[3];
    for (size_t i = 0; i < b->near_count; i++) {
        size_t count = find_missing(b, missing, b->near[i]);
        for (size_t k = 0; k < count && b->held_count + count <= MP_GX_MATRIX_SLOTS; k++) {
            uint32_t *votes = &b->envelopes[missing[k]].votes;
            *votes += count == 1 ? COMPLETING_VOTE : 1;
            if (*votes > most) {
                most = *votes;
                best = missing[k];
            }
        }
    }
    for (size_t i = 0; i < b->near_count; i++) {
        for (size_t k = find_missing(b, missing, b->near[i]); k--;) {
            b->envelopes[missing[k]].votes = 0;
        }
    }
    return best;
}

static uint32_t first_open_group(batcher *b)
{
    while (b->first_open < b->group_count && b->first_triangles[b->first_open] == NONE) {
        b->first_open++;
    }
    return b->first_open < b->group_count ? b->first_open : NONE;
}

static void fill_batch(batcher *b, uint32_t seed)
{
    b->batch++;
    b->held_count = 0;
    while (seed != NONE && try_add_group(b, seed)) {
        take_completed_groups(b);
        for (uint32_t number = choose_envelope(b); number != NONE; number = choose_envelope(b)) {
            hold(b, number);
            take_completed_groups(b);
        }
        seed = first_open_group(b);
    }
}

/* Returns the open group that shares the most with the batch just filled. */
static uint32_t next_seed(batcher *b)
{
    uint32_t best = first_open_group(b), missing[3];
    size_t fewest = 3;
    for (size_t i = 0; i < b->near_count; i++) {
        size_t count = find_missing(b, missing, b->near[i]);
        if (count < fewest && b->first_triangles[b->near[i]] != NONE) {
            fewest = count;
            best = b->near[i];
        }
    }
    return best;
}

static size_t count_envelopes(const mp_gx_geometry *geometry)
{
    size_t highest = 0;
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        highest = geometry->envelopes[i] > highest ? geometry->envelopes[i] : highest;
    }
    return highest + 1;
}

mp_status mp_gx_find_batches(mp_gx_batches *batches, const mp_gx_geometry *geometry)
{
    size_t count = geometry->triangle_count, envelope_count = count_envelopes(geometry);
    batcher b = {
        .geometry = geometry,
        .next_members = mp_allocate(count, 3 * sizeof *b.next_members),
        .first_triangles = mp_allocate(count, sizeof *b.first_triangles),
        .next_triangles = mp_allocate(count, sizeof *b.next_triangles),
        .envelopes = mp_allocate(envelope_count, sizeof *b.envelopes),
        .out = batches->triangles,
    };
    mp_welder groups = {0};
    bool has_memory = b.next_members && b.first_triangles && b.next_triangles && b.envelopes;
    if (has_memory) {
        group_triangles(&b, &groups);
        has_memory = !groups.out_of_memory;
    }
    batches->count = 0;
    if (has_memory) {
        list_members(&b, envelope_count);
        for (uint32_t seed = next_seed(&b); seed != NONE; seed = next_seed(&b)) {
            const uint32_t *start = b.out;
            fill_batch(&b, seed);
            batches->sizes[batches->count++] = (uint32_t)((b.out - start) / 3);
        }
    }
    mp_welder_free(&groups);
    free(b.next_members);
    free(b.first_triangles);
    free(b.next_triangles);
    free(b.envelopes);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}
