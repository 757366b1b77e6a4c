"""The operators that put armour on and take things off, and their panel."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ....core.options import specs
from ....core.report import Error, Report
from ....ui import properties
from ..api import detach_model, equip_player
from ..blender.armour import worn_pieces
from ..blender.holding import held_items
from ..blender.packs import pack_paths
from ..format.armour_sheets import known_ids
from ..format.packs import open_packs
from ..options import DYES, ITEM_SUFFIXES, SLOTS, ArmourOptions
from .operators import PlayerEdit, chosen_player, file_properties
from .panel import PlayerPanel

_HANDS = ("right_hand", "left_hand")


def _title(place: str) -> str:
    return place.replace("_", " ").title()


def _place_property(places: tuple[str, ...]) -> Any:
    items = [(place, _title(place), f"The player's {_title(place).lower()}") for place in places]
    return EnumProperty(name="Slot", description="Where on the player", items=items)


def _suggestions(option: str) -> list[str]:
    if option == "dye":
        return list(DYES)
    with suppress(Error), open_packs(pack_paths(None), Report()) as packs:
        return [name.removeprefix("minecraft:") for name in known_ids(option, packs)]
    return []


def _searchable(option: str, label: str, description: str) -> Any:
    return StringProperty(
        name=label,
        description=description,
        search=lambda _self, _context, _text: _suggestions(option),
        options={"SKIP_SAVE"},
    )


class MESHPORT_OT_equip_player(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.equip_player"
    bl_label = "Put On Armour"
    bl_description = (
        "Put armour from your resource packs on the player. Empty slots stay as they are"
    )
    __annotations__ = {
        spec.name: _searchable(spec.name, spec.label, spec.help) for spec in specs(ArmourOptions)
    }

    def invoke(self: Any, context: Context, _: Event) -> Any:
        if any(map(self.properties.is_property_set, SLOTS)):
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self, width=360, confirm_text="Put On")

    def change(self: Any, context: Context, report: Report) -> None:
        values = properties.read(ArmourOptions, self.properties)
        given: dict[str, Any] = {name: value for name, value in values.items() if value}
        if not given:
            raise Error("BAD_OPTION", "Nothing to put on; choose a piece for a slot")
        equip_player(chosen_player(context), report=report, **given)


class MESHPORT_OT_wear_file(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.wear_file"
    bl_label = "Wear File"
    bl_description = "Put on an armour sheet's PNG, or a model or a sprite on the head"
    __annotations__ = file_properties(ITEM_SUFFIXES) | {
        "slot": _place_property(SLOTS),
        "dye": _searchable("dye", "Dye", "A dye such as red, or #RRGGBB"),
    }

    def change(self: Any, context: Context, report: Report) -> None:
        piece: dict[str, Any] = {self.slot: self.path()}
        equip_player(chosen_player(context), dye=self.dye, report=report, **piece)


class MESHPORT_OT_take_off(PlayerEdit, bpy.types.Operator):
    bl_idname = "meshport.take_off"
    bl_label = "Take Off"
    bl_description = "Take off what the player wears or holds here. Your own objects stay"
    __annotations__ = {"slot": _place_property((*SLOTS, *_HANDS))}

    def invoke(self, context: Context, _: Event) -> Any:
        return self.execute(context)

    def change(self: Any, context: Context, report: Report) -> None:
        player = chosen_player(context)
        if self.slot in SLOTS:
            nothing: dict[str, Any] = {self.slot: None}
            equip_player(player, report=report, **nothing)
        if self.slot in ("head", *_HANDS):
            detach_model(player, bone=self.slot)


class MESHPORT_PT_armour(PlayerPanel, bpy.types.Panel):
    bl_label = "Armour"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("meshport.equip_player", text="Put On...", icon="MOD_CLOTH")
        if not pack_paths(None):
            layout.label(text="Add a pack under Items from Packs", icon="INFO")
        player = chosen_player(context)
        worn = worn_pieces(player)
        rows = layout.column(align=True)
        for place in (*SLOTS, *_HANDS):
            things = [worn[place]] if place in worn else held_items(player, place)
            split = rows.split(factor=0.35, align=True)
            split.label(text=_title(place))
            row = split.row(align=True)
            row.label(text=", ".join(thing.name for thing in things), translate=False)
            if place in SLOTS:
                row.operator("meshport.wear_file", text="", icon="FILE").slot = place
            remove = row.row(align=True)
            remove.enabled = bool(things)
            remove.operator("meshport.take_off", text="", icon="X").slot = place


CLASSES = (
    MESHPORT_OT_equip_player,
    MESHPORT_OT_wear_file,
    MESHPORT_OT_take_off,
    MESHPORT_PT_armour,
)
