"""Godot 4 draws a bake's mesh in a MultiMesh, as it is, and switches its levels of detail."""

import json
import shutil
from functools import cache
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests import scenes
from tests.pivot.engine import godot4

MESH = "moved/Tree_wind_godot4_mesh.tres"
COLUMNS, ROWS, STEP, CELL = 40, 25, 3, 24  # a tree has STEP metres, or CELL pixels
RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)

methods = pytest.mark.parametrize("method", godot4.METHODS)


def add_tree(name, color):
    """A thin stem along its +X, which points up, and a flat crown on its tip."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = color
    stem = [(0, -0.01, 0), (0, 0.01, 0), (2, 0, 0)]
    crown = [(2, y, z) for y, z in ((-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3))]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(stem + crown, [], [(0, 1, 2), (3, 4, 5, 6)])
    mesh.materials.append(material)
    return scenes.link(name, mesh, rotation_euler=(0, -np.pi / 2, 0))


def add_painted_ball():
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12)
    mesh = bpy.context.object.data
    mesh.shade_smooth()
    mesh.uv_layers.new(name="Spare")
    colors = np.random.default_rng(1).random(4 * len(mesh.vertices))
    mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data.foreach_set("color", colors)
    material = bpy.data.materials.new("Painted")
    material.use_nodes = True
    paint = material.node_tree.nodes.new("ShaderNodeVertexColor")
    paint.layer_name = "Paint"
    base = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    material.node_tree.links.new(paint.outputs[0], base)
    mesh.materials.append(material)


def view(file=MESH, **settings):
    above = {"camera": (0, 10, 0), "pitch": -90, "height": 4, "far": 20, "pixels": (32, 32)}
    return above | {"file": file, "sun": False, "places": [(0, 0, 0)], "parameters": {}} | settings


def forest_at(seconds):
    rows, columns = np.divmod(np.arange(ROWS * COLUMNS), COLUMNS)
    places = np.column_stack([columns - COLUMNS / 2 + 0.4, 0 * rows, rows - ROWS / 2 + 0.75]) * STEP
    return view(
        places=places.tolist(),
        height=ROWS * STEP,
        pixels=(COLUMNS * CELL, ROWS * CELL),
        sun=True,
        parameters={"wind_strength": 0.15, "time_scale": 0, "time_offset": seconds},
    )


VIEWS = {
    "early": forest_at(1.0),
    "late": forest_at(2.3),
    # This sees only what lies beyond the crown at rest.
    "edge": view(camera=(0.85, 10, 0), height=1, parameters={"wind_strength": 0.3, "sway": 0}),
    **{
        name: view("moved/Tree_wind_godot4.tscn", camera=(0, height, 0), far=50)
        for name, height in (("near", 10), ("far", 16))
    },
}


def draw(project, method, views, meshes=()):
    (project / "shots").mkdir(exist_ok=True)
    (project / "shots" / ".gdignore").touch()
    (project / "forest.json").write_text(json.dumps({"views": views, "meshes": meshes}))
    shutil.copy(Path(__file__).with_name("forest.gd"), project)
    godot4.run(project, "--rendering-method", method, "--script", "forest.gd")
    pictures = {n: np.array(Image.open(project / "shots" / f"{n}.png"), int) for n in views}
    return pictures | json.loads((project / "shots" / "arrays.json").read_text())


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """Bakes outside any project, and drops the folders into one."""
    godot4.program()
    outside, project = tmp_path_factory.mktemp("outside"), tmp_path_factory.mktemp("project")
    scenes.reset()
    add_tree("Tree_LOD0", RED)
    add_tree("Tree_LOD1", BLUE)
    meshport.bake_pivots(outside / "tree")
    scenes.reset()
    add_painted_ball()
    meshport.bake_pivots(outside / "ball", name="Ball")
    shutil.move(outside / "tree", project / "moved")
    shutil.move(outside / "ball", project / "ball")
    godot4.import_project(project)
    meshes = ["ball/Ball.glb", "ball/Ball_wind_godot4_mesh.tres"]
    return cache(lambda method: draw(project, method, VIEWS, meshes))


def is_colored(picture, channel):
    return picture[..., channel] > picture[..., 1] + 40


def middles(mask):
    """The mean column of the mask in each tree's cell."""
    cells = mask.reshape(ROWS, CELL, COLUMNS, CELL).sum(axis=1).reshape(-1, CELL)
    assert cells.sum(axis=1).min() > 8
    return cells @ np.arange(CELL) / cells.sum(axis=1)


@methods
def test_a_thousand_trees_sway_out_of_step_and_their_shadows_follow(drawn, method):
    early, late = drawn(method)["early"], drawn(method)["late"]
    crowns = middles(is_colored(late, 0)) - middles(is_colored(early, 0))
    shadows = middles(late[..., 0] < 110) - middles(early[..., 0] < 110)
    assert len(crowns) == 1000
    assert min((crowns > 0.5).mean(), (crowns < -0.5).mean()) > 0.15
    assert np.corrcoef(crowns, shadows)[0, 1] > 0.9
    assert 0.8 < shadows.std() / crowns.std() < 1.2


@methods
def test_a_tree_that_leans_into_view_is_drawn(drawn, method):
    assert is_colored(drawn(method)["edge"], 0).any()


@methods
def test_the_scene_shows_one_level_at_a_time(drawn, method):
    for name, shown in (("near", [True, False]), ("far", [False, True])):
        assert [is_colored(drawn(method)[name], channel).any() for channel in (0, 2)] == shown


def test_the_mesh_is_what_godot_makes_of_the_model(drawn):
    arrays = drawn(godot4.COMPATIBILITY)

    def triangles(file):
        rows = np.array(arrays[f"ball/{file}"]).reshape(-1, 3, 19)
        return rows[np.lexsort(rows[..., :3].sum(axis=1).round(3).T)]

    theirs, ours = triangles("Ball.glb"), triangles("Ball_wind_godot4_mesh.tres")
    assert np.abs(np.delete(theirs - ours, [6, 7, 8], axis=2)).max() < 0.005
    off_the_poles = np.abs(ours[..., 1]) < 0.9
    assert (theirs * ours)[..., 6:9].sum(axis=2)[off_the_poles].min() > 0.98


@pytest.mark.release
def test_a_second_bake_into_an_imported_and_moved_folder_shows(tmp_path):
    godot4.program()
    (tmp_path / "project.godot").write_text("config_version=5\n")
    scenes.reset()
    add_tree("Tree", RED)
    meshport.bake_pivots(tmp_path / "first")
    godot4.import_project(tmp_path)
    (tmp_path / "first").rename(tmp_path / "moved")
    scenes.reset()
    add_tree("Tree", BLUE).location.x = 1
    assert not meshport.bake_pivots(tmp_path / "moved").warnings
    godot4.import_project(tmp_path)
    picture = draw(tmp_path, godot4.COMPATIBILITY, {"tree": view()})["tree"]
    assert np.nonzero(is_colored(picture, 2))[1].min() > 16
