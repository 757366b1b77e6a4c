"""Clips in .scene files, played by the independent reader beside Blender."""

import json
import math

import bpy
import numpy as np
import pytest

from meshport.commands import inspect_file
from tests.blender.clip_frames import distance, playing, points_on
from tests.blender.surfaces import open_sample
from tests.readers import scene_clips
from tests.readers.scene import vector
from tests.scene.blender import scene_files
from tests.scene.blender.scene_files import in_all_axes, warned
from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_material,
    add_node,
    add_rig,
    add_textured_material,
    bind,
    link,
    noise,
    principled,
)

BONES = ("B0", "B1", "B2")
flat_or_not = pytest.mark.parametrize("flatten", [False, True])


@pytest.fixture(autouse=True)
def short_timeline():
    bpy.context.scene.frame_end = 8


def export(folder, **options):
    scene, report = scene_files.export(folder, **options)
    return scene, scene_clips.read_clips(scene, folder / "Level.scene"), report


def assert_plays(scene, clip, *, moves=True):
    with playing(clip.name) as frames:
        assert frames == clip.frames
        shown = [points_on(frame) for frame in frames]
    size = max(np.ptp(points, axis=0).max() for points in shown if len(points))
    for frame, expected in enumerate(shown):
        error = distance(scene_clips.points(scene, clip, frame), expected)
        assert error < 1e-4 * size, (clip.name, frame)
    assert not moves or any(distance(shown[0], points) > 0.01 for points in shown)


def assert_all_play(folder, names, **options):
    scene, clips, report = export(folder, **options)
    assert set(clips) == set(names)
    for clip in clips.values():
        assert_plays(scene, clip)
    return scene, clips, report


def key(holder, path, first, last, name=None):
    for frame, value in (6, last), (1, first):
        setattr(holder, path, value)
        holder.keyframe_insert(path, frame=frame)
    if name:
        holder.id_data.animation_data.action.name = name


def drive(holder, path, expression, index=-1):
    driver = holder.driver_add(path, index).driver
    driver.expression = expression
    return driver


def codes(report):
    return {notice.code for notice in report.warnings}


SAMPLES = """blend/00_parented_to_bone_and_animated.blend blend/01_linked_collection.blend
blend/01_missing_textures.blend blend/01_multiple_collection_instances.blend blend/04_lights.blend
blend/06_parent-inverse-anim.blend blend/07_nla-anim.blend blend/08_combine_orm.blend
blend/10_custom_normals.blend blend/22_node_groups.blend blend/22_vertex_colors_and_attributes.blend
blend/32_weights_influence_6.blend blend/35_broadcast_slots.blend blend/collection_to_link.blend
blend/gn_nested_instances.blend gltf/Fox.glb gltf/food_apple_01/food_apple_01_1k.gltf"""


@pytest.mark.parametrize("name", SAMPLES.split())
def test_every_sample_matches_blender_on_every_frame(samples, tmp_path, name):
    open_sample(samples / "scene" / name)
    scene, clips, _ = export(tmp_path, bake=False, textures="copy")
    for clip in clips.values():
        assert_plays(scene, clip, moves=False)
    # The timeline itself is the one clip, or else what the active actions give together.
    blender = bpy.context.scene
    active = [clip for clip in clips.values() if clip.is_active]
    if "Timeline" not in clips:
        for frame in range(blender.frame_start, blender.frame_end + 1) if active else [1]:
            values, poses = {}, {}
            for clip in active:
                at = min(max(frame - clip.frames.start, 0), len(clip.frames) - 1)
                values |= {target: own[at : at + 1] for target, own in clip.values.items()}
                poses |= {rig: own[at : at + 1] for rig, own in clip.poses.items()}
            moment = scene_clips.Clip("", True, True, 24, range(1), values, poses)
            expected = points_on(frame)
            error = distance(scene_clips.points(scene, moment, 0), expected)
            assert error < 1e-4 * np.ptp(expected, axis=0).max(), frame


@in_all_axes
@flat_or_not
def test_a_chain_of_keyed_objects_moves(tmp_path, axes, flatten):
    parent = add_cube("Parent", scale=(1, 2, 1))
    child = add_cube("Child", materials=[add_material("A"), add_material("B")], parent=parent)
    child.data.polygons[0].material_index = 1
    child.matrix_parent_inverse.translation = 0, 0, 3
    add_cube("Rider", parent=child, location=(2, 0, 0))
    key(parent, "location", (0, 0, 0), (1, 2, 3), "Slide")
    key(child, "rotation_euler", (0, 0, 0), (1, 0.5, 2), "Turn")
    bpy.context.scene.frame_set(3)
    assert_all_play(tmp_path, ["Slide", "Turn"], axes=axes, flatten=flatten)


