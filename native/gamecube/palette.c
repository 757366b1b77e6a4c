/* Palette quantisation. Texels are counted by their 16-bit code, so the work does not grow with
 * the image. The box with the most error is split until the palette is full, then k-means moves
 * the entries. */
#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/texel.h"

#include <limits.h>
#include <math.h>

enum {
    GREEN = 1,
    ALPHA = 3,
    /* Sets alpha 0 and 255 further from the rest than colours can be from each other, so that
     * hidden texels stay hidden and opaque ones opaque. */
    ALPHA_GAP = 1024,
    VISIBLE_WEIGHT = 32, /* against 1 for a hidden texel, whose colour only shows in fringes */
    ROUNDS = 12
};

typedef struct {
    int at[4];
    double weight;
    uint32_t code;
    bool is_pinned; /* it is an entry, and that entry does not move */
} color;

typedef struct {
    double weight, sums[4], squares[4];
} moments;

typedef struct {
    size_t start, end; /* in the colours */
    double error, middle;
    int axis; /* where to split: at `middle` along this */
} box;

typedef struct {
    mp_gx_format format;
    size_t color_count, entry_count;
    double weights[MP_GX_CODES];
    color colors[MP_GX_CODES], entries[MP_GX_LARGEST_PALETTE];
    box boxes[MP_GX_LARGEST_PALETTE];
    moments members[MP_GX_LARGEST_PALETTE];
} quantiser;

static color color_of(mp_gx_format format, uint32_t code)
{
    mp_texel texel = mp_texel_widen(format, code);
    int alpha = texel.a + ALPHA_GAP * ((texel.a == 255) - (texel.a == 0));
    return (color){.at = {texel.r, texel.g, texel.b, alpha}, .code = code};
}

static void add(moments *total, const color *member)
{
    total->weight += member->weight;
    for (int axis = 0; axis < 4; axis++) {
        total->sums[axis] += member->weight * member->at[axis];
        total->squares[axis] += member->weight * member->at[axis] * member->at[axis];
    }
}

static color mean_color(mp_gx_format format, const moments *total)
{
    uint8_t mean[4];
    for (int axis = 0; axis < 4; axis++) {
        mean[axis] = (uint8_t)fmin(fmax(total->sums[axis] / total->weight + 0.5, 0), 255);
    }
    return color_of(format, mp_texel_narrow(format, mp_texel_at(mean, 0)));
}

static void weigh(quantiser *q, const uint8_t *rgba, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        mp_texel texel = mp_texel_at(rgba, i);
        q->weights[mp_texel_narrow(q->format, texel)] += texel.a ? VISIBLE_WEIGHT : 1;
    }
}

/* Gives each colour counted so far a fixed palette entry. If they do not fit, only the visible ones
 * and the commonest hidden one get entries. If those do not fit either, none does. */
static void pin_colors(quantiser *q, size_t capacity)
{
    size_t visible = 0, hidden = 0;
    uint32_t commonest = 0;
    for (uint32_t code = 0; code < MP_GX_CODES; code++) {
        if (q->weights[code] > 0 && mp_texel_widen(q->format, code).a) {
            visible++;
        } else if (q->weights[code] > 0 &&
                   (!hidden++ || q->weights[code] > q->weights[commonest])) {
            commonest = code;
        }
    }
    if (visible + (hidden > 0) > capacity) {
        return;
    }
    for (uint32_t code = 0; code < MP_GX_CODES; code++) {
        if (q->weights[code] > 0 && (visible + hidden <= capacity || code == commonest ||
                                     mp_texel_widen(q->format, code).a)) {
            q->entries[q->entry_count] = color_of(q->format, code);
            q->entries[q->entry_count++].is_pinned = true;
        }
    }
}

/* Lists the colours that still need an entry. */
static void list_colors(quantiser *q)
{
    for (size_t i = 0; i < q->entry_count; i++) {
        q->weights[q->entries[i].code] = 0;
    }
    for (uint32_t code = 0; code < MP_GX_CODES; code++) {
        if (q->weights[code] > 0) {
            q->colors[q->color_count] = color_of(q->format, code);
            q->colors[q->color_count++].weight = q->weights[code];
        }
    }
}

static moments moments_of(const color *colors, size_t start, size_t end)
{
    moments total = {0};
    for (size_t i = start; i < end; i++) {
        add(&total, &colors[i]);
    }
    return total;
}

static box make_box(const color *colors, size_t start, size_t end)
{
    moments total = moments_of(colors, start, end);
    box made = {.start = start, .end = end};
    for (int axis = 0; axis < 4; axis++) {
        int minimum = INT_MAX, maximum = INT_MIN;
        for (size_t i = start; i < end; i++) {
            minimum = colors[i].at[axis] < minimum ? colors[i].at[axis] : minimum;
            maximum = colors[i].at[axis] > maximum ? colors[i].at[axis] : maximum;
        }
        double mean = total.sums[axis] / total.weight;
        double error = total.squares[axis] - mean * total.sums[axis];
        if (maximum > minimum + ALPHA_GAP) {
            return (box){start, end, INFINITY, minimum < 0 ? 0 : ALPHA_GAP, ALPHA};
        }
        if (minimum < maximum && error > made.error) {
            made = (box){start, end, error, fmin(fmax(mean, minimum + 0.5), maximum - 0.5), axis};
        }
    }
    return made;
}

