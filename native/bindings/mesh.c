#include "bindings/bindings.h"

#include "base/shading.h"

#define HANDLE_NAME "meshport.Mesh"

/* Below this many corners, letting go of the GIL costs more than the check. */
enum { SMALL_MESH = 4096 };

/* A checked mesh, and the arguments that keep its arrays alive. */
typedef struct {
    mp_mesh mesh;
    PyObject *arguments;
} mesh_handle;

static void free_handle(PyObject *capsule)
{
    mesh_handle *handle = PyCapsule_GetPointer(capsule, HANDLE_NAME);
    Py_XDECREF(handle->arguments);
    free(handle);
}

int mp_py_as_mesh(PyObject *handle, void *reference)
{
    const mesh_handle *pointer = PyCapsule_GetPointer(handle, HANDLE_NAME);
    if (pointer) {
        *(const mp_mesh **)reference = &pointer->mesh;
    }
    return pointer != NULL;
}

/* Returns the array's data, or NULL for None. The array becomes read-only, so that what was checked
 * stays true. A failure clears *ok, and later calls then do nothing. */
static const void *borrow_array(bool *ok, PyObject *array, const char *name, int type,
                                mp_shape shape)
{
    if (!*ok || array == Py_None) {
        return NULL;
    }
    const void *data = mp_py_array(array, name, type, shape);
    *ok = data != NULL;
    if (data) {
        PyArray_CLEARFLAGS((PyArrayObject *)array, NPY_ARRAY_WRITEABLE);
    }
    return data;
}

static mp_attribute borrow_attribute(bool *ok, const mp_mesh *mesh, PyObject *attribute,
                                     const char *name, int width)
{
    if (!*ok || attribute == Py_None) {
        return (mp_attribute){0};
    }
    bool pair = PyTuple_Check(attribute) && PyTuple_Size(attribute) >= 2;
    long domain = pair ? PyLong_AsLong(PyTuple_GetItem(attribute, 1)) : -1;
    if (domain < MP_PER_POINT || domain > MP_PER_CORNER) {
        PyErr_Format(PyExc_TypeError, "%s must be an Attribute", name);
        *ok = false;
        return (mp_attribute){0};
    }
    mp_shape shape = MP_SHAPE2(mp_mesh_domain_size(mesh, (mp_domain)domain), width);
    return (mp_attribute){borrow_array(ok, PyTuple_GetItem(attribute, 0), name, NPY_FLOAT32, shape),
                          (mp_domain)domain};
}

static size_t borrow_sets(bool *ok, mp_attribute *sets, Py_ssize_t max_count, const mp_mesh *mesh,
                          PyObject *tuple, const char *name, int width)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; *ok && i < count; i++) {
        if (i < max_count) {
            sets[i] = borrow_attribute(ok, mesh, PyTuple_GetItem(tuple, i), name, width);
        }
        if (*ok && (i >= max_count || !sets[i].values)) {
            PyErr_Format(PyExc_ValueError, "%s must be at most %zd Attributes", name, max_count);
            *ok = false;
        }
    }
    return (size_t)count;
}

static bool read_topology(mp_mesh *mesh, PyObject *positions, PyObject *corners, PyObject *starts)
{
    bool ok = true;
    mesh->positions = borrow_array(&ok, positions, "positions", NPY_FLOAT32, MP_SHAPE2(MP_ANY, 3));
    mesh->corner_vertices =
        borrow_array(&ok, corners, "corner_vertices", NPY_INT32, MP_SHAPE1(MP_ANY));
    mesh->face_starts = borrow_array(&ok, starts, "face_starts", NPY_UINT32, MP_SHAPE1(MP_ANY));
    if (!ok) {
        return false;
    }
    if (!mesh->positions || !mesh->corner_vertices || !mesh->face_starts ||
        mp_py_size(starts, 0) == 0) {
        PyErr_SetString(PyExc_ValueError, "a mesh needs positions, corners and face starts");
        return false;
    }
    mesh->vertex_count = mp_py_size(positions, 0);
    mesh->corner_count = mp_py_size(corners, 0);
    mesh->face_count = mp_py_size(starts, 0) - 1;
    return true;
}

