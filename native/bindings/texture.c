#include "bindings/bindings.h"

#include "texture/texture.h"

static int as_recipe(PyObject *tuple, void *pointer)
{
    mp_channel_recipe *recipe = pointer;
    int channel;
    if (!PyArg_Parse(tuple, "(ifff)", &channel, &recipe->factor, &recipe->offset,
                     &recipe->cutoff)) {
        return 0;
    }
    if (channel < MP_RED || channel > MP_LUMINANCE) {
        PyErr_SetString(PyExc_ValueError, "a recipe starts with a Channel");
        return 0;
    }
    recipe->channel = (mp_channel)channel;
    return 1;
}

static PyObject *bake_pixels(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    int from_srgb, premultiplied, to_srgb;
    mp_channel_recipe recipes[4];
    if (!PyArg_ParseTuple(args, "Opp(O&O&O&O&)p", &array, &from_srgb, &premultiplied, as_recipe,
                          recipes, as_recipe, recipes + 1, as_recipe, recipes + 2, as_recipe,
                          recipes + 3, &to_srgb)) {
        return NULL;
    }
    const float *texels = mp_py_array(array, "texels", NPY_FLOAT32, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!texels) {
        return NULL;
    }
    mp_pixels source = {texels, mp_py_size(array, 1), mp_py_size(array, 0), from_srgb,
                        premultiplied};
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE3(source.height, source.width, 4));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_pixels_bake(mp_py_data(out), &source, recipes, to_srgb);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *normalised(PyObject *Py_UNUSED(module), PyObject *array)
{
    if (!mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4))) {
        return NULL;
    }
    PyObject *out = PyArray_NewCopy((PyArrayObject *)array, NPY_CORDER);
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_normals_normalise(mp_py_data(out), mp_py_size(out, 0) * mp_py_size(out, 1));
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *png_filter(PyObject *Py_UNUSED(module), PyObject *array)
{
    const uint8_t *rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!rgba) {
        return NULL;
    }
    size_t height = mp_py_size(array, 0);
    size_t width = mp_py_size(array, 1);
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE1(height * (1 + 4 * width)));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        mp_png_filter(mp_py_data(out), rgba, width, height);
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *png_wrap(PyObject *Py_UNUSED(module), PyObject *args)
{
    unsigned int width, height;
    mp_text compressed;
    if (!PyArg_ParseTuple(args, "IIO&", &width, &height, mp_py_as_text, &compressed)) {
        return NULL;
    }
    mp_buffer out = {0};
    Py_BEGIN_ALLOW_THREADS
    mp_png_wrap(&out, width, height, compressed);
    Py_END_ALLOW_THREADS
    return mp_py_take_buffer(&out);
}

PyMethodDef mp_texture_methods[] = {
    {"bake_pixels", bake_pixels, METH_VARARGS,
     "bake_pixels(texels, from_srgb, premultiplied, recipes, to_srgb, /)\n--\n\n"
     "Blender's floats as RGBA8, top row first, by four (channel, factor, offset, cutoff) "
     "recipes."},
    {"normalised", normalised, METH_O,
     "normalised(rgba, /)\n--\n\nThe normal map with each texel at length 1."},
    {"png_filter", png_filter, METH_O,
     "png_filter(rgba, /)\n--\n\nThe rows of an RGBA8 image, ready for zlib."},
    {"png_wrap", png_wrap, METH_VARARGS,
     "png_wrap(width, height, compressed, /)\n--\n\nA PNG file around compressed rows."},
    {0},
};
