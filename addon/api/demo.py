"""Builds example scenes, in place of whatever was open, and writes them in every format."""

from collections.abc import Callable
from pathlib import Path

from ..report import Report, Steps, portion
from .exporter import Exporter
from .obj import OBJ
from .scene import SCENE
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
    for done, (name, build, exporter, file, options) in enumerate(examples):
        start_empty(name)
        build()
        steps = exporter.steps(folder / exporter.command / file, None, options)
        report = yield from portion(steps, done / len(examples), (done + 1) / len(examples))
        total.files.insert(done, report.files[0])
        total.files += report.files[1:]
        total.warnings += report.warnings
        total.stats[exporter.command] = report.stats
    return total
