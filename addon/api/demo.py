"""Builds example scenes, in place of whatever was open, and writes them in every format."""

from collections.abc import Callable
from pathlib import Path

from ..formats.pivot.channels import PRESETS
from ..formats.texture.png import encode_png
from ..output import Output
from ..report import Report, Steps, portion
from .exporter import Exporter
from .obj import OBJ
from .pivot import pivot_steps
from .scene import SCENE
from .skin_command import Held, skin_steps
from .vmd import VMD


def demo_steps(folder: Path) -> Steps[Report]:
    from ..blender.demo.garden import build_garden
    from ..blender.demo.world import build_world

    jobs = {
        "obj": _export_steps(folder, "Island", build_world, OBJ, split_blocks=True),
        "scene": _export_steps(folder, "Garden", build_garden, SCENE),
        "vmd": _export_steps(folder, "Garden", build_garden, VMD),
        "pivot": _tree_steps(folder / "pivot"),
        "skin": _player_steps(folder / "skin"),
    }
    total = Report()
    for done, (command, steps) in enumerate(jobs.items()):
        report = yield from portion(steps, done / len(jobs), (done + 1) / len(jobs))
        total.files.insert(done, report.files[0])
        total.files += report.files[1:]
        total.warnings += report.warnings
        total.stats[command] = report.stats
    return total


def _export_steps(
    folder: Path, name: str, build: Callable[[], object], exporter: Exporter, **options: object
) -> Steps[Report]:
    from ..blender.inputs import start_empty

    start_empty(f"Demo {name}")
    build()
    path = folder / exporter.command / (name.lower() + exporter.suffix)
    return (yield from exporter.steps(path, None, options))


def _tree_steps(folder: Path) -> Steps[Report]:
    from ..blender.demo.tree import build_tree
    from ..blender.inputs import start_empty

    start_empty("Demo Tree")
    build_tree()
    textures = (*PRESETS["foliage"], *PRESETS["build-up"])
    options = {"name": "tree", "textures": textures, "order": "level"}
    return (yield from pivot_steps(folder, None, options))


def _player_steps(folder: Path) -> Steps[Report]:
    from ..blender.demo.player_art import pilot_skin, pilot_sword

    skin, sword = folder / "pilot.png", folder / "sword.png"
    with Output() as art:
        art.write(skin, encode_png(pilot_skin()))
        art.write(sword, encode_png(pilot_sword()))
    total = Report()
    for done, file in enumerate(("player.blend", "player.png")):
        steps = skin_steps(
            skin,
            folder / file,
            player={},
            pose="hold",
            held=[Held(sword, {})],
            picture={"size": (300, 400), "azimuth": -50},
        )
        report = yield from portion(steps, done / 2, (done + 1) / 2)
        total.files += report.files
        total.warnings, total.stats = report.warnings, report.stats  # the same both times
    total.files += art.files
    return total
