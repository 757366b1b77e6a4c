"""Plans what each material becomes on each object that has it."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...core.arrays import F32, U32, Vec3
from ...core.report import Progress, Report, Steps, quoted, scale_progress
from ...snapshot import Mesh, Node, Scene
from ...snapshot.request import MaterialSupport
from ..capture.bake_sources import BakeSource
from ..capture.collector import ObjectSurface
from ..capture.materials.dependencies import Dependencies, Needs, dependencies
from ..capture.materials.expression import Operation, Value, walk
from ..capture.materials.operations import make, rewritten, texture_of, uv_map
from ..capture.materials.surface import Surface
from ..context.temporary_settings import unit_scale
from .baker import Baker
from .jobs import MAIN_UV, Job
from .looks import Look, on_mesh, plan_look
from .patches import Patch, scale_of
from .placements import Placements
from .planes import MANY_REPEATS, Sizing, repeats
from .variants import face_attributes, nearest_rows, surface_terms, variant_limit

_MAX_SLOTS = 32767


class Part(NamedTuple):
    """Some faces of a slot, and their look."""

    faces: U32
    look: Look


Plan = dict[int, list[Part]]  # of one node, by slot


class Planner:
    def __init__(
        self,
        scene: Scene,
        surfaces: list[ObjectSurface],
        sources: Mapping[int, BakeSource],
        support: MaterialSupport,
        sizing: Sizing,
        baker: Baker,
        report: Report,
    ) -> None:
        self.placements = Placements(scene, sources, sizing, baker, report)
        self._scene = scene
        self._surfaces = _with_few_variants(surfaces, report)
        self._sources = sources
        self._support = support
        self._sizing = sizing
        self._baker = baker
        self._report = report
        self._unit = unit_scale()
        self._faces_by_slot = cache(Mesh.faces_by_slot)
        self._bound = cache(_bound)

    def plan(self) -> Steps[dict[int, Plan]]:
        """Returns a plan for each node that needs one. Nodes that can share a plan do."""
        known: dict[tuple[object, ...], Plan] = {}
        plans = {}
        for index, node in enumerate(self._scene.nodes):
            worn = [None if each is None else self._surfaces[each] for each in node.materials]
            found = [each.surface.dependencies for each in worn if each and each.surface.unresolved]
            if node.mesh is None or not found:
                continue
            in_world = any(each and Needs.WORLD in each.needs for each in found)
            key = node.mesh, *worn, (node.matrix if in_world else scale_of(node.matrix)).tobytes()
            if key not in known:
                known[key] = plan = {}
                for slot, faces in self._faces_by_slot(self._scene.meshes[node.mesh]).items():
                    if (own := worn[slot]) and own.surface.unresolved:
                        plan[slot] = yield from self._plan_slot(node, slot, faces, own)
                yield Progress(0.0, f"Preparing {quoted(node.name)}")
            plans[index] = known[key]
        return plans

    def _plan_slot(
        self, node: Node, slot: int, faces: U32, own: ObjectSurface
    ) -> Steps[list[Part]]:
        assert node.mesh is not None
        surface, source = own.surface, self._sources[node.mesh]
        values, names, found = self._bound(own, tuple(source.uv_names.items()))
        patch = Patch(self._scene.meshes[node.mesh], faces, scale_of(node.matrix), self._unit)
        place = partial(self.placements.place, node, slot, patch, names, surface)
        whole = [(faces, values)]
        limit = min(variant_limit(found), _MAX_SLOTS // len(node.materials))
        parts = []
        for own_faces, own_values in (yield from self._by_face(node, patch, own, limit)) or whole:
            own_patch = Patch(patch.mesh, own_faces, patch.matrix, self._unit)
            look = plan_look(surface, own_values, own_patch, self._support, self._sizing, place)
            if look.layout and own_faces is not faces:  # then cutting the patch gains nothing
                return [
                    Part(
                        faces, plan_look(surface, values, patch, self._support, self._sizing, place)
                    )
                ]
            parts.append(Part(own_faces, look))
        return parts

    def _by_face(
        self, node: Node, patch: Patch, own: ObjectSurface, limit: int
    ) -> Steps[list[tuple[U32, dict[str, Value]]]]:
        """Groups the faces by the values of what varies, if that is exact or spares pixel art."""
        assert node.mesh is not None
        source = self._sources[node.mesh]
        values, names, found = self._bound(own, tuple(source.uv_names.items()))
        if not (found.attributes or Needs.SURFACE in found.needs):
            return []
        textures = [
            texture for texture in map(texture_of, found.images) if texture and texture.closest
        ]
        is_block_world = repeats(textures, patch) > MANY_REPEATS if textures else False
        terms = [operation for operation in walk(values.values()) if operation.kind == "Attribute"]
        rows = (
            None if Needs.SURFACE in found.needs else face_attributes(terms, names, source, patch)
        )
        is_exact = rows is not None
        if rows is None and is_block_world and (terms := surface_terms(values)):
            rows = yield from self._face_samples(node, patch, names, terms, own.surface)
        if rows is None:
            return []
        chosen, labels, is_complete = nearest_rows(rows, limit)
        if not (is_complete or is_block_world):
            return []
        if not (is_exact and is_complete):
            self._report.warn(
                "BAKE_DETAIL",
                f"{own.surface.user}: so that its pixel art stays sharp, each face is "
                f"tinted evenly, in one of {len(chosen)} ways",
            )
        groups = []
        for label, row in enumerate(chosen):
            constants = dict(zip(terms, _vectors(row), strict=True))
            groups.append((patch.faces[labels == label], rewritten(values, constants.get)))
        return groups

    def _face_samples(
        self,
        node: Node,
        patch: Patch,
        names: dict[str, str],
        terms: list[Operation],
        surface: Surface,
    ) -> Steps[F32 | None]:
        """Has Cycles work out each term in the middle of each face."""
        found = dependencies({str(place): term for place, term in enumerate(terms)})
        target = self.placements.for_samples(node, patch, names, found)
        jobs = [Job(on_mesh(term), target, "samples") for term in terms]
        yield from scale_progress(self._baker.run(dict.fromkeys(jobs, surface.material.name)), 0, 0)
        columns = [
            baked.texels[..., :3].reshape(-1, 3) for baked in map(self._baker.result, jobs) if baked
        ]
        return (
            np.concatenate(columns, axis=1)[: len(patch.faces)]
            if len(columns) == len(jobs)
            else None
        )


def _vectors(row: F32) -> list[Vec3]:
    return [(x, y, z) for x, y, z in row.reshape(-1, 3).tolist()]


def _with_few_variants(surfaces: list[ObjectSurface], report: Report) -> list[ObjectSurface]:
    """Gives objects the nearest values of a few, where a material reads too many different ones."""
    result = list(surfaces)
    variants = defaultdict(list)
    for index, (surface, values) in enumerate(surfaces):
        if values:
            variants[surface].append(index)
    for surface, indices in variants.items():
        assert surface.dependencies
        limit = variant_limit(surface.dependencies)
        if len(indices) > limit:
            rows = np.array([np.ravel(surfaces[index].values) for index in indices], np.float32)
            chosen, labels, _ = nearest_rows(rows, limit)
            few = [ObjectSurface(surface, tuple(_vectors(row))) for row in chosen]
            for index, label in zip(indices, labels.tolist(), strict=True):
                result[index] = few[label]
            report.warn(
                "BAKE_LIMIT",
                f"{surface.user}: it looks different on {len(indices):,} objects, and each gets "
                f"the nearest of {limit:,} looks",
            )
    return result


def _bound(
    own: ObjectSurface, uv_names: tuple[tuple[str, str], ...]
) -> tuple[dict[str, Value], dict[str, str], Dependencies]:
    """Binds a surface to an object's values and a mesh's UV maps, with layers under fixed names.

    Returns its inputs, the mesh's own name for each layer in them, and what they depend on.
    """
    surface, real_names = own.surface, dict(uv_names)
    assert surface.dependencies
    of_object = dict(zip(surface.dependencies.of_object, own.values, strict=True))
    maps = {real_names[surface.layers.uv_map]: MAIN_UV}
    attributes: dict[str, str] = {}

    def map_name(name: str) -> str:
        return maps.setdefault(real_names[name], f"uv{len(maps)}")

    def replacement(operation: Operation) -> Value | None:
        kind, settings = operation.kind, operation.settings
        if operation in of_object:
            return of_object[operation]
        if kind == "UVMap":
            return uv_map(map_name(settings["uv_map"]))
        if kind == "NormalMap":
            name = map_name(settings["uv_map"]) if "uv_map" in settings else MAIN_UV
            inputs = rewritten(operation.inputs, replacement)
            return make(kind, operation.output, inputs, **{**settings, "uv_map": name})
        if kind != "Attribute":
            return None
        name = settings["attribute_name"]
        if name and name in real_names and real_names[name] == name:
            return uv_map(map_name(name)) if operation.output == "Color" else (1.0, 1.0, 1.0)
        own_name = attributes.setdefault(name, f"attribute{len(attributes)}")
        return make(kind, operation.output, **{**settings, "attribute_name": own_name})

    values = rewritten(surface.unresolved, replacement)
    names = {new: old for renamed in (maps, attributes) for old, new in renamed.items()}
    return values, names, dependencies(values)
