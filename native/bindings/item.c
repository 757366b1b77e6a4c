#include "bindings/quads.h"

#include "player/item.h"

static PyObject *item_box_uv(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_vec3 size;
    double u, v;
    int mirrored;
    if (!PyArg_ParseTuple(args, "(ddd)(dd)p", &size.x, &size.y, &size.z, &u, &v, &mirrored)) {
        return NULL;
    }
    mp_uv_rect rects[MP_SIDES];
    for (int side = 0; side < MP_SIDES; side++) {
        rects[side] = mp_box_uv((mp_side)side, size, u, v, mirrored);
    }
    return mp_py_copy(rects, NPY_FLOAT64, MP_SHAPE2(MP_SIDES, 4));
}

static PyObject *item_cube(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_cube cube;
    mp_affine to_blender;
    PyObject *box_array, *rect_array, *size_array, *turn_array;
    if (!PyArg_ParseTuple(args, "OdOOOO&", &box_array, &cube.growth, &rect_array, &size_array,
                          &turn_array, mp_py_as_affine, &to_blender)) {
        return NULL;
    }
    const void *box = mp_py_array(box_array, "box", NPY_FLOAT64, MP_SHAPE2(2, 3));
    const void *rects = mp_py_array(rect_array, "rects", NPY_FLOAT64, MP_SHAPE2(MP_SIDES, 4));
    const void *sizes = mp_py_array(size_array, "uv_sizes", NPY_FLOAT64, MP_SHAPE2(MP_SIDES, 2));
    const void *turns = mp_py_array(turn_array, "turns", NPY_INT32, MP_SHAPE1(MP_SIDES));
    if (!box || !rects || !sizes || !turns) {
        return NULL;
    }
    memcpy(&cube.box, box, sizeof cube.box);
    memcpy(cube.rects, rects, sizeof cube.rects);
    memcpy(cube.uv_sizes, sizes, sizeof cube.uv_sizes);
    memcpy(cube.turns, turns, sizeof cube.turns);
    mp_quads quads = {0};
    mp_cube_faces faces = mp_cube_add(&quads, &cube, &to_blender);
    PyObject *arrays = mp_py_take_quads(&quads);
    if (!arrays) {
        return NULL;
    }
    return mp_py_fields("{s:N,s:N,s:N}", "geometry", arrays, "sides",
                        mp_py_copy(faces.sides, NPY_INT32, MP_SHAPE1(faces.count)), "one_sided",
                        PyBool_FromLong(faces.one_sided));
}

static bool read_polygons(mp_polygons *source, mp_affine *to_blender, PyObject *args)
{
    PyObject *points, *corners, *uvs, *sizes, *uv_sizes;
    if (!PyArg_ParseTuple(args, "OOOOOO&", &points, &corners, &uvs, &sizes, &uv_sizes,
                          mp_py_as_affine, to_blender)) {
        return false;
    }
    source->points = mp_py_array(points, "points", NPY_FLOAT64, MP_SHAPE2(MP_ANY, 3));
    source->corner_vertices = mp_py_array(corners, "corners", NPY_INT32, MP_SHAPE1(MP_ANY));
    source->face_sizes = mp_py_array(sizes, "face_sizes", NPY_INT32, MP_SHAPE1(MP_ANY));
    if (!source->face_sizes) {
        return false;
    }
    source->vertex_count = mp_py_size(points, 0);
    source->corner_count = mp_py_size(corners, 0);
    source->face_count = mp_py_size(sizes, 0);
    source->uvs = mp_py_array(uvs, "uvs", NPY_FLOAT64, MP_SHAPE2(source->corner_count, 2));
    source->uv_sizes =
        mp_py_array(uv_sizes, "uv_sizes", NPY_FLOAT64, MP_SHAPE2(source->face_count, 2));
    return source->uv_sizes != NULL;
}

static PyObject *item_polygons(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_polygons source;
    mp_affine to_blender;
    if (!read_polygons(&source, &to_blender, args)) {
        return NULL;
    }
    const mp_array_field fields[] = {
        {"positions", NPY_FLOAT32, MP_SHAPE2(source.vertex_count, 3)},
        {"corners", NPY_INT32, MP_SHAPE1(source.corner_count)},
        {"uvs", NPY_FLOAT32, MP_SHAPE2(source.corner_count, 2)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (!arrays) {
        return NULL;
    }
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_polygons_place(data[0], data[1], data[2], &source, &to_blender);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_CLEAR(arrays);
        PyErr_SetString(PyExc_ValueError, "corners do not fit points and face_sizes");
    }
    return arrays;
}

static PyObject *item_sprite(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_sprite sprite;
    mp_affine to_blender;
    PyObject *rgba;
    Py_ssize_t frames, max_quads;
    if (!PyArg_ParseTuple(args, "OndO&n", &rgba, &frames, &sprite.lift, mp_py_as_affine,
                          &to_blender, &max_quads)) {
        return NULL;
    }
    sprite.rgba = mp_py_array(rgba, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!sprite.rgba) {
        return NULL;
    }
    if (frames < 1 || (size_t)frames > mp_py_size(rgba, 0)) {
        PyErr_SetString(PyExc_ValueError, "frames must be from 1 to the height of rgba");
        return NULL;
    }
    sprite.frames = (size_t)frames;
    sprite.height = mp_py_size(rgba, 0) / sprite.frames;
    sprite.width = mp_py_size(rgba, 1);
    mp_quads quads = {0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_sprite_add(&quads, &sprite, &to_blender, max_quads > 0 ? (size_t)max_quads : 0);
    Py_END_ALLOW_THREADS
    if (status == MP_OUT_OF_RANGE) {
        mp_quads_free(&quads);
        Py_RETURN_NONE;
    }
    return mp_py_take_quads(&quads);
}

int mp_add_item_constants(PyObject *module)
{
    static const char *const names[MP_SIDES] = {
        [MP_NORTH] = "north", [MP_EAST] = "east", [MP_WEST] = "west",
        [MP_SOUTH] = "south", [MP_UP] = "up",     [MP_DOWN] = "down",
    };
    PyObject *sides =
        Py_BuildValue("ssssss", names[0], names[1], names[2], names[3], names[4], names[5]);
    int result = PyModule_AddObjectRef(module, "BOX_SIDES", sides);
    Py_XDECREF(sides);
    return result;
}

PyMethodDef mp_item_methods[] = {
    {"item_box_uv", item_box_uv, METH_VARARGS,
     "item_box_uv(size, offset, mirrored, /)\n--\n\n"
     "Returns the UV rectangle that box UV gives each of BOX_SIDES."},
    {"item_cube", item_cube, METH_VARARGS,
     "item_cube(box, growth, rects, uv_sizes, turns, to_blender, /)\n--\n\n"
     "Builds a cube's quads, and returns its CubeFaces. The arrays follow BOX_SIDES."},
    {"item_polygons", item_polygons, METH_VARARGS,
     "item_polygons(points, corners, uvs, face_sizes, uv_sizes, to_blender, /)\n--\n\n"
     "Returns the Geometry of a Blockbench mesh element, with crossed quads put in order."},
    {"item_sprite", item_sprite, METH_VARARGS,
     "item_sprite(rgba, frames, lift, to_blender, max_quads, /)\n--\n\n"
     "Extrudes a column of frames. Returns its Geometry, or None past max_quads."},
    {0},
};
