"""The automatic UV layout."""

import numpy as np
import pytest

from meshport import _native
from tests.snapshots import CUBE_CORNERS, CUBE_SIDES, cube, matrix, mesh_of
from tests.unwrap import shapes
from tests.unwrap.layouts import Layout

HARD = {
    "spiral": shapes.spiral(90),
    "uneven spiral": shapes.spiral(47),
    "crumpled": shapes.crumpled(16),
    "tangle": shapes.tangle(60),
    "confetti": shapes.confetti(300),
    "two-sided": shapes.two_sided(shapes.terrain(6)),
    "bow tie": mesh_of([(0, 0, 0), (1, 1, 0), (1, 0, 0), (0, 1, 0)], [range(4)]),
    "two turns round a vertex": mesh_of(
        [(0, 0, 0), *((np.cos(a), np.sin(a), a / 99) for a in np.arange(13) * 4 * np.pi / 13)],
        [(0, 1 + i, 1 + (i + 1) % 13) for i in range(13)],
    ),
}


@pytest.mark.parametrize(("side", "gutter"), [(128, 2), (512, 4)])
@pytest.mark.parametrize("name", HARD)
def test_each_face_gets_a_place_of_its_own(name, side, gutter):
    Layout(HARD[name], side).check(gutter)


@pytest.mark.parametrize(("length", "fill"), [(1, 0.95), (2, 0.75), (10, 0.55)])
def test_terrain_fills_the_texture_evenly(length, fill):
    layout = Layout(shapes.terrain(30, length=length), 512)
    assert layout.fill > fill
    assert layout.stretch() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("scale", [1, (1, 2, 5), (-1, 2, 1), 1e-20, 1e20])
def test_a_box_lies_along_the_axes_at_its_scale(scale):
    layout = Layout(cube(), 256, matrix((1e9, 0, 0), scale))
    layout.check(2)
    assert layout.stretch() == pytest.approx(1, abs=1e-3)
    quads = layout.uvs.reshape(6, 4, 2)
    assert abs(quads - np.roll(quads, 1, axis=1)).min(axis=2).max() < 1e-6


def test_a_pipe_of_long_faces_is_not_cut_into_strips():
    height, angle = np.mgrid[0:20:2j, 0 : 2 * np.pi : 33j]
    pipe = shapes.sheet(np.dstack([np.cos(angle), np.sin(angle), height]))
    assert len(set(Layout(pipe, 256).charts())) <= 5


def test_split_vertices_give_the_layout_of_welded_ones():
    mesh = shapes.terrain(12, height=0.2)
    assert np.array_equal(Layout(shapes.split(mesh), 256).uvs, Layout(mesh, 256).uvs)


def test_faces_without_area_take_no_room():
    uvs = Layout(mesh_of(CUBE_CORNERS, [*CUBE_SIDES, (0, 0, 1)]), 64).uvs
    assert np.array_equal(uvs[:24], Layout(cube(), 64).uvs)
    assert not uvs[24:].any()
    assert not _native.unwrap(cube().handle, matrix(scale=0), 64).any()
    assert _native.unwrap(mesh_of([], []).handle, matrix(), 64).shape == (0, 2)


@pytest.mark.parametrize(("count", "gutter"), [(150, 1), (256, 0), (1024, 0)])
def test_the_gutter_gives_way_to_many_charts(count, gutter):
    Layout(shapes.confetti(count), 32).check(gutter)


def test_more_charts_than_texels_still_lie_apart():
    layout = Layout(shapes.confetti(200), 4)
    assert layout.flat_areas.min() > 0
    assert 0.2 < layout.fill < 1
    assert layout.raster(zoom=64)[0].max() == 1


@pytest.mark.parametrize("side", [0, 16385])
def test_a_side_out_of_range_is_refused(side):
    with pytest.raises(ValueError, match="side must be from 1 to 16384"):
        _native.unwrap(cube().handle, matrix(), side)


@pytest.mark.parametrize("side", [128, 512])
def test_filling_gives_the_texels_round_a_chart_its_colour(side):
    layout = Layout(HARD["crumpled"], side)
    owners, charts = layout.raster()[1], layout.charts()
    colors = np.random.default_rng(0).integers(1, 256, (len(charts), 4), np.uint8)
    baked = colors[charts[owners]] * (owners >= 0)[..., None]
    filled = _native.alpha_fill_hidden(baked)
    for y, x in np.ndindex(3, 3):
        beside = np.roll(filled, (y - 1, x - 1), (0, 1))
        assert np.array_equal(beside[owners >= 0, :3], baked[owners >= 0, :3])
