"""Turns the parts' custom properties into the numbers that a texture stores."""

import difflib

import numpy as np

from ....core.arrays import F64
from ....core.report import Error, Report, quoted
from .channels import Pairing
from .parts import Parts

_EXACT_IN_HALF = 2048  # a half float holds every whole number up to this one


class PropertyValues:
    """Reads each property once, so that several textures give one warning."""

    def __init__(self, parts: Parts, report: Report) -> None:
        self._parts, self._report = parts, report
        self._stored: dict[str, list[object]] = {}

    def of(self, pairing: Pairing) -> F64:
        """Returns RGBA for each part. Only the places that hold a property have a meaning."""
        values = np.zeros((len(self._parts.names), 4))
        if (name := pairing.rgb.name) is not None:
            colors = [_color(stored) for stored in self._read(name)]
            self._refuse(name, [c is None for c in colors], "a number, a boolean or 1 to 4 of them")
            values[:] = colors
        if pairing.alpha:
            values[:, 3] = 0
        if pairing.alpha and (name := pairing.alpha.name) is not None:
            numbers = self._read(name)
            wrong = [not isinstance(number, int | float) for number in numbers]
            self._refuse(name, wrong, "one number or boolean, as alpha needs")
            values[:, 3] = numbers
        return values

    def warn_of_rounding(self, pairings: list[Pairing]) -> None:
        """Warns of whole numbers, which may be identifiers, that a half float changes."""
        names = (c.name for pairing in pairings for c in pairing if c and c.is_half and c.name)
        for name in dict.fromkeys(names):
            rounded = [_is_rounded(stored) for stored in self._read(name)]
            if any(rounded):
                self._report.warn(
                    "PROPERTY_ROUNDED",
                    f"A half float rounds the whole number in {quoted(name)} of "
                    f"{self._parts.named(rounded)}; keep it within {_EXACT_IN_HALF:,} of 0",
                    sum(rounded),
                )

    def _read(self, name: str) -> list[object]:
        """Returns each part's value, or 0 where it has none."""
        if name not in self._stored:
            parts = self._parts
            owned = [parts.properties(index) for index in range(len(parts.names))]
            missing = [name not in properties for properties in owned]
            if all(missing):
                raise _unknown(name, {key for properties in owned for key in properties})
            if any(missing):
                self._report.warn(
                    "NO_PROPERTY",
                    f"Without the custom property {quoted(name)}, and baked as 0: "
                    f"{parts.named(missing)}; add it to them if they need another value",
                    sum(missing),
                )
            self._stored[name] = [properties.get(name, 0) for properties in owned]
        return self._stored[name]

    def _refuse(self, name: str, wrong: list[bool], expected: str) -> None:
        if any(wrong):
            raise Error(
                "BAD_PROPERTY",
                f"The custom property {quoted(name)} of {self._parts.named(wrong)} is not "
                f"{expected}; change its type, or bake another channel",
            )


def _color(stored: object) -> list[float] | None:
    """Returns a value as RGBA, or None if it is not numeric. One number makes a grey."""
    items = stored if isinstance(stored, list) else [stored]
    numbers: list[float] = [item for item in items if isinstance(item, int | float)]
    if not 1 <= len(numbers) == len(items) <= 4:
        return None
    return [*numbers * 3, 1] if len(numbers) == 1 else numbers + [0, 0, 0, 1][len(numbers) :]


def _is_rounded(stored: object) -> bool:
    if isinstance(stored, list):
        return any(map(_is_rounded, stored))
    if not isinstance(stored, int) or abs(stored) <= _EXACT_IN_HALF:
        return False
    return stored % (1 << ((abs(stored) // _EXACT_IN_HALF).bit_length())) != 0


def _unknown(name: str, known: set[str]) -> Error:
    by_folded = {key.casefold(): key for key in sorted(known)}
    cure = "add it to the objects, under Object Properties"
    if name.lower().startswith(("_", "meshport_")):
        cure = "rename it, as names that start with _ or meshport_ are not exported"
    elif close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        cure = f"did you mean {quoted(by_folded[close[0]])}?"
    return Error("NO_PROPERTY", f"No part has the custom property {quoted(name)}; {cure}")
