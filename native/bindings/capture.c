/* The calls into Blender that a capture repeats for every object and every mesh.
 *
 * All go through Python's API, as a script's would, so nothing here knows Blender's memory. Each
 * takes from 0.1 to 2 microseconds, which is most of what a small object costs. So each collection
 * is fetched once, and nothing is asked twice.
 *
 * The helpers that take an object pass a NULL on, so only the end of a chain needs a check. */
#include "bindings/bindings.h"

/* Up to here, fetching vertices one by one is quicker than finding their attribute. */
enum { FEW_VERTICES = 32 };

/* clang-format off */
#define WORDS(X) \
    X(attributes) X(co) X(corner_normals) X(data) X(edges) X(loop_start) \
    X(loops) X(material) X(material_slots) X(name) X(normals_domain) X(object) \
    X(original) X(parent) X(polygon_normals) X(polygons) X(position) X(show_self) X(uv) \
    X(uv_layers) X(value) X(vector) X(vertex_normals) X(vertices)
/* clang-format on */

/* Blender's names as Python strings, made once. */
static struct {
#define DECLARE(text) PyObject *text;
    WORDS(DECLARE)
    PyObject *corner_vert;
} words;

static bool make_word(PyObject **word, const char *text)
{
    if (!*word) {
        *word = PyUnicode_InternFromString(text);
    }
    return *word != NULL;
}

static bool make_words(void)
{
#define MAKE(text) make_word(&words.text, #text) &&
    return words.corner_vert || (WORDS(MAKE) make_word(&words.corner_vert, ".corner_vert"));
}

static PyObject *get(PyObject *owner, PyObject *name)
{
    return owner ? PyObject_GetAttr(owner, name) : NULL;
}

/* Returns an attribute of `owner`, and releases `owner`. */
static PyObject *take(PyObject *owner, PyObject *name)
{
    PyObject *value = get(owner, name);
    Py_XDECREF(owner);
    return value;
}

/* Returns the length of a collection that `owner` has, or -1. */
static Py_ssize_t count_of(PyObject *owner, PyObject *name)
{
    PyObject *collection = get(owner, name);
    Py_ssize_t count = collection ? PyObject_Size(collection) : -1;
    Py_XDECREF(collection);
    return count;
}

/* Returns whether an attribute is true, or -1. */
static int is_set(PyObject *owner, PyObject *name)
{
    PyObject *value = get(owner, name);
    int result = value ? PyObject_IsTrue(value) : -1;
    Py_XDECREF(value);
    return result;
}

static int as_callable(PyObject *object, void *reference)
{
    if (!PyCallable_Check(object)) {
        PyErr_SetString(PyExc_TypeError, "a function is needed");
        return 0;
    }
    *(PyObject **)reference = object;
    return 1;
}

/* A field of each item of a collection. Only with Blender's own type is fetching a plain copy. */
typedef struct {
    PyObject *name;
    int type, width;
} item_field;

/* Copies the field of `count` items to the start of `array`, which it returns or releases. It also
 * releases `items`. Blender takes only flat buffers, and a view is the quickest one to make. */
static PyObject *fetch_into(PyObject *array, PyObject *fetch, PyObject *items, item_field field,
                            Py_ssize_t count)
{
    PyObject *view = NULL;
    if (array) {
        char *format = field.type == NPY_FLOAT32 ? "f" : field.type == NPY_INT32 ? "i" : "I";
        Py_ssize_t length = count * field.width;
        view = PyMemoryView_FromBuffer(&(Py_buffer){.buf = mp_py_data(array),
                                                    .len = 4 * length,
                                                    .itemsize = 4,
                                                    .ndim = 1,
                                                    .format = format,
                                                    .shape = &length});
    }
    PyObject *done =
        view ? PyObject_CallFunctionObjArgs(fetch, items, field.name, view, NULL) : NULL;
    if (!done) {
        Py_CLEAR(array);
    }
    Py_XDECREF(done);
    Py_XDECREF(view);
    Py_XDECREF(items);
    return array;
}

/* Returns the field of `count` items, in rows unless its width is 1. Releases `items`. */
static PyObject *fetch_rows(PyObject *fetch, PyObject *items, item_field field, Py_ssize_t count)
{
    mp_shape shape = field.width == 1 ? MP_SHAPE1(count) : MP_SHAPE2(count, field.width);
    return fetch_into(items ? mp_py_new_array(field.type, shape) : NULL, fetch, items, field,
                      count);
}

