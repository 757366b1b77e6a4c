"""Bakes the chosen objects to Pivot Painter textures and merged meshes."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ....blender.capture.selection import choose_objects
from ....blender.context.modes import object_mode
from ....blender.context.simulations import caches_held
from ....blender.context.temporary_settings import unit_scale
from ....blender.export import CAPTURE_SHARE, Export
from ....core.arrays import U8
from ....core.names import FileNames
from ....core.report import Error, Progress, Report, Steps, scale_progress
from ..format.bake import Bake, lod_ending
from ..format.channels import Pairing
from ..format.files import BakeFiles
from ..format.godot import GodotFiles, SavedModel, has_wind
from ..format.godot_surfaces import MapFiles
from ..format.parts import find_parts, selection_orders
from ..format.textures import encode_textures
from ..format.wind_texture import wind_texture, wind_texture_name
from ..options import ORDERS, PivotOptions
from . import merged_mesh, wind
from .bake_source import BakeSource, Subject, capture_parts
from .merged_mesh import cursor_location, store_orders
from .model import Model, ModelFile, file_contents

_MODEL_SUFFIXES = {"godot": ".glb", "unreal": ".fbx"}


class _Job(NamedTuple):
    """One subject, checked and ready to write."""

    subject: Subject
    files: BakeFiles
    description: str  # the file's name
    bake: Bake
    textures: dict[Pairing, U8]
    wind_parts: U8 | None
    merged: list[Model]  # for each level of detail
    in_place: list[Any] | None  # the objects that get the lookup map


def store_order(objects: Iterable[Object] | None, by: str) -> Report:
    """Stores a selection order on the objects, or the whole scene's, by one of the ORDERS."""
    if by not in ORDERS:
        raise Error("BAD_OPTION", f"by is {by!r}; it must be one of {', '.join(ORDERS)}")
    report = Report()
    with object_mode():
        chosen = choose_objects(objects, selected_only=False, collection=None)
        parts = find_parts(capture_parts(chosen, report).scene)
        report.stats["parts"] = store_orders(parts, selection_orders(parts, by, cursor_location()))
    return report


def write(export: Export, options: PivotOptions) -> Steps[None]:
    source = BakeSource(export, options)
    subjects = source.subjects()
    yield Progress(CAPTURE_SHARE / 5, "Reading the scene")
    export.output.protect(source.scene.source_files())
    named = zip(subjects, _names(subjects, options), strict=True)
    own = merged_mesh.local_objects() if options.in_place else {}
    jobs = [_prepare(export, options, source, subject, name, own) for subject, name in named]
    yield from source.bake_materials()
    yield Progress(CAPTURE_SHARE, "Writing")

    shared = _shared_files(export, options) if options.separate else jobs[0].files
    godot = None
    if options.target == "godot":
        maps = MapFiles(source.shown.images, source.images, shared)
        godot = GodotFiles(shared, shared.stem, maps, export.report)
    yield from scale_progress(_write_jobs(jobs, source, godot, export.report), CAPTURE_SHARE, 0.9)
    export.after_commit.append(partial(_change_scene, jobs, export.report))
    if godot:
        godot.finish()
    for files in dict.fromkeys([*(job.files for job in jobs), shared]):
        if godot:
            files.keep_only_godot([version.number for version in godot.versions])
        files.finish()
    export.report.stats |= _statistics(jobs)


def _names(subjects: list[Subject], options: PivotOptions) -> list[str]:
    if not options.separate:
        return [options.name or subjects[0].name]
    names, start = FileNames(), f"{options.name}_" if options.name else ""
    return [names.claim(start + subject.name, "") for subject in subjects]


def _shared_files(export: Export, options: PivotOptions) -> BakeFiles:
    """Returns the owner of the shaders and maps that several plants use."""
    name = f"{options.name or (export.model.stem if export.model else 'plants')}_shared"
    return BakeFiles(export.path, name, name, options, export.output, export.report)