@flat_or_not
def test_a_rig_carries_its_skin_and_its_props(tmp_path, flatten):
    rig = add_rig(location=(1, 0, 0))
    body = bind(add_cube("Body", parent=rig, location=(0, 0, 1)), rig)
    add_cube("Hat", parent=body, location=(0, 0, 4))
    add_action(rig, "Walk", BONES)
    key(rig, "rotation_euler", (0, 0, 0), (0, 1, 1))
    add_cube("Sword", parent=rig, parent_type="BONE", parent_bone="B1", location=(2, 0, 0))
    hold = add_cube("Shield", location=(-3, 0, 0)).constraints.new("CHILD_OF")
    hold.target, hold.subtarget = rig, "B2"
    bpy.context.scene.frame_set(2)
    assert_all_play(tmp_path, ["Walk"], flatten=flatten)


def test_the_children_of_an_object_that_grows_from_nothing_follow_it(tmp_path):
    parent = add_cube("Parent")
    add_cube("Grandchild", parent=add_cube("Child", parent=parent, location=(2, 0, 0)))
    key(parent, "scale", (0, 0, 0), (1, 2, 1), "Pop")
    assert_all_play(tmp_path, ["Pop"])


@pytest.mark.parametrize("cause", ["driver", "path", "nla", "physics", "bone driver", "ik"])
def test_what_no_action_gives_is_on_the_timeline(tmp_path, cause):
    cube = add_cube(location=(0, 0, 2))
    if cause == "driver":
        drive(cube, "rotation_euler", "frame / 10", 2)
    elif cause == "path":
        bpy.ops.curve.primitive_bezier_circle_add(radius=3)
        cube.constraints.new("FOLLOW_PATH").target = bpy.context.object
        key(bpy.context.object.data, "eval_time", 0, 40)
    elif cause == "nla":
        key(cube, "location", (0, 0, 0), (3, 0, 0))
        animation = cube.animation_data
        animation.nla_tracks.new().strips.new("Strip", 3, animation.action).scale = 0.5
        animation.action = None
    elif cause == "physics":
        bpy.context.view_layer.objects.active = cube
        bpy.ops.rigidbody.object_add()
    elif cause == "bone driver":
        bind(cube, rig := add_rig())
        drive(rig.pose.bones["B0"], "location", "frame / 5", 0)
    else:
        bind(cube, rig := add_rig())
        rig.pose.bones["B2"].constraints.new("IK").target = target = link("Target")
        key(target, "location", (1, 0, 2), (0, 2, 1))
    bpy.context.scene.frame_set(1)
    scene, clips, report = export(tmp_path)
    assert clips["Timeline"].is_timeline
    assert_plays(scene, clips["Timeline"])
    assert not codes(report) & {"OBJECT_ANIMATION", "MESH_ANIMATION"}


def test_a_simulation_that_has_been_played_is_left_as_found(tmp_path):
    bpy.context.view_layer.objects.active = add_cube(location=(0, 0, 2))
    bpy.ops.rigidbody.object_add()
    for frame in range(1, 6):
        bpy.context.scene.frame_set(frame)
    shown = points_on(5)
    scene, clips, _ = export(tmp_path)
    assert distance(points_on(5), shown) == 0
    assert_plays(scene, clips["Timeline"])


def test_unkeyed_changes_survive(tmp_path):
    cube = add_cube(materials=[material := add_material("Paint")])
    link("Lamp", lamp := bpy.data.lights.new("Lamp", "POINT"))
    roughness = principled(material).inputs["Roughness"]
    changed = (lamp, "energy"), (roughness, "default_value")
    for holder, path in changed:
        key(holder, path, 0, 1)
    drive(cube, "location", "frame", 0)
    bpy.context.scene.frame_set(2)
    lamp.energy = roughness.default_value = 0.75
    export(tmp_path)
    assert [getattr(holder, path) for holder, path in changed] == [0.75, 0.75]


