#include "bindings/scene.h"

#include "base/number.h"
#include "scene/mesh_read.h"
#include "scene/morph.h"
#include "scene/scene.h"

#define INDEX_NAME "meshport.SceneIndex"

typedef struct {
    PyObject *arguments; /* keeps the mesh alive */
    mp_scene_mesh input;
    mp_scene_index index;
} indexed_mesh;

static void free_indexed_mesh(PyObject *capsule)
{
    indexed_mesh *indexed = PyCapsule_GetPointer(capsule, INDEX_NAME);
    mp_scene_index_free(&indexed->index);
    Py_XDECREF(indexed->arguments);
    free(indexed);
}

bool mp_py_read_scene_mesh(mp_scene_mesh *input, PyObject *args)
{
    int inside_out, green_inverted, sign_in_tangent, has_added_root;
    double *u = input->uv_transform[0];
    double *v = input->uv_transform[1];
    if (!PyArg_ParseTuple(args, "O&O&(dddddd)pppp", mp_py_as_mesh, &input->mesh, mp_py_as_affine,
                          &input->to_file, u, u + 1, u + 2, v, v + 1, v + 2, &inside_out,
                          &green_inverted, &sign_in_tangent, &has_added_root)) {
        return false;
    }
    input->inside_out = inside_out;
    input->green_inverted = green_inverted;
    input->sign_in_tangent = sign_in_tangent;
    input->first_bone_id = (uint32_t)has_added_root;
    return true;
}

static PyObject *scene_mesh_index(PyObject *module, PyObject *args)
{
    mp_scene_mesh input;
    if (!mp_py_read_scene_mesh(&input, args)) {
        return NULL;
    }
    void *memory;
    PyObject *capsule =
        mp_py_new_capsule(&memory, sizeof(indexed_mesh), INDEX_NAME, free_indexed_mesh);
    if (!capsule) {
        return NULL;
    }
    indexed_mesh *indexed = memory;
    *indexed = (indexed_mesh){.arguments = Py_NewRef(args), .input = input};
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_scene_index_mesh(&indexed->index, &input, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(capsule);
        return mp_py_raise(module, status, &error);
    }
    return mp_py_fields("{s:N,s:K}", "index", capsule, "line_count",
                        (unsigned long long)indexed->index.line_count);
}

static PyObject *scene_mesh_text(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    unsigned long long first, end;
    if (!PyArg_ParseTuple(args, "OKK", &capsule, &first, &end)) {
        return NULL;
    }
    const indexed_mesh *indexed = PyCapsule_GetPointer(capsule, INDEX_NAME);
    if (!indexed) {
        return NULL;
    }
    mp_buffer out = {0};
    Py_BEGIN_ALLOW_THREADS
    mp_scene_write_mesh(&out, &indexed->input, &indexed->index, first, end);
    Py_END_ALLOW_THREADS
    return mp_py_take_buffer(&out);
}

static const float *read_turns(PyObject *array, const indexed_mesh *indexed)
{
    size_t count = mp_mesh_domain_size(indexed->input.mesh, indexed->index.normals.domain);
    return mp_py_array(array, "normals", NPY_FLOAT32, MP_SHAPE2(count, 3));
}

/* It changes the index, so it keeps the GIL. */
static PyObject *scene_split_normals(PyObject *module, PyObject *args)
{
    PyObject *capsule, *normals;
    if (!PyArg_ParseTuple(args, "OO", &capsule, &normals)) {
        return NULL;
    }
    indexed_mesh *indexed = PyCapsule_GetPointer(capsule, INDEX_NAME);
    const float *turns = indexed ? read_turns(normals, indexed) : NULL;
    if (!turns) {
        return NULL;
    }
    mp_status status = mp_scene_split_normals(&indexed->index, &indexed->input, turns);
    return status == MP_OK ? PyLong_FromUnsignedLongLong(indexed->index.line_count)
                           : mp_py_raise(module, status, NULL);
}

static PyObject *scene_morph_text(PyObject *module, PyObject *args)
{
    PyObject *capsule, *positions, *normals;
    if (!PyArg_ParseTuple(args, "OOO", &capsule, &positions, &normals)) {
        return NULL;
    }
    const indexed_mesh *indexed = PyCapsule_GetPointer(capsule, INDEX_NAME);
    const float *turns = indexed ? read_turns(normals, indexed) : NULL;
    if (!turns) {
        return NULL;
    }
    mp_shape shape = MP_SHAPE2(indexed->input.mesh->vertex_count, 3);
    const float *moves = mp_py_array(positions, "positions", NPY_FLOAT32, shape);
    if (!moves) {
        return NULL;
    }
    mp_buffer out = {0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_scene_write_morph(&out, &indexed->input, &indexed->index, moves, turns);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        mp_buffer_free(&out);
        return mp_py_raise(module, status, NULL);
    }
    return mp_py_take_buffer(&out);
}

