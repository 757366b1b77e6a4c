#include "bindings/vmd_builder.h"

static const char builder_name[] = "meshport.VmdBuilder";

int mp_py_as_vmd_builder(PyObject *capsule, void *reference)
{
    mp_vmd_builder **builder = reference;
    *builder = PyCapsule_GetPointer(capsule, builder_name);
    return *builder != NULL;
}

static void free_builder(PyObject *capsule)
{
    mp_vmd_builder *builder = PyCapsule_GetPointer(capsule, builder_name);
    mp_vmd_builder_free(builder);
    free(builder);
}

static int as_config(PyObject *tuple, void *config)
{
    if (!PyTuple_Check(tuple)) {
        PyErr_SetString(PyExc_TypeError, "config must be a tuple");
        return 0;
    }
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        const char *attribute, *type;
        PyObject *fraction;
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "(ssO)", &attribute, &type, &fraction)) {
            return 0;
        }
        int bits = MP_GX_NO_FRACTION;
        if (fraction != Py_None && !PyArg_Parse(fraction, "i", &bits)) {
            return 0;
        }
        if (!mp_gx_config_state(config, attribute, type, bits)) {
            PyErr_Format(PyExc_ValueError, "%s %s is no vertex format", attribute, type);
            return 0;
        }
    }
    return 1;
}

static PyObject *vmd_builder(PyObject *module, PyObject *args)
{
    (void)module;
    mp_vmd_options options = {0};
    int extra_layers;
    if (!PyArg_ParseTuple(args, "O&O&Ip", mp_py_as_affine, &options.to_file, as_config,
                          &options.config, &options.weight_steps, &extra_layers)) {
        return NULL;
    }
    options.extra_layers = extra_layers;
    void *memory;
    PyObject *capsule =
        mp_py_new_capsule(&memory, sizeof(mp_vmd_builder), builder_name, free_builder);
    if (capsule) {
        ((mp_vmd_builder *)memory)->options = options;
    }
    return capsule;
}

static PyObject *vmd_add_nodes(PyObject *module, PyObject *args)
{
    mp_vmd_builder *builder;
    PyObject *wanted, *parent_array, *billboard_array, *bone_array;
    if (!PyArg_ParseTuple(args, "O&OOOO", mp_py_as_vmd_builder, &builder, &wanted, &parent_array,
                          &billboard_array, &bone_array) ||
        !mp_py_array(wanted, "worlds", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 4, 4))) {
        return NULL;
    }
    size_t count = mp_py_size(wanted, 0);
    const int32_t *parents = mp_py_array(parent_array, "parents", NPY_INT32, MP_SHAPE1(count));
    const uint8_t *billboards =
        mp_py_array(billboard_array, "billboards", NPY_UINT8, MP_SHAPE1(count));
    const uint8_t *is_bone = mp_py_array(bone_array, "is_bone", NPY_UINT8, MP_SHAPE1(count));
    PyObject *worlds = is_bone ? PyArray_NewCopy((PyArrayObject *)wanted, NPY_CORDER) : NULL;
    float *fitted = worlds ? mp_allocate(count, MP_VMD_TRANSFORM * sizeof *fitted) : NULL;
    if (!fitted) {
        return worlds ? mp_py_result(worlds, module, MP_OUT_OF_MEMORY, NULL) : NULL;
    }
    mp_status status = mp_vmd_fit_transforms(fitted, mp_py_data(worlds), parents, count);
    for (size_t i = 0; status == MP_OK && i < count; i++) {
        mp_vmd_node node = {parents[i], billboards[i], is_bone[i] != 0, {0}};
        memcpy(node.transform, fitted + MP_VMD_TRANSFORM * i, sizeof node.transform);
        status = mp_vmd_add_node(builder, &node);
    }
    free(fitted);
    return mp_py_result(worlds, module, status, NULL);
}

static PyObject *vmd_check_count(PyObject *module, PyObject *args)
{
    const char *kind;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(args, "sn", &kind, &count)) {
        return NULL;
    }
    mp_error error;
    mp_status status = mp_vmd_check_count(kind, (size_t)count, &error);
    return mp_py_result(Py_NewRef(Py_None), module, status, &error);
}

