#include "gamecube/dol.h"

#include "base/endian.h"
#include "gamecube/cargo.h"

/* The header has three tables with a word for each section: seven of code, then those of data. */
enum { OFFSETS = 0, ADDRESSES = 0x48, SIZES = 0x90, FIRST_DATA = 7 * 4, HEADER_SIZE = 0x100 };

static bool is_whole(mp_text viewer)
{
    return viewer.size > HEADER_SIZE &&
           viewer.size - HEADER_SIZE == mp_load_be32((const uint8_t *)viewer.data + SIZES);
}

mp_status mp_pack_viewer(mp_buffer *dol, mp_text viewer, const vmd_model *model, uint32_t clip,
                         uint32_t turn_frames, mp_error *error)
{
    size_t needed = model->size + vmd_memory_size(model);
    size_t room = MP_CARGO_END - MP_CARGO_START - sizeof(mp_cargo);
    if (needed > room) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "it needs %lu bytes of the console's 24 MiB, and the viewer leaves %lu; "
                       "use smaller textures or fewer triangles",
                       (unsigned long)needed, (unsigned long)room);
    }
    if (!is_whole(viewer)) {
        return MP_FAIL(error, MP_BAD_FILE, "%s", "Meshport's viewer is damaged; install it again");
    }
    const uint32_t settings[MP_CARGO_SETTINGS] = {[MP_VIEWER_CLIP] = clip,
                                                  [MP_VIEWER_TURN_FRAMES] = turn_frames};
    mp_buffer_append_text(dol, viewer);
    mp_buffer_append_u32_be(dol, model->size);
    for (int i = 0; i < MP_CARGO_SETTINGS; i++) {
        mp_buffer_append_u32_be(dol, settings[i]);
    }
    mp_buffer_append(dol, model->file, model->size);
    mp_buffer_pad(dol, VMD_ALIGNMENT);
    if (!dol->out_of_memory) {
        uint8_t *section = (uint8_t *)dol->data + FIRST_DATA;
        mp_store_be32(section + OFFSETS, (uint32_t)viewer.size);
        mp_store_be32(section + ADDRESSES, MP_CARGO_START);
        mp_store_be32(section + SIZES, (uint32_t)(dol->size - viewer.size));
    }
    return mp_buffer_status(dol);
}
