/* Reading an MTL file, one material at a time and without allocating. */
#ifndef MP_MTL_READ_H
#define MP_MTL_READ_H

#include "mcobj/mcobj.h"

/* Start from {.rest = the file}, which is UTF-8 or any other superset of ASCII. */
typedef struct {
    mp_text rest;
    size_t lines_read;
} mp_mtl_reader;

/* Reads the next material, or sets *found to false at the end. The numbers mean what they do to
 * Blender's importer, and all fit a float. The texts point into the file, so one that is continued
 * still holds its backslash and line break. Unknown words are skipped. MP_BAD_FILE, naming the
 * line, for a broken number. */
mp_status mp_mtl_read(mp_mtl_reader *reader, mp_mtl_material *material, bool *found,
                      mp_error *error);

#endif
