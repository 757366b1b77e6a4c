"""The wind preview: a modifier on a bake's merged object, with the bake's textures packed."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, NodesModifier, Object

from ....blender.build.removal import remove_unused
from ....core.arrays import U8
from ....core.report import Error, Report, quoted
from ..format.bake import UV_MAP, Bake
from ..format.channels import Pairing
from ..format.wind_texture import SAMPLER, wind_texture_name
from ..wind_options import TEXTURES, WindOptions
from . import wind_nodes
from .merged_mesh import is_merged
from .node_builder import clear
from .wind_motion import input_name

_NAME = "Wind Preview"
_BAKE = "_meshport_wind"  # on a merged object: what the preview must know of its last bake
_PREVIEW_TAG = "meshport_wind_preview"  # on a preview's node group and images
_NEEDED_TEXTURES = " and ".join(TEXTURES.values())


def note_bake(
    obj: Object,
    bake: Bake,
    textures: Mapping[Pairing, U8],
    unit: float,
    report: Report,
    wind_parts: U8 | None = None,
) -> None:
    """Stores what a preview needs on the merged object, and renews its preview if it has one."""
    files = {
        str(p): {"name": bake.files[p], "data": data.tobytes()} for p, data in textures.items()
    }
    obj[_BAKE] = {
        "target": bake.target,
        "unit": unit,
        "levels": bake.deepest_level + 1,
        "files": {key: files[name] for key, name in TEXTURES.items() if name in files},
    }
    if wind_parts is not None:
        name = wind_texture_name(bake.stem)
        obj[_BAKE]["files"][SAMPLER] = {"name": name, "data": wind_parts.tobytes()}
    if not (modifier := preview_of(obj)):
        return
    try:
        check_bake(obj)
        _renew(modifier, _read_textures(obj))
    except Error as error:
        _renew(modifier, {})
        report.warn("NO_WIND_TEXTURES", f"The wind preview stands still. {error}")


def chosen_bake() -> Any:
    """Returns the active object if it is a merged mesh, or else the only merged mesh."""
    objects: Any = bpy.context.view_layer.objects
    if objects.active and is_merged(objects.active):
        return objects.active
    merged = [obj for obj in objects[:] if obj and is_merged(obj)]
    if not merged:
        raise Error("NO_BAKE", "There is no merged mesh; bake first, with In Place off")
    if len(merged) > 1:
        raise Error("NO_BAKE", "There are several merged meshes; make one of them active")
    return merged[0]


def check_bake(obj: Any) -> None:
    """Checks that the object can have a wind preview. It reads no file, so a panel may call it."""
    if not isinstance(obj, bpy.types.Object) or not is_merged(obj):
        name = quoted(getattr(obj, "name", str(obj)))
        raise Error("NO_BAKE", f"{name} is not a bake's merged mesh; bake, and use <name>_merged")
    merged: Any = obj
    name = quoted(obj.name)
    if obj.library or obj.override_library:
        raise Error("NO_BAKE", f"{name} is linked from a library; make it local")
    if UV_MAP not in merged.data.uv_layers:
        raise Error("NO_BAKE", f"{name} has lost its UV map {UV_MAP}; bake again")
    if _BAKE not in merged or not all(key in merged[_BAKE]["files"] for key in TEXTURES):
        raise Error(
            "NO_WIND_TEXTURES", f"{name} lacks the wind's textures; bake {_NEEDED_TEXTURES}"
        )


def preview_of(obj: Any) -> Any:
    groups = ((m, m.node_group) for m in obj.modifiers if m.type == "NODES")
    return next((modifier for modifier, group in groups if group and _PREVIEW_TAG in group), None)


def add_preview(obj: Any, values: Mapping[str, object]) -> Any:
    """Adds the preview or updates it, and returns its modifier. Values not given stay the same."""
    check_bake(obj)
    modifier = preview_of(obj)
    if not modifier or not _images(modifier.node_group) or _lacks(modifier, values):
        textures = _read_textures(obj)
        if not modifier:
            group = wind_nodes.new_group(_NAME)
            group[_PREVIEW_TAG] = True
            modifier = obj.modifiers.new(_NAME, "NODES")
            modifier.node_group = group
            obj.modifiers.move(len(obj.modifiers) - 1, 0)  # the pivots fit only the mesh as baked
        _renew(modifier, textures)
    _set_inputs(modifier, values)
    obj.update_tag()
    return modifier


def remove_preview(obj: Object) -> None:
    modifier = preview_of(obj)
    group = modifier.node_group
    obj.modifiers.remove(modifier)
    if not group.users:
        images = _images(group)
        clear(group)
        bpy.data.node_groups.remove(group)
        _remove_unused(images)


def input_of(modifier: Any, parameter: str) -> tuple[Any, str]:
    """Returns the owner and the key of a modifier's input. Older Blenders use a custom property."""
    key = modifier.node_group.interface.items_tree[input_name(parameter)].identifier
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, key), "value"
    return modifier, key


