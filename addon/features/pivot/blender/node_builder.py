"""Builds geometry nodes from formulas."""

from collections.abc import Callable
from graphlib import TopologicalSorter
from inspect import signature
from typing import Any

import bpy
from bpy.types import NodeTree

Socket = Any  # a node's output, or a constant in its place

_FUNCTION_TAG = "meshport_function"  # on the node groups that `function` makes
_COLUMN, _ROW = 220, 260  # the room for one node in the editor


def clear(group: Any) -> None:
    """Removes a group's nodes, and the functions that only they called."""
    called = {node.node_tree for node in group.nodes if node.bl_idname == "GeometryNodeGroup"}
    names = [function.name for function in called if function and _FUNCTION_TAG in function]
    group.nodes.clear()
    for name in names:
        function: Any = bpy.data.node_groups.get((name, None))
        if function and not function.users:
            clear(function)
            bpy.data.node_groups.remove(function)


def _socket_type(value: Socket) -> str:
    is_vector = isinstance(value, tuple) or getattr(value, "type", "") == "VECTOR"
    return "NodeSocketVector" if is_vector else "NodeSocketFloat"


class NodeBuilder:
    """Adds nodes as if they were functions."""

    def __init__(self, group: NodeTree, functions: dict[object, NodeTree] | None = None) -> None:
        self.group = group
        self._functions = {} if functions is None else functions

    def function(self, body: Callable[..., Socket], *inputs: Socket) -> Socket:
        """Calls `body(nodes, *inputs)` as a node group, which is built only once.

        Blender checks a whole group at each edit, so small ones are far quicker to build.
        """
        if body not in self._functions:
            groups: Any = bpy.data.node_groups
            # A leading dot keeps it out of the menus.
            group = groups.new(f".{body.__name__.strip('_')}", "GeometryNodeTree")
            group[_FUNCTION_TAG] = True
            for name, value in zip(list(signature(body).parameters)[1:], inputs, strict=True):
                group.interface.new_socket(name, socket_type=_socket_type(value))
            nodes = NodeBuilder(group, self._functions)
            result = body(nodes, *nodes.node("NodeGroupInput").outputs[: len(inputs)])
            group.interface.new_socket("result", in_out="OUTPUT", socket_type=_socket_type(result))
            nodes.node("NodeGroupOutput", result)
            nodes.arrange()
            self._functions[body] = group
        return self.call("GeometryNodeGroup", *inputs, node_tree=self._functions[body])

    def node(self, kind: str, *inputs: Socket, **settings: object) -> Any:
        node = self.group.nodes.new(kind)
        for name, value in settings.items():
            if getattr(node, name) != value:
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
