"""Meshport gets game assets out of Blender. This module loads without Blender."""

from ._native import VERSION
from .core.report import Error, Report
from .features.gamecube.api import export_vmd
from .features.mcobj.api import Header, export_obj, import_obj, read_header
from .features.pivot.api import bake_pivots, preview_wind, rig_foliage
from .features.player.api import (
    animate_player,
    attach_model,
    create_player,
    detach_model,
    equip_player,
    import_model,
    play_clip,
    pose_player,
    render_avatar,
    save_pose,
    set_up_portrait,
    swap_skin,
)
from .features.player.format.clips import PLAYER_CLIPS
from .features.player.format.poses import POSE_PRESETS
from .features.player.format.skin import DEFAULT_SKIN_LIMITS, Skin, load_skin
from .features.player.options import PLAYER_BONES
from .features.scene.api import export_scene
from .features.texture.api import convert_texture

__version__ = VERSION

__all__ = [
    "DEFAULT_SKIN_LIMITS",
    "PLAYER_BONES",
    "PLAYER_CLIPS",
    "POSE_PRESETS",
    "Error",
    "Header",
    "Report",
    "Skin",
    "animate_player",
    "attach_model",
    "bake_pivots",
    "convert_texture",
    "create_player",
    "detach_model",
    "equip_player",
    "export_obj",
    "export_scene",
    "export_vmd",
    "import_model",
    "import_obj",
    "load_skin",
    "play_clip",
    "pose_player",
    "preview_wind",
    "read_header",
    "register",
    "render_avatar",
    "rig_foliage",
    "save_pose",
    "set_up_portrait",
    "swap_skin",
    "unregister",
]


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
