"""The meshes of a model: one for each material of each distinct shape."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, U16
from ....core.report import Error, Report, quoted
from ....snapshot import Attribute, Domain, Mesh
from .config import ConfigEntry
from .graph import MAX_ITEMS, Rig, Scenegraph, Shape, VmdNode
from .vertex_formats import Format, check_stated_uvs, other_formats, position_format


class EncodedMesh(NamedTuple):
    name: str
    record: bytes
    data: bytes
    bounds: tuple[float, ...]


class AttributesNeeded(NamedTuple):
    """What a material asks of the faces that it is drawn on."""

    normals: bool
    texels: float  # across one unit of UV; 0 without a texture


class PlacedMesh(NamedTuple):
    node: VmdNode
    to_node: F64  # for a skinned mesh, to the world
    position: Format


class Meshes:
    def __init__(
        self,
        graph: Scenegraph,
        to_file: F64,
        config: Mapping[str, ConfigEntry],
        weight_steps: int,
        report: Report,
    ) -> None:
        self.encoded: list[EncodedMesh] = []
        self.envelopes: dict[bytes, int] = {}
        self.errors: dict[str, float] = {}
        self.formats: dict[str, dict[str, str]] = {}
        self._graph = graph
        self._to_file = to_file
        self._config = config
        self._weight_steps = weight_steps
        self._report = report
        self._data_size = 0
        self._numbers: dict[tuple[object, ...], int | None] = {}

    def place(self, shape: Shape, mesh: Mesh) -> PlacedMesh:
        """Chooses the node and the position format of an object's mesh.

        All its materials share that format, because otherwise their seams would crack.
        """
        check_stated_uvs(shape.source.name, mesh, self._config)
        node, to_node = shape.node, shape.to_world
        if shape.rig is None:
            # What the node cannot say, shear or a mirror, goes into the vertices.
            to_node = np.linalg.solve(node.world, shape.to_world)
            scale = np.abs(self._to_file[:3, :3]).max()
            if np.abs(to_node - self._to_file).max() < 2e-6 * scale:
                to_node = self._to_file
        position, offset = position_format(
            shape.source.name, mesh.bounds(to_node), self._config, can_move=shape.rig is None
        )
        if offset is not None:
            node, to_node = self._graph.add_offset(node, offset), to_node.copy()
            to_node[:3, 3] -= offset
        return PlacedMesh(node, to_node, position)

    def add(
        self, shape: Shape, placed: PlacedMesh, slot: int, part: Mesh, needed: AttributesNeeded
    ) -> int | None:
        """Encodes the faces of one material slot. Returns the mesh's number, or None if empty."""
        matrix = (placed.to_node.round(9) + 0.0).tobytes()
        key = shape.source.mesh, slot, matrix, placed.position, shape.rig, needed
        if key not in self._numbers:
            name = shape.source.name
            name += f"_{slot}" if len(shape.source.materials) > 1 else ""
            self._numbers[key] = self._encode(name, part, placed, shape.rig, needed)
        return self._numbers[key]

    def _encode(
        self, name: str, mesh: Mesh, placed: PlacedMesh, rig: Rig | None, needed: AttributesNeeded
    ) -> int | None:
        report = self._report
        if needed.texels and not mesh.uv_sets:
            report.warn("NO_UVS", f"{quoted(mesh.name)}: it has no UV map, so one texel covers it")
            zeros = Attribute(np.zeros((mesh.face_count, 2), np.float32), Domain.FACE)
            mesh = replace(mesh, uv_sets=(zeros,))
        others = other_formats(mesh, self._config, needed.texels, report, normals=needed.normals)
        formats = [placed.position, *others]
        encoded = _native.vmd_mesh(
            mesh.handle,
            placed.to_node,
            tuple(format.as_gx() for format in formats),
            self._bind(mesh, rig) if rig else None,
            self._data_size,
        )
        counts = encoded.counts
        if lost := len(mesh.corner_vertices) - 2 * mesh.face_count - counts["triangles"]:
            report.warn(
                "DEGENERATE_TRIANGLES",
                f"{quoted(mesh.name)}: triangles were left out, because two of their corners "
                f"share a position in the format {placed.position}",
                lost,
            )
        if not counts["triangles"]:
            return None
        for counted, count in counts.items():
            report.count(counted, count)
        for format, error in zip(formats, encoded.worst_errors.tolist(), strict=True):
            self.errors[format.attribute] = max(error, self.errors.get(format.attribute, 0.0))
        self.formats[name] = {format.attribute: str(format) for format in formats}
        self.encoded.append(EncodedMesh(name, encoded.record, encoded.data, encoded.bounds))
        self._data_size += len(encoded.data)
        return len(self.encoded) - 1

    def _bind(self, mesh: Mesh, rig: Rig) -> U16:
        """Adds the mesh's envelopes to the file's. Returns each vertex's envelope number."""
        bone_nodes = np.array([bone.index for bone in rig.bones], np.int32)
        own, numbers = _native.vmd_envelopes(
            mesh.handle, bone_nodes, rig.node.index, self._weight_steps
        )
        known = self.envelopes
        records = own.view(f"V{_native.VMD_ENVELOPE_SIZE}").tolist()
        places = [known.setdefault(record, len(known)) for record in records]
        if len(known) > MAX_ITEMS:
            raise Error(
                "OUT_OF_RANGE",
                f"{quoted(mesh.name)} brings the model to {len(known)} different sets of weights, "
                f"and a file holds {MAX_ITEMS}; use fewer weight_steps, such as 20 or 10",
            )
        return np.array(places, np.uint16).take(numbers)
