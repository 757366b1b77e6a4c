#include "bindings/quads.h"

#include "player/player.h"

static int as_skin_box(PyObject *tuple, void *pointer)
{
    mp_skin_box *b = pointer;
    mp_vec3 *from = &b->box.from;
    mp_vec3 *to = &b->box.to;
    int mirrored;
    if (!PyArg_Parse(tuple, "((ddd)(ddd)d(dd)p(dd)O&)", &from->x, &from->y, &from->z, &to->x,
                     &to->y, &to->z, &b->inflation, &b->u, &b->v, &mirrored, b->uv_size,
                     b->uv_size + 1, mp_py_as_affine, &b->to_blender)) {
        return 0;
    }
    b->mirrored = mirrored;
    return 1;
}

static PyObject *skin_box(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_skin_box box;
    unsigned char bend_reach;
    if (!PyArg_ParseTuple(args, "O&b", as_skin_box, &box, &bend_reach)) {
        return NULL;
    }
    mp_quads quads = {0};
    mp_skin_add_box(&quads, &box, bend_reach);
    return mp_py_take_quads(&quads);
}

static PyObject *skin_columns(PyObject *Py_UNUSED(module), PyObject *args)
{
    mp_skin_box box;
    double inner;
    PyObject *array;
    mp_skin_texels skin;
    if (!PyArg_ParseTuple(args, "O&dOb", as_skin_box, &box, &inner, &array, &skin.min_alpha)) {
        return NULL;
    }
    skin.rgba = mp_py_array(array, "rgba", NPY_UINT8, MP_SHAPE3(MP_ANY, MP_ANY, 4));
    if (!skin.rgba) {
        return NULL;
    }
    skin.height = mp_py_size(array, 0);
    skin.width = mp_py_size(array, 1);
    mp_quads quads = {0};
    Py_BEGIN_ALLOW_THREADS
    mp_skin_add_columns(&quads, &box, inner, &skin);
    Py_END_ALLOW_THREADS
    return mp_py_take_quads(&quads);
}

PyMethodDef mp_player_methods[] = {
    {"skin_box", skin_box, METH_VARARGS,
     "skin_box(box, bend_reach, /)\n--\n\nReturns the Geometry of one box of a player."},
    {"skin_columns", skin_columns, METH_VARARGS,
     "skin_columns(box, inner, rgba, min_alpha, /)\n--\n\n"
     "Returns the Geometry of a thick outer layer, which has a column for each texel."},
    {0},
};
