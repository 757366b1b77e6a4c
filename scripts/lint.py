"""Runs every static check, and names those that failed. With --fix, formats the sources instead."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import compiler, lint_cache, native_config, project

Command = list[str]


def tool(name: str, *arguments: str) -> Command:
    return [str(Path(sys.executable).with_name(name)), *arguments]


def c_files(pattern: str) -> list[str]:
    roots = native_config.INCLUDE_ROOT, native_config.FUZZ_ROOT, native_config.SANITIZED_ROOT
    return [name for root in roots for name in native_config.files(pattern, root)]


def checks() -> dict[str, list[Command]]:
    sources = c_files("*.c")
    flags = [*compiler.arguments(), *native_config.WARNINGS, "-Werror"]
    return {
        "ruff check": [tool("ruff", "check", "--quiet")],
        "ruff format": [tool("ruff", "format", "--check", "--quiet")],
        "mypy": [tool("mypy", "--no-error-summary")],
        "clang-format": [tool("clang-format", "--dry-run", "--Werror", *c_files("*.[ch]"))],
        # A full compile, as gcc finds overflows and unset variables only while it optimises.
        "compiler warnings": [
            [*compiler.program(), *flags, "-c", source, "-o", os.devnull] for source in sources
        ],
        "clang-tidy": [tool("clang-tidy", "--quiet", source, "--", *flags) for source in sources],
    }


def fixes() -> dict[str, list[Command]]:
    return {
        "ruff import order": [tool("ruff", "check", "--quiet", "--select", "I", "--fix")],
        "ruff format": [tool("ruff", "format", "--quiet")],
        "clang-format": [tool("clang-format", "-i", *c_files("*.[ch]"))],
    }


def succeeds(command: Command) -> bool:
    stamp = lint_cache.stamp(command)
    if stamp and stamp.exists():
        return True
    result = subprocess.run(command, cwd=project.ROOT, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)
    elif stamp:
        stamp.touch()
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true")
    steps = fixes() if parser.parse_args().fix else checks()
    failed = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, commands in steps.items():
            results = list(pool.map(succeeds, commands))
            print(f"{name}: {'ok' if all(results) else 'FAILED'}", flush=True)
            if not all(results):
                failed.append(name)
    if failed:
        sys.exit(f"meshport: failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