static bool read_mesh(mp_mesh *mesh, PyObject *args)
{
    PyObject *positions, *corners, *starts, *slots, *smoothing, *triangles, *edges;
    PyObject *normals, *uv_sets, *color_sets, *tangents, *bones, *weights;
    int smooth;
    if (!PyArg_ParseTuple(args, "OOOOOpOOOO!O!OOO", &positions, &corners, &starts, &slots,
                          &smoothing, &smooth, &triangles, &edges, &normals, &PyTuple_Type,
                          &uv_sets, &PyTuple_Type, &color_sets, &tangents, &bones, &weights) ||
        !read_topology(mesh, positions, corners, starts)) {
        return false;
    }
    bool ok = true;
    mp_shape per_face = MP_SHAPE1(mesh->face_count);
    mesh->face_slots = borrow_array(&ok, slots, "face_slots", NPY_INT32, per_face);
    mesh->face_smoothing = borrow_array(&ok, smoothing, "face_smoothing", NPY_INT32, per_face);
    mesh->smooth = smooth;
    mesh->triangles = borrow_array(&ok, triangles, "triangles", NPY_UINT32, MP_SHAPE2(MP_ANY, 3));
    mesh->triangle_count = mesh->triangles ? mp_py_size(triangles, 0) : 0;
    mesh->loose_edges = borrow_array(&ok, edges, "loose_edges", NPY_INT32, MP_SHAPE2(MP_ANY, 2));
    mesh->loose_edge_count = mesh->loose_edges ? mp_py_size(edges, 0) : 0;
    mesh->normals = borrow_attribute(&ok, mesh, normals, "normals", 3);
    mesh->uv_set_count =
        borrow_sets(&ok, mesh->uv_sets, MP_MAX_UV_SETS, mesh, uv_sets, "uv_sets", 2);
    mesh->color_set_count =
        borrow_sets(&ok, mesh->color_sets, MP_MAX_COLOR_SETS, mesh, color_sets, "color_sets", 4);
    mesh->tangents =
        borrow_array(&ok, tangents, "tangents", NPY_FLOAT32, MP_SHAPE2(mesh->corner_count, 4));
    mp_shape per_influence = MP_SHAPE2(mesh->vertex_count, MP_INFLUENCES);
    mesh->bones = borrow_array(&ok, bones, "bones", NPY_INT32, per_influence);
    mesh->weights = borrow_array(&ok, weights, "weights", NPY_FLOAT32, per_influence);
    if (ok && !mesh->bones != !mesh->weights) {
        PyErr_SetString(PyExc_ValueError, "bones and weights go together");
        return false;
    }
    return ok;
}

static PyObject *check_mesh(PyObject *module, PyObject *args)
{
    mp_mesh mesh = {0};
    if (!read_mesh(&mesh, args)) {
        return NULL;
    }
    mp_error error;
    PyThreadState *thread = mesh.corner_count < SMALL_MESH ? NULL : PyEval_SaveThread();
    mp_status status = mp_mesh_check(&mesh, &error);
    if (thread) {
        PyEval_RestoreThread(thread);
    }
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    void *memory;
    PyObject *capsule = mp_py_new_capsule(&memory, sizeof(mesh_handle), HANDLE_NAME, free_handle);
    if (capsule) {
        *(mesh_handle *)memory = (mesh_handle){mesh, Py_NewRef(args)};
    }
    return capsule;
}

