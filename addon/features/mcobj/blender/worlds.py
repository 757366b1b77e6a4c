"""Minecraft worlds as MCprep keeps them: the header's values on an empty above the objects."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....blender.arrays import snapped
from ....core.arrays import F64
from ....core.home_folders import without_home_folders
from ....core.report import Error, listed
from ....snapshot.axes import Z_UP_FROM_Y_UP, translation
from ..format.header import KEYS, Extras
from ..format.import_placement import ImportedWorld
from ..format.world import BLOCK_TYPE, World, joined, whole_header
from .placed_objects import object_sets, world_matrix

COPY_NUMBER = r"\.\d{3,}$"  # what Blender adds to a name that is taken

EMPTY = "PARENTED_EMPTY"
_HAS_HEADER = "COMMONMCOBJ_HEADER"
_HAS_OLD_HEADER = "MCPREP_OBJ_HEADER"
_UPRIGHT = "MESHPORT_UPRIGHT"  # a Z-up file, imported without the quarter turn
_BACKUP = "MESHPORT_HEADER"  # on each object, as JSON, in case the empty is deleted
_EXTRAS = ("MESHPORT_HEADER_LINES", "MESHPORT_LINES_AFTER_HEADER")


def find_world(chosen: set[Object] | None) -> World | None:
    """Returns the world that the visible, chosen meshes came from, if any. Refuses several."""

    def is_wanted(obj: Object) -> bool:
        return (chosen is None or obj in chosen) and obj.visible_get()

    found = [world for world, _ in scene_worlds(is_wanted)]
    worlds: list[World] = []
    for world in [world for world in found if not world.is_lost] or found[:1]:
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
    return [
        ImportedWorld(header, world.motion)
        for world, _ in scene_worlds()
        if (header := whole_header(world))
    ]


def scene_worlds(
    is_wanted: Callable[[Object], bool] = lambda _: True,
) -> Iterator[tuple[World, list[Object]]]:
    """Yields each imported file that has a wanted mesh, with all the meshes that came from it.

    Those in collection instances come last.
    """
    for each in object_sets(is_wanted):
        members: dict[Object | str, list[Object]] = {}
        for obj in each.objects:
            if (
                (obj.parent or _HAS_HEADER in obj or EMPTY in obj or _HAS_OLD_HEADER in obj)
                and obj.type == "MESH"
                and (key := _world_key(obj))
            ):
                members.setdefault(key, []).append(obj)
        for key, objects in members.items():
            if any(map(each.is_wanted, objects)):
                imported = [obj for obj in objects if obj.get(_HAS_HEADER)] or objects
                yield _world(key, imported, each.matrix), imported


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
            empty[key] = objects[0][key] = "\n".join(lines).replace("\0", " ")
    path = without_home_folders(header.world_path)
    backup = json.dumps(header.values() | {"world_path": path, _UPRIGHT: header.z_up})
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
        obj[_BACKUP] = backup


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
        obj[EMPTY] = obj.parent = empty
    return empty


def _add_or_join(worlds: list[World], world: World) -> None:
    for index, other in enumerate(worlds):
        if both := joined(other, world):
            worlds[index] = both
            return
    worlds.append(world)


def _world_key(obj: Object) -> Object | str | None:
    """Returns the empty that holds the object's header, or else a text that stands for it."""
    ancestor = obj.get(EMPTY)
    if not (isinstance(ancestor, Object) and _holds_header(ancestor)):
        ancestor = obj.parent
    while ancestor is not None and not _holds_header(ancestor):
        ancestor = ancestor.parent
    if ancestor is None and obj.get(_HAS_OLD_HEADER):
        return f"a {obj.get('MCPREP_OBJ_EXPORTER')} world with {obj.get('MCPREP_OBJ_FILE_TYPE')}"
    if ancestor is None and obj.get(_HAS_HEADER):
        return str(obj.get(_BACKUP) or "a world whose empty was deleted")
    return ancestor


