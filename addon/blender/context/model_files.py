"""Has Blender write its own formats: .blend, .glb and .fbx."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...core.report import Error, Report, quoted
from ..capture.images import ImageLibrary
from .checked_save import saved_by_blender
from .fbx_paths import without_folders
from .modes import object_mode, selected
from .temporary_settings import override


def model_file(
    path: Path,
    report: Report,
    objects: Collection[Object] | None = None,
    *,
    active_colors: bool = False,
) -> bytes:
    """Returns the objects, or the scene, in their present pose and in the format of `path`.

    With `active_colors`, a .glb's vertex colours are the active layer, whatever the materials use.
    """
    suffix = path.suffix.lower()
    save_glb = partial(_save_glb, colors="ACTIVE" if active_colors else "MATERIAL")
    savers: dict[str, Callable[[str, Collection[Object] | None], None]]
    savers = {".blend": _save_blend, ".glb": save_glb, ".fbx": _save_fbx}
    save = savers[suffix]
    with _without_bad_images(bpy.context.scene.objects[:] if objects is None else objects, report):
        data = saved_by_blender(path, lambda draft: save(draft, objects))
    return without_folders(data) if suffix == ".fbx" else data


@contextmanager
def _without_bad_images(objects: Collection[Object], report: Report) -> Iterator[None]:
    """Unlinks the images that cannot be decoded, whose files Blender would embed as they are."""
    images, is_good = ImageLibrary(report), {}
    materials = dict.fromkeys(slot.material for obj in objects for slot in obj.material_slots)
    with ExitStack() as stack:
        for material in filter(None, materials):
            for node in _image_nodes(material.node_tree, set()):
                if node.image not in is_good:
                    index = images.index(node.image, f"Material {quoted(material.name)}")
                    is_good[node.image] = index is not None and images.can_decode(index)
                if not is_good[node.image]:
                    override(stack, node, "image", None)
        yield


def _image_nodes(tree: bpy.types.NodeTree, visited: set[Any]) -> Iterator[Any]:
    if tree and tree not in visited:
        visited.add(tree)
        for node in tree.nodes:
            if getattr(node, "image", None):
                yield node
            yield from _image_nodes(getattr(node, "node_tree", None), visited)


def _save_blend(path: str, _: Collection[Object] | None) -> None:
    """Saves the whole file, after taking the home folder out of its workspaces' file browsers."""
    spaces: list[Any] = [s for sc in bpy.data.screens for area in sc.areas for s in area.spaces]
    for space in spaces:
        if space.type == "FILE_BROWSER" and space.params:
            # Blender saves the whole buffer, with what a shorter path leaves of a longer one.
            space.params.directory = b"/" * len(space.params.directory)
            space.params.directory = b"//"
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, compress=True, relative_remap=False)


def _save_glb(path: str, objects: Collection[Object] | None, colors: str) -> None:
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
            export_vertex_color=colors,
        )


def _save_fbx(path: str, objects: Collection[Object] | None) -> None:
    with selected(objects):
        _exporter("fbx", "FBX")(
            filepath=path,
            use_selection=objects is not None,
            use_visible=objects is None,
            add_leaf_bones=False,
            mesh_smooth_type="FACE",  # without it, Unreal warns of missing smoothing groups
            bake_anim=False,
            path_mode="COPY",
            embed_textures=True,
        )


def _exporter(name: str, add_on: str) -> Any:
    if name not in dir(bpy.ops.export_scene):
        raise Error("CANNOT_WRITE", f"Blender's {add_on} add-on is off; enable it in Preferences")
    return getattr(bpy.ops.export_scene, name)