/* Moves the colours below the box's middle to its front, and gives the place after them. */
static size_t partition(color *colors, box whole)
{
    size_t split = whole.start;
    for (size_t i = whole.start; i < whole.end; i++) {
        if (colors[i].at[whole.axis] < whole.middle) {
            color moved = colors[i];
            colors[i] = colors[split];
            colors[split++] = moved;
        }
    }
    return split;
}

static void add_entries_by_splitting(quantiser *q, size_t wanted)
{
    size_t count = 1;
    q->boxes[0] = make_box(q->colors, 0, q->color_count);
    while (count < wanted) {
        box *worst = q->boxes;
        for (size_t i = 1; i < count; i++) {
            worst = q->boxes[i].error > worst->error ? &q->boxes[i] : worst;
        }
        if (worst->error <= 0) {
            break;
        }
        size_t split = partition(q->colors, *worst);
        q->boxes[count++] = make_box(q->colors, split, worst->end);
        *worst = make_box(q->colors, worst->start, split);
    }
    for (size_t i = 0; i < count; i++) {
        moments total = moments_of(q->colors, q->boxes[i].start, q->boxes[i].end);
        q->entries[q->entry_count++] = mean_color(q->format, &total);
    }
}

/* Compares colours by green first. The order is total, so that every C library sorts alike. */
static int by_green(const void *left, const void *right)
{
    const color *a = left, *b = right;
    if (a->at[GREEN] != b->at[GREEN]) {
        return a->at[GREEN] - b->at[GREEN];
    }
    return a->code != b->code ? (int)a->code - (int)b->code : a->is_pinned - b->is_pinned;
}

/* Returns the entry nearest to a colour. It walks both ways from `start`, the first entry with no
 * less green than the colour, until green alone is further off than the best match. */
static size_t nearest_entry(const quantiser *q, const color *wanted, size_t start)
{
    size_t best = 0;
    int minimum = INT_MAX;
    for (ptrdiff_t step = 1; step >= -1; step -= 2) {
        ptrdiff_t i = (ptrdiff_t)start - (step < 0);
        for (; i >= 0 && i < (ptrdiff_t)q->entry_count; i += step) {
            int squares[4];
            for (int axis = 0; axis < 4; axis++) {
                int difference = q->entries[i].at[axis] - wanted->at[axis];
                squares[axis] = difference * difference;
            }
            if (squares[GREEN] >= minimum) {
                break;
            }
            int distance = squares[0] + squares[1] + squares[2] + squares[3];
            if (distance < minimum) {
                minimum = distance;
                best = (size_t)i;
            }
        }
    }
    return best;
}

static void assign(quantiser *q, uint16_t *indices)
{
    qsort(q->entries, q->entry_count, sizeof *q->entries, by_green);
    size_t starts[256], start = 0;
    for (int green = 0; green < 256; green++) {
        while (start < q->entry_count && q->entries[start].at[GREEN] < green) {
            start++;
        }
        starts[green] = start;
    }
    for (size_t i = 0; i < q->entry_count; i++) {
        indices[q->entries[i].code] = (uint16_t)i;
        q->members[i] = (moments){0};
    }
    for (const color *each = q->colors; each < q->colors + q->color_count; each++) {
        size_t index = nearest_entry(q, each, starts[each->at[GREEN]]);
        indices[each->code] = (uint16_t)index;
        add(&q->members[index], each);
    }
}

/* Moves each entry to the mean of its colours, and says whether any moved. */
static bool recentre(quantiser *q)
{
    bool moved = false;
    for (size_t i = 0; i < q->entry_count; i++) {
        if (!q->entries[i].is_pinned && q->members[i].weight > 0) {
            color mean = mean_color(q->format, &q->members[i]);
            moved |= mean.code != q->entries[i].code;
            q->entries[i] = mean;
        }
    }
    return moved;
}

mp_status mp_gx_palette_fit(uint8_t *entries, size_t *count, uint16_t *indices, mp_gx_format format,
                            const uint8_t *rgba, size_t texel_count, size_t top_count)
{
    quantiser *q = mp_allocate_zeroed(1, sizeof *q);
    if (!q) {
        return MP_OUT_OF_MEMORY;
    }
    q->format = format;
    weigh(q, rgba, 0, top_count);
    pin_colors(q, *count);
    weigh(q, rgba, top_count, texel_count);
    list_colors(q);
    if (q->color_count && q->entry_count < *count) {
        add_entries_by_splitting(q, *count - q->entry_count);
    }
    memset(indices, 0, MP_GX_CODES * sizeof *indices);
    assign(q, indices);
    for (int round = 0; round < ROUNDS && recentre(q); round++) {
        assign(q, indices);
    }
    for (size_t i = 0; i < q->entry_count; i++) {
        mp_store_be16(entries + 2 * i, q->entries[i].code);
    }
    *count = q->entry_count;
    free(q);
    return MP_OK;
}
