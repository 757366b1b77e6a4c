#include "gamecube/vmd_write.h"

#include "base/endian.h"

enum { ROW_WORDS = MP_VMD_ENVELOPE_SIZE / 4 };

/* Rounds weights to multiples of 1 / steps, by largest remainder, so that they still sum to 1. */
static void round_to_steps(float *weights, uint32_t steps)
{
    double remainders[MP_INFLUENCES];
    double counts[MP_INFLUENCES];
    double missing = steps;
    for (int i = 0; i < MP_INFLUENCES; i++) {
        counts[i] = floor((double)weights[i] * steps);
        remainders[i] = weights[i] > 0 ? (double)weights[i] * steps - counts[i] : -1;
        missing -= counts[i];
    }
    for (int given = 0; given < MP_INFLUENCES && given < missing; given++) {
        int largest = 0;
        for (int i = 1; i < MP_INFLUENCES; i++) {
            largest = remainders[i] > remainders[largest] ? i : largest;
        }
        counts[largest]++;
        remainders[largest] -= 1;
    }
    for (int i = 0; i < MP_INFLUENCES; i++) {
        weights[i] = (float)(counts[i] / steps);
    }
}

static void make_envelope(uint32_t *row, const mp_mesh *mesh, const mp_vmd_binding *binding,
                          size_t vertex)
{
    float weights[MP_INFLUENCES];
    uint32_t nodes[MP_INFLUENCES];
    memcpy(weights, mesh->weights + MP_INFLUENCES * vertex, sizeof weights);
    bool has_weight = weights[0] > 0;
    if (has_weight && binding->steps) {
        round_to_steps(weights, binding->steps);
    }
    for (size_t i = 0; i < MP_INFLUENCES; i++) {
        int32_t bone = mesh->bones[MP_INFLUENCES * vertex + i];
        nodes[i] = weights[i] > 0 ? (uint32_t)binding->bone_nodes[bone] : MP_VMD_NONE;
    }
    if (!has_weight) {
        nodes[0] = binding->armature_node;
        weights[0] = 1;
    }
    uint8_t bytes[MP_VMD_ENVELOPE_SIZE];
    for (size_t i = 0; i < MP_INFLUENCES; i++) {
        size_t rank = 0;
        for (size_t other = 0; other < MP_INFLUENCES; other++) {
            rank += nodes[other] < nodes[i] || (nodes[other] == nodes[i] && other < i);
        }
        mp_store_be16(bytes + 2 * rank, nodes[i]);
        mp_store_be_float(bytes + 8 + 4 * rank, weights[i]);
    }
    memcpy(row, bytes, sizeof bytes);
}

mp_status mp_vmd_envelopes(mp_welder *known, uint16_t *numbers, const mp_mesh *mesh,
                           const mp_vmd_binding *binding)
{
    if (!mesh->bones ||
        !mp_all_below(mesh->bones, MP_INFLUENCES * mesh->vertex_count, binding->bone_count)) {
        return MP_BAD_INDEX;
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t row[ROW_WORDS];
        make_envelope(row, mesh, binding, vertex);
        numbers[vertex] = (uint16_t)mp_weld(known, row, ROW_WORDS);
    }
    return mp_welder_status(known);
}
