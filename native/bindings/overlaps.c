#include "bindings/bindings.h"

#include "base/overlaps.h"

static bool read_world_mesh(mp_world_mesh *out, PyObject *item)
{
    PyObject *materials, *orders;
    if (!PyArg_Parse(item, "(O&OO)", mp_py_as_mesh, &out->mesh, &materials, &orders)) {
        return false;
    }
    out->slot_materials = mp_py_array(materials, "materials", NPY_INT32, MP_SHAPE1(MP_ANY));
    size_t count = out->slot_materials ? mp_py_size(materials, 0) : 0;
    out->slot_orders = mp_py_array(orders, "orders", NPY_INT32, MP_SHAPE1(count));
    if (out->slot_orders && count < out->mesh->slot_count) {
        PyErr_SetString(PyExc_ValueError, "each slot needs a material");
    }
    return !PyErr_Occurred();
}

static PyObject *find_overlaps(PyObject *module, PyObject *args)
{
    PyObject *items;
    double block, tolerance;
    if (!PyArg_ParseTuple(args, "O!dd", &PyTuple_Type, &items, &block, &tolerance)) {
        return NULL;
    }
    size_t count = (size_t)PyTuple_Size(items), total = 0;
    mp_world_mesh *meshes = mp_allocate(count, sizeof *meshes);
    if (!meshes) {
        return PyErr_NoMemory();
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_world_mesh(meshes + i, PyTuple_GetItem(items, (Py_ssize_t)i))) {
            free(meshes);
            return NULL;
        }
        total += meshes[i].mesh->face_count;
    }
    PyObject *result = mp_py_new_array(NPY_UINT8, MP_SHAPE2(2, total));
    mp_status status = MP_OK;
    if (result) {
        uint8_t *levels = mp_py_data(result);
        Py_BEGIN_ALLOW_THREADS
        status = mp_find_overlaps(levels, levels + total, meshes, count, block, tolerance);
        Py_END_ALLOW_THREADS
    }
    free(meshes);
    return mp_py_result(result, module, status, NULL);
}

static PyObject *lift_faces(PyObject *Py_UNUSED(module), PyObject *args)
{
    const mp_mesh *mesh;
    PyObject *array;
    if (!PyArg_ParseTuple(args, "O&O", mp_py_as_mesh, &mesh, &array)) {
        return NULL;
    }
    const float *distances =
        mp_py_array(array, "distances", NPY_FLOAT32, MP_SHAPE1(mesh->face_count));
    PyObject *positions =
        distances ? mp_py_new_array(NPY_FLOAT32, MP_SHAPE2(mesh->vertex_count, 3)) : NULL;
    if (positions) {
        Py_BEGIN_ALLOW_THREADS
        mp_mesh_lift_faces(mp_py_data(positions), mesh, distances);
        Py_END_ALLOW_THREADS
    }
    return positions;
}

PyMethodDef mp_overlaps_methods[] = {
    {"find_overlaps", find_overlaps, METH_VARARGS,
     "find_overlaps(meshes, block, tolerance, /)\n--\n\n"
     "Returns two rows over all faces: the steps to lift each by, and whether it has a twin."},
    {"lift_faces", lift_faces, METH_VARARGS,
     "lift_faces(mesh, distances, /)\n--\n\n"
     "Returns the positions after each face has moved along its normal."},
    {0},
};
