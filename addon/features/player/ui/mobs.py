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

_NO_MOB = "Select an imported mob first"


def _chosen_mob(context: Context) -> Any:
    return find_mob(context.view_layer.objects.active)


class _OnMob:
    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set(f"{_NO_MOB}, in Object or Pose Mode")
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


class MESHPORT_PT_mob(SidebarPanel, bpy.types.Panel):
    bl_label = "Mob"
    bl_parent_id = "MESHPORT_PT_player"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("meshport.import_model", text="Import Mob...", icon="IMPORT")
        mob = _chosen_mob(context)
        if mob is None:
            layout.label(text=_NO_MOB, icon="INFO")
            return
        playing = mob.animation_data and mob.animation_data.action
        clips = layout.column(align=True)
        clips.operator("meshport.play_clip", text="Rest", depress=not playing).clip = ""
        for name, action in mob_actions(mob).items():
            look = {"text": name, "translate": False, "depress": action == playing}
            clips.operator("meshport.play_clip", **look).clip = name
        bone = mob.data.bones.active
        text = f"Hold File on {bone.name if bone else 'Active Bone'}..."
        layout.operator("meshport.mob_hold", text=text, icon="FILE")


CLASSES = (MESHPORT_OT_play_clip, MESHPORT_OT_mob_hold, MESHPORT_PT_mob)
