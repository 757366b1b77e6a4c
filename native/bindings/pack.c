/* Builds a scene pack. One thread at a time may use a pack. */
#include "bindings/scene.h"

#include "scene/pack.h"
#include "scene/pack_records.h"

#define PACK_NAME "meshport.Pack"

static void free_pack(PyObject *capsule)
{
    mp_pack *pack = PyCapsule_GetPointer(capsule, PACK_NAME);
    mp_pack_free(pack);
    free(pack);
}

static int as_pack(PyObject *capsule, void *reference)
{
    return (*(mp_pack **)reference = PyCapsule_GetPointer(capsule, PACK_NAME)) != NULL;
}

static PyObject *pack_new(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    void *pack;
    return mp_py_new_capsule(&pack, sizeof(mp_pack), PACK_NAME, free_pack);
}

static PyObject *pack_add_text(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pack *pack;
    mp_text text;
    if (!PyArg_ParseTuple(args, "O&O&", as_pack, &pack, mp_py_as_text, &text)) {
        return NULL;
    }
    return PyLong_FromUnsignedLong(mp_pack_add_text(pack, text));
}

static const mp_pack_field *find_field(const mp_pack_record *kind, const char *name)
{
    const mp_pack_field *field = kind && name ? mp_pack_find_field(kind, name) : NULL;
    if (!field && !PyErr_Occurred()) {
        PyErr_Format(PyExc_ValueError, "no such record or field: %s", name);
    }
    return field;
}

/* Reads a number, or a tuple of them. None stands for no index. */
static bool read_field(mp_any_record *record, const mp_pack_field *field, PyObject *value)
{
    if (field->count > 1 && PyTuple_Size(value) != (Py_ssize_t)field->count) {
        PyErr_Format(PyExc_ValueError, "%s needs a tuple of %zu", field->name, field->count);
        return false;
    }
    for (size_t i = 0; i < field->count && !PyErr_Occurred(); i++) {
        PyObject *item = field->count > 1 ? PyTuple_GetItem(value, (Py_ssize_t)i) : value;
        mp_pack_set_field(record, field, i,
                          item == Py_None ? SCENEPACK_NONE : PyFloat_AsDouble(item));
    }
    return !PyErr_Occurred();
}

static bool read_record(mp_any_record *record, const mp_pack_record *kind, PyObject *fields)
{
    memset(record, 0, sizeof *record);
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(fields, &at, &key, &value);) {
        const mp_pack_field *field = find_field(kind, PyUnicode_AsUTF8AndSize(key, NULL));
        if (!field || !read_field(record, field, value)) {
            return false;
        }
    }
    return true;
}

static PyObject *pack_add(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pack *pack;
    const char *name;
    PyObject *fields;
    if (!PyArg_ParseTuple(args, "O&sO!", as_pack, &pack, &name, &PyDict_Type, &fields)) {
        return NULL;
    }
    const mp_pack_record *kind = mp_pack_find_record(name);
    if (!kind || kind->section < 0) {
        return PyErr_Format(PyExc_ValueError, "no section holds a plain %s", name);
    }
    mp_any_record record;
    if (!read_record(&record, kind, fields)) {
        return NULL;
    }
    return PyLong_FromUnsignedLong(
        mp_pack_append(pack, (unsigned)kind->section, &record, 1, kind->size));
}

static PyObject *pack_add_texture(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pack *pack;
    PyObject *fields;
    mp_text pixels;
    mp_any_record record;
    if (!PyArg_ParseTuple(args, "O&O!O&", as_pack, &pack, &PyDict_Type, &fields, mp_py_as_text,
                          &pixels) ||
        !read_record(&record, mp_pack_find_record("texture"), fields)) {
        return NULL;
    }
    return PyLong_FromUnsignedLong(mp_pack_add_texture(pack, record.texture, pixels));
}

/* Borrows a tuple of (name, slider, positions, normals). Returns an array that the caller frees. */
static mp_pack_morph *read_morphs(PyObject *tuple, const mp_mesh *mesh)
{
    mp_pack_morph *morphs = mp_allocate_zeroed((size_t)PyTuple_Size(tuple), sizeof *morphs);
    if (!morphs) {
        PyErr_NoMemory();
        return NULL;
    }
    mp_shape of_normals = MP_SHAPE2(mp_mesh_domain_size(mesh, mesh->normals.domain), 3);
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        PyObject *morph = PyTuple_GetItem(tuple, i), *positions, *normals;
        if (!PyTuple_Check(morph)) {
            PyErr_SetString(PyExc_TypeError, "each morph must be a tuple");
        } else if (PyArg_ParseTuple(morph, "I(ff)OO", &morphs[i].name, &morphs[i].min_weight,
                                    &morphs[i].max_weight, &positions, &normals)) {
            morphs[i].positions =
                mp_py_array(positions, "positions", NPY_FLOAT32, MP_SHAPE2(mesh->vertex_count, 3));
            morphs[i].normals = normals == Py_None
                                    ? NULL
                                    : mp_py_array(normals, "normals", NPY_FLOAT32, of_normals);
        }
        if (PyErr_Occurred()) {
            free(morphs);
            return NULL;
        }
    }
    return morphs;
}

