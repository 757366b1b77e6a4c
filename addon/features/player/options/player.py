"""The options of a player, of what it holds, and of its portrait."""

from dataclasses import dataclass
from pathlib import Path

from ....core.arrays import Vec3
from ....core.options import option, validate
from ....core.report import Error
from ..format.poses import (
    MAX_POSE_ROTATION,
    MAX_POSE_TRANSLATION,
    bounded_vector,
    is_number,
)

ITEM_SUFFIXES = (".bbmodel", ".json", ".png")
PLAYER_BONES = (
    "head",
    "body",
    "right_arm",
    "left_arm",
    "right_leg",
    "left_leg",
    "right_hand",
    "left_hand",
)

MAX_ATTACH_SCALE = 16

_PLAYER = "Player"
_HOLDING = "Holding"


@dataclass(frozen=True, kw_only=True)
class LookOptions:
    """What a player looks like, in Blender or in an avatar."""

    arms: str = option(
        "auto",
        "Arms",
        "Four pixels wide or three. Auto guesses from the skin",
        group=_PLAYER,
        choices={
            "auto": ("Auto", "Guess from the skin"),
            "classic": ("Classic", "Four pixels wide"),
            "slim": ("Slim", "Three pixels wide"),
        },
    )
    show_outer_layer: bool = option(
        True, "Outer Layer", "Show the hat, jacket, sleeves and pants", group=_PLAYER
    )
    thick_outer_layer: bool = option(
        False, "Thick Outer Layer", "Give each texel of the outer layer walls", group=_PLAYER
    )
    bends: bool = option(False, "Elbows and Knees", "Add bones that bend the limbs", group=_PLAYER)
    cape: Path | None = option(None, "Cape", "A cape's PNG file", group=_PLAYER)
    elytra: bool = option(
        False, "Elytra", "Wear the wings on the cape's texture, not the cape", group=_PLAYER
    )

    def __post_init__(self) -> None:
        validate(self)
        if self.elytra and self.cape is None:
            raise Error("BAD_OPTION", "elytra takes its texture from a cape file; give cape too")


@dataclass(frozen=True, kw_only=True)
class PlayerOptions(LookOptions):
    rig: str = option(
        "game",
        "Rig",
        "The game's six bones, or those and controls for animating by hand",
        group=_PLAYER,
        choices={
            "game": ("Game", "Six bones that move apart from each other"),
            "animator": ("Animator", "Also a root, hips, a spine, and IK for the limbs"),
        },
    )


@dataclass(frozen=True, kw_only=True)
class AttachOptions:
    bone: str = option("right_hand", "Bone", "The bone that holds the item", group=_HOLDING)
    offset: Vec3 = option(
        (0.0, 0.0, 0.0), "Offset", "In skin pixels: X to its right, Y up, Z back", group=_HOLDING
    )
    rotation: Vec3 = option(
        (0.0, 0.0, 0.0), "Rotation", "In degrees, about X, then Y, then Z", group=_HOLDING
    )
    scale: float = option(1.0, "Scale", "The item's size, above 0 and up to 16", group=_HOLDING)
    grip: str = option(
        "auto",
        "Grip",
        "Hold it as the game does, or by its origin. Auto: as the game for sprites and Java models",
        group=_HOLDING,
        choices={
            "auto": (
                "Auto",
                "As in the game for sprites and Java models, and otherwise by the origin",
            ),
            "game": ("As in the Game", "Place and turn the item as Minecraft does"),
            "origin": ("By Its Origin", "Put the item's origin in the hand"),
        },
    )

    def __post_init__(self) -> None:
        bounded_vector(self.offset, "offset", MAX_POSE_TRANSLATION)
        bounded_vector(self.rotation, "rotation", MAX_POSE_ROTATION)
        if not (is_number(self.scale) and 0 < self.scale <= MAX_ATTACH_SCALE):
            raise Error("OUT_OF_RANGE", f"scale must be above 0 and at most {MAX_ATTACH_SCALE}")
        validate(self)


@dataclass(frozen=True, kw_only=True)
class PictureOptions:
    size: tuple[int, int] = option(
        (480, 640), "Size", "Width and height in pixels", group="Picture", min=4, max=8192
    )
    azimuth: float = option(
        -30.0,
        "Azimuth",
        "Where the camera is, in degrees: 0 in front, 90 at the player's left, 180 behind",
        group="Picture",
        min=-360,
        max=360,
    )
    elevation: float = option(
        12.0, "Elevation", "How far it looks down, in degrees", group="Picture", min=-90, max=90
    )
    samples: int = option(
        8, "Samples", "More give smoother shadows, and take longer", group="Picture", min=1
    )

    def __post_init__(self) -> None:
        validate(self)
