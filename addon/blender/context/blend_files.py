"""Opens a .blend file as Blender would, and chooses its scene and view layer."""

import io
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import load_post, persistent

from ...core.names import valid_text
from ...core.report import Error, Report, escaped, listed, quoted
from .temporary_settings import windowed

_COMPLAINT = re.compile(r"^(?:Warning|Error): (.+)", re.MULTILINE)


def open_blend(path: Path, report: Report) -> None:
    """Opens the file with its scripts off. What Blender complains of becomes a warning.

    Raises Blender's RuntimeError only if the file did not load. Blender raises one also for
    damage that it has repaired.
    """
    loaded, raised = False, ""

    def on_loaded(*_: object) -> None:
        nonlocal loaded
        loaded = True

    printed = io.StringIO()
    load_post.append(persistent(on_loaded))
    try:
        with redirect_stdout(printed):
            # The active view layer is saved with the window, and so is lost without load_ui.
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=True, use_scripts=False)
    except RuntimeError as error:
        if not loaded:
            raise
        raised = str(error)
    finally:
        load_post.remove(on_loaded)
        sys.stdout.write(printed.getvalue())
    for complaint in dict.fromkeys(_COMPLAINT.findall(f"{printed.getvalue()}\n{raised}")):
        report.warn(
            "BLEND_COMPLAINT",
            f"Blender opened {quoted(path.name)}, but said: {escaped(complaint.rstrip('.!'))}; "
            "check the export against the file in Blender",
        )


def switch_to(scene_name: str | None, layer_name: str | None) -> None:
    """Makes a scene and a view layer the active ones. None keeps the one that is active."""
    if scene_name is None and layer_name is None:
        return
    with windowed():
        scene, layer = bpy.context.scene, bpy.context.view_layer
        if scene_name is not None:
            scene = _named(bpy.data.scenes, scene_name, "No scene")
        if layer_name is not None:
            layer = _named(scene.view_layers, layer_name, f"No view layer of {quoted(scene.name)}")
        elif scene != bpy.context.scene:
            layer = scene.view_layers[0]
        for window in bpy.context.window_manager.windows:
            window.scene, window.view_layer = scene, layer


def _named(items: Any, name: str, subject: str) -> Any:
    found = items.get(valid_text(name))
    if found is None:
        names = listed(items.keys(), max_shown=10)
        raise Error("NOT_FOUND", f"{subject} is named {quoted(name)}; there are {names}")
    return found
