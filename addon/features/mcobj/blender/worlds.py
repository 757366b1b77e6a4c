"""Minecraft worlds as MCprep keeps them: the header's values on an empty above the objects."""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....blender.arrays import snapped
from ....core.arrays import F64
from ....core.report import Error, listed
from ....snapshot.axes import Z_UP_FROM_Y_UP, translation
from ..format.header import KEYS, Extras
from ..format.import_placement import ImportedWorld
from ..format.world import World, joined, whole_header

_EMPTY = "PARENTED_EMPTY"
_HAS_HEADER = "COMMONMCOBJ_HEADER"
_HAS_OLD_HEADER = "MCPREP_OBJ_HEADER"
_UPRIGHT = "MESHPORT_UPRIGHT"  # a Z-up file, imported without the quarter turn
_EXTRAS = ("MESHPORT_HEADER_LINES", "MESHPORT_LINES_AFTER_HEADER")


def find_world(chosen: set[Object] | None) -> World | None:
    """Returns the world that the visible, chosen meshes came from, if any. Refuses several."""
    members: dict[Object | str, list[Object]] = {}
    everything: list[Any] = bpy.context.view_layer.objects[:]
    for obj in everything:
        if (
            (obj.parent or _EMPTY in obj or _HAS_OLD_HEADER in obj)
            and obj.type == "MESH"
            and (key := _world_key(obj))
        ):
            members.setdefault(key, []).append(obj)

    worlds: list[World] = []
    for key, objects in members.items():
        if any((chosen is None or obj in chosen) and obj.visible_get() for obj in objects):
            world = _old_world(key, objects[0]) if isinstance(key, str) else _world(key, objects)
            _add_or_join(worlds, world)
    if len(worlds) > 1:
        raise Error(
            "SEVERAL_WORLDS",
            f"The objects come from {len(worlds)} imported worlds, and a file has one header: "
            f"{listed(sorted(world.label for world in worlds))}; "
            "export each by itself, with selected_only or collection",
        )
    return worlds[0] if worlds else None


def imported_worlds() -> list[ImportedWorld]:
    """Returns the scene's worlds that have a whole header and still have objects."""
    children = {obj.parent: obj for obj in bpy.context.scene.objects if obj.get(_HAS_HEADER)}
    return [
        ImportedWorld(header, _motion(empty, child))
        for empty, child in children.items()
        if empty and (header := whole_header(World(empty.name, _stored(empty))))
    ]


def mark_import(objects: list[Object], world: ImportedWorld, collection: Collection) -> None:
    """Parents the objects to a new header empty, which stands in the middle of the bounds.

    The empty gives them the world's motion, and does not move them otherwise.
    """
    header = world.header
    empty: Any = mark_world(objects, header.values(), collection)
    if header.z_up:
        empty[_UPRIGHT] = True
    for key, lines in zip(_EXTRAS, header.extras, strict=True):
        if lines:
            empty[key] = "\n".join(lines).replace("\0", " ")
    middle = np.add(header.export_bounds_min, header.export_bounds_max, dtype=np.float64) / 2
    location = Z_UP_FROM_Y_UP[:3, :3] @ (middle + header.export_offset)
    empty.matrix_basis = Matrix((world.motion @ translation(location)).tolist())
    # Invert the matrix as Blender stored it, in float32, so that its rounding cancels too.
    rounded = snapped(empty.matrix_basis)
    inverse = np.eye(4)
    inverse[:3, 3] = np.linalg.pinv(rounded[:3, :3]) @ (world.motion[:3, 3] - rounded[:3, 3])
    parent_inverse = Matrix(inverse.tolist())
    for obj in objects:
        obj.matrix_parent_inverse = parent_inverse


def mark_world(
    objects: Iterable[Object], values: Mapping[str, object], collection: Collection | None = None
) -> Object:
    """Stores a header for freshly imported objects, so that MCprep would recognise them too."""
    empty = bpy.data.objects.new(f"{values['world_name']}_mcprep_empty", None)
    (collection or bpy.context.scene.collection).objects.link(empty)
    empty.hide_viewport = True
    for key, value in values.items():
        empty[key] = value
    for obj in objects:
        obj[_HAS_HEADER] = True
        obj[_EMPTY] = obj.parent = empty
    return empty


def _add_or_join(worlds: list[World], world: World) -> None:
    for index, other in enumerate(worlds):
        if both := joined(other, world):
            worlds[index] = both
            return
    worlds.append(world)


def _world_key(obj: Object) -> Object | str | None:
    """Returns the empty that holds the object's header, or a label if its file had no header."""
    ancestor = obj.get(_EMPTY)
    if not (isinstance(ancestor, Object) and _holds_header(ancestor)):
        ancestor = obj.parent
    while ancestor is not None and not _holds_header(ancestor):
        ancestor = ancestor.parent
    if ancestor is None and obj.get(_HAS_OLD_HEADER):
        return f"a {obj.get('MCPREP_OBJ_EXPORTER')} world with {obj.get('MCPREP_OBJ_FILE_TYPE')}"
    return ancestor


def _holds_header(obj: Any) -> bool:
    return "export_bounds_min" in obj and "exporter" in obj


def _old_world(label: str, obj: Object) -> World:
    exporter = str(obj.get("MCPREP_OBJ_EXPORTER", "")).removesuffix("-c")
    stored = {"exporter": exporter, "texture_type": obj.get("MCPREP_OBJ_FILE_TYPE")}
    return World(label, {key: value for key, value in stored.items() if value})


def _stored(empty: Any) -> dict[str, object]:
    values = {key: empty[key] for key in KEYS if key in empty}
    return {k: tuple(v.to_list()) if hasattr(v, "to_list") else v for k, v in values.items()}


def _world(empty: Object, objects: list[Object]) -> World:
    stored = _stored(empty)
    imported = [obj for obj in objects if obj.get(_HAS_HEADER)] or objects
    extras = Extras(*(tuple(str(empty.get(key, "")).splitlines()) for key in _EXTRAS))
    label = f"{stored.get('world_name')} ({empty.name})"
    return World(label, stored, _placements(empty, imported), extras)


def _motion(empty: Object, child: Object) -> F64:
    """Returns the matrix by which the whole world was moved through its empty."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return snapped(empty.evaluated_get(depsgraph).matrix_world @ child.matrix_parent_inverse)


def _placements(empty: Object, objects: list[Object]) -> tuple[F64, ...]:
    """Returns the possible matrices from the file's coordinates to the scene, the likeliest first.

    An import leaves the file's coordinates in the meshes, and a quarter turn in the objects.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    child = next((obj for obj in objects if obj.parent == empty), None)
    motion = _motion(empty, child) if child else np.eye(4)
    by_parent = motion if empty.get(_UPRIGHT) else motion @ Z_UP_FROM_Y_UP

    shown = [obj.evaluated_get(depsgraph).matrix_world for obj in objects if obj.visible_get()]
    if any(matrix != shown[0] for matrix in shown):
        return (by_parent,)
    shared = snapped(shown[0]) if shown else by_parent
    return (shared,) if np.allclose(shared, by_parent, rtol=0, atol=1e-5) else (shared, by_parent)
