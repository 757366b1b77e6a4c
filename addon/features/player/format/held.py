"""How an item to hold is named, and where it is on its bone."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ....core.arrays import F64
from ....core.report import Report, quoted
from ....snapshot.axes import translation
from ..options import AttachOptions
from .space import FROM_BLENDER, TO_BLENDER, rotation

_ID = re.compile(r"([\w.-]{2,}:[\w/-]+|[\w -]+|(item|block)/[\w/-]+)(\[[^][]*])?")


def is_item_id(text: str) -> bool:
    """Tells an id, such as `stick` or `mod:oak_log[axis=x]`, from a file's path."""
    return bool(_ID.fullmatch(text))


def grip_slot(bone: str) -> str:
    """Returns which of an item's grips places it on a bone: "head", "left" or "right"."""
    name = bone.lower()
    return "head" if name == "head" else "left" if name.startswith("left") else "right"


def placement(
    name: str,
    grips: Mapping[str, ArrayLike],
    held_by_grip: bool,
    options: AttachOptions,
    report: Report,
) -> F64:
    """Returns where an item is, in Blender's space, seen from the pivot of its bone."""
    grip, slot = np.eye(4), grip_slot(options.bone)
    if options.grip == "game" or (options.grip == "auto" and held_by_grip):
        if slot in grips:
            grip = np.reshape(grips[slot], (4, 4))
        else:
            cause = f"{quoted(name)} does not say how the game holds it"
            report.warn("NO_GRIP", f"{cause}, so its origin is held")
    scale = np.diag([options.scale] * 3 + [1])
    placed = rotation(options.rotation) @ translation(options.offset) @ scale @ grip
    matrix: F64 = TO_BLENDER @ placed @ FROM_BLENDER
    return matrix
