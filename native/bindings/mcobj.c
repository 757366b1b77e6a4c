#include "bindings/bindings.h"

#include "mcobj/mcobj.h"

#define BATCH_NAME "meshport.ObjBatch"

static PyObject *survey_blocks(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *placed;
    mp_affine to_blocks;
    if (!PyArg_ParseTuple(args, "O!O&", &PyList_Type, &placed, mp_py_as_affine, &to_blocks)) {
        return NULL;
    }
    mp_block_survey survey = {0};
    for (Py_ssize_t i = 0; i < PyList_Size(placed); i++) {
        const mp_mesh *mesh;
        mp_affine matrix;
        if (!PyArg_Parse(PyList_GetItem(placed, i), "(O&O&)", mp_py_as_mesh, &mesh, mp_py_as_affine,
                         &matrix)) {
            return NULL;
        }
        matrix = mp_affine_compose(&to_blocks, &matrix);
        mp_survey_blocks(&survey, mesh, &matrix);
    }
    mp_vec3 low = survey.bounds.low, high = survey.bounds.high;
    return mp_py_fields("{s:(ddd),s:(ddd),s:n,s:n,s:n}", "low", low.x, low.y, low.z, "high", high.x,
                        high.y, high.z, "vertex_count", (Py_ssize_t)survey.vertex_count,
                        "on_integers", (Py_ssize_t)survey.on_integers, "on_halves",
                        (Py_ssize_t)survey.on_halves);
}

static PyObject *select_blocks(PyObject *Py_UNUSED(module), PyObject *args)
{
    const mp_mesh *mesh;
    mp_affine to_blocks;
    int32_t low[3], high[3];
    if (!PyArg_ParseTuple(args, "O&O&(iii)(iii)", mp_py_as_mesh, &mesh, mp_py_as_affine, &to_blocks,
                          low, low + 1, low + 2, high, high + 1, high + 2)) {
        return NULL;
    }
    PyObject *faces = mp_py_new_array(NPY_UINT32, MP_SHAPE1(mesh->face_count));
    if (!faces) {
        return NULL;
    }
    size_t count;
    Py_BEGIN_ALLOW_THREADS
    count = mp_select_blocks(mp_py_data(faces), mesh, &to_blocks, low, high);
    Py_END_ALLOW_THREADS
    return mp_py_shorten(faces, count);
}

static PyObject *block_columns(PyObject *Py_UNUSED(module), PyObject *args)
{
    const mp_mesh *mesh;
    mp_affine to_blocks;
    int width;
    if (!PyArg_ParseTuple(args, "O&O&i", mp_py_as_mesh, &mesh, mp_py_as_affine, &to_blocks,
                          &width)) {
        return NULL;
    }
    PyObject *columns = mp_py_new_array(NPY_INT32, MP_SHAPE2(mesh->face_count, 2));
    if (columns) {
        Py_BEGIN_ALLOW_THREADS
        mp_block_columns(mp_py_data(columns), mesh, &to_blocks, width);
        Py_END_ALLOW_THREADS
    }
    return columns;
}

/* One piece of a batch. Consecutive instances of a mesh share its headings and its index. */
typedef struct {
    mp_obj_piece piece;
    PyObject *heading_tuple;
    mp_text *own_headings;
    mp_obj_index own_index;
    const mp_obj_index *index;
    mp_obj_totals before; /* within the batch */
} batch_entry;

/* Indexed pieces. One obj_text call can write many small pieces, or a part of a large one. */
typedef struct {
    PyObject *pieces; /* keeps alive all that the entries borrow */
    size_t count;
    /* These change only under the GIL, so that no thread reads or refills a part being filled. */
    bool is_begun[MP_OBJ_PART_COUNT];
    int parts_done;
    mp_obj_totals totals;
    batch_entry entries[];
} obj_batch;

static void free_batch(PyObject *capsule)
{
    obj_batch *batch = PyCapsule_GetPointer(capsule, BATCH_NAME);
    for (size_t i = 0; i < batch->count; i++) {
        free(batch->entries[i].own_headings);
        mp_obj_index_free(&batch->entries[i].own_index);
    }
    Py_XDECREF(batch->pieces);
    free(batch);
}

