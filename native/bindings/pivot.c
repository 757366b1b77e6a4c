#include "bindings/bindings.h"

#include "pivot/pivot.h"

enum { LONGEST_SIDE = 256 };

static bool read_parts(mp_pivot_parts *parts, int *rgb, int *alpha, PyObject *args)
{
    PyObject *matrices, *bounds, *numbers;
    Py_ssize_t width, height;
    int for_unreal;
    if (!PyArg_ParseTuple(args, "OOO(nn)dpii", &matrices, &bounds, &numbers, &width, &height,
                          &parts->unit, &for_unreal, rgb, alpha)) {
        return false;
    }
    parts->matrices = mp_py_array(matrices, "matrices", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 4, 4));
    size_t count = parts->count = parts->matrices ? mp_py_size(matrices, 0) : 0;
    parts->bounds = mp_py_array(bounds, "bounds", NPY_FLOAT32, MP_SHAPE3(count, 2, 3));
    parts->numbers = mp_py_array(numbers, "numbers", NPY_UINT32, MP_SHAPE2(count, MP_PART_NUMBERS));
    parts->width = (size_t)width;
    parts->height = (size_t)height;
    parts->for_unreal = for_unreal;
    if (!parts->numbers) {
        return false;
    }
    if (parts->width > LONGEST_SIDE || parts->height > LONGEST_SIDE ||
        count > parts->width * parts->height || *rgb < 0 || *rgb >= MP_PIVOT_RGB_COUNT ||
        *alpha < MP_PIVOT_NO_ALPHA || *alpha >= MP_PIVOT_ALPHA_COUNT) {
        PyErr_SetString(PyExc_ValueError, "the size must hold the parts, and the channels exist");
        return false;
    }
    return true;
}

static PyObject *pivot_texels(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pivot_parts parts;
    int rgb, alpha;
    if (!read_parts(&parts, &rgb, &alpha, args)) {
        return NULL;
    }
    const mp_array_kind kinds[] = {
        {NPY_UINT16, MP_SHAPE3(parts.height, parts.width, 4)},
        {NPY_BOOL, MP_SHAPE1(parts.count)},
    };
    void *data[MP_COUNT_OF(kinds)];
    PyObject *arrays = mp_py_new_arrays(data, kinds, MP_COUNT_OF(kinds));
    if (!arrays) {
        return NULL;
    }
    Py_BEGIN_ALLOW_THREADS
    mp_pivot_encode(data[0], data[1], &parts, (mp_pivot_rgb)rgb, (mp_pivot_alpha)alpha);
    Py_END_ALLOW_THREADS
    return arrays;
}

static PyObject *exr_file(PyObject *Py_UNUSED(module), PyObject *array)
{
    const uint16_t *texels = mp_py_array(array, "halves", NPY_UINT16, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!texels) {
        return NULL;
    }
    mp_buffer out = {0};
    mp_exr_write(&out, texels, (uint32_t)mp_py_size(array, 1), (uint32_t)mp_py_size(array, 0));
    return mp_py_take_buffer(&out);
}

PyMethodDef mp_pivot_methods[] = {
    {"pivot_texels", pivot_texels, METH_VARARGS,
     "pivot_texels(matrices, bounds, numbers, size, unit, for_unreal, rgb, alpha, /)\n--\n\n"
     "A texture as half floats or widened bytes, and for each part whether a value overflowed."},
    {"exr_file", exr_file, METH_O,
     "exr_file(halves, /)\n--\n\nAn OpenEXR file of RGBA half floats, given by their bits."},
    {0},
};
