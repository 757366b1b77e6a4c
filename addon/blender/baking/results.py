"""Puts baked maps into the snapshot: as images, materials, and the UVs and slots of meshes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.report import Error, Report
from ...snapshot import (
    Attribute,
    Channel,
    Domain,
    Image,
    ImageSource,
    Input,
    Material,
    Mesh,
    Pixels,
    Scene,
)
from ...snapshot.material import GraphMap
from ..capture.materials.graphs import tile_name
from ..capture.materials.surface import Surface, constant_input
from ..capture.tangents import with_tangents
from .baker import Baker
from .cache import BakedMap
from .jobs import Job, Plane
from .looks import Look, Map
from .patches import Patch, transformed
from .planner import Part, Plan

_FLAT_NORMAL = 127.5, 127.5, 255


def _with_tiles(maps: tuple[GraphMap, ...], tiles: Mapping[str, Input]) -> tuple[GraphMap, ...]:
    """Returns a graph's maps, with the baked tiles in place of their stand-ins."""
    result = list(maps)
    for place, each in enumerate(maps):
        if tile := tiles.get(tile_name(place)):
            color, alpha = (tile, None) if each.color else (None, tile)
            result[place] = GraphMap(tile.texture or each.texture, color, alpha, each.uv_set)
    return tuple(result)


class BakedImages:
    """An ImageSource: the captured images, followed by the baked ones."""

    def __init__(self, scene: Scene, captured: ImageSource, baker: Baker) -> None:
        self.images = list(scene.images)
        self._captured = captured
        self._baker = baker
        self._jobs: dict[int, Job] = {}
        self._indices: dict[str, int] = {}

    def add(self, job: Job, name: str) -> int:
        index = self._indices.setdefault(self._baker.keys[job], len(self.images))
        if index == len(self.images):
            self._jobs[index] = job
            is_data, key = job.encoding in ("numbers", "normal"), self._baker.keys[job]
            self.images.append(
                Image(name=name, is_data=is_data, is_srgb=not is_data, baked_from=key)
            )
        return index

    def read_file(self, index: int) -> bytes:
        return self._captured.read_file(index)

    def digest(self, index: int) -> str:
        return (
            self._baker.keys[self._jobs[index]]
            if index in self._jobs
            else self._captured.digest(index)
        )

    def can_decode(self, index: int) -> bool:
        return index in self._jobs or self._captured.can_decode(index)

    def load_pixels(self, index: int) -> Pixels | None:
        if index not in self._jobs:
            return self._captured.load_pixels(index)
        baked = self._baker.result(self._jobs[index])
        if baked is None:  # somebody emptied the cache meanwhile
            raise Error("CANNOT_READ", "A baked map has vanished from the cache; export again")
        texels = np.divide(baked.texels[::-1], np.float32(255), dtype=np.float32, order="C")
        return Pixels(texels, srgb=not self.images[index].is_data, premultiplied=False)


