#include "bindings/bindings.h"

#include "gamecube/config.h"
#include "gamecube/display_list.h"

static bool read_geometry(mp_gx_geometry *geometry, PyObject *args)
{
    PyObject *triangles, *vertices, *envelopes;
    int has_normals;
    if (!PyArg_ParseTuple(args, "OOOp", &triangles, &vertices, &envelopes, &has_normals)) {
        return false;
    }
    geometry->triangles = mp_py_array(triangles, "triangles", NPY_UINT32, MP_SHAPE2(MP_ANY, 3));
    geometry->vertices = mp_py_array(vertices, "vertices", NPY_UINT8, MP_SHAPE2(MP_ANY, MP_ANY));
    if (!geometry->vertices) {
        return false;
    }
    geometry->triangle_count = mp_py_size(triangles, 0);
    geometry->vertex_count = mp_py_size(vertices, 0);
    geometry->stride = mp_py_size(vertices, 1);
    geometry->has_normals = has_normals;
    if (envelopes == Py_None) {
        geometry->envelopes = NULL;
        return true;
    }
    geometry->envelopes =
        mp_py_array(envelopes, "envelopes", NPY_UINT16, MP_SHAPE1(geometry->vertex_count));
    return geometry->envelopes != NULL;
}

static PyObject *gx_display_list(PyObject *module, PyObject *args)
{
    mp_gx_geometry geometry;
    if (!read_geometry(&geometry, args)) {
        return NULL;
    }
    mp_buffer list = {0};
    mp_gx_list_stats stats;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_gx_write_display_list(&list, &stats, &geometry);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        mp_buffer_free(&list);
        return mp_py_raise(module, status, NULL);
    }
    return Py_BuildValue("(Nnnn)", mp_py_take_buffer(&list), (Py_ssize_t)stats.vertices_sent,
                         (Py_ssize_t)stats.batches, (Py_ssize_t)stats.matrix_loads);
}

static PyObject *new_fraction(int bits)
{
    return bits == MP_GX_NO_FRACTION ? Py_NewRef(Py_None) : PyLong_FromLong(bits);
}

static PyObject *parse_gx_config(PyObject *module, PyObject *bytes)
{
    mp_text text;
    if (!mp_py_as_text(bytes, &text)) {
        return NULL;
    }
    mp_gx_stated_format formats[MP_GX_CONFIG_ATTRIBUTES];
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_gx_config_parse(formats, text, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    PyObject *stated = PyDict_New();
    for (size_t i = 0; stated && i < MP_GX_CONFIG_ATTRIBUTES; i++) {
        const mp_gx_stated_format *format = formats + i;
        if (format->line) {
            PyObject *value = Py_BuildValue("(nsNN)", (Py_ssize_t)format->line, format->type,
                                            new_fraction(format->fraction),
                                            new_fraction(format->forced_fraction));
            if (!value || PyDict_SetItemString(stated, mp_gx_config_attributes[i], value) < 0) {
                Py_CLEAR(stated);
            }
            Py_XDECREF(value);
        }
    }
    return stated;
}

PyMethodDef mp_vmd_lists_methods[] = {
    {"gx_display_list", gx_display_list, METH_VARARGS,
     "gx_display_list(triangles, vertices, envelopes, has_normals, /)\n--\n\n"
     "(the list, vertices sent, batches, matrix loads). `envelopes` is None for a rigid mesh."},
    {"parse_gx_config", parse_gx_config, METH_O,
     "parse_gx_config(text, /)\n--\n\n"
     "By attribute: (line, type, fraction, the fraction forced in place of a stated one)."},
    {0},
};
