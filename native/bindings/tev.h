#ifndef MP_BINDINGS_TEV_H
#define MP_BINDINGS_TEV_H

#include "bindings/bindings.h"
#include "gamecube/tev.h"

/* A converter for "O&": a GxGraph, or None for a plain material -> a valid mp_tev_graph. */
int mp_py_as_tev_graph(PyObject *tuple, void *pointer);

#endif
