"""Items as Cycles draws them under a white sky, as they bend, and as they export."""

import io
import json

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import meshport
from tests.files import pixels
from tests.gamecube.blender import vmd_files
from tests.items import box, embedded, write, write_project
from tests.scenes import link

RED, GREEN, BLUE = (200, 30, 30, 255), (30, 200, 30, 255), (30, 30, 200, 255)


def png_of(rgba):
    stream = io.BytesIO()
    Image.fromarray(np.array(rgba, np.uint8)).save(stream, "PNG")
    return stream.getvalue()


def paint(color, **more):
    return embedded(png_of([[color]])) | more


def seen(folder, sky=1.0, x=2):
    """The colour at (x, 2) in pixels, from the north."""
    scene = bpy.context.scene
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.rotation_euler = (-x / 16, -5, 2 / 16), (np.pi / 2, 0, 0)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.01
    scene.world = bpy.data.worlds.new("Sky")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = sky, sky, sky, 1
    scene.render.engine, scene.render.filepath = "CYCLES", str(folder / "seen.png")
    scene.cycles.samples, scene.cycles.use_denoising = 16, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render(write_still=True)
    return pixels(folder / "seen.png").reshape(16, -1).mean(0)[:3]


def inside_out_tetrahedron():
    vertices = {"a": [-20, -9, -9], "b": [20, -9, -9], "c": [0, 30, -9], "d": [0, 0, 30]}
    faces = {keys: {"vertices": list(keys), "texture": 1} for keys in ("abc", "adb", "bdc", "cda")}
    return {"type": "mesh", "vertices": vertices, "faces": faces}


@pytest.mark.parametrize("rim", [box([5] * 3, [-1] * 3, 1), inside_out_tetrahedron()])
def test_an_outline_shows_and_leaves_its_cube_lit(tmp_path, rim):
    textures = [paint(GREEN), paint(BLUE, render_sides="front")]
    meshport.import_model(write_project(tmp_path, [box(), rim], textures))
    assert_allclose(seen(tmp_path), GREEN[:3], atol=8)
    assert seen(tmp_path, x=4.5)[2] > 120 > seen(tmp_path, x=4.5)[0]


@pytest.mark.parametrize(("overlay", "color"), [(RED, RED), ((0, 0, 0, 0), GREEN)])
def test_an_overlay_lies_on_its_cube(tmp_path, overlay, color):
    elements = [box(), box(texture=1)]
    meshport.import_model(write_project(tmp_path, elements, [paint(GREEN), paint(overlay)]))
    assert_allclose(seen(tmp_path), color[:3], atol=8)


def test_an_emissive_texel_glows_as_far_as_it_is_transparent(tmp_path):
    texture = paint((200, 30, 30, 64), render_mode="emissive")
    meshport.import_model(write_project(tmp_path, [box()], [texture]))
    assert_allclose(seen(tmp_path), RED[:3], atol=6)
    assert seen(tmp_path, sky=0)[0] == pytest.approx(176, abs=3)  # 3/4 of its light


def test_an_additive_texture_adds_to_what_is_behind(tmp_path):
    glow = box([0, 0, -40], [4, 4, -40], 1)
    textures = [paint((0, 200, 0, 255)), paint((200, 0, 0, 128), render_mode="additive")]
    meshport.import_model(write_project(tmp_path, [box(), glow], textures))
    assert_allclose(seen(tmp_path), (146, 200, 0), atol=6)  # half of its light


def test_a_sprite_plays_in_the_order_of_its_mcmeta(tmp_path):
    animation = {"width": 1, "height": 1, "frametime": 2, "frames": [3, 0, 1]}
    write(tmp_path / "a.png.mcmeta", {"animation": animation})
    meshport.import_model(write(tmp_path / "a.png", png_of([[RED, BLUE], [RED, GREEN]])))
    bpy.context.scene.render.fps = 20
    for frame, color in (1, GREEN), (3, RED), (5, BLUE), (7, GREEN):
        bpy.context.scene.frame_set(frame)
        assert_allclose(seen(tmp_path), color[:3], atol=8)


def test_interpolated_frames_fade_into_each_other(tmp_path):
    write(tmp_path / "a.png.mcmeta", {"animation": {"frametime": 4, "interpolate": True}})
    meshport.import_model(write(tmp_path / "a.png", png_of([[RED], [BLUE]])))
    bpy.context.scene.render.fps = 20
    for frame, share in (1, 0), (2, 0.25), (5, 1), (7, 0.5):
        bpy.context.scene.frame_set(frame)
        expected = np.multiply(RED, 1 - share) + np.multiply(BLUE, share)
        assert_allclose(seen(tmp_path), expected[:3], atol=8)


def test_a_cube_lies_on_that_of_another_bone(tmp_path):
    elements = [box() | {"uuid": "a"}, box(texture=1) | {"uuid": "b"}]
    tree = [{"name": name, "uuid": name * 2, "children": [name]} for name in "ab"]
    textures = [paint(GREEN), paint(RED)]
    meshport.import_model(write_project(tmp_path, elements, textures, outliner=tree))
    assert_allclose(seen(tmp_path), RED[:3], atol=8)


