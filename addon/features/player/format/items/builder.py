"""Gathers the elements of an item into parts and materials."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.names import one_line
from .....core.report import Error, quoted
from .....snapshot import Attribute, Domain, Material, Mesh
from ..figure import Figure, Joint, Part, Picture, assemble, pixel_material
from .pictures import Sheet

MAX_ELEMENTS = 10_000
MAX_TRIANGLES = 200_000
_HOLES_BELOW = 0.01
_LONGEST_NAME = 56  # bytes: Blender 4 keeps 63, and repeats get a number


class Piece(NamedTuple):
    """The faces of one element. Pieces share no vertices, as touching faces would become one."""

    geometry: "_native.Geometry"
    face_sizes: Sequence[int]
    sheets: Sequence[Sheet | None]  # for each face
    one_sided: bool = False


def clean_name(name: str) -> str:
    return one_line(name).encode()[:_LONGEST_NAME].decode(errors="ignore")


class Builder:
    def __init__(self, path: Path, joints: Sequence[Joint] = ()) -> None:
        self._path = path
        self._name = clean_name(path.stem) or "item"
        self._joints = joints
        self._pieces: dict[tuple[int | None, bool], list[Piece]] = {}
        self._pictures: dict[Picture, int] = {}
        self._looks: dict[tuple[Sheet | None, bool], int] = {}
        self.triangles_left = MAX_TRIANGLES

    def too_many_triangles(self) -> Error:
        return Error(
            "TOO_LARGE",
            f"{quoted(self._path)} makes more than the {MAX_TRIANGLES} triangles that an item "
            "may have; simplify it",
        )

    def add(self, piece: Piece, joint: int | None = None, hidden: bool = False) -> None:
        self.triangles_left -= sum(piece.face_sizes) - 2 * len(piece.face_sizes)
        if self.triangles_left < 0:
            raise self.too_many_triangles()
        if piece.face_sizes:
            self._pieces.setdefault((joint, hidden), []).append(piece)

    def finish(self) -> Figure:
        if not self._pieces:
            raise Error(
                "EMPTY_MODEL",
                f"{quoted(self._path)} has nothing to show; "
                "name a model that has faces, or a sprite that is not wholly transparent",
            )
        parts = [self._part(pieces, *key) for key, pieces in self._pieces.items()]
        materials = [self._material(*look) for look in self._looks]
        return assemble(self._name, self._joints, parts, materials, list(self._pictures))

    def _part(self, pieces: list[Piece], joint: int | None, hidden: bool) -> Part:
        slots: dict[int, int] = {}
        face_slots = [
            slots.setdefault(self._look(sheet, piece.one_sided), len(slots))
            for piece in pieces
            for sheet in piece.sheets
        ]
        positions = [piece.geometry.positions for piece in pieces]
        corners = [piece.geometry.corners for piece in pieces]
        firsts = np.cumsum([0, *map(len, positions[:-1])], dtype=np.int32)
        name = self._name if joint is None else self._joints[joint].name
        mesh = Mesh(
            f"{name} hidden" if hidden else name,
            np.concatenate(positions),
            np.concatenate(corners) + np.repeat(firsts, list(map(len, corners))),
            np.cumsum([0, *(n for piece in pieces for n in piece.face_sizes)], dtype=np.uint32),
            face_slots=np.array(face_slots, np.int32),
            uv_sets=(Attribute(np.concatenate([p.geometry.uvs for p in pieces]), Domain.CORNER),),
        )
        return Part(mesh, tuple(slots), joint, hidden)

    def _look(self, sheet: Sheet | None, one_sided: bool) -> int:
        double_sided = not one_sided and (sheet is None or sheet.double_sided)
        return self._looks.setdefault((sheet, double_sided), len(self._looks))

    def _material(self, sheet: Sheet | None, double_sided: bool) -> Material:
        if sheet is None:
            return pixel_material("untextured", None, double_sided=double_sided)
        name = clean_name(sheet.name) or "texture"
        picture = self._pictures.setdefault(Picture(name, sheet.png), len(self._pictures))
        # Cycles can hide the back of a face only through its alpha.
        holes_below = _HOLES_BELOW if sheet.has_alpha or not double_sided else None
        if sheet.double_sided and not double_sided:
            name += " front"
        return pixel_material(name, picture, double_sided=double_sided, holes_below=holes_below)
