#include "mcobj/atlas.h"

#include <math.h>

/* A face may reach this far into the next tile, in tiles. Six decimals in a large atlas need it. */
static const double SLACK = 1e-3;

/* Each of a square's four sides adds at most one corner to a convex quad. Rounding can add more. */
enum { MAX_CORNERS = 64 };

typedef struct {
    double uv[2];
    double weights[MP_PIECE_SOURCES];
} point;

typedef struct {
    point points[MAX_CORNERS];
    size_t count;
} polygon;

/* The squares of UV space that something covers. */
typedef struct {
    double first[2], count[2];
} squares;

typedef struct {
    const mp_mesh *mesh;
    const mp_slot_tile *tile;
    size_t face;
} tiled_face;

int64_t mp_atlas_pack(int32_t *places, const int32_t *sizes, size_t count, int32_t width)
{
    int64_t x = 0, y = 0, bottom = 0;
    for (size_t i = 0; i < count; i++) {
        if (x + sizes[2 * i] > width) {
            x = 0;
            y = bottom;
        }
        places[2 * i] = (int32_t)x;
        places[2 * i + 1] = y < INT32_MAX ? (int32_t)y : INT32_MAX;
        x += sizes[2 * i];
        if (y + sizes[2 * i + 1] > bottom) {
            bottom = y + sizes[2 * i + 1];
        }
    }
    return bottom;
}

static double clamped(double value)
{
    if (value > 1) {
        return 1;
    }
    return value > 0 ? value : 0;
}

static const float *corner_uv(const mp_mesh *mesh, size_t face, size_t corner)
{
    static const float none[2] = {0, 0};
    const mp_attribute *set = &mesh->uv_sets[0];
    return mesh->uv_set_count ? set->values + 2 * mp_mesh_element(mesh, set->domain, face, corner)
                              : none;
}

static double tile_uv(const tiled_face *f, size_t corner, int axis)
{
    const float *uv = corner_uv(f->mesh, f->face, corner);
    const double *row = f->tile->to_tile[axis];
    return row[0] * (double)uv[0] + row[1] * (double)uv[1] + row[2];
}

static void cover(squares *covered, int axis, double low, double high)
{
    double first = floor(low + SLACK), count = ceil(high - SLACK) - first;
    covered->first[axis] = count >= 1 ? first : floor((low + high) / 2);
    covered->count[axis] = count >= 1 ? count : 1;
}

static squares face_squares(const tiled_face *f)
{
    squares covered = {{0, 0}, {1, 1}};
    if (f->tile->wrap != (double)MP_TILE_REPEATS && f->tile->wrap != (double)MP_TILE_EXTENDS) {
        return covered;
    }
    const uint32_t *starts = f->mesh->face_starts + f->face;
    for (int axis = 0; axis < 2; axis++) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (size_t corner = starts[0]; corner < starts[1]; corner++) {
            double value = tile_uv(f, corner, axis);
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        cover(&covered, axis, low, high);
    }
    return covered;
}

/* Returns one coordinate in the atlas, for a point of the square that starts at `square`. */
static float in_atlas(const mp_slot_tile *tile, int axis, double value, double square)
{
    double within = clamped(tile->wrap == (double)MP_TILE_REPEATS ? value - square : value);
    return (float)(tile->origin[axis] + tile->size[axis] * within);
}

static void whole_corner_uv(float *uv, const tiled_face *f, size_t corner, const squares *covered)
{
    for (int axis = 0; axis < 2; axis++) {
        uv[axis] = f->tile->wrap == (double)MP_TILE_ABSENT
                       ? corner_uv(f->mesh, f->face, corner)[axis]
                       : in_atlas(f->tile, axis, tile_uv(f, corner, axis), covered->first[axis]);
    }
}

double mp_atlas_uvs(float *uvs, const mp_mesh *mesh, const mp_slot_tile *tiles)
{
    double total = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        tiled_face f = {mesh, tiles + mp_mesh_slot(mesh, face), face};
        squares covered = face_squares(&f);
        size_t first = mesh->face_starts[face], end = mesh->face_starts[face + 1];
        double count = covered.count[0] * covered.count[1];
        if (count > 1) { /* an n-gon is cut triangle by triangle */
            total += end - first > 4 ? count * (double)(end - first - 2) : count;
        }
        for (size_t corner = first; corner < end; corner++) {
            whole_corner_uv(uvs + 2 * corner, &f, corner, &covered);
        }
    }
    return total;
}

static void add_face(mp_pieces *pieces, size_t face, size_t corner_count)
{
    uint32_t source = (uint32_t)face, size = (uint32_t)corner_count;
    mp_buffer_append(&pieces->faces, &source, sizeof source);
    mp_buffer_append(&pieces->sizes, &size, sizeof size);
}

