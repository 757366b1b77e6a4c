"""Imports OBJ files as Blender objects."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Object

from ....blender.build.bounces import allow_transparent_layers
from ....blender.build.objects import build
from ....blender.context.paths import absolute
from ....blender.context.temporary_settings import collector_paused, windowed
from ....core.report import Progress, Report, Steps, scale_progress
from ....feature import AnyPath
from ..format.reading import ImportedFile, read_world
from ..import_options import ObjImportOptions
from .block_materials import block_materials
from .masks import with_grey_masks
from .mcprep import choose_exporter
from .worlds import imported_worlds, mark_import

_READING_SHARE = 0.6  # of the progress bar
_MIN_BOUNCES = 256  # a view through a forest crosses two faces for each block of leaves
_COUNTS = "vertices", "faces", "coincident_faces"


def import_files(given: Sequence[AnyPath], options: ObjImportOptions) -> Steps[Report]:
    """Imports all of the files, or none. Every file is read before the scene is touched."""
    paths = [absolute(path) for path in given]
    report = Report()
    worlds = imported_worlds()
    files = []
    share = _READING_SHARE / len(paths)
    with collector_paused():
        for done, path in enumerate(paths):
            counts = {name: report.stats.get(name, 0) for name in _COUNTS}
            steps = read_world(path, options, worlds, report)
            file = yield from scale_progress(steps, done * share, (done + 1) * share)
            files.append(file)
            for name, of_earlier_files in counts.items():
                report.count(name, of_earlier_files)
            if file.world:
                worlds.append(file.world)
                report.stats.setdefault("header", file.world.header.values())
        objects = []
        with _all_or_nothing():
            for done, file in enumerate(files):
                fraction = _READING_SHARE + (1 - _READING_SHARE) * done / len(files)
                yield Progress(fraction, "Making objects")
                objects += _build_world(file, report)
            _select_only(objects)
    if any(file.world for file in files):
        allow_transparent_layers(_MIN_BOUNCES, report)
    if last := next((file.world for file in reversed(files) if file.world), None):
        choose_exporter(last.header.exporter)
    report.files = list(dict.fromkeys(report.files))
    report.stats["objects"] = len(objects)
    return report


def _build_world(file: ImportedFile, report: Report) -> list[Object]:
    """Builds a file's objects. Only a world gets its own collection, named as MCprep names it."""
    scene = with_grey_masks(file.scene)
    if file.world is None:
        return build(scene, None, report).objects
    exporter = file.world.header.exporter
    label = "Mineways" if exporter == "mineways" else exporter or "Minecraft"
    collection = bpy.data.collections.new(f"{label} world: {file.scene.name}")
    bpy.context.scene.collection.children.link(collection)
    with bpy.context.temp_override(collection=collection):
        objects = build(scene, None, report, block_materials(scene, file.world.header)).objects
    mark_import(objects, file.world, collection)
    return objects


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    def everything() -> set[ID]:
        data = bpy.data
        return {*data.objects, *data.meshes, *data.materials, *data.images, *data.collections}

    before = everything()
    try:
        yield
    except BaseException:
        bpy.data.batch_remove(list(everything() - before))
        raise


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
