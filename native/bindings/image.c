#include "bindings/bindings.h"

PyMethodDef mp_image_methods[] = {
    {0},
};