static PyObject *sort_faces(PyObject *Py_UNUSED(module), PyObject *handle)
{
    const mp_mesh *mesh;
    if (!mp_py_as_mesh(handle, (void *)&mesh)) {
        return NULL;
    }
    const mp_array_field fields[] = {
        {"faces", NPY_UINT32, MP_SHAPE1(mesh->face_count)},
        {"slot_starts", NPY_UINT32, MP_SHAPE1(mesh->slot_count + 1)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (!arrays) {
        return NULL;
    }
    Py_BEGIN_ALLOW_THREADS
    mp_mesh_sort_faces(data[0], data[1], mesh);
    Py_END_ALLOW_THREADS
    return arrays;
}

static PyObject *take_faces(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    PyObject *face_array;
    if (!PyArg_ParseTuple(args, "O&O", mp_py_as_mesh, &mesh, &face_array)) {
        return NULL;
    }
    const uint32_t *faces = mp_py_array(face_array, "faces", NPY_UINT32, MP_SHAPE1(MP_ANY));
    if (!faces) {
        return NULL;
    }
    size_t count = mp_py_size(face_array, 0);
    size_t corners;
    mp_status status = mp_mesh_count_corners(&corners, mesh, faces, count);
    if (status != MP_OK) {
        return mp_py_raise(module, status, NULL);
    }
    enum { STARTS, CORNERS, CORNER_VERTICES, VERTICES, TRIANGLES };
    const mp_array_field fields[] = {
        [STARTS] = {"face_starts", NPY_UINT32, MP_SHAPE1(count + 1)},
        [CORNERS] = {"source_corners", NPY_UINT32, MP_SHAPE1(corners)},
        [CORNER_VERTICES] = {"corner_vertices", NPY_INT32, MP_SHAPE1(corners)},
        [VERTICES] = {"source_vertices", NPY_UINT32, MP_SHAPE1(corners)},
        [TRIANGLES] = {"triangles", NPY_UINT32,
                       MP_SHAPE2(mesh->triangles ? corners - 2 * count : 0, 3)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (!arrays) {
        return NULL;
    }
    mp_submesh out = {.face_starts = data[STARTS],
                      .corners = data[CORNERS],
                      .corner_vertices = data[CORNER_VERTICES],
                      .vertices = data[VERTICES],
                      .triangles = mesh->triangles ? data[TRIANGLES] : NULL};
    Py_BEGIN_ALLOW_THREADS
    status = mp_mesh_take_faces(&out, mesh, faces, count);
    Py_END_ALLOW_THREADS
    if (status == MP_OK) {
        PyObject *used = mp_py_copy(out.vertices, NPY_UINT32, MP_SHAPE1(out.vertex_count));
        if (!used || PyObject_SetAttrString(arrays, "source_vertices", used) < 0 ||
            (!mesh->triangles && PyObject_SetAttrString(arrays, "triangles", Py_None) < 0)) {
            Py_CLEAR(arrays);
        }
        Py_XDECREF(used);
    }
    return mp_py_result(arrays, module, status, NULL);
}

static PyObject *mesh_bounds(PyObject *Py_UNUSED(module), PyObject *args)
{
    const mp_mesh *mesh;
    mp_affine map;
    if (!PyArg_ParseTuple(args, "O&O&", mp_py_as_mesh, &mesh, mp_py_as_affine, &map)) {
        return NULL;
    }
    mp_bounds bounds = mp_mesh_bounds(mesh, &map);
    return mp_py_copy(&bounds, NPY_FLOAT64, MP_SHAPE2(2, 3));
}

static PyObject *find_edges(PyObject *module, PyObject *handle)
{
    const mp_mesh *mesh;
    if (!mp_py_as_mesh(handle, (void *)&mesh)) {
        return NULL;
    }
    size_t sides = mesh->corner_count + mesh->loose_edge_count;
    PyObject *edges = mp_py_new_array(NPY_INT32, MP_SHAPE2(sides, 2));
    PyObject *side_edges = edges ? mp_py_new_array(NPY_INT32, MP_SHAPE1(sides)) : NULL;
    if (!side_edges) {
        Py_XDECREF(edges);
        return NULL;
    }
    size_t count;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_mesh_find_edges(mp_py_data(edges), &count, mp_py_data(side_edges), mesh);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(edges);
        Py_DECREF(side_edges);
        return mp_py_raise(module, status, NULL);
    }
    return mp_py_fields("{s:n,s:N,s:N}", "count", (Py_ssize_t)count, "vertices", edges,
                        "side_edges", side_edges);
}

static PyObject *find_shading(PyObject *module, PyObject *args)
{
    const mp_mesh *mesh;
    PyObject *edge_array;
    Py_ssize_t edge_count;
    if (!PyArg_ParseTuple(args, "O&On", mp_py_as_mesh, &mesh, &edge_array, &edge_count)) {
        return NULL;
    }
    const int32_t *corner_edges =
        mp_py_array(edge_array, "corner_edges", NPY_INT32, MP_SHAPE1(mesh->corner_count));
    if (!corner_edges) {
        return NULL;
    }
    if (!mesh->normals.values || (size_t)edge_count > mesh->corner_count + mesh->loose_edge_count) {
        PyErr_SetString(PyExc_ValueError, "the mesh must have normals, and that many edges");
        return NULL;
    }
    /* The system hands out large arrays of zeros untouched, so what goes unused costs nothing. */
    size_t rows = mesh->vertex_count > mesh->corner_count ? mesh->vertex_count : mesh->corner_count;
    PyObject *sharp = PyArray_ZEROS(1, MP_SHAPE1(edge_count).sizes, NPY_BOOL, 0);
    PyObject *normals = sharp ? PyArray_ZEROS(2, MP_SHAPE2(rows, 3).sizes, NPY_FLOAT32, 0) : NULL;
    PyObject *patch =
        normals ? PyArray_ZEROS(1, MP_SHAPE1(mesh->face_count).sizes, NPY_BOOL, 0) : NULL;
    if (!patch) {
        Py_XDECREF(sharp);
        Py_XDECREF(normals);
        return NULL;
    }
    mp_shading found = {.sharp_edges = mp_py_data(sharp),
                        .custom_normals = mp_py_data(normals),
                        .in_patch = mp_py_data(patch)};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_find_shading(&found, mesh, corner_edges, (size_t)edge_count);
    Py_END_ALLOW_THREADS
    PyObject *result =
        status == MP_OK
            ? mp_py_fields("{s:O,s:O,s:O,s:i,s:O}", "is_flat", found.is_flat ? Py_True : Py_False,
                           "sharp_edges", sharp, "custom_normals",
                           found.has_custom_normals ? normals : Py_None, "domain",
                           (int)found.domain, "in_patch", patch)
            : mp_py_raise(module, status, NULL);
    Py_DECREF(sharp);
    Py_DECREF(normals);
    Py_DECREF(patch);
    return result;
}

static PyObject *all_below(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    int limit;
    if (!PyArg_ParseTuple(args, "Oi", &array, &limit)) {
        return NULL;
    }
    const int32_t *indices = mp_py_array(array, "indices", NPY_INT32, MP_SHAPE1(MP_ANY));
    if (!indices) {
        return NULL;
    }
    return PyBool_FromLong(limit >= 0 &&
                           mp_all_below(indices, mp_py_size(array, 0), (size_t)limit));
}

static PyObject *find_loose_edges(PyObject *module, PyObject *args)
{
    PyObject *corner_array;
    Py_ssize_t edge_count;
    if (!PyArg_ParseTuple(args, "On", &corner_array, &edge_count)) {
        return NULL;
    }
    const int32_t *corner_edges =
        mp_py_array(corner_array, "corner_edges", NPY_INT32, MP_SHAPE1(MP_ANY));
    PyObject *edges = corner_edges ? mp_py_new_array(NPY_UINT32, MP_SHAPE1(edge_count)) : NULL;
    if (!edges) {
        return NULL;
    }
    size_t count;
    mp_status status = mp_find_loose_edges(mp_py_data(edges), &count, (size_t)edge_count,
                                           corner_edges, mp_py_size(corner_array, 0));
    if (status != MP_OK) {
        Py_DECREF(edges);
        return mp_py_raise(module, status, NULL);
    }
    return mp_py_shorten(edges, count);
}

PyMethodDef mp_mesh_methods[] = {
    {"check_mesh", check_mesh, METH_VARARGS,
     "check_mesh(positions, corner_vertices, face_starts, face_slots, face_smoothing, smooth, "
     "triangles, loose_edges, normals, uv_sets, color_sets, tangents, bones, weights, /)\n--\n\n"
     "Checks a mesh, makes its arrays read-only, and returns the handle that other functions "
     "take."},
    {"sort_faces", sort_faces, METH_O,
     "sort_faces(mesh, /)\n--\n\nReturns the faces in order of material slot, and where each slot "
     "starts."},
    {"take_faces", take_faces, METH_VARARGS,
     "take_faces(mesh, faces, /)\n--\n\n"
     "Returns the topology of a mesh of only those faces."},
    {"mesh_bounds", mesh_bounds, METH_VARARGS,
     "mesh_bounds(mesh, matrix, /)\n--\n\nReturns the bounds of the transformed faces."},
    {"find_edges", find_edges, METH_O,
     "find_edges(mesh, /)\n--\n\nLists the distinct edges of the faces and the loose edges."},
    {"find_shading", find_shading, METH_VARARGS,
     "find_shading(mesh, corner_edges, edge_count, /)\n--\n\n"
     "Finds the sharp edges and custom normals with which Blender shows the mesh's normals."},
    {"all_below", all_below, METH_VARARGS,
     "all_below(indices, limit, /)\n--\n\nTells whether each index is from 0 to limit - 1."},
    {"find_loose_edges", find_loose_edges, METH_VARARGS,
     "find_loose_edges(corner_edges, edge_count, /)\n--\n\nLists the edges that no corner uses."},
    {0},
};
