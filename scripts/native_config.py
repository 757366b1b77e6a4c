"""How the C module is compiled: the one declaration behind pip, `make build`, lint and the zip."""

from . import project

FLAGS = [
    "-std=c11",
    "-O3",  # At -O2, gcc leaves loops of unknown length scalar.
    "-ffp-contract=off",  # Without fused multiply-add, arm64 writes the same bytes as x64.
    "-fvisibility=hidden",
]

MACROS = {
    "MP_VERSION": f'"{project.version()}"',
    "NDEBUG": "1",  # pip's builds inherit it from Python, so every other build has it too.
    "Py_LIMITED_API": "0x030B0000",
    "NPY_TARGET_VERSION": "NPY_1_23_API_VERSION",
    "NPY_NO_DEPRECATED_API": "NPY_1_23_API_VERSION",
}

INCLUDE_ROOT = "native"
FUZZ_ROOT = "tests/fuzz"
SANITIZED_ROOT = "tests/sanitized"
LIBRARIES = ["m"]

# `make lint` makes these errors. Builds leave them off, so a newer compiler cannot stop an install.
WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wshadow",
    "-Wstrict-prototypes",
    "-Wmissing-prototypes",
    "-Wcast-qual",
    "-Wformat=2",
    "-Wpointer-arith",
    "-Wundef",
    "-Wvla",
]


def files(pattern: str, root: str = INCLUDE_ROOT) -> list[str]:
    """Matches under the root, relative to the checkout so that no binary records where it was."""
    found = (project.ROOT / root).rglob(pattern)
    return sorted(path.relative_to(project.ROOT).as_posix() for path in found)
