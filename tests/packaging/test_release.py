"""The files that `make release` left in dist/, run wherever this system can run them."""

import base64
import csv
import email
import hashlib
import re
import shutil
import struct
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from scripts import native_config, project, release
from scripts.release_downloads import conda_packages
from scripts.release_targets import DIST, LINUX, TARGETS, WINDOWS
from tests.conftest import unavailable
from tests.files import contents
from tests.packaging.sandbox import create_environment, run
from tests.packaging.wine import windows_python

pytestmark = pytest.mark.release

EVERY_FORMAT = ("-m", "tests.packaging.every_format")
SUFFIXES = {".obj", ".mtl", ".scene", ".mesh", ".vmd", ".dff", ".exr", ".dds", ".bti", ".png"}
SUFFIXES |= {".dol"}
PROCESSORS = {0x3E: "x64", 0x8664: "x64", 0x01000007: "x64", 0x0100000C: "arm64"}

each_target = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)


def members(path):
    if not path.exists():
        unavailable(f"{path.name} is not in dist/; run `make release`")
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def platform_of(binary):
    """By the header of an ELF, PE or Mach-O file."""
    if binary.startswith(b"\x7fELF"):
        return f"linux-{PROCESSORS[struct.unpack_from('<H', binary, 18)[0]]}"
    if binary.startswith(b"MZ"):
        (header,) = struct.unpack_from("<I", binary, 0x3C)
        return f"windows-{PROCESSORS[struct.unpack_from('<H', binary, header + 4)[0]]}"
    assert binary.startswith(b"\xcf\xfa\xed\xfe")
    return f"macos-{PROCESSORS[struct.unpack_from('<I', binary, 4)[0]]}"