static bool read_piece(batch_entry *entry, const batch_entry *previous, PyObject *tuple,
                       const mp_affine *to_file)
{
    mp_obj_piece *piece = &entry->piece;
    mp_affine matrix;
    PyObject *headings;
    if (!PyArg_Parse(tuple, "(O&O&O&O!)", mp_py_as_mesh, &piece->mesh, mp_py_as_affine, &matrix,
                     mp_py_as_text, &piece->heading, &PyTuple_Type, &headings)) {
        return false;
    }
    piece->to_file = mp_affine_compose(to_file, &matrix);
    piece->is_one_material = PyTuple_Size(headings) == 1;
    entry->heading_tuple = headings;
    bool shares_index = previous && mp_obj_same_index(piece, &previous->piece);
    entry->index = shares_index ? previous->index : &entry->own_index;
    if (previous && previous->heading_tuple == headings && previous->piece.mesh == piece->mesh) {
        piece->slot_headings = previous->piece.slot_headings;
        return true;
    }
    size_t count = piece->is_one_material ? 1 : piece->mesh->slot_count;
    piece->slot_headings = entry->own_headings = mp_py_texts(headings, count);
    return piece->slot_headings != NULL;
}

static mp_obj_totals add_totals(mp_obj_totals a, mp_obj_totals b)
{
    return (mp_obj_totals){a.positions + b.positions, a.uvs + b.uvs, a.normals + b.normals,
                           a.faces + b.faces, a.lines + b.lines};
}

static PyObject *obj_batch_new(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *pieces;
    mp_affine to_file;
    if (!PyArg_ParseTuple(args, "O!O&", &PyTuple_Type, &pieces, mp_py_as_affine, &to_file)) {
        return NULL;
    }
    size_t count = (size_t)PyTuple_Size(pieces);
    void *memory;
    PyObject *capsule = mp_py_new_capsule(&memory, sizeof(obj_batch) + count * sizeof(batch_entry),
                                          BATCH_NAME, free_batch);
    if (!capsule) {
        return NULL;
    }
    obj_batch *batch = memory;
    batch->pieces = Py_NewRef(pieces);
    batch->count = count;
    for (size_t i = 0; i < count; i++) {
        PyObject *piece = PyTuple_GetItem(pieces, (Py_ssize_t)i);
        if (!read_piece(batch->entries + i, i ? batch->entries + i - 1 : NULL, piece, &to_file)) {
            Py_DECREF(capsule);
            return NULL;
        }
    }
    return capsule;
}

static mp_status index_batch(obj_batch *batch, mp_obj_part part)
{
    mp_status status = MP_OK;
    for (size_t i = 0; status == MP_OK && i < batch->count; i++) {
        batch_entry *entry = &batch->entries[i];
        if (entry->index == &entry->own_index) {
            status = mp_obj_index_part(&entry->own_index, &entry->piece, part);
        }
    }
    return status;
}

static void count_lines(obj_batch *batch)
{
    for (batch_entry *entry = batch->entries; entry < batch->entries + batch->count; entry++) {
        entry->before = batch->totals;
        batch->totals = add_totals(batch->totals, mp_obj_count(&entry->piece, entry->index));
    }
}

static PyObject *obj_index(PyObject *module, PyObject *args)
{
    PyObject *capsule;
    int part;
    if (!PyArg_ParseTuple(args, "Oi", &capsule, &part)) {
        return NULL;
    }
    obj_batch *batch = PyCapsule_GetPointer(capsule, BATCH_NAME);
    if (!batch) {
        return NULL;
    }
    if (part < 0 || part >= MP_OBJ_PART_COUNT || batch->is_begun[part]) {
        return PyErr_Format(PyExc_ValueError, "the batch has no part %d left to index", part);
    }
    batch->is_begun[part] = true;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = index_batch(batch, (mp_obj_part)part);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        return mp_py_raise(module, status, NULL);
    }
    if (++batch->parts_done == MP_OBJ_PART_COUNT) {
        count_lines(batch);
    }
    Py_RETURN_NONE;
}

