"""Hands each object's mesh to the builder, and words what the builder says of it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.report import Error, Report, quoted
from ....snapshot import Mesh
from .config import ConfigEntry
from .graph import Scenegraph, Shape


class AttributesNeeded(NamedTuple):
    """What a material reads of the faces that it is drawn on."""

    normals: bool
    color_sets: int
    texels: tuple[float, ...]  # across one unit of each UV set; 0 if it is not read


class Meshes:
    def __init__(
        self,
        builder: "_native.VmdBuilder",
        graph: Scenegraph,
        config: Mapping[str, ConfigEntry],
        report: Report,
    ) -> None:
        self.names: list[str] = []
        self.formats: dict[str, dict[str, str]] = {}
        self._builder = builder
        self._graph = graph
        self._config = config
        self._report = report

    def begin(self, shape: Shape, mesh: Mesh) -> None:
        """Begins an object's mesh. `add` then takes the faces of each of its materials."""
        assert shape.source.mesh is not None
        node, to_node, stretch, rig = shape.node, shape.to_world, 1.0, None
        if shape.rig:
            rig = shape.rig.node.index, np.array([bone.index for bone in shape.rig.bones], np.int32)
        else:
            to_node = np.linalg.solve(node.world, shape.to_world)
            stretch = np.abs(node.world[:3, :3]).sum(axis=1).max()
        try:
            offset = _native.vmd_begin_shape(
                self._builder,
                mesh.handle,
                shape.source.mesh,
                node.index,
                shape.to_world,
                to_node,
                stretch,
                rig,
            )
        except _native.Fault as fault:
            raise self._error(shape.source.name, fault) from None
        if offset:
            self._graph.note_center(node, np.array(offset))

    def add(
        self, shape: Shape, slot: int, part: Mesh, material: int, needed: AttributesNeeded
    ) -> bool:
        """Draws the faces of one material slot. Returns False if no triangle was left of them."""
        try:
            added = _native.vmd_add_part(self._builder, part.handle, slot, material, needed)
        except _native.Fault as fault:
            raise self._error(part.name, fault) from None
        if added.formats:
            self._warn(quoted(part.name), added)
        if added.is_new:
            suffix = f"_{slot}" if len(shape.source.materials) > 1 else ""
            self.names.append(shape.source.name + suffix)
            self.formats[self.names[-1]] = added.formats
        return added.is_drawn

    def _warn(self, name: str, part: "_native.VmdPart") -> None:
        warn = self._report.warn
        if part.lacks_uvs:
            warn("NO_UVS", f"{name}: it has no UV map, so one texel covers it")
        if part.passed_texel:
            warn(
                "UV_TOO_FAR",
                f"{name}: its UVs reach past {part.passed_texel} texels, where the "
                "console draws wrongly; move them nearer to 0",
            )
        for attribute, reach in part.float_uvs.items():
            warn(
                "UV_AS_FLOAT",
                f"{name}: {attribute} reaches {reach:g}, too far for s16 "
                "to stay within 1/8 texel, and is stored as floats",
            )
        if part.lost_triangles:
            warn(
                "DEGENERATE_TRIANGLES",
                f"{name}: triangles were left out, because two of their corners "
                f"share a position in the format {part.formats['position']}",
                part.lost_triangles,
            )

    def _error(self, name: str, fault: "_native.Fault") -> Error:
        misfit = _native.vmd_misfit(self._builder)
        if misfit is None:
            return Error(fault.args[0], f"{quoted(name)} {fault.args[1]}")
        if misfit.type == "f32":
            return Error("OUT_OF_RANGE", f"{quoted(name)}: a position is too large; scale it down")
        cure = f"use {misfit.largest}"
        if misfit.largest is None:
            other = "float" if misfit.largest_s16 is None else f"s16 {misfit.largest_s16}"
            cure = f"no fraction fits, so use {other}"
        return Error(
            "OUT_OF_RANGE",
            f"{self._config[misfit.attribute].where}: {quoted(name)}: {misfit.attribute} "
            f"{misfit.axis} = {misfit.value:g} does not fit {misfit.type} with {misfit.fraction} "
            f"fraction bits; {cure}",
        )
