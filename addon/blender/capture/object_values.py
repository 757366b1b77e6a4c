"""The values that a shader reads from its object: Object Info, and properties as attributes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy

from ...core.arrays import Vec3
from .materials.expression import ZERO, Operation, number

_MASK = 0xFFFFFFFF


class ObjectValues:
    """Reads the values of one capture's objects."""

    def __init__(self) -> None:
        # The last instancer, its geometry, and the points that stand for its instances. Blender
        # makes those anew for each request, and they live only as long as the geometry.
        self._instances: tuple[Any, Any, Any] = None, None, None

    def read(self, operation: Operation, item: Any, material: bpy.types.Material) -> Vec3:
        """Returns what Cycles gives the operation for this item of `depsgraph.object_instances`."""
        obj, output = item.object, operation.output
        if operation.kind == "Attribute":
            owner, name = operation.settings["attribute_type"], operation.settings["attribute_name"]
            found = [value for each in _holders(owner, item) for value in _property(each, name)]
            if owner == "INSTANCER" and item.parent:
                found[:0] = self._instance_attribute(item, name)
            x, y, z, alpha = found[0] if found else (*ZERO, 0.0)
            return number(alpha) if output == "Alpha" else (x, y, z)
        if output in ("Location", "Color"):
            x, y, z = item.matrix_world.translation if output == "Location" else obj.color[:3]
            return x, y, z
        if output == "Random":
            own = item.random_id & _MASK if item.parent else _hash_of_name(obj.name)
            return number(own / _MASK)
        numbers = {"Alpha": obj.color[3], "Object Index": obj.pass_index}
        return number(float(numbers.get(output, material.pass_index)))

    def _instance_attribute(self, item: Any, name: str) -> Iterator[tuple[float, ...]]:
        """Yields what Geometry Nodes stored on the outermost instance. That needs Blender 4.5."""
        instancer = item.parent
        if not hasattr(instancer, "evaluated_geometry"):
            return
        if instancer != self._instances[0]:
            geometry = instancer.evaluated_geometry()
            self._instances = instancer, geometry, geometry.instances_pointcloud()
        points = self._instances[2]
        attribute = points and points.attributes.get(name)
        place = [step for step in item.persistent_id if step != 2**31 - 1][-1]
        if attribute and place < len(attribute.data):
            entry = attribute.data[place]
            yield _rgba(
                next(getattr(entry, f) for f in ("value", "vector", "color") if hasattr(entry, f))
            )


def _holders(owner: str, item: Any) -> list[Any]:
    """Returns what may have the property, in the order in which Blender asks."""
    if owner == "VIEW_LAYER":
        return [bpy.context.view_layer, bpy.context.scene, bpy.context.scene.world]
    holders = [item.object, item.object.data]
    if owner == "INSTANCER" and item.parent:
        return [item.particle_system and item.particle_system.settings, item.parent, *holders]
    return holders


def _property(holder: Any, name: str) -> Iterator[tuple[float, ...]]:
    """Yields a custom property, and then a built-in one, as RGBA if they are numbers."""
    for path in (f'["{bpy.utils.escape_identifier(name)}"]', name) if holder else ():
        with suppress(ValueError, TypeError):
            yield _rgba(holder.path_resolve(path))


def _rgba(value: Any) -> tuple[float, ...]:
    if isinstance(value, int | float):
        return *number(float(value)), 1.0
    numbers = [float(part) for part in value][:4]
    return *numbers, *(0.0, 0.0, 0.0, 1.0)[len(numbers) :]


def _hash_of_name(name: str) -> int:
    """Returns Cycles' random number for an object: Jenkins' lookup3 mix of a hash of its name."""
    text = 0
    for byte in memoryview(name.encode()).cast("b"):
        text = (text * 37 + byte) & _MASK
    start = 0xDEADBEEF + 21
    a, b, c = (start + text) & _MASK, start, start
    for turn in 14, 11, 25, 16, 4, 14, 24:
        c = ((c ^ b) - (b << turn | b >> 32 - turn)) & _MASK
        a, b, c = b, c, a
    return b
