"""Finding the rig of a plant that is one mesh, against plants whose rig is known."""

import numpy as np
import pytest

import meshport
from meshport.features.pivot.format.foliage import find_foliage, fit_pivot, limit_levels
from meshport.features.pivot.format.parts import MAX_PARTS
from tests.snapshots import CUBE_CORNERS, CUBE_SIDES, matrix
from tests.trees import MEASURING_SEED, SHAPES, grow, hits, score, triangulated

IDENTITY = np.eye(4)
X, Y, Z = np.eye(3)


def beam(start, end, width=0.1):
    """The corners of a square bar."""
    along = np.subtract(end, start)
    side = np.cross(along, (0.1, 1, 0.2))
    sides = [v * width / np.linalg.norm(v) for v in (side, np.cross(along, side))]
    return start + np.subtract(CUBE_CORNERS, (0, 0.5, 0.5)) @ [along, *sides]


def beams(*corners):
    faces = [[8 * i + v for v in side] for i in range(len(corners)) for side in CUBE_SIDES]
    return triangulated(np.concatenate(corners), faces)


def loose_triangles(corners):
    return triangulated(corners, np.arange(3 * len(corners)).reshape(-1, 3))


def placed(degrees=0, location=(0, 0, 0), scale=1, plane=(0, 1)):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.eye(4)
    turn[np.ix_(plane, plane)] = [(cosine, -sine), (sine, cosine)]
    return matrix(location) @ turn @ matrix(scale=scale)


def moved(points, transform):
    return points @ transform[:3, :3].T + transform[:3, 3]


def assert_rigid(matrices):
    turns = matrices[..., :3, :3]
    assert np.isfinite(matrices).all()
    assert np.allclose(turns @ turns.swapaxes(-1, -2), np.eye(3), atol=1e-5)
    assert (np.linalg.det(turns) > 0).all()
    assert (matrices[..., 3, :] == (0, 0, 0, 1)).all()


def assert_sound(foliage, mesh, *, in_order=True):
    """Levels that rise by one from parent to child leave no room for a cycle."""
    parents, levels, others = foliage.parents, foliage.levels, foliage.runners_up
    assert np.array_equal(np.sort(np.concatenate(foliage.faces)), np.arange(mesh.face_count))
    assert not in_order or (np.diff([int(faces[0]) for faces in foliage.faces]) > 0).all()
    assert parents.min() == -1
    assert np.array_equal(levels, np.where(parents < 0, 0, levels[parents] + 1))
    assert (others != np.arange(len(others))).all()
    assert ((others != parents) | (others == -1)).all()
    assert_rigid(foliage.matrices)


def assert_pivot(pivot, contact, axis):
    assert_rigid(pivot)
    assert pivot[:3, 3] == pytest.approx(contact, abs=0.05)
    assert pivot[:3, 0] @ axis > 0.99


def assert_same_rig(found, expected, transform=IDENTITY):
    """Rounding may tip a few close calls."""
    back = np.linalg.inv(transform) @ found.matrices
    axes = back[:, :3, 0] / np.linalg.norm(back[:, :3, 0], axis=1, keepdims=True)
    assert (found.parents == expected.parents).mean() >= 0.99
    distances = np.linalg.norm(back[:, :3, 3] - expected.matrices[:, :3, 3], axis=1)
    assert (distances < 0.005).mean() >= 0.98
    assert ((axes * expected.matrices[:, :3, 0]).sum(axis=1) > 0.99).mean() >= 0.98


TRUNK, BRANCH = beam((0, 0, 0), (0, 0, 4), 0.3), beam((0, 0, 2), (2, 0, 2))


@pytest.fixture(scope="module")
def tree():
    return grow("broadleaf", 1000, MEASURING_SEED)


@pytest.fixture(scope="module")
def rig(tree):
    return find_foliage(tree.mesh(), IDENTITY)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("count", "seeds"), [(100, 5), (1000, 1), pytest.param(5000, 2, marks=pytest.mark.release)]
)
def test_parents_pivots_and_axes_are_the_true_ones(shape, count, seeds):
    right = []
    for seed in range(MEASURING_SEED, MEASURING_SEED + seeds):
        tree = grow(shape, count, seed)
        mesh = tree.mesh()
        foliage = find_foliage(mesh, IDENTITY)
        assert_sound(foliage, mesh)
        right.append(hits(tree, foliage))
    parents, pivots, axes = np.hstack(right).mean(axis=1)
    assert parents >= 0.98
    assert pivots >= 0.95
    assert axes >= 0.95


def test_the_score_counts_each_kind_of_miss(tree, rig):
    matrices = np.zeros_like(rig.matrices)
    matrices[:, :3, 0], matrices[:, :3, 3] = tree.axes, tree.contacts
    parents = tree.parents.copy()
    parents[:100] += 1
    matrices[:200, 0, 3] += 0.06 * tree.lengths[:200]
    matrices[:300, :3, 0] *= -1
    assert score(tree, rig._replace(parents=parents, matrices=matrices)) == (0.9, 0.8, 0.7)


