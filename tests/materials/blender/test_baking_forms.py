"""Each material takes the cheapest form that is right, and shares what it can."""

import bpy
import numpy as np
import pytest

import meshport
from tests.files import codes, contents, pixels
from tests.materials.blender.baked_materials import (
    cloudy,
    colored_by,
    export,
    hue_shifted,
    maps,
    tile,
)
from tests.readers.obj import read_mtl
from tests.scenes import add_cube, add_material, add_node, add_primitive, link, noise


def add_floor(material, side=12):
    """Quads that each show the whole of an image, as the tops of blocks do."""
    sizes = {"x_subdivisions": side, "y_subdivisions": side, "size": side}
    floor = add_primitive("grid", "Floor", [material], sizes)
    floor.data.uv_layers[0].uv.foreach_set("vector", [0, 0, 1, 0, 1, 1, 0, 1] * side**2)
    return floor


def tinted(name, tint):
    def build(material):
        inputs = (0, 1.0), (1, tile(material)), (2, tint(material))
        return add_node(material, "MixRGB", *inputs, blend_type="MULTIPLY").outputs[0]

    return colored_by(name, build)


def corner_uvs(node):
    return node.mesh.uvs[node.mesh.faces[..., 1]]


def test_a_plain_material_is_never_baked(tmp_path):
    add_cube(materials=[tinted("Plain", lambda _: (1, 0.5, 0, 1))])
    assert "baked" not in export(tmp_path)[1].stats


def test_a_neutral_node_gives_the_very_texels_of_its_image(tmp_path):
    add_floor(hue_shifted(hue=lambda _: 0.5))
    scene, report = export(tmp_path)
    assert maps(report) == [("plane", 16, 16)]
    assert (
        np.abs(pixels(scene["Floor"].material.textures["Albedo"]) - noise(16, 16) * 1.0).max() <= 1
    )
    assert scene["Floor"].material.values["Filter"] == "NEAREST"


def test_nodes_that_come_to_a_constant_give_no_texture(tmp_path):
    add_cube(
        materials=[colored_by("Grey", lambda m: add_node(m, "ValToRGB", (0, 0.25)).outputs[0])]
    )
    found = export(tmp_path)[0]["Cube"].material
    assert not found.textures
    assert np.allclose(found.values["AlbedoColor"], (0.25, 0.25, 0.25, 1), atol=1e-3)


def test_a_mesh_keeps_uvs_that_serve(tmp_path):
    cube = add_cube(materials=[add_material("Plain")])
    before = corner_uvs(export(tmp_path)[0]["Cube"])
    cube.data.materials[0] = cloudy()
    scene, report = export(tmp_path)
    assert maps(report) == [("mesh", 32, 32)]
    assert np.array_equal(corner_uvs(scene["Cube"]), before)


def test_only_the_faces_that_need_them_get_new_uvs(tmp_path):
    floor = add_floor(add_material("Plain"), 2)
    floor.data.materials.append(cloudy())
    floor.data.polygons.foreach_set("material_index", [0, 0, 1, 1])
    plain, baked = (corner_uvs(node) for node in export(tmp_path)[0].drawn)
    assert np.isin(plain, (0, 1)).all()
    assert not np.isin(baked, (0, 1)).any()


@pytest.mark.parametrize(
    ("coordinates", "bakes"), [(("TexCoord", "Object"), 1), (("NewGeometry", "Position"), 3)]
)
def test_copies_share_a_bake_unless_the_nodes_tell_them_apart(tmp_path, coordinates, bakes):
    cube = add_cube(materials=[cloudy(coordinates=coordinates)])
    link("Linked", cube.data, location=(3, 0, 0), scale=(2, 2, 2))
    link("Duplicate", cube.data.copy(), location=(6, 0, 0))
    scene, report = export(tmp_path)
    assert len(maps(report)) == bakes
    assert len({node.material.path for node in scene.drawn}) == bakes
    assert report.stats["meshes"] == 1


def test_object_colours_become_materials_without_a_bake(tmp_path):
    material = colored_by("Team", lambda m: add_node(m, "ObjectInfo").outputs["Color"])
    colors = {"A": (1, 0, 0, 1), "B": (0, 0, 1, 1), "C": (1, 0, 0, 1)}
    for name, color in colors.items():
        add_cube(name, materials=[material], color=color)
    scene, report = export(tmp_path)
    assert {name: tuple(scene[name].material.values["AlbedoColor"]) for name in colors} == colors
    assert (report.stats["materials"], maps(report)) == (2, [])


