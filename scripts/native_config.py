"""The flags and macros of every build of the C module, be it by pip or by make."""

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


def files(pattern: str) -> list[str]:
    """Lists the matching files in native/. Paths are relative, because binaries record them."""
    found = (project.ROOT / "native").rglob(pattern)
    return sorted(path.relative_to(project.ROOT).as_posix() for path in found)
