"""What the wind must do to a plant, measured on the preview."""

import bpy
import numpy as np
import pytest

import meshport
from meshport.features.pivot.ui.wind import MESHPORT_PT_wind
from tests.pivot.blender.pivot_bakes import Baked, add_part, box_mesh
from tests.ui.blender.panels import Layout, drawn

UPRIGHT = (0, -np.pi / 2, 0)
CALM = {"gust_strength": 0}


def rod(name, length, at=(0, 0, 0), turn=UPRIGHT, parent=None, width=0.01, depth=0.01):
    """A part along its X. `at` and `turn` are in the world."""
    half = np.array([0, width, depth]) * length
    obj = add_part(name, box_mesh(-half, half + np.array([length, 0, 0])), location=at)
    obj.rotation_euler = turn
    if parent:
        bpy.context.view_layer.update()
        obj.parent, obj.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    return obj


def add_plant(height=4.0):
    """Each part starts at its parent's tip."""
    trunk = rod("Trunk", height)
    branch = rod("Branch", height / 4, (0, 0, height), (0, 0, np.pi / 2), trunk)
    twig = rod("Twig", height / 8, (0, height / 4, height), UPRIGHT, branch)
    leaf = rod("Leaf", height / 16, (0, height / 4, height * 9 / 8), UPRIGHT, twig, 0.3, 0)
    return trunk, branch, twig, leaf


class Blown:
    def __init__(self, folder):
        baked = Baked(folder, name="plant")
        self.obj, self._names = baked.merged, baked.names
        self.rest = self._points(self.obj)
        self._parts = np.zeros(len(self.rest), int)
        corners = [corner.vertex_index for corner in self.obj.data.loops]
        self._parts[corners] = baked.corner_parts(self.obj.data)

    @staticmethod
    def _points(obj):
        return np.array([vertex.co for vertex in obj.data.vertices])

    def now(self):
        return (
            self._points(self.obj.evaluated_get(bpy.context.evaluated_depsgraph_get())) - self.rest
        )

    def moves(self, times=(0.3, 1.1, 1.7, 2.6, 3.8, 5.3), **parameters):
        """By time and vertex."""
        poses = []
        for seconds in times:
            meshport.preview_wind(self.obj, time_scale=0, time_offset=seconds, **parameters)
            poses.append(self.now())
        return np.array(poses)

    def at(self, name, point):
        """The four vertices of a part that are nearest to a point."""
        away = np.linalg.norm(self.rest - point, axis=1)
        return np.argsort(np.where(self.of(name), away, np.inf))[:4]

    def of(self, name):
        return self._parts == self._names.index(name)


def longest(vectors):
    return np.linalg.norm(vectors, axis=-1).max()


@pytest.mark.parametrize("height", [0.1, 4, 40])
def test_a_plant_of_any_size_stands_sways_and_holds_together(tmp_path, height):
    add_plant(height)
    plant = Blown(tmp_path)
    moves = plant.moves(np.arange(8) * 0.6 * height**0.5) / height  # tall plants are slow
    assert longest(moves[:, plant.at("Trunk", 0)]) < 0.001
    top = moves[:, plant.at("Trunk", (0, 0, height))].mean(axis=1)
    assert 0.02 < longest(top) < 0.35
    assert np.ptp(top[:, :2], axis=0).min() > 0.005  # along the wind and across it
    for parent, child, y, z in (
        ("Trunk", "Branch", 0, 1),
        ("Branch", "Twig", 1 / 4, 1),
        ("Twig", "Leaf", 1 / 4, 9 / 8),
    ):
        ends = [plant.at(name, np.multiply((0, y, z), height)) for name in (parent, child)]
        assert longest(np.subtract(*(moves[:, end].mean(axis=1) for end in ends))) < 0.001


def test_a_scaled_plant_moves_as_one_of_that_size(tmp_path):
    trunk, *_ = add_plant(2)
    small = Blown(tmp_path)
    small.obj.scale = (8, 8, 8)
    scaled = small.moves() * 8
    bpy.data.objects.remove(small.obj)
    trunk.scale = (8, 8, 8)
    assert longest(Blown(tmp_path).moves() - scaled) < 0.01


@pytest.mark.parametrize("wind", [(1, 0, 0), (0, 1, 0)])
def test_one_piece_sways_whatever_its_axis(tmp_path, wind):
    add_part("Tree", box_mesh((-0.3, -0.3, 0), (0.3, 0.3, 3)))
    plant = Blown(tmp_path)
    moves = plant.moves(wind_direction=wind)
    assert longest(moves[:, plant.rest[:, 2] == 0]) < 0.002
    assert 0.06 < (moves[:, plant.rest[:, 2] > 0] @ wind).max() < 1


def test_a_tuft_leans_as_one_and_a_herb_beside_a_tree_keeps_its_size(tmp_path):
    rod("Tree", 10, (30, 0, 0))
    for number in range(5):
        rod(f"Blade{number}", 0.3, (number / 100, 0, 0), width=0.02, depth=0)
    plant = Blown(tmp_path)
    moves = plant.moves(np.arange(12) * 0.23)
    tips = [moves[:, plant.at(f"Blade{n}", (0, 0, 1)), 0].mean(axis=1) for n in range(5)]
    assert 0.5 < np.corrcoef(tips).min() < 0.99
    assert np.max(tips) > 0.05


def test_twist_and_flutter_are_motions_of_their_own(tmp_path):
    add_plant()
    plant = Blown(tmp_path)
    still = plant.moves(twist=0, flutter=0)
    flutter = plant.moves(flutter=2) - still
    assert longest(flutter[:, ~plant.of("Leaf")]) == 0
    assert longest(flutter[:, plant.at("Leaf", 0)]) < 0.001
    assert longest(flutter) > 0.02
    twist = plant.moves(twist=1, flutter=0) - still
    assert longest(twist[:, plant.at("Trunk", (0, 0, 4))].mean(axis=1)) < 0.005
    assert longest(twist[:, plant.at("Branch", (0, 1, 4))]) > 0.03


