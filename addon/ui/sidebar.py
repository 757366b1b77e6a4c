"""The Meshport tab in the viewport's sidebar."""

from typing import Any


class SidebarPanel:
    """Starts closed, so that each user opens only the panels for their own work."""

    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Meshport"
    bl_options: Any = {"DEFAULT_CLOSED"}  # noqa: RUF012
