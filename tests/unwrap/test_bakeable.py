"""Whether a mesh's own UVs will do for a bake."""

from dataclasses import replace

import numpy as np
import pytest

from meshport import _native
from meshport.snapshot import Domain
from tests.snapshots import attribute, cube
from tests.unwrap.shapes import terrain

GRID = terrain(100, height=0)
POINTS = GRID.positions[:, :2]
QUADS = POINTS[GRID.corner_vertices].reshape(-1, 4, 2)


def is_bakeable(uvs, domain=Domain.CORNER):
    mesh = replace(GRID, uv_sets=(attribute(uvs.reshape(-1, 2), domain),))
    return _native.uvs_are_bakeable(mesh.handle)


def test_faces_may_touch_and_be_mirrored():
    assert is_bakeable(QUADS)
    assert is_bakeable(QUADS[..., ::-1] / 4)
    assert is_bakeable(POINTS, Domain.POINT)


def test_stacked_folded_and_missing_uvs_will_not_do():
    assert not _native.uvs_are_bakeable(cube().handle)
    assert not _native.uvs_are_bakeable(GRID.handle)
    assert not is_bakeable(abs(QUADS - 0.5))
    assert not is_bakeable(abs(QUADS - 0.01))
    assert not is_bakeable(QUADS * (1, 0))
    assert not is_bakeable(QUADS / 1000)


@pytest.mark.parametrize("place", [QUADS[-1], np.zeros((4, 2))], ids=["stacked", "collapsed"])
@pytest.mark.parametrize(("count", "expected"), [(3, True), (40, False)])
def test_only_a_negligible_share_may_lack_a_place(place, count, expected):
    uvs = QUADS.copy()
    uvs[np.random.default_rng(0).choice(len(uvs), count)] = place
    assert is_bakeable(uvs) is expected
