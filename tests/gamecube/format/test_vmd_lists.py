"""Display lists, played back by the independent reader."""

from collections import Counter

import numpy as np
import pytest

from tests.gamecube.core_calls import display_list
from tests.readers.vmd import Model, play


def grid(columns, rows):
    cells = np.arange((columns + 1) * rows).reshape(rows, -1)[:, :-1].reshape(-1, 1)
    above = columns + 1
    return (cells + np.array([0, 1, above + 1, 0, above + 1, above])).reshape(-1, 3)


def soup(random, vertices, count):
    """With few vertices, it is full of repeated triangles and edges that many share."""
    return np.array([random.choice(vertices, 3, replace=False) for _ in range(count)])


def torn_grid(random):
    triangles = grid(*random.integers(1, 25, 2))
    flipped = random.random(len(triangles)) < 0.05
    triangles[flipped] = triangles[flipped, ::-1]
    return random.permutation(triangles)[: max(1, int(len(triangles) * random.uniform(0.7, 1.1)))]


def windings(triangles):
    """Counts the triangles, from whichever corner they start."""
    order = (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3
    return Counter(map(tuple, np.take_along_axis(triangles, order, axis=1).tolist()))


def write(triangles, envelopes=None, has_normals=True):
    """Each vertex is its own number, in four bytes."""
    numbers = np.arange(triangles.max() + 1, dtype=">u4").view(np.uint8).reshape(-1, 4)
    return display_list(triangles, numbers, envelopes, has_normals)


def round_trip(triangles, envelopes=None, has_normals=True):
    """(playback, batches) of a list that must draw exactly these triangles."""
    data, sent, batches, loads = write(triangles, envelopes, has_normals)
    played = play(data, 4, skinned=envelopes is not None, has_normals=has_normals)
    numbers = played.vertices.copy().view(">u4")[:, 0]
    assert windings(numbers[played.triangles]) == windings(triangles)
    if envelopes is not None:
        assert np.array_equal(played.envelopes, envelopes[numbers])
    assert (sent, loads) == (len(numbers), played.loads)
    return played, batches


@pytest.mark.parametrize("envelope_count", [None, 1, 10, 11, 40, 65535])
@pytest.mark.parametrize("shape", ["soup", "torn grid"])
def test_unstripping_gives_back_the_triangles_and_their_envelopes(shape, envelope_count):
    for seed in range(30):
        random = np.random.default_rng(seed)
        if shape == "soup":
            triangles = soup(random, random.integers(3, 30), random.integers(1, 200))
        else:
            triangles = torn_grid(random)
        envelopes = envelope_count and random.integers(0, envelope_count, triangles.max() + 1)
        _, batches = round_trip(triangles, envelopes, has_normals=seed % 2 == 0)
        assert batches == 1 or envelope_count > 10


def test_a_grid_takes_a_strip_a_row():
    played, _ = round_trip(grid(30, 30))
    assert len(played.commands) <= 30


def test_a_closed_band_is_one_strip():
    band = grid(20, 1)
    band[band % 21 == 20] -= 20
    played, _ = round_trip(band)
    assert played.commands == [(0x98, 42)]


def test_no_command_counts_past_65535():
    played, _ = round_trip(grid(40_000, 1))
    assert len(played.commands) == 2
    played, _ = round_trip(np.arange(90_000).reshape(-1, 3))
    assert played.commands == [(0x90, 65535), (0x90, 90_000 - 65535)]


def test_a_limb_loads_each_matrix_once():
    rings = np.arange(9 * 101) // 9
    played, batches = round_trip(grid(8, 100), rings)
    assert (played.loads, batches) == (101, 12)


def test_separate_parts_share_a_batch():
    _, batches = round_trip(np.arange(300).reshape(-1, 3), np.arange(300) // 3)
    assert batches == 10


def test_an_envelope_in_every_triangle_stays_in_its_slot():
    rim = np.arange(1, 20_000)
    played, _ = round_trip(np.stack([0 * rim, rim, rim + 1], axis=1), np.arange(20_001))
    assert played.loads == 20_001


def test_equal_input_gives_equal_bytes():
    random = np.random.default_rng(0)
    triangles, envelopes = soup(random, 50, 500), random.integers(0, 30, 50)
    assert write(triangles, envelopes).data == write(triangles, envelopes).data


def test_no_triangles_give_no_bytes():
    nothing = np.zeros((0, 3), np.uint32), np.zeros((0, 2), np.uint8)
    data, *stats = display_list(*nothing, None, False)
    assert (len(data), stats) == (0, [0, 0, 0])


@pytest.mark.parametrize("triangle", [(0, 1, 3), (0, 1, 0)])
def test_a_missing_or_repeated_vertex_is_refused(triangle):
    with pytest.raises(ValueError, match="BAD_INDEX"):
        display_list([triangle], np.zeros((3, 2), np.uint8), np.zeros(3))


def test_the_reader_agrees_with_a_file_from_another_writer(samples):
    fox = Model(samples / "gamecube/fox.vmd")
    points = fox.corners()
    assert len(points) == 576
    assert np.allclose([points.min(axis=(0, 1)), points.max(axis=(0, 1))], fox.bounds, atol=0.01)
    assert np.linalg.det(points).sum() < 0, "seen from outside, the triangles are clockwise"
