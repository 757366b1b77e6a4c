#include "bindings/bindings.h"

PyMethodDef mp_bc7_methods[] = {
    {0},
};