def test_biome_tints_on_blocks_become_a_small_texture_each(tmp_path):
    floor = add_floor(tinted("Grass", lambda m: add_node(m, "VertexColor").outputs[0]))
    layer = floor.data.color_attributes.new("Biome", "FLOAT_COLOR", "CORNER")
    floor.data.color_attributes.default_color_name = "Biome"
    layer.data.foreach_set("color", [1, 1, 1, 1] * 400 + [0, 1, 0, 1] * 176)
    report = meshport.export_obj(tmp_path / "a.obj")
    written = read_mtl(tmp_path / "a.mtl")
    assert (sorted(written), report.warnings) == (["Grass", "Grass_2"], [])
    found = sorted(pixels(tmp_path / each["map_Kd"]).tolist() for each in written.values())
    assert found == [(noise(16, 16) * (0, 1, 0, 1)).tolist(), noise(16, 16).tolist()]


def test_a_block_world_under_noise_keeps_its_tiles(tmp_path):
    def patchy(material):
        return add_node(material, "TexChecker", ("Scale", 2), ("Color2", (0, 1, 0, 1))).outputs[0]

    add_floor(tinted("Grass", patchy))
    scene, report = export(tmp_path, bake_size=None)
    assert codes(report) == ["BAKE_DETAIL"]
    assert [len(node.mesh.faces) for node in scene.drawn] == [144, 144]
    assert {pixels(node.material.textures["Albedo"]).shape for node in scene.drawn} == {(16, 16, 4)}


@pytest.mark.parametrize(("size", "side"), [(0.1, 256), (1.5, 512)])
def test_auto_follows_the_size_of_the_surface(tmp_path, size, side):
    add_primitive("plane", "Plane", [cloudy()], scale=(size,) * 3)
    assert maps(export(tmp_path, bake_size=None)[1]) == [("mesh", side, side)]


def test_a_map_in_bands_equals_one_in_a_piece(tmp_path, monkeypatch):
    material = cloudy()
    glow = add_node(material, "Math", (1, 9.0), operation="MULTIPLY")
    links, nodes = material.node_tree.links, material.node_tree.nodes
    links.new(nodes["Noise Texture"].outputs[0], glow.inputs[0])
    links.new(glow.outputs[0], nodes["Principled BSDF"].inputs["Emission Strength"])
    add_cube(materials=[material])
    found = []
    for texels in 1 << 20, 200:
        monkeypatch.setattr("meshport.blender.baking.baker._BATCH_TEXELS", texels)
        monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(tmp_path / f"cache{texels}"))
        textures = export(tmp_path / str(texels))[0]["Cube"].material.textures
        found.append(np.array([pixels(textures[role]) for role in ("Albedo", "Emission")], float))
    assert np.abs(found[0] - found[1]).mean() < 0.5


@pytest.mark.parametrize("kind", ["obj", "scene", "vmd"])
def test_baking_twice_gives_the_same_bytes(tmp_path, monkeypatch, kind):
    add_primitive("monkey", "Monkey", [cloudy()], {"calc_uvs": False})
    add_cube(materials=[hue_shifted()])
    for run in "ab":
        monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(tmp_path / f"cache_{run}"))
        report = getattr(meshport, f"export_{kind}")(tmp_path / run / f"m.{kind}", bake_size=64)
        assert report.stats["maps_baked"] == 2
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def move_a_vertex():
    bpy.data.meshes["Cube"].vertices[0].co.x -= 0.1


def change_a_node():
    bpy.data.materials["Cloudy"].node_tree.nodes["Noise Texture"].inputs["Scale"].default_value = 2


def paint_the_image():
    bpy.data.images["Shifted"].pixels[0] = 0.123


def add_another_object():
    add_cube("A", materials=[tinted("A", lambda _: (1, 1, 1, 1))])
    bpy.data.objects["Cube"].location.x = 5


@pytest.mark.parametrize(
    ("change", "baked"),
    [(move_a_vertex, 1), (change_a_node, 1), (paint_the_image, 1), (add_another_object, 0)],
)
def test_only_what_a_change_touches_is_baked_again(tmp_path, monkeypatch, change, baked):
    monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(tmp_path / "cache"))
    add_cube(materials=[cloudy()])
    add_cube("Block", materials=[hue_shifted()])
    assert [export(tmp_path / "out")[1].stats["maps_baked"] for _ in range(2)] == [2, 0]
    change()
    assert export(tmp_path / "out")[1].stats["maps_baked"] == baked
