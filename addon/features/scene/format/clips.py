"""Writes .clip files. Each track has the values that one key of a node or its parts takes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ....core.arrays import F64
from ....core.report import Progress, Report, Steps, listed, quoted
from ....images.surface import pbr_surface
from ....snapshot import Clip, Scene, Texture, Track
from ....snapshot.axes import AXES, converted, inverted
from ..options import SceneOptions
from . import materials, text
from .layout import Layout
from .lights_cameras import intensity_share
from .node_motion import NodeMotion
from .nodes import FileNode
from .rigs import RigFiles

# Numbers of a light or a camera: the key, and the factor that gives its unit.
_NUMBERS = {
    "light.energy": [("Energy", 1.0)],
    "light.reach": [("Radius", 1.0), ("Range", 1.0)],
    "light.outer_cone": [("OuterAngle", math.degrees(1))],
    "light.inner_cone": [("InnerAngle", math.degrees(1))],
    "camera.vertical_angle": [("FOV", math.degrees(1))],
    "camera.ortho_height": [("OrthoHeight", 1.0)],
    "camera.near": [("NearZ", 1.0)],
    "camera.far": [("FarZ", 1.0)],
}

Entry = dict[str, object]


class ClipFiles:
    def __init__(
        self,
        scene: Scene,
        nodes: list[FileNode],
        rigs: RigFiles,
        options: SceneOptions,
        layout: Layout,
        report: Report,
    ) -> None:
        self._scene, self._nodes, self._rigs = scene, nodes, rigs
        self._options, self._layout, self._report = options, layout, report
        self.of_nodes: dict[object, list[str]] = defaultdict(
            list
        )  # the clips of each node, by name
        self._parts: dict[int, list[FileNode]] = defaultdict(list)  # by node of the snapshot
        for node in nodes if scene.clips else ():
            self._parts[node.origin].append(node)

    def write(
        self,
        on_bones: set[int],
        material_paths: Mapping[int | None, str],
        brightest: Callable[[Texture], float],
    ) -> Steps[dict[str, object]]:
        """Writes every clip, once the rigs are written. Returns the fields for the .scene."""
        if not self._scene.clips:
            return {}
        motion = NodeMotion(self._scene, self._nodes, on_bones)
        if self._options.for_engine:
            self._warn_of_engine(motion)
            return {}
        paths = {}
        for index, clip in enumerate(self._scene.clips):
            entries = [*self._transforms(motion, clip), *self._rigs.clip_entries(index)]
            by_material: dict[int, dict[str, F64]] = defaultdict(dict)
            for track in clip.tracks:
                if track.target == "node":
                    entries += self._node_values(track)
                elif track.target == "material" and track.item in material_paths:
                    by_material[track.item][track.property] = track.values
            for item, tracks in by_material.items():
                for key, values in self._material_values(item, tracks, clip, brightest):
                    entries.append({"Material": material_paths[item], "Key": key, "Values": values})
            for node in {entry["Node"] for entry in entries if "Node" in entry}:
                self.of_nodes[node].append(clip.name)
            if entries:
                name = self._layout.claim(clip.name, ".clip")
                self._layout.write(name, _clip_text(clip, entries))
                paths[clip.name] = self._layout.from_scene(name)
            yield Progress(index / len(self._scene.clips), "Writing clips")
        return {"Clips": paths} if paths else {}

    def _transforms(self, motion: NodeMotion, clip: Clip) -> Iterator[Entry]:
        for index, matrices in motion.local_matrices(clip).items():
            values = text.matrices(converted(matrices, AXES[self._options.axes]))
            yield {"Node": self._nodes[index].name, "Key": "Transform", "Values": values}

    def _node_values(self, track: Track) -> Iterator[Entry]:
        values, nodes = track.values, self._parts[track.item]
        keys: dict[str, Any] = {}
        if track.property == "visible":
            keys["Visible"] = (values > 0).tolist()
        elif track.property == "morph_weights":
            keys["Morphs"] = text.vectors(values)
            nodes = [node for node in nodes if node.slot is not None]
        elif track.property == "light.color":
            keys["Color"] = [color.replace(" ", ", ") for color in text.vectors(values)]
        keys |= {key: _numbers(values * unit) for key, unit in _NUMBERS.get(track.property, ())}
        if track.property == "light.energy" and (light := nodes[0].source.light):
            keys["Intensity"] = _numbers(values * intensity_share(light))
        for node in nodes if "." not in track.property else nodes[:1]:
            yield from ({"Node": node.name, "Key": k, "Values": v} for k, v in keys.items())

    def _material_values(
        self, index: int, tracks: dict[str, F64], clip: Clip, brightest: Callable[[Texture], float]
    ) -> Iterator[tuple[str, object]]:
        material, frames = self._scene.materials[index], clip.frame_count
        has_maps = self._options.constant_textures
        if tracks.keys() & {"base_color", "alpha"}:
            present = np.array([*material.base_color.constant, material.alpha.constant[0]])
            albedo = np.tile(present, (frames, 1))
            albedo[:, :3] = tracks.get("base_color", present[:3])
            albedo[:, 3] = tracks.get("alpha", present[3])
            if has_maps or material.base_color.texture or material.alpha.texture:
                albedo = beside_map(albedo, present, material.name, self._report)
            yield "AlbedoColor", text.vectors(albedo)
        for name in (name for name in ("metallic", "roughness") if name in tracks):
            values, constant = tracks[name], np.array(getattr(material, name).constant[0])
            values = (
                beside_map(values, constant, material.name, self._report) if has_maps else values
            )
            yield f"{name.title()}Value", _numbers(values)
        if "emission" in tracks:
            yield "EmissionColor", text.vectors(np.insert(tracks["emission"], 3, 1, axis=1))
        if "emission_strength" in tracks:
            peak = pbr_surface(replace(material, emission_strength=1), brightest).emission_strength
            yield "EmissionIntensity", _numbers(tracks["emission_strength"] * peak)
        if "uv_transform" in tracks:
            in_mesh = _uv_matrices(np.array([materials.uv_transform(material)]))
            changes = _uv_matrices(tracks["uv_transform"]) @ inverted(in_mesh)
            yield "UVTransform", text.vectors(changes[:, :2, [0, 1, 3]].reshape(-1, 6))

    def _warn_of_engine(self, motion: NodeMotion) -> None:
        scene, names = self._scene, set()
        for clip in scene.clips:
            names |= {self._nodes[index].source.name for index in motion.local_matrices(clip)}
            for target, item, kind, *_ in clip.tracks:
                if target == "material":
                    names.add(scene.materials[item].name)
                elif target == "node" and kind != "transform":
                    names.add(scene.nodes[item].name)
                elif (
                    kind == "poses"
                    and clip.is_timeline
                    and scene.skeletons[item].first_clip is None
                ):
                    names.add(scene.skeletons[item].name)
        if names:
            self._report.warn(
                "OBJECT_ANIMATION",
                f"The engine dialect holds only actions on bones, so the animation of "
                f"{listed(sorted(names))} is left out; use the documented dialect",
                len(names),
            )


def beside_map(values: F64, present: F64, name: str, report: Report) -> F64:
    """Returns the factors for a map that holds the `present` constants in its pixels."""
    is_zero = present == 0
    if (values * is_zero).any():
        report.warn(
            "VALUE_ANIMATION",
            f"{quoted(name)}: a keyed value is 0 in its texture, so no clip can raise it; "
            "export from a frame where it is not 0",
        )
    return np.where(is_zero, 1, values / np.where(is_zero, 1, present))


def fading_materials(scene: Scene) -> set[int]:
    """Returns the materials that some clip makes see-through, and that so need blending."""
    tracks = (track for clip in scene.clips for track in clip.tracks)
    return {t.item for t in tracks if t.property == "alpha" and t.values.min() < 1}


def _clip_text(clip: Clip, entries: list[Entry]) -> bytes:
    return text.document(
        {
            "Name": clip.name,
            "Source": "Timeline" if clip.is_timeline else "Action",
            "Active": clip.is_active,
            "FrameRate": text.number(clip.rate),
            "FirstFrame": clip.first_frame,
            "FrameCount": clip.frame_count,
            "Tracks": b"[\n    %s\n  ]" % b",\n    ".join(map(text.value, entries)),
        }
    )


def _numbers(values: F64) -> list[float]:
    return [float(number) for number in text.vectors(values[:, None])]


def _uv_matrices(transforms: F64) -> F64:
    matrices = np.tile(np.eye(4), (len(transforms), 1, 1))
    matrices[:, :2, [0, 1, 3]] = transforms.reshape(-1, 2, 3)
    return matrices
