"""A .scenepack's clips move every vertex as Blender does, within the tolerance that it states."""

import bpy
import numpy as np
import pytest

from tests import scenes
from tests.readers.scene import AXES
from tests.scene.blender.scene_files import export_pack, in_all_axes
from tests.scene.engine.pack_scenes import key, workshop


def assert_moves_as_blender(folder, names, objects=None, axes="y-up-left", last=25, **options):
    bpy.context.scene.frame_end = last
    bpy.context.scene.frame_set(1)
    pack, _ = export_pack(folder, objects, axes=axes, **options)
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)
        pack.show_frame(frame)
        for name in names:
            shown = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
            points = np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])
            distances = np.linalg.norm(pack.points(name)[:, None] - points @ AXES[axes], axis=2)
            farthest = max(distances.min(axis=0).max(), distances.min(axis=1).max())
            assert farthest <= min(pack.header.tolerance, 0.005), (name, frame)
    return pack


def add_dancer():
    rig = scenes.add_rig(location=(1, 2, 0), scale=(1, 1.5, 1))
    scenes.add_action(rig, "Dance", ["B0", "B1", "B2"], frames=(1, 12, 25))
    key(rig, "rotation_euler", {1: (0, 0, 0), 25: (0, 1, 7)})
    return rig, scenes.bind(scenes.add_cube("Skin", parent=rig), rig)


@in_all_axes
@pytest.mark.parametrize("flatten", [False, True])
def test_skins_morphs_shear_and_props(tmp_path, axes, flatten):
    workshop()
    names = "Skin", "Sheared", "Held"
    assert_moves_as_blender(tmp_path, names, axes=axes, last=9, flatten=flatten)


def test_values_and_visibility(tmp_path):
    workshop()
    pack, _ = export_pack(tmp_path)
    for frame in range(1, 10):
        bpy.context.scene.frame_set(frame)
        pack.show_frame(frame)
        color = scenes.principled(bpy.data.materials["Plain"]).inputs["Base Color"].default_value
        assert pack.materials[pack.find("materials", "Plain")].albedo == pytest.approx(
            color[:], abs=3e-4
        )
        assert pack.lights[0].energy == pytest.approx(bpy.data.lights["Lamp"].energy, abs=0.06)
        assert pack.transforms[pack.find("nodes", "Blinking"), 13] == (not 4 <= frame < 8)


@pytest.mark.parametrize("scale", [(0, 0, 0), (1, 0, 1), (2, 2, 2), (1, -2, 0.5)])
@pytest.mark.parametrize("inherit", ["FULL", "NONE"])
@pytest.mark.parametrize("bone", ["B0", "B1"])
def test_bones_of_any_scale(tmp_path, scale, inherit, bone):
    rig, _ = add_dancer()
    rig.data.bones["B2"].inherit_scale = inherit
    key(rig.pose.bones[bone], "scale", {1: (1, 1, 1), 20: scale})
    pack = assert_moves_as_blender(tmp_path, ["Skin"])
    # Blender itself squashes a bone without inherited scale into a slanted plane, under a flat one.
    is_degenerate = inherit == "NONE" and scale == (1, 0, 1)
    assert pack.header.tolerance < (0.1 if is_degenerate else 0.01)


def test_a_skin_without_its_armature_and_with_unweighted_vertices(tmp_path):
    _, skin = add_dancer()
    for group in skin.vertex_groups:
        group.remove([0])
    assert_moves_as_blender(tmp_path, ["Skin"], [skin])


def test_a_skin_without_faces_draws_nothing(tmp_path):
    add_dancer()[1].data.clear_geometry()
    pack, _ = export_pack(tmp_path)
    assert (len(pack.meshes), len(pack.joints)) == (0, 3)


def test_an_object_that_grows_from_nothing_with_its_child(tmp_path):
    parent = scenes.add_cube("Parent", rotation_euler=(1, 2, 3))
    key(parent, "scale", {1: (0, 0, 0), 13: (1, 1, 1), 25: (1, -1, 1)})
    scenes.add_cube("Child", parent=parent, location=(2, 0, 0))
    assert_moves_as_blender(tmp_path, ["Parent", "Child"])


def test_steady_motion_needs_two_keys_and_what_is_still_none(tmp_path):
    scenes.add_cube().driver_add("location", 0).driver.expression = "frame / 10"
    pack = assert_moves_as_blender(tmp_path, ["Cube"], last=100)
    assert (len(pack.tracks), len(pack.times)) == (1, 2)


def test_one_clip_undoes_what_another_moved(tmp_path):
    rig = scenes.add_rig()
    scenes.bind(scenes.add_cube("Skin"), rig)
    scenes.add_action(rig, "Nod", ["B2"]).use_fake_user = True
    scenes.add_action(rig, "Bow", ["B0"])
    fresh, used = (export_pack(tmp_path)[0] for _ in range(2))
    used.play(used.clips[used.find("clips", "Nod")], 5)
    for pack in fresh, used:
        pack.play(pack.clips[pack.find("clips", "Bow")], 3)
    np.testing.assert_allclose(used.points("Skin"), fresh.points("Skin"), atol=1e-6)


def test_moving_uvs_stay_out_of_the_mesh(tmp_path):
    material = scenes.add_textured_material("Water", scenes.add_image("waves", scenes.noise()))
    uvs = scenes.add_node(material, "TexCoord").outputs["UV"]
    mapping = scenes.add_node(material, "Mapping", (0, uvs), ("Scale", (2, -3, 1)))
    (image,) = (node for node in material.node_tree.nodes if node.type == "TEX_IMAGE")
    scenes.feed(material, image.inputs[0], mapping.outputs[0])
    key(mapping.inputs["Rotation"], "default_value", {1: (0, 0, 0.2), 9: (0, 0, 4)})
    scenes.add_primitive("plane", "Lake", [material])
    bpy.context.scene.frame_set(1)
    pack, _ = export_pack(tmp_path)
    assert set(pack.attribute(pack.meshes[0], 6).flat) == {0, 1}
    pack.show_frame(9)
    (water,) = pack.materials
    assert (water.uv_rotation, *water.uv_scale) == pytest.approx((4, 2, -3), abs=2e-4)


def test_a_keyed_colour_beside_an_alpha_map_is_a_factor_of_it(tmp_path):
    image = scenes.add_image("holes", scenes.noise(opaque=False))
    material = scenes.add_textured_material("Leaf", image, "Alpha", "Alpha")
    color = scenes.principled(material).inputs["Base Color"]
    key(color, "default_value", {1: (0.5, 0.5, 0.5, 1), 9: (0.25, 0.5, 1, 1)})
    scenes.add_cube(materials=[material])
    bpy.context.scene.frame_set(1)
    pack, _ = export_pack(tmp_path)
    pack.show_frame(9)
    assert pack.materials[0].albedo == pytest.approx((0.5, 1, 2, 1), abs=1e-3)
