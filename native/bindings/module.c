#define MP_IMPORTS_NUMPY
#include "bindings/bindings.h"

static int fill_module(PyObject *module)
{
    /* clang-format off */
    PyMethodDef *const tables[] = {
        mp_maths_methods,
        mp_mesh_methods,
        mp_capture_methods,
        mp_rig_methods,
        mp_pivot_methods,
        mp_foliage_methods,
        mp_limbs_methods,
        mp_merge_methods,
        mp_player_methods,
        mp_raster_methods,
        mp_mcobj_methods,
        mp_mcobj_header_methods,
        mp_obj_read_methods,
        mp_overlaps_methods,
        mp_mtl_methods,
        mp_panels_methods,
        mp_atlas_methods,
        mp_dds_methods,
        mp_png_methods,
        mp_gx_texture_methods,
        mp_vmd_preview_methods,
        mp_vmd_geometry_methods,
        mp_vmd_clip_methods,
        mp_vmd_file_methods,
        mp_tev_methods,
        mp_vmd_config_methods, mp_vmd_contents_methods,
        mp_bc4_methods,
        mp_bc7_methods,
        mp_image_methods,
        mp_item_methods,
        mp_scene_methods,
        mp_pack_methods,
        mp_pack_describe_methods,
        mp_pack_keys_methods,
        mp_tangents_methods,
        mp_unwrap_methods,
    };
    /* clang-format on */
    if (PyArray_ImportNumPyAPI() < 0 || mp_py_add_constants(module) < 0) {
        return -1;
    }
    for (size_t i = 0; i < MP_COUNT_OF(tables); i++) {
        if (PyModule_AddFunctions(module, tables[i]) < 0) {
            return -1;
        }
    }
    mp_module_state *state = PyModule_GetState(module);
    state->fault = PyErr_NewExceptionWithDoc(
        "meshport._native.Fault", "A fault in the user's data. Its args are (code, message).",
        PyExc_ValueError, NULL);
    if (PyModule_AddObjectRef(module, "Fault", state->fault) < 0) {
        return -1;
    }
    if (mp_add_item_constants(module) < 0 || mp_add_pivot_constants(module) < 0 ||
        mp_add_foliage_constants(module) < 0 || mp_add_tev_constants(module) < 0) {
        return -1;
    }
    return PyModule_AddStringConstant(module, "VERSION", MP_VERSION);
}

static int traverse_module(PyObject *module, visitproc visit, void *arg)
{
    mp_module_state *state = PyModule_GetState(module);
    Py_VISIT(state->fault);
    return 0;
}

static int clear_module(PyObject *module)
{
    mp_module_state *state = PyModule_GetState(module);
    Py_CLEAR(state->fault);
    return 0;
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)fill_module}, {0, NULL}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_native",
    .m_doc = "Meshport's C core. Private: its functions change without notice.",
    .m_size = sizeof(mp_module_state),
    .m_slots = slots,
    .m_traverse = traverse_module,
    .m_clear = clear_module,
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
