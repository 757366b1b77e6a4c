"""Real bakes, imported and drawn by Godot 4 and 3, against what Blender's objects say."""

import json
import math
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
import pytest

import meshport
from meshport.demo.scenes.tree import build_tree
from tests import scenes
from tests.outlines import outline, overlap
from tests.pivot.engine import godot, godot4
from tests.pivot.engine.godot import Shot

STILL = {"wind_strength": 0}
GUST = {"wind_strength": 0.5, "wind_direction": (2, 0, 1), "time_scale": 0, "time_offset": 1.3}
TREE = "deep/in a/project/Trunk_wind_godot4.tscn"
ORDERS = [3, 1, 5, 2, 2]  # with a tie and a gap
COLUMNS, ROWS = 256, 120

# Follows the shipped shader's own helpers. Five bits go into each of red, green and blue,
# above the dark values, which Compatibility does not keep exactly.
PARENT_AS_COLOR = """
varying flat vec3 bits;
void vertex() {
    ivec2 size = textureSize(pivot_index, 0);
    int i = unpack_integer(textureLod(pivot_index, texel_center(part_at(UV2, size), size), 0.0).a);
    bits = vec3(float(i >> 10), float((i >> 5) & 31), float(i & 31)) / 31.0;
}
void fragment() { ALBEDO = (100.0 + 155.0 * bits) / 255.0; }
"""


class Case(NamedTuple):
    shot: Shot
    expected: object


def tree_cases(project):
    build_tree()
    triangles = [
        [obj.matrix_world @ obj.data.vertices[i].co for i in face.vertices]
        for obj in bpy.context.scene.objects
        for face in obj.data.loop_triangles
    ]
    rest, bent = (Shot(TREE, (0, 2.7), 7, wind | {"alpha_cutoff": 0}) for wind in (STILL, GUST))
    meshport.bake_pivots((project / TREE).parent)
    expected = outline(rest.to_pixels(np.array(triangles)), *rest.pixels)
    return {"rest": Case(rest, expected), "bent": Case(bent, None)}


