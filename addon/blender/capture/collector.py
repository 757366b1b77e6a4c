"""Reads each mesh and material once, however many objects share it."""

from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ...core.arrays import Vec3
from ...core.report import Report
from ...snapshot import Mesh
from ...snapshot.request import CaptureRequest
from .bake_sources import BakeSource, read_source
from .hierarchy import Shown
from .images import ImageLibrary
from .layers import SlotLayers
from .materials.surface import Surface, read_surface
from .meshes import MeshLibrary
from .object_values import ObjectValues
from .shape_keys import MorphReader, current_weights, key_owner

_WITHOUT_SURFACE = frozenset({"POINTCLOUD", "CURVE", "CURVES", "VOLUME", "GPENCIL", "GREASEPENCIL"})
_OF_POINTS = frozenset({"POINTCLOUD", "CURVES"})


class ObjectSurface(NamedTuple):
    """A surface, with what one object gives for each of its `dependencies.of_object`."""

    surface: Surface
    values: tuple[Vec3, ...] = ()


class _Slots(NamedTuple):
    materials: tuple[int | None, ...] = (None,)
    layers: tuple[SlotLayers, ...] = (SlotLayers(),)
    unresolved: tuple[Surface, ...] = ()


class _Keyed(NamedTuple):
    """An object with shape keys, and the fields of all nodes that show its mesh."""

    original: Object
    weights: dict[str, float]
    fields: list[dict[str, Any]]


