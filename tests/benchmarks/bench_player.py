"""From a skin's bytes to a posed rig, beside Blender's import of the same player from a .glb."""

from functools import partial

import bpy

import meshport
from meshport.demo.scenes.player_art import pilot_sword
from tests.armour import WORDS, write_pack
from tests.scenes import reset
from tests.skins import encode, texels

from .measure import Result, alternate, race


def race_player(label, data, path, *, target=1, decode=False, **options):
    """Both sides end with an evaluated scene."""

    def create():
        skin = meshport.load_skin(data)
        player = meshport.create_player(skin, report=meshport.Report(), **options)
        meshport.pose_player(player, "walk")
        bpy.context.view_layer.update()

    def import_glb():
        bpy.ops.import_scene.gltf(filepath=str(path))
        bpy.context.view_layer.update()
        if decode:
            assert all(image.size[0] for image in bpy.data.images)

    reset()
    create()
    bpy.ops.export_scene.gltf(filepath=str(path), export_rest_position_armature=False)
    return race(label, create, import_glb, target, before=reset)


def crowds(folder, skin):
    """Each crowd ends with an evaluated scene."""
    pack, sword = write_pack(folder / "pack"), folder / "sword.png"
    sword.write_bytes(encode(pilot_sword()))
    armour = {slot: f"steel_{word}" for slot, word in WORDS.items()}

    def crowd(count, is_equipped):
        report = meshport.Report()
        for _ in range(count):
            player = meshport.create_player(skin, report=report)
            if is_equipped:
                meshport.equip_player(player, packs=[pack], report=report, **armour)
                meshport.attach_model(player, sword, report=report)
                meshport.pose_player(player, "walk")
        bpy.context.view_layer.update()

    for label, is_equipped in (("players", False), ("armoured, armed and posed players", True)):
        calls = (partial(crowd, count, is_equipped) for count in (10, 100))
        few, many = alternate(*calls, rounds=1 if is_equipped else 3, before=reset)
        figure = f"{many / few:.1f}x the time ({many:.2f} s against {few:.2f} s)"
        target = () if is_equipped else ("at most 15x", many <= 15 * few)
        yield Result(f"100 {label} against 10", figure, *target)


def run(folder):
    path = folder / "player.glb"
    usual, largest = (encode(texels().repeat(scale, 0).repeat(scale, 1)) for scale in (1, 16))
    yield race_player("64 x 64 skin", usual, path)
    yield race_player(
        "64 x 64 skin, bends and a thick layer", usual, path, bends=True, thick_outer_layer=True
    )
    # We have Blender decode the image at once, to warn if it cannot. The importer leaves that to
    # the first redraw, which matters only at this size.
    yield race_player("1024 x 1024 skin, both images decoded", largest, path, decode=True)
    yield race_player("1024 x 1024 skin, only ours decoded", largest, path, target=None)
    yield from crowds(folder, usual)
