"""Merges all parts into one mesh in world space, with the lookup UV map."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import I32
from ....core.names import unique_names
from ....core.report import Error, Report, faults_of, listed
from ....snapshot import Attribute, Domain, Mesh
from .bake import UV_MAP
from .parts import Parts
from .seams import closed_seams

MAX_LAYERS = 8

Names = tuple[str, ...]


class Merged(NamedTuple):
    mesh: Mesh
    materials: list[int | None]  # for each slot


class _Layers:
    """Merges the parts' UV maps or colour layers: by name, or else by index."""

    def __init__(self, each: Iterable[Names]) -> None:
        self.names: list[str] = []
        self.renamed: dict[str, None] = {}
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
                else:
                    self.renamed[name] = None
                places[place] = index

    def sources(self, own: Names) -> list[int]:
        """Returns, for each merged layer, the index of the mesh's layer that fills it, or -1."""
        return [self._places[own].get(place, -1) for place in range(len(self.names))]

    def name_of(self, own: Names, name: str) -> str:
        return self.names[self.sources(own).index(own.index(name))]


class _UvMaps:
    """Merges UV maps. If the parts render with different ones, a new first map gathers those."""

    def __init__(self, meshes: Iterable[Mesh], fewest: int) -> None:
        kinds = dict.fromkeys((mesh.uv_names, mesh.main_uv_name) for mesh in meshes)
        self.layers = layers = _Layers(own for own, _ in kinds)
        mains = {layers.name_of(own, main) for own, main in kinds if main not in ("", UV_MAP)}
        self._gathers = len(mains) > 1
        names = filler_names(layers.names, self._gathers) + layers.names
        self.names = names + filler_names(names, fewest - len(names))
        self.main = mains.pop() if len(mains) == 1 else "".join(self.names[:1])

    def sources(self, own: Names, main: str) -> list[int]:
        sources = self.layers.sources(own)
        if self._gathers:
            sources.insert(0, own.index(main) if main else -1)
        return sources + [-1] * (len(self.names) - len(sources))


def filler_names(existing: Iterable[str], count: int) -> list[str]:
    """Returns unused names for the empty UV maps that push the lookup map to its index."""
    taken = list(existing)
    return unique_names([*taken, *["UVMap"] * count])[len(taken) :]


def merge_parts(name: str, parts: Parts, uv_layer: int | None, report: Report) -> Merged:
    """Merges the parts, and adds the lookup map at `uv_layer` unless that is None."""
    uvs = _UvMaps(parts.meshes, uv_layer or 0)
    colors = _Layers(mesh.color_names for mesh in parts.meshes)
    if len(uvs.names) + (uv_layer is not None) > MAX_LAYERS:
        most = max(len(mesh.uv_names) for mesh in parts.meshes)
        fullest = parts.named([len(mesh.uv_names) == most for mesh in parts.meshes])
        raise Error(
            "NO_UV_SLOT",
            f"The parts have {len(uvs.names)} UV maps, which leaves no room for the lookup map; "
            f"remove one from {fullest}",
        )
    if len(colors.names) > MAX_LAYERS:
        report.warn(
            "COLORS_LEFT_OUT", f"The merged mesh has only the first {MAX_LAYERS} colour layers"
        )
    if renamed := [*uvs.layers.renamed, *colors.renamed]:
        report.warn(
            "LAYERS_RENAMED",
            f"These UV maps or colour layers joined other parts' under another name: "
            f"{listed(renamed)}; if a material asks for them by name, name them alike on all parts",
            len(renamed),
        )
    uv_names = list(uvs.names)
    color_names = colors.names[:MAX_LAYERS]
    materials: dict[int | None, int] = {}

    @cache
    def layer_sources(own_uvs: Names, main_uv: str, own_colors: Names) -> tuple[I32, I32]:
        color_sources = colors.sources(own_colors)[:MAX_LAYERS]
        return np.array(uvs.sources(own_uvs, main_uv), np.int32), np.array(color_sources, np.int32)

    @cache
    def mapping(mesh: Mesh, own: tuple[int | None, ...]) -> tuple[I32, I32, I32]:
        slots = np.zeros(len(own), np.int32)
        for slot in mesh.used_slots():
            slots[slot] = materials.setdefault(own[slot], len(materials))
        return slots, *layer_sources(mesh.uv_names, mesh.main_uv_name, mesh.color_names)

    placed = zip(parts.nodes, parts.meshes, parts.matrices, strict=True)
    pieces = tuple((mesh.handle, at, *mapping(mesh, node.materials)) for node, mesh, at in placed)
    with faults_of(name):
        merged = _native.merge_meshes(pieces, len(uv_names), len(color_names))
    positions, all_uvs = merged.positions, [*merged.uv_sets]
    if uv_layer is not None:
        positions, owners = closed_seams(parts, positions)
        by_corner = owners.take(merged.corner_vertices)
        all_uvs.insert(uv_layer, parts.lookup_uvs().take(by_corner, axis=0))
        uv_names.insert(uv_layer, UV_MAP)
    mesh = Mesh(
        name,
        positions,
        merged.corner_vertices,
        merged.face_starts,
        merged.face_slots,
        normals=Attribute(merged.normals, Domain.CORNER),
        uv_sets=tuple(Attribute(values, Domain.CORNER) for values in all_uvs),
        color_sets=tuple(Attribute(values, Domain.CORNER) for values in merged.color_sets),
        uv_names=tuple(uv_names),
        color_names=tuple(color_names),
        main_uv_name=uvs.main,
    )
    return Merged(mesh, list(materials))
