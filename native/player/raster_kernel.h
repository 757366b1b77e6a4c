/* The rasteriser, which raster.c and raster_avx2.c each compile for their instruction set. */
#ifndef MP_RASTER_KERNEL_H
#define MP_RASTER_KERNEL_H

#include "base/lanes.h"
#include "base/memory.h"
#include "base/mesh.h"
#include "player/raster.h"

#include <math.h>
#include <string.h>

enum {
    ROWS = 4,    /* rows of samples in a pixel */
    COLUMNS = 2, /* samples in each of those rows */
    SAMPLES = ROWS * COLUMNS,
    MAX_TEXTURE_SIDE = 65536,
    BAND = 8,          /* pixel rows that share one list of triangles */
    MAX_SURVEY = 16384 /* texels that are worth a look to learn that a triangle is clear */
};

/* Each row of samples is shifted, so that a pixel's eight all have another x. */
static const double STAGGER[ROWS] = {0.375, 0.875, 0.125, 0.625};
static const double MAX_NUMBER = 1e9;
static const double TEXEL_SLACK = 1e-3; /* a face that ends this near a texel's edge ends on it */

/* A quantity that is linear across the picture. */
typedef struct {
    double at_origin, per_x, per_y;
} plane;

typedef struct {
    double x, y, slope; /* from its upper end, so two triangles agree on an edge that they share */
} edge;

typedef struct {
    double top, middle, bottom;
    edge tall, upper, lower;
    plane nearness, weight, u, v; /* u and v are in texels, times the weight */
    float low[2], high[2];        /* the first and last texel that it may show */
    const mp_raster_texture *texture;
    uint32_t tint;
    bool has_solid, has_translucent;
} triangle;

typedef struct {
    int32_t nearness;
    uint8_t rgba[4];
} layer;

/* One row of samples. A colour is four bytes in a word, red in the lowest.
 * Nearness is a float's bits, which sort as positive floats do. */
typedef struct {
    int length;
    int first, end; /* the samples that were drawn on */
    bool has_layers;
    int32_t *nearness; /* of the nearest solid texel, or 0 */
    uint32_t *colors, *tints;
    uint8_t *layer_counts;
    layer *layers;  /* MP_RASTER_LAYERS a sample, nearest first */
    uint16_t *sums; /* 4 a sample: premultiplied colour, added up over a pixel's rows */
} sample_row;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "colours are read as words");

