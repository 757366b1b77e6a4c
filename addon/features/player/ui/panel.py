"""The Player panel in the sidebar."""

from typing import Any

import bpy
from bpy.types import Context

from ....ui.sidebar import SidebarPanel
from ..format.poses import POSE_PRESETS
from .operators import NO_PLAYER, chosen_player, other_selected


class MESHPORT_PT_player(SidebarPanel, bpy.types.Panel):
    bl_label = "Player"

    def draw(self, context: Context) -> None:
        """Draws every button. Without a player, the operators' polls grey them out."""
        layout: Any = self.layout
        layout.operator("meshport.create_player", text="New from Skin...", icon="ADD")
        if player := chosen_player(context):
            layout.label(text=player.name, icon="ARMATURE_DATA", translate=False)
        else:
            layout.label(text=NO_PLAYER, icon="INFO")
        layout.operator("meshport.swap_skin", text="Swap Skin...", icon="IMAGE_DATA")

        poses = layout.column(align=True)
        poses.label(text="Pose")
        grid = poses.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for name in POSE_PRESETS:
            grid.operator("meshport.pose_player", text=name.title()).pose = name
        poses.operator("meshport.pose_player", text="From File...", icon="FILE")

        header, hands = layout.panel("MESHPORT_hands", default_closed=True)
        header.label(text="Hold Items")
        if not hands:
            return
        item = other_selected(context)
        for bone, label in (("right_hand", "Right Hand"), ("left_hand", "Left Hand")):
            hand = hands.column(align=True)
            hand.label(text=label)
            button = hand.operator("meshport.attach_model", text="Hold File...", icon="FILE")
            button.bone, button.replace = bone, True
            row = hand.row(align=True)
            row.enabled = item is not None
            text = f"Hold {item.name}" if item else "Hold Other Selected"
            button = row.operator("meshport.attach_model", text=text, icon="OBJECT_DATA")
            button.bone, button.item, button.replace = bone, item.name if item else "", True
        if player and not item:
            hands.label(text="To hold an object, also select it", icon="INFO")


CLASSES = (MESHPORT_PT_player,)