static PyObject *attribute_items(PyObject *attributes, PyObject *name)
{
    return take(PyObject_GetItem(attributes, name), words.data);
}

static PyObject *read_positions(PyObject *fetch, PyObject *data, PyObject *attributes)
{
    PyObject *items = get(data, words.vertices);
    Py_ssize_t count = items ? PyObject_Size(items) : -1;
    if (count >= 0 && count <= FEW_VERTICES) { /* an empty mesh has no such attribute, either */
        return fetch_rows(fetch, items, (item_field){words.co, NPY_FLOAT32, 3}, count);
    }
    Py_XDECREF(items);
    items = count < 0 ? NULL : attribute_items(attributes, words.position);
    return fetch_rows(fetch, items, (item_field){words.vector, NPY_FLOAT32, 3}, count);
}

static PyObject *read_corners(PyObject *fetch, PyObject *data, PyObject *attributes)
{
    Py_ssize_t count = count_of(data, words.loops);
    if (count <= 0) {
        return count < 0 ? NULL : mp_py_new_array(NPY_INT32, MP_SHAPE1(0));
    }
    return fetch_rows(fetch, attribute_items(attributes, words.corner_vert),
                      (item_field){words.value, NPY_INT32, 1}, count);
}

static PyObject *read_starts(PyObject *fetch, PyObject *data, size_t corner_count)
{
    PyObject *faces = get(data, words.polygons);
    Py_ssize_t count = faces ? PyObject_Size(faces) : -1;
    PyObject *starts = count < 0 ? NULL : mp_py_new_array(NPY_UINT32, MP_SHAPE1(count + 1));
    if (starts) {
        ((uint32_t *)mp_py_data(starts))[count] = (uint32_t)corner_count;
    }
    return fetch_into(starts, fetch, faces, (item_field){words.loop_start, NPY_UINT32, 1}, count);
}

/* Returns the UVs of a mesh that has one map, and otherwise None. */
static PyObject *read_only_map(Py_ssize_t *map_count, PyObject *fetch, PyObject *data,
                               size_t corner_count)
{
    PyObject *maps = get(data, words.uv_layers);
    *map_count = maps ? PyObject_Size(maps) : -1;
    PyObject *uvs = NULL;
    if (*map_count == 1 && corner_count) {
        uvs = fetch_rows(fetch, take(PySequence_GetItem(maps, 0), words.uv),
                         (item_field){words.vector, NPY_FLOAT32, 2}, (Py_ssize_t)corner_count);
    } else if (*map_count >= 0) {
        uvs = Py_NewRef(Py_None);
    }
    Py_XDECREF(maps);
    return uvs;
}

static PyObject *read_geometry(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *data, *fetch;
    int wants_uvs, wants_edges;
    if (!PyArg_ParseTuple(args, "OO&pp", &data, as_callable, &fetch, &wants_uvs, &wants_edges) ||
        !make_words()) {
        return NULL;
    }
    PyObject *attributes = get(data, words.attributes);
    PyObject *positions = attributes ? read_positions(fetch, data, attributes) : NULL;
    PyObject *corners = positions ? read_corners(fetch, data, attributes) : NULL;
    size_t corner_count = corners ? mp_py_size(corners, 0) : 0;
    PyObject *starts = corners ? read_starts(fetch, data, corner_count) : NULL;
    PyObject *uvs = NULL;
    Py_ssize_t map_count = 0;
    if (starts) {
        uvs = wants_uvs ? read_only_map(&map_count, fetch, data, corner_count) : Py_NewRef(Py_None);
    }
    Py_ssize_t edge_count = uvs && wants_edges ? count_of(data, words.edges) : 0;
    PyObject *shading = uvs && edge_count >= 0 ? get(data, words.normals_domain) : NULL;
    PyObject *result = shading ? Py_BuildValue("OOOOOnnO", attributes, positions, corners, starts,
                                               uvs, map_count, edge_count, shading)
                               : NULL;
    Py_XDECREF(attributes);
    Py_XDECREF(positions);
    Py_XDECREF(corners);
    Py_XDECREF(starts);
    Py_XDECREF(uvs);
    Py_XDECREF(shading);
    return result;
}

