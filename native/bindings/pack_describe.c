/* Opens a scene pack with the loader, and says what is in it. */
#include "bindings/bindings.h"

#include "runtime/scenepack.h"

/* Many records may name one long text, so only its start is taken. */
enum { LONGEST_NAME = 256 };

static PyObject *name_of(const scenepack *pack, uint32_t name)
{
    Py_ssize_t size = 0;
    while (size < LONGEST_NAME && pack->strings[name + size]) {
        size++;
    }
    return PyBytes_FromStringAndSize(pack->strings + name, size);
}

static PyObject *describe_node(const scenepack *pack, uint32_t index)
{
    const scenepack_node *node = &pack->nodes[index];
    const scenepack_content *content = &pack->contents[node->content];
    long long parent = node->parent == SCENEPACK_NONE ? -1 : (long long)node->parent;
    return Py_BuildValue("NLIINN", name_of(pack, node->name), parent, content->flags,
                         content->part_count, PyBool_FromLong(content->light != SCENEPACK_NONE),
                         PyBool_FromLong(content->camera != SCENEPACK_NONE));
}

static PyObject *describe_texture(const scenepack *pack, uint32_t index)
{
    const scenepack_texture *texture = &pack->textures[index];
    return Py_BuildValue("NIIII", name_of(pack, texture->name), texture->format, texture->width,
                         texture->height, texture->level_count);
}

static PyObject *describe_clip(const scenepack *pack, uint32_t index)
{
    const scenepack_clip *clip = &pack->clips[index];
    return Py_BuildValue("NdI", name_of(pack, clip->name), (double)clip->duration,
                         clip->track_count);
}

static PyObject *describe_all(const scenepack *pack, int section,
                              PyObject *(*describe)(const scenepack *, uint32_t))
{
    PyObject *list = PyList_New(pack->counts[section]);
    for (uint32_t i = 0; list && i < pack->counts[section]; i++) {
        PyObject *item = describe(pack, i);
        if (!item || PyList_SetItem(list, i, item) < 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *count_records(const scenepack *pack)
{
    const uint32_t *counts = pack->counts;
    unsigned long long vertices = 0, triangles = 0;
    for (uint32_t i = 0; i < counts[SCENEPACK_MESHES]; i++) {
        vertices += pack->meshes[i].vertex_count;
        triangles += pack->meshes[i].index_count / 3;
    }
    return Py_BuildValue("{s:I,s:I,s:I,s:I,s:I,s:I,s:I,s:I,s:I,s:K,s:K}", "nodes",
                         counts[SCENEPACK_NODES], "meshes", counts[SCENEPACK_MESHES], "morphs",
                         counts[SCENEPACK_MORPHS], "materials", counts[SCENEPACK_MATERIALS],
                         "textures", counts[SCENEPACK_TEXTURES], "lights", counts[SCENEPACK_LIGHTS],
                         "cameras", counts[SCENEPACK_CAMERAS], "armatures",
                         counts[SCENEPACK_SKELETONS], "clips", counts[SCENEPACK_CLIPS], "vertices",
                         vertices, "triangles", triangles);
}

static PyObject *pack_describe(PyObject *module, PyObject *bytes)
{
    mp_text file;
    if (!mp_py_as_text(bytes, &file)) {
        return NULL;
    }
    scenepack pack;
    scenepack_fault fault;
    bool is_valid;
    Py_BEGIN_ALLOW_THREADS
    is_valid = scenepack_open(&pack, file.data, file.size, &fault);
    Py_END_ALLOW_THREADS
    if (!is_valid) {
        mp_error error;
        mp_describe(&error, "at byte %lu, %s", (unsigned long)fault.offset, fault.reason);
        return mp_py_raise(module, MP_BAD_FILE, &error);
    }
    return mp_py_fields("{s:N,s:d,s:N,s:N,s:N,s:N}", "name", name_of(&pack, pack.header->name),
                        "tolerance", (double)pack.header->tolerance, "counts", count_records(&pack),
                        "nodes", describe_all(&pack, SCENEPACK_NODES, describe_node), "textures",
                        describe_all(&pack, SCENEPACK_TEXTURES, describe_texture), "clips",
                        describe_all(&pack, SCENEPACK_CLIPS, describe_clip));
}

PyMethodDef mp_pack_describe_methods[] = {
    {"pack_describe", pack_describe, METH_O,
     "pack_describe(data, /)\n--\n\nChecks a .scenepack file. Returns its PackSummary."},
    {0},
};
