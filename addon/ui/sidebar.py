"""The Meshport tab in the viewport's sidebar."""

from typing import Any


class SidebarPanel:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Meshport"
