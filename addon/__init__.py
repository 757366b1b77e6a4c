"""Meshport gets game assets out of Blender. This module loads without Blender."""

from ._native import VERSION
from .core.report import Error, Report
from .features import (
    attach_model,
    bake_pivots,
    convert_texture,
    create_player,
    export_obj,
    export_scene,
    export_vmd,
    import_model,
    import_obj,
    pose_player,
    preview_wind,
    read_header,
    rig_foliage,
    swap_skin,
)
from .features.mcobj.format.header import Header
from .features.player.format.poses import POSE_PRESETS
from .features.player.format.skin import DEFAULT_SKIN_LIMITS, Skin, load_skin
from .features.player.options import PLAYER_BONES

__version__ = VERSION

__all__ = [
    "DEFAULT_SKIN_LIMITS",
    "PLAYER_BONES",
    "POSE_PRESETS",
    "Error",
    "Header",
    "Report",
    "Skin",
    "attach_model",
    "bake_pivots",
    "convert_texture",
    "create_player",
    "export_obj",
    "export_scene",
    "export_vmd",
    "import_model",
    "import_obj",
    "load_skin",
    "pose_player",
    "preview_wind",
    "read_header",
    "register",
    "rig_foliage",
    "swap_skin",
    "unregister",
]


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
