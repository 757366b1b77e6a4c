"""The channel for materials whose textures each move, jump and change their picture in a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....core.arrays import F64
from ....core.report import Report
from ....snapshot import ImageSource, Material, Pixels, Texture, Track
from ....snapshot.request import CaptureRequest
from ...actions import Take
from ..images import ImageLibrary
from ..materials.surface import Surface
from .channel import differs
from .influences import node_trees
from .values import MaterialValues

# Halfway to the next frame, a jump is this share of its height from the straight line, or more.
_JUMP = 0.45


class FrameImages:
    """An ImageSource: a scene's `count` images, and after them those that only clips show."""

    def __init__(self, source: ImageSource, count: int) -> None:
        self.count = count
        self.library = ImageLibrary(Report(), every_frame=True)
        self._source = source

    def read_file(self, index: int) -> bytes:
        source, own = self._find(index)
        return source.read_file(own)

    def digest(self, index: int) -> str:
        source, own = self._find(index)
        return source.digest(own)

    def can_decode(self, index: int) -> bool:
        source, own = self._find(index)
        return source.can_decode(own)

    def load_pixels(self, index: int) -> Pixels | None:
        source, own = self._find(index)
        return source.load_pixels(own)

    def _find(self, index: int) -> tuple[ImageSource, int]:
        return (self._source, index) if index < self.count else (self.library, index - self.count)


class MaterialLooks(MaterialValues):
    """Like MaterialValues, with tracks for each texture, and with `holds` where a value jumps."""

    reads_halves = True

    def __init__(
        self,
        material: Any,
        user: Any,
        owners: Sequence[Any],
        indices: list[int],
        needs: CaptureRequest,
        report: Report,
        frames: FrameImages,
    ) -> None:
        super().__init__(material, user, owners, indices, needs, report, frames.library)
        self.is_timed = plays_sequence(material)
        self._first_image = frames.count

    def read(self, depsgraph: Any) -> Surface:
        self._images.scene_frame = depsgraph.scene.frame_current
        try:
            return super().read(depsgraph)
        finally:
            self._images.scene_frame = None

    def tracks(self, readings: list[Surface], take: Take | None) -> Iterator[Track]:
        present = self._present.material
        found: dict[str, F64] = {}
        if not self._present.unresolved and (now := _layout(present, present)).size:
            layouts = np.array([_layout(reading.material, present) for reading in readings])
            if differs(layouts[..., 0], now[:, 0]):
                found["images"] = layouts[..., 0] + self._first_image
            if differs(layouts[..., 1:], now[:, 1:]):
                found["uv_transforms"] = layouts[..., 1:]
            readings = [replace(r, material=_laid_as(r.material, present)) for r in readings]
        own = (Track("material", i, *each) for each in found.items() for i in self._indices)
        for track in (*super().tracks(readings, take), *own):
            yield _on_whole_frames(track)


def plays_sequence(material: Any) -> bool:
    """Tells whether an image node of the material shows more than one file of a sequence."""
    nodes = (node for tree in node_trees(material.node_tree) for node in tree.nodes)
    return any(
        node.image.source == "SEQUENCE" and node.image_user.frame_duration > 1
        for node in nodes
        if node.type == "TEX_IMAGE" and node.image
    )


def _partners(material: Material, other: Material) -> list[Texture]:
    """Returns for each texture of a material the other one's in the same place, or else its own."""
    own = material.textures()
    if material.graph or other.graph:
        is_alike = material.graph and other.graph and len(other.graph_maps) == len(own)
        return other.textures() if is_alike else own
    pairs = zip(material.textured_inputs(), own, strict=True)
    return [getattr(other, name).texture or texture for name, texture in pairs]


def _layout(material: Material, present: Material) -> F64:
    """Returns the image and the transform on a frame, for each of the present textures."""
    return np.array([(t.image, *t.transform) for t in _partners(present, material)], np.float64)


def _laid_as(material: Material, present: Material) -> Material:
    """Returns the material of a frame with the present images and transforms."""
    pairs = zip(material.textures(), _partners(material, present), strict=True)
    return material.with_textures(
        [replace(own, image=now.image, transform=now.transform) for own, now in pairs]
    )


def _on_whole_frames(track: Track) -> Track:
    """Drops a track's readings between frames, once they have told its jumps from its glides."""
    whole, halves = track.values[::2], track.values[1::2]
    axes = tuple(range(1 if whole.ndim < 3 else 2, whole.ndim))
    heights = np.abs(whole[1:] - whole[:-1]).max(axis=axes)
    strays = np.abs(halves - (whole[1:] + whole[:-1]) / 2).max(axis=axes)
    holds = np.zeros((len(whole), *heights.shape[1:]), np.uint8)
    holds[:-1] = strays > _JUMP * heights
    return track._replace(values=whole, holds=holds)
