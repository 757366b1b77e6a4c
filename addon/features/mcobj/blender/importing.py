"""Imports OBJ files as Blender objects."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object

from ....blender.build.bounces import allow_transparent_layers
from ....blender.build.objects import build, open_collection
from ....blender.build.removal import remove_unused
from ....blender.context.paths import absolute
from ....blender.context.temporary_settings import collector_paused, windowed
from ....core.report import Progress, Report, Steps, scale_progress
from ....feature import AnyPath
from ..format.import_placement import ImportedWorld
from ..format.reading import ImportedFile, read_world
from ..import_options import ObjImportOptions
from .block_materials import block_materials
from .curves import build_curve
from .masks import with_grey_masks
from .mcprep import choose_exporter
from .reloading import Reload
from .sources import Earlier, earlier_imports, find_earlier, find_unmarked, import_of, remember
from .worlds import imported_worlds, mark_import

_READING_SHARE = 0.6  # of the progress bar
_MIN_BOUNCES = 256  # a view through a forest crosses two faces for each block of leaves
_COUNTS = "vertices", "faces", "coincident_faces"


def import_files(
    given: Sequence[AnyPath], options: ObjImportOptions, target: Object | None = None
) -> Steps[Report]:
    """Imports all of the files, or none. Every file is read before the scene is touched.

    `target` is an object of the import to replace, whichever file that came from.
    """
    paths = [absolute(path) for path in given]
    report = Report()
    worlds = imported_worlds()
    files = []
    replaceable = earlier_imports() if options.replace else []
    replaced: list[tuple[Earlier | None, ObjImportOptions]] = []
    share = _READING_SHARE / len(paths)
    with collector_paused():
        for done, path in enumerate(paths):
            counts = {name: report.stats.get(name, 0) for name in _COUNTS}
            earlier = import_of(target) if target else _claim(path, replaceable)
            steps = _read(path, options, worlds, earlier, report)
            file, earlier, used = yield from scale_progress(steps, done * share, (done + 1) * share)
            replaced.append((earlier, used))
            files.append(file)
            for name, of_earlier_files in counts.items():
                report.count(name, of_earlier_files)
            if file.world and not earlier:
                worlds.append(file.world)
            if file.world:
                report.stats.setdefault("header", file.world.header.values())
        objects: list[Object] = []
        built, reloads = [], []
        with _all_or_nothing() as before:
            for done, (file, (earlier, used)) in enumerate(zip(files, replaced, strict=True)):
                fraction = _READING_SHARE + (1 - _READING_SHARE) * done / len(files)
                yield Progress(fraction, "Making objects")
                new = _build_world(file, report)
                remember(new, file, paths[done], used)
                built += new
                if earlier:
                    reloads.append(Reload(earlier, new, report))
                else:
                    objects += new
            if reloads:
                # Deleting a data block scans every pending notice of a change, and each new object
                # left several. A pause lets Blender's window work them off.
                yield Progress(1.0, "Replacing objects")
            _select_only(built)
        if reloads:
            objects += [obj for reload in reloads for obj in reload.finish()]
            _remove_leftovers(before)
            _select_only(objects)
    if options.replace:
        report.stats["replaced"] = len(reloads)
    if any(file.world for file in files):
        allow_transparent_layers(_MIN_BOUNCES, report)
    if last := next((file.world for file in reversed(files) if file.world), None):
        choose_exporter(last.header.exporter)
    report.files = list(dict.fromkeys(report.files))
    report.stats["objects"] = len(objects)
    return report


def _claim(path: Path, replaceable: list[Earlier]) -> Earlier | None:
    """Takes the import that the file replaces out of the list, so that no other file gets it."""
    earlier = find_earlier(path, replaceable) if replaceable else None
    if earlier:
        replaceable.remove(earlier)
    return earlier


def _read(
    path: Path,
    options: ObjImportOptions,
    worlds: Sequence[ImportedWorld],
    earlier: Earlier | None,
    report: Report,
) -> Steps[tuple[ImportedFile, Earlier | None, ObjImportOptions]]:
    """Reads a file. Returns it with the import that it replaces, and the options that were used."""
    if options.replace and not earlier:
        trial = yield from read_world(path, replace(options, split="object"), worlds, Report())
        earlier = find_unmarked(trial)
    if earlier and earlier.first.options.get("coincident_faces") == "drop":
        options = replace(options, coincident_faces="drop")
    file = yield from read_world(
        path, options, worlds, report, earlier.replaced() if earlier else None
    )
    return file, earlier, options


def _build_curves(file: ImportedFile, collection: Any) -> list[Object]:
    return [build_curve(each, file.curve_positions, file.turn, collection) for each in file.curves]


def _build_world(file: ImportedFile, report: Report) -> list[Object]:
    """Builds a file's objects. Only a world gets its own collection, named as MCprep names it."""
    scene = with_grey_masks(file.scene)
    if file.world is None:
        return build(scene, None, report).objects + _build_curves(file, open_collection())
    exporter = file.world.header.exporter
    label = "Mineways" if exporter == "mineways" else exporter or "Minecraft"
    collection = bpy.data.collections.new(f"{label} world: {file.scene.name}")
    bpy.context.scene.collection.children.link(collection)
    with bpy.context.temp_override(collection=collection):
        objects = build(scene, None, report, block_materials(scene, file.world.header)).objects
    objects += _build_curves(file, collection)
    mark_import(objects, file.world, collection)
    return objects


def _everything() -> set[ID]:
    data = bpy.data
    return {
        *data.objects,
        *data.meshes,
        *data.curves,
        *data.materials,
        *data.images,
        *data.collections,
    }


@contextmanager
def _all_or_nothing() -> Iterator[set[int]]:
    """Removes what a failed block made. Yields the session_uid of all that was there before."""
    before = _everything()
    try:
        yield {each.session_uid for each in before}
    except BaseException:
        bpy.data.batch_remove(list(_everything() - before))
        raise


def _remove_leftovers(before: set[int]) -> None:
    """Removes the new collections, materials and images that a reload had no use for."""

    def new(data: Any) -> list[Any]:
        return [each for each in data if each.session_uid not in before]

    bpy.data.batch_remove([each for each in new(bpy.data.collections) if not each.objects])
    remove_unused(new(bpy.data.materials))
    remove_unused(new(bpy.data.images))


def _select_only(objects: Sequence[Object]) -> None:
    """Selects only these objects, in Object Mode, as Blender's own importers do."""
    with windowed():
        layer = bpy.context.view_layer
        set_mode: Any = bpy.ops.object.mode_set
        if bpy.context.mode != "OBJECT" and set_mode.poll():
            set_mode(mode="OBJECT")
        layer.update()
        for obj in layer.objects.selected[:]:
            obj.select_set(False)
        present = set(layer.objects)  # the active collection may be excluded
        for obj in objects:
            if obj in present:
                obj.select_set(True)
        if objects[0] in present:
            layer.objects.active = objects[0]
