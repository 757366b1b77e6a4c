"""The sidebar's panels for rigging foliage, baking, and previewing the wind."""

from contextlib import ExitStack

from . import bake, rigging, wind

CLASSES = (*rigging.CLASSES, *bake.CLASSES, *wind.CLASSES)


def add_properties(stack: ExitStack) -> None:
    bake.add_properties(stack)
    wind.add_properties(stack)
