"""Adds a pack's clips with fewer keys, and finds how far that can move a vertex."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .....core.arrays import F64
from .....core.report import Progress, Report, Steps, quoted
from .....snapshot import Scene, Track
from ..clips import beside_map
from .builder import PACK, PackBuilder, Target
from .hierarchy import Hierarchy
from .materials import PackedMaterial, split_uv_transforms
from .motion import FIELDS
from .reach import Reach, find_reaches, morph_lengths

_SHARE = 2e-4  # of its reach, by which a track may move a vertex; or of any other value's size
_FARTHEST = 1e-3  # metres, however far it reaches
_ROUNDED_WEIGHTS = 6e-5  # of a rig's radius: 16-bit weights pull a vertex between its bones
_ROUNDED_FLOATS = 1e-6  # of a distance from the origin, for each matrix on the way

_FIELDS = {
    "light.color": "color",
    "light.energy": "energy",
    "light.reach": "range",
    "light.outer_cone": "outer_angle",
    "light.inner_cone": "inner_angle",
    "camera.vertical_angle": "fov",
    "camera.ortho_height": "ortho_height",
    "camera.near": "near_z",
    "camera.far": "far_z",
    "base_color": "albedo",
    "alpha": "alpha",
    "roughness": "roughness",
    "metallic": "metallic",
    "emission": "emission",
}


class Records(NamedTuple):
    """Where the pack holds what a snapshot's tracks refer to."""

    nodes: dict[str, dict[int, int]]  # the transform, light, camera and first weight of each node
    materials: dict[int | None, PackedMaterial]


class _Keyed(NamedTuple):
    """A track before its keys are reduced."""

    target: Target
    frames: F64
    tolerance: float
    flags: int = 0
    node: int = 0  # whose vertices it moves
    leverage: float = 0.0  # how far an error of 1 moves them, in metres


