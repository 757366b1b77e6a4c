"""The public functions that put armour on, and take things off."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...core.options import make_options
from ...core.report import Report, reporting
from .api import AnyPacks, blender
from .format.armour import read_outfit
from .format.armour_options import SLOTS, ArmourOptions
from .format.packs import open_packs

if TYPE_CHECKING:
    from bpy.types import Object


def equip_player(
    player: "Object", *, packs: AnyPacks = None, report: Report | None = None, **options: object
) -> dict[str, "Object"]:
    """Fills the slots that are given, and empties those given as None. Returns what is worn."""
    armature = blender.require_player(player)
    chosen = make_options(ArmourOptions, options)
    files: dict[str, Any] = {name: blender.absolute(path) for name, path in chosen.files.items()}
    with reporting(report) as into:
        with open_packs(blender.pack_paths(packs, into) if chosen.pieces else [], into) as opened:
            outfit = read_outfit(replace(chosen, **files), opened, into)
        blender.equip(armature, outfit, options.keys() & set(SLOTS), into)
    return blender.worn_pieces(armature)


def detach_model(player: "Object", *, bone: str | int = "right_hand") -> list["Object"]:
    """Takes off what a bone holds. Returns the user's own objects, which stay in the scene."""
    holder = blender.find_bone(blender.require_figure(player), bone)
    return blender.take_off(blender.held_items(holder.id_data, holder.name))
