#include "bindings/bindings.h"

PyMethodDef mp_vmd_geometry_methods[] = {
    {0},
};
