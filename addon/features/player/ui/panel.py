"""The Minecraft Player panel in the sidebar."""

from typing import Any

import bpy
from bpy.types import Context

from ....ui.sidebar import SidebarPanel
from ..format.poses import POSE_PRESETS
from .operators import chosen_player, other_selected


class MESHPORT_PT_player(SidebarPanel, bpy.types.Panel):
    bl_label = "Minecraft Player"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("meshport.create_player", text="New from Skin...", icon="ADD")
        player = chosen_player(context)
        if player is None:
            layout.label(text="Or select a player to edit it", icon="INFO")
            return
        layout.label(text=player.name, icon="ARMATURE_DATA", translate=False)
        layout.operator("meshport.swap_skin", text="Swap Skin...", icon="IMAGE_DATA")

        poses = layout.column(align=True)
        poses.label(text="Pose")
        grid = poses.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for name in POSE_PRESETS:
            grid.operator("meshport.pose_player", text=name.title()).pose = name
        files = layout.row(align=True)
        files.operator("meshport.pose_player", text="Load Pose...", icon="FILE")
        files.operator("meshport.save_pose", text="Save Pose...", icon="FILE_TICK")


class PlayerPanel(SidebarPanel):
    """A part of the player's panel that shows only while a player is selected."""

    bl_parent_id = "MESHPORT_PT_player"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return chosen_player(context) is not None


class MESHPORT_PT_hands(PlayerPanel, bpy.types.Panel):
    bl_label = "Hold Items"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        item = other_selected(context)
        for bone, label in (("right_hand", "Right Hand"), ("left_hand", "Left Hand")):
            hand = layout.column(align=True)
            hand.label(text=label)
            button = hand.operator("meshport.attach_model", text="Hold File...", icon="FILE")
            button.bone, button.replace = bone, True
            row = hand.row(align=True)
            row.enabled = item is not None
            text = f"Hold {item.name}" if item else "Hold Other Selected"
            button = row.operator("meshport.attach_model", text=text, icon="OBJECT_DATA")
            button.bone, button.item, button.replace = bone, item.name if item else "", True
        if not item:
            layout.label(text="To hold an object, also select it", icon="INFO")


CLASSES = MESHPORT_PT_player, MESHPORT_PT_hands
