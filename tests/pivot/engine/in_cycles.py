"""Cycles draws the scene as Godot draws a shot: the same view and light, and no bounces."""

import math

import bpy
import numpy as np
from mathutils import Euler, Matrix
from PIL import Image

from tests import scenes

_FROM_GODOT = Matrix.Rotation(math.pi / 2, 3, "X")


def draw(shot, path, samples=16):
    """RGBA bytes, top row first. Nothing shades the ambient light, as in Godot."""
    scene = bpy.context.scene
    for obj in scene.objects:
        obj.visible_diffuse = obj.visible_glossy = obj.visible_transmission = False
        obj.visible_shadow = shot.sun and shot.shadows
    camera = bpy.data.cameras.new("Judge")
    camera.type, camera.sensor_fit, camera.ortho_scale = "ORTHO", "VERTICAL", shot.height
    place = shot.center[0], -20, shot.center[1]
    scene.camera = scenes.link("Judge", camera, location=place, rotation_euler=(math.pi / 2, 0, 0))
    sun = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.angle = math.pi * shot.sun, 0
    turn = Euler(np.radians(shot.sun_angles), "ZXY").to_matrix()
    lamp = scenes.link("Sun", sun, rotation_euler=(_FROM_GODOT @ turn).to_euler())
    scene.world = bpy.data.worlds.new("White")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    ambient = (0.5 if shot.sun else 1) if shot.ambient is None else shot.ambient
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*[ambient] * 3, 1)

    render, cycles = scene.render, scene.cycles
    render.engine, render.film_transparent, render.dither_intensity = "CYCLES", True, 0
    render.resolution_x, render.resolution_y = shot.pixels
    render.filepath, scene.view_settings.view_transform = str(path), "Standard"
    cycles.samples, cycles.use_denoising, cycles.filter_width = samples, False, 1
    cycles.transparent_max_bounces = 64
    bpy.ops.render.render(write_still=True)
    bpy.data.batch_remove([camera, sun, scene.camera, lamp])
    with Image.open(path) as image:
        return np.array(image)


def mean_color(picture):
    """Of what is solid, from 0 to 255."""
    return picture[picture[..., 3] > 250][:, :3].mean(axis=0)
