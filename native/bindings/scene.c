#include "bindings/bindings.h"

PyMethodDef mp_scene_methods[] = {
    {0},
};
