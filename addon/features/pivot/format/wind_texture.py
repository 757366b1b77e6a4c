"""The wind's own texture: each part's size, and how readily it moves.

It is twice as tall as a bake's other textures. A part's texel in the upper half holds its span in
metres, its shares of bend and of flutter, and its kind. In the lower half, a stem has the height of
its plant and its share of the plant's lean. A stem is a part with no moving part above it.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from .... import _native
from ....core.arrays import F64, U8
from ....core.report import Error
from ....snapshot import Mesh
from ..options import STIFFNESS_KEY
from ..wind_options import KINDS, LEVELS
from .parts import Parts

SAMPLER = "wind_parts"

Indices = NDArray[np.intp]

_STEM, _TWIG, _LEAF = (KINDS.index(kind) for kind in ("trunk", "twig", "leaf"))
_SPANS = 0.001, 60000.0  # metres, which a half float holds
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_SHEET = 0.6  # a part is a leaf if its flatness is over this
_OPEN, _THIN = 0.35, 0.1
_BULKY_BEND = 0.15  # of a solid crown, which rides on what carries it
_TUFT_BEND = 0.4  # the least of a stem among others, beside their common lean
_LEAF_SHARE = 0.12  # of the plant's height; longer leaves flutter less
_FLATTEST = 0.25  # a plant counts as at least this share of its span tall
_FACES_AT_ONCE = 1 << 18


def wind_texture_name(stem: str) -> str:
    return f"{stem}_wind_parts.exr"


def wind_texture(parts: Parts, unit: float) -> U8:
    """Returns the EXR file. `unit` is a scene unit in metres."""
    give = 1 - _stiffness(parts)
    parents, kinds, stems = _hierarchy(parts.parents, give)
    meshes = {mesh: place for place, mesh in enumerate(dict.fromkeys(parts.meshes))}
    used = np.array([meshes[mesh] for mesh in parts.meshes])
    bounds = np.array([(m.positions.min(axis=0), m.positions.max(axis=0)) for m in meshes])[used]
    area, flatness, openness, volume = _shapes(list(meshes))[used].T

    turns, pivots = parts.matrices[:, :3, :3] * unit, parts.matrices[:, :3, 3] * unit
    corners = bounds[:, _CORNERS, range(3)] @ turns.transpose(0, 2, 1)
    length = np.linalg.norm(corners, axis=2).max(axis=1).clip(*_SPANS)
    span, low, high = _subtrees(corners + pivots[:, None], pivots, parents)
    rise = high[:, 2] - pivots[:, 2]
    tall = np.maximum.reduce([rise, pivots[:, 2] - low[:, 2], _FLATTEST * span])

    is_stem = kinds == _STEM
    plants, moving = np.arange(len(give)), np.flatnonzero(is_stem & (give > 0))
    plants[moving] = len(give) + _clumps(low[moving], high[moving])
    heights = np.zeros(2 * len(give))
    np.maximum.at(heights, plants, tall)
    height = heights[plants[stems]].clip(*_SPANS)

    # An upright stem only leans with its plant. One that lies or hangs bends as a branch does.
    in_tuft = np.bincount(plants)[plants] > 1
    bend = np.where(is_stem, (1 - rise / span).clip(_TUFT_BEND * in_tuft, 1), 1)
    # The limbs of a chain share one bend, and no tip travels far for the plant's height.
    bend *= length / span * np.minimum(1, height / span)
    sides = np.sort(bounds[:, 1] - bounds[:, 0], axis=1).astype(float)
    is_bulky = (sides[:, 0] > 0.3 * sides[:, 2]) & (area > 0.8 * sides[:, 2] ** 2)
    is_sheet = flatness > _SHEET
    # A curved frond is not flat, but it is open, or closed and far thinner than it is wide.
    is_thin = (openness > _OPEN) | (4 * volume * sides[:, 2] < _THIN * area**2)
    is_tip = np.bincount(parents, minlength=len(give)) == is_stem
    is_sheet |= is_thin & is_tip & ~is_bulky
    bend[is_bulky & ~is_sheet] *= _BULKY_BEND
    flutter = is_sheet * np.minimum(1, _LEAF_SHARE * height / span)
    kinds[is_sheet & ~is_stem] = _LEAF

    width, rows = parts.size
    texels = np.zeros((2, width * rows, 4), np.float16)
    texels[0, : len(give)] = np.column_stack([span, bend * give, flutter * give, kinds])
    texels[1, : len(give), :2] = np.column_stack([height, give])
    texels[1, :, 3] = 1
    return _native.exr_file(texels.view(np.uint16).reshape(2 * rows, width, 4))


def _stiffness(parts: Parts) -> F64:
    stored = [parts.properties(index).get(STIFFNESS_KEY, 0) for index in range(len(parts.names))]
    values = np.array([each if isinstance(each, int | float) else np.nan for each in stored], float)
    if (wrong := ~((values >= 0) & (values <= 1))).any():
        raise Error(
            "OUT_OF_RANGE",
            f"The {STIFFNESS_KEY} of {parts.named(wrong)} is not a number from 0 to 1; set it in "
            "the Wind Preview panel, or delete the property",
        )
    return values


def _hierarchy(parents: list[int], give: F64) -> tuple[Indices, Indices, Indices]:
    """Returns each part's parent, its kind by depth, and its stem, which is its own parent."""
    above, kinds, stems = list(parents), [_STEM] * len(parents), list(range(len(parents)))
    for part, parent in enumerate(parents):
        if parent == part or (kinds[parent] == _STEM and not give[parent]):
            above[part] = part
        else:
            kinds[part], stems[part] = min(kinds[parent] + 1, _TWIG), stems[parent]
    return np.array(above), np.array(kinds), np.array(stems)


