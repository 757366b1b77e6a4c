"""Copies a node's settings into plain values, and from those into another node."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import bpy

_UNMAPPED = (0, 0, 0), (0, 0, 0), (1, 1, 1), "X", "Y", "Z"


def read_settings(node: Any) -> dict[str, Any]:
    """Returns the node's own settings, with its ramp or curves, but without images or objects."""
    settings, parts = _values(node), _parts(node.bl_rna)
    if "color_ramp" in parts:
        ramp = node.color_ramp
        stops = [(stop.position, stop.color[:]) for stop in ramp.elements]
        settings["color_ramp"] = _values(ramp), stops
    if "mapping" in parts:
        curves = node.mapping
        points = [[(p.location[:], p.handle_type) for p in c.points] for c in curves.curves]
        settings["mapping"] = _values(curves), points
    if "texture_mapping" in parts:
        own = node.texture_mapping
        placed = own.translation[:], own.rotation[:], own.scale[:]
        if (*placed, own.mapping_x, own.mapping_y, own.mapping_z) != _UNMAPPED:
            settings["texture_mapping"] = _values(own)
    if "image" in parts and node.image and node.image.source in ("SEQUENCE", "MOVIE"):
        settings["image_user"] = _values(node.image_user)
    return settings


def apply_settings(node: Any, settings: Mapping[str, Any]) -> None:
    """Gives a new node what `read_settings` found. Keys that are not the node's are skipped."""
    _set(node, {name: settings[name] for name in _names(node.bl_rna) if name in settings})
    for name in settings.keys() & {"texture_mapping", "image_user"}:
        _set(getattr(node, name), settings[name])
    if "color_ramp" in settings:
        _apply_ramp(node.color_ramp, *settings["color_ramp"])
    if "mapping" in settings:
        _apply_curves(node.mapping, *settings["mapping"])


def _apply_ramp(ramp: Any, values: Mapping[str, Any], stops: list[Any]) -> None:
    _set(ramp, values)
    ramp.elements.remove(ramp.elements[1])
    ramp.elements[0].position = stops[0][0]
    for position, _ in stops[1:]:
        ramp.elements.new(position)
    for element, (_, color) in zip(ramp.elements, stops, strict=True):
        element.color = color


def _apply_curves(mapping: Any, values: Mapping[str, Any], curves: list[Any]) -> None:
    _set(mapping, values)
    for curve, points in zip(mapping.curves, curves, strict=True):
        while len(curve.points) < len(points):
            curve.points.new(0, 0)
        for point, (location, handle_type) in zip(curve.points, points, strict=True):
            point.location, point.handle_type = location, handle_type
    mapping.update()


def _values(holder: Any) -> dict[str, Any]:
    values = {}
    for name in _names(holder.bl_rna):
        value = getattr(holder, name)
        values[name] = value if isinstance(value, (str, int, float)) else value[:]
    return values


def _set(holder: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if getattr(holder, name) != value:  # each change makes Blender update the whole tree
            setattr(holder, name, value)


@cache
def _parts(kind: bpy.types.Struct) -> frozenset[str]:
    return frozenset(each.identifier for each in kind.properties if each.type == "POINTER")


@cache
def _names(kind: bpy.types.Struct) -> tuple[str, ...]:
    """Returns the names of a type's plain, writable properties, without those of all nodes."""
    common = bpy.types.Node.bl_rna.properties if "bl_idname" in kind.properties else ()
    return tuple(
        each.identifier
        for each in kind.properties
        if each.type not in ("POINTER", "COLLECTION")
        and not each.is_readonly
        and each.identifier not in common
    )
