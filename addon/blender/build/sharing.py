"""Shares materials and images between imports whose files define them alike."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import bpy

from ...core.report import Report
from ...snapshot import Scene, Texture
from .materials import build_material, load_image

_SOURCE = "meshport_source"  # a hash of all that the import knew about it


def shared_materials(
    scene: Scene, existing: Mapping[str, Any], made: list[Any], report: Report
) -> list[Any]:
    """Returns a material for each of the scene's, and adds those that are new to `made`.

    Those that `existing` has by name are taken from there.
    """
    known = _by_source(bpy.data.materials) | _by_source(bpy.data.images)

    def keep(source: str, data: Any) -> None:
        data[_SOURCE] = source
        known[source] = data
        made.append(data)

    image_sources = [_hash(_described(image, [])) for image in scene.images]
    sources = [_hash(_described(material, image_sources)) for material in scene.materials]
    for material, source in zip(scene.materials, sources, strict=True):
        if material.name in existing:
            known[source] = existing[material.name]
        elif source not in known:
            used = {texture.image for texture in material.textures()}
            for index in sorted(index for index in used if image_sources[index] not in known):
                keep(image_sources[index], load_image(scene.images[index], report))
            images = {index: known[image_sources[index]] for index in used}
            keep(source, build_material(material, images))
    return [known[source] for source in sources]


def _by_source(collection: Any) -> dict[str, Any]:
    """Returns the data that imports made, by source. Of copies, the first by name wins."""
    local = (data for data in reversed(collection[:]) if not data.library)
    return {str(data[_SOURCE]): data for data in local if _SOURCE in data}


def _described(value: Any, image_sources: list[str]) -> object:
    """Returns the fields that differ from their defaults, so that a new field changes no hash.

    A texture names its image by source, since each file numbers its images anew.
    """
    if not is_dataclass(value):
        return str(value)
    found = {
        entry.name: _described(getattr(value, entry.name), image_sources)
        for entry in fields(value)
        if getattr(value, entry.name) != entry.default
    }
    if isinstance(value, Texture):
        found["image"] = image_sources[value.image]
    return sorted(found.items())


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
