#include "bindings/bindings.h"

#include "texture/bc6h.h"
#include "texture/bc7.h"
#include "texture/texture.h"

static PyObject *dds_header(PyObject *module, PyObject *args)
{
    int width, height, levels, srgb;
    if (!PyArg_ParseTuple(args, "(ii)ip", &width, &height, &levels, &srgb)) {
        return NULL;
    }
    mp_dds dds = {(uint32_t)width, (uint32_t)height, (uint32_t)levels, srgb};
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
    return mp_py_fields("{s:I,s:I,s:N,s:N}", "width", dds.width, "height", dds.height, "srgb",
                        PyBool_FromLong(dds.srgb), "level_offsets", offsets);
}

static PyObject *dds_is_bc7(PyObject *module, PyObject *bytes)
{
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    bool is_bc7 = false;
    mp_error error;
    mp_status status = mp_dds_identify(&is_bc7, file, &error);
    return status == MP_OK ? PyBool_FromLong(is_bc7) : mp_py_raise(module, status, &error);
}

static PyObject *dds_cube_header(PyObject *module, PyObject *args)
{
    int side, levels;
    if (!PyArg_ParseTuple(args, "ii", &side, &levels)) {
        return NULL;
    }
    mp_dds face = {(uint32_t)side, (uint32_t)side, (uint32_t)levels, false};
    mp_error error;
    mp_status status = mp_dds_check(&face, &error);
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    mp_buffer out = {0};
    mp_dds_write_cube_header(&out, &face);
    return mp_py_take_buffer(&out);
}

static PyObject *dds_read_cube(PyObject *module, PyObject *bytes)
{
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    if (!mp_dds_is_cube(file)) {
        Py_RETURN_NONE;
    }
    mp_dds face;
    mp_error error;
    mp_status status = mp_dds_read_cube(&face, file, &error);
    return status == MP_OK ? mp_py_fields("{s:I,s:I}", "side", face.width, "levels", face.levels)
                           : mp_py_raise(module, status, &error);
}

static PyObject *bc6h_encode(PyObject *Py_UNUSED(module), PyObject *array)
{
    const float *rgb = mp_py_array(array, "rgb", NPY_FLOAT32, MP_SHAPE3(MP_ANY, MP_ANY, 3));
    if (!rgb) {
        return NULL;
    }
    size_t height = mp_py_size(array, 0);
    size_t width = mp_py_size(array, 1);
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE1(mp_bc7_size(width, height)));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_bc6h_encode(mp_py_data(out), rgb, width, height);
        Py_END_ALLOW_THREADS
    }
    return out;
}

PyMethodDef mp_dds_methods[] = {
    {"dds_cube_header", dds_cube_header, METH_VARARGS,
     "dds_cube_header(side, levels, /)\n--\n\nReturns the header of a BC6H cube map."},
    {"dds_read_cube", dds_read_cube, METH_O,
     "dds_read_cube(file, /)\n--\n\n"
     "Checks a BC6H cube map and returns its CubeLayout, or None for any other file."},
    {"bc6h_encode", bc6h_encode, METH_O,
     "bc6h_encode(rgb, /)\n--\n\nEncodes an image of linear floats as unsigned BC6H blocks."},
    {"dds_header", dds_header, METH_VARARGS,
     "dds_header(size, levels, srgb, /)\n--\n\nReturns the header of a BC7 DDS file."},
    {"dds_read", dds_read, METH_O,
     "dds_read(file, /)\n--\n\n"
     "Checks a BC7 DDS file and returns its DdsLayout."},
    {"dds_is_bc7", dds_is_bc7, METH_O,
     "dds_is_bc7(file, /)\n--\n\nTells whether it holds BC7. Raises Fault if it is cut short, or "
     "not 2D."},
    {0},
};
