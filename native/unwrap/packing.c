/* The largest charts drop onto a skyline by their outlines, and the rest fill shelves by their
 * boxes. A search finds the largest scale at which all fit. Lengths are in texels, and each chart
 * carries its gutter on its right and its top. */
#include "unwrap/packing.h"

#include "base/memory.h"

#include <string.h>

enum { COLUMNS = 128, MAX_DROPPED = 160, MAX_ATTEMPTS = 14, FAR = 1 << 20 };

/* How a chart's 0 to 1 lies along one side of its box of whole texels. */
typedef struct {
    double offset, length;
    int texels;
} span;

typedef struct {
    span x, y;
} frame;

typedef struct {
    int x, y, quarter_turns;
} place;

/* The lowest and highest texel boundary of a chart in each column. */
typedef struct {
    int low[COLUMNS], high[COLUMNS];
    int columns, height;
} profile;

typedef struct {
    const mp_charts *charts;
    place *places;
    int side, gutter, column_width;
    double scale;
    int skyline[COLUMNS];
} packer;

static inline int larger(int a, int b)
{
    return a > b ? a : b;
}

static inline int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Puts the anchor on a texel's centre. Less than a texel is stretched within one. */
static span fit_span(double length, double anchor)
{
    if (length <= 1) {
        double stretched = 0.5 / fmax(anchor, 1 - anchor);
        return (span){0.5 - anchor * stretched, stretched, 1};
    }
    double offset = ceil(anchor * length - 0.5) + 0.5 - anchor * length;
    return (span){offset, length, (int)ceil(offset + length)};
}

static frame fit_frame(const mp_chart *chart, double scale)
{
    return (frame){fit_span(chart->size.x * scale, chart->anchor.x),
                   fit_span(chart->size.y * scale, chart->anchor.y)};
}

/* Returns where a chart's point lies in its turned box. */
static mp_vec2 in_frame(const frame *f, int quarter_turns, mp_vec2 point)
{
    mp_vec2 p = {f->x.offset + point.x * f->x.length, f->y.offset + point.y * f->y.length};
    if (quarter_turns & 2) {
        p = (mp_vec2){f->x.texels - p.x, f->y.texels - p.y};
    }
    return quarter_turns & 1 ? (mp_vec2){f->y.texels - p.y, p.x} : p;
}

/* Widens the profile by an edge, of which `a` is the left end. */
static void add_edge(profile *shape, const packer *work, mp_vec2 a, mp_vec2 b)
{
    int width = work->column_width;
    int last = smaller((int)(b.x + work->gutter) / width, shape->columns - 1);
    double slope = b.x > a.x ? (b.y - a.y) / (b.x - a.x) : 0;
    for (int column = (int)a.x / width; column <= last; column++) {
        double left = column * width - work->gutter, right = (column + 1) * width;
        double first = left > a.x ? a.y + (left - a.x) * slope : a.y;
        double second = right < b.x ? a.y + (right - a.x) * slope : b.y;
        int low = (int)(first < second ? first : second);
        int high = (int)((first < second ? second : first) + 0.999) + work->gutter;
        shape->low[column] = smaller(shape->low[column], low);
        shape->high[column] = larger(shape->high[column], high);
    }
}

/* Finds a turned chart's profile. Returns false if it is wider than the texture. */
static bool find_profile(profile *shape, const packer *work, const mp_chart *chart, int turns)
{
    frame f = fit_frame(chart, work->scale);
    int width = (turns & 1 ? f.y.texels : f.x.texels) + work->gutter;
    shape->height = (turns & 1 ? f.x.texels : f.y.texels) + work->gutter;
    shape->columns = (width + work->column_width - 1) / work->column_width;
    if (shape->columns > work->side / work->column_width) {
        return false;
    }
    for (int i = 0; i < shape->columns; i++) {
        shape->low[i] = FAR;
        shape->high[i] = -FAR;
    }
    const mp_outline *outline = &chart->outline;
    for (size_t i = 0; i < outline->count; i++) {
        mp_vec2 a = in_frame(&f, turns, mp_vec2_at(outline->points, outline->edges[i].from));
        mp_vec2 b = in_frame(&f, turns, mp_vec2_at(outline->points, outline->edges[i].to));
        add_edge(shape, work, a.x < b.x ? a : b, a.x < b.x ? b : a);
    }
    return true;
}

/* Tries the profile in each column, and updates *best and *least_cost. The cost is how high the
 * chart reaches, and how much room it shuts in below. */
static void try_columns(place *best, double *least_cost, const packer *work, const profile *shape,
                        int turns)
{
    int count = work->side / work->column_width - shape->columns + 1;
    int rests[COLUMNS] = {0}, ground[COLUMNS] = {0}, underside = 0, used = 0;
    for (int i = 0; i < shape->columns; i++) {
        int low = shape->low[i];
        if (low != FAR) {
            for (int x = 0; x < count; x++) {
                rests[x] = larger(rests[x], work->skyline[x + i] - low);
                ground[x] += work->skyline[x + i];
            }
            underside += low;
            used++;
        }
    }
    double weight =
        3.0 * work->column_width / (shape->height + shape->columns * work->column_width);
    for (int x = 0; x < count; x++) {
        int top = rests[x] + shape->height;
        double cost = top + weight * (rests[x] * used + underside - ground[x]);
        if (top <= work->side && cost < *least_cost) {
            *least_cost = cost;
            *best = (place){x * work->column_width, rests[x], turns};
        }
    }
}

