"""The .mat files and their textures, which Pillow decodes."""

import struct
import zlib

import bpy
import numpy as np
import pytest
from PIL import Image

from tests.files import codes, pixels
from tests.scene.blender.scene_files import export, in_all_axes, in_both_dialects, warned
from tests.scenes import (
    add_cube,
    add_image,
    add_material,
    add_node,
    add_textured_material,
    feed,
    noise,
    principled,
)

in_both_modes = pytest.mark.parametrize("textures", ["dds", "copy"])
BC7_LINEAR, BC7_SRGB = 98, 99


def exported(folder, material, **options):
    if "Cube" not in bpy.data.objects:
        add_cube(materials=[material])
    scene, report = export(folder, **options)
    return scene["Cube"].material, report


def tiles(seed=0, opaque=True):
    """One colour to a block, which BC7 holds all but exactly."""
    return noise(2, 3, seed, opaque).repeat(4, axis=0).repeat(4, axis=1)


def data_image(name, rgba):
    return add_image(name, rgba, is_data=True)


def assert_holds(path, expected, channels=slice(None)):
    assert np.abs(pixels(path)[..., channels].astype(float) - expected).max() <= 2


def dds_format_and_levels(path):
    header = struct.unpack_from("<37I", path.read_bytes())
    return header[32], header[7]


@in_both_dialects
def test_constants(tmp_path, dialect):
    material = add_material("Paint", Base_Color=(0.1, 0.2, 0.3, 1), Metallic=0.25, Roughness=0.75)
    for name, value in {"Alpha": 0.5, "Emission Color": (1, 0.5, 0, 1)}.items():
        principled(material).inputs[name].default_value = value
    principled(material).inputs["Emission Strength"].default_value = 3
    material.use_backface_culling = True
    (_, textures, values), report = exported(tmp_path, material, dialect=dialect)
    assert not textures
    assert not report.warnings
    assert tuple(values["AlbedoColor"]) == (0.1, 0.2, 0.3, 0.5)
    assert tuple(values["EmissionColor"][:3] * values["EmissionIntensity"]) == (3, 1.5, 0)
    keys = ("MetallicValue", "RoughnessValue", "BlendMode", "DoubleSided")
    assert [values[key] for key in keys] == [0.25, 0.75, "BLEND", False]


def test_constants_can_be_textures(tmp_path):
    material = add_material("Paint", Base_Color=(0.2159, 1, 0, 1), Metallic=0.2, Roughness=0.6)
    (_, textures, values), _ = exported(tmp_path, material, constant_textures=True)
    colors = {"Albedo": (128, 255, 0), "Metallic": 51, "Roughness": 153, "Normal": (128, 128, 255)}
    for name, color in colors.items():
        assert_holds(textures[name], color, slice(3))
    assert (*values["AlbedoColor"], values["MetallicValue"], values["RoughnessValue"]) == (1,) * 6


@in_both_modes
@in_both_dialects
def test_an_image_arrives_upright_and_darkened_by_an_unused_alpha(tmp_path, textures, dialect):
    rgba = tiles(opaque=False) | 128
    material = add_textured_material("Wall", add_image("Wall", rgba))
    found, _ = exported(tmp_path, material, textures=textures, dialect=dialect)
    assert_holds(found.textures["Albedo"], rgba[..., :3] * (rgba[..., 3:] / 255), slice(3))
    assert (pixels(found.textures["Albedo"])[..., 3] == 255).all()
    assert (*found.values["AlbedoColor"], found.values["BlendMode"]) == (1, 1, 1, 1, "OPAQUE")


@pytest.mark.parametrize(("mipmaps", "levels"), [(True, 4), (False, 1)])
def test_colour_is_srgb_and_data_is_linear(tmp_path, mipmaps, levels):
    material = add_textured_material("Wall", add_image("Wall", tiles()))
    rough = add_node(material, "TexImage", image=data_image("Rough", tiles(1)))
    feed(material, principled(material).inputs["Roughness"], rough.outputs[0])
    (_, textures, _), _ = exported(tmp_path, material, mipmaps=mipmaps)
    assert dds_format_and_levels(textures["Albedo"]) == (BC7_SRGB, levels)
    assert dds_format_and_levels(textures["Roughness"]) == (BC7_LINEAR, levels)
    assert_holds(
        textures["Roughness"], tiles(1)[..., :3] @ [[0.2126], [0.7152], [0.0722]], slice(3)
    )


