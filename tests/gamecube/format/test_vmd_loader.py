"""The loader's check, and the commands that rest on it."""

import json
import subprocess
import sys

import numpy as np
import pytest

from meshport import Error, _native
from meshport.cli import main
from meshport.features.gamecube.format.preview import record, turntable
from tests.gamecube.engine.vmd_files import (
    BLENDED,
    BTI,
    Square,
    animated_vmd,
    repetitive_vmd,
    write_vmd,
)
from tests.paths import ROOT

NATIVE = ROOT / "native"
SQUARES = [
    Square("skin", skinned=True, lit=True, texture=BTI),
    Square("glass", parent=0, billboard=2, drawn_in=BLENDED),
]
FILE = write_vmd(SQUARES)


def word(at):
    return int.from_bytes(FILE[at : at + 4])


GRAPH, MESH, MATERIALS, SKIN, _, GEOMETRY, *_, TEXTURES = (word(16 + 8 * i) for i in range(14))
NODE, DRAW, MATERIAL, TEXTURE = word(GRAPH + 4), word(GRAPH + 8), MATERIALS + 4, TEXTURES + 32
ARRAYS = MESH + 8 + 5 * 16
LIST = GEOMETRY + word(ARRAYS + 4 * 12)


def changed(at, data):
    return FILE[:at] + data + FILE[at + len(data) :]


