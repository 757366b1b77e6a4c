#include "bindings/bindings.h"

#include "texture/texture.h"

#define IMAGE_SHAPE(size) MP_SHAPE3((size).height, (size).width, 4)

/* As mp_py_array, for an image of at least one texel. */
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

static PyObject *dds_header(PyObject *module, PyObject *args)
{
    mp_extent size;
    int levels, srgb;
    if (!PyArg_ParseTuple(args, "O&ip", as_extent, &size, &levels, &srgb)) {
        return NULL;
    }
    mp_dds dds = {(uint32_t)size.width, (uint32_t)size.height, (uint32_t)levels, srgb};
    mp_error error;
    mp_status status = mp_dds_check(&dds, &error);
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    mp_buffer out = {0};
    mp_dds_write_header(&out, &dds);
    return mp_py_take_buffer(&out);
}

static PyObject *dds_read(PyObject *module, PyObject *bytes)
{
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    mp_dds dds;
    mp_error error;
    mp_status status = mp_dds_read(&dds, file, &error);
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    PyObject *offsets = mp_py_new_array(NPY_UINT32, MP_SHAPE1(dds.levels + 1));
    if (!offsets) {
        return NULL;
    }
    for (uint32_t level = 0; level <= dds.levels; level++) {
        ((uint32_t *)mp_py_data(offsets))[level] = (uint32_t)mp_dds_level_offset(&dds, level);
    }
    return Py_BuildValue("IINN", dds.width, dds.height, PyBool_FromLong(dds.srgb), offsets);
}

static PyObject *png_size(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    static const char *const codes[] = {
        [MP_PNG_HAS_HEADER] = NULL,
        [MP_PNG_NOT_PNG] = "NOT_PNG",
        [MP_PNG_TRUNCATED] = "TRUNCATED",
    };
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    mp_extent size = {0};
    const char *code = codes[mp_png_read_size(&size, file)];
    return Py_BuildValue("zII", code, (unsigned int)size.width, (unsigned int)size.height);
}

static PyObject *png_split(PyObject *module, PyObject *bytes)
{
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    mp_png png;
    mp_buffer compressed = {0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_png_split(&png, &compressed, file);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        mp_buffer_free(&compressed);
        return mp_py_raise(module, status, NULL);
    }
    return Py_BuildValue("Nn", mp_py_take_buffer(&compressed), (Py_ssize_t)png.rows_size);
}

static PyObject *png_decode(PyObject *module, PyObject *args)
{
    mp_text file, rows;
    if (!PyArg_ParseTuple(args, "O&O&", mp_py_as_text, &file, mp_py_as_text, &rows)) {
        return NULL;
    }
    mp_png png;
    mp_status status = mp_png_split(&png, NULL, file);
    if (status != MP_OK) {
        return mp_py_raise(module, status, NULL);
    }
    PyObject *out = mp_py_new_array(NPY_UINT8, IMAGE_SHAPE(png.size));
    if (!out) {
        return NULL;
    }
    Py_BEGIN_ALLOW_THREADS
    status = mp_png_decode(mp_py_data(out), &png, rows);
    Py_END_ALLOW_THREADS
    return mp_py_result(out, module, status, NULL);
}

PyMethodDef mp_image_methods[] = {
    {"image_resample", image_resample, METH_VARARGS,
     "image_resample(image, size, usage, keep_exact, /)\n--\n\n"
     "The image at (width, height): as bytes, and if asked as floats for the next call."},
    {"image_pick_nearest", image_pick_nearest, METH_VARARGS,
     "image_pick_nearest(image, size, /)\n--\n\nThe image at (width, height), without blending."},
    {"alpha_coverage", alpha_coverage, METH_VARARGS,
     "alpha_coverage(image, threshold, /)\n--\n\nThe share of texels with at least that alpha."},
    {"alpha_with_coverage", alpha_with_coverage, METH_VARARGS,
     "alpha_with_coverage(image, threshold, coverage, /)\n--\n\n"
     "A copy whose alpha is scaled to come nearest to that share."},
    {"alpha_fill_hidden", alpha_fill_hidden, METH_O,
     "alpha_fill_hidden(image, /)\n--\n\n"
     "A copy whose texels of alpha 0 have the colour of visible ones nearby."},
    {"dds_header", dds_header, METH_VARARGS,
     "dds_header(size, levels, srgb, /)\n--\n\nWhat comes before the BC7 blocks in a DDS file."},
    {"dds_read", dds_read, METH_O,
     "dds_read(file, /)\n--\n\n"
     "(width, height, srgb, offsets): where each level starts, and where the last one ends."},
    {"png_size", png_size, METH_O,
     "png_size(file, /)\n--\n\n(error code or None, width, height), from the header alone."},
    {"png_split", png_split, METH_O,
     "png_split(file, /)\n--\n\nThe compressed image data, and the size that it must inflate to."},
    {"png_decode", png_decode, METH_VARARGS,
     "png_decode(file, rows, /)\n--\n\nThe image as RGBA8, given its inflated data."},
    {0},
};
