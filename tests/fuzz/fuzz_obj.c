/* Reads the input whole and in chunks. Both ways must give the same sound meshes. */
#include "fuzz.h"

#include "base/memory.h"
#include "mcobj/obj_read.h"

enum { MAX_CHUNKS = 8, SLOTS = 3 };

/* The first place from `least` on at which obj_lines.py could cut. */
static size_t chunk_end(mp_text text, size_t least)
{
    char last = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool ends_line = c == '\n' || (c == '\r' && i + 1 < text.size && text.data[i + 1] != '\n');
        if (ends_line && last != '\\' && i >= least) {
            return i + 1;
        }
        if (c != ' ' && c != '\t' && c != '\r') {
            last = c;
        }
    }
    return text.size;
}

static void check_part(mp_obj_part *part)
{
    mp_mesh mesh = {
        .vertex_count = part->positions.size / 12,
        .corner_count = part->corner_vertices.size / 4,
        .face_count = part->face_starts.size / 4 - 1,
        .loose_edge_count = part->loose_edges.size / 8,
        .uv_set_count = part->uvs.size > 0,
        .color_set_count = part->colors.size > 0,
        .positions = (void *)part->positions.data,
        .corner_vertices = (void *)part->corner_vertices.data,
        .face_starts = (void *)part->face_starts.data,
        .face_slots = part->face_slots.size ? (void *)part->face_slots.data : NULL,
        .face_smoothing = part->face_smoothing.size ? (void *)part->face_smoothing.data : NULL,
        .loose_edges = (void *)part->loose_edges.data,
        .normals = {part->normals.size ? (void *)part->normals.data : NULL, MP_PER_CORNER},
        .uv_sets = {{(void *)part->uvs.data, MP_PER_CORNER}},
        .color_sets = {{(void *)part->colors.data, MP_PER_POINT}},
    };
    assert(!mesh.face_slots || part->face_slots.size == 4 * mesh.face_count);
    assert(!mesh.face_smoothing || part->face_smoothing.size == 4 * mesh.face_count);
    assert(!mesh.uv_set_count || part->uvs.size == 8 * mesh.corner_count);
    assert(!mesh.color_set_count || part->colors.size == 16 * mesh.vertex_count);
    assert(!mesh.normals.values || part->normals.size == 12 * mesh.corner_count);
    assert(mp_mesh_check(&mesh, NULL) == MP_OK);

    /* Blender cannot hold a face that uses a vertex twice. */
    size_t *last_faces = mp_allocate_zeroed(mesh.vertex_count, sizeof *last_faces);
    assert(last_faces);
    for (size_t face = 0; face < mesh.face_count; face++) {
        for (size_t i = mesh.face_starts[face]; i < mesh.face_starts[face + 1]; i++) {
            assert(last_faces[mesh.corner_vertices[i]] != face + 1);
            last_faces[mesh.corner_vertices[i]] = face + 1;
        }
    }
    free(last_faces);
}

/* Splits the file by object, folded onto a few parts, and appends their arrays to `out`. */
static void gather_parts(mp_buffer *out, const mp_obj_file *file, int32_t part_count, bool drop)
{
    const mp_obj_run *runs = (const void *)file->runs.data;
    size_t run_count = file->runs.size / sizeof *runs;
    uint32_t *chosen = mp_allocate(run_count, sizeof *chosen);
    int32_t *slots = mp_allocate(run_count, sizeof *slots);
    assert(chosen && slots);
    for (int32_t number = 0; number < part_count; number++) {
        mp_obj_request request = {chosen, slots, 0, {-3e6 * number, 0, 0}, drop};
        for (uint32_t i = 0; i < run_count; i++) {
            if (runs[i].object % part_count == number) {
                chosen[request.run_count] = i;
                slots[request.run_count++] = (runs[i].material + 1) % SLOTS;
            }
        }
        mp_obj_part part;
        mp_status status = mp_obj_gather(&part, file, &request);
        assert(status == MP_OK);
        check_part(&part);
        const mp_buffer arrays[] = {part.positions,  part.corner_vertices, part.face_starts,
                                    part.face_slots, part.face_smoothing,  part.loose_edges,
                                    part.uvs,        part.colors,          part.normals};
        for (size_t i = 0; i < MP_COUNT_OF(arrays); i++) {
            mp_buffer_append(out, arrays[i].data, arrays[i].size);
        }
        mp_obj_part_free(&part);
    }
    free(chosen);
    free(slots);
}

static mp_status read_in_chunks(mp_buffer *out, mp_text text, size_t count)
{
    mp_obj_chunk chunks[MAX_CHUNKS];
    const mp_obj_chunk *pointers[MAX_CHUNKS];
    for (size_t i = 0; i < count; i++) {
        /* A copy, so that reading past a chunk, or keeping a pointer into it, is caught. */
        size_t size = chunk_end(text, text.size / (count - i));
        char *copy = mp_allocate(size, 1);
        assert(copy);
        memcpy(copy, text.data, size);
        mp_obj_parse(chunks + i, (mp_text){copy, size});
        free(copy);
        pointers[i] = chunks + i;
        text = (mp_text){text.data + size, text.size - size};
    }
    mp_obj_file file;
    mp_error error = {0};
    mp_status status = mp_obj_join(&file, pointers, count, &error);
    if (status == MP_OK) {
        gather_parts(out, &file, 1, true);
        gather_parts(out, &file, 2, false);
    } else {
        assert(strncmp(error.message, "line ", 5) == 0);
    }
    mp_obj_file_free(&file);
    for (size_t i = 0; i < count; i++) {
        mp_obj_chunk_free(chunks + i);
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text text = {(const char *)data, size};
    mp_buffer whole = {0}, joined = {0};
    mp_status whole_status = read_in_chunks(&whole, text, 1);
    mp_status joined_status = read_in_chunks(&joined, text, 2 + size % (MAX_CHUNKS - 1));
    assert(whole_status == joined_status && whole.size == joined.size);
    assert(!whole.size || memcmp(whole.data, joined.data, whole.size) == 0);
    mp_buffer_free(&whole);
    mp_buffer_free(&joined);
    return 0;
}
