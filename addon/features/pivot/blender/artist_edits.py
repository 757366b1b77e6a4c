"""Carries what the artist added to a bake's merged mesh over to the mesh of the next bake."""

import hashlib
import json
from typing import Any

import bpy
import numpy as np
from bpy.types import Attribute, Mesh, Object
from numpy.typing import NDArray

from ....core.arrays import F32
from ....core.report import Report, quoted
from ..format.bake import UV_MAP

_AS_BAKED = "_meshport_as_baked"  # on a merged mesh: a hash of each attribute, and of the slots
_SLOTS = ".slots"
_NEVER_CARRIED = {"position", UV_MAP}  # only the bake's own values fit its textures
_DROPPED_IF_ZERO = {"material_index", "sharp_face", "sharp_edge"}  # edit mode removes these
# For each type of attribute: the property that holds its values, their type, and their number.
_LAYOUTS = {
    "FLOAT": ("value", np.float32, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int32, 1),
    "BOOLEAN": ("value", np.bool_, 1),
    "INT16_2D": ("value", np.int32, 2),
    "INT32_2D": ("value", np.int32, 2),
    "QUATERNION": ("value", np.float32, 4),
    "FLOAT4X4": ("value", np.float32, 16),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color_srgb", np.float32, 4),
}
_KEY_SETTINGS = ("slider_min", "slider_max", "value", "mute", "vertex_group", "interpolation")


def note_as_baked(mesh: Mesh) -> None:
    mesh[_AS_BAKED] = json.dumps(_hashes(mesh))


def replace_mesh(obj: Any, new: Any, report: Report) -> None:
    """Gives the object its new mesh, with the artist's layers, weights, shape keys and materials.

    They go to the vertices, edges and faces that lie where they did. If anything finds no place,
    the earlier mesh stays in the file.
    """
    old, groups = obj.data, obj.vertex_groups.keys()
    now = _hashes(old)
    baked = json.loads(old.get(_AS_BAKED) or new[_AS_BAKED])
    edited = {name for name in now.keys() | baked.keys() if now.get(name) != baked.get(name)}
    carried = edited - _NEVER_CARRIED
    if _AS_BAKED not in old:  # from version 0.1.0: a difference may be the artist's or the parts'
        carried -= baked.keys()
    is_lost = carried != edited or any(a.data_type not in _LAYOUTS for a in _attributes(old))

    obj.data = new
    for key in set(old.keys()) - {_AS_BAKED}:
        new[key] = old[key]
    if carried or groups or old.shape_keys:
        sources = _match_elements(old, new)
        is_lost |= any(lost for _, lost in sources.values())
        _carry_attributes(old, new, carried, {domain: s for domain, (s, _) in sources.items()})
        _carry_weights(old, obj, groups, sources["POINT"][0])
        if old.shape_keys:
            _carry_shape_keys(old, obj, sources["POINT"][0])
            is_lost |= bool(old.shape_keys.animation_data)
    if old.users:
        return
    name = old.name
    if is_lost:
        old.name, old.use_fake_user = f"{name} before", True
        report.warn(
            "EARLIER_MESH_KEPT",
            f"Some changes to {quoted(obj.name)} do not fit the new bake, so its earlier mesh is "
            f"kept in this file as {quoted(old.name)}; copy them from there",
        )
    else:
        bpy.data.meshes.remove(old)
    new.name = name


def _attributes(mesh: Mesh) -> list[Attribute]:
    return [attribute for attribute in mesh.attributes if not attribute.name.startswith(".")]


def _values(attribute: Any) -> NDArray[Any]:
    key, kind, width = _LAYOUTS[attribute.data_type]
    return _read_array(attribute.data, key, kind, width)


def _read_array(items: Any, key: str, kind: type, width: int) -> NDArray[Any]:
    values: NDArray[Any] = np.empty((len(items), width), kind)
    items.foreach_get(key, values.ravel())
    return values


def _hashes(mesh: Mesh) -> dict[str, str]:
    layers = [a for a in _attributes(mesh) if a.data_type in _LAYOUTS]
    contents = {layer.name: _values(layer).tobytes() for layer in layers}
    for name in _DROPPED_IF_ZERO & contents.keys():
        if not contents[name].strip(b"\0"):
            del contents[name]
    contents[_SLOTS] = repr([slot and slot.name_full for slot in mesh.materials]).encode()
    return {name: hashlib.sha256(data).hexdigest()[:16] for name, data in contents.items()}


