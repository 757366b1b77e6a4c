"""Finds the stretch of UV space that holds some inputs, where they depend on UVs alone."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ...core.arrays import F64
from ...snapshot import Texture, UvTransform
from ...snapshot.request import MaterialSupport
from ..capture.materials.dependencies import Dependencies, Needs
from ..capture.materials.expression import Value, walk
from ..capture.materials.operations import texture_of
from .jobs import MAIN_UV, Plane
from .patches import Patch

TEXELS_PER_METRE = 128  # for what has no resolution of its own
MIN_AUTO_SIDE, MAX_AUTO_SIDE = 256, 2048
MAX_TILE_SIDE = 8192
MANY_REPEATS = 64  # of a tile on one object, from which it must stay a tile
_BORDER = 2  # clear texels around a clipped image
_SLACK = 1e-3  # by which UVs may pass an edge


class Sizing(NamedTuple):
    image_size: Callable[[int], tuple[int, int]]
    chosen: int | None  # the side that the user asked for
    largest: int  # that Auto may choose

    def side(self, wanted: float, smallest: int = MIN_AUTO_SIDE) -> int:
        """Returns a power of two for a map that needs this many texels across."""
        power = 2 ** math.ceil(math.log2(max(wanted, 1.0) / 1.25))
        return self.chosen or int(min(max(power, smallest), self.largest))


def find_plane(
    values: Mapping[str, Value],
    found: Dependencies,
    patch: Patch,
    support: MaterialSupport,
    sizing: Sizing,
) -> Plane | None:
    """Returns a plane that holds all of the values on this patch, if there is one."""
    if Needs.SURFACE in found.needs or found.attributes or found.uv_maps.keys() - {MAIN_UV}:
        return None
    mapped = walk(values.values(), stops_at=texture_of)
    textures = [texture for texture in map(texture_of, mapped) if texture]
    if any(operation.kind == "UVMap" for operation in mapped):
        plane = _bounding_plane(found, textures, patch, support, sizing)
    elif textures:
        plane = _tile(textures, patch, support, sizing)
        plane = plane or _bounding_plane(found, textures, patch, support, sizing)
    else:
        plane = Plane()
    if plane is None or Needs.SCALE not in found.needs:
        return plane
    lengths, is_even = patch.uv_lengths(plane.transform if plane.moves_uvs else UvTransform())
    if is_even or repeats(textures, patch) > MANY_REPEATS:
        return plane._replace(lengths=lengths)
    return None


def repeats(textures: list[Texture], patch: Patch) -> float:
    """Returns how many times the patch shows the texture that it shows most."""
    return patch.uv_area() * max((abs(_determinant(t.transform)) for t in textures), default=0.0)


def _tile(
    textures: list[Texture], patch: Patch, support: MaterialSupport, sizing: Sizing
) -> Plane | None:
    """Returns a plane in the images' own space, which tiles or clamps as they do."""
    first = min(textures, key=lambda texture: abs(_determinant(texture.transform)))
    transform, wrap = first.transform, first.wrap
    if abs(_determinant(transform)) < 1e-12:
        return None
    if any((texture.transform, texture.wrap) != (transform, wrap) for texture in textures):
        periods = (each for each in (transform, UvTransform()) if _all_repeat_with(each, textures))
        if (period := next(periods, None)) is None:
            return None
        transform = period
    width, height = _resolution(textures, transform, sizing)
    largest = max(sizing.largest, *(max(sizing.image_size(t.image)) for t in textures))
    if max(width, height) > largest:
        return (
            None if sizing.chosen else _scaled_down(textures, transform, support, largest, sizing)
        )
    plane = Plane((width, height), transform, wrap, all(texture.closest for texture in textures))
    if not support.holds(Texture(0, wrap=wrap)):
        low, high = patch.uv_bounds(transform)
        if low.min() > -_SLACK and high.max() < 1 + _SLACK:
            plane = plane._replace(wrap="EXTEND" if wrap == "CLIP" else wrap)
        elif support.wraps:
            plane = _with_border(plane)
        else:
            return None
    return _fitted(plane, support)


