"""The half of Pivot Painter that needs Blender."""

from .bake import write
from .rigging import rig_foliage
from .wind import add_preview, chosen_bake

__all__ = ["add_preview", "chosen_bake", "rig_foliage", "write"]
