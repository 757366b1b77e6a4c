"""The list of resource packs in the preferences, and the panel that searches them."""

from contextlib import ExitStack, suppress
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ....blender.context.paths import absolute
from ....core.report import Error, Report
from ....ui import properties
from ....ui.running import EditOperator
from ....ui.sidebar import SidebarPanel
from ..blender.packs import ADDON, pack_paths, preferences
from ..format.items.ids import item_ids
from ..format.packs import open_packs

_PLACES = {"right_hand": "Right Hand", "left_hand": "Left Hand", "head": "Head"}


class MESHPORT_PG_pack(bpy.types.PropertyGroup):
    __annotations__ = {
        "path": StringProperty(name="Path", description="The pack's jar, zip or folder"),
        "enabled": BoolProperty(name="Use", description="Use this pack", default=True),
    }


class MESHPORT_preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON
    __annotations__ = {
        "packs": CollectionProperty(
            type=MESHPORT_PG_pack,
            name="Resource Packs",
            description="Where items and armour come from, the highest pack first",
        )
    }

    def draw(self, _: Context) -> None:
        self.layout.label(text="Minecraft Resource Packs")
        _draw_list(self.layout, shows_paths=True)


def _draw_list(layout: Any, *, shows_paths: bool) -> None:
    packs = preferences().packs
    column = layout.column(align=True)
    for index, pack in enumerate(packs):
        row = column.row(align=True)
        row.prop(pack, "enabled", text="")
        if shows_paths:
            row.prop(pack, "path", text="")
        else:
            row.label(text=bpy.path.basename(pack.path.rstrip("/\\")), translate=False)
        up = row.row(align=True)
        up.enabled = index > 0
        up.operator("meshport.raise_pack", text="", icon="TRIA_UP").index = index
        row.operator("meshport.remove_pack", text="", icon="X").index = index
    if not packs:
        column.label(text="Add the game's .jar, in", icon="INFO")
        column.label(text=".minecraft/versions", icon="BLANK1", translate=False)
    layout.operator("meshport.add_pack", text="Add Pack...", icon="ADD")


class _ListEdit(EditOperator):
    bl_options: ClassVar[Any] = {"INTERNAL"}  # undo does not reach the preferences

    @classmethod
    def poll(cls: Any, _: Context) -> bool:
        cls.poll_message_set("Enable Meshport in the preferences first")
        return preferences() is not None

    def show_result(self, _: Report) -> None:
        bpy.context.preferences.is_dirty = True
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()


class MESHPORT_OT_add_pack(_ListEdit, bpy.types.Operator):
    bl_idname = "meshport.add_pack"
    bl_label = "Add Pack"
    bl_description = "Put the game's .jar, a mod, or a resource pack's zip or folder on the list"
    __annotations__ = {
        "filepath": properties.path_property("The jar, zip or folder", "SKIP_SAVE", "HIDDEN"),
        "filter_glob": properties.filter_property([".jar", ".zip", ".mcmeta"]),
    }

    def invoke(self, context: Context, _: Event) -> Any:
        if self.properties.is_property_set("filepath"):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def change(self: Any, _: Context, report: Report) -> None:
        if not self.filepath:
            raise Error("BAD_OPTION", "filepath is empty; choose a jar, a zip or a folder")
        path = absolute(self.filepath)
        path = path.parent if path.name == "pack.mcmeta" else path
        with open_packs([path], report):  # refuses what is no pack
            packs = preferences().packs
        paths = [pack.path for pack in packs]
        if str(path) in paths:
            packs.remove(paths.index(str(path)))
        packs.add().path = str(path)
        packs.move(len(packs) - 1, 0)


def _index_property() -> dict[str, Any]:
    return {"index": IntProperty(name="Index", description="The pack's place, from the top", min=0)}


class MESHPORT_OT_raise_pack(_ListEdit, bpy.types.Operator):
    bl_idname = "meshport.raise_pack"
    bl_label = "Move Pack Up"
    bl_description = "Move the pack up. A file comes from the highest pack that has it"
    __annotations__ = _index_property()

    def change(self: Any, _: Context, __: Report) -> None:
        if 0 < self.index < len(preferences().packs):
            preferences().packs.move(self.index, self.index - 1)


class MESHPORT_OT_remove_pack(_ListEdit, bpy.types.Operator):
    bl_idname = "meshport.remove_pack"
    bl_label = "Remove Pack"
    bl_description = "Take the pack off the list. Its files stay where they are"
    __annotations__ = _index_property()

    def change(self: Any, _: Context, __: Report) -> None:
        if self.index < len(preferences().packs):
            preferences().packs.remove(self.index)


def search_items(_: object, __: object, text: str) -> list[str]:
    """Returns the ids that hold every word of the text, the shortest first."""
    words = text.lower().split()
    with suppress(Error), open_packs(pack_paths(None), Report()) as packs:
        ids = [name for name in item_ids(packs) if all(word in name for word in words)]
        ids = [name.removeprefix("minecraft:") for name in ids]
        return sorted(ids, key=len) if words else ids
    return []


class MESHPORT_PT_packs(SidebarPanel, bpy.types.Panel):
    bl_label = "Items from Packs"
    bl_parent_id = "MESHPORT_PT_player"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        manager: Any = context.window_manager
        if preferences():
            _draw_list(layout, shows_paths=False)
        layout.prop(manager, "meshport_item_id", text="", icon="VIEWZOOM", placeholder="Item")
        column = layout.column(align=True)
        column.enabled = bool(manager.meshport_item_id)
        row = column.row(align=True)
        for bone, label in _PLACES.items():
            button = row.operator("meshport.attach_model", text=label)
            button.bone, button.item_id, button.replace = bone, manager.meshport_item_id, True
        button = column.operator("meshport.import_model", text="Add at Cursor")
        button.item_id = manager.meshport_item_id


def add_properties(stack: ExitStack) -> None:
    search: Any = search_items
    declared = StringProperty(
        name="Item",
        description="An item or a block of your resource packs. Type to search",
        search=search,
        search_options={"SUGGESTION"},
    )
    properties.attach(stack, bpy.types.WindowManager, "meshport_item_id", declared)


CLASSES = (
    MESHPORT_PG_pack,
    MESHPORT_preferences,
    MESHPORT_OT_add_pack,
    MESHPORT_OT_raise_pack,
    MESHPORT_OT_remove_pack,
    MESHPORT_PT_packs,
)