static void add_corner(mp_pieces *pieces, const uint32_t *sources, const float *weights,
                       const float *uv)
{
    mp_buffer_append(&pieces->sources, sources, MP_PIECE_SOURCES * sizeof *sources);
    mp_buffer_append(&pieces->weights, weights, MP_PIECE_SOURCES * sizeof *weights);
    mp_buffer_append(&pieces->uvs, uv, 2 * sizeof *uv);
}

/* Keeps the part of a polygon above a line, if `side` is 1, or below it, if -1. */
static void clip(polygon *out, const polygon *in, int axis, double line, double side)
{
    out->count = 0;
    for (size_t i = 0; i < in->count && out->count + 2 <= MAX_CORNERS; i++) {
        const point *a = &in->points[i], *b = &in->points[(i + 1) % in->count];
        double from = side * (a->uv[axis] - line), to = side * (b->uv[axis] - line);
        if (from >= 0) {
            out->points[out->count++] = *a;
        }
        if (from * to < 0) {
            double share = from / (from - to);
            point *cut = &out->points[out->count++];
            cut->uv[axis] = line;
            cut->uv[!axis] = a->uv[!axis] + share * (b->uv[!axis] - a->uv[!axis]);
            for (size_t k = 0; k < MP_PIECE_SOURCES; k++) {
                cut->weights[k] = a->weights[k] + share * (b->weights[k] - a->weights[k]);
            }
        }
    }
}

/* Keeps one row or column of squares. The outer ones keep what sticks out, so no gap opens. */
static void clip_strip(polygon *out, const polygon *in, int axis, const squares *covered, size_t n)
{
    polygon above;
    double line = covered->first[axis] + (double)n;
    clip(&above, in, axis, n ? line : -HUGE_VAL, 1);
    clip(out, &above, axis, (double)n + 1 < covered->count[axis] ? line + 1 : HUGE_VAL, -1);
}

static squares polygon_squares(const polygon *shape)
{
    squares covered;
    for (int axis = 0; axis < 2; axis++) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (size_t i = 0; i < shape->count; i++) {
            low = fmin(low, shape->points[i].uv[axis]);
            high = fmax(high, shape->points[i].uv[axis]);
        }
        cover(&covered, axis, low, high);
    }
    return covered;
}

static void add_piece(mp_pieces *pieces, const tiled_face *f, const uint32_t *corners,
                      const polygon *piece, const double *square)
{
    add_face(pieces, f->face, piece->count);
    for (const point *p = piece->points; p < piece->points + piece->count; p++) {
        float weights[MP_PIECE_SOURCES], uv[2];
        for (size_t k = 0; k < MP_PIECE_SOURCES; k++) {
            weights[k] = (float)p->weights[k];
        }
        for (int axis = 0; axis < 2; axis++) {
            uv[axis] = in_atlas(f->tile, axis, p->uv[axis], square[axis]);
        }
        add_corner(pieces, corners, weights, uv);
    }
}

/* Cuts the triangle or parallelogram that has the first `count` of these four corners. */
static void cut_polygon(mp_pieces *pieces, const tiled_face *f, const uint32_t *corners,
                        size_t count)
{
    polygon whole, column, piece;
    whole.count = count;
    for (size_t i = 0; i < count; i++) {
        whole.points[i] = (point){{tile_uv(f, corners[i], 0), tile_uv(f, corners[i], 1)}, {0}};
        whole.points[i].weights[i] = 1;
    }
    squares columns = polygon_squares(&whole);
    for (size_t x = 0; x < (size_t)columns.count[0]; x++) {
        clip_strip(&column, &whole, 0, &columns, x);
        if (column.count < 3) {
            continue;
        }
        squares rows = polygon_squares(&column);
        for (size_t y = 0; y < (size_t)rows.count[1]; y++) {
            clip_strip(&piece, &column, 1, &rows, y);
            if (piece.count >= 3) {
                double square[2] = {columns.first[0] + (double)x, rows.first[1] + (double)y};
                add_piece(pieces, f, corners, &piece, square);
            }
        }
    }
}

static bool diagonals_halve_each_other(const float *values[4], int dimensions)
{
    float gap = 0, size = 0;
    for (int axis = 0; axis < dimensions; axis++) {
        float a = values[0][axis], b = values[1][axis], c = values[2][axis], d = values[3][axis];
        gap += fabsf((a - b) + (c - d));
        size += fabsf(a - c);
    }
    return gap <= 1e-5F * size;
}

