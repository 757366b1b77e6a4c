#include "bindings/bindings.h"

#include "texture/texture.h"

#define IMAGE_SHAPE(size) MP_SHAPE3((size).height, (size).width, 4)

/* Does as mp_py_array, for an image of at least one texel. */
static const void *image_data(PyObject *array, int type, mp_extent *size)
{
    const void *data = mp_py_array(array, "image", type, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!data) {
        return NULL;
    }
    *size = (mp_extent){mp_py_size(array, 1), mp_py_size(array, 0)};
    if (!size->width || !size->height) {
        PyErr_SetString(PyExc_ValueError, "image must not be empty");
        return NULL;
    }
    return data;
}

static bool is_within(int value, int lowest, int highest, const char *name)
{
    if (value < lowest || value > highest) {
        PyErr_Format(PyExc_ValueError, "%s must be %d to %d", name, lowest, highest);
        return false;
    }
    return true;
}

static int as_extent(PyObject *pair, void *extent)
{
    int width, height;
    if (!PyArg_Parse(pair, "(ii)", &width, &height) || !is_within(width, 1, INT_MAX, "width") ||
        !is_within(height, 1, INT_MAX, "height")) {
        return 0;
    }
    *(mp_extent *)extent = (mp_extent){(size_t)width, (size_t)height};
    return 1;
}

static int as_recipe(PyObject *tuple, void *pointer)
{
    mp_channel_recipe *recipe = pointer;
    int channel;
    if (!PyArg_Parse(tuple, "(ifff)", &channel, &recipe->factor, &recipe->offset,
                     &recipe->cutoff)) {
        return 0;
    }
    if (channel < MP_RED || channel > MP_LUMINANCE) {
        PyErr_SetString(PyExc_ValueError, "a recipe starts with a Channel");
        return 0;
    }
    recipe->channel = (mp_channel)channel;
    return 1;
}

static PyObject *pixels_to_rgba8(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    int from_srgb, premultiplied, to_srgb;
    mp_channel_recipe recipes[4];
    if (!PyArg_ParseTuple(args, "Opp(O&O&O&O&)p", &array, &from_srgb, &premultiplied, as_recipe,
                          recipes, as_recipe, recipes + 1, as_recipe, recipes + 2, as_recipe,
                          recipes + 3, &to_srgb)) {
        return NULL;
    }
    const float *texels = mp_py_array(array, "texels", NPY_FLOAT32, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!texels) {
        return NULL;
    }
    mp_pixels source = {texels, mp_py_size(array, 1), mp_py_size(array, 0), from_srgb,
                        premultiplied};
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE3(source.height, source.width, 4));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_pixels_to_rgba8(mp_py_data(out), &source, recipes, to_srgb);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *normalised(PyObject *Py_UNUSED(module), PyObject *array)
{
    if (!mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4))) {
        return NULL;
    }
    PyObject *out = PyArray_NewCopy((PyArrayObject *)array, NPY_CORDER);
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_normals_normalise(mp_py_data(out), mp_py_size(out, 0) * mp_py_size(out, 1));
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *image_resample(PyObject *module, PyObject *args)
{
    PyObject *image;
    mp_extent from, to;
    int usage, keep_exact;
    if (!PyArg_ParseTuple(args, "OO&ip", &image, as_extent, &to, &usage, &keep_exact) ||
        !is_within(usage, MP_USAGE_COLOR, MP_USAGE_DATA, "usage")) {
        return NULL;
    }
    bool is_exact = PyArray_Check(image) && PyArray_TYPE((PyArrayObject *)image) == NPY_FLOAT32;
    const void *data = image_data(image, is_exact ? NPY_FLOAT32 : NPY_UINT8, &from);
    PyObject *out = data ? mp_py_new_array(NPY_UINT8, IMAGE_SHAPE(to)) : NULL;
    if (!out) {
        return NULL;
    }
    PyObject *exact =
        keep_exact ? mp_py_new_array(NPY_FLOAT32, IMAGE_SHAPE(to)) : Py_NewRef(Py_None);
    PyObject *result = NULL;
    if (exact) {
        mp_status status;
        Py_BEGIN_ALLOW_THREADS
        status = mp_image_resample(mp_py_data(out), keep_exact ? mp_py_data(exact) : NULL, to,
                                   is_exact ? NULL : data, is_exact ? data : NULL, from,
                                   (mp_usage)usage);
        Py_END_ALLOW_THREADS
        result = status == MP_OK ? PyTuple_Pack(2, out, exact) : mp_py_raise(module, status, NULL);
    }
    Py_DECREF(out);
    Py_XDECREF(exact);
    return result;
}

