"""The command line in a process of its own, as users run it."""

import subprocess
import sys


def run_meshport(*arguments, **options):
    command = [sys.executable, "-m", "meshport", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def flags(options):
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        else:
            yield f"--{flag}"
            yield from value if isinstance(value, tuple) else [value]
