"""Blender's evaluated scene as a snapshot."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ..model import Material, Mesh, Node, Scene
from ..report import Error, Report, listed, quoted
from . import arrays
from .images import ImageLibrary
from .materials import read_material
from .meshes import SlotLayers, read_mesh
from .needs import Needs

_WITH_SURFACE = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_WITHOUT_SURFACE = frozenset({"POINTCLOUD", "CURVES", "VOLUME", "GPENCIL", "GREASEPENCIL"})
_NO_SLOTS = (None,), (SlotLayers(),)

Slots = tuple[tuple[int | None, ...], tuple[SlotLayers, ...]]


class _Found(NamedTuple):
    """Copied out of one item of object_instances, which Blender reuses for the next."""

    name: str
    place: int  # in object_instances
    mesh: int | None
    materials: tuple[int | None, ...]


def capture(chosen: set[Object] | None, needs: Needs, report: Report) -> tuple[Scene, ImageLibrary]:
    """The visible objects among `chosen`, or of the whole scene, with all that they instance."""
    collector = _Collector(needs, report)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    objects: dict[Object, _Found] = {}
    instances: dict[Object, list[_Found]] = defaultdict(list)
    place = -1
    for place, item in enumerate(depsgraph.object_instances):
        obj, instancer = item.object, item.parent
        owner = (instancer or obj).original
        if chosen is None or owner in chosen:
            found = collector.read(obj, place, item.show_self)
            if instancer:
                instances[owner].append(found)
            else:
                objects[owner] = found

    _warn_of_left_out(chosen, objects.keys() | instances.keys(), collector.without_surface, report)
    nodes = _arrange(objects, instances, arrays.instance_matrices(depsgraph, place + 1))
    scene = Scene(
        name=Path(bpy.data.filepath).stem or bpy.context.scene.name,
        nodes=nodes,
        meshes=tuple(collector.meshes),
        materials=tuple(collector.materials),
        images=tuple(collector.images.images),
    )
    return scene, collector.images


class _Collector:
    """Reads each mesh and material once, however many objects share it."""

    def __init__(self, needs: Needs, report: Report) -> None:
        self.meshes: list[Mesh] = []
        self.materials: list[Material] = []
        self.images = ImageLibrary(report)
        self.without_surface: set[str] = set()
        self._needs = needs
        self._report = report
        self._mesh_indices: dict[tuple[int, tuple[SlotLayers, ...]], int] = {}
        self._material_indices: dict[bpy.types.Material, int] = {}
        self._slots: dict[tuple[bpy.types.Material | None, ...], Slots] = {(): _NO_SLOTS}

    def read(self, obj: Any, place: int, is_shown: bool) -> _Found:
        name, kind = obj.name, obj.type
        if is_shown and kind == "MESH":
            materials, layers = self._read_slots(obj, name)
            data = obj.data
            # Geometry Nodes instances share their names, but not their geometry.
            index = self._mesh_indices.setdefault((data.as_pointer(), layers), len(self.meshes))
            if index == len(self.meshes):
                self.meshes.append(read_mesh(data, name, layers, self._needs))
            return _Found(name, place, index, materials)
        # Curves and text with a surface appear a second time, as a mesh. Bare curves do not.
        if is_shown and kind == "CURVE" and self._needs.loose_edges and not len(obj.modifiers):
            return _Found(name, place, self._read_bare_curve(obj, name), (None,))
        if kind in _WITHOUT_SURFACE:
            self.without_surface.add(name)
        return _Found(name, place, None, (None,))

    def _read_bare_curve(self, obj: Any, name: str) -> int | None:
        try:
            data = obj.to_mesh()
            if data is None or len(data.polygons):
                return None
            self.meshes.append(read_mesh(data, name, _NO_SLOTS[1], self._needs))
            return len(self.meshes) - 1
        finally:
            obj.to_mesh_clear()

    def _read_slots(self, obj: Object, name: str) -> Slots:
        evaluated = tuple([slot.material for slot in obj.material_slots.values()])
        slots = self._slots.get(evaluated)
        if slots is None:
            indices = tuple(None if m is None else self._material(m, name) for m in evaluated)
            layers = (SlotLayers() if i is None else _layers(self.materials[i]) for i in indices)
            slots = self._slots[evaluated] = indices, tuple(layers)
        return slots

    def _material(self, evaluated: Any, object_name: str) -> int:
        original = evaluated.original
        index = self._material_indices.setdefault(original, len(self.materials))
        if index == len(self.materials):
            inputs = self._needs.material_inputs
            self.materials.append(
                read_material(original, object_name, inputs, self.images, self._report)
            )
        return index


def _layers(material: Material) -> SlotLayers:
    uv_map = next((texture.uv_map for texture in material.textures()), "")
    color = next((value.vertex_color for value in material.inputs() if value.vertex_color), "")
    return SlotLayers(uv_map, color)


def _arrange(
    objects: dict[Object, _Found], instances: dict[Object, list[_Found]], matrices: Any
) -> tuple[Node, ...]:
    """Each object under its nearest exported ancestor, and each instance under its instancer."""
    children: dict[Object | None, list[tuple[str, Object]]] = defaultdict(list)
    for obj, found in objects.items():
        parent = obj.parent
        while parent is not None and parent not in objects:
            parent = parent.parent
        children[parent].append((found.name, obj))
    for obj in instances.keys() - objects.keys():  # instancers that are hidden themselves
        children[None].append((obj.name, obj))

    finite = np.isfinite(matrices).all(axis=(1, 2)).tolist()
    nodes: list[Node] = []

    def add(found: _Found, parent: int | None) -> int:
        if not finite[found.place]:
            raise Error(
                "NOT_FINITE",
                f"{quoted(found.name)}: its transform is NaN or infinite; clear it, "
                "or check its parents, constraints and drivers",
            )
        nodes.append(Node(found.name, matrices[found.place], found.mesh, found.materials, parent))
        return len(nodes) - 1

    def last_first(parent: Object | None, index: int | None) -> list[tuple[Object, int | None]]:
        ordered = sorted(children[parent], key=lambda child: child[0])
        return [(obj, index) for _, obj in reversed(ordered)]

    pending = last_first(None, None)
    while pending:
        obj, parent_index = pending.pop()
        index = add(objects[obj], parent_index) if obj in objects else None
        for instance in instances.get(obj, ()):
            add(instance, index)
        if obj in children:
            pending += last_first(obj, index)
    return tuple(nodes)


def _warn_of_left_out(
    chosen: set[Object] | None, seen: set[Object], without_surface: set[str], report: Report
) -> None:
    wanted = bpy.context.view_layer.objects if chosen is None else chosen
    if len(wanted) != len(seen):
        hidden = sorted(o.name for o in wanted if o not in seen and o.type in _WITH_SURFACE)
        if hidden:
            report.warn("HIDDEN", f"Left out, being hidden: {listed(hidden)}", len(hidden))
    if without_surface:
        report.warn(
            "NO_SURFACE",
            f"Points, hair, volumes and strokes have no faces, and were left out of "
            f"{listed(sorted(without_surface))}; convert them to meshes",
            len(without_surface),
        )
