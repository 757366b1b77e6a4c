"""The half of players that needs Blender."""

from bpy.types import Object

from ....blender.context.inputs import start_empty
from ....blender.context.model_files import model_file
from ....blender.context.paths import absolute, is_packed, open_files, output_file
from .animating import animate, fit_timeline
from .armour import equip, worn_pieces
from .holding import (
    attach,
    held_items,
    mark_removable,
    take_off,
    take_off_others,
)
from .loading import build_model, load_outfit
from .mobs import require_figure, stop_clip, switch_clip
from .player import change_skin, make_player, require_player
from .portrait import render_portrait, stage_portrait
from .posing import apply_pose, current_pose, find_bone
from .rigging import complete_rig, refit_rig

__all__ = [
    "Object",
    "absolute",
    "animate",
    "apply_pose",
    "attach",
    "build_model",
    "change_skin",
    "complete_rig",
    "current_pose",
    "equip",
    "find_bone",
    "fit_timeline",
    "held_items",
    "is_packed",
    "load_outfit",
    "make_player",
    "mark_removable",
    "model_file",
    "open_files",
    "output_file",
    "refit_rig",
    "render_portrait",
    "require_figure",
    "require_player",
    "stage_portrait",
    "start_empty",
    "stop_clip",
    "switch_clip",
    "take_off",
    "take_off_others",
    "worn_pieces",
]