static const obj_batch *indexed_batch(PyObject *capsule)
{
    const obj_batch *batch = PyCapsule_GetPointer(capsule, BATCH_NAME);
    if (batch && batch->parts_done < MP_OBJ_PART_COUNT) {
        PyErr_SetString(PyExc_ValueError, "the batch lacks a part of its index");
        return NULL;
    }
    return batch;
}

static PyObject *obj_count(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    const obj_batch *batch = PyArg_ParseTuple(args, "O", &capsule) ? indexed_batch(capsule) : NULL;
    if (!batch) {
        return NULL;
    }
    mp_obj_totals totals = batch->totals;
    return mp_py_fields("{s:K,s:K,s:K,s:K,s:K}", "positions", totals.positions, "uvs", totals.uvs,
                        "normals", totals.normals, "faces", totals.faces, "lines", totals.lines);
}

static void write_batch(mp_buffer *out, const obj_batch *batch, mp_obj_totals before,
                        uint64_t first, uint64_t end)
{
    enum { USUAL_LINE = 64 };
    end = end < batch->totals.lines ? end : batch->totals.lines;
    mp_buffer_reserve(out, first < end ? (size_t)(end - first) * USUAL_LINE : 0);
    for (size_t i = 0; i < batch->count && batch->entries[i].before.lines < end; i++) {
        const batch_entry *entry = &batch->entries[i];
        uint64_t start = entry->before.lines;
        mp_obj_totals all_before = add_totals(before, entry->before);
        mp_obj_write(out, &entry->piece, entry->index, &all_before,
                     first > start ? first - start : 0, end - start);
    }
}

static PyObject *obj_text(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    unsigned long long positions, uvs, normals, first, end;
    if (!PyArg_ParseTuple(args, "O(KKK)KK", &capsule, &positions, &uvs, &normals, &first, &end)) {
        return NULL;
    }
    const obj_batch *batch = indexed_batch(capsule);
    if (!batch) {
        return NULL;
    }
    mp_buffer out = {0};
    Py_BEGIN_ALLOW_THREADS
    write_batch(&out, batch, (mp_obj_totals){positions, uvs, normals, 0, 0}, first, end);
    Py_END_ALLOW_THREADS
    return mp_py_take_buffer(&out);
}

PyMethodDef mp_mcobj_methods[] = {
    {"survey_blocks", survey_blocks, METH_VARARGS,
     "survey_blocks(placed, to_blocks, /)\n--\n\n"
     "Finds the bounds of (mesh, matrix) pairs, and counts their vertices on each block grid."},
    {"select_blocks", select_blocks, METH_VARARGS,
     "select_blocks(mesh, to_blocks, low, high, /)\n--\n\n"
     "Lists the faces of the blocks from `low` to `high`."},
    {"block_columns", block_columns, METH_VARARGS,
     "block_columns(mesh, to_blocks, width, /)\n--\n\n"
     "Finds the x and z of the column of blocks that each face belongs to."},
    {"obj_batch", obj_batch_new, METH_VARARGS,
     "obj_batch(pieces, to_file, /)\n--\n\n"
     "Gathers (mesh, matrix, heading, slot headings) tuples. A lone slot heading serves all "
     "slots."},
    {"obj_index", obj_index, METH_VARARGS,
     "obj_index(batch, part, /)\n--\n\n"
     "Numbers a batch's UVs (part 0) or its normals and faces (part 1). Both may run at once."},
    {"obj_count", obj_count, METH_VARARGS,
     "obj_count(batch, /)\n--\n\n"
     "Counts the lines of a batch that has both parts of its index."},
    {"obj_text", obj_text, METH_VARARGS,
     "obj_text(batch, before, first, end, /)\n--\n\n"
     "Writes a range of a batch's lines. `before` counts the v, vt and vn lines of earlier "
     "batches."},
    {0},
};
