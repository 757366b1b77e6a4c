"""How vertex attributes are quantised, and what config.txt changes."""

import json
import re

import bpy
import numpy as np
import pytest

import meshport
from meshport import Error
from tests.blender.surfaces import visible_faces
from tests.command_line import run_meshport
from tests.gamecube.blender.vmd_files import codes, drawn_faces, export
from tests.readers.vmd import COLOR_BITS, Model
from tests.scenes import (
    add_cube,
    add_image,
    add_material,
    add_primitive,
    add_textured_material,
    noise,
)

POSITION, UV, NORMAL = slice(0, 3), slice(3, 5), slice(5, 8)


def worst_error(model, columns):
    """From each value that Blender shows to the nearest in the file."""
    wanted, written = (
        np.unique(np.concatenate([corners[:, columns] for corners, _ in faces]), axis=0)
        for faces in (visible_faces(triangles=True), drawn_faces(model))
    )
    return np.abs(wanted[:, None] - written).max(axis=2).min(axis=1).max()


def add_ball(materials=(), **properties):
    arguments = {"segments": 11, "ring_count": 7, "radius": 2.7}
    ball = add_primitive("uv_sphere", "Ball", materials, arguments, **properties)
    ball.data.name = "Sphere.001"
    return ball


def add_colors(obj, colors):
    layer = obj.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color_srgb", np.resize(colors, 4 * len(layer.data)).astype("f4"))


def move_uvs(obj, scale, offset=0):
    for uv in obj.data.uv_layers[0].uv:
        uv.vector = [scale * value + offset for value in uv.vector]


def test_the_defaults(tmp_path):
    add_colors(add_cube(), [1])
    add_primitive("plane", "Plane")
    model, report = export(tmp_path)
    assert model["Cube"].draws[0][1].primitives[0].formats == {
        "position": ("f32", 0),
        "normal": ("s16", 14),
        "color0": ("rgba8", 0),
        "texcoord0": ("s16", 14),
    }
    assert report.warnings == []


@pytest.mark.parametrize(
    ("attribute", "columns", "stated", "fraction"),
    [
        ("position", POSITION, "s16", 13),
        ("position", POSITION, "s16 4", 4),
        ("position", POSITION, "s8", 5),
        ("position", POSITION, "u16", 13),
        ("position", POSITION, "u8", 5),
        ("normal", NORMAL, "s8", 6),
        ("normal", NORMAL, "s16 8", 14),
        ("texcoord0", UV, "u8", 7),
        ("texcoord0", UV, "s8", 6),
        ("texcoord0", UV, "u16", 15),
        ("texcoord0", UV, "s16 9", 9),
    ],
)
def test_values_are_rounded_to_the_finest_step(tmp_path, attribute, columns, stated, fraction):
    add_ball()
    model, report = export(tmp_path, formats=f"{attribute} {stated}")
    assert model.primitives[0].formats[attribute] == (stated.split()[0], fraction)
    error, reported = worst_error(model, columns), report.stats["worst_errors"][attribute]
    assert reported <= 0.5 / 2**fraction
    # The reader makes normals unit again.
    assert error == pytest.approx(reported, rel=0.6 if attribute == "normal" else 0.02)


@pytest.mark.parametrize("kind", COLOR_BITS)
def test_colors_take_the_nearest_srgb_value(tmp_path, kind):
    plane = add_primitive("grid", "Grid")
    colors = np.random.default_rng(0).random((len(plane.data.vertices), 4))
    add_colors(plane, colors)
    model, _ = export(tmp_path, formats=f"color0 {kind}")
    x, _, z = np.rint(5 * model.corners().reshape(-1, 3)).astype(int).T
    wanted, written = 255 * colors[11 * (5 - z) + 5 + x], model.corners("color0").reshape(-1, 4)
    for channel, bits in enumerate(COLOR_BITS[kind][: 4 if "a" in kind else 3]):
        levels = np.arange(2**bits)
        levels = (levels << bits | levels) >> (2 * bits - 8)
        nearest = np.abs(wanted[:, channel, None] - levels).min(axis=1)
        assert (np.abs(written[:, channel] - wanted[:, channel]) <= nearest + 0.1).all()


def test_the_materials_of_an_object_meet_without_a_crack(tmp_path):
    ball = add_ball([add_material("Small"), add_material("Large")])
    for vertex in ball.data.vertices:
        vertex.co *= 30 if vertex.co.z > 2 else 1
    for polygon in ball.data.polygons:
        polygon.material_index = polygon.center.z > 0
    model, _ = export(tmp_path, formats="position s16")
    assert len(model.meshes) == 2
    assert len(np.unique(model.corners().reshape(-1, 3), axis=0)) == len(ball.data.vertices)


