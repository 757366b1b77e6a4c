"""The loader checks, samples and blends clips, and the commands show them."""

import json
import struct
from math import cos, inf, nan, radians, sin

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshport import _native
from meshport.cli import main
from meshport.features.gamecube.format.preview import Frame, Playing, record, turntable
from tests.gamecube.core_calls import pose_of, pose_of_rows
from tests.gamecube.engine.vmd_files import (
    ROTATION,
    SCALE,
    TRANSLATION,
    Clip,
    Square,
    Track,
    write_vmd,
)


def about_z(degrees):
    return np.array([0, 0, sin(radians(degrees) / 2), cos(radians(degrees) / 2)])


SQUARES = [Square("body", at=(1, 2, 3), skinned=True, lit=True), Square("tail", parent=0)]
STILL = write_vmd(SQUARES)
SLIDE = Track(0, TRANSLATION, (-1, 7, 0), 0b101, 0.5, {0: (0, 8), 4: (8, 8), 20: (40, 0)})
QUARTER_TURN = Track(1, ROTATION, (0, 0, 0, 3), 0b0100, 0.001, {0: (0,), 20: (3000,)})
CLIPS = [
    Clip("Walk", 10, 21, [SLIDE, QUARTER_TURN, Track(1, SCALE, (2, -2, 4))]),
    Clip("Left", 30, 1, [Track(1, ROTATION, tuple(about_z(170)))]),
    Clip("Right", 30, 1, [Track(1, ROTATION, tuple(5 * about_z(-170)))]),
    Clip("Idle", 24, 18, []),
]
FILE = write_vmd(SQUARES, clips=CLIPS)
REST = np.array([[1, 2, 3, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]])

BUFFER, SIZE = struct.unpack_from(">II", FILE, 64)
CLIP = BUFFER + 4
TRACK = CLIP + 20 * len(CLIPS)
KEYS = TRACK + 32 * 5


def pose(*clips):
    return pose_of(FILE, [Playing(*clip) for clip in clips])


def test_sampling_interpolates_keys_and_leaves_the_rest_at_rest():
    body, tail = pose(("Walk", 1.0))
    assert_allclose(body, [9, 7, 2.5, *REST[0, 3:]], atol=1e-6)
    assert_allclose(tail, [0, 0, 0, 0, 0, 0.2**0.5, 0.8**0.5, 2, -2, 4], atol=1e-6)
    assert_allclose(pose(("Walk", 1.0), ("Idle", 0.3)), REST)


def test_the_right_keys_are_found_among_many():
    random = np.random.default_rng(1)
    frames = np.unique([0, 1, 65534, 65535, *random.integers(0, 65536, 500)])
    values = random.integers(0, 65536, len(frames))
    keys = {frame: (value,) for frame, value in zip(frames, values, strict=True)}
    file = write_vmd(
        SQUARES, clips=[Clip("Long", 1, 65536, [Track(1, SCALE, (1, 0, 1), 2, 1, keys)])]
    )
    times = [*frames, *(frames + 0.5), *(frames - 0.25)]
    found = [pose_of(file, [Playing("Long", time)])[1, 8] for time in times]
    assert_allclose(found, np.interp(times, frames, values), atol=0.01)


@pytest.mark.parametrize(
    ("seconds", "looped", "clamped"),
    [
        (0.25, 0.25, 0.25),
        (2, 0, 2),
        (6.5, 0.5, 2),
        (-0.5, 1.5, 0),
        (-4, 0, 0),
        (-1e-30, 2, 0),
        (2**22 + 0.5, 0.5, 2),
        (3e38, 0, 2),
        (inf, 0, 2),
        (-inf, 0, 0),
        (nan, 0, 0),
    ],
)
def test_any_time_loops_or_holds(seconds, looped, clamped):
    for loop, expected in ((True, looped), (False, clamped)):
        assert pose(("Walk", seconds, loop))[0, 0] == pytest.approx(10 * expected - 1)
        assert_allclose(pose(("Left", seconds, loop))[1, 3:7], about_z(170), atol=1e-6)


def test_a_channel_that_one_clip_moves_blends_with_rest():
    for blend in [("Walk", 2), ("Idle", 0, False, 0.75)], [("Idle", 0), ("Walk", 2, False, 0.25)]:
        body, tail = pose(*blend)
        assert_allclose(body[:3], [5.5, 3.25, 2.25])
        assert_allclose(tail[7:], [1.25, 0.25, 1.75])
        assert_allclose(tail[3:7], about_z(22.5), atol=0.01)


