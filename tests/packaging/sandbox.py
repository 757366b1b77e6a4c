"""Throw-away checkouts and Python environments, so that no test touches the real ones."""

import os
import shutil
import subprocess
import venv
from pathlib import Path

import numpy

from tests.paths import ROOT

# Each could leak the checkout, or the options of the `make` that runs these tests, into a child.
INHERITED = {"PYTHONPATH", "PYTHON", "BPY", "CFLAGS", "MAKEFLAGS", "MAKELEVEL", "VIRTUAL_ENV"}
INHERITED |= {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}  # git sets these for its hooks.


def attempt(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED}
    environment |= {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        command,
        cwd=cwd,
        env=environment,
        input="",  # Python under Wine cannot start on every kind of standard input
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )


def run(*command, cwd, **variables):
    """Gives the standard output of a command that must succeed."""
    result = attempt(*command, cwd=cwd, **variables)
    assert result.returncode == 0, f"{command}\n{result.stdout}\n{result.stderr}"
    return result.stdout


def commit_working_tree(repository):
    """Makes a git repository of what the checkout would hold if everything were committed now."""
    run("git", "init", "--quiet", repository, cwd=repository.parent)
    git = ("git", f"--git-dir={repository / '.git'}", f"--work-tree={ROOT}")
    run(*git, "add", "--all", cwd=ROOT)
    settings = ("user.name=Test", "user.email=test@example.invalid", "commit.gpgsign=false")
    options = [word for setting in settings for word in ("-c", setting)]
    run(*git, *options, "commit", "--quiet", "--no-verify", "--message=Snapshot", cwd=ROOT)


def copy_build_files(folder):
    """A checkout with the Makefile and its scripts, but no product."""
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    for name in ("Makefile", "pyproject.toml", "blender_manifest.toml", "LICENSE"):
        shutil.copy(ROOT / name, folder)


def create_environment(folder, *, lend_packages=True):
    """Gives the Python of a new environment without Meshport.

    bpy is 0.9 GB, so the running environment lends it, with its other packages, through links.
    """
    venv.create(folder, symlinks=True, with_pip=not lend_packages)
    if lend_packages:
        lent = folder / "lent"
        lent.mkdir()
        for entry in Path(numpy.__file__).parents[1].iterdir():
            if "meshport" not in entry.name:
                (lent / entry.name).symlink_to(entry)
        (next(folder.glob("lib/*/site-packages")) / "lent.pth").write_text(f"{lent}\n")
    return folder / "bin" / "python"
