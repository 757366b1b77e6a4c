/* What the bindings share. Each binding checks its arguments (refusing, never converting),
 * allocates the result, calls the core without the GIL, and turns the status into an exception. */
#ifndef MP_BINDINGS_H
#define MP_BINDINGS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define PY_ARRAY_UNIQUE_SYMBOL mp_numpy_api
#ifndef MP_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/mesh.h"
#include "base/vector.h"

extern PyMethodDef mp_maths_methods[];
extern PyMethodDef mp_mesh_methods[];
extern PyMethodDef mp_capture_methods[];
extern PyMethodDef mp_rig_methods[];
extern PyMethodDef mp_tangents_methods[];
extern PyMethodDef mp_pivot_methods[];
extern PyMethodDef mp_foliage_methods[];
extern PyMethodDef mp_limbs_methods[];
extern PyMethodDef mp_merge_methods[];
extern PyMethodDef mp_player_methods[];
extern PyMethodDef mp_raster_methods[];
extern PyMethodDef mp_mcobj_methods[];
extern PyMethodDef mp_mcobj_header_methods[];
extern PyMethodDef mp_obj_read_methods[];
extern PyMethodDef mp_overlaps_methods[];
extern PyMethodDef mp_mtl_methods[];
extern PyMethodDef mp_panels_methods[];
extern PyMethodDef mp_atlas_methods[];
extern PyMethodDef mp_dds_methods[];
extern PyMethodDef mp_png_methods[];
extern PyMethodDef mp_gx_texture_methods[];
extern PyMethodDef mp_vmd_preview_methods[];
extern PyMethodDef mp_vmd_geometry_methods[];
extern PyMethodDef mp_vmd_clip_methods[];
extern PyMethodDef mp_vmd_config_methods[];
extern PyMethodDef mp_vmd_contents_methods[];
extern PyMethodDef mp_vmd_file_methods[];
extern PyMethodDef mp_tev_methods[];
extern PyMethodDef mp_bc4_methods[];
extern PyMethodDef mp_bc7_methods[];
extern PyMethodDef mp_image_methods[];
extern PyMethodDef mp_item_methods[];
extern PyMethodDef mp_scene_methods[];
extern PyMethodDef mp_pack_methods[];
extern PyMethodDef mp_pack_describe_methods[];
extern PyMethodDef mp_pack_keys_methods[];
extern PyMethodDef mp_unwrap_methods[];

/* Each adds the constants that Python shares with C. Returns -1 with an exception on failure. */
int mp_add_item_constants(PyObject *module);
int mp_add_pivot_constants(PyObject *module);
int mp_add_foliage_constants(PyObject *module);
int mp_add_tev_constants(PyObject *module);

/* Adds the constants of constants.c to the module. Returns 0, or -1 with an exception. */
int mp_py_add_constants(PyObject *module);

typedef struct {
    PyObject *fault; /* the class Fault(code, message), for faults in the user's data */
} mp_module_state;

/* Raises MemoryError or Fault for a status other than MP_OK, and returns NULL. `error` may be
 * NULL. */
PyObject *mp_py_raise(PyObject *module, mp_status status, const mp_error *error);

/* Returns `result` for MP_OK. Otherwise releases it, and raises as mp_py_raise does. */
PyObject *mp_py_result(PyObject *result, PyObject *module, mp_status status, const mp_error *error);

/* Makes a capsule that owns `size` zeroed bytes, and points *memory at them. Returns NULL with an
 * exception on failure. `destructor` frees the bytes, which may still be zeros. */
PyObject *mp_py_new_capsule(void **memory, size_t size, const char *name,
                            PyCapsule_Destructor destructor);

/* Builds a result with named fields (a types.SimpleNamespace), or returns NULL with an exception.
 * `format` is Py_BuildValue's format for a dict:
 *
 *     mp_py_fields("{s:i,s:N}", "width", width, "texels", array)
 *
 * Python reads `result.width`. The binding's stub declares the fields in a `@type_check_only`
 * class, as addon/stubs/dds.pyi does. */
PyObject *mp_py_fields(const char *format, ...);

#define MP_ANY ((npy_intp) - 1)

/* The dimensions that an array must have, of which any may be MP_ANY. */
typedef struct {
    int rank;
    npy_intp sizes[4];
} mp_shape;

#define MP_SHAPE1(a) ((mp_shape){1, {(npy_intp)(a)}})
#define MP_SHAPE2(a, b) ((mp_shape){2, {(npy_intp)(a), (npy_intp)(b)}})
#define MP_SHAPE3(a, b, c) ((mp_shape){3, {(npy_intp)(a), (npy_intp)(b), (npy_intp)(c)}})

/* Returns the data of a contiguous numpy array of this type and shape. Otherwise returns NULL, with
 * an exception that uses `name`. After one failure all calls fail, so only the last of several
 * calls needs a check. */
const void *mp_py_array(PyObject *object, const char *name, int type, mp_shape shape);

/* Returns one dimension of an array that mp_py_array accepted or mp_py_new_array made. */
static inline size_t mp_py_size(PyObject *array, int axis)
{
    return (size_t)PyArray_DIM((PyArrayObject *)array, axis);
}

/* Returns an uninitialised array, or NULL with an exception. */
PyObject *mp_py_new_array(int type, mp_shape shape);

typedef struct {
    const char *name;
    int type;
    mp_shape shape;
} mp_array_field;

/* Builds a result like mp_py_fields, whose `count` fields are uninitialised arrays. Stores the
 * address of each array's memory in `data`. */
PyObject *mp_py_array_fields(void **data, const mp_array_field *fields, size_t count);

/* Returns a new array with a copy of `data`, which may be NULL if the shape is empty. */
PyObject *mp_py_copy(const void *data, int type, mp_shape shape);

static inline void *mp_py_data(PyObject *array)
{
    return PyArray_DATA((PyArrayObject *)array);
}

/* Returns a copy of the first `count` items of a flat array, and releases `array`. */
PyObject *mp_py_shorten(PyObject *array, size_t count);

/* Returns a read-only uint8 array that takes over the buffer's memory, or NULL with MemoryError.
 * Either way the buffer is left empty. */
PyObject *mp_py_take_buffer(mp_buffer *buffer);

/* Borrows the first `count` bytes objects of a tuple. Returns an array that the caller frees, or
 * NULL with an exception. */
mp_text *mp_py_texts(PyObject *tuple, size_t count);

/* Converters for PyArg_ParseTuple's "O&". What they give is borrowed from the argument. */
int mp_py_as_text(PyObject *bytes, void *text);       /* bytes -> mp_text */
int mp_py_as_affine(PyObject *matrix, void *affine);  /* float64 (4, 4) -> mp_affine */
int mp_py_as_mesh(PyObject *handle, void *reference); /* Mesh.handle -> const mp_mesh * */

#endif
