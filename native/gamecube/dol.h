/* Puts a model into the viewer, a program that console/viewer.c is built into. */
#ifndef MP_GAMECUBE_DOL_H
#define MP_GAMECUBE_DOL_H

#include "base/buffer.h"
#include "runtime/vmd.h"

/* Writes a .dol file that starts with `clip`, or VMD_NONE, and turns once in `turn_frames`.
 * Free `dol` whatever the status. */
mp_status mp_pack_viewer(mp_buffer *dol, mp_text viewer, const vmd_model *model, uint32_t clip,
                         uint32_t turn_frames, mp_error *error);

#endif
