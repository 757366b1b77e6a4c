#include "mcobj/obj_read.h"

#include "base/memory.h"
#include "base/weld.h"

/* Until the vertices are numbered, corners and edges hold the file's indices, and a corner that
 * needs a vertex of its own holds the complement of one. */
typedef struct {
    mp_obj_part *part;
    const mp_obj_file *file;
    const mp_obj_request *request;
    size_t face_count, corner_count, end_count; /* an edge has two ends */
    size_t own_count;
    int32_t *corners, *ends;
    int32_t lowest, highest;
    bool has_uvs, has_normals;
} gatherer;

static void *sized(mp_buffer *buffer, size_t count, size_t item_size)
{
    char *data = mp_buffer_reserve(buffer, count * item_size);
    buffer->size = data ? count * item_size : 0;
    return data;
}

static const mp_obj_run *run_at(const gatherer *g, size_t place)
{
    return (const mp_obj_run *)(const void *)g->file->runs.data + g->request->runs[place];
}

static uint32_t face_start(const mp_obj_chunk *chunk, int32_t face)
{
    return face ? ((const uint32_t *)(const void *)chunk->face_ends.data)[face - 1] : 0;
}

static inline int32_t shared_vertex(gatherer *g, int32_t vertex)
{
    g->lowest = vertex < g->lowest ? vertex : g->lowest;
    g->highest = vertex > g->highest ? vertex : g->highest;
    return vertex;
}

static inline void copy_corner(gatherer *g, const mp_obj_corner *corner, const int32_t *before,
                               bool is_own)
{
    size_t out = g->corner_count++;
    int32_t vertex = mp_obj_resolve(corner->index[MP_OBJ_POSITION], before[MP_OBJ_POSITION]);
    g->corners[out] = is_own ? ~vertex : shared_vertex(g, vertex);
    g->own_count += is_own;
    if (g->file->counts[MP_OBJ_UV]) {
        static const float zero[2];
        int32_t uv = mp_obj_resolve(corner->index[MP_OBJ_UV], before[MP_OBJ_UV]);
        memcpy(g->part->uvs.data + out * sizeof zero, uv < 0 ? zero : g->file->uvs + 2 * (size_t)uv,
               sizeof zero);
        g->has_uvs |= uv >= 0;
    }
    if (g->file->counts[MP_OBJ_NORMAL]) {
        static const float zero[3];
        int32_t normal = mp_obj_resolve(corner->index[MP_OBJ_NORMAL], before[MP_OBJ_NORMAL]);
        memcpy(g->part->normals.data + out * sizeof zero,
               normal < 0 ? zero : g->file->normals + 3 * (size_t)normal, sizeof zero);
        g->has_normals |= normal >= 0;
    }
}

static void copy_run(gatherer *shared, const mp_obj_run *run, int32_t slot)
{
    gatherer g = *shared; /* a copy that no pointer reaches can stay in registers */
    const mp_obj_placed_chunk placed = g.file->chunks[run->chunk];
    const mp_obj_corner *corners = (const void *)placed.chunk->corners.data;
    uint32_t *starts = (void *)g.part->face_starts.data;
    int32_t *slots = (void *)g.part->face_slots.data;
    int32_t *smoothing = (void *)g.part->face_smoothing.data;
    for (int32_t face = run->first_face; face < run->first_face + run->face_count; face++) {
        uint8_t flags = g.file->face_flags[placed.faces_before + (size_t)face];
        if (flags & MP_OBJ_COINCIDENT && g.request->drop_coincident) {
            continue;
        }
        if (slots) {
            slots[g.face_count] = slot;
        }
        if (smoothing) {
            smoothing[g.face_count] = run->smooth;
        }
        starts[g.face_count++] = (uint32_t)g.corner_count;
        uint32_t end = face_start(placed.chunk, face + 1);
        for (uint32_t corner = face_start(placed.chunk, face); corner < end; corner++) {
            copy_corner(&g, corners + corner, placed.before, flags != 0);
        }
    }
    const int32_t (*edges)[2] = (const void *)placed.chunk->edges.data;
    for (int32_t edge = run->first_edge; edge < run->first_edge + run->edge_count; edge++) {
        int32_t a = mp_obj_resolve(edges[edge][0], placed.before[MP_OBJ_POSITION]);
        int32_t b = mp_obj_resolve(edges[edge][1], placed.before[MP_OBJ_POSITION]);
        if (a != b) {
            g.ends[g.end_count++] = shared_vertex(&g, a);
            g.ends[g.end_count++] = shared_vertex(&g, b);
        }
    }
    *shared = g;
}

