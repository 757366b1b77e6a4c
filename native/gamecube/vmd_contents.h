/* What Meshport asks of a file that the loader has checked. */
#ifndef MP_VMD_CONTENTS_H
#define MP_VMD_CONTENTS_H

#include "base/buffer.h"
#include "runtime/vmd.h"

enum { MP_VMD_PART_COUNT = 12, MP_GAMECUBE_MEMORY = 24 << 20 };

typedef struct {
    const char *name;
    int64_t size;
} mp_vmd_part_size;

/* Says where the file's bytes go. The sizes sum to the file's. */
void mp_vmd_part_sizes(mp_vmd_part_size parts[MP_VMD_PART_COUNT], const vmd_model *model);

/* Returns the model's first texture with the same texels and settings as a BTI file of ours, or
 * VMD_NONE. */
uint32_t mp_vmd_find_bti(const vmd_model *model, mp_text bti);

#endif
