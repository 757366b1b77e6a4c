"""Bakes the chosen objects to Pivot Painter textures and one merged mesh."""

import hashlib
from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ....blender.capture.scene import capture
from ....blender.capture.selection import choose_objects
from ....blender.context.model_files import model_file
from ....blender.context.modes import object_mode
from ....blender.context.simulations import caches_held
from ....blender.context.temporary_settings import unit_scale
from ....blender.export import CAPTURE_SHARE, Export
from ....core.report import Error, Progress, Report, Steps
from ....snapshot import ImageSource, Scene
from ....snapshot.request import CaptureRequest, MaterialSupport
from ..format.auto_rig import rig_scene
from ..format.bake import MODEL_NODE, Bake
from ..format.files import BakeFiles
from ..format.godot import write_godot_files
from ..format.merge import merge_parts
from ..format.parts import find_parts, selection_orders
from ..format.textures import encode_textures
from ..options import ORDERS, FoliageOptions, PivotOptions
from . import merged_mesh, wind
from .merged_mesh import cursor_location, merged_objects, store_orders
from .rigged_plant import plant_name, replaced_sources, rigged_parts

_MODEL_SUFFIXES = {"godot": ".glb", "unreal": ".fbx"}
_GODOT_INPUTS = ("base_color", "alpha", "roughness", "metallic")


def store_order(objects: Iterable[Object] | None, by: str) -> Report:
    """Stores a selection order on the objects, or the whole scene's, by one of the ORDERS."""
    if by not in ORDERS:
        raise Error("BAD_OPTION", f"by is {by!r}; it must be one of {', '.join(ORDERS)}")
    report = Report()
    with object_mode():
        chosen = choose_objects(objects, selected_only=False, collection=None)
        parts = find_parts(_capture(chosen, (), report)[0])
        report.stats["parts"] = store_orders(parts, selection_orders(parts, by, cursor_location()))
    return report


def _capture(
    chosen: set[Object] | None,
    material_inputs: tuple[str, ...],
    report: Report,
    *,
    triangles: bool = False,
) -> tuple[Scene, ImageSource]:
    request = CaptureRequest(
        colors=True,
        named_layers=True,
        triangles=triangles,
        materials=MaterialSupport(textured=material_inputs, vertex_colors=True)
        if material_inputs
        else None,
        properties=True,
        instance_paths=True,
    )
    return capture(chosen, request, report, without=merged_objects() | replaced_sources(chosen))[:2]


def _auto_rig(scene: Scene, options: PivotOptions, report: Report) -> Scene:
    rigging = FoliageOptions(roots=options.roots, limit_levels=options.limit_levels)
    done = {part.name for part in rigged_parts()}
    return rig_scene(scene, done, rigging, cursor_location(), report)


def write(export: Export, options: PivotOptions) -> Steps[None]:
    folder, report = export.path, export.report
    for_godot = options.target == "godot"
    scene, images = _capture(
        export.objects,
        _GODOT_INPUTS if for_godot and options.save_model else (),
        report,
        triangles=options.auto_rig,
    )
    if options.auto_rig:
        scene = _auto_rig(scene, options, report)
    yield Progress(CAPTURE_SHARE, "Reading the scene")
    parts, unit = find_parts(scene), unit_scale()
    is_ordered = any(p.alpha and p.alpha.code == "SelectionOrder" for p in options.pairings)
    orders = [0] * len(parts.names)
    if is_ordered:
        orders = selection_orders(parts, options.order, cursor_location())
    textures = encode_textures(parts, orders, unit, options, report)
    in_place = merged_mesh.check_in_place(parts, options.uv_layer) if options.in_place else None
    export.output.protect(scene.source_files())
    name = options.name or plant_name(parts.names[0])
    files = BakeFiles(folder, name, parts.names[0], options, export.output, report)
    stem, description = files.stem, files.claim_description()
    mesh, radius = None, 0.0
    slots: list[int | None] = []
    if options.save_model or not in_place:
        mesh, slots = merge_parts(f"{stem}_merged", parts, options.uv_layer, report)
        radius = unit * float(np.linalg.norm(mesh.positions, axis=1).max())
    model = stem + _MODEL_SUFFIXES[options.target]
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
        radius=radius,
        files={p: files.claim_exact(p.file_name(stem, options.uv_layer)) for p in textures},
        model=files.claim_exact(model) if options.save_model else None,
        materials=[None if index is None else scene.materials[index] for index in slots],
    )
    yield Progress(0.5, "Writing")

    files.write(description, bake.description(), root=True)
    for pairing, data in textures.items():
        files.write(bake.files[pairing], data)
    if for_godot:
        write_godot_files(files, bake, scene, images, report)
    if mesh and bake.model:
        # Unlike the FBX exporter, the glTF one ignores the unit scale.
        scale = unit if for_godot else 1.0
        with (
            caches_held(),
            merged_mesh.temporary_object(MODEL_NODE, mesh, bake.materials, scale) as obj,
        ):
            files.write(bake.model, model_file(folder / bake.model, report, [obj]), root=True)
    files.finish()
    report.stats |= {"parts": len(parts.names), "width": bake.width, "height": bake.height}
    report.stats |= {"levels": bake.deepest_level + 1, "textures": len(textures)}

    @caches_held()  # adding an object would clear the rigid-body cache
    def change_scene() -> None:
        if in_place:
            merged_mesh.add_lookup_maps(in_place, parts, options.uv_layer)
        elif mesh:
            identity = hashlib.sha256(bytes(folder / stem)).hexdigest()[:16]
            merged = merged_mesh.keep_merged(mesh, bake.materials, identity, report)
            wind.note_bake(merged, bake, textures, unit, report)
            report.stats["merged_object"] = merged.name

    export.after_commit.append(change_scene)
