"""Builds the one C module. Everything else about the package is in pyproject.toml."""

import tomllib
from pathlib import Path

import numpy
from setuptools import Extension, find_packages, setup

VERSION = tomllib.loads(Path("blender_manifest.toml").read_text("utf-8"))["version"]


def native_files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("native").rglob(pattern))


setup(
    version=VERSION,
    package_dir={"meshport": "addon"},
    packages=["meshport", *(f"meshport.{name}" for name in find_packages("addon"))],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
    ext_modules=[
        Extension(
            "meshport._native",
            native_files("*.c"),
            depends=native_files("*.h"),
            include_dirs=["native", numpy.get_include()],
            # Without fused multiply-add, arm64 writes the same bytes as x64.
            extra_compile_args=["-std=c11", "-O2", "-ffp-contract=off", "-fvisibility=hidden"],
            define_macros=[
                ("MP_VERSION", f'"{VERSION}"'),
                ("Py_LIMITED_API", "0x030B0000"),
                ("NPY_TARGET_VERSION", "NPY_1_23_API_VERSION"),
                ("NPY_NO_DEPRECATED_API", "NPY_1_23_API_VERSION"),
            ],
            py_limited_api=True,
        )
    ],
)
