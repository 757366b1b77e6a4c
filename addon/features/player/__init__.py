"""Minecraft players from skins, and the items that they hold."""

from ...feature import Feature
from .avatar_command import AVATAR
from .command import COMMAND

FEATURE = Feature(commands=(COMMAND, AVATAR), ui=f"{__name__}.ui")
