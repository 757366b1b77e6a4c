"""The MTL file and its textures."""

import shutil

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests.files import codes, contents, pixels
from tests.readers.obj import read_mtl
from tests.scenes import (
    add_cube,
    add_image,
    add_material,
    add_node,
    add_textured_material,
    feed,
    noise,
    principled,
    reset,
    scene_state,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out" / "a.obj"


@pytest.fixture
def image_file(tmp_path):
    Image.fromarray(noise()).save(tmp_path / "red brick.png")
    return tmp_path / "red brick.png"


def exported(path, material, **options):
    add_cube(materials=[material])
    report = meshport.export_obj(path, **options)
    return read_mtl(path.with_suffix(".mtl"))[material.name], report


def image_node(material):
    return material.node_tree.nodes["Image Texture"]


def linear(rgba):
    values = rgba[..., :3] / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("pbr", [False, True])
def test_values_equal_blenders_own(path, pbr):
    material = add_material(
        "Paint",
        Base_Color=(0.1, 0.2, 0.3, 1),
        Metallic=0.25,
        Roughness=0.3,
        IOR=1.3,
        Alpha=0.75,
        Emission_Color=(1, 0.5, 0, 1),
        Emission_Strength=2,
        Coat_Weight=0.4,
        Sheen_Weight=0.6,
        Transmission_Weight=0.2,
    )
    ours, _ = exported(path, material, pbr_extensions=pbr)
    bpy.ops.wm.obj_export(filepath=str(path), export_pbr_extensions=pbr)
    theirs = read_mtl(path.with_suffix(".mtl"))["Paint"]
    assert ours.keys() == theirs.keys()
    for key in theirs:
        assert np.allclose(
            *(np.array(mtl[key].split(), float) for mtl in (ours, theirs)), atol=1e-3
        ), key


def test_blenders_importer_finds_every_map_after_the_folder_is_sent_elsewhere(path, tmp_path):
    material = add_material("Maps", Emission_Strength=1)
    inputs = principled(material).inputs
    sockets = [
        "Base Color",
        "Specular IOR Level",
        "Roughness",
        "Metallic",
        "Emission Color",
        "Alpha",
        "Normal",
    ]
    for seed, socket in enumerate(sockets):
        image = add_image(
            f"map {seed}", noise(seed=seed, opaque=False), is_data="Color" not in socket
        )
        output = add_node(material, "TexImage", image=image).outputs[socket == "Alpha"]
        if socket == "Normal":
            output = add_node(material, "NormalMap", ("Color", output), ("Strength", 0.5)).outputs[
                0
            ]
        feed(material, inputs[socket], output)
    assert exported(path, material)[1].warnings == []

    moved = shutil.move(path.parent, tmp_path / "elsewhere")
    reset()
    bpy.ops.wm.obj_import(filepath=str(moved / path.name))
    inputs = principled(bpy.data.materials["Maps"]).inputs
    for seed, socket in enumerate(sockets):
        node = inputs[socket].links[0].from_node
        if socket == "Normal":
            assert node.inputs["Strength"].default_value == 0.5
            node = node.inputs["Color"].links[0].from_node
        assert np.array_equal(
            pixels(bpy.path.abspath(node.image.filepath)), noise(seed=seed, opaque=False)
        )


@pytest.mark.parametrize(
    "state", ["file", "packed", "painted", "generated", "generated and packed"]
)
def test_every_kind_of_image_lands_in_the_folder(path, image_file, state):
    expected = noise()
    image = (
        add_image("red brick", expected)
        if "generated" in state
        else bpy.data.images.load(str(image_file))
    )
    if "packed" in state:
        image.pack()
        image_file.unlink()
    if state == "painted":
        image.pixels[:4] = (1, 1, 1, 1)
        expected[-1, 0] = 255
    material = add_textured_material("Brick", image)
    add_cube(materials=[material])
    before = scene_state()
    meshport.export_obj(path)
    assert read_mtl(path.with_suffix(".mtl"))["Brick"]["map_Kd"] == "a_textures/red_brick.png"
    assert np.array_equal(pixels(path.parent / "a_textures/red_brick.png"), expected)
    assert scene_state() == before


@pytest.mark.parametrize(("is_see_through", "red"), [(True, 128), (False, 92)])
def test_a_float_image_is_srgb_and_darkened_by_an_alpha_that_is_unused(path, is_see_through, red):
    image = bpy.data.images.new("Glow", 1, 1, alpha=True, float_buffer=True)
    image.pixels = (0.10702, 0, 0.5, 0.5)  # linear, and premultiplied
    material = add_textured_material("Glow", image)
    if is_see_through:
        feed(material, principled(material).inputs["Alpha"], image_node(material).outputs["Alpha"])
    lines, _ = exported(path, material)
    assert np.allclose(pixels(path.parent / lines["map_Kd"])[..., 0], red, atol=1)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("relative", "../red brick.png"),
        ("strip", "red brick.png"),
        ("absolute", "{}"),
        ("auto", "{}"),
        ("match", "{}"),
    ],
)
def test_path_modes(path, image_file, mode, expected):
    material = add_textured_material("Brick", bpy.data.images.load(str(image_file)))
    assert exported(path, material, path_mode=mode)[0]["map_Kd"] == expected.format(image_file)
    assert sorted(contents(path.parent)) == ["a.mtl", "a.obj"]


