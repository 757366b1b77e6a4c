"""A tree in four levels of parts, each of which starts at its pivot and runs along its +X."""

import math
from random import Random
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Euler, Matrix

from ...core.arrays import F64
from .parts import new_image, new_material, new_object

_SIDE = 256  # of the textures
_BRANCHES = 11
_TWIGS = 3  # on a branch
_LEAVES = 4  # cards on a twig
_GOLDEN_ANGLE = 2.39996


class _Limb(NamedTuple):
    """The shape of a trunk, branch or twig. It tapers along +X, and curves towards +Z."""

    length: float
    radius: float
    bow: float

    def center(self, along: float) -> tuple[float, float, float]:
        return along * self.length, 0, self.bow * self.length * along**2


def build_tree() -> bpy.types.Object:
    """Builds a tree about 5 m tall, the same every time. Returns its trunk."""
    random = Random(4)
    bark = new_material("Bark", new_image("bark", _bark_texture()), closest=False)
    card = _leaf_card()
    stem = _Limb(3.7, 0.17, 0.04)
    trunk = new_object("Trunk", _limb_mesh("Trunk", stem, bark, sides=12, rings=14, flare=0.7))
    trunk.rotation_euler.y = -math.pi / 2

    for number in range(_BRANCHES):
        height = number / (_BRANCHES - 1)
        limb = _Limb(random.uniform(1.75, 1.95) - 1.15 * height**2, 0.075 - 0.05 * height, 0.18)
        name = f"Branch {number + 1:02}"
        mesh = _limb_mesh(name, limb, bark, sides=8, rings=8)
        place = stem.center(0.36 + 0.62 * height)
        branch = _add_child(name, mesh, trunk, place, number * _GOLDEN_ANGLE, 1.4 - 1.0 * height**2)
        for fork in range(_TWIGS):
            shoot = _Limb(limb.length * random.uniform(0.4, 0.5), limb.radius * 0.4, 0.12)
            name = f"Twig {number + 1:02}.{fork + 1}"
            mesh = _limb_mesh(name, shoot, bark, sides=5, rings=4)
            place = limb.center(0.4 + 0.17 * fork)
            around = (1.8, -1.8, math.pi)[fork] + random.uniform(-0.4, 0.4)
            twig = _add_child(name, mesh, branch, place, around, random.uniform(0.7, 1.0))
            _add_leaves(twig, shoot, np.linspace(0.3, 0.98, _LEAVES), card, random)
        _add_leaves(branch, limb, np.linspace(0.85, 0.98, 2), card, random)
    bpy.context.view_layer.update()
    return trunk


def _add_child(
    name: str, mesh: Mesh, parent: Object, place: Any, around: float, away: float
) -> Object:
    """Adds a child that is turned `around` its parent's axis, and leans `away` from it."""
    obj = new_object(name, mesh, place)
    obj.parent = parent
    obj.rotation_euler = (
        Matrix.Rotation(around, 3, "X") @ Euler((0, away, 0)).to_matrix()
    ).to_euler()
    return obj


def _add_leaves(parent: Object, limb: _Limb, places: F64, card: Mesh, random: Random) -> None:
    start = random.uniform(0, math.tau)
    for number, along in enumerate(places):
        name = f"Leaves {parent.name.split()[1]}{'abcdefgh'[number]}"
        around, away = start + number * _GOLDEN_ANGLE, 1.5 - 1.1 * along**2
        leaves = _add_child(name, card, parent, limb.center(along), around, away)
        leaves.scale = (random.uniform(0.85, 1.15),) * 3


def _grid_mesh(name: str, points: F64, material: bpy.types.Material) -> Any:
    """Makes a smooth grid from (rows, columns, 3) points, with the whole texture on it."""
    rows, columns, _ = points.shape
    firsts = (row * columns + column for row in range(rows - 1) for column in range(columns - 1))
    faces = [(i, i + 1, i + columns + 1, i + columns) for i in firsts]
    row, column = np.divmod(np.ravel(faces), columns)
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(points.reshape(-1, 3).tolist(), [], faces)
    uvs = np.column_stack([column / (columns - 1), row / (rows - 1)])
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    mesh.shade_smooth()
    mesh.materials.append(material)
    return mesh


def _limb_mesh(
    name: str, limb: _Limb, bark: bpy.types.Material, *, sides: int, rings: int, flare: float = 0
) -> Any:
    along = np.linspace(0, 1, rings + 1)
    radii = limb.radius * (1 - 0.88 * along + flare * np.exp(-14 * along))
    angles = np.linspace(0, math.tau, sides + 1)
    circle = np.column_stack([np.zeros_like(angles), np.cos(angles), np.sin(angles)])
    centers = np.array([limb.center(at) for at in along])
    return _grid_mesh(name, centers[:, None] + radii[:, None, None] * circle, bark)


def _leaf_card() -> Any:
    """Makes a leaf card. It is folded and droops, so it never vanishes when seen edge on."""
    along, across = np.mgrid[0:1:4j, 0.5:-0.5:3j]
    points = 0.76 * np.dstack([along, across, 0.35 * abs(across) - 0.2 * along**2])
    material = new_material(
        "Leaves", new_image("leaves", _leaf_texture()), cut_out=True, closest=False
    )
    return _grid_mesh("Leaves", points, material)


def _bark_texture() -> F64:
    y, x = np.mgrid[:_SIDE, :_SIDE] * math.tau / _SIDE
    ridges = abs(np.sin(7 * x + 0.9 * np.sin(6 * y + 3 * x) + 0.4 * np.sin(17 * y - 5 * x)))
    color = (0.55 + 0.45 * np.sqrt(ridges))[..., None] * (0.45, 0.34, 0.25)
    return np.dstack([color, np.ones_like(x)])


def _leaf_texture() -> F64:
    """Paints leaves on a stalk that runs up the middle."""
    y, x = (np.mgrid[:_SIDE, :_SIDE] + 0.5) / _SIDE
    x -= 0.5
    # Green also where it is cut out, or filtering would leave dark fringes.
    texels = np.full((_SIDE, _SIDE, 4), (0.33, 0.53, 0.17, 0))
    texels[(abs(x) < 0.008) & (y < 0.7)] = (0.38, 0.33, 0.17, 1)
    pairs = ((0.1, 1.2, 0.4), (0.27, 1.05, 0.46), (0.44, 0.85, 0.45), (0.59, 0.62, 0.38))
    leaves = [(at + 0.02 * side, side * turn, size) for at, turn, size in pairs for side in (-1, 1)]
    for start, turn, size in (*leaves, (0.66, 0, 0.33)):
        along = (x * math.sin(turn) + (y - start) * math.cos(turn)) / size
        across = (x * math.cos(turn) - (y - start) * math.sin(turn)) / size
        inside = abs(across) < 0.21 * np.sin(math.pi * along.clip(0, 1) ** 1.1)
        shade = 0.8 + 0.25 * along + 0.06 * np.sign(across) + 0.2 * (abs(across) < 0.012)
        color = shade[..., None] * (0.27 + 0.2 * start, 0.5 + 0.14 * start, 0.16)
        texels[inside] = np.dstack([color, np.ones_like(x)])[inside]
    return texels
