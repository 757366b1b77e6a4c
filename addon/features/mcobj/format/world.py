"""What a scene remembers of the Minecraft world that it was imported from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....core.arrays import F64, Vec3
from ....core.home_folders import is_same_path
from ....core.report import Report, quoted
from ....snapshot.axes import Z_UP_FROM_Y_UP, scaling, translation
from .header import KEYS, Extras, Header

_CENTRED_GRID = (-0.5, -0.5, -0.5)
_GRIDS = {"jmc2obj": _CENTRED_GRID, "cmc2obj": _CENTRED_GRID, "mineways": (0.0, 0.0, 0.0)}
_LINE_UP_TOLERANCE = 1e-3  # blocks


@dataclass(frozen=True)
class World:
    label: str
    stored: Mapping[str, object]  # header values as found in the scene: any may be absent or junk
    # Matrices from the imported file's coordinates to the scene, the likeliest first. There are
    # two when the objects' shared matrix disagrees with their parent's.
    placements: tuple[F64, ...] = ()
    extras: Extras = Extras()


def exporter_grid(exporter: str) -> Vec3 | None:
    """Returns the block origin, in blocks, that MCprep's Mesh Swap expects of this exporter."""
    return _GRIDS.get(exporter)


def origin_unit(exporter: str, block_scale: float) -> float:
    """Returns the size of one block in the units of block_origin_offset.

    The standard says metres, but jmc2obj and its fork write blocks.
    """
    return 1.0 if exporter in ("jmc2obj", "cmc2obj") else block_scale


def usable_values(world: World, report: Report) -> dict[str, Any]:
    """Returns the stored values, without broken ones and those that MCprep made up."""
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


def whole_header(world: World) -> Header | None:
    """Returns the stored header, or None unless all twelve values are there and usable."""
    values = usable_values(world, Report())
    return Header(**values) if len(values) == len(KEYS) else None


def joined(first: World, second: World) -> World | None:
    """Returns the two as one world, or None unless they are chunks of one that line up."""
    if first.stored == second.stored:
        return first
    a, b = whole_header(first), whole_header(second)
    if not (a and b and a.world_name == b.world_name and is_same_path(a.world_path, b.world_path)):
        return None
    tolerance = _LINE_UP_TOLERANCE * a.block_scale
    if not any(
        np.allclose(_blocks_to_scene(a, ours), _blocks_to_scene(b, theirs), 0, tolerance)
        for ours in first.placements
        for theirs in second.placements
    ):
        return None
    both = replace(
        a,
        export_bounds_min=np.minimum(a.export_bounds_min, b.export_bounds_min).tolist(),
        export_bounds_max=np.maximum(a.export_bounds_max, b.export_bounds_max).tolist(),
        texture_type=a.texture_type if a.texture_type == b.texture_type else "ATLAS",
        has_split_blocks=a.has_split_blocks and b.has_split_blocks,
    )
    stored = {k: tuple(v) if isinstance(v, list) else v for k, v in both.values().items()}
    return replace(
        first, stored=stored, extras=first.extras if any(first.extras) else second.extras
    )


def _blocks_to_scene(header: Header, placement: F64) -> F64:
    scale = header.block_scale
    origin = np.array(header.block_origin_offset) / origin_unit(header.exporter, scale)
    to_file = scaling(scale) @ translation(origin + header.export_offset)
    to_scene: F64 = placement @ (Z_UP_FROM_Y_UP @ to_file if header.z_up else to_file)
    return to_scene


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
