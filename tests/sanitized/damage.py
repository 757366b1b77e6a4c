"""Wrong versions of a function's arguments."""

from typing import Any, NamedTuple

import numpy as np

from tests.snapshots import cube, fan_triangles, mesh_of

INTEGERS = (-(2**63), -(2**31), -1, 0, 1, 3, 255, 65536, 2**31 - 1, 2**32, 2**63 - 1, 2**64)
FLOATS = (np.nan, np.inf, -np.inf, 3e38, -1.0, 0.0)
MESHES = {
    "an empty mesh": mesh_of([], [], triangles=np.zeros((0, 3), np.uint32)),
    "a bare mesh": cube(normals=None, uv_sets=()),
    "a mesh of triangles alone": cube(normals=None, uv_sets=(), triangles=fan_triangles(cube())),
    "a mesh of many slots": cube(
        face_slots=np.arange(0, 60, 10, np.int32), triangles=fan_triangles(cube())
    ),
}


class Damage(NamedTuple):
    label: str
    value: Any
    must_be_refused: bool = False


def damaged_arguments(arguments):
    """Each has one argument changed, or one item at any depth of one."""
    for index, item in enumerate(arguments):
        for label, value, must_be_refused in _damaged(item):
            changed = (*arguments[:index], value, *arguments[index + 1 :])
            yield Damage(f"[{index}]{label}", changed, must_be_refused)


def _damaged(value):
    if isinstance(value, bool):  # Any object is true or false.
        yield Damage(" negated", not value)
        return
    yield Damage(" None", None)
    yield Damage(" of another type", object(), True)
    if isinstance(value, np.ndarray):
        yield from _wrong_layouts(value)
        yield from _wrong_contents(value)
    elif isinstance(value, tuple | list):
        kind = list if isinstance(value, list) else tuple
        for label, items, must_be_refused in damaged_arguments(value):
            yield Damage(label, kind(items), must_be_refused)
        yield Damage(" empty", kind())
        yield Damage(" shorter", kind(value[:-1]))
        yield Damage(" longer", kind(value) * 9)
    elif isinstance(value, dict):
        for key, item in value.items():
            for label, changed, must_be_refused in _damaged(item):
                yield Damage(f"[{key}]{label}", value | {key: changed}, must_be_refused)
        yield Damage(" empty", {})
        yield Damage(" with an unknown key", value | {"unknown": 0})  # Some bindings skip it.
        yield Damage(" with a number as key", value | {0: 0})
    elif isinstance(value, bytes):
        for size in sorted({0, 1, len(value) // 2, len(value) - 1}):
            yield Damage(f" cut to {size}", value[:size])
        yield Damage(" longer", value * 2 + b"\xff" * 300)
        yield Damage(" as text", value.decode("latin-1"), True)
    elif isinstance(value, int):
        for number in (*INTEGERS, value - 1, value + 1):
            yield Damage(f" = {number}", number)
    elif isinstance(value, float):
        for number in (*FLOATS, 1e308):
            yield Damage(f" = {number}", number)
    elif value is not None:  # a handle
        yield Damage(" of another module", np._core._multiarray_umath._ARRAY_API, True)
        for label, mesh in MESHES.items():
            yield Damage(f" as {label}", mesh.handle)


def _wrong_layouts(array):
    def refused(label, value):
        return Damage(f" {label}", value, True)

    yield refused("as a list", array.tolist())
    yield refused("of another size of item", np.zeros(array.shape, np.int8))
    if array.itemsize > 1:
        kind = "i" if array.dtype.kind != "i" else "f"
        yield refused("of another kind", np.zeros(array.shape, f"{kind}{array.itemsize}"))
        yield refused("byte-swapped", array.astype(array.dtype.newbyteorder()))
    yield refused("with an axis more", array[None])
    yield refused("with an axis less", np.zeros(array.shape[1:], array.dtype))
    if array.size > 1:
        yield refused("strided", np.stack([array, array], axis=-1)[..., 0])
        yield refused("broadcast", np.broadcast_to(array.flat[0], array.shape))
    if array.size and array.itemsize > 1:
        shifted = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)
        yield refused("misaligned", shifted.reshape(array.shape))


def _wrong_contents(array):
    for axis, size in enumerate(array.shape):
        for wrong in sorted({0, 1, size - 1, size + 1} - {-1, size}):
            shape = (*array.shape[:axis], wrong, *array.shape[axis + 1 :])
            yield Damage(f" of shape {shape}", np.resize(array, shape).copy())
    if not array.size:
        return
    if array.dtype.kind == "f":
        numbers = (*FLOATS, np.finfo(array.dtype).max)
    else:
        limits = np.iinfo(array.dtype)
        numbers = sorted({limits.min, limits.max, 0, min(int(array.max()) + 1, limits.max)})
        numbers += [-1, -2] if limits.min else []
    for number in numbers:
        for label, place in (("first", 0), ("last", -1), ("all", slice(None))):
            changed = array.copy()
            changed.flat[place] = number
            yield Damage(f" with {label} = {number}", changed)
