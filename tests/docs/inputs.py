"""The files that the manual's examples start from. A page that names another adds it to INPUTS."""

import bpy
from PIL import Image

from meshport.cli import main
from meshport.demo.scenes.garden import build_garden
from meshport.demo.scenes.player_art import pilot_skin, pilot_sword
from meshport.demo.scenes.tree import build_tree
from meshport.demo.scenes.world import build_world
from tests import armour, items, mobs, packs
from tests.scenes import reset


def _blend(build):
    def save(path):
        reset()
        build()
        for image in bpy.data.images:  # painted pixels are not saved otherwise
            image.pack()
        bpy.ops.wm.save_as_mainfile(filepath=str(path))

    return save


def _joined_tree():
    bpy.context.view_layer.objects.active = build_tree()
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.join()


def _image(paint):
    return lambda path: Image.fromarray(paint()).save(path)


def _gltf(path):
    reset()
    build_garden()
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE")


def _vmd(path):
    def build():
        build_garden()
        bpy.data.actions["Wave"].name = "Run"

    _blend(build)(path.with_suffix(".blend"))
    assert main(["vmd", str(path.with_suffix(".blend")), "-o", str(path)]) == 0


def _bbmodel(path):
    faces = {side: {"uv": [0, 0, 16, 16], "texture": 0} for side in items.SIDES}
    project = {
        "meta": {"format_version": "4.10", "model_format": "free"},
        "elements": [{"from": [0, 0, 0], "to": [1, 12, 2], "faces": faces}],
        "textures": [items.embedded(items.png())],
    }
    items.write(path, project)


INPUTS = {
    "world.blend": _blend(build_world),
    "level.blend": _blend(build_garden),
    **dict.fromkeys(("wall.blend", "kit.blend", "cave.blend"), _blend(build_garden)),
    "tree.blend": _blend(build_tree),
    "plant.blend": _blend(_joined_tree),
    "armoury": armour.write_pack,
    "client.jar": packs.write_game,
    "faithful.zip": packs.write_retexture,
    "fox.gltf": _gltf,
    "fox.vmd": _vmd,
    "sword.bbmodel": _bbmodel,
    "fox.geo.json": mobs.write_fox,
    **dict.fromkeys(("pilot.png", "skin.png", "other.png"), _image(pilot_skin)),
    **dict.fromkeys(("wall.png", "wall_normal.tga"), _image(pilot_skin)),
    **dict.fromkeys(("sword.png", "leaves.png", "sign.png"), _image(pilot_sword)),
}


def make_inputs(folder):
    for name, make in INPUTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        make(folder / name)
    reset()
    return folder
