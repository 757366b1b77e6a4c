"""Drivers have their true values in clips, and one that cannot run is named."""

import json

import bpy
import numpy as np
import pytest

from tests.command_line import run_meshport
from tests.gamecube.blender import vmd_files
from tests.gamecube.blender.test_vmd_clips import add_walker, animate
from tests.gamecube.blender.test_vmd_clips import assert_plays as assert_vmd_plays
from tests.scene.blender import scene_files
from tests.scene.blender.test_scene_rigs import assert_plays as assert_scene_plays
from tests.scenes import add_cube, link, reset


@pytest.fixture(autouse=True)
def _no_driver_is_left():
    """bpy hangs at exit while it holds a driver that has run in Python."""
    yield
    reset()


@pytest.fixture
def scripts_on(tmp_path):
    def reopen(use_scripts):
        path = str(tmp_path / "trusted.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path, use_scripts=use_scripts)

    reopen(True)
    yield
    reopen(False)


def drive(owner, expression, **target):
    """Drives the Y location. The keywords make the variable `var`, of a context or an ID."""
    driver = owner.driver_add("location", 1).driver
    driver.expression = expression
    if target:
        variable = driver.variables.new()
        variable.type = "CONTEXT_PROP" if "context_property" in target else "SINGLE_PROP"
        for name, value in target.items():
            setattr(variable.targets[0], name, value)
    return driver


def driver_state(driver):
    names = ("id_type", "id", "data_path", "context_property", "use_fallback_value")
    targets = [(v.type, *(getattr(v.targets[0], n) for n in names)) for v in driver.variables]
    return driver.is_valid, driver.expression, targets


def add_values_to_read():
    scene = bpy.context.scene
    scene["lift"] = bpy.context.view_layer["lift"] = 2.0
    scene.render.resolution_percentage = 3
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"), location=(2, 0, 0))
    for frame in (1, 8):
        scene["keyed"] = float(frame)
        scene.keyframe_insert('["keyed"]', frame=frame)


SOURCES = {
    "scene property": ("ACTIVE_SCENE", '["lift"]'),
    "keyed scene property": ("ACTIVE_SCENE", '["keyed"]'),
    "scene setting": ("ACTIVE_SCENE", "render.resolution_percentage"),
    "camera": ("ACTIVE_SCENE", "camera.location[0]"),
    "object of the scene": ("ACTIVE_SCENE", 'objects["Camera"].location[0]'),
    "frame": ("ACTIVE_SCENE", "frame_current"),
    "view layer property": ("ACTIVE_VIEW_LAYER", '["lift"]'),
    "object of the view layer": ("ACTIVE_VIEW_LAYER", 'objects["Camera"].location[0]'),
    "frame of the named scene": (None, "frame_current"),
    "keyed property of the named scene": (None, '["keyed"]'),
}


def add_driven(kind, expression, **target):
    """Returns the driver of a bone or an object, which has an action called Walk."""
    if kind == "object":
        owner = add_cube()
        animate(owner, "Walk", rotation_euler=[(0, 0, 0), (1, 0, 2), (0, 1, 3)])
    else:
        owner = add_walker().pose.bones["B2"]
    return drive(owner, expression, **target)


def assert_clip_follows_blender(folder, kind):
    if kind == "bone in .scene":
        scene, report = scene_files.export(folder)
        assert not report.warnings
        assert_scene_plays(scene, bpy.data.objects["Rig"], bpy.data.objects["Body"], "Walk")
    else:
        assert_vmd_plays(folder, "Walk")


in_all_clips = pytest.mark.parametrize("kind", ["bone in .scene", "bone in VMD", "object"])


@in_all_clips
@pytest.mark.parametrize("source", SOURCES)
def test_a_clip_follows_a_driver_that_reads_the_scene(tmp_path, kind, source):
    add_values_to_read()
    context, path = SOURCES[source]
    target = {"id_type": "SCENE", "id": bpy.context.scene}
    if context:
        target = {"context_property": context, "use_fallback_value": True}
    driver = add_driven(kind, "var / 2", **target, data_path=path)
    before = driver_state(driver)
    assert_clip_follows_blender(tmp_path, kind)
    assert driver_state(driver) == before


@pytest.mark.parametrize("path", ['["lift"]', 'objects["Camera"].location[0]'])
def test_a_linked_rig_reads_the_scene_that_uses_it(tmp_path, path):
    add_driven("bone", "var", context_property="ACTIVE_SCENE", data_path=path)
    library = str(tmp_path / "rig.blend")
    bpy.data.libraries.write(library, set(bpy.data.objects))
    reset()
    add_values_to_read()
    with bpy.data.libraries.load(library, link=True) as (offered, taken):
        taken.objects = offered.objects
    for obj in taken.objects:
        bpy.context.scene.collection.objects.link(obj)
    assert_vmd_plays(tmp_path, "Walk")


@in_all_clips
@pytest.mark.usefixtures("scripts_on")
@pytest.mark.parametrize("scene", ["bpy.context.scene", "bpy.data.scenes[0]"])
def test_a_clip_follows_a_python_driver_that_reads_the_frame(tmp_path, kind, scene):
    add_driven(kind, f"{scene}.frame_current / 2 + 0 * frame")
    other = link("Other")
    other.keyframe_insert("empty_display_size", frame=1)
    bpy.context.scene.frame_set(3)
    other.empty_display_size = 5  # not keyed, and so lost if the user's scene is played
    vmd_files.export(tmp_path)
    assert other.empty_display_size == 5
    assert_clip_follows_blender(tmp_path, kind)


@pytest.mark.usefixtures("scripts_on")
def test_a_driver_that_goes_round_its_variables_is_named(tmp_path):
    add_driven("bone", 'bpy.data.objects["Rig"].pose.bones["B0"].location.x')
    (warning,) = vmd_files.export(tmp_path)[1].warnings
    assert warning.code == "DRIVER_READS_DATA"
    assert 'Rig: pose.bones["B2"].location' in warning.message


def test_time_stretching_does_not_shift_a_clip(tmp_path):
    add_driven("bone", "var", context_property="ACTIVE_SCENE", data_path="frame_start")
    plain, _ = vmd_files.export(tmp_path)
    bpy.context.scene.render.frame_map_new = 200
    stretched, _ = vmd_files.export(tmp_path)
    corners = (model.corners(pose=model.pose("Walk", 5)) for model in (plain, stretched))
    assert np.array_equal(*corners)


def run_on_saved_file(folder, command):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"))
    result = run_meshport(command, folder / "in.blend", "-o", folder / "out", "--json", timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
    return {w["code"]: w["message"] for w in json.loads(result.stdout)["warnings"]}


@pytest.mark.parametrize("command", ["obj", "scene", "vmd", "pivot"])
def test_the_command_names_only_blocked_drivers_and_ends(tmp_path, command):
    drive(add_cube("Allowed"), "frame % 4")
    drive(add_cube("Blocked"), "bpy.context.scene.frame_end")
    shaped = add_cube("Face")
    shaped.shape_key_add()
    shaped.shape_key_add(name="Smile").driver_add("value").driver.expression = "from_a_script()"
    message = run_on_saved_file(tmp_path, command)["DRIVER_BLOCKED"]
    assert "Blocked: location" in message
    assert 'Face: key_blocks["Smile"].value' in message
    assert "Allowed" not in message


def test_a_blocked_driver_that_only_a_clip_runs_is_named(tmp_path):
    leader = link("Leader", hide_viewport=True)
    animate(leader, "Walk")
    drive(leader, "bpy.context.scene.frame_end")
    add_cube(parent=leader)
    assert "Leader: location" in run_on_saved_file(tmp_path, "vmd")["DRIVER_BLOCKED"]
