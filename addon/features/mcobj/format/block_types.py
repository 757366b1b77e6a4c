"""Keeps the block types of a file that has an object or a group for each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....snapshot import Node, Scene
from .world import BLOCK_TYPE

_MAX_TYPES = 4096  # more groups than this are single blocks, as Mineways can write them


def has_block_types(values: Mapping[str, Any], name_count: int) -> bool:
    """Tells whether a file with this header, and so many named parts, is split by block type."""
    return bool(values.get("has_split_blocks")) and 0 < name_count <= _MAX_TYPES


def with_block_types(scene: Scene) -> Scene:
    """Notes each node's name as its block type, unless that is just the name of its material."""

    def marked(node: Node) -> Node:
        if [scene.material(index).name for index in node.materials] == [node.name]:
            return node
        return node._replace(properties={**(node.properties or {}), BLOCK_TYPE: node.name})

    return replace(scene, nodes=tuple(map(marked, scene.nodes)))
