/* What the bindings of a scene's two forms share. */
#ifndef MP_BINDINGS_SCENE_H
#define MP_BINDINGS_SCENE_H

#include "bindings/bindings.h"

#include "scene/scene.h"

/* Reads the arguments of scene_mesh_index. Returns false with an exception on failure. */
bool mp_py_read_scene_mesh(mp_scene_mesh *input, PyObject *args);

#endif
