/* Poses and draws the VMD file on standard input, and prints a line for each call into libogc.
 * test_powerpc.py writes gccore.h, and the calls that only print their arguments. */
#include "vmd.h"

#include <gccore.h>
#include <stdio.h>
#include <string.h>

/* The file, then the working memory, so that a pointer is the same offset on any machine. */
static _Alignas(VMD_ALIGNMENT) uint8_t ram[1 << 22];
static vmd_model model;
static vmd_instance instance;

static void print_pointer(const void *pointer)
{
    printf(" %td", (const uint8_t *)pointer - ram);
}

static void print_float(float value)
{
    printf(" %.8e", (double)value);
}

static void print_matrix(vmd_matrix matrix)
{
    for (int i = 0; i < 12; i++) {
        print_float(matrix[i / 4][i % 4]);
    }
}

#include "printing_calls.h"

void GX_SetArray(uint32_t attribute, void *data, uint8_t stride)
{
    printf("\nGX_SetArray %u %u", attribute, stride);
    print_pointer(data);
    /* The graphics processor reads big-endian floats, whatever wrote them. */
    size_t size = attribute >= GX_POSMTXARRAY ? model.envelope_count * stride : 0;
    for (const uint8_t *at = data; at < (uint8_t *)data + size; at += 4) {
        uint32_t bits = (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
        float value;
        memcpy(&value, &bits, sizeof value);
        print_float(value);
    }
}

static void draw(const char *how, const char *clip, float seconds)
{
    vmd_matrix view = {{0.8f, 0, 0.6f, 1}, {0, 1, 0, -2}, {-0.6f, 0, 0.8f, -9}};
    vmd_update(&instance, view);
    printf("\n%s %s", how, clip);
    print_float(seconds);
    for (uint32_t node = 0; node < model.node_count; node++) {
        print_matrix(instance.world[node]);
    }
    vmd_matrix box = {{0}};
    vmd_measure(&instance, box[0], box[1]);
    printf("\nmeasured");
    print_matrix(box);
    vmd_draw(&instance, VMD_ALL);
}

int main(void)
{
    size_t size = fread(ram, 1, sizeof ram, stdin);
    if (!vmd_open(&model, ram, size, NULL) ||
        !vmd_init(&instance, &model, ram + size, sizeof ram - size)) {
        return 1;
    }
    printf("%s-endian", *(const uint8_t *)&(uint16_t){1} ? "little" : "big");
    vmd_flush(&model);
    draw("rest", "-", 0);
    for (uint32_t i = 0; i < model.clip_count; i++) {
        vmd_clip clip = vmd_get_clip(&model, i);
        float seconds = 0.37f * clip.duration;
        vmd_sample(&model, i, seconds, false, instance.pose);
        draw("sampled", clip.name, seconds);
        for (int turns = -2; turns <= 2; turns += 4) {
            seconds = ((float)turns + 0.61f) * clip.duration;
            vmd_sample(&model, i, seconds, true, instance.pose);
            draw("looped", clip.name, seconds);
        }
        vmd_blend(&model, (i + 1) % model.clip_count, seconds, true, 0.3f, instance.pose);
        draw("blended", clip.name, seconds);
    }
    return 0;
}
