"""Judges whether two OBJ files look the same, by Cycles pictures from six sides."""

import math

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

import meshport
from tests.files import pixels
from tests.scenes import link, reset

_SIDES = [(90, 0, 0), (90, 0, 90), (90, 0, 180), (90, 0, 270), (0, 0, 0), (180, 0, 0)]
# A little off each axis, so that rays miss the edges of blocks and look into gaps.
_TILT = Euler((-0.23, 0.17, 0.0)).to_matrix()
_SUN = Euler((-0.3, 0.2, 0.0)).to_matrix()


def assert_same_look(expected, actual, size=96):
    """Checks that each side of two OBJ files is within 1 of 255 on average. Empties the scene."""
    worst = max(differences(expected, actual, size))
    assert worst <= 1, f"a side of {actual.name} is off by {worst:.2f} of 255"


def differences(expected, actual, size=96):
    """Returns each side's mean difference, of 255, over the pixels that either file covers.

    The pictures stay beside `actual`, as NAME.expected0.png, NAME.actual0.png and so on.
    """
    _open(expected)
    view = _bounding_sphere()
    first = _draw(view, size, actual.with_suffix(".expected"))
    _open(actual)
    second = _draw(view, size, actual.with_suffix(".actual"))
    covered = np.maximum(first[..., 3], second[..., 3]) > 0
    assert first[..., :3].any(), "the pictures are black"
    errors = np.abs(first - second)
    return [float(side[mask].mean()) for side, mask in zip(errors, covered, strict=True)]


def _open(path):
    reset()
    meshport.import_obj(path)
    bpy.context.view_layer.update()


def _bounding_sphere():
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]
    points = np.array([obj.matrix_world @ Vector(p) for obj in meshes for p in obj.bound_box])
    low, high = points.min(axis=0), points.max(axis=0)
    return Vector((low + high) / 2), math.dist(low, high) / 2


def _draw(view, size, stem):
    """Renders one ray for each pixel under a sharp sun, so that the pictures have no noise."""
    centre, radius = view
    scene = bpy.context.scene
    render, cycles = scene.render, scene.cycles
    render.engine, render.film_transparent, render.dither_intensity = "CYCLES", True, 0
    render.resolution_x = render.resolution_y = size
    render.use_persistent_data = True
    cycles.samples, cycles.filter_width, cycles.use_denoising = 1, 0.01, False
    cycles.max_bounces, cycles.transparent_max_bounces = 0, 128
    scene.view_settings.view_transform = "Standard"
    scene.world = None
    for material in bpy.data.materials:
        material.cycles.emission_sampling = "NONE"  # its noise depends on the faces

    camera = bpy.data.cameras.new("Judge")
    camera.type, camera.ortho_scale = "ORTHO", 2 * radius
    camera.clip_start, camera.clip_end = radius / 2, 4 * radius
    scene.camera = link("Judge", camera)
    light = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.angle, light.use_shadow = 3, 0, False
    sun = link("Sun", light)

    pictures = []
    for number, degrees in enumerate(_SIDES):
        turn = Euler([math.radians(angle) for angle in degrees]).to_matrix() @ _TILT
        place = centre + turn @ Vector((0, 0, 2 * radius))
        scene.camera.matrix_world = Matrix.Translation(place) @ turn.to_4x4()
        sun.matrix_world = (turn @ _SUN).to_4x4()
        render.filepath = f"{stem}{number}.png"
        bpy.ops.render.render(write_still=True)
        pictures.append(pixels(render.filepath))
    return np.array(pictures, np.float64)