static mp_status make_room(gatherer *g)
{
    mp_obj_part *part = g->part;
    size_t faces = 0, corners = 0, edges = 0, smooth_faces = 0;
    bool has_slots = false;
    for (size_t i = 0; i < g->request->run_count; i++) {
        const mp_obj_run *run = run_at(g, i);
        const mp_obj_chunk *chunk = g->file->chunks[run->chunk].chunk;
        faces += (size_t)run->face_count;
        corners += face_start(chunk, run->first_face + run->face_count) -
                   face_start(chunk, run->first_face);
        edges += (size_t)run->edge_count;
        smooth_faces += run->smooth ? (size_t)run->face_count : 0;
        has_slots |= g->request->slots[i] != 0;
    }
    part->smooth = smooth_faces > 0;
    g->corners = sized(&part->corner_vertices, corners, sizeof(int32_t));
    g->ends = sized(&part->loose_edges, 2 * edges, sizeof(int32_t));
    bool ok = g->corners && g->ends && sized(&part->face_starts, faces + 1, sizeof(uint32_t));
    ok = ok && (!has_slots || sized(&part->face_slots, faces, sizeof(int32_t)));
    ok = ok && (!smooth_faces || smooth_faces == faces ||
                sized(&part->face_smoothing, faces, sizeof(int32_t)));
    ok = ok && (!g->file->counts[MP_OBJ_UV] || sized(&part->uvs, corners, 2 * sizeof(float)));
    ok = ok &&
         (!g->file->counts[MP_OBJ_NORMAL] || sized(&part->normals, corners, 3 * sizeof(float)));
    return ok ? MP_OK : MP_OUT_OF_MEMORY;
}

/* Dropped faces and edges leave room unused. */
static void trim(const gatherer *g)
{
    mp_obj_part *part = g->part;
    ((uint32_t *)(void *)part->face_starts.data)[g->face_count] = (uint32_t)g->corner_count;
    part->face_starts.size = (g->face_count + 1) * sizeof(uint32_t);
    part->face_slots.size = part->face_slots.size ? g->face_count * sizeof(int32_t) : 0;
    part->face_smoothing.size = part->face_smoothing.size ? g->face_count * sizeof(int32_t) : 0;
    part->corner_vertices.size = g->corner_count * sizeof(int32_t);
    part->loose_edges.size = g->end_count * sizeof(int32_t);
    part->uvs.size = g->has_uvs ? g->corner_count * 2 * sizeof(float) : 0;
    part->normals.size = g->has_normals ? g->corner_count * 3 * sizeof(float) : 0;
}

static inline void copy_vertex(const gatherer *g, size_t to, size_t from)
{
    float *position = (float *)(void *)g->part->positions.data + 3 * to;
    for (size_t axis = 0; axis < 3; axis++) {
        position[axis] = (float)(g->file->positions[3 * from + axis] + g->request->shift[axis]);
    }
    if (g->file->colors) {
        const size_t size = 4 * sizeof(float);
        memcpy(g->part->colors.data + to * size, g->file->colors + 4 * from, size);
    }
}

/* Makes the vertices: those in `shared`, then one for each corner that wants its own. */
static mp_status copy_vertices(const gatherer *g, const uint32_t *shared, size_t count)
{
    size_t total = count + g->own_count;
    if (!sized(&g->part->positions, total, 3 * sizeof(float)) ||
        (g->file->colors && !sized(&g->part->colors, total, 4 * sizeof(float)))) {
        return MP_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        copy_vertex(g, i, shared[i]);
    }
    for (size_t corner = 0; count < total; corner++) {
        if (g->corners[corner] < 0) {
            copy_vertex(g, count, (uint32_t)~g->corners[corner]);
            g->corners[corner] = (int32_t)count++;
        }
    }
    return MP_OK;
}

