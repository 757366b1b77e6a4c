"""The half of players that needs Blender."""

from bpy.types import Object

from ....blender.context.inputs import start_empty
from ....blender.context.model_files import model_file
from ....blender.context.paths import absolute, is_packed, open_files, output_file
from .animating import animate, fit_timeline
from .armour import equip, worn_pieces
from .holding import (
    attach,
    grip_slot,
    held_items,
    make_item,
    mark_removable,
    take_off,
    take_off_others,
)
from .mobs import import_mob, require_figure, stop_clip, switch_clip
from .packs import item_source, pack_paths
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
    "change_skin",
    "complete_rig",
    "current_pose",
    "equip",
    "find_bone",
    "fit_timeline",
    "grip_slot",
    "held_items",
    "import_mob",
    "is_packed",
    "item_source",
    "make_item",
    "make_player",
    "mark_removable",
    "model_file",
    "open_files",
    "output_file",
    "pack_paths",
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