def square(name, material=None):
    """One metre wide, from its pivot along +X and +Z. It faces the camera."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", (0, 0, 1, 0, 1, 1, 0, 1))
    mesh.materials.append(material)
    return mesh


def shader_of(folder):
    (file,) = folder.glob("pivot_wind_godot?.*shader")
    return file.read_text()


def parent_shot(project, name, rows):
    """Bakes a scene that has a square for each pixel."""
    meshport.bake_pivots(project / name, name=name)
    helpers = shader_of(project / name).partition("void vertex")[0]
    program = helpers.replace("cull_disabled", "unshaded") + PARENT_AS_COLOR
    scene = f"{name}/{name}_wind_godot4.tscn"
    return Shot(scene, (COLUMNS / 2, rows / 2), rows, pixels=(COLUMNS, rows), program=program)


def root_cases(project):
    """The largest bake. A root stores its own index, so each index occurs once."""
    mesh, row = square("Square"), bpy.data.collections.new("Row")
    for x in range(COLUMNS):
        obj = bpy.data.objects.new(f"Square {x}", mesh)
        obj.location.x = x
        row.objects.link(obj)
    for z in range(ROWS):
        obj = scenes.link(f"Row {z}", location=(0, 0, z), instance_type="COLLECTION")
        obj.instance_collection = row
    return {"roots": Case(parent_shot(project, "roots", ROWS), np.arange(30720))}


def nested_cases(project):
    mesh, rows = square("Square"), 2
    objects = [scenes.link(f"P{number}", mesh) for number in range(COLUMNS * rows)]
    for number, obj in enumerate(objects):
        obj.location = number % COLUMNS, 0, rows - 1 - number // COLUMNS
        if number >= 8:
            obj.parent = objects[number // 8]
            obj.matrix_parent_inverse.translation = -obj.parent.location
    shot = parent_shot(project, "nested", rows)
    parts = json.loads((project / "nested" / "pivots.json").read_text())["parts"]
    indices = {part["name"]: index for index, part in enumerate(parts)}
    return {"nested": Case(shot, [indices[(obj.parent or obj).name] for obj in objects])}


def row_shot(scene, parameters, **fields):
    """Of five squares in a row, 32 pixels each."""
    return Shot(scene, (2.5, 0.5), 1, parameters, (160, 32), **fields)


def build_up_cases(project):
    for place, order in enumerate(ORDERS):
        obj = scenes.link(f"Brick {place}", square("Brick"), location=(place, 0, 0))
        obj["SelectionOrder"] = order
    meshport.bake_pivots(project / "wall", name="wall", textures=["PivotPoint+SelectionOrder"])
    covered = {
        0: [0, 0, 0, 0, 0],
        0.1: [0, 0.25, 0, 0, 0],
        0.4: [0, 1, 0, 1, 1],
        0.8: [1, 1, 0, 1, 1],
        1: [1, 1, 1, 1, 1],
    }
    scene = "wall/wall_build_up_godot4.tscn"
    return {f"built {k}": Case(row_shot(scene, {"progress": k}), v) for k, v in covered.items()}


def material_cases(project):
    """Red; a cut-out; its texture moved by half; and from behind, one culled and one not."""
    texels = [[(0, 255, 0, 255), (0, 0, 255, 255)], [(128, 128, 0, 255), (9, 9, 9, 0)]]
    image = scenes.add_image('te"x\\', texels)
    materials = [scenes.add_material('"]\n[node name="x\\', Base_Color=(0.5, 0, 0, 1))]
    for name in ("Cut", "Moved"):
        material = scenes.add_material(name)
        uv = scenes.add_node(material, "TexCoord").outputs["UV"]
        shift = ("Location", (0.5, 0.5, 0) if name == "Moved" else (0, 0, 0))
        uv = scenes.add_node(material, "Mapping", (0, uv), shift).outputs[0]
        node = scenes.add_node(material, "TexImage", (0, uv), image=image, interpolation="Closest")
        for socket, output in (("Base Color", "Color"), ("Alpha", "Alpha")):
            scenes.feed(material, scenes.principled(material).inputs[socket], node.outputs[output])
        materials.append(material)
    materials += [scenes.add_material(name, Base_Color=(0, 0, 1, 1)) for name in ("One", "Two")]
    materials[3].use_backface_culling = True
    for place, material in enumerate(materials):
        obj = scenes.link(f'é "{place}.x-col', square("Card", material), location=(place, 0, 0))
        if place >= 3:
            obj.location.x, obj.rotation_euler.z = place + 1, math.pi
    meshport.bake_pivots(project / "cards")
    (scene,) = (project / "cards").glob("*_godot?.tscn")
    return {"materials": Case(row_shot(f"cards/{scene.name}", STILL), np.array(texels))}


def normal_cases(project):
    scenes.link("Flag", square("Flag"))
    meshport.bake_pivots(project / "flag")
    code = shader_of(project / "flag").partition("void fragment")[0]
    program = code.replace("cull_disabled", "unshaded")
    program += "void fragment() { ALBEDO = NORMAL * 0.5 + 0.5; }"
    wind = {"wind_direction": (0, 0, 1), "wind_strength": 0.6, "sway": 0}
    wind |= {"gust_strength": 0, "flutter": 0, "wind_parts": None}  # so the plant does not lean
    return {"normals": Case(row_shot("flag/Flag_wind_godot4.tscn", wind, program=program), 0.6)}


def normal_map_cases(project):
    """A normal map that leans right and down, seen as the normal that the shader ends with."""
    material = scenes.add_material("Leaning")
    image = scenes.add_image("lean", [[(189, 82, 230, 255)]], is_data=True)
    color = scenes.add_node(material, "TexImage", image=image).outputs[0]
    normal = scenes.add_node(material, "NormalMap", ("Color", color)).outputs[0]
    scenes.feed(material, scenes.principled(material).inputs["Normal"], normal)
    scenes.link("Tile", square("Tile", material))
    meshport.bake_pivots(project / "tile")
    code = shader_of(project / "tile").rpartition("}")[0]
    program = code.replace("cull_disabled", "unshaded") + "ALBEDO = NORMAL * 0.5 + 0.5; }"
    shot = row_shot("tile/Tile_wind_godot4.tscn", STILL, program=program)
    return {"normal map": Case(shot, (189, 82, 230))}


def draw_cases(project, version, makers):
    """For each case, what Godot drew and what is expected. Any error that it logs fails all."""
    engine = {3: godot, 4: godot4}[version]
    engine.program()
    (project / "project.godot").write_text(f"config_version={version + 1}\n")
    cases = {}
    for make in makers:
        scenes.reset()
        cases |= make(project)
    engine.import_project(project)
    shots = {
        name: replace(shot, scene=shot.scene.replace("godot4", f"godot{version}"))
        for name, (shot, _) in cases.items()
    }
    pictures = engine.draw(project, shots)
    return {name: (pictures[name], case.expected) for name, case in cases.items()}


@pytest.fixture(scope="module", params=[4, pytest.param(3, marks=pytest.mark.release)])
def drawn(tmp_path_factory, request):
    makers = tree_cases, root_cases, nested_cases, build_up_cases
    makers += material_cases, normal_cases, normal_map_cases
    return draw_cases(tmp_path_factory.mktemp("godot"), request.param, makers)


def decoded(picture):
    return (np.round((picture[..., :3] - 100.0) / 5) @ (1024, 32, 1)).ravel()


def test_every_index_decodes_in_a_vertex_shader(drawn):
    picture, expected = drawn["roots"]
    np.testing.assert_array_equal(np.sort(decoded(picture)), expected)


def test_each_part_finds_its_parent(drawn):
    picture, expected = drawn["nested"]
    np.testing.assert_array_equal(decoded(picture), expected)


def test_the_tree_stands_as_in_blender(drawn):
    picture, expected = drawn["rest"]
    assert overlap(picture[..., 3] > 0, expected) >= 0.97


def test_wind_moves_the_tree(drawn):
    assert overlap(*(drawn[name][0][..., 3] > 0 for name in ("rest", "bent"))) < 0.75


def test_normals_turn_with_the_part(drawn):
    picture, angle = drawn["normals"]
    row = picture[16][picture[16, :, 3] > 0]
    ends = row[[0, -1], :3] / 255 * 2 - 1
    np.testing.assert_allclose(ends, [(0, 0, 1), (-math.sin(angle), 0, math.cos(angle))], atol=0.05)


def test_a_normal_map_leans_as_in_blender(drawn):
    picture, expected = drawn["normal map"]
    np.testing.assert_allclose(picture[16, 16, :3], expected, atol=6)


@pytest.mark.parametrize("progress", [0, 0.1, 0.4, 0.8, 1])
def test_build_up_shows_the_parts_whose_turn_has_come(drawn, progress):
    picture, expected = drawn[f"built {progress}"]
    covered = (picture[..., 3] > 0).reshape(32, 5, 32).mean(axis=(0, 2))
    np.testing.assert_allclose(covered, expected, atol=0.02)


def test_each_surface_has_its_material(drawn):
    assert_materials(*drawn["materials"])


def test_godot_3_draws_a_bake(tmp_path):
    assert_materials(*draw_cases(tmp_path, 3, [material_cases])["materials"])


def assert_materials(picture, texels):
    plain, cut, moved, culled, two_sided = np.split(picture[8::16, 8::16].astype(int), 5, axis=1)
    texels = texels * (texels[..., 3:] > 0)
    for found, expected in (
        (plain, (188, 0, 0, 255)),
        (cut, texels),
        (moved, texels[::-1, ::-1]),
        (culled, 0),
        (two_sided, (0, 0, 255, 255)),
    ):
        assert abs(found * (found[..., 3:] > 0) - expected).max() <= 6, found
