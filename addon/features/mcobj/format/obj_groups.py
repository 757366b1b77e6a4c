"""Cuts a scene into the pieces of an OBJ file: which faces go under which name and material."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

from .... import _native
from ....core.arrays import F64, U32
from ....core.names import one_line, to_ascii, unique_names
from ....core.report import Report, listed
from ....snapshot import Attribute, Domain, Mesh, Node, Scene
from ..options import ObjOptions
from .header import without_continuation
from .placement import Placement

FALLBACK_MATERIAL = "default"
_is_plain = re.compile(r"[\w.]+", re.ASCII).fullmatch


# (mesh, matrix, the lines before it, the lines before each material slot's faces or before all)
Piece = tuple[Mesh, F64, bytes, tuple[bytes, ...]]
_Placed = tuple[Node, Mesh]
_Member = tuple[Node, Mesh, U32, int | None]  # some faces of a block type, and their material


class Cutter:
    """Makes a scene's pieces one at a time, so that only a few cut meshes exist at once."""

    def __init__(
        self, scene: Scene, placement: Placement, options: ObjOptions, report: Report
    ) -> None:
        self._scene = scene
        self._placement = placement
        self._options = options
        self._report = report
        meshes = {index: mesh for index, mesh in enumerate(scene.meshes) if len(mesh.positions)}
        self._placed = [(node, meshes[node.mesh]) for node in scene.nodes if node.mesh in meshes]
        self._keyword = "g" if options.object_groups else "o"
        self._headings: dict[object, tuple[bytes, ...]] = {}
        self._groups: dict[str, tuple[str, str]] = {}
        self._ready: tuple[Mesh, Mesh] | None = None
        names = [material.name for material in scene.materials]
        *own, fallback = self._unique([*names, FALLBACK_MATERIAL])
        self.material_names: dict[int | None, str] = {**dict(enumerate(own)), None: fallback}
        self.used_materials: set[int | None] = set()
        self.total_corners = sum([len(mesh.corner_vertices) for _, mesh in self._placed])

    def pieces(self) -> Iterator[Piece]:
        splits = self._placement.header.has_split_blocks
        types = self._placement.block_types
        blocks: list[_Placed] = []
        whole = [] if splits else self._placed
        for each in self._placed if splits else ():
            (blocks if types is None or each[0].name in types else whole).append(each)
        self._warn_of_loose_edges(self._placed if self._placement.crops else blocks)
        members = self._block_members(blocks)
        names = self._unique([*members, *[node.name for node, _ in whole]])
        return chain(
            self._by_block_type(members.values(), names),
            self._by_object(whole, names[len(members) :]),
        )

    def _by_object(self, placed: list[_Placed], names: list[str]) -> Iterator[Piece]:
        crops, groups = self._placement.crops, self._options.material_groups
        keyword, materials = self._keyword, None
        for (node, whole), name in zip(placed, names, strict=True):
            mesh = self._cropped(node, whole) if crops else whole
            if mesh is None:
                continue
            if groups or node.materials != materials:  # objects in a row share this work
                materials = node.materials
                headings = self._slot_headings(materials, name if groups else None)
                unused, seen = set(materials) - self.used_materials, None
            if unused and mesh is not seen:
                self.used_materials.update(materials[slot] for slot in mesh.used_slots())
                unused, seen = unused - self.used_materials, mesh
            yield self._prepared(mesh), node.matrix, f"{keyword} {name}\n".encode(), headings

    def _block_members(self, placed: list[_Placed]) -> dict[str, list[_Member]]:
        """Returns the faces of each block type, in order of name. By default it is the material."""
        faces_by_slot = cache(Mesh.faces_by_slot)
        types = self._placement.block_types or {}
        members: dict[str, list[_Member]] = defaultdict(list)
        for node, mesh in placed:
            for slot, faces in faces_by_slot(mesh).items():
                material = node.materials[slot]
                name = types.get(node.name) or self.material_names[material]
                members[name].append((node, mesh, faces, material))
        return dict(sorted(members.items()))

    def _by_block_type(self, types: Iterable[list[_Member]], names: list[str]) -> Iterator[Piece]:
        for members, name in zip(types, names, strict=False):
            heading = f"{self._keyword} {name}\n".encode()
            in_use: tuple[int | None, ...] = ()
            for node, whole, faces, material in members:
                is_whole = len(faces) == whole.face_count and whole.loose_edges is None
                part: Mesh | None = whole if is_whole else whole.take_faces(faces)
                if part and self._placement.crops:
                    part = self._cropped(node, part)
                if part:
                    self.used_materials.add(material)
                    use = (b"",) if material in in_use else self._slot_headings((material,), None)
                    yield self._prepared(part), node.matrix, heading, use
                    heading, in_use = b"", (material,)

    def _cropped(self, node: Node, mesh: Mesh) -> Mesh | None:
        header = self._placement.header
        faces = _native.select_blocks(
            mesh.handle,
            self._placement.to_blocks @ node.matrix,
            header.export_bounds_min,
            header.export_bounds_max,
        )
        self._report.count("faces_cropped", mesh.face_count - len(faces))
        return mesh.take_faces(faces) if len(faces) else None

    def _prepared(self, mesh: Mesh) -> Mesh:
        """Triangulates the mesh and moves its colours to vertices. The last result is cached."""
        if mesh.triangles is None and not mesh.color_sets:
            return mesh
        if self._ready is None or self._ready[0] is not mesh:
            colors = tuple(Attribute(mesh.per_vertex(c), Domain.POINT) for c in mesh.color_sets[:1])
            result = replace(mesh, color_sets=colors)
            self._ready = mesh, result.triangulated() if self._options.triangulate else result
        return self._ready[1]

    def _slot_headings(
        self, materials: tuple[int | None, ...], group_prefix: str | None
    ) -> tuple[bytes, ...]:
        key = materials, group_prefix
        if key not in self._headings:
            lines = []
            for name in map(self.material_names.__getitem__, materials):
                group = "" if group_prefix is None else self._group(group_prefix, name)
                lines.append(group + (f"usemtl {name}\n" if self._options.materials else ""))
            self._headings[key] = tuple(line.encode() for line in lines)
        return self._headings[key]

    def _group(self, owner: str, material: str) -> str:
        """Returns the `g` line for an object's material. A clash, as in a_b_c, gets a number."""
        pair, name, number = (owner, material), f"{owner}_{material}", 0
        while self._groups.setdefault(name, pair) != pair:
            number += 1
            name = f"{owner}_{material}.{number:03}"
        return f"g {name}\n"

    def _unique(self, names: list[str]) -> list[str]:
        are_plain = all(names) and _is_plain("".join(names))
        return unique_names(names, str if are_plain else self._clean)

    def _clean(self, name: str) -> str:
        if _is_plain(name):
            return name
        name = one_line(to_ascii(name) if self._options.ascii_names else name)
        return without_continuation(name).replace(" ", "_") or "_"

    def _warn_of_loose_edges(self, placed: list[_Placed]) -> None:
        names = [node.name for node, mesh in placed if mesh.loose_edges is not None]
        if names:
            self._report.warn(
                "LOOSE_EDGES",
                f"Edges without faces belong to no block, and were left out of {listed(names)}; "
                "export without splitting or cropping to keep them",
                len(names),
            )
