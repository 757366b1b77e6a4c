"""Players as Cycles draws them, beside a picture that is worked out from the rules."""

from itertools import combinations, product

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import meshport
from tests.files import pixels
from tests.player.blender import player_rules as rules
from tests.player.blender.players import add_player, area_vectors, of_every_kind, parts, quads_of
from tests.scenes import link, principled
from tests.skins import texels

X, Y, Z = np.eye(3)
# The picture's right and up.
VIEWS = {
    "front": (-X, Y),
    "back": (X, Y),
    "right": (-Z, Y),
    "left": (Z, Y),
    "top": (X, -Z),
    "bottom": (X, Z),
}


class Camera:
    """Orthographic, with two dots a skin pixel. It makes the materials glow in their colours."""

    def __init__(self, folder, centre, size):
        self.path, self.centre, self.size = folder / "render.png", np.array(centre), size
        scene = bpy.context.scene
        scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", size / 16
        render, cycles = scene.render, scene.cycles
        render.engine, render.filepath = "CYCLES", str(self.path)
        render.resolution_x = render.resolution_y = 2 * size
        render.film_transparent, render.dither_intensity = True, 0
        cycles.samples, cycles.use_denoising, cycles.filter_width = 1, False, 0.01
        scene.view_settings.view_transform = "Standard"
        for material in bpy.data.materials:
            inputs, links = principled(material).inputs, material.node_tree.links
            links.new(inputs["Base Color"].links[0].from_socket, inputs["Emission Color"])
            links.remove(inputs["Base Color"].links[0])
            inputs["Base Color"].default_value = (0, 0, 0, 1)
            inputs["Emission Strength"].default_value = 1

    def render(self, view):
        right, up = VIEWS[view]
        toward = np.cross(right, up)
        columns = np.array([right, up, toward, (self.centre + 100 * toward) / 16])
        rows = (columns[:, [0, 2, 1]] * (-1, 1, 1)).T
        bpy.context.scene.camera.matrix_world = Matrix([*rows, (0, 0, 0, 1)])
        bpy.ops.render.render(write_still=True)
        return pixels(self.path).astype(int)

    def trace(self, view, quads, rgba, shift):
        right, up = VIEWS[view]
        axes = np.array([right, up, np.cross(right, up)])
        steps = (np.arange(2 * self.size) + 0.5 - self.size) / 2
        dots = np.dstack(np.meshgrid(steps, -steps)) + shift
        picture, nearest = np.zeros((*dots.shape[:2], 4), int), np.full(dots.shape[:2], -np.inf)
        for quad in quads[area_vectors(quads) @ axes[2] > 1e-3]:
            corners = np.hstack([(quad[:, :3] - self.centre) @ axes.T, quad[:, 3:]])
            edges = corners[[1, 3]] - corners[0]
            along = (dots - corners[0, :2]) @ np.linalg.inv(edges[:, :2])
            depth, u, v = np.moveaxis(corners[0, 2:] + along @ edges[:, 2:], 2, 0)
            hit = ((along > 0) & (along < 1)).all(axis=2) & (depth > nearest)
            picture[hit], nearest[hit] = rgba[v[hit].astype(int), u[hit].astype(int)], depth[hit]
        return picture

    def assert_draws(self, quads, rgba):
        """From six sides, at each dot that is not on a texel's edge. Gives the colours seen."""
        seen = set()
        for view in VIEWS:
            shifts = product((-0.008, 0.008), repeat=2)
            expected, *others = (self.trace(view, quads, rgba, shift) for shift in shifts)
            is_sure = (expected == np.array(others)).all(axis=(0, 3))
            assert is_sure.mean() > 0.95
            assert np.abs(self.render(view) - expected)[is_sure].max() <= 1, view
            seen |= set(map(tuple, expected[is_sure & (expected[..., 3] > 0)].tolist()))
        return seen


