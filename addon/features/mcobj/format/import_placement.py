"""Where in the scene an imported file goes, and the header that is then true of it.

Meshes hold float32, which far from zero cannot tell a sixteenth of a block. So the coordinates are
shifted while they are still doubles, and export_offset takes up the shift. A world that has to lie
far out all the same gets there by its objects' matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import F64
from ....core.report import Error, Report, quoted
from ....snapshot import Scene
from ....snapshot.axes import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP, translation
from ..options import ObjOptions
from .header import KEYS, Extras, Header, read_header
from .jmc2obj import jmc2obj_values
from .mineways import mineways_values
from .placement import place
from .problems import warn_of_encoding
from .world import World, block_origin, is_same_world

FAR = 8192  # blocks
_STRIDE = 1000  # blocks; a round distance survives a float32 matrix, in binary and in decimal
_IDENTITY_KEYS = ("exporter", "world_name", "world_path", "block_origin_offset")


class WorldInfo(NamedTuple):
    """What a file says of its world. A plain OBJ has no values."""

    values: dict[str, Any]
    extras: Extras = Extras()


class ImportedWorld(NamedTuple):
    """A world in the scene, which later files may line up with."""

    header: Header
    motion: F64  # of the whole world, in the scene's axes


@dataclass(frozen=True)
class ImportPlacement:
    values: dict[str, Any]  # of the header, as far as they are known; none for a plain model
    shift: F64  # added to the vertices, in the file's axes and units
    moved: F64  # how far the world moves in the scene, in blocks and Minecraft's axes
    motion: F64

    @property
    def turn(self) -> F64:
        return np.eye(4) if self.values.get("z_up") else Z_UP_FROM_Y_UP.copy()

    def header(self, scene: Scene, extras: Extras) -> Header | None:
        """Returns the header, with missing values computed from the geometry.

        `scene` must be upright, and without the world's motion.
        """
        if not self.values:
            return None
        if len(self.values) == len(KEYS):
            return Header(**self.values, extras=extras)
        world = World(scene.name, self.values, (self.turn,))
        computed = place(scene, world, ObjOptions(), Report()).header
        return replace(computed, **self.values, extras=extras)


def read_world_info(path: Path, report: Report) -> WorldInfo:
    header = read_header(path)
    if header is None:
        return WorldInfo(mineways_values(path, report) or jmc2obj_values(path) or {})
    texts = header.exporter, header.world_name, header.world_path, *header.extras.inside
    if "?" in "".join(texts) and any(problem.code == "NOT_UTF8" for problem in header.problems):
        warn_of_encoding(path, report)
    if missing := [key for key in KEYS if header.lacks(key)]:
        report.warn(
            "MISSING_KEY",
            f"The header of {quoted(path.name)} lacks {', '.join(missing)}; "
            "values that fit the geometry were taken",
        )
    values = {key: value for key, value in header.values().items() if key not in missing}
    return WorldInfo(values, header.extras)


def check_reach(path: Path, values: dict[str, Any], bounds: F64) -> None:
    reach = float(np.abs(bounds).max()) / values.get("block_scale", 1.0)
    if max(reach, *map(abs, values.get("export_offset", (0,)))) >= 2**31:
        raise Error(
            "OUT_OF_RANGE",
            f"{quoted(path)} lies over 2,147,483,647 blocks from the origin, which a header "
            "cannot hold; correct its coordinates, its export_offset or its block_scale",
        )


def plan_placement(
    values: dict[str, Any], bounds: F64, earlier: Sequence[ImportedWorld], *, may_move: bool
) -> ImportPlacement:
    """Decides where a file goes. `bounds` are the lowest and highest of its coordinates."""
    scale = values.get("block_scale", 1.0)
    to_minecraft_axes = Y_UP_FROM_Z_UP[:3, :3] if values.get("z_up") else np.eye(3)
    blocks = bounds @ to_minecraft_axes.T / scale
    offset = np.array(values.get("export_offset", (0.0, 0.0, 0.0)))

    first = next((w for w in earlier if _belongs(values, blocks, w.header)), None)
    if first and (values or may_move):
        values = {key: getattr(first.header, key) for key in _IDENTITY_KEYS} | values
    first = first if may_move else None
    to_grid = np.zeros(3)
    if first:
        moved = first.header.export_offset - offset
        # Exporters differ by half a block. The meshes stay on their own grid, for Mesh Swap.
        to_grid = block_origin(first.header.values()) - block_origin(values)
    else:
        moved = -_far_middle(blocks, 1) if may_move else np.zeros(3)
    remainder = _far_middle(blocks + moved, _STRIDE)
    shift = moved - remainder
    if shift.any():
        values = values | {"export_offset": tuple((offset + shift).tolist())}
    motion = translation(Z_UP_FROM_Y_UP[:3, :3] @ (remainder + to_grid) * scale)
    return ImportPlacement(
        values,
        to_minecraft_axes.T @ shift * scale,
        moved,
        first.motion @ motion if first else motion,
    )


def _belongs(values: dict[str, Any], blocks: F64, world: Header) -> bool:
    if values.get("block_scale", 1.0) != world.block_scale:
        return False
    if "world_name" in values or "export_offset" in values:
        return "export_offset" in values and is_same_world(values, world.values())
    if _is_far(blocks):
        return not _is_far(blocks + world.export_offset)
    # Old jmc2obj files name no world, so those that lie near the origin count as one.
    is_nameless = not world.world_path and not any(world.export_offset)
    return is_nameless and values.get("exporter") == world.exporter


def _is_far(blocks: F64) -> bool:
    return bool(np.abs(blocks).max() > FAR)


def _far_middle(blocks: F64, stride: int) -> F64:
    """Returns a far world's middle, or zero for a near one. The height counts only if it is far."""
    if not _is_far(blocks):
        return np.zeros(3)
    middle: F64 = np.round(blocks.mean(axis=0) / stride) * stride
    if not _is_far(blocks[:, 1]):
        middle[1] = 0
    return middle
