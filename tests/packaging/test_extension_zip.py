"""The extension zip, as the running version of Blender judges and uses it."""

import importlib.metadata
import os
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from scripts import build_zip, project
from tests.packaging.sandbox import copy_build_files, create_environment, run


def make_zip(checkout, folder):
    return Path(run(sys.executable, "-m", "scripts.build_zip", folder, cwd=checkout).strip())


@pytest.fixture(scope="module")
def extension_zip(tmp_path_factory):
    return make_zip(project.ROOT, tmp_path_factory.mktemp("dist"))


def test_blenders_validator_accepts_it(extension_zip, tmp_path):
    bpy_folder = Path(importlib.metadata.distribution("bpy").locate_file("bpy"))
    (validator,) = bpy_folder.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py")
    assert "Success" in run(sys.executable, validator, "validate", extension_zip, cwd=tmp_path)


def test_it_installs_into_a_clean_profile_and_exports_from_there(extension_zip, tmp_path):
    python = create_environment(tmp_path / "venv")
    profile = tmp_path / "profile"
    profile.mkdir()
    user = Path(__file__).with_name("extension_user.py")
    run(python, user, "install", extension_zip, cwd=tmp_path, BLENDER_USER_RESOURCES=profile)
    run(python, user, "export", tmp_path, cwd=tmp_path, BLENDER_USER_RESOURCES=profile)

    assert Path((tmp_path / "native-module.txt").read_text("utf-8")).is_relative_to(profile)
    text = (tmp_path / "operator" / "cube.obj").read_text("utf-8")
    assert "# COMMON_MC_OBJ_START" in text
    assert (text.count("\nv "), text.count("\nf ")) == (8, 6)
    assert (tmp_path / "module" / "cube.obj").read_text("utf-8") == text


def test_its_manifest_is_the_projects_with_this_platform(extension_zip):
    with zipfile.ZipFile(extension_zip) as archive:
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    original = tomllib.loads(project.MANIFEST.read_text("utf-8"))
    assert manifest == {**original, "platforms": [build_zip.this_platform()]}


def test_it_holds_every_module_and_no_stubs(extension_zip):
    with zipfile.ZipFile(extension_zip) as archive:
        names = set(archive.namelist())
    modules = {path.relative_to(project.ADDON).as_posix() for path in project.ADDON.rglob("*.py")}
    assert names >= modules | {"LICENSE", "_native.abi3.so", "features/gamecube/viewer.dol"}
    assert not [name for name in names if name.endswith((".pyi", "py.typed"))]


def test_dates_permissions_and_litter_do_not_change_its_bytes(extension_zip, tmp_path):
    copy_build_files(tmp_path)
    addon = shutil.copytree(project.ADDON, tmp_path / "addon")
    for path in addon.rglob("*.py"):
        os.utime(path, (1e9, 1e9))
        path.chmod(0o700)
    (addon / "__pycache__").mkdir(exist_ok=True)
    for name in ("__pycache__/gone.cpython-311.pyc", ".DS_Store", "_native.pyd"):
        (addon / name).write_text("litter")
    assert make_zip(tmp_path, tmp_path / "dist").read_bytes() == extension_zip.read_bytes()
