"""Exporting a .scene, and reading it back in Blender's terms."""

import json
import re

import numpy as np
import pytest

import meshport
from meshport.commands import inspect_file
from tests.blender.surfaces import assert_same_surfaces, visible_faces
from tests.readers.scene import AXES, DIALECTS, Scene
from tests.readers.scenepack import Pack
from tests.scenes import scene_state

in_all_axes = pytest.mark.parametrize("axes", AXES)
in_both_dialects = pytest.mark.parametrize("dialect", DIALECTS)


def export(folder, objects=None, name="Level", **options):
    """(scene, report) of an export that must pass inspection and leave Blender as it was."""
    return _checked_export(Scene, folder / f"{name}.scene", objects, options)


def export_pack(folder, objects=None, **options):
    """Likewise (pack, report)."""
    return _checked_export(Pack, folder / "Level.scenepack", objects, options)


def _checked_export(read, path, objects, options):
    before = scene_state()
    report = meshport.export_scene(path, objects, **options)
    assert scene_state() == before
    inspection = inspect_file(path)
    assert (inspection.valid, inspection.report.warnings) == (True, [])
    return read(path), report


def warned(report, *words):
    """Whether one warning holds all the words."""
    return any(all(word in notice.message for word in words) for notice in report.warnings)


def track_values(folder):
    """The values of all .clip files in a folder, by node and key."""
    clips = (json.loads(path.read_bytes()) for path in folder.rglob("*.clip"))
    return {(t.get("Node"), t["Key"]): t["Values"] for clip in clips for t in clip["Tracks"]}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def drawn_faces(scene):
    """In the form of visible_faces(triangles=True)."""
    faces = []
    for node in scene.drawn:
        mesh = node.mesh
        normals = unit(mesh.normals @ np.linalg.inv(node.world[:3, :3]).T)
        pools = scene.to_blender(node.points()), mesh.uvs, scene.to_blender(normals)
        corners = np.concatenate([pool[mesh.faces[..., i]] for i, pool in enumerate(pools)], axis=2)
        if np.linalg.det(scene.axes) < 0:
            corners = corners[:, ::-1]
        faces += [(triangle, node.material.path.stem) for triangle in corners]
    return faces


def assert_shows(scene, faces=None):
    """The scene draws these faces, or else all that Blender shows."""
    faces = visible_faces(triangles=True) if faces is None else faces
    named = [(corners, name and re.sub(r"[^\w.-]", "_", name)) for corners, name in faces]
    assert_same_surfaces(named, drawn_faces(scene))
