"""Runs the Blender program, in the Debian tree that scripts/real_blender.sh makes."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.conftest import unavailable
from tests.paths import ROOT

PACKAGE = "bl_ext.user_default.meshport"

# Takes the tree, the folders to show in it, "--" and a command. Each step replaces the process,
# so a signal sent to it reaches Blender.
_ENTER = """
tree=$1; shift
while [ "$1" != -- ]; do
    mkdir -p "$tree$1" && mount --rbind "$1" "$tree$1" || exit 125
    shift
done
shift
exec unshare --root "$tree" --wd "$PWD" "$@"
"""


@dataclass(frozen=True)
class Blender:
    """It sees the project, the temporary folder and its working folder, by their own paths."""

    tree: Path
    home: Path  # holds its preferences and extensions

    def start(self, *arguments, cwd=None, env=None, folders=(), **popen):
        """`folders` are further ones that it must see, and `env` further variables."""
        cwd = Path(cwd or self.home).resolve()
        shown = {"/proc", "/dev", "/tmp", tempfile.gettempdir(), ROOT, self.home, cwd, *folders}
        shown = {Path(folder).resolve() for folder in shown}
        outermost = sorted(folder for folder in shown if shown.isdisjoint(folder.parents))
        variables = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "BLENDER_USER_RESOURCES": str(self.home),
            **(env or {}),
        }
        # The mounts exist only in this private namespace, so none can be left behind.
        enter = ["unshare", "--mount", "sh", "-c", _ENTER, "sh", self.tree, *outermost, "--"]
        command = [*enter, "blender", "--offline-mode", "-noaudio", *arguments]
        return subprocess.Popen(list(map(str, command)), cwd=cwd, env=variables, **popen)

    def run(self, *arguments, timeout=300, **how):
        """Gives a CompletedProcess with text. The keywords are those of `start`."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.start(*arguments, text=True, **pipes | how) as process:
            try:
                output = process.communicate(timeout=timeout)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, *output)


def with_meshport(folder):
    """A Blender that keeps its settings in `folder`, with a freshly built zip installed."""
    if os.geteuid() or not shutil.which("debootstrap"):
        unavailable("the Blender program needs root and Debian's debootstrap")
    blender = Blender(Path(_output(ROOT / "scripts/real_blender.sh")), folder / "home")
    blender.home.mkdir()
    _output(sys.executable, "-m", "scripts.build_zip", folder)
    (archive,) = folder.glob("*.zip")
    install = "-c", "extension", "install-file", "--repo", "user_default", "--enable", archive
    done = blender.run(*install, folders=[folder])
    assert done.returncode == 0, done.stdout + done.stderr
    return blender


def _output(*command):
    done = subprocess.run(command, cwd=ROOT, text=True, stdout=subprocess.PIPE, check=True)
    return done.stdout.strip()
