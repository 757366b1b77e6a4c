"""The operators for players and items, and their panel."""

from . import animation, armour, mobs, operators, packs, panel
from .operators import IMPORT_MENU as IMPORT_MENU
from .packs import add_properties as add_properties

CLASSES = (
    *operators.CLASSES,
    *panel.CLASSES,
    *packs.CLASSES,
    *armour.CLASSES,
    *animation.CLASSES,
    *mobs.CLASSES,
)
