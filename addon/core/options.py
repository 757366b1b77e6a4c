"""Options are declared once, as dataclass fields. Dialogs and flags are made from them."""

import dataclasses
import difflib
import math
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

from .report import Error

T = TypeVar("T")
Choices: TypeAlias = Mapping[str, tuple[str, str]]  # for each value, its label and its tooltip

_INT32 = 2**31


@dataclass(frozen=True, kw_only=True)
class Spec:
    """All that a front end needs to know about one option."""

    name: str
    type: type  # of one value: bool, int, float, str or Path
    count: int | None  # 1, the length of a vector, or None for a list
    auto: bool  # None is allowed, and leaves the value to the scene
    default: Any
    label: str
    help: str
    group: str  # the dialog's panel; empty keeps it out of the dialog
    choices: Choices | None
    min: float | None
    max: float | None
    suggestion: Any  # what the dialog offers when Auto is switched off
    needs: str  # a switch without which this option has no effect


def option(
    default: T,
    label: str,
    help: str,
    *,
    group: str = "",
    choices: Choices | None = None,
    min: float | None = None,
    max: float | None = None,
    suggestion: object = None,
    needs: str = "",
) -> T:
    metadata = {
        "label": label,
        "help": help,
        "group": group,
        "choices": choices,
        "min": min,
        "max": max,
        "suggestion": suggestion,
        "needs": needs,
    }
    return dataclasses.field(default=default, metadata=metadata)


def selected_only_option() -> bool:
    return option(False, "Selected Only", "Export only the selected objects", group="Include")


def collection_option() -> str | None:
    """Declares `collection`. Blender sets the option of this name for a collection exporter."""
    return option(None, "Collection", "Export only the objects in the collection of this name")


def overwrite_option(group: str) -> bool:
    return option(
        False,
        "Overwrite Others' Files",
        "Also replace files of the same names that you edited, or that this export did not write",
        group=group,
    )


def apply_modifiers_option(group: str) -> bool:
    return option(
        True, "Apply Modifiers", "Export meshes as their modifiers leave them", group=group
    )


def eval_mode_option(group: str) -> str:
    return option(
        "viewport",
        "Properties",
        "Whose visibility and modifier settings to follow",
        group=group,
        choices={
            "viewport": ("Viewport", "Export what the viewport shows"),
            "render": ("Render", "Export what a render would show"),
        },
    )


def bake_option(group: str, needs: str = "") -> bool:
    return option(
        True,
        "Bake Materials",
        "Have Cycles turn what the format cannot say of a material into textures",
        group=group,
        needs=needs,
    )


def bake_size_option(group: str) -> int | None:
    return option(
        None,
        "Bake Size",
        "The side of a texture that is baked on an object. Auto follows its size and its images",
        group=group,
        min=16,
        max=8192,
        suggestion=1024,
        needs="bake",
    )


def armatures_option(group: str) -> bool:
    return option(
        True,
        "Armatures",
        "Write bones and weights. Off writes deformed meshes as they stand",
        group=group,
    )


def bones_option(group: str) -> str:
    return option(
        "all",
        "Bones",
        "Which bones to export: all, or only those that have weights or hold an object",
        group=group,
        choices={
            "all": ("All", "Every bone, controls included"),
            "deform": ("Deforming", "Only bones that have weights or hold an object"),
        },
        needs="armatures",
    )


def clips_option(group: str, needs: str = "") -> str:
    return option(
        "all",
        "Clips",
        "Which actions to export: also unused ones that fit the rig, the active one and those in "
        "the NLA, only the active one, or none",
        group=group,
        choices={
            "all": ("All That Fit", "Every action that fits the rig, used or not"),
            "assigned": ("Assigned", "The active action and those in the NLA"),
            "active": ("Active", "Only the active action"),
            "none": ("None", "No animation"),
        },
        needs=needs,
    )


@cache
def specs(options_class: type) -> tuple[Spec, ...]:
    hints = get_type_hints(options_class)
    return tuple(_spec(field, hints[field.name]) for field in dataclasses.fields(options_class))


