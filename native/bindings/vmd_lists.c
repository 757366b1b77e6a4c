#include "bindings/bindings.h"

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

PyMethodDef mp_vmd_lists_methods[] = {
    {"gx_display_list", gx_display_list, METH_VARARGS,
     "gx_display_list(triangles, vertices, envelopes, has_normals, /)\n--\n\n"
     "(the list, vertices sent, batches, matrix loads). `envelopes` is None for a rigid mesh."},
    {0},
};
