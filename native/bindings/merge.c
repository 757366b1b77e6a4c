#include "bindings/bindings.h"

#include "base/mesh_merge.h"

static bool read_piece(mp_merge_piece *piece, PyObject *tuple, const mp_merged *merged)
{
    PyObject *slots, *uvs, *colors;
    if (!PyArg_Parse(tuple, "(O&O&OOO)", mp_py_as_mesh, &piece->mesh, mp_py_as_affine,
                     &piece->matrix, &slots, &uvs, &colors)) {
        return false;
    }
    piece->slots = mp_py_array(slots, "slots", NPY_INT32, MP_SHAPE1(MP_ANY));
    piece->uv_sources = mp_py_array(uvs, "uv_sources", NPY_INT32, MP_SHAPE1(merged->uv_set_count));
    piece->color_sources =
        mp_py_array(colors, "color_sources", NPY_INT32, MP_SHAPE1(merged->color_set_count));
    if (piece->color_sources && mp_py_size(slots, 0) < piece->mesh->slot_count) {
        PyErr_SetString(PyExc_ValueError, "slots must have an entry for each slot of the mesh");
    }
    return !PyErr_Occurred();
}

static PyObject *merge(PyObject *module, mp_merged *out, const mp_merge_piece *pieces, size_t count)
{
    size_t vertices = 0;
    size_t faces = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += pieces[i].mesh->vertex_count;
        faces += pieces[i].mesh->face_count;
        out->corner_count += pieces[i].mesh->corner_count;
    }
    size_t corners = out->corner_count;
    if (vertices > INT32_MAX || corners > INT32_MAX) {
        return mp_py_raise(module, MP_OUT_OF_RANGE,
                           &(mp_error){"over 2^31 corners; use fewer parts"});
    }
    enum { POSITIONS, CORNERS, STARTS, SLOTS, NORMALS, UV_SETS, COLOR_SETS };
    const mp_array_field fields[] = {
        [POSITIONS] = {"positions", NPY_FLOAT32, MP_SHAPE2(vertices, 3)},
        [CORNERS] = {"corner_vertices", NPY_INT32, MP_SHAPE1(corners)},
        [STARTS] = {"face_starts", NPY_UINT32, MP_SHAPE1(faces + 1)},
        [SLOTS] = {"face_slots", NPY_INT32, MP_SHAPE1(faces)},
        [NORMALS] = {"normals", NPY_FLOAT32, MP_SHAPE2(corners, 3)},
        [UV_SETS] = {"uv_sets", NPY_FLOAT32, MP_SHAPE3(out->uv_set_count, corners, 2)},
        [COLOR_SETS] = {"color_sets", NPY_FLOAT32, MP_SHAPE3(out->color_set_count, corners, 4)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (!arrays) {
        return NULL;
    }
    out->positions = data[POSITIONS];
    out->corner_vertices = data[CORNERS];
    out->face_starts = data[STARTS];
    out->face_slots = data[SLOTS];
    out->normals = data[NORMALS];
    out->uv_sets = data[UV_SETS];
    out->color_sets = data[COLOR_SETS];
    Py_BEGIN_ALLOW_THREADS
    mp_merge_meshes(out, pieces, count);
    Py_END_ALLOW_THREADS
    return arrays;
}

static PyObject *merge_meshes(PyObject *module, PyObject *args)
{
    PyObject *tuple;
    unsigned char uv_sets, color_sets;
    if (!PyArg_ParseTuple(args, "O!bb", &PyTuple_Type, &tuple, &uv_sets, &color_sets)) {
        return NULL;
    }
    mp_merged merged = {.uv_set_count = uv_sets, .color_set_count = color_sets};
    size_t count = (size_t)PyTuple_Size(tuple);
    mp_merge_piece *pieces = mp_allocate_zeroed(count, sizeof *pieces);
    if (!pieces) {
        return PyErr_NoMemory();
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = read_piece(pieces + i, PyTuple_GetItem(tuple, (Py_ssize_t)i), &merged);
    }
    PyObject *result = ok ? merge(module, &merged, pieces, count) : NULL;
    free(pieces);
    return result;
}

PyMethodDef mp_merge_methods[] = {
    {"merge_meshes", merge_meshes, METH_VARARGS,
     "merge_meshes(pieces, uv_set_count, color_set_count, /)\n--\n\n"
     "Joins transformed meshes into one, and returns its arrays."},
    {0},
};
