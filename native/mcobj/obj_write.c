#include "mcobj/mcobj.h"

#include "base/color.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/weld.h"

enum {
    DECIMALS = 6,
    COLOR_DECIMALS = 4,
    LINE_ROOM = 7 * MP_NUMBER_ROOM, /* the longest line of fixed length is a coloured `v` */
    CORNER_ROOM = 3 * MP_NUMBER_ROOM,
    FACES_AHEAD = 12 /* how far to prefetch when sorting has scattered the faces */
};

typedef struct {
    const mp_obj_piece *piece;
    const mp_obj_index *index;
    const mp_obj_totals *before;
} writer;

static inline char *put_fixed(char *at, double value, int decimals)
{
    *at = ' ';
    return mp_format_fixed(at + 1, value, decimals);
}

static inline char *put_index(char *at, char separator, uint64_t index)
{
    *at = separator;
    return mp_format_uint(at + 1, index + 1);
}

static inline void end_line(mp_buffer *out, char *at)
{
    *at = '\n';
    mp_buffer_commit(out, at + 1);
}

static void write_positions(mp_buffer *out, const writer *w, size_t first, size_t end)
{
    const mp_mesh *mesh = w->piece->mesh;
    const mp_affine to_file = w->piece->to_file;
    const float *colors =
        mesh->color_sets[0].domain == MP_PER_POINT ? mesh->color_sets[0].values : NULL;
    for (size_t vertex = first; vertex < end; vertex++) {
        char *at = mp_buffer_reserve(out, LINE_ROOM);
        if (!at) {
            return;
        }
        mp_vec3 p = mp_affine_point(&to_file, mp_vec3_load(mesh->positions + 3 * vertex));
        *at++ = 'v';
        at = put_fixed(at, p.x, DECIMALS);
        at = put_fixed(at, p.y, DECIMALS);
        at = put_fixed(at, p.z, DECIMALS);
        for (size_t channel = 0; colors && channel < 3; channel++) {
            at = put_fixed(at, mp_srgb_from_linear(colors[4 * vertex + channel]), COLOR_DECIMALS);
        }
        end_line(out, at);
    }
}

static void write_uvs(mp_buffer *out, const writer *w, size_t first, size_t end)
{
    const uint32_t *rows = w->index->uvs.rows;
    for (size_t i = first; i < end; i++) {
        char *at = mp_buffer_reserve(out, LINE_ROOM);
        if (!at) {
            return;
        }
        *at++ = 'v';
        *at++ = 't';
        at = put_fixed(at, mp_float_from_word(rows[2 * i]), DECIMALS);
        end_line(out, put_fixed(at, mp_float_from_word(rows[2 * i + 1]), DECIMALS));
    }
}

static void write_normals(mp_buffer *out, const writer *w, size_t first, size_t end)
{
    const uint32_t *rows = w->index->normals.rows;
    for (size_t i = first; i < end; i++) {
        char *at = mp_buffer_reserve(out, LINE_ROOM);
        if (!at) {
            return;
        }
        *at++ = 'v';
        *at++ = 'n';
        for (size_t axis = 0; axis < 3; axis++) {
            *at = ' ';
            at = mp_format_scaled(at + 1, (int32_t)rows[3 * i + axis], MP_OBJ_NORMAL_DECIMALS);
        }
        end_line(out, at);
    }
}

static inline size_t face_at(const writer *w, size_t place)
{
    return w->index->faces ? w->index->faces[place] : place;
}

static inline uint32_t smoothing_of(const mp_mesh *mesh, size_t face)
{
    return mesh->face_smoothing ? (uint32_t)mesh->face_smoothing[face] : mesh->smooth;
}

/* What the faces so far were written with. */
typedef struct {
    size_t slot;
    uint32_t smoothing;
} face_state;

static inline face_state state_of(const mp_mesh *mesh, size_t face)
{
    return (face_state){mp_mesh_slot(mesh, face), smoothing_of(mesh, face)};
}

static void write_state_changes(mp_buffer *out, const writer *w, face_state from, face_state to)
{
    if (to.slot != from.slot) {
        mp_buffer_append_text(out, w->piece->slot_headings[to.slot]);
    }
    char *at = to.smoothing != from.smoothing ? mp_buffer_reserve(out, LINE_ROOM) : NULL;
    if (at) {
        *at++ = 's';
        *at++ = ' ';
        end_line(out, mp_format_uint(at, to.smoothing));
    }
}

