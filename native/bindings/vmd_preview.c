#include "bindings/bindings.h"

PyMethodDef mp_vmd_preview_methods[] = {
    {0},
};
