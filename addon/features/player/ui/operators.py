"""The operators for players and items, and the handlers of dropped files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ....blender.context.modes import object_mode
from ....blender.context.paths import absolute
from ....core.options import specs
from ....core.report import Error, Report, quoted
from ....ui import properties
from ....ui.running import EditOperator
from .. import api
from ..blender.player import find_player
from ..format.poses import POSE_PRESETS
from ..format.skin_files import project_skin
from ..options import ITEM_SUFFIXES, AttachOptions, MobOptions, PlayerOptions

_SKIN_SUFFIXES = (".png", ".bbmodel")


def chosen_player(context: Context) -> Any:
    """Returns the player of the active object, or else of a selected one."""
    objects = context.view_layer.objects
    candidates = (obj for obj in (objects.active, *objects.selected) if obj)
    return next(filter(None, map(find_player, candidates)), None)


def other_selected(context: Context) -> Object | None:
    """Returns the one selected object that belongs to no player. Its children do not count."""
    others = [obj for obj in context.view_layer.objects.selected if not find_player(obj)]
    roots = [obj for obj in others if obj.parent not in others]
    return roots[0] if len(roots) == 1 else None


def file_properties(suffixes: Iterable[str]) -> dict[str, Any]:
    """Declares `filepath` and its filter. The path is not remembered between calls."""
    return {
        "filepath": properties.path_property("The file to read", "SKIP_SAVE", "HIDDEN"),
        "filter_glob": properties.filter_property(suffixes),
    }


class FileEdit(EditOperator):
    """A change that asks for a file, unless it has a path or the property `instead_of_file`."""

    instead_of_file: ClassVar[str] = "filepath"

    def invoke(self: Any, context: Context, _: Event) -> Any:
        is_set = self.properties.is_property_set
        if is_set("filepath") or is_set(self.instead_of_file) or getattr(self, "item_id", ""):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def show_result(self: Any, report: Report) -> None:
        if bounces := report.stats.get("transparent_bounces_raised_to"):
            self.report({"INFO"}, f"Raised Cycles' transparent bounces to {bounces}")

    def path(self: Any) -> Path:
        if not self.filepath:
            raise Error("BAD_OPTION", "filepath is empty; choose a file")
        return absolute(self.filepath)

    def source(self: Any) -> Path | str:
        """Returns the chosen file, or else the id."""
        return self.item_id if self.item_id and not self.filepath else self.path()  # type: ignore[no-any-return]


class PlayerEdit(FileEdit):
    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        if chosen_player(context) is None:
            cls.poll_message_set("Select a player first")
            return False
        if context.mode not in ("OBJECT", "POSE"):
            cls.poll_message_set("Switch to Object or Pose Mode first")
            return False
        return True


def _id_property() -> dict[str, Any]:
    description = "An item or a block of your resource packs, which counts when no file is given"
    options: Any = {"HIDDEN", "SKIP_SAVE"}
    return {"item_id": StringProperty(name="Id", description=description, options=options)}


def _mob_properties() -> dict[str, Any]:
    """Declares a mob's options. They are not remembered, as they suit only one file."""
    return {
        spec.name: StringProperty(
            name=spec.label,
            description=spec.help,
            subtype="FILE_PATH" if spec.type is Path else "NONE",
            options={"SKIP_SAVE"},
        )
        for spec in specs(MobOptions)
    }


