"""Imported materials look as their exporter meant, and export again without a bake."""

import json

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests.files import codes
from tests.scenes import add_node, feed, principled, reset

MINEWAYS = "# Wavefront OBJ file made by Mineways version 12.00\n"
BLOCKBENCH = "# Made in Blockbench 4.8.3\n"
COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]


def save(path, *rows):
    """Saves a picture with a square of 4 x 4 texels for each colour."""
    Image.fromarray(np.array(rows, np.uint8).repeat(4, 0).repeat(4, 1)).save(path)


def load(folder, words, start="", color="", repeats=1):
    corners = (0, 0), (1, 0), (1, 1), (0, 1)
    points = "".join(f"v {x} {y} 0 {color}\nvt {x * repeats} {y * repeats}\n" for x, y in corners)
    use = "" if words is None else "usemtl m\n"
    (folder / "w.obj").write_text(f"{start}mtllib w.mtl\n{points}{use}f 1/1 2/2 3/3 4/4\n")
    (folder / "w.mtl").write_text(f"newmtl m\n{words}\n")
    return meshport.import_obj(folder / "w.obj")


def mtl_words(path):
    return dict(line.split(" ", 1) for line in path.read_text().splitlines() if line)


def exported(folder, **options):
    report = meshport.export_obj(folder / "out/a.obj", **options)
    assert not report.stats.get("baked")
    return mtl_words(folder / "out/a.mtl")


def texels(folder, name):
    return np.array(Image.open(folder / "out" / name).convert("RGBA"))


def rendered(folder, frame=1):
    """The colour of the square's base, which Cycles draws as light."""
    scene = bpy.context.scene
    material = next(obj for obj in scene.objects if obj.type == "MESH").data.materials[0]
    glow = add_node(material, "Emission", (0, principled(material).inputs[0].links[0].from_socket))
    feed(material, material.node_tree.get_output_node("ALL").inputs[0], glow.outputs[0])
    scene.camera = bpy.data.objects.new("eye", bpy.data.cameras.new("eye"))
    scene.camera.location, scene.camera.rotation_euler = (0.5, -5, 0.5), (np.pi / 2, 0, 0)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.7
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 8
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    scene.render.filepath = str(folder / "render.png")
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)
    (color,) = np.unique(
        np.array(Image.open(scene.render.filepath))[..., :3].reshape(-1, 3), axis=0
    )
    return tuple(color.tolist())


@pytest.mark.parametrize(("start", "level"), [(MINEWAYS, 0.25), ("", 1)])
def test_a_light_level_is_kept_through_two_round_trips(tmp_path, start, level):
    save(tmp_path / "t.png", COLORS)
    load(tmp_path, "Ke 0.25 0.25 0.25\nmap_Ke t.png", start)
    for _ in range(2):
        assert (
            principled(bpy.data.materials["m"]).inputs["Emission Strength"].default_value == level
        )
        words = exported(tmp_path)
        assert words["Ke"] == f"{level} {level} {level}"
        assert (tmp_path / "out" / words["map_Ke"]).read_bytes() == (
            tmp_path / "t.png"
        ).read_bytes()
        reset()
        meshport.import_obj(tmp_path / "out/a.obj")


@pytest.mark.parametrize(
    ("start", "word", "rough"), [(MINEWAYS, "Ns", 204), (MINEWAYS, "Pr", 51), ("", "Ns", 51)]
)
def test_only_the_map_ns_of_mineways_is_gloss(tmp_path, start, word, rough):
    save(tmp_path / "s.png", [(51, 51, 51)])
    load(tmp_path, f"map_{word} s.png", start)
    for _ in range(2):
        assert (texels(tmp_path, exported(tmp_path)["map_Ns"])[..., :3] == rough).all()
        reset()
        meshport.import_obj(tmp_path / "out/a.obj")


@pytest.mark.parametrize(
    ("start", "alpha", "cuts"),
    [(MINEWAYS, 0, True), (BLOCKBENCH, 0, True), (MINEWAYS, 255, False), ("", 0, False)],
)
def test_alpha_cuts_out_without_map_d(tmp_path, start, alpha, cuts):
    save(tmp_path / "t.png", [(9, 9, 9, 255), (9, 9, 9, alpha)])
    load(tmp_path, "map_Kd t.png", start)
    words = exported(tmp_path)
    assert words.get("map_d") == (words["map_Kd"] if cuts else None)


@pytest.mark.parametrize(
    ("words", "weight"),
    [
        ("d 1\nTr 0\nTf 1 1 1\nillum 2", 0),
        ("d 1\nTr 0\nTf 1 1 1\nPr 0.5", 0),
        ("d 0.5\nTr 0.5\nTf 0.5 0.5 0.5", 0),
        ("illum 4\nTf 1.00 1.00 1.00", 0),
        ("Pr 0.5\nTf 1 1 1", 1),
        ("illum 7\nTf 1 1 1", 1),
    ],
)
def test_which_tf_is_glass(tmp_path, words, weight):
    load(tmp_path, words)
    assert principled(bpy.data.materials["m"]).inputs["Transmission Weight"].default_value == weight


def test_a_missing_texture_exports_plain_values_until_it_is_found(tmp_path):
    words = "Kd 0 0.5 0\nNs 250\nd 0.75\nmap_Kd C:\\tex\\t.png\nmap_Ns s.png\nmap_d C:\\tex\\t.png"
    report = load(tmp_path, words, MINEWAYS)
    assert "MISSING_IMAGE" in codes(report)
    assert all(path.exists() for path in report.files)
    found = exported(tmp_path)
    assert [found[key] for key in ("Kd", "Ns", "d")] == ["0 0.5 0", "250", "0.75"]
    (tmp_path / "elsewhere").mkdir()
    save(tmp_path / "elsewhere/t.png", [COLORS[2]])
    bpy.ops.file.find_missing_files(directory=str(tmp_path / "elsewhere"))
    assert rendered(tmp_path) == COLORS[2]


