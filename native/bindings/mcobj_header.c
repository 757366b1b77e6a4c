#include "bindings/bindings.h"

#include "mcobj/mcobj.h"

static PyObject *new_value(const mp_header_value *value, mp_header_type type)
{
    const double *n = value->numbers;
    switch (type) {
    case MP_VALUE_INTEGER:
        return PyLong_FromDouble(n[0]);
    case MP_VALUE_INTEGERS:
        return Py_BuildValue("(iii)", (int)n[0], (int)n[1], (int)n[2]);
    case MP_VALUE_REAL:
        return PyFloat_FromDouble(n[0]);
    case MP_VALUE_REALS:
        return Py_BuildValue("(ddd)", n[0], n[1], n[2]);
    case MP_VALUE_SWITCH:
        return PyBool_FromLong(n[0] != 0);
    default:
        return PyBytes_FromStringAndSize(value->text.data, (Py_ssize_t)value->text.size);
    }
}

static PyObject *new_values(const mp_header *header)
{
    PyObject *values = PyDict_New();
    for (int key = 0; values && key < MP_KEY_COUNT; key++) {
        if (header->values[key].line) {
            PyObject *value = new_value(&header->values[key], mp_header_keys[key].type);
            if (!value || PyDict_SetItemString(values, mp_header_keys[key].name, value) < 0) {
                Py_CLEAR(values);
            }
            Py_XDECREF(value);
        }
    }
    return values;
}

static PyObject *new_notes(const mp_header *header)
{
    PyObject *notes = PyList_New((Py_ssize_t)header->note_count);
    for (size_t i = 0; notes && i < header->note_count; i++) {
        const mp_header_note *note = &header->notes[i];
        PyObject *item =
            mp_py_fields("{s:s,s:n,s:y#}", "code", mp_header_quirk_codes[note->quirk], "line",
                         (Py_ssize_t)note->line, "key", note->key.size ? note->key.data : "",
                         (Py_ssize_t)note->key.size);
        if (!item || PyList_SetItem(notes, (Py_ssize_t)i, item) < 0) {
            Py_CLEAR(notes);
        }
    }
    return notes;
}

static PyObject *new_header(const mp_header *header)
{
    PyObject *values = new_values(header);
    PyObject *notes = values ? new_notes(header) : NULL;
    const mp_buffer *inside = &header->extras_inside, *after = &header->extras_after;
    return mp_py_fields("{s:N,s:N,s:y#,s:y#,s:N}", "values", values, "quirks", notes,
                        "extras_inside", inside->size ? inside->data : "", (Py_ssize_t)inside->size,
                        "extras_after", after->size ? after->data : "", (Py_ssize_t)after->size,
                        "complete", PyBool_FromLong(header->complete));
}

static PyObject *parse_header(PyObject *module, PyObject *bytes)
{
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    mp_header header;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_header_parse(&header, file, &error);
    Py_END_ALLOW_THREADS
    PyObject *result = status != MP_OK ? mp_py_raise(module, status, &error)
                       : header.found  ? new_header(&header)
                                       : Py_NewRef(Py_None);
    mp_header_free(&header);
    return result;
}

/* Reads one key's value from a dict. A text value is borrowed from its str. */
static bool read_value(mp_header_value *value, PyObject *values, const mp_header_key_info *key)
{
    PyObject *name = PyUnicode_FromString(key->name);
    if (!name) {
        return false;
    }
    PyObject *object = PyDict_GetItem(values, name);
    Py_DECREF(name);
    double *n = value->numbers;
    Py_ssize_t size = 0;
    if (!object) {
        PyErr_Format(PyExc_ValueError, "values lacks %s", key->name);
        return false;
    }
    switch (key->type) {
    case MP_VALUE_TEXT:
    case MP_VALUE_TEXTURE_TYPE:
        value->text.data = PyUnicode_AsUTF8AndSize(object, &size);
        value->text.size = (size_t)size;
        return value->text.data != NULL;
    case MP_VALUE_INTEGERS:
    case MP_VALUE_REALS:
        return PyArg_Parse(object, "(ddd)", n, n + 1, n + 2);
    default:
        return PyArg_Parse(object, "d", n);
    }
}

/* Writes what Python's repr does, except that it never writes "-0.0". */
static void write_real(mp_buffer *out, double value)
{
    char *text = PyOS_double_to_string(value == 0 ? 0 : value, 'r', 0, Py_DTSF_ADD_DOT_0, NULL);
    if (text) {
        mp_buffer_append_string(out, text);
        PyMem_Free(text);
    } else {
        out->out_of_memory = true;
    }
}

static PyObject *header_text(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *dict;
    mp_text extras;
    if (!PyArg_ParseTuple(args, "O!O&", &PyDict_Type, &dict, mp_py_as_text, &extras)) {
        return NULL;
    }
    mp_header_value values[MP_KEY_COUNT] = {0};
    for (int key = 0; key < MP_KEY_COUNT; key++) {
        if (!read_value(&values[key], dict, &mp_header_keys[key])) {
            return NULL;
        }
    }
    mp_buffer out = {0};
    mp_header_write(&out, values, extras, write_real);
    return mp_py_take_buffer(&out);
}

PyMethodDef mp_mcobj_header_methods[] = {
    {"parse_header", parse_header, METH_O,
     "parse_header(data, /)\n--\n\n"
     "Reads the header in the first bytes of an OBJ file. Returns None if there is none."},
    {"header_text", header_text, METH_VARARGS,
     "header_text(values, extras, /)\n--\n\n"
     "Writes a header from its twelve values. `extras` are lines that go before the end marker."},
    {0},
};
