"""Chooses each attribute's type and fraction, from the config and from the values."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F32, F64
from ....core.report import Error, Report, quoted
from ....snapshot import Mesh
from .config import ConfigEntry

_COLORS = ("color0", "color1")
_TEXCOORDS = tuple(f"texcoord{n}" for n in range(8))
_RANGES = {"u8": (0, 255), "s8": (-128, 127), "u16": (0, 65535), "s16": (-32768, 32767)}
_NORMAL_FRACTIONS = {"s8": 6, "s16": 14}
_MIN_BITS_GAINED = 2  # of precision, for which a mesh gets a node at its centre
_USUAL_TEXELS = 256  # of a texture that the game may put on an untextured mesh
_FARTHEST_TEXEL = 65536  # GX interpolates texture coordinates as 17.7 fixed point


class Format(NamedTuple):
    attribute: str
    type: str
    fraction: int = 0

    def as_gx(self) -> tuple[int, int, int]:
        return _native.GX_ATTRIBUTES[self.attribute], _native.GX_TYPES[self.type], self.fraction

    def __str__(self) -> str:
        return f"{self.type} {self.fraction}" if self.type in _RANGES else self.type


def position_format(
    name: str, bounds: F64, config: Mapping[str, ConfigEntry], *, can_move: bool
) -> tuple[Format, F64 | None]:
    """Chooses the format of positions that lie within `bounds`, which is (2, 3).

    Returns the format, and an offset to subtract from them if that gains enough precision to be
    worth an extra node.
    """
    stated = config.get("position")
    if stated is None or stated.type == "f32":
        if not np.abs(bounds).max() < 3e38:
            raise Error("OUT_OF_RANGE", f"{quoted(name)}: a position is too large; scale it down")
        return Format("position", "f32"), None
    if can_move and stated.fraction is None:
        offset = bounds[0] if stated.type.startswith("u") else bounds.mean(axis=0)
        if (finest := _largest_fraction(bounds - offset, stated.type)) is not None:
            # On the grid, so that round coordinates stay exact; and as the node will hold it.
            offset = (np.floor(offset * 2.0**finest) / 2.0**finest).astype(np.float32)
            moved = _largest_fraction(bounds - offset, stated.type)
            in_place = _largest_fraction(bounds, stated.type)
            if moved is not None and (in_place is None or moved >= in_place + _MIN_BITS_GAINED):
                return Format("position", stated.type, moved), offset.astype(np.float64)
    return _stated_format("position", stated, name, bounds, "xyz"), None


def other_formats(
    mesh: Mesh, config: Mapping[str, ConfigEntry], texels: float, report: Report, *, normals: bool
) -> list[Format]:
    """Chooses the formats of normals, colours and UVs.

    `texels` is how many texels the texture has across one unit of UV, or 0 without a texture.
    """
    formats = []
    if normals:
        kind = config["normal"].type if "normal" in config else "s16"
        formats.append(Format("normal", kind, _NORMAL_FRACTIONS.get(kind, 0)))
    for attribute in _COLORS[: len(mesh.color_sets)]:
        formats.append(
            Format(attribute, config[attribute].type if attribute in config else "rgba8")
        )
    for attribute, uvs in zip(_TEXCOORDS, mesh.uv_sets, strict=False):
        bounds = _st_bounds(uvs.values)
        if attribute == "texcoord0" and np.abs(bounds).max() * texels >= _FARTHEST_TEXEL:
            report.warn(
                "UV_TOO_FAR",
                f"{quoted(mesh.name)}: its UVs reach past {_FARTHEST_TEXEL} texels, where the "
                "console draws wrongly; move them nearer to 0",
            )
        if attribute in config:
            formats.append(_stated_format(attribute, config[attribute], mesh.name, bounds, "st"))
            continue
        fraction = _largest_fraction(bounds, "s16")
        if fraction is not None and _is_fine_enough(uvs.values, fraction, texels or _USUAL_TEXELS):
            formats.append(Format(attribute, "s16", fraction))
            continue
        formats.append(Format(attribute, "f32"))
        report.warn(
            "UV_AS_FLOAT",
            f"{quoted(mesh.name)}: {attribute} reaches {np.abs(bounds).max():g}, too far for s16 "
            "to stay within 1/8 texel, and is stored as floats",
        )
    return formats


def check_stated_uvs(name: str, mesh: Mesh, config: Mapping[str, ConfigEntry]) -> None:
    """Checks a whole object's UVs, so that the error suggests a fraction that fits all of them."""
    for attribute, uvs in zip(_TEXCOORDS, mesh.uv_sets, strict=False):
        if attribute in config:
            _stated_format(attribute, config[attribute], name, _st_bounds(uvs.values), "st")


def _st_bounds(uvs: F32) -> F64:
    u, v = uvs.T
    return np.array([[u.min(), 1 - float(v.max())], [u.max(), 1 - float(v.min())]], float)


def _is_fine_enough(uvs: F32, fraction: int, texels: float) -> bool:
    allowed = 2.0**fraction / (8 * texels)  # in steps
    if allowed >= 0.5:
        return True
    steps = uvs * np.float32(2.0**fraction)
    return bool(np.abs(steps - np.rint(steps)).max() <= allowed)


def _fits(value: float, kind: str, fraction: int) -> bool:
    low, high = _RANGES[kind]
    return low - 0.5 < math.ldexp(value, fraction) < high + 0.5


def _largest_fraction(bounds: F64, kind: str) -> int | None:
    low, high = float(bounds.min()), float(bounds.max())
    fitting = (f for f in range(31, -1, -1) if _fits(high, kind, f) and _fits(low, kind, f))
    return next(fitting, None)


def _stated_format(
    attribute: str, stated: ConfigEntry, name: str, bounds: F64, axes: str
) -> Format:
    if stated.type == "f32":
        return Format(attribute, "f32")
    largest = _largest_fraction(bounds, stated.type)
    if largest is not None and (stated.fraction or 0) <= largest:
        return Format(
            attribute, stated.type, largest if stated.fraction is None else stated.fraction
        )
    fraction = stated.fraction or 0
    values = ((float(value), axis) for row in bounds for value, axis in zip(row, axes, strict=True))
    misfits = [pair for pair in values if not _fits(pair[0], stated.type, fraction)]
    value, axis = max(misfits, key=lambda pair: abs(pair[0]))
    cure = f"use {largest}"
    if largest is None:
        signed = None if stated.type == "s16" else _largest_fraction(bounds, "s16")
        cure = "no fraction fits, so use " + ("float" if signed is None else f"s16 {signed}")
    raise Error(
        "OUT_OF_RANGE",
        f"{stated.where}: {quoted(name)}: {attribute} {axis} = {value:g} does not fit "
        f"{stated.type} with {fraction} fraction bits; {cure}",
    )
