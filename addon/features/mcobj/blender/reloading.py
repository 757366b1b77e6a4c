"""Moves freshly imported meshes into the objects of an earlier import.

The objects stay, and with them all that the artist gave them. `Reload` first changes only the new
data, so that a failure costs nothing. `finish` then swaps it in, in one go.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....blender.build.removal import remove_unused
from ....core.arrays import F64
from ....core.report import Report, listed
from ....snapshot.axes import Z_UP_FROM_Y_UP
from .sources import Earlier, Source, base_name, read_source, sample_vertices, write_source
from .worlds import EMPTY


class _Slot(NamedTuple):
    of_mesh: Any
    of_object: Any  # None unless the slot is linked to the object


class Reload:
    def __init__(self, earlier: Earlier, new: Sequence[Any], report: Report) -> None:
        self._earlier = earlier
        self._empty: Any = earlier.empty
        self._report = report
        self._sources: dict[Any, Source] = {obj: s for obj in new if (s := read_source(obj))}
        old = {_key(obj, source): obj for obj, source in earlier.sources.items()}
        self._old: dict[Any, Any] = {
            obj: old.pop(_key(obj, source), None) for obj, source in self._sources.items()
        }
        self._vanished: list[Any] = list(old.values())

        header = earlier.header
        is_turned = header is not None and not header.z_up
        applied = {obj: _applied(obj, s, is_turned) for obj, s in earlier.sources.items()}
        self._model = _most_usual(applied)
        for obj, old_obj in self._old.items():
            matrix = applied[old_obj or self._model]
            if not np.array_equal(matrix, np.eye(4)):
                obj.data.transform(Matrix(matrix.tolist()))
        self._slots = self._choose_materials()

    def finish(self) -> list[Object]:
        """Puts the new meshes in place of the old. Returns the objects that hold them."""
        new_empty = next(iter(self._old)).get(EMPTY)
        sharers: dict[Any, list[Any]] = {}
        for obj in bpy.data.objects:
            if not obj.library:
                sharers.setdefault(obj.data, []).append(obj)
        old_objects: list[Any] = list(self._earlier.sources)
        old_data = {obj.data for obj in old_objects}
        materials = {slot.material for obj in old_objects for slot in obj.material_slots}
        self._warn_of_lost_data(old_objects)
        self._update_empty(new_empty)

        names, objects = {}, []
        for new, old in self._old.items():
            if old:
                names[new.data] = old.data.name
                self._swap(new, old, sharers[old.data])
            else:
                self._adopt(new)
                names[new] = names[new.data] = self._sources[new].part
            objects.append(old or new)
        vanished = {obj: obj.data.name for obj in self._vanished}
        spare = {new for new, old in self._old.items() if old} | {*self._unwanted()}
        if new_empty and new_empty != self._empty:
            spare.add(new_empty)
        names |= {obj.data: name for obj, name in vanished.items() if obj not in spare}
        bpy.data.batch_remove(list(spare))
        remove_unused(old_data)
        for data, name in names.items():
            data.name = name
        for obj, source in zip(objects, self._sources.values(), strict=True):
            write_source(obj, replace(source, object_name=obj.name))
        for material in materials:
            if material and not material.users:  # or Blender would not save it
                material.use_fake_user = True
        return objects

    def _choose_materials(self) -> dict[Any, list[_Slot | None]]:
        """Gives each new slot what the artist has for that block, on its object or elsewhere."""
        new_names = {old: self._sources[new].materials or [] for new, old in self._old.items()}
        own = {
            obj: _slots_by_name(obj, source, new_names.get(obj, []))
            for obj, source in self._earlier.sources.items()
        }
        votes = Counter(pair for slots in own.values() for pair in slots.items())
        anywhere = dict(pair for pair, _ in reversed(votes.most_common()))
        was, now = self._earlier.header, next(iter(self._sources.values())).header
        if was and now and was.texture_type != now["texture_type"]:  # the UVs fit other images
            return {new: [] for new in self._old}
        chosen = {}
        for new, old in self._old.items():
            names = (self._sources[new].materials or [])[: len(new.data.materials) or None]
            chosen[new] = [own.get(old, {}).get(name) or anywhere.get(name) for name in names]
            for index, slot in enumerate(chosen[new]):
                if slot and index >= len(new.data.materials):
                    new.data.materials.append(slot.of_mesh)
                elif slot and new.data.materials[index] != slot.of_mesh:  # it visits every object
                    new.data.materials[index] = slot.of_mesh
        return chosen

    def _update_empty(self, new_empty: Any) -> None:
        """Updates the stored header. A plain model that has become a world takes the new empty."""
        if new_empty and self._empty:
            for key, value in new_empty.items():
                self._empty[key] = value
        elif new_empty and self._earlier.header is None:
            self._empty = new_empty
            _move_to(new_empty, self._model.users_collection)
            inverse = next(iter(self._old)).matrix_parent_inverse.copy()
            for obj in self._earlier.sources:
                if not obj.parent:
                    obj.parent, obj.matrix_parent_inverse = new_empty, inverse

    def _swap(self, new: Any, old: Any, sharers: Iterable[Any]) -> None:
        groups = [group.name for group in old.vertex_groups]
        for obj in sharers:
            obj.data = new.data
        for name in groups:  # modifiers refer to them
            old.vertex_groups.new(name=name)
        for key, value in new.items():
            if key != EMPTY:
                old[key] = value
        if self._empty:
            old[EMPTY] = self._empty
        for slot in old.material_slots:
            slot.link = "DATA"
        _link_slots(old, self._slots[new])

    def _adopt(self, new: Any) -> None:
        """Places a part that the file did not have before as most of the others are placed."""
        model = self._model
        new.parent, new.parent_type, new.parent_bone = (
            model.parent,
            model.parent_type,
            model.parent_bone,
        )
        new.matrix_parent_inverse = model.matrix_parent_inverse
        new.matrix_basis = model.matrix_basis
        if self._empty:
            new[EMPTY] = self._empty
        else:
            new.pop(EMPTY, None)
        _move_to(new, (self._empty or model).users_collection)
        _link_slots(new, self._slots[new])

    def _unwanted(self) -> list[Any]:
        """Returns the objects whose part is gone. Those that the artist built on are emptied."""
        unwanted = []
        data: Any = bpy.data
        users = data.user_map(subset=self._vanished) if self._vanished else {}
        for obj in self._vanished:
            is_used = any(user.id_type not in ("COLLECTION", "SCENE") for user in users[obj])
            if not (is_used or obj.modifiers or obj.constraints or obj.animation_data):
                unwanted.append(obj)
                continue
            source = self._earlier.sources[obj]
            obj.data = obj.data.copy()
            if obj.type == "MESH":
                obj.data.clear_geometry()
            else:
                obj.data.splines.clear()
            fresh = next(iter(self._sources.values()))
            shared = {key: getattr(fresh, key) for key in ("group", "path", "options", "header")}
            write_source(obj, replace(source, **shared))
        return unwanted

    def _warn_of_lost_data(self, objects: Iterable[Any]) -> None:
        if names := [obj.name for obj in objects if obj.vertex_groups or obj.data.shape_keys]:
            self._report.warn(
                "WEIGHTS_RESET",
                f"The weights and shape keys of {listed(names)} went with the old vertices; "
                "make them again, or undo the reload",
                len(names),
            )


def _key(obj: Object, source: Source) -> tuple[str, str, int]:
    return obj.type, source.part, source.repeat


def _move_to(obj: Any, collections: Sequence[Any]) -> None:
    for collection in obj.users_collection:
        collection.objects.unlink(obj)
    editable = [each for each in collections if not (each.library or each.override_library)]
    for collection in editable or [bpy.context.scene.collection]:
        collection.objects.link(obj)


def _link_slots(obj: Any, chosen: Sequence[_Slot | None]) -> None:
    for slot, choice in zip(obj.material_slots, chosen, strict=False):
        if choice and choice.of_object:
            slot.link = "OBJECT"
            slot.material = choice.of_object


def _slots_by_name(obj: Any, source: Source, new_names: Sequence[str]) -> dict[str, _Slot]:
    """Returns what the object has for each of the file's materials, be it renamed or replaced."""
    slots = [
        _Slot(material, slot.material if slot.link == "OBJECT" else None)
        for material, slot in zip(obj.data.materials, obj.material_slots, strict=False)
    ]
    names = new_names if source.materials is None else source.materials
    found, others = {}, []
    for slot in slots:
        name = slot.of_mesh.name if slot.of_mesh else ""
        name = name if name in names else base_name(name)
        # Without a record, one of several imported materials may be of a block that is gone.
        is_imported = slot.of_mesh and "meshport_source" in slot.of_mesh
        is_gone = source.materials is None and is_imported and len(slots) > 1
        if (name in names or is_gone) and name not in found:
            found[name] = slot
        else:
            others.append(slot)
    missing = [name for name in names if name not in found]
    is_plain = len(others) == len(missing) or (source.materials and len(slots) >= len(names))
    return found | (dict(zip(missing, others, strict=False)) if is_plain else {})


