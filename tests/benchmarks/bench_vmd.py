"""Triangle strips beside PyFFI's, and export_vmd beside Blender's glTF exporter."""

import time

import bpy
import numpy as np

import meshport
from tests.gamecube.core_calls import display_list
from tests.scenes import add_primitive, reset

from . import scenes
from .measure import Result, race

MESHES = (
    ("UV sphere, smooth", "uv_sphere", True, 0),
    ("Suzanne, smooth", "monkey", True, 0),
    ("Suzanne, smooth, subdivided twice", "monkey", True, 2),
    ("Suzanne, flat", "monkey", False, 0),
)
STRIP_TARGET = 1.06


def welded_triangles(kind, smooth, levels):
    """Clockwise, over the distinct triples of position, normal and UV."""
    reset()
    obj = add_primitive(kind, "Mesh")
    obj.data.shade_smooth() if smooth else obj.data.shade_flat()
    if levels:
        obj.modifiers.new("Subdivide", "SUBSURF").levels = levels
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    numbers, corners = {}, []
    for loop, normal, uv in zip(mesh.loops, mesh.corner_normals, mesh.uv_layers[0].uv, strict=True):
        values = (round(value * 2**14) for value in (*normal.vector, *uv.vector))
        corners.append(numbers.setdefault((loop.vertex_index, *values), len(numbers)))
    return np.array(
        [[corners[i] for i in t.loops[:][::-1]] for t in mesh.loop_triangles], np.uint32
    )


def strips():
    time.clock = time.perf_counter  # PyFFI predates its removal
    from pyffi.utils.tristrip import stripify

    for label, *recipe in MESHES:
        triangles = welded_triangles(*recipe)
        vertices = np.zeros((triangles.max() + 1, 1), np.uint8)
        ours = display_list(triangles, vertices).vertices_sent / len(triangles)
        theirs = sum(map(len, stripify(triangles.tolist()))) / len(triangles)
        yield Result(
            f"{label}, vertices a triangle",
            f"{ours / theirs:.3f} of PyFFI's ({ours:.3f} against {theirs:.3f})",
            f"at most {STRIP_TARGET}x",
            ours <= STRIP_TARGET * theirs,
            tolerance=0.02,
        )


def run(folder):
    yield from strips()
    scenes.skinned_sheet()
    yield race(
        "100,000 skinned triangles",
        lambda: meshport.export_vmd(folder / "ours.vmd"),
        lambda: bpy.ops.export_scene.gltf(filepath=str(folder / "blender.glb")),
        1,
        rounds=3,
    )
