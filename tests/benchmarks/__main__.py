"""Runs the benchmarks whose names are given, or all, and fails if one misses its target."""

import importlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy

from meshport.core.parallel import thread_count
from meshport.core.terminal import blender_output


def cache_bytecode(folder):
    """Gives subprocesses a bytecode cache, as users have, even where the environment forbids it."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = folder
    subprocess.run([sys.executable, "-c", "import meshport.cli, meshport.batch.serve"], check=True)


def main(names):
    known = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
    )
    if not set(names) <= set(known):
        sys.exit(f"The benchmarks are: {' '.join(known)}")
    print(f"Blender {bpy.app.version_string}, {platform.machine()}, {thread_count()} threads")
    missed = 0
    for name in names or known:
        with tempfile.TemporaryDirectory() as folder:
            results = importlib.import_module(f"{__package__}.bench_{name}").run(Path(folder))
            while True:
                with blender_output(shown=False):
                    result = next(results, None)
                if result is None:
                    break
                print(f"{name}: {result}", flush=True)
                missed += not result.met
    return 1 if missed else 0


with tempfile.TemporaryDirectory() as bytecode:
    cache_bytecode(bytecode)
    sys.exit(main(sys.argv[1:]))
