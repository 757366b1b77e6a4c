"""Has Blender write its own formats, staged like any other output."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..output import Output
from ..report import Error
from .drafts import written_by_blender
from .modes import object_mode, selected


def write_model(output: Output, path: Path, objects: Collection[Object] | None = None) -> None:
    """Writes a .blend, .glb or .fbx of the objects, or of the scene, in the present pose."""
    save = {".blend": _save_blend, ".glb": _save_glb, ".fbx": _save_fbx}[path.suffix.lower()]
    with written_by_blender(output, path) as draft:
        save(draft, objects)


def _save_blend(path: str, objects: Collection[Object] | None) -> None:
    if objects is None:
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, compress=True, relative_remap=False)
        return
    scene = bpy.data.scenes.new("Model")
    try:
        for obj in objects:
            scene.collection.objects.link(obj)
        scene.view_layers[0].update()  # Blender crashes when it writes a layer that is out of date
        bpy.data.libraries.write(path, {scene}, path_remap="ABSOLUTE", compress=True)
    finally:
        bpy.data.scenes.remove(scene)


def _save_glb(path: str, objects: Collection[Object] | None) -> None:
    # The exporter leaves pose mode, and does not return to it.
    with object_mode(ends_posing=True), selected(objects):
        _exporter("gltf", "glTF 2.0")(
            filepath=path,
            export_format="GLB",
            use_selection=objects is not None,
            use_renderable=objects is None,
            use_active_scene=True,
            export_rest_position_armature=False,
            export_current_frame=True,
        )


def _save_fbx(path: str, objects: Collection[Object] | None) -> None:
    with selected(objects):
        _exporter("fbx", "FBX")(
            filepath=path,
            use_selection=objects is not None,
            use_visible=objects is None,
            add_leaf_bones=False,
            bake_anim=False,
            path_mode="COPY",
            embed_textures=True,
        )


def _exporter(name: str, add_on: str) -> Any:
    if name not in dir(bpy.ops.export_scene):
        raise Error("CANNOT_WRITE", f"Blender's {add_on} add-on is off; enable it in Preferences")
    return getattr(bpy.ops.export_scene, name)
