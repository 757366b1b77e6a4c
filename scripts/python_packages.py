"""Installs the checkout, editable, with the named extras into the running virtual environment.

Each request is remembered together with what pyproject.toml declared for it, so a run with
nothing new to install never starts pip, and an edited list is noticed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import project
from .locking import locked

RECORDS = Path(sys.prefix) / "meshport-setup"

# Only a module compiled against numpy 2 runs on both numpy 1 and 2, while bpy 4.5 pins numpy 1.
# So the copy that supplies the headers is kept off the import path.
BUILD_NUMPY = RECORDS / "build-numpy"


def is_current(name: str, declared: object) -> bool:
    record = RECORDS / f"{name}.json"
    return record.exists() and json.loads(record.read_text("utf-8")) == declared


def remember(name: str, declared: object) -> None:
    (RECORDS / f"{name}.json").write_text(json.dumps(declared), "utf-8")


def pip_install(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    environment = {**os.environ, "MESHPORT_SKIP_NATIVE": "1"}
    if subprocess.run([*command, *arguments], env=environment, check=False).returncode:
        sys.exit("meshport: pip failed; its reason is above")


def install_requirements(groups: dict[str, list[str]]) -> None:
    changed = {name: group for name, group in groups.items() if not is_current(name, group)}
    if not changed:
        return
    news = ", ".join(requirement for group in changed.values() for requirement in group)
    print(f"Installing into {os.path.relpath(sys.prefix)}: {news}", flush=True)
    # pip gets the unchanged groups too, or it could replace a version that one of them pins.
    pip_install(*(requirement for group in groups.values() for requirement in group))
    for name, group in changed.items():
        remember(name, group)


def link_checkout() -> None:
    declared = [str(project.ROOT), project.version(), project.pyproject()["project"]["scripts"]]
    if not is_current("checkout", declared):
        print(f"Installing into {os.path.relpath(sys.prefix)}: this checkout, editable", flush=True)
        pip_install("--no-deps", "--editable", str(project.ROOT))
        remember("checkout", declared)


def numpy_headers() -> Path:
    """The headers to compile against, fetched on first use."""
    requires = project.pyproject()["build-system"]["requires"]
    requirement = next(name for name in requires if name.startswith("numpy"))
    with locked(RECORDS):
        if not is_current("build-numpy", requirement):
            print(f"Installing the C headers of {requirement}", flush=True)
            shutil.rmtree(BUILD_NUMPY, ignore_errors=True)
            pip_install(
                "--no-compile", "--no-warn-conflicts", f"--target={BUILD_NUMPY}", requirement
            )
            remember("build-numpy", requirement)
    return BUILD_NUMPY / "numpy" / "_core" / "include"


def main() -> None:
    declared = project.pyproject()["project"]
    extras = declared["optional-dependencies"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", help=f"any of: {', '.join(extras)}")
    parser.add_argument("--bpy", help="a requirement that replaces the bpy extra")
    arguments = parser.parse_args()
    groups = {"dependencies": declared["dependencies"]}
    groups |= {name: extras[name] for name in arguments.extras if extras[name]}
    if arguments.bpy:
        groups["bpy"] = [arguments.bpy]
    with locked(RECORDS):
        install_requirements(groups)
        link_checkout()


if __name__ == "__main__":
    main()
