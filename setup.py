"""Builds the C module and the GameCube viewer. All else about the package is in pyproject.toml."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from setuptools import Extension, find_namespace_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

sys.path.insert(0, str(Path(__file__).resolve().parent))  # pip leaves it off the import path.

from scripts import console, native_config, project, stb


class BuildWithStb(build_ext):
    """Finds stb_image.h, and compiles on every core. setuptools alone would use one core."""

    def run(self) -> None:
        super().run()
        package = Path(self.get_ext_fullpath(native_module.name)).parent
        console.write_viewer(package / project.VIEWER.relative_to(project.ADDON))

    def build_extension(self, ext: Extension) -> None:
        ext.include_dirs.append(str(stb.find_header().parent))
        compile_serially = self.compiler.compile

        def compile_in_parallel(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                results = pool.map(lambda source: compile_serially([source], **options), sources)
                return [name for objects in results for name in objects]

        self.compiler.compile = compile_in_parallel
        super().build_extension(ext)


class SdistWithStb(sdist):
    """Adds stb_image.h to the sdist, so that it installs on a system without that header."""

    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        header = stb.find_header()
        super().make_release_tree(base_dir, files)
        folder = Path(base_dir, stb.SDIST_FOLDER)
        folder.mkdir(exist_ok=True)
        shutil.copy(header, folder)


native_module = Extension(
    "meshport._native",
    native_config.files("*.c"),
    depends=native_config.files("*.h"),
    include_dirs=["native", numpy.get_include()],
    extra_compile_args=native_config.FLAGS,
    define_macros=list(native_config.MACROS.items()),
    libraries=["m"],
    py_limited_api=True,
)

# The Makefile's editable install leaves compiling to `make build`, which is incremental.
compiles = not os.environ.get("MESHPORT_SKIP_NATIVE")

setup(
    version=project.version(),
    package_dir={"meshport": "addon"},
    packages=["meshport", *(f"meshport.{name}" for name in find_namespace_packages("addon"))],
    cmdclass={"build_ext": BuildWithStb, "sdist": SdistWithStb},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
    ext_modules=[native_module] if compiles else [],
    setup_requires=project.pyproject()["project"]["optional-dependencies"]["viewer"]
    if compiles
    else [],
)