@pytest.mark.parametrize(
    ("at", "data", "reason"),
    [
        (0, b"Voca", "not a GameCube VMD"),
        (7, b"\2", "version"),
        (16, bytes(8), "gltf2vmd"),
        (0x38, b"\0\0\0\x81", "misaligned"),
        (NODE, b"\0\1", "before its parent"),
        (NODE + 4, b"\x7f\xc0", "not finite"),
        (NODE + 46, b"\0\3", "draws that do not exist"),
        (NODE + 48, b"\1", "name pool"),
        (DRAW, b"\0\2", "material does not exist"),
        (DRAW + 2, b"\0\2", "mesh does not exist"),
        (word(SKIN + 8), b"\0\2", "node does not exist"),
        (word(SKIN + 8) + 8, b"\x3f\x00", "add up to 1"),
        (MATERIAL + 7, b"\x11", "unknown setting"),
        (MATERIAL + 26, b"\1", "its mesh lacks"),
        (MATERIAL + 104, b"\0\1", "texture does not exist"),
        (word(MATERIAL + 120) + 1, b"\5", "its mesh lacks"),
        (word(MATERIAL + 124) + 1, b"\1", "texture that its material lacks"),
        (ARRAYS + 12 + 4, b"\1", "leaves its buffer"),
        (LIST, b"\x40", "unknown command"),
        (LIST + 1, b"\0\2", "envelope does not exist"),
        (LIST + 3, b"\xb0\x78", "no slot"),
        (LIST + 5, bytes(5), "has not loaded"),
        (LIST + 12, b"\5", "ends inside a command"),
        (LIST + 14, b"\4", "index outside"),
        (TEXTURE, b"\7", "unknown format"),
        (TEXTURE + 2, b"\1\0", "image is misaligned or leaves"),
        (TEXTURE + 2, b"\0\7\0\x08\1", "no power of two"),
        (TEXTURE + 10, b"\4\1", "1024 colours"),
        (TEXTURE + 10, b"\1\0", "palette is misaligned or leaves"),
        (TEXTURE + 23, b"\x08", "levels that it lacks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_rule_is_named(at, data, reason):
    with pytest.raises(_native.Fault, match=reason):
        _native.describe_vmd(changed(at, data))


@pytest.mark.parametrize(
    ("modest", "excessive", "reason"),
    [
        ({"points": 9000, "primitives": 16}, {"primitives": 40}, "reuse"),
        ({"primitives": 100, "meshes": 10}, {"meshes": 40}, "reuse"),
        ({"primitives": 4, "draws": 65535}, {"primitives": 5}, "more primitives"),
    ],
)
def test_sharing_is_bounded_so_that_checking_takes_linear_time(modest, excessive, reason):
    assert _native.describe_vmd(repetitive_vmd(**modest)).meshes
    with pytest.raises(_native.Fault, match=reason):
        _native.describe_vmd(repetitive_vmd(**modest | excessive))


def test_a_name_that_every_record_may_share_is_described_by_its_start():
    (node,) = _native.describe_vmd(write_vmd([Square("n" * 100_000)])).nodes
    assert node.name == "n" * 1024


def test_every_truncation_is_refused():
    _native.describe_vmd(FILE)
    for size in range(len(FILE)):
        with pytest.raises(_native.Fault, match=r"cut short|not a GameCube"):
            _native.describe_vmd(FILE[:size])


def test_an_altered_file_is_inspected_or_refused(tmp_path, capsys):
    path, random, codes = tmp_path / "altered.vmd", np.random.default_rng(3), set()
    for at in random.integers(0, len(FILE), 60):
        path.write_bytes(changed(at, random.bytes(1)))
        code = main(["inspect", str(path)])
        assert code == main(["preview", str(path), "-o", str(tmp_path / "a.dff"), "--frames=1"])
        assert ("altered.vmd" in capsys.readouterr().err) == bool(code)
        codes.add(code)
    assert codes == {0, 1}


@pytest.fixture
def compiler():
    if sys.platform != "linux":
        pytest.skip("compiles the loader's source with Linux's tools")
    return "cc"


def test_no_damage_leads_the_loader_out_of_its_memory(compiler, tmp_path):
    sources = [
        ROOT / "tests/gamecube/engine/damage_vmd.c",
        ROOT / "tests/fuzz/fuzz_vmd.c",
        NATIVE / "runtime/vmd.c",
        NATIVE / "base/buffer.c",
        *(NATIVE / "gamecube/recorder").glob("*.c"),
    ]
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{NATIVE}"]
    program = tmp_path / "damage"
    subprocess.run([compiler, *flags, *sources, "-lm", "-o", program], check=True)
    result = subprocess.run([program], input=animated_vmd(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    accepted, refused = map(int, result.stdout.split())
    assert min(accepted, refused) > 2000


def test_the_loader_is_two_files_of_strict_c99_that_allocate_nothing(compiler, tmp_path):
    """Built as a game builds it, with the stand-in for libogc's header."""
    for name in ("vmd.h", "vmd.c"):
        (tmp_path / name).write_bytes((NATIVE / "runtime" / name).read_bytes())
    (tmp_path / "gccore.h").write_bytes((NATIVE / "gamecube/recorder/gx.h").read_bytes())
    flags = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-DGEKKO", "-I."]
    subprocess.run([compiler, *flags, "-c", "vmd.c"], cwd=tmp_path, check=True)
    symbols = subprocess.check_output(["nm", "-u", "vmd.o"], cwd=tmp_path, text=True)
    called = {line.split()[-1] for line in symbols.splitlines()}
    assert "GX_CallDispList" in called
    others = {name for name in called if not name.startswith(("GX_", "_"))}
    from_libc = {"memcmp", "memcpy", "memset", "strcmp", "sqrtf", "fabsf", "fmodf"}
    assert others <= {"DCFlushRange", *from_libc}


def test_inspect_shows_the_model_and_its_bytes(tmp_path, capsys):
    file = write_vmd(SQUARES, spare_buffer=b"for another reader")
    path = tmp_path / "model.vmd"
    path.write_bytes(file + b"!")
    assert main(["inspect", str(path), "--report", str(tmp_path / "report.json")]) == 0
    shown = capsys.readouterr()
    assert '\n  "glass": billboard about Y, ' in shown.out
    assert "blended, unlit, back culled, 1 stage" in shown.out
    assert "8 x 8 c4, 16 colours, 64 bytes" in shown.out
    assert "follow the end" in shown.err
    stats = json.loads((tmp_path / "report.json").read_text())["stats"]
    assert (stats["nodes"], stats["triangles"], stats["envelopes"]) == (2, 4, 2)
    assert stats["bytes_by_part"]["display lists"] == 64
    assert stats["bytes_by_part"]["other buffers"] == 18
    assert sum(stats["bytes_by_part"].values()) == len(file)


def test_inspect_counts_the_fox(samples, capsys):
    assert main(["inspect", str(samples / "gamecube/fox.vmd")]) == 0
    assert "576 triangles" in capsys.readouterr().out


def test_preview_refuses_what_it_cannot_do(tmp_path):
    huge = write_vmd(SQUARES, spare_buffer=bytes(17 << 20))
    with pytest.raises(Error, match="console's memory"):
        record(huge, turntable(huge, 1))
    path = tmp_path / "model.vmd"
    path.write_bytes(FILE)
    assert main(["preview", str(path), "-o", str(tmp_path / "a.png")]) == 2
    assert main(["preview", str(path), "-o", str(tmp_path / "a.dff"), "--frames=0"]) == 2
    assert list(tmp_path.iterdir()) == [path]
