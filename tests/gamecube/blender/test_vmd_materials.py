"""Blender's materials as TEV settings, judged by the colour that the stages work out."""

import numpy as np
import pytest

from meshport import Error
from tests.gamecube.blender.vmd_files import codes, export
from tests.scenes import (
    add_image,
    add_material,
    add_node,
    add_primitive,
    add_textured_material,
    feed,
    noise,
    principled,
)

TEXEL, VERTEX = np.array([0.8, 0.6, 0.4, 0.7]), np.array([0.3, 0.9, 0.5, 0.6])
HALF = 188 / 255  # in sRGB


def shade(material):
    """RGBA under full light, for one texel and one vertex colour."""
    sources = material.channels[[0, 0, 0, 2], 2]
    channel = np.where(sources, VERTEX, material.colors[0] / 255)
    registers = np.zeros((4, 4))
    for stage in material.stages:
        konst = np.array([*_konst(material, stage[3])[:3], _konst(material, stage[4])[3]])
        inputs = *registers, TEXEL, channel, konst, np.zeros(4)
        colors = dict(zip((0, 2, 4, 6, 8, 10, 14, 15), inputs, strict=True))
        a, b, c, d = ([*colors[stage[6 + i]][:3], inputs[stage[15 + i]][3]] for i in range(4))
        signs = np.where(np.array(stage)[[10, 10, 10, 19]], -1, 1)
        result = (d + signs * ((1 - np.array(c)) * a + np.multiply(c, b))).clip(0, 1)
        registers[stage[14], :3], registers[stage[23], 3] = result[:3], result[3]
    return registers[0]


def _konst(material, selection):
    is_fraction = selection < 8
    return (
        np.full(4, 1 - selection / 8) if is_fraction else material.colors[4 + selection % 4] / 255
    )


def converted(folder, material, *, painted=False, **options):
    plane = add_primitive("plane", "Plane", [material])
    if painted:
        plane.data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER")
    model, report = export(folder, **options)
    return model.materials[0], report


def textured(rgba=None):
    material = add_textured_material("Skin", add_image("Skin", noise() if rgba is None else rgba))
    return material, principled(material).inputs["Base Color"].links[0].from_node


def multiply(material, *sockets):
    result, *others = sockets
    for other in others:
        inputs = (0, 1.0), (6, result), (7, other)
        result = add_node(
            material, "Mix", *inputs, data_type="RGBA", blend_type="MULTIPLY"
        ).outputs[2]
    feed(material, principled(material).inputs["Base Color"], result)


def test_a_plain_color_is_lit_opaque_srgb(tmp_path):
    material, _ = converted(tmp_path, add_material("Paint", Base_Color=(1, 0.5, 0, 1)))
    assert np.allclose(shade(material), (1, HALF, 0, 1))
    assert (material.channels[0, 0], material.draw_pass) == (1, 0)
    assert (material.depth, material.blend) == ((1, 3, 1, 1), (0, 1, 0, 3))
    assert material.alpha_test == (7, 0, 0, 7, 0)


def test_texture_vertex_color_and_tint_multiply(tmp_path):
    source, image = textured()
    paint = add_node(source, "VertexColor", layer_name="Paint")
    multiply(source, image.outputs["Color"], paint.outputs["Color"], (0.5, 1, 1, 1))
    material, _ = converted(tmp_path, source, painted=True)
    expected = TEXEL[:3] * VERTEX[:3] * (HALF, 1, 1)
    assert np.allclose(shade(material), (*expected, 1))


def test_an_emission_shader_is_unlit_and_needs_no_normals(tmp_path):
    source = add_material("Lamp")
    emission = add_node(source, "Emission", ("Color", (0.5, 0, 1, 1)))
    feed(source, source.node_tree.nodes["Material Output"].inputs[0], emission.outputs[0])
    add_primitive("plane", "Plane", [source])
    model, _ = export(tmp_path)
    assert np.allclose(shade(model.materials[0]), (HALF, 0, 1, 1))
    assert not model.materials[0].channels[0, 0]
    assert "normal" not in model.primitives[0].formats


def test_a_glow_is_added(tmp_path):
    inputs = {"Base_Color": (1, 0, 0, 1), "Emission_Color": (0, 1, 0, 1), "Emission_Strength": 0.5}
    material, _ = converted(tmp_path, add_material("Ember", **inputs))
    assert np.allclose(shade(material), (1, HALF, 0, 1))


@pytest.mark.parametrize(("base", "glow"), [(0.2, 0.2), (0.05, 0.3), (0.6, 0.1), (0.02, 0.02)])
def test_a_glow_adds_to_a_base_color_as_light_does(tmp_path, base, glow):
    inputs = {"Base_Color": (base,) * 3 + (1,), "Emission_Color": (glow,) * 3 + (1,)}
    material, _ = converted(tmp_path, add_material("Ember", Emission_Strength=1, **inputs))
    assert shade(material)[0] == pytest.approx(1.055 * (base + glow) ** (1 / 2.4) - 0.055, abs=0.04)


