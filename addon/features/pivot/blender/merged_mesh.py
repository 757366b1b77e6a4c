"""What a pivot bake does to the scene: the merged object, or the lookup map on each part."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....blender.build.objects import build_mesh
from ....core.arrays import F64, Vec3
from ....core.report import Error, Report
from ....snapshot import Material, Mesh
from ..format import seams
from ..format.bake import UV_MAP
from ..format.merge import MAX_LAYERS, filler_names
from ..format.parts import Parts
from ..options import ORDER_KEY
from .artist_edits import note_as_baked, replace_mesh

_MERGED = "meshport_pivot_bake"  # on a merged object: which bake made it
_ORIGIN = "_meshport_origin"  # on a merged object: where that bake had its origin


def is_merged(obj: Any) -> bool:
    return _MERGED in obj and obj.type == "MESH"


def merged_objects() -> set[Object]:
    everything: list[Any] = bpy.data.objects[:]
    return {obj for obj in everything if _MERGED in obj}


def cursor_location() -> Vec3:
    location = bpy.context.scene.cursor.location
    return location.x, location.y, location.z


def local_objects() -> dict[str, Any]:
    return {obj.name: obj for obj in bpy.context.view_layer.objects[:] if not obj.library}


def part_objects(parts: Parts, own: Mapping[str, Any]) -> list[Any]:
    """Returns each part's object, or None for an instance or an object from a library."""
    return [None if node.instance else own.get(node.name) for node in parts.nodes]


def store_orders(parts: Parts, orders: Sequence[int]) -> int:
    """Stores each part's order on its object. Returns how many objects could be changed."""
    objects = part_objects(parts, local_objects())
    stored = [pair for pair in zip(objects, orders, strict=True) if pair[0]]
    for obj, order in stored:
        obj[ORDER_KEY] = order
    return len(stored)


def earlier_bakes() -> dict[str, Any]:
    """Returns the scene's merged objects that a bake may renew, by the bake that made them."""
    everything: list[Any] = bpy.context.scene.objects[:]
    return {str(o[_MERGED]): o for o in reversed(everything) if is_merged(o) and not o.library}


def keep_merged(
    mesh: Mesh,
    materials: Sequence[Material | None],
    bake: str,
    obj: Any,
    origin: F64,
    report: Report,
) -> Any:
    """Adds the merged object at `origin`, or renews `obj`, which this bake made before."""
    data = merged_data(mesh, [artists_material(each) for each in materials])
    note_as_baked(data)
    if obj is None:
        obj = bpy.data.objects.new(mesh.name, data)
        obj[_MERGED] = bake
        bpy.context.scene.collection.objects.link(obj)
    else:
        replace_mesh(obj, data, report)
    # The artist may have moved it since.
    obj.location = np.add(obj.location, origin) - obj.get(_ORIGIN, (0, 0, 0))
    obj[_ORIGIN] = origin.tolist()
    return obj


def artists_material(material: Material | None) -> Any:
    """Returns the Blender material that this one was read from."""
    library: Any = bpy.data.materials
    return material and library[material.blender_name, material.library or None]


def merged_data(mesh: Mesh, materials: Sequence[Any]) -> Any:
    return build_mesh(mesh, materials if any(materials) else [])


def check_in_place(parts: Parts, own: Mapping[str, Any], uv_layer: int) -> list[Any]:
    """Checks that every part can take the lookup map at `uv_layer`. Returns their objects."""
    objects = part_objects(parts, own)
    cure = "or bake without in_place, to a merged mesh"

    def refuse(code: str, flags: list[bool], fault: str, own_cure: str) -> None:
        if any(flags):
            raise Error(code, f"{fault}: {parts.named(flags)}; {own_cure}, {cure}")

    refuse(
        "SHARED_MESH",
        [
            obj is None or obj.type != "MESH" or bool(obj.data.library or obj.data.override_library)
            for obj in objects
        ],
        "Instances, curves and linked data cannot hold a UV map of their own",
        "make them real, local meshes",
    )
    refuse(
        "SHARED_MESH",
        [obj.data.users - obj.data.use_fake_user > 1 for obj in objects],
        "These share their meshes, and so would share a texel",
        "use Object > Relations > Make Single User",
    )
    refuse(
        "SHARED_MESH",
        [obj.data.is_editmode for obj in objects],
        "These are still in edit mode",
        "leave it",
    )
    places = [(obj.data.uv_layers.find(UV_MAP), len(obj.data.uv_layers)) for obj in objects]
    refuse(
        "NO_UV_SLOT",
        [place < 0 and count >= MAX_LAYERS for place, count in places],
        f"These have all {MAX_LAYERS} UV maps already",
        "remove one",
    )
    refuse(
        "NO_UV_SLOT",
        [place != uv_layer if place >= 0 else count > uv_layer for place, count in places],
        f"These have another UV map at place {uv_layer}, or {UV_MAP} elsewhere",
        "choose another uv_layer",
    )
    return objects


def add_lookup_maps(objects: list[Any], parts: Parts, uv_layer: int) -> None:
    for obj, uv, corners in zip(objects, parts.lookup_uvs(), seams.lookup_uvs(parts), strict=True):
        layers = obj.data.uv_layers
        if UV_MAP not in layers:
            for name in (*filler_names(layers.keys(), uv_layer - len(layers)), UV_MAP):
                layers.new(name=name, do_init=False)
        count = len(obj.data.loops)  # which a modifier may have changed
        uvs = corners.ravel() if len(corners) == count else np.tile(uv, count)
        layers[UV_MAP].uv.foreach_set("vector", uvs)
        obj.data.update_tag()
