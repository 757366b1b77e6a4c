"""Builds a player in the scene and changes its skin. The result works without the add-on."""

from typing import Any

import bpy
from bpy.types import Object

from ....blender.build.armatures import move_bones
from ....blender.build.bounces import allow_transparent_layers
from ....blender.build.materials import build_image, build_material
from ....blender.build.meshes import add_weights
from ....blender.build.objects import bind, build, build_mesh
from ....blender.build.removal import remove_unused
from ....blender.context.modes import object_mode
from ....core.report import Error, Report, quoted
from ....snapshot import Node
from ..format.anatomy import OUTER_PARTS
from ..format.model import Model
from ..format.player import BASE, CAPE, OUTER, player_model
from ..format.skin import Cape, Skin
from ..options import PlayerOptions

PLAYER = "meshport_player"  # on the armature: how it was made
_PART = "meshport_part"  # on a mesh object: its name in the model, whatever Blender calls it
_SKIN_NODE = "MCPREP_SKIN_SWAP"  # MCprep's swapper looks for this name too
_KEPT_OPTIONS = ("show_outer_layer", "thick_outer_layer", "bends")
MIN_BOUNCES = 64


def find_player(obj: Any) -> Any:
    """Returns the armature of the player that an object is or belongs to, or None."""
    while obj is not None and not (obj.type == "ARMATURE" and PLAYER in obj):
        obj = obj.parent
    return obj


def require_player(obj: Object) -> Any:
    player = find_player(obj) if isinstance(obj, bpy.types.Object) else None
    if player is None:
        name = quoted(obj.name) if isinstance(obj, bpy.types.Object) else "That"
        raise Error(
            "NOT_A_PLAYER", f"{name} is no player; give the armature that create_player made"
        )
    return player


def player_parts(player: Any) -> dict[str, Any]:
    """Returns the player's own meshes, by their names in the model."""
    return {child[_PART]: child for child in player.children if _PART in child}


def add_child(player: Object, name: str, data: Any) -> Object:
    """Adds an object under the player, and in its collection."""
    child = bpy.data.objects.new(name, data)
    player.users_collection[0].objects.link(child)
    child.parent = player
    return child


def make_player(skin: Skin, cape: Cape | None, options: PlayerOptions, report: Report) -> Any:
    model = player_model(skin, cape, options, report)
    (armature, *parts), materials = build(model.scene, model.pictures, report)
    armature[PLAYER] = {name: getattr(options, name) for name in _KEPT_OPTIONS}
    armature[PLAYER].update(_mesh_shape(skin, report))
    armature.show_in_front = True
    armature.data.display_type = "STICK"
    for part, node in zip(parts, model.scene.nodes[1:], strict=True):
        part[_PART] = node.name
    for material in materials[:CAPE]:
        _name_skin_node(material)
    for material in [material for material in materials if not material.users]:
        bpy.data.materials.remove(material, do_unlink=False)
    allow_transparent_layers(MIN_BOUNCES, report)
    return armature


def change_skin(player: Any, skin: Skin, arms: str, report: Report) -> None:
    stored = player[PLAYER]
    kept = {name: bool(stored.get(name)) for name in _KEPT_OPTIONS}
    options = PlayerOptions(arms=arms, **kept)  # type: ignore[arg-type]
    model = player_model(skin, None, options, report)
    shape = _mesh_shape(skin, report)
    parts = player_parts(player)
    image = build_image(skin.name, model.pictures[0], report)
    with object_mode():
        worn = {slot.material for part in parts.values() for slot in part.material_slots}
        earlier = {node.image for material in worn for node in _skin_nodes(material)}
        materials = _replace_skin_image(parts, model, image)
        worn |= {slot.material for part in parts.values() for slot in part.material_slots}
        if stored.get("arms") != shape["arms"]:
            if player.data.users > 1:
                player.data = player.data.copy()
            move_bones(player, model.scene.skeletons[0])
        if options.thick_outer_layer or any(stored.get(key) != shape[key] for key in shape):
            _rebuild_parts(player, parts, model, materials)
    remove_unused(worn)
    remove_unused(earlier)
    stored.update(shape)


def _mesh_shape(skin: Skin, report: Report) -> dict[str, object]:
    """Returns the facts about a skin that decide the shape of the meshes."""
    has_hat = skin.layout == "modern" or not skin.legacy_hat_opaque
    return {"arms": report.stats["arms"], "layout": skin.layout, "has_hat": has_hat}


def _name_skin_node(material: Any) -> None:
    next(n for n in material.node_tree.nodes if n.type == "TEX_IMAGE").name = _SKIN_NODE


def _skin_nodes(material: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node for node in nodes if node.type == "TEX_IMAGE" and node.name.startswith(_SKIN_NODE)]


def _replace_skin_image(parts: dict[str, Any], model: Model, image: Any) -> dict[int | None, Any]:
    """Puts the image in the parts' materials, and keeps the user's other changes to them.

    Returns the materials that the model needs, by index.
    """
    slots = [slot for part in parts.values() for slot in part.material_slots]
    for part in parts.values():  # a duplicate of a player shares its meshes or materials
        if part.data.users > 1:
            part.data = part.data.copy()
    for material in {slot.material for slot in slots if _skin_nodes(slot.material)}:
        users = [slot for slot in slots if slot.material == material]
        own = material.copy() if material.users > len(users) else material
        for slot in users:
            slot.material = own
        for node in _skin_nodes(own):
            node.image = image

    materials: dict[int | None, Any] = {}
    for node in model.scene.nodes[1:]:
        if node.name in parts and parts[node.name].active_material:
            materials.setdefault(node.materials[0], parts[node.name].active_material)
    for number in {node.materials[0] for node in model.scene.nodes[1:]} - materials.keys():
        materials[number] = build_material(model.scene.materials[number or BASE], {0: image})
        _name_skin_node(materials[number])
    return materials


def _rebuild_parts(
    player: Any, parts: dict[str, Any], model: Model, materials: dict[int | None, Any]
) -> None:
    scene = model.scene
    bone_names = [bone.name for bone in scene.skeletons[0].bones]
    hides_outer = parts["hat"].hide_render if "hat" in parts else None
    for node in scene.nodes[1:]:
        mesh = scene.meshes[node.mesh]
        part = parts.get(node.name)
        data = build_mesh(mesh, part.data.materials[:] if part else [materials[node.materials[0]]])
        if part:
            earlier, part.data = part.data, data
            name = earlier.name
            bpy.data.meshes.remove(earlier)
            data.name = name
            add_weights(part, mesh, bone_names)
        else:
            hidden = node.hidden if hides_outer is None else hides_outer
            part = _add_part(
                player, node._replace(hidden=hidden and node.materials == (OUTER,)), data
            )
            bind(part, mesh, player, bone_names)
    wanted = {node.name for node in scene.nodes}
    outdated = [parts[name] for name in OUTER_PARTS & parts.keys() - wanted]
    bpy.data.batch_remove(outdated + [part.data for part in outdated])


def _add_part(player: Object, node: Node, data: Any) -> Object:
    part = add_child(player, node.name, data)
    part[_PART] = node.name
    part.hide_viewport = part.hide_render = node.hidden
    return part
