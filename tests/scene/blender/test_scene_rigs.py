"""Skins and clips in .scene files, played by the independent reader beside Blender."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from tests.blender.surfaces import open_sample, world_points
from tests.scene.blender.scene_files import (
    assert_shows,
    export,
    in_all_axes,
    in_both_dialects,
    warned,
)
from tests.scenes import add_action, add_cube, add_primitive, add_rig, bind, link

BONES = ("B0", "B1", "B2")


def add_character(parents=(None, 0, 1), influences=2):
    """The mesh and the armature are placed and scaled differently."""
    rig = add_rig(parents=parents, location=(1, 2, 0), rotation_euler=(0.2, 0, 1), scale=(2, 2, 2))
    body = add_primitive("ico_sphere", "Body", location=(0, 1, 2), scale=(1, 0.5, 3))
    return rig, bind(body, rig, influences)


def play_alone(rig, action):
    animation = rig.animation_data
    animation.use_nla = False
    animation.action = action
    if getattr(animation, "action_slot", True) is None:
        animation.action_slot = animation.action_suitable_slots[0]
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()


def assert_plays(scene, rig, body, clip, frames=None):
    """Each vertex follows Blender's, in the action of the clip's name or else as things stand."""
    node = scene[body.name]
    rig.data.pose_position = "REST"
    rest = world_points(body)
    rig.data.pose_position = "POSE"
    tolerance = 1e-4 * np.ptp(rest, axis=0).max()
    distances = np.linalg.norm(scene.to_blender(node.points())[:, None] - rest, axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < tolerance
    if frames is None:
        action = bpy.data.actions[clip]
        play_alone(rig, action)
        frames = range(math.floor(action.frame_range[0]), math.ceil(action.frame_range[1]) + 1)
    for frame, pose in zip(frames, node.clips[clip].poses, strict=True):
        bpy.context.scene.frame_set(frame)
        expected = world_points(body)[distances.argmin(axis=1)]
        assert np.abs(scene.to_blender(node.points(pose)) - expected).max() < tolerance, frame


def push_down(rig, start=1):
    animation = rig.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    return strip


@in_all_axes
def test_the_fox_follows_blender_through_its_three_clips(samples, tmp_path, axes):
    open_sample(samples / "scene/gltf/Fox.glb")
    body = next(obj for obj in bpy.data.objects if obj.type == "MESH")
    scene, _ = export(tmp_path, axes=axes)
    assert len(scene[body.name].clips) == 3
    for clip in scene[body.name].clips:
        assert_plays(scene, body.find_armature(), body, clip)


@in_all_axes
@in_both_dialects
def test_a_skin_follows_blender(tmp_path, axes, dialect):
    rig, body = add_character()
    add_action(rig, "Wave", BONES, frames=(-3, 2, 6.5))
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1.001
    scene, report = export(tmp_path, axes=axes, dialect=dialect)
    assert not report.warnings
    assert scene["Body"].clips["Wave"].rate == pytest.approx(30 / 1.001)
    assert_plays(scene, rig, body, "Wave")


@pytest.mark.parametrize("mirrored", ["Rig", "Body"])
def test_a_mirrored_skin_faces_outwards(tmp_path, mirrored):
    rig, body = add_character()
    bpy.data.objects[mirrored].scale.x *= -1
    assert_shows(export(tmp_path)[0])
    add_action(rig, "Wave", BONES)
    assert_plays(export(tmp_path)[0], rig, body, "Wave")


@in_all_axes
def test_two_root_bones_get_one_root(tmp_path, axes):
    rig, body = add_character(parents=(None, None, 0))
    add_action(rig, "Wave", BONES)
    scene, _ = export(tmp_path, axes=axes)
    assert len(scene["Body"].bones) == 4
    assert_plays(scene, rig, body, "Wave")


@in_all_axes
def test_unweighted_vertices_stay_still_and_only_deform_bones_count(tmp_path, axes):
    rig, body = add_character()
    for group in body.vertex_groups:
        group.remove([0, 5])
    body.vertex_groups.new(name="Mask").add(range(20), 1, "REPLACE")
    rig.data.bones["B1"].use_deform = False
    add_action(rig, "Wave", BONES)
    scene, report = export(tmp_path, axes=axes)
    assert warned(report, "Body", "weight")
    assert_plays(scene, rig, body, "Wave")


@in_all_axes
def test_of_six_weights_the_largest_four_are_kept(tmp_path, axes):
    rig, body = add_character(parents=(None, 0, 1, 2, 1, 4), influences=6)
    add_action(rig, "Wave", rig.pose.bones.keys())
    scene, report = export(tmp_path, axes=axes)
    assert warned(report, "Body", "weight")
    for vertex in body.data.vertices:
        for _, group in sorted((entry.weight, entry.group) for entry in vertex.groups)[:2]:
            body.vertex_groups[group].remove([vertex.index])
    assert_plays(scene, rig, body, "Wave")


@in_all_axes
@pytest.mark.parametrize("renamed", [False, True])
def test_actions_that_key_different_bones_do_not_mix(tmp_path, axes, renamed):
    rig, body = add_character()
    add_action(rig, "Nod", ["B2"], seed=1)
    add_action(rig, "Bow", ["B0"], frames=(10, 13), seed=2)
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    if renamed:  # the slots then have another name than the object
        rig.animation_data_clear()
        rig.name = "Renamed"
        rig.animation_data_create()
    scene, _ = export(tmp_path, axes=axes)
    for clip in ("Nod", "Bow"):
        assert_plays(scene, rig, body, clip)


def test_rigs_that_share_an_action_each_play_their_own_slot(tmp_path):
    rig, body = add_character()
    action = add_action(rig, "Duet", BONES)
    other = add_rig("Other")
    partner = bind(add_cube("Partner"), other)
    other.animation_data_create().action = action
    if hasattr(action, "slots"):
        other.animation_data.action_slot = action.slots.new("OBJECT", "Second")
    for frame in (1, 5):
        other.pose.bones["B0"].location.x = frame
        other.pose.bones["B0"].keyframe_insert("location", frame=frame)
    scene, _ = export(tmp_path)
    assert_plays(scene, rig, body, "Duet", range(1, 6))
    assert_plays(scene, other, partner, "Duet", range(1, 6))


@pytest.mark.parametrize(
    ("clips", "names"),
    [
        ("all", {"Active", "Strip", "Spare"}),
        ("assigned", {"Active", "Strip"}),
        ("active", {"Active"}),
    ],
)
def test_clips_are_chosen_and_the_nla_does_not_leak_into_them(tmp_path, clips, names):
    rig, body = add_character()
    add_action(add_rig("Stranger"), "Theirs", BONES)
    add_action(rig, "Spare", ["B0"], seed=1)
    add_action(rig, "Strip", ["B1"], seed=2)
    push_down(rig, start=3)
    add_action(rig, "Active", ["B2"], seed=3)
    rig.pose.bones["B0"].matrix_basis = Matrix()
    rig.animation_data.action_influence = 0.5
    bpy.context.scene.frame_set(2)
    scene, _ = export(tmp_path, clips=clips)
    assert (set(scene["Body"].clips), scene["Body"].active_clip) == (names, "Active")
    rig.animation_data.action_influence = 1
    for name in names:
        assert_plays(scene, rig, body, name)


@pytest.mark.parametrize("state", ["unkeyed", "no action", "solo", "tweak", "rest", "pose mode"])
def test_the_rig_is_left_as_found(tmp_path, state):
    rig, body = add_character()
    add_action(rig, "First", BONES, seed=1)
    strip = push_down(rig, start=20)
    add_action(rig, "Second", BONES, seed=2)
    animation = rig.animation_data
    if state == "no action":
        animation.action = None
    elif state == "solo":
        animation.nla_tracks[0].is_solo = True
    elif state == "tweak":
        animation.nla_tracks.active = animation.nla_tracks[0]
        strip.select = animation.use_tweak_mode = True
        assert animation.action.name == "First"
    elif state == "rest":
        rig.data.pose_position = "REST"
    elif state == "pose mode":
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="POSE")
    bpy.context.scene.frame_set(3, subframe=0.25)
    rig.pose.bones["B1"].location = (0.5, 0.25, 1)  # keyed, so a change of frame would lose it
    rig.location.z = 4
    shown = world_points(body)
    scene, _ = export(tmp_path)
    assert np.allclose(world_points(body), shown, atol=1e-5)
    animation.use_tweak_mode = animation.nla_tracks[0].is_solo = False
    if state == "tweak":
        assert animation.action.name == "Second"
    for clip in ("First", "Second"):
        assert_plays(scene, rig, body, clip)


def test_an_unkeyed_move_of_another_animated_object_survives(tmp_path):
    rig, _ = add_character()
    add_action(rig, "Wave", BONES)
    target = link("Target")
    target.keyframe_insert("location", frame=1)
    rig.pose.bones["B2"].constraints.new("DAMPED_TRACK").target = target
    bpy.context.view_layer.update()
    target.location = (1, 2, 3)
    export(tmp_path)
    assert tuple(target.location) == (1, 2, 3)


def test_constraints_are_baked(tmp_path):
    rig, body = add_character()
    add_action(rig, "Reach", ["B0"])
    target = link("Target")
    for frame in (1, 5):
        target.location = (frame, 1, 3)
        target.keyframe_insert("location", frame=frame)
    constraint = rig.pose.bones["B2"].constraints.new("IK")
    constraint.target, constraint.chain_count = target, 2
    assert_plays(export(tmp_path)[0], rig, body, "Reach")


@in_all_axes
def test_scaled_bones_keep_their_joints_in_place(tmp_path, axes):
    rig, body = add_character()
    add_action(rig, "Grow", BONES)
    for name, scale in (("B0", (2, 2, 2)), ("B2", (1, 3, 0.5))):
        rig.pose.bones[name].keyframe_insert("scale", frame=1)
        rig.pose.bones[name].scale = scale
        rig.pose.bones[name].keyframe_insert("scale", frame=5)
    scene, report = export(tmp_path, axes=axes)
    assert warned(report, "Rig", "scale")
    assert_plays(scene, rig, body, "Grow")


def test_other_modifiers_are_applied_to_a_skin(tmp_path):
    rig, body = add_character()
    body.modifiers.new("Smooth", "SUBSURF")
    body.modifiers.move(1, 0)
    add_action(rig, "Wave", BONES)
    assert_plays(export(tmp_path)[0], rig, body, "Wave")


def test_a_rig_without_an_action_gets_still_clips(tmp_path):
    rig, body = add_character()
    assert list(export(tmp_path)[0]["Body"].clips) == ["Rest"]
    rig.pose.bones["B1"].rotation_quaternion = (0.6, 0, 0.8, 0)
    scene, _ = export(tmp_path)
    node = scene["Body"]
    assert node.active_clip == "Pose"
    assert np.allclose(node.points(node.clips["Rest"].poses[1]), node.points(), atol=1e-4)
    assert_plays(scene, rig, body, "Pose", (1, 2))


def test_an_action_of_one_frame_lasts_two(tmp_path):
    rig, body = add_character()
    add_action(rig, "Stand", BONES, frames=[7])
    assert_plays(export(tmp_path)[0], rig, body, "Stand", (7, 8))


def test_without_armatures_a_mesh_is_exported_as_it_stands(tmp_path):
    add_action(add_character()[0], "Wave", BONES)
    scene, _ = export(tmp_path, armatures=False)
    assert not scene["Body"].bones
    assert_shows(scene)


def test_a_selected_skin_brings_its_armature_even_if_that_is_hidden(tmp_path):
    rig, body = add_character()
    add_action(rig, "Wave", BONES)
    rig.select_set(False)
    rig.hide_viewport = True
    scene, _ = export(tmp_path, selected_only=True)
    assert_plays(scene, rig, body, "Wave")


@in_all_axes
def test_an_object_follows_its_bone(tmp_path, axes):
    rig = add_rig(location=(1, 2, 3), rotation_euler=(0, 1, 0))
    add_action(rig, "Swing", BONES)
    sword = add_cube("Sword", parent=rig, parent_type="BONE", parent_bone="B1", location=(1, 0, 0))
    bpy.context.scene.frame_set(3)
    scene, _ = export(tmp_path, axes=axes)
    node = scene["Sword"]
    for frame, pose in enumerate(node.parent.clips["Swing"].poses, 1):
        bpy.context.scene.frame_set(frame)
        node.world = node.world_on_bone(pose)
        distances = scene.to_blender(node.points())[:, None] - world_points(sword)
        assert np.linalg.norm(distances, axis=2).min(axis=0).max() < 1e-4


@pytest.mark.parametrize("kind", ["object", "bendy", "volume", "shear"])
def test_motion_that_the_format_cannot_hold_is_a_warning(tmp_path, kind):
    rig, body = add_character()
    add_action(rig, "Wave", BONES)
    if kind == "object":
        for frame in (1, 5):
            body.location.x = frame
            body.keyframe_insert("location", frame=frame)
    elif kind == "bendy":
        rig.data.bones["B1"].bbone_segments = 4
    elif kind == "volume":
        body.modifiers[0].use_deform_preserve_volume = True
    else:
        rig.pose.bones["B0"].scale = (1, 3, 1)
        rig.pose.bones["B0"].keyframe_insert("scale", frame=1)
    _, report = export(tmp_path)
    name = "Rig" if kind in ("bendy", "shear") else "Body"
    words = "move differently" if kind == "object" else kind
    assert any(name in w.message and words in w.message.lower() for w in report.warnings)
