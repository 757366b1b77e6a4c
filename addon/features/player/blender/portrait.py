"""The camera and lights of a portrait: for the command line's render, or in the user's scene."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix

from ....blender.context.checked_save import saved_by_blender
from ....core.arrays import F64
from ....core.report import Error
from ..format.portrait import AMBIENT, DISTANCE, FILL_SHARE, KEY, key_angles

_ROLE = "meshport_portrait"  # on the camera and lights, so that they are found again


def render_portrait(
    path: Path,
    *,
    size: tuple[int, int],
    azimuth: float,
    elevation: float,
    samples: int,
) -> bytes:
    """Renders the scene on a clear background, and returns a PNG. Azimuth 0 looks from -Y.

    It does not restore the scene, so use it only on one that we built.
    """
    scene: Any = bpy.context.scene
    _set_up_cycles(scene, size, samples)
    for material in bpy.data.materials:
        _make_diffuse(material.node_tree)
    scene.camera = _place_camera(_rendered_points(scene.objects), _facing(azimuth, elevation), size)
    _place_key(azimuth)
    _add_sky(scene)
    return _without_text(saved_by_blender(path, _render))


def stage_portrait(players: Iterable[Object], azimuth: float, elevation: float) -> Object:
    """Frames and lights the players, and returns the camera, which becomes the active one.

    The scene's world stays: two suns, each as wide as half the sky, give the even light.
    """
    scene: Any = bpy.context.scene
    render = scene.render
    size = render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y
    points = _rendered_points(obj for player in players for obj in player.children_recursive)
    camera = scene.camera = _place_camera(points, _facing(azimuth, elevation), size)
    lens: Any = camera.data
    lens.clip_start, lens.clip_end = lens.clip_start / 10, lens.clip_end * 100  # for the scenery
    _place_key(azimuth)
    for role, height in (("Sky", 90), ("Ground", -90)):
        _place_sun(role, _facing(0, height), AMBIENT * math.pi, 180)
    bpy.context.view_layer.update()
    return camera


def _render(path: str) -> None:
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(path)


def _without_text(png: bytes) -> bytes:
    """Removes a PNG's text chunks, whose dates and timings would make every file differ."""
    kept, start = [png[:8]], 8
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        if png[start + 4 : start + 8] != b"tEXt":
            kept.append(png[start:end])
        start = end
    return b"".join(kept)


def _facing(azimuth: float, elevation: float) -> Euler:
    return Euler((math.radians(90 - elevation), 0, math.radians(azimuth)))


def _set_up_cycles(scene: Any, size: tuple[int, int], samples: int) -> None:
    render, cycles = scene.render, scene.cycles
    render.engine, cycles.device = "CYCLES", "CPU"
    render.resolution_x, render.resolution_y = size
    render.resolution_percentage = 100
    render.film_transparent = True
    render.dither_intensity = 0
    render.image_settings.file_format, render.image_settings.color_mode = "PNG", "RGBA"
    scene.view_settings.view_transform = "Standard"
    cycles.samples = samples
    cycles.use_denoising = False  # slower than the render, and it smears texels
    cycles.use_light_tree = False
    cycles.max_bounces = 1
    cycles.transparent_max_bounces = cycles.min_transparent_bounces = 64  # fewer add noise
    cycles.filter_width = 1.2


def _make_diffuse(tree: Any) -> None:
    """Replaces Principled shaders with diffuse ones, which look the same here and are faster."""
    for shader in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        hole, diffuse, mix = (
            tree.nodes.new(f"ShaderNode{kind}")
            for kind in ("BsdfTransparent", "BsdfDiffuse", "MixShader")
        )
        for name, target in (("Base Color", diffuse.inputs[0]), ("Alpha", mix.inputs[0])):
            target.default_value = shader.inputs[name].default_value
            for link in shader.inputs[name].links:
                tree.links.new(link.from_socket, target)
        tree.links.new(hole.outputs[0], mix.inputs[1])
        tree.links.new(diffuse.outputs[0], mix.inputs[2])
        for link in shader.outputs[0].links:
            tree.links.new(mix.outputs[0], link.to_socket)


def _add_sky(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("Ambient")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value = (AMBIENT, AMBIENT, AMBIENT, 1)
    scene.world.cycles.sampling_method = "NONE"  # bounced rays find an even sky without noise


def _place_key(azimuth: float) -> None:
    _place_sun("Key", _facing(*key_angles(azimuth)), KEY * math.pi, 8)


def _place_sun(role: str, facing: Euler, strength: float, width: float) -> None:
    sun = _own_object(role)
    sun.data.energy, sun.data.angle = strength, math.radians(width)
    sun.matrix_world = facing.to_matrix().to_4x4()


def _place_camera(subject: F64, facing: Euler, size: tuple[float, float]) -> Object:
    """Places the camera, zoomed and shifted to centre the subject and fill the picture."""
    axes = np.array(facing.to_matrix())
    points = subject @ axes
    low, high = points.min(axis=0), points.max(axis=0)
    distance = DISTANCE * float(np.linalg.norm(high - low))
    eye = (low + high) / 2 + (0, 0, distance)
    seen = (points - eye)[:, :2] / (eye[2] - points[:, 2:])
    low, high = seen.min(axis=0), seen.max(axis=0)
    span = ((high - low) / size).max() * max(size) / FILL_SHARE  # of the picture's longer side

    camera: Object = _own_object("Camera")
    lens: Any = camera.data
    lens.lens = lens.sensor_width / span
    lens.shift_x, lens.shift_y = (low + high) / 2 / span
    lens.clip_start, lens.clip_end = distance / 2, distance * 2
    camera.matrix_world = Matrix.LocRotScale((axes @ eye).tolist(), facing, None)
    return camera


def _rendered_points(objects: Iterable[Object]) -> F64:
    graph = bpy.context.evaluated_depsgraph_get()
    clouds = []
    for original in objects:
        if original.type == "MESH" and not original.hide_render:
            obj: Any = original.evaluated_get(graph)
            points = np.empty((len(obj.data.vertices), 3), np.float32)
            obj.data.vertices.foreach_get("co", points.ravel())
            matrix = np.array(obj.matrix_world)
            clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    if not any(map(len, clouds)):
        raise Error("BAD_INPUT", "There is nothing to frame; choose a player that shows in renders")
    return np.concatenate(clouds)


def _own_object(role: str) -> Any:
    """Returns the portrait's camera or sun in this scene, which is added if it is missing."""
    scene, name = bpy.context.scene, f"Portrait {role}"
    for obj in scene.objects:
        if obj.get(_ROLE) == role and not obj.library and len(obj.users_scene) == 1:
            return obj
    data = bpy.data.cameras.new(name) if role == "Camera" else bpy.data.lights.new(name, "SUN")
    obj = bpy.data.objects.new(name, data)
    obj[_ROLE] = role
    scene.collection.objects.link(obj)
    return obj
