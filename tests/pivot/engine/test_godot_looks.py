"""Leaves in Godot 4 against Cycles: colour, light from either side, distance, order and shadows."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest

import meshport
from tests import scenes
from tests.pivot.engine import godot4, in_cycles
from tests.pivot.engine.godot4 import Shot
from tests.scenes import add_image, add_material, add_node, feed, principled

STILL = {"wind_strength": 0}
GREEN, YELLOW = (0.1, 0.4, 0.05, 1), (0.5, 0.6, 0.05, 1)
NEEDLE_PIXELS = 256, 90, 63, 33, 17  # from afar, pixels fall anywhere between the texels
SIDE = 16  # pixels for each card


def card(material, place, *, from_behind=False, depth=0, size=1):
    mesh = bpy.data.meshes.new(material.name)
    corners = [
        (x * size, 0, z * size) for x, z in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    ]
    mesh.from_pydata(corners, [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", (0, 0, 1, 0, 1, 1, 0, 1))
    mesh.materials.append(material)
    turn = 0, 0, math.pi * from_behind
    scenes.link(material.name, mesh, location=(place, depth, 0), rotation_euler=turn)
    return mesh


def textured(name, texels, *sockets, **inputs):
    material = add_material(name, **inputs)
    node = add_node(material, "TexImage", image=add_image(name, texels))
    for socket in sockets:
        output = node.outputs["Alpha" if socket == "Alpha" else "Color"]
        feed(material, principled(material).inputs[socket], output)
    return material, node


def with_translucent(material, color, share=0.4):
    """Mixes a Translucent BSDF in, or adds it if there is no share."""
    own = principled(material).outputs[0]
    output = own.links[0].to_socket
    through = add_node(material, "BsdfTranslucent", ("Color", color)).outputs[0]
    if share:
        joined = add_node(material, "MixShader", (0, share), (1, own), (2, through))
    else:
        joined = add_node(material, "AddShader", (0, own), (1, through))
    feed(material, output, joined.outputs[0])
    return material


def painted(place):
    material = add_material("Painted")
    paint = add_node(material, "VertexColor", layer_name="Paint").outputs[0]
    feed(material, principled(material).inputs["Base Color"], paint)
    layer = card(material, place).color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color", (0.05, 0.2, 0.02, 1) * 4)


def second_uv_map(place):
    texels = [[(200, 40, 40, 255)] * 2 + [(40, 160, 40, 255)] * 2]
    mesh = card(textured("Atlas", texels, "Base Color")[0], place)
    layer = mesh.uv_layers.new(name="Atlas")
    layer.uv.foreach_set("vector", (0.75, 0.5) * 4)
    layer.active_render = True


def bumpy(place, from_behind):
    material = add_material("Bumpy", Base_Color=YELLOW)
    image = add_image("lean", [[(189, 82, 230, 255)]], is_data=True)
    color = add_node(material, "TexImage", image=image).outputs[0]
    normal = add_node(material, "NormalMap", ("Color", color)).outputs[0]
    feed(material, principled(material).inputs["Normal"], normal)
    card(material, place, from_behind=from_behind)


def glowing(place):
    texels = [[(90, 50, 30, 255)]]
    card(textured("Glow", texels, "Base Color", "Emission Color", Emission_Strength=3)[0], place)


def translucent_image(place, color):
    material, node = textured("Veins", [[(90, 170, 60, 255)]], "Base Color")
    card(with_translucent(material, color or node.outputs[0]), place)


def plain(place, **inputs):
    card(add_material("Plain", Base_Color=GREEN, **inputs), place)


CARDS = {
    "vertex colours": painted,
    "second UV map": second_uv_map,
    "normal map": lambda place: bumpy(place, False),
    "normal map from behind": lambda place: bumpy(place, True),
    "emission": glowing,
    "darkened": lambda p: card(textured("Dim", [[(250, 200, 90, 150)]], "Base Color")[0], p),
    "rough": lambda place: plain(place, Roughness=0.9),
    "glossy": lambda place: plain(place, Roughness=0.45),
    "no highlight": lambda place: plain(place, Roughness=0.45, Specular_IOR_Level=0),
    "translucent": lambda p: card(with_translucent(add_material("T", Base_Color=GREEN), YELLOW), p),
    "translucent, added": lambda place: card(
        with_translucent(add_material("Added", Base_Color=GREEN), GREEN, 0), place
    ),
    "translucent image": lambda place: translucent_image(place, None),
    "image and translucent colour": lambda place: translucent_image(place, YELLOW),
}
LIGHTS = {"front": (-20, -30, 0), "back": (-20, 150, 0)}


def row(name, count, pixels=SIDE, **fields):
    scene = f"{name}/{name}_wind_godot4.tscn"
    return Shot(scene, ((count - 1) / 2, 0), 1, STILL, (count * pixels, pixels), **fields)


def middles(picture):
    side = len(picture)
    return picture[side // 2, side // 2 :: side, :3].astype(int)


def bake_rounded():
    """One normal on a card seen from the front, and on one seen from behind."""
    material = add_material("Crown", Base_Color=YELLOW)
    for place in range(2):
        mesh = card(material, place, from_behind=place)
        mesh.shade_smooth()
        mesh.normals_split_custom_set([(0.8, 0.6, 0) if place else (-0.8, -0.6, 0)] * 4)
    card(add_material("Waxy", Base_Color=YELLOW, Subsurface_Weight=1), 2)


def needles():
    """Thin lines in two directions, which cover about a quarter."""
    y, x = np.mgrid[:256, :256]
    random = np.random.default_rng(1)
    covered = (random.random(512) < 0.14)[x + y] | (random.random(256) < 0.14)[x]
    return covered[..., None] * (60, 160, 40, 255)  # and the rest is clear black


def bake_layers():
    """A red disc before a green one, in either order of the faces, and a wall for a shadow."""
    y, x = np.mgrid[:64, :64] - 31.5
    alpha = (26 - np.hypot(x, y)).clip(0, 1) * 255
    red, green = (
        textured(name, np.dstack([np.full((64, 64, 3), color), alpha]), "Base Color", "Alpha")[0]
        for name, color in (("Red", (255, 0, 0)), ("Green", (0, 255, 0)))
    )
    for material, place, depth in (red, 0, 0), (green, 0, 0.2), (green, 1, 0), (red, 1, 0.2):
        card(material, place, depth=depth)
    card(red, 2, depth=-1)
    card(add_material("Wall"), 3)


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """The project, its shots, and what Cycles draws of the cards."""
    godot4.program()
    project, renders = tmp_path_factory.mktemp("looks"), tmp_path_factory.mktemp("cycles")
    (project / "project.godot").write_text("config_version=5\n")

    def bake(name):
        assert not meshport.bake_pivots(project / name, name=name, bake_size=16).warnings
        scenes.reset()

    scenes.reset()
    for place, build in enumerate(CARDS.values()):
        build(place)
    shots, wanted = {}, {}
    for light, angles in LIGHTS.items():
        lit = {"sun": True, "sun_angles": angles, "ambient": 0}
        lit |= {"shadows": False, "distance": 500}
        shots[light] = row("cards", len(CARDS), **lit)
        shots[f"rounded {light}"] = row("rounded", 3, **lit)
        wanted[light] = in_cycles.draw(shots[light], renders / f"{light}.png", 64)
    shots["back, with shadows"] = replace(shots["back"], shadows=True, distance=20)
    bake("cards")
    bake_rounded()
    bake("rounded")
    card(textured("Needles", needles(), "Base Color", "Alpha")[0], 0)
    bake("needles")
    shots |= {f"needles {side}": row("needles", 1, side) for side in NEEDLE_PIXELS}
    bake_layers()
    bake("layers")
    shots["layers"] = row("layers", 4, 64, sun=True, sun_angles=(0, -45, 0), ambient=0.1)
    godot4.import_project(project)
    return project, shots, wanted


@pytest.fixture(scope="module", params=godot4.METHODS)
def drawn(baked, request):
    project, shots, _ = baked
    return godot4.draw(project, shots, request.param)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("name", CARDS)
def test_a_card_has_the_color_that_cycles_gives_it(baked, drawn, name, light):
    place = list(CARDS).index(name)
    found, wanted = (middles(pictures[light])[place] for pictures in (drawn, baked[2]))
    np.testing.assert_allclose(found, wanted, atol=8)


def test_a_translucent_card_does_not_shade_itself(drawn):
    places = [place for place, name in enumerate(CARDS) if "translucent" in name]
    free, shadowed = (middles(drawn[name])[places] for name in ("back", "back, with shadows"))
    np.testing.assert_allclose(shadowed, free, atol=8)


def test_a_rounded_normal_lights_both_sides_of_a_card_alike(drawn):
    front, back, _ = middles(drawn["rounded front"])
    np.testing.assert_allclose(back, front, atol=2)
    assert front[1] > 180


def test_subsurface_lets_light_through(drawn):
    unlit, _, waxy = middles(drawn["rounded back"])
    assert waxy[1] > unlit[1] + 50


@pytest.mark.parametrize("side", NEEDLE_PIXELS)
def test_needles_do_not_thin_with_distance(drawn, side):
    covered = drawn[f"needles {side}"][..., 3] > 127
    assert covered.mean() == pytest.approx((needles()[..., 3] > 0).mean(), rel=0.25)


@pytest.mark.parametrize("side", NEEDLE_PIXELS)
def test_needles_do_not_darken_with_distance(drawn, side):
    color = in_cycles.mean_color(drawn[f"needles {side}"])
    np.testing.assert_allclose(color, (60, 160, 40), atol=8)


def test_the_nearer_leaf_hides_the_other_up_to_its_edge(drawn):
    first, second = drawn["layers"][:, :64], drawn["layers"][:, 64:128]
    for picture, hidden in (first, 1), (second, 0):
        shown = picture[picture[..., 3] > 0].astype(int)
        assert len(shown) == pytest.approx(math.pi * 25.5**2, rel=0.05)
        assert (shown[:, hidden] < shown[:, 1 - hidden] / 2).all()


def test_a_leaf_casts_the_shadow_of_its_outline(drawn):
    is_dark = drawn["layers"][:, 192:, 2] < 140
    assert is_dark.mean() == pytest.approx(math.pi * 25.5**2 / 64**2, abs=0.08)
