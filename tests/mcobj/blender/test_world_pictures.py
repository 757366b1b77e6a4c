"""Imported worlds look in Cycles as they do in the game, and export with the file's faces."""

import math
import re
import shutil
import zlib
from collections import Counter

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix
from PIL import Image

import meshport
from tests.mcobj.rasteriser import draw, read_faces

HEADER = """# COMMON_MC_OBJ_START
# version: 1
# exporter: mineways
# world_name: Isle
# world_path: saves/Isle
# export_bounds_min: (0, 0, 0)
# export_bounds_max: (0, 0, 0)
# export_offset: (0.0, 0.0, 0.0)
# block_scale: 1.0
# block_origin_offset: (0.0, 0.0, 0.0)
# z_up: false
# texture_type: INDIVIDUAL_TILES
# has_split_blocks: true
# COMMON_MC_OBJ_END
"""
CUT_OUT = re.compile(
    "glass|leaves|overlay|tulip|flower|sapling|cane|vine|bars|fire|door|rail|fern|poppy|^grass$|"
    "torch|wire|wheat|coral|mushroom$|bush|plant|scaffolding",
    re.IGNORECASE,
)
REAL_WORLDS = {  # with the texels along a texture's side
    "jmc2obj_test_1_14_4": 4,
    "mineways_test_texs_1_14_4": 4,
    "mineways_test_single_1_14_4": 64,
    "jmc_plain": 4,
    "jmc_center_scale2_split": 4,
    "jmc_custom_groups": 4,
}
FRONT, BACK = (80, 0, 13), (80, 0, 193)


def paint(path, texels=4):
    """Writes an MTL, as the samples lack textures. Returns each material's linear RGBA."""
    textures, lines = {}, []
    for name in {face[0] for face in read_faces(path)}:
        random = np.random.default_rng(zlib.crc32(name.encode()))
        pixels = np.full((texels, texels, 4), 255, np.uint8)
        pixels[..., :3] = random.uniform(130, 255, 3) * random.uniform(0.6, 1, (texels, texels, 1))
        lines += [f"newmtl {name}", "Kd 1 1 1", "Ks 0 0 0", f"map_Kd {len(textures)}.png"]
        if CUT_OUT.search(name):
            pixels[random.random((texels, texels)) < 0.5, 3] = 0
            lines.append(f"map_d {len(textures)}.png")
        Image.fromarray(pixels[::-1]).save(path.with_name(f"{len(textures)}.png"))
        textures[name] = pixels / 255
        textures[name][..., :3] = ((textures[name][..., :3] + 0.055) / 1.055) ** 2.4
    path.with_suffix(".mtl").write_text("\n".join(lines))
    return textures