def install(target, folder):
    """The zip as the package `meshport`, and beside it the tests, which then find no other."""
    for name, data in members(target.zip).items():
        (folder / "meshport" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "meshport" / name).write_bytes(data)
    shutil.copytree(
        project.ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copy(project.ROOT / "pyproject.toml", folder)
    return folder


def differing(first, second):
    return sorted(name for name in first | second if first.get(name) != second.get(name))


@pytest.fixture(scope="module")
def from_gcc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcc")
    used = run(sys.executable, *EVERY_FORMAT, folder, cwd=project.ROOT)
    assert used.strip() == project.ADDON.as_uri()
    files = contents(folder)
    assert {Path(name).suffix for name in files} >= SUFFIXES
    return files


@pytest.fixture(scope="module")
def on_windows(tmp_path_factory):
    """A folder whose name no single code page can spell, and a Python that works in it."""
    folder = install(WINDOWS, tmp_path_factory.mktemp("wine") / "Zoë Иванова 模型")
    with windows_python(folder.with_name("prefix"), folder) as python:
        yield folder, python


@each_target
def test_zip_and_wheel_hold_the_same_code_and_one_module_for_their_platform(target):
    extension, wheel = members(target.zip), members(target.wheel)
    manifest = tomllib.loads(extension.pop("blender_manifest.toml").decode())
    assert manifest["platforms"] == [target.name]
    (module,) = (name for name in extension if name.endswith((".so", ".pyd")))
    assert platform_of(extension[module]) == target.name
    assert bytes(project.ROOT) not in extension[module]
    del extension["LICENSE"]
    package = {
        name.removeprefix("meshport/"): data
        for name, data in wheel.items()
        if name.startswith("meshport/") and not name.endswith((".pyi", "py.typed"))
    }
    assert not differing(package, extension)


@each_target
def test_wheel_describes_itself_truly(target):
    files = members(target.wheel)
    info = f"meshport-{project.version()}.dist-info"
    description = email.message_from_bytes(files[f"{info}/WHEEL"])
    assert description.get_all("Tag") == [target.wheel.stem.split("-", 2)[2]]
    assert description["Root-Is-Purelib"] == "false"
    rows = list(csv.reader(files.pop(f"{info}/RECORD").decode().splitlines()))
    listed = {name: (digest, size) for name, digest, size in rows if digest}
    assert listed.keys() == files.keys()
    for name, (digest, size) in listed.items():
        stated = base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
        assert (stated, int(size)) == (hashlib.sha256(files[name]).digest(), len(files[name]))


@pytest.mark.parametrize(
    ("name", "platform"),
    [
        ("linux-x64", "manylinux_2_28_x86_64"),
        ("windows-x64", "win_amd64"),
        ("macos-arm64", "macosx_11_0_arm64"),
        ("macos-x64", "macosx_11_0_x86_64"),
    ],
)
def test_pip_picks_each_platforms_wheel(name, platform, tmp_path):
    wheel = members(TARGETS[name].wheel)
    choice = (f"--platform={platform}", "--python-version=3.13", "--only-binary=:all:")
    source = ("--no-index", f"--find-links={DIST}", f"meshport=={project.version()}")
    options = ("--no-deps", "--no-compile", f"--target={tmp_path}")
    run(sys.executable, "-m", "pip", "install", *choice, *options, *source, cwd=tmp_path)
    module = f"meshport/{TARGETS[name].module.name}"
    assert (tmp_path / module).read_bytes() == wheel[module]


def test_the_linux_module_needs_no_newer_glibc_than_its_tag_says():
    module = members(LINUX.zip)[LINUX.module.name]
    assert max(map(int, re.findall(rb"GLIBC_2\.(\d+)", module))) <= 28


def test_the_sdist_holds_every_c_file():
    members(LINUX.wheel)
    with tarfile.open(DIST / f"meshport-{project.version()}.tar.gz") as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names >= {*native_config.files("*.[ch]"), "stb/stb_image.h"}


def test_a_zip_that_blender_refuses_stops_the_release(tmp_path):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        archive.writestr("blender_manifest.toml", 'id = "meshport"')
    with pytest.raises(SystemExit, match="validator refused"):
        release.validate_zip(tmp_path / "bad.zip")
    assert not (tmp_path / "bad.zip").exists()


def test_a_module_outside_the_stable_abi_stops_the_release(tmp_path):
    source = "void PyCode_NewEmpty(void); void PyInit__native(void) { PyCode_NewEmpty(); }"
    (tmp_path / "bad.c").write_text(source)
    run("cc", "-shared", "-fPIC", "bad.c", "-o", "bad.so", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / LINUX.wheel.name, "w") as archive:
        archive.write(tmp_path / "bad.so", "meshport/_native.abi3.so")
    with pytest.raises(SystemExit, match=r"(?s)PyCode_NewEmpty.*abi3audit refused"):
        release.audit_wheel(tmp_path / LINUX.wheel.name)


def test_the_linux_zip_writes_the_same_bytes_as_a_gcc_build(from_gcc, tmp_path):
    used = run(sys.executable, *EVERY_FORMAT, "out", cwd=install(LINUX, tmp_path))
    assert used.strip() == (tmp_path / "meshport").as_uri()
    assert not differing(contents(tmp_path / "out"), from_gcc)


def test_the_linux_zip_installs_in_blender_and_exports(tmp_path):
    members(LINUX.zip)
    python = create_environment(tmp_path / "venv")
    profile = tmp_path / "profile"
    profile.mkdir()
    user = Path(__file__).with_name("extension_user.py")
    for step in (("install", LINUX.zip), ("export", tmp_path)):
        run(python, user, *step, cwd=tmp_path, BLENDER_USER_RESOURCES=profile)
    assert Path((tmp_path / "native-module.txt").read_text("utf-8")).is_relative_to(profile)
    assert (tmp_path / "operator" / "cube.obj").read_text("utf-8").count("\nf ") == 6


def test_windows_writes_the_same_bytes_as_linux(from_gcc, on_windows):
    folder, python = on_windows
    assert python(*EVERY_FORMAT, "out", cwd=folder).startswith("file:///Z:/")
    assert not differing(contents(folder / "out"), from_gcc)


def test_windows_passes_the_tests_that_need_no_blender(on_windows):
    folder, python = on_windows
    formats = (path.relative_to(folder).as_posix() for path in folder.glob("tests/*/format"))
    tests = ("tests/core", "tests/images", *formats, "tests/batch", "--ignore=tests/batch/blender")
    summary = python("-m", "pytest", "-q", "--basetemp=temp", *tests, cwd=folder)
    print(summary)
    assert int(re.search(r"(\d+) passed", summary)[1]) > 500


def test_actionlint_accepts_the_workflows():
    workflows = sorted((project.ROOT / ".github" / "workflows").glob("*.yml"))
    assert workflows
    actionlint = shutil.which("actionlint")
    actionlint = actionlint or conda_packages("actionlint", "actionlint") / "bin" / "actionlint"
    run(actionlint, *workflows, cwd=project.ROOT)
