"""Checks .clip files against the nodes and materials that they animate."""

from collections.abc import Callable, Container, Hashable, Mapping
from pathlib import Path
from typing import Any

from ....core.report import quoted
from . import schema
from .audit import Audit, Document

# For a node's track: the key that the node needs, and what each value must be.
_NODE_KEYS = {
    "Transform": ("Transform", schema.MATRIX),
    "Visible": ("Transform", schema.SWITCH),
    "Color": ("Light", schema.LIGHTS["documented"].essential["Color"]),
    **dict.fromkeys(
        ("Energy", "Intensity", "Radius", "Range", "OuterAngle", "InnerAngle"),
        ("Light", schema.NUMBER),
    ),
    **dict.fromkeys(("FOV", "OrthoHeight", "NearZ", "FarZ"), ("Camera", schema.NUMBER)),
}
_MATERIAL_KEYS = {
    **dict.fromkeys(("AlbedoColor", "EmissionColor"), schema.VECTOR),
    **dict.fromkeys(("MetallicValue", "RoughnessValue", "EmissionIntensity"), schema.NUMBER),
    "UVTransform": schema.vector_of(6),
}


class ClipChecker:
    """`parts` has the kind and path of each file that a node uses.

    `count_frames` checks a track's .anim against its .arm, and returns its number of frames.
    """

    def __init__(
        self,
        audit: Audit,
        nodes: Mapping[str, Document],
        parts: Container[Hashable],
        count_frames: Callable[[Path, Document], int | None],
    ) -> None:
        self._audit, self._nodes = audit, nodes
        self._parts, self._count_frames = parts, count_frames

    def check(self, path: Path) -> str:
        """Checks a .clip file, and returns a description of it."""
        clip = self._audit.load_checked(path, schema.SCENE_CLIP)
        frames, tracks, seen = clip.get("FrameCount", 0), clip.get("Tracks", []), set()
        for number, entry in enumerate(tracks):
            where = f"track {number}: "
            is_pose = isinstance(entry, dict) and "Armature" in entry
            track = self._audit.check(path, entry, schema.POSES if is_pose else schema.TRACK, where)
            fault = (self._pose_fault if is_pose else self._value_fault)(path, track, frames)
            target = tuple(track.get(key) for key in ("Node", "Material", "Armature", "Key"))
            if fault or target in seen:
                self._audit.fault(path, where + (fault or "an earlier track has the same target"))
            seen.add(target)
        return f"{frames:,} frames, {len(tracks):,} tracks"

    def _pose_fault(self, path: Path, track: Document, frames: int) -> str | None:
        armature = "Armature" in track and self._audit.follow(path, track["Armature"])
        if armature and ("armatures", armature) not in self._parts:
            return "no node of this scene has its armature"
        if (count := self._count_frames(path, track)) and frames and count != max(frames, 2):
            return f"its .anim has {count} frames, and the clip has {frames}"
        return None

    def _value_fault(self, path: Path, track: Document, frames: int) -> str | None:
        if ("Node" in track) == ("Material" in track):
            return 'it needs either "Node" or "Material"'
        if "Key" not in track or "Values" not in track:
            return None  # the schema has said so
        key, values = track["Key"], track["Values"]
        rule: Any = _MATERIAL_KEYS.get(key)
        if "Material" in track:
            material = self._audit.follow(path, track["Material"])
            if material and ("materials", material) not in self._parts:
                return "no node of this scene has its material"
        elif (node := self._nodes.get(track["Node"])) is None:
            return f"the scene has no node {quoted(track['Node'])}"
        else:
            morphs = {"Morphs": ("Morphs", schema.vector_of(len(node.get("Morphs", ()))))}
            needed, rule = (_NODE_KEYS | morphs).get(key, ("", None))
            if rule and needed not in node:
                return f"the node {quoted(track['Node'])} has no {quoted(needed)}"
        if rule is None:
            return f"{quoted(key)} is no key that its target can animate"
        if frames and len(values) != frames:
            return f"it has {len(values)} values, and the clip has {frames} frames"
        wrong = next((frame for frame, value in enumerate(values) if not rule.holds(value)), None)
        return None if wrong is None else f"value {wrong} must be {rule.wanted}"
