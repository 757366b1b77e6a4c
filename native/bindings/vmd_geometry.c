#include "bindings/bindings.h"

#include "gamecube/vmd_write.h"

static PyObject *vmd_fit_transforms(PyObject *module, PyObject *args)
{
    PyObject *wanted, *parent_array;
    if (!PyArg_ParseTuple(args, "OO", &wanted, &parent_array) ||
        !mp_py_array(wanted, "worlds", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 4, 4))) {
        return NULL;
    }
    size_t count = mp_py_size(wanted, 0);
    const int32_t *parents = mp_py_array(parent_array, "parents", NPY_INT32, MP_SHAPE1(count));
    PyObject *worlds = parents ? PyArray_NewCopy((PyArrayObject *)wanted, NPY_CORDER) : NULL;
    PyObject *transforms =
        worlds ? mp_py_new_array(NPY_FLOAT32, MP_SHAPE2(count, MP_VMD_TRANSFORM)) : NULL;
    if (!transforms) {
        Py_XDECREF(worlds);
        return NULL;
    }
    mp_status status =
        mp_vmd_fit_transforms(mp_py_data(transforms), mp_py_data(worlds), parents, count);
    PyObject *result = Py_BuildValue("(NN)", transforms, worlds);
    if (status != MP_OK) {
        Py_XDECREF(result);
        return mp_py_raise(module, status, NULL);
    }
    return result;
}

static PyObject *vmd_envelopes(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    PyObject *bone_nodes;
    mp_vmd_binding binding;
    if (!PyArg_ParseTuple(args, "O&OII", mp_py_as_mesh, &mesh, &bone_nodes, &binding.armature_node,
                          &binding.steps)) {
        return NULL;
    }
    binding.bone_nodes = mp_py_array(bone_nodes, "bone_nodes", NPY_INT32, MP_SHAPE1(MP_ANY));
    PyObject *numbers =
        binding.bone_nodes ? mp_py_new_array(NPY_UINT32, MP_SHAPE1(mesh->vertex_count)) : NULL;
    if (!numbers) {
        return NULL;
    }
    binding.bone_count = mp_py_size(bone_nodes, 0);
    mp_buffer out = {0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_envelopes(&out, mp_py_data(numbers), mesh, &binding);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(numbers);
        mp_buffer_free(&out);
        return mp_py_raise(module, status, NULL);
    }
    return Py_BuildValue("(NN)", mp_py_take_buffer(&out), numbers);
}

static bool read_job(mp_vmd_mesh_job *job, PyObject *args)
{
    PyObject *formats, *envelopes;
    Py_ssize_t offset;
    if (!PyArg_ParseTuple(args, "O&O&O!On", mp_py_as_mesh, &job->mesh, mp_py_as_affine,
                          &job->to_file, &PyTuple_Type, &formats, &envelopes, &offset)) {
        return false;
    }
    job->data_offset = (size_t)offset;
    job->format_count = (size_t)PyTuple_Size(formats);
    if (job->format_count > MP_GX_MAX_ATTRIBUTES) {
        PyErr_SetString(PyExc_ValueError, "there are more formats than attributes");
        return false;
    }
    for (size_t i = 0; i < job->format_count; i++) {
        mp_gx_vertex_format *format = job->formats + i;
        if (!PyArg_Parse(PyTuple_GetItem(formats, (Py_ssize_t)i), "(iii)", &format->attribute,
                         &format->type, &format->fraction)) {
            return false;
        }
    }
    if (envelopes != Py_None) {
        job->envelopes =
            mp_py_array(envelopes, "envelopes", NPY_UINT16, MP_SHAPE1(job->mesh->vertex_count));
    }
    return !PyErr_Occurred();
}

static PyObject *vmd_mesh(PyObject *module, PyObject *args)
{
    mp_vmd_mesh_job job = {0};
    PyObject *errors =
        read_job(&job, args) ? mp_py_new_array(NPY_FLOAT64, MP_SHAPE1(job.format_count)) : NULL;
    if (!errors) {
        return NULL;
    }
    mp_vmd_mesh mesh;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_encode_mesh(&mesh, &job);
    Py_END_ALLOW_THREADS
    memcpy(mp_py_data(errors), mesh.worst_errors, job.format_count * sizeof(double));
    /* clang-format off */
    PyObject *result = status != MP_OK ? mp_py_raise(module, status, NULL) : mp_py_fields(
        "{s:y#,s:y#,s:(ffffff),s:O,s:{s:n,s:n,s:n,s:n,s:n}}",
        "record", mesh.record.data, mesh.record.size,
        "data", mesh.data.data ? mesh.data.data : "", mesh.data.size,
        "bounds", mesh.low[0], mesh.low[1], mesh.low[2], mesh.high[0], mesh.high[1], mesh.high[2],
        "worst_errors", errors,
        "counts",
            "triangles", mesh.triangles,
            "primitives", mesh.primitives,
            "vertices_sent", mesh.lists.vertices_sent,
            "batches", mesh.lists.batches,
            "matrix_loads", mesh.lists.matrix_loads);
    /* clang-format on */
    Py_DECREF(errors);
    mp_buffer_free(&mesh.record);
    mp_buffer_free(&mesh.data);
    return result;
}

PyMethodDef mp_vmd_geometry_methods[] = {
    {"vmd_fit_transforms", vmd_fit_transforms, METH_VARARGS,
     "vmd_fit_transforms(worlds, parents, /)\n--\n\n"
     "Returns each node's nearest translation, rotation and scale, and its resulting world "
     "matrix."},
    {"vmd_envelopes", vmd_envelopes, METH_VARARGS,
     "vmd_envelopes(mesh, bone_nodes, armature_node, steps, /)\n--\n\n"
     "Returns the distinct envelopes as the file holds them, and each vertex's envelope number."},
    {"vmd_mesh", vmd_mesh, METH_VARARGS,
     "vmd_mesh(mesh, to_file, formats, envelopes, data_offset, /)\n--\n\n"
     "Encodes one mesh as its record, vertex arrays and display lists."},
    {0},
};
