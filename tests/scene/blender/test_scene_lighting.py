"""The world, area lights and a lamp's nodes, against what Cycles draws."""

import math

import bpy
import numpy as np
import pytest

from tests.files import codes
from tests.readers.cube_map import faces_as_floats, faces_by_pillow, look_up
from tests.readers.scene import AXES, vector
from tests.scene.blender.scene_files import export, in_all_axes, track_values, unit, warned
from tests.scenes import add_cube, add_image, add_node, add_primitive, feed, link


def world_nodes():
    add_cube().visible_camera = False
    world = bpy.context.scene.world = bpy.data.worlds.new("Outside")
    if world.node_tree is None:
        world.use_nodes = True
    world.cycles.sampling_method = "NONE"  # which spares a render a second
    return world.node_tree, world.node_tree.nodes["Background"].inputs


def lamp_nodes(**settings):
    bpy.context.scene.render.engine = "CYCLES"
    lamp = bpy.data.lights.new("Lamp", "POINT")
    if lamp.node_tree is None:
        lamp.use_nodes = True
    link("Lamp", lamp, **settings)
    return lamp, lamp.node_tree.nodes["Emission"].inputs


def rendered(folder, camera, size):
    """Cycles' picture in linear light, bottom row first."""
    scene = bpy.context.scene
    scene.camera, scene.render.engine = camera, "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(folder / "picture.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    return np.reshape(image.pixels[:], (size[1], size[0], 4))[..., :3]


def panorama(folder):
    """(directions, light) of a picture all around."""
    camera = link("Eye", bpy.data.cameras.new("Eye"), rotation_euler=(math.pi / 2, 0, 0))
    camera.data.type, camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    light = rendered(folder, camera, (32, 16)).reshape(-1, 3)
    up, around = (np.mgrid[:16, :32].reshape(2, -1) + 0.5 - [[8], [16]]) * math.pi / 16
    level = np.cos(up)
    return np.stack([level * np.sin(around), level * np.cos(around), np.sin(up)], axis=1), light


def test_a_plain_world_is_a_colour(tmp_path):
    _, inputs = world_nodes()
    inputs["Color"].default_value, inputs["Strength"].default_value = (0.1, 0.2, 0.4, 1), 3
    scene, report = export(tmp_path)
    assert scene.world_color == pytest.approx([0.3, 0.6, 1.2])
    assert (scene.skybox, report.warnings) == (False, [])
    assert export(tmp_path, world=False)[0].world_color is None


def test_a_worlds_animation_is_named(tmp_path):
    world_nodes()[1]["Strength"].keyframe_insert("default_value")
    assert warned(export(tmp_path)[1], "Outside", "current frame")


def test_a_world_that_only_cycles_can_work_out_is_still_a_colour(tmp_path):
    tree, inputs = world_nodes()
    feed(tree, inputs["Color"], add_node(tree, "Blackbody", (0, 3000)).outputs[0])
    scene, _ = export(tmp_path)
    assert not scene.skybox
    assert scene.world_color == pytest.approx(panorama(tmp_path)[1][0], rel=2e-3)


@in_all_axes
def test_a_turned_panorama_lies_as_cycles_draws_it(tmp_path, axes):
    tree, inputs = world_nodes()
    up, around = np.mgrid[:32, :64] * math.pi / 32
    directions = np.dstack([np.sin(up) * np.sin(around), np.sin(up) * np.cos(around), np.cos(up)])
    rgba = np.dstack([160 + 80 * directions, np.full(up.shape, 255)]).astype(np.uint8)
    turned = add_node(tree, "Mapping", (0, add_node(tree, "TexCoord").outputs["Generated"]))
    turned.inputs["Rotation"].default_value = 0.3, 0.2, 1
    image = add_node(tree, "TexEnvironment", (0, turned.outputs[0]), image=add_image("Sky", rgba))
    feed(tree, inputs["Color"], image.outputs[0])
    scene, report = export(tmp_path, axes=axes, sky_size=64)
    faces = faces_by_pillow(scene.skybox.read_bytes())
    directions, light = panorama(tmp_path)
    found = [look_up(faces, direction) for direction in directions @ AXES[axes]]
    assert np.abs(found - light).max() < 0.04 < np.ptp(light, axis=0).min() / 10
    weights = np.hypot(*directions.T[:2])
    assert scene.world_color == pytest.approx(np.average(light, 0, weights), abs=0.005)
    assert not report.warnings


def test_a_sky_keeps_its_brightness_and_is_baked_once(tmp_path):
    tree, inputs = world_nodes()
    feed(tree, inputs["Color"], add_node(tree, "TexSky", sun_disc=False).outputs[0])
    scene, report = export(tmp_path, sky_size=64)
    faces = faces_as_floats(scene.skybox.read_bytes())
    directions, light = panorama(tmp_path)
    found = np.array([look_up(faces, direction) for direction in directions @ scene.axes])
    above = directions[:, 2] > 0.2
    assert light[above].max() > 5
    assert np.allclose(found[above], light[above], rtol=0.1)
    assert report.stats["maps_baked"] == 1
    assert export(tmp_path, sky_size=64, axes="blender")[1].stats["maps_baked"] == 0
    scene, report = export(tmp_path, bake=False, cameras=False)
    assert (scene.skybox, codes(report)) == (False, ["NOT_BAKED"])


