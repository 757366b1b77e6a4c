"""The platforms that a release is built for."""

from pathlib import Path
from typing import NamedTuple

from . import project

CACHE = project.BUILD / "release"
DIST = project.ROOT / "dist"


class Target(NamedTuple):
    name: str  # Blender's name for the platform
    zig: str  # zig's name, with the oldest glibc or macOS that the module loads on
    wheel_tag: str  # states the same oldest system
    conda: str  # conda-forge's name
    numpy_tag: str  # the platform tag of numpy's own wheel

    @property
    def is_windows(self) -> bool:
        return self.name.startswith("windows")

    @property
    def module(self) -> Path:
        return CACHE / self.name / ("_native.pyd" if self.is_windows else "_native.abi3.so")

    @property
    def zip(self) -> Path:
        return DIST / f"meshport-{project.version()}-{self.name}.zip"

    @property
    def wheel(self) -> Path:
        return DIST / f"meshport-{project.version()}-cp311-abi3-{self.wheel_tag}.whl"


LINUX = Target(
    "linux-x64",
    "x86_64-linux-gnu.2.28",
    "manylinux_2_28_x86_64",
    "linux-64",
    "manylinux2014_x86_64",
)
WINDOWS = Target("windows-x64", "x86_64-windows-gnu", "win_amd64", "win-64", "win_amd64")
MACOS_ARM = Target(
    "macos-arm64", "aarch64-macos.11.0", "macosx_11_0_arm64", "osx-arm64", "macosx_11_0_arm64"
)
MACOS_INTEL = Target(
    "macos-x64", "x86_64-macos.11.0", "macosx_11_0_x86_64", "osx-64", "macosx_11_0_x86_64"
)

TARGETS = {target.name: target for target in (LINUX, WINDOWS, MACOS_ARM, MACOS_INTEL)}
