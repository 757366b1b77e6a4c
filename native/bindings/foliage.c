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

/* A tuple of the arrays that mp_foliage_find and mp_foliage_limit_levels fill. */
static PyObject *new_foliage(mp_foliage *foliage, int32_t **levels, size_t count)
{
    const mp_array_kind kinds[] = {
        {NPY_INT32, MP_SHAPE1(count)},         {NPY_INT32, MP_SHAPE1(count)},
        {NPY_FLOAT64, MP_SHAPE3(count, 4, 4)}, {NPY_INT32, MP_SHAPE1(count)},
        {NPY_UINT8, MP_SHAPE1(count)},
    };
    void *data[MP_COUNT_OF(kinds)];
    PyObject *arrays = mp_py_new_arrays(data, kinds, MP_COUNT_OF(kinds));
    if (!arrays) {
        return NULL;
    }
    *levels = data[1];
    *foliage = (mp_foliage){
        .parents = data[0], .matrices = data[2], .runners_up = data[3], .detached = data[4]};
    return arrays;
}

typedef struct {
    const mp_mesh *mesh;
    mp_affine to_world;
    const mp_vec3 *cursor;
    Py_ssize_t most_levels;
} request;

static PyObject *rig_parts(PyObject *module, const mp_loose_parts *parts, const request *asked)
{
    if (parts->count > MP_PIVOT_MAX_PARTS) {
        mp_error error;
        mp_describe(&error,
                    "it has %zu loose parts, and a bake holds %d; connect small ones to their "
                    "twigs, or separate it into several plants",
                    parts->count, MP_PIVOT_MAX_PARTS);
        return mp_py_raise(module, MP_OUT_OF_RANGE, &error);
    }
    mp_foliage foliage;
    int32_t *levels;
    PyObject *arrays = new_foliage(&foliage, &levels, parts->count);
    if (!arrays) {
        return NULL;
    }
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_foliage_find(&foliage, parts, asked->mesh, &asked->to_world, asked->cursor);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(arrays);
        return mp_py_raise(module, status, NULL);
    }
    size_t lifted =
        mp_foliage_limit_levels(levels, foliage.parents, parts->count, (size_t)asked->most_levels);
    return Py_BuildValue("(NNNn)",
                         mp_py_copy(parts->faces, NPY_UINT32, MP_SHAPE1(asked->mesh->face_count)),
                         mp_py_copy(parts->starts, NPY_UINT32, MP_SHAPE1(parts->count + 1)), arrays,
                         (Py_ssize_t)lifted);
}

static PyObject *find_foliage(PyObject *module, PyObject *args)
{
    request asked;
    PyObject *point;
    if (!PyArg_ParseTuple(args, "O&O&On", as_triangulated_mesh, (void *)&asked.mesh,
                          mp_py_as_affine, &asked.to_world, &point, &asked.most_levels)) {
        return NULL;
    }
    asked.cursor =
        point == Py_None ? NULL : mp_py_array(point, "cursor", NPY_FLOAT64, MP_SHAPE1(3));
    if (point != Py_None && !asked.cursor) {
        return NULL;
    }
    if (asked.most_levels < 1) {
        PyErr_SetString(PyExc_ValueError, "most_levels must be at least 1");
        return NULL;
    }
    mp_loose_parts parts;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_loose_parts_find(&parts, asked.mesh);
    Py_END_ALLOW_THREADS
    PyObject *result =
        status == MP_OK ? rig_parts(module, &parts, &asked) : mp_py_raise(module, status, NULL);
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

PyMethodDef mp_foliage_methods[] = {
    {"find_foliage", find_foliage, METH_VARARGS,
     "find_foliage(mesh, to_world, cursor, most_levels, /)\n--\n\n"
     "The faces of all parts and where each starts; their parents, levels, matrices, runners-up "
     "and whether they are detached; and how many were lifted."},
    {"fit_pivot", fit_pivot, METH_VARARGS,
     "fit_pivot(mesh, to_world, parent, parent_to_world, /)\n--\n\n"
     "The world matrix of a part on that parent, or on the ground."},
    {0},
};
