"""The frames of animated textures.

A mesh's UVs lie in the frame that plays first, so that an exporter which knows nothing of
flipbooks shows that frame. The material moves them on from there.
"""

import math
import re

import numpy as np

from .....core.arrays import F32, U8
from .....images.mcmeta import MAX_FRAMES, MAX_TICKS
from .....snapshot import Flipbook, UvTransform
from ..document import JsonValue

_MAX_FADE_STEPS = 16  # from one frame to the next
_MAX_FADE_HEIGHT, _MAX_FADE_TEXELS = 8192, 1 << 20  # of the picture that holds all steps
_LISTED_FRAME = re.compile(r"([0-9]{1,7})(?::([0-9]{1,7}))?")


def from_first_frame(flipbook: Flipbook) -> UvTransform:
    """Returns the transform that spreads the UVs of the first frame over 0 to 1."""
    row, column = divmod(flipbook.frames[0][0], flipbook.columns)
    return UvTransform(
        uu=flipbook.columns, u0=-column, vv=flipbook.rows, v0=row + 1 - flipbook.rows
    )


def into_first_frame(uvs: F32, flipbook: Flipbook) -> F32:
    spread = from_first_frame(flipbook)
    return ((uvs - (spread.u0, spread.v0)) / (spread.uu, spread.vv)).astype(uvs.dtype)


def played_frames(rgba: U8, flipbook: Flipbook | None) -> U8:
    """Returns each frame that is ever shown, as (frames, height, width, 4)."""
    if flipbook is None:
        return rgba[None]
    columns, rows, frames = flipbook
    grid = rgba.reshape(rows, len(rgba) // rows, columns, -1, 4)
    cells = sorted({cell for cell, _ in frames})
    return grid[[cell // columns for cell in cells], :, [cell % columns for cell in cells]]


def with_fades(rgba: U8, flipbook: Flipbook) -> tuple[U8, Flipbook] | None:
    """Returns a column of frames in which each one's colours fade into those of the next.

    Returns None if there is no time or no room for a step between two frames.
    """
    columns, rows, frames = flipbook
    grid = rgba.reshape(rows, len(rgba) // rows, columns, -1, 4)
    _, height, _, width, _ = grid.shape
    room = min(_MAX_FADE_HEIGHT // height, _MAX_FADE_TEXELS // (width * height)) // len(frames)
    most = min(room, _MAX_FADE_STEPS, max(ticks for _, ticks in frames))
    if most < 2 or len(frames) < 2:
        return None
    pictures, times = [], []
    for (cell, ticks), (next_cell, _) in zip(frames, (*frames[1:], frames[0]), strict=True):
        start, end = (grid[each // columns, :, each % columns] for each in (cell, next_cell))
        change = (end.astype(float) - start) * (1, 1, 1, 0)  # the outline of a sprite stays
        steps = min(most, ticks)
        bounds = np.arange(steps + 1) * ticks // steps
        pictures += [np.rint(start + change * tick / ticks) for tick in bounds[:-1]]
        times += np.diff(bounds).tolist()
    faded = Flipbook(1, len(times), tuple(enumerate(times)))
    return np.concatenate(pictures).astype(np.uint8), faded


def project_flipbook(texture: JsonValue, rgba: U8, uv_size: tuple[float, float]) -> Flipbook | None:
    """Reads how a project's texture plays. One taller than its UVs is a column of frames."""
    count = math.ceil(uv_size[0] / uv_size[1] * rgba.shape[0] / rgba.shape[1] - 0.05)
    if count < 2:
        return None
    if count > MAX_FRAMES:
        raise texture.error(f"may have at most {MAX_FRAMES} frames", "TOO_LARGE")
    ticks = max(1, round(texture.get("frame_time").number(1)))
    order, cells = texture.get("frame_order_type").text(), list(range(count))
    if order == "backwards":
        cells.reverse()
    elif order == "back_and_forth":
        cells += cells[-2:0:-1]
    listed = _listed_frames(texture.get("frame_order"), count, ticks) if order == "custom" else []
    frames = listed or [(cell, ticks) for cell in cells]
    if sum(time for _, time in frames) > MAX_TICKS:
        raise texture.error(f"may play for at most {MAX_TICKS} ticks", "TOO_LARGE")
    return Flipbook(1, count, tuple(frames))


def _listed_frames(order: JsonValue, count: int, ticks: int) -> list[tuple[int, int]]:
    """Reads words such as "2" and "0:10", a frame and its ticks. Skips those that name no frame."""
    words = order.text().split(maxsplit=MAX_FRAMES)
    if len(words) > MAX_FRAMES:
        raise order.error(f"may list at most {MAX_FRAMES} frames", "TOO_LARGE")
    found = filter(None, map(_LISTED_FRAME.match, words))
    return [(int(m[1]), max(1, int(m[2] or ticks))) for m in found if int(m[1]) < count]
