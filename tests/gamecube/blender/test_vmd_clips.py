"""Clips: on every frame, the file must put each vertex where Blender does."""

import json
import struct

import bpy
import numpy as np
import pytest

import meshport
from meshport.core.report import Error
from meshport.features.gamecube.api import describe_clips
from meshport.features.gamecube.format import clips
from tests.blender.surfaces import open_sample
from tests.gamecube.blender.vmd_files import codes, export, to_blender
from tests.scenes import add_action, add_cube, add_primitive, add_rig, bind, link

needs_slots = pytest.mark.skipif(not hasattr(bpy.types, "ActionSlot"), reason="has no slots")


def animate(obj, name, frames=(1, 4, 8), **channels):
    """Keys a new action, and leaves it active. Without `channels` the object tumbles along."""
    channels = channels or {
        "location": [(0, 0, 0), (1, 2, 0), (-2, 0, 1)],
        "rotation_euler": [(0, 0, 0), (1, 0, 2), (0, 1, 5)],
    }
    if name:
        obj.animation_data_create().action = None
    for path, values in channels.items():
        for frame, value in zip(frames, values, strict=True):
            setattr(obj, path, value)
            obj.keyframe_insert(path, frame=frame)
    action = obj.animation_data.action
    action.name = name or action.name
    return action


def stash(obj):
    action = obj.animation_data.action
    track = obj.animation_data.nla_tracks.new()
    track.strips.new(action.name, 100, action)
    track.mute, obj.animation_data.action = True, None


def play(obj, name):
    action = obj.animation_data.action = bpy.data.actions[name]
    if hasattr(action, "slots"):
        obj.animation_data.action_slot = action.slots[0]


