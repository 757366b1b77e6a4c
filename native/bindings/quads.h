#ifndef MP_BINDINGS_QUADS_H
#define MP_BINDINGS_QUADS_H

#include "bindings/bindings.h"

#include "player/box.h"

/* Converts the quads to a Geometry (addon/stubs/item.pyi) and frees them. Returns NULL with an
 * exception on failure. */
PyObject *mp_py_take_quads(mp_quads *quads);

#endif
