"""create_player and swap_skin: boxes, bones, arms and materials."""

import subprocess
import sys
import zlib

import bpy
import numpy as np
import pytest

import meshport
from tests.files import codes
from tests.player.blender import player_rules as rules
from tests.player.blender.players import (
    add_player,
    assert_close,
    assert_stands,
    image_of,
    of_every_kind,
    parts,
    points_of,
    refusal,
    skin_of,
    to_pixels,
)
from tests.scenes import add_cube, principled
from tests.skins import SAMPLE_SKINS, numbered, png_of, skin_png, texels

ARM_CLUES = [(50, 16, 2, 4), (54, 20, 2, 12), (42, 48, 2, 4), (46, 52, 2, 12)]


def arms_of(player):
    return {6: "classic", 5.5: "slim"}[round(-16 * player.data.bones["right_hand"].head_local.x, 3)]


@of_every_kind
def test_boxes_and_bones(kind):
    player = add_player(kind)
    assert_stands(player, kind)
    assert tuple(meshport.PLAYER_BONES) == rules.BONES
    parents = {bone.name: bone.parent and bone.parent.name for bone in player.data.bones}
    hands = {"right_hand": "right_arm", "left_hand": "left_arm"}
    assert parents == dict.fromkeys(rules.BONES) | hands
    for name, pivot in rules.pivots(kind).items():
        assert_close(to_pixels(player.data.bones[name].head_local), pivot)
    for obj in parts(player).values():
        assert not obj.data.validate()
        assert not any(polygon.use_smooth for polygon in obj.data.polygons)


@pytest.mark.parametrize("name", SAMPLE_SKINS)
def test_samples(samples, name):
    layout, arms, is_filled = SAMPLE_SKINS[name]
    data = (samples / "skins/skins" / name).read_bytes()
    player = meshport.create_player(meshport.load_skin(data), report=meshport.Report())
    assert (arms_of(player), "hat" in parts(player)) == (arms, not is_filled)
    assert image_of(parts(player)["head"]).packed_file.data == data
    if not is_filled:
        assert_stands(player, "legacy" if layout == "legacy" else arms)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("clue", ARM_CLUES, ids=str)
def test_one_texel_that_is_not_opaque_means_slim_arms(clue, scale):
    x, y, width, height = np.multiply(clue, scale)
    right, bottom = x + width - 1, y + height - 1
    for u, v, arms in [(x, y, "slim"), (right, bottom, "slim"), (x - 1, y, "classic")]:
        rgba = texels().repeat(scale, 0).repeat(scale, 1)
        rgba[v, u, 3] = 254
        assert arms_of(add_player(rgba)) == arms


@pytest.mark.parametrize(
    ("greys", "arms"),
    [([0] * 4, "slim"), ([255] * 4, "slim"), ([0, 0, 0, 255], "classic"), ([1] * 4, "classic")],
)
def test_all_black_or_all_white_means_slim_arms(greys, arms):
    rgba = texels()
    for (x, y, width, height), grey in zip(ARM_CLUES, greys, strict=True):
        rgba[y : y + height, x : x + width, :3] = grey
    assert arms_of(add_player(rgba)) == arms


def test_the_arms_can_be_chosen():
    assert_stands(add_player("slim", arms="classic"), "classic")
    assert_stands(add_player("classic", arms="slim"), "slim")
    assert arms_of(add_player("legacy", arms="slim")) == "slim"


def test_a_hidden_outer_layer_is_still_there():
    player = add_player(show_outer_layer=False)
    assert parts(player).keys() == rules.boxes("classic").keys()
    for name, obj in parts(player).items():
        assert obj.hide_render == (not obj.visible_get()) == (name in rules.OUTER)


def test_only_a_legacy_skin_loses_a_filled_outer_layer():
    assert parts(add_player(numbered(64, 32))).keys() == set(rules.RANKS)
    filled, usual = meshport.Report(), meshport.Report()
    assert_stands(add_player(numbered(), report=filled), "classic")
    add_player(report=usual)
    (warning,) = (notice for notice in filled.warnings if notice.code not in codes(usual))
    assert "outer layer" in warning.message.lower().replace("_", " ")


def test_materials():
    found = parts(add_player())
    for name, obj in found.items():
        is_outer, (material,) = name in rules.OUTER, obj.data.materials
        assert material == found["hat" if is_outer else "head"].active_material
        assert material.name == ("skin outer layer" if is_outer else "skin")
        inputs = principled(material).inputs
        assert material.use_backface_culling != is_outer
        assert inputs["Alpha"].is_linked == is_outer
        assert inputs["Roughness"].default_value == 1
        assert inputs["Specular IOR Level"].default_value == 0
        node = inputs["Base Color"].links[0].from_node
        assert node.name == "MCPREP_SKIN_SWAP"
        assert (node.interpolation, node.extension) == ("Closest", "EXTEND")
    outer = found["hat"].active_material
    assert (outer.surface_render_method, outer.use_transparent_shadow) == ("DITHERED", True)
    assert [image.alpha_mode for image in bpy.data.images] == ["CHANNEL_PACKED"]


@pytest.mark.parametrize(("before", "after"), [(8, 64), (100, 100)])
def test_of_the_render_settings_only_too_few_bounces_change(before, after):
    scene = bpy.context.scene
    scene.cycles.transparent_max_bounces = before
    view = scene.view_settings.view_transform
    add_player()
    assert scene.cycles.transparent_max_bounces == after
    assert scene.view_settings.view_transform == view


@pytest.mark.parametrize("kind", ["slim", "legacy"])
def test_broken_pixels_get_a_placeholder_and_a_warning(kind):
    skin = meshport.load_skin(skin_png(kind)[:60])
    with pytest.warns(UserWarning, match="placeholder"):
        player = meshport.create_player(skin)
    assert_stands(player, kind.replace("slim", "classic"))
    assert min(image_of(parts(player)["head"]).size) > 0