def test_a_far_off_mesh_is_recentred_under_a_new_node(tmp_path):
    for vertex in add_ball().data.vertices:
        vertex.co.x += 5000
    model, _ = export(tmp_path, formats="position s16")
    (holder,) = (node for node in model.nodes if node.draws)
    assert holder.parent == model["Ball"].index
    assert worst_error(model, POSITION) < 1e-3


@pytest.mark.parametrize("stated", ["position s16 14", "position s8 7", "texcoord0 s16 15"])
def test_an_overflow_names_the_line_the_object_and_a_fraction_that_fits(tmp_path, stated):
    ball = add_ball([add_material("Near"), add_material("Far")])
    move_uvs(ball, 3)
    ball.data.polygons[0].material_index = 1
    ball.data.uv_layers[0].uv[0].vector.x = 40
    with pytest.raises(Error, match=r'"config.txt", line 2: "Ball".*does not fit') as caught:
        export(tmp_path, formats=f"# sizes\n{stated}")
    assert caught.value.code == "OUT_OF_RANGE"
    assert not (tmp_path / "model.vmd").exists()
    fitting = int(re.search(r"use (\d+)$", caught.value.message)[1])
    start = stated.rpartition(" ")[0]
    export(tmp_path, formats=f"{start} {fitting}")
    with pytest.raises(Error, match="does not fit"):
        export(tmp_path, formats=f"{start} {fitting + 1}")


def test_negative_values_never_wrap_in_an_unsigned_type(tmp_path):
    add_ball()
    with pytest.raises(Error, match=r"= -2\.\d+ does not fit u16.*use s16 13"):
        export(tmp_path, formats="position u16 8")


@pytest.mark.parametrize(
    ("offset", "kind", "warnings"),
    [
        (3, "s16", set()),
        (-700, "f32", {"UV_AS_FLOAT"}),
        (9e4, "f32", {"UV_AS_FLOAT", "UV_TOO_FAR"}),
    ],
)
def test_far_uvs_stay_within_an_eighth_of_a_texel(tmp_path, offset, kind, warnings):
    move_uvs(add_ball([add_textured_material("Skin", add_image("Skin", noise(64, 64)))]), 1, offset)
    model, report = export(tmp_path)
    assert (model.primitives[0].formats["texcoord0"][0], codes(report)) == (kind, warnings)
    assert worst_error(model, UV) <= 1 / 8 / 64


def test_uvs_that_no_texture_uses_are_never_too_far(tmp_path):
    move_uvs(add_ball(), 1, 9e4)
    assert codes(export(tmp_path)[1]) == {"UV_AS_FLOAT"}


def test_all_eight_uv_maps_are_written(tmp_path):
    plane = add_primitive("plane", "Plane")
    for number in range(1, 8):
        plane.data.uv_layers.new(name=f"Map{number}").uv.foreach_set("vector", [number] * 8)
    model, _ = export(tmp_path, formats="tex7 s8 2")
    assert model.primitives[0].formats["texcoord7"] == ("s8", 2)
    for number in range(1, 8):
        assert (model.corners(f"texcoord{number}") == (number, 1 - number)).all()


def test_the_command_finds_the_config_beside_a_gltf(tmp_path):
    add_ball()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "ball.gltf"), export_format="GLTF_SEPARATE")
    (tmp_path / "Config.TXT").write_text("Position\tS16\r\nnormal s16 8\r\n", "utf-8-sig")
    result = run_meshport("vmd", tmp_path / "ball.gltf", "-o", tmp_path / "out/ball.vmd", "--json")
    assert result.returncode == 0, result.stderr
    assert [notice["code"] for notice in json.loads(result.stdout)["warnings"]] == [
        "FRACTION_IGNORED"
    ]
    assert Model(tmp_path / "out/ball.vmd").primitives[0].formats["position"] == ("s16", 13)


def test_a_given_config_replaces_the_one_beside_the_model(tmp_path):
    add_ball()
    (tmp_path / "models").mkdir()
    (tmp_path / "models/config.txt").write_text("position s8")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "models/ball.blend"))
    cases = [({}, "s8"), ({"find_config": False}, "f32"), ({"formats": "position s16"}, "s16")]
    for options, kind in cases:
        assert export(tmp_path, **options)[0].primitives[0].formats["position"][0] == kind


@pytest.mark.usefixtures("registered")
def test_the_operator_writes_the_same_bytes_as_the_function(tmp_path):
    add_ball([add_textured_material("Skin", add_image("Skin", noise(8, 8)))])
    meshport.export_vmd(tmp_path / "function.vmd")
    assert bpy.ops.meshport.export_vmd(filepath=str(tmp_path / "operator.vmd")) == {"FINISHED"}
    assert (tmp_path / "operator.vmd").read_bytes() == (tmp_path / "function.vmd").read_bytes()
