"""The public functions, and the jobs behind them that dialogs and commands share.

Blender and the writers are imported inside the jobs, so that this package loads without Blender,
and enabling the extension is quick.
"""

from ..feature import Exporter
from .gamecube.api import VMD, export_vmd
from .mcobj.api import OBJ, export_obj, read_header
from .mcobj.obj_import import import_obj
from .pivot.api import preview_wind
from .pivot.blender.bake import bake_pivots
from .pivot.blender.rigging import rig_foliage
from .player.api import attach_model, create_player, import_model, pose_player, swap_skin
from .scene.api import SCENE, export_scene
from .texture.api import convert_texture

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