def flawed_files():
    rows = 64 * (b"\0" + 64 * b"\1\2\3\4")
    header, data = skin_png()[12:29], b"IDAT" + zlib.compress(rows)
    whole = png_of(header, data, b"IEND")
    return {
        "header checksum": whole[:29] + bytes(4) + whole[33:],
        "data checksum": whole[:-16] + bytes(4) + whole[-12:],
        "zlib checksum": png_of(header, data[:-4] + bytes(4), b"IEND"),
        "no zlib checksum": png_of(header, data[:-4], b"IEND"),
        "no end": whole[:-12],
        "unknown chunk": png_of(header, b"ODDS", data, b"IEND"),
        "split data": png_of(header, data[:30], b"tEXta\0b", b"IDAT" + data[30:], b"IEND"),
        "surplus data": png_of(header, b"IDAT" + zlib.compress(2 * rows), b"IEND"),
    }


@pytest.mark.parametrize("flaw", flawed_files())
def test_a_flawed_file_shows_or_else_is_warned_of(flaw):
    report = meshport.Report()
    image = image_of(parts(meshport.create_player(flawed_files()[flaw], report=report))["head"])
    assert image.size[0] > 0
    assert (image.size[0] != 64) == ("BAD_PIXELS" in codes(report))


@pytest.mark.parametrize(
    "options",
    [{"arms": "wide"}, {"arms": None}, {"show_outer_layer": "no"}, {"bends": 2}],
    ids=str,
)
def test_a_bad_option_builds_nothing(options):
    assert next(iter(options)) in refusal(add_player, **options).message


def test_what_is_no_skin_or_no_player_is_refused():
    player, cube = add_player(), add_cube()
    refusal(meshport.create_player, None)
    refusal(meshport.swap_skin, player, None)
    assert "Cube" in refusal(meshport.swap_skin, cube, skin_of()).message
    assert "Cube" in refusal(meshport.pose_player, cube, "walk").message
    assert "Cube" in refusal(meshport.attach_model, cube, player).message


@of_every_kind
@pytest.mark.parametrize("first", ["classic", "slim", "legacy"])
def test_a_swap_keeps_pose_animation_and_items_and_leaves_others_alone(first, kind):
    other, player, cube = add_player(first), add_player(first), add_cube()
    item = points_of(cube)
    placement = {"bone": "left_hand", "offset": (1, 2, 3), "rotation": (10, 20, 30), "scale": 0.5}
    meshport.attach_model(player, cube, **placement)
    poses = {1: rules.random_pose(1), 9: rules.random_pose(2)}
    for frame, pose in poses.items():
        meshport.pose_player(player, pose)
        for bone in player.pose.bones:
            bone.keyframe_insert("rotation_euler", frame=frame)
            bone.keyframe_insert("location", frame=frame)
    rgba = texels(kind)
    rgba[..., 2] = 200
    skin = skin_of(rgba)
    meshport.swap_skin(player, skin, report=meshport.Report())
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        assert_stands(player, kind, pose)
        assert_close(points_of(cube), rules.transformed(rules.held(kind, pose, **placement), item))
    assert_stands(other, first)
    for owner, data in ((player, skin.texture), (other, skin_png(first))):
        assert {image_of(obj).packed_file.data for obj in parts(owner).values()} == {data}


def test_swaps_keep_an_unkeyed_pose_and_a_hidden_layer_and_leave_nothing_behind():
    def names():
        kinds = "objects", "meshes", "materials", "images", "armatures"
        return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds]

    player = add_player(show_outer_layer=False)
    meshport.pose_player(player, "wave")
    before = names()
    for source in ("slim", numbered(64, 32), "legacy", "classic"):
        meshport.swap_skin(player, skin_of(source), report=meshport.Report())
    assert names() == before
    for name, obj in parts(player).items():
        assert obj.hide_render == (not obj.visible_get()) == (name in rules.OUTER)
        obj.hide_viewport = False
    assert_stands(player, "classic", rules.PRESETS["wave"])


def test_a_swap_leaves_a_duplicate_of_the_player_alone():
    player = add_player()
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate(linked=True)
    (twin,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != player)
    meshport.swap_skin(twin, skin_of("slim"), report=meshport.Report())
    for owner, kind in ((player, "classic"), (twin, "slim")):
        assert (arms_of(owner), image_of(parts(owner)["hat"]).packed_file.data) == (
            kind,
            skin_png(kind),
        )
        assert_stands(owner, kind)


def test_a_saved_file_needs_no_add_on(tmp_path):
    player = add_player()
    meshport.attach_model(player, add_cube())
    meshport.pose_player(player, "hold")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "player.blend"))
    program = """if True:
        import sys, bpy, numpy
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
        (rig,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
        rig.pose.bones["right_arm"].rotation_euler.x = 0
        rig.pose.bones["head"].rotation_euler.x = 0
        graph = bpy.context.evaluated_depsgraph_get()
        meshes = [obj.evaluated_get(graph) for obj in rig.children_recursive]
        numpy.save("points", [o.matrix_world @ v.co for o in meshes for v in o.data.vertices])
        assert [tuple(image.size) for image in bpy.data.images] == [(64, 64)]
        assert not any(obj.animation_data for obj in bpy.data.objects)
        assert not bpy.data.texts and "meshport" not in sys.modules
    """
    subprocess.run(
        [sys.executable, "-c", program, tmp_path / "player.blend"], cwd=tmp_path, check=True
    )
    meshport.pose_player(player, None)
    assert_close(to_pixels(np.load(tmp_path / "points.npy")), points_of(player))
