#include "bindings/bindings.h"

#include "texture/bc4.h"

static PyObject *bc4_encode(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    int as_normals;
    if (!PyArg_ParseTuple(args, "Op", &array, &as_normals)) {
        return NULL;
    }
    const uint8_t *rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!rgba) {
        return NULL;
    }
    size_t height = mp_py_size(array, 0), width = mp_py_size(array, 1);
    size_t channels = as_normals ? 2 : 1;
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE1(mp_bc4_size(width, height, channels)));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_bc4_encode(mp_py_data(out), rgba, width, height, channels);
        Py_END_ALLOW_THREADS
    }
    return out;
}

PyMethodDef mp_bc4_methods[] = {
    {"bc4_encode", bc4_encode, METH_VARARGS,
     "bc4_encode(rgba, as_normals, /)\n--\n\n"
     "Encodes the red of an RGBA8 image as BC4 blocks, or its normals as BC5."},
    {0},
};
