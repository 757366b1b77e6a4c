"""Switching the installed extension on and off."""

import json
import sys
from pathlib import Path

from scripts import build_zip, project
from tests.packaging.sandbox import run

USER = Path(__file__).with_name("enabling_user.py")


def unpack_extension(folder):
    """Gives a Blender profile in which the extension is installed, and has never been enabled."""
    extension = folder / "profile/extensions/user_default/meshport"
    for name, data in build_zip.members(build_zip.this_platform(), project.NATIVE_MODULE).items():
        (extension / name).parent.mkdir(parents=True, exist_ok=True)
        (extension / name).write_bytes(data)
    return folder / "profile"


def test_enabling_loads_neither_the_batch_nor_the_demo(tmp_path):
    """`make bench` measures how long enabling takes."""
    program = (
        "import sys, bpy, meshport; meshport.register(); meshport.unregister(); print(*sys.modules)"
    )
    loaded = run(sys.executable, "-c", program, cwd=tmp_path).split()
    assert "meshport.ui" in loaded
    assert not {"meshport.batch", "meshport.demo"} & set(loaded)


def test_three_times_on_and_off_leave_nothing_registered(tmp_path):
    profile = unpack_extension(tmp_path)
    run(sys.executable, USER, "steps.json", cwd=tmp_path, BLENDER_USER_RESOURCES=profile)
    before, *steps = json.loads((tmp_path / "steps.json").read_text("utf-8"))
    enabled = steps[0]
    assert steps == [enabled, before] * 3
    assert "export_obj" in enabled["operators"]
    assert "TOPBAR_MT_file_export" in enabled["menus"]
    assert enabled["commands"] == ["meshport"]
    assert enabled["classes"]
    assert set(enabled["properties"]) > set(before["properties"])
