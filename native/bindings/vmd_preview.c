#include "bindings/bindings.h"

#include "gamecube/preview.h"

enum { LONGEST_NAME = 1024 };

/* Cut short, because any number of records may share a name as long as the file. */
static PyObject *new_name(const char *name)
{
    Py_ssize_t size = 0;
    while (size < LONGEST_NAME && name[size]) {
        size++;
    }
    return PyBytes_FromStringAndSize(name, size);
}

static PyObject *describe_node(const vmd_model *model, uint32_t index)
{
    vmd_node node = vmd_get_node(model, index);
    return Py_BuildValue("(Niiiii)", new_name(node.name), node.parent, node.billboard, node.is_bone,
                         node.first_draw, node.draw_count);
}

static PyObject *describe_draw(const vmd_model *model, uint32_t index)
{
    vmd_pair draw = vmd_get_draw(model, index);
    return Py_BuildValue("(ii)", draw.material, draw.mesh);
}

static PyObject *describe_mesh(const vmd_model *model, uint32_t index)
{
    vmd_mesh mesh = vmd_get_mesh(model, index);
    return Py_BuildValue("(NIIII)", new_name(mesh.name), mesh.attributes, mesh.triangle_count,
                         mesh.vertex_count, mesh.list_bytes);
}

static PyObject *describe_material(const vmd_model *model, uint32_t index)
{
    vmd_material material = vmd_get_material(model, index);
    const uint16_t *t = material.textures;
    return Py_BuildValue("(Niiii(iiiiiiii))", new_name(material.name), material.pass, material.cull,
                         material.is_lit, material.stage_count, t[0], t[1], t[2], t[3], t[4], t[5],
                         t[6], t[7]);
}

static PyObject *describe_texture(const vmd_model *model, uint32_t index)
{
    vmd_texture texture = vmd_get_texture(model, index);
    return Py_BuildValue("(NiiiiiI)", new_name(texture.name), texture.format, texture.width,
                         texture.height, texture.level_count, texture.palette_entries,
                         texture.image_bytes);
}

static PyObject *describe_clip(const vmd_model *model, uint32_t index)
{
    vmd_clip clip = vmd_get_clip(model, index);
    return Py_BuildValue("(NffIIII)", new_name(clip.name), clip.rate, clip.duration,
                         clip.frame_count, clip.track_count, clip.key_count, clip.bytes);
}

static PyObject *describe_section(const vmd_model *model, uint32_t index)
{
    return PyLong_FromUnsignedLong(model->sections[index].size);
}

/* Sets `key` to a list of `count` descriptions. */
static bool add_list(PyObject *result, const char *key, const vmd_model *model, uint32_t count,
                     PyObject *(*describe)(const vmd_model *, uint32_t))
{
    PyObject *list = PyList_New(count);
    for (uint32_t i = 0; list && i < count; i++) {
        PyObject *entry = describe(model, i);
        if (!entry || PyList_SetItem(list, i, entry) < 0) {
            Py_CLEAR(list);
        }
    }
    bool added = list && PyDict_SetItemString(result, key, list) == 0;
    Py_XDECREF(list);
    return added;
}

static PyObject *describe_model(const vmd_model *m)
{
    PyObject *result =
        Py_BuildValue("{sIsIsns(fff)s(fff)}", "size", m->size, "envelopes", m->envelope_count,
                      "working_memory", (Py_ssize_t)vmd_memory_size(m), "min", m->min[0], m->min[1],
                      m->min[2], "max", m->max[0], m->max[1], m->max[2]);
    if (result && !(add_list(result, "nodes", m, m->node_count, describe_node) &&
                    add_list(result, "draws", m, m->draw_count, describe_draw) &&
                    add_list(result, "meshes", m, m->mesh_count, describe_mesh) &&
                    add_list(result, "materials", m, m->material_count, describe_material) &&
                    add_list(result, "textures", m, m->texture_count, describe_texture) &&
                    add_list(result, "clips", m, m->clip_count, describe_clip) &&
                    add_list(result, "section_sizes", m, VMD_SECTION_COUNT, describe_section))) {
        Py_CLEAR(result);
    }
    return result;
}

/* Free `loaded->allocation` if it succeeds. */
static bool load(PyObject *module, mp_loaded_vmd *loaded, mp_text file)
{
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_load_vmd(loaded, file, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        free(loaded->allocation);
        mp_py_raise(module, status, &error);
    }
    return status == MP_OK;
}

static PyObject *describe_vmd(PyObject *module, PyObject *args)
{
    mp_text file;
    mp_loaded_vmd loaded;
    if (!PyArg_ParseTuple(args, "O&", mp_py_as_text, &file) || !load(module, &loaded, file)) {
        return NULL;
    }
    PyObject *result = describe_model(&loaded.model);
    free(loaded.allocation);
    return result;
}

static const mp_playing *read_clips(PyObject *array, size_t *count)
{
    const mp_playing *clips = mp_py_array(array, "clips", NPY_FLOAT32, MP_SHAPE2(MP_ANY, 4));
    *count = clips ? mp_py_size(array, 0) : 0;
    return clips;
}

