"""The files of `meshport preview`: their sizes and their limits."""

import struct

import pytest

from meshport.cli import main
from meshport.features.gamecube import preview
from tests.gamecube.engine.vmd_files import Square, write_vmd

MODEL = write_vmd([Square("a")])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(file, *arguments):
        (tmp_path / "a.vmd").write_bytes(file)
        return main(["preview", "a.vmd", "-o", *arguments])

    return run


def frames_of(log):
    """The place and size of each frame's commands."""
    start, count = struct.unpack_from("<QI", log, 60)
    return [struct.unpack_from("<QI", log, start + 64 * i) for i in range(count)]


def test_the_dol_holds_the_model_in_a_section_of_its_own(run, tmp_path):
    assert run(MODEL + b"after the end", "a.DOL") == 0
    dol = (tmp_path / "a.DOL").read_bytes()
    tables = (struct.unpack_from(">18I", dol, 72 * i) for i in range(3))
    code, data = (section for section in zip(*tables, strict=True) if section[2])
    assert not any(number % 32 for number in code + data)
    assert (code[0], code[0] + code[2], data[0] + data[2]) == (256, data[0], len(dol))
    assert dol.endswith(MODEL)


@pytest.mark.parametrize(
    ("file", "options", "words"),
    [
        (write_vmd([Square("a")], spare_buffer=bytes(22 << 20)), [], "of the console's 24 MiB"),
        (MODEL[:-40], [], "export the model again"),
        (MODEL, ["--clip=Run"], 'no clip named "Run"'),
    ],
    ids=["too large", "cut short", "no such clip"],
)
def test_a_dol_that_would_not_run_is_not_written(file, options, words, run, tmp_path, capsys):
    assert run(file, "a.dol", *options) == 1
    assert words in capsys.readouterr().err
    assert not (tmp_path / "a.dol").exists()


def test_a_missing_or_damaged_viewer_is_named(run, tmp_path, monkeypatch, capsys):
    program = preview._VIEWER.read_bytes()
    monkeypatch.setattr(preview, "_VIEWER", tmp_path / "viewer.dol")
    assert run(MODEL, "a.dol") == 1
    assert "make build" in capsys.readouterr().err
    (tmp_path / "viewer.dol").write_bytes(program[:-32])
    assert run(MODEL, "a.dol") == 1
    assert "viewer is damaged" in capsys.readouterr().err


def test_only_a_heavy_log_repeats_frames(run, tmp_path):
    assert run(MODEL, "a.dff") == 0
    assert len(set(frames_of((tmp_path / "a.dff").read_bytes()))) == 241

    level = write_vmd([Square(f"{i}", at=(0, 0, i / 999), lit=True) for i in range(400)])
    assert run(level, "a.dff") == 0
    log = (tmp_path / "a.dff").read_bytes()
    frames = frames_of(log)
    assert len(frames) == 241
    assert sum(size for _, size in frames) > 16 << 20
    assert 4 << 20 < len(log) < 9 << 20
