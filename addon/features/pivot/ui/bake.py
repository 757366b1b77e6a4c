"""The Pivot Painter bake: its operator, and its panel, whose settings are saved with the scene."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Context, Event

from ....ui import properties
from ....ui.sidebar import SidebarPanel
from ....ui.writing import WritingOperator, declare
from ..api import PIVOT
from ..options import ORDERS, PivotOptions
from . import order, textures


def _directory(description: str, *flags: str) -> dict[str, Any]:
    return {"directory": properties.path_property(description, *flags, is_folder=True)}


class MESHPORT_PG_pivot(bpy.types.PropertyGroup):
    """The panel's settings. A .blend stores a menu's choice by index, so add new choices last."""

    __annotations__ = (
        _directory("Where to write the files. If empty, Bake asks")
        | properties.declare(PivotOptions)
        | textures.declare_menus()
    )


class MESHPORT_OT_bake_pivots(WritingOperator, bpy.types.Operator):
    exporter = PIVOT
    bl_idname = PIVOT.operator
    bl_label = "Bake Pivots"
    bl_description = "Write Pivot Painter textures, and give the parts the UV map that reads them"
    bl_options = {"PRESET", "UNDO"}  # noqa: RUF012
    __annotations__ = _directory("Where to write the files", "SKIP_SAVE") | declare(PIVOT)

    def invoke(self: Any, context: Context, _: Event) -> Any:
        has_folder = bool(self.directory)
        self.recall(context)
        if has_folder:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, _: Context) -> None:
        properties.draw(self.layout, PivotOptions, self.properties)


class MESHPORT_PT_pivot(SidebarPanel, bpy.types.Panel):
    bl_label = "Pivot Painter"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.scene.meshport_pivot
        textures.draw_textures(layout, settings)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "target")
        layout.prop_search(settings, "collection", bpy.data, "collections")
        layout.prop(settings, "directory")
        layout.prop(settings, "separate")
        row = layout.row()
        row.scale_y = 1.5
        bake = row.operator(
            "meshport.bake_pivots", text="Bake" if settings.directory else "Bake..."
        )
        bake.directory = settings.directory
        properties.copy(PivotOptions, settings, bake)
        shown = "textures", "target", "separate"
        properties.draw(layout, PivotOptions, settings, hidden=shown, rows=0)


class MESHPORT_PT_pivot_order(SidebarPanel, bpy.types.Panel):
    bl_label = "Selection Order"
    bl_parent_id = "MESHPORT_PT_pivot"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.scene.meshport_pivot
        if settings.order != "stored":
            layout.label(text="The bake ignores stored numbers", icon="INFO")
        row = layout.row(align=True)
        row.operator("meshport.click_pivot_order", icon="EYEDROPPER")
        row.operator("meshport.click_pivot_order", text="Continue").resume = True

        rules = layout.column(align=True)
        rules.label(text="Generate By")
        for key, (label, _) in ORDERS.items():
            button = rules.operator("meshport.store_pivot_order", text=label)
            button.by = key
            button.selected_only, button.collection = settings.selected_only, settings.collection
        if active := context.view_layer.objects.active:
            layout.prop(active, "meshport_order", text=active.name, translate=False)


CLASSES = (
    MESHPORT_PG_pivot,
    MESHPORT_OT_bake_pivots,
    *textures.CLASSES,
    *order.CLASSES,
    MESHPORT_PT_pivot,
    MESHPORT_PT_pivot_order,
)


def add_properties(stack: ExitStack) -> None:
    """Adds the scene's and the objects' properties. Call it after CLASSES are registered."""
    settings = bpy.props.PointerProperty(
        type=MESHPORT_PG_pivot, name="Pivot Painter", description="The settings of the bake"
    )
    properties.attach(stack, bpy.types.Scene, "meshport_pivot", settings)
    properties.attach(stack, bpy.types.Object, "meshport_order", order.number_property())
