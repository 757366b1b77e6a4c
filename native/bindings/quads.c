#include "bindings/quads.h"

PyObject *mp_py_take_quads(mp_quads *quads)
{
    PyObject *result = NULL;
    if (mp_quads_status(quads) == MP_OK) {
        size_t corners = quads->corners.size / sizeof(int32_t);
        mp_shape shape = MP_SHAPE2(quads->positions.count, 3);
        result = mp_py_fields("{s:N,s:N,s:N}", "positions",
                              mp_py_copy(quads->positions.rows, NPY_FLOAT32, shape), "corners",
                              mp_py_copy(quads->corners.data, NPY_INT32, MP_SHAPE1(corners)), "uvs",
                              mp_py_copy(quads->uvs.data, NPY_FLOAT32, MP_SHAPE2(corners, 2)));
    } else {
        PyErr_NoMemory();
    }
    mp_quads_free(quads);
    return result;
}