def shown_points():
    points = []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.object.type == "MESH":
            matrix = np.array(item.matrix_world)
            own = np.array([vertex.co for vertex in item.object.data.vertices])
            points.append(own @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(points)


def distance(model, clip, scale=1, *, moves=True):
    """Between the clip and what Blender plays now, as a share of the model's size."""
    start, worst, seen = int(bpy.data.actions[clip].frame_range[0]), 0, []
    for frame in range(model.clips[clip].frame_count):
        bpy.context.scene.frame_set(start + frame)
        seen.append(np.unique(shown := shown_points() * scale, axis=0))
        written = np.unique(
            to_blender(model.corners(pose=model.pose(clip, frame))).reshape(-1, 3), axis=0
        )
        gaps = np.linalg.norm(seen[-1][:, None] - written, axis=2)
        worst = max(worst, gaps.min(axis=0).max(), gaps.min(axis=1).max())
        seen[-1] = shown
    size = np.linalg.norm(np.ptp(model.bounds, axis=0))
    assert (np.ptp(seen, axis=0).max() > 0.02 * size) == moves
    return worst / size


def assert_plays(folder, clip, objects=None, *, warnings=(), **options):
    model, report = export(folder, objects, weight_steps=0, **options)
    assert codes(report) == set(warnings)
    assert distance(model, clip, options.get("scale", 1)) < 0.00101
    return model, report


def add_walker(**properties):
    rig = add_rig(**properties)
    bind(add_primitive("cone", "Body", arguments={"vertices": 7}, parent=rig), rig)
    add_action(rig, "Walk", ["B0", "B1", "B2"], frames=(1, 4, 8))
    return rig


def hang(obj, rig, bone="B1"):
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", bone
    return obj


def test_the_foxs_clips_are_small_and_true(samples, tmp_path):
    path = samples / "scene/gltf/Fox.glb"
    open_sample(path)
    model, report = export(tmp_path, max_texture_size=64)
    rig, data = bpy.data.objects["root"], path.read_bytes()
    animations = json.loads(data[20:][: struct.unpack_from("<I", data, 12)[0]])["animations"]
    assert len(model.clips) == len(animations) == 3
    every_channel = animated = worst = 0
    for animation in animations:
        (name,) = (name for name in model.clips if name.startswith(animation["name"]))
        frames = model.clips[name].frame_count
        paths = [channel["target"]["path"] for channel in animation["channels"]]
        animated += frames * 4 * (3 * len(paths) + paths.count("rotation"))
        every_channel += frames * 40 * len(rig.pose.bones)
        play(rig, name)
        worst = max(worst, distance(model, name))
    size = model.sections[6][1]
    print(f"{size} bytes of {every_channel}, or of {animated}; off by {worst:.3%}")
    assert size <= animated / 4 < every_channel / 4
    assert worst < 0.005
    assert abs(sum(clip["bytes"] for clip in report.stats["clips"].values()) - size) < 40


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("rig_scale", [(1, 1, 1), (0.5, 2, 1), (-1, 1, 1)], ids=str)
def test_bones_and_root_motion_share_a_clip_with_all_that_they_carry(tmp_path, rig_scale, scale):
    rig = add_walker(scale=rig_scale)
    animate(rig, None)
    hang(add_cube("Sword", location=(1, 0, 0)), rig)
    helmet = add_cube("Helmet", parent=rig, location=(0, 0, 3))
    helmet.vertex_groups.new(name="B2").add(range(8), 1, "REPLACE")
    helmet.modifiers.new("Deform", "ARMATURE").object = rig
    add_cube("Plume", parent=helmet, location=(0, 2, 0))
    bpy.context.scene.frame_set(3)
    model, _ = assert_plays(tmp_path, "Walk", scale=scale)
    assert list(model.clips) == ["Walk"]


@pytest.mark.parametrize("own_scale", [(1, 1, 1), (1, 2, 3), (-1, 1, 2), (1, -1, 1)], ids=str)
def test_an_object_moves_in_its_parent(tmp_path, own_scale):
    parent = add_cube("Parent", location=(3, 0, 0), rotation_euler=(1, 0, 1), scale=(-2, 2, 2))
    cube = add_cube(parent=parent, scale=own_scale)
    add_cube("Rider", parent=cube, location=(0, 2, 0))
    animate(cube, "Tumble")
    bpy.context.scene.frame_set(5)
    model, _ = assert_plays(tmp_path, "Tumble")
    assert {track.node for track in model.clips["Tumble"].tracks} == {model["Cube"].index}


def test_the_tolerance_trades_bytes_for_an_error_that_is_reported(tmp_path):
    animate(add_cube(), "Tumble", frames=(1, 30, 60))
    bpy.context.scene.render.fps = 50
    sizes = []
    for tolerance in (0.05, 0.001, 0):
        bpy.context.scene.frame_set(1)
        model, report = export(tmp_path, clip_tolerance=tolerance)
        stats, clip = report.stats["clips"]["Tumble"], model.clips["Tumble"]
        error = report.stats["worst_errors"]["animation"]
        assert distance(model, "Tumble") == pytest.approx(error / 3**0.5, abs=1e-5)
        assert error / 3**0.5 <= max(tolerance, 1e-4)
        assert (clip.rate, clip.frame_count, codes(report)) == (50, 60, set())
        assert (stats["frames"], stats["tracks"], stats["keys"]) == (60, 2, clip.key_count)
        assert f"{error:.3g}" in describe_clips(report)
        sizes.append(stats["bytes"])
    assert sizes[0] < sizes[1] <= sizes[2]


def test_each_choice_of_clips(tmp_path):
    rig, cube = add_walker(), add_cube(location=(4, 0, 0))
    add_action(rig, "Run", ["B1"])
    animate(cube, "Stashed")
    stash(cube)
    animate(cube, "Grow", scale=[(1, 1, 1), (2, 1, 1), (3, 3, 3)])
    for options, names in (
        ({}, {"Run", "Walk", "Grow", "Stashed"}),
        ({"clips": "assigned"}, {"Run", "Grow", "Stashed"}),
        ({"clips": "active"}, {"Run", "Grow"}),
        ({"armatures": False}, {"Grow", "Stashed"}),
        ({"clips": "none"}, set()),
    ):
        model, report = export(tmp_path, **options)
        assert set(model.clips) == set(report.stats["clips"]) == names
    assert (model.sections[6], describe_clips(report)) == ((0, 0), "")


def test_a_stashed_action_plays_alone_and_unkeyed_changes_survive(tmp_path):
    parent = add_cube("Parent")
    cube = add_cube(parent=parent)
    animate(parent, "Other")
    animate(cube, "Stashed")
    stash(cube)
    animate(cube, "Grow", scale=[(1, 1, 1), (2, 1, 1), (3, 3, 3)])
    bpy.context.scene.frame_set(3)
    parent.location.x, cube.scale.z = 7, 0.5
    model, _ = export(tmp_path)
    parent.animation_data.action = None
    play(cube, "Stashed")
    assert distance(model, "Stashed") < 0.00101


@needs_slots
def test_the_slots_of_an_action_are_one_clip(tmp_path):
    rig = add_walker()
    for obj in (add_cube(), hang(add_cube("Held"), rig)):
        animation = obj.animation_data_create()
        animation.action = rig.animation_data.action
        animation.action_slot = animation.action.slots.new("OBJECT", obj.name)
        animate(obj, None, frames=(-2, 5, 11))
    bpy.context.scene.frame_set(3)
    model, _ = assert_plays(tmp_path, "Walk")
    assert {name: clip.frame_count for name, clip in model.clips.items()} == {"Walk": 14}


def test_all_instances_of_a_rig_move(tmp_path):
    rig = add_walker()
    animate(rig, None)
    hang(add_cube("Sword"), rig)
    group = bpy.data.collections.new("Group")
    for obj in bpy.context.scene.objects[:]:
        group.objects.link(obj)
    for x in (5, -5):
        copy = link("Copy", instance_type="COLLECTION", instance_collection=group)
        copy.location.x = copy.rotation_euler.z = x
    bpy.context.scene.frame_set(3)
    assert_plays(tmp_path, "Walk")


def test_a_hidden_armature_keeps_its_root_motion(tmp_path):
    rig = add_walker()
    animate(rig, None)
    rig.hide_set(True)
    assert_plays(tmp_path, "Walk")


def test_a_child_takes_over_the_motion_of_a_parent_that_is_left_out(tmp_path):
    parent = link("Parent")
    animate(parent, "Tumble")
    model, _ = assert_plays(tmp_path, "Tumble", [add_cube(parent=parent, location=(2, 0, 0))])
    assert len(model.nodes) == 1


def test_two_actions_of_one_name_that_move_an_object_are_two_clips(tmp_path):
    parent = add_cube("Parent")
    child = add_cube("Child", parent=parent)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {animate(parent, "Go")})
    bpy.data.actions.remove(bpy.data.actions["Go"])
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.actions = ["Go"]
    play(parent, "Go")
    animate(child, "Go", location=[(0, 0, 0), (0, 0, 1), (0, 0, 3)])
    model, _ = export(tmp_path, [child])
    assert sorted(model.clips) == ["Go", "Go.001"]


