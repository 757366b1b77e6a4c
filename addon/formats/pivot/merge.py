"""All parts as one mesh in world space, with the lookup UV map."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from ... import _native
from ...arrays import I32
from ...model import Attribute, Domain, Mesh
from ...names import unique_names
from ...report import Error, Report, faults_of
from .bake import UV_MAP
from .parts import Parts

MOST_LAYERS = 8

Names = tuple[str, ...]


class Merged(NamedTuple):
    mesh: Mesh
    materials: list[int | None]  # for each slot


class _Layers:
    """Layers of one name become one. Others share a layer where they have the same place."""

    def __init__(self, each: Iterable[Names]) -> None:
        self.names: list[str] = []
        self._places: dict[Names, dict[int, int]] = {}  # merged layer -> own layer
        for own in dict.fromkeys(each):
            places = self._places[own] = {}
            kept = [(index, name) for index, name in enumerate(own) if name != UV_MAP]
            for place, (index, name) in enumerate(kept):
                if name in self.names:
                    place = self.names.index(name)
                elif place >= len(self.names) or self.names[place] in own or place in places:
                    place = len(self.names)
                    self.names.append(name)
                places[place] = index

    def sources(self, own: Names, count: int) -> I32:
        return np.array([self._places[own].get(place, -1) for place in range(count)], np.int32)


def filler_names(existing: Iterable[str], count: int) -> list[str]:
    """For the empty UV maps that push the lookup map to its place."""
    taken = list(existing)
    return unique_names([*taken, *["UVMap"] * count])[len(taken) :]


def merge_parts(name: str, parts: Parts, uv_layer: int, report: Report) -> Merged:
    uvs = _Layers(mesh.uv_names for mesh in parts.meshes)
    colors = _Layers(mesh.color_names for mesh in parts.meshes)
    if len(uvs.names) >= MOST_LAYERS:
        most = max(len(mesh.uv_names) for mesh in parts.meshes)
        fullest = parts.named([len(mesh.uv_names) == most for mesh in parts.meshes])
        raise Error(
            "NO_UV_SLOT",
            f"The parts have {len(uvs.names)} UV maps, which leaves no room for the lookup map; "
            f"remove one from {fullest}",
        )
    if len(colors.names) > MOST_LAYERS:
        report.warn(
            "COLORS_LEFT_OUT", f"The merged mesh has only the first {MOST_LAYERS} colour layers"
        )
    uv_names = uvs.names + filler_names(uvs.names, uv_layer - len(uvs.names))
    color_names = colors.names[:MOST_LAYERS]
    materials: dict[int | None, int] = {}

    @cache
    def mapping(mesh: Mesh, own: tuple[int | None, ...]) -> tuple[I32, I32, I32]:
        slots = np.zeros(len(own), np.int32)
        for slot in mesh.used_slots():
            slots[slot] = materials.setdefault(own[slot], len(materials))
        uv_sources = uvs.sources(mesh.uv_names, len(uv_names))
        return slots, uv_sources, colors.sources(mesh.color_names, len(color_names))

    placed = zip(parts.nodes, parts.meshes, parts.matrices, strict=True)
    pieces = tuple((mesh.handle, at, *mapping(mesh, node.materials)) for node, mesh, at in placed)
    with faults_of(name):
        positions, corners, starts, slots, normals, uv_sets, color_sets = _native.merge_meshes(
            pieces, len(uv_names), len(color_names)
        )
    counts = [len(mesh.corner_vertices) for mesh in parts.meshes]
    all_uvs = [*uv_sets]
    all_uvs.insert(uv_layer, np.repeat(parts.lookup_uvs(), counts, axis=0))
    uv_names.insert(uv_layer, UV_MAP)
    mesh = Mesh(
        name,
        positions,
        corners,
        starts,
        slots,
        normals=Attribute(normals, Domain.CORNER),
        uv_sets=tuple(Attribute(values, Domain.CORNER) for values in all_uvs),
        color_sets=tuple(Attribute(values, Domain.CORNER) for values in color_sets),
        uv_names=tuple(uv_names),
        color_names=tuple(color_names),
        main_uv_name=next((m.main_uv_name for m in parts.meshes if m.main_uv_name), ""),
    )
    return Merged(mesh, list(materials))
