"""The options of players, armour, mobs and avatars."""

from .armour import DYES, SLOTS, ArmourOptions, dye_color, is_file
from .avatar import AvatarOptions
from .commands import PlayerCommandOptions, SubjectOptions
from .mob import NO_CLIP, MobOptions
from .player import (
    ITEM_SUFFIXES,
    PLAYER_BONES,
    AttachOptions,
    LookOptions,
    PictureOptions,
    PlayerOptions,
)

__all__ = [
    "DYES",
    "ITEM_SUFFIXES",
    "NO_CLIP",
    "PLAYER_BONES",
    "SLOTS",
    "ArmourOptions",
    "AttachOptions",
    "AvatarOptions",
    "LookOptions",
    "MobOptions",
    "PictureOptions",
    "PlayerCommandOptions",
    "PlayerOptions",
    "SubjectOptions",
    "dye_color",
    "is_file",
]
