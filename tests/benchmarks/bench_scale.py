"""Each benchmark at its size and at ten times that, or at the format's limit, without its peer."""

import os
import resource
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np
from PIL import Image

import meshport
from tests.batch.running import finish, started
from tests.scenes import reset
from tests.skins import encode, texels
from tests.trees import MEASURING_SEED, grow

from . import bench_batch, bench_foliage, bench_pivot, crowds, scenes
from .measure import Result, empty_folder, extra_peak_memory

ALLOWANCE = 1.5  # for caches, which hold the small case and not the large one
MEMORY_NOISE = 16e6  # bytes


class Case(NamedTuple):
    """`prepare(folder, size)` gives the call to measure."""

    label: str
    prepare: Callable
    size: int
    limit: float = float("inf")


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
    scenes.textured_cubes(folder, count, side=2048)
    return partial(meshport.export_scene, folder / "out.scene")


def shown_images(folder, count):
    crowds.shown_images(count, folder)
    return partial(meshport.export_obj, folder / "out.obj")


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
pack = partial(exporting, meshport.export_scene, "out.scenepack")
vmd = partial(exporting, meshport.export_vmd, "out.vmd")
bake = partial(exporting, meshport.bake_pivots, "out", save_model=False)
plants = partial(exporting, meshport.bake_pivots, "out", separate=True)
distinct_cubes = partial(scenes.cubes, linked=False, distinct=True)
shared_rigs = partial(crowds.rigs, shared=True)
keyed_chain = partial(crowds.keyed_objects, chained=True)
keyed_materials = partial(crowds.materials, kind="keyed")
textured_materials = partial(crowds.materials, kind="textured")
baked_materials = partial(crowds.materials, kind="baked")

# The two rows of ten million triangles outgrow the processor's cache; smaller ones would hide that.
# Past 10,000 objects, Blender takes far longer to build a scene than we do to export it.
BULK = (
    Case("OBJ, block quads", obj(scenes.block_quads), 200_000),
    Case("OBJ, smooth triangles", obj(scenes.smooth_triangles), 1_000_000),
    Case("OBJ, linked cubes", obj(partial(scenes.cubes, linked=True)), 1000),
    Case("OBJ, separate cubes", obj(partial(scenes.cubes, linked=False)), 1000),
    Case("import, block quads", importing(scenes.block_quads), 100_000),
    Case("import, smooth triangles", importing(scenes.smooth_triangles), 200_000),
    Case("scene, small objects", scene(distinct_cubes), 1000),
    Case("scene, frames", scene(partial(scenes.character, 60)), 150),
    Case("scene, triangles", scene(scenes.smooth_triangles), 1_000_000),
    Case("scene, 2048 x 2048 textures", textured_scene, 2),
    Case("VMD, skinned triangles", vmd(scenes.skinned_sheet), 40_000),
    Case("BC7, texels", converting("out.dds"), 1024**2),
    Case("CMPR, texels", converting("out.bti", format="cmpr", mipmaps=False), 328**2, 1024**2),
    Case("players", players, 10),
    Case("pivot bake, parts", bake(bench_pivot.grow_tree), 1000),
    Case("foliage, parts", forest, 5000, 30_000),
)
# These take too little memory for it to be measured, or take it in another process.
CROWDS = (
    Case("scene, rigs with their own actions", scene(crowds.rigs), 30),
    Case("VMD, rigs with one action", vmd(shared_rigs), 30),
    Case("scene, instances of a rig", scene(crowds.rig_instances), 100),
    Case("VMD, instances of a rig", vmd(crowds.rig_instances), 100),
    Case("pack, bones in a chain", pack(crowds.bone_chain), 50),
    Case("VMD, keyed objects in a chain", vmd(keyed_chain), 40),
    Case("scene, driven objects", scene(crowds.driven_objects), 50),
    Case("scene, actions in NLA strips", scene(crowds.actions), 30),
    Case("pack, shape keys", pack(crowds.shape_keys), 40),
    Case("scene, objects with shape keys", scene(crowds.morphing_objects), 30),
    Case("scene, keyed lights", scene(crowds.keyed_lights), 40),
    Case("pack, materials", pack(crowds.materials), 150),
    Case("VMD, keyed materials", vmd(keyed_materials), 25),
    Case("VMD, images", vmd(textured_materials), 80),
    Case("OBJ, image files that Blender has loaded", shown_images, 50),
    Case("OBJ, baked materials", obj(baked_materials, bake_size=16), 15),
    Case("pivot bake, plants for Godot", plants(crowds.plants), 20),
    Case("pivot bake, plants for Unreal", plants(crowds.plants, target="unreal"), 10),
    Case("batch, files", batch, 25),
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
    """Gives the results for time and for memory."""
    large = min(10 * case.size, case.limit)
    cost(case, folder, max(case.size // 10, 1))  # imports what the job needs
    (seconds, memory), (large_seconds, large_memory) = (
        cost(case, folder, size) for size in (case.size, large)
    )
    most = ALLOWANCE * large / case.size

    def result(what, ratio, detail):
        label = f"{case.label}, {case.size:,} to {large:,}: {what}"
        return Result(label, f"{ratio:.1f}x ({detail})", f"at most {most:.0f}x", ratio <= most)

    peaks = max(large_memory, MEMORY_NOISE) / max(memory, MEMORY_NOISE)
    return (
        result("time", large_seconds / seconds, f"{seconds:.3g} to {large_seconds:.3g} s"),
        result("memory", peaks, f"{memory / 1e6:.0f} to {large_memory / 1e6:.0f} MB"),
    )


def run(folder):
    os.environ["MESHPORT_BAKE_CACHE"] = str(folder / "cache")  # emptied before each call
    for case in BULK:
        yield from growth(case, folder)
    for case in CROWDS:
        yield growth(case, folder)[0]
