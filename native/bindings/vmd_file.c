#include "bindings/tev.h"
#include "bindings/vmd_builder.h"

static int as_map(PyObject *tuple, void *pointer)
{
    mp_vmd_map *map = pointer;
    float *u = map->uv_map[0];
    float *v = map->uv_map[1];
    map->texture = MP_VMD_NONE;
    return tuple == Py_None ||
           PyArg_Parse(tuple, "(i(ffffff))", &map->texture, u, u + 1, u + 2, v, v + 1, v + 2);
}

static mp_vmd_material *read_materials(PyObject *tuple, size_t count)
{
    mp_vmd_material *materials = mp_allocate_zeroed(count, sizeof *materials);
    if (!materials) {
        PyErr_NoMemory();
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        mp_vmd_material *m = materials + i;
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "(O&O&O&(bbbb)(bbb)ibpppppO&)",
                         mp_py_as_text, &m->name, as_map, &m->base, as_map, &m->glow_map, m->tint,
                         m->tint + 1, m->tint + 2, m->tint + 3, m->glow, m->glow + 1, m->glow + 2,
                         &m->pass, &m->cutoff, &m->lit, &m->double_sided, &m->vertex_color,
                         &m->vertex_alpha, &m->texture_alpha, mp_py_as_tev_graph, &m->graph)) {
            free(materials);
            return NULL;
        }
    }
    return materials;
}

enum { NODE_NAMES, MESH_NAMES, TEXTURE_NAMES, TEXTURES, TEXT_LISTS };

/* The memory that read_model allocates, and vmd_file frees. */
typedef struct {
    mp_vmd_builder *builder; /* borrowed */
    mp_text *texts[TEXT_LISTS];
    mp_vmd_material *materials;
} model_memory;

static bool read_model(mp_vmd_model *model, model_memory *memory, PyObject *args)
{
    PyObject *lists[TEXT_LISTS];
    PyObject *binds, *materials;
    PyTypeObject *tuple = &PyTuple_Type;
    if (!PyArg_ParseTuple(args, "O&(O!O)O!O!(O!O!)", mp_py_as_vmd_builder, &memory->builder, tuple,
                          lists + NODE_NAMES, &binds, tuple, lists + MESH_NAMES, tuple, &materials,
                          tuple, lists + TEXTURE_NAMES, tuple, lists + TEXTURES)) {
        return false;
    }
    size_t nodes = mp_vmd_node_count(memory->builder);
    size_t meshes = mp_vmd_mesh_count(memory->builder);
    size_t textures = model->texture_count = (size_t)PyTuple_Size(lists[TEXTURES]);
    model->material_count = (size_t)PyTuple_Size(materials);
    model->inverse_binds = mp_py_array(binds, "inverse binds", NPY_FLOAT32, MP_SHAPE3(nodes, 3, 4));
    if (!model->inverse_binds) {
        return false;
    }

    const size_t counts[TEXT_LISTS] = {nodes, meshes, textures, textures};
    for (size_t i = 0; i < TEXT_LISTS; i++) {
        memory->texts[i] = mp_py_texts(lists[i], counts[i]);
        if (!memory->texts[i]) {
            return false;
        }
    }
    model->node_names = memory->texts[NODE_NAMES];
    model->mesh_names = memory->texts[MESH_NAMES];
    model->texture_names = memory->texts[TEXTURE_NAMES];
    model->textures = memory->texts[TEXTURES];
    model->materials = memory->materials = read_materials(materials, model->material_count);
    return model->materials != NULL;
}

static PyObject *vmd_file(PyObject *module, PyObject *args)
{
    mp_vmd_model model = {0};
    model_memory memory = {0};
    PyObject *result = NULL;
    if (read_model(&model, &memory, args)) {
        mp_buffer out = {0};
        mp_error error;
        mp_status status;
        Py_BEGIN_ALLOW_THREADS
        status = mp_vmd_finish(&out, memory.builder, model, &error);
        Py_END_ALLOW_THREADS
        result = status == MP_OK ? mp_py_take_buffer(&out) : mp_py_raise(module, status, &error);
        mp_buffer_free(&out);
    }
    for (size_t i = 0; i < TEXT_LISTS; i++) {
        free(memory.texts[i]);
    }
    free(memory.materials);
    return result;
}

PyMethodDef mp_vmd_file_methods[] = {
    {"vmd_file", vmd_file, METH_VARARGS,
     "vmd_file(builder, nodes, mesh_names, materials, textures, /)\n--\n\n"
     "Writes the builder's model as a VMD file."},
    {0},
};