def test_a_source_image_in_the_texture_folder_is_never_overwritten(path):
    source = path.parent / "a_textures" / "stone.png"
    source.parent.mkdir(parents=True)
    Image.fromarray(noise(seed=1)).save(source)
    add_cube(materials=[add_textured_material("A", add_image("stone", noise(seed=2)))])
    add_cube(materials=[add_textured_material("B", bpy.data.images.load(str(source)))])
    meshport.export_obj(path)
    mtl = read_mtl(path.with_suffix(".mtl"))
    assert mtl["B"]["map_Kd"] == "a_textures/stone.png"
    assert np.array_equal(pixels(source), noise(seed=1))
    assert np.array_equal(pixels(path.parent / mtl["A"]["map_Kd"]), noise(seed=2))


def test_a_missing_image_is_a_warning_that_names_the_object(path, image_file):
    material = add_textured_material("Brick", bpy.data.images.load(str(image_file)))
    image_file.unlink()
    lines, report = exported(path, material)
    assert "map_Kd" not in lines
    assert codes(report) == ["MISSING_IMAGE"]
    assert '"Cube", material "Brick"' in report.warnings[0].message


def test_one_channel_of_a_packed_map_gets_a_texture_of_its_own(path):
    material = add_material("Metal")
    texture = add_node(material, "TexImage", image=add_image("orm", noise(), is_data=True))
    split = add_node(material, "SeparateColor", (0, texture.outputs[0]))
    feed(material, principled(material).inputs["Roughness"], split.outputs["Green"])
    lines, _ = exported(path, material)
    assert (pixels(path.parent / lines["map_Ns"])[..., :3] == noise()[..., 1:2]).all()


def test_a_mapping_node_becomes_map_options(path):
    material = add_textured_material("Tiled", add_image("tile", noise()))
    uv = add_node(material, "TexCoord").outputs["UV"]
    mapping = add_node(
        material, "Mapping", (0, uv), ("Location", (0.5, 0, 0)), ("Scale", (2, 3, 1))
    )
    feed(material, material.node_tree.nodes["Image Texture"].inputs[0], mapping.outputs[0])
    assert exported(path, material)[0]["map_Kd"] == "-o 0.5 0 0 -s 2 3 1 a_textures/tile.png"


