"""A strict player of .clip files, which follows docs/scene.md and nothing else."""

import json
from typing import NamedTuple

import numpy as np

from tests.readers.scene import _clip, matrix, vector


class Clip(NamedTuple):
    name: str
    is_timeline: bool
    is_active: bool
    rate: float
    frames: range  # in Blender
    values: dict  # by (a node's name or a material's path, key)
    poses: dict  # by the path of an .arm


def read_clips(scene, path):
    """The clips of the .scene at `path`, by name."""
    references = scene.document.get("Clips", {})
    clips = {name: _read(scene, path.parent / file) for name, file in references.items()}
    for node in scene.nodes.values():
        own = [name for name, c in clips.items() if any(n == node.name for n, _ in c.values)]
        assert node.document.get("AnimationClips", []) == own
    return clips


def worlds(scene, clip, frame):
    """Each node's world matrix on a frame, counted from 0."""
    result = {}
    for node in scene.nodes.values():  # parents first
        track = clip.values.get((node.name, "Transform"))
        local = matrix(track[frame]) if track else node.local
        if bone := node.document.get("ParentBone"):
            local = local if track else matrix(node.document["BoneTransform"])
            index = [each.name for each in node.parent.bones].index(bone)
            local = local @ _pose(node.parent, clip, frame)[index]
        result[node.name] = local @ result[node.parent.name] if node.parent else local
    return result


def points(scene, clip, frame):
    """All the vertices that are drawn on a frame, in Blender's world."""
    placed, found = worlds(scene, clip, frame), [np.empty((0, 3))]
    for node in scene.drawn:
        visible = clip.values.get((node.name, "Visible"))
        if visible[frame] if visible else node.document.get("Visible", True):
            weights = clip.values.get((node.name, "Morphs"))
            weights = vector(weights[frame], len(node.morphs)) if weights else None
            present, node.world = node.world, placed[node.name]
            own = node.points(_pose(node, clip, frame) if node.bones else None, weights)
            node.world = present
            found.append(scene.to_blender(own[np.unique(node.mesh.faces[..., 0])]))
    return np.concatenate(found)


def _pose(node, clip, frame):
    """A rig without a track is at rest, or in its pose if it has no action."""
    if (poses := clip.poses.get(_file(node.document["Armature"]))) is not None:
        return poses[frame]
    if node.active_clip == "Pose":
        return node.clips["Pose"].poses[0]
    return np.linalg.inv([bone.offset for bone in node.bones])


def _file(reference):
    return reference.rpartition("/")[2]


def _read(scene, path):
    document = json.loads(path.read_text("utf-8"))
    keys = "Name Source Active FrameRate FirstFrame FrameCount Tracks"
    assert list(document) == keys.split()
    assert document["Source"] in ("Action", "Timeline")
    first, count = document["FirstFrame"], document["FrameCount"]
    rigs = {_file(n.document["Armature"]): n.bones for n in scene.nodes.values() if n.bones}
    values, poses = {}, {}
    for track in document["Tracks"]:
        if "Armature" in track:
            rig = _file(track["Armature"])
            poses[rig] = _clip(path.parent / track["Animation"], rigs[rig]).poses
            assert len(poses[rig]) == max(count, 2)
        else:
            target = track.get("Node") or (path.parent / track["Material"]).resolve(strict=True)
            assert "Material" in track or target in scene.nodes
            assert (target, track["Key"]) not in values
            assert len(track["Values"]) == count
            values[target, track["Key"]] = track["Values"]
    is_timeline, frames = document["Source"] == "Timeline", range(first, first + count)
    name, rate = document["Name"], document["FrameRate"]
    return Clip(name, is_timeline, document["Active"], rate, frames, values, poses)
