"""Builds example scenes, in place of whatever was open, and writes them in every format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..blender.context.inputs import start_empty
from ..core import limits
from ..core.output import Output, with_output
from ..core.ownership import OwnedFiles
from ..core.record import UNVERIFIED, hidden_record, read_small_text
from ..core.report import Progress, Report, Steps, scale_progress
from ..core.staging import scratch_folder
from ..feature import Exporter, Invocation
from ..features.gamecube.api import VMD
from ..features.mcobj.api import FIRST_SIGNATURE, OBJ
from ..features.pivot.api import PIVOT, PRESETS
from ..features.player.command import player_steps
from ..features.scene.api import SCENE
from ..images.png import encode_png
from .scenes.garden import add_marble_plinth, build_garden
from .scenes.player_art import pilot_skin, pilot_sword
from .scenes.tree import build_tree
from .scenes.world import build_world


def demo_steps(folder: Path, *, overwrite: bool = False) -> Steps[Report]:
    """Writes the demo in a scratch folder, then copies it to `folder` as one export.

    The user names only the folder, so no file in it may be replaced unless the demo wrote it.
    """
    with scratch_folder() as scratch:
        made = yield from _all_formats(scratch)
        listed = [path.relative_to(scratch).as_posix() for path in made.files]
        records = [path.relative_to(scratch).as_posix() for path in scratch.rglob(".*")]

        def copy(output: Output) -> Steps[Report]:
            report = Report(warnings=list(made.warnings), stats=made.stats)
            files = OwnedFiles(
                hidden_record(folder, "demo"),
                "demo",
                output,
                report,
                overwrite=overwrite,
                unrecorded=lambda: dict.fromkeys(
                    listed if _holds_first_release(folder) else (), UNVERIFIED
                ),
            )
            for place in (*listed, *records):
                files.write_editable(place, (scratch / place).read_bytes(), is_exact=True)
                yield Progress(1.0, "Writing")
            files.finish(tidy=True)
            report.files = [folder / place for place in listed]
            return report

        return (yield from with_output(copy, ()))


def _holds_first_release(folder: Path) -> bool:
    """Tells whether the folder holds the demo of version 0.1.0, which kept no record."""
    return read_small_text(folder / "obj/island.mtl", limits.MTL).startswith(FIRST_SIGNATURE)


def _all_formats(folder: Path) -> Steps[Report]:
    examples = {
        "obj": _export_steps(folder, "Island", build_world, OBJ, split_blocks=True),
        "scene": _export_steps(folder, "Garden", _garden, SCENE),
        # The GameCube has no normal maps.
        "vmd": _export_steps(folder, "Garden", partial(_garden, normal_maps=False), VMD),
        "pivot": _tree_steps(folder / "pivot"),
        "skin": _player_steps(folder / "skin"),
    }
    total = Report()
    for done, (command, steps) in enumerate(examples.items()):
        report = yield from scale_progress(steps, done / len(examples), (done + 1) / len(examples))
        total.files.insert(done, report.files[0])
        total.files += report.files[1:]
        total.warnings += report.warnings
        total.stats[command] = report.stats
    return total


def _garden(*, normal_maps: bool = True) -> None:
    build_garden(normal_maps=normal_maps)
    add_marble_plinth()


def _export_steps(
    folder: Path, name: str, build: Callable[[], object], exporter: Exporter, **options: object
) -> Steps[Report]:
    start_empty(f"Demo {name}")
    build()
    path = folder / exporter.command / (name.lower() + exporter.suffix)
    return (yield from exporter.steps(path, None, options))


def _tree_steps(folder: Path) -> Steps[Report]:
    start_empty("Demo Tree")
    build_tree()
    textures = (*PRESETS["foliage"], *PRESETS["build-up"])
    options = {"name": "tree", "textures": textures, "order": "level"}
    return (yield from PIVOT.steps(folder, None, options))


def _player_steps(folder: Path) -> Steps[Report]:
    skin, sword = folder / "pilot.png", folder / "sword.png"
    with Output() as art:
        art.write(skin, encode_png(pilot_skin()))
        art.write(sword, encode_png(pilot_sword()))
    total = Report()
    for done, file in enumerate(("player.blend", "player.png")):
        options = {"pose": "hold", "hold": sword, "size": (300, 400), "azimuth": -50}
        steps = player_steps(Invocation(input=skin, output=str(folder / file), options=options))
        report = yield from scale_progress(steps, done / 2, (done + 1) / 2)
        total.files += report.files
        total.warnings, total.stats = report.warnings, report.stats  # the same both times
    total.files += art.files
    return total