@in_both_modes
def test_a_packed_orm_map_is_split_and_its_factor_folded_in(tmp_path, textures):
    material = add_material("Metal")
    image = add_node(material, "TexImage", image=data_image("ORM", tiles()))
    _, green, blue = add_node(material, "SeparateColor", (0, image.outputs[0])).outputs
    half = add_node(material, "Math", (0, green), (1, 0.5), operation="MULTIPLY")
    feed(material, principled(material).inputs["Roughness"], half.outputs[0])
    feed(material, principled(material).inputs["Metallic"], blue)
    found, _ = exported(tmp_path, material, textures=textures)
    assert_holds(found.textures["Roughness"], tiles()[..., 1:2] / 2, slice(3))
    assert_holds(found.textures["Metallic"], tiles()[..., 2:3], slice(3))
    assert found.values["RoughnessValue"] == found.values["MetallicValue"] == 1


@in_both_modes
def test_a_separate_cut_out_goes_into_the_albedos_alpha(tmp_path, textures):
    material = add_textured_material("Leaf", add_image("Leaf", tiles()))
    mask = add_node(material, "TexImage", image=data_image("Mask", tiles(1, opaque=False)))
    cut = add_node(material, "Math", (0, mask.outputs[1]), (1, 0.25), operation="GREATER_THAN")
    feed(material, principled(material).inputs["Alpha"], cut.outputs[0])
    found, _ = exported(tmp_path, material, textures=textures)
    assert found.values["BlendMode"] == "MASK"
    drawn = pixels(found.textures["Albedo"])[..., 3] / 255 >= found.values["AlphaCutoff"]
    assert (drawn == (tiles(1, opaque=False)[..., 3] / 255 > 0.25)).all()


@in_all_axes
@in_both_modes
def test_the_normal_map_and_the_tangents_together_lean_as_in_blender(tmp_path, axes, textures):
    material = add_material("Bumpy")
    lean = np.array([0.48, 0.6, 0.64])
    rgba = np.full((4, 4, 4), [*np.round(127.5 * (lean + 1)), 255])
    image = add_node(material, "TexImage", image=data_image("Normal", rgba))
    normal = add_node(material, "NormalMap", ("Color", image.outputs[0]))
    feed(material, principled(material).inputs["Normal"], normal.outputs[0])
    bpy.ops.mesh.primitive_plane_add()  # u runs along X and v along Y
    bpy.context.object.data.materials.append(material)
    scene, _ = export(tmp_path, axes=axes, textures=textures)
    node = scene["Plane"]
    (normal,), ((*tangent, sign),) = node.mesh.normals, node.mesh.tangents
    texel = pixels(node.material.textures["Normal"])[0, 0, :3] / 127.5 - 1
    leaning = texel @ [tangent, sign * np.cross(normal, tangent), normal]
    assert np.allclose(scene.to_blender(leaning), lean, atol=0.02)
    assert sign == 1 or (axes, textures) == ("y-up-left", "copy")


def test_a_shader_in_a_group_is_followed_and_a_loose_image_is_not(tmp_path):
    group = bpy.data.node_groups.new("Look", "ShaderNodeTree")
    group.interface.new_socket("Tint", in_out="INPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketShader")
    reroute = add_node(group, "NodeReroute", (0, add_node(group, "NodeGroupInput").outputs[0]))
    shader = add_node(group, "BsdfPrincipled", ("Base Color", reroute.outputs[0]), ("Metallic", 1))
    add_node(group, "NodeGroupOutput", (0, shader.outputs[0]))
    material = add_textured_material("Grouped", add_image("Loose", tiles(1)))
    image = add_node(material, "TexImage", image=add_image("Used", tiles()))
    user = add_node(material, "Group", (0, image.outputs[0]), node_tree=group)
    feed(material, material.node_tree.get_output_node("ALL").inputs[0], user.outputs[0])
    found, _ = exported(tmp_path, material)
    assert_holds(found.textures["Albedo"], tiles())
    assert found.values["MetallicValue"] == 1
    assert len(list(tmp_path.rglob("*.dds"))) == 1


