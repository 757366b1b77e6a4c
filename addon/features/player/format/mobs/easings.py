"""GeckoLib's easings. Each maps the fraction of the time between two keys to that of the way."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .....core.arrays import F64

# The middle and the steepness of each bounce after the first fall.
_BOUNCES = (6 / 11, 121 / 4), (9 / 11, 121), (10.5 / 11, 484)


def _bounce(u: F64, height: float) -> F64:
    result = 121 / 16 * u**2
    for count, (middle, steepness) in enumerate(_BOUNCES, 1):
        result = np.minimum(result, 1 + height**count * (steepness * (u - middle) ** 2 - 1))
    return result


_INWARD: dict[str, Callable[[F64, float], F64]] = {
    "sine": lambda u, _: 1 - np.cos(u * np.pi / 2),
    "quad": lambda u, _: u**2,
    "cubic": lambda u, _: u**3,
    "quart": lambda u, _: u**4,
    "quint": lambda u, _: u**5,
    "expo": lambda u, _: np.exp2(10 * (u - 1)),
    "circ": lambda u, _: 1 - np.sqrt(np.maximum(1 - u**2, 0)),
    "back": lambda u, k: u**2 * ((1.70158 * k + 1) * u - 1.70158 * k),
    "elastic": lambda u, k: 1 - np.cos(u * np.pi / 2) ** 3 * np.cos(u * np.pi * k),
    "bounce": _bounce,
}
_DEFAULT_ARGUMENTS = {"step": 2.0, "bounce": 0.5}
_NAME = re.compile(rf"ease(inout|in|out)({'|'.join(_INWARD)})|step")


class Easing(NamedTuple):
    shape: str
    direction: str
    argument: float

    def apply(self, u: F64) -> F64:
        if self.shape == "step":
            steps = max(int(self.argument), 2)
            reached: F64 = np.floor(u * steps + 1e-9).clip(0, steps - 1)
            return reached / steps
        inward = _INWARD[self.shape]
        if self.direction == "in":
            return inward(u, self.argument)
        if self.direction == "out":
            return 1 - inward(1 - u, self.argument)
        half = inward(2 * np.minimum(u, 1 - u), self.argument) / 2
        return np.where(u < 0.5, half, 1 - half)


def find_easing(name: str, argument: float | None) -> Easing | None:
    """Returns the easing of a name in lower case, or None if there is none."""
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    shape = match[2] or "step"
    default = _DEFAULT_ARGUMENTS.get(shape, 1.0)
    return Easing(shape, match[1] or "in", default if argument is None else argument)