static PyObject *new_fraction(int bits)
{
    return bits == MP_GX_NO_FRACTION ? Py_NewRef(Py_None) : PyLong_FromLong(bits);
}

static PyObject *vmd_misfit(PyObject *module, PyObject *capsule)
{
    (void)module;
    mp_vmd_builder *builder;
    if (!mp_py_as_vmd_builder(capsule, &builder)) {
        return NULL;
    }
    const mp_gx_misfit *misfit = &builder->misfit;
    if (!misfit->axis) {
        Py_RETURN_NONE;
    }
    return mp_py_fields(
        "{s:s,s:s,s:i,s:C,s:d,s:N,s:N}", "attribute",
        mp_gx_attribute_name(misfit->format.attribute), "type", mp_gx_type_name(misfit->format),
        "fraction", misfit->format.fraction, "axis", misfit->axis, "value", misfit->value,
        "largest", new_fraction(misfit->largest), "largest_s16", new_fraction(misfit->largest_s16));
}

static PyObject *vmd_begin_shape(PyObject *module, PyObject *args)
{
    mp_vmd_builder *builder;
    const mp_mesh *mesh;
    mp_vmd_shape shape = {0};
    PyObject *rig;
    if (!PyArg_ParseTuple(args, "O&O&IIO&O&dO", mp_py_as_vmd_builder, &builder, mp_py_as_mesh,
                          &mesh, &shape.source, &shape.node, mp_py_as_affine, &shape.to_world,
                          mp_py_as_affine, &shape.to_node, &shape.stretch, &rig)) {
        return NULL;
    }
    if (rig != Py_None) {
        PyObject *bones;
        if (!PyArg_Parse(rig, "(IO)", &shape.armature_node, &bones)) {
            return NULL;
        }
        shape.bone_nodes = mp_py_array(bones, "bone_nodes", NPY_INT32, MP_SHAPE1(MP_ANY));
        if (!shape.bone_nodes) {
            return NULL;
        }
        shape.bone_count = mp_py_size(bones, 0);
    }
    size_t node_count = mp_vmd_node_count(builder);
    mp_vec3 offset = {0, 0, 0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_begin_shape(builder, &offset, mesh, &shape);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        return mp_py_raise(module, status, NULL);
    }
    if (mp_vmd_node_count(builder) == node_count) {
        Py_RETURN_NONE;
    }
    return Py_BuildValue("(ddd)", offset.x, offset.y, offset.z);
}

static int as_needs(PyObject *tuple, void *pointer)
{
    mp_vmd_needs *needs = pointer;
    int normals;
    PyObject *texels;
    if (!PyArg_Parse(tuple, "(pIO!)", &normals, &needs->color_sets, &PyTuple_Type, &texels)) {
        return 0;
    }
    needs->normals = normals;
    for (Py_ssize_t set = 0; set < PyTuple_Size(texels) && set < MP_GX_UV_SETS; set++) {
        if (!PyArg_Parse(PyTuple_GetItem(texels, set), "d", needs->texels + set)) {
            return 0;
        }
    }
    return 1;
}

/* Sets an attribute's entry, and releases `value`. On failure it clears *dict. */
static void set_entry(PyObject **dict, int attribute, PyObject *value)
{
    if (*dict &&
        (!value || PyDict_SetItemString(*dict, mp_gx_attribute_name(attribute), value) < 0)) {
        Py_CLEAR(*dict);
    }
    Py_XDECREF(value);
}

static PyObject *describe_part(const mp_vmd_part_result *part)
{
    PyObject *formats = PyDict_New();
    for (size_t i = 0; i < part->format_count; i++) {
        mp_gx_vertex_format format = part->formats[i];
        set_entry(&formats, format.attribute,
                  mp_gx_has_fraction(format)
                      ? PyUnicode_FromFormat("%s %d", mp_gx_type_name(format), format.fraction)
                      : PyUnicode_FromString(mp_gx_type_name(format)));
    }
    PyObject *float_uvs = PyDict_New();
    for (const mp_gx_uv_choice *uvs = part->uvs; uvs < part->uvs + MP_GX_UV_SETS; uvs++) {
        if (uvs->needs_float) {
            set_entry(&float_uvs, uvs->format.attribute, PyFloat_FromDouble(uvs->reach));
        }
    }
    return mp_py_fields(
        "{s:N,s:N,s:N,s:i,s:n,s:N,s:N}", "is_drawn", PyBool_FromLong(part->is_drawn), "is_new",
        PyBool_FromLong(part->is_new), "lacks_uvs", PyBool_FromLong(part->lacks_uvs),
        "passed_texel", part->has_far_uvs ? MP_GX_FARTHEST_TEXEL : 0, "lost_triangles",
        (Py_ssize_t)part->lost_triangles, "formats", formats, "float_uvs", float_uvs);
}

