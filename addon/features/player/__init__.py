"""Minecraft players from skins, and the items that they hold."""

from ...feature import Feature
from .command import COMMAND

FEATURE = Feature(commands=(COMMAND,), ui=f"{__name__}.ui")