static PyObject *check_morph_text(PyObject *module, PyObject *args)
{
    mp_text text;
    Py_ssize_t positions, normals;
    if (!PyArg_ParseTuple(args, "O&nn", mp_py_as_text, &text, &positions, &normals)) {
        return NULL;
    }
    size_t count;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_morph_text_check(&count, text, (size_t)positions, (size_t)normals, &error);
    Py_END_ALLOW_THREADS
    return status == MP_OK ? PyLong_FromSize_t(count) : mp_py_raise(module, status, &error);
}

static PyObject *scene_frames_text(PyObject *module, PyObject *args)
{
    PyObject *poses, *parents, *name_tuple;
    if (!PyArg_ParseTuple(args, "OOO!", &poses, &parents, &PyTuple_Type, &name_tuple)) {
        return NULL;
    }
    mp_scene_clip clip = {.bone_count = (size_t)PyTuple_Size(name_tuple)};
    clip.parents = mp_py_array(parents, "parents", NPY_INT32, MP_SHAPE1(clip.bone_count));
    clip.poses = mp_py_array(poses, "poses", NPY_FLOAT64, MP_SHAPE3(MP_ANY, clip.bone_count, 16));
    if (!clip.poses) {
        return NULL;
    }
    clip.frame_count = mp_py_size(poses, 0);
    mp_text *names = mp_py_texts(name_tuple, clip.bone_count);
    if (!names) {
        return NULL;
    }
    clip.names = names;
    mp_buffer out = {0};
    mp_scene_clip_notes notes;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_scene_write_frames(&out, &notes, &clip);
    Py_END_ALLOW_THREADS
    free(names);
    if (status != MP_OK) {
        mp_buffer_free(&out);
        return mp_py_raise(module, status, NULL);
    }
    return mp_py_fields("{s:N,s:N,s:N}", "text", mp_py_take_buffer(&out), "scaled",
                        PyBool_FromLong(notes.scaled), "sheared", PyBool_FromLong(notes.sheared));
}

static PyObject *float_lines(PyObject *Py_UNUSED(module), PyObject *array)
{
    const float *values = mp_py_array(array, "rows", NPY_FLOAT32, MP_SHAPE2(MP_ANY, MP_ANY));
    if (!values) {
        return NULL;
    }
    size_t width = mp_py_size(array, 1);
    mp_buffer out = {0};
    for (size_t row = 0; row < mp_py_size(array, 0); row++) {
        char *at = mp_buffer_reserve(&out, (width + 1) * MP_NUMBER_ROOM);
        if (at) {
            at = mp_format_floats(at, values + row * width, width);
            *at++ = '\n';
            mp_buffer_commit(&out, at);
        }
    }
    return mp_py_take_buffer(&out);
}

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
    return mp_py_fields("{s:n,s:n,s:n,s:i,s:n,s:n}", "normals",
                        (Py_ssize_t)summary.counts[MP_LINE_NORMAL], "positions",
                        (Py_ssize_t)summary.counts[MP_LINE_POSITION], "triangles",
                        (Py_ssize_t)summary.counts[MP_LINE_TRIANGLE], "tangent_size",
                        summary.tangent_size, "bones_needed", (Py_ssize_t)summary.bones_needed,
                        "last_bone_line", (Py_ssize_t)summary.last_bone_line);
}

PyMethodDef mp_scene_methods[] = {
    {"scene_mesh_index", scene_mesh_index, METH_VARARGS,
     "scene_mesh_index(mesh, to_file, uv_transform, inside_out, green_inverted, sign_in_tangent, "
     "has_added_root, /)\n--\n\nNumbers a mesh's distinct values. Returns an IndexedMesh."},
    {"scene_mesh_text", scene_mesh_text, METH_VARARGS,
     "scene_mesh_text(index, first, end, /)\n--\n\nReturns lines first to end - 1 of the .mesh "
     "file."},
    {"scene_split_normals", scene_split_normals, METH_VARARGS,
     "scene_split_normals(index, normals, /)\n--\n\nSplits the normals that a morph's deltas turn "
     "apart. Returns the new number of lines."},
    {"scene_morph_text", scene_morph_text, METH_VARARGS,
     "scene_morph_text(index, positions, normals, /)\n--\n\nReturns the lines of a morph's "
     "deltas."},
    {"check_morph_text", check_morph_text, METH_VARARGS,
     "check_morph_text(data, positions, normals, /)\n--\n\n"
     "Checks the text of a .morph file. Returns its number of morphs."},
    {"scene_frames_text", scene_frames_text, METH_VARARGS,
     "scene_frames_text(poses, parents, names, /)\n--\n\n"
     "Writes the frames of an .anim file as JSON. Returns a FramesText."},
    {"float_lines", float_lines, METH_O,
     "float_lines(rows, /)\n--\n\nReturns a line for each row, with the shortest text of each "
     "float."},
    {"check_mesh_text", check_mesh_text, METH_O,
     "check_mesh_text(data, /)\n--\n\n"
     "Checks the text of a .mesh file. Returns its MeshSummary."},
    {0},
};