def _most_usual(applied: dict[Any, F64]) -> Any:
    """Returns an object that is placed as most are."""

    def placement(obj: Any) -> tuple[Any, bytes]:
        matrix = np.array(obj.matrix_parent_inverse @ obj.matrix_basis) @ applied[obj]
        return obj.parent, (np.round(matrix, 3) + 0.0).tobytes()

    placements = {obj: placement(obj) for obj in applied}
    counts = Counter(placements.values())
    return max(placements, key=lambda obj: counts[placements[obj]])


def _applied(obj: Any, source: Source, is_turned: bool) -> F64:
    """Returns the matrix that Apply Transform or Set Origin has put into the object's mesh."""
    count, samples = sample_vertices(obj)
    if count and count == source.vertex_count:
        then, now = np.array(source.samples), np.array(samples)
        if (then == now).all(axis=1).mean() > 0.5:
            return np.eye(4)
        if (matrix := _fit(then, now)) is not None:
            return matrix
    # The vertices tell nothing. But a world that lost its quarter turn has had it applied.
    is_upright = np.allclose(obj.matrix_basis.to_3x3().normalized(), np.eye(3), atol=1e-5)
    return Z_UP_FROM_Y_UP.copy() if is_turned and is_upright else np.eye(4)


def _fit(then: F64, now: F64) -> F64 | None:
    """Returns the affine map between the points, or None if no single one fits them all."""
    before, after = then - then.mean(axis=0), now - now.mean(axis=0)
    _, spreads, axes = np.linalg.svd(before)
    rank = int((spreads > 1e-3 * spreads[0]).sum())
    if rank < 2:
        return None
    images = np.linalg.lstsq(before @ axes[:rank].T, after, rcond=None)[0]
    if rank == 2:  # a flat part: its normal turns with it, and is scaled evenly
        axes[2] = np.cross(axes[0], axes[1])
        normal = np.cross(images[0], images[1])
        images = np.vstack([images, normal / max(float(np.linalg.norm(normal)), 1e-30) ** 0.5])
    matrix = np.eye(4)
    matrix[:3, :3] = images.T @ axes
    is_whole = np.abs(matrix - np.round(matrix)) < 1e-5
    matrix[is_whole] = np.round(matrix[is_whole])
    matrix[:3, 3] = now.mean(axis=0) - matrix[:3, :3] @ then.mean(axis=0)
    error = np.abs(before @ matrix[:3, :3].T - after).max()
    return matrix if error <= 1e-5 * max(np.abs(now).max(), 1) else None
