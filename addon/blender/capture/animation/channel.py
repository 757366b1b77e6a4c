"""What the sampler reads on each frame, and how those readings become tracks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....core.arrays import F64
from ....snapshot import Track
from ...actions import Take
from .influences import Influences
from .sampling_scene import SamplingScene

_STILL = 1e-5  # float32 noise in a value that did not change


class Cue(NamedTuple):
    """An action that may change a channel, the owner that plays it, and the name of its clip."""

    owner: Any
    name: str
    take: Take


class Channel(ABC):
    name: str  # of its object or material, for messages
    shown: Sequence[Any]  # the objects that Blender must evaluate for it
    owners: Sequence[Any]  # all whose animation reaches it
    is_timed = False  # it needs the timeline, whatever its owners do
    is_simulated = False  # only the user's own scene can play it
    is_look = False  # it is of a material or of visibility
    reads_halves = False  # it is also read halfway between frames

    def cues(self, influences: Influences) -> Iterator[Cue]:
        for owner in self.owners:
            for name, take in influences.takes(owner).items():
                yield Cue(owner, name, take)

    def for_action(self, take: Take | None, sampling: SamplingScene) -> "Channel":
        """Returns the channel to read while one action plays. `take` is its first owner's part."""
        return self

    def silenced(self) -> Sequence[Any]:
        """Returns the owners whose other actions must stop while one plays alone."""
        return self.owners

    @abstractmethod
    def read(self, depsgraph: Any) -> Any: ...

    @abstractmethod
    def tracks(self, readings: list[Any], take: Take | None) -> Iterator[Track]:
        """Yields a track for each property that differs from the scene, or that `take` keys."""


def differs(values: F64, present: ArrayLike) -> bool:
    """Tells whether a track leaves the present value by more than noise. NaN does."""
    return not np.allclose(values, present, rtol=_STILL / 10, atol=_STILL)
