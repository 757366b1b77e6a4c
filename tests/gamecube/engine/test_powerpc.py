"""The loader on the console's kind of processor: 32 bits, big-endian, with fused multiply-add."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import meshport
from tests.conftest import unavailable
from tests.gamecube.engine.vmd_files import animated_vmd
from tests.paths import ROOT
from tests.readers.vmd import Model

pytestmark = pytest.mark.release

NATIVE = ROOT / "native"
FLOAT = re.compile(r"-?\d\.\d{8}e[+-]\d+")
CHANNELS = 'printf(" %d %d %d %d", {0}.r, {0}.g, {0}.b, {0}.a);'
PRINTERS = {
    "float": "print_float({});",
    "float [3][4]": "print_matrix({});",
    "void *": "print_pointer({});",
    "GXColor": CHANNELS,
    "GXColorS10": CHANNELS,
    "GXTexObj *": "",  # on the stack; the calls that fill these are printed
    "GXTlutObj *": "",
    **dict.fromkeys(("uint8_t", "uint16_t", "uint32_t", "int32_t"), 'printf(" %lld", 0LL + {});'),
}


def printing_calls(header):
    for name, parameters in re.findall(r"^void (\w+)\((.*?)\);", header, re.MULTILINE | re.DOTALL):
        if name != "GX_SetArray":
            yield f'void {name}({parameters}) {{ printf("\\n{name}");'
            for kind, argument, shape in re.findall(r"(\w+ \*?)(\w+)([\[\]\d]*)", parameters):
                yield PRINTERS[(kind + shape).strip()].format(argument)
            yield "}"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The commands that run trace_vmd.c on this processor, and on a PowerPC 750."""
    if not all(map(shutil.which, ("gcc", "powerpc-linux-gnu-gcc", "qemu-ppc"))):
        unavailable("needs Debian's gcc-powerpc-linux-gnu, libc6-dev-powerpc-cross and qemu-user")
    folder = tmp_path_factory.mktemp("powerpc")
    header = (NATIVE / "gamecube/recorder/gx.h").read_text()
    (folder / "gccore.h").write_text(header)
    (folder / "printing_calls.h").write_text("\n".join(printing_calls(header)))
    flags = ["-O2", "-DGEKKO", f"-I{folder}", f"-I{NATIVE / 'runtime'}"]
    sources = [Path(__file__).with_name("trace_vmd.c"), NATIVE / "runtime/vmd.c", "-lm"]
    compilers = {"native": ["gcc"], "powerpc": ["powerpc-linux-gnu-gcc", "-mcpu=750", "-static"]}
    for name, compiler in compilers.items():
        subprocess.run([*compiler, *flags, *sources, "-o", folder / name], check=True)
    return [folder / "native"], ["qemu-ppc", "-cpu", "750", folder / "powerpc"]


@pytest.fixture(params=["squares", "fox"])
def path(request, tmp_path):
    path = tmp_path / "model.vmd"
    if request.param == "squares":
        path.write_bytes(animated_vmd())
    else:
        from tests.blender.surfaces import open_sample

        open_sample(request.getfixturevalue("samples") / "scene/gltf/Fox.glb")
        meshport.export_vmd(path)
    return path


def trace(command, path):
    return subprocess.check_output(command, input=path.read_bytes()).decode().splitlines()


def floats(line):
    return np.array(FLOAT.findall(line), float)


def assert_close(actual, expected):
    """Rounding errors follow the largest terms of a sum, not its result."""
    np.testing.assert_allclose(actual, expected, atol=1e-5 * np.abs(expected).max(initial=0))


def test_powerpc_makes_the_same_calls(programs, path):
    (_, *native), (order, *powerpc) = (trace(command, path) for command in programs)
    assert order == "big-endian"
    assert [FLOAT.sub("", line) for line in powerpc] == [FLOAT.sub("", line) for line in native]
    for actual, expected in zip(powerpc, native, strict=True):
        assert_close(floats(actual), floats(expected))
    names = {line.split()[0] for line in powerpc}
    assert names >= {"rest", "sampled", "looped", "blended", "GX_LoadTexObj", "GX_CallDispList"}
    skins = {line for line in powerpc if line.startswith("GX_SetArray 21 ")}
    assert len(skins) > 3 * len(Model(path).clips)


def test_powerpc_poses_as_the_reader_does(programs, path):
    model = Model(path)
    lines = [line for line in trace(programs[1], path) if line.startswith(("sampled", "looped"))]
    assert len(lines) == 3 * len(model.clips) > 0
    for line in lines:
        name, values = FLOAT.sub("", line).split(maxsplit=1)[1].strip(), floats(line)
        clip = model.clips[name]
        pose = model.pose(name, values[0] % clip.duration * clip.rate)
        assert_close(values[1:].reshape(-1, 3, 4), model.worlds(pose)[:, :3])
