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
            Py_BuildValue("(sny#)", mp_header_quirk_codes[note->quirk], (Py_ssize_t)note->line,
                          note->key.size ? note->key.data : "", (Py_ssize_t)note->key.size);
        if (!item || PyList_SetItem(notes, (Py_ssize_t)i, item) < 0) {
            Py_CLEAR(notes);
        }
    }
    return notes;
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
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    if (!header.found) {
        return Py_NewRef(Py_None);
    }
    PyObject *values = new_values(&header);
    PyObject *notes = values ? new_notes(&header) : NULL;
    if (!notes) {
        Py_XDECREF(values);
        return NULL;
    }
    return Py_BuildValue("(NNN)", values, notes, PyBool_FromLong(header.complete));
}

PyMethodDef mp_mcobj_header_methods[] = {
    {"parse_header", parse_header, METH_O,
     "parse_header(data, /)\n--\n\n"
     "(values by key, [(quirk, line, key)], whether it ended within the data), or None."},
    {0},
};
