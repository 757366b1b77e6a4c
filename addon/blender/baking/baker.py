"""Turns jobs into maps: from the cache if it has them, or else by Cycles, in bounded batches."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ... import _native
from ...core.arrays import F32, F64, U8
from ...core.report import Progress, Steps, quoted
from ...images.recipes import Recipe, to_rgba8
from ...snapshot import Channel, Pixels
from ..capture.images import ImageLibrary
from ..capture.materials.expression import Operation, Value, number
from ..capture.materials.operations import make, rewritten
from .cache import BakeCache, BakedMap
from .cycles import BakingScene, Band, CannotBake
from .jobs import Encoding, Job, Layout, PlacedLayout, Plane
from .node_trees import BIAS

_BATCH_TEXELS = 1 << 21  # Blender needs about 200 bytes for each, and Esc waits for a batch
_BATCH_PLANES = 64  # each change to a node tree costs more, the more of them there are


class _Rows(NamedTuple):
    """The texels of one band."""

    texels: NDArray[Any]
    sums: F64  # of the colours of some covered texels, and then their number
    scale: float = 1.0


class Baker:
    def __init__(self, images: ImageLibrary, scene: BakingScene, refusal: str) -> None:
        self.scene = scene
        self.refusal = refusal  # why nothing is to be baked, if so
        self._cache = BakeCache()
        self.keys: dict[Job, str] = {}
        self.failures: dict[str, str] = {}  # by key, the reason
        self.fresh: set[str] = set()  # the keys that Cycles baked in this export
        self._images = images
        self._image_digest = cache(images.digest)
        self._layout_digest = cache(_layout_digest)

    def run(self, jobs: Mapping[Job, str]) -> Steps[None]:
        """Puts each job's map into the cache, or notes its failure. Each job has a name to show."""
        missing: dict[str, Job] = {}
        for job, name in jobs.items():
            key = self.keys[job] = self._key(job)
            if self.refusal:
                self.failures[key] = self.refusal
            elif key not in missing and key not in self.failures and not self._cache.load(key):
                missing[key] = job
            yield Progress(0.0, f"Preparing {quoted(name)}")
        total, done = sum(_texels(job.target.size) for job in missing.values()), 0
        parts: dict[Job, list[_Rows]] = {job: [] for job in missing.values()}
        for batch in _batches(missing.values()):
            yield Progress(done / total, f"Baking {quoted(jobs[batch[0].job])}")
            self._bake([band for band in batch if self.keys[band.job] not in self.failures], parts)
            done += sum(_texels(band.size) for band in batch)
        if missing:
            self._cache.trim()

    def result(self, job: Job) -> BakedMap | None:
        return None if self.keys[job] in self.failures else self._cache.load(self.keys[job])

    def _bake(self, bands: list[Band], parts: dict[Job, list[_Rows]]) -> None:
        if not bands:
            return
        try:
            usable = [
                Band(job._replace(value=self._usable(job.value)), rows) for job, rows in bands
            ]
            for (job, rows), pixels in zip(bands, self.scene.bake(usable), strict=True):
                if self.keys[job] in self.fresh:
                    continue
                parts[job].append(_encoded(pixels, job.encoding))
                if rows.stop == job.target.size[1]:
                    self._cache.save(self.keys[job], _joined(parts.pop(job), job))
                    self.fresh.add(self.keys[job])
        except CannotBake as failure:
            if len(bands) == 1:
                self.failures[self.keys[bands[0].job]] = str(failure)
            for band in bands if len(bands) > 1 else ():  # to find which of them it was
                self._bake([band], parts)

    def _usable(self, value: Value) -> Value:
        """Returns the value with grey for each image that cannot be decoded, and not pink."""

        def replacement(operation: Operation) -> Value | None:
            is_bad = "image" in operation.settings and not self._images.size(
                operation.settings["image"]
            )
            return number(1.0 if operation.output == "Alpha" else 0.5) if is_bad else None

        return rewritten({0: value}, replacement)[0]

    def _key(self, job: Job) -> str:
        def by_content(operation: Operation) -> Value | None:
            if "image" not in operation.settings:
                return None
            settings = {
                **operation.settings,
                "image": self._image_digest(operation.settings["image"]),
            }
            inputs = rewritten(operation.inputs, by_content)
            return make("Image", operation.output, inputs, of=operation.kind, settings=settings)

        target: object = job.target
        if isinstance(job.target, PlacedLayout):
            placed = [(mesh.digest(), matrix.tobytes()) for mesh, matrix in job.target.neighbours]
            target = self._layout_digest(job.target.layout), job.target.matrix.tobytes(), placed
        value = rewritten({0: job.value}, by_content)[0]
        text = repr((_native.VERSION, bpy.app.version, value, target, job.encoding))
        return hashlib.sha256(text.encode()).hexdigest()[:32]


