"""What a scene remembers of the Minecraft world that it was imported from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...arrays import F64, Vec3
from ...report import Report, quoted
from .header import KEYS, Header

_CENTRED_GRID = (-0.5, -0.5, -0.5)
_GRIDS = {"jmc2obj": _CENTRED_GRID, "cmc2obj": _CENTRED_GRID, "mineways": (0.0, 0.0, 0.0)}


@dataclass(frozen=True)
class World:
    label: str
    stored: Mapping[str, object]  # header values as found in the scene: any may be absent or junk
    # Matrices from the imported file's coordinates to the scene, the likeliest first. There are
    # two when the objects' shared matrix disagrees with their parent's.
    placements: tuple[F64, ...] = ()


def exporter_grid(exporter: str) -> Vec3 | None:
    """The block origin, in blocks, that MCprep's Mesh Swap expects of this exporter."""
    return _GRIDS.get(exporter)


def origin_unit(exporter: str, block_scale: float) -> float:
    """What one block measures in block_origin_offset.

    The standard says metres, but jmc2obj and its fork write blocks.
    """
    return 1.0 if exporter in ("jmc2obj", "cmc2obj") else block_scale


def usable_values(world: World, report: Report) -> dict[str, Any]:
    """The stored values, less those that MCprep made up or somebody broke."""
    values = {key: world.stored[key] for key in KEYS if key in world.stored}
    broken = [key for key, value in values.items() if not _is_usable(key, value)]
    if "version" in broken and "block_scale" in broken:
        broken = list(values)  # MCprep read nothing, and its zeros only look like values
    if broken:
        report.warn(
            "BAD_STORED_VALUE",
            f"{quoted(world.label)} stores no usable {', '.join(broken)}; "
            "values that fit the scene were written, so set the options if they matter",
        )
    return {key: value for key, value in values.items() if key not in broken}


def _is_usable(key: str, value: object) -> bool:
    model = getattr(Header, key)
    if key == "texture_type":
        return value in ("ATLAS", "INDIVIDUAL_TILES")
    if isinstance(model, str):
        return isinstance(value, str) and value != "NULL"
    if isinstance(model, tuple):
        return isinstance(value, tuple) and len(value) == 3 and all(map(_is_finite, value))
    if isinstance(model, bool):
        return isinstance(value, int)
    return isinstance(value, int | float) and _is_finite(value) and value > 0


def _is_finite(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
