#include "bindings/bindings.h"

PyMethodDef mp_gx_texture_methods[] = {
    {0},
};
