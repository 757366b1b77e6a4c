"""The public functions of Pivot Painter."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.options import make_options
from ...core.report import Error, Report, counted, drain, quoted, reporting
from ...feature import AnyPath, Exporter, NeedsBlender
from .format.channels import PRESETS as PRESETS
from .format.channels import pairings_help
from .options import FoliageOptions, PivotOptions
from .wind_options import WindOptions

if TYPE_CHECKING:
    from bpy.types import NodesModifier, Object

    from . import blender
else:
    blender = NeedsBlender(".blender", __package__)


def bake_pivots(
    folder: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Bakes the objects, or the whole scene, to Pivot Painter textures and one merged mesh."""
    return drain(PIVOT.steps(folder, objects, options))


def rig_foliage(
    obj: "Object | Iterable[Object]", *, report: Report | None = None, **options: object
) -> "list[Object]":
    """Cuts a mesh, or several that make one plant, into parented parts. Returns them by level.

    Warnings go into `report` if one is given, and are otherwise Python warnings.
    """
    chosen = make_options(FoliageOptions, options)
    with reporting(report) as into:
        return blender.rig_foliage(obj, chosen, into)


def preview_wind(obj: "Object | None" = None, **parameters: object) -> "NodesModifier":
    """Bends a bake's merged mesh as the Godot shader does, and returns the modifier.

    Without `obj` it takes the active merged mesh, or the only one.
    """
    options = make_options(WindOptions, parameters)
    values = {name: getattr(options, name) for name in parameters}
    merged = blender.chosen_bake() if obj is None else obj
    modifier: NodesModifier = blender.add_preview(merged, values)
    return modifier


def _describe_merged(report: Report) -> str:
    merged = report.stats.get("merged_object")
    if (plants := report.stats.get("plants", 1)) > 1:
        return f"{counted(report.stats['parts'], 'part')} in {counted(plants, 'plant')}"
    return f"{counted(report.stats['parts'], 'part')} in {quoted(merged)}" if merged else ""


def _refuse_in_place(options: PivotOptions) -> None:
    if options.in_place:
        raise Error(
            "BAD_OPTION",
            "--in-place would add the UV map to a scene that this command never saves; "
            "leave it out for a merged model, or bake from Blender's sidebar or a script",
        )


PIVOT = Exporter(
    command="pivot",
    function="bake_pivots",
    label="Pivot Painter",
    description="Bake Pivot Painter textures and their model",
    suffix="",
    options=PivotOptions,
    write=lambda export, options: blender.write(export, options),
    remark=_describe_merged,
    check_command=_refuse_in_place,
    epilog=pairings_help(),
    is_noisy=True,
)
