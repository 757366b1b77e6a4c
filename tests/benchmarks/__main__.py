"""Runs the benchmarks, and fails if a figure is clearly worse than in docs/performance.md."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from meshport.core.parallel import thread_count
from tests.paths import ROOT

from .record import with_section
from .runner import check, renew

PAGE = ROOT / "docs" / "performance.md"


def cache_bytecode(folder):
    """Gives subprocesses a bytecode cache, as users have, even where the environment forbids it."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = folder
    subprocess.run([sys.executable, "-c", "import meshport.cli, meshport.batch.serve"], check=True)


def machine():
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    blender = f"Blender {version('bpy')} as the `bpy` module"
    return f"{blender}, {thread_count()} threads, {processor}, Linux."


def main():
    files = Path(__file__).parent.glob("bench_*.py")
    known = sorted(path.stem.removeprefix("bench_") for path in files)
    parser = argparse.ArgumentParser(prog="tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {' '.join(known)}")
    parser.add_argument("--record", action="store_true", help="rewrite the page's tables instead")
    arguments = parser.parse_args()
    if not set(arguments.names) <= set(known):
        parser.error(f"the benchmarks are: {' '.join(known)}")
    print(machine(), flush=True)
    if arguments.record:
        PAGE.write_text(with_section(PAGE.read_text("utf-8"), "machine", f"{machine()}\n"), "utf-8")
    action = renew if arguments.record else check
    failures = [failure for name in arguments.names or known for failure in action(name, PAGE)]
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


with tempfile.TemporaryDirectory() as bytecode:
    cache_bytecode(bytecode)
    sys.exit(main())