@of_every_kind
@pytest.mark.parametrize("outer", [False, True], ids=["base", "outer"])
def test_every_texel_is_in_its_place(tmp_path, kind, outer):
    """The boxes stand along a diagonal, where none hides another from any side."""
    boxes, pose = rules.boxes(kind), rules.pose_of()
    for place, bone in enumerate(rules.RANKS):
        middle = np.add(boxes[bone].low, boxes[bone].high) / 2
        translation = ((place - 2.5) * np.array([10, 13, 10]) - middle).tolist()
        pose["bones"].append({"bone": bone, "rotation": (0, 0, 0), "translation": translation})
    meshport.pose_player(add_player(kind, show_outer_layer=outer), pose)
    quads = rules.posed_quads(kind, pose)
    shown = [quads[name] for name in quads if outer or name not in rules.OUTER]
    seen = Camera(tmp_path, (0, 0, 0), 80).assert_draws(np.concatenate(shown), texels(kind))
    assert len(seen) == {"classic": 1632, "slim": 1568, "legacy": 1184}[kind]


def test_the_front_reads_as_the_skin_does_whatever_the_alpha(tmp_path):
    rgba = texels()
    rgba[8:16, 8:16, 3] = 0
    add_player(rgba, show_outer_layer=False)
    front = Camera(tmp_path, (0, 16, 0), 32).render("front")[::2, ::2]
    assert np.abs(front[:8, 12:20] - texels()[8:16, 8:16]).max() <= 1
    assert np.abs(front[8:20, 8:12] - rgba[20:32, 44:48]).max() <= 1  # the right arm, on our left


def test_the_outer_layer_has_holes_below_a_tenth_and_an_inside(tmp_path):
    rgba = texels()
    rgba[:16, 32:, 3] = 0
    rgba[8:16, 40:44, 3], rgba[8:16, 44:48, 3] = 25, 26
    for name, obj in parts(add_player(rgba)).items():
        obj.hide_render = name != "hat"
    camera = Camera(tmp_path, (0, 28, 0), 8)
    bpy.context.scene.cycles.samples = 64
    for alpha in (camera.render("front")[..., 3], camera.render("back")[:, ::-1, 3]):
        assert not alpha[:, :8].any()
        assert alpha[:, 8:].mean() == pytest.approx(26, abs=4)


@pytest.mark.parametrize("preset", ["idle", "hold", "wave"])
@pytest.mark.parametrize("outer", [False, True], ids=["base", "outer"])
def test_where_boxes_overlap_the_higher_rank_shows(tmp_path, preset, outer):
    meshport.pose_player(add_player(show_outer_layer=outer), preset)
    quads = rules.posed_quads("classic", rules.PRESETS[preset])
    shown = [quads[name] for name in quads if outer or name not in rules.OUTER]
    Camera(tmp_path, (0.2, 16.1, 0.1), 36).assert_draws(np.concatenate(shown), texels())


def fight(a, b):
    """Whether two rectangles overlap in one plane, and face the same way."""
    normal, other = (area / np.linalg.norm(area) for area in area_vectors(np.array([a, b])))
    if normal @ other < 0.9999 or np.abs((b - a[0]) @ normal).max() > 0.009:
        return False
    axes = np.array([quad[i] - quad[0] for quad in (a, b) for i in (1, 3)]).T
    a, b = a @ axes, b @ axes
    return (np.minimum(a.max(0), b.max(0)) - np.maximum(a.min(0), b.min(0)) > 1e-3).all()


@pytest.mark.parametrize("preset", rules.PRESETS)
@pytest.mark.parametrize("kind", ["classic", "slim"])
def test_no_preset_puts_two_faces_in_one_plane(preset, kind):
    player = add_player(kind)
    meshport.pose_player(player, preset)
    quads = {name: quads_of(obj)[..., :3] for name, obj in parts(player).items()}
    assert fight(quads["head"][0], quads["head"][0])
    for one, other in combinations(quads, 2):
        assert not any(fight(*pair) for pair in product(quads[one], quads[other])), (one, other)