def test_rotations_blend_the_shorter_way_whatever_their_length():
    rotation = pose(("Left", 0), ("Right", 0, False, 0.5))[1, 3:7]
    assert_allclose(rotation, about_z(180), atol=1e-6)


@pytest.mark.parametrize(
    ("weight", "winner"), [(0, "Walk"), (-1, "Walk"), (nan, "Walk"), (1, "Left"), (inf, "Left")]
)
def test_a_weight_is_held_between_0_and_1(weight, winner):
    assert_allclose(pose(("Walk", 1), ("Left", 1, False, weight)), pose((winner, 1)))


def test_an_unknown_index_gives_the_rest_pose():
    for file in (STILL, FILE):
        assert_allclose(pose_of_rows(file, [[0xFFFF, 1, 0, 1]]), REST)


def test_a_rotation_through_zero_is_no_turn():
    track = Track(1, ROTATION, (0, 0, 0, -1), 8, 1, {0: (0,), 2: (2,)})
    assert_allclose(
        pose_of(write_vmd(SQUARES, clips=[Clip("a", 1, 3, [track])]), [Playing("a", 1)]), REST
    )


@pytest.mark.parametrize("billboard", range(3))
@pytest.mark.parametrize("scale", [(0, 0, 0), (1, 0, 1), (1e-13,) * 3, (1, 1e-40, -1)])
def test_a_vanishing_scale_keeps_the_matrices_finite(scale, billboard):
    squares = [Square("a", skinned=True, lit=True), Square("b", parent=0, billboard=billboard)]
    file = write_vmd(squares, clips=[Clip("Hide", 1, 1, [Track(0, SCALE, scale)])])
    log = bytes(record(file, [Frame(np.eye(4), np.eye(4), clips=[Playing("Hide", 0)])]))
    assert b"\x3f\x80\0\0" in log  # so floats are found this way
    for infinite_or_nan in (b"\x7f\x80", b"\xff\x80", b"\x7f\xc0", b"\xff\xc0"):
        assert infinite_or_nan + b"\0\0" not in log


@pytest.mark.parametrize(
    ("at", "layout", "value", "reason"),
    [
        (64, "I", BUFFER + 4, "section is misaligned"),
        (BUFFER, "I", 0, "has no clips"),
        (BUFFER, "I", 2**31, "too small for its count"),
        (CLIP, "I", 999, "name pool"),
        (CLIP + 4, "f", 0, "rate"),
        (CLIP + 4, "f", -1, "rate"),
        (CLIP + 4, "f", inf, "rate"),
        (CLIP + 4, "f", nan, "rate"),
        (CLIP + 4, "f", 1e-40, "duration"),
        (CLIP + 8, "I", 0, "1 to 65536 frames"),
        (CLIP + 8, "I", 65537, "1 to 65536 frames"),
        (CLIP + 8, "I", 22, "first frame to the last"),
        (CLIP + 12, "I", 2**27, "tracks are misaligned or leave"),
        (CLIP + 16, "I", TRACK - BUFFER + 2, "tracks are misaligned or leave"),
        (CLIP + 16, "I", 4, "overlap the list of clips"),
        (CLIP + 72, "Q", 1 << 32 | TRACK - BUFFER + 64, "tracks or keys overlap"),
        (TRACK, "H", 2, "node does not exist"),
        (TRACK + 2, "B", 3, "unknown channel"),
        (TRACK + 3, "B", 9, "its channel lacks"),
        (TRACK + 35, "B", 16, "its channel lacks"),
        (TRACK + 28, "f", 1, "its channel lacks"),
        (TRACK + 3, "B", 0, "constant track has keys"),
        (TRACK + 76, "f", 1, "constant track has keys or a step"),
        (TRACK + 4, "I", 1, "fewer than two keys"),
        (TRACK + 4, "I", 2**31, "keys are misaligned or leave"),
        (TRACK + 8, "I", KEYS - BUFFER + 1, "keys are misaligned or leave"),
        (TRACK + 40, "I", KEYS - BUFFER, "keys overlap others"),
        (TRACK + 12, "f", nan, "not finite"),
        (TRACK + 12, "f", 1e35, "not finite"),
        (TRACK + 20, "f", -inf, "not finite"),
        (TRACK + 64, "H", 0, "repeated or out of order"),
        (TRACK + 66, "B", ROTATION, "repeated or out of order"),
        (KEYS, "H", 1, "first frame to the last"),
        (KEYS + 2, "H", 0, "do not rise"),
        (KEYS + 2, "H", 21, "do not rise"),
    ],
)
def test_a_broken_rule_is_named(at, layout, value, reason):
    file = bytearray(FILE)
    struct.pack_into(">" + layout, file, at, value)
    with pytest.raises(_native.Fault, match=reason):
        _native.describe_vmd(bytes(file))


