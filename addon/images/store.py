"""The textures of an export. A format adds only how they are encoded and where they go."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from .. import _native
from ..core.arrays import U8
from ..core.output import Bytes
from ..core.ownership import OwnedFiles
from ..core.record import short_hash
from ..core.report import Progress, Steps, quoted
from ..snapshot import Image, ImageSource, Texture
from .plan import TexturePlan, changes_nothing, make_texture, plan_original
from .png import encode_png

Placed = TypeVar("Placed")  # what a format needs to refer to a texture


class TextureRequest(NamedTuple):
    plan: TexturePlan
    name: str  # for its file, without a suffix
    settings: Hashable = ()  # all that the format's result depends on besides the texels


class TextureStore(ABC, Generic[Placed]):
    """Makes each distinct texture once, and hands it to the format."""

    keeps_originals = False  # the format has a use for an image as it is stored
    hashes_inputs = True  # to find equal textures, in this export and the last, before encoding

    def __init__(self, images: Sequence[Image], source: ImageSource) -> None:
        self._by_plan: dict[Hashable, Placed | None] = {}
        self._by_inputs: dict[str, Placed | None] = {}
        self.read_from(images, source)

    def read_from(self, images: Sequence[Image], source: ImageSource) -> None:
        """Goes on with the images of another snapshot, as for the next frame of a sequence."""
        self.images = images
        self.source = source
        self._digests: dict[int, str] = {}

    def image_of(self, plan: TexturePlan) -> Image | None:
        """Returns the image that a texture is named after."""
        return self.images[plan.layers[0].image] if plan.layers else None

    def label(self, request: TextureRequest) -> str:
        """Returns what messages call a texture."""
        image = self.image_of(request.plan)
        return (image.blender_name or image.name) if image else request.name

    def brightest(self, texture: Texture) -> float:
        """Returns the highest value in a texture's image, or 1 if none is higher."""
        pixels = self.images[texture.image].is_hdr and self.source.load_pixels(texture.image)
        colors = pixels.texels[..., :3] if pixels else np.ones(1)
        return float(colors.max(initial=1, where=np.isfinite(colors)))

    def get(self, request: TextureRequest) -> Steps[Placed | None]:
        """Places a texture unless an equal one is there. Returns None if it cannot be decoded."""
        plan = request.plan
        is_original = self.keeps_originals and changes_nothing(plan, self.images)
        if is_original:
            request = self._as_original(request)
        layers = [(self.images[index], is_darkened) for index, is_darkened in request.plan.layers]
        key = *layers, request.plan[1:], request.settings
        if key not in self._by_plan:
            self._by_plan[key] = yield from self._provide(request, is_original)
        return self._by_plan[key]

    @abstractmethod
    def _write(self, request: TextureRequest, rgba: U8, inputs: str) -> Steps[Placed]:
        """Encodes and places texels. `inputs` is a hash of all that the result depends on."""

    def _copy(self, request: TextureRequest, inputs: str) -> Placed | None:
        """Places the image's own file. Only a format that keeps originals is asked to."""
        return None

    def _reuse(self, request: TextureRequest, inputs: str) -> Placed | None:
        """Takes over what the last export made from these inputs, if that is still there."""
        return None

    def _can_copy(self, image: Image) -> bool:
        return self.keeps_originals and bool(image.suffix)

    def _as_original(self, request: TextureRequest) -> TextureRequest:
        index = request.plan.layers[0].image
        image = self.images[index]
        return request._replace(plan=plan_original(index, image), name=image.name)

    def _provide(self, request: TextureRequest, is_original: bool) -> Steps[Placed | None]:
        plan = request.plan
        images = [self.images[layer.image] for layer in plan.layers]
        if is_original and self._can_copy(images[0]):
            return self._copy(request, "")
        # An image that exists only in Blender's memory is quicker to hash once it is converted.
        if not (self.hashes_inputs and all(each.suffix or each.baked_from for each in images)):
            return (yield from self._make(request, is_original, ""))
        sources = [(self._digest(index), is_darkened) for index, is_darkened in plan.layers]
        inputs = _hash((sources, plan[1:], request.settings))
        if not self._is_known(request, inputs):
            self._by_inputs[inputs] = yield from self._make(request, is_original, inputs)
        return self._by_inputs[inputs]

    def _digest(self, index: int) -> str:
        if index not in self._digests:
            self._digests[index] = self.source.digest(index)
        return self._digests[index]

    def _is_known(self, request: TextureRequest, inputs: str) -> bool:
        if inputs not in self._by_inputs and (earlier := self._reuse(request, inputs)):
            self._by_inputs[inputs] = earlier
        return inputs in self._by_inputs

    def _make(
        self, request: TextureRequest, is_original: bool, inputs: str
    ) -> Steps[Placed | None]:
        plan, image = request.plan, self.image_of(request.plan)
        yield Progress(0.0, f"Reading {quoted(self.label(request))}")
        may_be_original = bool(image and not image.baked_from) and not is_original
        compares = self.keeps_originals and may_be_original
        texels = make_texture(plan, self.images, self.source, compares=compares)
        if texels is None:
            return None
        if image and texels.is_original:
            if self._can_copy(image):
                return self._copy(request, inputs)
            request = self._as_original(request)
        if not self.hashes_inputs:
            return (yield from self._write(request, texels.rgba, ""))
        if not inputs:
            inputs = _hash((texels.rgba.shape, request.settings), texels.rgba)
            if self._is_known(request, inputs):
                return self._by_inputs[inputs]
        self._by_inputs[inputs] = yield from self._write(request, texels.rgba, inputs)
        return self._by_inputs[inputs]


