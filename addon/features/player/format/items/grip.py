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


def _slot(angles: list[float], offset: list[float], scale: float) -> dict[str, list[float]]:
    return {"rotation": angles, "translation": offset, "scale": [scale] * 3}


_BUILT_IN: dict[str, dict[str, Any]] = {
    SPRITE_PARENT: {},
    "item/generated": {
        "parent": SPRITE_PARENT,
        "display": {_RIGHT: _slot([0, 0, 0], [0, 3, 1], 0.55)},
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
    """Adds how the game holds the model in each hand.

    `chain` is the model's JSON and then its ancestors'. The first with a slot for a hand decides.
    """
    displays = [document.get("display") for document in chain]
    right = [display.get(_RIGHT) for display in displays]
    left = [display.either(_LEFT, _RIGHT) for display in displays]
    grips = {"right": _grip(right, 1), "left": _grip(left, -1)}
    return replace(model, grips=grips, held_by_grip=True)


def _grip(slots: Sequence[JsonValue], sign: int) -> F64:
    slot = next((slot for slot in slots if slot.given), slots[0])
    rx, ry, rz = slot.get("rotation").vector(0)
    x, y, z = np.clip(slot.get("translation").vector(0), -_MAX_TRANSLATION, _MAX_TRANSLATION)
    scale = np.clip(slot.get("scale").vector(1), -_MAX_SCALE, _MAX_SCALE)
    hand = translation((0, 0, -2)) @ axis_rotation(0, -90)
    turned = axis_rotation(0, rx) @ axis_rotation(1, sign * ry) @ axis_rotation(2, sign * rz)
    display = translation((sign * x, y, z)) @ turned @ np.diag([*scale, 1])
    grip: F64 = hand @ display @ translation((-8, -8, -8))
    return grip
