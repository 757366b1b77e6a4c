"""The public functions, and the jobs behind them that dialogs and commands share.

Blender and the writers are imported inside the jobs, so that this package loads without Blender,
and enabling the extension is quick.
"""

from ..features.gamecube.api import VMD, export_vmd
from ..features.mcobj.api import OBJ, export_obj, read_header
from ..features.mcobj.obj_import import import_obj
from ..features.pivot.api import preview_wind
from ..features.pivot.blender.bake import bake_pivots
from ..features.pivot.blender.rigging import rig_foliage
from ..features.player.api import attach_model, create_player, import_model, pose_player, swap_skin
from ..features.scene.api import SCENE, export_scene
from ..features.texture.api import convert_texture
from .exporter import Exporter

EXPORTERS: tuple[Exporter, ...] = (OBJ, SCENE, VMD)

__all__ = [
    "EXPORTERS",
    "Exporter",
    "attach_model",
    "bake_pivots",
    "convert_texture",
    "create_player",
    "export_obj",
    "export_scene",
    "export_vmd",
    "import_model",
    "import_obj",
    "pose_player",
    "preview_wind",
    "read_header",
    "rig_foliage",
    "swap_skin",
]
