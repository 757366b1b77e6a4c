"""export_obj beside Blender's own OBJ exporter. Only the real world needs an option."""

import os
from functools import partial
from pathlib import Path

import bpy

import meshport
from meshport.blender.capture.scene import capture
from meshport.snapshot.request import CaptureRequest

from . import scenes
from .measure import Result, empty_folder, extra_peak_memory, race

CASES = (
    ("500,000 block quads, 100 materials", scenes.block_quads, 5),
    ("1,000,000 smooth triangles with UVs", scenes.smooth_triangles, 5),
    ("5,000 linked duplicates of a cube", partial(scenes.cubes, linked=True), 2),
    ("5,000 separate cubes", partial(scenes.cubes, linked=False), 0.6),
    ("5,000 cubes, no two alike", partial(scenes.cubes, linked=False, distinct=True), 0.6),
)
WORLD = "a Mineways world tiled to 500,000 faces, split by block, with 415 textures"


def run(folder):
    yield from plain_scenes(folder)
    yield real_world(folder)


def real_world(folder):
    """Both write an object for each block type, and copy the textures."""
    sample = Path(os.environ.get("MESHPORT_SAMPLES", ""), "mcobj", "mineways_test_texs_1_14_4.obj")
    if not sample.is_file():
        return Result("NOT RUN", f"{WORLD}: MESHPORT_SAMPLES has no mcobj/{sample.name}")
    inputs, outputs = folder / "inputs", folder / "outputs"
    inputs.mkdir()
    outputs.mkdir()
    scenes.tiled_world(sample, inputs)
    ours = partial(meshport.export_obj, outputs / "ours.obj")
    path = str(outputs / "blender.obj")
    blenders = partial(bpy.ops.wm.obj_export, filepath=path, path_mode="COPY")
    return race(WORLD, ours, blenders, 4, rounds=11, before=partial(empty_folder, outputs))


def plain_scenes(folder):
    def ours():
        meshport.export_obj(folder / "ours.obj")

    def blenders():
        bpy.ops.wm.obj_export(filepath=str(folder / "blender.obj"))

    for label, build, target in CASES:
        build()
        yield race(label, ours, blenders, target, rounds=11, before=partial(empty_folder, folder))
        if len(bpy.data.objects) == 1:
            size, extra = mesh_array_bytes(), extra_peak_memory(ours)
            figure = (
                f"{extra / size:.2f}x the mesh arrays ({extra / 1e6:.0f} MB, {size / 1e6:.0f} MB)"
            )
            yield Result(f"{label}, extra peak memory", figure, "under 2x", extra < 2 * size)


def mesh_array_bytes():
    """Positions, corners, faces, materials, normals and UVs, as the snapshot holds them."""
    (mesh,) = capture(None, CaptureRequest(), meshport.Report())[0].meshes
    arrays = [mesh.positions, mesh.corner_vertices, mesh.face_starts, mesh.face_slots]
    arrays += [mesh.normals.values, mesh.uv_sets[0].values]
    return sum(array.nbytes for array in arrays if array is not None)
