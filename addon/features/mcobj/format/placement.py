"""Works out the header, and the matrices that make it true of the geometry.

In Minecraft's axes, a point b of the world (block plus fraction) is written at
(b + block origin + export offset) x block scale. The scene has these three values too. Where the
options ask for others the geometry moves, so that every block keeps its place in the world.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .... import _native
from ....core.arrays import F64, Int3, Vec3
from ....core.home_folders import without_home_folders
from ....core.names import one_line, to_ascii
from ....core.report import Error, Report, quoted
from ....snapshot import Scene
from ....snapshot.axes import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP, is_singular, scaling, translation
from ..options import ObjOptions
from .header import Extras, Header, without_continuation
from .world import World, block_origin, exporter_grid, origin_unit, usable_values

_BLOCK_TOLERANCE = 1e-4  # geometry this far into a block does not occupy it
_SHARE_ON_GRID = 0.25  # plants, slabs and fences put many vertices of a world off its grid


@dataclass(frozen=True)
class Placement:
    header: Header
    to_file: F64  # from the scene's world space
    to_blocks: F64
    crops: bool  # the header's bounds are a selection, outside which faces are dropped
    # As in World. Other objects are props. None if every object is to be split by material.
    block_types: Mapping[str, str | None] | None = None


class _Grid(NamedTuple):
    """How the world's blocks lie in the scene."""

    to_minecraft_axes: F64
    block_scale: float
    offset: F64
    origin: F64
    askew: bool = False

    def to_blocks(self) -> F64:
        shift = translation(-self.offset - self.origin)
        return shift @ scaling(1 / self.block_scale) @ self.to_minecraft_axes


class _Survey(NamedTuple):
    low: F64
    high: F64
    on_integers: bool


def place(scene: Scene, world: World | None, options: ObjOptions, report: Report) -> Placement:
    """Computes the header and matrices. `options.bounds_from` must be resolved beforehand."""
    stored = usable_values(world, report) if world else {}
    grid, survey = _find_grid(scene, world, stored, options)
    if world and grid.askew:
        report.warn(
            "WORLD_TURNED",
            f"{quoted(world.label)} was turned or unevenly scaled, so its blocks no longer have "
            "their coordinates in the world; move it and scale it evenly only",
        )
    low, high = _bounds(survey, stored, options)

    exporter = _clean(options.exporter_name or stored.get("exporter") or "meshport", options)
    exporter = exporter.lower().replace(" ", "_")
    offset = _vector(options.export_offset, grid.offset)
    if options.center:
        middle = low + (high - low + 1) // 2
        offset = -np.array([middle[0], low[1], middle[2]], dtype=np.float64)
    asked_grid = exporter_grid(exporter) if options.exporter_name else None
    origin = _vector(options.block_origin_offset or asked_grid, grid.origin)
    block_scale = grid.block_scale * options.scale
    z_up = bool(stored.get("z_up")) if options.z_up is None else options.z_up
    split = options.split_blocks

    world_path = options.world_path or without_home_folders(stored.get("world_path", ""))
    world_name = options.world_name or without_home_folders(stored.get("world_name", scene.name))
    header = Header(
        exporter=exporter,
        world_name=_clean(world_name, options),
        world_path=""
        if options.hide_world_path
        else _clean(world_path.replace("\\", "/"), options),
        export_bounds_min=_integers(low),
        export_bounds_max=_integers(high),
        export_offset=_reals(offset),
        block_scale=_real(block_scale),
        block_origin_offset=_reals(origin * origin_unit(exporter, block_scale)),
        z_up=z_up,
        texture_type=options.texture_type or stored.get("texture_type", "INDIVIDUAL_TILES"),
        has_split_blocks=bool(stored.get("has_split_blocks")) if split is None else split,
        extras=_extras(world, options),
    )
    if not (exporter + header.world_name + header.world_path).isascii():
        report.warn(
            "NOT_ASCII",
            "The header is not ASCII, which MCprep on Windows may garble or fail on; "
            "switch on ascii_names if it is to be read there",
        )
    shift = (offset - grid.offset + origin - grid.origin) * grid.block_scale
    to_file = scaling(options.scale) @ translation(shift) @ grid.to_minecraft_axes
    to_file = Z_UP_FROM_Y_UP @ to_file if z_up else to_file
    block_types = world.block_types if world and split is None else None
    return Placement(header, to_file, grid.to_blocks(), options.bounds_min is not None, block_types)


def pin_center(options: ObjOptions, header: Header) -> ObjOptions:
    """Fixes the offset of a sequence's first frame, as centring each would cancel the motion."""
    if not options.center:
        return options
    return replace(options, center=False, export_offset=header.export_offset)


def _find_grid(
    scene: Scene, world: World | None, stored: dict[str, Any], options: ObjOptions
) -> tuple[_Grid, _Survey | None]:
    if "block_origin_offset" in stored:
        origin = block_origin(stored)
    else:
        origin = _vector(exporter_grid(stored.get("exporter", "")), np.full(3, np.nan))
    offset = _vector(stored.get("export_offset"), np.zeros(3))
    as_imported = _Grid(Y_UP_FROM_Z_UP, float(stored.get("block_scale", 1.0)), offset, origin)

    placements = list(world.placements) if world else []
    if len(placements) > 1:
        # Applying a transform, or setting an origin, changes an object's matrix without moving
        # its blocks. The true placement is the one that maps them back into the stored bounds.
        placements.sort(key=lambda matrix: _overflow(scene, as_imported, matrix, stored))
    if placements:
        grid = _moved(as_imported, placements[0], stored, options)
    else:
        grid = as_imported._replace(block_scale=options.block_scale or as_imported.block_scale)

    if not np.isnan(origin).any():
        return grid, _survey(scene, grid.to_blocks())
    grid = grid._replace(origin=np.zeros(3))
    survey = _survey(scene, grid.to_blocks())
    if survey is None or survey.on_integers:
        return grid, survey
    centred = grid._replace(origin=np.full(3, -0.5))
    return centred, survey._replace(low=survey.low + 0.5, high=survey.high + 0.5)