def _spec(field: "dataclasses.Field[Any]", hint: Any) -> Spec:
    auto = get_origin(hint) is UnionType
    if auto:
        (hint,) = (member for member in get_args(hint) if member is not NoneType)
    count: int | None = 1
    if get_origin(hint) is tuple:
        members = get_args(hint)
        hint, count = members[0], None if members[-1] is ... else len(members)
    return Spec(
        name=field.name, type=hint, count=count, auto=auto, default=field.default, **field.metadata
    )


def make_options(options_class: type[T], values: Mapping[str, object]) -> T:
    """Builds options from a script's keywords. A misspelt one gets an error with a hint."""
    names = [field.name for field in dataclasses.fields(options_class)]  # type: ignore[arg-type]
    for name in values:
        if name not in names:
            raise unknown_option(name, names)
    return options_class(**values)


def unknown_option(name: str, known: Collection[str], kind: str = "option") -> Error:
    close = difflib.get_close_matches(name, known, n=1)
    cure = f"did you mean {close[0]}?" if close else f"the {kind}s are {', '.join(known)}"
    return Error("BAD_OPTION", f"There is no {kind} {name}; {cure if known else 'remove it'}")


def validate(options: object) -> None:
    """Refuses bad values, and converts good ones to their declared type. Call in __post_init__."""
    options_class: type = type(options)
    for spec in specs(options_class):
        value = getattr(options, spec.name)
        if value is not spec.default:
            object.__setattr__(options, spec.name, _checked(spec, value))


def _refusal(spec: Spec, value: object, expected: str) -> Error:
    return Error("BAD_OPTION", f"{spec.name} is {value!r}; it must be {expected}")


def _checked(spec: Spec, value: object) -> object:
    if spec.auto and (value is None or (isinstance(value, str) and not value)):
        return None
    if spec.count == 1:
        return _checked_one(spec, value)
    if isinstance(value, str) and spec.count is None:
        value = value.splitlines()
    items: tuple[object, ...] | None = None
    with suppress(TypeError):  # Blender's vectors can be iterated, but have no __iter__
        items = None if isinstance(value, str | bytes) else tuple(cast("Iterable[object]", value))
    if items is None or spec.count not in (None, len(items)):
        raise _refusal(spec, value, f"{spec.count} numbers" if spec.count else "a list")
    return tuple(_checked_one(spec, item) for item in items)


def _checked_one(spec: Spec, value: object) -> object:
    if spec.type is bool:
        if not isinstance(value, bool | np.bool_):
            raise _refusal(spec, value, "True or False")
        return bool(value)
    if spec.type is Path:
        if not isinstance(value, str | os.PathLike):
            raise _refusal(spec, value, "a path")
        return Path(value)
    if spec.type is not str:
        return _checked_number(spec, value)
    if not isinstance(value, str):
        raise _refusal(spec, value, "text")
    return value if spec.choices is None else _checked_choice(spec, value, spec.choices)


def _checked_choice(spec: Spec, value: str, choices: Iterable[str]) -> str:
    def folded(text: str) -> str:
        return text.lower().replace("_", "-")

    for choice in choices:
        if folded(choice) == folded(value):
            return choice
    raise _refusal(spec, value, "one of " + ", ".join(choices))


def _checked_number(spec: Spec, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise _refusal(spec, value, "a number")
    number = int(value) if isinstance(value, Integral) else float(value)
    if not abs(number) < 1e300:
        raise _refusal(spec, value, "finite")
    if spec.type is int and not (number == math.floor(number) and -_INT32 <= number < _INT32):
        raise _refusal(spec, value, "a 32-bit whole number")
    if spec.min is not None and number < spec.min:
        raise _refusal(spec, value, f"at least {spec.min:g}")
    if spec.max is not None and number > spec.max:
        raise _refusal(spec, value, f"at most {spec.max:g}")
    return int(number) if spec.type is int else float(number)
