"""The half of players that needs Blender."""

from bpy.types import Object

from ....blender.context.inputs import start_empty
from ....blender.context.model_files import model_file
from ....blender.context.paths import absolute, is_packed, open_files
from .holding import attach, make_item
from .player import change_skin, make_player, require_player
from .portrait import render_portrait
from .posing import apply_pose, find_bone

__all__ = [
    "Object",
    "absolute",
    "apply_pose",
    "attach",
    "change_skin",
    "find_bone",
    "is_packed",
    "make_item",
    "make_player",
    "model_file",
    "open_files",
    "render_portrait",
    "require_player",
    "start_empty",
]
