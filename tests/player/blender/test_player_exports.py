"""A posed player with an item in its hand, through every exporter."""

import json
import struct
import subprocess
import sys

import bpy
import numpy as np
import pytest

import meshport
from tests.blender.surfaces import assert_same_surfaces, visible_faces
from tests.files import codes, pixels, sample_names
from tests.gamecube.blender import vmd_files
from tests.player.blender.players import add_player, assert_same_rows, points_of, to_pixels
from tests.scene.blender import scene_files
from tests.scenes import reset
from tests.skins import encode, numbered, texels


@pytest.fixture
def player(tmp_path):
    rgba = numbered(16, 16)
    rgba[..., 3] = 255 * np.eye(16)
    (tmp_path / "sword.png").write_bytes(encode(rgba))
    player = add_player()
    meshport.attach_model(player, tmp_path / "sword.png")
    meshport.pose_player(player, "hold")
    return player


def test_obj(player, tmp_path):
    faces = visible_faces()
    assert codes(meshport.export_obj(tmp_path / "out/player.obj")) == []
    reset()
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "out/player.obj"))
    assert_same_surfaces(faces, visible_faces())
    nodes = bpy.data.materials["skin"].node_tree.nodes
    (path,) = {node.image.filepath for node in nodes if node.type == "TEX_IMAGE"}
    assert np.array_equal(pixels(path)[..., :3], texels()[..., :3])


def test_scene(player, tmp_path):
    scene, report = scene_files.export(tmp_path / "out", textures="copy")
    assert codes(report) == []
    drawn = []
    for node in scene.drawn:
        pose = node.clips[node.active_clip].poses[0] if node.bones else None
        drawn.append(scene.to_blender(node.points(pose)))
    assert_same_rows(to_pixels(np.concatenate(drawn)), points_of(player), 1e-3)
    for name, looks in {"head": ("OPAQUE", False), "hat": ("BLEND", True)}.items():
        material = scene[name].material
        assert (material.values["BlendMode"], material.values["DoubleSided"]) == looks
        assert (material.values["Filter"], material.values["Wrap"]) == ("NEAREST", "CLAMP")
        assert np.array_equal(pixels(material.textures["Albedo"])[..., :3], texels()[..., :3])


def test_vmd(player, tmp_path):
    model, report = vmd_files.export(tmp_path, formats="position float\n" + vmd_files.EXACT_UVS)
    assert codes(report) == []
    flip = vmd_files.FROM_BLENDER
    pose = {
        bone.name: model[bone.name].local @ flip @ bone.matrix_basis @ flip.T
        for bone in player.pose.bones
    }
    drawn = vmd_files.to_blender(model.corners(pose=pose)).reshape(-1, 3)
    assert_same_rows(to_pixels(drawn), points_of(player), 1e-3)
    materials = {material.name: material for material in model.materials}
    base, outer = materials["skin"], materials["skin outer layer"]
    assert (bool(base.cull), bool(outer.cull)) == (True, False)
    assert base.maps[0].size == outer.maps[0].size == (64, 64)


def test_gltf(player, tmp_path):
    path, points = tmp_path / "player.glb", points_of(player)
    bpy.ops.wm.save_as_mainfile(filepath=str(path.with_suffix(".blend")))
    program = """if True:
        import os, sys, bpy
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
        bpy.ops.export_scene.gltf(filepath=sys.argv[2], export_rest_position_armature=False)
        os._exit(0)  # bpy 4.2 crashes on exit after any glTF export
    """
    subprocess.run([sys.executable, "-c", program, path.with_suffix(".blend"), path], check=True)
    data = path.read_bytes()
    document = json.loads(data[20:][: struct.unpack_from("<I", data, 12)[0]])
    looks = {
        material["name"]: (material.get("alphaMode", "OPAQUE"), material.get("doubleSided", False))
        for material in document["materials"]
    }
    assert (looks["skin"], looks["skin outer layer"]) == (("OPAQUE", False), ("BLEND", True))
    assert {sampler["magFilter"] for sampler in document["samplers"]} == {9728}  # nearest
    reset()
    bpy.ops.import_scene.gltf(filepath=str(path))
    (rig,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    assert_same_rows(points_of(rig), points, 1e-3)


@pytest.mark.parametrize(
    "name", sample_names("skins/bbmodel/*sword*", "skins/bbmodel/*axe*", "skins/bbmodel/v5*")
)
@pytest.mark.parametrize("format_name", ["obj", "scene", "vmd"])
def test_every_option_and_real_items_go_out_without_warnings(samples, tmp_path, name, format_name):
    cape = samples / "skins/capes/derived_cape_elytra.png"
    skin = samples / "skins/skins/modern_slim_palette.png"
    player = meshport.create_player(skin, cape=cape, bends=True, thick_outer_layer=True)
    meshport.attach_model(player, samples / name, report=meshport.Report())
    meshport.pose_player(player, "hold")
    export = getattr(meshport, f"export_{format_name}")
    assert export(tmp_path / f"player.{format_name}").warnings == []
