"""The option `textures`: packing tiles into an atlas, and cutting an atlas into tiles."""

import shutil
from collections import defaultdict

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests.files import codes, pixels
from tests.mcobj.blender.six_sides import assert_same_look
from tests.readers.obj import read_mtl, read_obj
from tests.scenes import add_material, add_node, add_primitive, feed, link, noise, principled, reset

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
SIDES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


def add_faces(name, points, faces, uvs, material):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.array(points).tolist(), [], faces)
    mesh.uv_layers.new().uv.foreach_set("vector", np.array(uvs, np.float32).ravel())
    mesh.materials.append(material)
    return link(name, mesh)


def add_block(material, at, uvs=SQUARE):
    corners = np.array(list(np.ndindex(2, 2, 2))) + at
    return add_faces(material.name, corners, SIDES, np.tile(uvs, (6, 1)), material)


def add_texture(material, folder, name, rgba):
    Image.fromarray(rgba).save(folder / f"{name}.png")
    image = bpy.data.images.load(str(folder / f"{name}.png"))
    return add_node(material, "TexImage", image=image, interpolation="Closest")


def add_tile(folder, name, rgba, **inputs):
    material = add_material(name, **inputs)
    texture = add_texture(material, folder, name, rgba)
    feed(material, principled(material).inputs["Base Color"], texture.outputs["Color"])
    if rgba[..., 3].min() < 255:
        feed(material, principled(material).inputs["Alpha"], texture.outputs["Alpha"])
    return material


def add_tiles(folder):
    """Adds blocks with tiles of mixed sizes and each kind of transparency. Returns the tiles."""
    tiles = {
        "stone": noise(16, 16, 1),
        "dirt": noise(32, 32, 2),
        "sand": noise(5, 11, 3),
        "oak_leaves": noise(16, 16, 4),
        "ice": noise(8, 8, 5),
    }
    tiles["oak_leaves"][::2, ::3, 3] = 0
    tiles["ice"][..., 3] = 160
    for place, (name, rgba) in enumerate(tiles.items()):
        add_block(add_tile(folder, name, rgba), (place, place % 2, place % 3))
    return tiles


