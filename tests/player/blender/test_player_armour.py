"""equip_player and detach_model, their front ends, and players in a crowd."""

import bpy
import numpy as np
import pytest

import meshport
from meshport.cli import main
from meshport.commands import open_input
from meshport.features.player.ui.armour import MESHPORT_PT_armour
from tests.armour import WORDS, write_pack
from tests.items import SIDES, png, write
from tests.scenes import add_cube
from tests.skins import skin_png
from tests.ui.blender.panels import drawn

STEEL = {slot: f"steel_{word}" for slot, word in WORDS.items()}
KINDS = "objects", "meshes", "armatures", "materials", "images", "actions", "scenes"


@pytest.fixture
def packs(tmp_path):
    return [write_pack(tmp_path / "pack")]


@pytest.fixture
def sprite(tmp_path):
    return write(tmp_path / "sprite.png", png())


def add_player(kind="classic", **options):
    return meshport.create_player(skin_png(kind), report=meshport.Report(), **options)


def points(obj):
    """The evaluated vertices, in the skin's axes and pixels."""
    obj = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    x, y, z = 16 * np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices]).T
    return np.column_stack([-x, z, y])


def bounds(obj):
    return np.array([points(obj).min(axis=0), points(obj).max(axis=0)])


def scene_bounds():
    shown = (obj for obj in bpy.context.visible_objects if obj.type == "MESH")
    cloud = np.concatenate([points(obj) for obj in shown])
    return np.array([cloud.min(axis=0), cloud.max(axis=0)])


def inventory():
    return {kind: set(getattr(bpy.data, kind)) for kind in KINDS}


@pytest.mark.parametrize("kind", ["classic", "slim"])
def test_pieces_have_the_games_sizes(packs, kind):
    worn = meshport.equip_player(add_player(kind), packs=packs, **STEEL)
    for slot, box in {
        "head": [(-5.5, 22.5, -5.5), (5.5, 33.5, 5.5)],
        "chest": [(-9, 11, -3), (9, 25, 3)],
        "legs": [(-4.5, -0.4, -2.5), (4.5, 24.5, 2.5)],
        "feet": [(-4.8, -0.9, -2.9), (4.8, 12.9, 2.9)],
    }.items():
        assert bounds(worn[slot]) == pytest.approx(np.array(box), abs=0.06)


def test_the_left_boot_mirrors_the_right(packs):
    boots = meshport.equip_player(add_player(), packs=packs, feet="steel_boots")["feet"]
    corners = points(boots)[[loop.vertex_index for loop in boots.data.loops]]
    uvs = np.array([corner.uv for corner in boots.data.uv_layers[0].data]) * (64, 32)
    rows = np.column_stack([corners, uvs]).round().astype(int)
    assert {tuple(row) for row in rows} == {tuple(row * (-1, 1, 1, 1, 1)) for row in rows}
    assert [5, 13, -3, 4, 12] in rows.tolist(), "the front's top outer corner is texel (4, 20)"


def test_armour_bends_and_stays_through_a_change_of_skin(packs):
    player = add_player(bends=True)
    worn = meshport.equip_player(player, packs=packs, **STEEL)
    meshport.swap_skin(player, skin_png("slim"), report=meshport.Report())
    meshport.pose_player(player, {"bones": [{"bone": "right_shin", "rotation": (-90, 0, 0)}]})
    assert meshport.equip_player(player) == worn
    assert bounds(worn["feet"])[1, 2] == pytest.approx(6.9, abs=0.06), "the sole points back"
    assert bounds(worn["feet"])[1, 1] == pytest.approx(12.9, abs=0.06), "the thigh stays"


def test_replacing_and_taking_off_leave_nothing_behind(packs, sprite):
    player = add_player()
    before = inventory()
    meshport.equip_player(player, packs=packs, **STEEL)
    worn = meshport.equip_player(player, packs=packs, head=sprite, chest="leather_chestplate")
    assert set(bpy.data.objects) - before["objects"] == set(worn.values())
    assert set(meshport.equip_player(player, head=None, legs=None)) == {"chest", "feet"}
    meshport.equip_player(player, chest=None, feet=None)
    meshport.attach_model(player, sprite)
    held = meshport.attach_model(player, sprite, replace=True)
    assert set(bpy.data.objects) - before["objects"] == {held}
    assert meshport.detach_model(player) == []
    assert inventory() == before


def test_a_refusal_leaves_the_armour_on(packs):
    player = add_player()
    meshport.equip_player(player, packs=packs, **STEEL)
    before = inventory()
    with pytest.raises(meshport.Error, match="steel_boots"):
        meshport.equip_player(player, packs=packs, head=None, chest="leather", feet="stel_boots")
    assert inventory() == before