def _holds_header(obj: Any) -> bool:
    return "export_bounds_min" in obj and "exporter" in obj


def _old_world(label: str, obj: Object) -> World:
    exporter = str(obj.get("MCPREP_OBJ_EXPORTER", "")).removesuffix("-c")
    stored = {"exporter": exporter, "texture_type": obj.get("MCPREP_OBJ_FILE_TYPE")}
    return World(label, {key: value for key, value in stored.items() if value})


def _stored(holder: Any) -> dict[str, object]:
    values = {key: holder[key] for key in KEYS if key in holder}
    lists = {k: v.to_list() if hasattr(v, "to_list") else v for k, v in values.items()}
    return {k: tuple(v) if isinstance(v, list) else v for k, v in lists.items()}


def _world(key: Object | str, objects: list[Object], instance: Matrix) -> World:
    """Reads a world from its empty, or from its objects if `key` is a text."""
    holder: Any = key
    if isinstance(key, str):
        if objects[0].get(_HAS_OLD_HEADER):
            return _old_world(key, objects[0])
        holder = _backup(key, objects)
        if not holder:
            return World(objects[0].name, {}, is_lost=True)
    empty = None if isinstance(key, str) else key
    stored = _stored(holder)
    extras = Extras(*(tuple(str(holder.get(name, "")).splitlines()) for name in _EXTRAS))
    motion = _motion(empty, objects, instance)
    by_parent = motion if holder.get(_UPRIGHT) else motion @ Z_UP_FROM_Y_UP
    return World(
        f"{stored.get('world_name')} ({(empty or objects[0]).name})",
        stored,
        placements=_placements(by_parent, objects, instance),
        extras=extras,
        motion=motion,
        block_types={obj.name: _block_type(obj, stored) for obj in objects},
    )


def _backup(text: str, objects: list[Any]) -> dict[str, object]:
    """Returns the properties that the deleted empty had, or none if the objects do not know."""
    with suppress(ValueError, TypeError):
        extras = {key: obj[key] for obj in objects for key in _EXTRAS if key in obj}
        return {**json.loads(text), **extras}
    return {}


def _block_type(obj: Any, stored: Mapping[str, object]) -> str | None:
    """Returns the block type that the whole object is, or None if each material is one."""
    if BLOCK_TYPE in obj:
        return str(obj[BLOCK_TYPE])
    material = obj.material_slots[0].material if obj.material_slots else None
    if stored.get("exporter") != "mineways" or _BACKUP in obj or not material:
        return None
    # MCprep renames an object after its first material, and leaves the group's name on the mesh.
    own, first, group = (re.sub(COPY_NUMBER, "", data.name) for data in (obj, material, obj.data))
    return group if own == first != group else None


def _motion(empty: Object | None, objects: list[Object], instance: Matrix) -> F64:
    """Returns the matrix by which the whole world was moved, through its empty or an instance."""
    child = next((obj for obj in objects if obj.parent == empty), None)
    if empty is None or child is None:
        return snapped(instance)
    matrix = world_matrix(empty, bpy.context.evaluated_depsgraph_get())
    return snapped(instance @ (matrix @ child.matrix_parent_inverse))


def _placements(by_parent: F64, objects: list[Object], instance: Matrix) -> tuple[F64, ...]:
    """Returns the possible matrices from the file's coordinates to the scene, the likeliest first.

    An import leaves the file's coordinates in the meshes, and a quarter turn in the objects.
    Hidden objects count too: the world has moved only if they moved along.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    matrices = np.array([world_matrix(obj, depsgraph) for obj in objects])
    if not np.allclose(matrices, matrices[0], rtol=1e-6, atol=1e-5):
        return (by_parent,)
    shared = snapped(instance @ world_matrix(objects[0], depsgraph))
    return (shared,) if np.allclose(shared, by_parent, rtol=0, atol=1e-5) else (shared, by_parent)
