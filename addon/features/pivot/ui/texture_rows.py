"""The rows of the Pivot Painter panel's texture list.

The list is stored as the option's text, a line for each texture, and the menus only edit that text.
So a new scene starts with the default textures, and no file depends on the channels' numbers.
This module must not import bpy; addon/ui/list_rows.py says why.
"""

from collections.abc import Iterable
from typing import Any

from ....core.report import Error
from ..format.channels import ALPHA, RGB, Pairing, PivotChannel, alphas_for, parse_pairing

_RGBS = list(RGB.values())
_ALPHAS = [None, *ALPHA.values()]
PAIRINGS = [Pairing(rgb, alpha) for rgb in _RGBS for alpha in (*alphas_for(rgb), None)]
ROWS = len(PAIRINGS)  # any more would be repeats


def _items(offered: Iterable[PivotChannel | None], every: list[Any]) -> list[Any]:
    return [
        (c.code, c.label, f"{c.code}, in {'an EXR' if c.is_half else 'a PNG'} file", every.index(c))
        if c
        else ("NONE", "None", "Alpha is 1", 0)
        for c in offered
    ]


# Blender keeps no reference to the items that a callback gives it.
_ALPHA_ITEMS = {rgb: _items([None, *alphas_for(rgb)], _ALPHAS) for rgb in _RGBS}


def texture_lines(settings: Any) -> list[str]:
    return [line for line in settings.textures.splitlines() if line.strip()]


def pairing_at(settings: Any, row: int) -> Pairing | None:
    """Returns a row's texture, or None past the end and for a line that does not parse."""
    try:
        return parse_pairing(texture_lines(settings)[row])
    except (IndexError, Error):
        return None


def replace_row(settings: Any, row: int, *pairings: Pairing) -> None:
    lines = texture_lines(settings)
    lines[row : row + 1] = map(str, pairings)
    settings.textures = "\n".join(lines)


def row_menus(row: int) -> dict[str, Any]:
    """Returns the EnumProperty arguments of a row's two menus, by property name."""

    def shown(settings: Any) -> Pairing:
        return pairing_at(settings, row) or PAIRINGS[0]

    def put_rgb(settings: Any, number: int) -> None:
        rgb, alpha = _RGBS[number], shown(settings).alpha
        if alpha and alpha.is_half != rgb.is_half:
            twins = (other for other in alphas_for(rgb) if other.label == alpha.label)
            alpha = next(twins, None)
        replace_row(settings, row, Pairing(rgb, alpha))

    def put_alpha(settings: Any, number: int) -> None:
        replace_row(settings, row, Pairing(shown(settings).rgb, _ALPHAS[number]))

    return {
        f"rgb_{row}": {
            "name": "RGB",
            "description": "What the texture's color holds",
            "items": _items(_RGBS, _RGBS),
            "options": {"HIDDEN"},
            "get": lambda settings: _RGBS.index(shown(settings).rgb),
            "set": put_rgb,
        },
        f"alpha_{row}": {
            "name": "Alpha",
            "description": "What the texture's alpha holds",
            "items": lambda settings, _: _ALPHA_ITEMS[shown(settings).rgb],
            "options": {"HIDDEN"},
            "get": lambda settings: _ALPHAS.index(shown(settings).alpha),
            "set": put_alpha,
        },
    }
