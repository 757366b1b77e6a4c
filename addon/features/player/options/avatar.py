"""The options of an avatar's picture."""

from dataclasses import dataclass

from ....core.options import option, validate
from ....core.report import Error
from .player import PictureOptions

MAX_AVATAR_SIDE = 4096

_GROUP = "Picture"
_USUAL_ANGLES = PictureOptions.azimuth, PictureOptions.elevation
_ISOMETRIC_ANGLES = -45.0, 35.264389682754654  # along a cube's diagonal


@dataclass(frozen=True, kw_only=True)
class AvatarOptions:
    view: str = option(
        "body",
        "View",
        "How much of the player to show",
        group=_GROUP,
        choices={
            "face": ("Face", "The front of the head, flat, in the skin's own texels"),
            "head": ("Head", "The head alone"),
            "bust": ("Bust", "From the chest up"),
            "body": ("Body", "The whole player"),
        },
    )
    size: tuple[int, int] | None = option(
        None,
        "Size",
        "Width and height in pixels. By default 128 256 for the body, and otherwise 128 128",
        group=_GROUP,
        min=4,
        max=MAX_AVATAR_SIDE,
    )
    azimuth: float | None = option(
        None,
        "Azimuth",
        "Where the camera is, in degrees: 0 in front, 90 at the player's left, 180 behind. "
        "By default -30, or -45 if isometric",
        group=_GROUP,
        min=-360,
        max=360,
    )
    elevation: float | None = option(
        None,
        "Elevation",
        "How far it looks down, in degrees. By default 12, or 35.26 if isometric",
        group=_GROUP,
        min=-90,
        max=90,
    )
    isometric: bool = option(False, "Isometric", "Draw without perspective", group=_GROUP)
    shading: bool = option(
        True, "Shading", "Darken the sides that face away from the light", group=_GROUP
    )

    def __post_init__(self) -> None:
        validate(self)
        if self.view == "face" and (self.azimuth or self.elevation or self.isometric):
            raise Error("BAD_OPTION", "A face is flat and has no angle; use the view head for one")

    @property
    def pixels(self) -> tuple[int, int]:
        """The picture's width and height."""
        return self.size or (128, 256 if self.view == "body" else 128)

    @property
    def angles(self) -> tuple[float, float]:
        """The camera's azimuth and elevation."""
        if self.view == "face":
            return 0.0, 0.0
        azimuth, elevation = _ISOMETRIC_ANGLES if self.isometric else _USUAL_ANGLES
        return (
            azimuth if self.azimuth is None else self.azimuth,
            elevation if self.elevation is None else self.elevation,
        )
