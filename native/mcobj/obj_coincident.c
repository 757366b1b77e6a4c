/* Finds the faces that Blender cannot hold as they are. A face's mark is its lowest vertex and a
 * 64-bit sum that ignores the order of its corners. */
#include "mcobj/obj_read.h"

#include "base/memory.h"
#include "base/weld.h"

enum { MARK_WORDS = 3 };

/* Each face sets one bit at its lowest vertex. Only those that meet in a bit can be coincident,
 * which spares most faces the look-up in one large table. */
typedef struct {
    uint32_t last_face; /* its index + 1, or 0 for none */
    uint64_t bits, shared_bits;
} vertex_notes;

static inline uint64_t scramble(uint64_t value) /* the finaliser of SplitMix64 */
{
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

static void mark_faces(uint32_t *marks, vertex_notes *notes, mp_obj_file *file,
                       const mp_obj_placed_chunk *placed)
{
    const mp_obj_corner *corners = (const void *)placed->chunk->corners.data;
    const uint32_t *ends = (const void *)placed->chunk->face_ends.data;
    size_t corner = 0;
    for (size_t i = 0; i < placed->chunk->face_ends.size / sizeof *ends; i++) {
        size_t face = placed->faces_before + i;
        uint32_t lowest = UINT32_MAX;
        uint64_t sum = 0;
        bool pinched = false;
        for (; corner < ends[i]; corner++) {
            uint32_t vertex = (uint32_t)mp_obj_resolve(corners[corner].index[0], placed->before[0]);
            pinched |= notes[vertex].last_face == face + 1;
            notes[vertex].last_face = (uint32_t)face + 1;
            lowest = vertex < lowest ? vertex : lowest;
            sum += scramble(vertex + 1);
        }
        file->face_flags[face] = pinched ? MP_OBJ_PINCHED : 0;
        uint32_t *mark = marks + MARK_WORDS * face;
        mark[0] = lowest;
        mark[1] = (uint32_t)sum;
        mark[2] = (uint32_t)(sum >> 32);
        uint64_t bit = 1ULL << sum % 64;
        notes[lowest].shared_bits |= notes[lowest].bits & bit;
        notes[lowest].bits |= bit;
    }
}

mp_status mp_obj_flag_faces(mp_obj_file *file)
{
    file->face_flags = mp_allocate(file->face_count, 1);
    uint32_t *marks = mp_allocate_zeroed(file->face_count, MARK_WORDS * sizeof *marks);
    vertex_notes *notes = mp_allocate_zeroed(file->counts[MP_OBJ_POSITION], sizeof *notes);
    mp_welder seen = {.out_of_memory = !file->face_flags || !marks || !notes};
    for (size_t i = 0; !seen.out_of_memory && i < file->chunk_count; i++) {
        mark_faces(marks, notes, file, file->chunks + i);
    }
    for (size_t face = 0; !seen.out_of_memory && face < file->face_count; face++) {
        const uint32_t *mark = marks + MARK_WORDS * face;
        size_t before = seen.count;
        if (notes[mark[0]].shared_bits >> mark[1] % 64 & 1 &&
            mp_weld(&seen, mark, MARK_WORDS) < before) {
            file->face_flags[face] |= MP_OBJ_COINCIDENT;
            file->coincident_count++;
        }
    }
    mp_status status = mp_welder_status(&seen);
    mp_welder_free(&seen);
    free(marks);
    free(notes);
    return status;
}