@pytest.mark.parametrize(("words", "blue"), [("map_Kd t.png", 0), ("Kd 1 1 0.2", 124), (None, 255)])
def test_vertex_colors_tint(tmp_path, words, blue):
    save(tmp_path / "t.png", [COLORS[3]])
    load(tmp_path, words, color="0 0.6 1")
    exported(tmp_path, colors=True)
    assert "v 0 0 0 0 0.6 1\n" in (tmp_path / "out/a.obj").read_text()
    assert rendered(tmp_path) == pytest.approx((0, 153, blue), abs=1)


def test_white_vertices_leave_a_material_plain(tmp_path):
    load(tmp_path, "Kd 1 1 0", color="1 1 1")
    assert not principled(bpy.data.materials["m"]).inputs[0].links


def load_flipbook(folder, animation, rows=None):
    save(folder / "t.png", *(rows or [[color] for color in COLORS]))
    (folder / "t.png.mcmeta").write_text(json.dumps({"animation": animation}))
    return load(folder, "map_Kd t.png", repeats=3)


TIMED = {"frametime": 2, "frames": [2, {"index": 0, "time": 1}, 9, 3]}


def test_a_saved_flipbook_plays_without_scripts_at_any_frame_rate(tmp_path):
    assert not load_flipbook(tmp_path, TIMED).warnings
    bpy.context.scene.render.fps = 40
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"), use_scripts=False)
    for frame, cell in {0: 3, 4: 2, 5: 0, 7: 3, 11: 2}.items():
        assert rendered(tmp_path, frame) == COLORS[cell]


def sequence(folder, count, **options):
    """Exports frames from 1 on. Returns the report, and the one colour of each frame's texture."""
    bpy.context.scene.render.fps = 20
    path = folder / "out/a.obj"
    report = meshport.export_obj(path, animation=True, start_frame=1, end_frame=count, **options)
    return report, [_color_number(folder, each) for each in sorted(path.parent.glob("*.mtl"))]


def _color_number(folder, mtl):
    words = mtl_words(mtl)
    if "map_Kd" not in words:  # a bake of one colour needs no map
        return COLORS.index(tuple(round(255 * float(part)) for part in words["Kd"].split()))
    picture = texels(folder, words["map_Kd"])[..., :3]
    assert (picture == picture[0, 0]).all()
    return COLORS.index(tuple(picture[0, 0]))


@pytest.mark.parametrize("mode", ["viewport", "render"])
@pytest.mark.parametrize(
    ("animation", "rows", "cells"),
    [
        (TIMED, None, [2, 2, 0, 3, 3, 2]),
        ({"width": 4, "height": 4}, [COLORS[:2], COLORS[2:]], [0, 1, 2, 3, 0]),
    ],
)
def test_each_exported_frame_has_its_picture(tmp_path, animation, rows, cells, mode):
    load_flipbook(tmp_path, animation, rows)
    report, found = sequence(tmp_path, len(cells), eval_mode=mode)
    assert found == cells
    assert not report.warnings
    assert not report.stats.get("baked")
    assert len(list(tmp_path.glob("out/*/*.png"))) == len(set(cells))


def load_image_sequence(folder):
    for number, color in enumerate(COLORS, 1):
        save(folder / f"t{number:03}.png", [color])
    load(folder, "map_Kd t001.png")
    node = bpy.data.materials["m"].node_tree.nodes.active
    node.image.source = "SEQUENCE"
    user = node.image_user
    user.frame_duration, user.frame_start, user.frame_offset, user.use_cyclic = 3, 2, 1, True


def test_an_image_sequence_exports_what_cycles_shows(tmp_path):
    load_image_sequence(tmp_path)
    report, found = sequence(tmp_path, 4)
    assert not report.warnings
    assert found == [3, 1, 2, 3] == [COLORS.index(rendered(tmp_path, f)) for f in range(1, 5)]


@pytest.mark.parametrize("is_flipbook", [True, False])
def test_a_bake_takes_the_present_frame(tmp_path, is_flipbook):
    load_flipbook(tmp_path, {}) if is_flipbook else load_image_sequence(tmp_path)
    material = bpy.data.materials["m"]
    color = principled(material).inputs[0]
    gamma = add_node(material, "Gamma", (0, color.links[0].from_socket), (1, 2.0))
    feed(material, color, gamma.outputs[0])
    report, found = sequence(tmp_path, 3)
    assert report.stats["baked"]
    assert found == ([0, 1, 2] if is_flipbook else [3, 1, 2])


@pytest.mark.parametrize(
    ("animation", "cause"),
    [
        ([], "curly brackets"),
        ({"frametime": 0}, "frametime"),
        ({"frametime": "2"}, "without quotes"),
        ({"frames": 3}, "list"),
        ({"frames": [7]}, "from 0 to 3"),
        ({"frames": [{"time": 2}]}, "index"),
        ({"height": 5}, "must fill"),
        ({"frames": [0] * 10_001}, "10,000 frames"),
        ({"frametime": 9_000_000}, "10,000,000 ticks"),
    ],
)
def test_a_bad_mcmeta_is_a_warning_with_the_cause(tmp_path, animation, cause):
    (warning,) = load_flipbook(tmp_path, animation).warnings
    assert warning.code == "BAD_MCMETA"
    assert cause in warning.message