static double bounded(double value, double low, double high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

static uint8_t tinted(uint8_t value, uint8_t tint)
{
    return (uint8_t)((uint16_t)(value * tint + 255) >> 8);
}

static plane plane_through(const mp_raster_corner *c, double area, const double values[3])
{
    double second = values[1] - values[0];
    double third = values[2] - values[0];
    double per_x = (second * (c[2].y - c[0].y) - third * (c[1].y - c[0].y)) / area;
    double per_y = (third * (c[1].x - c[0].x) - second * (c[2].x - c[0].x)) / area;
    return (plane){values[0] - per_x * c[0].x - per_y * c[0].y, per_x, per_y};
}

static edge edge_between(const mp_raster_corner *from, const mp_raster_corner *to)
{
    return (edge){from->x, from->y, to->y > from->y ? (to->x - from->x) / (to->y - from->y) : 0};
}

static void set_edges(triangle *t, const mp_raster_corner *corners)
{
    const mp_raster_corner *c[3] = {corners, corners + 1, corners + 2};
    for (int step = 0; step < 3; step++) {
        int i = step % 2;
        if (c[i]->y > c[i + 1]->y) {
            const mp_raster_corner *lower = c[i];
            c[i] = c[i + 1];
            c[i + 1] = lower;
        }
    }
    t->top = c[0]->y;
    t->middle = c[1]->y;
    t->bottom = c[2]->y;
    t->tall = edge_between(c[0], c[2]);
    t->upper = edge_between(c[0], c[1]);
    t->lower = edge_between(c[1], c[2]);
}

/* Sets one axis of the texture. Its bounds keep a neighbouring face's texels off the edges. */
static plane map_axis(triangle *t, int axis, const mp_raster_corner *c, double area)
{
    double size = (double)(axis ? t->texture->height : t->texture->width);
    double low = INFINITY, high = -INFINITY, weighted[3];
    for (int i = 0; i < 3; i++) {
        double texel = (axis ? c[i].v : c[i].u) * size;
        low = texel < low ? texel : low;
        high = texel > high ? texel : high;
        weighted[i] = texel * c[i].weight;
    }
    t->low[axis] = (float)bounded(floor(low + TEXEL_SLACK), 0, size - 1);
    t->high[axis] = (float)bounded(floor(high - TEXEL_SLACK), t->low[axis], size - 1);
    return plane_through(c, area, weighted);
}

/* Notes which kinds of texel the triangle may show. Most of an outer layer shows none. */
static void survey_texels(triangle *t)
{
    const mp_raster_texture *texture = t->texture;
    size_t left = (size_t)t->low[0], right = (size_t)t->high[0];
    size_t top = (size_t)t->low[1], bottom = (size_t)t->high[1];
    bool is_large = (right - left + 1) * (bottom - top + 1) > MAX_SURVEY;
    t->has_solid = is_large || !texture->solid_from;
    t->has_translucent = is_large && texture->shows_from < texture->solid_from;
    if (t->has_solid) {
        return;
    }
    for (size_t y = top; y <= bottom; y++) {
        for (size_t x = left; x <= right; x++) {
            uint8_t alpha = texture->rgba[4 * (y * texture->width + x) + 3];
            t->has_solid |= alpha >= texture->solid_from;
            t->has_translucent |= alpha >= texture->shows_from && alpha < texture->solid_from;
        }
    }
}

static bool is_sane(const mp_raster_corner *c)
{
    return fabs(c->x) + fabs(c->y) + fabs(c->nearness) + fabs(c->weight) + fabs(c->u) + fabs(c->v) <
           MAX_NUMBER;
}

/* Prepares a triangle for drawing. Returns whether any of it can show. */
static bool set_up(triangle *t, const mp_raster_scene *scene, size_t index)
{
    const mp_raster_corner *c = scene->corners + 3 * index;
    double area = (c[1].x - c[0].x) * (c[2].y - c[0].y) - (c[2].x - c[0].x) * (c[1].y - c[0].y);
    if (!is_sane(c) || !is_sane(c + 1) || !is_sane(c + 2) || fabs(area) < 1 / MAX_NUMBER) {
        return false;
    }
    const uint8_t *tint = scene->tints + 3 * index;
    t->tint = tint[0] | (uint32_t)tint[1] << 8 | (uint32_t)tint[2] << 16 | 0xFF000000U;
    t->texture = scene->textures + scene->triangle_textures[index];
    t->nearness = plane_through(c, area, (double[]){c[0].nearness, c[1].nearness, c[2].nearness});
    t->weight = plane_through(c, area, (double[]){c[0].weight, c[1].weight, c[2].weight});
    t->u = map_axis(t, 0, c, area);
    t->v = map_axis(t, 1, c, area);
    set_edges(t, c);
    survey_texels(t);
    return t->has_solid || t->has_translucent;
}

/* A plane along a span: its value at the first sample, and the step to the next. */
typedef struct {
    float start, step;
} ramp;

static ramp ramp_from(const plane *p, double x, double y)
{
    return (ramp){(float)(p->at_origin + p->per_x * x + p->per_y * y),
                  (float)(p->per_x / (double)COLUMNS)};
}

INLINE floats ramp_at(ramp r, floats samples)
{
    return r.start + r.step * samples;
}

INLINE ints texel_along(floats place, const triangle *t, int axis)
{
    return to_ints(lesser(greater(place, splat(t->low[axis])), splat(t->high[axis])));
}

INLINE bool is_empty(masks condition)
{
#ifdef X86
    return !X86(movemask_ps)((floats)condition);
#else
    return !any(condition);
#endif
}

INLINE int32_t texel_at(const mp_raster_texture *texture, int32_t place)
{
    int32_t texel;
    memcpy(&texel, texture->rgba + 4 * (size_t)place, sizeof texel);
    return texel;
}

/* A skin's texels are many samples wide, so the first and the last lane's usually serve all. */
INLINE ints fetch_texels(const triangle *t, const mp_raster_texture *texture, floats u, floats v)
{
    ints places = texel_along(v, t, 1) * (int32_t)texture->width + texel_along(u, t, 0);
    int32_t first = places[0], last = places[LANES - 1];
    ints texels = pick_ints(places == first, (ints){0} + texel_at(texture, first),
                            (ints){0} + texel_at(texture, last));
    if (!is_empty((places != first) & (places != last))) {
        UNROLLED
        for (int lane = 0; lane < LANES; lane++) {
            texels[lane] = texel_at(texture, places[lane]);
        }
    }
    return texels;
}

INLINE ints load(const void *samples)
{
    ints values;
    memcpy(&values, samples, sizeof values);
    return values;
}

INLINE void store_where(masks condition, void *samples, ints values)
{
    values = pick_ints(condition, values, load(samples));
    memcpy(samples, &values, sizeof values);
}

static void insert_layer(sample_row *row, int sample, layer added)
{
    layer *layers = row->layers + (size_t)sample * MP_RASTER_LAYERS;
    int place = row->layer_counts[sample];
    if (place < MP_RASTER_LAYERS) {
        row->layer_counts[sample]++;
    } else if (layers[--place].nearness > added.nearness) {
        return;
    }
    for (; place > 0 && layers[place - 1].nearness <= added.nearness; place--) {
        layers[place] = layers[place - 1];
    }
    layers[place] = added;
    row->has_layers = true;
}

static void keep_translucent(sample_row *row, int first, masks shows, ints texels, ints nearness,
                             uint32_t tint)
{
    for (int lane = 0; lane < LANES; lane++) {
        if (shows[lane]) {
            layer added = {nearness[lane], {0}};
            for (int c = 0; c < 4; c++) {
                added.rgba[c] = tinted((uint8_t)(texels[lane] >> 8 * c), (uint8_t)(tint >> 8 * c));
            }
            insert_layer(row, first + lane, added);
        }
    }
}

/* Draws `count` samples, a vector at a time. The row has spare samples for the last vector.
 * The triangle is a copy, so the compiler knows that no store changes it. */
INLINE void draw_samples(sample_row *row, const triangle *shared, int first, int count, double x,
                         double y, bool has_translucent)
{
    const triangle t = *shared;
    const mp_raster_texture texture = *t.texture;
    ramp u = ramp_from(&t.u, x, y), v = ramp_from(&t.v, x, y);
    ramp weight = ramp_from(&t.weight, x, y), nearness = ramp_from(&t.nearness, x, y);
    int32_t *depths = row->nearness + first;
    uint32_t *colors = row->colors + first, *tints = row->tints + first;
    floats samples = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        samples[lane] = (float)lane;
    }
    for (int i = 0; i < count; i += LANES, samples += (float)LANES) {
        ints depth = (ints)ramp_at(nearness, samples);
        masks is_nearest = (samples < (float)count) & (depth >= load(depths + i));
        if (is_empty(is_nearest)) {
            continue;
        }
        floats distance = 1 / ramp_at(weight, samples);
        ints texels = fetch_texels(&t, &texture, ramp_at(u, samples) * distance,
                                   ramp_at(v, samples) * distance);
        ints alpha = (ints)((words)texels >> 24);
        masks is_solid = alpha >= texture.solid_from, wins = is_nearest & is_solid;
        store_where(wins, depths + i, depth);
        store_where(wins, colors + i, (ints)((words)texels | 0xFF000000U));
        store_where(wins, tints + i, (ints)((words){0} + t.tint));
        if (has_translucent) {
            masks shows = is_nearest & ~is_solid & (alpha >= texture.shows_from);
            keep_translucent(row, first + i, shows, texels, depth, t.tint);
        }
    }
}