def test_instances_move_with_their_objects_at_any_depth(tmp_path):
    def instance(obj, name):
        group = bpy.data.collections.new(name)
        group.objects.link(obj)
        group.instance_offset = 0, 1, 0
        return link(name, instance_type="COLLECTION", instance_collection=group, location=(4, 0, 0))

    key(cube := add_cube(), "rotation_euler", (0, 0, 0), (1, 1, 0), "Spin")
    key(inner := instance(cube, "Inner"), "location", (4, 0, 0), (4, 3, 0), "Slide")
    instance(inner, "Outer")
    scene, clips, _ = export(tmp_path)
    assert_plays(scene, clips["Spin"])
    assert_plays(scene, clips["Timeline"])


def test_instances_of_geometry_nodes_move(tmp_path):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    new, scatter = tree.nodes.new, tree.nodes.new("GeometryNodeInstanceOnPoints")
    tree.links.new(new("NodeGroupInput").outputs[0], scatter.inputs["Points"])
    tree.links.new(new("GeometryNodeMeshCube").outputs[0], scatter.inputs["Instance"])
    tree.links.new(new("GeometryNodeInputSceneTime").outputs["Frame"], scatter.inputs["Rotation"])
    tree.links.new(scatter.outputs[0], new("NodeGroupOutput").inputs[0])
    add_cube(size=6, location=(1, 2, 3)).modifiers.new("Nodes", "NODES").node_group = tree
    assert_all_play(tmp_path, ["Timeline"])


def test_morph_weights_follow_keys_and_bones(tmp_path):
    rig = add_rig()
    cube = bind(add_cube(parent=rig), rig)
    add_action(rig, "Wave", BONES)
    _, smile, bulge = (cube.shape_key_add(name=n, from_mix=False) for n in ("Basis", "A", "B"))
    smile.data[0].co.z, bulge.data[3].co.x = -2, -3
    key(smile, "value", 0, 1, "Smile")
    variable = drive(bulge, "value", "abs(turn)").variables.new()
    variable.name, variable.targets[0].id = "turn", rig
    variable.targets[0].data_path = 'pose.bones["B1"].rotation_quaternion[1]'
    bpy.context.scene.frame_set(3)
    assert_all_play(tmp_path, ["Wave", "Smile", "Timeline"])


@pytest.mark.parametrize("cause", ["keys", "driver"])
def test_an_object_that_is_hidden_now_appears_later(tmp_path, cause):
    add_cube("Floor", location=(5, 0, 0))
    ghost = add_cube("Ghost", location=(0, 1, 0))
    if cause == "keys":
        key(ghost, "location", (0, 1, 0), (0, 3, 0), "Appear")
        for frame, is_hidden in (4, False), (1, True):
            ghost.hide_viewport = is_hidden
            ghost.keyframe_insert("hide_viewport", frame=frame)
    else:
        drive(ghost, "hide_viewport", "frame < 4")
    bpy.context.scene.frame_set(1)
    scene, _, report = assert_all_play(tmp_path, ["Appear" if cause == "keys" else "Timeline"])
    assert scene["Ghost"].document["Visible"] is False
    assert not report.warnings
    scene, clips, report = export(tmp_path, dialect="engine")
    assert (scene["Ghost"].mesh, clips) == (None, {})
    assert warned(report, "engine", "Ghost")


def test_the_render_switch_counts_when_exporting_as_rendered(tmp_path):
    key(add_cube("Ghost"), "hide_render", True, False, "Appear")
    scene, clips, _ = export(tmp_path, eval_mode="render")
    assert scene["Ghost"].document["Visible"] is False
    assert clips["Appear"].values["Ghost", "Visible"] == [False] * 5 + [True]


def test_lights_and_cameras_take_blenders_values(tmp_path):
    lamp, lens = bpy.data.lights.new("Lamp", "SPOT"), bpy.data.cameras.new("Eye")
    link("Lamp", lamp), link("Eye", lens)
    key(lamp, "energy", 10, 500)
    key(lamp, "color", (1, 1, 1), (1, 0, 0.5))
    key(lamp, "spot_size", 0.5, 1)
    drive(lens, "lens", "20 + frame * 5")
    lens.sensor_fit = "VERTICAL"
    values = export(tmp_path)[1]["Timeline"].values
    for frame in range(8):
        bpy.context.scene.frame_set(frame + 1)
        now = {target: own[frame] for target, own in values.items()}
        assert now["Lamp", "Energy"] == pytest.approx(lamp.energy)
        assert now["Lamp", "Intensity"] == pytest.approx(lamp.energy / 4 / math.pi)
        assert now["Lamp", "OuterAngle"] == pytest.approx(math.degrees(lamp.spot_size))
        assert np.allclose(vector(now["Lamp", "Color"], 3, separator=", "), lamp.color)
        assert now["Eye", "FOV"] == pytest.approx(math.degrees(lens.angle_y))


