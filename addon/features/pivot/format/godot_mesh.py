"""A model as a mesh resource of Godot 4, which holds its own materials and bounds.

Godot's importer could do that too, but only with paths from the project's root, in a file that the
editor owns. It has no setting for the bounds.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import F32, F64
from .glb_split import read_glb
from .godot_scene import Call, SceneFile, Value

Primitive = dict[str, NDArray[Any]]  # glTF's attributes by their names, and "indices"

_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
# Of Godot's Mesh.ArrayFormat: positions, normals, tangents, indices, and the layout of 4.2 on.
_FORMAT = 1 | 2 | 4 | 1 << 12 | 1 << 35
_OPTIONAL = {"COLOR_0": 8, "TEXCOORD_0": 16, "TEXCOORD_1": 32}
_RG_FLOAT, _RGBA_FLOAT = 5, 7  # of a custom channel, which holds one or two of the later UV maps
_TRIANGLES = 3


def read_primitives(glb: bytes) -> list[Primitive]:
    """Reads the one mesh of a file from Blender's exporter, which packs its arrays tightly."""
    document, data = read_glb(glb)

    def array(index: int) -> NDArray[Any]:
        accessor = document["accessors"][index]
        view, width = document["bufferViews"][accessor["bufferView"]], _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        kind = _TYPES[accessor["componentType"]]
        values = np.frombuffer(data, kind, accessor["count"] * width, start).reshape(-1, width)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    return [
        {key: array(i) for key, i in (each["attributes"] | {"indices": each["indices"]}).items()}
        for each in document["meshes"][0]["primitives"]
    ]


def bounds_of(primitives: Sequence[Primitive]) -> F64:
    """Returns the lowest and the highest corner."""
    points = np.concatenate([each["POSITION"] for each in primitives])
    return np.array([points.min(axis=0), points.max(axis=0)], np.float64)


def mesh_resource(primitives: Sequence[Primitive], materials: Sequence[str], bounds: F64) -> bytes:
    """Returns a .tres file. `materials` are files, and Godot culls the mesh by `bounds`."""
    file = SceneFile()
    surfaces: list[Value] = [
        _surface(primitive) | {"material": file.external(material, "Material")}
        for primitive, material in zip(primitives, materials, strict=True)
    ]
    return file.to_resource("ArrayMesh", {"_surfaces": surfaces, "custom_aabb": _box(bounds)})


def _box(bounds: F64) -> Call:
    return Call("AABB", (*bounds[0].tolist(), *(bounds[1] - bounds[0]).tolist()))


def _surface(primitive: Primitive) -> dict[str, Value]:
    positions, count = primitive["POSITION"], len(primitive["POSITION"])
    clockwise = primitive["indices"].reshape(-1, 3)[:, (0, 2, 1)]
    tangents, signs = _tangents(primitive)
    frames = np.hstack([_octahedral(primitive["NORMAL"]), _octahedral(tangents)])
    # The tangent's second number has the bitangent's sign in its upper or lower half.
    frames[:, 3] = 0.5 + signs * np.maximum(frames[:, 3], 1 / 32767) / 2
    present = [key for key in _OPTIONAL if key in primitive]
    columns = [_attribute_bytes(key, primitive[key]) for key in present]
    layout = _FORMAT + sum(_OPTIONAL[key] for key in present)
    for channel in range(3):
        keys = (f"TEXCOORD_{2 * channel + each}" for each in (2, 3))
        if maps := [primitive[key].view(np.uint8) for key in keys if key in primitive]:
            layout |= 64 << channel | (_RG_FLOAT, _RGBA_FLOAT)[len(maps) - 1] << 13 + 3 * channel
            columns += maps
    return {
        "aabb": _box(bounds_of([primitive])),
        "format": layout,
        "primitive": _TRIANGLES,
        "vertex_count": count,
        "vertex_data": positions.tobytes() + np.rint(frames * 65535).astype("<u2").tobytes(),
        "attribute_data": np.hstack(columns).tobytes(),
        "index_count": clockwise.size,
        "index_data": clockwise.astype("<u2" if count <= 1 << 16 else "<u4").tobytes(),
    }


def _attribute_bytes(key: str, values: NDArray[Any]) -> NDArray[np.uint8]:
    if key != "COLOR_0":
        return values.view(np.uint8)
    colors = np.full((len(values), 4), 255, np.uint8)
    colors[:, : values.shape[1]] = np.rint(values.clip(0, 1) * 255)
    return colors


def _octahedral(vectors: F32 | F64) -> F64:
    """Maps directions onto a square from 0 to 1."""
    on_faces = vectors / np.maximum(np.abs(vectors).sum(axis=1, keepdims=True), 1e-30)
    upper = on_faces[:, :2].astype(np.float64)
    lower = (1 - np.abs(upper[:, ::-1])) * np.where(upper < 0, -1, 1)
    square: F64 = np.where(on_faces[:, 2:] < 0, lower, upper) / 2 + 0.5
    return square


def _tangents(primitive: Primitive) -> tuple[F64, F64]:
    """Returns the direction of u at each vertex, and the sign of its bitangent."""
    if "TANGENT" in primitive:
        return primitive["TANGENT"][:, :3], primitive["TANGENT"][:, 3]
    normals, triangles = primitive["NORMAL"], primitive["indices"].reshape(-1, 3)
    points, uvs = (primitive[key][triangles] for key in ("POSITION", "TEXCOORD_0"))
    edges, steps = points[:, 1:] - points[:, :1], np.nan_to_num(uvs[:, 1:] - uvs[:, :1])
    facing = np.sign(steps[:, 0, :1] * steps[:, 1, 1:] - steps[:, 1, :1] * steps[:, 0, 1:])

    def summed(weights: F32) -> F64:
        each = (edges[:, 0] * weights[:, 1:] - edges[:, 1] * weights[:, :1]) * facing
        each /= np.maximum(np.linalg.norm(each, axis=1, keepdims=True), 1e-30)
        sums = (np.bincount(triangles.ravel(), axis.repeat(3), len(normals)) for axis in each.T)
        return np.column_stack(list(sums))

    # glTF's v runs down the image, and the bitangent up.
    right, up = summed(steps[:, :, 1]), summed(steps[:, :, 0])
    right -= normals * (right * normals).sum(axis=1, keepdims=True)
    any_side = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    right = np.where(np.linalg.norm(right, axis=1, keepdims=True) > 1e-6, right, any_side)
    return right, np.where((np.cross(normals, right) * up).sum(axis=1) < 0, -1.0, 1.0)
