/* Checking the text of a .mesh file, whoever wrote it. */
#ifndef MP_MESH_READ_H
#define MP_MESH_READ_H

#include "base/buffer.h"
#include "base/status.h"
#include "scene/mesh_lines.h"

typedef struct {
    size_t counts[MP_LINE_KINDS];
    int tangent_size;      /* 3 or 4 numbers, or 0 without tangents */
    size_t bones_needed;   /* the highest bone ID plus 1, or 0 */
    size_t last_bone_line; /* where that ID first stands, from 1 */
} mp_mesh_summary;

/* Checks every number, index and count, and allocates nothing. The first fault gives MP_BAD_FILE or
 * MP_BAD_INDEX, with its line in the message. Blocks may come in any order, as long as a triangle
 * follows what it points at. */
mp_status mp_mesh_text_check(mp_mesh_summary *summary, mp_text text, mp_error *error);

#endif
