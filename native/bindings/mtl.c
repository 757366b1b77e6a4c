#include "bindings/bindings.h"

#include "mcobj/mtl_read.h"

static int as_map(PyObject *tuple, void *pointer)
{
    mp_mtl_map *map = pointer;
    int clamp = 0;
    if (tuple != Py_None &&
        !PyArg_Parse(tuple, "(O&(dd)(dd)p)", mp_py_as_text, &map->path, map->offset,
                     map->offset + 1, map->scale, map->scale + 1, &clamp)) {
        return 0;
    }
    map->clamp = clamp;
    return 1;
}

static PyObject *mtl_text(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords)
{
    static char *names[] = {"name",
                            "base_color",
                            "emission",
                            "specular",
                            "roughness",
                            "metallic",
                            "ior",
                            "alpha",
                            "transmission",
                            "sheen",
                            "coat",
                            "coat_roughness",
                            "anisotropy",
                            "anisotropy_rotation",
                            "normal_strength",
                            "maps",
                            "pbr_extensions",
                            NULL};
    mp_mtl_material m = {0};
    PyObject *maps;
    int pbr_extensions;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "O&(ddd)(ddd)ddddddddddddO!p", names, mp_py_as_text, &m.name,
            m.base_color, m.base_color + 1, m.base_color + 2, m.emission, m.emission + 1,
            m.emission + 2, &m.specular, &m.roughness, &m.metallic, &m.ior, &m.alpha,
            &m.transmission, &m.sheen, &m.coat, &m.coat_roughness, &m.anisotropy,
            &m.anisotropy_rotation, &m.normal_strength, &PyDict_Type, &maps, &pbr_extensions)) {
        return NULL;
    }
    for (int kind = 0; kind < MP_MAP_COUNT; kind++) {
        /* PyDict_GetItemString would hide a MemoryError, and the map would be lost. */
        PyObject *name = PyUnicode_FromString(mp_mtl_map_names[kind]);
        if (!name) {
            return NULL;
        }
        PyObject *map = PyDict_GetItem(maps, name);
        Py_DECREF(name);
        if (map && !as_map(map, &m.maps[kind])) {
            return NULL;
        }
    }
    mp_buffer out = {0};
    mp_mtl_write(&out, &m, pbr_extensions);
    return mp_py_take_buffer(&out);
}

static PyObject *new_maps(const mp_mtl_material *material)
{
    PyObject *maps = PyDict_New();
    for (int kind = 0; maps && kind < MP_MAP_COUNT; kind++) {
        const mp_mtl_map *map = &material->maps[kind];
        if (map->path.size == 0) {
            continue;
        }
        PyObject *item = mp_py_fields(
            "{s:y#,s:(dd),s:(dd),s:N,s:N}", "path", map->path.data, (Py_ssize_t)map->path.size,
            "offset", map->offset[0], map->offset[1], "scale", map->scale[0], map->scale[1],
            "clamp", PyBool_FromLong(map->clamp), "is_exponent", PyBool_FromLong(map->is_exponent));
        if (!item || PyDict_SetItemString(maps, mp_mtl_map_names[kind], item) < 0) {
            Py_CLEAR(maps);
        }
        Py_XDECREF(item);
    }
    return maps;
}

static PyObject *new_material(const mp_mtl_material *m)
{
    return mp_py_fields(
        "{s:y#,s:(ddd),s:(ddd),s:{sdsdsdsdsdsdsdsdsdsdsdsd},s:N}", "name", m->name.data,
        (Py_ssize_t)m->name.size, "base_color", m->base_color[0], m->base_color[1],
        m->base_color[2], "emission", m->emission[0], m->emission[1], m->emission[2], "numbers",
        "specular", m->specular, "roughness", m->roughness, "metallic", m->metallic, "ior", m->ior,
        "alpha", m->alpha, "transmission", m->transmission, "sheen", m->sheen, "coat", m->coat,
        "coat_roughness", m->coat_roughness, "anisotropy", m->anisotropy, "anisotropy_rotation",
        m->anisotropy_rotation, "normal_strength", m->normal_strength, "maps", new_maps(m));
}

static PyObject *parse_mtl(PyObject *module, PyObject *args)
{
    mp_mtl_reader reader = {0};
    Py_ssize_t max_count;
    if (!PyArg_ParseTuple(args, "O&n", mp_py_as_text, &reader.rest, &max_count)) {
        return NULL;
    }
    PyObject *materials = PyList_New(0);
    while (materials && PyList_Size(materials) < max_count) {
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

PyMethodDef mp_mtl_methods[] = {
    {"mtl_text", (PyCFunction)(void (*)(void))mtl_text, METH_VARARGS | METH_KEYWORDS,
     "mtl_text(name, base_color, emission, specular, roughness, metallic, ior, alpha, "
     "transmission, sheen, coat, coat_roughness, anisotropy, anisotropy_rotation, "
     "normal_strength, maps, pbr_extensions)\n--\n\n"
     "Writes one material of an MTL file. `maps` is keyed by the name of the input."},
    {"parse_mtl", parse_mtl, METH_VARARGS,
     "parse_mtl(data, max_count, /)\n--\n\n"
     "Reads the first `max_count` materials of an MTL file."},
    {0},
};
