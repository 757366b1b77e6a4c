"""What an imported mesh remembers of its file, and how a reload finds the earlier import.

The record lies on the mesh, so it survives renaming, other parents and other collections.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.report import Error, Report, listed, quoted
from ..format.header import KEYS, Header
from ..format.import_placement import read_world_info
from ..format.reading import ImportedFile, Replaced
from ..format.world import World, whole_header
from ..import_options import ObjImportOptions
from .worlds import EMPTY

RECORD = "meshport_obj"
_SAMPLES = 8


@dataclass(frozen=True)
class Source:
    """Of one object. An import by Meshport 0.1.0 or MCprep gives only the first two."""

    part: str  # its name in the file
    group: str  # the same for all objects of one import
    repeat: int = 0  # how many earlier parts have that name
    path: str = ""
    object_name: str = ""  # which tells the object from its copies
    materials: list[str] | None = None  # the file's name for each slot
    options: dict[str, Any] = field(default_factory=dict)
    header: dict[str, Any] | None = None
    vertex_count: int = 0
    samples: list[Sequence[float]] = field(default_factory=list)  # see sample_vertices


@dataclass(frozen=True)
class Earlier:
    """An import that is in the scene. Copies that the artist made are no part of it."""

    sources: dict[Object, Source]

    @property
    def first(self) -> Source:
        return next(iter(self.sources.values()))

    @property
    def empty(self) -> Object | None:
        return next(filter(None, map(_empty_of, self.sources)), None)

    @property
    def header(self) -> Header | None:
        empty: Any = self.empty
        stored = self.first.header or {key: empty[key] for key in KEYS if empty and key in empty}
        values = {
            key: value if isinstance(value, str) or np.ndim(value) == 0 else tuple(value)
            for key, value in stored.items()
        }
        return whole_header(World("", values))

    @property
    def file_stem(self) -> str:
        """The name of its file. Without a record, the world's collection tells it."""
        if self.first.path:
            return Path(self.first.path.replace("\\", "/")).stem
        names = (each.name for each in (self.empty or next(iter(self.sources))).users_collection)
        return next((base_name(n.partition(" world: ")[2]) for n in names if " world: " in n), "")

    def replaced(self) -> Replaced:
        names = {source.part for source in self.sources.values()}
        return Replaced(self.header, self.first.options.get("split"), names)


def remember(
    objects: Sequence[Any], file: ImportedFile, path: Path, options: ObjImportOptions
) -> None:
    """Gives the data of a file's new objects their records."""
    scene = file.scene
    parts = [
        (node.name, ["" if i is None else scene.materials[i].name for i in node.materials])
        for node in scene.nodes
    ]
    parts += [(curve.name, []) for curve in file.curves]
    settings = {"split": file.split, "coincident_faces": options.coincident_faces}
    header = file.world.header.values() if file.world else None
    group = token_hex(8)
    seen: Counter[str] = Counter()
    for obj, (name, materials) in zip(objects, parts, strict=True):
        count, samples = sample_vertices(obj)
        source = Source(
            name,
            group,
            seen[name],
            str(path),
            obj.name,
            materials,
            settings,
            header,
            count,
            samples,
        )
        write_source(obj, source)
        seen[name] += 1


def write_source(obj: Any, source: Source) -> None:
    obj.data[RECORD] = json.dumps(vars(source))


def read_source(obj: Any) -> Source | None:
    """Returns None for an object that no import made, or that is linked from a library."""
    if obj.type not in ("MESH", "CURVE") or obj.library or obj.data.library:
        return None
    with suppress(KeyError, TypeError, ValueError):
        return Source(**json.loads(obj.data[RECORD]))
    empty = _empty_of(obj)
    return Source(base_name(obj.data.name), empty.name) if empty else None


def sample_vertices(obj: Any) -> tuple[int, list[Sequence[float]]]:
    """Returns the number of vertices and a few of them, which show an applied transform later."""
    vertices = obj.data.vertices if obj.type == "MESH" else ()
    count = len(vertices)
    # The golden ratio never falls in step with the corners of quads or cubes.
    places = (int(i * 0.618034 % 1 * count) for i in range(_SAMPLES))
    chosen = vertices if count <= _SAMPLES else (vertices[i] for i in places)
    return count, [vertex.co[:] for vertex in chosen]


