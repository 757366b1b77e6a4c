/* What the bindings that feed a VMD builder share. */
#ifndef MP_BINDINGS_VMD_BUILDER_H
#define MP_BINDINGS_VMD_BUILDER_H

#include "bindings/bindings.h"

#include "gamecube/vmd_builder.h"

/* A converter for "O&": the result of vmd_builder -> mp_vmd_builder *. */
int mp_py_as_vmd_builder(PyObject *capsule, void *reference);

#endif