class Collector:
    def __init__(
        self, depsgraph: bpy.types.Depsgraph, needs: CaptureRequest, report: Report
    ) -> None:
        self.meshes = MeshLibrary(needs, report)
        plays_frames = needs.look_clips and needs.clips != "none"
        self.images = ImageLibrary(report, every_frame=needs.every_frame or plays_frames)
        self.surfaces: list[ObjectSurface] = []  # one for each material of the snapshot
        self.sources: dict[int, BakeSource] = {}  # by mesh
        self.without_surface: set[str] = set()
        self.maybe_meshes: set[str] = set()  # curves and volumes, which may yet appear as meshes
        # What every item with the same data and materials shows, so that it need not be read.
        self.alike: dict[tuple[Any, ...], Shown] = {}
        self._is_plain = not (needs.node_extras or needs.instance_paths or needs.clips != "none")
        self._object_values = ObjectValues()
        self._needs = needs
        self._report = report
        self._depsgraph = depsgraph
        self._reads_morphs = needs.morphs and len(bpy.data.shape_keys) > 0
        self._keyed: dict[int, _Keyed] = {}  # by mesh
        self._mesh_indices: dict[tuple[object, ...], int] = {}
        self._material_indices: dict[bpy.types.Material, int] = {}
        self._variant_indices: dict[ObjectSurface, int] = {}
        self._slots: dict[tuple[bpy.types.Material | None, ...], _Slots] = {(): _Slots()}

    def read(
        self,
        item: Any,
        obj: Any,
        name: str,
        data: Any,
        contents: tuple[Any, ...],
        fields: dict[str, Any],
        group_bones: tuple[int, ...] | None,
    ) -> Shown:
        """Reads an item of `depsgraph.object_instances`, as `_native.walk_objects` describes it."""
        kind, is_shown = obj.type, data is not None
        if is_shown and kind == "MESH":
            evaluated = contents[1:]
            slots = self._slots.get(evaluated) or self._read_slots(evaluated, name)
            materials, layers, unresolved = slots
            owner = self._key_owner(item, obj) if self._reads_morphs else None
            # Geometry Nodes instances share their names, but not their geometry.
            key = owner or contents[0], layers, group_bones, unresolved
            index = self._mesh_indices.get(key)
            if index is None:
                is_edited = data.is_editmode  # by an object that is not the active one
                try:
                    data = obj.to_mesh() if is_edited else data  # only the copy has arrays
                    index = self.meshes.add(data, name, layers, group_bones, is_shared=not owner)
                    if unresolved:
                        index = self._with_source(index, item, data, unresolved)
                finally:
                    if is_edited:
                        obj.to_mesh_clear()
                self._mesh_indices[key] = index
            if owner:
                if index not in self._keyed:
                    weights = current_weights(obj.original, self._depsgraph)
                    self._keyed[index] = _Keyed(obj.original, weights, [])
                self._keyed[index].fields.append(fields)
            if unresolved and (own := self._for_object(materials, item)) != materials:
                return index, own, fields  # its materials read values from each object
            shown = index, materials, fields
            if self._is_plain:
                self.alike[contents] = shown
            return shown
        # Curves and text with a surface appear a second time, as a mesh. Bare curves do not.
        if is_shown and kind == "CURVE" and self._needs.loose_edges and not len(obj.modifiers):
            return self._read_bare_curve(obj, name), (None,), fields
        # Nodes that turn a volume into a mesh leave it without grids.
        is_emptied = kind == "VOLUME" and len(obj.modifiers) and not len(obj.data.grids)
        if is_emptied or (kind == "CURVE" and obj.original.type in ("CURVE", "FONT")):
            self.maybe_meshes.add(name)
        elif kind in _WITHOUT_SURFACE and (kind not in _OF_POINTS or len(obj.data.points)):
            self.without_surface.add(name)
        return None, (None,), fields

    def finish(self) -> tuple[Mesh, ...]:
        """Returns all meshes, and gives nodes their morph weights. It invalidates evaluated data.

        The meshes still hold those weights, so that baking sees what the artist sees.
        """
        self._object_values = ObjectValues()  # which lets go of evaluated geometry
        meshes = list(self.meshes.finish())
        with MorphReader(self._report) as reader:
            for index, (original, weights, users) in self._keyed.items():
                meshes[index] = mesh = reader.with_morphs(meshes[index], original, weights)
                for fields in users if mesh.morphs else ():
                    fields["morph_weights"] = tuple(weights[morph.name] for morph in mesh.morphs)
        return tuple(meshes)

    def _key_owner(self, item: Any, obj: Any) -> Any:
        if item.parent and item.parent.original == obj.original:  # what its own nodes instance
            return None
        return key_owner(obj, self._depsgraph, is_instance=item.is_instance)

    def _with_source(self, index: int, item: Any, data: Any, surfaces: tuple[Surface, ...]) -> int:
        """Returns an index of the mesh that is shared only where baking finds the same in it."""
        is_object = not (item.parent and item.parent.original == item.object.original)
        source = read_source(item.object, data, surfaces, is_object=is_object)
        key = index, source.digest()
        if key not in self._mesh_indices:
            index = self.meshes.repeat(index) if index in self.sources else index
            self._mesh_indices[key], self.sources[index] = index, source
        return self._mesh_indices[key]

    def _for_object(self, materials: tuple[int | None, ...], item: Any) -> tuple[int | None, ...]:
        """Gives a material another index for each set of values that it reads from an object."""
        result = list(materials)
        for slot, index in enumerate(materials):
            surface = None if index is None else self.surfaces[index].surface
            if surface and surface.dependencies and surface.dependencies.of_object:
                material = item.object.material_slots[slot].material
                operations = surface.dependencies.of_object
                values = (self._object_values.read(op, item, material) for op in operations)
                variant = ObjectSurface(surface, tuple(values))
                result[slot] = self._variant_indices.setdefault(variant, len(self.surfaces))
                if result[slot] == len(self.surfaces):
                    self.surfaces.append(variant)
        return tuple(result)

    def _read_bare_curve(self, obj: Any, name: str) -> int | None:
        try:
            data = obj.to_mesh()
            if data is None or len(data.polygons):
                return None
            return self.meshes.add(data, name, _Slots().layers)
        finally:
            obj.to_mesh_clear()

    def _read_slots(self, evaluated: tuple[bpy.types.Material | None, ...], name: str) -> _Slots:
        indices = tuple(None if m is None else self._material(m, name) for m in evaluated)
        surfaces = [None if index is None else self.surfaces[index][0] for index in indices]
        layers = tuple(surface.layers if surface else SlotLayers() for surface in surfaces)
        unresolved = tuple(surface for surface in surfaces if surface and surface.unresolved)
        slots = self._slots[evaluated] = _Slots(indices, layers, unresolved)
        return slots

    def _material(self, evaluated: Any, object_name: str) -> int:
        original = evaluated.original
        index = self._material_indices.setdefault(original, len(self.surfaces))
        if index == len(self.surfaces):
            support = self._needs.materials
            surface = read_surface(original, object_name, support, self.images, self._report)
            self.surfaces.append(ObjectSurface(surface))
        return index
