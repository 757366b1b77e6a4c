"""Follows links backwards through everything that only passes a value on."""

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
        """An input of the same node, by place or name. Of equal names, the one in use."""
        inputs = self.node.inputs
        found = inputs[key]
        if isinstance(key, str) and not found.enabled:
            found = next(socket for socket in inputs if socket.name == key and socket.enabled)
        return Socket(found, self.groups)


class Source(NamedTuple):
    """Where a value comes from: the output of a working node, or an input that is not linked."""

    at: Socket
    made_scalar: bool  # on the way it passed a socket that holds one number

    @property
    def kind(self) -> str | None:
        """The node's type, or None for an unlinked input."""
        return str(self.at.node.type) if self.at.socket.is_output else None


class Graph:
    def __init__(self) -> None:
        # socket.links searches the whole tree on each call.
        self._links: dict[bpy.types.NodeTree, dict[Any, Any]] = {}

    def source(self, at: Socket) -> Source:
        made_scalar = False
        while True:  # Blender marks a link that closes a loop as invalid, so this ends
            made_scalar = made_scalar or at.socket.type == "VALUE"
            output = self._links_of(at.socket.id_data).get(at.socket)
            if output is None:
                return Source(at, made_scalar)
            before = _passed_on_from(Socket(output, at.groups))
            if before is None:
                is_dead_end = output.node.mute or output.node.type in ("GROUP", "GROUP_INPUT")
                return Source(at if is_dead_end else Socket(output, at.groups), made_scalar)
            at = before

    def _links_of(self, tree: bpy.types.NodeTree) -> dict[Any, Any]:
        if tree not in self._links:
            self._links[tree] = {
                link.to_socket: link.from_socket
                for link in tree.links
                if link.is_valid and not link.is_muted and link.from_socket.enabled
            }
        return self._links[tree]


def _passed_on_from(output: Socket) -> Socket | None:
    """The input whose value this output repeats, if its node does no work of its own."""
    node, socket, groups = output.node, output.socket, output.groups
    if node.mute:
        inner = (link.from_socket for link in node.internal_links if link.to_socket == socket)
        return next((Socket(found, groups) for found in inner), None)
    if node.type == "REROUTE":
        return output.input(0)
    if node.type == "GROUP" and node.node_tree:
        ends = (n for n in node.node_tree.nodes if n.type == "GROUP_OUTPUT" and n.is_active_output)
        return _matching_input(next(ends, None), socket, (*groups, node))
    if node.type == "GROUP_INPUT" and groups:
        return _matching_input(groups[-1], socket, groups[:-1])
    return None


def _matching_input(node: Any, output: Any, groups: tuple[Any, ...]) -> Socket | None:
    inputs = node.inputs if node else ()
    return next((Socket(s, groups) for s in inputs if s.identifier == output.identifier), None)