/* Always inline, for the reason that mp_welder_prefetch gives. */
__attribute__((always_inline)) static inline void prefetch_faces(const writer *w, size_t place)
{
    const mp_mesh *mesh = w->piece->mesh;
    const mp_obj_index *index = w->index;
    if (!index->faces || place + 2 * (size_t)FACES_AHEAD >= mesh->face_count) {
        return;
    }
    size_t far = index->faces[place + 2 * (size_t)FACES_AHEAD];
    __builtin_prefetch(mesh->face_starts + far);
    __builtin_prefetch(mesh->face_slots + far);
    size_t face = index->faces[place + FACES_AHEAD];
    size_t corner = mesh->face_starts[face];
    __builtin_prefetch(mesh->corner_vertices + corner);
    if (index->uvs.numbers && mesh->uv_sets[0].domain == MP_PER_CORNER) {
        __builtin_prefetch(index->uvs.numbers + corner);
    }
    if (index->normals.numbers && mesh->normals.domain == MP_PER_FACE) {
        __builtin_prefetch(index->normals.numbers + face);
    }
}

static void write_faces(mp_buffer *out, const writer *w, size_t first, size_t end)
{
    /* Local copies, or every byte written would force the compiler to load them again. */
    mp_mesh mesh = *w->piece->mesh;
    mesh.face_slots = w->piece->is_one_material ? NULL : mesh.face_slots;
    const mp_obj_totals before = *w->before;
    const uint32_t *uvs = w->index->uvs.numbers;
    const uint32_t *normals = w->index->normals.numbers;
    const bool reversed = mp_affine_mirrors(&w->piece->to_file);
    face_state state = state_of(&mesh, face_at(w, first ? first - 1 : 0));
    if (first == 0) {
        /* Material and smoothing carry over from one object to the next, so a piece restates both.
         */
        write_state_changes(out, w, (face_state){~state.slot, ~state.smoothing}, state);
    }
    for (size_t place = first; place < end; place++) {
        prefetch_faces(w, place);
        size_t face = face_at(w, place);
        face_state next = state_of(&mesh, face);
        if (next.slot != state.slot || next.smoothing != state.smoothing) {
            write_state_changes(out, w, state, next);
            state = next;
        }
        size_t start = mesh.face_starts[face];
        size_t size = mesh.face_starts[face + 1] - start;
        char *at = mp_buffer_reserve(out, size * CORNER_ROOM);
        if (!at) {
            return;
        }
        *at++ = 'f';
        for (size_t i = 0; i < size; i++) {
            size_t corner = start + (reversed && i ? size - i : i);
            at = put_index(at, ' ', before.positions + (uint64_t)mesh.corner_vertices[corner]);
            if (uvs) {
                size_t element = mp_mesh_element(&mesh, mesh.uv_sets[0].domain, face, corner);
                at = put_index(at, '/', before.uvs + uvs[element]);
            } else if (normals) {
                *at++ = '/';
            }
            if (normals) {
                size_t element = mp_mesh_element(&mesh, mesh.normals.domain, face, corner);
                at = put_index(at, '/', before.normals + normals[element]);
            }
        }
        end_line(out, at);
    }
}

static void write_loose_edges(mp_buffer *out, const writer *w, size_t first, size_t end)
{
    const int32_t *vertices = w->piece->mesh->loose_edges;
    for (size_t edge = first; edge < end; edge++) {
        char *at = mp_buffer_reserve(out, LINE_ROOM);
        if (!at) {
            return;
        }
        *at++ = 'l';
        at = put_index(at, ' ', w->before->positions + (uint64_t)vertices[2 * edge]);
        end_line(out, put_index(at, ' ', w->before->positions + (uint64_t)vertices[2 * edge + 1]));
    }
}

void mp_obj_write(mp_buffer *out, const mp_obj_piece *piece, const mp_obj_index *index,
                  const mp_obj_totals *before, uint64_t first, uint64_t end)
{
    const writer w = {piece, index, before};
    const struct {
        void (*write)(mp_buffer *, const writer *, size_t, size_t);
        size_t lines;
    } sections[] = {
        {write_positions, piece->mesh->vertex_count},
        {write_uvs, index->uvs.count},
        {write_normals, index->normals.count},
        {write_faces, piece->mesh->face_count},
        {write_loose_edges, piece->mesh->loose_edge_count},
    };
    if (first == 0 && end > 0) {
        mp_buffer_append_text(out, piece->heading);
    }
    uint64_t start = 0;
    for (size_t i = 0; i < MP_COUNT_OF(sections); i++) {
        uint64_t stop = start + sections[i].lines;
        uint64_t from = first > start ? first : start;
        uint64_t to = end < stop ? end : stop;
        if (from < to) {
            sections[i].write(out, &w, (size_t)(from - start), (size_t)(to - start));
        }
        start = stop;
    }
}