static PyObject *pack_add_mesh(PyObject *module, PyObject *args)
{
    mp_pack *pack;
    mp_pack_mesh mesh = {0};
    PyObject *source, *morph_tuple;
    if (!PyArg_ParseTuple(args, "O&IO!O!", as_pack, &pack, &mesh.name, &PyTuple_Type, &source,
                          &PyTuple_Type, &morph_tuple) ||
        !mp_py_read_scene_mesh(&mesh.source, source)) {
        return NULL;
    }
    mp_pack_morph *morphs = read_morphs(morph_tuple, mesh.source.mesh);
    if (!morphs) {
        return NULL;
    }
    mesh.morphs = morphs;
    mesh.morph_count = (size_t)PyTuple_Size(morph_tuple);
    mp_packed_mesh added;
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_pack_add_mesh(pack, &added, &mesh, &error);
    Py_END_ALLOW_THREADS
    free(morphs);
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    return mp_py_fields("{s:I,s:I,s:n}", "first", added.first_mesh, "count", added.mesh_count,
                        "vertices", (Py_ssize_t)added.vertex_count);
}

static PyObject *pack_add_timeline(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pack *pack;
    PyObject *array;
    if (!PyArg_ParseTuple(args, "O&O", as_pack, &pack, &array)) {
        return NULL;
    }
    const float *times = mp_py_array(array, "times", NPY_FLOAT32, MP_SHAPE1(MP_ANY));
    return times ? PyLong_FromUnsignedLong(mp_pack_add_timeline(pack, times, mp_py_size(array, 0)))
                 : NULL;
}

static PyObject *pack_add_values(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pack *pack;
    PyObject *array;
    int as_shorts;
    if (!PyArg_ParseTuple(args, "O&Op", as_pack, &pack, &array, &as_shorts)) {
        return NULL;
    }
    const double *values = mp_py_array(array, "values", NPY_FLOAT64, MP_SHAPE1(MP_ANY));
    return values ? PyLong_FromUnsignedLong(
                        mp_pack_add_values(pack, values, mp_py_size(array, 0), as_shorts))
                  : NULL;
}

static PyObject *pack_add_track(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pack *pack;
    const char *kind_name, *field_name;
    scenepack_track track = {0};
    if (!PyArg_ParseTuple(args, "O&(sIs)(bbII)", as_pack, &pack, &kind_name, &track.index,
                          &field_name, &track.components, &track.flags, &track.timeline,
                          &track.first_value)) {
        return NULL;
    }
    const mp_pack_record *kind = mp_pack_find_record(kind_name);
    const mp_pack_field *field = find_field(kind, field_name);
    if (!field) {
        return NULL;
    }
    if (kind->target < 0 || field->type != MP_FIELD_FLOAT || track.components > field->count) {
        return PyErr_Format(PyExc_ValueError, "no track can hold these values of %s", field_name);
    }
    track.target = (uint8_t)kind->target;
    track.field = (uint8_t)(field->offset / sizeof(float));
    return PyLong_FromUnsignedLong(mp_pack_append(pack, SCENEPACK_TRACKS, &track, 1, sizeof track));
}

static PyObject *pack_finish(PyObject *module, PyObject *args)
{
    mp_pack *pack;
    PyObject *fields;
    mp_any_record record;
    if (!PyArg_ParseTuple(args, "O&O!", as_pack, &pack, &PyDict_Type, &fields) ||
        !read_record(&record, mp_pack_find_record("header"), fields)) {
        return NULL;
    }
    pack->header = record.header;
    mp_buffer head = {0};
    mp_status status = mp_pack_finish(pack, &head);
    if (status != MP_OK) {
        mp_buffer_free(&head);
        return mp_py_raise(
            module, status,
            &(mp_error){
                "it would pass 4 GiB, the limit for a scene pack; export the level in parts"});
    }
    PyObject *pieces = Py_BuildValue("[N]", mp_py_take_buffer(&head));
    for (int kind = 0; pieces && kind < SCENEPACK_SECTION_KINDS; kind++) {
        PyObject *piece = mp_py_take_buffer(&pack->sections[kind]);
        if (!piece || PyList_Append(pieces, piece) < 0) {
            Py_CLEAR(pieces);
        }
        Py_XDECREF(piece);
    }
    return pieces;
}

PyMethodDef mp_pack_methods[] = {
    {"pack_new", pack_new, METH_NOARGS, "pack_new()\n--\n\nStarts an empty scene pack."},
    {"pack_add_text", pack_add_text, METH_VARARGS,
     "pack_add_text(pack, text, /)\n--\n\nAdds a string. Returns what records call it."},
    {"pack_add", pack_add, METH_VARARGS,
     "pack_add(pack, kind, fields, /)\n--\n\nAdds a plain record. Returns its index."},
    {"pack_add_texture", pack_add_texture, METH_VARARGS,
     "pack_add_texture(pack, fields, blocks, /)\n--\n\nAdds a texture. Returns its index."},
    {"pack_add_mesh", pack_add_mesh, METH_VARARGS,
     "pack_add_mesh(pack, name, source, morphs, /)\n--\n\n"
     "Adds a mesh. `source` holds the arguments of scene_mesh_index. Returns a PackedMesh."},
    {"pack_add_timeline", pack_add_timeline, METH_VARARGS,
     "pack_add_timeline(pack, times, /)\n--\n\nAdds the times of keys. Returns their index."},
    {"pack_add_values", pack_add_values, METH_VARARGS,
     "pack_add_values(pack, values, as_shorts, /)\n--\n\nAdds the values of keys. Returns the "
     "first one's index."},
    {"pack_add_track", pack_add_track, METH_VARARGS,
     "pack_add_track(pack, target, keys, /)\n--\n\n"
     "Lets stored keys move a record's field. Returns the track's index."},
    {"pack_finish", pack_finish, METH_VARARGS,
     "pack_finish(pack, header, /)\n--\n\nEmpties the pack. Returns its file, in pieces."},
    {0},
};
