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
            PyObject *value = Py_BuildValue("(nsNN)", (Py_ssize_t)format->line, format->type,
                                            new_fraction(format->fraction),
                                            new_fraction(format->forced_fraction));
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
     "By attribute: (line, type, fraction, the fraction forced in place of a stated one)."},
    {0},
};
