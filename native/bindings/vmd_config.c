#include "bindings/bindings.h"

#include "gamecube/config.h"

static PyObject *new_fraction(int bits)
{
    return bits == MP_GX_NO_FRACTION ? Py_NewRef(Py_None) : PyLong_FromLong(bits);
}

static PyObject *parse_gx_config(PyObject *module, PyObject *bytes)
{
    mp_text text;
    if (!mp_py_as_text(bytes, &text)) {
        return NULL;
    }
    mp_gx_stated_format formats[MP_GX_CONFIG_ATTRIBUTES];
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_gx_config_parse(formats, text, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    PyObject *stated = PyDict_New();
    for (size_t i = 0; stated && i < MP_GX_CONFIG_ATTRIBUTES; i++) {
        const mp_gx_stated_format *format = formats + i;
        if (format->line) {
            PyObject *value =
                mp_py_fields("{s:n,s:s,s:N,s:N}", "line", (Py_ssize_t)format->line, "type",
                             format->type, "fraction", new_fraction(format->fraction),
                             "forced_fraction", new_fraction(format->forced_fraction));
            if (!value || PyDict_SetItemString(stated, mp_gx_config_attributes[i], value) < 0) {
                Py_CLEAR(stated);
            }
            Py_XDECREF(value);
        }
    }
    return stated;
}

PyMethodDef mp_vmd_config_methods[] = {
    {"parse_gx_config", parse_gx_config, METH_O,
     "parse_gx_config(text, /)\n--\n\n"
     "Parses config.txt. Returns a ConfigLine for each attribute that it names."},
    {0},
};
