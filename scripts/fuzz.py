"""Builds each tests/fuzz/fuzz_NAME.c with libFuzzer and sanitizers, and runs it for a while."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from . import compiler, native_config, project, stb
from .build_native import compile_changed
from .locking import locked

TARGETS = project.ROOT / native_config.FUZZ_ROOT
OUTPUT = project.BUILD / "fuzz"

FLAGS = [
    "-O1",
    "-gline-tables-only",
    "-gdwarf-4",  # addr2line misreads clang's version 5.
    "-UNDEBUG",
    "-fno-omit-frame-pointer",
    "-fsanitize=fuzzer,address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
]
LIMITS = ["-max_len=4096", "-timeout=10", "-malloc_limit_mb=256"]
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=1:allow_addr2line=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@cache
def definitions() -> dict[str, str]:
    """The source of each function and table that the core shares between files."""
    pattern = re.compile(r"(?m)^(?!static|typedef)(?:\w[\w *]*)?\b((?:mp|vmd|GX)_\w+)(?:[(\[]| =)")
    return {
        name: source
        for source in native_config.files("*.c")
        for name in pattern.findall((project.ROOT / source).read_text("utf-8"))
    }


def needed_objects(command: list[str], source: str) -> list[Path]:
    """Compiles the source, what it calls, and so on: most of the core is never compiled."""
    sources = {source}
    while True:
        objects = compile_changed(command, OUTPUT / "objects", sorted(sources))
        symbols = subprocess.check_output(["nm", "-u", *objects], text=True).split()
        called = {definitions()[name] for name in symbols if name in definitions()}
        if called <= sources:
            return objects
        sources |= called


def build(name: str) -> None:
    command = ["clang", *compiler.arguments_for(stb.find_header().parent), *FLAGS]
    objects = needed_objects(command, f"{native_config.FUZZ_ROOT}/fuzz_{name}.c")
    program = OUTPUT / name / "fuzzer"
    if program.exists() and all(o.stat().st_ctime < program.stat().st_mtime for o in objects):
        return
    (OUTPUT / name / "corpus").mkdir(parents=True, exist_ok=True)
    # Some kernels load a position-independent program where clang 14's ASan keeps its heap.
    if subprocess.run([*command, "-no-pie", *objects, "-o", program], check=False).returncode:
        sys.exit(f"meshport: the fuzz target {name} did not link")


def survives(name: str, seconds: int) -> bool:
    folder = (OUTPUT / name).relative_to(project.ROOT)
    command = [f"{folder}/fuzzer", f"-max_total_time={seconds}", f"-artifact_prefix={folder}/"]
    command += LIMITS
    if (TARGETS / f"{name}.dict").exists():
        command.append(f"-dict={TARGETS / name}.dict")
    command.append(f"{folder}/corpus")
    if (TARGETS / "seeds" / name).is_dir():
        command.append(str(TARGETS / "seeds" / name))
    result = subprocess.run(
        command,
        cwd=project.ROOT,
        env=SANITIZER_OPTIONS | os.environ,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    done = re.search(r"^#(\d+)\s+DONE\s+cov: (\d+)", result.stderr, re.MULTILINE)
    if done and not result.returncode:
        total = sum(map(int, re.findall(r"\((\d+) inline 8-bit counters", result.stderr)))
        lines = [f"{name}: ok, {int(done[1]):,} runs, {done[2]} of {total} linked edges reached"]
    else:
        lines = [line for line in result.stderr.splitlines() if not re.match(r"#\d+\t", line)]
        lines.append(f"{name}: FAILED")
        for path in re.findall(r"Test unit written to (.+)", result.stderr):
            lines.append(f"The input is {path}. To repeat it: {folder}/fuzzer {path}")
    print("\n".join(lines) + "\n", end="", flush=True)
    return bool(done) and not result.returncode


def main() -> None:
    known = sorted(path.stem.removeprefix("fuzz_") for path in TARGETS.glob("fuzz_*.c"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    arguments = parser.parse_args()
    names = list(dict.fromkeys(arguments.names or known))
    if unknown := set(names) - set(known):
        parser.error(f"no target {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    if arguments.seconds < 1:
        parser.error("--seconds must be at least 1")  # To libFuzzer, 0 is for ever.
    if not shutil.which("clang"):
        sys.exit("meshport: fuzzing needs clang and its libFuzzer; install them")
    with locked(OUTPUT):
        for name in names:
            build(name)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda name: survives(name, arguments.seconds), names))
    if failed := [name for name, passed in zip(names, results, strict=True) if not passed]:
        sys.exit(f"meshport: fuzzing failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
