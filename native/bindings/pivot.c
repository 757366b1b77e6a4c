#include "bindings/bindings.h"

#include <string.h>

#include "pivot/pivot.h"

enum { MAX_SIDE = 256 };

/* The names that users give the channels, as in docs/pivot-painter.md. */
static const char *const rgb_names[MP_PIVOT_RGB_COUNT] = {
    [MP_PIVOT_POINT] = "PivotPoint",       [MP_PIVOT_CENTER] = "OriginPosition",
    [MP_PIVOT_EXTENTS] = "OriginExtents",  [MP_PIVOT_X_AXIS] = "Xaxis",
    [MP_PIVOT_Y_AXIS] = "Yaxis",           [MP_PIVOT_Z_AXIS] = "Zaxis",
    [MP_PIVOT_RELATIVE] = "PivotRelative", [MP_PIVOT_QUATERNION_HALF] = "Quaternionhdr",
    [MP_PIVOT_QUATERNION] = "Quaternion",  [MP_PIVOT_RGB_PROPERTY_HALF] = "Propertyhdr",
    [MP_PIVOT_RGB_PROPERTY] = "Property",
};
static const char *const alpha_names[MP_PIVOT_ALPHA_COUNT] = {
    [MP_PIVOT_INDEX] = "Index",
    [MP_PIVOT_STEPS] = "Steps",
    [MP_PIVOT_ORDER] = "SelectionOrder",
    [MP_PIVOT_RANDOM_HALF] = "Randomhdr",
    [MP_PIVOT_HIERARCHY_HALF] = "Hierarchyhdr",
    [MP_PIVOT_DIAMETER] = "Diameter",
    [MP_PIVOT_SCALED_DIAMETER_HALF] = "Diameterscaledhdr",
    [MP_PIVOT_X_WIDTH] = "Xwidth",
    [MP_PIVOT_Y_WIDTH] = "Ydepth",
    [MP_PIVOT_Z_WIDTH] = "Zheight",
    [MP_PIVOT_RANDOM] = "Random",
    [MP_PIVOT_HIERARCHY] = "Hierarchy",
    [MP_PIVOT_SCALED_DIAMETER] = "Diameterscaled",
    [MP_PIVOT_X_EXTENT] = "Xextent",
    [MP_PIVOT_Y_EXTENT] = "Yextent",
    [MP_PIVOT_Z_EXTENT] = "Zextent",
    [MP_PIVOT_PROPERTY_HALF] = "Propertyhdr",
    [MP_PIVOT_PROPERTY] = "Property",
};

/* Returns the index of `name` in `names`, or `count` if it is not there. */
static int find_name(const char *name, const char *const *names, int count)
{
    int index = 0;
    while (index < count && strcmp(name, names[index]) != 0) {
        index++;
    }
    return index;
}

static bool read_parts(mp_pivot_parts *parts, int *rgb, int *alpha, PyObject *args)
{
    PyObject *matrices, *bounds, *parents, *levels, *orders, *hashes, *values;
    Py_ssize_t width, height;
    int for_unreal;
    const char *rgb_name, *alpha_name;
    if (!PyArg_ParseTuple(args, "OOOOOOO(nn)dpsz", &matrices, &bounds, &parents, &levels, &orders,
                          &hashes, &values, &width, &height, &parts->unit, &for_unreal, &rgb_name,
                          &alpha_name)) {
        return false;
    }
    parts->matrices = mp_py_array(matrices, "matrices", NPY_FLOAT64, MP_SHAPE3(MP_ANY, 4, 4));
    size_t count = parts->count = parts->matrices ? mp_py_size(matrices, 0) : 0;
    parts->bounds = mp_py_array(bounds, "bounds", NPY_FLOAT32, MP_SHAPE3(count, 2, 3));
    parts->parents = mp_py_array(parents, "parents", NPY_UINT32, MP_SHAPE1(count));
    parts->levels = mp_py_array(levels, "levels", NPY_UINT32, MP_SHAPE1(count));
    parts->orders = mp_py_array(orders, "orders", NPY_UINT32, MP_SHAPE1(count));
    parts->hashes = mp_py_array(hashes, "hashes", NPY_UINT32, MP_SHAPE1(count));
    parts->values = mp_py_array(values, "values", NPY_FLOAT64, MP_SHAPE2(count, 4));
    parts->width = (size_t)width;
    parts->height = (size_t)height;
    parts->for_unreal = for_unreal;
    if (!parts->values) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        if (parts->parents[index] >= count) {
            PyErr_SetString(PyExc_ValueError, "each parent must be one of the parts");
            return false;
        }
    }
    *rgb = find_name(rgb_name, rgb_names, MP_PIVOT_RGB_COUNT);
    *alpha =
        alpha_name ? find_name(alpha_name, alpha_names, MP_PIVOT_ALPHA_COUNT) : MP_PIVOT_NO_ALPHA;
    if (parts->width > MAX_SIDE || parts->height > MAX_SIDE ||
        count > parts->width * parts->height || *rgb == MP_PIVOT_RGB_COUNT ||
        *alpha == MP_PIVOT_ALPHA_COUNT) {
        PyErr_SetString(PyExc_ValueError, "the size must hold the parts, and the channels exist");
        return false;
    }
    return true;
}

static PyObject *pivot_texels(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_pivot_parts parts;
    int rgb, alpha;
    if (!read_parts(&parts, &rgb, &alpha, args)) {
        return NULL;
    }
    const mp_array_field fields[] = {
        {"texels", NPY_UINT16, MP_SHAPE3(parts.height, parts.width, 4)},
        {"overflows", NPY_BOOL, MP_SHAPE1(parts.count)},
    };
    void *data[MP_COUNT_OF(fields)];
    PyObject *arrays = mp_py_array_fields(data, fields, MP_COUNT_OF(fields));
    if (!arrays) {
        return NULL;
    }
    Py_BEGIN_ALLOW_THREADS
    mp_pivot_encode(data[0], data[1], &parts, (mp_pivot_rgb)rgb, (mp_pivot_alpha)alpha);
    Py_END_ALLOW_THREADS
    return arrays;
}

static PyObject *exr_file(PyObject *Py_UNUSED(module), PyObject *array)
{
    const uint16_t *texels = mp_py_array(array, "halves", NPY_UINT16, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!texels) {
        return NULL;
    }
    mp_buffer out = {0};
    mp_exr_write(&out, texels, (uint32_t)mp_py_size(array, 1), (uint32_t)mp_py_size(array, 0));
    return mp_py_take_buffer(&out);
}

int mp_add_pivot_constants(PyObject *module)
{
    return PyModule_AddIntConstant(module, "MAX_PIVOT_PARTS", MP_PIVOT_MAX_PARTS);
}

PyMethodDef mp_pivot_methods[] = {
    {"pivot_texels", pivot_texels, METH_VARARGS,
     "pivot_texels(matrices, bounds, parents, levels, orders, hashes, values, size, unit, "
     "for_unreal, rgb, alpha, /)\n--\n\n"
     "Encodes the named channels of the parts. Returns a PivotTexels."},
    {"exr_file", exr_file, METH_O,
     "exr_file(halves, /)\n--\n\nReturns an OpenEXR file. `halves` holds the bits of RGBA half "
     "floats."},
    {0},
};
