"""The options that say what a player wears."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ....core.options import option, validate
from ....core.report import Error, quoted
from .player import ITEM_SUFFIXES

SLOTS = ("head", "chest", "legs", "feet")
DYES = {
    "white": 0xF9FFFE,
    "light_gray": 0x9D9D97,
    "gray": 0x474F52,
    "black": 0x1D1D21,
    "brown": 0x835432,
    "red": 0xB02E26,
    "orange": 0xF9801D,
    "yellow": 0xFED83D,
    "lime": 0x80C71F,
    "green": 0x5E7C16,
    "cyan": 0x169C9C,
    "light_blue": 0x3AB3DA,
    "blue": 0x3C44AA,
    "purple": 0x8932B8,
    "magenta": 0xC74EBD,
    "pink": 0xF38BAA,
}

_GROUP = "Armour"
_NAMES_OR_FILES = (*SLOTS, "trim", "trim_material")


def _piece_option(label: str, example: str, more: str = "") -> str | None:
    help = f"An id such as {example}, or an armour sheet's PNG{more}"
    return option(None, label, help, group=_GROUP)


@dataclass(frozen=True, kw_only=True)
class ArmourOptions:
    head: str | None = _piece_option("Head", "iron_helmet", ", or any item or block")
    chest: str | None = _piece_option("Chest", "iron_chestplate")
    legs: str | None = _piece_option("Legs", "iron_leggings")
    feet: str | None = _piece_option("Feet", "iron_boots")
    dye: str | None = option(
        None, "Dye", "The colour of leather: a dye such as red, or #RRGGBB", group=_GROUP
    )
    trim: str | None = option(
        None, "Trim", "A trim's pattern: an id such as coast, or its PNG", group=_GROUP
    )
    trim_material: str | None = option(
        None, "Trim Material", "An id such as gold, or a palette's PNG", group=_GROUP
    )

    def __post_init__(self) -> None:
        for name in _NAMES_OR_FILES:
            if isinstance(value := getattr(self, name), os.PathLike):
                object.__setattr__(self, name, os.fspath(value))
        validate(self)
        if (self.trim is None) != (self.trim_material is None):
            raise Error("BAD_OPTION", "A trim has a pattern and a material; give both of them")
        if (self.dye or self.trim) and not self.pieces:
            raise Error(
                "BAD_OPTION",
                "A dye or a trim goes on the pieces given with it; add head, chest, legs or feet",
            )
        if self.dye:
            dye_color(self.dye)

    @property
    def pieces(self) -> dict[str, str]:
        """The id or the path in each slot that has one."""
        return {slot: getattr(self, slot) for slot in SLOTS if getattr(self, slot)}

    @property
    def files(self) -> dict[str, Path]:
        """The options that name a file, and not an id."""
        values = {name: getattr(self, name) for name in _NAMES_OR_FILES}
        return {name: Path(value) for name, value in values.items() if value and is_file(value)}


def is_file(name: str) -> bool:
    return name.lower().endswith(ITEM_SUFFIXES)


def dye_color(dye: str) -> int:
    """Returns a dye's name or #RRGGBB as packed RGB."""
    name = re.sub("[ -]", "_", dye.strip().lower()).replace("grey", "gray").removesuffix("_dye")
    if re.fullmatch("#?[0-9a-f]{6}", name):
        return int(name[-6:], 16)
    if name not in DYES:
        raise Error("BAD_OPTION", f"dye is {quoted(dye)}; use #RRGGBB or one of {', '.join(DYES)}")
    return DYES[name]
