"""Finds the paths that the Import nodes of a Geometry Nodes modifier read."""

from collections.abc import Iterator
from typing import Any

import bpy


class NodeImports:
    """Follows the links from each Import node's path back to the text that was typed."""

    def __init__(self) -> None:
        self.is_incomplete = False  # some path is computed, so only Blender knows it
        self._importers: dict[Any, list[Any]] = {}

    def imported_by(self, modifier: Any) -> Iterator[tuple[str, Any]]:
        """Yields each path, with the node group that imports it."""
        return self._imported(modifier.node_group, (modifier,))

    def _imported(
        self, tree: bpy.types.NodeTree, callers: tuple[Any, ...]
    ) -> Iterator[tuple[str, Any]]:
        for node in self._nodes_that_import(tree):
            if node.type == "GROUP":
                yield from self._imported(node.node_tree, (*callers, node))
            elif text := self._text(node.inputs[0], callers):
                yield text, tree

    def _nodes_that_import(self, tree: Any) -> list[Any]:
        if tree not in self._importers:
            self._importers[tree] = []  # in case a damaged group holds itself
            self._importers[tree] = [
                node
                for node in tree.nodes
                if node.bl_idname.startswith("GeometryNodeImport")
                or (
                    node.type == "GROUP"
                    and node.node_tree
                    and self._nodes_that_import(node.node_tree)
                )
            ]
        return self._importers[tree]

    def _text(self, socket: bpy.types.NodeSocket, callers: tuple[Any, ...]) -> str:
        """Returns an input's text. `callers` are the modifier and the group nodes above it."""
        link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
        if link is None:
            return str(getattr(socket, "default_value", ""))
        node, identifier = link.from_node, link.from_socket.identifier
        if node.type == "REROUTE":
            return self._text(node.inputs[0], callers)
        if node.bl_idname == "FunctionNodeInputString":
            return str(node.string)
        if node.type == "GROUP_INPUT":
            if len(callers) == 1:
                return _modifier_input(callers[0], identifier)
            outer = next(each for each in callers[-1].inputs if each.identifier == identifier)
            return self._text(outer, callers[:-1])
        self.is_incomplete = True
        return ""


def _modifier_input(modifier: bpy.types.Modifier, identifier: str) -> str:
    if hasattr(modifier, "properties"):  # since Blender 5.2
        socket = getattr(modifier.properties.inputs, identifier, None)
        return str(getattr(socket, "value", ""))
    return str(modifier.get(identifier, ""))
