#include "bindings/tev.h"

static bool read_term(PyObject *tuple, mp_tev_term *t)
{
    return PyArg_Parse(tuple, "(ip(iii)(fff))", &t->kind, &t->is_color, t->operands,
                       t->operands + 1, t->operands + 2, t->value, t->value + 1, t->value + 2);
}

static bool read_map(PyObject *tuple, mp_tev_map *map)
{
    float *u = map->uv_map[0];
    float *v = map->uv_map[1];
    return PyArg_Parse(tuple, "(ii(ffffff))", &map->texture, &map->uv_set, u, u + 1, u + 2, v,
                       v + 1, v + 2);
}

int mp_py_as_tev_graph(PyObject *tuple, void *pointer)
{
    mp_tev_graph *graph = pointer;
    PyObject *terms, *maps;
    *graph = (mp_tev_graph){0};
    if (tuple == Py_None) {
        return 1;
    }
    if (!PyArg_Parse(tuple, "(O!O!iiii)", &PyTuple_Type, &terms, &PyTuple_Type, &maps,
                     &graph->color, &graph->alpha, &graph->glow, &graph->blend)) {
        return 0;
    }
    bool fits = PyTuple_Size(terms) <= MP_TEV_MAX_TERMS && PyTuple_Size(maps) <= MP_TEV_MAX_MAPS;
    for (; fits && graph->term_count < PyTuple_Size(terms); graph->term_count++) {
        if (!read_term(PyTuple_GetItem(terms, graph->term_count),
                       graph->terms + graph->term_count)) {
            return 0;
        }
    }
    for (; fits && graph->map_count < PyTuple_Size(maps); graph->map_count++) {
        if (!read_map(PyTuple_GetItem(maps, graph->map_count), graph->maps + graph->map_count)) {
            return 0;
        }
    }
    if (!fits || !mp_tev_is_valid(graph)) {
        PyErr_SetString(PyExc_ValueError, "the graph is too large, or has an index out of range");
        return 0;
    }
    return 1;
}

static PyObject *tev_stage_count(PyObject *module, PyObject *arguments)
{
    (void)module;
    mp_tev_graph graph;
    mp_tev_program program;
    PyObject *tuple;
    int is_shaded;
    if (!PyArg_ParseTuple(arguments, "O!p", &PyTuple_Type, &tuple, &is_shaded) ||
        !mp_py_as_tev_graph(tuple, &graph)) {
        return NULL;
    }
    return PyLong_FromLong(mp_tev_compile(&program, &graph, is_shaded) ? program.stage_count : 0);
}

int mp_add_tev_constants(PyObject *module)
{
    PyObject *kinds = Py_BuildValue(
        "{sisisisisisisisisisisi}", "constant", MP_TEV_CONSTANT, "texture", MP_TEV_TEXTURE,
        "texture_alpha", MP_TEV_TEXTURE_ALPHA, "paint", MP_TEV_PAINT, "paint_alpha",
        MP_TEV_PAINT_ALPHA, "light_ramp", MP_TEV_LIGHT_RAMP, "scale", MP_TEV_SCALE, "multiply",
        MP_TEV_MULTIPLY, "add", MP_TEV_ADD, "subtract", MP_TEV_SUBTRACT, "mix", MP_TEV_MIX);
    PyObject *blends = Py_BuildValue("{sisisi}", "cover", MP_TEV_COVERS, "add", MP_TEV_ADDS,
                                     "multiply", MP_TEV_MULTIPLIES);
    bool has_failed = PyModule_AddObjectRef(module, "TEV_KINDS", kinds) < 0 ||
                      PyModule_AddObjectRef(module, "TEV_BLENDS", blends) < 0 ||
                      PyModule_AddIntConstant(module, "TEV_MAX_TERMS", MP_TEV_MAX_TERMS) < 0 ||
                      PyModule_AddIntConstant(module, "TEV_MAX_MAPS", MP_TEV_MAX_MAPS) < 0 ||
                      PyModule_AddIntConstant(module, "TEV_KONSTS", MP_TEV_KONSTS) < 0 ||
                      PyModule_AddIntConstant(module, "TEV_ABSENT", MP_TEV_ABSENT) < 0;
    Py_XDECREF(kinds);
    Py_XDECREF(blends);
    return has_failed ? -1 : 0;
}

PyMethodDef mp_tev_methods[] = {
    {"tev_stage_count", tev_stage_count, METH_VARARGS,
     "tev_stage_count(graph, is_shaded, /)\n--\n\n"
     "Compiles a material's graph. Returns its number of stages, or 0 if the TEV cannot hold it."},
    {0},
};
