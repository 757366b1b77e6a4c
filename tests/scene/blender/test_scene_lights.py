"""Lights and cameras in .scene files."""

import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from tests.scene.blender.scene_files import export, in_all_axes, in_both_dialects, warned
from tests.scenes import link


def add_placed(name, data, **properties):
    for key, value in properties.items():
        setattr(data, key, value)
    parent = link("Arm", location=(1, 2, 3), rotation_euler=(0.5, 0, 1), scale=(2, 2, 2))
    return link(name, data, parent=parent, location=(0, 1, 2), rotation_euler=(1, 0.3, 0))


def add_light(kind, **properties):
    return add_placed("Lamp", bpy.data.lights.new("Lamp", kind), **properties)


@in_all_axes
@in_both_dialects
def test_a_spot_light(tmp_path, axes, dialect):
    lamp = add_light("SPOT", color=(1, 0.5, 0.25), energy=80, cutoff_distance=12, use_shadow=False)
    lamp.data.spot_size, lamp.data.spot_blend = math.radians(60), 0.25
    scene, _ = export(tmp_path, axes=axes, dialect=dialect)
    light = scene["Lamp"].light
    assert np.allclose(scene.to_blender(scene["Lamp"].world[3]), lamp.matrix_world.translation)
    forward = -lamp.matrix_world.col[2].xyz.normalized()
    assert np.allclose(scene.to_blender(light.pop("Direction")), forward, atol=1e-5)
    assert tuple(light.pop("Color")) == (1, 0.5, 0.25)
    assert light == pytest.approx(
        {"Type": "Spot", "Energy": 80, "Intensity": 20 / math.pi, "Radius": 12, "Range": 12}
        | {"OuterAngle": 60, "InnerAngle": 45, "CastShadows": 0}
    )


@pytest.mark.parametrize(
    ("kind", "written", "intensity"),
    [("POINT", "Point", 1 / math.pi), ("AREA", "Point", 1 / math.pi), ("SUN", "Directional", 4)],
)
def test_the_other_lights(tmp_path, kind, written, intensity):
    add_light(kind, energy=4)
    scene, report = export(tmp_path, dialect="engine")
    keys = ("Type", "Intensity", "OuterAngle", "CastShadows")
    assert [scene["Lamp"].light[key] for key in keys] == pytest.approx([written, intensity, 0, 1])
    assert warned(report, "Lamp") == (kind == "AREA")


def test_exposure_and_temperature_are_folded_in_where_blender_has_them(tmp_path):
    data = add_light("POINT", energy=10).data
    energy, color = 10, (1, 1, 1)
    if hasattr(data, "exposure"):
        data.exposure, data.use_temperature, data.temperature = 2, True, 3000
        energy, color = 40, data.temperature_color
    light = export(tmp_path)[0]["Lamp"].light
    assert light["Energy"] == energy
    assert np.allclose(light["Color"], color)


@in_all_axes
@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize(
    ("size", "fit"), [((16, 9), "AUTO"), ((9, 16), "AUTO"), ((8, 6), "VERTICAL")]
)
def test_a_camera_frames_what_blenders_does(tmp_path, axes, kind, size, fit):
    obj = add_placed("Eye", bpy.data.cameras.new("Eye"), type=kind, sensor_fit=fit, clip_end=70)
    blender = bpy.context.scene
    blender.camera = obj
    blender.render.resolution_x, blender.render.resolution_y = size
    scene, _ = export(tmp_path, axes=axes)
    assert scene.camera is scene["Eye"]
    camera = scene.camera.camera
    assert (camera["NearZ"], camera["FarZ"], camera["Speed"]) == (0.1, 70, 2)
    position, target, up = (scene.to_blender(camera[key]) for key in ("Position", "Target", "Up"))
    is_flat = camera["Projection"] == "Orthographic"
    half = camera["OrthoHeight"] / 2 if is_flat else math.tan(math.radians(camera["FOV"] / 2))
    corner = target + half * (up + camera["Aspect"] * np.cross(target - position, up))
    assert np.allclose(world_to_camera_view(blender, obj, Vector(corner)), 1, atol=1e-4)


def test_lights_and_cameras_can_be_left_out(tmp_path):
    add_light("POINT")
    bpy.context.scene.camera = add_placed("Eye", bpy.data.cameras.new("Eye"))
    scene, _ = export(tmp_path, lights=False, cameras=False)
    assert scene.camera is None
    assert not any(node.light or node.camera for node in scene.nodes.values())
