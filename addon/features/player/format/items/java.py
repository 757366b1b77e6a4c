"""Builds the model JSON of Minecraft's Java edition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .....core.arrays import F64
from .....core.report import Error, quoted
from ..document import JsonValue
from ..model import Model
from ..packs import full_id
from .assets import MAX_DEPTH, Assets
from .builder import MAX_ELEMENTS, ElementMesh, ItemBuilder
from .cubes import SIDES, Face, cube_mesh, cube_rotation, quarter_turns
from .grip import grips_of, with_grips
from .parents import SPRITE_PARENT
from .sprite import add_sprite
from .textures import ItemTexture, Sheet
from .tints import WHITE

MAX_MODELS = 256  # that an item or a block shows at once

_MAX_LAYERS = 5
# For each side, the directions in which U and V grow.
_UV_AXES = {
    "north": np.array([[-1, 0, 0], [0, -1, 0]]),
    "east": np.array([[0, 0, -1], [0, -1, 0]]),
    "west": np.array([[0, 0, 1], [0, -1, 0]]),
    "south": np.array([[1, 0, 0], [0, -1, 0]]),
    "up": np.array([[1, 0, 0], [0, 0, 1]]),
    "down": np.array([[1, 0, 0], [0, 0, -1]]),
}


class Shown(NamedTuple):
    """A model as an item or a block shows it."""

    chain: Sequence[JsonValue]  # the model, then its ancestors
    tints: Sequence[int] = ()
    turn: F64 = np.eye(4)
    locks_uvs: bool = False  # its textures do not turn with it

    @property
    def elements(self) -> list[JsonValue]:
        lists = (model.get("elements").items(MAX_ELEMENTS) for model in self.chain)
        return next(filter(None, lists), [])

    @property
    def is_sprite(self) -> bool:
        return self.descends_from(SPRITE_PARENT) and not self.elements

    def descends_from(self, name: str) -> bool:
        return any(full_id(one.get("parent").text()) == full_id(name) for one in self.chain)


def build_models(models: Sequence[Shown], assets: Assets, slot: str | None) -> Model:
    """Joins models into one item. With a `slot`, each keeps its own place in that slot."""
    builder = ItemBuilder(assets.file)
    leader = min(models, key=lambda shown: not shown.is_sprite, default=Shown([]))
    elements_left, layer = MAX_ELEMENTS, 0
    for shown in models:
        textures = _Textures(shown, assets)
        elements = shown.elements
        elements_left -= len(elements)
        if elements_left < 0:
            rule = f"may show at most {MAX_ELEMENTS} elements"
            raise JsonValue(None, assets.file).error(rule, "TOO_LARGE")
        if not elements:
            _refuse_loader(shown)
        matrix = shown.turn
        if slot and shown is not leader:
            matrix = np.linalg.pinv(grips_of(leader.chain)[slot]) @ grips_of(shown.chain)[slot]
        for element in elements:
            builder.add(_read_cube(element, textures, matrix, shown.locks_uvs))
        for sheet in textures.layers() if shown.is_sprite else ():
            add_sprite(builder, sheet, layer)
            layer += 1
    return with_grips(builder.finish(), leader.chain)


def _refuse_loader(shown: Shown) -> None:
    if not shown.is_sprite and any(model.get("loader").given for model in shown.chain):
        raise Error(
            "CODED_MODEL",
            f"{quoted(shown.chain[0].file)} is drawn by a mod's own loader, and has no elements; "
            "name one of the models or the OBJ file that it refers to",
        )


class _Textures:
    def __init__(self, shown: Shown, assets: Assets) -> None:
        self._assets = assets
        self._tints = {index: tint for index, tint in enumerate(shown.tints) if tint != WHITE}
        self._textures: dict[tuple[str, int | None], ItemTexture] = {}
        self._variables: dict[str, JsonValue] = {}
        for model in reversed(shown.chain):
            self._variables |= model.get("textures").members()

    def layers(self) -> list[Sheet]:
        """Loads a sprite's layers. A missing upper one is left out, as it would hide the rest."""
        sheets = []
        for index in range(_MAX_LAYERS):
            if f"layer{index}" not in self._variables:
                break
            location = self._resolve(f"layer{index}")
            sheet = self._assets.sheet(location, self._tints.get(index), is_optional=index > 0)
            if index == 0 or sheet.rgba is not None:
                sheets.append(sheet)
        return sheets

    def of_face(self, face: JsonValue) -> ItemTexture:
        location = self._resolve(face.get("texture").text().removeprefix("#"))
        key = location, self._tints.get(int(face.get("tintindex").number(-1)))
        if key not in self._textures:
            self._textures[key] = self._assets.sheet(*key).texture()
        return self._textures[key]

    def _resolve(self, variable: str) -> str:
        """Follows a texture variable. Returns its location, or "#name" for an undefined one."""
        for _ in range(MAX_DEPTH):
            value = self._variables.get(variable)
            if value is None:
                break
            text = (value.get("sprite") if isinstance(value.raw, dict) else value).text()
            if not text.startswith("#"):
                return full_id(text)
            variable = text[1:]
        return f"#{variable}"


def _read_cube(
    element: JsonValue, textures: _Textures, matrix: F64, locks_uvs: bool
) -> ElementMesh:
    x0, y0, z0 = start = element.get("from").vector()
    x1, y1, z1 = end = element.get("to").vector()
    projected = {
        "north": [16 - x1, 16 - y1, 16 - x0, 16 - y0],
        "east": [16 - z1, 16 - y1, 16 - z0, 16 - y0],
        "west": [z0, 16 - y1, z1, 16 - y0],
        "south": [x0, 16 - y1, x1, 16 - y0],
        "up": [x0, z0, x1, z1],
        "down": [x0, 16 - z1, x1, 16 - z0],
    }

    def read_face(side: str) -> Face | None:
        face = element.get("faces").get(side)
        if not face.given:
            return None
        rect = face.get("uv").numbers(4) if face.get("uv").given else projected[side]
        read = Face(rect, quarter_turns(face), textures.of_face(face))
        return _locked(read, side, matrix) if locks_uvs else read

    faces = [read_face(side) for side in SIDES]
    turned = matrix @ _read_rotation(element.get("rotation"))
    return cube_mesh(np.array([start, end]), faces, turned)


def _locked(face: Face, side: str, turn: F64) -> Face:
    """Turns a face's UVs back, so that its texture lies as it would on a block that is unturned."""
    turned = turn[:3, :3] @ _UV_AXES[side].T
    to_new = max((axes @ turned for axes in _UV_AXES.values()), key=np.linalg.det).round()
    u0, v0, u1, v1 = face.rect
    is_quarter = bool(to_new[0, 0] == 0)
    corners = np.array([[u1, v0], [u0, v1]] if is_quarter else [[u0, v0], [u1, v1]])
    rect = (corners - 8) @ to_new.T + 8
    return face._replace(rect=rect.ravel().tolist(), turns=(face.turns + is_quarter) % 4)


def _read_rotation(rotation: JsonValue) -> F64:
    axis = rotation.get("axis")
    if not axis.given:
        angles = [rotation.get(name).number(0) for name in "xyz"]
    elif axis.text().lower() in ("x", "y", "z"):
        angle = rotation.get("angle").number(0)
        angles = [angle if name == axis.text().lower() else 0 for name in "xyz"]
    else:
        raise axis.error("must be x, y or z")
    return cube_rotation(rotation.get("origin").vector(8), angles, rotation.get("rescale").flag())
