"""Reads poses. A pose adds a rotation in degrees and a move in pixels to some bones' rest pose."""

import difflib
import json
import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ....core import limits
from ....core.arrays import Vec3
from ....core.files import read_text
from ....core.json_text import member, parse_json
from ....core.report import Error, quoted

MAX_POSE_BONES = 1024
MAX_POSE_ROTATION = 360
MAX_POSE_TRANSLATION = 4096

_MAX_NAME_CHARS = 1024


class BonePose(NamedTuple):
    rotation: Vec3 = (0.0, 0.0, 0.0)
    translation: Vec3 = (0.0, 0.0, 0.0)


_CROUCHED = (0, -3.2, 0)
_PRESETS: dict[str, dict[str, BonePose]] = {
    "idle": {},
    "walk": {
        "right_arm": BonePose((30, 0, 0)),
        "left_arm": BonePose((-30, 0, 0)),
        "right_leg": BonePose((-30, 0, 0)),
        "left_leg": BonePose((30, 0, 0)),
    },
    "hold": {"head": BonePose((-10, 0, 0)), "right_arm": BonePose((40, 0, 0))},
    "wave": {"right_arm": BonePose((0, 0, 5)), "left_arm": BonePose((0, 0, -150))},
    "sit": {
        "right_arm": BonePose((36, 0, 0)),
        "left_arm": BonePose((36, 0, 0)),
        "right_leg": BonePose((81, -18, 4.5)),
        "left_leg": BonePose((81, 18, -4.5)),
    },
    "bow": {"right_arm": BonePose((90, 5.7, 0)), "left_arm": BonePose((90, -28.6, 0))},
    "sneak": {
        "head": BonePose(translation=(0, -4.2, 0)),
        "body": BonePose((-28.6, 0, 0), _CROUCHED),
        "right_arm": BonePose((-22.9, 0, 0), _CROUCHED),
        "left_arm": BonePose((-22.9, 0, 0), _CROUCHED),
        "right_leg": BonePose(translation=(0, -0.2, 4)),
        "left_leg": BonePose(translation=(0, -0.2, 4)),
    },
}


def _as_data(bone: str, pose: BonePose) -> dict[str, object]:
    moved = {"translation": list(pose.translation)} if any(pose.translation) else {}
    return {"bone": bone, "rotation": list(pose.rotation), **moved}


POSE_PRESETS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        name: {"name": name, "bones": [_as_data(*entry) for entry in bones.items()]}
        for name, bones in _PRESETS.items()
    }
)


def pose_json(name: str, bones: Mapping[str, BonePose]) -> bytes:
    """Returns the file of a pose, with a line for each bone. Refuses one that could not be read."""
    entries = [_as_data(*entry) for entry in bones.items()]
    _parse_pose({"name": name, "bones": entries})
    lines = ",".join(f"\n  {json.dumps(entry)}" for entry in entries)
    return f'{{"name": {json.dumps(name)}, "bones": [{lines}\n]}}\n'.encode()


def is_pose_file(pose: object) -> bool:
    return isinstance(pose, os.PathLike) or (
        isinstance(pose, str) and pose.lower().endswith(".json")
    )


def read_pose(pose: object) -> dict[str, BonePose]:
    """Reads a preset's name, a JSON file's path, a mapping or None. Returns each bone's pose."""
    if pose is None:
        return {}
    if isinstance(pose, str | os.PathLike) and is_pose_file(pose):
        return _read_file(Path(pose))
    if not isinstance(pose, str):
        return _parse_pose(pose)
    if pose not in _PRESETS:
        close = difflib.get_close_matches(pose.lower(), _PRESETS, n=1)
        hint = (
            f"did you mean {close[0]}?" if close else f"use {', '.join(_PRESETS)} or a .json file"
        )
        raise Error("BAD_OPTION", f"There is no pose {quoted(pose[:80])}; {hint}")
    return dict(_PRESETS[pose])


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.bool_)


def bounded_vector(value: Any, path: str, most: float) -> Vec3:
    is_list = hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)
    if not is_list or len(value) != 3:
        raise _refusal(path, "a list of three numbers")
    for axis, number in enumerate(value):
        if not (is_number(number) and abs(number) <= most):
            raise _refusal(f"{path}[{axis}]", f"a number from -{most} to {most}")
    x, y, z = map(float, value)
    return x, y, z


def _refusal(path: str, rule: str) -> Error:
    return Error("OUT_OF_RANGE", f"{path} must be {rule}")


def _read_file(path: Path) -> dict[str, BonePose]:
    pose = parse_json(read_text(path, limits.POSE), path, limits.POSE, "BAD_INPUT")
    try:
        return _parse_pose(pose)
    except Error as error:
        raise Error(error.code, f"{quoted(path)}: {error.message}") from None


def _checked_name(name: object, path: str) -> str:
    if not isinstance(name, str) or len(name) > _MAX_NAME_CHARS:
        raise _refusal(path, f"text of at most {_MAX_NAME_CHARS} characters")
    return name


def _parse_pose(pose: object) -> dict[str, BonePose]:
    if not isinstance(pose, Mapping):
        raise _refusal("pose", 'a mapping with "bones"')
    _checked_name(member(pose, "name", ""), "pose.name")
    entries = member(pose, "bones")
    if not isinstance(entries, list | tuple) or len(entries) > MAX_POSE_BONES:
        raise _refusal("pose.bones", f"a list of at most {MAX_POSE_BONES} bones")
    bones: dict[str, BonePose] = {}
    for index, entry in enumerate(entries):
        path = f"pose.bones[{index}]"
        if not isinstance(entry, Mapping):
            raise _refusal(path, 'a mapping with "bone" and "rotation"')
        name = _checked_name(member(entry, "bone"), f"{path}.bone")
        if name in bones:
            raise _refusal(f"{path}.bone", "a bone that is not listed already")
        moved = member(entry, "translation", (0, 0, 0))
        bones[name] = BonePose(
            bounded_vector(member(entry, "rotation"), f"{path}.rotation", MAX_POSE_ROTATION),
            bounded_vector(moved, f"{path}.translation", MAX_POSE_TRANSLATION),
        )
    return bones
