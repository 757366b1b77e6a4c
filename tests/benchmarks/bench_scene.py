"""export_scene beside Blender's glTF exporter, which is asked for tangents too."""

from functools import partial

import bpy

import meshport

from . import scenes
from .measure import Result, empty_folder, extra_peak_memory, race

CASES = (
    ("2,000 small objects", partial(scenes.cubes, 2000, linked=False, distinct=True), 7, 3),
    ("60 bones, 250 frames", scenes.character, 4, 5),
    ("1,000,000 triangles", scenes.smooth_triangles, 4, 3),
)
TEXTURES = 20
MEMORY_LIMIT = 1.5e9


def run(folder):
    def ours():
        meshport.export_scene(folder / "ours.scene")

    def blenders():
        bpy.ops.export_scene.gltf(filepath=str(folder / "blender.glb"), export_tangents=True)

    for label, build, target, rounds in CASES:
        build()
        yield race(
            label, ours, blenders, target, rounds=rounds, before=partial(empty_folder, folder)
        )

    empty_folder(folder)
    scenes.textured_cubes(folder, TEXTURES)
    extra = extra_peak_memory(ours)
    assert len(list(folder.rglob("*.dds"))) == TEXTURES
    yield Result(
        f"{TEXTURES} textures of 4096 x 4096, extra peak memory",
        f"{extra / 1e6:.0f} MB",
        f"under {MEMORY_LIMIT / 1e6:.0f} MB",
        extra < MEMORY_LIMIT,
    )