def test_constraints_follow_bones(tmp_path):
    constraint = add_cube().constraints.new("CHILD_OF")
    constraint.target, constraint.subtarget = add_walker(), "B2"
    bpy.context.scene.frame_set(3)
    assert_plays(tmp_path, "Walk")


def test_a_mesh_far_from_its_origin_rides_on_its_object(tmp_path):
    cube = add_cube()
    for vertex in cube.data.vertices:
        vertex.co.x += 20
    animate(cube, "Tumble", frames=(1, 20, 40))
    model, _ = assert_plays(tmp_path, "Tumble", formats="position s16\n")
    assert model["Cube_center"].draws


def test_a_parent_may_shrink_to_nothing_but_not_on_the_current_frame(tmp_path):
    parent = add_cube("Parent")
    add_cube("Still", location=(5, 0, 0))
    animate(parent, "Pop", scale=[(1, 1, 1), (0, 0, 0), (2, 2, 2)])
    child = add_cube(parent=parent, location=(2, 0, 0))
    child.constraints.new("COPY_SCALE").target = parent
    bpy.context.scene.frame_set(1)
    assert_plays(tmp_path, "Pop")
    bpy.context.scene.frame_set(4)
    assert "ZERO_SCALE" in codes(export(tmp_path)[1])


def test_a_clip_of_one_frame_is_a_pose(tmp_path):
    rig = add_walker()
    add_action(rig, "Sit", ["B0", "B2"], frames=(3,))
    model, _ = export(tmp_path, weight_steps=0)
    assert (model.clips["Sit"].frame_count, model.clips["Sit"].key_count) == (1, 0)
    rig.pose.bones["B1"].matrix_basis.identity()
    assert distance(model, "Sit", moves=False) < 0.00101


def test_a_camera_moves_though_it_has_no_vertices(tmp_path):
    add_cube()
    camera = link("Camera", bpy.data.cameras.new("Camera"))
    animate(camera, "Fly", frames=(1, 10, 20))
    model, _ = export(tmp_path)
    for frame in range(20):
        bpy.context.scene.frame_set(1 + frame)
        world = model.worlds(model.pose("Fly", frame))[model["Camera"].index]
        assert np.allclose(to_blender(world[:3, 3]), camera.location, atol=0.005)
        assert np.allclose(to_blender(world[:3, 0]), camera.matrix_world.col[0][:3], atol=0.02)


def test_what_clips_cannot_hold_is_named(tmp_path):
    stretched = link("Stretched", scale=(1, 3, 1))
    animate(stretched, "Shear")
    sheared = add_cube("Sheared", parent=stretched)
    animate(sheared, "Turn")
    loose = bind(add_cube("Loose"), rig := add_rig())
    animate(rig, "Leave")
    driven = add_cube("Driven")
    driven.driver_add("location", 0).driver.expression = "frame"
    morph = add_cube("Morph")
    morph.shape_key_add()
    morph.shape_key_add().keyframe_insert("value")
    _, report = export(tmp_path, [sheared, loose, driven, morph])
    for code, name in (
        ("CLIP_APPROXIMATED", "Sheared"),
        ("OBJECT_ANIMATION", "Loose"),
        ("OBJECT_ANIMATION", "Driven"),
        ("SHAPE_KEY_ANIMATION", "Morph"),
    ):
        assert any(w.code == code and name in w.message for w in report.warnings), name


def test_too_many_frames_or_clips_are_refused(tmp_path, monkeypatch):
    cube = add_cube()
    action = animate(cube, "Long", frames=(0, 5, 65536))
    with pytest.raises(Error, match=r"Long.* 65537 frames, and the limit is 65536"):
        meshport.export_vmd(tmp_path / "model.vmd")
    assert (cube.animation_data.action, len(bpy.data.scenes)) == (action, 1)
    action.use_frame_range, action.frame_end = True, 5
    animate(add_cube("Second"), "Short")
    monkeypatch.setattr(clips.Clips, "__len__", lambda _: 65536)
    with pytest.raises(Error, match="65536 clips, and a file holds 65535"):
        meshport.export_vmd(tmp_path / "model.vmd")
    assert not list(tmp_path.iterdir())
