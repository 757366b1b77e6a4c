#include "bindings/bindings.h"

#include "mcobj/panels.h"

static bool read_material(mp_block_material *material, PyObject *tuple)
{
    int opaque, repeats;
    PyObject *holes;
    double *u = material->to_texture[0], *v = material->to_texture[1];
    if (!PyArg_Parse(tuple, "(ppO(dddddd)d)", &opaque, &repeats, &holes, u, u + 1, u + 2, v, v + 1,
                     v + 2, &material->reach)) {
        return false;
    }
    material->opaque = opaque;
    material->repeats = repeats;
    if (holes == Py_None) {
        return true;
    }
    material->holes = mp_py_array(holes, "holes", NPY_UINT32, MP_SHAPE2(MP_ANY, MP_ANY));
    if (!material->holes) {
        return false;
    }
    if (mp_py_size(holes, 0) < 2 || mp_py_size(holes, 1) < 2) {
        PyErr_SetString(PyExc_ValueError, "holes must cover at least one texel");
        return false;
    }
    material->height = mp_py_size(holes, 0) - 1;
    material->width = mp_py_size(holes, 1) - 1;
    return true;
}

static bool read_object(mp_block_object *object, PyObject *tuple, const mp_affine *to_blocks,
                        size_t material_count)
{
    PyObject *slots;
    mp_affine matrix;
    if (!PyArg_Parse(tuple, "(O&O&O)", mp_py_as_mesh, &object->mesh, mp_py_as_affine, &matrix,
                     &slots)) {
        return false;
    }
    object->to_blocks = mp_affine_compose(to_blocks, &matrix);
    object->materials = mp_py_array(slots, "materials", NPY_INT32, MP_SHAPE1(MP_ANY));
    if (!object->materials) {
        return false;
    }
    size_t count = mp_py_size(slots, 0);
    if (count < object->mesh->slot_count ||
        !mp_all_below(object->materials, count, material_count)) {
        PyErr_SetString(PyExc_ValueError, "each slot of the mesh must have one of the materials");
        return false;
    }
    return true;
}

static PyObject *quad_arrays(const mp_merged_quad *quads, size_t count)
{
    enum { OBJECTS, FACES, VERTICES, POSITIONS, UVS };
    const mp_array_field fields[] = {
        [OBJECTS] = {"objects", NPY_UINT32, MP_SHAPE1(count)},
        [FACES] = {"faces", NPY_UINT32, MP_SHAPE1(count)},
        [VERTICES] = {"vertices", NPY_INT32, MP_SHAPE2(count, 4)},
        [POSITIONS] = {"positions", NPY_FLOAT32, MP_SHAPE3(count, 4, 3)},
        [UVS] = {"uvs", NPY_FLOAT32, MP_SHAPE3(count, 4, 2)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    for (size_t i = 0; arrays && i < count; i++) {
        const mp_merged_quad *quad = &quads[i];
        ((uint32_t *)data[OBJECTS])[i] = quad->object;
        ((uint32_t *)data[FACES])[i] = quad->face;
        memcpy((int32_t *)data[VERTICES] + 4 * i, quad->vertices, sizeof quad->vertices);
        memcpy((float *)data[POSITIONS] + 12 * i, quad->positions, sizeof quad->positions);
        memcpy((float *)data[UVS] + 8 * i, quad->uvs, sizeof quad->uvs);
    }
    return arrays;
}

static PyObject *optimise(PyObject *module, mp_block_world *world, mp_block_object *objects,
                          bool hide, bool merge)
{
    size_t faces = 0;
    for (size_t i = 0; i < world->object_count; i++) {
        faces += objects[i].mesh->face_count;
    }
    PyObject *fates = mp_py_new_array(NPY_UINT8, MP_SHAPE1(faces));
    if (!fates) {
        return NULL;
    }
    uint8_t *next = memset(mp_py_data(fates), MP_FACE_KEPT, faces);
    for (size_t i = 0; i < world->object_count; i++) {
        objects[i].fates = next;
        next += objects[i].mesh->face_count;
    }
    mp_merged_quad *quads = mp_allocate(merge ? faces / 2 : 0, sizeof *quads);
    size_t count = 0;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = quads ? mp_find_panels(world) : MP_OUT_OF_MEMORY;
    if (status == MP_OK && hide) {
        mp_hide_panels(world);
    }
    if (status == MP_OK && merge) {
        count = mp_merge_panels(quads, world);
    }
    mp_panels_free(world);
    Py_END_ALLOW_THREADS
    PyObject *result =
        mp_py_fields("{s:N,s:N}", "fates", fates, "quads", quad_arrays(quads, count));
    free(quads);
    return mp_py_result(result, module, status, NULL);
}

static PyObject *optimise_faces(PyObject *module, PyObject *args)
{
    PyObject *object_tuple, *material_tuple;
    mp_affine to_blocks;
    mp_block_world world = {0};
    int hide, merge;
    if (!PyArg_ParseTuple(args, "O!O!O&(iii)(iii)pp", &PyTuple_Type, &object_tuple, &PyTuple_Type,
                          &material_tuple, mp_py_as_affine, &to_blocks, world.low, world.low + 1,
                          world.low + 2, world.high, world.high + 1, world.high + 2, &hide,
                          &merge)) {
        return NULL;
    }
    size_t material_count = (size_t)PyTuple_Size(material_tuple);
    world.object_count = (size_t)PyTuple_Size(object_tuple);
    mp_block_material *materials = mp_allocate_zeroed(material_count, sizeof *materials);
    mp_block_object *objects = mp_allocate_zeroed(world.object_count, sizeof *objects);
    world.materials = materials;
    world.objects = objects;
    bool ok = materials && objects;
    if (!ok) {
        PyErr_NoMemory();
    }
    for (size_t i = 0; ok && i < material_count; i++) {
        ok = read_material(materials + i, PyTuple_GetItem(material_tuple, (Py_ssize_t)i));
    }
    for (size_t i = 0; ok && i < world.object_count; i++) {
        PyObject *tuple = PyTuple_GetItem(object_tuple, (Py_ssize_t)i);
        ok = read_object(objects + i, tuple, &to_blocks, material_count);
    }
    PyObject *result = ok ? optimise(module, &world, objects, hide, merge) : NULL;
    free(materials);
    free(objects);
    return result;
}

PyMethodDef mp_panels_methods[] = {
    {"optimise_faces", optimise_faces, METH_VARARGS,
     "optimise_faces(objects, materials, to_blocks, low, high, hide, merge, /)\n--\n\n"
     "Finds the hidden faces of a block world, and the quads that can replace its flat ones."},
    {0},
};
