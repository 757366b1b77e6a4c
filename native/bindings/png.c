#include "bindings/bindings.h"

#include "texture/texture.h"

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
    return mp_py_fields("{s:z,s:I,s:I}", "error_code", code, "width", (unsigned int)size.width,
                        "height", (unsigned int)size.height);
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
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE3(png.size.height, png.size.width, 4));
    if (!out) {
        return NULL;
    }
    Py_BEGIN_ALLOW_THREADS
    status = mp_png_decode(mp_py_data(out), &png, rows);
    Py_END_ALLOW_THREADS
    return mp_py_result(out, module, status, NULL);
}

static PyObject *png_filter(PyObject *Py_UNUSED(module), PyObject *array)
{
    const uint8_t *rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!rgba) {
        return NULL;
    }
    size_t height = mp_py_size(array, 0);
    size_t width = mp_py_size(array, 1);
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE1(height * (1 + 4 * width)));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_png_filter(mp_py_data(out), rgba, width, height);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *png_wrap(PyObject *Py_UNUSED(module), PyObject *args)
{
    unsigned int width, height;
    mp_text compressed;
    if (!PyArg_ParseTuple(args, "IIO&", &width, &height, mp_py_as_text, &compressed)) {
        return NULL;
    }
    mp_buffer out = {0};
    Py_BEGIN_ALLOW_THREADS
    mp_png_wrap(&out, width, height, compressed);
    Py_END_ALLOW_THREADS
    return mp_py_take_buffer(&out);
}

PyMethodDef mp_png_methods[] = {
    {"png_size", png_size, METH_O,
     "png_size(file, /)\n--\n\nReads the size from the header alone."},
    {"png_split", png_split, METH_O,
     "png_split(file, /)\n--\n\nReturns the compressed image data, and its inflated size."},
    {"png_decode", png_decode, METH_VARARGS,
     "png_decode(file, rows, /)\n--\n\nDecodes the image to RGBA8, given its inflated data."},
    {"png_filter", png_filter, METH_O,
     "png_filter(rgba, /)\n--\n\nFilters the rows of an RGBA8 image, ready for zlib."},
    {"png_wrap", png_wrap, METH_VARARGS,
     "png_wrap(width, height, compressed, /)\n--\n\nBuilds a PNG file around compressed rows."},
    {0},
};
