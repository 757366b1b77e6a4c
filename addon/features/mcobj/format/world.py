"""What a scene remembers of the Minecraft world that it was imported from."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ....core.arrays import F64, Vec3
from ....core.home_folders import is_same_path
from ....core.report import Report, quoted
from ....snapshot.axes import Z_UP_FROM_Y_UP, scaling, translation
from .header import KEYS, Extras, Header

BLOCK_TYPE = "MESHPORT_BLOCK_TYPE"  # the property of an object that is one type of block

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
    motion: F64 = field(default_factory=lambda: np.eye(4))  # by its empty or its instance
    # For the name of each imported object, its block type, or None if each material is one.
    block_types: Mapping[str, str | None] = field(default_factory=dict)
    is_lost: bool = False  # its empty was deleted, and nothing else holds the header


def exporter_grid(exporter: str) -> Vec3 | None:
    """Returns the block origin, in blocks, that MCprep's Mesh Swap expects of this exporter."""
    return _GRIDS.get(exporter)


def origin_unit(exporter: str, block_scale: float) -> float:
    """Returns the size of one block in the units of block_origin_offset.

    The standard says metres, but jmc2obj and its fork write blocks.
    """
    return 1.0 if exporter in ("jmc2obj", "cmc2obj") else block_scale


def block_origin(values: Mapping[str, Any]) -> F64:
    """Returns a header's block_origin_offset in blocks."""
    unit = origin_unit(values.get("exporter", ""), values.get("block_scale", 1.0))
    return np.array(values["block_origin_offset"], dtype=np.float64) / unit


def is_same_world(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Tells whether two headers name one Minecraft world.

    Each exporter spells the name and the path in its own way, so across exporters the folder of
    the save decides.
    """
    names = [str(values.get("world_name")) for values in (first, second)]
    paths = [str(values.get("world_path", "")) for values in (first, second)]
    if names[0] == names[1] and is_same_path(*paths):
        return True
    if first.get("exporter") == second.get("exporter"):
        return False
    ours, theirs = (_save_folder(path or name) for path, name in zip(paths, names, strict=True))
    return bool(ours) and ours == theirs


def _save_folder(path: str) -> str:
    """Returns the name of the save's folder, without the characters that Mineways drops."""
    parts = re.split(r"[\\/]", path.encode("ascii", "ignore").decode().lower().rstrip("\\/"))
    return (parts[-2] if parts[1:] and parts[-1] == "level.dat" else parts[-1]).strip()


def usable_values(world: World, report: Report) -> dict[str, Any]:
    """Returns the stored values, without broken ones and those that MCprep made up."""
    if world.is_lost:
        report.warn(
            "HEADER_LOST",
            f"The empty that held the header of {quoted(world.label)} was deleted, so values that "
            "fit the scene were written; import the world again, or set the options",
        )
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
    block_types = {**second.block_types, **first.block_types}
    if first.stored == second.stored:
        return replace(first, block_types=block_types)
    a, b = whole_header(first), whole_header(second)
    for named, header, other in (first, a, second), (second, b, first):
        # Two old jmc2obj files, of which MCprep imported one and kept only its exporter.
        is_nameless = header and not header.world_path and not any(header.export_offset)
        exporters = named.stored.get("exporter"), other.stored.get("exporter")
        if is_nameless and "world_name" not in other.stored and exporters == ("jmc2obj",) * 2:
            return named
    if not (a and b and is_same_world(first.stored, second.stored)):
        return None
    tolerance = _LINE_UP_TOLERANCE * a.block_scale
    if not any(
        np.allclose(blocks_to_scene(a, ours), blocks_to_scene(b, theirs), 0, tolerance)
        for ours in first.placements
        for theirs in second.placements
    ):
        return None
    if _is_off_grid(a, first) and not _is_off_grid(b, second):
        first, second, a, b = second, first, b, a
    both = replace(
        a,
        export_bounds_min=np.minimum(a.export_bounds_min, b.export_bounds_min).tolist(),
        export_bounds_max=np.maximum(a.export_bounds_max, b.export_bounds_max).tolist(),
        texture_type=a.texture_type if a.texture_type == b.texture_type else "ATLAS",
        has_split_blocks=a.has_split_blocks and b.has_split_blocks,
    )
    stored = {k: tuple(v) if isinstance(v, list) else v for k, v in both.values().items()}
    extras = first.extras if any(first.extras) else second.extras
    return replace(first, stored=stored, extras=extras, block_types=block_types)


def _is_off_grid(header: Header, world: World) -> bool:
    """Tells whether the world was moved by part of a block, as onto another exporter's grid."""
    blocks = world.motion[:3, 3] / header.block_scale
    return not np.allclose(blocks, blocks.round(), 0, _LINE_UP_TOLERANCE)


def blocks_to_scene(header: Header, placement: F64) -> F64:
    """Returns the matrix from block coordinates, by way of the file's, through `placement`."""
    origin = block_origin(header.values())
    to_file = scaling(header.block_scale) @ translation(origin + header.export_offset)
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