def render(camera, width, size, path, engine="CYCLES"):
    """Linear RGBA, bottom row first. The sun is behind the camera, so no true shadow shows."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("eye", bpy.data.cameras.new("eye"))
    sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
    for obj in scene.camera, sun:
        scene.collection.objects.link(obj)
        obj.matrix_world = Matrix(camera.tolist())
    lens = scene.camera.data
    lens.type, lens.ortho_scale = "ORTHO", width
    lens.clip_start, lens.clip_end = width / 100, width * 100
    sun.data.energy, sun.data.angle = math.pi, 0
    scene.render.engine, scene.world, scene.render.film_transparent = engine, None, True
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 1, False, 0
    scene.cycles.filter_width = 0.01
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(path)
    bpy.ops.render.render(write_still=True)
    bpy.data.batch_remove([scene.camera, sun])
    return np.array(bpy.data.images.load(str(path)).pixels[:]).reshape(size, size, 4)


def pictures(path, textures, degrees, zoom=1.0, size=96, engine="CYCLES"):
    """The scene as rendered, and the file as the game would draw it."""
    faces = read_faces(path)
    points = np.concatenate([face[1] for face in faces])
    reach = np.linalg.norm(np.ptp(points, axis=0))
    camera = np.array(Euler(np.radians(degrees)).to_matrix().to_4x4())
    camera[:3, 3] = (points.min(0) + points.max(0)) / 2 + camera[:3, 2] * reach
    rendered = render(camera, reach / zoom, size, path.with_suffix(".exr"), engine)
    return rendered, draw(faces, textures, camera, reach / zoom, size)


def wrong_share(rendered, drawn):
    covered = (rendered[..., 3] > 0.5) | (drawn[..., 3] > 0.5)
    assert covered.sum() > 50
    assert np.isnan(drawn[..., 0]).sum() < covered.sum() / 10
    return (np.abs(rendered - drawn).max(2) > 0.03).sum() / covered.sum()


def square(material, *, back=False, low=0.0, high=1.0, x=0.0, z=0.0):
    """An upright face on vertices of its own, whose texture reads the same way from its front."""
    corners = [(low, low), (high, low), (high, high), (low, high)]
    if back:
        corners = [corners[i] for i in (1, 0, 3, 2)]
    points = "".join(f"v {x + a} {b} {z}\n" for a, b in corners)
    return f"o {material}\nusemtl {material}\n{points}f -4/1 -3/2 -2/3 -1/4\n"


def world(folder, body, header=HEADER):
    path = folder / "w.obj"
    path.write_text(f"{header}mtllib w.mtl\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n{body}")
    return path


def places(path):
    """How often the file has each face, to within the rounding of float32."""
    return Counter(
        (material, (np.round(np.array(corners) + 3e-6 / 7, 4) + 0.0).tobytes())
        for material, corners, _ in read_faces(path)
    )


def coordinates(path):
    """Those of all corners, sorted along each axis."""
    return np.sort(np.concatenate([face[1] for face in read_faces(path)]), axis=0)


SMALL_WORLDS = {
    "plant": square("poppy") + square("poppy", back=True),
    "two faces of a solid sheet": square("front") + square("rear", back=True),
    "overlay": square("side") + square("side_overlay"),
    "overlay written first": square("side_overlay") + square("side"),
    "vine written first": square("vine") + square("side"),
    "three layers": square("side") + square("vine") + square("side_overlay"),
    "part of a face": square("side") + square("button", low=0.25, high=0.75),
    "overlay against a block": square("side") + square("side_overlay") + square("rear", back=True),
    "forest": square("side", z=-0.4) + "".join(square("leaves", z=-i / 100) for i in range(40)),
}


@pytest.mark.parametrize("name", SMALL_WORLDS)
def test_faces_in_one_plane_render_as_in_the_game(name, tmp_path):
    path = world(tmp_path, SMALL_WORLDS[name])
    textures = paint(path)
    meshport.import_obj(path)
    for view in (FRONT, BACK) if name == "plant" or "rear" in textures else (FRONT,):
        assert wrong_share(*pictures(path, textures, view, size=48)) < 0.02
    assert places(meshport.export_obj(tmp_path / "out" / "w.obj").files[0]) == places(path)


def test_an_overlay_shows_at_the_edge_of_a_wide_world(tmp_path):
    far = square("side", x=8000, z=8000) + square("side_overlay", x=8000, z=8000)
    path = world(tmp_path, far + square("side", x=-8000, z=-8000))
    textures = paint(path)
    meshport.import_obj(path)
    assert wrong_share(*pictures(world(tmp_path, far), textures, (90, 0, 0), size=48)) < 0.1


@pytest.mark.parametrize("name", REAL_WORLDS)
def test_real_worlds_render_as_in_the_game_and_export_in_place(name, samples, tmp_path):
    path = tmp_path / f"{name}.obj"
    shutil.copy(samples / "mcobj" / path.name, path)
    textures = paint(path, REAL_WORLDS[name])
    meshport.import_obj(path)
    assert wrong_share(*pictures(path, textures, (55, 0, 33), size=256)) < 0.003
    exported = meshport.export_obj(tmp_path / "out" / path.name).files[0]
    # Six decimals are written.
    np.testing.assert_allclose(coordinates(exported), coordinates(path), rtol=2e-7, atol=6e-7)


def test_faces_go_back_after_a_join_and_an_applied_turn(tmp_path):
    path = world(tmp_path, SMALL_WORLDS["three layers"])
    paint(path)
    assert meshport.import_obj(path).stats["lifted_faces"] == 2
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    assert places(meshport.export_obj(tmp_path / "out" / "w.obj").files[0]) == places(path)


@pytest.mark.parametrize("kind", ["scene", "vmd"])
def test_other_formats_get_the_faces_in_their_places(kind, tmp_path):
    def exported(folder):
        report = getattr(meshport, f"export_{kind}")(tmp_path / folder / f"w.{kind}")
        return [file.read_bytes() for file in report.files]

    path = world(tmp_path, SMALL_WORLDS["three layers"])
    paint(path)
    meshport.import_obj(path, split="none")
    untouched, mesh = exported("untouched"), bpy.data.meshes[0]
    mesh.attributes.remove(mesh.attributes["meshport_lift"])
    assert exported("lifted") != untouched
    for vertex in mesh.vertices:
        vertex.co.z = 0
    assert exported("flat") == untouched


def test_neighbours_and_plain_models_are_left_alone(tmp_path):
    apart = square("a") + square("b", x=1) + square("c", z=0.01)
    assert meshport.import_obj(world(tmp_path, apart)).stats["lifted_faces"] == 0
    bpy.context.scene.cycles.transparent_max_bounces = 8
    meshport.import_obj(world(tmp_path, SMALL_WORLDS["overlay"], header=""))
    assert not any("meshport_lift" in mesh.attributes for mesh in bpy.data.meshes)
    assert bpy.context.scene.cycles.transparent_max_bounces == 8


def test_a_pile_of_faces_stays_thin(tmp_path):
    meshport.import_obj(world(tmp_path, square("a") * 2000), split="none")
    assert max(vertex.co.z for vertex in bpy.data.meshes[0].vertices) == 16 / 1024
