/* Takes the indices that point at nothing out of a chunk, so that no later step need check one. */
#include "mcobj/obj_read.h"

#include "base/memory.h"

static const char *const list_names[MP_OBJ_LISTS] = {"vertices", "UVs", "normals"};

static bool is_in_range(const mp_obj_file *file, const mp_obj_placed_chunk *placed, int list,
                        int32_t index)
{
    int32_t resolved = mp_obj_resolve(index, placed->before[list]);
    return resolved >= 0 && (size_t)resolved < file->counts[list];
}

static void keep_face(mp_obj_file *file, const mp_obj_placed_chunk *placed, size_t face)
{
    const mp_obj_corner *corners = (const void *)placed->chunk->corners.data;
    const uint32_t *ends = (const void *)placed->chunk->face_ends.data;
    uint32_t start = face ? ends[face - 1] : 0;
    for (uint32_t i = start; i < ends[face]; i++) {
        if (!is_in_range(file, placed, MP_OBJ_POSITION, corners[i].index[MP_OBJ_POSITION])) {
            file->flaws[MP_OBJ_SHAPE_FLAW].count++;
            return;
        }
    }
    bool is_flawed = false;
    for (uint32_t i = start; i < ends[face]; i++) {
        mp_obj_corner corner = corners[i];
        for (int list = MP_OBJ_UV; list < MP_OBJ_LISTS; list++) {
            if (corner.index[list] != MP_OBJ_ABSENT &&
                !is_in_range(file, placed, list, corner.index[list])) {
                corner.index[list] = MP_OBJ_ABSENT;
                is_flawed = true;
            }
        }
        mp_buffer_append(&placed->repaired->corners, &corner, sizeof corner);
    }
    file->flaws[MP_OBJ_SURFACE_FLAW].count += is_flawed;
    uint32_t end = (uint32_t)(placed->repaired->corners.size / sizeof *corners);
    mp_buffer_append(&placed->repaired->face_ends, &end, sizeof end);
}

static void keep_edge(mp_obj_file *file, const mp_obj_placed_chunk *placed, size_t edge)
{
    const int32_t *ends = (const int32_t *)(const void *)placed->chunk->edges.data + 2 * edge;
    if (is_in_range(file, placed, MP_OBJ_POSITION, ends[0]) &&
        is_in_range(file, placed, MP_OBJ_POSITION, ends[1])) {
        mp_buffer_append(&placed->repaired->edges, ends, 2 * sizeof *ends);
    } else {
        file->flaws[MP_OBJ_SHAPE_FLAW].count++;
    }
}

/* Puts a copy in the chunk's place, which has elements and statements of its own. */
static mp_status repair(mp_obj_file *file, mp_obj_placed_chunk *placed)
{
    const mp_obj_chunk *chunk = placed->chunk;
    mp_obj_chunk *copy = placed->repaired = mp_allocate(1, sizeof *copy);
    if (!copy) {
        return MP_OUT_OF_MEMORY;
    }
    *copy = *chunk;
    copy->corners = copy->face_ends = copy->edges = copy->statements = (mp_buffer){0};
    const mp_obj_statement *statements = (const void *)chunk->statements.data;
    const size_t count = chunk->statements.size / sizeof *statements;
    const mp_obj_statement end = {.faces_before = chunk->face_ends.size / sizeof(uint32_t),
                                  .edges_before = chunk->edges.size / (2 * sizeof(int32_t))};
    for (size_t i = 0, face = 0, edge = 0; i <= count; i++) {
        mp_obj_statement next = i < count ? statements[i] : end;
        for (; face < next.faces_before; face++) {
            keep_face(file, placed, face);
        }
        for (; edge < next.edges_before; edge++) {
            keep_edge(file, placed, edge);
        }
        next.faces_before = copy->face_ends.size / sizeof(uint32_t);
        next.edges_before = copy->edges.size / (2 * sizeof(int32_t));
        if (i < count) {
            mp_buffer_append(&copy->statements, &next, sizeof next);
        }
    }
    placed->chunk = copy;
    bool failed = copy->corners.out_of_memory || copy->face_ends.out_of_memory ||
                  copy->edges.out_of_memory || copy->statements.out_of_memory;
    return failed ? MP_OUT_OF_MEMORY : MP_OK;
}

/* Tells whether the chunk has an index past either end of the list, and describes the farthest. */
static bool has_stray_index(mp_obj_file *file, const mp_obj_placed_chunk *placed, int list,
                            size_t first_line)
{
    const mp_obj_extreme *low = placed->chunk->lowest + list;
    const mp_obj_extreme *high = placed->chunk->highest + list;
    bool too_low = low->reach + placed->before[list] < 0;
    if (!too_low && (size_t)high->reach <= file->counts[list]) {
        return false;
    }
    const mp_obj_extreme *bad = too_low ? low : high;
    mp_obj_flaws *flaws = file->flaws + (list ? MP_OBJ_SURFACE_FLAW : MP_OBJ_SHAPE_FLAW);
    if (flaws->status == MP_OK) {
        int32_t so_far = placed->before[list] + low->reach - low->as_written;
        flaws->line = first_line + bad->line;
        flaws->status = MP_FAIL(
            &flaws->example, MP_BAD_INDEX, "index %d is out of range, as there are %zu %s",
            (int)bad->as_written, too_low ? (size_t)so_far : file->counts[list], list_names[list]);
    }
    return true;
}

mp_status mp_obj_repair_indices(mp_obj_file *file)
{
    size_t line = 1;
    for (size_t i = 0; i < file->chunk_count; i++) {
        mp_obj_placed_chunk *placed = file->chunks + i;
        bool needs_repair = false;
        for (int list = 0; list < MP_OBJ_LISTS; list++) {
            needs_repair |= has_stray_index(file, placed, list, line);
        }
        if (needs_repair && repair(file, placed) != MP_OK) {
            return MP_OUT_OF_MEMORY;
        }
        placed->faces_before = file->face_count;
        file->face_count += placed->chunk->face_ends.size / sizeof(uint32_t);
        line += placed->chunk->line_count;
    }
    return MP_OK;
}

void mp_obj_free_repairs(mp_obj_file *file)
{
    for (size_t i = 0; file->chunks && i < file->chunk_count; i++) {
        mp_obj_chunk *copy = file->chunks[i].repaired;
        if (copy) {
            mp_buffer_free(&copy->corners);
            mp_buffer_free(&copy->face_ends);
            mp_buffer_free(&copy->edges);
            mp_buffer_free(&copy->statements);
            free(copy);
        }
    }
}
