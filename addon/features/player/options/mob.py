"""The options of importing a mob."""

from dataclasses import dataclass
from pathlib import Path

from ....core.options import option, validate

NO_CLIP = "none"
_GROUP = "Mob"


@dataclass(frozen=True, kw_only=True)
class MobOptions:
    clip: str | None = option(
        None,
        "Clip",
        "The clip that plays, or none. Auto: its idle, or else its first",
        group=_GROUP,
    )
    texture: Path | None = option(
        None, "Texture", "The PNG of a .geo.json. Auto: the one of its name", group=_GROUP
    )
    animations: tuple[Path, ...] = option(
        (), "Animations", "The .animation.json files, in place of the one of its name"
    )
    geometry: str | None = option(
        None, "Geometry", "Which of a .geo.json's models to build. Auto: the first", group=_GROUP
    )

    def __post_init__(self) -> None:
        validate(self)
