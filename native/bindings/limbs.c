#include "bindings/bindings.h"

#include "foliage/limbs.h"

static bool require(bool condition, const char *message)
{
    if (!condition) {
        PyErr_SetString(PyExc_ValueError, message);
    }
    return condition;
}

/* Returns the faces in `array`, or NULL with an exception. */
static const uint32_t *faces_of(const mp_mesh *mesh, PyObject *array)
{
    const uint32_t *faces = mp_py_array(array, "faces", NPY_UINT32, MP_SHAPE1(MP_ANY));
    size_t corners;
    bool is_valid = faces && require(mesh->triangles && mp_py_size(array, 0) &&
                                         mp_mesh_count_corners(&corners, mesh, faces,
                                                               mp_py_size(array, 0)) == MP_OK,
                                     "faces must be some of a mesh that has its triangles");
    return is_valid ? faces : NULL;
}

static PyObject *find_limbs(PyObject *module, PyObject *args)
{
    mp_piece piece;
    PyObject *faces;
    int is_root;
    Py_ssize_t most;
    if (!PyArg_ParseTuple(args, "O&O(ddd)pdn", mp_py_as_mesh, (void *)&piece.mesh, &faces,
                          &piece.start.x, &piece.start.y, &piece.start.z, &is_root,
                          &piece.least_length, &most)) {
        return NULL;
    }
    piece.faces = faces_of(piece.mesh, faces);
    if (!piece.faces || !require(most > 0, "most_limbs must be at least 1") ||
        !require(isfinite(mp_vec3_length(piece.start)), "start must be finite")) {
        return NULL;
    }
    piece.face_count = mp_py_size(faces, 0);
    piece.is_root = is_root;
    piece.most_limbs = (size_t)most;
    mp_limbs limbs;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_limbs_find(&limbs, &piece);
    Py_END_ALLOW_THREADS
    PyObject *result = NULL;
    if (status != MP_OK) {
        mp_py_raise(module, status, NULL);
    } else if (limbs.count < 2) {
        result = Py_NewRef(Py_None);
    } else {
        result = mp_py_fields(
            "{s:N,s:N,s:N}", "face_limbs",
            mp_py_copy(limbs.face_limbs, NPY_UINT32, MP_SHAPE1(piece.face_count)), "parents",
            mp_py_copy(limbs.parents, NPY_INT32, MP_SHAPE1(limbs.count)), "matrices",
            mp_py_copy(limbs.matrices, NPY_FLOAT64, MP_SHAPE3(limbs.count, 4, 4)));
    }
    mp_limbs_free(&limbs);
    return result;
}

static PyObject *nearest_parts(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    PyObject *face_array, *start_array, *point_array;
    if (!PyArg_ParseTuple(args, "O&OOO", mp_py_as_mesh, (void *)&mesh, &face_array, &start_array,
                          &point_array)) {
        return NULL;
    }
    const uint32_t *faces = faces_of(mesh, face_array);
    const uint32_t *starts = mp_py_array(start_array, "starts", NPY_UINT32, MP_SHAPE1(MP_ANY));
    const mp_vec3 *points = mp_py_array(point_array, "points", NPY_FLOAT64, MP_SHAPE2(MP_ANY, 3));
    if (!faces || !starts || !points) {
        return NULL;
    }
    size_t start_count = mp_py_size(start_array, 0), count = mp_py_size(point_array, 0);
    bool rises = start_count > 1 && starts[start_count - 1] == mp_py_size(face_array, 0);
    for (size_t i = 1; i < start_count; i++) {
        rises = rises && starts[i - 1] < starts[i];
    }
    if (!require(rises, "starts must rise to the number of faces")) {
        return NULL;
    }
    PyObject *result = mp_py_new_array(NPY_INT32, MP_SHAPE1(count));
    if (!result) {
        return NULL;
    }
    int32_t *nearest = mp_py_data(result);
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_nearest_parts(nearest, points, count, mesh, faces, starts, start_count - 1);
    Py_END_ALLOW_THREADS
    return mp_py_result(result, module, status, NULL);
}

static PyObject *first_at_place(PyObject *module, PyObject *args)
{
    PyObject *array;
    double tolerance;
    if (!PyArg_ParseTuple(args, "Od", &array, &tolerance)) {
        return NULL;
    }
    const float *positions = mp_py_array(array, "positions", NPY_FLOAT32, MP_SHAPE2(MP_ANY, 3));
    if (!positions || !require(tolerance > 0, "tolerance must be above 0") ||
        !require(mp_py_size(array, 0) <= INT32_MAX, "there are too many positions")) {
        return NULL;
    }
    size_t count = mp_py_size(array, 0);
    PyObject *result = mp_py_new_array(NPY_UINT32, MP_SHAPE1(count));
    if (!result) {
        return NULL;
    }
    uint32_t *firsts = mp_py_data(result);
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_first_at_place(firsts, positions, count, tolerance);
    Py_END_ALLOW_THREADS
    return mp_py_result(result, module, status, NULL);
}

PyMethodDef mp_limbs_methods[] = {
    {"find_limbs", find_limbs, METH_VARARGS,
     "find_limbs(mesh, faces, start, is_root, least_length, most_limbs, /)\n--\n\n"
     "Cuts a piece of a plant at its forks. Returns FoundLimbs, or None if it has no fork."},
    {"nearest_parts", nearest_parts, METH_VARARGS,
     "nearest_parts(mesh, faces, starts, points, /)\n--\n\n"
     "Returns the nearest part to each point. `starts` divides the faces into parts."},
    {"first_at_place", first_at_place, METH_VARARGS,
     "first_at_place(positions, tolerance, /)\n--\n\n"
     "Returns for each position the first one at its place."},
    {0},
};
