#include "bindings/bindings.h"

#include "gamecube/texture.h"

static PyObject *refuse(const char *message)
{
    PyErr_SetString(PyExc_ValueError, message);
    return NULL;
}

static const uint8_t *image_data(PyObject *array, mp_extent *size)
{
    const uint8_t *rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (rgba) {
        *size = (mp_extent){mp_py_size(array, 1), mp_py_size(array, 0)};
    }
    return rgba;
}

static const uint8_t *surveyed_image(PyObject *args, mp_extent *size, int *skip_hidden)
{
    PyObject *array;
    return PyArg_ParseTuple(args, "Op", &array, skip_hidden) ? image_data(array, size) : NULL;
}

static PyObject *gx_survey(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_extent size;
    int skip_hidden;
    const uint8_t *rgba = surveyed_image(args, &size, &skip_hidden);
    if (!rgba) {
        return NULL;
    }
    mp_gx_survey survey;
    Py_BEGIN_ALLOW_THREADS
    survey = mp_gx_survey_image(rgba, size.width * size.height, skip_hidden);
    Py_END_ALLOW_THREADS
    return mp_py_fields("{s:i,s:N,s:I,s:i}", "alpha", (int)survey.alpha, "is_grey",
                        PyBool_FromLong(survey.is_grey), "exact_formats", survey.exact_formats,
                        "palette_format", (int)survey.palette_format);
}

static PyObject *gx_count_colors(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_extent size;
    int skip_hidden;
    const uint8_t *rgba = surveyed_image(args, &size, &skip_hidden);
    if (!rgba) {
        return NULL;
    }
    size_t count;
    Py_BEGIN_ALLOW_THREADS
    count = mp_gx_count_colors(rgba, size.width * size.height, skip_hidden);
    Py_END_ALLOW_THREADS
    return PyLong_FromSize_t(count);
}

static PyObject *gx_palette_fit(PyObject *module, PyObject *args)
{
    PyObject *array;
    Py_ssize_t top_count, max_colors;
    int format, palette_format;
    if (!PyArg_ParseTuple(args, "Oniin", &array, &top_count, &format, &palette_format,
                          &max_colors)) {
        return NULL;
    }
    const uint8_t *rgba = mp_py_array(array, "texels", NPY_UINT8, MP_SHAPE2(MP_ANY, 4));
    if (!rgba) {
        return NULL;
    }
    size_t texel_count = mp_py_size(array, 0);
    size_t count = mp_gx_is_format(format) ? mp_gx_palette_capacity((mp_gx_format)format) : 0;
    if (!count || !mp_gx_is_palette_format(palette_format)) {
        return refuse("format must have a palette, and palette_format be one for it");
    }
    if (top_count < 1 || (size_t)top_count > texel_count) {
        return refuse("top_count must be from 1 to the number of texels");
    }
    if (max_colors < 16) {
        return refuse("max_colors must be at least 16");
    }
    count = count < (size_t)max_colors ? count : (size_t)max_colors;
    PyObject *indices = mp_py_new_array(NPY_UINT16, MP_SHAPE1(MP_GX_CODES));
    if (!indices) {
        return NULL;
    }
    uint8_t entries[2 * MP_GX_LARGEST_PALETTE] = {0};
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_gx_palette_fit(entries, &count, mp_py_data(indices), (mp_gx_format)palette_format,
                               rgba, texel_count, (size_t)top_count);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(indices);
        return mp_py_raise(module, status, NULL);
    }
    /* The console loads palettes in lines of 32 bytes. */
    return Py_BuildValue("y#N", entries, (Py_ssize_t)((2 * count + 31) / 32 * 32), indices);
}