def _element_positions(mesh: Mesh) -> dict[str, F32]:
    """Returns, for each domain, rows of coordinates that identify its elements."""
    points = _read_array(mesh.vertices, "co", np.float32, 3)
    ends = points[_read_array(mesh.edges, "vertices", np.int32, 2)]
    centers = _read_array(mesh.polygons, "center", np.float32, 3)
    sizes = _read_array(mesh.polygons, "loop_total", np.int32, 1).ravel()
    corners = points[_read_array(mesh.loops, "vertex_index", np.int32, 1).ravel()]
    return {
        "POINT": points,
        "EDGE": np.hstack([ends.min(axis=1), ends.max(axis=1)]),
        "FACE": centers,
        "CORNER": np.hstack([corners, centers.repeat(sizes, axis=0)]),
    }


def _match_elements(old: Mesh, new: Mesh) -> dict[str, tuple[NDArray[np.intp], bool]]:
    """Matches the new mesh's elements to the old one's by position.

    Returns for each domain the old index (or -1) of every new element, and whether any old element
    has no match.
    """
    result = {}
    new_places = _element_positions(new)
    for domain, before in _element_positions(old).items():
        after = new_places[domain]
        if np.array_equal(before, after):
            result[domain] = np.arange(len(after)), False
            continue
        labels = np.unique(np.vstack([before, after]), axis=0, return_inverse=True)[1].ravel()
        old_labels, new_labels = labels[: len(before)], labels[len(before) :]
        index = np.full(len(labels), -1)
        index[old_labels] = np.arange(len(before))
        result[domain] = index[new_labels], not np.isin(old_labels, new_labels).all()
    return result


def _carry_attributes(
    old: Any, new: Any, names: set[str], sources: dict[str, NDArray[np.intp]]
) -> None:
    if _SLOTS in names:
        for index, material in enumerate(old.materials):
            if index == len(new.materials):
                new.materials.append(None)
            new.materials[index] = material
    for name in names - {_SLOTS} - set(old.attributes.keys()):
        if name in new.attributes:
            new.attributes.remove(new.attributes[name])
    for layer in (layer for layer in _attributes(old) if layer.name in names):
        own = new.attributes.get(layer.name)
        if own and (own.data_type, own.domain) != (layer.data_type, layer.domain):
            new.attributes.remove(own)
        if layer.name not in new.attributes:
            new.attributes.new(layer.name, layer.data_type, layer.domain)
        own, source = new.attributes[layer.name], sources[layer.domain]
        values = _values(own)
        values[source >= 0] = _values(layer)[source[source >= 0]]
        own.data.foreach_set(_LAYOUTS[own.data_type][0], values.ravel())
    for role in ("active_color_name", "default_color_name"):
        if (name := getattr(old.attributes, role)) in names:
            setattr(new.attributes, role, name)


def _carry_weights(old: Mesh, obj: Object, names: list[str], source: NDArray[np.intp]) -> None:
    groups = [obj.vertex_groups.new(name=name) for name in names]
    for index, old_index in enumerate(source.tolist() if groups else ()):
        for entry in old.vertices[old_index].groups if old_index >= 0 else ():
            groups[entry.group].add([index], entry.weight, "REPLACE")


def _carry_shape_keys(old: Mesh, obj: Any, source: NDArray[np.intp]) -> None:
    rest = _read_array(old.vertices, "co", np.float32, 3)
    for block in old.shape_keys.key_blocks:
        key = obj.shape_key_add(name=block.name, from_mix=False)
        points = _read_array(obj.data.vertices, "co", np.float32, 3)
        points[source >= 0] += (_read_array(block.data, "co", np.float32, 3) - rest)[
            source[source >= 0]
        ]
        key.data.foreach_set("co", points.ravel())
        for setting in _KEY_SETTINGS:
            setattr(key, setting, getattr(block, setting))
    keys = obj.data.shape_keys.key_blocks
    for block in old.shape_keys.key_blocks:
        keys[block.name].relative_key = keys[block.relative_key.name]
