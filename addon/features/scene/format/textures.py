"""The texture files of a scene: one for each distinct content and recipe."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from .... import _native
from ....core.arrays import U8
from ....core.output import Bytes
from ....core.record import short_hash
from ....core.report import Progress, Report, Steps, quoted
from ....images.dds import encode_dds
from ....images.plan import TexturePlan, make_texture
from ....images.png import encode_png
from ....images.recipes import to_rgba8
from ....snapshot import Channel, ImageSource, Scene
from ..options import SceneOptions
from .layout import Layout


class TextureFiles:
    def __init__(
        self,
        scene: Scene,
        source: ImageSource,
        options: SceneOptions,
        layout: Layout,
        report: Report,
    ) -> None:
        self._images = scene.images
        self._source = source
        self._digest = cache(source.digest)
        self._options = options
        self._layout = layout
        self._report = report
        self._references: dict[str, str | None] = {}
        report.stats |= {"textures": 0, "textures_encoded": 0}

    def reference(self, plan: TexturePlan, material: str, role: str) -> Steps[str | None]:
        """Writes a texture unless it exists. Returns its path, or None if it cannot be decoded."""
        options = self._options
        settings = _native.VERSION, options.textures, options.mipmaps, plan[2:]
        text = repr((settings, [self._digest(image) for image in plan.images]))
        inputs = short_hash(hashlib.sha256(text.encode()))
        if inputs not in self._references:
            self._references[inputs] = yield from self._write(plan, inputs, material, role)
        return self._references[inputs]

    def _write(self, plan: TexturePlan, inputs: str, material: str, role: str) -> Steps[str | None]:
        image = None if plan.image is None else self._images[plan.image]
        stem = image.name if image else material
        whole = Channel.LUMINANCE if plan.filtering.usage == "data" else Channel.RED
        if not image or plan.recipes[0].channel != whole:
            stem += f"_{role}"
        identity = repr((image and image.library, plan[2:]))
        if earlier := self._layout.earlier_place(inputs):
            name = self._layout.claim(stem, Path(earlier).suffix, identity)
            self._layout.reuse(name, earlier)
        elif made := (yield from self._make(plan, image.blender_name if image else material)):
            suffix, data = made
            name = self._layout.claim(stem, suffix, identity)
            self._layout.write(name, data, inputs)
        else:
            return None
        self._report.count("textures")
        self._report.count("textures_encoded", earlier is None)
        return self._layout.from_part(name)

    def _make(self, plan: TexturePlan, name: str) -> Steps[tuple[str, Bytes] | None]:
        yield Progress(0.0, f"Reading {quoted(name)}")
        rgba = make_texture(plan, self._source)
        if rgba is None:
            return None
        is_scaled = any(abs(recipe.factor) != 1 for recipe in plan.recipes[:3])
        if plan.filtering.usage == "normal" and is_scaled:
            rgba = _native.normalised(rgba)
        if self._options.textures == "dds":
            mipmaps = self._options.mipmaps
            data = yield from encode_dds(rgba, plan.filtering, self._report, name, mipmaps=mipmaps)
            return ".dds", data
        if plan.image is not None and self._is_original(plan.image, rgba):
            return self._images[plan.image].suffix, self._source.read_file(plan.image)
        return ".png", encode_png(rgba)

    def _is_original(self, index: int, rgba: U8) -> bool:
        """Tells whether the image's own file holds exactly these texels, so it can be copied."""
        is_plain_file = self._images[index].suffix not in ("", ".exr", ".hdr")
        pixels = self._source.load_pixels(index) if is_plain_file else None
        if pixels is None:
            return False
        return np.array_equal(to_rgba8(pixels, srgb=pixels.srgb or pixels.premultiplied), rgba)
