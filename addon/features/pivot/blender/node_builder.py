"""Builds geometry nodes from formulas."""

from graphlib import TopologicalSorter
from typing import Any

import bpy
from bpy.types import NodeTree

Socket = Any  # a node's output, or a constant in its place

_COLUMN, _ROW = 220, 260  # the room for one node in the editor


class NodeBuilder:
    """Adds nodes as if they were functions."""

    def __init__(self, group: NodeTree) -> None:
        self.group = group

    def node(self, kind: str, *inputs: Socket, **settings: object) -> Any:
        node = self.group.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, *inputs)
        return node

    def feed(self, node: Any, *inputs: Socket) -> None:
        """Links or sets the node's visible inputs, in order. None leaves an input as it is."""
        shown = [socket for socket in node.inputs if socket.enabled]
        for socket, value in zip(shown, inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.group.links.new(value, socket)
            elif value is not None:
                socket.default_value = value

    def call(self, kind: str, *inputs: Socket, **settings: object) -> Socket:
        return next(out for out in self.node(kind, *inputs, **settings).outputs if out.enabled)

    def math(self, operation: str, *inputs: Socket, clamp: bool = False) -> Socket:
        return self.call("ShaderNodeMath", *inputs, operation=operation, use_clamp=clamp)

    def vector(self, operation: str, *inputs: Socket) -> Socket:
        return self.call("ShaderNodeVectorMath", *inputs, operation=operation)

    def product(self, first: Socket, *others: Socket) -> Socket:
        for other in others:
            first = self.math("MULTIPLY", first, other)
        return first

    def sum(self, first: Socket, *others: Socket) -> Socket:
        for other in others:
            first = self.math("ADD", first, other)
        return first

    def added(self, first: Socket, second: Socket) -> Socket:
        return self.vector("ADD", first, second)

    def scaled(self, vector: Socket, *factors: Socket) -> Socket:
        return self.vector("SCALE", vector, self.product(*factors))

    def split(self, vector: Socket) -> Any:
        return self.node("ShaderNodeSeparateXYZ", vector).outputs

    def arrange(self) -> None:
        """Lays the nodes out, each one column to the right of all that feed it."""
        sources: dict[Any, list[Any]] = {node: [] for node in self.group.nodes}
        for link in self.group.links:
            sources[link.to_node].append(link.from_node)
        columns: dict[Any, int] = {}
        for node in TopologicalSorter(sources).static_order():
            columns[node] = max((columns[source] + 1 for source in sources[node]), default=0)
        rows = [0] * len(columns)
        for node, column in columns.items():
            node.location, node.select = (column * _COLUMN, -rows[column] * _ROW), False
            rows[column] += 1