def test_constant_alpha_blends_without_writing_depth(tmp_path):
    material, _ = converted(tmp_path, add_material("Glass", Alpha=0.4))
    assert (material.draw_pass, material.blend, material.depth[2]) == (2, (1, 4, 5, 3), 0)
    assert shade(material)[3] == pytest.approx(0.4)


@pytest.mark.parametrize(("alphas", "draw_pass"), [((255,), 0), ((0, 255), 1), ((0, 90, 255), 2)])
def test_the_textures_alpha_chooses_the_pass(tmp_path, alphas, draw_pass):
    rgba = noise(8, 8)
    rgba[..., 3] = np.resize(alphas, (8, 8))
    source, image = textured(rgba)
    feed(source, principled(source).inputs["Alpha"], image.outputs["Alpha"])
    material, _ = converted(tmp_path, source)
    assert material.draw_pass == draw_pass
    assert shade(material)[3] == (TEXEL[3] if draw_pass else 1)
    if draw_pass == 1:
        assert (material.alpha_test, material.depth) == ((6, 128, 0, 7, 0), (1, 3, 1, 0))


@pytest.mark.parametrize(("culls", "mode"), [(True, 2), (False, 0)])
def test_culling(tmp_path, culls, mode):
    source = add_material("Wall")
    source.use_backface_culling = culls
    assert converted(tmp_path, source)[0].cull == mode


def test_a_mapping_node_becomes_the_texture_matrix(tmp_path):
    source, image = textured()
    inputs = [("Location", (0.1, 0.2, 0)), ("Rotation", (0, 0, np.pi / 2)), ("Scale", (2, 3, 1))]
    mapping = add_node(source, "Mapping", (0, add_node(source, "TexCoord").outputs["UV"]), *inputs)
    feed(source, image.inputs["Vector"], mapping.outputs[0])
    (texgen,) = converted(tmp_path, source)[0].texgens
    u, v = 0.3, 0.9
    assert texgen["slot"] == 30
    assert np.allclose(texgen["matrix"][:2] @ (u, 1 - v, 1, 1), (0.1 - 3 * v, 1 - (0.2 + 2 * u)))


@pytest.mark.parametrize(
    ("size", "extension", "wrap", "resized"),
    [
        ((1, 1), "REPEAT", 1, False),
        ((13, 7), "REPEAT", 1, True),
        ((16, 4), "MIRROR", 2, False),
        ((2048, 1), "EXTEND", 0, True),
    ],
)
def test_any_image_size_exports_with_a_warning_if_it_changes(
    tmp_path, size, extension, wrap, resized
):
    source, image = textured(noise(*size[::-1]))
    image.extension = extension
    material, report = converted(tmp_path, source)
    assert material.maps[0].wrap == (wrap, wrap)
    assert (material.maps[0].size != size, bool(report.warnings)) == (resized, resized)


@pytest.mark.parametrize(("side", "most", "written"), [(96, 96, 64), (200, 100, 64), (48, 100, 64)])
def test_a_power_of_two_never_passes_the_largest_side(tmp_path, side, most, written):
    material, _ = converted(tmp_path, textured(noise(4, side))[0], max_texture_size=most)
    assert material.maps[0].size[0] == written


@pytest.mark.parametrize(("socket", "output"), [("Base Color", "Color"), ("Alpha", "Alpha")])
@pytest.mark.parametrize("operation", ["MULTIPLY", "SUBTRACT"])
def test_sums_of_vertex_colors_need_no_texture(tmp_path, socket, output, operation):
    source = add_material("Paint")
    paint = add_node(source, "VertexColor", layer_name="Paint").outputs[output]
    result = add_node(source, "Math", (0, 1.0), (1, paint), operation=operation)
    feed(source, principled(source).inputs[socket], result.outputs[0])
    material, report = converted(tmp_path, source, painted=True)
    part = slice(3) if output == "Color" else 3
    assert np.allclose(shade(material)[part], VERTEX[part])
    assert not report.warnings


def test_an_image_chooses_its_own_format(tmp_path):
    source, node = textured()
    assert converted(tmp_path, source, texture_format="rgb565")[0].maps[0].format == 4
    node.image["vmd_format"] = "rgba8"
    assert export(tmp_path, texture_format="rgb565")[0].textures[0].format == 6
    node.image["vmd_format"] = "jpeg"
    with pytest.raises(Error, match=r'"Skin".*"jpeg".*cmpr'):
        export(tmp_path)


def test_equal_images_are_stored_once(tmp_path):
    for name in "AB":
        add_primitive("plane", name, [add_textured_material(name, add_image(name, noise()))])
    model, _ = export(tmp_path)
    assert (len(model.materials), len(model.textures)) == (2, 1)


def test_a_textured_mesh_without_uvs_gets_some(tmp_path):
    layers = add_primitive("plane", "Plane", [textured()[0]]).data.uv_layers
    layers.remove(layers[0])
    assert "NO_UVS" in codes(export(tmp_path)[1])