def add_hard_cases(folder):
    """Adds tints, light, other maps, a baked colour, and faces that repeat their tile."""
    add_tiles(folder)
    stone = bpy.data.materials["stone"]
    add_block(stone, (0, 2, 2), SQUARE * (3, 2) - 0.25)
    add_block(stone, (1, 3, 1), [(0, 0), (2, 0.5), (1.5, 2), (-0.5, 1)])
    bend = np.array([(4, 0), (4, 1), (1, 1), (1, 4), (0, 4), (0, 0)])
    add_faces("floor", np.c_[bend, [-1] * 6], [range(6)], bend, stone)
    add_block(add_material("paint", Base_Color=(0.8, 0.2, 0.1, 1), Roughness=0.2), (2, 3, 0))

    grass = add_tile(folder, "grass", noise(16, 16, 6))
    texture = grass.node_tree.nodes["Image Texture"]
    tint = add_node(grass, "VectorMath", (0, texture.outputs[0]), operation="MULTIPLY")
    tint.inputs[1].default_value = 0.3, 0.8, 0.2
    feed(grass, principled(grass).inputs["Base Color"], tint.outputs[0])
    mapping = add_node(grass, "Mapping", (0, add_node(grass, "TexCoord").outputs["UV"]))
    mapping.inputs["Scale"].default_value = 2, 1, 1
    feed(grass, texture.inputs["Vector"], mapping.outputs[0])
    add_block(grass, (3, 3, 2))

    lamp = add_tile(folder, "lamp", noise(16, 16, 7), Emission_Strength=2.0)
    glow = add_texture(lamp, folder, "glow", noise(4, 4, 8) // np.uint8([2, 2, 2, 1]))
    feed(lamp, principled(lamp).inputs["Emission Color"], glow.outputs["Color"])
    add_block(lamp, (4, 2, 0))

    checks = add_material("checks")
    pattern = add_node(checks, "TexChecker", (0, add_node(checks, "TexCoord").outputs["UV"]))
    feed(checks, principled(checks).inputs["Base Color"], pattern.outputs["Color"])
    add_block(checks, (4, 3, 2))


def exported(folder, name, **options):
    path = folder / name / "world.obj"
    return path, meshport.export_obj(path, **options)


def reimported(path):
    reset()
    meshport.import_obj(path)


def map_of(path, material, keyword="map_Kd"):
    return pixels(path.parent / read_mtl(path.with_suffix(".mtl"))[material][keyword])


def test_tiles_to_atlas_to_tiles_gives_back_texels_names_and_uvs(tmp_path):
    tiles = add_tiles(tmp_path)
    plain, _ = exported(tmp_path, "plain")
    atlas, report = exported(tmp_path, "atlas", textures="atlas")
    assert not report.warnings
    assert meshport.read_header(atlas).texture_type == "ATLAS"
    materials = read_mtl(atlas.with_suffix(".mtl"))
    assert set(materials) == {"atlas_opaque", "atlas_cutout", "atlas_blended"}
    assert "map_d" not in materials["atlas_opaque"]
    assert [path.name for path in atlas.parent.rglob("*.png")] == ["atlas.png"]

    reimported(atlas)
    cut, report = exported(tmp_path, "cut", textures="tiles")
    assert not report.warnings
    assert meshport.read_header(cut).texture_type == "INDIVIDUAL_TILES"
    assert {path.stem for path in cut.parent.rglob("*.png")} == set(tiles)
    for name, rgba in tiles.items():
        assert np.array_equal(map_of(cut, name), rgba), name

    def corners(path):
        return sorted(
            (f.material, f.positions.tolist(), f.uvs.tolist()) for f in read_obj(path).faces
        )

    assert corners(cut) == corners(plain)


def test_padding_continues_the_tile(tmp_path):
    rgba = noise(16, 16)
    add_block(add_tile(tmp_path, "stone", rgba), (0, 0, 0))
    path, _ = exported(tmp_path, "atlas", textures="atlas")
    around = np.tile(rgba, (3, 3, 1))[12:36, 12:36]
    assert np.array_equal(map_of(path, "atlas_opaque")[:24, :24], around)


@pytest.mark.parametrize(("triangulate", "sizes"), [(False, {4}), (True, {3})])
def test_a_face_that_repeats_its_tile_is_cut(tmp_path, triangulate, sizes):
    stone = add_tile(tmp_path, "stone", noise(16, 16))
    add_faces("floor", np.c_[SQUARE * (5, 3), [0] * 4], [range(4)], SQUARE * (5, 3) - 2, stone)
    faces = read_obj(exported(tmp_path, "a", textures="atlas", triangulate=triangulate)[0]).faces
    assert {len(face.positions) for face in faces} == sizes
    assert triangulate or len(faces) == 15
    turns = (np.cross(f.positions, np.roll(f.positions, -1, 0)).sum(0) / 2 for f in faces)
    assert sum(turns) == pytest.approx((0, 15, 0), abs=1e-4)


def test_a_mesh_off_the_grid_passes_through(tmp_path):
    stone = add_tile(tmp_path, "stone", noise(16, 16))
    add_block(stone, (0, 0, 0))
    add_primitive("uv_sphere", "ball", [stone], location=(3.3, 0.2, 0.1))
    plain, _ = exported(tmp_path, "plain", block_origin_offset=(0, 0, 0))
    atlas, report = exported(tmp_path, "atlas", block_origin_offset=(0, 0, 0), textures="atlas")

    def ball(path):
        return [(f.material, f.uvs.tolist()) for f in read_obj(path).faces if f.owner == "ball"]

    assert ball(atlas) == ball(plain) != []
    assert codes(report) == ["NOT_IN_ATLAS"]
    assert np.array_equal(map_of(atlas, "stone"), noise(16, 16))


@pytest.mark.parametrize(
    ("width", "repeats", "words"), [(8190, 1, "8192 x 8192"), (4, 1e30, "4,000,000 times")]
)
def test_too_much_is_a_clear_error(tmp_path, width, repeats, words):
    add_block(add_tile(tmp_path, "stone", noise(1, width)), (0, 0, 0), SQUARE * repeats)
    with pytest.raises(meshport.Error, match=words) as caught:
        exported(tmp_path, "out", textures="atlas")
    assert caught.value.code == "TOO_LARGE"
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize(
    "options",
    [
        {"textures": "atlas", "split_blocks": True},
        {"textures": "atlas", "texture_type": "INDIVIDUAL_TILES"},
        {"textures": "tiles", "texture_type": "ATLAS"},
        {"textures": "tiles", "uvs": False},
    ],
)
def test_options_that_contradict_it_are_refused(tmp_path, options):
    with pytest.raises(meshport.Error, match=list(options)[1]) as caught:
        exported(tmp_path, "out", **options)
    assert caught.value.code == "BAD_OPTION"


@pytest.mark.parametrize("side", [16, 32])
def test_a_wide_atlas_names_unknown_tiles_after_their_blocks(tmp_path, side):
    width, step = 64 * side, side + 2
    rgba = noise(16 * step, width)
    image = add_tile(tmp_path, "world-RGBA", rgba)
    expected = {}
    for at, (block, place) in enumerate([("Stone", 1), ("Moss_Block", 800)]):
        material = image.copy()
        material.name = block
        y, x = (1 + step * n for n in divmod(place, width // step))
        corners = SQUARE * side + (x, len(rgba) - y - side)
        add_block(material, (at, 0, 0), corners / (width, len(rgba)))
        expected[block.lower()] = rgba[y : y + side, x : x + side]
    path, report = exported(tmp_path, "cut", textures="tiles")
    assert codes(report) == ["TILE_NAME_GUESSED"]
    for name, texels in expected.items():
        assert np.array_equal(map_of(path, name), texels)


def test_all_blocks_of_a_real_world_share_one_material(samples, tmp_path):
    reimported(samples / "mcobj" / "jmc2obj_test_1_14_4.obj")
    path, _ = exported(tmp_path, "atlas", textures="atlas")
    assert set(read_mtl(path.with_suffix(".mtl"))) == {"atlas_opaque"}


def test_each_frame_gets_the_atlas_that_it_needs(tmp_path):
    material = add_material("paint")
    add_block(material, (0, 0, 0))
    color = principled(material).inputs["Base Color"]
    for frame, value in enumerate([(1, 0, 0, 1), (0, 0, 1, 1)], 1):
        color.default_value = value
        color.keyframe_insert("default_value", frame=frame)
    exported(tmp_path, "a", textures="atlas", animation=True, start_frame=1, end_frame=2)
    frames = sorted(tmp_path.glob("a/*.obj"))
    colors = [map_of(path, "atlas_opaque")[5, 5, :3].tolist() for path in frames]
    assert colors == [[255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize("damage", [b'[999,1,[["', b'[-1,32,[["', b'{32,32,[["'])
def test_a_damaged_list_of_tiles_leaves_the_atlas_whole(tmp_path, damage):
    add_block(add_tile(tmp_path, "stone", noise(16, 16)), (0, 0, 0))
    atlas, _ = exported(tmp_path, "atlas", textures="atlas")
    (image,) = atlas.parent.rglob("*.png")
    image.write_bytes(image.read_bytes().replace(b'[32,32,[["', damage))
    reimported(atlas)
    path, report = exported(tmp_path, "cut", textures="tiles")
    assert "ATLAS_KEPT" in codes(report)
    assert meshport.read_header(path).texture_type == "ATLAS"


def mineways_world(samples, folder, rgba=None):
    """Copies the real world that has an atlas. With `rgba`, it gets an MTL and that image."""
    path = folder / "mineways_test_single_1_14_4.obj"
    shutil.copyfile(samples / "mcobj" / path.name, path)
    if rgba is not None:
        Image.fromarray(rgba).save(folder / "world-RGBA.png")
        names = {line[7:] for line in path.read_text().splitlines() if line.startswith("usemtl ")}
        entries = (f"newmtl {name}\nmap_Kd world-RGBA.png\n" for name in sorted(names))
        path.with_suffix(".mtl").write_text("".join(entries))
    return path


@pytest.mark.parametrize("has_image", [True, False])
def test_a_real_atlas_gets_the_tiles_that_mineways_itself_writes(samples, tmp_path, has_image):
    rgba = noise(512, 512) if has_image else None
    reimported(mineways_world(samples, tmp_path, rgba))
    path, report = exported(tmp_path, "cut", textures="tiles", scale=500)
    assert "ATLAS_KEPT" not in codes(report)
    assert meshport.read_header(path).texture_type == "INDIVIDUAL_TILES"
    if has_image:
        assert np.array_equal(map_of(path, "stone"), rgba[1:17, 19:35])
        assert np.array_equal(map_of(path, "glass"), rgba[19:35, 379:395])

    reimported(samples / "mcobj" / "mineways_test_texs_1_14_4.obj")
    theirs = defaultdict(list)
    for face in read_obj(exported(tmp_path, "theirs")[0]).faces:
        theirs[face.material].append(np.c_[face.positions, face.uvs].ravel())
    theirs = {name: np.array(faces) for name, faces in theirs.items()}
    faces = read_obj(path).faces
    assert {face.material for face in faces} == set(theirs)
    for face in faces:
        gaps = np.abs(theirs[face.material] - np.c_[face.positions, face.uvs].ravel())
        # Mineways' own two files differ by up to a texel on the sides of liquids.
        is_liquid = face.material.startswith(("water", "lava"))
        assert gaps.max(axis=1).min() < (1 / 16 if is_liquid else 2e-3), face.material


def test_an_atlas_and_its_tiles_look_like_the_scene(tmp_path):
    add_hard_cases(tmp_path)
    plain, _ = exported(tmp_path, "plain", bake_size=64, exporter_name="mineways")
    atlas, report = exported(
        tmp_path, "atlas", bake_size=64, textures="atlas", exporter_name="mineways"
    )
    assert "NOT_IN_ATLAS" not in codes(report)
    assert len(read_mtl(atlas.with_suffix(".mtl"))) == 3
    reimported(atlas)
    cut, _ = exported(tmp_path, "cut", textures="tiles")
    assert_same_look(plain, atlas)
    assert_same_look(plain, cut)


@pytest.mark.release
@pytest.mark.parametrize("textures", ["tiles", "atlas"])
def test_a_real_world_looks_the_same(samples, tmp_path, textures):
    reimported(mineways_world(samples, tmp_path, noise(512, 512)))
    plain, _ = exported(tmp_path, "plain", scale=500)
    changed, report = exported(tmp_path, "changed", scale=500, textures=textures)
    assert not report.warnings
    assert_same_look(plain, changed)
