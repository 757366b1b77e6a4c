#include "bindings/bindings.h"

#include "texture/bc7.h"

static PyObject *bc7_encode(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    int baseline = false, best = false;
    if (!PyArg_ParseTuple(args, "O|pp", &array, &baseline, &best)) {
        return NULL;
    }
    const uint8_t *rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!rgba) {
        return NULL;
    }
    size_t height = mp_py_size(array, 0);
    size_t width = mp_py_size(array, 1);
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE1(mp_bc7_size(width, height)));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_bc7_encode(mp_py_data(out), rgba, width, height, best, baseline);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *bc7_decode(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    int width, height;
    if (!PyArg_ParseTuple(args, "Oii", &array, &width, &height)) {
        return NULL;
    }
    /* With sides below 2^31, the size of the blocks cannot overflow. */
    if (width < 0 || height < 0) {
        PyErr_SetString(PyExc_ValueError, "width and height must not be negative");
        return NULL;
    }
    size_t size = mp_bc7_size((size_t)width, (size_t)height);
    const uint8_t *blocks = mp_py_array(array, "blocks", NPY_UINT8, MP_SHAPE1(size));
    if (!blocks) {
        return NULL;
    }
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE3(height, width, 4));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_bc7_decode(mp_py_data(out), blocks, (size_t)width, (size_t)height);
        Py_END_ALLOW_THREADS
    }
    return out;
}

PyMethodDef mp_bc7_methods[] = {
    {"bc7_encode", bc7_encode, METH_VARARGS,
     "bc7_encode(rgba, baseline=False, best=False, /)\n--\n\n"
     "Encodes an RGBA8 image as BC7 blocks. `baseline` does without AVX2, for the same bytes. "
     "`best` searches longer."},
    {"bc7_decode", bc7_decode, METH_VARARGS,
     "bc7_decode(blocks, width, height, /)\n--\n\nDecodes BC7 blocks to an RGBA8 image."},
    {0},
};
