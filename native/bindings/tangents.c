#include "bindings/bindings.h"

#include "base/tangents.h"

#define PLAN_NAME "meshport.TangentPlan"

typedef struct {
    PyObject *handle; /* keeps the mesh alive */
    PyObject *tangents;
    mp_tangent_plan plan;
} planned_mesh;

static void free_planned_mesh(PyObject *capsule)
{
    planned_mesh *planned = PyCapsule_GetPointer(capsule, PLAN_NAME);
    mp_tangents_free(&planned->plan);
    Py_XDECREF(planned->handle);
    Py_XDECREF(planned->tangents);
    free(planned);
}

static PyObject *plan_tangents(PyObject *module, PyObject *handle)
{
    const mp_mesh *mesh;
    if (!mp_py_as_mesh(handle, (void *)&mesh)) {
        return NULL;
    }
    void *memory;
    PyObject *capsule =
        mp_py_new_capsule(&memory, sizeof(planned_mesh), PLAN_NAME, free_planned_mesh);
    if (!capsule) {
        return NULL;
    }
    planned_mesh *planned = memory;
    planned->handle = Py_NewRef(handle);
    planned->tangents = PyArray_ZEROS(2, MP_SHAPE2(mesh->corner_count, 4).sizes, NPY_FLOAT32, 0);
    if (!planned->tangents) {
        Py_DECREF(capsule);
        return NULL;
    }
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_tangents_plan(&planned->plan, mesh, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(capsule);
        return mp_py_raise(module, status, &error);
    }
    return mp_py_fields("{s:N,s:n,s:O}", "plan", capsule, "fan_count",
                        (Py_ssize_t)planned->plan.fan_count, "tangents", planned->tangents);
}

static PyObject *fill_tangents(PyObject *module, PyObject *args)
{
    PyObject *capsule;
    Py_ssize_t first, end;
    if (!PyArg_ParseTuple(args, "Onn", &capsule, &first, &end)) {
        return NULL;
    }
    const planned_mesh *planned = PyCapsule_GetPointer(capsule, PLAN_NAME);
    if (!planned) {
        return NULL;
    }
    float *tangents = mp_py_data(planned->tangents);
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_tangents_fill(tangents, &planned->plan, (size_t)first, (size_t)end);
    Py_END_ALLOW_THREADS
    return mp_py_result(Py_NewRef(Py_None), module, status, NULL);
}

PyMethodDef mp_tangents_methods[] = {
    {"plan_tangents", plan_tangents, METH_O,
     "plan_tangents(mesh, /)\n--\n\nSorts a mesh's corners into fans. Returns a PlannedTangents."},
    {"fill_tangents", fill_tangents, METH_VARARGS,
     "fill_tangents(plan, first, end, /)\n--\n\nComputes the tangents at fans first to end - 1."},
    {0},
};
