"""The wind preview's operators, and its panel under Pivot Painter."""

from typing import Any

import bpy
from bpy.types import Context

from ....core.options import specs
from ....core.report import Error, Report
from ....ui.running import EditOperator
from ....ui.sidebar import SidebarPanel
from ..api import preview_wind
from ..blender import wind
from ..wind_options import WindOptions


def _why_no_preview() -> str | None:
    """Returns the reason why no preview can be added, or None."""
    try:
        wind.check_bake(wind.chosen_bake())
    except Error as error:
        return str(error)
    return None


def _preview() -> Any:
    try:
        obj = wind.chosen_bake()
    except Error:
        return None
    return None if obj.library or obj.override_library else wind.preview_of(obj)


class MESHPORT_OT_preview_wind(EditOperator, bpy.types.Operator):
    bl_idname = "meshport.preview_wind"
    bl_label = "Preview Wind"
    bl_description = "Add a modifier that bends the merged mesh as the Godot shader does"

    @classmethod
    def poll(cls, _: Context) -> bool:
        if reason := _why_no_preview():
            cls.poll_message_set(reason)
        return not reason

    def change(self, _context: Context, _: Report) -> None:
        preview_wind()
        self.report({"INFO"}, "Play the animation to see the wind; hide the parts if they cover it")


class MESHPORT_OT_remove_wind_preview(bpy.types.Operator):
    bl_idname = "meshport.remove_wind_preview"
    bl_label = "Remove Wind Preview"
    bl_description = "Remove the wind's modifier and its packed textures from the merged mesh"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, _: Context) -> bool:
        if not (modifier := _preview()):
            cls.poll_message_set("Select a merged mesh that has a wind preview")
        return bool(modifier)

    def execute(self, _: Context) -> Any:
        wind.remove_preview(_preview().id_data)
        return {"FINISHED"}


class MESHPORT_PT_wind(SidebarPanel, bpy.types.Panel):
    bl_label = "Wind Preview"
    bl_parent_id = "MESHPORT_PT_pivot"

    def draw(self, _: Context) -> None:
        layout: Any = self.layout
        if reason := _why_no_preview():
            for line, text in enumerate(reason.split("; ")):
                layout.label(text=text, icon="BLANK1" if line else "INFO", translate=False)
        if not (modifier := _preview()):
            layout.operator("meshport.preview_wind", icon="FORCE_WIND")
            return
        layout.operator("meshport.remove_wind_preview", text="Remove Preview", icon="X")
        layout.use_property_split = True
        for spec in specs(WindOptions):
            owner, key = wind.input_of(modifier, spec.name)
            layout.prop(owner, f'["{key}"]' if owner == modifier else key, text=spec.label)


CLASSES = MESHPORT_OT_preview_wind, MESHPORT_OT_remove_wind_preview, MESHPORT_PT_wind