def base_name(name: str) -> str:
    """Returns the name without the number that Blender adds to one that is taken."""
    return re.sub(r"\.\d{3,}$", "", name)


def earlier_imports() -> list[Earlier]:
    groups: dict[str, list[tuple[Object, Source]]] = {}
    for obj in sorted(bpy.context.scene.objects, key=lambda obj: obj.name):
        if source := read_source(obj):
            groups.setdefault(source.group, []).append((obj, source))
    return [Earlier(_originals(members)) for members in groups.values()]


def import_of(obj: Object) -> Earlier | None:
    """Returns the import that the object, a copy of it, or the world's empty came from."""
    group = (source := read_source(obj)) and source.group
    return next((e for e in earlier_imports() if e.first.group == group or e.empty == obj), None)


def find_earlier(path: Path, among: Sequence[Earlier]) -> Earlier | None:
    """Returns the import that the file replaces: that of its path, its name, or its blocks."""
    values = read_world_info(path, Report()).values
    header = Header(**values) if {"world_name", "export_bounds_min"} <= values.keys() else None
    same_world = [each for each in among if _is_same_world(each.header, header)]
    found = (
        [each for each in among if each.first.path == str(path)]
        or [each for each in same_world if each.file_stem == path.stem and _has_moved(each)]
        or [each for each in same_world if _shares_most_blocks(each.header, header)]
    )
    for chosen in (
        {bpy.context.view_layer.objects.active},
        set(bpy.context.view_layer.objects.selected),
    ):
        if len(found) > 1:
            found = [each for each in found if chosen & {*each.sources, each.empty}] or found
    if len(found) > 1:
        raise Error(
            "SEVERAL_WORLDS",
            f"{quoted(path.name)} fits {len(found)} earlier imports, those of "
            f"{listed(next(iter(each.sources)).name for each in found)}; "
            "select an object of the one to replace",
        )
    return found[0] if found else None


def find_unmarked(file: ImportedFile) -> Earlier | None:
    """Finds a file without a header that Meshport 0.1.0 imported, by its meshes' names."""
    names = {node.name for node in file.scene.nodes}
    members: list[tuple[Object, Source]] = []
    objects: list[Any] = sorted(bpy.context.scene.objects, key=lambda obj: obj.name)
    for obj in objects:
        is_free = obj.type == "MESH" and not (obj.library or obj.data.library or read_source(obj))
        if is_free and obj.data.name in names:
            members.append((obj, Source(obj.data.name, "")))
    materials = (slot.material for obj, _ in members for slot in obj.material_slots)
    was_imported = any(material and material.get("meshport_source") for material in materials)
    return Earlier(_originals(members)) if was_imported else None


def _originals(members: Iterable[tuple[Object, Source]]) -> dict[Object, Source]:
    """Picks one object for each part: that which kept its name, or else the oldest."""
    parts: dict[tuple[str, int], tuple[Object, Source]] = {}
    for obj, source in sorted(members, key=_seniority):
        parts.setdefault((source.part, source.repeat), (obj, source))
    return dict(parts.values())


def _seniority(member: tuple[Any, Source]) -> tuple[bool, str]:
    obj, source = member
    return obj.name != source.object_name, obj.data.name  # a copy's mesh has a higher number


def _empty_of(obj: Any) -> Object | None:
    empty = obj.get(EMPTY)
    return empty if isinstance(empty, Object) and empty.users_collection else None


def _has_moved(earlier: Earlier) -> bool:
    """Tells whether its file may now lie elsewhere, as after a move to another machine."""
    return not (earlier.first.path and Path(earlier.first.path).exists())


def _is_same_world(old: Header | None, new: Header | None) -> bool:
    return old is None or new is None or old.world_name == new.world_name


def _shares_most_blocks(old: Header | None, new: Header | None) -> bool:
    """Tells whether over half of each selection lies in the other, seen from above."""
    if old is None or new is None:
        return False
    lows = np.array([old.export_bounds_min, new.export_bounds_min], np.float64)
    highs = np.array([old.export_bounds_max, new.export_bounds_max], np.float64) + 1
    lows, highs = lows[:, ::2], highs[:, ::2]
    shared = np.maximum(highs.min(axis=0) - lows.max(axis=0), 0).prod()
    return bool(shared > (highs - lows).prod(axis=1).max() / 2)