static PyObject *read_normals(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *data, *fetch;
    int domain;
    if (!PyArg_ParseTuple(args, "OO&i", &data, as_callable, &fetch, &domain) || !make_words()) {
        return NULL;
    }
    if (domain < MP_PER_POINT || domain > MP_PER_CORNER) {
        PyErr_SetString(PyExc_ValueError, "domain must be a Domain");
        return NULL;
    }
    PyObject *const sources[] = {[MP_PER_POINT] = words.vertex_normals,
                                 [MP_PER_FACE] = words.polygon_normals,
                                 [MP_PER_CORNER] = words.corner_normals};
    PyObject *items = get(data, sources[domain]);
    Py_ssize_t count = items ? PyObject_Size(items) : -1;
    if (count < 0) {
        Py_CLEAR(items);
    }
    return fetch_rows(fetch, items, (item_field){words.vector, NPY_FLOAT32, 3}, count);
}

static PyObject *count_edges(PyObject *module, PyObject *handle)
{
    const mp_mesh *mesh;
    if (!mp_py_as_mesh(handle, (void *)&mesh)) {
        return NULL;
    }
    size_t sides = mesh->corner_count + mesh->loose_edge_count, count = 0;
    int32_t *room = mp_allocate(sides, 3 * sizeof *room);
    mp_status status =
        room ? mp_mesh_find_edges(room + sides, &count, room, mesh) : MP_OUT_OF_MEMORY;
    free(room);
    return status == MP_OK ? PyLong_FromSize_t(count) : mp_py_raise(module, status, NULL);
}

/* The arguments of walk_objects, and what it has found. */
typedef struct {
    PyObject *chosen, *skipped, *alike, *address, *read;
    PyObject *objects, *instances;
    Py_ssize_t count;
    bool has_instances;
} object_walk;

/* Returns (the address of the object's data, the material of each slot...). */
static PyObject *contents_of(const object_walk *walk, PyObject *object, PyObject *data)
{
    PyObject *slots = get(object, words.material_slots);
    Py_ssize_t count = slots ? PyObject_Size(slots) : -1;
    /* Blender finds a slot by counting up to it, and setting up its iterator is slow. */
    PyObject *list = count > 1 ? PySequence_List(slots) : Py_XNewRef(slots);
    PyObject *contents = list && count >= 0 ? PyTuple_New(1 + count) : NULL;
    for (Py_ssize_t i = 0; contents && i <= count; i++) {
        PyObject *part = i == 0 ? PyObject_CallFunctionObjArgs(walk->address, data, NULL)
                                : take(PySequence_GetItem(list, i - 1), words.material);
        if (!part || PyTuple_SetItem(contents, i, part) < 0) {
            Py_CLEAR(contents);
        }
    }
    Py_XDECREF(list);
    Py_XDECREF(slots);
    return contents;
}

/* Returns (name, place, what the item shows). */
static PyObject *read_item(const object_walk *walk, PyObject *item, PyObject *object,
                           PyObject *owner)
{
    PyObject *name = get(object, words.name);
    PyObject *place = name ? PyLong_FromSsize_t(walk->count) : NULL;
    int is_shown = place ? is_set(item, words.show_self) : -1;
    PyObject *data = NULL, *contents = NULL, *shown = NULL;
    if (is_shown >= 0) {
        data = is_shown ? get(object, words.data) : Py_NewRef(Py_None);
    }
    if (data) {
        contents = data == Py_None ? PyTuple_New(0) : contents_of(walk, object, data);
    }
    if (contents) {
        shown = Py_XNewRef(PyDict_GetItemWithError(walk->alike, contents));
    }
    if (!shown && !PyErr_Occurred()) {
        shown = PyObject_CallFunctionObjArgs(walk->read, item, object, owner, name, place, data,
                                             contents, NULL);
    }
    if (shown && !PyTuple_Check(shown)) {
        PyErr_SetString(PyExc_TypeError, "what an item shows must be a tuple");
        Py_CLEAR(shown);
    }
    PyObject *found = shown ? PyTuple_Pack(3, name, place, shown) : NULL;
    Py_XDECREF(name);
    Py_XDECREF(place);
    Py_XDECREF(data);
    Py_XDECREF(contents);
    Py_XDECREF(shown);
    return found;
}

