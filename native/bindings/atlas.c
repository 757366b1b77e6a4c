#include "bindings/bindings.h"

#include "mcobj/atlas.h"

static PyObject *atlas_pack(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *array;
    int width;
    if (!PyArg_ParseTuple(args, "Oi", &array, &width)) {
        return NULL;
    }
    const int32_t *sizes = mp_py_array(array, "sizes", NPY_INT32, MP_SHAPE2(MP_ANY, 2));
    if (!sizes) {
        return NULL;
    }
    size_t count = mp_py_size(array, 0);
    PyObject *places = mp_py_new_array(NPY_INT32, MP_SHAPE2(count, 2));
    if (!places) {
        return NULL;
    }
    long long height = mp_atlas_pack(mp_py_data(places), sizes, count, width);
    return mp_py_fields("{s:N,s:L}", "places", places, "height", height);
}

static PyObject *pieces_result(mp_pieces *pieces)
{
    size_t faces = pieces->faces.size / sizeof(uint32_t);
    size_t corners = pieces->uvs.size / (2 * sizeof(float));
    mp_shape mixes = MP_SHAPE2(corners, MP_PIECE_SOURCES);
    return mp_py_fields("{s:N,s:N,s:N,s:N,s:N}", "faces",
                        mp_py_copy(pieces->faces.data, NPY_UINT32, MP_SHAPE1(faces)), "sizes",
                        mp_py_copy(pieces->sizes.data, NPY_UINT32, MP_SHAPE1(faces)), "sources",
                        mp_py_copy(pieces->sources.data, NPY_UINT32, mixes), "weights",
                        mp_py_copy(pieces->weights.data, NPY_FLOAT32, mixes), "uvs",
                        mp_py_copy(pieces->uvs.data, NPY_FLOAT32, MP_SHAPE2(corners, 2)));
}

static PyObject *cut(PyObject *module, const mp_mesh *mesh, const mp_slot_tile *tiles)
{
    mp_pieces pieces = {0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_atlas_cut(&pieces, mesh, tiles);
    Py_END_ALLOW_THREADS
    PyObject *result = status == MP_OK ? pieces_result(&pieces) : mp_py_raise(module, status, NULL);
    mp_buffer_free(&pieces.faces);
    mp_buffer_free(&pieces.sizes);
    mp_buffer_free(&pieces.sources);
    mp_buffer_free(&pieces.weights);
    mp_buffer_free(&pieces.uvs);
    return result;
}

static PyObject *atlas_faces(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    PyObject *array;
    int most;
    if (!PyArg_ParseTuple(args, "O&Oi", mp_py_as_mesh, &mesh, &array, &most)) {
        return NULL;
    }
    mp_shape shape = MP_SHAPE2(MP_ANY, sizeof(mp_slot_tile) / sizeof(double));
    const mp_slot_tile *tiles = mp_py_array(array, "tiles", NPY_FLOAT64, shape);
    if (!tiles) {
        return NULL;
    }
    if (!mp_py_size(array, 0) || mp_py_size(array, 0) < mesh->slot_count) {
        return PyErr_Format(PyExc_ValueError, "tiles must have a row for each slot");
    }
    PyObject *uvs = mp_py_new_array(NPY_FLOAT32, MP_SHAPE2(mesh->corner_count, 2));
    if (!uvs) {
        return NULL;
    }
    double repeats;
    Py_BEGIN_ALLOW_THREADS
    repeats = mp_atlas_uvs(mp_py_data(uvs), mesh, tiles);
    Py_END_ALLOW_THREADS
    if (repeats == 0) {
        return uvs;
    }
    Py_DECREF(uvs);
    return repeats <= most ? cut(module, mesh, tiles) : Py_NewRef(Py_None);
}

static PyObject *atlas_find_tiles(PyObject *module, PyObject *args)
{
    (void)module;
    const mp_mesh *mesh;
    PyObject *tiles, *boxes;
    if (!PyArg_ParseTuple(args, "O&OO", mp_py_as_mesh, &mesh, &tiles, &boxes)) {
        return NULL;
    }
    mp_tile_map map;
    map.tiles = mp_py_array(tiles, "tiles", NPY_INT32, MP_SHAPE2(MP_ANY, MP_ANY));
    map.boxes = mp_py_array(boxes, "boxes", NPY_FLOAT64, MP_SHAPE2(MP_ANY, 4));
    if (!map.boxes) {
        return NULL;
    }
    map.height = mp_py_size(tiles, 0);
    map.width = mp_py_size(tiles, 1);
    map.box_count = mp_py_size(boxes, 0);
    const mp_array_field fields[] = {
        {"tiles", NPY_INT32, MP_SHAPE1(mesh->face_count)},
        {"uvs", NPY_FLOAT32, MP_SHAPE2(mesh->corner_count, 2)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *result = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (result) {
        Py_BEGIN_ALLOW_THREADS
        mp_atlas_find_tiles(data[0], data[1], mesh, &map);
        Py_END_ALLOW_THREADS
    }
    return result;
}

PyMethodDef mp_atlas_methods[] = {
    {"atlas_pack", atlas_pack, METH_VARARGS,
     "atlas_pack(sizes, width, /)\n--\n\n"
     "Places boxes on shelves, in their order. Returns their corners and the height used."},
    {"atlas_faces", atlas_faces, METH_VARARGS,
     "atlas_faces(mesh, tiles, most, /)\n--\n\n"
     "Returns each corner's UV in an atlas, or pieces if faces had to be cut. Returns None if\n"
     "they repeat their tiles more than `most` times. A row of `tiles` is an mp_slot_tile."},
    {"atlas_find_tiles", atlas_find_tiles, METH_VARARGS,
     "atlas_find_tiles(mesh, tiles, boxes, /)\n--\n\n"
     "Returns each face's tile of an atlas, or -1, and each corner's UV within that tile."},
    {0},
};