/* Numbers vertices that lie close together in the file, as is usual. They keep their order. */
static mp_status number_dense(const gatherer *g, size_t span)
{
    int32_t *const lists[] = {g->corners, g->ends};
    const size_t sizes[] = {g->corner_count, g->end_count};
    const int32_t lowest = g->lowest;
    int32_t *numbers = mp_allocate_zeroed(span, sizeof *numbers);
    uint32_t *shared = mp_allocate_zeroed(span, sizeof *shared);
    mp_status status = MP_OUT_OF_MEMORY;
    if (numbers && shared) {
        for (size_t list = 0; list < 2; list++) {
            for (const int32_t *at = lists[list]; at < lists[list] + sizes[list]; at++) {
                if (*at >= 0) {
                    numbers[*at - lowest] = 1;
                }
            }
        }
        size_t count = 0;
        for (size_t i = 0; i < span; i++) {
            if (numbers[i]) {
                numbers[i] = (int32_t)count;
                shared[count++] = (uint32_t)lowest + (uint32_t)i;
            }
        }
        for (size_t list = 0; list < 2 && (lowest || count < span); list++) {
            for (int32_t *at = lists[list]; at < lists[list] + sizes[list]; at++) {
                *at = *at < 0 ? *at : numbers[*at - lowest];
            }
        }
        status = copy_vertices(g, shared, count);
    }
    free(numbers);
    free(shared);
    return status;
}

/* Numbers vertices that are scattered over the file. A table over the whole file for each of its
 * many small parts would take quadratic time. */
static mp_status number_sparse(const gatherer *g)
{
    mp_welder used = {0};
    for (size_t i = 0; i < g->corner_count + g->end_count; i++) {
        int32_t *at = i < g->corner_count ? g->corners + i : g->ends + (i - g->corner_count);
        if (*at >= 0) {
            *at = (int32_t)mp_weld(&used, &(uint32_t){(uint32_t)*at}, 1);
        }
    }
    mp_status status =
        used.out_of_memory ? MP_OUT_OF_MEMORY : copy_vertices(g, used.rows, used.count);
    mp_welder_free(&used);
    return status;
}

static mp_status copy_all_vertices(const gatherer *g)
{
    size_t count = g->file->counts[MP_OBJ_POSITION];
    uint32_t *all = mp_allocate(count, sizeof *all);
    for (size_t i = 0; all && i < count; i++) {
        all[i] = (uint32_t)i;
    }
    mp_status status = all ? copy_vertices(g, all, count) : MP_OUT_OF_MEMORY;
    free(all);
    return status;
}

static mp_status check_request(const mp_obj_file *file, const mp_obj_request *request)
{
    for (size_t i = 0; i < request->run_count; i++) {
        if (request->runs[i] >= file->runs.size / sizeof(mp_obj_run) ||
            (i && request->runs[i] <= request->runs[i - 1])) {
            return MP_BAD_INDEX;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(request->shift[axis]) <= MP_OBJ_MAX_NUMBER)) {
            return MP_OUT_OF_RANGE;
        }
    }
    return MP_OK;
}

mp_status mp_obj_gather(mp_obj_part *part, const mp_obj_file *file, const mp_obj_request *request)
{
    *part = (mp_obj_part){0};
    gatherer g = {.part = part, .file = file, .request = request, .lowest = INT32_MAX};
    mp_status status = check_request(file, request);
    status = status == MP_OK ? make_room(&g) : status;
    if (status == MP_OK) {
        for (size_t i = 0; i < request->run_count; i++) {
            copy_run(&g, run_at(&g, i), request->slots[i]);
        }
        trim(&g);
        if (!request->run_count) {
            return copy_all_vertices(&g);
        }
        size_t span = g.lowest <= g.highest ? (size_t)(g.highest - g.lowest) + 1 : SIZE_MAX;
        bool is_dense = span / 16 <= g.corner_count + g.end_count;
        status = is_dense ? number_dense(&g, span) : number_sparse(&g);
    }
    return status;
}

void mp_obj_part_free(mp_obj_part *part)
{
    mp_buffer *const buffers[] = {&part->positions,  &part->corner_vertices, &part->face_starts,
                                  &part->face_slots, &part->face_smoothing,  &part->loose_edges,
                                  &part->uvs,        &part->colors,          &part->normals};
    for (size_t i = 0; i < MP_COUNT_OF(buffers); i++) {
        mp_buffer_free(buffers[i]);
    }
}
