"""Real bakes, imported and drawn by Godot 3, against what Blender's objects say."""

import json
import math
from typing import NamedTuple

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

import meshport
from meshport.demo.scenes.tree import build_tree
from tests import scenes
from tests.outlines import outline, overlap
from tests.pivot.engine import godot
from tests.pivot.engine.godot import Shot

STILL = {"wind_strength": 0}
GUST = {"wind_strength": 0.3, "wind_direction": (2, 0, 1), "time_scale": 0, "time_offset": 1.3}
TREE = "deep/in a/project/Trunk_wind_godot3.tscn"
ORDERS = [3, 1, 5, 2, 2]  # with a tie and a gap
COLUMNS, ROWS = 256, 120

# Follows the shipped shader's own helpers. Five bits go into each of red, green and blue.
PARENT_AS_COLOR = """
varying flat vec3 bits;
void vertex() {
    ivec2 size = textureSize(pivot_index, 0);
    int i = unpack_integer(textureLod(pivot_index, texel_center(part_at(UV2, size), size), 0.0).a);
    bits = vec3(float(i >> 10), float((i >> 5) & 31), float(i & 31)) / 31.0;
}
void fragment() { ALBEDO = bits; }
"""


class Case(NamedTuple):
    shot: Shot
    expected: object


def bent_triangles(wind, strength, seconds):
    """The formula of docs/pivot-godot.md, on Blender's objects and in Blender's axes."""
    bends, triangles = {}, []
    for obj in bpy.context.scene.objects:
        pivot, axis = obj.matrix_world.to_translation(), obj.matrix_world.col[0].xyz.normalized()
        steps = min(max(obj.dimensions.x / 0.08, 1), 256)
        extent = max(0.08, round(steps * 255 / 256) / 255 * 20.48)  # as 8 bits hold it
        phase = pivot.dot((1.7, -2.9, 2.3))
        gust = 1 + 0.7 * math.sin(math.tau * 0.5 * seconds / extent**0.5 + phase)
        turn = axis.cross(wind.normalized()) * strength * gust / extent**0.5
        bends[obj] = pivot, axis / extent, turn, obj.parent
    for obj in bends:
        points = []
        for vertex in obj.data.vertices:
            point = anchor = obj.matrix_world @ vertex.co
            part = obj
            while part:
                pivot, along, turn, part = bends[part]
                reach = min(max((anchor - pivot).dot(along), 0), 1)
                point, anchor = pivot + Quaternion(turn * reach) @ (point - pivot), pivot
            points.append(point)
        triangles += [[points[i] for i in face.vertices] for face in obj.data.loop_triangles]
    return np.array(triangles)


def tree_cases(project):
    build_tree()
    cases = {}
    for name, parameters, turn, wind in (
        ("rest", STILL, 0, (1, 0, 0)),
        ("bent", GUST, 0, (2, -1, 0)),
        ("turned", GUST, math.pi, (-2, 1, 0)),
    ):
        shot = Shot(TREE, (0, 2.7), 7, parameters | {"alpha_cutoff": 0}, turn=turn)
        triangles = bent_triangles(Vector(wind), parameters["wind_strength"], 1.3)
        triangles[..., 0] *= math.cos(turn)
        cases[name] = Case(shot, outline(shot.to_pixels(triangles), *shot.pixels))
    meshport.bake_pivots((project / TREE).parent)
    return cases


def square(name, material=None):
    """One metre wide, from its pivot along +X and +Z. It faces the camera."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", (0, 0, 1, 0, 1, 1, 0, 1))
    mesh.materials.append(material)
    return mesh


def parent_shot(project, name, rows):
    """Bakes a scene that has a square for each pixel."""
    meshport.bake_pivots(project / name, name=name)
    helpers = (project / name / "pivot_wind_godot3.shader").read_text().partition("void vertex")[0]
    program = helpers.replace("cull_disabled", "unshaded") + PARENT_AS_COLOR
    scene = f"{name}/{name}_wind_godot3.tscn"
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
    scene = "wall/wall_build_up_godot3.tscn"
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
    (scene,) = (project / "cards").glob("*_godot3.tscn")
    return {"materials": Case(row_shot(f"cards/{scene.name}", STILL), np.array(texels))}


def normal_cases(project):
    scenes.link("Flag", square("Flag"))
    meshport.bake_pivots(project / "flag")
    code = (project / "flag" / "pivot_wind_godot3.shader").read_text().partition("void fragment")[0]
    program = code.replace("cull_disabled", "unshaded")
    program += "void fragment() { ALBEDO = NORMAL * 0.5 + 0.5; }"
    wind = {"wind_direction": (0, 0, 1), "wind_strength": 0.6, "sway": 0}
    return {"normals": Case(row_shot("flag/Flag_wind_godot3.tscn", wind, program=program), 0.6)}


def normal_map_cases(project):
    """A normal map that leans right and down, seen as the normal that the shader ends with."""
    material = scenes.add_material("Leaning")
    image = scenes.add_image("lean", [[(189, 82, 230, 255)]], is_data=True)
    color = scenes.add_node(material, "TexImage", image=image).outputs[0]
    normal = scenes.add_node(material, "NormalMap", ("Color", color)).outputs[0]
    scenes.feed(material, scenes.principled(material).inputs["Normal"], normal)
    scenes.link("Tile", square("Tile", material))
    meshport.bake_pivots(project / "tile")
    code = (project / "tile" / "pivot_wind_godot3.shader").read_text().rpartition("}")[0]
    program = code.replace("cull_disabled", "unshaded") + "ALBEDO = NORMAL * 0.5 + 0.5; }"
    shot = row_shot("tile/Tile_wind_godot3.tscn", STILL, program=program)
    return {"normal map": Case(shot, (189, 82, 230))}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """For each case, what Godot drew and what is expected. Any error that it logs fails all."""
    godot.program()
    project = tmp_path_factory.mktemp("godot")
    cases = {}
    surfaces = material_cases, normal_cases, normal_map_cases
    for make in tree_cases, root_cases, nested_cases, build_up_cases, *surfaces:
        scenes.reset()
        cases |= make(project)
    godot.import_project(project)
    pictures = godot.draw(project, {name: case.shot for name, case in cases.items()})
    return {name: (pictures[name], case.expected) for name, case in cases.items()}


def decoded(picture):
    return (np.round(picture[..., :3] / 255 * 31) @ (1024, 32, 1)).ravel()


def test_every_index_decodes_in_a_vertex_shader(drawn):
    picture, expected = drawn["roots"]
    np.testing.assert_array_equal(np.sort(decoded(picture)), expected)


def test_each_part_finds_its_parent(drawn):
    picture, expected = drawn["nested"]
    np.testing.assert_array_equal(decoded(picture), expected)


@pytest.mark.parametrize("name", ["rest", "bent", "turned"])
def test_the_tree_stands_as_computed_in_blender(drawn, name):
    picture, expected = drawn[name]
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
    picture, texels = drawn["materials"]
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