class PackClips:
    def __init__(
        self,
        pack: PackBuilder,
        scene: Scene,
        hierarchy: Hierarchy,
        records: Records,
        report: Report,
    ) -> None:
        self._pack = pack
        self._scene = scene
        self._hierarchy = hierarchy
        self._records = records
        self._report = report
        self._reaches: list[Reach] = []
        # For each node, the metres that each of its fields is off by at most.
        self._errors: list[dict[Target, float]] = [{} for _ in hierarchy.nodes]

    def add(self) -> Steps[float]:
        """Adds the clips. Returns how far their keys and the rounded weights may move a vertex."""
        scene, pack = self._scene, self._pack
        if not (scene.clips or self._hierarchy.rigs):
            return 0.0
        self._reaches = find_reaches(scene, self._hierarchy)
        motions = self._motion_tracks()
        has_timeline = any(clip.is_timeline for clip in scene.clips)
        for number, clip in enumerate(scene.clips):
            first = pack.count("track")
            others = (keyed for track in clip.tracks for keyed in self._other_tracks(track))
            for keyed in (*motions[number], *others):
                keys, error = pack.keys(keyed.frames, clip.rate, keyed.tolerance, keyed.flags)
                pack.track(keyed.target, keys)
                self._note(keyed.node, keyed.target, error * keyed.leverage)
                yield Progress(number / len(scene.clips), "Reducing keys")
            pack.add(
                "clip",
                name=pack.text(clip.name),
                flags=PACK["ACTIVE"] * (clip.is_timeline if has_timeline else clip.is_active),
                duration=(clip.frame_count - 1) / clip.rate,
                frame_rate=clip.rate,
                first_frame=clip.first_frame,
                first_track=first,
                track_count=pack.count("track") - first,
            )
        return self._largest_error()

    def _note(self, node: int, target: Target, error: float) -> None:
        self._errors[node][target] = max(error, self._errors[node].get(target, 0.0))

    def _motion_tracks(self) -> list[list[_Keyed]]:
        """Returns each clip's tracks for transforms.

        A field that one clip moves has a track in each clip of its node, so any can follow another.
        """
        found: list[list[_Keyed]] = [[] for _ in self._scene.clips]
        for index, node in enumerate(self._hierarchy.nodes):
            radius, stretch, outer = self._reaches[index]
            size = outer * stretch * radius
            allowed = min(_SHARE * size, _FARTHEST)
            leverages = outer, size, outer * radius * (1 + 2 * node.motion.shear), size
            for name, leverage in zip(FIELDS if node.motion.spans else (), leverages, strict=False):
                values, target = node.motion.fields[name], ("transform", index, name)
                tolerance = allowed / leverage if allowed else _SHARE / 10
                change = _change(values, is_rotation=name == "rotation")
                if change <= tolerance:
                    self._note(index, target, change * leverage)
                    continue
                flags = PACK["ROTATION"] * (name == "rotation")
                for clip, span in node.motion.spans.items():
                    found[clip].append(
                        _Keyed(target, values[span], tolerance, flags, index, leverage)
                    )
        return found

    def _other_tracks(self, track: Track) -> Iterator[_Keyed]:
        name, nodes = track.property, self._records.nodes
        frames = track.values.reshape(len(track.values), -1)
        kind = name.partition(".")[0]
        if track.target == "material":
            if track.item in self._records.materials:
                yield from self._material_tracks(track, frames)
        elif name == "visible":
            target = "transform", nodes["transform"][track.item], name
            yield _Keyed(target, frames, _SHARE, PACK["STEP"])
        elif name == "morph_weights":
            yield from self._weight_tracks(track.item, frames)
        elif kind in ("light", "camera"):
            yield _plain((kind, nodes[kind][track.item], _FIELDS[name]), frames)

    def _material_tracks(self, track: Track, frames: F64) -> Iterator[_Keyed]:
        record, peak = self._records.materials[track.item]
        if track.property == "emission_strength":
            yield _plain(("material", record, "emission_intensity"), frames * peak)
        elif track.property != "uv_transform":
            material = self._scene.materials[track.item]
            has_map = material.base_color.texture or material.alpha.texture
            if has_map and track.property in ("base_color", "alpha"):
                present = np.array(getattr(material, track.property).constant[: frames.shape[1]])
                frames = beside_map(frames, present, material.name, self._report)
            yield _plain(("material", record, _FIELDS[track.property]), frames)
        else:
            uu, uv, _, vu, vv, _ = frames.T
            if (np.abs(uu * uv + vu * vv) > 1e-4 * np.hypot(uu, vu) * np.hypot(uv, vv)).any():
                self._report.warn(
                    "UV_SHEAR",
                    f"{quoted(self._scene.materials[track.item].name)}: its moving UVs are "
                    "sheared, which a pack leaves out; use one Mapping node of the type Point",
                )
            for name, values in split_uv_transforms(frames).items():
                yield _Keyed(("material", record, name), values, _SHARE / 2)

    def _weight_tracks(self, item: int, frames: F64) -> Iterator[_Keyed]:
        source, nodes = self._scene.nodes[item], self._records.nodes
        if source.mesh is None or item not in nodes["weight"]:
            return
        index = nodes["transform"][item]
        _, stretch, outer = self._reaches[index]
        leverages = morph_lengths(self._scene.meshes[source.mesh]) * stretch * outer
        for morph, leverage in enumerate(leverages.tolist()):
            tolerance = min(_SHARE, _FARTHEST / leverage) if leverage else _SHARE
            target = "weight", nodes["weight"][item] + morph, "value"
            yield _Keyed(target, frames[:, morph, None], tolerance, 0, index, leverage)

    def _largest_error(self) -> float:
        """Sums the errors down each chain of nodes. A skin has its bones' and its morphs'."""
        nodes = self._hierarchy.nodes
        totals: list[float] = []
        for node, errors, (radius, stretch, outer) in zip(
            nodes, self._errors, self._reaches, strict=True
        ):
            distance = np.abs(node.motion.fields["translation"]).max() + stretch * radius
            own = sum(errors.values()) + _ROUNDED_FLOATS * outer * float(distance)
            totals.append(own + (0.0 if node.parent is None else totals[node.parent]))
        largest = max(totals)
        for node, errors in zip(nodes, self._errors, strict=True):
            if node.rig is not None:
                skeleton, armature = self._hierarchy.rigs[node.rig]
                end = armature + 1 + len(self._scene.skeletons[skeleton].bones)
                radius, stretch, outer = self._reaches[armature]
                morphs = sum(error for (kind, *_), error in errors.items() if kind == "weight")
                rounding = _ROUNDED_WEIGHTS * radius * stretch * outer
                largest = max(largest, max(totals[armature:end]) + morphs + rounding)
        return largest


def _plain(target: Target, frames: F64) -> _Keyed:
    return _Keyed(target, frames, _SHARE * float(np.abs(frames).max()))


def _change(values: F64, *, is_rotation: bool) -> float:
    """Returns how far the values get from the first: a distance, or an angle."""
    distances = np.linalg.norm(values - values[0], axis=1)
    if is_rotation:
        distances = 2 * np.minimum(distances, np.linalg.norm(values + values[0], axis=1))
    return float(distances.max())
