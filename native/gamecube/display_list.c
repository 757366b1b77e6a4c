#include "gamecube/display_list.h"

#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/batches.h"
#include "gamecube/strips.h"

enum {
    LOAD_POSITION_MATRIX = 0x20,
    LOAD_NORMAL_MATRIX = 0x28,
    DRAW_TRIANGLES = 0x90,
    DRAW_STRIP = 0x98,
    POSITION_MATRIX_WORDS = 12,
    NORMAL_MATRIX_WORDS = 9,
    NORMAL_MATRICES = 0x400, /* their address in the transform unit; position matrices are at 0 */
    ROWS_A_SLOT = 3,
    ALIGNMENT = 32
};

typedef struct {
    uint16_t envelope;
    size_t batch; /* the last to use it, counted from 1; 0 while it is empty */
} slot;

typedef struct {
    mp_buffer *out;
    mp_gx_list_stats *stats;
    const mp_gx_geometry *geometry;
    mp_gx_strips strips;
    slot slots[MP_GX_MATRIX_SLOTS];
} writer;

/* Returns the matrix slot that holds the envelope, or MP_GX_MATRIX_SLOTS if none does. */
static size_t find_slot(const writer *w, uint16_t envelope)
{
    size_t i = 0;
    while (i < MP_GX_MATRIX_SLOTS && !(w->slots[i].batch && w->slots[i].envelope == envelope)) {
        i++;
    }
    return i;
}

static void write_load(writer *w, uint8_t command, uint16_t envelope, size_t words, size_t address)
{
    uint8_t bytes[5] = {command};
    mp_store_be16(mp_store_be16(bytes + 1, envelope), (uint32_t)((words - 1) << 12 | address));
    mp_buffer_append(w->out, bytes, sizeof bytes);
}

static void load_into_stalest_slot(writer *w, uint16_t envelope)
{
    size_t stalest = 0;
    for (size_t i = 1; i < MP_GX_MATRIX_SLOTS; i++) {
        stalest = w->slots[i].batch < w->slots[stalest].batch ? i : stalest;
    }
    w->slots[stalest] = (slot){envelope, w->stats->batches};
    w->stats->matrix_loads++;
    write_load(w, LOAD_POSITION_MATRIX, envelope, POSITION_MATRIX_WORDS,
               POSITION_MATRIX_WORDS * stalest);
    if (w->geometry->has_normals) {
        write_load(w, LOAD_NORMAL_MATRIX, envelope, NORMAL_MATRIX_WORDS,
                   NORMAL_MATRICES + NORMAL_MATRIX_WORDS * stalest);
    }
}

