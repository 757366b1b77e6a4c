"""Runs pytest on a module built with AddressSanitizer and UndefinedBehaviorSanitizer.

That module lives in a package of its own under build/, so the one in addon/ is never replaced.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import compiler, native_config, project
from .build_native import compile_changed, link
from .locking import locked

OUTPUT = project.BUILD / "sanitized"
PACKAGE = OUTPUT / "path" / "meshport"
REPORTS = OUTPUT / "reports"

FLAGS = [
    "-Og",
    "-g1",
    "-fPIC",
    "-UNDEBUG",
    "-fno-omit-frame-pointer",
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
]
WRAPPED = [f"-Wl,--wrap={name}" for name in ("malloc", "calloc", "realloc", "free")]
ADDRESS_OPTIONS = [
    "detect_leaks=0",  # Python never frees all that it has; tests/sanitized looks for leaks itself.
    "allocator_may_return_null=1",
    "max_allocation_size_mb=512",
    "quarantine_size_mb=32",
    "malloc_context_size=8",
    "abort_on_error=1",  # On an abort, pytest names the test.
    f"log_path='{REPORTS}/report'",
]
ENVIRONMENT = {
    "ASAN_OPTIONS": ":".join(ADDRESS_OPTIONS),
    "UBSAN_OPTIONS": "print_stacktrace=1:abort_on_error=1",
    "PYTHONPATH": str(PACKAGE.parent),
}
_WITHOUT_BLENDER = ["tests/core", "tests/images", *map(str, sorted(Path().glob("tests/*/format")))]
# Python's allocator for each folder. Its own pools hide a leaked object and a read past a short
# `bytes`, but without them tests that are mostly Python take far longer.
# The first refuses allocations in every thread, which would stop pytest-xdist's own.
SUITES = ((["tests/sanitized"], "malloc"), (["-n", "auto", *_WITHOUT_BLENDER], "pymalloc"))


def build() -> None:
    PACKAGE.mkdir(parents=True, exist_ok=True)
    module = PACKAGE / project.NATIVE_MODULE.name
    for entry in PACKAGE.iterdir():
        if entry.is_symlink():
            entry.unlink()
    for entry in project.ADDON.iterdir():
        if entry.name not in (module.name, "__pycache__"):
            (PACKAGE / entry.name).symlink_to(entry)
    command = ["gcc", *compiler.arguments(), *FLAGS]
    sources = native_config.files("*.c") + native_config.files("*.c", native_config.SANITIZED_ROOT)
    link([*command, *WRAPPED], compile_changed(command, OUTPUT, sources), OUTPUT, module)


def library(name: str) -> str:
    path = subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
    if not Path(path).is_absolute():
        sys.exit(f"meshport: gcc has no {name}; install it")
    return path


def passes(arguments: list[str], allocator: str) -> bool:
    # Without the C++ library at its start, AddressSanitizer stops at Blender's first exception.
    preloaded = f"{library('libasan.so')} {library('libstdc++.so.6')}"
    environment = os.environ | ENVIRONMENT | {"LD_PRELOAD": preloaded, "PYTHONMALLOC": allocator}
    # UndefinedBehaviorSanitizer's report would be lost in pytest's capture of file descriptors.
    command = [sys.executable, "-m", "pytest", "-p", "tests.sanitized.plugin", "--capture=sys"]
    result = subprocess.run([*command, *arguments], cwd=project.ROOT, env=environment, check=False)
    return not result.returncode


def main() -> None:
    with locked(OUTPUT):
        build()
        shutil.rmtree(REPORTS, ignore_errors=True)
        REPORTS.mkdir()
        if sys.argv[1:]:
            results = [passes(sys.argv[1:], "malloc")]
        else:
            results = [passes(["-q", *arguments], allocator) for arguments, allocator in SUITES]
        # Tests ask for absurd sizes on purpose, and each refusal is logged.
        lines = [
            line
            for path in REPORTS.iterdir()
            for line in path.read_text("utf-8", "replace").splitlines()
        ]
        report = "\n".join(line for line in lines if "failed to allocate" not in line)
    if report or not all(results):
        sys.exit(f"{report}\nmeshport: the tests failed under the sanitizers".strip())


if __name__ == "__main__":
    main()
