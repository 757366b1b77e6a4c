#include "bindings/bindings.h"

#include "gamecube/camera.h"
#include "gamecube/dol.h"
#include "gamecube/preview.h"
#include "gamecube/vmd_contents.h"
#include "gamecube/vmd_formats.h"

enum { LONGEST_NAME = 1024 };

/* Decodes a name. It is cut short, because any number of records may share a name as long as the
 * file. */
static PyObject *new_name(const char *name)
{
    Py_ssize_t size = 0;
    while (size < LONGEST_NAME && name[size]) {
        size++;
    }
    return PyUnicode_DecodeUTF8(name, size, "replace");
}

static PyObject *describe_node(const vmd_model *model, uint32_t index)
{
    vmd_node node = vmd_get_node(model, index);
    return mp_py_fields("{s:N,s:i,s:i,s:N,s:i,s:i}", "name", new_name(node.name), "parent",
                        node.parent, "billboard", node.billboard, "is_bone",
                        PyBool_FromLong(node.is_bone), "first_draw", node.first_draw, "draw_count",
                        node.draw_count);
}

static PyObject *describe_draw(const vmd_model *model, uint32_t index)
{
    vmd_pair draw = vmd_get_draw(model, index);
    return mp_py_fields("{s:i,s:i}", "material", draw.material, "mesh", draw.mesh);
}

static PyObject *name_attributes(uint32_t bits)
{
    PyObject *names = PyList_New(0);
    for (int i = 0; names && i < MP_GX_ATTRIBUTE_END; i++) {
        if (bits >> i & 1 && (i == MP_GX_MATRIX_INDEX || i >= MP_GX_POSITION)) {
            PyObject *name =
                PyUnicode_FromString(i == MP_GX_MATRIX_INDEX ? "matrix" : mp_gx_attribute_name(i));
            if (!name || PyList_Append(names, name) < 0) {
                Py_CLEAR(names);
            }
            Py_XDECREF(name);
        }
    }
    return names;
}

static PyObject *describe_mesh(const vmd_model *model, uint32_t index)
{
    vmd_mesh mesh = vmd_get_mesh(model, index);
    return mp_py_fields("{s:N,s:N,s:I,s:I}", "name", new_name(mesh.name), "attributes",
                        name_attributes(mesh.attributes), "triangles", mesh.triangle_count,
                        "vertices", mesh.vertex_count);
}

static PyObject *describe_material(const vmd_model *model, uint32_t index)
{
    static const char *const passes[] = {
        [VMD_OPAQUE] = "opaque", [VMD_CUTOUT] = "cut-out", [VMD_BLENDED] = "blended"};
    static const char *const cullings[] = {"two-sided", "front culled", "back culled",
                                           "all culled"}; /* by GX's cull mode */
    vmd_material material = vmd_get_material(model, index);
    const uint16_t *t = material.textures;
    return mp_py_fields("{s:N,s:s,s:s,s:N,s:i,s:(iiiiiiii)}", "name", new_name(material.name),
                        "draw_pass", passes[material.pass], "culling", cullings[material.cull],
                        "is_lit", PyBool_FromLong(material.is_lit), "stages", material.stage_count,
                        "textures", t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]);
}

static PyObject *describe_texture(const vmd_model *model, uint32_t index)
{
    vmd_texture texture = vmd_get_texture(model, index);
    return mp_py_fields("{s:N,s:i,s:i,s:i,s:i,s:i,s:I}", "name", new_name(texture.name), "format",
                        texture.format, "width", texture.width, "height", texture.height, "levels",
                        texture.level_count, "palette_entries", texture.palette_entries, "bytes",
                        texture.image_bytes + 2U * texture.palette_entries);
}

static PyObject *describe_clip(const vmd_model *model, uint32_t index)
{
    vmd_clip clip = vmd_get_clip(model, index);
    return mp_py_fields("{s:N,s:f,s:f,s:I,s:I,s:I,s:I}", "name", new_name(clip.name), "rate",
                        clip.rate, "seconds", clip.duration, "frames", clip.frame_count, "tracks",
                        clip.track_count, "keys", clip.key_count, "bytes", clip.bytes);
}

static bool add_part_sizes(PyObject *result, const vmd_model *model)
{
    mp_vmd_part_size parts[MP_VMD_PART_COUNT];
    mp_vmd_part_sizes(parts, model);
    PyObject *list = PyList_New(MP_VMD_PART_COUNT);
    for (Py_ssize_t i = 0; list && i < MP_VMD_PART_COUNT; i++) {
        PyObject *entry = Py_BuildValue("(sL)", parts[i].name, (long long)parts[i].size);
        if (!entry || PyList_SetItem(list, i, entry) < 0) {
            Py_CLEAR(list);
        }
    }
    bool added = list && PyObject_SetAttrString(result, "part_sizes", list) == 0;
    Py_XDECREF(list);
    return added;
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
    bool added = list && PyObject_SetAttrString(result, key, list) == 0;
    Py_XDECREF(list);
    return added;
}