def test_faces_that_share_no_vertex_count_as_joined(tree, rig):
    corners = iter(range(sum(map(len, tree.faces))))
    faces = [[next(corners) for _ in face] for face in tree.faces]
    found = find_foliage(triangulated(tree.positions[np.concatenate(tree.faces)], faces), IDENTITY)
    assert list(map(list, found.faces)) == list(map(list, rig.faces))
    assert_same_rig(found, rig)


def test_welding_the_seams_changes_nothing(tree, rig):
    positions, numbers = np.unique(tree.positions, axis=0, return_inverse=True)
    assert len(positions) < len(tree.positions)
    faces = [numbers.ravel()[face] for face in tree.faces]
    assert_same_rig(find_foliage(triangulated(positions, faces), IDENTITY), rig)


def test_vertices_without_a_face_are_not_the_ground(tree, rig):
    positions = np.vstack([tree.positions, (0, 0, -50)])
    assert_same_rig(find_foliage(triangulated(positions, tree.faces), IDENTITY), rig)


@pytest.mark.parametrize(
    "transform",
    [
        placed(70, (3, -2, 5)),
        placed(location=(1e5, -2e5, 3e3)),
        placed(scale=1e-3),
        placed(scale=1e3),
        placed(scale=(-1, 1, 1)),
    ],
    ids=["turned", "far", "tiny", "huge", "mirrored"],
)
def test_the_rig_follows_the_object(tree, rig, transform):
    mesh = tree.mesh()
    found = find_foliage(mesh, transform)
    assert_sound(found, mesh)
    assert_same_rig(found, rig, transform)


@pytest.mark.parametrize(
    "transform",
    [
        placed(90, scale=0.01, plane=(1, 2)),
        placed(scale=1e3),
        placed(20, scale=(1, 3, 0.2)),
        placed(location=(100, -200, 30)),
    ],
    ids=["y up in centimetres", "tiny", "stretched", "off its origin"],
)
def test_only_the_shape_in_the_world_matters(tree, rig, transform):
    mesh = triangulated(moved(tree.positions, np.linalg.inv(transform)), tree.faces)
    found = find_foliage(mesh, transform)
    assert_sound(found, mesh)
    assert_same_rig(found, rig)


def test_grass_on_a_slope_has_only_roots():
    grass = grow("grass", 1000, MEASURING_SEED)
    assert (find_foliage(grass.mesh(), placed(10, plane=(0, 2))).parents < 0).mean() >= 0.98


def test_every_tree_of_a_grove_is_a_root():
    found = find_foliage(beams(TRUNK, BRANCH, BRANCH + 5 * X, TRUNK + 5 * X), IDENTITY)
    assert found.parents.tolist() == [-1, 0, 3, -1]
    assert len(found.detached) == 0
    assert_pivot(found.matrices[2], (5, 0, 2), X)
    assert_pivot(found.matrices[3], (5, 0, 0), Z)


@pytest.mark.parametrize("degrees", [90, 180])
def test_the_cursor_roots_a_plant_on_a_wall_or_a_ceiling(tree, degrees):
    transform = placed(degrees, (1, 2, 3), plane=(1, 2))
    root = np.flatnonzero(tree.parents < 0)
    found = find_foliage(tree.mesh(), transform, moved(tree.contacts[root[0]], transform))
    assert np.array_equal(np.flatnonzero(found.parents < 0), root)
    upright = found._replace(matrices=np.linalg.inv(transform) @ found.matrices)
    assert score(tree, upright).meets_targets()


def test_a_cursor_beside_the_plant_roots_the_nearest_part():
    found = find_foliage(beams(BRANCH, TRUNK), IDENTITY, 5 * Z)
    assert found.parents.tolist() == [1, -1]
    assert_pivot(found.matrices[1], 4 * Z, -Z)


@pytest.mark.parametrize("most", [1, 2, 3, 4])
def test_parts_below_the_last_level_join_their_ancestor(tree, rig, most):
    found = limit_levels(rig, most)
    assert_sound(found, tree.mesh(), in_order=False)
    kept = np.flatnonzero(rig.levels < most)
    assert np.array_equal(found.matrices, rig.matrices[kept])
    assert np.array_equal(np.append(kept, -1)[found.parents], rig.parents[kept])
    for part, faces in enumerate(rig.faces):
        host = part
        while rig.levels[host] >= most:
            host = rig.parents[host]
        assert faces[0] in found.faces[kept.searchsorted(host)]


def test_a_part_that_touches_nothing_hangs_on_the_nearest():
    stray = beam((2.5, 0, 2), (3.5, 0, 2), 0.05)
    found = find_foliage(beams(TRUNK, stray, BRANCH), IDENTITY)
    assert found.parents.tolist() == [-1, 2, 0]
    assert found.detached.tolist() == [1]
    assert_pivot(found.matrices[1], (2.5, 0, 2), X)


