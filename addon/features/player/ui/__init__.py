"""The operators for players and items, and their panel."""

from . import animation, operators, panel
from .operators import IMPORT_MENU as IMPORT_MENU

CLASSES = (*operators.CLASSES, *panel.CLASSES, *animation.CLASSES)