static PyObject *gx_encode(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array, *indices;
    int number, threshold, palette_format;
    if (!PyArg_ParseTuple(args, "OiiiO", &array, &number, &threshold, &palette_format, &indices)) {
        return NULL;
    }
    if (!mp_gx_is_format(number)) {
        return refuse("format must be a texture format");
    }
    mp_gx_format format = (mp_gx_format)number;
    mp_gx_palette palette = {0};
    if (mp_gx_palette_capacity(format)) {
        if (!mp_gx_is_palette_format(palette_format)) {
            return refuse("palette_format must be a palette format");
        }
        palette.format = (mp_gx_format)palette_format;
        palette.indices = mp_py_array(indices, "indices", NPY_UINT16, MP_SHAPE1(MP_GX_CODES));
    } else if (indices != Py_None) {
        return refuse("indices must be None for a format without a palette");
    }
    mp_extent size;
    const uint8_t *rgba = image_data(array, &size);
    if (!rgba) {
        return NULL;
    }
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE1(mp_gx_level_size(format, size)));
    if (out) {
        Py_BEGIN_ALLOW_THREADS
        if (format == MP_GX_CMPR) {
            mp_gx_encode_cmpr(mp_py_data(out), rgba, size, threshold);
        } else {
            mp_gx_encode(mp_py_data(out), format, rgba, size, &palette);
        }
        Py_END_ALLOW_THREADS
    }
    return out;
}

static PyObject *bti_header(PyObject *module, PyObject *args)
{
    mp_bti bti = {0};
    int closest;
    mp_text palette;
    if (!PyArg_ParseTuple(args, "i(ii)ii(ii)piO&", &bti.format, &bti.width, &bti.height,
                          &bti.levels, &bti.alpha, &bti.wrap_s, &bti.wrap_t, &closest,
                          &bti.palette_format, mp_py_as_text, &palette)) {
        return NULL;
    }
    bti.palette_count = palette.size / 2 <= MP_GX_LARGEST_PALETTE ? (int)(palette.size / 2) : -1;
    mp_error error;
    mp_status status = mp_bti_check(&bti, &error);
    if (status != MP_OK) {
        return mp_py_raise(module, status, &error);
    }
    uint8_t header[MP_BTI_HEADER_SIZE];
    mp_bti_arrange(&bti, closest);
    mp_bti_write_header(header, &bti);
    return PyBytes_FromStringAndSize((const char *)header, sizeof header);
}

static bool read_file(PyObject *module, mp_bti *bti, mp_text file)
{
    mp_error error;
    mp_status status = mp_bti_read(bti, file, &error);
    if (status != MP_OK) {
        mp_py_raise(module, status, &error);
    }
    return status == MP_OK;
}

/* Returns a BtiHeader. */
static PyObject *header_fields(const mp_bti *bti)
{
    const char *rules[MP_BTI_RULES];
    size_t count = mp_bti_broken_rules(rules, bti);
    PyObject *broken = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; broken && i < count; i++) {
        PyObject *rule = PyUnicode_FromString(rules[i]);
        if (!rule || PyTuple_SetItem(broken, (Py_ssize_t)i, rule) < 0) {
            Py_CLEAR(broken);
        }
    }
    if (!broken) {
        return NULL;
    }
    /* clang-format off */
    return mp_py_fields(
        "{s:i,s:i,s:i,s:i,s:i,s:(ii),s:N,s:N,s:i,s:i,s:n,s:n,s:n,s:N}",
        "format", bti->format,
        "alpha", bti->alpha < MP_GX_BLENDED ? bti->alpha : MP_GX_BLENDED,
        "width", bti->width,
        "height", bti->height,
        "levels", bti->levels,
        "wraps", bti->wrap_s, bti->wrap_t,
        "is_nearest", PyBool_FromLong(mp_bti_is_nearest(bti)),
        "blends_levels", PyBool_FromLong(mp_bti_blends_levels(bti)),
        "palette_format", bti->palette_format,
        "palette_count", bti->palette_count,
        "header_size", (Py_ssize_t)MP_BTI_HEADER_SIZE,
        "palette_size", (Py_ssize_t)mp_bti_palette_size(bti),
        "image_size", (Py_ssize_t)mp_bti_image_size(bti),
        "broken_rules", broken);
    /* clang-format on */
}

