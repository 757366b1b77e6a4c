#include "bindings/bindings.h"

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

PyMethodDef mp_dds_methods[] = {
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
