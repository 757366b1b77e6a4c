"""Finding the plants of a scene, and what stands still in it."""

import numpy as np
import pytest

from meshport.core.report import Report
from meshport.features.pivot.format.auto_rig import PLANT_KEY, rig_scene
from meshport.features.pivot.options import STIFFNESS_KEY, FoliageOptions
from meshport.snapshot import Node, Scene
from tests.low_poly_plants import KINDS, STILL, blob, build, lathe
from tests.snapshots import matrix
from tests.trees import triangulated

FLOOR = triangulated([(-20, -20, 0), (20, -20, 0), (20, 20, 0), (-20, 20, 0)], [(0, 1, 2, 3)])
BALL = triangulated(*blob(np.random.default_rng(0), STILL, (0, 0, 0.4), 0.5)[1:3])


def rigged(*objects):
    """Each object is a name, a mesh, a place and maybe properties. Returns parts and warnings."""
    nodes = tuple(
        Node(name, matrix(at), index, properties=dict(*properties))
        for index, (name, _, at, *properties) in enumerate(objects)
    )
    scene, report = Scene(name="", nodes=nodes, meshes=tuple(own[1] for own in objects)), Report()
    scene = rig_scene(scene, (), FoliageOptions(), (0, 0, 0), report)
    return [n for n in scene.nodes if n.mesh is not None], [w.code for w in report.warnings]


def stiffnesses(parts):
    found = {}
    for part in parts:
        own = part.properties
        found.setdefault(own[PLANT_KEY], set()).add(own.get(STIFFNESS_KEY, 0))
    return found


def test_a_floor_and_a_rock_stand_still_and_join_no_plants():
    tree = build("ball_tree", 0)[1]
    parts, warnings = rigged(
        ("Plane", FLOOR, (0, 0, 0)),
        ("A", tree, (-5, 0, 0)),
        ("B", tree, (5, 0, 0), {STIFFNESS_KEY: 0.25}),
        ("Sphere", BALL, (0, 9, 0)),
        ("Bush", BALL, (0, -9, 0)),
    )
    assert stiffnesses(parts) == {"Plane": {1}, "A": {0}, "B": {0.25}, "Sphere": {1}, "Bush": {0}}
    assert not warnings


def test_a_flat_crown_is_no_floor():
    parts, _ = rigged(
        ("Trunk", triangulated(*lathe(STILL, (0, 0, 0), [(0.2, 0), (0.1, 4)])[1:3]), (0, 0, 0)),
        ("Crown", triangulated(*lathe(STILL, (0, 0, 0), [(3, 0), (2, 0.5)])[1:3]), (0, 0, 3.8)),
        ("Top", BALL, (0, 0, 4.2)),
    )
    assert stiffnesses(parts) == {"Trunk": {0}}


def test_a_pot_stays_stiff_whatever_the_plant_has_and_its_axis_points_away_from_it():
    parts, _ = rigged(("Pot", build("potted_flower", 0)[1], (0, 0, 0), {STIFFNESS_KEY: 0.5}))
    still = [part.matrix for part in parts if part.properties[STIFFNESS_KEY] == 1]
    assert sorted(own[2, 3] for own in still) == pytest.approx([0, 0.21])
    assert [own[2, 0] for own in still] == [-1, -1]


def test_an_artists_stiffness_frees_what_was_taken_for_a_rock():
    parts, _ = rigged(("Rock", BALL, (0, 0, 0), {STIFFNESS_KEY: 0}))
    assert (stiffnesses(parts), parts[0].matrix[2, 0]) == ({"Rock": {0}}, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_good_plant_gets_no_warning(kind):
    assert rigged(("Mesh", build(kind, 0)[1], (3, 0, 2)))[1] == []


def test_cards_in_the_air_hold_together_with_a_warning():
    bush = build("card_bush", 0)[1]
    faces = bush.corner_vertices.reshape(-1, 4).tolist()
    parts, warnings = rigged(
        ("Cloud", triangulated(np.add(bush.positions, (0, 0, 5)), faces), (0, 0, 0))
    )
    assert (sum(part.parent is None for part in parts), warnings) == (1, ["NOT_A_PLANT"])
