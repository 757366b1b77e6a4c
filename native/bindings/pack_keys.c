#include "bindings/bindings.h"

#include "scene/pack_keys.h"

static PyObject *split_matrices(PyObject *Py_UNUSED(module), PyObject *array)
{
    const double *matrices = mp_py_array(array, "matrices", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 4, 4));
    if (!matrices) {
        return NULL;
    }
    size_t count = mp_py_size(array, 0);
    const mp_array_field fields[] = {
        {"translation", NPY_FLOAT64, MP_SHAPE2(count, 3)},
        {"rotation", NPY_FLOAT64, MP_SHAPE2(count, 4)},
        {"scale", NPY_FLOAT64, MP_SHAPE2(count, 3)},
        {"shear", NPY_FLOAT64, MP_SHAPE2(count, 3)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *result = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (result) {
        Py_BEGIN_ALLOW_THREADS
        mp_split_matrices(&(mp_split_transforms){data[0], data[1], data[2], data[3]}, matrices,
                          count);
        Py_END_ALLOW_THREADS
    }
    return result;
}

static PyObject *reduce_keys(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    double tolerance;
    int is_rotation, is_stepped;
    if (!PyArg_ParseTuple(args, "Odpp", &array, &tolerance, &is_rotation, &is_stepped)) {
        return NULL;
    }
    const double *values = mp_py_array(array, "values", NPY_FLOAT64, MP_SHAPE2(MP_ANY, MP_ANY));
    if (!values) {
        return NULL;
    }
    mp_frames frames = {values,      mp_py_size(array, 0), mp_py_size(array, 1),
                        is_rotation, is_stepped,           tolerance};
    if (!frames.frame_count || frames.width > MP_KEY_WIDTH) {
        return PyErr_Format(PyExc_ValueError, "values needs rows of up to %d", MP_KEY_WIDTH);
    }
    PyObject *kept = mp_py_new_array(NPY_UINT32, MP_SHAPE1(frames.frame_count));
    if (!kept) {
        return NULL;
    }
    mp_keys keys;
    Py_BEGIN_ALLOW_THREADS
    keys = mp_reduce_keys(mp_py_data(kept), &frames);
    Py_END_ALLOW_THREADS
    return mp_py_fields("{s:N,s:N,s:d}", "frames", mp_py_shorten(kept, keys.count), "are_shorts",
                        PyBool_FromLong(keys.are_shorts), "error", keys.error);
}

PyMethodDef mp_pack_keys_methods[] = {
    {"split_matrices", split_matrices, METH_O,
     "split_matrices(matrices, /)\n--\n\nSplits successive matrices. Returns SplitMatrices."},
    {"reduce_keys", reduce_keys, METH_VARARGS,
     "reduce_keys(values, tolerance, is_rotation, is_stepped, /)\n--\n\n"
     "Chooses the frames to keep as keys. Returns ReducedKeys."},
    {0},
};