def test_a_tint_goes_into_the_texture_and_pixel_art_keeps_its_alpha(path):
    rgba = noise(opaque=False)
    material = add_textured_material("Leaves", add_image("leaves", rgba), "Alpha", "Alpha")
    image_node(material).interpolation = "Closest"
    inputs = (0, 1.0), (1, image_node(material).outputs[0]), (2, (0.2, 0.6, 0.1, 1))
    tint = add_node(material, "MixRGB", *inputs, blend_type="MULTIPLY")
    feed(material, principled(material).inputs["Base Color"], tint.outputs[0])
    lines, _ = exported(path, material)
    written = pixels(path.parent / lines["map_Kd"])
    assert np.allclose(linear(written), linear(rgba) * (0.2, 0.6, 0.1), atol=0.005)
    assert np.array_equal(written[..., 3], rgba[..., 3])
    assert (lines["Kd"], lines["map_d"]) == ("1 1 1", "a_textures/leaves.png")


@pytest.mark.parametrize("is_soft", [False, True])
def test_a_cutoff_needs_a_texture_only_where_it_changes_the_alpha(path, tmp_path, is_soft):
    rgba = noise(opaque=False)
    hard = 255 * (rgba[..., 3] > 127)
    rgba[..., 3] = rgba[..., 3] if is_soft else hard
    Image.fromarray(rgba).save(tmp_path / "leaf.png")
    material = add_textured_material("Leaf", bpy.data.images.load(str(tmp_path / "leaf.png")))
    rounded = add_node(material, "Math", (0, image_node(material).outputs[1]), operation="ROUND")
    feed(material, principled(material).inputs["Alpha"], rounded.outputs[0])
    lines, _ = exported(path, material, path_mode="relative")
    assert lines["map_Kd"] == "../leaf.png"
    assert lines["map_d"] == ("a_textures/leaf_alpha.png" if is_soft else "../leaf.png")
    assert np.array_equal(pixels(path.parent / lines["map_d"])[..., 3], hard)


@pytest.mark.parametrize("strength", [0, 0.25, 6])
@pytest.mark.parametrize("is_hdr", [False, True])
def test_blenders_importer_finds_as_much_light(path, strength, is_hdr):
    image = bpy.data.images.new("Glow", 1, 1, float_buffer=is_hdr)
    image.pixels = (8, 2, 0, 1) if is_hdr else (1, 137 / 255, 0, 1)
    material = add_textured_material("Lamp", image, "Emission Color")
    principled(material).inputs["Emission Strength"].default_value = strength
    lines, _ = exported(path, material)
    reset()
    bpy.ops.wm.obj_import(filepath=str(path))
    inputs = principled(bpy.data.materials["Lamp"]).inputs
    color = np.array(inputs["Emission Color"].default_value[:3])
    for link in inputs["Emission Color"].links:
        color = linear(pixels(bpy.path.abspath(link.from_node.image.filepath)))[0, 0]
    expected = np.multiply((8, 2, 0) if is_hdr else (1, 0.25, 0), strength)
    found = inputs["Emission Strength"].default_value
    if bpy.app.version < (4, 5):  # the importer of 4.2 takes no strength from Ke beside a map
        found = max(map(float, lines["Ke"].split()))
    assert np.allclose(color * found, expected, rtol=0.03)


def test_frames_share_a_baked_map_only_if_it_is_equal(path):
    material = add_material("Cloud")
    uv = add_node(material, "TexCoord").outputs["UV"]
    cloud = add_node(material, "TexNoise", (0, uv))
    feed(material, principled(material).inputs["Base Color"], cloud.outputs["Color"])
    for frame, scale in ((1, 3), (2, 9), (3, 3)):
        cloud.inputs["Scale"].default_value = scale
        cloud.inputs["Scale"].keyframe_insert("default_value", frame=frame)
    add_cube(materials=[material])
    options = {"animation": True, "start_frame": 1, "end_frame": 3, "bake_size": 16}
    meshport.export_obj(path, **options)
    one, two, three = (
        read_mtl(mtl)["Cloud"]["map_Kd"] for mtl in sorted(path.parent.glob("*.mtl"))
    )
    assert one == three
    assert not np.array_equal(pixels(path.parent / one), pixels(path.parent / two))
    before = contents(path.parent)
    meshport.export_obj(path, **options)
    assert contents(path.parent) == before