/* Returns the first sample that is on an edge or to its right. */
static int sample_after(const edge *e, double y, double stagger, int length)
{
    double place = bounded((e->x + e->slope * (y - e->y)) * (double)COLUMNS - stagger, 0, length);
    int whole = (int)place;
    return whole + (whole < place);
}

static void draw_span(sample_row *row, const triangle *t, double y, double stagger)
{
    int a = sample_after(&t->tall, y, stagger, row->length);
    int b = sample_after(y < t->middle ? &t->upper : &t->lower, y, stagger, row->length);
    int first = a < b ? a : b, end = a < b ? b : a;
    if (first == end) {
        return;
    }
    double x = (first + stagger) / (double)COLUMNS;
    if (t->has_translucent) {
        draw_samples(row, t, first, end - first, x, y, true);
    } else { /* compiled apart, as this is the usual case */
        draw_samples(row, t, first, end - first, x, y, false);
    }
    row->first = first < row->first ? first : row->first;
    row->end = end > row->end ? end : row->end;
}

/* Lays a sample's translucent layers over its solid colour, from the back. */
static void blend_layers(sample_row *row, int sample)
{
    uint8_t *color = (uint8_t *)(row->colors + sample), *tint = (uint8_t *)(row->tints + sample);
    for (int c = 0; c < 4; c++) {
        color[c] = tinted(color[c], tint[c]);
        tint[c] = 255;
    }
    while (row->layer_counts[sample]) {
        const layer *over =
            row->layers + (size_t)sample * MP_RASTER_LAYERS + --row->layer_counts[sample];
        int alpha = over->nearness >= row->nearness[sample] ? over->rgba[3] : 0;
        for (int c = 0; c < 4; c++) {
            int value = c < 3 ? over->rgba[c] : 255;
            color[c] = (uint8_t)((value * alpha + color[c] * (255 - alpha) + 127) / 255);
        }
    }
}