/* For the arguments (file, clips). Free `loaded->allocation` unless it gives NULL. */
static const mp_playing *load_with_clips(PyObject *module, PyObject *args, mp_loaded_vmd *loaded,
                                         size_t *count)
{
    mp_text file;
    PyObject *array;
    if (!PyArg_ParseTuple(args, "O&O", mp_py_as_text, &file, &array)) {
        return NULL;
    }
    const mp_playing *clips = read_clips(array, count);
    return clips && load(module, loaded, file) ? clips : NULL;
}

static PyObject *pose_vmd(PyObject *module, PyObject *args)
{
    mp_loaded_vmd loaded;
    size_t count;
    const mp_playing *clips = load_with_clips(module, args, &loaded, &count);
    if (!clips) {
        return NULL;
    }
    PyObject *pose = mp_py_new_array(NPY_FLOAT32, MP_SHAPE2(loaded.model.node_count, 10));
    if (pose) {
        mp_play_clips(mp_py_data(pose), &loaded.model, clips, count);
    }
    free(loaded.allocation);
    return pose;
}

static PyObject *measure_vmd(PyObject *module, PyObject *args)
{
    mp_loaded_vmd loaded;
    size_t count;
    const mp_playing *clips = load_with_clips(module, args, &loaded, &count);
    if (!clips) {
        return NULL;
    }
    float box[2][3];
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_measure_clips(box, &loaded.model, clips, count);
    Py_END_ALLOW_THREADS
    free(loaded.allocation);
    return status == MP_OK ? mp_py_copy(box, NPY_FLOAT32, MP_SHAPE2(2, 3))
                           : mp_py_raise(module, status, NULL);
}

static bool read_frame(mp_preview_frame *frame, PyObject *tuple)
{
    PyObject *projection, *view, *background, *suns, *clips, *transforms;
    mp_text names;
    if (!PyArg_Parse(tuple, "(OOOOOO&O)", &projection, &view, &background, &suns, &clips,
                     mp_py_as_text, &names, &transforms)) {
        return false;
    }
    frame->names = names.data;
    frame->posed_count = 0;
    for (size_t i = 0; i < names.size; i++) {
        frame->posed_count += names.data[i] == 0;
    }
    frame->projection = mp_py_array(projection, "projection", NPY_FLOAT32, MP_SHAPE2(4, 4));
    frame->view = mp_py_array(view, "view", NPY_FLOAT32, MP_SHAPE2(3, 4));
    frame->background = mp_py_array(background, "background", NPY_UINT8, MP_SHAPE1(3));
    frame->suns = mp_py_array(suns, "suns", NPY_FLOAT32, MP_SHAPE2(MP_LIGHT_COUNT, 6));
    frame->clips = read_clips(clips, &frame->clip_count);
    frame->transforms =
        mp_py_array(transforms, "transforms", NPY_FLOAT32, MP_SHAPE2(frame->posed_count, 10));
    return frame->transforms != NULL;
}

static PyObject *record_vmd(PyObject *module, PyObject *args)
{
    mp_text file;
    PyObject *tuples;
    if (!PyArg_ParseTuple(args, "O&O!", mp_py_as_text, &file, &PyTuple_Type, &tuples)) {
        return NULL;
    }
    size_t count = (size_t)PyTuple_Size(tuples);
    mp_preview_frame *frames = mp_allocate(count, sizeof *frames);
    if (!frames) {
        return PyErr_NoMemory();
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_frame(frames + i, PyTuple_GetItem(tuples, (Py_ssize_t)i))) {
            free(frames);
            return NULL;
        }
    }
    mp_loaded_vmd loaded;
    mp_buffer log = {0};
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_load_vmd(&loaded, file, &error);
    if (status == MP_OK) {
        status = mp_record_preview(&log, &loaded.model, frames, count, &error);
    }
    Py_END_ALLOW_THREADS
    free(loaded.allocation);
    free(frames);
    if (status != MP_OK) {
        mp_buffer_free(&log);
        return mp_py_raise(module, status, &error);
    }
    return mp_py_take_buffer(&log);
}

PyMethodDef mp_vmd_preview_methods[] = {
    {"describe_vmd", describe_vmd, METH_VARARGS,
     "describe_vmd(file, /)\n--\n\nChecks a VMD file with the loader, and says what is in it."},
    {"pose_vmd", pose_vmd, METH_VARARGS,
     "pose_vmd(file, clips, /)\n--\n\n"
     "The pose after blending towards each (clip, seconds, loop, weight) in turn."},
    {"measure_vmd", measure_vmd, METH_VARARGS,
     "measure_vmd(file, clips, /)\n--\n\n"
     "The box that holds the model at every (clip, seconds, loop, weight)."},
    {"record_vmd", record_vmd, METH_VARARGS,
     "record_vmd(file, frames, /)\n--\n\n"
     "A FIFO log of the loader drawing a VMD file. A frame is (projection, view, background, "
     "suns, clips, names, transforms)."},
    {0},
};
