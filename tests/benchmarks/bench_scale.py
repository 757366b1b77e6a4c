"""Each benchmark at its size and at ten times that, or at the format's limit, without its peer."""

import resource
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np
from PIL import Image

import meshport
from meshport.features.pivot.format.parts import MAX_PARTS
from tests.batch.running import finish, started
from tests.scenes import reset
from tests.skins import encode, texels
from tests.trees import MEASURING_SEED, grow

from . import bench_batch, bench_foliage, bench_pivot, scenes
from .measure import Result, empty_folder, extra_peak_memory

ALLOWANCE = 1.5  # for caches, which hold the small case and not the large one
MEMORY_NOISE = 16e6  # bytes


class Case(NamedTuple):
    """`prepare(folder, size)` gives the call to measure."""

    label: str
    prepare: Callable
    size: int
    limit: float = float("inf")
    has_target: bool = True


def exporting(function, name, build, **options):
    def prepare(folder, size):
        build(size)
        return partial(function, folder / name, **options)

    return prepare


def importing(build):
    def prepare(folder, size):
        build(size)
        meshport.export_obj(folder / "world.obj")
        reset()
        return partial(meshport.import_obj, folder / "world.obj")

    return prepare


def converting(name, **options):
    def prepare(folder, count):
        side = round(count**0.5 / 8) * 8
        coarse = np.random.default_rng(1).integers(0, 256, (side // 4, side // 4, 3), np.uint8)
        Image.fromarray(coarse).resize((side, side)).save(folder / "in.png", compress_level=1)
        return partial(meshport.convert_texture, folder / "in.png", folder / name, **options)

    return prepare


def textured_scene(folder, count):
    scenes.textured_cubes(folder, count)
    return partial(meshport.export_scene, folder / "out.scene")


def players(_folder, count):
    data = encode(texels())
    reset()

    def create():
        for _ in range(count):
            meshport.pose_player(meshport.create_player(meshport.load_skin(data)), "walk")

    return create


def forest(_folder, count):
    """Trees of 5,000 parts in a row, as one mesh."""
    tree = grow("broadleaf", 5000, MEASURING_SEED)
    obj = bench_foliage.plant(tree)
    row = obj.modifiers.new("Row", "ARRAY")
    row.count, row.relative_offset_displace = max(count // 5000, 1), (0.7, 0, 0)
    return partial(meshport.rig_foliage, obj)


def batch(folder, count):
    bench_batch.save_files(folder, count)

    def run_jobs():
        with started(folder, bench_batch.JOBS, "--json", "--jobs", "1") as process:
            assert finish(process, timeout=600)[1]["stats"]["done"] == count

    return run_jobs


obj = partial(exporting, meshport.export_obj, "out.obj")
scene = partial(exporting, meshport.export_scene, "out.scene")
vmd = partial(exporting, meshport.export_vmd, "out.vmd")
bake = partial(exporting, meshport.bake_pivots, "out", save_model=False)
distinct_cubes = partial(scenes.cubes, linked=False, distinct=True)

CASES = (
    Case("OBJ, block quads", obj(scenes.block_quads), 500_000),
    Case("OBJ, smooth triangles", obj(scenes.smooth_triangles), 1_000_000),
    Case("OBJ, linked cubes", obj(partial(scenes.cubes, linked=True)), 5000),
    Case("OBJ, separate cubes", obj(partial(scenes.cubes, linked=False)), 5000),
    Case("import, block quads", importing(scenes.block_quads), 500_000),
    Case("import, smooth triangles", importing(scenes.smooth_triangles), 1_000_000),
    Case("scene, small objects", scene(distinct_cubes), 2000),
    Case("scene, frames", scene(partial(scenes.character, 60)), 250),
    Case("scene, triangles", scene(scenes.smooth_triangles), 1_000_000),
    Case("VMD, skinned triangles", vmd(scenes.skinned_sheet), 100_000),
    Case("BC7, texels", converting("out.dds"), 1024**2),
    Case("CMPR, texels", converting("out.bti", format="cmpr", mipmaps=False), 328**2, 1024**2),
    Case("players", players, 1),
    # Blender rebuilds the whole scene's dependency graph for each armature that it makes.
    Case("players", players, 10, has_target=False),
    Case("pivot bake, parts", bake(bench_pivot.grow_tree), 5000, MAX_PARTS),
    Case("foliage, parts", forest, 5000, 30_000),
    Case("batch, files", batch, bench_batch.FILES),
    Case("scene, 4096 x 4096 textures", textured_scene, 20),
)


def processor_time():
    """Of all threads and finished subprocesses. Unlike wall time it is steady in one round."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cost(case, folder, size):
    """The seconds and the extra peak bytes of one call."""
    empty_folder(folder)
    call = case.prepare(folder, size)
    bpy.context.view_layer.update()
    times = []

    def timed():
        times.append(processor_time())
        call()
        times.append(processor_time())

    memory = extra_peak_memory(timed)
    return times[1] - times[0], memory


def growth(case, folder):
    large = min(10 * case.size, case.limit)
    cost(case, folder, max(case.size // 10, 1))  # imports what the job needs
    (seconds, memory), (large_seconds, large_memory) = (
        cost(case, folder, size) for size in (case.size, large)
    )
    most = ALLOWANCE * large / case.size
    label = f"{case.label}, {case.size:,} to {large:,}"
    figure = (
        f"{large_seconds / seconds:.1f}x the time ({seconds:.3g} to {large_seconds:.3g} s), "
        f"{memory / 1e6:.0f} to {large_memory / 1e6:.0f} MB"
    )
    if not case.has_target:
        return Result(label, figure)
    met = large_seconds <= most * seconds and large_memory <= most * max(memory, MEMORY_NOISE)
    return Result(label, figure, f"at most {most:.0f}x each", met)


def run(folder):
    for case in CASES:
        yield growth(case, folder)
