"""Writes the sdist and the wheels. setuptools packs the Python files, and this adds the rest."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from . import project
from .build_zip import write_archive
from .release_targets import DIST, Target


def build_sdist() -> tuple[Path, dict[str, bytes]]:
    """Writes the sdist. Returns its path, and the files of a wheel from it with no C module."""
    with tempfile.TemporaryDirectory() as folder:
        # Nothing is compiled, so the numpy 2 that a build asks for is not needed.
        options = ["--no-isolation", "--skip-dependency-check", f"--outdir={folder}"]
        result = subprocess.run(
            [sys.executable, "-m", "build", *options, project.ROOT],
            env={**os.environ, "MESHPORT_SKIP_NATIVE": "1"},
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode:
            sys.exit(f"{result.stdout}{result.stderr}meshport: the sdist did not build")
        (sdist,), (wheel,) = Path(folder).glob("*.tar.gz"), Path(folder).glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        DIST.mkdir(exist_ok=True)
        return Path(shutil.copy(sdist, DIST)), members


def write_wheel(target: Target, python_files: dict[str, bytes]) -> Path:
    info = f"meshport-{project.version()}.dist-info"
    members = {f"meshport/{target.module.name}": target.module.read_bytes(), **python_files}
    members[f"meshport/{project.VIEWER.relative_to(project.ADDON)}"] = project.VIEWER.read_bytes()
    description = members[f"{info}/WHEEL"].decode()
    for key, value in (("Root-Is-Purelib", "false"), ("Tag", f"cp311-abi3-{target.wheel_tag}")):
        description = re.sub(rf"(?m)^{key}: .*", f"{key}: {value}", description)
    members[f"{info}/WHEEL"] = description.encode()
    del members[f"{info}/RECORD"]
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return write_archive(target.wheel, members)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
