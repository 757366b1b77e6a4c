"""The sidebar's panels for rigging foliage, baking, and previewing the wind."""

from . import bake, rigging, wind
from .bake import add_properties as add_properties

CLASSES = (*rigging.CLASSES, *bake.CLASSES, *wind.CLASSES)
