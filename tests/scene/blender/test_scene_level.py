"""Finer shading, further UV sets, bounds and units."""

import json

import bpy
import numpy as np
import pytest

from meshport.commands import inspect_file
from tests.files import codes, pixels
from tests.readers.scene import DETAILS, box, matrix
from tests.scene.blender.scene_files import export, in_all_axes, track_values, warned
from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_material,
    add_node,
    add_rig,
    add_textured_material,
    bind,
    feed,
    link,
    noise,
    principled,
)


def details(node):
    return {key: value for key, value in node.material.values.items() if key in DETAILS}


def add_occlusion(material, rgba, uv_map=""):
    """Wires an image's red as Blender's glTF importer does."""
    tree = material.node_tree
    group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    uvs = add_node(tree, "UVMap", uv_map=uv_map).outputs[0]
    image = add_node(tree, "TexImage", (0, uvs), image=add_image("AO", rgba, is_data=True))
    red = add_node(tree, "SeparateColor", (0, image.outputs[0])).outputs[0]
    add_node(tree, "Group", (0, red), node_tree=group)


def add_position_map(obj, name, columns):
    """A UV map that repeats two of each corner's coordinates."""
    uvs = [obj.data.vertices[loop.vertex_index].co[c] for loop in obj.data.loops for c in columns]
    obj.data.uv_layers.new(name=name).uv.foreach_set("vector", uvs)


def corners(scene, node):
    return scene.to_blender(node.mesh.positions)[node.mesh.faces[..., 0]]


def test_finer_shading_has_keys_only_where_it_is_used(tmp_path):
    fine = add_material("Fine", Transmission_Weight=0.5, IOR=1.25, Coat_Weight=1, Sheen_Weight=2)
    for name, value in {"Specular IOR Level": 0.25, "Sheen Tint": (1, 0, 0.5, 1)}.items():
        principled(fine).inputs[name].default_value = value
    add_cube(materials=[fine])
    add_cube("Plain", materials=[add_material("Plain", Coat_Roughness=0.5, Sheen_Roughness=1)])
    scene, report = export(tmp_path)
    assert details(scene["Cube"]) == {
        "TransmissionValue": 0.5,
        "IOR": 1.25,
        "SpecularValue": 0.25,
        "CoatValue": 1,
        "SheenValue": 2,
        "SheenTintColor": "1 0 0.5 1",
    }
    assert (details(scene["Plain"]), report.warnings) == ({}, [])
    _, report = export(tmp_path, dialect="engine")
    assert codes(report) == ["INPUT_LEFT_OUT"]
    assert warned(report, "Fine", "transmission, ior, specular, coat, sheen")


def test_an_emission_shader_is_unlit(tmp_path):
    tree = add_cube(materials=[add_material("Glow")]).active_material.node_tree
    feed(tree, tree.nodes["Material Output"].inputs[0], add_node(tree, "Emission").outputs[0])
    assert details(export(tmp_path)[0]["Cube"]) == {"Unlit": True}


def test_what_no_key_can_say_is_named(tmp_path):
    wax = add_material("Wax", Subsurface_Weight=1, Anisotropic=1, Coat_Weight=1, Coat_IOR=2)
    tree = wax.node_tree
    feed(tree, tree.nodes["Material Output"].inputs[1], add_node(tree, "VolumeScatter").outputs[0])
    add_cube(materials=[wax])
    assert warned(export(tmp_path)[1], "Wax", "subsurface, anisotropy, volume, coat ior")


@pytest.mark.parametrize(
    ("socket", "key"), [("Transmission Weight", "Transmission"), ("Coat Weight", "Coat")]
)
def test_a_varying_input_is_baked(tmp_path, socket, key):
    rgba = noise()
    rgba[..., :3] = rgba[..., :1]
    material = add_textured_material("Worn", add_image("Wear", rgba, is_data=True), socket)
    tree, target = material.node_tree, principled(material).inputs[socket]
    squared = add_node(tree, "Math", (0, target.links[0].from_socket), (1, 2), operation="POWER")
    feed(tree, target, squared.outputs[0])
    add_cube(materials=[material])
    node = export(tmp_path, textures="copy")[0]["Cube"]
    assert np.abs(pixels(node.material.textures[key]) - rgba**2.0 / 255).max() < 2
    assert details(node) == {f"{key}Value": 1}


@pytest.mark.parametrize("uv_map", ["", "Lightmap"])
def test_occlusion_keeps_its_image_and_its_uv_map(tmp_path, uv_map):
    material = add_textured_material("Wall", add_image("Bricks", noise(seed=1)))
    add_occlusion(material, noise(), uv_map)
    cube = add_cube(materials=[material])
    add_position_map(cube, "Detail", (0, 1))
    add_position_map(cube, "Lightmap", (2, 0))
    scene, report = export(tmp_path, textures="copy")
    node = scene["Cube"]
    assert np.array_equal(pixels(node.material.textures["Occlusion"])[..., 0], noise()[..., 0])
    assert details(node).get("OcclusionUVSet") == (1 if uv_map else None)
    expected = [corners(scene, node)[..., columns] for columns in ([0, 1], [2, 0])]
    assert np.array_equal(node.uv_sets, expected[::-1] if uv_map else expected)
    assert (report.warnings, report.stats.get("baked")) == ([], None)


