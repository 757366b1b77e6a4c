"""Enabling the installed extension with numpy loaded, beside importing numpy."""

import statistics
import sys

from tests.packaging.sandbox import run as run_process
from tests.packaging.test_enabling import unpack_extension

from .measure import compared

_ROUNDS = 9
_TIMED = """
import sys, time
sys.dont_write_bytecode = False
{before}
start = time.perf_counter()
{timed}
print("took", time.perf_counter() - start)
"""
_ENABLE = _TIMED.format(
    before="import bpy, numpy",
    timed='assert bpy.ops.preferences.addon_enable(module="bl_ext.user_default.meshport")'
    ' == {"FINISHED"}',
)
_IMPORT_NUMPY = _TIMED.format(before="", timed="import numpy")


def run(folder):
    profile = unpack_extension(folder)

    def seconds(program):
        """Each in a fresh process, whose own start does not count."""
        command = sys.executable, "-c", program
        output = run_process(*command, cwd=folder, BLENDER_USER_RESOURCES=profile)
        return float(output.partition("took ")[2].split()[0])

    first, *rounds = [(seconds(_ENABLE), seconds(_IMPORT_NUMPY)) for _ in range(_ROUNDS + 1)]
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    yield compared("enabling, at each start of Blender", ours, peer, target=0.5)
    yield compared("enabling the first time, as Python compiles it", first[0], peer)
