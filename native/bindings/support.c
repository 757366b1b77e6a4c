#include "bindings/bindings.h"

#include <stdarg.h>
#include <string.h>

PyObject *mp_py_raise(PyObject *module, mp_status status, const mp_error *error)
{
    if (status == MP_OUT_OF_MEMORY) {
        return PyErr_NoMemory();
    }
    const mp_module_state *state = PyModule_GetState(module);
    const char *code = mp_status_code(status);
    const char *message = error ? error->message : code;
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
    PyObject *arguments = text ? Py_BuildValue("(sN)", code, text) : NULL;
    if (arguments) {
        PyErr_SetObject(state->fault, arguments);
        Py_DECREF(arguments);
    }
    return NULL;
}

PyObject *mp_py_result(PyObject *result, PyObject *module, mp_status status, const mp_error *error)
{
    if (status == MP_OK) {
        return result;
    }
    Py_DECREF(result);
    return mp_py_raise(module, status, error);
}

PyObject *mp_py_new_capsule(void **memory, size_t size, const char *name,
                            PyCapsule_Destructor destructor)
{
    *memory = mp_allocate_zeroed(1, size);
    PyObject *capsule = *memory ? PyCapsule_New(*memory, name, destructor) : PyErr_NoMemory();
    if (!capsule) {
        free(*memory);
    }
    return capsule;
}

PyObject *mp_py_fields(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyObject *fields = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *types = fields ? PyImport_ImportModule("types") : NULL;
    PyObject *result = types ? PyObject_CallMethod(types, "SimpleNamespace", NULL) : NULL;
    if (result && PyObject_GenericSetDict(result, fields, NULL) < 0) {
        Py_CLEAR(result);
    }
    Py_XDECREF(types);
    Py_XDECREF(fields);
    return result;
}

static bool has_shape(PyArrayObject *array, mp_shape shape)
{
    if (PyArray_NDIM(array) != shape.rank) {
        return false;
    }
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.sizes[axis] != MP_ANY && shape.sizes[axis] != PyArray_DIM(array, axis)) {
            return false;
        }
    }
    return true;
}

static bool has_type(PyArrayObject *array, int type)
{
    /* On Windows, int and long are two names for int32. */
    return PyArray_TYPE(array) == type || PyArray_EquivTypenums(PyArray_TYPE(array), type);
}

const void *mp_py_array(PyObject *object, const char *name, int type, mp_shape shape)
{
    PyArrayObject *array = (PyArrayObject *)object;
    if (PyErr_Occurred()) {
        return NULL;
    }
    if (!PyArray_Check(object) || !has_type(array, type) || !PyArray_ISCARRAY_RO(array)) {
        PyObject *expected = (PyObject *)PyArray_DescrFromType(type);
        if (expected) {
            PyErr_Format(PyExc_TypeError, "%s must be a contiguous array of %S", name, expected);
            Py_DECREF(expected);
        }
        return NULL;
    }
    if (!has_shape(array, shape)) {
        PyObject *expected = PyArray_IntTupleFromIntp(shape.rank, shape.sizes);
        if (expected) {
            PyErr_Format(PyExc_ValueError, "%s must have the shape %S", name, expected);
            Py_DECREF(expected);
        }
        return NULL;
    }
    return PyArray_DATA(array);
}

PyObject *mp_py_new_array(int type, mp_shape shape)
{
    return PyArray_SimpleNew(shape.rank, shape.sizes, type);
}

PyObject *mp_py_array_fields(void **data, const mp_array_field *fields, size_t count)
{
    PyObject *result = mp_py_fields("{}");
    for (size_t i = 0; result && i < count; i++) {
        PyObject *array = mp_py_new_array(fields[i].type, fields[i].shape);
        data[i] = array ? mp_py_data(array) : NULL;
        if (!array || PyObject_SetAttrString(result, fields[i].name, array) < 0) {
            Py_CLEAR(result);
        }
        Py_XDECREF(array);
    }
    return result;
}

PyObject *mp_py_copy(const void *data, int type, mp_shape shape)
{
    PyObject *array = mp_py_new_array(type, shape);
    if (array && data) {
        memcpy(mp_py_data(array), data, (size_t)PyArray_NBYTES((PyArrayObject *)array));
    }
    return array;
}

PyObject *mp_py_shorten(PyObject *array, size_t count)
{
    PyArrayObject *whole = (PyArrayObject *)array;
    PyObject *part = mp_py_new_array(PyArray_TYPE(whole), MP_SHAPE1(count));
    if (part && count) {
        memcpy(mp_py_data(part), PyArray_DATA(whole), count * (size_t)PyArray_STRIDE(whole, 0));
    }
    Py_DECREF(array);
    return part;
}

static void free_buffer_memory(PyObject *capsule)
{
    free(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *mp_py_take_buffer(mp_buffer *buffer)
{
    if (!mp_buffer_reserve(buffer, 0)) {
        mp_buffer_free(buffer);
        return PyErr_NoMemory();
    }
    PyObject *owner = PyCapsule_New(buffer->data, NULL, free_buffer_memory);
    if (!owner) {
        mp_buffer_free(buffer);
        return NULL;
    }
    npy_intp size = (npy_intp)buffer->size;
    PyObject *array = PyArray_New(&PyArray_Type, 1, &size, NPY_UINT8, NULL, buffer->data, 0,
                                  NPY_ARRAY_CARRAY_RO, NULL);
    *buffer = (mp_buffer){0};
    if (!array) {
        Py_DECREF(owner);
        return NULL;
    }
    if (PyArray_SetBaseObject((PyArrayObject *)array, owner) < 0) {
        Py_CLEAR(array);
    }
    return array;
}

int mp_py_as_text(PyObject *bytes, void *text)
{
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &data, &size) < 0) {
        return 0;
    }
    *(mp_text *)text = (mp_text){data, (size_t)size};
    return 1;
}

int mp_py_as_affine(PyObject *matrix, void *affine)
{
    const double *values = mp_py_array(matrix, "matrix", NPY_FLOAT64, MP_SHAPE2(4, 4));
    if (values) {
        memcpy(affine, values, sizeof(mp_affine));
    }
    return values != NULL;
}

mp_text *mp_py_texts(PyObject *tuple, size_t count)
{
    mp_text *texts = mp_allocate(count, sizeof *texts);
    if (!texts) {
        PyErr_NoMemory();
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        if (!item || !mp_py_as_text(item, texts + i)) {
            free(texts);
            return NULL;
        }
    }
    return texts;
}
