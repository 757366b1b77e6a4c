"""Fetches other platforms' Pythons and packages into build/release/, each once."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .python_packages import pip_install
from .release_targets import CACHE, Target

# The oldest supported Python. A module built with 3.13.0's headers miscounts references on 3.11.
PYTHON = "3.11"
DOWNLOADS = CACHE / "downloads"


def python_for(target: Target) -> Path:
    """Fetches the target's own Python, with its headers. Returns its folder."""
    return conda_packages(f"python-{target.name}", f"python={PYTHON}", platform=target.conda)


def conda_packages(name: str, *packages: str, platform: str | None = None) -> Path:
    def fetch(folder: Path) -> None:
        if not shutil.which("micromamba"):
            sys.exit(
                f"meshport: {name} comes from conda-forge; "
                "install micromamba (see the Mamba project's manual)"
            )
        command = ["micromamba", "create", "--quiet", "--yes", f"--prefix={folder}"]
        command += ["--override-channels", "--channel=conda-forge"]
        command += [f"--platform={platform}"] if platform else []
        if subprocess.run([*command, *packages], check=False).returncode:
            sys.exit("meshport: micromamba failed; its reason is above")

    return _fetch_once(name, packages, fetch)


def pip_packages(name: str, target: Target, *requirements: str) -> Path:
    """Fetches the target's wheels of those packages. Returns the folder to import them from."""

    def fetch(folder: Path) -> None:
        choice = [f"--platform={target.numpy_tag}", f"--python-version={PYTHON}"]
        options = ["--only-binary=:all:", "--no-compile", "--no-warn-conflicts"]
        pip_install(*choice, *options, f"--target={folder}", *requirements)

    return _fetch_once(f"{name}-{target.name}", requirements, fetch)


def _fetch_once(name: str, wanted: tuple[str, ...], fetch: Callable[[Path], None]) -> Path:
    """Fills a folder by calling `fetch`, unless an earlier run did. Returns the folder."""
    folder, record, text = DOWNLOADS / name, DOWNLOADS / f"{name}.txt", " ".join(wanted)
    if not (folder.is_dir() and record.exists() and record.read_text("utf-8") == text):
        print(f"Fetching {name}: {text}", flush=True)
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        record.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        fetch(folder)
        record.write_text(text, "utf-8")
    return folder