def _layout_digest(layout: Layout) -> bytes:
    domains = {name: attribute.domain for name, attribute in layout.attributes.items()}
    result = hashlib.sha256(repr((layout.side, layout.mesh.uv_names, domains)).encode())
    result.update(layout.mesh.digest())
    for array in layout.uvs, *(a.values for a in layout.attributes.values()), *(layout.edges or ()):
        result.update(array.data)
    return result.digest()


def _texels(size: tuple[int, int]) -> int:
    return size[0] * size[1]


def _batches(jobs: Iterable[Job]) -> Iterator[list[Band]]:
    """Yields what each call of Cycles bakes. Small planes share a call."""
    waiting: dict[bool, list[Band]] = {False: [], True: []}
    for job in jobs:
        width, height = job.target.size
        step = max(_BATCH_TEXELS // width, 1)
        bands = [Band(job, range(row, min(row + step, height))) for row in range(0, height, step)]
        if len(bands) > 1 or not isinstance(job.target, Plane):
            yield from ([band] for band in bands)
            continue
        batch = waiting[job.encoding == "normal"]
        texels = sum(_texels(band.size) for band in (*batch, *bands))
        if len(batch) == _BATCH_PLANES or texels > _BATCH_TEXELS:
            yield batch[:]
            batch.clear()
        batch += bands
    yield from filter(None, waiting.values())


def _encoded(pixels: F32, encoding: Encoding) -> _Rows:
    bias = 0.0 if encoding == "normal" else BIAS
    step = 1 + pixels.size // (1 << 18)
    some = pixels.reshape(-1, 4)[:: step | 1]
    some = np.nan_to_num(some[some[:, 3] > 0], posinf=bias, neginf=bias).astype(np.float64)
    if len(some) and not some[:, :3].any():
        raise CannotBake("it has too many nodes for Cycles; simplify it")
    sums = some.sum(axis=0) - np.array([bias, bias, bias, 0]) * len(some)
    if encoding == "samples":
        return _Rows(np.nan_to_num(pixels[::-1] - bias), sums)
    scale = 1.0
    if encoding == "light":
        scale = max(float(pixels.max(initial=0, where=np.isfinite(pixels))) - bias, 1.0)
    red, green, blue = (Recipe(Channel(each), 1 / scale, -bias / scale) for each in range(3))
    recipes = red, green, blue, Recipe(Channel.ALPHA)
    source = Pixels(pixels, srgb=False, premultiplied=False)
    return _Rows(to_rgba8(source, recipes, srgb=encoding in ("color", "light")), sums, scale)


def _joined(bands: list[_Rows], job: Job) -> BakedMap:
    """Joins bands into a map, and spreads the colours at the edges of faces over what is empty."""
    scale = max(band.scale for band in bands)
    texels = np.concatenate([_dimmed(band, band.scale / scale) for band in reversed(bands)])
    sums = np.sum([band.sums for band in bands], axis=0)
    if not sums[3] and not texels[..., 3].any():
        raise CannotBake("its faces have no area")
    if job.encoding != "samples" and not isinstance(job.target, Plane):
        texels = _native.alpha_fill_hidden(texels)
        texels[..., 3] = 255
    mean = (sums[:3] / max(sums[3], 1)).astype(np.float32)
    return BakedMap(
        texels, mean, scale, texels.min(axis=0).min(axis=0), texels.max(axis=0).max(axis=0)
    )


def _dimmed(band: _Rows, by: float) -> U8:
    if by == 1:
        return band.texels
    red, green, blue = (Recipe(Channel(each), by) for each in range(3))
    source = Pixels(band.texels[::-1] / np.float32(255), srgb=True, premultiplied=False)
    return to_rgba8(source, (red, green, blue, Recipe(Channel.ALPHA)), srgb=True)
