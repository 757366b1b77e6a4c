"""pip installs a working Meshport by each route. It fetches the build requirements to do so."""

import os
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from scripts import project, stb
from tests.packaging.sandbox import attempt, commit_working_tree, create_environment, run

pytestmark = pytest.mark.release  # most of these compile the whole module

LEND_BPY = not os.environ.get("MESHPORT_INSTALL_BPY")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin") / "meshport"
    commit_working_tree(folder)
    return folder


def clone(repository, folder):
    run("git", "clone", "--quiet", repository, folder / "clone", cwd=folder)
    return folder / "clone"


@pytest.fixture(scope="module")
def built_in(repository, tmp_path_factory):
    """A clone that was used before its sdist and wheel were built."""
    checkout = clone(repository, tmp_path_factory.mktemp("built"))
    (checkout / "addon" / "_native.pyd").write_bytes(b"left by another build")
    run(sys.executable, "-m", "compileall", "-q", "addon", cwd=checkout)
    run(sys.executable, "-m", "build", cwd=checkout)
    return checkout


@pytest.fixture
def wheel(built_in):
    (path,) = built_in.glob("dist/*.whl")
    return path


@pytest.fixture
def sdist(built_in):
    (path,) = built_in.glob("dist/*.tar.gz")
    return path


@pytest.mark.parametrize("route", ["clone", "wheel", "sdist", "git"])
def test_installed_command_exports_outside_the_checkout(route, repository, tmp_path, request):
    python = create_environment(tmp_path / "venv", lend_packages=LEND_BPY)
    install = (python, "-m", "pip", "install")
    if route == "clone":
        checkout = clone(repository, tmp_path)
        run(*install, ".[bpy]", cwd=checkout)
        shutil.rmtree(checkout)
    elif route == "git":
        # The pip that comes with Python 3.11 refuses a named URL that has no host.
        url = repository.as_uri().replace("file://", "git+file://localhost", 1)
        run(*install, f"meshport[bpy] @ {url}", cwd=tmp_path)
    else:
        run(*install, f"{request.getfixturevalue(route)}[bpy]", cwd=tmp_path)

    where = run(python, "-c", "import meshport._native as m; print(m.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(tmp_path / "venv")
    run(python.with_name("meshport"), "demo", "demo", cwd=tmp_path)
    assert "\nf " in next((tmp_path / "demo").rglob("*.obj")).read_text("utf-8")
    run(python.with_name("meshport"), "preview", "demo/vmd/garden.vmd", "-o", "a.dol", cwd=tmp_path)
    assert (tmp_path / "demo/vmd/garden.vmd").read_bytes() in (tmp_path / "a.dol").read_bytes()
    shutil.rmtree(tmp_path / "venv")  # With a real bpy, pytest would keep gigabytes.


def test_wheel_holds_every_file_of_the_package_and_what_was_compiled(wheel, built_in):
    tracked = run("git", "ls-files", cwd=built_in / "addon").splitlines()
    assert {"__init__.py", "_native.pyi", "py.typed"} <= set(tracked)
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    compiled = ["_native.abi3.so", "features/gamecube/viewer.dol"]
    assert shipped == {f"meshport/{name}" for name in [*tracked, *compiled]}


def test_wheel_is_tagged_for_every_python_from_3_11(wheel):
    assert wheel.name.startswith(f"meshport-{project.version()}-cp311-abi3-")


def test_sdist_holds_nothing_compiled(sdist):
    with tarfile.open(sdist) as archive:
        suffixes = {Path(name).suffix for name in archive.getnames()}
    assert {".c", ".h"} <= suffixes
    assert not suffixes & {".so", ".pyd", ".pyc", ".dol"}


def test_sdist_carries_stb_image_and_the_checkout_does_not(sdist, built_in, tmp_path):
    assert not list(built_in.rglob("stb_image.h"))
    run("tar", "-xf", sdist, "--strip-components=1", cwd=tmp_path)
    program = "from scripts import stb; print(stb.find_header())"
    found = Path(run(sys.executable, "-c", program, cwd=tmp_path, STB_INCLUDE_DIR="").strip())
    assert found.is_relative_to(tmp_path)
    assert found.read_bytes() == stb.find_header().read_bytes()


def test_without_stb_image_pip_says_what_to_install(repository, tmp_path):
    command = (sys.executable, "-m", "pip", "wheel", "--no-deps", ".")
    result = attempt(*command, cwd=clone(repository, tmp_path), STB_INCLUDE_DIR=tmp_path)
    assert result.returncode == 1
    assert "meshport: no stb_image.h" in result.stderr
