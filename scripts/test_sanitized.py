"""Runs pytest on the package that sanitized.mk builds, and prints the sanitizers' reports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import project

OUTPUT = project.BUILD / "sanitized"
PACKAGE = OUTPUT / "path" / "meshport"
REPORTS = OUTPUT / "reports"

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
# Each suite's arguments, and Python's allocator for it. With malloc the sanitizer sees Python's
# objects, but tests that are mostly Python take far longer.
# The first suite runs without pytest-xdist, whose threads would suffer its failing allocations.
SUITES = ((["tests/sanitized"], "malloc"), (["-n", "auto", *_WITHOUT_BLENDER], "pymalloc"))


def library_path(name: str) -> str:
    path = subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
    if not Path(path).is_absolute():
        sys.exit(f"meshport: gcc has no {name}; install it")
    return path


def passes(arguments: list[str], allocator: str) -> bool:
    # Without the C++ library at its start, AddressSanitizer stops at Blender's first exception.
    preloaded = f"{library_path('libasan.so')} {library_path('libstdc++.so.6')}"
    environment = os.environ | ENVIRONMENT | {"LD_PRELOAD": preloaded, "PYTHONMALLOC": allocator}
    # UndefinedBehaviorSanitizer's report would be lost in pytest's capture of file descriptors.
    command = [sys.executable, "-m", "pytest", "-p", "tests.sanitized.plugin", "--capture=sys"]
    result = subprocess.run([*command, *arguments], cwd=project.ROOT, env=environment, check=False)
    return not result.returncode


def main() -> None:
    shutil.rmtree(REPORTS, ignore_errors=True)
    REPORTS.mkdir()
    if sys.argv[1:]:
        results = [passes(sys.argv[1:], "malloc")]
    else:
        results = [passes(["-q", *arguments], allocator) for arguments, allocator in SUITES]
    logs = "".join(path.read_text("utf-8", "replace") for path in REPORTS.iterdir())
    # Tests ask for absurd sizes on purpose, and each refusal is logged.
    report = "\n".join(line for line in logs.splitlines() if "failed to allocate" not in line)
    if report or not all(results):
        sys.exit(f"{report}\nmeshport: the tests failed under the sanitizers".strip())


if __name__ == "__main__":
    main()
