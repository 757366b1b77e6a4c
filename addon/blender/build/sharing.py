"""Materials and images from files, which later imports use again.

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
    """One for each of the scene's. Whatever is new joins `made`."""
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
    """Of copies, the one whose name sorts first."""
    local = (data for data in reversed(collection[:]) if not data.library)
    return {str(data[_SOURCE]): data for data in local if _SOURCE in data}


def _material_source(material: Material, image_sources: list[str]) -> str:
    """Each file numbers its images in its own way, so they count by their sources."""
    unnumbered = [
        replace(value, texture=replace(value.texture, image=0))
        if isinstance(value, Input) and value.texture
        else value
        for value in vars(material).values()
    ]
    return _hash((unnumbered, [image_sources[texture.image] for texture in material.textures()]))


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
