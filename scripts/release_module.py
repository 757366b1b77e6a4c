"""Cross-compiles the C module with zig, compiling only what changed."""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

from . import compiler, native_config, stb
from .build_native import compile_changed, describe
from .locking import locked
from .release_downloads import PYTHON, pip_packages, python_for
from .release_targets import Target

# Each target has its own headers, as they spell out the size of `long`.
NUMPY = "numpy==2.2.6"


def build_module(target: Target) -> Path:
    folder, python = target.module.parent, python_for(target)
    python_headers = python / "include" / ("" if target.is_windows else f"python{PYTHON}")
    numpy_headers = pip_packages("numpy", target, NUMPY) / "numpy" / "_core" / "include"
    zig = importlib.metadata.distribution("ziglang")
    program = [str(zig.locate_file("ziglang/zig")), "cc", "-target", target.zig]
    with locked(folder):
        # Alone in a folder, or this system's other headers could come with it.
        stb_folder = folder / "stb"
        stb_folder.mkdir(exist_ok=True)
        shutil.copy2(stb.find_header(), stb_folder)
        arguments = compiler.arguments_for(python_headers, numpy_headers, stb_folder)
        objects = compile_changed([*program, *arguments, "-fPIC", "-g0"], folder / zig.version)
        _link(target, [*program, *_link_flags(target, python)], objects)
    return target.module


def _link_flags(target: Target, python: Path) -> list[str]:
    flags = ["-shared", "-O2", "-s", *(f"-l{name}" for name in native_config.LIBRARIES)]
    if target.is_windows:
        return [*flags, str(python / "libs" / "python3.lib")]
    if target.name.startswith("macos"):
        name = f"-Wl,-install_name,{target.module.name}"  # or it records where it was built
        return [*flags, name, "-undefined", "dynamic_lookup"]
    return flags


def _link(target: Target, command: list[str], objects: list[Path]) -> None:
    def state() -> str:
        return f"{command}\n{describe([*objects, target.module])}"

    record = target.module.with_name("linked.txt")
    if record.exists() and record.read_text("utf-8") == state():
        return
    print(f"Linking {target.name}", flush=True)
    if subprocess.run([*command, *objects, "-o", target.module], check=False).returncode:
        sys.exit(f"meshport: the C module did not link for {target.name}")
    record.write_text(state(), "utf-8")
