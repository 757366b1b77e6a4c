"""The shapes and grips of the game's everyday parent models, for users who give no jar."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..document import JsonValue
from .cubes import SIDES

SPRITE_PARENT = "builtin/generated"
CODED_PARENT = "builtin/entity"
RIGHT, LEFT = "thirdperson_righthand", "thirdperson_lefthand"

_Json = dict[str, Any]
_WHOLE, _MIRRORED = [0, 0, 16, 16], [16, 0, 0, 16]
_BOTTOM_TOP = dict.fromkeys(SIDES, "#side") | {"up": "#top", "down": "#bottom"}


def _slot(angles: list[float], offset: list[float], scale: float) -> _Json:
    return {"rotation": angles, "translation": offset, "scale": [scale] * 3}


def _tool(right: list[float], left: list[float], offset: list[float], scale: float) -> _Json:
    display = {RIGHT: _slot(right, offset, scale), LEFT: _slot(left, offset, scale)}
    return {"parent": "item/generated", "display": display}


def _box(corners: Sequence[float], sides: Sequence[str] = SIDES, **face: object) -> _Json:
    """Makes an element whose faces take the textures that are named after their sides."""
    faces = {side: {"texture": f"#{side}", **face} for side in sides}
    return {"from": list(corners[:3]), "to": list(corners[3:]), "faces": faces}


def _shape(textures: str | _Json, *boxes: _Json, parent: str = "block/block") -> _Json:
    if isinstance(textures, str):
        textures = dict.fromkeys(SIDES, textures)
    return {"parent": parent, "textures": textures, "elements": list(boxes)}


def _cube(**textures: str) -> _Json:
    return {"parent": "block/cube", "textures": _BOTTOM_TOP | textures}


def _cross(**face: object) -> _Json:
    turned = {"rotation": {"origin": [8, 8, 8], "axis": "y", "angle": 45, "rescale": True}}
    along_x = _box((0.8, 0, 8, 15.2, 16, 8), ("north", "south"), uv=_WHOLE, **face)
    along_z = _box((8, 0, 0.8, 8, 16, 15.2), ("west", "east"), uv=_WHOLE, **face)
    return _shape("#cross", along_x | turned, along_z | turned, parent="")


def _crop() -> _Json:
    """Makes four planes, each of which shows the same texel on both of its sides."""
    planes = []
    for place, flipped in ((4, ("east", "south")), (12, ("west", "north"))):
        planes.append(_box((place, -1, 0, place, 15, 16), ("west", "east")))
        planes.append(_box((0, -1, place, 16, 15, place), ("north", "south")))
        for side, face in (planes[-2]["faces"] | planes[-1]["faces"]).items():
            face["uv"] = _MIRRORED if side in flipped else _WHOLE
    return _shape("#crop", *planes, parent="")


def _stairs(*steps: Sequence[float]) -> _Json:
    upper = [side for side in SIDES if side != "down"]
    return _shape(_BOTTOM_TOP, _box((0, 0, 0, 16, 8, 16)), *(_box(step, upper) for step in steps))


def _lying_column() -> _Json:
    box = _box(_BLOCK)
    box["faces"]["up"]["rotation"] = 180
    return _shape({}, box, parent="block/cube_column")


_BLOCK = (0, 0, 0, 16, 16, 16)
_BUILT_IN: dict[str, _Json] = {
    SPRITE_PARENT: {},
    CODED_PARENT: {},
    "item/generated": {
        "parent": SPRITE_PARENT,
        "display": {
            RIGHT: _slot([0, 0, 0], [0, 3, 1], 0.55),
            "head": _slot([0, 180, 0], [0, 13, 7], 1),
        },
    },
    "item/handheld": _tool([0, -90, 55], [0, 90, -55], [0, 4, 0.5], 0.85),
    "item/handheld_rod": _tool([0, 90, 55], [0, -90, -55], [0, 4, 2.5], 0.85),
    "item/handheld_mace": _tool([0, -90, 55], [0, 90, -55], [0, 4, 1], 1),
    "item/bow": _tool([-80, 260, -40], [-80, -280, 40], [-1, -2, 2.5], 0.9),
    "block/block": {"display": {RIGHT: _slot([75, 45, 0], [0, 2.5, 0], 0.375)}},
    "block/thin_block": {"display": {RIGHT: _slot([75, 45, 0], [0, 2.5, 2], 0.375)}},
    "block/cube": _shape({}, _box(_BLOCK)),
    "block/cube_all": _cube(**dict.fromkeys(SIDES, "#all")),
    "block/cube_bottom_top": _cube(),
    "block/cube_column": _cube(up="#end", down="#end"),
    "block/cube_column_horizontal": _lying_column(),
    "block/orientable_with_bottom": _cube(north="#front"),
    "block/orientable": _cube(north="#front", down="#top"),
    "block/leaves": _shape("#all", _box(_BLOCK, tintindex=0)),
    "block/cross": _cross(),
    "block/tinted_cross": _cross(tintindex=0),
    "block/crop": _crop(),
    "block/carpet": _shape("#wool", _box((0, 0, 0, 16, 1, 16)), parent="block/thin_block"),
    "block/slab": _shape(_BOTTOM_TOP, _box((0, 0, 0, 16, 8, 16))),
    "block/slab_top": _shape(_BOTTOM_TOP, _box((0, 8, 0, 16, 16, 16))),
    "block/stairs": _stairs((8, 8, 0, 16, 16, 16))
    | {
        "display": {
            LEFT: _slot([75, -135, 0], [0, 2.5, 0], 0.375),
            "head": _slot([0, -90, 0], [0, 0, 0], 1),
        }
    },
    "block/inner_stairs": _stairs((8, 8, 0, 16, 16, 16), (0, 8, 8, 8, 16, 16)),
    "block/outer_stairs": _stairs((8, 8, 8, 16, 16, 16)),
}


def built_in_chain(name: str, file: Path) -> list[JsonValue]:
    """Returns a built-in model and its ancestors, or an empty list for any other name."""
    model = _BUILT_IN.get(name.removeprefix("minecraft:"))
    if model is None:
        return []
    return [JsonValue(model, file), *built_in_chain(model.get("parent", ""), file)]
