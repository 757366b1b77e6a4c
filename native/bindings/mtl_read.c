#include "bindings/bindings.h"

#include "mcobj/mtl_read.h"

static PyObject *new_maps(const mp_mtl_material *material)
{
    PyObject *maps = PyTuple_New(MP_MAP_COUNT);
    for (int kind = 0; maps && kind < MP_MAP_COUNT; kind++) {
        const mp_mtl_map *map = &material->maps[kind];
        PyObject *item =
            map->path.size == 0
                ? Py_NewRef(Py_None)
                : Py_BuildValue("(y#(dd)(dd)N)", map->path.data, (Py_ssize_t)map->path.size,
                                map->offset[0], map->offset[1], map->scale[0], map->scale[1],
                                PyBool_FromLong(map->clamp));
        if (!item || PyTuple_SetItem(maps, kind, item) < 0) {
            Py_CLEAR(maps);
        }
    }
    return maps;
}

static PyObject *new_material(const mp_mtl_material *m)
{
    return Py_BuildValue(
        "(y#(ddd)(ddd){sdsdsdsdsdsdsdsdsdsdsdsd}N)", m->name.data, (Py_ssize_t)m->name.size,
        m->base_color[0], m->base_color[1], m->base_color[2], m->emission[0], m->emission[1],
        m->emission[2], "specular", m->specular, "roughness", m->roughness, "metallic", m->metallic,
        "ior", m->ior, "alpha", m->alpha, "transmission", m->transmission, "sheen", m->sheen,
        "coat", m->coat, "coat_roughness", m->coat_roughness, "anisotropy", m->anisotropy,
        "anisotropy_rotation", m->anisotropy_rotation, "normal_strength", m->normal_strength,
        new_maps(m));
}

static PyObject *parse_mtl(PyObject *module, PyObject *args)
{
    mp_mtl_reader reader = {0};
    Py_ssize_t most;
    if (!PyArg_ParseTuple(args, "O&n", mp_py_as_text, &reader.rest, &most)) {
        return NULL;
    }
    PyObject *materials = PyList_New(0);
    while (materials && PyList_Size(materials) < most) {
        mp_mtl_material material;
        mp_error error;
        bool found;
        mp_status status = mp_mtl_read(&reader, &material, &found, &error);
        if (status != MP_OK) {
            Py_DECREF(materials);
            return mp_py_raise(module, status, &error);
        }
        if (!found) {
            break;
        }
        PyObject *item = new_material(&material);
        if (!item || PyList_Append(materials, item) < 0) {
            Py_CLEAR(materials);
        }
        Py_XDECREF(item);
    }
    return materials;
}

PyMethodDef mp_mtl_read_methods[] = {
    {"parse_mtl", parse_mtl, METH_VARARGS,
     "parse_mtl(data, most, /)\n--\n\n"
     "The first `most` materials: (name, base colour, emission, numbers by input, maps)."},
    {0},
};
