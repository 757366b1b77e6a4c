#include "bindings/bindings.h"

#include "foliage/foliage.h"
#include "pivot/pivot.h"

static int as_triangulated_mesh(PyObject *handle, void *reference)
{
    if (!mp_py_as_mesh(handle, reference)) {
        return 0;
    }
    const mp_mesh *mesh = *(const mp_mesh **)reference;
    if (!mesh->face_count || !mesh->triangles) {
        PyErr_SetString(PyExc_ValueError, "the mesh needs faces and their triangles");
        return 0;
    }
    return 1;
}

typedef struct {
    const mp_mesh *mesh;
    mp_affine to_world;
    const mp_vec3 *cursor;
} request;

static PyObject *rig_parts(PyObject *module, const mp_loose_parts *parts, const request *input)
{
    if (parts->count > MP_PIVOT_MAX_PARTS) {
        mp_error error;
        mp_describe(&error,
                    "it has %zu loose parts, and a bake holds %d; connect small ones to their "
                    "twigs, or separate it into several plants",
                    parts->count, MP_PIVOT_MAX_PARTS);
        return mp_py_raise(module, MP_OUT_OF_RANGE, &error);
    }
    const mp_array_field fields[] = {
        {"parents", NPY_INT32, MP_SHAPE1(parts->count)},
        {"runners_up", NPY_INT32, MP_SHAPE1(parts->count)},
        {"detached", NPY_UINT8, MP_SHAPE1(parts->count)},
        {"matrices", NPY_FLOAT64, MP_SHAPE3(parts->count, 4, 4)},
        {"levels", NPY_INT32, MP_SHAPE1(parts->count)},
        {"shapes", NPY_UINT8, MP_SHAPE1(parts->count)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (!arrays) {
        return NULL;
    }
    mp_foliage foliage = {.parents = data[0],
                          .runners_up = data[1],
                          .detached = data[2],
                          .matrices = data[3],
                          .shapes = data[5]};
    int32_t *levels = data[4];
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_foliage_find(&foliage, parts, input->mesh, &input->to_world, input->cursor);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(arrays);
        return mp_py_raise(module, status, NULL);
    }
    mp_foliage_levels(levels, foliage.parents, parts->count);
    return mp_py_fields(
        "{s:N,s:N,s:N}", "faces",
        mp_py_copy(parts->faces, NPY_UINT32, MP_SHAPE1(input->mesh->face_count)), "starts",
        mp_py_copy(parts->starts, NPY_UINT32, MP_SHAPE1(parts->count + 1)), "parts", arrays);
}

static PyObject *find_foliage(PyObject *module, PyObject *args)
{
    request input;
    PyObject *point;
    if (!PyArg_ParseTuple(args, "O&O&O", as_triangulated_mesh, (void *)&input.mesh, mp_py_as_affine,
                          &input.to_world, &point)) {
        return NULL;
    }
    input.cursor =
        point == Py_None ? NULL : mp_py_array(point, "cursor", NPY_FLOAT64, MP_SHAPE1(3));
    if (point != Py_None && !input.cursor) {
        return NULL;
    }
    mp_loose_parts parts;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_loose_parts_find(&parts, input.mesh);
    Py_END_ALLOW_THREADS
    PyObject *result =
        status == MP_OK ? rig_parts(module, &parts, &input) : mp_py_raise(module, status, NULL);
    mp_loose_parts_free(&parts);
    return result;
}

static PyObject *fit_pivot(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh, *parent = NULL;
    mp_affine to_world, parent_to_world;
    PyObject *handle;
    if (!PyArg_ParseTuple(args, "O&O&OO&", as_triangulated_mesh, (void *)&mesh, mp_py_as_affine,
                          &to_world, &handle, mp_py_as_affine, &parent_to_world) ||
        (handle != Py_None && !as_triangulated_mesh(handle, (void *)&parent))) {
        return NULL;
    }
    double matrix[4][4];
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_foliage_fit(matrix, mesh, &to_world, parent, &parent_to_world);
    Py_END_ALLOW_THREADS
    return status == MP_OK ? mp_py_copy(matrix, NPY_FLOAT64, MP_SHAPE2(4, 4))
                           : mp_py_raise(module, status, NULL);
}

int mp_add_foliage_constants(PyObject *module)
{
    bool failed = PyModule_AddIntConstant(module, "PART_SHEET", MP_SHEET) < 0 ||
                  PyModule_AddIntConstant(module, "PART_WOOD", MP_WOOD) < 0 ||
                  PyModule_AddIntConstant(module, "PART_LUMP", MP_LUMP) < 0 ||
                  PyModule_AddIntConstant(module, "PART_STILL", MP_STILL) < 0 ||
                  PyModule_AddIntConstant(module, "PART_FLOATING", MP_FLOATING) < 0;
    return failed ? -1 : 0;
}

PyMethodDef mp_foliage_methods[] = {
    {"find_foliage", find_foliage, METH_VARARGS,
     "find_foliage(mesh, to_world, cursor, /)\n--\n\n"
     "Splits a plant into loose parts and finds their hierarchy. Returns a FoundFoliage."},
    {"fit_pivot", fit_pivot, METH_VARARGS,
     "fit_pivot(mesh, to_world, parent, parent_to_world, /)\n--\n\n"
     "Returns the world matrix of a part that grows from `parent`, or from the ground."},
    {0},
};
