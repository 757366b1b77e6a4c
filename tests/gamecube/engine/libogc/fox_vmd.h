/* What devkitPPC's bin2o makes of data/fox.vmd. Here the file comes from standard input. */
#include <stddef.h>
#include <stdint.h>

extern const uint8_t *const fox_vmd;
extern size_t fox_vmd_size;