def test_the_occlusion_of_a_real_file(samples, tmp_path):
    folder = samples / "scene/blend"
    bpy.ops.wm.open_mainfile(filepath=str(folder / "08_combine_orm.blend"))
    (node,) = export(tmp_path, textures="copy")[0].drawn
    expected = pixels(folder / "08_img_occlusion.png")[..., 0]
    assert np.abs(pixels(node.material.textures["Occlusion"])[..., 0] - 1.0 * expected).max() <= 1


@in_all_axes
@pytest.mark.parametrize("scale", [1, -1])
def test_further_uv_sets_follow_each_parts_corners(tmp_path, axes, scale):
    cube = add_cube(materials=[add_material("A"), add_material("B")], scale=(scale, 1, 1))
    cube.data.polygons[2].material_index = 1
    add_position_map(cube, "Lightmap", (1, 2))
    scene, _ = export(tmp_path, axes=axes)
    for node in scene["Cube"].children:
        assert np.array_equal(node.uv_sets, [corners(scene, node)[..., 1:]])
    assert codes(export(tmp_path, dialect="engine")[1]) == ["ENGINE_LACKS"]


@in_all_axes
def test_a_nodes_bounds_hold_its_descendants(tmp_path, axes):
    root = link("Root", location=(1, 2, 3))
    cube = add_cube(parent=root, rotation_euler=(0.3, 0.5, 0.7), scale=(1, -2, 3))
    add_cube("Child", parent=cube, location=(4, 0, 0))
    link("Empty", location=(50, 0, 0), parent=root)
    scene, _ = export(tmp_path, axes=axes)
    for name, drawn in {"Root": ("Cube", "Child"), "Child": ("Child",)}.items():
        points = np.concatenate([scene[each].points() for each in drawn])
        expected = points.min(axis=0), points.max(axis=0)
        assert np.allclose(box(scene[name].document["Bounds"]), expected, atol=1e-5)
    assert "Bounds" not in scene["Empty"].document


def test_inspect_finds_faults_in_uv_sets_and_bounds(tmp_path):
    add_position_map(add_cube(), "Lightmap", (0, 1))
    export(tmp_path)
    uvs, node = (next(tmp_path.rglob(pattern)) for pattern in ("*.uv", "*.node"))
    uvs.write_text(uvs.read_text().split("\n", 1)[1])
    wrong = {"Bounds": {"Min": "1 0 0", "Max": "0 0 0"}}
    node.write_text(json.dumps(json.loads(node.read_text()) | wrong))
    report = inspect_file(tmp_path / "Level.scene").report
    assert warned(report, ".uv", "12 triangles")
    assert warned(report, "Bounds", "no higher")


def test_every_length_is_in_metres(tmp_path):
    rig, cube = add_rig(location=(1, 2, 3)), add_cube(location=(0, 1, 0))
    bind(cube, rig)
    add_action(rig, "Walk", [bone.name for bone in rig.pose.bones])
    for kind in "AREA", "SUN":
        link(kind, bpy.data.lights.new(kind, kind), location=(0, 0, 5))
    link("Eye", bpy.data.cameras.new("Eye"), location=(3, 0, 0)).data.type = "ORTHO"
    whole, _ = export(tmp_path / "whole")
    bpy.context.scene.unit_settings.scale_length = 0.01
    small, _ = export(tmp_path / "small")
    a, b = whole["Cube"], small["Cube"]
    assert np.allclose(a.world[:3], b.world[:3])
    for pose, other in zip(a.clips["Walk"].poses, b.clips["Walk"].poses, strict=True):
        assert np.allclose(a.points(pose), b.points(other) * 100, atol=1e-4)
    for key, factor in {"Energy": 1e-4, "Range": 0.01}.items():
        assert small["AREA"].light[key] == pytest.approx(whole["AREA"].light[key] * factor)
    assert small["AREA"].light["AreaWidth"] == "0.0025 0 0 0"
    assert small["SUN"].light["Energy"] == whole["SUN"].light["Energy"]
    for key in "NearZ", "FarZ", "OrthoHeight":
        assert small["Eye"].camera[key] == pytest.approx(whole["Eye"].camera[key] / 100)


def test_morphs_and_keyed_lengths_are_in_metres(tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.5
    cube, lamp = add_cube(), link("Lamp", bpy.data.lights.new("Lamp", "POINT")).data
    cube.shape_key_add(name="Basis")
    cube.shape_key_add(name="Spike").data[0].co.x += 3
    for frame in 1, 2:
        cube.location.x = lamp.energy = lamp.cutoff_distance = 8 * frame
        for owner, name in (cube, "location"), (lamp, "energy"), (lamp, "cutoff_distance"):
            owner.keyframe_insert(name, frame=frame)
    scene, _ = export(tmp_path)
    tracks = track_values(tmp_path)
    assert scene["Cube"].morphs[0].positions.max() == 1.5
    assert [matrix(rows)[3, 0] for rows in tracks["Cube", "Transform"][:2]] == [4, 8]
    assert (tracks["Lamp", "Range"][:2], tracks["Lamp", "Energy"][:2]) == ([4, 8], [2, 4])