def _scaled_down(
    textures: list[Texture],
    transform: UvTransform,
    support: MaterialSupport,
    largest: int,
    sizing: Sizing,
) -> Plane:
    """Returns the tile of a fine detail image on a coarse one, at the largest size allowed."""
    width, height = (min(side, largest) for side in _resolution(textures, transform, sizing))
    return _fitted(Plane((width, height), transform), support)


def _fitted(plane: Plane, support: MaterialSupport) -> Plane:
    width, height = (min(side, MAX_TILE_SIDE) for side in plane.size)
    is_held = support.holds(Texture(0, transform=plane.transform))
    return plane._replace(size=(width, height), moves_uvs=not is_held)


def _with_border(plane: Plane) -> Plane:
    """Returns the plane with clear texels around it, which a clamp then repeats outwards."""
    size = np.array(plane.size)[:, None]
    matrix = (np.reshape(plane.transform, (2, 3)) * size + (0, 0, _BORDER)) / (size + 2 * _BORDER)
    width, height = (side + 2 * _BORDER for side in plane.size)
    return Plane((width, height), UvTransform(*matrix.ravel().tolist()), "EXTEND", plane.closest)


def _bounding_plane(
    found: Dependencies,
    textures: list[Texture],
    patch: Patch,
    support: MaterialSupport,
    sizing: Sizing,
) -> Plane | None:
    """Returns a plane over the whole squares of UV space that the patch lies in."""
    low, high = patch.uv_bounds(UvTransform())
    low = np.floor(low + _SLACK)
    extent = np.maximum(np.ceil(high - _SLACK) - low, 1)
    if patch.uv_area() < 0.05 * (extent.prod() - 1):  # most of it would be wasted
        return None
    others = [Texture(each.settings["image"]) for each in found.images if not texture_of(each)]
    density = np.array(_resolution([*textures, *others], UvTransform(), sizing), np.float64)
    closest = bool(textures) and all(t.closest for t in textures) and not found.is_procedural
    is_smooth = found.is_procedural or not found.images
    if is_smooth:
        metres = math.sqrt(patch.square_metres / max(patch.uv_area(), 1e-12))
        density = np.maximum(density, metres * TEXELS_PER_METRE)
    wanted = density * extent
    is_exact = closest and wanted.max() <= sizing.largest
    smallest = MIN_AUTO_SIDE if is_smooth else 1
    width, height = (round(side) if is_exact else sizing.side(side, smallest) for side in wanted)
    (u, v), (across, up) = (-low / extent + 0.0).tolist(), (1 / extent).tolist()
    transform = UvTransform(across, 0.0, u, 0.0, up, v)
    return Plane((width, height), transform, "EXTEND" if support.wraps else "REPEAT", is_exact)


def _determinant(transform: UvTransform) -> float:
    return transform.uu * transform.vv - transform.uv * transform.vu


def _relative(texture: Texture, base: UvTransform) -> F64:
    """Returns the 2 x 2 matrix that leads from the base's coordinates to the texture's."""
    own, other = (np.reshape(each, (2, 3))[:, :2] for each in (texture.transform, base))
    return own @ np.linalg.inv(other)


def _all_repeat_with(base: UvTransform, textures: list[Texture]) -> bool:
    matrices = np.array([_relative(texture, base) for texture in textures])
    is_whole = np.abs(matrices - matrices.round()).max() < 1e-4
    return bool(is_whole) and all(texture.wrap == "REPEAT" for texture in textures)


def _resolution(textures: list[Texture], base: UvTransform, sizing: Sizing) -> tuple[int, int]:
    """Returns the texels across one unit of the base's coordinates that lose nothing."""
    is_mixed = len({texture.closest for texture in textures}) > 1
    most = np.ones(2)
    for texture in textures:
        size = np.array(sizing.image_size(texture.image))[:, None]
        if texture.closest and is_mixed:  # it will be filtered, so its squares need room
            size = np.maximum(size, np.minimum(8 * size, 512))
        relative = np.eye(2) if texture.transform == base else _relative(texture, base)
        most = np.maximum(most, np.linalg.norm(relative * size, axis=0))
    return round(most[0]), round(most[1])
