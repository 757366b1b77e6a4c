#include "bindings/bindings.h"

#include <string.h>

#include "mcobj/obj_read.h"

#define CHUNK_NAME "meshport.ObjChunk"
#define FILE_NAME "meshport.ObjHandle"

typedef struct {
    mp_obj_file file;
    PyObject *chunks; /* keeps alive what the file borrows */
} held_file;

static void free_chunk(PyObject *capsule)
{
    mp_obj_chunk *chunk = PyCapsule_GetPointer(capsule, CHUNK_NAME);
    mp_obj_chunk_free(chunk);
    free(chunk);
}

static void free_file(PyObject *capsule)
{
    held_file *held = PyCapsule_GetPointer(capsule, FILE_NAME);
    mp_obj_file_free(&held->file);
    Py_XDECREF(held->chunks);
    free(held);
}

static PyObject *obj_parse(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    mp_text text;
    void *memory;
    PyObject *capsule =
        mp_py_as_text(bytes, &text)
            ? mp_py_new_capsule(&memory, sizeof(mp_obj_chunk), CHUNK_NAME, free_chunk)
            : NULL;
    if (!capsule) {
        return NULL;
    }
    mp_obj_chunk *chunk = memory;
    Py_BEGIN_ALLOW_THREADS
    mp_obj_parse(chunk, text);
    Py_END_ALLOW_THREADS
    if (chunk->status == MP_OUT_OF_MEMORY) {
        Py_DECREF(capsule);
        return PyErr_NoMemory();
    }
    return Py_BuildValue("(NN)", capsule, PyBool_FromLong(chunk->status == MP_OK));
}