def test_arched_fronds_flutter_and_wood_does_not(tmp_path):
    rod("Wood", 1, width=0.05, depth=0.05)
    arch = [(np.sin(t), y, 1 - np.cos(t)) for t in np.linspace(0, np.pi, 9) for y in (-0.1, 0.1)]
    faces = [(k, k + 1, k + 3, k + 2) for k in range(0, 16, 2)]
    backs = [[corner + len(arch) for corner in face[::-1]] for face in faces]
    for name, points, sides in ("Open", arch, faces), ("Doubled", arch * 2, faces + backs):
        add_part(name, bpy.data.meshes.new(name)).data.from_pydata(points, [], sides)
    plant = Blown(tmp_path)
    flutter = plant.moves(flutter=2) - plant.moves(flutter=0)
    moving = [longest(flutter[:, plant.of(name)]) > 0.001 for name in ("Wood", "Open", "Doubled")]
    assert moving == [False, True, True]


@pytest.mark.parametrize("level", range(4))
def test_each_level_has_its_own_bend_and_speed(tmp_path, level):
    names = [obj.name for obj in add_plant()]
    plant, kind = Blown(tmp_path), names[level].lower()
    usual = plant.moves([1.3])
    for bend, speed in (2, 1), (1, 2):
        change = plant.moves([1.3], **{f"{kind}_bend": bend, f"{kind}_speed": speed}) - usual
        assert [longest(change[:, plant.of(name)]) > 1e-4 for name in names] == [
            each >= level for each in range(4)
        ]


def test_gusts_travel_down_the_wind(tmp_path):
    rod("Trunk", 4)
    plant = Blown(tmp_path)
    here = plant.moves([0, 2], sway=0, gust_speed=5)
    plant.obj.location.x = 10
    assert longest(here[0] - here[1]) > 0.02
    assert longest(plant.moves([2, 4]) - here) < 0.001


def test_neighbours_are_out_of_step_but_a_moving_plant_is_calm(tmp_path):
    add_plant()
    plant = Blown(tmp_path)
    here = plant.moves(**CALM)
    plant.obj.location, plant.obj.scale = (0.03, 0.02, 0.03), (1.001,) * 3  # one frame's worth
    assert longest(plant.moves() - here) < 0.02
    late = plant.moves([3000])
    plant.obj.scale = (1.003,) * 3
    assert longest(plant.moves([3000]) - late) < 0.01
    plant.obj.location = (4, 0, 0)
    assert longest(plant.moves() - here) > 0.2


def test_the_clock_wraps_without_a_jump(tmp_path):
    add_plant()
    plant, scene = Blown(tmp_path), bpy.context.scene
    odd = {"time_scale": 0.7313, "frequency": 0.4567, "gust_speed": 3.21, "twig_speed": 1.234}
    meshport.preview_wind(time_offset=11.1, **odd)
    poses = []
    for frame in 3600 * scene.render.fps - 1, 0, 1:
        scene.frame_set(frame)
        poses.append(plant.now())
    before, after = np.diff(poses, axis=0)
    assert longest(after) > 0.002
    assert longest((before - after)[~plant.of("Leaf")]) < 0.25 * longest(after)


def test_stiff_parts_stand_and_what_grows_from_a_pot_is_a_plant(tmp_path):
    pot = rod("Pot", 1, width=0.4, depth=0.4)
    stem = rod("Stem", 1, (0, 0, 0.9), parent=pot)
    pot["WindStiffness"] = 1
    plant = Blown(tmp_path)
    usual = plant.moves()
    assert longest(usual[:, plant.of("Pot")]) < 1e-6
    assert longest(usual[:, plant.at("Stem", 0)]) < 0.001
    assert longest(usual) > 0.1
    stem["WindStiffness"] = 0.75
    assert longest(Blown(tmp_path).moves()) == pytest.approx(longest(usual) / 4, rel=0.02)


@pytest.mark.parametrize("wrong", [-0.1, 2, "oak", [0.5, 0.5]])
def test_a_wrong_stiffness_is_refused(tmp_path, wrong):
    rod("Trunk", 1)["WindStiffness"] = wrong
    with pytest.raises(meshport.Error, match=r"WindStiffness of .Trunk. is not a number from 0"):
        Baked(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("registered")
def test_the_field_sets_the_selected_parts():
    parts = add_plant()
    for obj in parts:
        obj.select_set(obj in parts[1:3])
    parts[1].meshport_stiffness = 0.5
    assert [obj.get("WindStiffness") for obj in parts] == [None, 0.5, 0.5, None]
    assert parts[2].meshport_stiffness == 0.5


@pytest.mark.usefixtures("registered")
def test_an_older_bake_and_its_preview_keep_working(tmp_path, monkeypatch):
    add_plant()
    plant, shown = Blown(tmp_path), []
    del plant.obj["_meshport_wind"]["files"]["wind_parts"]
    interface = meshport.preview_wind(time_scale=0, sway=0.3).node_group.interface
    for socket in interface.items_tree[8:]:
        interface.remove(socket)
    monkeypatch.setattr(Layout, "prop", lambda *_, text: shown.append(text))
    drawn(MESHPORT_PT_wind)
    assert shown[-1] == "Time Offset"
    moves = plant.moves(twist=1)
    assert longest(moves[:, plant.at("Trunk", 0)]) < 0.001
    assert 0.1 < longest(moves) < 1.5
    assert longest(plant.moves(sway=0.3, side_sway=0.5, trunk_bend=1) - moves) == 0
