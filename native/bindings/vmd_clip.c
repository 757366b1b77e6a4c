#include "bindings/vmd_builder.h"

#include "gamecube/vmd_animation.h"

static int as_look_kind(PyObject *name, void *kind)
{
    static const char *const names[MP_VMD_LOOK_COUNT] = {"tint",    "glow",    "uvs",
                                                         "texture", "visible", "constant"};
    for (mp_vmd_look_kind i = 0; PyUnicode_Check(name) && i < MP_VMD_LOOK_COUNT; i++) {
        if (PyUnicode_CompareWithASCIIString(name, names[i]) == 0) {
            *(mp_vmd_look_kind *)kind = i;
            return 1;
        }
    }
    PyErr_Format(PyExc_ValueError, "%R is no kind of look", name);
    return 0;
}

static PyObject *vmd_add_look(PyObject *module, PyObject *args)
{
    mp_vmd_builder *builder;
    mp_vmd_look look = {0};
    PyObject *values, *holds;
    if (!PyArg_ParseTuple(args, "O&O&IIOO", mp_py_as_vmd_builder, &builder, as_look_kind,
                          &look.kind, &look.owner, &look.map, &values, &holds)) {
        return NULL;
    }
    look.values =
        mp_py_array(values, "values", NPY_FLOAT64, MP_SHAPE2(MP_ANY, mp_vmd_look_width(look.kind)));
    if (!look.values) {
        return NULL;
    }
    look.frame_count = mp_py_size(values, 0) - 1;
    if (holds != Py_None) {
        look.holds = mp_py_array(holds, "holds", NPY_UINT8, MP_SHAPE1(look.frame_count));
        if (!look.holds) {
            return NULL;
        }
    }
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_add_look(builder, &look, &error);
    Py_END_ALLOW_THREADS
    return mp_py_result(Py_NewRef(Py_None), module, status, &error);
}

static bool read_job(mp_vmd_clip_job *job, mp_vmd_builder **builder, PyObject *args)
{
    PyObject *moved, *motions, *boxes;
    if (!PyArg_ParseTuple(args, "O&O&fOOOdd", mp_py_as_vmd_builder, builder, mp_py_as_text,
                          &job->name, &job->rate, &moved, &motions, &boxes, &job->size,
                          &job->share)) {
        return false;
    }
    job->moved = mp_py_array(moved, "moved", NPY_INT32, MP_SHAPE1(MP_ANY));
    job->moved_count = job->moved ? mp_py_size(moved, 0) : 0;
    const mp_shape matrices = {4, {MP_ANY, (npy_intp)job->moved_count, 4, 4}};
    job->motions = mp_py_array(motions, "motions", NPY_FLOAT64, matrices);
    job->boxes =
        mp_py_array(boxes, "boxes", NPY_FLOAT64, MP_SHAPE3(mp_vmd_node_count(*builder), 2, 3));
    job->frame_count = job->boxes ? mp_py_size(motions, 0) : 0;
    return job->boxes != NULL;
}

static PyObject *vmd_add_clip(PyObject *module, PyObject *args)
{
    mp_vmd_builder *builder;
    mp_vmd_clip_job job;
    if (!read_job(&job, &builder, args)) {
        return NULL;
    }
    mp_vmd_clip_result result;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_add_clip(builder, &result, &job, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    return mp_py_fields("{s:n,s:n,s:n,s:d,s:n,s:N}", "tracks", (Py_ssize_t)result.size.tracks,
                        "keys", (Py_ssize_t)result.size.keys, "size", (Py_ssize_t)result.size.bytes,
                        "worst_error", result.worst_error, "worst_node",
                        (Py_ssize_t)result.worst_node, "is_approximate",
                        PyBool_FromLong(result.is_approximate));
}

static PyObject *vmd_bone_boxes(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    mp_affine to_world;
    int count;
    if (!PyArg_ParseTuple(args, "O&O&i", mp_py_as_mesh, &mesh, mp_py_as_affine, &to_world,
                          &count)) {
        return NULL;
    }
    if (count < 0) {
        return mp_py_raise(module, MP_BAD_INDEX, NULL);
    }
    PyObject *boxes = mp_py_new_array(NPY_FLOAT64, MP_SHAPE3((size_t)count + 1, 2, 3));
    if (!boxes) {
        return NULL;
    }
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_bone_boxes(mp_py_data(boxes), (size_t)count, mesh, &to_world);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(boxes);
        return mp_py_raise(module, status, NULL);
    }
    return boxes;
}

PyMethodDef mp_vmd_clip_methods[] = {
    {"vmd_add_look", vmd_add_look, METH_VARARGS,
     "vmd_add_look(builder, kind, owner, map, values, holds, /)\n--\n\n"
     "Adds to the next clip a change of a material or of visibility. The first row is the rest."},
    {"vmd_add_clip", vmd_add_clip, METH_VARARGS,
     "vmd_add_clip(builder, name, rate, moved, motions, boxes, size, share, /)\n--\n\n"
     "Encodes sampled motion as a clip, with the looks that were added since the last one."},
    {"vmd_bone_boxes", vmd_bone_boxes, METH_VARARGS,
     "vmd_bone_boxes(mesh, to_world, bone_count, /)\n--\n\n"
     "Returns the bounds of the vertices that each bone moves, then of those that none moves."},
    {0},
};