def _prepare(
    export: Export,
    options: PivotOptions,
    source: BakeSource,
    subject: Subject,
    name: str,
    own: Mapping[str, Any],
) -> _Job:
    parts, unit = subject.parts, unit_scale()
    orders = [0] * len(parts.names)
    if any(p.alpha and p.alpha.code == "SelectionOrder" for p in options.pairings):
        x, y, z = (cursor_location() - subject.origin).tolist()
        orders = selection_orders(parts, options.order, (x, y, z))
    textures = encode_textures(parts, orders, unit, options, export.report)
    wind_parts = wind_texture(parts, unit) if has_wind(textures) else None
    in_place = None
    if options.in_place:
        in_place = merged_mesh.check_in_place(parts, own, options.uv_layer)
    files = BakeFiles(export.path, name, parts.names[0], options, export.output, export.report)
    stem, description = files.stem, files.claim_description(is_alone=not options.separate)
    merged = source.merge(subject, f"{stem}_merged") if options.save_model or not in_place else []
    reaches = (float(np.linalg.norm(each.mesh.positions, axis=1).max()) for each in merged)
    models = [
        files.claim_exact(stem + lod_ending(level) + _MODEL_SUFFIXES[options.target])
        for level in range(len(merged) if options.save_model else 0)
    ]
    saves_wind = wind_parts is not None and options.target == "godot"
    bake = Bake(
        stem=stem,
        target=options.target,
        width=parts.size[0],
        height=parts.size[1],
        uv_layer=options.uv_layer,
        names=parts.names,
        parents=parts.parents,
        deepest_level=max(parts.levels),
        last_order=max(orders),
        radius=unit * max(reaches, default=0.0),
        files={p: files.claim_exact(p.file_name(stem, options.uv_layer)) for p in textures},
        wind_parts=files.claim_exact(wind_texture_name(stem)) if saves_wind else None,
        model=models[0] if models else None,
        lods=tuple(models[1:]),
    )
    return _Job(subject, files, description, bake, textures, wind_parts, merged, in_place)


def _write_jobs(
    jobs: list[_Job], source: BakeSource, godot: GodotFiles | None, report: Report
) -> Steps[None]:
    models = []
    for done, job in enumerate(jobs):
        share = done / len(jobs) / 2
        models.append((yield from scale_progress(_models(job, source, godot), share, share)))
    contents = file_contents([file for own in models for file in own], report)
    for done, (job, own) in enumerate(zip(jobs, models, strict=True), 1):
        _write_job(job, own, contents, godot)
        yield Progress(0.5 + done / len(jobs) / 2, "Writing")


def _models(job: _Job, source: BakeSource, godot: GodotFiles | None) -> Steps[list[ModelFile]]:
    """Returns the levels that are to be saved. For Godot it writes their materials' maps."""
    yield Progress(0.0, "Writing")
    files = []
    for level, name in enumerate([job.bake.model, *job.bake.lods] if job.bake.model else []):
        model = source.shade(job.merged[level], job.subject, level)
        surfaces = (yield from godot.write_surfaces(model.materials)) if godot else []
        files.append(ModelFile(model, job.files.folder / name, surfaces))
    return files


def _write_job(
    job: _Job, models: list[ModelFile], contents: Mapping[Path, bytes], godot: GodotFiles | None
) -> None:
    files, bake = job.files, job.bake
    files.write(job.description, bake.description(), root=True)
    for pairing, data in job.textures.items():
        files.write(bake.files[pairing], data)
    if bake.wind_parts and job.wind_parts is not None:
        files.write(bake.wind_parts, job.wind_parts)
    saved = [SavedModel(path.name, contents[path], list(surfaces)) for _, path, surfaces in models]
    for model in saved:
        files.write(model.file, model.content, root=True)
    if godot:
        godot.write(files, bake, saved)


def _statistics(jobs: list[_Job]) -> dict[str, int]:
    bakes = [job.bake for job in jobs]
    return {
        "parts": sum(len(bake.names) for bake in bakes),
        "width": max(bake.width for bake in bakes),
        "height": max(bake.height for bake in bakes),
        "levels": max(bake.deepest_level for bake in bakes) + 1,
        "textures": sum(len(bake.files) for bake in bakes),
        "plants": len(bakes),
        "lods": max(len(bake.lods) for bake in bakes) + 1,
    }


@caches_held()  # adding an object would clear the rigid-body cache
def _change_scene(jobs: list[_Job], report: Report) -> None:
    earlier = merged_mesh.earlier_bakes()
    for job in jobs:
        _keep_result(job, earlier, report)


def _keep_result(job: _Job, earlier: Mapping[str, Any], report: Report) -> None:
    if job.in_place:
        merged_mesh.add_lookup_maps(job.in_place, job.subject.parts, job.bake.uv_layer)
        return
    identity = hashlib.sha256(bytes(job.files.folder / job.bake.stem)).hexdigest()[:16]
    mesh, materials = job.merged[0].mesh, job.merged[0].materials
    obj, origin = earlier.get(identity), job.subject.origin
    obj = merged_mesh.keep_merged(mesh, materials, identity, obj, origin, report)
    wind.note_bake(obj, job.bake, job.textures, unit_scale(), report, job.wind_parts)
    report.stats.setdefault("merged_object", obj.name)
