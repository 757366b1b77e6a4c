"""What a texture's alpha needs to draw leaves well: whether it is a mask, and its mip gains."""

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import U8

MASK_CUTOFF = 0.5
GAIN_LEVELS = 9  # as many as common.shader has
_SMALLEST_SIDE = 8  # of the last mip level that it reads
_CLEAR, _SOLID = 25, 215
_SMALLEST_SMOOTH_MASK = 32  # a smaller image is magnified, and its edges are wide gradients
_EDGE_SHARE = 128  # an outline may be soft over this fraction of the side, or over two texels
_MOST_VEILED = 0.1
_MOST_GAIN = 32.0
_MEASURED_SIDE = 512


def is_mask(alpha: U8, *, closest: bool) -> bool:
    """Tells whether alpha only draws outlines, and is otherwise clear or solid."""
    is_clear = alpha <= _CLEAR
    is_veiled = ~is_clear & (alpha < _SOLID)
    if not closest:
        if max(alpha.shape) < _SMALLEST_SMOOTH_MASK:
            return bool(alpha.min() == 255)
        reach = max(2, max(alpha.shape) // _EDGE_SHARE)
        is_veiled &= ~(_widened(is_clear, reach) & _widened(alpha >= 128, reach))
    shown = np.count_nonzero(~is_clear)
    return bool(shown and np.count_nonzero(is_veiled) <= (0 if closest else _MOST_VEILED * shown))


def _widened(flags: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    flags = flags.copy()
    for lines in flags, flags.T:
        done = 0
        while step := min(done + 1, reach - done):
            lines[step:] |= lines[:-step]
            lines[:-step] |= lines[step:]
            done += step
    return flags


def mip_gains(alpha: U8, cutoff: float) -> list[float]:
    """Returns the factor with which each mip level from 1 on covers as much as the image does."""
    gains = [1.0] * GAIN_LEVELS
    hidden = np.count_nonzero(alpha < cutoff * 255) / alpha.size
    level = alpha.astype(np.float32)
    for index in range(GAIN_LEVELS):
        if max(level.shape) < 2 * _SMALLEST_SIDE or not 0 < hidden < 1:
            break
        level = _halved(_halved(level).T).T
        threshold = float(np.quantile(_filtered(level), hidden)) / 255
        # A little more, so that a level of one even value is drawn.
        gains[index] = min(cutoff / max(threshold - 0.004, 1e-6), _MOST_GAIN)
    return gains


def _halved(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return (rows[:-1:2] + rows[1::2]) / 2 if len(rows) > 1 else rows


def _filtered(level: NDArray[np.float32]) -> NDArray[np.float32]:
    """Returns samples from between the texels, where a GPU takes most of its own."""
    for _ in range(2):
        before, after = np.roll(level, 1, 0), np.roll(level, -1, 0)
        step = 1 + 2 * (len(level) // _MEASURED_SIDE)
        pairs = ((0.75 * level + 0.25 * other)[::step] for other in (before, after))
        level = np.concatenate(list(pairs), dtype=np.float32).T
    return level