def test_a_materials_constants_take_blenders_values(tmp_path):
    add_cube(materials=[material := add_material("Paint")])
    inputs = principled(material).inputs
    key(inputs["Base Color"], "default_value", (1, 0, 0, 1), (0, 0.5, 1, 1), "Change")
    key(inputs["Emission Color"], "default_value", (0, 0, 0, 1), (1, 0.5, 0, 1))
    numbers = {"Roughness": "RoughnessValue", "Metallic": "MetallicValue"}
    numbers["Emission Strength"] = "EmissionIntensity"
    for name in numbers:
        key(inputs[name], "default_value", 0, 0.9)
    key(inputs["Alpha"], "default_value", 1, 0.25)
    scene, clips, report = export(tmp_path)
    assert (scene["Cube"].material.values["BlendMode"], report.warnings) == ("BLEND", [])
    for frame in range(6):
        bpy.context.scene.frame_set(frame + 1)
        now = {name: own[frame] for (_, name), own in clips["Change"].values.items()}
        albedo = *inputs["Base Color"].default_value[:3], inputs["Alpha"].default_value
        assert np.allclose(vector(now["AlbedoColor"], 4), albedo)
        assert np.allclose(vector(now["EmissionColor"], 4), inputs["Emission Color"].default_value)
        for name, own in numbers.items():
            assert now[own] == pytest.approx(inputs[name].default_value)


def test_a_mapping_node_scrolls_the_uvs_and_a_fade_multiplies_the_texture(tmp_path):
    material = add_textured_material("Water", add_image("Waves", noise()))
    cube, tree = add_cube(materials=[material]), material.node_tree
    mapping, image = add_node(tree, "Mapping"), tree.nodes["Image Texture"]
    tree.links.new(add_node(tree, "TexCoord").outputs["UV"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], image.inputs[0])
    key(mapping.inputs["Location"], "default_value", (0.5, 0, 0), (2, 1, 0), "Flow")
    key(mapping.inputs["Scale"], "default_value", (2, 2, 1), (3, 1, 1))
    key(principled(material).inputs["Alpha"], "default_value", 0.8, 0.2)
    scene, clips, report = export(tmp_path)
    assert not report.warnings
    node, values = scene["Cube"], clips["Flow"].values
    transform = vector(values[node.material.path, "UVTransform"][-1], 6).reshape(2, 3)
    moved = np.insert(node.mesh.uvs, 2, 1, axis=1) @ transform.T
    expected = np.array([uv.vector for uv in cube.data.uv_layers[0].uv]) * (3, 1) + (2, 1)
    assert distance(*(np.insert(uvs, 2, 0, axis=1) for uvs in (moved, expected))) < 1e-5
    albedo = vector(values[node.material.path, "AlbedoColor"][-1], 4)
    assert np.allclose(albedo, (1, 1, 1, 0.2 / 0.8))


def test_what_no_clip_can_hold_is_named(tmp_path):
    add_cube("Flag").modifiers.new("Wave", "WAVE")
    add_cube(materials=[material := add_material("Glass")])
    key(principled(material).inputs["IOR"], "default_value", 1.2, 2)
    link("Lamp", lamp := bpy.data.lights.new("Lamp", "AREA"))
    key(lamp, "size", 1, 2)
    report = export(tmp_path)[2]
    assert warned(report, "Flag", "modifiers")
    assert warned(report, "Glass", "ior")
    assert warned(report, "Lamp", "size")


def test_a_still_scene_and_the_choice_none_have_no_clips(tmp_path):
    cube = add_cube()
    assert not export(tmp_path)[1]
    drive(cube, "location", "frame", 0)
    assert not export(tmp_path, clips="none")[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"Node": "Nobody"}, "no node"),
        ({"Key": "Energy"}, 'has no "Light"'),
        ({"Key": "Name"}, "no key"),
        ({"Values": []}, "0 values"),
        ({"Values": [1] * 6}, "value 0 must be"),
    ],
)
def test_inspect_finds_a_faulty_track(tmp_path, change, words):
    key(add_cube(), "location", (0, 0, 0), (1, 0, 0))
    export(tmp_path)
    (path,) = tmp_path.rglob("*.clip")
    document = json.loads(path.read_text())
    document["Tracks"][0] |= change
    path.write_text(json.dumps(document))
    inspection = inspect_file(tmp_path / "Level.scene")
    assert not inspection.valid
    assert warned(inspection.report, words)