static PyObject *describe_model(const vmd_model *m)
{
    PyObject *result =
        mp_py_fields("{s:I,s:I,s:n,s:(fff),s:(fff)}", "size", m->size, "envelopes",
                     m->envelope_count, "working_memory", (Py_ssize_t)vmd_memory_size(m), "min",
                     m->min[0], m->min[1], m->min[2], "max", m->max[0], m->max[1], m->max[2]);
    if (result && !(add_list(result, "nodes", m, m->node_count, describe_node) &&
                    add_list(result, "draws", m, m->draw_count, describe_draw) &&
                    add_list(result, "meshes", m, m->mesh_count, describe_mesh) &&
                    add_list(result, "materials", m, m->material_count, describe_material) &&
                    add_list(result, "textures", m, m->texture_count, describe_texture) &&
                    add_list(result, "clips", m, m->clip_count, describe_clip) &&
                    add_part_sizes(result, m))) {
        Py_CLEAR(result);
    }
    return result;
}

/* Loads the file or raises. After success, the caller frees `loaded->allocation`. */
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

static PyObject *measure_vmd(PyObject *module, PyObject *args)
{
    mp_text file;
    PyObject *array;
    if (!PyArg_ParseTuple(args, "O&O", mp_py_as_text, &file, &array)) {
        return NULL;
    }
    size_t count;
    const mp_playing *clips = read_clips(array, &count);
    mp_loaded_vmd loaded;
    if (!clips || !load(module, &loaded, file)) {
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
    PyObject *projection, *view, *background, *suns, *clips;
    if (!PyArg_Parse(tuple, "(OOOOO)", &projection, &view, &background, &suns, &clips)) {
        return false;
    }
    frame->projection = mp_py_array(projection, "projection", NPY_FLOAT32, MP_SHAPE2(4, 4));
    frame->view = mp_py_array(view, "view", NPY_FLOAT32, MP_SHAPE2(3, 4));
    frame->background = mp_py_array(background, "background", NPY_UINT8, MP_SHAPE1(3));
    frame->suns = mp_py_array(suns, "suns", NPY_FLOAT32, MP_SHAPE2(MP_LIGHT_COUNT, 6));
    frame->clips = read_clips(clips, &frame->clip_count);
    return frame->clips != NULL;
}

static PyObject *record_vmd(PyObject *module, PyObject *args)
{
    mp_text file;
    PyObject *tuples;
    unsigned int budget;
    if (!PyArg_ParseTuple(args, "O&O!I", mp_py_as_text, &file, &PyTuple_Type, &tuples, &budget)) {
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
        status = mp_record_preview(&log, &loaded.model, frames, count, budget, &error);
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

static PyObject *orbit_camera(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *array;
    double turns;
    if (!PyArg_ParseTuple(args, "Od", &array, &turns)) {
        return NULL;
    }
    const float *box = mp_py_array(array, "box", NPY_FLOAT32, MP_SHAPE2(2, 3));
    if (!box) {
        return NULL;
    }
    float rows[7][4];
    mp_orbit orbit = mp_fit_orbit(box, box + 3);
    orbit.heading -= MP_FULL_TURN * turns;
    mp_orbit_projection(&orbit, (float *)rows);
    mp_orbit_view(&orbit, rows + 4);
    return mp_py_copy(rows, NPY_FLOAT32, MP_SHAPE2(7, 4));
}

static PyObject *pack_viewer(PyObject *module, PyObject *args)
{
    mp_text viewer, file;
    int clip;
    unsigned int turn_frames;
    mp_loaded_vmd loaded;
    if (!PyArg_ParseTuple(args, "O&O&iI", mp_py_as_text, &viewer, mp_py_as_text, &file, &clip,
                          &turn_frames) ||
        !load(module, &loaded, file)) {
        return NULL;
    }
    mp_buffer dol = {0};
    mp_error error;
    mp_status status = mp_pack_viewer(&dol, viewer, &loaded.model,
                                      clip < 0 ? VMD_NONE : (uint32_t)clip, turn_frames, &error);
    free(loaded.allocation);
    if (status != MP_OK) {
        mp_buffer_free(&dol);
        return mp_py_raise(module, status, &error);
    }
    return mp_py_take_buffer(&dol);
}

PyMethodDef mp_vmd_preview_methods[] = {
    {"describe_vmd", describe_vmd, METH_VARARGS,
     "describe_vmd(file, /)\n--\n\nChecks a VMD file with the loader, and says what is in it."},
    {"measure_vmd", measure_vmd, METH_VARARGS,
     "measure_vmd(file, clips, /)\n--\n\n"
     "Returns the box that holds the model at every (clip, seconds, loop, weight)."},
    {"record_vmd", record_vmd, METH_VARARGS,
     "record_vmd(file, frames, budget, /)\n--\n\n"
     "Records a FIFO log of the loader drawing a VMD file. A frame is (projection, view, "
     "background, "
     "suns, clips). Frames are repeated to keep them within `budget` bytes, unless that is 0."},
    {"orbit_camera", orbit_camera, METH_VARARGS,
     "orbit_camera(box, turns, /)\n--\n\n"
     "Returns four rows of projection and three of view, for a camera that circles the box."},
    {"pack_viewer", pack_viewer, METH_VARARGS,
     "pack_viewer(viewer, file, clip, turn_frames, /)\n--\n\n"
     "Returns a .dol file: the viewer with a VMD file inside. A clip of -1 is the rest pose."},
    {0},
};
