"""Packs addon/, with the C module that `make build` left there, as a Blender extension zip."""

import argparse
import platform
import sys
import zipfile
from pathlib import Path

from . import project

SYSTEMS = {"Linux": "linux", "Darwin": "macos"}
PROCESSORS = {"x86_64": "x64", "aarch64": "arm64", "arm64": "arm64"}
UNSHIPPED_SUFFIXES = {".pyc", ".pyi", ".typed", ".so", ".pyd"}


def this_platform() -> str:
    """Returns Blender's name for the running platform."""
    system, processor = platform.system(), platform.machine()
    if system not in SYSTEMS or processor not in PROCESSORS:
        sys.exit(f"meshport: cannot build an extension zip on {system} {processor}")
    return f"{SYSTEMS[system]}-{PROCESSORS[processor]}"


def manifest_for(platform_name: str) -> bytes:
    # A key after the first table header would belong to that table.
    keys, bracket, tables = project.MANIFEST.read_text("utf-8").partition("\n[")
    return f'{keys}platforms = ["{platform_name}"]\n{bracket}{tables}'.encode()


def is_shipped(name: Path) -> bool:
    hidden = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    return not hidden and name.suffix not in UNSHIPPED_SUFFIXES


def members(platform_name: str, native_module: Path) -> dict[str, bytes]:
    names = (path.relative_to(project.ADDON) for path in project.ADDON.rglob("*") if path.is_file())
    return {
        **{
            name.as_posix(): (project.ADDON / name).read_bytes()
            for name in names
            if is_shipped(name)
        },
        native_module.name: native_module.read_bytes(),
        project.MANIFEST.name: manifest_for(platform_name),
        "LICENSE": (project.ROOT / "LICENSE").read_bytes(),
    }


def write_zip(folder: Path, platform_name: str, native_module: Path) -> Path:
    path = folder / f"meshport-{project.version()}-{platform_name}.zip"
    return write_archive(path, dict(sorted(members(platform_name, native_module).items())))


def write_archive(path: Path, files: dict[str, bytes]) -> Path:
    """Writes a zip with fixed dates and permissions, so that equal files give an equal zip."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_suffix(".partial")
    with zipfile.ZipFile(staged, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=9)
    return staged.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the zip")
    folder = parser.parse_args().folder
    if not (project.NATIVE_MODULE.exists() and project.VIEWER.exists()):
        sys.exit("meshport: the C module or the viewer is not built; run `make build`")
    print(write_zip(folder, this_platform(), project.NATIVE_MODULE))


if __name__ == "__main__":
    main()
