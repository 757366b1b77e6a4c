"""Gathers the elements of an item into parts and materials."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.arrays import F32, I32
from .....core.names import one_line
from .....core.report import Error, quoted
from .....snapshot import Attribute, Domain, Material, Mesh
from ..model import Joint, Model, Part, Picture, assemble, rigid_weights
from .frames import into_first_frame
from .materials import Look, item_material
from .overlaps import with_overlaps_parted
from .textures import ItemTexture

MAX_ELEMENTS = 10_000
MAX_TRIANGLES = 200_000
_MAX_NAME_BYTES = 56  # Blender 4 keeps 63, and adds a number to a repeated name


class Weights(NamedTuple):
    """Four joints for each vertex, and their shares."""

    joints: I32
    shares: F32


class ElementMesh(NamedTuple):
    """The faces of one element. Elements share no vertices, or touching faces would merge."""

    geometry: "_native.Geometry"
    face_sizes: Sequence[int]
    textures: Sequence[ItemTexture | None]  # for each face
    one_sided: bool = False
    is_outline: bool = False  # it looks inward, and must not shade what it surrounds
    weights: Weights | None = None  # without them it follows its joint


def clean_name(name: str) -> str:
    return one_line(name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")


class ItemBuilder:
    def __init__(self, path: Path, joints: Sequence[Joint] = ()) -> None:
        self._path = path
        self._name = clean_name(path.stem) or "item"
        self._joints = joints
        self._elements: dict[tuple[int | None, bool], list[ElementMesh]] = {}
        self._pictures: dict[Picture, int] = {}
        self._materials: dict[Look, int] = {}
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
        parts = with_overlaps_parted(parts)
        materials = [self._material(look) for look in self._materials]
        return assemble(self._name, self._joints, parts, materials, list(self._pictures))

    def _part(self, elements: list[ElementMesh], joint: int | None, hidden: bool) -> Part:
        slots: dict[int, int] = {}
        face_slots = [
            slots.setdefault(self._material_index(texture, element), len(slots))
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
            uv_sets=(Attribute(np.concatenate(list(map(_uvs, elements))), Domain.CORNER),),
        )
        if joint is not None and any(element.weights for element in elements):
            weights = [element.weights or _rigid(element, joint) for element in elements]
            bones, shares = map(np.concatenate, zip(*weights, strict=True))
            mesh = replace(mesh, bones=bones, weights=shares)
        return Part(mesh, tuple(slots), joint, hidden)

    def _material_index(self, texture: ItemTexture | None, element: ElementMesh) -> int:
        double_sided = not element.one_sided and (texture is None or texture.double_sided)
        look = Look(texture, double_sided, element.is_outline and not double_sided)
        return self._materials.setdefault(look, len(self._materials))

    def _material(self, look: Look) -> Material:
        name = "untextured" if look.texture is None else clean_name(look.texture.name) or "texture"
        return item_material(
            name, look, lambda picture: self._pictures.setdefault(picture, len(self._pictures))
        )


def _uvs(element: ElementMesh) -> F32:
    """Returns an element's UVs in its whole pictures, where it has them in one frame."""
    uvs = element.geometry.uvs
    playing = {id(each): each.flipbook for each in element.textures if each and each.flipbook}
    for identity, flipbook in playing.items():
        plays = np.repeat([id(each) == identity for each in element.textures], element.face_sizes)
        uvs = np.where(plays[:, None], into_first_frame(uvs, flipbook), uvs)
    return uvs


def _rigid(element: ElementMesh, joint: int) -> Weights:
    return Weights(*rigid_weights(len(element.geometry.positions), joint))
