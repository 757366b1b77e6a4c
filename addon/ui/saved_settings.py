"""What a scene remembers of its exports: each dialog's settings, and which one ran last.

They are stored as JSON text, by the options' names, so files outlive changes to the dialogs.
"""

import json
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ..blender.context.paths import absolute
from . import properties


@dataclass
class SavedExport:
    """The settings and warnings of an export or bake that succeeded."""

    operator: str
    path: str
    options: dict[str, Any]
    selection: list[str] = field(default_factory=list)  # object names, with selected_only
    warnings: list[str] = field(default_factory=list)


class MESHPORT_PG_memory(bpy.types.PropertyGroup):
    __annotations__ = {
        "runs": bpy.props.StringProperty(
            name="Exports",
            description="The latest export of each kind, as JSON",
            options={"HIDDEN"},
        )
    }


CLASSES = (MESHPORT_PG_memory,)


def add_properties(stack: ExitStack) -> None:
    pointer = bpy.props.PointerProperty(
        type=MESHPORT_PG_memory, name="Meshport Exports", description="What was last exported"
    )
    properties.attach(stack, bpy.types.Scene, "meshport_memory", pointer)


def latest(scene: Scene, operator: str | None = None) -> SavedExport | None:
    return next((s for s in reversed(_load(scene)) if operator in (None, s.operator)), None)


def keep(scene: Any, saved: SavedExport) -> None:
    runs = [*(other for other in _load(scene) if other.operator != saved.operator), saved]
    scene.meshport_memory.runs = json.dumps([asdict(each) for each in runs])


def portable(path: str) -> str:
    """Makes a path inside the .blend's folder relative, so a copied project exports into itself."""
    target, folder = absolute(path), Path(bpy.data.filepath).parent
    if bpy.data.filepath and target.is_relative_to(folder):
        return f"//{target.relative_to(folder).as_posix()}"
    return str(target)


def _load(scene: Any) -> list[SavedExport]:
    """Reads the scene's saved exports. Unknown keys are ignored, and damaged text gives none."""
    names = {each.name for each in fields(SavedExport)}
    with suppress(ValueError, TypeError, AttributeError):
        stored = json.loads(scene.meshport_memory.runs)
        return [
            SavedExport(**{key: saved[key] for key in names & saved.keys()}) for saved in stored
        ]
    return []
