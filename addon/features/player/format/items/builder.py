"""Gathers the elements of an item into parts and materials."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.names import one_line
from .....core.report import Error, quoted
from .....snapshot import Attribute, Domain, Material, Mesh
from ..model import Joint, Model, Part, Picture, assemble, pixel_material
from .textures import ItemTexture

MAX_ELEMENTS = 10_000
MAX_TRIANGLES = 200_000
_HOLES_BELOW = 0.01
_MAX_NAME_BYTES = 56  # Blender 4 keeps 63, and adds a number to a repeated name


class ElementMesh(NamedTuple):
    """The faces of one element. Elements share no vertices, or touching faces would merge."""

    geometry: "_native.Geometry"
    face_sizes: Sequence[int]
    textures: Sequence[ItemTexture | None]  # for each face
    one_sided: bool = False


def clean_name(name: str) -> str:
    return one_line(name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")


class ItemBuilder:
    def __init__(self, path: Path, joints: Sequence[Joint] = ()) -> None:
        self._path = path
        self._name = clean_name(path.stem) or "item"
        self._joints = joints
        self._elements: dict[tuple[int | None, bool], list[ElementMesh]] = {}
        self._pictures: dict[Picture, int] = {}
        self._materials: dict[tuple[ItemTexture | None, bool], int] = {}
        self.triangles_left = MAX_TRIANGLES

    def too_many_triangles(self) -> Error:
        return Error(
            "TOO_LARGE",
            f"{quoted(self._path)} makes more than the {MAX_TRIANGLES} triangles that an item "
            "may have; simplify it",
        )

    def add(self, element: ElementMesh, joint: int | None = None, hidden: bool = False) -> None:
        self.triangles_left -= sum(element.face_sizes) - 2 * len(element.face_sizes)
        if self.triangles_left < 0:
            raise self.too_many_triangles()
        if element.face_sizes:
            self._elements.setdefault((joint, hidden), []).append(element)

    def finish(self) -> Model:
        if not self._elements:
            raise Error(
                "EMPTY_MODEL",
                f"{quoted(self._path)} has nothing to show; "
                "name a model that has faces, or a sprite that is not wholly transparent",
            )
        parts = [self._part(elements, *key) for key, elements in self._elements.items()]
        materials = [self._material(*key) for key in self._materials]
        return assemble(self._name, self._joints, parts, materials, list(self._pictures))

    def _part(self, elements: list[ElementMesh], joint: int | None, hidden: bool) -> Part:
        slots: dict[int, int] = {}
        face_slots = [
            slots.setdefault(self._material_index(texture, element.one_sided), len(slots))
            for element in elements
            for texture in element.textures
        ]
        positions = [element.geometry.positions for element in elements]
        corners = [element.geometry.corners for element in elements]
        firsts = np.cumsum([0, *map(len, positions[:-1])], dtype=np.int32)
        name = self._name if joint is None else self._joints[joint].name
        mesh = Mesh(
            f"{name} hidden" if hidden else name,
            np.concatenate(positions),
            np.concatenate(corners) + np.repeat(firsts, list(map(len, corners))),
            np.cumsum(
                [0, *(n for element in elements for n in element.face_sizes)], dtype=np.uint32
            ),
            face_slots=np.array(face_slots, np.int32),
            uv_sets=(Attribute(np.concatenate([p.geometry.uvs for p in elements]), Domain.CORNER),),
        )
        return Part(mesh, tuple(slots), joint, hidden)

    def _material_index(self, texture: ItemTexture | None, one_sided: bool) -> int:
        double_sided = not one_sided and (texture is None or texture.double_sided)
        return self._materials.setdefault((texture, double_sided), len(self._materials))

    def _material(self, texture: ItemTexture | None, double_sided: bool) -> Material:
        if texture is None:
            return pixel_material("untextured", None, double_sided=double_sided)
        name = clean_name(texture.name) or "texture"
        picture = self._pictures.setdefault(Picture(name, texture.png), len(self._pictures))
        # Cycles can hide the back of a face only through its alpha.
        holes_below = _HOLES_BELOW if texture.has_alpha or not double_sided else None
        if texture.double_sided and not double_sided:
            name += " front"
        return pixel_material(name, picture, double_sided=double_sided, holes_below=holes_below)