@pytest.mark.parametrize(("alpha", "draw_pass"), [(255, 0), (0, 1), (128, 2)])
def test_a_blocks_texels_choose_its_pass_in_a_vmd(tmp_path, alpha, draw_pass):
    texture = embedded(png_of([[RED, (*RED[:3], alpha)]] * 2))
    meshport.import_model(write_project(tmp_path, [box()], [texture], "java_block"))
    model, _ = vmd_files.export(tmp_path)
    assert [material.draw_pass for material in model.materials] == [draw_pass]


def test_an_opaque_block_and_its_outline_export_as_opaque(tmp_path):
    elements = [box(), box([5] * 3, [-1] * 3)]
    meshport.import_model(write_project(tmp_path, elements, [paint(RED)], "java_block"))
    assert not meshport.export_scene(tmp_path / "scene/a.scene").warnings
    modes = [json.loads(path.read_bytes())["BlendMode"] for path in tmp_path.rglob("*.mat")]
    assert modes == ["OPAQUE"] * 2
    meshport.export_obj(tmp_path / "a.obj")
    assert "map_d" not in (tmp_path / "a.mtl").read_text()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.gltf"), export_format="GLTF_SEPARATE")
    for material in json.loads((tmp_path / "a.gltf").read_bytes())["materials"]:
        assert not material.keys() & {"alphaMode", "doubleSided"}
        assert "baseColorTexture" in material["pbrMetallicRoughness"]


@pytest.mark.parametrize(("width", "height", "across"), [(15, 15, 4), (302, 300, 2)])
def test_a_scene_keeps_the_texels_of_pixel_art(tmp_path, width, height, across):
    rgba = np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)
    rgba[..., 3] = 255
    if across < 4:  # a large picture's blocks hold several texels, so two colours
        rgba[..., :3] = (rgba[..., :1] > 127) * 255
    meshport.import_model(write_project(tmp_path, [box()], [embedded(png_of(rgba))]))
    assert not meshport.export_scene(tmp_path / "scene/a.scene").warnings
    (path,) = tmp_path.rglob("*.dds")
    expected = rgba.repeat(across, 1).repeat(4 if across == 4 else 1, 0)
    assert_allclose(np.array(Image.open(path), int), expected, atol=1 if across == 4 else 2)


def test_an_armature_bends_its_mesh_by_its_weights(tmp_path):
    vertices = {"a": [0, 0, 0], "b": [0, 8, 0], "c": [2, 8, 0]}
    faces = {name: {"vertices": list("abc"), "texture": 0} for name in ("face", "overlay")}
    bone = {"type": "armature_bone"}
    elements = [
        {"type": "armature", "uuid": "rig"},
        {"type": "mesh", "uuid": "meshes-1", "vertices": vertices, "faces": faces},
        bone | {"uuid": "low", "origin": [0, 1, 0], "vertex_weights": {"c": 0.2, "others:a": 1}},
        bone
        | {"uuid": "top", "name": "top", "origin": [0, 3, 0]}
        | {"vertex_weights": {"meshes:b": 0.3, "meshes:c": 0.2}},
    ]
    tree = [{"uuid": "rig", "children": ["meshes-1", {"uuid": "low", "children": ["top"]}]}]
    root = meshport.import_model(write_project(tmp_path, elements, outliner=tree))
    top = root.pose.bones["top"]
    top.rotation_mode, top.rotation_euler = "XYZ", (0, 0, np.pi)  # about (0, 4, 0)
    (part,) = root.children
    bent = part.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.array([vertex.co for vertex in bent])[:, [0, 2, 1]] * (-16, 16, 16)
    assert_allclose(points, [[0, 0, 0], [0, 0, 0], [0, 4, 0]] * 2, atol=0.02)


def test_a_clip_moves_the_bones_of_an_armature(tmp_path):
    vertices = {"a": [0, 0, 0], "b": [0, 8, 0], "c": [2, 8, 0]}
    faces = {"face": {"vertices": list("abc"), "texture": 0}}
    weights = {"meshes:b": 1, "meshes:c": 1}
    elements = [
        {"type": "armature", "uuid": "rig"},
        {"type": "mesh", "uuid": "meshes-1", "vertices": vertices, "faces": faces},
        {"type": "armature_bone", "uuid": "low", "name": "low", "origin": [0, 1, 0]},
        {
            "type": "armature_bone",
            "uuid": "top",
            "name": "top",
            "origin": [0, 3, 0],
            "vertex_weights": weights,
        },
    ]
    tree = [{"uuid": "rig", "children": ["meshes-1", {"uuid": "low", "children": ["top"]}]}]

    def animator(channel, end):
        points = enumerate(dict(zip("xyz", value, strict=True)) for value in ((0, 0, 0), end))
        keys = [{"channel": channel, "time": time, "data_points": [at]} for time, at in points]
        return {"type": "armature_bone", "keyframes": keys}

    animators = {"low": animator("position", (6, 0, 0)), "top": animator("rotation", (0, 0, 180))}
    clips = [{"name": "bend", "length": 1, "loop": "hold", "animators": animators}]
    bpy.context.scene.render.fps = 24
    root = meshport.import_model(write_project(tmp_path, elements, outliner=tree, animations=clips))
    bpy.context.scene.frame_set(12)  # a quarter turn about (0, 4, 0), and 3 along X
    (part,) = root.children
    bent = part.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.array([vertex.co for vertex in bent])[:, [0, 2, 1]] * (-16, 16, 16)
    assert_allclose(points, [[0, 0, 0], [-1, 4, 0], [-1, 6, 0]], atol=0.02)
