"""The public function of GameCube models, and what other features use of BTI textures."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.report import Report, drain
from ...feature import AnyPath, Exporter, NeedsBlender
from .format.bti import PALETTE_FORMATS as PALETTE_FORMATS
from .format.bti import TEXTURE_FORMATS as TEXTURE_FORMATS
from .format.bti import decode_bti as decode_bti
from .format.bti_conversion import BtiChoices as BtiChoices
from .format.bti_conversion import convert_to_bti as convert_to_bti
from .format.tpl import bti_from_tpl as bti_from_tpl
from .format.tpl import tpl_from_bti as tpl_from_bti
from .options import VmdOptions

if TYPE_CHECKING:
    from bpy.types import Object

    from . import blender
else:
    blender = NeedsBlender(".blender", __package__)


def export_vmd(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as one VMD model with its textures and clips."""
    return drain(VMD.steps(path, objects, options))


def describe_clips(report: Report) -> str:
    """Says how far compression changed the clips. Returns nothing if there are none."""
    error = report.stats.get("worst_errors", {}).get("animation")
    if error is None:
        return ""
    return f"clips: {len(report.stats['clips']):,}, worst animation error: {error:.3g}"


VMD = Exporter(
    command="vmd",
    function="export_vmd",
    label="GameCube VMD (.vmd)",
    description="Export a GameCube and Wii model, with display lists, TEV materials and textures",
    suffix=".vmd",
    options=VmdOptions,
    write=lambda export, options: blender.write(export, options),
    remark=describe_clips,
)
