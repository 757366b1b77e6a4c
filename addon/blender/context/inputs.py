"""Opens the model that a command line names, in place of whatever was open."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import unquote

import bpy

from ...core import dependencies
from ...core.files import read_bytes
from ...core.names import valid_text
from ...core.report import Error, Report, quoted
from .blend_files import open_blend
from .blend_files import switch_to as switch_to
from .checked_save import blenders_reason
from .external_files import note_dependencies

_BLENDERS_OWN = (".blend", ".glb", ".gltf", ".fbx")
_GLB_HEADER = 20  # bytes before the JSON


def open_input(path: Path, importers: Mapping[str, Callable[[Path], Report]]) -> Report:
    """Opens a model. The report lists the files that were read, and an import's warnings."""
    report = Report(files=[path])
    suffix = path.suffix.lower()
    read_bytes(path, 1)  # for a better message than Blender's
    if suffix not in (suffixes := (*_BLENDERS_OWN, *importers)):
        raise Error("BAD_INPUT", f"{quoted(path)} is no model; give one of {', '.join(suffixes)}")
    try:
        if suffix == ".blend":
            open_blend(path, report)
        elif suffix in importers:
            start_empty(path.stem)
            report = importers[suffix](path)
        else:
            start_empty(path.stem)
            _import(path, suffix)
    except RuntimeError as error:
        reason = blenders_reason(error)
        raise Error(
            "BAD_INPUT",
            f"Blender {bpy.app.version_string} cannot open {quoted(path)} ({reason}); "
            "it is damaged, or needs a newer Blender",
        ) from None
    note_dependencies()
    for used in _gltf_parts(path):
        dependencies.note("input", used)
    return report


def _gltf_parts(path: Path) -> list[Path]:
    """Returns a glTF's buffers and images, which Blender packs and so does not list."""
    if path.suffix.lower() not in (".gltf", ".glb"):
        return []
    start = read_bytes(path, _GLB_HEADER)
    if start.startswith(b"glTF"):  # as Blender's importer decides it
        text = read_bytes(path, _GLB_HEADER + int.from_bytes(start[12:16], "little"))[_GLB_HEADER:]
    else:
        text = read_bytes(path)
    document = json.loads(text)
    uris = (item.get("uri") for key in ("buffers", "images") for item in document.get(key) or ())
    return [path.parent / unquote(uri) for uri in uris if uri and not uri.startswith("data:")]


def start_empty(name: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.name = valid_text(name)


def _import(path: Path, suffix: str) -> None:
    if suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:
        # Without this the importer adds a sphere, which it shows in place of bones.
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