def test_a_mapping_node_is_baked_into_the_uvs(tmp_path):
    material = add_textured_material("Tiled", add_image("Tile", tiles()))
    add_cube(materials=[material])
    before = export(tmp_path)[0]["Cube"].mesh
    image = material.node_tree.nodes["Image Texture"]
    image.interpolation, image.extension = "Closest", "EXTEND"
    uv = add_node(material, "TexCoord").outputs["UV"]
    mapping = add_node(material, "Mapping", (0, uv), (1, (0.5, 0, 0)), (3, (2, 3, 1)))
    feed(material, image.inputs[0], mapping.outputs[0])
    node = export(tmp_path)[0]["Cube"]
    expected = before.uvs[before.faces[..., 1]] * (2, 3) + (0.5, 0)
    assert np.allclose(node.mesh.uvs[node.mesh.faces[..., 1]], expected)
    assert (node.material.values["Filter"], node.material.values["Wrap"]) == ("NEAREST", "CLAMP")


def test_a_16_bit_png_keeps_its_colour_under_alpha(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rgba = tiles(opaque=False) | np.uint8([0, 0, 0, 64])
    rows = b"".join(b"\0" + (row.astype(int) * 257).astype(">u2").tobytes() for row in rgba)
    bodies = b"IHDR" + struct.pack(">II5B", 12, 8, 16, 6, 0, 0, 0), b"IDAT" + zlib.compress(rows)
    path = tmp_path / "deep.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (*bodies, b"IEND"))))
    material = add_textured_material("Deep", bpy.data.images.load(str(path)))
    alpha = material.node_tree.nodes["Image Texture"].outputs["Alpha"]
    feed(material, principled(material).inputs["Alpha"], alpha)
    found, _ = exported(tmp_path, material)
    assert_holds(found.textures["Albedo"], rgba)
    assert found.values["BlendMode"] == "BLEND"


def test_an_image_of_30_by_18_is_resampled_and_not_padded(tmp_path):
    rgba = np.full((18, 30, 4), 255)
    rgba[:, 15:, 0] = rgba[9:, :, 1] = 0
    found, report = exported(tmp_path, add_textured_material("Odd", add_image("Odd", rgba)))
    decoded = pixels(found.textures["Albedo"])
    assert decoded.shape == (20, 32, 4)
    assert ((decoded[..., 0] > 160) == (np.arange(32) < 16)).all()
    assert ((decoded[..., 1].T > 160) == (np.arange(20) < 10)).all()
    assert warned(report, "Odd", "32")


@in_both_modes
def test_a_missing_image_is_a_warning_that_names_the_object(tmp_path, textures):
    Image.fromarray(tiles()).save(tmp_path / "gone.png")
    material = add_textured_material("Wall", bpy.data.images.load(str(tmp_path / "gone.png")))
    (tmp_path / "gone.png").unlink()
    found, report = exported(tmp_path, material, textures=textures)
    assert (found.textures, codes(report)) == ({}, ["MISSING_IMAGE"])
    assert warned(report, "gone.png", "Cube")


def test_a_damaged_image_is_a_warning(tmp_path):
    Image.fromarray(tiles()).save(tmp_path / "torn.png")
    material = add_textured_material("Wall", bpy.data.images.load(str(tmp_path / "torn.png")))
    (tmp_path / "torn.png").write_bytes(b"no image")
    found, report = exported(tmp_path, material)
    assert not found.textures
    assert warned(report, "torn.png", "Cube")


def test_without_baking_a_procedural_texture_is_a_warning_that_names_the_object(tmp_path):
    material = add_material("Cloudy", Roughness=0.25)
    feed(
        material,
        principled(material).inputs["Roughness"],
        add_node(material, "TexNoise").outputs[0],
    )
    found, report = exported(tmp_path, material, bake=False)
    assert not found.textures
    assert warned(report, "Cloudy", "Cube")


@pytest.mark.parametrize("packed", [False, True])
def test_copy_keeps_the_originals_bytes(tmp_path, packed):
    Image.fromarray(tiles()[..., :3]).save(tmp_path / "photo.jpg")
    original = (tmp_path / "photo.jpg").read_bytes()
    image = bpy.data.images.load(str(tmp_path / "photo.jpg"))
    if packed:
        image.pack()
        (tmp_path / "photo.jpg").unlink()
    found, _ = exported(tmp_path, add_textured_material("Wall", image), textures="copy")
    assert found.textures["Albedo"].read_bytes() == original


def test_equal_images_share_a_texture(tmp_path):
    for name, seed in (("A", 0), ("B", 0), ("C", 1)):
        add_cube(name, materials=[add_textured_material(name, add_image(name, tiles(seed)))])
    scene, _ = export(tmp_path)
    a, b, c = (scene[name].material.textures["Albedo"] for name in "ABC")
    assert a == b != c