/* Adds the row's colours to its sums, and clears it. */
static void finish_row(sample_row *row)
{
    if (row->first >= row->end) {
        return;
    }
    for (int sample = row->first; row->has_layers && sample < row->end; sample++) {
        if (row->layer_counts[sample]) {
            blend_layers(row, sample);
        }
    }
    size_t bytes = 4 * (size_t)(row->end - row->first);
    const uint8_t *restrict colors = (uint8_t *)(row->colors + row->first);
    const uint8_t *restrict tints = (uint8_t *)(row->tints + row->first);
    uint16_t *restrict sums = row->sums + 4 * (size_t)row->first;
    for (size_t i = 0; i < bytes; i++) {
        sums[i] = (uint16_t)(sums[i] + tinted(colors[i], tints[i]));
    }
    memset(row->colors + row->first, 0, bytes);
    memset(row->nearness + row->first, 0, bytes);
    row->first = row->length;
    row->end = 0;
    row->has_layers = false;
}

static void average_samples(uint8_t *rgba, size_t width, const uint16_t *sums)
{
    for (size_t x = 0; x < width; x++, rgba += 4, sums += (size_t)4 * COLUMNS) {
        unsigned alpha = (unsigned)sums[3] + sums[7];
        if (alpha == 255 * SAMPLES || alpha == 0) {
            for (int c = 0; c < 4; c++) {
                rgba[c] = (uint8_t)((sums[c] + sums[4 + c] + SAMPLES / 2) / SAMPLES);
            }
            continue;
        }
        for (int c = 0; c < 3; c++) {
            rgba[c] = (uint8_t)((((unsigned)sums[c] + sums[4 + c]) * 255 + alpha / 2) / alpha);
        }
        rgba[3] = (uint8_t)((alpha + SAMPLES / 2) / SAMPLES);
    }
}

