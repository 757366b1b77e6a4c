"""Rigging the kinds of plant that artists make."""

import numpy as np
import pytest

from meshport import _native
from meshport.features.pivot.format.foliage import find_foliage
from tests.low_poly_plants import ANY, CHILD, KINDS, ROOT, STILL, build, cards, joined, lathe, trunk
from tests.snapshots import matrix


def faults(kind, seed, scale=1):
    pieces, mesh = build(kind, seed)
    found = find_foliage(mesh, matrix(scale=scale))
    assert len(found.faces) == len(pieces)
    size = np.ptp(mesh.positions, axis=0).max()
    wrong = ["detached"] if len(found.detached) else []
    for index, piece in enumerate(pieces):
        role = ROOT if found.parents[index] < 0 else CHILD
        role = STILL if found.shapes[index] == _native.PART_STILL else role
        pivot = found.matrices[index, :3, 3] / scale
        if piece.role not in (role, ANY):
            wrong.append(f"a {piece.role} is taken for a {role}")
        elif role != STILL and piece.start is not None:
            wrong += ["pivot"] if np.linalg.norm(pivot - piece.start) > 0.08 * size else []
    return wrong


@pytest.mark.parametrize("kind", KINDS)
def test_each_piece_gets_its_role_and_its_pivot(kind):
    for seed, scale in enumerate((1, 0.01, 100)):
        assert not faults(kind, seed, scale)


def test_a_bush_of_cards_has_one_root_under_its_middle():
    _, mesh = build("card_bush", 0)
    found = find_foliage(mesh, np.eye(4))
    assert np.bincount(found.levels).tolist() == [1, 119]
    foot = found.matrices[found.levels.argmin()]
    assert foot[:3, 3] == pytest.approx((0, 0, mesh.positions[:, 2].min()), abs=0.1)
    assert foot[2, 0] == pytest.approx(1)


def test_cards_hang_on_the_wood():
    found = find_foliage(build("card_tree", 0)[1], np.eye(4))
    assert np.bincount(found.levels).tolist() == [1, 150]


def test_warped_and_cupped_cards_are_no_crowns():
    random = np.random.default_rng(0)
    stem, top = trunk(random)
    flat = cards(random, CHILD, top, 1, 300, 0.3)
    warped = [card._replace(points=card.points + random.normal(0, 0.08, (4, 3))) for card in flat]
    cup = [(0.2, 0), (0.05, 0.08)]
    cupped = [lathe(CHILD, at, cup, caps=False) for at in top + random.normal(0, 0.4, (100, 3))]
    found = find_foliage(joined(random, [stem, *warped, *cupped]), np.eye(4))
    assert _native.PART_LUMP not in found.shapes
    assert found.levels.max() <= 2