static PyObject *image_pick_nearest(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *image;
    mp_extent from, to;
    if (!PyArg_ParseTuple(args, "OO&", &image, as_extent, &to)) {
        return NULL;
    }
    const uint8_t *rgba = image_data(image, NPY_UINT8, &from);
    PyObject *out = rgba ? mp_py_new_array(NPY_UINT8, IMAGE_SHAPE(to)) : NULL;
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_image_pick_nearest(mp_py_data(out), to, rgba, from);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *alpha_coverage(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *image;
    mp_extent size;
    int threshold;
    if (!PyArg_ParseTuple(args, "Oi", &image, &threshold)) {
        return NULL;
    }
    const uint8_t *rgba = image_data(image, NPY_UINT8, &size);
    if (!rgba) {
        return NULL;
    }
    double coverage;
    Py_BEGIN_ALLOW_THREADS
    coverage = mp_alpha_coverage(rgba, size.width * size.height, threshold);
    Py_END_ALLOW_THREADS
    return PyFloat_FromDouble(coverage);
}

static PyObject *copy_image(PyObject *image, mp_extent *size)
{
    bool is_image = image_data(image, NPY_UINT8, size) != NULL;
    return is_image ? PyArray_NewCopy((PyArrayObject *)image, NPY_CORDER) : NULL;
}

static PyObject *alpha_with_coverage(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *image;
    mp_extent size;
    int threshold;
    double coverage;
    if (!PyArg_ParseTuple(args, "Oid", &image, &threshold, &coverage) ||
        !is_within(threshold, 1, 255, "threshold")) {
        return NULL;
    }
    PyObject *out = copy_image(image, &size);
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_alpha_set_coverage(mp_py_data(out), size.width * size.height, threshold, coverage);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *alpha_fill_hidden(PyObject *module, PyObject *image)
{
    mp_extent size;
    PyObject *out = copy_image(image, &size);
    if (!out) {
        return NULL;
    }
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_alpha_fill_hidden(mp_py_data(out), size);
    Py_END_ALLOW_THREADS
    return mp_py_result(out, module, status, NULL);
}

PyMethodDef mp_image_methods[] = {
    {"pixels_to_rgba8", pixels_to_rgba8, METH_VARARGS,
     "pixels_to_rgba8(texels, from_srgb, premultiplied, recipes, to_srgb, /)\n--\n\n"
     "Converts Blender's floats to RGBA8, top row first. Each of the four output channels has a "
     "recipe: (channel, factor, offset, cutoff)."},
    {"normalised", normalised, METH_O,
     "normalised(rgba, /)\n--\n\nReturns the normal map with each texel at length 1."},
    {"image_resample", image_resample, METH_VARARGS,
     "image_resample(image, size, usage, keep_exact, /)\n--\n\n"
     "Resamples to (width, height). Returns bytes, and if asked floats for the next call."},
    {"image_pick_nearest", image_pick_nearest, METH_VARARGS,
     "image_pick_nearest(image, size, /)\n--\n\nResizes to (width, height), without blending."},
    {"alpha_coverage", alpha_coverage, METH_VARARGS,
     "alpha_coverage(image, threshold, /)\n--\n\nReturns the share of texels with at least that "
     "alpha."},
    {"alpha_with_coverage", alpha_with_coverage, METH_VARARGS,
     "alpha_with_coverage(image, threshold, coverage, /)\n--\n\n"
     "Returns a copy whose alpha is scaled to come nearest to that coverage."},
    {"alpha_fill_hidden", alpha_fill_hidden, METH_O,
     "alpha_fill_hidden(image, /)\n--\n\n"
     "Returns a copy whose texels of alpha 0 have the colour of visible ones nearby."},
    {0},
};
