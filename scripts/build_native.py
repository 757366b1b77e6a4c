"""Rebuilds the C module in addon/, compiling only what changed.

Runs take turns, and the module is replaced by a rename: a process that imports it meanwhile gets
the old one or the new one, and a failed build leaves the old one.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import compiler, native_config, project
from .locking import locked

OBJECTS = project.BUILD / "native"


def is_fresh(target: Path) -> bool:
    """Whether the object is newer than every file that the compiler read to make it."""
    try:
        built = target.stat().st_mtime_ns
        rule = target.with_suffix(".d").read_text("utf-8").partition(": ")[2].replace("\\\n", " ")
        names = [re.sub(r"\\(.)", r"\1", name) for name in re.findall(r"(?:\\.|\S)+", rule)]
        return all((project.ROOT / name).stat().st_mtime_ns < built for name in names)
    except FileNotFoundError:
        return False


def compile_source(command: list[str], source: str, target: Path) -> bool:
    print(f"Compiling {source}\n", end="", flush=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    staged = target.with_suffix(".partial")
    staged.touch()
    started = staged.stat().st_mtime_ns
    outputs = ["-MD", "-MF", str(target.with_suffix(".d")), "-o", str(staged)]
    if subprocess.run([*command, "-c", source, *outputs], cwd=project.ROOT, check=False).returncode:
        return False
    # Dated from the start, so that a file saved while the compiler ran counts as newer.
    os.utime(staged, ns=(started, started))
    staged.replace(target)
    return True


def compile_changed(command: list[str], cache: Path, only: Sequence[str] = ()) -> list[Path]:
    """Brings the object of every source, or only of those, up to date, and gives them all."""
    # One folder for each set of flags, so changed flags never reuse an object.
    folder = cache / hashlib.sha256(repr(command).encode()).hexdigest()[:12]
    sources = only or native_config.files("*.c")
    objects = {name: (folder / name).with_suffix(".o") for name in sources}
    stale = [name for name, target in objects.items() if not is_fresh(target)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda name: compile_source(command, name, objects[name]), stale))
    if not all(results):
        sys.exit("meshport: the C module did not compile")
    return list(objects.values())


def describe(paths: list[Path]) -> str:
    return "\n".join(f"{path} {path.stat().st_mtime_ns}" for path in paths if path.exists())


def link(command: list[str], objects: list[Path], cache: Path, module: Path) -> None:
    # Dates alone would miss a deleted source, other flags, or a module that pip put there.
    record = cache / "linked.txt"
    involved = [*objects, module]
    if record.exists() and record.read_text("utf-8") == describe(involved):
        return
    print(f"Linking {module.relative_to(project.ROOT)}", flush=True)
    staged = cache / module.name
    flags = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
    flags += [f"-l{name}" for name in native_config.LIBRARIES]
    if subprocess.run(
        [*command, "-shared", *objects, *flags, "-o", staged], check=False
    ).returncode:
        sys.exit("meshport: the C module did not link")
    staged.replace(module)
    record.write_text(describe(involved), "utf-8")


def main() -> None:
    program = compiler.program()
    if not shutil.which(program[0]):
        sys.exit(f"meshport: no C compiler '{program[0]}'; install gcc or clang, or set CC")
    command = [*program, *compiler.arguments(), "-fPIC", *shlex.split(os.environ.get("CFLAGS", ""))]
    with locked(OBJECTS):
        link(command, compile_changed(command, OBJECTS), OBJECTS, project.NATIVE_MODULE)


if __name__ == "__main__":
    main()
