"""A whole bake of distinct meshes, beside the Join that other add-ons leave to the user."""

import time

import bpy
import numpy as np

import meshport
from tests.pivot.blender.pivot_bakes import add_part, box_mesh, is_merged
from tests.scenes import add_material, reset

from .measure import Result, alternate, compared, empty_folder


def grow_tree(count):
    """Four levels. No two parts have the same mesh, or equal ones."""
    reset()
    random, material, parts = np.random.default_rng(0), add_material("Bark"), []
    for index in range(count):
        mesh = box_mesh(high=random.uniform(0.1, 1, 3))
        mesh.materials.append(material)
        parts.append(
            add_part(
                f"Part{index}",
                mesh,
                parent=parts[(index - 1) // 17] if index else None,
                location=random.uniform(-1, 1, 3),
                rotation_euler=random.uniform(-3, 3, 3),
            )
        )
    return parts


def time_bake(folder):
    """Each round starts from the evaluated parts alone, and an empty folder."""

    def undo():
        for obj in [obj for obj in bpy.data.objects if is_merged(obj)]:
            bpy.data.meshes.remove(obj.data)
        empty_folder(folder)
        bpy.context.view_layer.update()

    (seconds,) = alternate(
        lambda: meshport.bake_pivots(folder, save_model=False), rounds=5, before=undo
    )
    undo()
    return seconds


def time_join(parts):
    """Once, as it is slow."""
    for part in parts:
        part.select_set(True)
    bpy.context.view_layer.objects.active = parts[0]
    bpy.context.view_layer.update()
    start = time.perf_counter()
    bpy.ops.object.join()
    seconds = time.perf_counter() - start
    assert len(parts[0].data.polygons) == 6 * len(parts)
    return seconds


def run(folder):
    grow_tree(500)
    few = time_bake(folder)
    parts = grow_tree(5000)
    many = time_bake(folder)
    figure = f"{many / few:.1f}x the time ({many * 1000:.0f} ms against {few * 1000:.0f} ms)"
    yield Result("5,000 parts against 500", figure, "at most 15x", many <= 15 * few)
    yield compared("5,000 parts and their merged mesh against Join", many, time_join(parts), 15)
