#include "bindings/bindings.h"

#include "base/rig.h"

static bool read_groups(mp_vertex_groups *source, PyObject *args)
{
    PyObject *counts, *groups, *weights, *bones;
    if (!PyArg_ParseTuple(args, "OOOO", &counts, &groups, &weights, &bones)) {
        return false;
    }
    source->counts = mp_py_array(counts, "counts", NPY_INT32, MP_SHAPE1(MP_ANY));
    source->groups = mp_py_array(groups, "groups", NPY_INT32, MP_SHAPE1(MP_ANY));
    source->group_bones = mp_py_array(bones, "group_bones", NPY_INT32, MP_SHAPE1(MP_ANY));
    if (!source->group_bones) {
        return false;
    }
    source->vertex_count = mp_py_size(counts, 0);
    source->entry_count = mp_py_size(groups, 0);
    source->group_count = mp_py_size(bones, 0);
    source->weights = mp_py_array(weights, "weights", NPY_FLOAT32, MP_SHAPE1(source->entry_count));
    return source->weights != NULL;
}

static PyObject *reduce_weights(PyObject *module, PyObject *args)
{
    mp_vertex_groups source;
    if (!read_groups(&source, args)) {
        return NULL;
    }
    mp_shape shape = MP_SHAPE2(source.vertex_count, MP_INFLUENCES);
    PyObject *bones = mp_py_new_array(NPY_INT32, shape);
    PyObject *weights = bones ? mp_py_new_array(NPY_FLOAT32, shape) : NULL;
    if (!weights) {
        Py_XDECREF(bones);
        return NULL;
    }
    size_t cut;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_reduce_weights(mp_py_data(bones), mp_py_data(weights), &cut, &source, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(bones);
        Py_DECREF(weights);
        return mp_py_raise(module, status, &error);
    }
    return mp_py_fields("{s:N,s:N,s:n}", "bones", bones, "weights", weights, "cut_count",
                        (Py_ssize_t)cut);
}

PyMethodDef mp_rig_methods[] = {
    {"reduce_weights", reduce_weights, METH_VARARGS,
     "reduce_weights(counts, groups, weights, group_bones, /)\n--\n\n"
     "Keeps the four largest weights of each vertex."},
    {0},
};
