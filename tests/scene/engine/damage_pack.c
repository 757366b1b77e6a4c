/* Cuts and damages the pack on standard input at every byte, and gives each result to the fuzz
 * target. Prints how many were accepted and refused. */
#include "../../fuzz/fuzz.h"
#include "runtime/scenepack.h"

#include <stdio.h>

static _Alignas(SCENEPACK_ALIGNMENT) uint8_t file[1 << 16];

static bool is_accepted(size_t size)
{
    scenepack pack;
    LLVMFuzzerTestOneInput(file, size);
    return scenepack_open(&pack, file, size, NULL);
}

int main(void)
{
    uint32_t size = (uint32_t)fread(file, 1, sizeof file, stdin), counts[2] = {0};
    assert(is_accepted(size));
    for (uint32_t at = 0; at < size; at++) {
        assert(!is_accepted(at));
        memcpy(file + offsetof(scenepack_header, size), &at, sizeof at);
        is_accepted(at); /* again, with a header that agrees */
        memcpy(file + offsetof(scenepack_header, size), &size, sizeof size);
        for (const char *change = "\x01\x04\x20\x80\xFF"; *change; change++) {
            file[at] ^= (uint8_t)*change;
            counts[is_accepted(size)]++;
            file[at] ^= (uint8_t)*change;
        }
    }
    printf("%u %u\n", counts[1], counts[0]);
    return 0;
}
