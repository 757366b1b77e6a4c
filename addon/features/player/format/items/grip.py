"""How the Java game holds an item, and the parent models that it has built in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .....core.arrays import F64
from ..model import Model
from ..space import axis_rotation, translation
from .cubes import SIDES
from .document import JsonValue

SPRITE_PARENT = "builtin/generated"
_RIGHT, _LEFT = "thirdperson_righthand", "thirdperson_lefthand"
_MAX_TRANSLATION, _MAX_SCALE = 80, 4
_IN_HAND = translation((0, 0, -2)) @ axis_rotation(0, -90)
_ON_HEAD = translation((0, 4, 0)) @ np.diag([0.625, 0.625, 0.625, 1])  # from the head's pivot


def _slot(angles: list[float], offset: list[float], scale: float) -> dict[str, list[float]]:
    return {"rotation": angles, "translation": offset, "scale": [scale] * 3}


_BUILT_IN: dict[str, dict[str, Any]] = {
    SPRITE_PARENT: {},
    "item/generated": {
        "parent": SPRITE_PARENT,
        "display": {
            _RIGHT: _slot([0, 0, 0], [0, 3, 1], 0.55),
            "head": _slot([0, 180, 0], [0, 13, 7], 1),
        },
    },
    "item/handheld": {
        "parent": "item/generated",
        "display": {
            _RIGHT: _slot([0, -90, 55], [0, 4, 0.5], 0.85),
            _LEFT: _slot([0, 90, -55], [0, 4, 0.5], 0.85),
        },
    },
    "block/block": {"display": {_RIGHT: _slot([75, 45, 0], [0, 2.5, 0], 0.375)}},
    "block/cube": {
        "parent": "block/block",
        "elements": [
            {
                "from": [0, 0, 0],
                "to": [16, 16, 16],
                "faces": {side: {"texture": f"#{side}"} for side in SIDES},
            }
        ],
    },
    "block/cube_all": {"parent": "block/cube", "textures": dict.fromkeys(SIDES, "#all")},
}


def built_in_chain(name: str, file: Path) -> list[JsonValue]:
    """Returns a built-in model and its ancestors, or an empty list for any other name."""
    model = _BUILT_IN.get(name.removeprefix("minecraft:"))
    if model is None:
        return []
    return [JsonValue(model, file), *built_in_chain(model.get("parent", ""), file)]


def with_grips(model: Model, chain: Sequence[JsonValue]) -> Model:
    """Adds how the game holds the model in each hand, and wears it on the head.

    `chain` is the model's JSON and then its ancestors'. The first with a slot for a hand decides.
    """
    displays = [document.get("display") for document in chain]
    right = [display.get(_RIGHT) for display in displays]
    left = [display.either(_LEFT, _RIGHT) for display in displays]
    grips = {"right": _IN_HAND @ _display(right), "left": _IN_HAND @ _display(left, -1)}
    grips["head"] = _ON_HEAD @ _display([display.get("head") for display in displays])
    return replace(model, grips=grips, held_by_grip=True)


def _display(slots: Sequence[JsonValue], sign: int = 1) -> F64:
    slot = next((slot for slot in slots if slot.given), slots[0])
    rx, ry, rz = slot.get("rotation").vector(0)
    x, y, z = np.clip(slot.get("translation").vector(0), -_MAX_TRANSLATION, _MAX_TRANSLATION)
    scale = np.clip(slot.get("scale").vector(1), -_MAX_SCALE, _MAX_SCALE)
    turned = axis_rotation(0, rx) @ axis_rotation(1, sign * ry) @ axis_rotation(2, sign * rz)
    display = translation((sign * x, y, z)) @ turned @ np.diag([*scale, 1])
    grip: F64 = display @ translation((-8, -8, -8))
    return grip