def test_a_branch_that_floats_keeps_its_twig():
    twig = beam((2, 0, 2), (2, 0, 2.6), 0.03)
    found = find_foliage(beams(twig, BRANCH + X, TRUNK), IDENTITY)
    assert found.parents.tolist() == [1, 2, -1]
    assert found.detached.tolist() == [1]


def test_a_twig_between_two_like_branches_is_a_close_call():
    left, right = (beam((0, y, 2), (2, -y, 2)) for y in (-0.1, 0.1))
    found = find_foliage(beams(TRUNK, left, right, beam((1, 0, 2), (1, 0, 2.6), 0.03)), IDENTITY)
    assert {found.parents[3], found.runners_up[3]} == {1, 2}
    assert find_foliage(beams(TRUNK, BRANCH), IDENTITY).runners_up.tolist() == [-1, -1]


JUNK = {
    "tangle": lambda corners: corners,
    "dust": lambda corners: corners[:, :1] + corners * 1e-3,
    "flat": lambda corners: corners * (1, 1, 0),
    "on a line": lambda corners: corners * (0, 0, 1),
    "points": lambda corners: corners[:, [0, 0, 0]],
    "needles": lambda corners: corners[:, [0, 1, 1]],
    "all sizes": lambda corners: corners * np.logspace(-30, 30, len(corners))[:, None, None],
}


@pytest.mark.parametrize("kind", JUNK)
@pytest.mark.parametrize("options", [{}, {"cursor": np.zeros(3)}], ids=str)
def test_junk_gets_a_sound_hierarchy(kind, options):
    for count in (2, 7, 200):
        corners = JUNK[kind](np.random.default_rng(count).normal(size=(count, 3, 3)))
        mesh = loose_triangles(corners)
        found = find_foliage(mesh, IDENTITY, **options)
        assert_sound(found, mesh)
        assert_sound(limit_levels(found, 2), mesh, in_order=False)


def test_a_ring_of_parts_that_each_start_in_the_next_is_no_cycle():
    points = np.array([(0, 0, 6), (2, 0, 6), (1, 2, 6)])
    ring = [beam(points[i - 1], 1.3 * points[i] - 0.3 * points[i - 1]) for i in range(3)]
    mesh = beams(*ring, TRUNK)
    found = find_foliage(mesh, IDENTITY)
    assert_sound(found, mesh)
    assert np.flatnonzero(found.parents < 0).tolist() == [3]


def test_one_piece_stands_on_its_foot():
    found = find_foliage(beams(TRUNK), IDENTITY)
    assert found.parents.tolist() == [-1]
    assert_pivot(found.matrices[0], (0, 0, 0), Z)


def test_a_mesh_without_faces_is_refused():
    with pytest.raises(meshport.Error, match="Tree") as caught:
        find_foliage(triangulated([X, Y], []), IDENTITY)
    assert caught.value.code == "ONE_PART"


def test_as_many_parts_as_a_bake_holds_and_no_more():
    spots = np.array([(*divmod(index, 200), 0) for index in range(MAX_PARTS + 1)])
    blades = spots[:, None] + [(0, 0, 0), (0.1, 0, 0), (0, 0, 1)]
    assert len(find_foliage(loose_triangles(blades[1:]), IDENTITY).faces) == MAX_PARTS
    with pytest.raises(meshport.Error, match=r"30,?720") as caught:
        find_foliage(loose_triangles(blades), IDENTITY)
    assert caught.value.code == "OUT_OF_RANGE"


def test_a_pivot_moves_to_the_end_at_the_given_parent():
    branch, trunk = beams(BRANCH), beams(TRUNK)
    assert_pivot(fit_pivot(branch, IDENTITY, trunk, IDENTITY), (0, 0, 2), X)
    assert_pivot(fit_pivot(branch, IDENTITY, trunk, matrix(2 * X)), (2, 0, 2), -X)
    assert_pivot(fit_pivot(branch, IDENTITY, trunk, matrix(9 * X)), (2, 0, 2), -X)
    assert_pivot(fit_pivot(branch, placed(90, Z), trunk, IDENTITY), (0, 0, 3), Y)


def test_a_pivot_without_a_parent_is_at_the_lower_end():
    assert_pivot(fit_pivot(beams(TRUNK), matrix(X), None, IDENTITY), X, Z)
    assert_pivot(fit_pivot(beams(TRUNK), placed(180, plane=(1, 2)), None, IDENTITY), -4 * Z, Z)


@pytest.mark.parametrize("shape", SHAPES)
def test_pivots_fitted_to_the_true_parents_are_the_true_ones(shape):
    tree = grow(shape, 100, MEASURING_SEED)
    found = find_foliage(tree.mesh(), IDENTITY)
    meshes = [triangulated(tree.positions, [tree.faces[f] for f in own]) for own in found.faces]
    pivots = [
        fit_pivot(mesh, IDENTITY, meshes[parent] if parent >= 0 else None, IDENTITY)
        for mesh, parent in zip(meshes, tree.parents, strict=True)
    ]
    assert score(
        tree, found._replace(parents=tree.parents, matrices=np.array(pivots))
    ).meets_targets()
