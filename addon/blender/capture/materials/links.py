"""Follows links backwards through everything that only passes a value on."""

from functools import lru_cache
from typing import Any, NamedTuple

import bpy


class Socket(NamedTuple):
    """A socket, and the group nodes that it is inside of, outermost first."""

    socket: Any
    groups: tuple[Any, ...] = ()

    @property
    def node(self) -> Any:
        return self.socket.node

    def input(self, key: str | int) -> "Socket":
        """Returns an input of the same node, by place or by name."""
        return Socket(self.node.inputs[key], self.groups)


class Source(NamedTuple):
    """Where a value comes from: the output of a working node, or an input that is not linked."""

    at: Socket
    made_number_from: str = ""  # the type of socket that first led into one for a single number
    is_truncated: bool = False  # a fraction led into a socket for whole numbers

    @property
    def is_node(self) -> bool:
        return bool(self.at.socket.is_output)


class Links:
    def __init__(self) -> None:
        # socket.links searches the whole tree on each call.
        self._links: dict[bpy.types.NodeTree, dict[Any, Any]] = {}

    def source(self, at: Socket) -> Source:
        types: list[str] = []  # of the sockets on the way, the last one first
        while True:  # Blender marks a link that closes a loop as invalid, so this ends
            output = self.of_tree(at.socket.id_data).get(at.socket)
            if output is None and not types:
                return Source(at)
            types.append(at.socket.type)
            if output is None:
                break
            before = _passed_on_from(Socket(output, at.groups))
            if before is None:
                if not (output.node.mute or output.node.type in ("GROUP", "GROUP_INPUT")):
                    at = Socket(output, at.groups)
                    types.append(output.type)
                break
            types.append(output.type)
            at = before
        return Source(at, *_conversions(*reversed(types)))

    def of_tree(self, tree: bpy.types.NodeTree) -> dict[Any, Any]:
        """Returns the output that feeds each linked input."""
        if tree not in self._links:
            self._links[tree] = {
                link.to_socket: link.from_socket
                for link in tree.links
                if link.is_valid and not link.is_muted and link.from_socket.enabled
            }
        return self._links[tree]


_WHOLE = "INT", "BOOLEAN"
_NUMBERS = "VALUE", *_WHOLE


@lru_cache(256)
def _conversions(*types: str) -> tuple[str, bool]:
    """Returns what a Source says of a value that passes through sockets of these types."""
    first_number = next((i for i, kind in enumerate(types) if kind in _NUMBERS), 0)
    is_truncated = types[0] not in _WHOLE and any(kind in _WHOLE for kind in types)
    return types[first_number - 1] if first_number else "", is_truncated


def _passed_on_from(output: Socket) -> Socket | None:
    """Returns the input whose value this output repeats, if its node does no work of its own."""
    node, socket, groups = output.node, output.socket, output.groups
    if node.mute:
        inner = (link.from_socket for link in node.internal_links if link.to_socket == socket)
        return next((Socket(found, groups) for found in inner), None)
    kind = node.type
    if kind == "REROUTE":
        return output.input(0)
    if "GROUP" not in kind:
        return None
    if tree := getattr(node, "node_tree", None):
        ends = (n for n in tree.nodes if n.type == "GROUP_OUTPUT" and n.is_active_output)
        return _matching_input(next(ends, None), socket, (*groups, node))
    if node.type == "GROUP_INPUT" and groups:
        return _matching_input(groups[-1], socket, groups[:-1])
    return None


def _matching_input(node: Any, output: Any, groups: tuple[Any, ...]) -> Socket | None:
    inputs = node.inputs if node else ()
    return next((Socket(s, groups) for s in inputs if s.identifier == output.identifier), None)
