"""remove_hidden_faces and merge_faces."""

import itertools
import math
import re

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests.mcobj.blender.six_sides import assert_same_look, differences
from tests.readers.obj import read_obj
from tests.scenes import add_image, add_material, add_node, feed, link, noise, principled

BOTH = {"remove_hidden_faces": True, "merge_faces": True}
CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TOP = SIDES[5:]
TILE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.obj"


def textured(name, rgba, extension="REPEAT"):
    material, image = add_material(name), add_image(name, rgba)
    node = add_node(material, "TexImage", image=image, interpolation="Closest", extension=extension)
    feed(material, principled(material).inputs["Base Color"], node.outputs["Color"])
    feed(material, principled(material).inputs["Alpha"], node.outputs["Alpha"])
    return material


def with_holes(seed=1):
    rgba = noise(seed=seed)
    rgba[1:3, 2:, 3] = 0  # in the right half
    return rgba


def add_blocks(places, material=None, size=(1, 1, 1), sides=SIDES, uvs=TILE, **properties):
    points = (np.array(list(places))[:, None] + CORNERS * size).reshape(-1, 3)
    faces = [[first + i for i in side] for first in range(0, len(points), 8) for side in sides]
    mesh = bpy.data.meshes.new("Blocks")
    mesh.from_pydata(points.tolist(), [], faces)
    mesh.uv_layers.new().uv.foreach_set("vector", np.resize(uvs, 8 * len(faces)).astype("f"))
    mesh.materials.append(material)
    return link("Blocks", mesh, **properties)


def box(x, y, z):
    return list(itertools.product(range(x), range(y), range(z)))


def counts(path, **options):
    """Returns the faces in the file, and how many the report calls hidden and merged."""
    stats = meshport.export_obj(path, **options).stats
    assert stats["faces"] == len(read_obj(path).faces)
    return stats["faces"], stats.get("faces_hidden"), stats.get("faces_merged")


def assert_looks_the_same(path, plain=(), **options):
    meshport.export_obj(path.with_stem("plain"), **dict(plain))
    stats = meshport.export_obj(path, **dict(plain), **options).stats
    assert_same_look(path.with_stem("plain"), path)
    return stats


def test_a_floor_becomes_one_face_on_which_the_texture_repeats(path):
    add_blocks(box(32, 32, 1), textured("stone", noise()), sides=TOP)
    assert counts(path) == (1024, None, None)
    assert counts(path, merge_faces=True) == (1, None, 1024)
    (face,) = read_obj(path).faces
    assert np.ptp(face.uvs, axis=0).tolist() == [32, 32]
    assert np.ptp(face.positions, axis=0).tolist() == [32, 0, 32]
    assert np.cross(*np.diff(face.positions[:3], axis=0))[1] > 0
    assert counts(path, merge_faces=True, triangulate=True) == (2, None, 1024)


def test_blenders_own_grid_becomes_one_face(path):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=32, y_subdivisions=32, size=32)
    assert counts(path, merge_faces=True) == (1, None, 1024)


@pytest.mark.parametrize("start", [(0, 0, 0), (0.5, 0.5, 0.5), (-7.5, 0.5, 0)])
def test_instances_hide_and_merge_with_each_other(path, start):
    mesh = add_blocks([(0, 0, 0)], textured("stone", noise()), location=start).data
    for place in box(3, 3, 3)[1:]:
        link("Copy", mesh, location=np.add(start, place))
    assert counts(path, remove_hidden_faces=True) == (54, 108, None)
    assert counts(path, **BOTH) == (6, 108, 54)


def test_triangulated_blocks(path):
    add_blocks(box(3, 3, 3), textured("stone", noise())).modifiers.new("", "TRIANGULATE")
    stats = assert_looks_the_same(path, **BOTH)
    assert (stats["faces"], stats["faces_hidden"], stats["rectangles"]) == (6, 216, 6)


