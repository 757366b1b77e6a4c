"""Rigs without their control bones, and armatures as parents, in .scene and VMD files."""

import bpy
import numpy as np
import pytest

from tests.blender.surfaces import world_points
from tests.gamecube.blender import vmd_files
from tests.gamecube.blender.test_vmd_clips import distance
from tests.scene.blender.scene_files import export, warned
from tests.scene.blender.test_scene_rigs import BONES, add_character, assert_plays
from tests.scenes import add_action, add_cube, add_primitive, add_rig


def add_controlled_character():
    """Of seven bones, B1, B3 and B6 have weights, and B5 holds a sword."""
    rig = add_rig(parents=(None, 0, 1, 2, 3, 0, 0))
    body = add_primitive("ico_sphere", "Body", location=(0, 0, 2))
    body.modifiers.new("Deform", "ARMATURE").object = rig
    body.vertex_groups.new(name="B4").add([0], 0, "REPLACE")
    for first, name in enumerate(("B1", "B3", "B6")):
        body.vertex_groups.new(name=name).add(range(first, 42, 3), 1, "REPLACE")
    add_cube("Sword", parent=rig, parent_type="BONE", parent_bone="B5")
    add_action(rig, "Wave", [bone.name for bone in rig.data.bones])
    return rig, body


def test_only_bones_that_move_something_stay(tmp_path):
    rig, body = add_controlled_character()
    scene, _ = export(tmp_path, bones="deform")
    tree = [(bone.name, bone.parent) for bone in scene["Body"].bones]
    assert tree == [("Root", None), ("B1", 0), ("B3", 1), ("B5", 0), ("B6", 0)]
    assert_plays(scene, rig, body, "Wave")
    sword = scene["Sword"]
    sword.world = sword.world_on_bone(sword.parent.clips["Wave"].poses[-1])
    gaps = scene.to_blender(sword.points())[:, None] - world_points(bpy.data.objects["Sword"])
    assert np.linalg.norm(gaps, axis=2).min(axis=0).max() < 1e-4


@pytest.mark.parametrize("stretched", [False, True])
def test_a_lean_vmd_moves_as_blender_does(tmp_path, stretched):
    rig, _ = add_controlled_character()
    if stretched:  # B2 undoes the stretch, which would shear B3 as a child of B1
        rig.data.bones["B2"].inherit_scale = "NONE"
        rig.pose.bones["B1"].scale = (1, 2, 1)
        rig.pose.bones["B1"].keyframe_insert("scale", frame=1)
    model, _ = vmd_files.export(tmp_path, bones="deform")
    assert {node.name for node in model.nodes} == {"Rig", "Body", "Sword", "B1", "B3", "B5", "B6"}
    assert distance(model, "Wave") < 2e-3


def test_rigs_that_share_a_mesh_keep_their_own_bones(tmp_path):
    rig, body = add_controlled_character()
    other_rig, other_body = rig.copy(), body.copy()
    other_body.modifiers[0].object = other_rig
    for obj in (other_rig, other_body):
        bpy.context.scene.collection.objects.link(obj)
    scene, _ = export(tmp_path, bones="deform")
    assert len(scene[other_body.name].bones) == len(scene["Body"].bones) - 1
    assert_plays(scene, rig, body, "Wave")
    assert_plays(scene, other_rig, other_body, "Wave")


def test_a_rig_alone_stays_whole(tmp_path):
    add_action(add_rig(), "Wave", BONES)
    assert len(export(tmp_path, bones="deform")[0]["Rig"].bones) == 3


@pytest.mark.parametrize(("scale", "is_scaled"), [(1.00003, False), (1.001, True)])
def test_rounding_noise_is_no_scale(tmp_path, scale, is_scaled):
    rig, body = add_character()
    add_action(rig, "Wave", BONES)
    rig.pose.bones["B2"].scale.y = scale
    rig.pose.bones["B2"].keyframe_insert("scale", frame=1)
    scene, report = export(tmp_path)
    assert warned(report, "ScaleVec") == is_scaled
    assert_plays(scene, rig, body, "Wave")


def add_child_of_armature():
    rig, body = add_character()
    body.modifiers.clear()
    body.parent, body.parent_type = rig, "ARMATURE"
    body.matrix_parent_inverse.translation = (1, 2, 3)
    add_action(rig, "Wave", BONES)
    return rig, body


def test_an_armature_parent_skins_its_mesh(tmp_path):
    rig, body = add_child_of_armature()
    scene, report = export(tmp_path)
    assert not report.warnings
    model, _ = vmd_files.export(tmp_path, weight_steps=0)
    assert body.parent_type == "ARMATURE"
    assert body.matrix_parent_inverse.translation[:] == (1, 2, 3)
    assert distance(model, "Wave") < 2e-3
    assert_plays(scene, rig, body, "Wave")


def test_an_armature_parents_envelopes_get_a_warning(tmp_path):
    _, body = add_child_of_armature()
    for group in body.vertex_groups:
        group.remove([0, 1])
    assert warned(export(tmp_path)[1], "Body", "Envelopes", "2 of its vertices")
