"""Everything that talks to Blender, except its user interface."""

from ..core.report import Error

try:
    import bpy  # noqa: F401  (mathutils and bmesh exist only after this)
except ImportError as error:
    raise Error(
        "NO_BLENDER",
        f"This needs Blender, whose module did not load ({error}); install Meshport with its "
        "[bpy] extra on Python 3.11 or 3.13, or run `blender -c meshport`",
    ) from error
