"""Builds programs for the GameCube with zig. Run by itself, it brings the viewer up to date."""

import hashlib
import importlib.metadata
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import project

CONSOLE = project.ROOT / "console"
NATIVE = project.ROOT / "native"
LOADER = NATIVE / "runtime"

_PLATFORM = [
    CONSOLE / "console.c",
    CONSOLE / "libc.c",
    *(NATIVE / "gamecube/recorder" / name for name in ("commands.c", "gx.c", "screen.c")),
]
_VIEWER = [CONSOLE / "viewer.c", NATIVE / "gamecube/camera.c"]
_FLAGS = [
    *("-target", "powerpc-freestanding-eabihf", "-mcpu=750", "-std=c11", "-O2", "-g0"),
    *("-ffreestanding", "-fno-sanitize=all", "-fno-pic", "-fno-stack-protector"),
    *("-fno-unwind-tables", "-ffunction-sections", "-fdata-sections", "-fomit-frame-pointer"),
    *("-DMP_CONSOLE", "-DNDEBUG"),
]


def build_program(
    sources: Sequence[Path], loader: Path = LOADER, flags: Sequence[str] = ()
) -> bytes:
    """Compiles C files with console/, and with the vmd.c in `loader`. Returns the .dol file."""
    includes = [f"-I{path}" for path in (loader, CONSOLE, CONSOLE / "include", NATIVE)]
    with tempfile.TemporaryDirectory() as folder:

        def compile_one(number: int, source: Path) -> str:
            target = f"{folder}/{number}.o"
            _zig(folder, "cc", *_FLAGS, *flags, *includes, "-c", source, "-o", target)
            return target

        files = [loader / "vmd.c", *sources, *_PLATFORM]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, range(len(files)), files))
        program = Path(folder, "program.dol")
        options = ["--gc-sections", "--oformat=binary", "-T", str(CONSOLE / "link.ld")]
        _zig(folder, "ld.lld", *options, *objects, "-o", program)
        return program.read_bytes()


def write_viewer(path: Path) -> None:
    staged = path.with_name(f".{path.name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    staged.write_bytes(build_program(_VIEWER))
    staged.replace(path)


def _zig(cache: str, *arguments: object) -> None:
    zig = importlib.metadata.distribution("ziglang").locate_file("ziglang/zig")
    environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
    if subprocess.run([str(zig), *map(str, arguments)], env=environment, check=False).returncode:
        sys.exit("meshport: the GameCube program did not build; the reason is above")


def _digest_of_inputs() -> str:
    headers = ["gamecube/camera.h", "gamecube/cargo.h", "gamecube/recorder/*.h", "runtime/vmd.h"]
    files = [Path(__file__), LOADER / "vmd.c", *_VIEWER, *_PLATFORM, CONSOLE / "link.ld"]
    files += [*CONSOLE.rglob("*.h"), *(path for name in headers for path in NATIVE.glob(name))]
    contents = b"".join(path.read_bytes() for path in sorted(files))
    return f"{importlib.metadata.version('ziglang')} {hashlib.sha256(contents).hexdigest()}"


def main() -> None:
    record, digest = project.BUILD / "console" / "viewer.txt", _digest_of_inputs()
    if not (project.VIEWER.exists() and record.exists() and record.read_text("utf-8") == digest):
        write_viewer(project.VIEWER)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(digest, "utf-8")
        print(f"Built {project.VIEWER.relative_to(project.ROOT)}")


if __name__ == "__main__":
    main()
