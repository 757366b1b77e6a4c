"""Finds the materials of earlier worlds that a newly imported one should use.

MCprep does not know a block whose material is named `minecraft_block-stone.001`. Nothing here
depends on who imported the earlier world, or on what Prep Materials did to its nodes.
"""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import bpy

from ....blender.context.paths import image_path
from ....core.files import read_bytes
from ....core.report import Error
from ....snapshot import Scene
from ..format.header import Header
from ..format.world import is_same_world
from .worlds import COPY_NUMBER, scene_worlds


def block_materials(scene: Scene, header: Header) -> dict[str, Any]:
    """Returns the Blender material to use for each of the scene's that has one, by name.

    Chunks of one world share tiles by name alone. Otherwise the texture must be the same too.
    """
    names = {material.name for material in scene.materials}
    namesakes: dict[str, dict[Any, bool]] = defaultdict(dict)
    for world, objects in scene_worlds():
        has_tiles = "ATLAS" not in (header.texture_type, world.stored.get("texture_type"))
        # MCprep keeps only the exporter of a file without a header.
        is_kin = (
            "world_name" not in world.stored and world.stored.get("exporter") == header.exporter
        )
        by_name = has_tiles and (is_kin or is_same_world(header.values(), world.stored))
        for old in {slot.material for obj in objects for slot in obj.material_slots}:
            if old and not old.library:
                name = old.name if old.name in names else re.sub(COPY_NUMBER, "", old.name)
                namesakes[name][old] = by_name or namesakes[name].get(old, False)

    content, file_content = cache(_content), cache(_file_content)
    found = {}
    for material in scene.materials:
        texture = material.base_color.texture
        path = scene.images[texture.image].source_path if texture else None
        for old in sorted(namesakes[material.name], key=lambda each: each.name):
            wanted = file_content(path)
            pictures = set(filter(None, map(content, _images(old))))
            # A material that lacks its texture must not replace one that has it.
            if wanted in pictures or (namesakes[material.name][old] and (pictures or not wanted)):
                found[material.name] = old
                break
    return found


def _images(material: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node.image for node in nodes if node.type == "TEX_IMAGE" and node.image]


def _content(image: bpy.types.Image) -> bytes | None:
    packed: Any = image.packed_file
    return bytes(packed.data) if packed else _file_content(image_path(image))


def _file_content(path: Path | None) -> bytes | None:
    """Returns the file's bytes, or None if it is missing or cannot be read."""
    with suppress(Error, OSError):
        return read_bytes(path) if path and path.is_file() else None
    return None
