"""Bones and envelopes: a pose applied to the file must give what Blender deforms."""

import bpy
import numpy as np
import pytest

from meshport import Error
from tests.blender.surfaces import open_sample, visible_faces, world_points
from tests.gamecube.blender.vmd_files import EXACT_UVS, assert_shows, codes, export, to_blender
from tests.readers.vmd import FROM_BLENDER
from tests.scenes import add_cube, add_primitive, add_rig, bind


def strike_pose(rig):
    random = np.random.default_rng(1)
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
        bone.location, bone.rotation_euler = random.uniform(-0.5, 0.5, (2, 3))
    bpy.context.view_layer.update()


def pose_of(rig, model):
    """Each bone's own motion, on top of the file's rest pose."""
    return {
        bone.name: model[bone.name].local @ FROM_BLENDER @ bone.matrix_basis @ FROM_BLENDER.T
        for bone in rig.pose.bones
    }


def distance_to_blender(obj, model, pose):
    """Of the vertex that is farthest from any in the file."""
    written = np.unique(to_blender(model.corners(pose=pose)).reshape(-1, 3), axis=0)
    return np.linalg.norm(world_points(obj)[:, None] - written, axis=2).min(axis=1).max()


def weigh_wholly(obj, rig, bone):
    obj.vertex_groups.new(name=bone).add(range(len(obj.data.vertices)), 0.4, "REPLACE")
    obj.modifiers.new("Deform", "ARMATURE").object = rig
    return obj


@pytest.mark.parametrize("body_scale", [(1, 1, 1), (-1, 2, 1)], ids=str)
@pytest.mark.parametrize("rig_scale", [(1, 1, 1), (0.5, 2, 1)], ids=str)
def test_exact_weights_follow_blenders_pose(tmp_path, rig_scale, body_scale):
    rig = add_rig(parents=[None, *range(24)], location=(1, 2, 3), scale=rig_scale)
    rig.rotation_euler = (0.3, 0, 1)
    bind(add_primitive("torus", "Body", location=(2, 0, 1), scale=body_scale), rig, influences=4)
    at_rest = visible_faces(triangles=True)
    strike_pose(rig)
    model, report = export(tmp_path, weight_steps=0, formats=EXACT_UVS)
    assert report.stats["batches"] > 1
    assert [node.name for node in model.nodes if node.is_bone] == rig.data.bones.keys()
    assert_shows(model, at_rest)
    assert distance_to_blender(bpy.data.objects["Body"], model, pose_of(rig, model)) < 1e-4


def test_a_mirrored_rig_rests_where_blender_shows_it(tmp_path):
    rig = add_rig(scale=(-1, 1, 1), location=(1, 0, 0))
    bind(add_primitive("cone", "Body", parent=rig), rig)
    assert_shows(export(tmp_path, formats=EXACT_UVS)[0])


def test_weights_are_rounded_by_largest_remainder(tmp_path):
    rig = add_rig()
    bind(add_cube(), rig, influences=3)  # 6/11, 3/11 and 2/11
    for steps, weights in {20: (11, 5, 4, 0), 4: (2, 1, 1, 0), 2: (1, 1, 0, 0)}.items():
        model, _ = export(tmp_path, weight_steps=steps)
        assert np.allclose(-np.sort(-model.envelopes["weights"]) * steps, weights)


def test_a_mesh_that_one_bone_owns_is_rigid_under_it(tmp_path):
    rig = add_rig(location=(0, 1, 0))
    weigh_wholly(add_cube("Helmet", location=(1, 0, 2)), rig, "B2")
    strike_pose(rig)
    model, _ = export(tmp_path, formats=EXACT_UVS)
    assert (model.envelopes, model["Helmet"].parent) == (None, model["B2"].index)
    assert_shows(model, pose=pose_of(rig, model))


def test_children_of_an_owned_mesh_do_not_follow_its_bone(tmp_path):
    rig = add_rig()
    add_cube("Tag", parent=weigh_wholly(add_cube("Helmet"), rig, "B1"), location=(3, 0, 0))
    strike_pose(rig)
    model, _ = export(tmp_path, formats=EXACT_UVS)
    assert_shows(model, pose=pose_of(rig, model))


def test_a_child_of_a_bone_follows_it(tmp_path):
    rig = add_rig(rotation_euler=(0, 0.4, 0))
    sword = add_cube("Sword", parent=rig, parent_type="BONE", parent_bone="B1", location=(1, 0, 0))
    add_cube("Gem", parent=sword, location=(0, 2, 0))
    strike_pose(rig)
    model, _ = export(tmp_path, formats=EXACT_UVS)
    assert model["Sword"].parent == model["B1"].index
    assert_shows(model, pose=pose_of(rig, model))


def test_unweighted_vertices_stay_with_the_armature(tmp_path):
    rig = add_rig()
    cube = bind(add_cube(), rig)
    for group in cube.vertex_groups:
        group.remove([0, 1])
    cube.vertex_groups.new(name="Not a bone").add([0, 5], 1, "REPLACE")
    strike_pose(rig)
    model, report = export(tmp_path, weight_steps=0, formats=EXACT_UVS)
    assert [(n.code, n.count) for n in report.warnings] == [("UNWEIGHTED_VERTICES", 2)]
    assert model["Rig"].index in model.envelopes["nodes"]
    assert distance_to_blender(cube, model, pose_of(rig, model)) < 1e-5


def test_two_rigs_with_the_same_bone_names_stay_apart(tmp_path):
    for index in range(2):
        rig = add_rig(f"Rig{index}", location=(4 * index, 0, 0))
        bind(add_cube(f"Body{index}", parent=rig), rig)
    model, report = export(tmp_path, formats=EXACT_UVS)
    assert len({node.name for node in model.nodes}) == len(model.nodes) == 10
    assert codes(report) == set()
    lifted = model["Rig1"].local.copy()
    lifted[1, 3] += 2
    bpy.data.objects["Rig1"].location.z += 2
    assert_shows(model, pose={"Rig1": lifted})


def test_the_fox_walks_as_in_blender(samples, tmp_path):
    open_sample(samples / "scene/gltf/Fox.glb")
    rig, fox = (bpy.data.objects[name] for name in ("root", "fox"))
    bpy.context.scene.frame_set(9)
    size = np.linalg.norm(np.ptp(world_points(fox), axis=0))
    for steps, share in ((0, 1e-5), (20, 5e-3)):
        model, _ = export(tmp_path, weight_steps=steps, max_texture_size=64)
        assert distance_to_blender(fox, model, None) > 0.02 * size
        assert distance_to_blender(fox, model, pose_of(rig, model)) < share * size


def test_too_many_sets_of_weights_are_refused(tmp_path):
    rig = add_rig()
    grid = add_primitive("grid", "Cloth", arguments={"x_subdivisions": 256, "y_subdivisions": 256})
    grid.modifiers.new("Armature", "ARMATURE").object = rig
    first, second = (grid.vertex_groups.new(name=name) for name in ("B0", "B1"))
    count = len(grid.data.vertices)
    first.add(range(count), 1, "REPLACE")
    for vertex in range(count):
        second.add([vertex], (vertex + 1) / count, "REPLACE")
    with pytest.raises(Error, match=r'" brings the model to 66049 different sets of weights, and'):
        export(tmp_path, weight_steps=0)