/* Gives each pixel the colour of its first sample alone. */
static void take_first_samples(uint16_t *sums, size_t width)
{
    for (size_t x = 0; x < width; x++, sums += (size_t)4 * COLUMNS) {
        for (int c = 0; c < 4; c++) {
            sums[c] = sums[4 + c] = (uint16_t)(sums[c] * ROWS);
        }
    }
}

static void draw_pixel_row(sample_row *row, size_t top, const triangle *const *triangles,
                           size_t count, bool smooth)
{
    memset(row->sums, 0, 4 * sizeof *row->sums * (size_t)row->length);
    for (int step = 0; step < (smooth ? ROWS : 1); step++) {
        double y = (double)top + (smooth ? (step + 0.5) / (double)ROWS : 0.5);
        for (size_t i = 0; i < count; i++) {
            if (triangles[i]->top <= y && y < triangles[i]->bottom) {
                draw_span(row, triangles[i], y, smooth ? STAGGER[step] : 0.5 * (double)COLUMNS);
            }
        }
        finish_row(row);
    }
    if (!smooth) {
        take_first_samples(row->sums, (size_t)row->length / COLUMNS);
    }
}

static bool has_its_textures(const mp_raster_scene *scene)
{
    for (size_t i = 0; i < scene->texture_count; i++) {
        const mp_raster_texture *texture = scene->textures + i;
        if (texture->width - 1 >= MAX_TEXTURE_SIDE || texture->height - 1 >= MAX_TEXTURE_SIDE ||
            texture->width * texture->height > INT32_MAX) {
            return false;
        }
    }
    return mp_all_below(scene->triangle_textures, scene->triangle_count, scene->texture_count);
}

static bool allocate_row(sample_row *row, size_t length)
{
    *row = (sample_row){
        .length = (int)length,
        .first = (int)length,
        .nearness = mp_allocate_zeroed(length + LANES, sizeof *row->nearness),
        .colors = mp_allocate_zeroed(length + LANES, sizeof *row->colors),
        .tints = mp_allocate_zeroed(length + LANES, sizeof *row->tints),
        .layer_counts = mp_allocate_zeroed(length, 1),
        .layers = mp_allocate(length, MP_RASTER_LAYERS * sizeof *row->layers),
        .sums = mp_allocate(length, 4 * sizeof *row->sums),
    };
    return row->nearness && row->colors && row->tints && row->layer_counts && row->layers &&
           row->sums;
}

static void free_row(sample_row *row)
{
    free(row->nearness);
    free(row->colors);
    free(row->tints);
    free(row->layer_counts);
    free(row->layers);
    free(row->sums);
}

static mp_status draw_scene(uint8_t *rgba, size_t width, size_t height,
                            const mp_raster_scene *scene)
{
    if (!has_its_textures(scene)) {
        return MP_BAD_INDEX;
    }
    sample_row row;
    triangle *triangles = mp_allocate(scene->triangle_count, sizeof *triangles);
    const triangle **in_band =
        (const triangle **)mp_allocate(scene->triangle_count, sizeof(triangle *));
    bool has_memory = allocate_row(&row, width * COLUMNS) && triangles && in_band;
    size_t count = 0, band_count = 0;
    for (size_t i = 0; has_memory && i < scene->triangle_count; i++) {
        count += set_up(triangles + count, scene, i);
    }
    for (size_t y = 0; has_memory && y < height; y++) {
        if (y % BAND == 0) {
            band_count = 0;
            for (size_t i = 0; i < count; i++) {
                if (triangles[i].top < (double)(y + BAND) && triangles[i].bottom > (double)y) {
                    in_band[band_count++] = triangles + i;
                }
            }
        }
        draw_pixel_row(&row, y, in_band, band_count, scene->smooth);
        average_samples(rgba + 4 * width * y, width, row.sums);
    }
    free_row(&row);
    free(triangles);
    free((void *)in_band);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}

/* draw_scene as raster_avx2.c compiles it. */
mp_status mp_raster_draw_avx2(uint8_t *rgba, size_t width, size_t height,
                              const mp_raster_scene *scene);

#endif
