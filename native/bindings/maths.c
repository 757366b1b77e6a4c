/* The formulas of native/base that Python needs too. */
#include "bindings/bindings.h"

#include "base/color.h"

#include <string.h>

static PyObject *srgb_from_linear(PyObject *Py_UNUSED(module), PyObject *args)
{
    double linear;
    if (!PyArg_ParseTuple(args, "d", &linear)) {
        return NULL;
    }
    return PyFloat_FromDouble(mp_srgb_from_hdr(linear));
}

static PyObject *are_singular(PyObject *Py_UNUSED(module), PyObject *array)
{
    const double *matrices = mp_py_array(array, "matrices", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 4, 4));
    size_t count = matrices ? mp_py_size(array, 0) : 0;
    PyObject *result = matrices ? mp_py_new_array(NPY_BOOL, MP_SHAPE1(count)) : NULL;
    for (size_t i = 0; result && i < count; i++) {
        mp_affine map;
        memcpy(&map, matrices + 16 * i, sizeof map);
        ((npy_bool *)mp_py_data(result))[i] = mp_affine_is_singular(&map);
    }
    return result;
}

PyMethodDef mp_maths_methods[] = {
    {"srgb_from_linear", srgb_from_linear, METH_VARARGS,
     "srgb_from_linear(linear, /)\n--\n\n"
     "Encodes linear light as sRGB. Negative values give 0, and values above 1 are not clamped."},
    {"are_singular", are_singular, METH_O,
     "are_singular(matrices, /)\n--\n\nTells for each 4x4 matrix whether it flattens space."},
    {0},
};
