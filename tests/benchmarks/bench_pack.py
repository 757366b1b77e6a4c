"""A .scenepack beside the same scene's .glb: its size, its loading in C, and its order of indices.

The .glb is Blender's default, so it lacks the tangents that the pack holds.
"""

import ctypes
import subprocess
from functools import partial
from pathlib import Path

import bpy

import meshport
from tests.scenes import add_primitive, reset

from . import scenes
from .measure import Result, alternate, compared

RUNTIME = Path(__file__).parents[2] / "native" / "runtime"
SPEED_UP = 4
OVER_READING = 2
OVER_MESHOPTIMIZER = 1.1
CACHE_SIZES = 16, 32


def monkey():
    """A closed surface with seams, and with uneven triangles."""
    reset()
    head = add_primitive("monkey", "Monkey")
    head.data.shade_smooth()
    head.modifiers.new("Finer", "SUBSURF").levels = 4
    head.modifiers.new("Uneven", "DECIMATE").ratio = 0.3


# A label, the scene, and whether its loading is timed.
CASES = (
    ("1,000,000 triangles", scenes.smooth_triangles, True),
    ("2,000 small objects", partial(scenes.cubes, 2000, linked=False, distinct=True), True),
    ("2,000 instances", partial(scenes.cubes, 2000, linked=True), False),
    ("60 bones, 250 frames", scenes.character, False),
    ("a decimated head", monkey, False),
)


def run(folder):
    library = build_loaders(folder)
    pack, glb = folder / "scene.scenepack", folder / "scene.glb"
    for label, build, is_timed in CASES:
        build()
        triangles = meshport.export_scene(pack).stats["triangles"]
        bpy.ops.export_scene.gltf(filepath=str(glb), export_apply=True)
        ours, theirs = pack.stat().st_size, glb.stat().st_size
        figure = f"{ours / theirs:.2f} of the .glb ({ours:,} bytes against {theirs:,})"
        yield Result(f"{label}, size", figure, "at most 1", ours <= theirs, tolerance=0.02)
        if is_timed:
            yield from loading(label, library, pack, glb, triangles)
        for cache_size in CACHE_SIZES:
            yield shading(label, library, pack, cache_size)


def build_loaders(folder):
    loader, library = folder / "scenepack.o", folder / "load_scene.so"
    source = Path(__file__).with_name("load_scene.cpp")
    subprocess.run(["gcc", "-O2", "-fPIC", "-c", RUNTIME / "scenepack.c", "-o", loader], check=True)
    command = ["g++", "-O2", "-fPIC", "-shared", f"-I{RUNTIME}", source, loader, "-o", library]
    subprocess.run([*command, "-ltinygltf", "-lmeshoptimizer"], check=True)
    return ctypes.CDLL(str(library))


def loading(label, library, pack, glb, triangles):
    calls = (
        partial(library.load_pack, bytes(pack)),
        partial(library.load_glb, bytes(glb)),
        partial(library.read_bytes, bytes(pack)),
    )
    assert [call() for call in calls] == [triangles, triangles, pack.stat().st_size]
    # In pairs, so that each side of a ratio finds the processor's cache as the other does.
    ours, theirs = alternate(calls[0], calls[1], rounds=15)
    yield compared(f"{label}, loading against tinygltf", ours, theirs, SPEED_UP)
    ours, reading = alternate(calls[0], calls[2], rounds=31)
    figure = f"{ours / reading:.2f} times ({ours * 1000:.2f} ms against {reading * 1000:.2f} ms)"
    is_met = ours <= OVER_READING * reading
    yield Result(f"{label}, against only reading", figure, f"at most {OVER_READING}", is_met)


def shading(label, library, pack, cache_size):
    shaded = (ctypes.c_long * 2)()
    triangles = library.count_shaded(bytes(pack), cache_size, shaded)
    assert triangles > 0
    ours, theirs = (count / triangles for count in shaded)
    return Result(
        f"{label}, vertices shaded a triangle with a cache of {cache_size}",
        f"{ours / theirs:.2f} of meshoptimizer's ({ours:.3f} against {theirs:.3f})",
        f"at most {OVER_MESHOPTIMIZER}",
        ours <= OVER_MESHOPTIMIZER * theirs,
        tolerance=0.02,
    )
