"""What the commands are told in options, and Python by calling a function."""

import os
from dataclasses import dataclass
from pathlib import Path

from ....core.options import option, overwrite_option, validate
from ....core.report import Error
from ..format.clips import PLAYER_CLIPS, checked_clip
from ..format.poses import POSE_PRESETS
from .player import ITEM_SUFFIXES


@dataclass(frozen=True, kw_only=True)
class SubjectOptions:
    """How the player stands and what it holds, for both commands."""

    pose: str | None = option(None, "Pose", f"A JSON file, or one of {', '.join(POSE_PRESETS)}")
    hold: Path | None = option(
        None, "Hold", f"For the right hand: an id, or {', '.join(ITEM_SUFFIXES)}"
    )
    hold_left: Path | None = option(None, "Hold Left", "For the left hand")
    packs: tuple[Path, ...] = option(
        (), "Packs", "The game's .jar, or a pack's zip or folder. Each lies above those before it"
    )

    def __post_init__(self) -> None:
        if isinstance(self.packs, os.PathLike):
            object.__setattr__(self, "packs", (self.packs,))
        validate(self)


@dataclass(frozen=True, kw_only=True)
class PlayerCommandOptions(SubjectOptions):
    animate: str | None = option(None, "Animate", f"A looping clip: {', '.join(PLAYER_CLIPS)}")
    short_loop: bool = option(False, "Short Loop", "Make the clip one cycle, as games want it")
    overwrite: bool = overwrite_option("")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.animate is not None:
            checked_clip(self.animate)
            if self.pose:
                raise Error(
                    "BAD_OPTION", "A clip replaces the pose; give animate or pose, not both"
                )
        elif self.short_loop:
            raise Error("BAD_OPTION", "short_loop shortens a clip; give animate too")
