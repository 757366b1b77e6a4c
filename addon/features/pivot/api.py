"""The wind preview of a Pivot Painter bake."""

from typing import TYPE_CHECKING

from ...core.options import make_options
from .format.wind import WindOptions

if TYPE_CHECKING:
    from bpy.types import NodesModifier, Object


def preview_wind(obj: "Object | None" = None, **parameters: object) -> "NodesModifier":
    """Bends a bake's merged mesh as the Godot shader does, and gives the modifier.

    Without `obj` it takes the active merged mesh, or the only one.
    """
    options = make_options(WindOptions, parameters)

    from .blender import wind

    values = {name: getattr(options, name) for name in parameters}
    modifier: NodesModifier = wind.add_preview(wind.chosen_bake() if obj is None else obj, values)
    return modifier
