/* Damages the VMD file on standard input in many ways, and uses whatever the loader accepts.
 * For a build with sanitizers: the file and the working memory have blocks of their exact size. */
#include "gamecube/recorder/recorder.h"
#include "runtime/vmd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t original[1 << 20];
static unsigned long accepted, refused;
static volatile size_t name_bytes;

static uint8_t *allocate(size_t size)
{
    void *memory;
    if (posix_memalign(&memory, VMD_ALIGNMENT, size)) {
        abort();
    }
    return memory;
}

static void use(const vmd_model *model)
{
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        name_bytes = strlen(vmd_get_mesh(model, i).name);
    }
    for (uint32_t i = 0; i < model->material_count; i++) {
        name_bytes = strlen(vmd_get_material(model, i).name);
    }
    for (uint32_t i = 0; i < model->texture_count; i++) {
        name_bytes = strlen(vmd_get_texture(model, i).name);
    }
    name_bytes = vmd_find_node(model, "absent");

    size_t size = vmd_memory_size(model);
    uint8_t *memory = allocate(size);
    vmd_matrix view = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, -5}};
    vmd_instance instance;
    if (vmd_init(&instance, model, memory + 1, size) ||
        (size && vmd_init(&instance, model, memory, size - 1)) ||
        !vmd_init(&instance, model, memory, size)) {
        abort();
    }
    mp_recorder recorder;
    mp_buffer log;
    mp_recorder_start(&recorder, model->file);
    vmd_update(&instance, view);
    vmd_draw(&instance, VMD_ALL);
    mp_recorder_finish(&log);
    mp_buffer_free(&log);
    free(memory);
}

static void try_file(const uint8_t *file, size_t size)
{
    vmd_model model;
    if (vmd_open(&model, file, size, NULL)) {
        use(&model);
        accepted++;
    } else {
        refused++;
    }
}

int main(void)
{
    static const uint8_t changes[] = {0x01, 0x20, 0x80, 0xFF};
    size_t size = fread(original, 1, sizeof original, stdin);
    for (size_t cut = 0; cut < size; cut++) {
        uint8_t *file = memcpy(allocate(cut), original, cut);
        try_file(file, cut);
        for (size_t i = 0; i < 4 && cut >= 16; i++) { /* again, with a header that agrees */
            file[12 + i] = (uint8_t)(cut >> (24 - 8 * i));
        }
        try_file(file, cut);
        free(file);
    }
    uint8_t *file = memcpy(allocate(size), original, size);
    for (size_t at = 0; at < size; at++) {
        for (size_t i = 0; i < sizeof changes; i++) {
            file[at] ^= changes[i];
            try_file(file, size);
            file[at] ^= changes[i];
        }
    }
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        for (int i = 0; i < 4; i++) {
            random = random * 6364136223846793005u + 1442695040888963407u;
            file[(random >> 32) % size] = (uint8_t)(random >> 24) >> (random >> 20 & 7);
        }
        try_file(file, size);
        memcpy(file, original, size);
    }
    free(file);
    printf("%lu %lu\n", accepted, refused);
    return 0;
}
