"""What a scene remembers of its exports: each dialog's settings, and which one ran last.

They are stored as JSON text, by the options' names, so files outlive changes to the dialogs.
"""

import json
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import bpy

from ..blender.context.paths import absolute
from . import properties


@dataclass
class Run:
    """One export or bake that succeeded."""

    operator: str
    path: str
    options: dict[str, Any]
    selection: list[str] = field(default_factory=list)  # where only that was exported
    warnings: list[str] = field(default_factory=list)


class MESHPORT_PG_memory(bpy.types.PropertyGroup):
    __annotations__ = {
        "runs": bpy.props.StringProperty(
            name="Runs", description="The latest export of each kind, as JSON", options={"HIDDEN"}
        )
    }


CLASSES = (MESHPORT_PG_memory,)


def add_properties(stack: ExitStack) -> None:
    pointer = bpy.props.PointerProperty(
        type=MESHPORT_PG_memory, name="Meshport Exports", description="What was last exported"
    )
    properties.attach(stack, bpy.types.Scene, "meshport_memory", pointer)


def latest(scene: Any, operator: str | None = None) -> Run | None:
    runs = (run for run in reversed(_runs(scene)) if operator in (None, run.operator))
    return next(runs, None)


def keep(scene: Any, run: Run) -> None:
    runs = [*(other for other in _runs(scene) if other.operator != run.operator), run]
    scene.meshport_memory.runs = json.dumps([asdict(each) for each in runs])


def portable(path: str) -> str:
    """A path within the .blend file's folder is relative, so a copied project exports to itself."""
    target, folder = absolute(path), Path(bpy.data.filepath).parent
    if bpy.data.filepath and target.is_relative_to(folder):
        return f"//{target.relative_to(folder).as_posix()}"
    return str(target)


def _runs(scene: Any) -> list[Run]:
    """Keys that a later version added are passed over, and damaged text counts as none."""
    names = {each.name for each in fields(Run)}
    with suppress(ValueError, TypeError, AttributeError):
        stored = json.loads(scene.meshport_memory.runs)
        return [Run(**{key: run[key] for key in names & run.keys()}) for run in stored]
    return []
