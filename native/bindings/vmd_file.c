#include "bindings/bindings.h"

PyMethodDef mp_vmd_file_methods[] = {
    {0},
};