def test_the_suns_disc_is_where_the_sky_has_it(tmp_path):
    tree, inputs = world_nodes()
    sky = add_node(tree, "TexSky", sun_elevation=0.5, sun_rotation=0, sun_size=0.1)
    feed(tree, inputs["Color"], sky.outputs[0])
    inputs["Strength"].default_value = 100
    scene, report = export(tmp_path, sky_size=64, axes="blender")
    faces = faces_as_floats(scene.skybox.read_bytes())
    assert look_up(faces, (0, math.cos(0.5), math.sin(0.5))).min() > 60000
    assert look_up(faces, (0, -1, 0.5)).max() < 6000
    assert codes(report) == ["SKY_CLIPPED"]


@pytest.mark.parametrize("is_constant", [True, False])
def test_a_lamps_nodes_light_a_floor_as_in_cycles(tmp_path, is_constant):
    lamp, inputs = lamp_nodes(location=(0, 0, 2))
    lamp.color, lamp.shadow_soft_size = (1, 0.5, 1), 0
    inputs["Color"].default_value, inputs["Strength"].default_value = (1, 0.25, 0.5, 1), 5
    if not is_constant:
        tree = lamp.node_tree
        feed(tree, inputs["Color"], add_node(tree, "Blackbody", (0, 2700)).outputs[0])
        feed(
            tree,
            inputs["Strength"],
            add_node(tree, "Math", (0, 2), (1, 3), operation="POWER").outputs[0],
        )
    floor = add_primitive("plane", "Floor", [bpy.data.materials.new("White")]).active_material
    if floor.node_tree is None:
        floor.use_nodes = True
    white = add_node(floor.node_tree, "BsdfDiffuse", (0, (1, 1, 1, 1))).outputs[0]
    feed(floor.node_tree, floor.node_tree.nodes["Material Output"].inputs[0], white)
    scene, report = export(tmp_path)
    eye = link("Eye", bpy.data.cameras.new("Eye"), location=(0, 0, 1))
    eye.data.lens = 1000
    light = scene["Lamp"].light
    expected = light["Color"] * light["Intensity"] / 2**2 / math.pi
    assert rendered(tmp_path, eye, (4, 4))[2, 2] == pytest.approx(expected, rel=0.01)
    assert not report.warnings


def test_a_keyed_lamp_keeps_its_nodes_in_the_clip(tmp_path):
    lamp, inputs = lamp_nodes()
    feed(
        lamp.node_tree, inputs["Color"], add_node(lamp.node_tree, "Blackbody", (0, 2000)).outputs[0]
    )
    for frame, level in (2, 0.5), (1, 1):
        lamp.color, inputs["Strength"].default_value = (level,) * 3, 4 * level
        lamp.keyframe_insert("color", frame=frame)
        inputs["Strength"].keyframe_insert("default_value", frame=frame)
    light = export(tmp_path)[0]["Lamp"].light
    tracks = track_values(tmp_path)
    colors = [vector(text, 3, separator=", ") for text in tracks["Lamp", "Color"][:2]]
    assert np.allclose(colors, [light["Color"], light["Color"] / 2])
    assert np.ptp(light["Color"]) > 0.1
    assert tracks["Lamp", "Energy"][:2] == [40, 20]


def test_a_lamp_whose_output_has_no_link_is_dark(tmp_path):
    lamp, _ = lamp_nodes(location=(0, 0, 2))
    lamp.node_tree.links.clear()
    add_primitive("plane", "Floor")
    assert export(tmp_path)[0]["Lamp"].light["Energy"] == 0
    eye = link("Eye", bpy.data.cameras.new("Eye"), location=(0, 0, 1))
    assert not rendered(tmp_path, eye, (4, 4)).any()


def test_other_engines_draw_no_lamp_nodes(tmp_path):
    lamp, inputs = lamp_nodes()
    inputs["Strength"].default_value = 50
    bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
    assert export(tmp_path)[0]["Lamp"].light["Energy"] == lamp.energy


@pytest.mark.parametrize(("kind", "share"), [("TexChecker", 0.5), ("TexIES", 1)])
def test_a_lamps_pattern_is_evened_out_with_a_warning(tmp_path, kind, share):
    lamp, inputs = lamp_nodes()
    feed(lamp.node_tree, inputs["Strength"], add_node(lamp.node_tree, kind).outputs[-1])
    scene, report = export(tmp_path)
    assert scene["Lamp"].light["Energy"] == pytest.approx(lamp.energy * share, rel=0.1)
    assert warned(report, "Lamp", "evenly")


@in_all_axes
@pytest.mark.parametrize(
    ("shape", "written", "height"), [("RECTANGLE", "Rectangle", 3), ("DISK", "Ellipse", 2)]
)
def test_an_area_light_has_its_shape_in_the_world(tmp_path, axes, shape, written, height):
    lamp = bpy.data.lights.new("Lamp", "AREA")
    lamp.shape, lamp.size, lamp.size_y, lamp.spread = shape, 2, 3, math.pi / 2
    link("Lamp", lamp, rotation_euler=(math.pi / 2, 0, 0), scale=(4, 1, 1))
    scene, report = export(tmp_path, axes=axes)
    light = scene["Lamp"].light
    sides = np.array([vector(light[key], 4, last=0) for key in ("AreaWidth", "AreaHeight")])
    assert np.allclose(scene.to_blender(sides), [(8, 0, 0), (0, 0, height)], atol=1e-6)
    assert np.allclose(unit(scene.to_blender(light["Direction"])), (0, 1, 0), atol=1e-6)
    assert (light["Type"], light["AreaShape"], light["Spread"]) == ("Point", written, 90)
    assert not report.warnings
