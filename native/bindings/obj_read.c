#include "bindings/bindings.h"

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

static PyObject *describe_file(PyObject *capsule, const mp_obj_file *file)
{
    PyObject *runs = mp_py_copy(
        file->runs.data, NPY_INT32,
        MP_SHAPE2(file->runs.size / sizeof(mp_obj_run), sizeof(mp_obj_run) / sizeof(int32_t)));
    PyObject *bounds = runs ? mp_py_copy(&file->bounds, NPY_FLOAT64, MP_SHAPE2(2, 3)) : NULL;
    PyObject *names = new_texts(&file->names);
    PyObject *libraries = new_texts(&file->libraries);
    return Py_BuildValue("(NNNNNnnn)", capsule, runs, bounds, names, libraries,
                         (Py_ssize_t)file->coincident_count, (Py_ssize_t)file->unknown_count,
                         (Py_ssize_t)file->first_unknown_line);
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
    mp_buffer *const buffers[] = {&part->positions,  &part->corner_vertices, &part->face_starts,
                                  &part->face_slots, &part->face_smoothing,  &part->loose_edges,
                                  &part->uvs,        &part->colors,          &part->normals};
    PyObject *arrays = PyTuple_New(MP_COUNT_OF(buffers));
    for (size_t i = 0; arrays && i < MP_COUNT_OF(buffers); i++) {
        PyObject *array = mp_py_take_buffer(buffers[i]);
        if (!array || PyTuple_SetItem(arrays, (Py_ssize_t)i, array) < 0) {
            Py_CLEAR(arrays);
        }
    }
    return Py_BuildValue("(NN)", arrays, PyBool_FromLong(part->smooth));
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
     "obj_parse(lines, /)\n--\n\n(chunk, whether it is sound). obj_join reports its fault."},
    {"obj_join", obj_join, METH_O,
     "obj_join(chunks, /)\n--\n\n"
     "(file, runs, bounds, names, libraries, coincident faces, unknown lines, the first of "
     "those)."},
    {"obj_gather", obj_gather, METH_VARARGS,
     "obj_gather(file, runs, slots, shift, drop_coincident, /)\n--\n\n"
     "(the bytes of each buffer of mp_obj_part, smooth)."},
    {0},
};
