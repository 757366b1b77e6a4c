"""Shares materials and images between imports.

A world comes in many chunks, and MCprep does not know a block whose material ends in ".001".
"""

import hashlib
from dataclasses import replace
from typing import Any

import bpy

from ...core.report import Report
from ...snapshot import Input, Material, Scene
from .materials import build_material, load_image

_SOURCE = "meshport_source"  # a hash of all that the import knew about it


def shared_materials(scene: Scene, made: list[Any], report: Report) -> list[Any]:
    """Returns a material for each of the scene's, and adds those that are new to `made`."""
    known = _by_source(bpy.data.materials) | _by_source(bpy.data.images)

    def keep(source: str, data: Any) -> None:
        data[_SOURCE] = source
        known[source] = data
        made.append(data)

    image_sources = [_hash(image) for image in scene.images]
    sources = [_material_source(material, image_sources) for material in scene.materials]
    for material, source in zip(scene.materials, sources, strict=True):
        if source not in known:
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


def _material_source(material: Material, image_sources: list[str]) -> str:
    """Hashes a material with its images' sources, since each file numbers its images anew."""
    unnumbered = [
        replace(value, texture=replace(value.texture, image=0))
        if isinstance(value, Input) and value.texture
        else value
        for value in vars(material).values()
    ]
    return _hash((unnumbered, [image_sources[texture.image] for texture in material.textures()]))


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