def test_a_buffer_cut_anywhere_is_refused():
    for size in range(1, SIZE):
        with pytest.raises(_native.Fault, match=r"too small|leave their buffer|overlap"):
            _native.describe_vmd(FILE[:68] + size.to_bytes(4) + FILE[72:])


def test_measuring_follows_skinned_and_rigid_vertices():
    box = _native.measure_vmd(FILE, np.float32([[0, 0, 0, 1], [0, 2, 0, 1]]))
    assert_allclose(box, [[-3, 5, 0], [21, 9, 4]], atol=1e-5)
    shrunk = write_vmd(SQUARES, clips=[Clip("a", 1, 1, [Track(1, SCALE, (0, 0, 0))])])
    assert_allclose(_native.measure_vmd(shrunk, np.float32([[0, 0, 0, 1]])), [[0, 1, 3], [2, 3, 3]])


def test_the_fox_at_rest_measures_what_its_writer_said(samples):
    file = (samples / "gamecube/fox.vmd").read_bytes()
    model = _native.describe_vmd(file)
    box = _native.measure_vmd(file, np.float32([[0xFFFF, 0, 0, 1]]))
    assert_allclose(box, [model.min, model.max], atol=1e-3 * np.ptp(box))


def test_the_preview_keeps_a_travelling_model_in_view():
    reach = []
    for frame in turntable(FILE, 240, clip="Walk"):
        place = pose_of(FILE, frame.clips)[0, :3]
        for corner in ((-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)):
            x, y, z, w = frame.projection @ [*frame.view @ [*place + corner, 1], 1]
            assert -w < z < 0
            reach.append(max(abs(x), abs(y)) / w)
    assert 0.5 < max(reach) < 1


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.vmd").write_bytes(FILE)
    (tmp_path / "still.vmd").write_bytes(STILL)
    (tmp_path / "long.vmd").write_bytes(write_vmd(SQUARES, clips=[Clip("Long", 1, 100, [])]))

    def run(command, code=0):
        assert main([*command.split(), "--report", "report.json"]) == code
        return json.loads((tmp_path / "report.json").read_text()).get("stats")

    return run


def test_preview_plays_whole_loops(run, tmp_path, capsys):
    assert run("preview a.vmd -o a.dff")["frames"] == 240
    assert run("preview a.vmd -o a.dff --clip Left")["frames"] == 240
    assert run("preview a.vmd -o a.dff --clip Idle")["frames"] == 255  # 6 x 17/24 s
    assert run("preview a.vmd -o a.dff --clip Walk --frames 7")["frames"] == 7
    frames = turntable(FILE, 7, clip="Walk")
    assert frames[6].clips == [Playing("Walk", 0.1, loop=True)]
    at_rest = [Frame(frame.projection, frame.view) for frame in frames]
    played = (tmp_path / "a.dff").read_bytes()
    assert played == bytes(record(FILE, frames)) != bytes(record(FILE, at_rest))
    assert run("preview long.vmd -o a.dff --clip Long")["frames"] == 3600
    assert "only the first minute" in capsys.readouterr().err


def test_an_unknown_clip_is_an_error_that_lists_the_clips(run, tmp_path, capsys):
    run("preview a.vmd -o a.dff --clip walk", code=1)
    assert '"walk"; its clips are "Walk", "Left", "Right", "Idle"' in capsys.readouterr().err
    run("preview still.vmd -o a.dff --clip Walk --frames 2", code=1)
    assert "it has no clips" in capsys.readouterr().err
    assert not (tmp_path / "a.dff").exists()


def test_inspect_lists_the_clips(run, capsys):
    stats = run("inspect a.vmd")
    line = 'clip "Walk": 2.000 s, 21 frames at 10 a second; 3 tracks, 5 keys, 142 bytes\n'
    assert line in capsys.readouterr().out
    walk = {"rate": 10, "seconds": 2, "frames": 21, "tracks": 3, "keys": 5, "bytes": 142}
    assert stats["clip_list"][0] == {"name": "Walk", **walk}
    assert stats["clips"] == len(stats["clip_list"]) == 4
    assert stats["bytes_by_part"]["animation"] == 4 + sum(c["bytes"] for c in stats["clip_list"])
    assert run("inspect still.vmd")["clip_list"] == []