def _set_inputs(modifier: Any, values: Mapping[str, object]) -> None:
    for parameter, value in values.items():
        owner, key = input_of(modifier, parameter)
        if owner == modifier:
            _set_in_place(modifier, key, value)
        else:
            setattr(owner, key, value)


def _lacks(modifier: NodesModifier, parameters: Iterable[str]) -> bool:
    return not set(wind_nodes.missing_inputs(modifier.node_group)).isdisjoint(parameters)


def _set_in_place(modifier: NodesModifier, key: str, value: Any) -> None:
    """Sets a custom property without changing its type, or the modifier would ignore it."""
    if isinstance(value, tuple):
        modifier[key][:] = [float(number) for number in value]
    else:
        modifier[key] = float(value)


def _read_textures(obj: Object) -> dict[str, tuple[str, bytes]]:
    return {key: _read_texture(file) for key, file in obj[_BAKE]["files"].items()}


def _read_texture(file: Any) -> tuple[str, bytes]:
    """Returns a texture's name and content. Version 0.1.0 stored only its paths and its hash."""
    if "data" in file:
        return file["name"], file["data"]
    beside = Path(bpy.data.filepath).parent
    fault = "is gone, or cannot be read"
    for place in file["places"].values():
        path = beside / os.fsdecode(place)
        with suppress(OSError):
            data = path.read_bytes()
            if hashlib.sha256(data).hexdigest() == file["digest"]:
                return path.name, data
            fault = "has changed since this mesh was baked"
    path = Path(os.fsdecode(file["places"]["absolute"]))
    raise Error("NO_WIND_TEXTURES", f"The texture {quoted(path)} {fault}; bake again")


def _renew(modifier: NodesModifier, textures: Mapping[str, tuple[str, bytes]]) -> None:
    obj, group = modifier.id_data, modifier.node_group
    if group.library or group.users - group.use_fake_user > 1:
        group = modifier.node_group = group.copy()  # a duplicate object keeps the old textures
    outdated = _images(group)
    wind_nodes.fill_at_rest(group)
    defaults = {name: getattr(WindOptions(), name) for name in wind_nodes.missing_inputs(group)}
    wind_nodes.add_inputs(group)
    _set_inputs(modifier, defaults)  # a modifier starts a new input at 0
    _remove_unused(outdated)
    if textures:
        images = {key: _packed_image(*texture) for key, texture in textures.items()}
        bake = obj[_BAKE]
        wind_nodes.fill(group, obj.data, images, bake["target"], bake["unit"], bake["levels"])


def _packed_image(name: str, data: bytes) -> Any:
    image: Any = bpy.data.images.new(name, 1, 1)
    image[_PREVIEW_TAG] = True
    image.pack(data=data, data_len=len(data))
    image.source, image.filepath_raw = "FILE", f"//{name}"
    image.colorspace_settings.is_data = True
    image.alpha_mode = "CHANNEL_PACKED"  # or Blender would scale the colour by it
    return image


def _images(group: Any) -> set[Image]:
    readers = (node for node in group.nodes if node.bl_idname == "GeometryNodeImageTexture")
    return {node.inputs["Image"].default_value for node in readers} - {None}


def _remove_unused(images: set[Any]) -> None:
    remove_unused(image for image in images if _PREVIEW_TAG in image)
