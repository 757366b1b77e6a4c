"""The channel for materials whose textures each move, jump and change their picture in a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ....core.arrays import F64, Vec3
from ....core.report import Report
from ....snapshot import ImageSource, Material, Pixels, Texture, Track
from ....snapshot.graph import Graph, Term
from ....snapshot.request import CaptureRequest
from ...actions import Take
from ..images import ImageLibrary
from ..materials.expression import ONE, ZERO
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
        readings = [self._without_gap(reading) for reading in readings]
        found: dict[str, F64] = {}
        if not self._present.unresolved and (now := _layout(present, present)).size:
            layouts = np.array([_layout(reading.material, present) for reading in readings])
            if differs(layouts[..., 0], now[:, 0]):
                found["images"] = layouts[..., 0] + self._first_image
            if differs(layouts[..., 1:], now[:, 1:]):
                found["uv_transforms"] = layouts[..., 1:]
            readings = [replace(r, material=_laid_as(r.material, present)) for r in readings]
        if present.graph:
            rows = [_constants(present.graph, reading.material.graph) for reading in readings]
            if None not in rows:
                if differs(constants := np.array(rows), [t.value for t in present.graph.terms]):
                    found["constants"] = constants
                readings = [
                    replace(r, material=replace(r.material, graph=present.graph)) for r in readings
                ]
        own = (Track("material", i, *each) for each in found.items() for i in self._indices)
        for track in (*super().tracks(readings, take), *own):
            yield _on_whole_frames(track)

    def _without_gap(self, reading: Surface) -> Surface:
        """Gives a frame that is wholly clear the present inputs, as its own are not read."""
        present, own = self._present.material, reading.material
        if own.graph or present.graph or own.alpha.texture or any(own.alpha.constant):
            return reading
        if own.unlit == present.unlit:
            return reading
        return replace(self._present, material=replace(present, alpha=present.alpha.scaled(0)))


def _constants(present: Graph, graph: Graph | None) -> list[Vec3] | None:
    """Returns values for the present graph's terms that make it compute the other, if any do."""
    if graph is None or (graph.cutoff, graph.blending) != (present.cutoff, present.blending):
        return None
    found: dict[int, Vec3] = {}

    @cache
    def matches(index: int | None, other: int | None) -> bool:
        if index is None or other is None:
            return index == other
        term, own = present.terms[index], graph.terms[other]
        if term.kind == own.kind == "constant":
            return found.setdefault(index, own.value) == own.value
        if term.kind == "multiply" and _has_constant(present, term) > _has_constant(graph, own):
            # A factor of 0 or 1 leaves no term.
            factor, rest = sorted(term.operands, key=lambda i: present.terms[i].kind != "constant")
            is_zero = own.kind == "constant" and not any(own.value)
            value = ZERO if is_zero else ONE
            return found.setdefault(factor, value) == value and (is_zero or matches(rest, other))
        if (term.kind, term.value) != (own.kind, own.value):
            return False
        if term.kind.startswith(("texture", "paint")):
            return term.operands == own.operands
        return all(map(matches, term.operands, own.operands))

    roots = (present.color, graph.color), (present.alpha, graph.alpha), (present.glow, graph.glow)
    if not all(matches(*pair) for pair in roots):
        return None
    return [found.get(index, term.value) for index, term in enumerate(present.terms)]


def _has_constant(graph: Graph, term: Term) -> bool:
    return term.kind == "multiply" and any(graph.terms[i].kind == "constant" for i in term.operands)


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
