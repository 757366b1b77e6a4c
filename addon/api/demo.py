"""Builds example scenes, in place of whatever was open, and writes them in every format."""

from collections.abc import Callable
from pathlib import Path

from ..formats.texture.png import encode_png
from ..output import Output
from ..report import Report, Steps, portion
from .exporter import Exporter
from .obj import OBJ
from .scene import SCENE
from .skin_command import Held, skin_steps
from .vmd import VMD

# The scene's name, what builds it, the exporter, the file and the options.
_Example = tuple[str, Callable[[], object], Exporter, str, dict[str, object]]


def demo_steps(folder: Path) -> Steps[Report]:
    from ..blender.demo.garden import build_garden
    from ..blender.demo.world import build_world
    from ..blender.inputs import start_empty

    examples: tuple[_Example, ...] = (
        ("Demo Island", build_world, OBJ, "island.obj", {"split_blocks": True}),
        ("Demo Garden", build_garden, SCENE, "garden.scene", {}),
        ("Demo Garden", build_garden, VMD, "garden.vmd", {}),
    )
    total = Report()
    share = 1 / (len(examples) + 1)
    for done, (name, build, exporter, file, options) in enumerate(examples):
        start_empty(name)
        build()
        steps = exporter.steps(folder / exporter.command / file, None, options)
        report = yield from portion(steps, done * share, (done + 1) * share)
        total.files.insert(done, report.files[0])
        total.files += report.files[1:]
        total.warnings += report.warnings
        total.stats[exporter.command] = report.stats
    player = yield from portion(_player_steps(folder / "skin"), 1 - share, 1)
    total.files[len(examples) : len(examples)] = player.files
    total.warnings += player.warnings
    total.stats["skin"] = player.stats
    return total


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