/* Tells whether a face is a parallelogram, both in space and in its UVs. */
static bool is_parallelogram(const tiled_face *f)
{
    const mp_mesh *mesh = f->mesh;
    size_t first = mesh->face_starts[f->face];
    if (mesh->face_starts[f->face + 1] - first != 4) {
        return false;
    }
    const float *positions[4], *uvs[4];
    for (size_t i = 0; i < 4; i++) {
        positions[i] = mesh->positions + 3 * (size_t)mesh->corner_vertices[first + i];
        uvs[i] = corner_uv(mesh, f->face, first + i);
    }
    return diagonals_halve_each_other(positions, 3) && diagonals_halve_each_other(uvs, 2);
}

static void cut_face(mp_pieces *pieces, const tiled_face *f)
{
    const mp_mesh *mesh = f->mesh;
    uint32_t first = mesh->face_starts[f->face], end = mesh->face_starts[f->face + 1];
    if (is_parallelogram(f)) {
        cut_polygon(pieces, f, (uint32_t[]){first, first + 1, first + 2, first + 3}, 4);
        return;
    }
    for (uint32_t i = 0; first + i + 2 < end; i++) {
        uint32_t corners[MP_PIECE_SOURCES] = {first, first + i + 1, first + i + 2, first};
        for (size_t k = 0; mesh->triangles && k < 3; k++) {
            corners[k] = mesh->triangles[3 * (mp_mesh_first_triangle(mesh, f->face) + i) + k];
        }
        cut_polygon(pieces, f, corners, 3);
    }
}

mp_status mp_atlas_cut(mp_pieces *pieces, const mp_mesh *mesh, const mp_slot_tile *tiles)
{
    for (size_t face = 0; face < mesh->face_count; face++) {
        tiled_face f = {mesh, tiles + mp_mesh_slot(mesh, face), face};
        squares covered = face_squares(&f);
        if (covered.count[0] * covered.count[1] > 1) {
            cut_face(pieces, &f);
            continue;
        }
        uint32_t first = mesh->face_starts[face], end = mesh->face_starts[face + 1];
        add_face(pieces, face, end - first);
        for (uint32_t corner = first; corner < end; corner++) {
            float uv[2];
            whole_corner_uv(uv, &f, corner, &covered);
            add_corner(pieces, (uint32_t[]){corner, corner, corner, corner}, (float[]){1, 0, 0, 0},
                       uv);
        }
    }
    bool failed = pieces->faces.out_of_memory || pieces->sizes.out_of_memory ||
                  pieces->sources.out_of_memory || pieces->weights.out_of_memory ||
                  pieces->uvs.out_of_memory;
    return failed ? MP_OUT_OF_MEMORY : MP_OK;
}

/* Returns the tile under the middle of a face's UVs, or -1. */
static int32_t tile_under(const mp_mesh *mesh, size_t face, const mp_tile_map *map)
{
    size_t first = mesh->face_starts[face], end = mesh->face_starts[face + 1];
    double u = 0, v = 0;
    for (size_t corner = first; corner < end; corner++) {
        u += (double)corner_uv(mesh, face, corner)[0];
        v += (double)corner_uv(mesh, face, corner)[1];
    }
    u *= (double)map->width / (double)(end - first);
    v *= (double)map->height / (double)(end - first);
    if (u < 0 || v < 0 || u >= (double)map->width || v >= (double)map->height) {
        return -1;
    }
    int32_t tile = map->tiles[(size_t)v * map->width + (size_t)u];
    return tile >= 0 && (size_t)tile < map->box_count ? tile : -1;
}

/* Writes a face's UVs within a box. Returns false if one lies outside. */
static bool move_into(float *uvs, const mp_mesh *mesh, size_t face, const double *box)
{
    for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
        for (size_t axis = 0; axis < 2; axis++) {
            double size = box[2 + axis];
            double value = ((double)corner_uv(mesh, face, corner)[axis] - box[axis]) / size;
            /* Undoes the rounding to six decimals, for UVs that were on a simple fraction. */
            double simple = round(value * 64) / 64;
            value = fabs(value - simple) * size < 1e-6 ? simple : value;
            if (!(value >= -SLACK && value <= 1 + SLACK)) {
                return false;
            }
            uvs[2 * corner + axis] = (float)clamped(value);
        }
    }
    return true;
}

void mp_atlas_find_tiles(int32_t *face_tiles, float *uvs, const mp_mesh *mesh,
                         const mp_tile_map *map)
{
    for (size_t face = 0; face < mesh->face_count; face++) {
        int32_t tile = tile_under(mesh, face, map);
        if (tile >= 0 && move_into(uvs, mesh, face, map->boxes + 4 * (size_t)tile)) {
            face_tiles[face] = tile;
            continue;
        }
        face_tiles[face] = -1;
        for (size_t at = mesh->face_starts[face]; at < mesh->face_starts[face + 1]; at++) {
            uvs[2 * at] = corner_uv(mesh, face, at)[0];
            uvs[2 * at + 1] = corner_uv(mesh, face, at)[1];
        }
    }
}
