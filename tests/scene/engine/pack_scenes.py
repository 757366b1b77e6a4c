"""The scenes that the loader and the viewer are tried on."""

import bpy
import numpy as np
from mathutils import Vector

from meshport.demo.scenes.garden import add_marble_plinth, build_garden
from tests import scenes


def garden():
    scenes.reset()
    build_garden()
    add_marble_plinth()


def imported(path):
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)


def add_camera(position, target=(0, 0, 0)):
    turn = (Vector(target) - Vector(position)).to_track_quat("-Z", "Y").to_euler()
    lens = bpy.data.cameras.new("Eye")
    lens.clip_start = (Vector(target) - Vector(position)).length / 20
    bpy.context.scene.camera = scenes.link("Eye", lens, location=position, rotation_euler=turn)
    return bpy.context.scene.camera


def key(owner, name, values):
    """Keys a property. `values` maps frames to values."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def workshop():
    """Nine frames in which one of each kind of thing changes."""
    scenes.reset()
    bpy.context.scene.frame_end = 9
    ramp = np.linspace((255, 200, 20, 255), (160, 140, 60, 255), 16).reshape(4, 4, 4)
    paint = scenes.add_textured_material("Paint", scenes.add_image("ramp", ramp))
    plain = scenes.add_material("Plain")
    color = scenes.principled(plain).inputs["Base Color"]
    key(color, "default_value", {1: (0.8, 0.1, 0.1, 1), 9: (0.1, 0.2, 0.9, 1)})

    rig = scenes.add_rig(parents=(None, 0))
    scenes.add_action(rig, "Bend", ["B1"], frames=(1, 9))
    key(rig.pose.bones["B0"], "scale", {1: (1, 1, 1), 9: (1.3, 0.8, 1)})
    skin = scenes.bind(scenes.add_cube("Skin", materials=[paint]), rig)
    skin.modifiers.new("Split", "TRIANGULATE")  # or Blender splits twisted quads anew on each frame
    bpy.ops.object.modifier_move_to_index(modifier="Split", index=0)
    bpy.ops.object.modifier_apply(modifier="Split")
    skin.shape_key_add(name="Basis")
    spike = skin.shape_key_add(name="Spike")
    spike.data[1].co += Vector((-0.8, 0, 0.8))
    key(spike, "value", {1: 0, 9: 1})

    squashed = scenes.link("Squashed", location=(2, 0, 0), scale=(1, 1, 0.5))
    sheared = scenes.add_cube("Sheared", materials=[plain], parent=squashed)
    key(sheared, "rotation_euler", {1: (0.4, 0, 0), 9: (1, 2, 3)})
    held = scenes.link("Held", sheared.data, parent=rig, parent_type="BONE", parent_bone="B1")
    held.scale = (0.4, 0.4, 0.4)
    blinking = scenes.link("Blinking", sheared.data, location=(-2, 0, 0))
    for name in ("hide_viewport", "hide_render"):
        key(blinking, name, {1: False, 4: True, 8: False})

    lamp = scenes.link("Lamp", bpy.data.lights.new("Lamp", "POINT"), location=(0, -3, 3))
    key(lamp.data, "energy", {1: 100, 9: 300})
    eye = add_camera((1, -9, 3), (0, 0, 0.7))
    key(eye.data, "lens", {1: 50, 9: 40})
    key(eye, "location", {1: (1, -9, 3), 9: (0.5, -9, 3.5)})
    bpy.context.scene.frame_set(1)


def add_sky():
    """Gives the world a colour that tells every direction apart."""
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    if world.node_tree is None:
        world.use_nodes = True
    direction = scenes.add_node(world, "TexCoord").outputs["Generated"]
    half = np.full(3, 0.5)
    color = scenes.add_node(
        world, "VectorMath", (0, direction), (1, half), (2, half), operation="MULTIPLY_ADD"
    )
    scenes.feed(world, world.node_tree.nodes["Background"].inputs["Color"], color.outputs[0])
