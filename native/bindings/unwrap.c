#include "bindings/bindings.h"

#include "unwrap/unwrap.h"

static PyObject *unwrap(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    mp_affine map;
    int side;
    if (!PyArg_ParseTuple(args, "O&O&i", mp_py_as_mesh, &mesh, mp_py_as_affine, &map, &side)) {
        return NULL;
    }
    if (side < 1 || side > MP_UNWRAP_MAX_SIDE) {
        return PyErr_Format(PyExc_ValueError, "side must be from 1 to %d", MP_UNWRAP_MAX_SIDE);
    }
    PyObject *uvs = mp_py_new_array(NPY_FLOAT32, MP_SHAPE2(mesh->corner_count, 2));
    if (!uvs) {
        return NULL;
    }
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_unwrap(mp_py_data(uvs), mesh, &map, side);
    Py_END_ALLOW_THREADS
    return mp_py_result(uvs, module, status, NULL);
}

static PyObject *uvs_are_bakeable(PyObject *module, PyObject *handle)
{
    const mp_mesh *mesh;
    if (!mp_py_as_mesh(handle, (void *)&mesh)) {
        return NULL;
    }
    if (!mesh->uv_set_count) {
        Py_RETURN_FALSE;
    }
    bool bakeable;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_uvs_are_bakeable(&bakeable, mesh);
    Py_END_ALLOW_THREADS
    return status == MP_OK ? PyBool_FromLong(bakeable) : mp_py_raise(module, status, NULL);
}

PyMethodDef mp_unwrap_methods[] = {
    {"unwrap", unwrap, METH_VARARGS,
     "unwrap(mesh, matrix, side, /)\n--\n\n"
     "Returns a UV for each corner, without overlap, for a square texture of `side` texels."},
    {"uvs_are_bakeable", uvs_are_bakeable, METH_O,
     "uvs_are_bakeable(mesh, /)\n--\n\n"
     "Tells whether the first UV set gives each face a place of its own."},
    {0},
};
