"""Bakes the chosen objects to Pivot Painter textures and one merged mesh."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ....blender.capture.scene import Captured, capture
from ....blender.capture.selection import choose_objects
from ....blender.context.modes import object_mode
from ....blender.context.simulations import caches_held
from ....blender.context.temporary_settings import unit_scale
from ....blender.export import CAPTURE_SHARE, Export
from ....core.report import Error, Progress, Report, Steps, scale_progress
from ....images.store import TextureFiles
from ....snapshot import Material, Scene
from ....snapshot.request import CaptureRequest
from ..format.auto_rig import rig_scene
from ..format.bake import Bake
from ..format.files import BakeFiles
from ..format.godot import write_godot_files
from ..format.godot_surfaces import SUPPORT
from ..format.material_layers import needs_own_layers, with_named_layers
from ..format.merge import merge_parts
from ..format.parts import find_parts, selection_orders
from ..format.textures import encode_textures
from ..options import ORDERS, FoliageOptions, PivotOptions
from . import merged_mesh, wind
from .merged_mesh import cursor_location, merged_objects, store_orders
from .model import Model, model_bytes
from .rigged_plant import plant_name, replaced_sources, rigged_parts

_MODEL_SUFFIXES = {"godot": ".glb", "unreal": ".fbx"}
_REQUEST = CaptureRequest(colors=True, named_layers=True, properties=True, instance_paths=True)


def store_order(objects: Iterable[Object] | None, by: str) -> Report:
    """Stores a selection order on the objects, or the whole scene's, by one of the ORDERS."""
    if by not in ORDERS:
        raise Error("BAD_OPTION", f"by is {by!r}; it must be one of {', '.join(ORDERS)}")
    report = Report()
    with object_mode():
        chosen = choose_objects(objects, selected_only=False, collection=None)
        parts = find_parts(_capture(chosen, _REQUEST, report).scene)
        report.stats["parts"] = store_orders(parts, selection_orders(parts, by, cursor_location()))
    return report


def _capture(chosen: set[Object] | None, request: CaptureRequest, report: Report) -> Captured:
    return capture(chosen, request, report, without=merged_objects() | replaced_sources(chosen))


def _with_one_index_each(scene: Scene) -> Scene:
    """Gives each of Blender's materials one index again, where objects have told it apart."""
    firsts: dict[Material, int] = {}
    indices = {i: firsts.setdefault(each, i) for i, each in enumerate(scene.materials)}
    if len(firsts) == len(indices):
        return scene
    slots = (tuple(i if i is None else indices[i] for i in node.materials) for node in scene.nodes)
    nodes = (node._replace(materials=own) for node, own in zip(scene.nodes, slots, strict=True))
    return replace(scene, nodes=tuple(nodes))


def _with_baked_materials(
    export: Export, options: PivotOptions, request: CaptureRequest, first: Captured, model: Model
) -> Steps[Model]:
    """Captures the parts again, with the layers that their materials use, and bakes those."""
    request = replace(request, named_layers=False, distinct_meshes=True)
    # The first capture has given the warnings, and its images go on giving them.
    captured = _capture(export.objects, request, Report())._replace(images=first.images)
    scene, images = yield from export.bake(captured, request, options)
    scene = with_named_layers(scene)
    if options.auto_rig:
        scene = _auto_rig(scene, options, Report())
    baked = (each.surface.material for each in captured.surfaces if each.surface.unresolved)
    names = frozenset((material.blender_name, material.library) for material in baked)
    return model._replace(baked=names).shaded_as(scene, images)


def _auto_rig(scene: Scene, options: PivotOptions, report: Report) -> Scene:
    rigging = FoliageOptions(roots=options.roots, limit_levels=options.limit_levels)
    done = {part.name for part in rigged_parts()}
    return rig_scene(scene, done, rigging, cursor_location(), report)


def write(export: Export, options: PivotOptions) -> Steps[None]:
    folder, report = export.path, export.report
    for_godot = options.target == "godot"
    has_materials = for_godot and options.save_model
    request = replace(
        _REQUEST, triangles=options.auto_rig, materials=SUPPORT if has_materials else None
    )
    captured = _capture(export.objects, request, report)
    scene = _with_one_index_each(captured.scene)
    if options.auto_rig:
        scene = _auto_rig(scene, options, report)
    yield Progress(CAPTURE_SHARE / 5, "Reading the scene")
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
    merged, model, radius = None, None, 0.0
    if options.save_model or not in_place:
        mesh, slots = merge_parts(f"{stem}_merged", parts, options.uv_layer, report)
        radius = unit * float(np.linalg.norm(mesh.positions, axis=1).max())
        materials = [None if index is None else scene.materials[index] for index in slots]
        merged = model = Model(mesh, materials, scene, captured.images)
        if has_materials and (captured.sources or needs_own_layers(captured.scene)):
            model = yield from _with_baked_materials(export, options, request, captured, merged)
    model_name = stem + _MODEL_SUFFIXES[options.target]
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
        model=files.claim_exact(model_name) if options.save_model else None,
        materials=model.materials if model else [],
    )
    yield Progress(CAPTURE_SHARE, "Writing")

    files.write(description, bake.description(), root=True)
    for pairing, data in textures.items():
        files.write(bake.files[pairing], data)
    if for_godot:
        shown = model or captured
        maps = TextureFiles(shown.scene.images, shown.images, files)
        yield from scale_progress(write_godot_files(files, bake, maps, report), CAPTURE_SHARE, 0.8)
    if model and bake.model:
        # Unlike the FBX exporter, the glTF one ignores the unit scale.
        content = model_bytes(model, folder / bake.model, unit if for_godot else 1.0, report)
        files.write(bake.model, content, root=True)
    files.finish()
    report.stats |= {"parts": len(parts.names), "width": bake.width, "height": bake.height}
    report.stats |= {"levels": bake.deepest_level + 1, "textures": len(textures)}

    @caches_held()  # adding an object would clear the rigid-body cache
    def change_scene() -> None:
        if in_place:
            merged_mesh.add_lookup_maps(in_place, parts, options.uv_layer)
        elif merged:
            identity = hashlib.sha256(bytes(folder / stem)).hexdigest()[:16]
            obj = merged_mesh.keep_merged(merged.mesh, merged.materials, identity, report)
            wind.note_bake(obj, bake, textures, unit, report)
            report.stats["merged_object"] = obj.name

    export.after_commit.append(change_scene)
