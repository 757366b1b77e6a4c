"""How many keys the clip encoder keeps, and what it refuses."""

import struct

import numpy as np
import pytest

from meshport import _native


def encode(motions, tolerance=1e-3, parents=(-1,), moved=(0,)):
    """Nodes that each move the cube from -1 to 1. Gives (channel, mask, keys) of each track."""
    count = len(parents)
    builder, zeros = _native.vmd_builder(np.eye(4), (), 0, False), np.zeros(count, np.uint8)
    at_rest = np.tile(np.eye(4), (count, 1, 1))
    _native.vmd_add_nodes(builder, at_rest, np.array(parents, np.int32), zeros, zeros)
    clip = _native.vmd_add_clip(
        builder,
        b"",
        30,
        np.array(moved, np.int32),
        np.ascontiguousarray(motions, np.float64).reshape(-1, len(moved), 4, 4),
        np.array([[(-1, -1, -1), (1, 1, 1)]] * count, np.float64),
        1,
        tolerance,
    )
    nodes = (b"",) * count, at_rest[:, :3].astype(np.float32)
    file = _native.vmd_file(builder, nodes, (), (), ((), ())).tobytes()
    (section,) = struct.unpack_from(">I", file, 64)
    tracks, offset = struct.unpack_from(">II", file, section + 16)
    records = file[section + offset :][: 32 * tracks]
    return [*struct.iter_unpack(">2xBBI24x", records)], clip.worst_error


def slides(distances):
    motions = np.tile(np.eye(4), (len(distances), 1, 1))
    motions[:, 1, 3] = distances
    return motions


def turns(angles):
    motions = slides(np.zeros_like(angles))
    motions[:, 0, 0] = motions[:, 1, 1] = np.cos(angles)
    motions[:, 1, 0], motions[:, 0, 1] = np.sin(angles), -np.sin(angles)
    return motions


def test_rest_needs_no_track_and_a_held_pose_no_key():
    assert encode(slides([0] * 9))[0] == []
    assert encode(slides([2] * 9))[0] == [(0, 0, 0)]


def test_even_motion_needs_two_keys_of_one_component_however_long():
    assert encode(slides(np.linspace(0, 5, 65536)))[0] == [(0, 0b010, 2)]


def test_a_swing_keys_one_component_and_a_spin_two():
    (((_, mask, _),), _) = encode(turns(0.5 * np.sin(np.arange(50) / 5)))
    assert mask == 0b0100
    (((_, mask, _),), error) = encode(turns(np.linspace(0, 20, 200)))
    assert (mask, error <= 1e-3) == (0b1100, True)


def test_a_looser_tolerance_keeps_fewer_keys_and_holds_down_a_chain():
    swings = np.stack([turns(np.sin(np.arange(300) / 30 + node)) for node in range(8)], axis=1)
    counts = []
    for tolerance in (1e-3, 1e-2, 1e-1):
        tracks, error = encode(swings, tolerance, parents=range(-1, 7), moved=range(8))
        assert 0 < error <= tolerance
        counts.append(sum(keys for _, _, keys in tracks))
    assert counts[0] > 2 * counts[1] > 4 * counts[2]


@pytest.mark.parametrize(
    "arguments",
    [
        {"motions": slides([np.nan])},
        {"motions": slides([0] * 65537)},
        {"motions": slides([0]), "moved": [1]},
        {"motions": slides([0]), "parents": [0]},
        {"motions": slides([0]), "tolerance": np.nan},
    ],
)
def test_wrong_numbers_are_refused(arguments):
    with pytest.raises(_native.Fault):
        encode(**arguments)
