#include "bindings/bindings.h"

#include "player/raster.h"

/* Borrows a tuple of (rgba, shows_from, solid_from). Returns an array that the caller frees, or
 * NULL with an exception. */
static mp_raster_texture *read_textures(PyObject *tuple, size_t count)
{
    mp_raster_texture *textures = mp_allocate(count, sizeof *textures);
    if (!textures) {
        PyErr_NoMemory();
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        mp_raster_texture *texture = textures + i;
        PyObject *item = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        PyObject *array = NULL;
        texture->rgba = NULL;
        if (!PyTuple_Check(item)) {
            PyErr_SetString(PyExc_TypeError, "each texture must be a tuple");
        } else if (PyArg_ParseTuple(item, "Obb", &array, &texture->shows_from,
                                    &texture->solid_from)) {
            texture->rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
        }
        if (!texture->rgba) {
            free(textures);
            return NULL;
        }
        texture->height = mp_py_size(array, 0);
        texture->width = mp_py_size(array, 1);
    }
    return textures;
}

static PyObject *raster_draw(PyObject *module, PyObject *args)
{
    PyObject *corners, *indices, *tints, *tuple;
    int width, height, smooth;
    if (!PyArg_ParseTuple(args, "OOOO!iip", &corners, &indices, &tints, &PyTuple_Type, &tuple,
                          &width, &height, &smooth)) {
        return NULL;
    }
    if (width < 1 || width > MP_RASTER_MAX_SIDE || height < 1 || height > MP_RASTER_MAX_SIDE) {
        PyErr_SetString(PyExc_ValueError, "width or height is out of range");
        return NULL;
    }
    mp_raster_scene scene = {.texture_count = (size_t)PyTuple_Size(tuple), .smooth = smooth};
    scene.corners = mp_py_array(corners, "corners", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 3, 6));
    if (!scene.corners) {
        return NULL;
    }
    size_t count = scene.triangle_count = mp_py_size(corners, 0);
    scene.triangle_textures =
        mp_py_array(indices, "triangle_textures", NPY_INT32, MP_SHAPE1(count));
    scene.tints = mp_py_array(tints, "tints", NPY_UINT8, MP_SHAPE2(count, 3));
    mp_raster_texture *textures = scene.tints ? read_textures(tuple, scene.texture_count) : NULL;
    PyObject *rgba = textures ? mp_py_new_array(NPY_UINT8, MP_SHAPE3(height, width, 4)) : NULL;
    if (!rgba) {
        free(textures);
        return NULL;
    }
    scene.textures = textures;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_raster_draw(mp_py_data(rgba), (size_t)width, (size_t)height, &scene);
    Py_END_ALLOW_THREADS
    free(textures);
    return mp_py_result(rgba, module, status, NULL);
}

PyMethodDef mp_raster_methods[] = {
    {"raster_draw", raster_draw, METH_VARARGS,
     "raster_draw(corners, triangle_textures, tints, textures, width, height, smooth, /)\n--\n\n"
     "Draws textured triangles. Returns (height, width, 4) bytes, top row first."},
    {0},
};