static PyObject *new_texts(const mp_buffer *buffer)
{
    const mp_text *texts = (const void *)buffer->data;
    Py_ssize_t count = (Py_ssize_t)(buffer->size / sizeof *texts);
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *item = PyBytes_FromStringAndSize(texts[i].data, (Py_ssize_t)texts[i].size);
        if (!item || PyList_SetItem(list, i, item) < 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

/* Copies one int32 field of every run into an array. `offset` is the field's offsetof. */
static PyObject *new_run_column(const mp_obj_file *file, size_t offset)
{
    size_t count = file->runs.size / sizeof(mp_obj_run);
    PyObject *column = PyErr_Occurred() ? NULL : mp_py_new_array(NPY_INT32, MP_SHAPE1(count));
    for (size_t i = 0; column && i < count; i++) {
        memcpy((int32_t *)mp_py_data(column) + i, file->runs.data + i * sizeof(mp_obj_run) + offset,
               sizeof(int32_t));
    }
    return column;
}

static PyObject *new_flaws(const mp_obj_flaws *flaws)
{
    return PyErr_Occurred() ? NULL
                            : mp_py_fields("{s:n,s:n,s:s,s:y}", "count", (Py_ssize_t)flaws->count,
                                           "line", (Py_ssize_t)flaws->line, "code",
                                           flaws->status == MP_BAD_INDEX ? "BAD_INDEX" : "BAD_FILE",
                                           "example", flaws->example.message);
}

static PyObject *describe_file(PyObject *capsule, const mp_obj_file *file)
{
    PyObject *bounds = mp_py_copy(&file->bounds, NPY_FLOAT64, MP_SHAPE2(2, 3));
    return mp_py_fields(
        "{s:N,s:N,s:N,s:N,s:N,s:N,s:N,s:N,s:n,s:n,s:n,s:N,s:N,s:d}", "handle", capsule, "bounds",
        bounds, "names", new_texts(&file->names), "libraries", new_texts(&file->libraries),
        "run_objects", new_run_column(file, offsetof(mp_obj_run, object)), "run_object_names",
        new_run_column(file, offsetof(mp_obj_run, object_name)), "run_groups",
        new_run_column(file, offsetof(mp_obj_run, group)), "run_materials",
        new_run_column(file, offsetof(mp_obj_run, material)), "coincident_faces",
        (Py_ssize_t)file->coincident_count, "unknown_lines", (Py_ssize_t)file->unknown_count,
        "first_unknown_line", (Py_ssize_t)file->first_unknown_line, "shape_flaws",
        new_flaws(file->flaws + MP_OBJ_SHAPE_FLAW), "surface_flaws",
        new_flaws(file->flaws + MP_OBJ_SURFACE_FLAW), "block_share", mp_obj_block_share(file));
}

static PyObject *obj_join(PyObject *module, PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0) {
        PyErr_SetString(PyExc_TypeError, "chunks must be a tuple");
        return NULL;
    }
    const mp_obj_chunk **chunks = (const mp_obj_chunk **)mp_allocate((size_t)count, sizeof(void *));
    if (!chunks) {
        return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        chunks[i] = PyCapsule_GetPointer(PyTuple_GetItem(tuple, i), CHUNK_NAME);
    }
    void *memory;
    PyObject *capsule = PyErr_Occurred()
                            ? NULL
                            : mp_py_new_capsule(&memory, sizeof(held_file), FILE_NAME, free_file);
    if (!capsule) {
        free((void *)chunks);
        return NULL;
    }
    held_file *held = memory;
    held->chunks = Py_NewRef(tuple);
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_obj_join(&held->file, chunks, (size_t)count, &error);
    Py_END_ALLOW_THREADS
    free((void *)chunks);
    if (status != MP_OK) {
        Py_DECREF(capsule);
        return mp_py_raise(module, status, &error);
    }
    return describe_file(capsule, &held->file);
}

static PyObject *take_part(mp_obj_part *part)
{
    const struct {
        const char *name;
        mp_buffer *buffer;
    } fields[] = {
        {"positions", &part->positions},
        {"corner_vertices", &part->corner_vertices},
        {"face_starts", &part->face_starts},
        {"face_slots", &part->face_slots},
        {"face_smoothing", &part->face_smoothing},
        {"loose_edges", &part->loose_edges},
        {"uvs", &part->uvs},
        {"colors", &part->colors},
        {"normals", &part->normals},
    };
    PyObject *result = mp_py_fields("{s:N}", "smooth", PyBool_FromLong(part->smooth));
    for (size_t i = 0; result && i < MP_COUNT_OF(fields); i++) {
        PyObject *array = mp_py_take_buffer(fields[i].buffer);
        if (!array || PyObject_SetAttrString(result, fields[i].name, array) < 0) {
            Py_CLEAR(result);
        }
        Py_XDECREF(array);
    }
    return result;
}

static PyObject *obj_gather(PyObject *module, PyObject *args)
{
    PyObject *capsule, *runs, *slots;
    mp_obj_request request;
    int drop;
    if (!PyArg_ParseTuple(args, "OOO(ddd)p", &capsule, &runs, &slots, request.shift,
                          request.shift + 1, request.shift + 2, &drop)) {
        return NULL;
    }
    const held_file *held = PyCapsule_GetPointer(capsule, FILE_NAME);
    request.runs = mp_py_array(runs, "runs", NPY_UINT32, MP_SHAPE1(MP_ANY));
    request.run_count = request.runs ? mp_py_size(runs, 0) : 0;
    request.slots = mp_py_array(slots, "slots", NPY_INT32, MP_SHAPE1(request.run_count));
    request.drop_coincident = drop;
    if (!request.slots) {
        return NULL;
    }
    mp_obj_part part;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_obj_gather(&part, &held->file, &request);
    Py_END_ALLOW_THREADS
    PyObject *result = status == MP_OK ? take_part(&part) : mp_py_raise(module, status, NULL);
    mp_obj_part_free(&part);
    return result;
}

PyMethodDef mp_obj_read_methods[] = {
    {"obj_parse", obj_parse, METH_O,
     "obj_parse(lines, /)\n--\n\n"
     "Parses whole lines. Returns the chunk, and whether it is valid. obj_join raises its error."},
    {"obj_join", obj_join, METH_O,
     "obj_join(chunks, /)\n--\n\n"
     "Joins parsed chunks into a file, and sorts its faces into runs."},
    {"obj_gather", obj_gather, METH_VARARGS,
     "obj_gather(file, runs, slots, shift, drop_coincident, /)\n--\n\n"
     "Collects some of a file's runs into the arrays of one mesh. No runs give every vertex."},
    {0},
};
