"""The loader beside that of version 0.1.0, by the console's clock in a .dol under Dolphin."""

import statistics
import subprocess
from pathlib import Path

import bpy

import meshport
from scripts.console import build_program
from tests.gamecube.engine.console import run_program, with_cargo
from tests.paths import ROOT
from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_textured_material,
    link,
    noise,
    reset,
)

from . import scenes
from .measure import Result

OLD_COMMIT = "3a078ea"  # version 0.1.0
TICKS_A_MILLISECOND = 40_500
ORDERS = {"mixed": lambda i: i % 8, "grouped": lambda i: i // 125}
# The props stand on a grid of 50 x 20, two units apart. A view 19 wide has 10 x 10 of them.
VIEWS = (("all in view", 110, 0.4), ("nine in ten out of view", 19, 0.1))


def programs(folder):
    """time_loader.c with today's loader, and with the old one."""
    for name in ("vmd.c", "vmd.h"):
        command = ["git", "-C", ROOT, "show", f"{OLD_COMMIT}:native/runtime/{name}"]
        (folder / name).write_bytes(subprocess.check_output(command))
    sources = [Path(__file__).with_name("time_loader.c")]
    return build_program(sources), build_program(sources, folder, ["-DOLD_LOADER"])


def props(kind_of):
    """1,000 copies of 8 textured cubes, each kind with a material of its own."""
    reset()
    meshes = []
    for i in range(8):
        material = add_textured_material(f"Paint{i}", add_image(f"Paint{i}", noise(16, 16, i)))
        cube = add_cube(f"Kind{i}", 0.8, [material])
        meshes.append(cube.data)
        bpy.data.objects.remove(cube)
    for i in range(1000):
        link(f"Prop{i:03}", meshes[kind_of(i)], location=(i % 50 * 2 - 49, i // 50 * 2 - 19, 0))


def moving_skin():
    """A skin on 25 bones, all of which move."""
    reset()
    scenes.skinned_sheet(2_000, side=5)
    rig = bpy.data.objects["Rig"]
    add_action(rig, "Move", [bone.name for bone in rig.data.bones])


def share(label, new, old, target=None):
    figure = f"{new / old:.1%} of the time ({new:.2f} ms against {old:.2f} ms)"
    verdict = () if target is None else (f"at most {target:.0%}", new <= target * old)
    return Result(label, figure, *verdict, tolerance=0.1)  # the emulated clock has no noise


def run(folder):
    (new, old), path = programs(folder), folder / "model.vmd"

    def milliseconds(program, part, width=VIEWS[0][1]):
        ticks = run_program(with_cargo(program, path.read_bytes(), [width]), folder)[part]
        return statistics.median(ticks) / TICKS_A_MILLISECOND

    # The targets are shares of the old loader's time in mixed order, whatever the new one's order.
    peers = {}
    for order, kind_of in ORDERS.items():
        props(kind_of)
        meshport.export_vmd(path)
        peers[order] = milliseconds(old, "frame")  # It draws everything, whatever the view.
        for view, width, target in VIEWS:
            label, time = f"1,000 props, {order}, {view}", milliseconds(new, "frame", width)
            yield share(label, time, peers["mixed"], target)
            if order == "grouped":
                yield share(f"{label}, against a grouped peer", time, peers[order])
    moving_skin()
    meshport.export_vmd(path)
    times = [milliseconds(program, "update") for program in (new, old)]
    yield share("updating a skinned model", *times, 0.8)
