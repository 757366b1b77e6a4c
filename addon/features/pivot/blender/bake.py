"""Bakes the chosen objects to Pivot Painter textures and merged meshes."""

import hashlib
from collections.abc import Iterable
from functools import partial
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
from .model import Model, model_bytes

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
    jobs = [_prepare(export, options, source, subject, name) for subject, name in named]
    yield from source.bake_materials()
    yield Progress(CAPTURE_SHARE, "Writing")

    shared = _shared_files(export, options) if options.separate else jobs[0].files
    godot = None
    if options.target == "godot":
        maps = MapFiles(source.shown.images, source.images, shared)
        godot = GodotFiles(shared, shared.stem, maps, export.report)
    shares = np.linspace(CAPTURE_SHARE, 0.9, len(jobs) + 1).tolist()
    for job, start, end in zip(jobs, shares, shares[1:], strict=False):
        yield from scale_progress(_write_job(job, source, godot, export.report), start, end)
        export.after_commit.append(partial(_change_scene, job, export.report))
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
    export: Export, options: PivotOptions, source: BakeSource, subject: Subject, name: str
) -> _Job:
    parts, unit = subject.parts, unit_scale()
    orders = [0] * len(parts.names)
    if any(p.alpha and p.alpha.code == "SelectionOrder" for p in options.pairings):
        x, y, z = (cursor_location() - subject.origin).tolist()
        orders = selection_orders(parts, options.order, (x, y, z))
    textures = encode_textures(parts, orders, unit, options, export.report)
    wind_parts = wind_texture(parts, unit) if has_wind(textures) else None
    in_place = merged_mesh.check_in_place(parts, options.uv_layer) if options.in_place else None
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


def _write_job(
    job: _Job, source: BakeSource, godot: GodotFiles | None, report: Report
) -> Steps[None]:
    files, bake = job.files, job.bake
    files.write(job.description, bake.description(), root=True)
    for pairing, data in job.textures.items():
        files.write(bake.files[pairing], data)
    if bake.wind_parts and job.wind_parts is not None:
        files.write(bake.wind_parts, job.wind_parts)
    saved = []
    for level, name in enumerate([bake.model, *bake.lods] if bake.model else []):
        model, surfaces = source.shade(job.merged[level], job.subject, level), []
        if godot:
            steps = godot.write_surfaces(model.materials)
            surfaces = yield from scale_progress(steps, 0.0, 0.0)
        # Unlike the FBX exporter, the glTF one ignores the unit scale.
        scale = unit_scale() if godot else 1.0
        content = model_bytes(model, files.folder / name, scale, report, surfaces)
        files.write(name, content, root=True)
        saved.append(SavedModel(name, content, surfaces))
    if godot:
        godot.write(files, bake, saved)
    yield Progress(1.0, "Writing")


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
def _change_scene(job: _Job, report: Report) -> None:
    if job.in_place:
        merged_mesh.add_lookup_maps(job.in_place, job.subject.parts, job.bake.uv_layer)
        return
    identity = hashlib.sha256(bytes(job.files.folder / job.bake.stem)).hexdigest()[:16]
    mesh, materials = job.merged[0].mesh, job.merged[0].materials
    obj = merged_mesh.keep_merged(mesh, materials, identity, job.subject.origin, report)
    wind.note_bake(obj, job.bake, job.textures, unit_scale(), report, job.wind_parts)
    report.stats.setdefault("merged_object", obj.name)
