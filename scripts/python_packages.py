"""Installs the checkout, editable, with the named extras into the running virtual environment.

It records what it installed. So it starts pip only when a list in pyproject.toml has changed.
Its callers hold a lock on the environment.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import project

RECORDS = Path(sys.prefix) / "meshport-setup"

# Only a module compiled against numpy 2 runs on both numpy 1 and 2, while bpy 4.5 pins numpy 1.
# So the copy that supplies the headers is kept off the import path.
BUILD_NUMPY = RECORDS / "build-numpy"


def is_installed(name: str, declared: object) -> bool:
    record = RECORDS / f"{name}.json"
    return record.exists() and json.loads(record.read_text("utf-8")) == declared


def record_installed(name: str, declared: object) -> None:
    RECORDS.mkdir(exist_ok=True)
    (RECORDS / f"{name}.json").write_text(json.dumps(declared), "utf-8")


def pip_install(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    environment = {**os.environ, "MESHPORT_SKIP_NATIVE": "1"}
    if subprocess.run([*command, *arguments], env=environment, check=False).returncode:
        sys.exit("meshport: pip failed; its reason is above")


def install_requirements(groups: dict[str, list[str]]) -> None:
    changed = {name: group for name, group in groups.items() if not is_installed(name, group)}
    if not changed:
        return
    listed = ", ".join(requirement for group in changed.values() for requirement in group)
    print(f"Installing into {os.path.relpath(sys.prefix)}: {listed}", flush=True)
    # pip gets the unchanged groups too, or it could replace a version that one of them pins.
    pip_install(*(requirement for group in groups.values() for requirement in group))
    for name, group in changed.items():
        record_installed(name, group)


def install_checkout() -> None:
    declared = [str(project.ROOT), project.version(), project.pyproject()["project"]["scripts"]]
    if not is_installed("checkout", declared):
        print(f"Installing into {os.path.relpath(sys.prefix)}: this checkout, editable", flush=True)
        pip_install("--no-deps", "--editable", str(project.ROOT))
        record_installed("checkout", declared)


def numpy_headers() -> Path:
    """Returns the folder of numpy's C headers, and installs them on first use."""
    requires = project.pyproject()["build-system"]["requires"]
    requirement = next(name for name in requires if name.startswith("numpy"))
    if not is_installed("build-numpy", requirement):
        print(f"Installing the C headers of {requirement}", file=sys.stderr)
        shutil.rmtree(BUILD_NUMPY, ignore_errors=True)
        pip_install("--no-compile", "--no-warn-conflicts", f"--target={BUILD_NUMPY}", requirement)
        record_installed("build-numpy", requirement)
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
    install_requirements(groups)
    install_checkout()


if __name__ == "__main__":
    main()
