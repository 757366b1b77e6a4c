"""How the Java game holds an item, and wears it on the head."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .....core.arrays import F64
from .....snapshot.axes import translation
from ..document import JsonValue
from ..model import Model
from ..space import axis_rotation
from .parents import LEFT, RIGHT
from .parents import built_in_chain as built_in_chain

_MAX_TRANSLATION, _MAX_SCALE = 80, 4
_IN_HAND = translation((0, 0, -2)) @ axis_rotation(0, -90)
_ON_HEAD = translation((0, 4, 0)) @ np.diag([0.625, 0.625, 0.625, 1])  # from the head's pivot


def with_grips(model: Model, chain: Sequence[JsonValue]) -> Model:
    return replace(model, grips=grips_of(chain), held_by_grip=True)


def grips_of(chain: Sequence[JsonValue]) -> dict[str, F64]:
    """Returns how the game holds a model in each hand, and wears it on the head.

    `chain` is the model's JSON and then its ancestors'. The first with a slot for a hand decides.
    """
    displays = [document.get("display") for document in chain]
    right = [display.get(RIGHT) for display in displays]
    left = [display.either(LEFT, RIGHT) for display in displays]
    grips = {"right": _IN_HAND @ _display(right), "left": _IN_HAND @ _display(left, -1)}
    grips["head"] = _ON_HEAD @ _display([display.get("head") for display in displays])
    return grips


def _display(slots: Sequence[JsonValue], sign: int = 1) -> F64:
    slot = next((slot for slot in slots if slot.given), slots[0])
    rx, ry, rz = slot.get("rotation").vector(0)
    x, y, z = np.clip(slot.get("translation").vector(0), -_MAX_TRANSLATION, _MAX_TRANSLATION)
    scale = np.clip(slot.get("scale").vector(1), -_MAX_SCALE, _MAX_SCALE)
    turned = axis_rotation(0, rx) @ axis_rotation(1, sign * ry) @ axis_rotation(2, sign * rz)
    display = translation((sign * x, y, z)) @ turned @ np.diag([*scale, 1])
    grip: F64 = display @ translation((-8, -8, -8))
    return grip