static PyObject *bti_read(PyObject *module, PyObject *args)
{
    mp_text file;
    mp_bti bti;
    if (!PyArg_ParseTuple(args, "O&", mp_py_as_text, &file) || !read_file(module, &bti, file)) {
        return NULL;
    }
    return header_fields(&bti);
}

/* Returns a new file with the settings of `bti`, and the data that `from` has in `file`. */
static PyObject *new_file(mp_bti bti, const mp_bti *from, mp_text file, bool is_tpl)
{
    size_t size = is_tpl ? mp_tpl_place_data(&bti) : mp_bti_place_data(&bti, MP_BTI_HEADER_SIZE);
    PyObject *result = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (result) {
        uint8_t *out = (uint8_t *)PyBytes_AsString(result);
        (is_tpl ? mp_tpl_write_headers : mp_bti_write_header)(out, &bti);
        mp_bti_copy_data(out, &bti, from, file);
    }
    return result;
}

static PyObject *bti_rewrite(PyObject *module, PyObject *args)
{
    mp_text file, model;
    int wrap_s, wrap_t, levels;
    PyObject *nearest;
    mp_bti from, old;
    if (!PyArg_ParseTuple(args, "O&O&(ii)iO", mp_py_as_text, &file, mp_py_as_text, &model, &wrap_s,
                          &wrap_t, &levels, &nearest) ||
        !read_file(module, &from, file) || !read_file(module, &old, model)) {
        return NULL;
    }
    if (nearest != Py_None && !PyBool_Check(nearest)) {
        PyErr_SetString(PyExc_TypeError, "nearest must be True, False or None");
        return NULL;
    }
    mp_bti bti = from;
    bti.wrap_s = wrap_s;
    bti.wrap_t = wrap_t;
    bti.levels = levels;
    if (levels > from.levels || mp_bti_check(&bti, NULL) != MP_OK) {
        return refuse("wraps must be wrap modes, and levels no more than the file has");
    }
    mp_bti_inherit(&bti, &old);
    if (nearest != Py_None) {
        mp_bti_set_nearest(&bti, nearest == Py_True);
    }
    return new_file(bti, &from, file, false);
}

static PyObject *tpl_from_bti(PyObject *module, PyObject *args)
{
    mp_text file;
    mp_bti bti;
    if (!PyArg_ParseTuple(args, "O&", mp_py_as_text, &file) || !read_file(module, &bti, file)) {
        return NULL;
    }
    return new_file(bti, &bti, file, true);
}

static bool count_images(PyObject *module, size_t *count, mp_text file)
{
    mp_error error;
    mp_status status = mp_tpl_check(count, file, &error);
    if (status != MP_OK) {
        mp_py_raise(module, status, &error);
    }
    return status == MP_OK;
}

/* Reads an image of a file that count_images accepted, and decodes it to find its alpha. */
static bool read_image(PyObject *module, mp_bti *bti, mp_text file, size_t index)
{
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_tpl_read(bti, file, index, &error);
    if (status == MP_OK) {
        status = mp_bti_find_alpha(bti, file, &error);
    }
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        mp_py_raise(module, status, &error);
    }
    return status == MP_OK;
}

static PyObject *tpl_read(PyObject *module, PyObject *args)
{
    mp_text file;
    size_t count;
    if (!PyArg_ParseTuple(args, "O&", mp_py_as_text, &file) ||
        !count_images(module, &count, file)) {
        return NULL;
    }
    PyObject *headers = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; headers && i < count; i++) {
        mp_bti bti;
        PyObject *header = read_image(module, &bti, file, i) ? header_fields(&bti) : NULL;
        if (!header || PyTuple_SetItem(headers, (Py_ssize_t)i, header) < 0) {
            Py_CLEAR(headers);
        }
    }
    return headers;
}