def test_the_users_objects_stay_where_they_are(packs, sprite):
    player = add_player()
    helmet = meshport.equip_player(player, packs=packs, head="steel_helmet")["head"]
    own = [add_cube(), meshport.import_model(sprite), add_cube(), add_cube()]
    for item in own[:2]:
        meshport.attach_model(player, item)
    own[2].parent, own[3].parent = meshport.attach_model(player, sprite), helmet
    meshport.pose_player(player, "wave")
    player.location.x = 3
    before = [points(obj) for obj in own]
    assert set(meshport.detach_model(player)) == set(own[:2])
    meshport.equip_player(player, head=None)
    for obj, earlier in zip(own, before, strict=True):
        assert obj.parent is None
        assert points(obj) == pytest.approx(earlier, abs=1e-3)


def test_a_model_on_the_head_is_placed_by_its_head_slot(tmp_path, sprite):
    faces = {side: {"texture": "#0"} for side in SIDES}
    model = {
        "textures": {"0": "sprite"},
        "elements": [{"from": [0, 0, 0], "to": [16, 4, 16], "faces": faces}],
        "display": {"head": {"translation": [0, 14.4, 0]}},
    }
    player = add_player()
    hat = meshport.attach_model(player, write(tmp_path / "hat.json", model), bone="head")
    assert bounds(hat) == pytest.approx(np.array([(-5, 32, -5), (5, 34.5, 5)]), abs=0.02)
    flat = meshport.equip_player(player, head=sprite)["head"]
    assert bounds(flat).mean(axis=0) == pytest.approx((0, 36.125, 4.375), abs=0.02)


def test_a_cape_makes_room_for_a_chestplate(packs, tmp_path):
    player = add_player(cape=write(tmp_path / "cape.png", png(64, 32)))
    cape = bpy.data.objects["cape"]
    bare = bounds(cape)
    for _ in range(2):
        meshport.equip_player(player, packs=packs, chest="steel_chestplate")
        assert bounds(cape) - bare == pytest.approx(np.array([(0, 0, 1.1)] * 2), abs=1e-3)
    meshport.equip_player(player, chest=None)
    assert bounds(cape) == pytest.approx(bare, abs=1e-3)


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_armour_and_a_shifted_cape_are_exported_as_they_stand(packs, tmp_path, suffix):
    skin, path = write(tmp_path / "skin.png", skin_png()), tmp_path / f"out{suffix}"
    cape = write(tmp_path / "cape.png", png(64, 32))
    flags = "--pack", packs[0], "--chest", "steel", "--cape", cape, "--pose", "wave", "--bends"
    assert main(["skin", *map(str, (skin, "-o", path, *flags))]) == 0
    built = scene_bounds()
    open_input(path)
    assert scene_bounds() == pytest.approx(built, abs=0.01)


def test_the_command_wears_what_its_flags_name(packs, tmp_path):
    skin, path = write(tmp_path / "skin.png", skin_png()), tmp_path / "out.blend"
    flags = "--pack", packs[0], "--chest", "leather_chestplate", "--dye", "red", "--feet", "steel"
    assert main(["skin", *map(str, (skin, "-o", path, *flags))]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert {"chestplate", "boots"} < set(bpy.data.objects.keys())


@pytest.mark.usefixtures("registered")
def test_the_operators_and_the_panel(packs, sprite):
    sheet = str(packs[0] / "assets/minecraft/textures/models/armor/leather_layer_1.png")
    bpy.context.view_layer.objects.active = player = add_player()
    before = inventory()
    ops = bpy.ops.meshport
    assert ops.equip_player(chest=sheet, dye="red") == {"FINISHED"}
    assert ops.wear_file(filepath=str(sprite), slot="head") == {"FINISHED"}
    meshport.attach_model(player, sprite, bone="left_hand")
    assert ops.attach_model(filepath=str(sprite), bone="left_hand", replace=True) == {"FINISHED"}
    assert len(set(bpy.data.objects) - before["objects"]) == 3
    buttons = drawn(MESHPORT_PT_armour).buttons
    for slot in (button.slot for name, button in buttons if name == "take_off"):
        assert ops.take_off(slot=slot) == {"FINISHED"}
    assert inventory() == before


def test_a_player_joins_a_crowd_without_evaluating_it(packs, sprite):
    first, *_ = (add_player() for _ in range(3))
    first.location.x = 5
    player = add_player()
    player.location.y = 2
    meshport.equip_player(player, packs=packs, **STEEL)
    item = meshport.attach_model(player, sprite)
    meshport.pose_player(player, "wave")
    assert first.matrix_world.translation.x == 0, "an update of the whole scene would move it"
    placed = np.array(item.matrix_world)
    bpy.context.view_layer.update()
    assert np.array(item.matrix_world) == pytest.approx(placed)
    assert len(bpy.data.scenes) == 1


def test_a_player_is_built_while_the_user_edits_a_mesh():
    bpy.context.view_layer.objects.active = cube = add_cube()
    bpy.ops.object.mode_set(mode="EDIT")
    assert add_player().data.bones["head"].head_local[:] == pytest.approx((0, 0, 1.5))
    assert (bpy.context.view_layer.objects.active, cube.mode) == (cube, "EDIT")
