#ifndef MP_BINDINGS_QUADS_H
#define MP_BINDINGS_QUADS_H

#include "bindings/bindings.h"

#include "player/box.h"

/* (positions, corner vertices, UVs), or NULL with an exception. Frees the quads either way. */
PyObject *mp_py_take_quads(mp_quads *quads);

#endif
