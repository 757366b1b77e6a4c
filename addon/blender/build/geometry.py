"""A Blender mesh's vertices, edges, faces and attributes, from arrays."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ... import _native
from ...core.arrays import I32
from ...snapshot import Mesh


class Edges(NamedTuple):
    vertices: I32  # (edges, 2)
    of_corners: I32  # the edge that starts at each corner


def find_edges(mesh: Mesh) -> Edges:
    found = _native.find_edges(mesh.handle)
    return Edges(found.vertices[: found.count], found.side_edges[: len(mesh.corner_vertices)])


def add_geometry(data: Any, mesh: Mesh, edges: Edges) -> None:
    """Gives an empty Blender mesh its vertices, edges and faces. The faces are smooth."""
    data.vertices.add(len(mesh.positions))
    data.loops.add(len(mesh.corner_vertices))
    data.polygons.add(mesh.face_count)
    if len(mesh.positions):
        data.attributes["position"].data.foreach_set("vector", mesh.positions.ravel())
    if len(edges.vertices):
        data.edges.add(len(edges.vertices))
        data.attributes[".edge_verts"].data.foreach_set("value", edges.vertices.ravel())
    if mesh.face_count:
        data.attributes[".corner_vert"].data.foreach_set("value", mesh.corner_vertices)
        data.attributes[".corner_edge"].data.foreach_set("value", edges.of_corners)
        data.polygons.foreach_set("loop_start", mesh.face_starts[:-1])
    data.update()


def add_attribute(data: Any, name: str, kind: str, domain: str, values: NDArray[Any]) -> None:
    field = "color" if kind == "FLOAT_COLOR" else "value"
    data.attributes.new(name, kind, domain).data.foreach_set(field, values.ravel())
