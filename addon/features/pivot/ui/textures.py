"""The list of textures in the Pivot Painter panel."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import UILayout

from ..format.channels import PRESETS, Pairing
from .texture_rows import (
    PAIRINGS,
    ROWS,
    name_field,
    pairing_at,
    replace_row,
    row_menus,
    texture_lines,
)


def declare_menus() -> dict[str, Any]:
    menus = (pair for row in range(ROWS) for pair in row_menus(row).items())
    return {name: EnumProperty(**arguments) for name, arguments in menus} | {
        f"{side}_property_{row}": StringProperty(**name_field(row, side))
        for row in range(ROWS)
        for side in Pairing._fields
    }


def draw_textures(layout: UILayout, settings: Any) -> None:
    lines = texture_lines(settings)
    presets = layout.row(align=True)
    for name, textures in PRESETS.items():
        is_on = tuple(lines) == textures
        presets.operator(
            "meshport.use_pivot_preset", text=name.title(), depress=is_on
        ).preset = name
    column = layout.box().column()
    for number, line in enumerate(lines[:ROWS]):
        row = column.row(align=True)
        if pairing := pairing_at(settings, number):
            row.prop(settings, f"rgb_{number}", text="")
            if not pairing.rgb.is_quaternion:
                row.prop(settings, f"alpha_{number}", text="")
        else:
            row.label(text=line, icon="ERROR", translate=False)
        row.operator("meshport.remove_pivot_texture", text="", icon="X").index = number
        for side, channel in zip(Pairing._fields, pairing or (), strict=False):
            if channel and channel.name is not None:
                column.prop(settings, f"{side}_property_{number}", icon="PROPERTIES")
    column.operator("meshport.add_pivot_texture", icon="ADD")


class MESHPORT_OT_use_pivot_preset(bpy.types.Operator):
    bl_idname = "meshport.use_pivot_preset"
    bl_label = "Use Preset"
    bl_description = "Replace the list with the textures that this effect needs"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012
    __annotations__ = {
        "preset": EnumProperty(
            name="Preset",
            description="The effect to bake for",
            items=[(name, name.title(), ", ".join(textures)) for name, textures in PRESETS.items()],
        )
    }

    def execute(self: Any, context: Any) -> Any:
        context.scene.meshport_pivot.textures = "\n".join(PRESETS[self.preset])
        return {"FINISHED"}


class MESHPORT_OT_add_pivot_texture(bpy.types.Operator):
    bl_idname = "meshport.add_pivot_texture"
    bl_label = "Add Texture"
    bl_description = "Bake one more texture"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("The list is full")
        return len(texture_lines(context.scene.meshport_pivot)) < ROWS

    def execute(self, context: Any) -> Any:
        settings = context.scene.meshport_pivot
        count = len(texture_lines(settings))
        used = {pairing_at(settings, row) for row in range(count)}
        replace_row(settings, count, next(pairing for pairing in PAIRINGS if pairing not in used))
        return {"FINISHED"}


class MESHPORT_OT_remove_pivot_texture(bpy.types.Operator):
    bl_idname = "meshport.remove_pivot_texture"
    bl_label = "Remove Texture"
    bl_description = "Take this texture off the list"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012
    __annotations__ = {"index": IntProperty(name="Row", description="Which texture, from 0", min=0)}

    def execute(self: Any, context: Any) -> Any:
        replace_row(context.scene.meshport_pivot, self.index)
        return {"FINISHED"}


CLASSES = (
    MESHPORT_OT_use_pivot_preset,
    MESHPORT_OT_add_pivot_texture,
    MESHPORT_OT_remove_pivot_texture,
)