static void load_matrices(writer *w, const uint32_t *corners, size_t count)
{
    const uint16_t *envelopes = w->geometry->envelopes;
    /* First claim the slots that are already right, so that no load overwrites one. */
    for (size_t i = 0; i < count; i++) {
        size_t found = find_slot(w, envelopes[corners[i]]);
        if (found < MP_GX_MATRIX_SLOTS) {
            w->slots[found].batch = w->stats->batches;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (find_slot(w, envelopes[corners[i]]) == MP_GX_MATRIX_SLOTS) {
            load_into_stalest_slot(w, envelopes[corners[i]]);
        }
    }
}

static void write_draw(writer *w, uint8_t command, const uint32_t *vertices, size_t count)
{
    const mp_gx_geometry *geometry = w->geometry;
    size_t stride = geometry->stride;
    uint8_t *out = (uint8_t *)mp_buffer_reserve(w->out, 3 + count * (1 + stride));
    if (!out) {
        return;
    }
    *out = command;
    out = mp_store_be16(out + 1, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        if (geometry->envelopes) {
            *out++ = (uint8_t)(ROWS_A_SLOT * find_slot(w, geometry->envelopes[vertices[i]]));
        }
        memcpy(out, geometry->vertices + vertices[i] * stride, stride);
        out += stride;
    }
    mp_buffer_commit(w->out, (char *)out);
    w->stats->vertices_sent += count;
}

/* Writes the draw commands. Lone triangles are gathered at the front of the strips' memory, and
 * share their commands. */
static void write_strips(writer *w)
{
    _Static_assert(MP_GX_LONGEST_RUN % 3 == 0, "a full run must end with a triangle");
    uint32_t *lone = w->strips.vertices;
    size_t lone_count = 0;
    const uint32_t *strip = w->strips.vertices;
    for (size_t i = 0; i < w->strips.count; strip += w->strips.lengths[i++]) {
        if (w->strips.lengths[i] > 3) {
            write_draw(w, DRAW_STRIP, strip, w->strips.lengths[i]);
        } else {
            memmove(lone + lone_count, strip, 3 * sizeof *lone);
            lone_count += 3;
        }
    }
    for (size_t first = 0; first < lone_count; first += MP_GX_LONGEST_RUN) {
        size_t left = lone_count - first;
        write_draw(w, DRAW_TRIANGLES, lone + first,
                   left < MP_GX_LONGEST_RUN ? left : MP_GX_LONGEST_RUN);
    }
}

static mp_status write_batch(writer *w, const uint32_t *triangles, size_t count)
{
    w->stats->batches++;
    if (w->geometry->envelopes) {
        load_matrices(w, triangles, 3 * count);
    }
    mp_status status = mp_gx_find_strips(&w->strips, triangles, count);
    if (status == MP_OK) {
        write_strips(w);
    }
    return status;
}

static mp_status write_skinned(writer *w)
{
    size_t count = w->geometry->triangle_count;
    mp_gx_batches batches = {
        .triangles = mp_allocate(count, 3 * sizeof *batches.triangles),
        .sizes = mp_allocate(count, sizeof *batches.sizes),
    };
    mp_status status = MP_OUT_OF_MEMORY;
    if (batches.triangles && batches.sizes) {
        status = mp_gx_find_batches(&batches, w->geometry);
    }
    const uint32_t *triangles = batches.triangles;
    for (size_t i = 0; status == MP_OK && i < batches.count; i++) {
        status = write_batch(w, triangles, batches.sizes[i]);
        triangles += 3 * (size_t)batches.sizes[i];
    }
    free(batches.triangles);
    free(batches.sizes);
    return status;
}

static mp_status check_triangles(const mp_gx_geometry *geometry)
{
    if (geometry->triangle_count > INT32_MAX / 3) {
        return MP_OUT_OF_RANGE;
    }
    for (size_t i = 0; i < geometry->triangle_count; i++) {
        const uint32_t *corners = geometry->triangles + 3 * i;
        for (size_t k = 0; k < 3; k++) {
            if (corners[k] >= geometry->vertex_count || corners[k] == corners[(k + 1) % 3]) {
                return MP_BAD_INDEX;
            }
        }
    }
    return MP_OK;
}

mp_status mp_gx_write_display_list(mp_buffer *out, mp_gx_list_stats *stats,
                                   const mp_gx_geometry *geometry)
{
    *stats = (mp_gx_list_stats){0};
    size_t count = geometry->triangle_count;
    mp_status status = check_triangles(geometry);
    if (status != MP_OK || count == 0) {
        return status;
    }
    writer w = {.out = out, .stats = stats, .geometry = geometry};
    w.strips.vertices = mp_allocate(count, 3 * sizeof *w.strips.vertices);
    w.strips.lengths = mp_allocate(count, sizeof *w.strips.lengths);
    if (!w.strips.vertices || !w.strips.lengths) {
        status = MP_OUT_OF_MEMORY;
    } else if (geometry->envelopes) {
        status = write_skinned(&w);
    } else {
        status = write_batch(&w, geometry->triangles, count);
    }
    free(w.strips.vertices);
    free(w.strips.lengths);
    mp_buffer_pad(out, ALIGNMENT); /* a zero is a no-op */
    return status == MP_OK ? mp_buffer_status(out) : status;
}
