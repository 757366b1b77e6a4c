"""Copies what gives or blocks light into a baking scene, and hashes it for the cache.

Cycles would evaluate the user's own objects with their render settings. Their surfaces would then
differ from the exported ones, and shade those.
"""

import hashlib
import warnings
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.record import file_hash
from ...core.report import Report
from .. import arrays
from ..capture.images import ImageLibrary

_OF_OBJECTS = (
    *("visible_diffuse", "visible_glossy", "visible_transmission", "visible_shadow"),
    *("color", "pass_index"),
)
_OF_CYCLES = (
    *("max_bounces", "diffuse_bounces", "glossy_bounces", "transmission_bounces"),
    *("transparent_max_bounces", "sample_clamp_direct", "sample_clamp_indirect"),
    *("caustics_reflective", "caustics_refractive", "blur_glossy"),
)
_WITHOUT_EFFECT = frozenset(
    {
        *bpy.types.ID.bl_rna.properties.keys(),
        *("location", "location_absolute", "width", "height", "select", "active", "hide"),
        *("animation_data", "texture_paint_images", "texture_paint_slots", "interface"),
    }
)


def add_surroundings(scene: Any, made: list[Any]) -> bytes:
    """Fills `scene` with the visible meshes, the lamps and the world. Returns a hash of them.

    What it makes is added to `made`, for the caller to remove.
    """
    own: Any = bpy.context.scene
    digest = _Digest()
    copies: dict[object, Any] = {}
    found = []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        obj: Any = item.object
        if not item.show_self or obj.type not in ("MESH", "LIGHT"):
            continue
        materials = tuple(slot.material and slot.material.original for slot in obj.material_slots)
        key = obj.data.as_pointer(), materials
        if key not in copies:
            copies[key] = (
                _copy_mesh(obj, materials, made) if obj.type == "MESH" else obj.data.original
            )
        settings = {name: _plain(getattr(obj, name)) for name in _OF_OBJECTS}
        found.append((copies[key], item.matrix_world.copy(), settings))
    # A parent's inverse keeps shear, which an object's own transform would lose.
    made.append(parent := bpy.data.objects.new("Meshport", None))
    for data, matrix, settings in found:
        made.append(copy := bpy.data.objects.new("Meshport", data))
        copy.parent, copy.matrix_parent_inverse = parent, matrix
        for name, value in settings.items():
            setattr(copy, name, value)
        scene.collection.objects.link(copy)
        digest.add(data, _plain(matrix), repr(settings))
    scene.world = own.world
    for name in _OF_CYCLES:
        setattr(scene.cycles, name, getattr(own.cycles, name))
    digest.add(own.world, *(getattr(own.cycles, name) for name in _OF_CYCLES))
    return digest.hash.digest()


def _copy_mesh(obj: Any, materials: tuple[Any, ...], made: list[Any]) -> bpy.types.Mesh:
    made.append(data := bpy.data.meshes.new_from_object(obj))
    for slot, material in enumerate(materials[: len(data.materials)]):
        data.materials[slot] = material
    return data


def _plain(value: Any) -> Any:
    """Returns Blender's arrays as lists, and its sets in order."""
    if isinstance(value, set):
        return sorted(value)
    return value if isinstance(value, str | int | float | None) else np.array(value).tolist()


class _Digest:
    """A hash of Blender's data, with all that it refers to."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._seen: dict[tuple[type, int], int] = {}
        self._images = ImageLibrary(Report())

    def add(self, *values: Any) -> None:
        for value in values:
            if not isinstance(value, bpy.types.bpy_struct):
                self.hash.update(ascii(_plain(value)).encode() + b",")
            elif (key := (type(value), value.as_pointer())) in self._seen:
                self.add(self._seen[key])
            else:
                self._seen[key] = len(self._seen)
                self._add_struct(value)

    def _add_struct(self, data: Any) -> None:
        self.add(data.bl_rna.identifier)
        if isinstance(data, bpy.types.Mesh):
            self._add_mesh(data)
        elif isinstance(data, bpy.types.Image):
            index = self._images.index(data, "")
            self.add(None if index is None else self._images.digest(index))
        elif isinstance(data, bpy.types.Object):
            self.add(data.matrix_world)
        elif isinstance(data, bpy.types.Text):
            self.add(data.as_string())
        else:
            self._add_properties(data)

    def _add_properties(self, data: Any) -> None:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            for each in data.bl_rna.properties:
                name = each.identifier
                if name in _WITHOUT_EFFECT:
                    continue
                if each.type == "COLLECTION":
                    self.add(*getattr(data, name))
                elif name == "filepath":  # of an IES profile
                    self.add(file_hash(Path(bpy.path.abspath(data.filepath))))
                elif each.type == "POINTER" or not each.is_readonly:
                    self.add(getattr(data, name))

    def _add_mesh(self, data: Any) -> None:
        self.add(*data.materials, *(layer.active_render for layer in data.uv_layers))
        self.hash.update(arrays.floats(data.corner_normals, "vector", 3 * len(data.loops)).data)
        self.hash.update(arrays.triangle_corners(data).data)
        for name, attribute in sorted(data.attributes.items()):
            if (name.startswith(".") and name != ".corner_vert") or not len(attribute.data):
                continue
            fields = attribute.data[0].bl_rna.properties
            field = next(fields[each] for each in ("vector", "color", "value") if each in fields)
            if field.type != "STRING":
                kind = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}[field.type]
                values = np.empty(len(attribute.data) * max(field.array_length, 1), kind)
                attribute.data.foreach_get(field.identifier, values)
                self.add(name, attribute.domain)
                self.hash.update(values.data)
