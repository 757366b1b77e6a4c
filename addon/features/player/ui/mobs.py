"""The operators for mobs, and their panel."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context

from ....core.report import Error, Report
from ....ui.running import EditOperator
from ....ui.sidebar import SidebarPanel
from .. import api
from ..blender.mobs import find_mob, mob_actions
from ..options import ITEM_SUFFIXES
from .operators import FileEdit, file_properties


def _chosen_mob(context: Context) -> Any:
    return find_mob(context.view_layer.objects.active)


def _playing(mob: Any) -> Any:
    return mob.animation_data and mob.animation_data.action


class _OnMob:
    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Select an imported mob first, in Object or Pose Mode")
        return _chosen_mob(context) is not None and context.mode in ("OBJECT", "POSE")


class MESHPORT_OT_play_clip(_OnMob, EditOperator, bpy.types.Operator):
    bl_idname = "meshport.play_clip"
    bl_label = "Play Clip"
    bl_description = "Make one of the mob's clips its active action, or put it at rest"
    __annotations__ = {
        "clip": StringProperty(name="Clip", description="The clip's name; if empty, the rest pose")
    }

    def change(self: Any, context: Context, _: Report) -> None:
        api.play_clip(_chosen_mob(context), self.clip or None)


class MESHPORT_OT_mob_hold(_OnMob, FileEdit, bpy.types.Operator):
    bl_idname = "meshport.mob_hold"
    bl_label = "Hold Item"
    bl_description = "Hang a model file from the mob's active bone"
    __annotations__ = file_properties(ITEM_SUFFIXES)

    def change(self: Any, context: Context, report: Report) -> None:
        mob = _chosen_mob(context)
        if mob.data.bones.active is None:
            raise Error("BAD_OPTION", "The mob has no active bone; click one in Pose Mode")
        api.attach_model(mob, self.path(), bone=mob.data.bones.active.name, report=report)


class MESHPORT_MT_clips(bpy.types.Menu):
    bl_label = "Clip"
    bl_description = "Choose the clip that the mob plays"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        mob = _chosen_mob(context)
        layout.operator("meshport.play_clip", text="Rest").clip = ""
        layout.separator()
        for name in sorted(mob_actions(mob)) if mob else ():
            layout.operator("meshport.play_clip", text=name, translate=False).clip = name


class MESHPORT_PT_mob(SidebarPanel, bpy.types.Panel):
    bl_label = "Minecraft Mob"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("meshport.import_model", text="Import Mob...", icon="IMPORT")
        mob = _chosen_mob(context)
        if mob is None:
            layout.label(text="Or select a mob to play its clips", icon="INFO")
            return
        clips = (name for name, action in mob_actions(mob).items() if action == _playing(mob))
        text = next(clips, "Other Action" if _playing(mob) else "Rest")
        layout.menu("MESHPORT_MT_clips", text=text, icon="ACTION", translate=False)
        hold = layout.column(align=True)
        hold.label(text="Hold an Item on a Bone")
        hold.prop_search(mob.data.bones, "active", mob.data, "bones", text="")
        row = hold.row(align=True)
        row.enabled = mob.data.bones.active is not None
        row.operator("meshport.mob_hold", text="Hold File...", icon="FILE")


CLASSES = MESHPORT_OT_play_clip, MESHPORT_OT_mob_hold, MESHPORT_MT_clips, MESHPORT_PT_mob
