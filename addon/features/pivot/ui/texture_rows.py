"""The rows of the Pivot Painter panel's texture list.

The list is stored as the option's text, a line for each texture, and the menus only edit that text.
So a new scene starts with the default textures, and no file depends on the channels' numbers.
This module must not import bpy; addon/ui/list_rows.py says why.
"""

from collections.abc import Iterable
from typing import Any

from ....core.report import Error
from ..format.channels import (
    ALPHA,
    MAX_NAME_BYTES,
    PROPERTIES,
    RGB,
    Pairing,
    PivotChannel,
    alphas_for,
    parse_pairing,
    property_for,
)

_RGBS = [*RGB.values(), *PROPERTIES]
_ALPHAS = [None, *ALPHA.values(), *PROPERTIES]
PAIRINGS = [Pairing(rgb, alpha) for rgb in RGB.values() for alpha in (*alphas_for(rgb), None)]
ROWS = len(PAIRINGS)  # so that there is always an unused one to add


def _items(offered: Iterable[PivotChannel | None], every: list[Any]) -> list[Any]:
    return [
        (c.kind, c.label, f"{c.kind}, in {'an EXR' if c.is_half else 'a PNG'} file", every.index(c))
        if c
        else ("NONE", "None", "Alpha is 1, or the fourth value of a quaternion or a color", 0)
        for c in offered
    ]


def _offered(rgb: PivotChannel) -> list[PivotChannel]:
    return [] if rgb.is_quaternion else [*alphas_for(rgb), property_for(rgb)]


# Blender keeps no reference to the items that a callback gives it.
_ALPHA_ITEMS = {rgb.kind: _items([None, *_offered(rgb)], _ALPHAS) for rgb in _RGBS}


def _number(channel: PivotChannel | None, every: list[Any]) -> int:
    return every.index(channel._replace(name="") if channel and channel.name else channel)


def _named_as(channel: PivotChannel, earlier: PivotChannel | None) -> PivotChannel:
    """Keeps a property's name when only its bit depth changes."""
    keeps = channel.name is not None and earlier and earlier.name
    return channel._replace(name=earlier.name) if earlier and keeps else channel


def _property_names(_settings: Any, context: Any, _text: str) -> list[str]:
    keys = {key for obj in context.scene.objects for key in obj.keys()}  # noqa: SIM118
    return sorted(key for key in keys if not key.lower().startswith(("_", "meshport_")))


def texture_lines(settings: Any) -> list[str]:
    return [line for line in settings.textures.splitlines() if line.strip()]


def pairing_at(settings: Any, row: int) -> Pairing | None:
    """Returns a row's texture, or None past the end and for a line that does not parse."""
    try:
        return parse_pairing(texture_lines(settings)[row], needs_names=False)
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
        earlier, alpha = shown(settings)
        rgb = _named_as(_RGBS[number], earlier)
        if alpha:
            twins = (_named_as(c, alpha) for c in _offered(rgb) if c.token == alpha.token)
            alpha = next(twins, None)
        replace_row(settings, row, Pairing(rgb, alpha))

    def put_alpha(settings: Any, number: int) -> None:
        rgb, earlier = shown(settings)
        alpha = _ALPHAS[number]
        replace_row(settings, row, Pairing(rgb, alpha and _named_as(alpha, earlier)))

    return {
        f"rgb_{row}": {
            "name": "RGB",
            "description": "What the texture's color holds",
            "items": _items(_RGBS, _RGBS),
            "options": {"HIDDEN"},
            "get": lambda settings: _number(shown(settings).rgb, _RGBS),
            "set": put_rgb,
        },
        f"alpha_{row}": {
            "name": "Alpha",
            "description": "What the texture's alpha holds",
            "items": lambda settings, _: _ALPHA_ITEMS[shown(settings).rgb.kind],
            "options": {"HIDDEN"},
            "get": lambda settings: _number(shown(settings).alpha, _ALPHAS),
            "set": put_alpha,
        },
    }


def name_field(row: int, side: str) -> dict[str, Any]:
    """Returns the StringProperty arguments for the property's name in a row's "rgb" or "alpha"."""

    def get(settings: Any) -> str:
        channel = getattr(pairing_at(settings, row), side, None)
        return (channel and channel.name) or ""

    def put(settings: Any, name: str) -> None:
        pairing = pairing_at(settings, row)
        channel = getattr(pairing, side, None)
        if pairing and channel and channel.name is not None:
            name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
            replace_row(settings, row, pairing._replace(**{side: channel._replace(name=name)}))

    return {
        "name": "RGB Property" if side == "rgb" else "Alpha Property",
        "description": "The name of the objects' custom property",
        "options": {"HIDDEN"},
        "get": get,
        "set": put,
        "search": _property_names,
    }