static bool add_instance(PyObject *instances, PyObject *owner, PyObject *found)
{
    PyObject *list = PyDict_GetItemWithError(instances, owner);
    if (list || PyErr_Occurred()) {
        return list && PyList_Append(list, found) == 0;
    }
    list = Py_BuildValue("[O]", found);
    bool ok = list && PyDict_SetItem(instances, owner, list) == 0;
    Py_XDECREF(list);
    return ok;
}

/* Returns whether the object and its instances are to be read, or -1. */
static int is_wanted(const object_walk *walk, PyObject *owner)
{
    int is_chosen = walk->chosen == Py_None ? 1 : PySet_Contains(walk->chosen, owner);
    if (is_chosen <= 0) {
        return is_chosen;
    }
    int is_skipped = PySet_Contains(walk->skipped, owner);
    return is_skipped < 0 ? -1 : !is_skipped;
}

static bool visit(object_walk *walk, PyObject *item)
{
    PyObject *object = get(item, words.object);
    PyObject *instancer = object ? get(item, words.parent) : NULL;
    bool is_instance = instancer != Py_None;
    PyObject *owner = get(is_instance ? instancer : object, words.original);
    int wanted = owner ? is_wanted(walk, owner) : -1;
    PyObject *found = wanted > 0 ? read_item(walk, item, object, owner) : NULL;
    bool ok = wanted == 0;
    if (found) {
        ok = is_instance ? add_instance(walk->instances, owner, found)
                         : PyDict_SetItem(walk->objects, owner, found) == 0;
    }
    walk->has_instances |= is_instance;
    walk->count++;
    Py_XDECREF(object);
    Py_XDECREF(instancer);
    Py_XDECREF(owner);
    Py_XDECREF(found);
    return ok;
}

static PyObject *walk_objects(PyObject *Py_UNUSED(module), PyObject *args)
{
    object_walk walk = {0};
    PyObject *items;
    if (!PyArg_ParseTuple(args, "OOO!O!O&O&", &items, &walk.chosen, &PySet_Type, &walk.skipped,
                          &PyDict_Type, &walk.alike, as_callable, &walk.address, as_callable,
                          &walk.read) ||
        !make_words()) {
        return NULL;
    }
    if (walk.chosen != Py_None && !PyAnySet_Check(walk.chosen)) {
        PyErr_SetString(PyExc_TypeError, "chosen must be a set or None");
        return NULL;
    }
    walk.objects = PyDict_New();
    walk.instances = walk.objects ? PyDict_New() : NULL;
    PyObject *iterator = walk.instances ? PyObject_GetIter(items) : NULL;
    for (bool ok = iterator != NULL; ok;) {
        PyObject *item = PyIter_Next(iterator);
        ok = item && visit(&walk, item);
        Py_XDECREF(item);
    }
    Py_XDECREF(iterator);
    PyObject *result = NULL;
    if (!PyErr_Occurred()) {
        result = mp_py_fields("{s:O,s:O,s:n,s:O}", "objects", walk.objects, "instances",
                              walk.instances, "count", walk.count, "has_instances",
                              walk.has_instances ? Py_True : Py_False);
    }
    Py_XDECREF(walk.objects);
    Py_XDECREF(walk.instances);
    return result;
}

PyMethodDef mp_capture_methods[] = {
    {"walk_objects", walk_objects, METH_VARARGS,
     "walk_objects(items, chosen, skipped, alike, address, read, /)\n--\n\n"
     "Lists the items of `depsgraph.object_instances` by the original object that owns them.\n\n"
     "An item's contents are the address of its data and its materials, or () if it shows no "
     "data. What it shows is `alike[contents]`, or else "
     "`read(item, object, owner, name, place, data, contents)`."},
    {"read_geometry", read_geometry, METH_VARARGS,
     "read_geometry(data, fetch, wants_uvs, wants_edges, /)\n--\n\n"
     "Reads what every format needs of one of Blender's meshes. `fetch` is its foreach_get."},
    {"read_normals", read_normals, METH_VARARGS,
     "read_normals(data, fetch, domain, /)\n--\n\n"
     "Reads the normals of one of Blender's meshes, whose indices must be in range."},
    {"count_edges", count_edges, METH_O,
     "count_edges(mesh, /)\n--\n\nCounts the distinct edges of the faces and the loose edges."},
    {0},
};