class Results:
    def __init__(self, scene: Scene, images: ImageSource, baker: Baker, report: Report) -> None:
        self.images = BakedImages(scene, images, baker)
        self._scene = scene
        self._baker = baker
        self._report = report
        self._materials: dict[Material, int] = {}
        self._by_look: dict[Look, int] = {}
        self._variants: Counter[Surface] = Counter()
        self._numbers: dict[Material, int] = {}
        self._inputs: dict[Map, dict[str, Input]] = {}

    def scene(self, plans: Mapping[int, Plan], *, tangents: bool) -> Scene:
        nodes, meshes = list(self._scene.nodes), list(self._scene.meshes)
        changed: dict[tuple[object, ...], int] = {}
        for index, node in enumerate(nodes):
            materials = list(node.materials)
            plan = plans.get(index, {})
            for slot, own in enumerate(node.materials):
                if own is not None and slot not in plan:
                    materials[slot] = self._index(self._scene.materials[own])
            for slot, parts in plan.items():
                materials[slot], *further = (self._material_of(part.look) for part in parts)
                materials += further
            if node.mesh is not None and (key := self._changes(plan)):
                if (node.mesh, *key) not in changed:
                    changed[node.mesh, *key] = len(meshes)
                    meshes.append(self._changed_mesh(meshes[node.mesh], plan, len(node.materials)))
                node = node._replace(mesh=changed[node.mesh, *key])
            nodes[index] = node._replace(materials=tuple(materials))
        if tangents and (
            stale := [
                i for i in changed.values() if meshes[i].tangents is None and meshes[i].uv_sets
            ]
        ):
            for index, mesh in zip(stale, with_tangents([meshes[i] for i in stale]), strict=True):
                meshes[index] = mesh
        used = dict.fromkeys(
            meshes[i] for i in sorted({n.mesh for n in nodes if n.mesh is not None})
        )
        places = {mesh: place for place, mesh in enumerate(used)}
        return replace(
            self._scene,
            nodes=tuple(
                n if n.mesh is None else n._replace(mesh=places[meshes[n.mesh]]) for n in nodes
            ),
            meshes=tuple(used),
            materials=tuple(self._materials),
            images=tuple(self.images.images),
        )

    def _index(self, material: Material) -> int:
        return self._materials.setdefault(material, len(self._materials))

    def _failure(self, look: Look) -> str:
        reasons = (self._baker.failures.get(self._baker.keys[each.job]) for each in look.maps)
        return look.failure or next(filter(None, reasons), "")

    def _material_of(self, look: Look) -> int:
        if look not in self._by_look:
            base, fields = look.surface.material, dict(look.fields)
            if failure := self._failure(look):
                fields = {n: v for n, v in fields.items() if isinstance(v, Input) and not v.texture}
                self._report.warn(
                    "NOT_BAKED",
                    f"{look.surface.user}: it shows only its main image or its mean colour. "
                    f"It was not baked, because {failure}",
                )
            else:
                for each in look.maps:
                    fields |= self._baked_inputs(each, look.surface)
                    fields |= {"normal_strength": 1.0} if "normal" in each.inputs else {}
                self._warn_of_lost_detail(look)
            if base.graph:
                fields = {"graph_maps": _with_tiles(base.graph_maps, fields)}
            for name, value in fields.items():
                if isinstance(value, Input) and getattr(base, name).vertex_color:
                    fields[name] = replace(value, vertex_color=True)
            material = replace(base, **fields)
            self._by_look[look] = self._index(self._named(material, look.surface))
        return self._by_look[look]

    def _named(self, material: Material, surface: Surface) -> Material:
        """Numbers the second and later forms of one material."""
        if material not in self._numbers:
            self._variants[surface] += 1
            self._numbers[material] = self._variants[surface]
        number = self._numbers[material]
        return material if number == 1 else replace(material, name=f"{material.name}_{number}")

    def _baked_inputs(self, planned: Map, surface: Surface) -> dict[str, Input]:
        if planned not in self._inputs:
            baked = self._baker.result(planned.job)
            assert baked
            self._inputs[planned] = {
                name: self._input(planned, baked, name, surface) for name in planned.inputs
            }
            self._list(planned, surface)
        return self._inputs[planned]

    def _input(self, planned: Map, baked: BakedMap, name: str, surface: Surface) -> Input:
        is_number, place = planned.job.encoding == "numbers", planned.inputs.index(name)
        channels = [place] if is_number else [0, 1, 2]
        lowest, highest = baked.lowest[channels], baked.highest[channels]
        red, green, blue = baked.mean[channels * 3][:3].tolist()
        if name == "normal":
            if np.abs(np.array([lowest, highest]) - _FLAT_NORMAL).max() < 2:
                return Material.normal
        elif planned.texture is None or (lowest == highest).all():
            if planned.texture is None and planned.job.target != Plane():
                self._report.warn(
                    "INPUT_APPROXIMATED",
                    f"{surface.user}: this format has one {name.replace('_', ' ')} for a whole "
                    "surface, so it gets the mean",
                )
            return constant_input(name, (red, green, blue))
        assert planned.texture
        label = f"{surface.material.name}_{'values' if is_number else name}"
        channel = Channel(place) if is_number else Channel.COLOR
        texture = replace(
            planned.texture, image=self.images.add(planned.job, label), channel=channel
        )
        is_cut_out = name == "alpha" and np.isin(baked.texels[..., place], (0, 255)).all()
        return Input((baked.scale,) * 3, texture=texture, cutoff=0.5 if is_cut_out else None)

    def _list(self, planned: Map, surface: Surface) -> None:
        width, height = planned.job.target.size
        entry: dict[str, Any] = {
            "material": surface.material.name,
            "inputs": list(planned.inputs),
            "on": "plane" if isinstance(planned.job.target, Plane) else "mesh",
            "width": width,
            "height": height,
            "reused": self._baker.keys[planned.job] not in self._baker.fresh,
        }
        self._report.stats.setdefault("baked", []).append(entry)

    def _warn_of_lost_detail(self, look: Look) -> None:
        if (
            look.layout
            and look.layout.wanted_side > 4 * look.layout.layout.side
            and not look.layout.is_sized_by_user
        ):
            self._report.warn(
                "BAKE_DETAIL",
                f"{look.surface.user}: its tiled images were baked into {look.layout.layout.side} "
                "texels a side, and will look blurred close up; raise bake_size, or split the mesh",
            )

    def _new_uvs(self, part: Part) -> object:
        """Returns what gives the part other UVs, if anything does."""
        look = part.look
        if self._failure(look):
            return None
        return look.layout if look.layout and not look.layout.keeps_uvs else look.uv_transform

    def _changes(self, plan: Plan) -> list[object]:
        """Returns all that makes the plan's mesh differ from the captured one."""
        return [
            (slot, self._new_uvs(part), len(parts) > 1 and part.faces.tobytes())
            for slot, parts in plan.items()
            for part in parts
            if len(parts) > 1 or self._new_uvs(part)
        ]

    def _changed_mesh(self, mesh: Mesh, plan: Plan, slot_count: int) -> Mesh:
        slots = (
            np.zeros(mesh.face_count, np.int32)
            if mesh.face_slots is None
            else mesh.face_slots.copy()
        )
        uvs = None
        for parts in plan.values():
            for part in parts[1:]:
                slots[part.faces] = slot_count
                slot_count += 1
            for part in filter(self._new_uvs, parts):
                patch = Patch(mesh, part.faces, np.eye(4), 1.0)
                uvs = patch.uvs.copy() if uvs is None else uvs
                if part.look.layout and part.look.layout.new_uvs is not None:
                    uvs[patch.corners] = part.look.layout.new_uvs
                elif part.look.uv_transform:
                    uvs[patch.corners] = transformed(uvs[patch.corners], part.look.uv_transform)
        mesh = replace(mesh, face_slots=slots) if slots.any() else mesh
        if uvs is None:
            return mesh
        return replace(
            mesh, uv_sets=(Attribute(uvs, Domain.CORNER), *mesh.uv_sets[1:]), tangents=None
        )
