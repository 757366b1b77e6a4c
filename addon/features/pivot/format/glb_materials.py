"""Gives a .glb plain materials that use the shaders' own texture files, and embed none."""

import math
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ....core.names import unique_names
from .godot_scene import Call
from .godot_surfaces import Surface

_NEAREST, _LINEAR, _NEAREST_MIPMAPS, _LINEAR_MIPMAPS = 9728, 9729, 9984, 9987
_WRAPS = 10497, 33071, 33648  # repeat, extend, mirror
_TRANSFORM, _STRENGTH = "KHR_texture_transform", "KHR_materials_emissive_strength"


class _Lists:
    """The lists of a glTF document, each of which holds an item once."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self._places: dict[str, dict[str, int]] = {}

    def place(self, key: str, item: object) -> int:
        """Returns an item's index in one of the lists, to which it is added if new."""
        items: list[object] = self._document.setdefault(key, [])
        if key not in self._places:
            self._places[key] = {repr(each): place for place, each in enumerate(items)}
        place = self._places[key].setdefault(repr(item), len(items))
        if place == len(items):
            items.append(item)
        return place


def describe_materials(document: dict[str, Any], surfaces: Mapping[str, Surface]) -> None:
    """Replaces the materials of a glTF document. `surfaces` has one for each of their names."""
    own = [surfaces[material["name"]] for material in document.get("materials", ())]
    lists = _Lists(document)
    for place, name in enumerate(unique_names([surface.name for surface in own])):
        document["materials"][place] = {"name": name} | _material(lists, own[place])


def _material(lists: _Lists, surface: Surface) -> dict[str, Any]:
    values: dict[str, Any] = surface.parameters
    files = surface.textures

    def map_of(key: str, role: str) -> dict[str, Any]:
        file = files.get(f"{role}_texture")
        return {key: _texture(lists, file, values)} if file else {}

    # glTF has one texture for both numbers, so the metal of a second one is left out.
    packed = "roughness" if "roughness_texture" in files else "metallic"
    has_metal = files.get("metallic_texture") in (None, files.get(f"{packed}_texture"))
    result: dict[str, Any] = {
        "doubleSided": not surface.variant.culled,
        "pbrMetallicRoughness": {
            "baseColorFactor": [*_linear(values["albedo"]), values["albedo"].arguments[3]],
            "metallicFactor": _share(values["metallic"]) * has_metal,
            "roughnessFactor": _share(values["roughness"]),
            **map_of("baseColorTexture", "albedo"),
            **map_of("metallicRoughnessTexture", packed),
        },
        **map_of("normalTexture", "normal"),
    }
    if "alpha_cutoff" in values:
        result |= {"alphaMode": "MASK", "alphaCutoff": values["alpha_cutoff"]}
    elif surface.variant.blended:
        result["alphaMode"] = "BLEND"
    if "emission" in values:
        strength = max(values["emission_strength"], 0.0)
        result["emissiveFactor"] = [c * min(strength, 1) for c in _linear(values["emission"])]
        result |= map_of("emissiveTexture", "emission")
        if strength > 1:
            result |= _extension(lists, _STRENGTH, {"emissiveStrength": strength})
    return result


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _linear(color: Call) -> list[float]:
    parts = map(_share, color.arguments[:3])
    return [c / 12.92 if c <= 0.04045 else _share(((c + 0.055) / 1.055) ** 2.4) for c in parts]


def _texture(lists: _Lists, file: str, values: dict[str, Any]) -> dict[str, Any]:
    wrap = _WRAPS[values["wrap"]]
    near, far = (_NEAREST, _NEAREST_MIPMAPS) if values["pixelated"] else (_LINEAR, _LINEAR_MIPMAPS)
    sampler = {"magFilter": near, "minFilter": far, "wrapS": wrap, "wrapT": wrap}
    texture = {
        "source": lists.place("images", {"uri": quote(file)}),
        "sampler": lists.place("samplers", sampler),
    }
    result = {"index": lists.place("textures", texture)}
    (uu, uv, u0), (vu, vv, v0) = values["albedo_u"].arguments, values["albedo_v"].arguments
    if (uu, uv, u0, vu, vv, v0) == (1, 0, 0, 0, 1, 0):
        return result
    turn = math.atan2(-vu, uu)
    scale = math.hypot(uu, vu), uv * math.sin(turn) + vv * math.cos(turn)
    transform = {"offset": (u0, v0), "rotation": turn, "scale": scale}
    return result | _extension(lists, _TRANSFORM, transform)


def _extension(lists: _Lists, name: str, content: object) -> dict[str, Any]:
    lists.place("extensionsUsed", name)
    return {"extensions": {name: content}}
