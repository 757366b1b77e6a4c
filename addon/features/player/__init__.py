"""Minecraft players from skins, and the items that they hold."""

from ...feature import Feature
from .command import SKIN

FEATURE = Feature(commands=(SKIN,), ui=f"{__name__}.ui")