class TextureFiles(TextureStore[str]):
    """Textures as files of an export, PNG by default. Each goes by its place among those files."""

    def __init__(
        self, images: Sequence[Image], source: ImageSource, files: OwnedFiles, folder: str = ""
    ) -> None:
        """`folder` is empty, or ends in a slash."""
        super().__init__(images, source)
        self.written = 0
        self.reused = 0
        self._files = files
        self._folder = folder
        self._earlier = {entry.inputs: place for place, entry in files.earlier.items()}

    def _encode(self, request: TextureRequest, rgba: U8) -> Steps[tuple[str, Bytes]]:
        """Returns a file's suffix and content."""
        yield from ()
        return ".png", encode_png(rgba)

    def _write(self, request: TextureRequest, rgba: U8, inputs: str) -> Steps[str]:
        suffix, data = yield from self._encode(request, rgba)
        return self._add(request, suffix, data, inputs)

    def _copy(self, request: TextureRequest, inputs: str) -> str | None:
        index = request.plan.layers[0].image
        data = self.source.read_file(index)
        if not (inputs or self._files.has_written(data) or self.source.can_decode(index)):
            return None
        return self._add(request, self.images[index].suffix, data, inputs)

    def _reuse(self, request: TextureRequest, inputs: str) -> str | None:
        earlier = self._earlier.get(inputs)
        if not (earlier and self._files.is_intact(earlier)):
            return None
        place = self._claim(request, Path(earlier).suffix)
        self._files.reuse(place, earlier)
        self.reused += 1
        return place

    def _add(self, request: TextureRequest, suffix: str, data: Bytes, inputs: str) -> str:
        place = self._claim(request, suffix)
        self._files.write(place, data, inputs)
        self.written += 1
        return place

    def _claim(self, request: TextureRequest, suffix: str) -> str:
        plan, image = request.plan, self.image_of(request.plan)
        identity = image.library if image else ""
        if not image or plan != plan_original(plan.layers[0].image, image):
            identity = repr((image and image.library, (plan.recipes, plan.filtering)))
        return self._folder + self._files.claim(request.name, suffix, self._folder, identity)


def _hash(facts: object, texels: U8 | None = None) -> str:
    result = hashlib.sha256(repr((_native.VERSION, facts)).encode())
    if texels is not None:
        result.update(texels.data)
    return short_hash(result)
