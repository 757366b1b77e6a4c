/* Tells a Minecraft world from an ordinary model by its faces. */
#include "mcobj/obj_read.h"

enum { SAMPLES_OF_A_CHUNK = 256, STEPS_OF_A_BLOCK = 16 };

static const double TOLERANCE = 1e-3; /* in blocks */

static bool is_block_face(const mp_obj_file *file, const mp_obj_placed_chunk *placed, size_t face)
{
    const mp_obj_corner *corners = (const void *)placed->chunk->corners.data;
    const uint32_t *ends = (const void *)placed->chunk->face_ends.data;
    int flat_axes = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = face ? ends[face - 1] : 0; i < ends[face]; i++) {
            int32_t vertex = mp_obj_resolve(corners[i].index[0], placed->before[0]);
            double value = file->positions[3 * (size_t)vertex + axis];
            if (fabs(value - round(value * (double)STEPS_OF_A_BLOCK) / (double)STEPS_OF_A_BLOCK) >
                TOLERANCE) {
                return false;
            }
            low = fmin(low, value);
            high = fmax(high, value);
        }
        if (high - low > 1 + TOLERANCE) {
            return false;
        }
        flat_axes += high - low < TOLERANCE;
    }
    return flat_axes == 1;
}

double mp_obj_block_share(const mp_obj_file *file)
{
    size_t sampled = 0, found = 0;
    for (size_t i = 0; i < file->chunk_count; i++) {
        size_t count = file->chunks[i].chunk->face_ends.size / sizeof(uint32_t);
        size_t step = count / SAMPLES_OF_A_CHUNK + 1;
        for (size_t face = 0; face < count; face += step) {
            sampled += step;
            found += step * is_block_face(file, file->chunks + i, face);
        }
    }
    return sampled ? (double)found / (double)sampled : 0;
}
