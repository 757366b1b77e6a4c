"""Builds example scenes, in place of whatever was open, and writes them in every format."""

from pathlib import Path

from ..report import Report, Steps
from .obj import OBJ


def demo_steps(folder: Path) -> Steps[Report]:
    from ..blender.demo.world import build_world
    from ..blender.inputs import start_empty

    start_empty("Demo Island")
    build_world()
    return (yield from OBJ.steps(folder / "obj" / "island.obj", None, {"split_blocks": True}))
