"""How well plants are rigged, and how fast beside Blender's Separate by Loose Parts."""

import statistics
import time

import bpy
import numpy as np

import meshport
from meshport.features.pivot.format.foliage import find_foliage
from tests.low_poly_plants import crown_of_cards
from tests.scenes import add_material, link, reset
from tests.trees import MEASURING_SEED, SHAPES, TARGETS, Score, grow, hits

from .measure import Result, compared

SEEDS = {100: 20, 1000: 5, 5000: 3}  # for each number of parts


def accuracy(shape, count):
    trees = [grow(shape, count, MEASURING_SEED + index) for index in range(SEEDS[count])]
    right = np.hstack([hits(tree, find_foliage(tree.mesh(), np.eye(4))) for tree in trees])
    shares = Score(*right.mean(axis=1))
    label = f"{shape}, {count:,} parts, {len(trees)} seeds"
    target = ", ".join(f"{share:.0%}" for share in TARGETS.values())
    figure = f"{min(shares):.1%} at least ({shares})"
    met = shares.meets_targets()
    return Result(label, figure, target, met, more_is_better=True, tolerance=0.01)


def plant(tree):
    """Alone in a new scene. Its seams are welded, or Blender would cut along them."""
    reset()
    positions, numbers = np.unique(tree.positions, axis=0, return_inverse=True)
    mesh = bpy.data.meshes.new("Tree")
    mesh.from_pydata(positions.tolist(), [], [numbers.ravel()[f].tolist() for f in tree.faces])
    mesh.uv_layers.new()
    mesh.materials.append(add_material("Bark"))
    obj = link("Tree", mesh)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.context.view_layer.update()
    return obj


def time_rigging(tree):
    obj = plant(tree)
    start = time.perf_counter()
    parts = meshport.rig_foliage(obj)
    seconds = time.perf_counter() - start
    assert len(parts) == len(tree.parents)
    return seconds


def time_separating(tree):
    """`bpy.ops.mesh.separate` would also evaluate the scene, before and after."""
    plant(tree)
    start = time.perf_counter()
    bpy.ops._op_call("mesh.separate", {"type": "LOOSE"})
    seconds = time.perf_counter() - start
    assert len(bpy.data.objects) == len(tree.parents)
    return seconds


def time_crown(count):
    mesh, seconds = crown_of_cards(count), []
    for _ in range(5):
        start = time.process_time()
        find_foliage(mesh, np.eye(4))
        seconds.append(time.process_time() - start)
    return min(seconds)


def run(_folder):
    for shape in SHAPES:
        for count in SEEDS:
            yield accuracy(shape, count)
    growth = time_crown(20_000) / time_crown(2_000)
    label = "20,000 cards in one crown against 2,000"
    yield Result(label, f"{growth:.1f}x the time", "at most 15x", growth <= 15)
    tree = grow("broadleaf", 5000, MEASURING_SEED)
    rounds = [(time_rigging(tree), time_separating(tree)) for _ in range(3)]
    ours, blenders = map(statistics.median, zip(*rounds, strict=True))
    yield compared("5,000 parts against Separate by Loose Parts", ours, blenders, 3)
