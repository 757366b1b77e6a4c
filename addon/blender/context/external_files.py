"""Tells a batch about the files that Blender itself reads for the open .blend."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...core import dependencies
from .node_imports import NodeImports

_FRAME_OR_TILE = re.compile(r"<UDIM>|<UVTILE>|\d+(?=\D*$)")


def note_dependencies() -> None:
    """Notes libraries, images, caches, and the files that geometry nodes import."""
    if not dependencies.is_listening():
        return
    for path in (*map(Path, bpy.utils.blend_paths(absolute=True)), *_node_files()):
        dependencies.note("input", path)
    for path in _sequences():
        dependencies.note("listing", path.parent)
        pattern = "*".join(map(glob.escape, _FRAME_OR_TILE.split(path.stem)))
        for member in path.parent.glob(re.sub(r"\*+", "*", pattern) + glob.escape(path.suffix)):
            dependencies.note("input", member)
    for top in set(_cache_folders()):
        dependencies.note("listing", top)
        for folder, _, names in os.walk(top):
            dependencies.note("listing", Path(folder))
            for name in names:
                dependencies.note("input", Path(folder, name))


def _absolute(text: str, owner: Any) -> Path:
    """Returns a path as Blender reads it: // is the folder of the file that holds `owner`."""
    return Path(bpy.path.abspath(text, library=owner.library).replace("\\", os.sep))


def _sequences() -> Iterator[Path]:
    """Yields the paths that stand for several numbered files."""
    images = [image for image in bpy.data.images if image.source in ("TILED", "SEQUENCE")]
    others: list[Any] = [*bpy.data.volumes, *bpy.data.cache_files]
    for block in (*images, *(other for other in others if other.is_sequence)):
        if block.filepath:
            yield _absolute(block.filepath, block)


def _cache_folders() -> Iterator[Path]:
    """Yields the folders that simulations and Bake nodes are baked into."""
    blend = Path(bpy.data.filepath)
    if bpy.data.filepath:
        yield blend.with_name(f"blendcache_{blend.stem}")
    for obj, modifier in _modifiers():
        folders = []
        if modifier.type == "NODES":
            folders = [bake.directory for bake in modifier.bakes if bake.use_custom_path]
            folders.append(modifier.bake_directory)
        elif modifier.type == "FLUID" and modifier.domain_settings:
            folders = [modifier.domain_settings.cache_directory]
        elif modifier.type == "OCEAN" and modifier.is_cached:
            folders = [modifier.filepath]
        yield from (_absolute(folder, obj) for folder in folders if folder)


def _modifiers() -> Iterator[tuple[Any, Any]]:
    return ((obj, modifier) for obj in bpy.data.objects for modifier in obj.modifiers)


def _node_files() -> Iterator[Path]:
    """Yields the files that Import nodes read, which Blender does not list."""
    paths = NodeImports()
    for obj, modifier in _modifiers():
        if modifier.type == "NODES" and modifier.node_group:
            for text, owner in paths.imported_by(modifier):
                # With linked data, // may be the folder of any of three files.
                yield from {_absolute(text, block) for block in (obj, owner, bpy.context.scene)}
    if paths.is_incomplete:
        dependencies.note("unknown", Path(bpy.data.filepath))