def _place_and_select(context: Context, obj: Object) -> None:
    """Leaves a new object as the Add menu would: at the cursor, active and selected alone."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    obj.location = context.scene.cursor.location
    context.view_layer.update()
    for other in context.view_layer.objects.selected[:]:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


class MESHPORT_OT_create_player(FileEdit, bpy.types.Operator):
    bl_idname = "meshport.create_player"
    bl_label = "New Player"
    bl_description = "Build a rigged Minecraft player from a skin, at the 3D cursor"
    __annotations__ = file_properties(_SKIN_SUFFIXES) | properties.declare(PlayerOptions)

    def draw(self, _: Context) -> None:
        properties.draw(self.layout, PlayerOptions, self.properties)

    def change(self, context: Context, report: Report) -> None:
        values: dict[str, Any] = properties.read(PlayerOptions, self.properties)
        with object_mode():
            player = api.create_player(self.path(), report=report, **values)
        _place_and_select(context, player)


class MESHPORT_OT_import_model(FileEdit, bpy.types.Operator):
    bl_idname = "meshport.import_model"
    bl_label = "Import Model"
    bl_description = "Import a Blockbench, Bedrock or Java model, or a sprite, at the 3D cursor"
    __annotations__ = file_properties(ITEM_SUFFIXES) | _id_property() | _mob_properties()

    def draw(self: Any, _: Context) -> None:
        self.layout.use_property_split = True
        for spec in () if self.item_id else specs(MobOptions):
            self.layout.prop(self, spec.name)

    def change(self, context: Context, report: Report) -> None:
        item = self.source()
        skin = project_skin(item) if isinstance(item, Path) else None
        with object_mode():
            if skin:
                root = api.create_player(skin, report=report)
            else:
                values: dict[str, Any] = {s.name: getattr(self, s.name) for s in specs(MobOptions)}
                root = api.import_model(item, report=report, **values)
        _place_and_select(context, root)


class MESHPORT_OT_pose_player(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.pose_player"
    bl_label = "Pose Player"
    bl_description = "Give the player a preset pose, or the one in a JSON file"
    instead_of_file = "pose"
    __annotations__ = file_properties([".json"]) | {
        "pose": EnumProperty(
            name="Pose",
            description="The preset, which counts when no file is given",
            items=[
                (name, name.title(), f"Give the player the {name} pose") for name in POSE_PRESETS
            ],
            options={"SKIP_SAVE"},
        )
    }

    def draw(self: Any, context: Context) -> None:
        if not self.filepath and context.space_data.type != "FILE_BROWSER":
            self.layout.prop(self, "pose")

    def change(self: Any, context: Context, report: Report) -> None:
        pose = self.path() if self.filepath else self.pose
        api.pose_player(chosen_player(context), pose, report=report)


class MESHPORT_OT_attach_model(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.attach_model"
    bl_label = "Hold Item"
    bl_description = "Put an item, a model file or an object in the player's hand"
    instead_of_file = "item"
    __annotations__ = (
        file_properties(ITEM_SUFFIXES)
        | _id_property()
        | properties.declare(AttachOptions)
        | {
            "replace": BoolProperty(
                name="Replace",
                description="Take off what the bone already holds",
                options={"HIDDEN", "SKIP_SAVE"},
            ),
            "item": StringProperty(
                name="Item",
                description="The object to hold when no file is given; if empty, the selected one",
                options={"HIDDEN", "SKIP_SAVE"},
            ),
        }
    )

    def draw(self, _: Context) -> None:
        properties.draw(self.layout, AttachOptions, self.properties)

    def change(self: Any, context: Context, report: Report) -> None:
        values: dict[str, Any] = properties.read(AttachOptions, self.properties)
        is_named = self.filepath or self.item_id
        item = self.source() if is_named else _object_to_hold(context, self.item)
        api.attach_model(
            chosen_player(context), item, replace=self.replace, report=report, **values
        )


def _object_to_hold(context: Context, name: str) -> Object:
    found = context.scene.objects.get(name) if name else other_selected(context)
    if found is None and name:
        raise Error("NOT_FOUND", f"The scene has no object {quoted(name)}; check the name")
    if found is None:
        raise Error("BAD_OPTION", "Nothing to hold; choose a file, or also select one other object")
    return found


class MESHPORT_OT_swap_skin(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.swap_skin"
    bl_label = "Swap Skin"
    bl_description = "Give the player another skin, and keep its pose, animation and items"
    __annotations__ = file_properties(_SKIN_SUFFIXES) | {
        "arms": properties.declare(PlayerOptions)["arms"]
    }

    def change(self: Any, context: Context, report: Report) -> None:
        api.swap_skin(chosen_player(context), self.path(), arms=self.arms, report=report)


class _ViewportDrop:
    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


class MESHPORT_FH_skin(_ViewportDrop, bpy.types.FileHandler):
    bl_label = "Minecraft Skin"
    bl_import_operator = MESHPORT_OT_create_player.bl_idname
    bl_file_extensions = ".png"


class MESHPORT_FH_bbmodel(_ViewportDrop, bpy.types.FileHandler):
    bl_label = "Blockbench Model"
    bl_import_operator = MESHPORT_OT_import_model.bl_idname
    bl_file_extensions = ".bbmodel"


CLASSES = (
    MESHPORT_OT_create_player,
    MESHPORT_OT_import_model,
    MESHPORT_OT_pose_player,
    MESHPORT_OT_attach_model,
    MESHPORT_OT_swap_skin,
    MESHPORT_FH_skin,
    MESHPORT_FH_bbmodel,
)

IMPORT_MENU = {
    MESHPORT_OT_create_player.bl_idname: "Minecraft Skin (.png)",
    MESHPORT_OT_import_model.bl_idname: "Minecraft Model (.bbmodel, .json, .png)",
}