def _moved(grid: _Grid, file_to_scene: F64, stored: dict[str, Any], options: ObjOptions) -> _Grid:
    """Returns the grid after the whole world was moved or scaled."""
    to_axes = Y_UP_FROM_Z_UP
    from_axes = Z_UP_FROM_Y_UP if stored.get("z_up") else np.eye(4)
    if stored.get("z_up") and _even_scale(Y_UP_FROM_Z_UP @ file_to_scene):
        to_axes = Y_UP_FROM_Z_UP @ Y_UP_FROM_Z_UP  # MCprep left this Z-up file on its side
    motion = to_axes @ file_to_scene @ from_axes
    scale = _even_scale(motion)
    block_scale = options.block_scale or grid.block_scale * (scale or 1.0)
    if scale is None:
        return grid._replace(block_scale=block_scale, askew=True)
    distance = _shortest(motion[:3, 3])
    to_axes = translation(distance - motion[:3, 3]) @ to_axes  # far out, the difference shows
    return _Grid(to_axes, block_scale, grid.offset + distance / block_scale, grid.origin)


def _even_scale(matrix: F64) -> float | None:
    """Returns the matrix's scale factor, or None if it turns or stretches."""
    scale = float(_shortest(matrix[0, :1])[0])
    is_even = scale > 0 and np.allclose(matrix[:3, :3], scale * np.eye(3), 0, 1e-5 * scale)
    return scale if is_even else None


def _shortest(values: F64) -> F64:
    """Returns the shortest decimal of each float32: 0.1, and not 0.10000000149."""
    return np.array([float(str(np.float32(value))) for value in values])


def _overflow(scene: Scene, grid: _Grid, file_to_scene: F64, stored: dict[str, Any]) -> float:
    """Returns by how many blocks the geometry would stick out of the stored bounds, placed so."""
    if np.isnan(grid.origin).any() or not {"export_bounds_min", "export_bounds_max"} <= set(stored):
        return 0.0
    if is_singular(file_to_scene):
        return np.inf
    to_file = np.linalg.inv(file_to_scene)
    to_minecraft_axes = Y_UP_FROM_Z_UP @ to_file if stored.get("z_up") else to_file
    survey = _survey(scene, grid._replace(to_minecraft_axes=to_minecraft_axes).to_blocks())
    if survey is None:
        return 0.0
    low, high = _occupied(survey)
    below, above = stored["export_bounds_min"] - low, high - stored["export_bounds_max"]
    return float(below.clip(min=0).sum() + above.clip(min=0).sum())


def _survey(scene: Scene, to_blocks: F64) -> _Survey | None:
    meshes = scene.meshes
    placed = [(meshes[n.mesh].handle, n.matrix) for n in scene.nodes if n.mesh is not None]
    found = _native.survey_blocks(placed, to_blocks)
    if not found.vertex_count:
        return None
    is_enough = found.on_integers >= _SHARE_ON_GRID * found.vertex_count
    mostly_integers = is_enough and found.on_integers > found.on_halves
    return _Survey(np.array(found.low), np.array(found.high), mostly_integers)


def _occupied(survey: _Survey) -> tuple[F64, F64]:
    low = np.floor(survey.low + _BLOCK_TOLERANCE)
    return low, np.maximum(low, np.ceil(survey.high - _BLOCK_TOLERANCE) - 1)


def _bounds(survey: _Survey | None, stored: dict[str, Any], options: ObjOptions) -> tuple[F64, F64]:
    corners: list[ArrayLike]
    if options.bounds_min and options.bounds_max:
        corners = [options.bounds_min, options.bounds_max]
    else:
        corners = [
            stored[key] for key in ("export_bounds_min", "export_bounds_max") if key in stored
        ]
        corners += _occupied(survey) if survey else ()
    table = np.array(corners or [(0, 0, 0)], dtype=np.float64)
    if not ((table >= -(2**31)) & (table < 2**31)).all():
        raise Error(
            "OUT_OF_RANGE",
            "The geometry lies over 2,147,483,647 blocks from the origin, which the header cannot "
            "hold; move it nearer, or raise block_scale",
        )
    return table.min(axis=0), table.max(axis=0)


def _extras(world: World | None, options: ObjOptions) -> Extras:
    carried = world.extras if world else Extras()
    extras = Extras(*(tuple(map(without_home_folders, lines)) for lines in carried))
    if not options.ascii_names:
        return extras
    return Extras(*(tuple(map(to_ascii, lines)) for lines in extras))


def _clean(text: str, options: ObjOptions) -> str:
    return without_continuation(one_line(to_ascii(text) if options.ascii_names else text))


def _vector(values: ArrayLike | None, otherwise: F64) -> F64:
    return otherwise if values is None else np.array(values, dtype=np.float64)


def _integers(values: F64) -> Int3:
    return int(values[0]), int(values[1]), int(values[2])


def _real(value: float) -> float:
    """Rounds away the noise in the last digits."""
    return float(f"{value:.14g}") + 0.0


def _reals(values: F64) -> Vec3:
    return _real(values[0]), _real(values[1]), _real(values[2])
