#include "bindings/bindings.h"

#include "scene/mesh_read.h"

static PyObject *check_mesh_text(PyObject *module, PyObject *bytes)
{
    mp_text text;
    if (!mp_py_as_text(bytes, &text)) {
        return NULL;
    }
    mp_mesh_summary summary;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_mesh_text_check(&summary, text, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    return Py_BuildValue("(nninn)", (Py_ssize_t)summary.counts[MP_LINE_POSITION],
                         (Py_ssize_t)summary.counts[MP_LINE_TRIANGLE], summary.tangent_size,
                         (Py_ssize_t)summary.bones_needed, (Py_ssize_t)summary.last_bone_line);
}

PyMethodDef mp_scene_read_methods[] = {
    {"check_mesh_text", check_mesh_text, METH_O,
     "check_mesh_text(data, /)\n--\n\n"
     "(positions, triangles, numbers in a tangent, highest bone ID + 1, the line of that ID)."},
    {0},
};
