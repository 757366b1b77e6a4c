"""Renders a portrait. It does not restore the scene, so use it only on one that we built."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler

from ....blender.context.checked_save import saved_by_blender
from ....core.arrays import F64

_DISTANCE = 3.0  # in diagonals of the subject: a portrait lens
_FILL_SHARE = 0.92  # of the picture's width or height
# A face that looks at the key light shows just about its texels' own colours.
_AMBIENT = 0.5
_KEY_STRENGTH = 0.6 * math.pi
_KEY_ASIDE, _KEY_ELEVATION = 40, 38  # degrees from the camera, and from the ground


def render_portrait(
    path: Path,
    *,
    size: tuple[int, int],
    azimuth: float,
    elevation: float,
    samples: int,
) -> bytes:
    """Renders the scene on a clear background, and returns a PNG. Azimuth 0 looks from -Y."""
    scene: Any = bpy.context.scene
    _set_up_cycles(scene, size, samples)
    for material in bpy.data.materials:
        _make_diffuse(material.node_tree)
    scene.camera = _add_camera(_facing(azimuth, elevation), size)
    aside = math.copysign(_KEY_ASIDE, math.sin(math.radians(2 * azimuth)))  # to the front or back
    _add_lights(scene, _facing(azimuth - aside, _KEY_ELEVATION))
    return _without_text(saved_by_blender(path, _render))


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


def _add_lights(scene: Any, key: Euler) -> None:
    scene.world = bpy.data.worlds.new("Ambient")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value = (_AMBIENT, _AMBIENT, _AMBIENT, 1)
    scene.world.cycles.sampling_method = "NONE"  # bounced rays find an even sky without noise
    sun: Any = bpy.data.lights.new("Key", "SUN")
    sun.energy, sun.angle = _KEY_STRENGTH, math.radians(8)
    _add_object(sun, key)


def _add_camera(facing: Euler, size: tuple[int, int]) -> Object:
    """Adds a camera, zoomed and shifted so that the subject is centred and fills the picture."""
    axes = np.array(facing.to_matrix())
    points = _rendered_points() @ axes
    low, high = points.min(axis=0), points.max(axis=0)
    distance = _DISTANCE * float(np.linalg.norm(high - low))
    eye = (low + high) / 2 + (0, 0, distance)
    seen = (points - eye)[:, :2] / (eye[2] - points[:, 2:])
    low, high = seen.min(axis=0), seen.max(axis=0)
    span = ((high - low) / size).max() * max(size) / _FILL_SHARE  # of the picture's longer side

    lens: Any = bpy.data.cameras.new("Camera")
    lens.lens = lens.sensor_width / span
    lens.shift_x, lens.shift_y = (low + high) / 2 / span
    lens.clip_start, lens.clip_end = distance / 2, distance * 2
    camera = _add_object(lens, facing)
    camera.location = axes @ eye
    return camera


def _rendered_points() -> F64:
    graph = bpy.context.evaluated_depsgraph_get()
    clouds = []
    for original in bpy.context.scene.objects:
        if original.type == "MESH" and not original.hide_render:
            obj: Any = original.evaluated_get(graph)
            points = np.empty((len(obj.data.vertices), 3), np.float32)
            obj.data.vertices.foreach_get("co", points.ravel())
            matrix = np.array(obj.matrix_world)
            clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(clouds)


def _add_object(data: Any, facing: Euler) -> Object:
    obj = bpy.data.objects.new(data.name, data)
    obj.rotation_euler = facing
    bpy.context.scene.collection.objects.link(obj)
    return obj
