"""The BC7 encoder of the Linux zip, which zig compiles, beside the one that gcc built in place."""

import importlib.util
import shutil
from functools import partial
from pathlib import Path

import numpy as np

from meshport import _native
from scripts.release_module import build_module
from scripts.release_targets import LINUX
from tests.packaging.every_format import picture

from .measure import Result, race

LEAST_RATIO = 0.8


def run(_folder):
    if not shutil.which("micromamba"):
        yield Result("NOT RUN", "building the release needs micromamba")
        return
    if b"clang version" in Path(_native.__file__).read_bytes():
        yield Result("NOT RUN", "the module in addon/ is not gcc's; set CC=gcc")
        return
    released = load(build_module(LINUX))
    tiles = [np.hstack([picture(f"{x} {y}") for x in range(8)]) for y in range(16)]
    translucent = (255 * np.vstack(tiles)).astype(np.uint8)
    opaque = translucent | np.uint8([0, 0, 0, 255])
    for name, rgba in (("opaque", opaque), ("with alpha", translucent)):
        ours, peer = (partial(module.bc7_encode, rgba) for module in (released, _native))
        assert np.array_equal(ours(), peer())
        yield race(f"BC7 {name}, the Linux zip against gcc", ours, peer, LEAST_RATIO)


def load(path):
    spec = importlib.util.spec_from_file_location("released._native", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
