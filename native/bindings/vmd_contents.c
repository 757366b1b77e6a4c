#include "bindings/bindings.h"

#include "gamecube/preview.h"
#include "gamecube/vmd_contents.h"

/* Checks a file, and returns what `ask` says of it. */
static PyObject *with_model(PyObject *module, mp_text file, PyObject *question,
                            PyObject *(*ask)(const vmd_model *, PyObject *))
{
    mp_loaded_vmd loaded;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_load_vmd(&loaded, file, &error);
    Py_END_ALLOW_THREADS
    PyObject *result =
        status == MP_OK ? ask(&loaded.model, question) : mp_py_raise(module, status, &error);
    free(loaded.allocation);
    return result;
}

static PyObject *working_memory(const vmd_model *model, PyObject *unused)
{
    (void)unused;
    return PyLong_FromSize_t(vmd_memory_size(model));
}

static PyObject *vmd_working_memory(PyObject *module, PyObject *array)
{
    const char *file = mp_py_array(array, "file", NPY_UINT8, MP_SHAPE1(MP_ANY));
    return file ? with_model(module, (mp_text){file, mp_py_size(array, 0)}, NULL, working_memory)
                : NULL;
}

static PyObject *find_textures(const vmd_model *model, PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    mp_text *files = mp_py_texts(tuple, (size_t)count);
    PyObject *list = files ? PyList_New(count) : NULL;
    for (Py_ssize_t i = 0; list && i < count; i++) {
        uint32_t found = mp_vmd_find_bti(model, files[i]);
        PyObject *entry = found == VMD_NONE ? Py_NewRef(Py_None) : PyLong_FromUnsignedLong(found);
        if (!entry || PyList_SetItem(list, i, entry) < 0) {
            Py_CLEAR(list);
        }
    }
    free(files);
    return list;
}

static PyObject *vmd_find_textures(PyObject *module, PyObject *args)
{
    mp_text file;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O!", mp_py_as_text, &file, &PyTuple_Type, &tuple)) {
        return NULL;
    }
    return with_model(module, file, tuple, find_textures);
}

PyMethodDef mp_vmd_contents_methods[] = {
    {"vmd_working_memory", vmd_working_memory, METH_O,
     "vmd_working_memory(file, /)\n--\n\n"
     "Checks a VMD file with the loader. Returns the bytes that one instance needs."},
    {"vmd_find_textures", vmd_find_textures, METH_VARARGS,
     "vmd_find_textures(file, btis, /)\n--\n\n"
     "Returns for each BTI file the number of the VMD file's equal texture, or None."},
    {0},
};
