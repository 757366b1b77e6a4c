#include "bindings/bindings.h"

#include "gamecube/vmd_clip.h"

static bool read_motion(mp_vmd_motion *m, PyObject *args)
{
    PyObject *moved, *motions, *absolute, *parents, *transforms, *boxes;
    if (!PyArg_ParseTuple(args, "OOOOOOd", &moved, &motions, &absolute, &parents, &transforms,
                          &boxes, &m->tolerance)) {
        return false;
    }
    m->moved = mp_py_array(moved, "moved", NPY_INT32, MP_SHAPE1(MP_ANY));
    m->parents = mp_py_array(parents, "parents", NPY_INT32, MP_SHAPE1(MP_ANY));
    if (!m->parents) {
        return false;
    }
    m->moved_count = mp_py_size(moved, 0);
    m->node_count = mp_py_size(parents, 0);
    const mp_shape matrices = {4, {MP_ANY, (npy_intp)m->moved_count, 4, 4}};
    m->motions = mp_py_array(motions, "motions", NPY_FLOAT64, matrices);
    m->absolute = mp_py_array(absolute, "absolute", NPY_UINT8, MP_SHAPE1(m->moved_count));
    m->transforms = mp_py_array(transforms, "transforms", NPY_FLOAT32,
                                MP_SHAPE2(m->node_count, MP_VMD_TRANSFORM));
    m->boxes = mp_py_array(boxes, "boxes", NPY_FLOAT64, MP_SHAPE3(m->node_count, 2, 3));
    m->frame_count = m->boxes ? mp_py_size(motions, 0) : 0;
    return m->boxes != NULL;
}

static PyObject *vmd_clip(PyObject *module, PyObject *args)
{
    mp_vmd_motion motion;
    if (!read_motion(&motion, args)) {
        return NULL;
    }
    mp_vmd_clip clip;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_encode_clip(&clip, &motion, &error);
    Py_END_ALLOW_THREADS
    PyObject *tracks =
        status == MP_OK ? mp_py_take_buffer(&clip.tracks) : mp_py_raise(module, status, &error);
    PyObject *keys = tracks ? mp_py_take_buffer(&clip.keys) : NULL;
    mp_buffer_free(&clip.tracks);
    mp_buffer_free(&clip.keys);
    return mp_py_fields("{s:N,s:N,s:n,s:d,s:n}", "tracks", tracks, "keys", keys, "key_count",
                        (Py_ssize_t)clip.key_count, "worst_error", clip.worst_error, "worst_node",
                        (Py_ssize_t)clip.worst_node);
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
    {"vmd_clip", vmd_clip, METH_VARARGS,
     "vmd_clip(moved, motions, absolute, parents, transforms, boxes, tolerance, /)\n--\n\n"
     "Encodes sampled motion as the tracks and keys of one clip."},
    {"vmd_bone_boxes", vmd_bone_boxes, METH_VARARGS,
     "vmd_bone_boxes(mesh, to_world, bone_count, /)\n--\n\n"
     "Returns the bounds of the vertices that each bone moves, then of those that none moves."},
    {0},
};