@pytest.mark.parametrize("materials", [True, False])
@pytest.mark.parametrize(
    ("kind", "hidden"),
    [("stone", 2), ("leaves", 0), ("water", 0), ("opaque part", 2), ("slab", 1), ("inset", 0)],
)
def test_a_block_hides_only_what_it_covers(path, kind, hidden, materials):
    add_blocks([(-1, 0, 0)], textured("stone", noise()))
    neighbour = {
        "stone": {},
        "leaves": {"material": textured("leaves", with_holes())},
        "water": {"material": add_material("water", Alpha=0.6)},
        "opaque part": {"material": textured("part", with_holes()), "uvs": TILE * (0.5, 1)},
        "slab": {"size": (1, 1, 0.5)},
        "inset": {"size": (0.5, 1, 1), "location": (1 / 16, 0, 0)},
    }[kind]
    add_blocks([(0, 0, 0)], **neighbour)
    assert counts(path, remove_hidden_faces=True, materials=materials)[1] == hidden


def test_a_sealed_room_and_a_sheet_with_two_sides_stay(path):
    add_blocks(place for place in box(3, 3, 3) if place != (1, 1, 1))
    add_blocks([(5, 0, 0)], sides=[SIDES[5], SIDES[5][::-1]])
    assert counts(path, remove_hidden_faces=True)[0] == 54 + 6 + 2


def test_the_wall_between_two_hollow_chunks_goes(path):
    add_blocks(box(4, 4, 4))
    meshport.export_obj(path.with_stem("chunk"), remove_hidden_faces=True)
    meshport.import_obj(path.with_stem("chunk"))
    bpy.data.objects.remove(bpy.data.objects["Blocks"])
    (chunk,) = (obj for obj in bpy.data.objects if obj.type == "MESH")
    bpy.context.view_layer.update()
    link("Next", chunk.data, matrix_world=chunk.matrix_world).location.x += 4
    assert counts(path, remove_hidden_faces=True) == (2 * 96 - 32, 32, None)


def test_a_crop_keeps_the_faces_that_it_lays_bare(path):
    add_blocks(box(4, 4, 4))
    assert counts(path, bounds_min=(0, 0, -2), bounds_max=(1, 1, -1), **BOTH) == (6, 24, 24)
    assert np.ptp(read_obj(path).positions, axis=0).tolist() == [2, 2, 2]


@pytest.mark.parametrize("kind", ["atlas tile", "clamped", "turned", "layered"])
def test_faces_that_cannot_repeat_are_not_merged(path, kind):
    material = textured("stone", noise(), "EXTEND" if kind == "clamped" else "REPEAT")
    uvs = {"atlas tile": TILE / 4, "turned": [TILE, np.roll(TILE, 1, axis=0)]}.get(kind, TILE)
    add_blocks(box(4, 1, 1), material, sides=TOP, uvs=uvs)
    if kind == "layered":
        add_blocks(box(4, 1, 1), textured("overlay", with_holes()), sides=TOP)
    assert counts(path, merge_faces=True)[2] == 0


def test_tiles_that_adjoin_in_an_atlas_stay_apart(path):
    uvs = [TILE / 2, (TILE - (0, 1)) / 2]
    add_blocks([(0, 0, 0), (0, -1, 0)], textured("atlas", noise()), sides=[(1, 5, 7, 3)], uvs=uvs)
    assert counts(path, merge_faces=True)[2] == 2
    assert counts(path, merge_faces=True, texture_type="ATLAS")[2] == 0


def test_colours_and_normals_part_the_rectangles(path):
    mesh = add_blocks(box(6, 1, 1), sides=TOP).data
    colors = np.repeat([(1, 0, 0, 1), (0, 1, 0, 1), (0, 1, 0, 1)], 8, axis=0)
    mesh.color_attributes.new("Tint", "FLOAT_COLOR", "CORNER").data.foreach_set(
        "color", colors.astype("f").ravel()
    )
    mesh.shade_smooth()
    mesh.normals_split_custom_set([(0, 0, 1)] * 16 + [(0.6, 0, 0.8)] * 8)
    assert counts(path, merge_faces=True, colors=True) == (3, None, 6)
    obj = read_obj(path)
    tints = [obj.numbers("v")[int(words[0].split("/")[0]) - 1, 3:] for words in obj.rows["f"]]
    assert np.round(tints, 2).tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert [round(face.normals[:, 0].mean(), 2) for face in obj.faces] == [0, 0, 0.6]


def test_meshes_off_the_grid_pass_through_unchanged(path):
    bpy.ops.mesh.primitive_monkey_add()
    add_blocks(box(3, 3, 3), rotation_euler=(0.3, 0, 0))
    add_blocks(box(3, 3, 3), scale=(0.37, 0.37, 0.37))
    meshport.export_obj(path)
    plain = path.read_bytes()
    assert counts(path, **BOTH)[1:] == (0, 0)
    assert path.read_bytes() == plain


