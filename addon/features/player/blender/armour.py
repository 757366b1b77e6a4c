"""Puts armour on a player, and takes it off."""

from collections.abc import Collection
from typing import Any

from ....blender.build.materials import build_image, build_material
from ....blender.build.objects import bind, build_mesh, undone_on_failure
from ....core.report import Error, Report, listed, quoted
from ..format import anatomy
from ..format.armour import CAPE_SHIFT, Outfit, armour_model
from ..format.model import Model
from ..format.space import PIXELS_PER_BLOCK
from ..options import AttachOptions
from .holding import REMOVABLE, attach, make_item, mark_removable, take_off
from .player import add_child, player_parts
from .rigging import complete_rig

_SLOT = "meshport_armour"  # on a piece, or on an item worn in place of a helmet: its slot
_SHIFTED = "meshport_shifted"  # on a cape that has made room for a chestplate


def worn_pieces(player: Any) -> dict[str, Any]:
    """Returns the object in each slot that has one."""
    return {piece[_SLOT]: piece for piece in _pieces(player)}


def _pieces(player: Any) -> list[Any]:
    marked = (child for child in player.children if _SLOT in child)
    return [obj for obj in marked if obj.parent_type != "BONE" or obj.parent_bone == "head"]


def equip(player: Any, outfit: Outfit, slots: Collection[str], report: Report) -> None:
    """Puts the outfit on, and then takes off what was in those slots before."""
    earlier = [piece for piece in _pieces(player) if piece[_SLOT] in slots]
    if outfit.sheets or outfit.hat:
        _require_bones(player)
    if outfit.sheets:
        complete_rig(player)  # a player from an older file lacks the bones at its joints
        limbs = anatomy.limbs(slim=False)
        bends = all(limb.lower_half in player.data.bones for limb in limbs if limb.lower_half)
        model = armour_model(outfit.sheets, anatomy.joints(limbs, bends))
        _add_pieces(player, model, list(outfit.sheets), report)
    if outfit.hat:
        hat = make_item(outfit.hat, report)
        mark_removable(hat)
        attach(hat, player.pose.bones["head"], AttachOptions(bone="head"), report)
        hat[_SLOT] = "head"
    take_off(earlier)
    if "chest" in slots:
        _shift_cape(player, "chest" in outfit.sheets)


def _require_bones(player: Any) -> None:
    names = (limb.name for limb in anatomy.limbs(slim=False))
    if missing := [name for name in names if name not in player.data.bones]:
        raise Error(
            "NOT_A_PLAYER",
            f"{quoted(player.name)} has no bones {listed(missing)}; give them their names back",
        )


def _add_pieces(player: Any, model: Model, slots: list[str], report: Report) -> None:
    scene = model.scene
    bone_names = [bone.name for bone in scene.skeletons[0].bones]
    with undone_on_failure() as made:
        images = {}
        for index, (image, png) in enumerate(zip(scene.images, model.pictures, strict=True)):
            images[index] = build_image(image.name, png, report)
            made.append(images[index])
        materials = [build_material(material, images) for material in scene.materials]
        made += materials
        for slot, node, mesh in zip(slots, scene.nodes[1:], scene.meshes, strict=True):
            data = build_mesh(mesh, [materials[node.materials[0] or 0]])
            piece = add_child(player, node.name, data)
            made += [piece, data]
            piece[_SLOT], piece[REMOVABLE] = slot, True
            bind(piece, mesh, player, bone_names)


def _shift_cape(player: Any, has_chestplate: bool) -> None:
    cape = player_parts(player).get("cape")
    if cape and bool(cape.get(_SHIFTED)) != has_chestplate:
        cape.delta_location.y += (1 if has_chestplate else -1) * CAPE_SHIFT / PIXELS_PER_BLOCK
        cape[_SHIFTED] = has_chestplate
