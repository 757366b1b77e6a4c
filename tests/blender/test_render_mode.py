"""eval_mode="render" gives what Blender's own exporter takes from the render's evaluation."""

import bpy
import numpy as np
import pytest

import meshport
from tests.gamecube.blender import vmd_files
from tests.scene.blender import scene_files
from tests.scenes import add_cube

CASES = {
    "less subdivision in the viewport": ({"simplify_subdivision": 0}, {}),
    "less subdivision in the render": ({"simplify_subdivision_render": 0}, {}),
    "fewer children in the viewport": ({"simplify_child_particles": 0.2}, {"child_type": "SIMPLE"}),
    "fewer children in the render": (
        {"simplify_child_particles_render": 0.4},
        {"child_type": "SIMPLE"},
    ),
    "display amount": ({}, {"display_percentage": 10}),
    "display amount of an emitter": ({}, {"type": "EMITTER", "display_percentage": 10}),
    "display amount of children": ({}, {"child_type": "INTERPOLATED", "child_percent": 1}),
    "not displayed": ({}, {"display_method": "NONE"}),
    "displayed as paths": ({}, {"display_method": "PATH"}),
}


def add_meadow(simplify, particles):
    blade, ground = add_cube("Blade"), add_cube("Ground", 4)
    ground.modifiers.new("Subdivision", "SUBSURF")
    settings = ground.modifiers.new("Grass", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.frame_end = "HAIR", 20, 1
    settings.render_type, settings.instance_object = "OBJECT", blade
    settings.child_percent = settings.rendered_child_count = 5
    render = bpy.context.scene.render
    render.use_simplify = bool(simplify)
    for owner, values in ((render, simplify), (settings, particles)):
        for name, value in values.items():
            setattr(owner, name, value)
    for frame in (1, 2, 3):
        bpy.context.scene.frame_set(frame)


def vertices(path):
    lines = path.read_text().splitlines()
    return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)


@pytest.mark.parametrize("case", CASES)
def test_render_mode_follows_simplify_and_particles(tmp_path, case):
    add_meadow(*CASES[case])
    meshport.export_obj(tmp_path / "before.obj")
    meshport.export_obj(tmp_path / "ours.obj", eval_mode="render")
    meshport.export_obj(tmp_path / "after.obj")
    assert np.array_equal(vertices(tmp_path / "before.obj"), vertices(tmp_path / "after.obj"))
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "theirs.obj"), export_eval_mode="DAG_EVAL_RENDER")
    ours, theirs = vertices(tmp_path / "ours.obj"), vertices(tmp_path / "theirs.obj")
    assert len(ours) == len(theirs)
    assert np.linalg.norm(theirs[:, None] - ours, axis=2).min(axis=1).max() < 1e-4


def test_the_other_formats_follow_them_too(tmp_path):
    add_meadow({"simplify_subdivision": 0}, {"display_percentage": 10})
    triangles = 2 * 6 * 16 + 12 * 21  # two levels of the ground, the blade and its 20 instances
    scene, _ = scene_files.export(tmp_path, eval_mode="render")
    assert len(scene_files.drawn_faces(scene)) == triangles
    model, _ = vmd_files.export(tmp_path, eval_mode="render")
    assert len(vmd_files.drawn_faces(model)) == triangles
