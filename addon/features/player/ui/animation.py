"""The operators for animators, and their panel."""

from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context

from ....core.report import Report
from ....ui.running import EditOperator
from .. import api
from ..blender.player import find_player
from ..blender.rigging import IK, ik_limbs
from ..format.clips import PLAYER_CLIPS
from ..options import PictureOptions
from .operators import PlayerEdit, chosen_player, file_properties
from .panel import PlayerPanel


def _selected_players(context: Context) -> list[Any]:
    """Returns the players of the selected objects, or else that of the active one."""
    found = filter(None, map(find_player, context.view_layer.objects.selected))
    return list(dict.fromkeys(found)) or [chosen_player(context)]


class _OnPlayers(EditOperator):
    @classmethod
    def poll(cls: Any, context: Context) -> Any:
        return PlayerEdit.poll.__func__(cls, context)  # type: ignore[attr-defined]


class MESHPORT_OT_animate_player(_OnPlayers, bpy.types.Operator):
    bl_idname = "meshport.animate_player"
    bl_label = "Animate Player"
    bl_description = "Play one of the game's movements on the selected players, as a looping action"
    __annotations__ = {
        "clip": EnumProperty(
            name="Clip",
            description="The movement to play",
            items=[(name, name.title(), f"Play the {name} clip") for name in PLAYER_CLIPS],
        ),
        "short_loop": BoolProperty(
            name="Short Loop",
            description="One cycle, stretched to whole frames, without the arms' slow sway",
        ),
    }

    def change(self: Any, context: Context, _: Report) -> None:
        for player in _selected_players(context):
            api.animate_player(player, self.clip, short_loop=self.short_loop)


class MESHPORT_OT_save_pose(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.save_pose"
    bl_label = "Save Pose"
    bl_description = "Write the player's pose on this frame to a JSON file"
    bl_options: ClassVar[Any] = {"REGISTER"}  # type: ignore[misc]
    __annotations__ = file_properties([".json"]) | {
        "check_existing": BoolProperty(
            name="Check Existing",
            description="Warn before replacing a file",
            default=True,
            options={"HIDDEN"},
        )
    }

    def check(self: Any, _: Context) -> bool:
        """Adds the suffix in the file browser, so that its warning is about the right file."""
        lacks_suffix = bool(bpy.path.basename(self.filepath)) and not self.filepath.endswith(
            ".json"
        )
        if lacks_suffix:
            self.filepath += ".json"
        return lacks_suffix

    def change(self: Any, context: Context, report: Report) -> None:
        path = api.save_pose(chosen_player(context), self.path(), report=report)
        self.report({"INFO"}, f"Saved {path.name}")


class MESHPORT_OT_set_up_portrait(_OnPlayers, bpy.types.Operator):
    bl_idname = "meshport.set_up_portrait"
    bl_label = "Set Up Portrait"
    bl_description = (
        "Add a camera and lights around the selected players. Your own stay as they are"
    )
    __annotations__ = {
        "azimuth": FloatProperty(
            name="Azimuth",
            description="Where the camera is, in degrees: 0 in front, 90 at the player's left",
            default=PictureOptions.azimuth,
            min=-360,
            max=360,
        ),
        "elevation": FloatProperty(
            name="Elevation",
            description="How far the camera looks down, in degrees",
            default=PictureOptions.elevation,
            min=-90,
            max=90,
        ),
    }

    def change(self: Any, context: Context, _: Report) -> None:
        players = _selected_players(context)
        api.set_up_portrait(players, azimuth=self.azimuth, elevation=self.elevation)


class MESHPORT_PT_player_animation(PlayerPanel, bpy.types.Panel):
    bl_label = "Animate"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for name in PLAYER_CLIPS:
            grid.operator("meshport.animate_player", text=name.title()).clip = name
        if player := chosen_player(context):
            sliders = layout.column(align=True)
            for limb, tip, _ in ik_limbs(player):
                label = limb.name.replace("_", " ").title()
                sliders.prop(tip.constraints[IK], "influence", text=f"{label} IK")
        layout.operator("meshport.set_up_portrait", text="Camera and Lights", icon="CAMERA_DATA")


CLASSES = (
    MESHPORT_OT_animate_player,
    MESHPORT_OT_save_pose,
    MESHPORT_OT_set_up_portrait,
    MESHPORT_PT_player_animation,
)
