"""Packs in the API, the preferences, the panel, the command line and a batch."""

import json

import bpy
import pytest

import meshport
from meshport.cli import main
from meshport.demo.scenes.player_art import pilot_skin
from meshport.features.player.ui.packs import MESHPORT_PT_packs, search_items
from meshport.images.png import encode_png
from tests.batch.running import batch, results
from tests.items import write
from tests.packs import folder_pack, painted, sprite, zip_pack
from tests.player.blender.test_item_rendering import seen
from tests.ui.blender.panels import drawn

RED, BLUE = (255, 0, 0), (0, 0, 255)
TEXTURE = "assets/minecraft/textures/item/iron_sword.png"
ops = bpy.ops.meshport


@pytest.fixture
def skin(tmp_path):
    return write(tmp_path / "skin.png", encode_png(pilot_skin()).tobytes())


@pytest.fixture
def game(tmp_path):
    return zip_pack(tmp_path / "client.jar", sprite("iron_sword", RED) | sprite("stick", RED))


@pytest.fixture
def pack(tmp_path):
    return folder_pack(tmp_path / "blue", {TEXTURE: painted(BLUE), "pack.mcmeta": {}})


@pytest.fixture
def preferences(registered):
    addon = bpy.context.preferences.addons.new()
    addon.module = "meshport"
    yield addon.preferences
    bpy.context.preferences.addons.remove(addon)


def color_of(item):
    nodes = item.material_slots[0].material.node_tree.nodes
    image = next(node.image for node in nodes if node.type == "TEX_IMAGE")
    return tuple(round(255 * value) for value in image.pixels[:3])


def test_an_id_takes_the_model_of_its_slot(skin, game, tmp_path):
    models = [{"type": "model", "model": f"item/{name}"} for name in ("stick", "hat")]
    tree = {"type": "select", "property": "display_context", "fallback": models[0]}
    tree["cases"] = [{"when": "head", "model": models[1]}]
    files = sprite("hat", BLUE) | {"assets/mod/items/hat.json": {"model": tree}}
    packs = [game, str(folder_pack(tmp_path / "mod", files))]
    player = meshport.create_player(skin)
    assert color_of(meshport.attach_model(player, "mod:hat", packs=packs)) == RED
    assert color_of(meshport.attach_model(player, "mod:hat", bone="head", packs=packs)) == BLUE
    assert color_of(meshport.import_model("stick", packs=game)) == RED
    with pytest.raises(meshport.Error, match="list of paths"):
        meshport.import_model("stick", packs=[3])


def test_a_texture_in_a_zip_plays(game, tmp_path):
    files = {TEXTURE: painted(RED, BLUE), f"{TEXTURE}.mcmeta": {"animation": {"frametime": 20}}}
    meshport.import_model("iron_sword", packs=[game, zip_pack(tmp_path / "a.zip", files)])
    for frame, color in (2, RED), (30, BLUE):
        bpy.context.scene.frame_set(frame)
        assert seen(tmp_path) == pytest.approx(color, abs=8)


def test_the_list_in_the_preferences(preferences, skin, game, pack):
    assert ops.add_pack(filepath=str(game)) == {"FINISHED"}
    ops.add_pack(filepath=str(pack / "pack.mcmeta"))
    with pytest.raises(RuntimeError, match="not a zip"):
        ops.add_pack(filepath=str(skin))
    assert [row.path for row in preferences.packs] == [str(pack), str(game)]
    assert search_items(None, None, "SWORD ir") == ["iron_sword"]

    ops.create_player(filepath=str(skin))
    player = bpy.context.active_object
    bpy.context.window_manager.meshport_item_id = "iron_sword"
    buttons = dict(drawn(MESHPORT_PT_packs).buttons)
    assert ops.attach_model("INVOKE_DEFAULT", **vars(buttons["attach_model"])) == {"FINISHED"}
    assert [color_of(one) for one in player.children if one.parent_bone == "head"] == [BLUE]
    preferences.packs[0].enabled = False
    ops.import_model("INVOKE_DEFAULT", **vars(buttons["import_model"]))
    assert color_of(bpy.context.active_object) == RED
    with pytest.raises(meshport.Error, match="no item"):
        meshport.import_model("stick", packs=[])

    ops.raise_pack(index=1)
    ops.remove_pack(index=1)
    assert [row.path for row in preferences.packs] == [str(game)]
    game.unlink()
    report = meshport.Report()
    meshport.import_model(pack / TEXTURE, report=report)
    assert [warning.code for warning in report.warnings] == ["BAD_PACK"]


def test_the_command_stacks_packs_and_never_writes_over_one(skin, game, pack, tmp_path, capsys):
    flags = ["skin", "--pack", game, "--pack", pack, skin, "--hold", "iron_sword", "--json", "-o"]
    assert main([*map(str, flags), str(tmp_path / "a.blend")]) == 0
    assert color_of(bpy.data.objects["iron_sword"]) == BLUE
    capsys.readouterr()
    unused = write(pack / "assets/minecraft/textures/item/other.png", b"kept")
    assert main([*map(str, flags), str(unused), "--size", "4", "4"]) == 1
    assert "error" in json.loads(capsys.readouterr().out)
    assert unused.read_bytes() == b"kept"


@pytest.mark.release
def test_a_batch_runs_again_when_a_pack_changes(skin, game, tmp_path):
    folder_pack(tmp_path / "mine", {"pack.mcmeta": {}})
    jobs = '[[job]]\ncommand = "skin"\ninput = "skin.png"\noutput = "out/a.blend"\n'
    jobs += 'options = { hold = "iron_sword", packs = ["client.jar", "mine"] }\n'

    def status():
        return results(batch(tmp_path, jobs)[1])["skin.png"]

    done, current = status(), status()
    assert done != current
    write(tmp_path / "mine" / TEXTURE, painted(BLUE))
    assert (status(), status()) == (done, current)
    zip_pack(game, sprite("iron_sword", BLUE))
    assert status() == done


def test_the_import_operator_takes_a_mobs_files(registered, tmp_path):
    bone = {"name": "a", "cubes": [{"origin": [0, 0, 0], "size": [2, 3, 4], "uv": [0, 0]}]}
    clip = {"animation_length": 1, "bones": {"a": {"rotation": [9, 0, 0]}}}
    ops.import_model(
        filepath=str(write(tmp_path / "a.geo.json", {"minecraft:geometry": [{"bones": [bone]}]})),
        texture=str(write(tmp_path / "fur.png", painted(BLUE))),
        animations=str(write(tmp_path / "moves.json", {"animations": {"nod": clip}})),
    )
    mob = bpy.context.active_object
    assert color_of(mob.children[0]) == BLUE
    assert "nod" in mob.animation_data.action.name
