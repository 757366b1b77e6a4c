/* Damages the VMD file on standard input at every byte, and gives each result to the fuzz target:
 * the same inputs on every run, with any compiler that has sanitizers. */
#include "../../fuzz/fuzz.h"
#include "runtime/vmd.h"

#include <stdio.h>

static uint8_t original[1 << 20];
static _Alignas(VMD_ALIGNMENT) uint8_t file[sizeof original];
static unsigned long accepted, refused;

static void try_file(size_t size)
{
    vmd_model model;
    LLVMFuzzerTestOneInput(file, size);
    ++*(vmd_open(&model, file, size, NULL) ? &accepted : &refused);
}

int main(void)
{
    static const uint8_t changes[] = {0x01, 0x20, 0x80, 0xFF};
    size_t size = fread(original, 1, sizeof original, stdin);
    for (size_t cut = 0; cut < size; cut++) {
        memcpy(file, original, cut);
        try_file(cut);
        for (size_t i = 0; i < 4 && cut >= 16; i++) { /* again, with a header that agrees */
            file[12 + i] = (uint8_t)(cut >> (24 - 8 * i));
        }
        try_file(cut);
    }
    memcpy(file, original, size);
    for (size_t at = 0; at < size; at++) {
        for (size_t i = 0; i < sizeof changes; i++) {
            file[at] ^= changes[i];
            try_file(size);
            file[at] ^= changes[i];
        }
    }
    printf("%lu %lu\n", accepted, refused);
    return 0;
}
