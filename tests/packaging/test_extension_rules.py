"""Blender's rules for extensions, as far as the sources and the manifest show them."""

import re
import socket
import sys
import tomllib

import pytest

from scripts import project, stb
from tests.packaging.sandbox import attempt

MANIFEST = tomllib.loads(project.MANIFEST.read_text("utf-8"))
_BATCH_IN_THE_PROGRAM = """
import sys, bpy, meshport.cli
bpy.app.binary_path = "blender"
assert not bpy.app.online_access
print("exit code", meshport.cli.main(sys.argv[1:], inside_blender=True))
"""


def modules_with(pattern):
    sources = {path: path.read_text("utf-8") for path in project.ADDON.rglob("*.py")}
    found = (path for path, text in sources.items() if re.search(pattern, text))
    return {path.relative_to(project.ADDON).as_posix() for path in found}


def test_the_module_table_and_the_import_path_are_only_read():
    assert not modules_with(r"(?<! in )\bsys\.(modules|path)\b(?!\.get\()")


def test_only_the_batch_and_the_pool_that_dialogs_join_start_threads():
    starters = modules_with(r"\b(threading|_thread|concurrent\.futures|multiprocessing)\b")
    assert {name for name in starters if not name.startswith("batch/")} == {"core/parallel.py"}


def test_the_manifest_credits_the_holder_that_stb_image_names():
    (holder,) = re.findall(r"Copyright \(c\) (.+)", stb.find_header().read_text("utf-8"))
    assert f"{holder} (stb_image)" in MANIFEST["copyright"]


def test_the_cluster_is_declared_and_needs_online_access(tmp_path):
    assert "--scheduler" in MANIFEST["permissions"]["network"]
    (tmp_path / "a.png").touch()
    (tmp_path / "jobs.toml").write_text(
        '[[job]]\ncommand = "texture"\ninput = "a.png"\noutput = "a.dds"\n'
    )
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        arguments = "batch", "jobs.toml", "--scheduler", address
        result = attempt(sys.executable, "-c", _BATCH_IN_THE_PROGRAM, *arguments, cwd=tmp_path)
        assert "exit code 1" in result.stdout
        assert "--online-mode" in result.stderr
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