static PyObject *tpl_to_bti(PyObject *module, PyObject *args)
{
    mp_text file;
    Py_ssize_t index;
    size_t count;
    if (!PyArg_ParseTuple(args, "O&n", mp_py_as_text, &file, &index) ||
        !count_images(module, &count, file)) {
        return NULL;
    }
    if (index < 0 || (size_t)index >= count) {
        return refuse("index must be that of an image");
    }
    mp_bti bti;
    return read_image(module, &bti, file, (size_t)index) ? new_file(bti, &bti, file, false) : NULL;
}

static PyObject *bti_decode(PyObject *module, PyObject *args)
{
    mp_text file;
    int level;
    if (!PyArg_ParseTuple(args, "O&i", mp_py_as_text, &file, &level)) {
        return NULL;
    }
    mp_bti bti;
    if (!read_file(module, &bti, file)) {
        return NULL;
    }
    if (level < 0 || level >= bti.levels) {
        return refuse("level must be one that the file has");
    }
    mp_extent size = mp_bti_level_extent(&bti, level);
    PyObject *out = mp_py_new_array(NPY_UINT8, MP_SHAPE3(size.height, size.width, 4));
    if (!out) {
        return NULL;
    }
    mp_error error;
    mp_status status;
    Py_BEGIN_ALLOW_THREADS
    status = mp_bti_decode(mp_py_data(out), &bti, file, level, &error);
    Py_END_ALLOW_THREADS
    if (status != MP_OK) {
        Py_DECREF(out);
        return mp_py_raise(module, status, &error);
    }
    return out;
}

PyMethodDef mp_gx_texture_methods[] = {
    {"gx_survey", gx_survey, METH_VARARGS,
     "gx_survey(rgba, skip_hidden, /)\n--\n\n"
     "Finds what an image needs of a texture format."},
    {"gx_count_colors", gx_count_colors, METH_VARARGS,
     "gx_count_colors(rgba, skip_hidden, /)\n--\n\nCounts the colours, stopping at 257."},
    {"gx_palette_fit", gx_palette_fit, METH_VARARGS,
     "gx_palette_fit(texels, top_count, format, palette_format, max_colors, /)\n--\n\n"
     "Chooses one palette for all levels. Returns it padded, and the `indices` for gx_encode."},
    {"gx_encode", gx_encode, METH_VARARGS,
     "gx_encode(rgba, format, threshold, palette_format, indices, /)\n--\n\n"
     "Encodes an image as tiles. `threshold` is for CMPR, and the last two for palettes."},
    {"bti_header", bti_header, METH_VARARGS,
     "bti_header(format, size, levels, alpha, wraps, closest, palette_format, palette, /)\n"
     "--\n\nReturns the header of a file that goes on with the levels and then the palette."},
    {"bti_read", bti_read, METH_VARARGS,
     "bti_read(file, /)\n--\n\nReturns the BtiHeader. Raises Fault for a damaged file."},
    {"bti_decode", bti_decode, METH_VARARGS,
     "bti_decode(file, level, /)\n--\n\nDecodes one level to RGBA8. Raises Fault for a damaged "
     "file."},
    {"bti_rewrite", bti_rewrite, METH_VARARGS,
     "bti_rewrite(file, model, wraps, levels, nearest, /)\n--\n\n"
     "Returns the first levels of `file`, with the settings of the BTI file `model`."},
    {"tpl_from_bti", tpl_from_bti, METH_VARARGS,
     "tpl_from_bti(file, /)\n--\n\nReturns a TPL file that holds this one image."},
    {"tpl_read", tpl_read, METH_VARARGS,
     "tpl_read(file, /)\n--\n\nReturns a BtiHeader for each image. Raises Fault for a damaged "
     "file."},
    {"tpl_to_bti", tpl_to_bti, METH_VARARGS,
     "tpl_to_bti(file, index, /)\n--\n\nReturns one image as a BTI file."},
    {0},
};
