"""Channels for all that is not motion: morph weights, visibility, lights, cameras and materials."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ....core.arrays import F64
from ....core.report import Report, listed, quoted
from ....snapshot import Input, Material, Track
from ....snapshot.clip import PROPERTIES
from ....snapshot.request import CaptureRequest
from ...actions import Take, chosen_takes
from ..images import ImageLibrary
from ..materials.surface import Surface, read_surface
from .channel import Channel, Cue, differs
from .influences import Influences, named

_INPUTS = "base_color", "alpha", "roughness", "metallic", "emission"


class NodeValues(Channel):
    """Properties of the nodes of one object. `reader` returns them by name, given a depsgraph."""

    def __init__(
        self,
        obj: Any,
        owners: Sequence[Any],
        nodes: list[int],
        reader: Callable[[Any], dict[str, Any]],
        present: dict[str, Any],
        report: Report,
    ) -> None:
        self.name, self.shown, self.owners = obj.name, [obj], owners
        self._nodes, self._reader, self._present, self._report = nodes, reader, present, report

    def read(self, depsgraph: Any) -> dict[str, Any]:
        return self._reader(depsgraph)

    def tracks(self, readings: list[dict[str, Any]], take: Take | None) -> Iterator[Track]:
        lost = []
        for name, present in self._present.items():
            values = [reading[name] for reading in readings]
            if name in PROPERTIES["node"] and present is not None and None not in values:
                if differs(array := np.array(values, np.float64), present):
                    yield from (Track("node", node, name, array) for node in self._nodes)
            elif any(value != values[0] for value in values):
                lost.append(name.partition(".")[2])
        _warn_of_lost(self.name, lost, self._report)


class Visibility(NodeValues):
    """Whether an object is shown. `path` is the switch that hides it."""

    is_look = True

    def __init__(
        self,
        obj: Any,
        path: str,
        nodes: list[int],
        is_hidden: bool,
        influences: Influences,
        needs: CaptureRequest,
    ) -> None:
        def read(depsgraph: Any) -> dict[str, Any]:
            return {"visible": not getattr(obj.evaluated_get(depsgraph), path)}

        owners = list(dict.fromkeys([obj, *influences.of_values([obj], path)]))
        super().__init__(obj, owners, nodes, read, {"visible": not is_hidden}, Report())
        self._takes = [take for take in chosen_takes(obj, needs.clips) if path in take.paths()]
        self._is_driven = obj.animation_data.drivers.find(path) is not None

    def cues(self, influences: Influences) -> Iterator[Cue]:
        if self._is_driven:
            return super().cues(influences)
        return (Cue(self.shown[0], *each) for each in named(self._takes).items())


class MaterialValues(Channel):
    """One material of Blender, which may have become several in the snapshot."""

    is_look = True

    def __init__(
        self,
        material: Any,
        user: Any,
        owners: Sequence[Any],
        indices: list[int],
        needs: CaptureRequest,
        report: Report,
        images: ImageLibrary | None = None,
    ) -> None:
        self.name, self.shown, self.owners = material.name, [user], owners
        self._material, self._indices, self._needs, self._report = material, indices, needs, report
        self._images = images or ImageLibrary(Report())  # the capture has given the warnings
        self._present = self._surface(material)

    def read(self, depsgraph: Any) -> Surface:
        return self._surface(self._material.evaluated_get(depsgraph))

    def tracks(self, readings: list[Surface], take: Take | None) -> Iterator[Track]:
        present, baked = self._present.material, self._present.unresolved
        frames = [reading.material for reading in readings]
        lost = {name for r in readings for name in {*baked, *r.unresolved}
                if r.unresolved.get(name) != baked.get(name)}  # fmt: skip
        values: dict[str, F64] = {}
        for name, now in vars(present).items():
            own = [getattr(frame, name) for frame in frames]
            if name in lost or all(value == now for value in own):
                continue
            if name == "emission_strength":
                values[name] = np.array(own)
            elif name in _INPUTS and (constants := _constants(now, own)) is not None:
                if differs(constants, now.constant):
                    values[name] = constants if PROPERTIES["material"][name] else constants[:, 0]
            elif not isinstance(now, Input) or any(_unmoved(v) != _unmoved(now) for v in own):
                lost.add("the mix of layers" if name.startswith("graph") else name)
        if present.textures() and not baked:
            transforms = np.array([_transform(frame, present) for frame in frames])
            if differs(transforms, _transform(present, present)):
                values["uv_transform"] = transforms
        _warn_of_lost(self.name, sorted(lost), self._report)
        for name, array in values.items():
            yield from (Track("material", index, name, array) for index in self._indices)

    def _surface(self, material: Any) -> Surface:
        return read_surface(material, self.name, self._needs.materials, self._images, Report())


def _transform(material: Material, present: Material) -> tuple[float, ...]:
    return (material.textures() or present.textures())[0].transform


def _unmoved(value: Input) -> tuple[object, ...]:
    """Returns all of an input but where its texture lies."""
    return value.factor, value.offset, _source(value)


def _source(value: Input) -> tuple[object, ...]:
    texture = value.texture
    return texture and (texture.image, texture.channel), value.vertex_color, value.cutoff


def _constants(present: Input, frames: list[Input]) -> F64 | None:
    """Returns on each frame what replaces the input's constant, or None if no constant can."""
    if present.texture is None:
        return None if any(f.texture for f in frames) else np.array([f.constant for f in frames])
    if any(_source(f) != _source(present) and (f.texture or any(f.constant)) for f in frames):
        return None
    now = np.array([present.factor, present.offset])
    terms = np.array([(frame.factor, frame.offset) for frame in frames])
    size = (now * now).sum(axis=0)
    shares = np.where(size > 0, (terms * now).sum(axis=1) / np.where(size > 0, size, 1), 1)
    return None if differs(shares[:, None] * now, terms) else shares


def _warn_of_lost(owner: str, names: list[str], report: Report) -> None:
    if names:
        report.warn(
            "VALUE_ANIMATION",
            f"{quoted(owner)}: no clip can hold how {listed(n.replace('_', ' ') for n in names)} "
            "changes, so it stays as on the current frame; key a plain value, a Mapping node, or "
            "a texture's factor that is not 0 on that frame",
        )