static PyObject *vmd_add_part(PyObject *module, PyObject *args)
{
    mp_vmd_builder *builder;
    const mp_mesh *faces;
    uint32_t slot, material;
    mp_vmd_needs needs = {0};
    if (!PyArg_ParseTuple(args, "O&O&IIO&", mp_py_as_vmd_builder, &builder, mp_py_as_mesh, &faces,
                          &slot, &material, as_needs, &needs)) {
        return NULL;
    }
    mp_vmd_part_result part;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_vmd_add_part(builder, &part, faces, slot, material, &needs, &error);
    Py_END_ALLOW_THREADS
    return status == MP_OK ? describe_part(&part) : mp_py_raise(module, status, &error);
}

static PyObject *vmd_totals(PyObject *module, PyObject *capsule)
{
    (void)module;
    mp_vmd_builder *b;
    if (!mp_py_as_vmd_builder(capsule, &b)) {
        return NULL;
    }
    PyObject *errors = PyDict_New();
    for (int i = 0; i < MP_GX_MAX_ATTRIBUTES; i++) {
        if (b->has_attribute[i]) {
            set_entry(&errors, MP_GX_POSITION + i, PyFloat_FromDouble(b->worst_errors[i]));
        }
    }
    float box[6];
    mp_vmd_bounds(box, b);
    /* clang-format off */
    return mp_py_fields(
        "{s:(fff),s:(fff),s:N,s:{s:n,s:n,s:n,s:n,s:n,s:n,s:n,s:n,s:n}}",
        "min", box[0], box[1], box[2],
        "max", box[3], box[4], box[5],
        "worst_errors", errors,
        "counts",
            "triangles", b->triangles,
            "primitives", b->primitives,
            "vertices_sent", b->lists.vertices_sent,
            "batches", b->lists.batches,
            "matrix_loads", b->lists.matrix_loads,
            "nodes", mp_vmd_node_count(b),
            "draws", mp_vmd_draw_count(b),
            "meshes", mp_vmd_mesh_count(b),
            "envelopes", b->envelopes.count);
    /* clang-format on */
}

PyMethodDef mp_vmd_geometry_methods[] = {
    {"vmd_builder", vmd_builder, METH_VARARGS,
     "vmd_builder(to_file, config, weight_steps, extra_layers, /)\n--\n\n"
     "Starts a model. Only one thread at a time may use the builder."},
    {"vmd_add_nodes", vmd_add_nodes, METH_VARARGS,
     "vmd_add_nodes(builder, worlds, parents, billboards, is_bone, /)\n--\n\n"
     "Gives a new builder its nodes. Returns the world matrices that their nearest translations, "
     "rotations and scales give."},
    {"vmd_check_count", vmd_check_count, METH_VARARGS,
     "vmd_check_count(kind, count, /)\n--\n\nRaises Fault if a file cannot hold that many."},
    {"vmd_begin_shape", vmd_begin_shape, METH_VARARGS,
     "vmd_begin_shape(builder, mesh, source, node, to_world, to_node, stretch, rig, /)\n--\n\n"
     "Begins an object's mesh. Returns the offset of the child node that it got, or None."},
    {"vmd_add_part", vmd_add_part, METH_VARARGS,
     "vmd_add_part(builder, faces, slot, material, needs, /)\n--\n\n"
     "Draws one material's faces of the mesh that was begun last. Says what became of them."},
    {"vmd_misfit", vmd_misfit, METH_O,
     "vmd_misfit(builder, /)\n--\n\nReturns the value that caused a Fault, if one did."},
    {"vmd_totals", vmd_totals, METH_O,
     "vmd_totals(builder, /)\n--\n\nReturns the model's bounds, errors and counts so far."},
    {0},
};