static bool drop_chart(packer *work, size_t index)
{
    profile shapes[4];
    place *best = work->places + index;
    double least_cost = INFINITY;
    for (int turns = 0; turns < 4; turns++) {
        if (find_profile(shapes + turns, work, work->charts->items + index, turns)) {
            try_columns(best, &least_cost, work, shapes + turns, turns);
        }
    }
    if (least_cost == INFINITY) {
        return false;
    }
    const profile *shape = shapes + best->quarter_turns;
    int *skyline = work->skyline + best->x / work->column_width;
    for (int i = 0; i < shape->columns; i++) {
        skyline[i] = larger(skyline[i], best->y + shape->high[i]);
    }
    return true;
}

/* Returns the first x from `x` on where `width` texels are above the skyline at height y. */
static int skip_skyline(const packer *work, int x, int y, int width)
{
    int step = work->column_width;
    for (int column = x / step; column * step < smaller(x + width, work->side); column++) {
        x = work->skyline[column] > y ? (column + 1) * step : x;
    }
    return x;
}

/* Puts the charts from `first` on, which get lower and lower, in rows above the skyline. */
static bool shelve_charts(packer *work, size_t first)
{
    int x = 0, y = 0, next_y = 1;
    for (size_t i = first; i < work->charts->count; i++) {
        frame f = fit_frame(work->charts->items + i, work->scale);
        int width = f.x.texels + work->gutter, height = f.y.texels + work->gutter;
        x = skip_skyline(work, x, y, width);
        while (x + width > work->side && y < work->side) {
            y = next_y++;
            x = skip_skyline(work, 0, y, width);
        }
        if (y + height > work->side) {
            return false;
        }
        work->places[i] = (place){x, y, 0};
        x += width;
        next_y = larger(next_y, y + height);
    }
    return true;
}

static bool place_charts(packer *work, size_t dropped, double scale)
{
    work->scale = scale;
    work->column_width = (work->side + COLUMNS - 1) / COLUMNS;
    memset(work->skyline, 0, sizeof work->skyline);
    for (size_t i = 0; i < dropped; i++) {
        if (!drop_chart(work, i)) {
            return false;
        }
    }
    return shelve_charts(work, dropped);
}

static int larger_first(double a, double b, const mp_chart *first, const mp_chart *second)
{
    if (a != b) {
        return a > b ? -1 : 1;
    }
    return (first->faces > second->faces) - (first->faces < second->faces);
}

static int compare_sizes(const void *first, const void *second)
{
    const mp_chart *a = first, *b = second;
    return larger_first(a->size.x + a->size.y, b->size.x + b->size.y, a, b);
}

static int compare_heights(const void *first, const void *second)
{
    const mp_chart *a = first, *b = second;
    return larger_first(a->size.y, b->size.y, a, b);
}

/* Chooses a gutter that leaves the charts room. With more charts than texels, it packs for a larger
 * texture. */
static void choose_gutter(packer *work)
{
    double count = (double)work->charts->count;
    while (count > (double)work->side * work->side) {
        work->side *= 2;
    }
    for (work->gutter = work->side >= 512 ? 4 : 2; work->gutter > 0; work->gutter--) {
        int across = work->side / (work->gutter + 1);
        if (count <= (work->gutter > 1 ? 0.3 : 0.8) * across * across) {
            break;
        }
    }
}

/* Places the charts at nearly the largest scale that fits. */
static void search_scale(packer *work, size_t dropped)
{
    double area = 0, longest = 0;
    for (size_t i = 0; i < work->charts->count; i++) {
        area += work->charts->items[i].area;
        longest = fmax(longest, work->charts->items[i].size.x);
    }
    double low = 0, high = work->side / fmax(longest, sqrt(area));
    for (int i = 0; i < MAX_ATTEMPTS && high > 1.01 * low; i++) {
        double scale = i ? (low + high) / 2 : 0.75 * high;
        *(place_charts(work, dropped, scale) ? &low : &high) = scale;
    }
    if (work->scale != low) {
        place_charts(work, low > 0 ? dropped : 0, low); /* choose_gutter leaves room at scale 0 */
    }
}

static void write_uvs(float *points, const packer *work, const mp_mesh *mesh, size_t index)
{
    const mp_chart *chart = work->charts->items + index;
    frame f = fit_frame(chart, work->scale);
    place to = work->places[index];
    int border = work->gutter / 2; /* the other half is across the texture's edge */
    for (size_t i = 0; i < chart->face_count; i++) {
        uint32_t face = chart->faces[i];
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            mp_vec2 p = in_frame(&f, to.quarter_turns, mp_vec2_at(points, at));
            p = (mp_vec2){(to.x + border + p.x) / work->side, (to.y + border + p.y) / work->side};
            mp_vec2_put(points, at, (mp_vec2){p.x > 0 ? p.x : 0, p.y > 0 ? p.y : 0});
        }
    }
}

mp_status mp_charts_pack(float *points, mp_charts *charts, const mp_mesh *mesh, int side)
{
    if (!charts->count) {
        return MP_OK;
    }
    packer work = {charts, mp_allocate_zeroed(charts->count, sizeof(place)), .side = side};
    if (!work.places) {
        return MP_OUT_OF_MEMORY;
    }
    size_t dropped = charts->count < MAX_DROPPED ? charts->count : MAX_DROPPED;
    qsort(charts->items, charts->count, sizeof *charts->items, compare_sizes);
    qsort(charts->items + dropped, charts->count - dropped, sizeof *charts->items, compare_heights);
    choose_gutter(&work);
    search_scale(&work, dropped);
    for (size_t i = 0; i < charts->count; i++) {
        write_uvs(points, &work, mesh, i);
    }
    free(work.places);
    return MP_OK;
}
