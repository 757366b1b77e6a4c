"""Past each limit of docs/limits.md the refusal is clear, and takes little memory and time."""

import json
import multiprocessing
import os
import struct
import sys
import threading
import zlib
from contextlib import suppress
from pathlib import Path

import pytest

from meshport import Error, convert_texture, load_skin
from meshport.batch.jobs_file import read_jobs
from meshport.batch.plan import make_plan
from meshport.commands import inspect_file
from meshport.core.report import drain
from meshport.features.gamecube.preview import preview_steps
from tests.items import png, write
from tests.text_inputs import CLEAN, result_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses rlimits, /proc and /dev")

MIB, GIB = 1 << 20, 1 << 30
MORE_MEMORY, SECONDS = GIB, 10
VMD = (Path(__file__).parents[1] / "fuzz/seeds/vmd/clips.vmd").read_bytes()
TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"


def _read(path):
    if path.name == "jobs.toml":
        return make_plan(read_jobs(path, 60), path.parent, ())
    if path.name in CLEAN:
        return result_of(path)
    if path.stem == "convert":
        return convert_texture(path, path.with_name("out.png"))
    if path.stem == "preview":
        return drain(preview_steps(path, path.with_name("out.dff"), {}))
    if path.stem == "skin":
        return load_skin(path.read_bytes())
    faults = inspect_file(path).report.warnings
    raise Error("FAULTS", "; ".join(fault.message for fault in faults))


def _child(path, seconds, answer):
    import resource

    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + MORE_MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
    try:
        _read(path)
        answer.send("accepted")
    except Error as error:
        answer.send(error.message)


def outcome(path, seconds=SECONDS):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "tests.text_inputs", "meshport.commands"])
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(path, seconds, theirs))
    child.start()
    theirs.close()
    try:
        assert ours.poll(10 * seconds), "it hangs"
        return ours.recv()  # EOFError if it went over a cap
    finally:
        child.kill()
        child.join()


def sparse(size, start=b""):
    def make(path):
        os.truncate(write(path, start), size)

    return make


def repeated(piece, count, start=b"", end=b""):
    return lambda path: write(path, start + piece * count + end)


def holding(content):
    return lambda path: write(path, content)


def device(path):
    path.symlink_to("/dev/zero")


def pipe(path):
    def pour():
        with suppress(BrokenPipeError), path.open("wb", buffering=0) as file:
            while True:
                file.write(b"# more\n" * 9000)

    os.mkfifo(path)
    threading.Thread(target=pour, daemon=True).start()


def parents(count, last):
    def make(path):
        names = ["model", *(f"m{number}" for number in range(count))]
        for name, parent in zip(names, [*names[1:], last], strict=True):
            write(path.with_stem(name), {"parent": parent})

    return make


def png_claiming(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    return holding(png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:])


def patched(at, data):
    def make(path):
        convert_texture(write(path.with_name("in.png"), png()), path)
        whole = path.read_bytes()
        write(path, whole[:at] + data + whole[at + len(data) :])

    return make


def scene_of(make_node):
    def make(path):
        write(path, {"Name": "a", "Nodes": ["a.node"]})
        make_node(path.with_name("a.node"))

    return make


def huge_mesh(path):
    write(path, {"Name": "a", "Mesh": "a.mesh"})
    sparse(4 * GIB + 1)(path.with_suffix(".mesh"))


def globbing(pattern, fill):
    def make(path):
        write(path, f'[[job]]\ncommand = "inspect"\ninput = "{pattern}"'.encode())
        fill(path.parent)

    return make


def circles(folder):
    for name in "abc":
        (folder / name).symlink_to(".")


def forks(folder):
    """Twenty folders, with a million ways through them."""
    for level in range(20):
        (folder / str(level)).mkdir()
        for name in "ab":
            (folder / str(level) / name).symlink_to(f"../{level + 1}")


def crowd(folder):
    for number in range(501):
        write(folder / "files" / f"{number}.dds", b"")
        (folder / f"link{number}").symlink_to("files")