def test_loose_edges_survive(path):
    mesh = add_blocks(box(2, 1, 1)).data
    mesh.edges.add(1)
    mesh.edges[-1].vertices = 0, 15
    assert counts(path, **BOTH)[0] == 6
    obj = read_obj(path)
    (line,) = obj.rows["l"]
    assert obj.positions[np.array(line, int) - 1].tolist() == [[0, 0, 0], [2, 1, -1]]


@pytest.mark.parametrize(
    "options",
    [
        {"merge_faces": True, "textures": "atlas"},
        {"merge_faces": True, "apply_transform": False},
        {"remove_hidden_faces": True, "apply_transform": False},
    ],
)
def test_options_that_cannot_be_combined(path, options):
    with pytest.raises(meshport.Error, match=".*".join(options)) as caught:
        meshport.export_obj(path, **options)
    assert caught.value.code == "BAD_OPTION"


@pytest.mark.parametrize("option", ["remove_hidden_faces", "merge_faces", "both"])
def test_a_mixed_world_looks_the_same(path, option):
    stone = textured("stone", noise())
    add_blocks(box(6, 5, 2), stone)
    add_blocks(box(3, 2, 2), stone, location=(0, 0, 2), scale=(-1, 1, 1))
    add_blocks(box(3, 2, 2), stone, location=(6, 5, 0), rotation_euler=(0, 0, math.pi / 2))
    add_blocks(box(3, 1, 1), textured("slab", noise(seed=2)), (1, 1, 0.5), location=(0, 0, 2))
    add_blocks(box(2, 2, 1), textured("leaves", with_holes()), location=(4, 3, 2))
    water = add_material("water", Alpha=0.6, Base_Color=(0, 0.2, 1, 1))
    add_blocks(box(3, 3, 1), water, (1, 1, 0.875), TOP, location=(0, 2, 2))
    stats = assert_looks_the_same(path, **(BOTH if option == "both" else {option: True}))
    assert stats.get("faces_hidden", 1) > 0
    assert stats.get("faces_merged", 1) > 0


def test_hidden_faces_go_before_an_atlas_is_packed(path):
    add_blocks((place for place in box(3, 3, 3) if place != (1, 1, 1)), textured("stone", noise()))
    add_blocks([(1, 1, 1)], textured("ore", noise(seed=2)))
    stats = assert_looks_the_same(path, remove_hidden_faces=True, textures="atlas")
    assert (stats["faces"], stats["objects"], stats["materials"]) == (54, 1, 1)


def test_the_judge_sees_a_turned_texture(path):
    obj = add_blocks(box(2, 2, 2), textured("stone", noise()))
    meshport.export_obj(path.with_stem("plain"))
    obj.data.uv_layers[0].uv.foreach_set("vector", np.resize(TILE[:, ::-1], 384).astype("f"))
    meshport.export_obj(path)
    assert min(differences(path.with_stem("plain"), path, size=32)) > 5


def import_with_textures(source, folder):
    """Imports a sample that has no MTL, with a texture of noise for each material."""
    text = source.read_text("latin-1")
    lines = []
    for seed, name in enumerate(sorted(set(re.findall(r"^usemtl (\S+)", text, re.MULTILINE)))):
        cuts_out = re.search("glass|leaves|sapling|door|rail", name, re.IGNORECASE)
        Image.fromarray(with_holes(seed) if cuts_out else noise(seed=seed)).save(
            folder / f"{seed}.png"
        )
        lines += [f"newmtl {name}", f"map_Kd {seed}.png", *[f"map_d {seed}.png"] * bool(cuts_out)]
    (folder / "sample.mtl").write_text("\n".join(lines))
    (folder / "sample.obj").write_text(re.sub("mtllib .*", "mtllib sample.mtl", text), "utf-8")
    meshport.import_obj(folder / "sample.obj")


@pytest.mark.release
@pytest.mark.parametrize("name", ["jmc2obj_test_1_14_4", "mineways_test_texs_1_14_4"])
def test_real_worlds_look_the_same(samples, path, name):
    import_with_textures(samples / f"mcobj/{name}.obj", path.parent)
    assert assert_looks_the_same(path, **BOTH)["faces_merged"] > 100