def _subtrees(corners: F64, pivots: F64, parents: Indices) -> tuple[F64, F64, F64]:
    """Returns how far each part and all that it carries reach from its pivot, and their box."""
    own_low, own_high = corners.min(axis=1), corners.max(axis=1)
    span, low, high = np.zeros(len(parents)), own_low.copy(), own_high.copy()
    part = ancestor = np.arange(len(parents))
    for _ in range(LEVELS):
        away = np.linalg.norm(corners[part] - pivots[ancestor, None], axis=2)
        np.maximum.at(span, ancestor, away.max(axis=1, initial=0))
        np.minimum.at(low, ancestor, own_low[part])
        np.maximum.at(high, ancestor, own_high[part])
        climbs = parents[ancestor] != ancestor
        part, ancestor = part[climbs], parents[ancestor[climbs]]
    return span.clip(*_SPANS), low, high


def _clumps(low: F64, high: F64) -> Indices:
    """Numbers boxes alike, unless a clear strip of ground along X or Y lies between them."""
    clumps = np.zeros(len(low), np.intp)
    if len(low) < 2:
        return clumps
    margin = 0.1 * (high - low).max(axis=1)
    for axis in (0, 1, 0, 1):
        starts, ends = low[:, axis] - margin, high[:, axis] + margin
        apart = clumps * (ends.max() - starts.min() + 1)  # lays the clumps end to end
        order = np.argsort(starts + apart)
        gaps = (starts + apart)[order[1:]] > np.maximum.accumulate((ends + apart)[order[:-1]])
        clumps[order] = np.r_[0, np.cumsum(gaps)]
    return clumps


def _shapes(meshes: list[Mesh]) -> F64:
    """Returns each mesh's area, flatness, openness and volume.

    A sheet's flatness is 1, a tube's 1/2 and a ball's 1/3. Openness is the mean normal's length.
    """
    batches = np.cumsum([mesh.face_count for mesh in meshes]) // _FACES_AT_ONCE
    cuts = [0, *np.flatnonzero(np.diff(batches)) + 1, len(meshes)]
    return np.concatenate([_shapes_of_batch(meshes[a:b]) for a, b in itertools.pairwise(cuts)])


def _shapes_of_batch(meshes: list[Mesh]) -> F64:
    counts = np.array([(m.face_count, len(m.corner_vertices), len(m.positions)) for m in meshes])
    owners = np.repeat(np.arange(len(meshes)), counts[:, 0])
    _, first_corners, first_vertices = (np.cumsum(counts, axis=0) - counts).T
    starts = np.concatenate([mesh.face_starts[:-1] for mesh in meshes]) + first_corners[owners]
    vertices = np.concatenate([mesh.corner_vertices for mesh in meshes])
    positions = np.concatenate([mesh.positions for mesh in meshes], dtype=float)
    # The cross product of these diagonals is twice the area of a triangle or a quad.
    sizes, offsets = np.diff(starts, append=len(vertices)), first_vertices[owners]
    a, b, c, d = (positions[vertices[starts + sizes * k // 4] + offsets] for k in range(4))
    normals = np.cross(c - a, d - b).T / 2
    areas = np.linalg.norm(normals, axis=0)

    def total(values: F64) -> F64:
        return np.asarray(np.bincount(owners, values, len(meshes)), float)

    area, centers = np.maximum(total(areas), 1e-30), (a + b + c + d).T / 4
    middles = np.array([total(center * areas) for center in centers]) / area
    volume = abs(total(((centers - middles[:, owners]) * normals).sum(axis=0))) / 3
    openness = np.linalg.norm([total(normal) for normal in normals], axis=0) / area
    normals /= np.sqrt(np.maximum(areas, 1e-30))
    flatness = sum(total(u * v) ** 2 for u in normals for v in normals) / area**2
    return np.column_stack([area, flatness, openness, volume])