SIZES = {
    "world.obj": (64 * GIB, "64 GiB"),
    "world.mtl": (32 * MIB, "32 MiB"),
    "config.txt": (4 * MIB, "4 MiB"),
    "jobs.toml": (16 * MIB, "16 MiB"),
    "pose.json": (4 * MIB, "4 MiB"),
    "item.bbmodel": (64 * MIB, "64 MiB"),
    "model.json": (64 * MIB, "64 MiB"),
    **dict.fromkeys(("convert.png", "convert.dds", "a.dds", "a.bti"), (4 * GIB, "4 GiB")),
    **dict.fromkeys(("a.vmd", "preview.vmd", "a.scene"), (2 * GIB, "2 GiB")),
}
JSON = ("pose.json", "item.bbmodel", "model.json", "a.scene")
CASES = [
    *((name, sparse(size + 1), f"more than {words}") for name, (size, words) in SIZES.items()),
    *((name, device, "MiB, the limit for") for name in SIZES if not name.startswith("world")),
    *((name, pipe, "MiB, the limit for") for name in ("config.txt", "convert.png")),
    *((name, repeated(b'[{"a":', 100_000), "nested too deeply") for name in JSON),
    ("world.obj", device, "a pipe or a device"),
    ("config.txt", repeated(b"x", 4 * MIB), "line 1"),
    ("jobs.toml", repeated(b"[", MIB, b"a = "), "nests too deeply"),
    ("jobs.toml", repeated(b"a.", MIB, end=b"a = 1"), "nests too deeply at line 1"),
    ("jobs.toml", repeated(b'"\\"" . ', MIB, b"\n[", b"a]"), "nests too deeply at line 2"),
    ("jobs.toml", globbing("**/*.dds", circles), "accepted"),
    ("pose.json", repeated(b"9", 4 * MIB), "thousands of digits"),
    ("pose.json", holding(json.dumps({"bones": [0] * 1025}).encode()), "1024 bones"),
    ("model.json", parents(1, "model"), "circle"),
    ("model.json", parents(100, "item/generated"), "over 32 models"),
    ("convert.png", png_claiming(16385), "16384 pixels"),
    ("convert.png", png_claiming(16384), "damaged or incomplete"),
    ("skin.png", png_claiming(1 << 30), "1024"),
    ("convert.dds", patched(12, struct.pack("<II", 32768, 32768)), "export it again"),
    ("a.dds", patched(12, b"\xff" * 20), "export it again"),
    ("convert.bti", patched(2, b"\xff" * 4), "export it again"),
    ("a.vmd", holding(VMD[:16] + b"\xff" * 112 + VMD[128:]), "a.vmd"),
    ("a.scene", scene_of(holding({"Name": "a", "Nodes": ["a.node"]})), "in the tree already"),
    ("a.scene", scene_of(huge_mesh), "more than 4 GiB"),
    ("a.scene", scene_of(device), "does not exist"),
]
SLOW_CASES = [
    ("world.obj", sparse(8 * GIB), "line of over 16 MiB"),
    ("world.obj", repeated(b" \\\n", 6 * MIB, b"f"), "line of over 16 MiB"),
    ("world.obj", repeated(b" a", 4 * MIB, TRIANGLE + b"mtllib"), "10,000 words"),
    ("world.mtl", repeated(b"newmtl m\n", MIB), "100,000 materials"),
    ("item.bbmodel", repeated(b"[],", 20 * MIB, b"["), "10,000,000 values"),
]
CASES += [pytest.param(*case, marks=pytest.mark.release) for case in SLOW_CASES]


@pytest.mark.parametrize(("name", "make", "words"), CASES)
def test_what_is_past_a_limit(tmp_path, name, make, words):
    make(tmp_path / name)
    assert words in outcome(tmp_path / name)


@pytest.mark.release
@pytest.mark.parametrize(
    ("pattern", "fill", "words"),
    [("0/**/*.dds", forks, "100,000 folders"), ("link*/*.dds", crowd, "250,000 files")],
)
def test_a_glob_past_its_limit(tmp_path, pattern, fill, words):
    globbing(pattern, fill)(tmp_path / "jobs.toml")
    assert words in outcome(tmp_path / "jobs.toml", seconds=30)
