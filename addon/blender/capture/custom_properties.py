"""An object's custom properties, as values that JSON can hold."""

import math
from typing import Any

import bpy

from ...core.home_folders import without_home_folders
from ...core.report import Report, quoted


def read_properties(obj: Any, report: Report) -> dict[str, object] | None:
    """Reads the artist's own properties. Add-ons' settings and names from `_` are skipped."""
    found: dict[str, object] = {}
    for key in sorted(obj.keys()):
        # Blender's own properties, such as "color" and "type", do not stand in the way.
        is_registered = getattr(obj.bl_rna.properties.get(key), "is_runtime", False)
        if not key.lower().startswith(("_", "meshport_")) and not is_registered:
            try:
                found[key] = _plain(obj[key])
            except (ValueError, RecursionError):
                report.warn(
                    "PROPERTY_LEFT_OUT",
                    f"{quoted(obj.name)}: the custom property {quoted(key)} was left out, "
                    "because it holds bytes, NaN or infinity",
                )
    if isinstance(path := found.get("world_path"), str):  # on the empty of an imported world
        found["world_path"] = without_home_folders(path)
    return found or None


def _plain(value: Any) -> object:
    if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "items"):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]
