"""A small island of blocks, with trees and a hut."""

import itertools
import math
from typing import Any

import bpy
import numpy as np

from ...core.arrays import F64, Int3
from .parts import new_image, new_material, new_object

_RADIUS = 12
_TILE = 16

# MCprep knows blocks by these names: (sRGB colour, how speckled it is).
_MATERIALS = {
    "grass_block_top": ((0.42, 0.66, 0.27), 0.10),
    "dirt": ((0.53, 0.38, 0.26), 0.12),
    "sand": ((0.86, 0.80, 0.60), 0.05),
    "oak_log": ((0.40, 0.30, 0.18), 0.15),
    "oak_leaves": ((0.22, 0.48, 0.16), 0.22),
    "oak_planks": ((0.68, 0.54, 0.32), 0.05),
    "glass": ((0.80, 0.92, 0.96), 0.03),
}
_SEE_THROUGH = ("oak_leaves", "glass")

# Each side's direction, and its corners counter-clockwise from the bottom left.
_SIDES = {
    (1, 0, 0): ((1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)),
    (-1, 0, 0): ((0, 1, 0), (0, 0, 0), (0, 0, 1), (0, 1, 1)),
    (0, 1, 0): ((1, 1, 0), (0, 1, 0), (0, 1, 1), (1, 1, 1)),
    (0, -1, 0): ((0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)),
    (0, 0, 1): ((0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)),
    (0, 0, -1): ((0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0)),
}


def build_world() -> bpy.types.Object:
    blocks = _island()
    for x, y in ((-6, 3), (5, 6), (-3, -6)):
        _add_tree(blocks, x, y)
    _add_hut(blocks)
    mesh = _visible_faces(blocks)
    for name in _MATERIALS:
        image = new_image(name, _tile(name))
        mesh.materials.append(new_material(name, image, cut_out=name in _SEE_THROUGH))
    return new_object("Island", mesh)


def ground_height(x: int, y: int) -> int:
    hill = 4.6 - 4 * (math.hypot(x, y) / _RADIUS) ** 3
    return min(4, round(hill + 0.6 * math.sin(0.6 * x) * math.cos(0.5 * y)))


def _island() -> dict[Int3, str]:
    blocks = {}
    for x, y in itertools.product(range(-_RADIUS, _RADIUS + 1), repeat=2):
        height = ground_height(x, y)
        for z in range(height):
            top = "grass_block_top" if z == height - 1 else "dirt"
            blocks[x, y, z] = "sand" if height <= 2 else top
    return blocks


def _add_tree(blocks: dict[Int3, str], x: int, y: int) -> None:
    ground = ground_height(x, y)
    for dx, dy, dz in itertools.product(range(-2, 3), range(-2, 3), range(3)):
        if abs(dx) + abs(dy) + dz <= 3:
            blocks[x + dx, y + dy, ground + 3 + dz] = "oak_leaves"
    for z in range(ground, ground + 4):
        blocks[x, y, z] = "oak_log"


def _add_hut(blocks: dict[Int3, str]) -> None:
    for x, y, z in itertools.product(range(1, 6), range(-3, 2), range(3, 8)):
        walls = (x in (1, 5)) + (y in (-3, 1))
        is_door = (x, y) == (3, -3) and z in (4, 5)
        if z in (3, 7) or (walls and not is_door):
            is_window = walls == 1 and z == 5 and y != -3
            blocks[x, y, z] = "oak_log" if walls == 2 else "glass" if is_window else "oak_planks"


def _visible_faces(blocks: dict[Int3, str]) -> bpy.types.Mesh:
    names = list(_MATERIALS)
    vertices: dict[Int3, int] = {}
    faces, slots = [], []
    for (x, y, z), name in blocks.items():
        for (dx, dy, dz), corners in _SIDES.items():
            neighbour = blocks.get((x + dx, y + dy, z + dz))
            if neighbour is None or (neighbour in _SEE_THROUGH and neighbour != name):
                points = ((x + a, y + b, z + c) for a, b, c in corners)
                faces.append([vertices.setdefault(point, len(vertices)) for point in points])
                slots.append(names.index("dirt" if name == "grass_block_top" and dz < 1 else name))
    mesh: Any = bpy.data.meshes.new("Island")
    mesh.from_pydata(list(vertices), [], faces)
    mesh.polygons.foreach_set("material_index", slots)
    mesh.uv_layers.new().uv.foreach_set("vector", [0, 0, 1, 0, 1, 1, 0, 1] * len(faces))
    result: bpy.types.Mesh = mesh
    return result


def _tile(name: str) -> F64:
    color, speckle = _MATERIALS[name]
    random = np.random.default_rng(list(_MATERIALS).index(name))
    shade = 1 + speckle * random.uniform(-1, 1, (1 if name == "oak_log" else _TILE, _TILE, 1))
    tile = np.ones((_TILE, _TILE, 4))
    tile[..., :3] = shade * color
    if name == "oak_planks":
        tile[::4, :, :3] *= 0.7
    elif name == "oak_leaves":
        tile[..., 3] = random.random((_TILE, _TILE)) > 0.25
    elif name == "glass":
        tile[1:-1, 1:-1, 3] = 0
    return tile
