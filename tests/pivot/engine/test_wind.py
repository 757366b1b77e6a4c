"""The wind as Godot draws it, against the preview in Blender."""

from itertools import permutations

import bpy
import numpy as np
import pytest

import meshport
from meshport.demo.scenes.tree import build_tree
from tests import scenes
from tests.outlines import outline, overlap
from tests.pivot.engine import godot, godot4
from tests.pivot.engine.godot import Shot

STORM = {"wind_direction": (2, -1, 0.3), "wind_strength": 0.25, "sway": 1.1, "frequency": 0.8}
STORM |= {"side_sway": 0.9, "twist": 0.8, "flutter": 3, "flutter_frequency": 2}
STORM |= {"gust_strength": 0.7, "gust_size": 11, "gust_speed": 4, "phase_spread": 0.7}
STORM |= {"trunk_bend": 0.8, "branch_bend": 1.3, "twig_bend": 0.6, "leaf_bend": 1.7}
STORM |= {"trunk_speed": 1.2, "branch_speed": 0.7, "twig_speed": 0.4, "leaf_speed": 1.5}
# The seconds, the parameters, and the tree's place, turn and scale.
POSES = {
    "start": (0.4, {}, (0, 0, 0), 0, 1),
    "later": (2.9, {}, (0, 0, 0), 0, 1),
    "wrapping": (3599.2, {"time_scale": 0.7313}, (0, 0, 0), 0, 1),
    "storm": (7.7, STORM, (0, 0, 0), 0, 1),
    "placed": (31.3, STORM, (23, -4, 1), 2.0, 0.6),
}
PLACED = """[gd_scene load_steps=2 format=2]
[ext_resource path="res://Trunk_wind_{version}.tscn" type="PackedScene" id=1]
[node name="Tree" instance=ExtResource( 1 )]
transform = Transform( {scale}, 0, 0, 0, {scale}, 0, 0, 0, {scale}, {x}, {y}, {z} )
"""


def previewed(obj, shot):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])
    triangles = points[[face.vertices[:] for face in shown.data.loop_triangles]]
    return outline(shot.to_pixels(triangles), *shot.pixels)


def stage(project, version):
    """Bakes the tree. Returns a shot of each pose, and the preview's outline in it."""
    scenes.reset()
    build_tree()
    bpy.context.scene.frame_set(-bpy.context.scene.render.fps // 2)
    obj = bpy.data.objects[meshport.bake_pivots(project).stats["merged_object"]]
    shots, outlines = {}, {}
    for name, (seconds, given, (x, y, z), turn, scale) in POSES.items():
        placed = PLACED.format(version=version, scale=scale, x=x, y=z, z=-y)
        (project / f"{name}.tscn").write_text(placed)
        parameters = {"time_scale": 0, "time_offset": seconds} | given
        meshport.preview_wind(obj, **parameters)
        obj.location, obj.rotation_euler.z, obj.scale = (x, y, z), turn, (scale,) * 3
        east, north, up = parameters.get("wind_direction", (1, 0, 0))
        parameters |= {"wind_direction": (east, up, -north), "alpha_cutoff": 0}
        shots[name] = Shot(f"{name}.tscn", (x, z + 2.7 * scale), 7 * scale, parameters, turn=turn)
        outlines[name] = previewed(obj, shots[name])
    # Half a second before Godot's clock wraps must be half a second before it starts.
    code = next(project.glob(f"pivot_wind_{version}.*shader")).read_text()
    shots["wrapping"].program = code.replace("TIME", "3599.5")
    return shots, outlines


def assert_alike(pictures, outlines):
    found = {name: overlap(pictures[name][..., 3] > 0, outlines[name]) for name in POSES}
    assert min(found.values()) >= 0.98, found
    # The mark tells each pose from the others.
    for one, other in permutations(POSES, 2):
        assert overlap(pictures[one][..., 3] > 0, outlines[other]) < 0.98, (one, other)
    print(found)


@pytest.mark.parametrize("method", godot4.METHODS)
def test_godot_4_draws_what_the_preview_shows(tmp_path, method):
    godot4.program()
    shots, outlines = stage(tmp_path, "godot4")
    godot4.import_project(tmp_path)
    assert_alike(godot4.draw(tmp_path, shots, method), outlines)


@pytest.mark.release
def test_godot_3_draws_what_the_preview_shows(tmp_path):
    godot.program()
    shots, outlines = stage(tmp_path, "godot3")
    godot.import_project(tmp_path)
    assert_alike(godot.draw(tmp_path, shots), outlines)
