"""From a skin's bytes to a posed rig, beside Blender's import of the same player from a .glb."""

import bpy

import meshport
from tests.scenes import reset
from tests.skins import encode, texels

from .measure import race

# By label: texels a skin pixel, and options.
PLAYERS = {
    "64 x 64 skin": (1, {}),
    "1024 x 1024 skin": (16, {}),
    "64 x 64 skin, bends and thick layer": (1, {"bends": True, "thick_outer_layer": True}),
}


def race_player(label, data, options, path):
    """Both sides end with an evaluated scene."""

    def create():
        skin = meshport.load_skin(data)
        player = meshport.create_player(skin, report=meshport.Report(), **options)
        meshport.pose_player(player, "walk")
        bpy.context.view_layer.update()

    def import_glb():
        bpy.ops.import_scene.gltf(filepath=str(path))
        bpy.context.view_layer.update()

    reset()
    create()
    bpy.ops.export_scene.gltf(filepath=str(path), export_rest_position_armature=False)
    return race(label, create, import_glb, 1, before=reset)


def run(folder):
    for label, (scale, options) in PLAYERS.items():
        data = encode(texels().repeat(scale, 0).repeat(scale, 1))
        yield race_player(label, data, options, folder / "player.glb")
