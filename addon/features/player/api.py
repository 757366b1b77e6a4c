"""The public functions of players. Each checks its arguments before it changes the scene.

Warnings go into `report` if one is given, and are otherwise Python warnings.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ...core.options import make_options, unknown_option
from ...core.output import Output
from ...core.report import Error, Report, drain, listed, reporting
from ...feature import AnyPath, Invocation, NeedsBlender
from .avatar_command import AVATAR, avatar_steps
from .format.clips import checked_clip
from .format.held import grip_slot
from .format.poses import is_pose_file, pose_json, read_pose
from .format.skin_files import AnySkin, read_cape, read_skin
from .options import (
    SLOTS,
    ArmourOptions,
    AttachOptions,
    MobOptions,
    PictureOptions,
    PlayerOptions,
)

if TYPE_CHECKING:
    from bpy.types import Action, Object

    from . import blender as blender
else:
    blender = NeedsBlender(".blender", __package__)

AnyPacks: TypeAlias = Iterable[AnyPath] | AnyPath | None  # None: those in the preferences


def create_player(skin: AnySkin, *, report: Report | None = None, **options: object) -> "Object":
    """Builds a rigged player at the origin. Returns its armature."""
    chosen = make_options(PlayerOptions, options)
    loaded, cape = read_skin(skin, blender.absolute), read_cape(chosen.cape, blender.absolute)
    with reporting(report) as into:
        player: Object = blender.make_player(loaded, cape, chosen, into)
    blender.complete_rig(player, chosen.rig)
    return player


def swap_skin(
    player: "Object", skin: AnySkin, *, arms: str = "auto", report: Report | None = None
) -> None:
    """Gives a player another skin. It keeps its pose, animation, cape and items."""
    with reporting(report) as into:
        armature = blender.require_player(player)
        blender.change_skin(armature, read_skin(skin, blender.absolute), arms, into)
        blender.refit_rig(armature)


def pose_player(
    player: "Object", pose: Mapping[str, Any] | AnyPath | None, *, report: Report | None = None
) -> list[str]:
    """Poses a player from a preset's name, a mapping or a JSON file, or at rest for None.

    Returns the names in the pose that match no bone.
    """
    source: Any = pose
    bones = read_pose(blender.absolute(source) if is_pose_file(pose) else pose)
    armature = blender.require_figure(player)
    blender.stop_clip(armature)
    unmatched = blender.apply_pose(armature, bones)
    if unmatched and report is not None:
        report.warn(
            "UNMATCHED_BONES", f"The player has no bones {listed(unmatched)}", len(unmatched)
        )
    return unmatched


def save_pose(player: "Object", path: AnyPath, *, report: Report | None = None) -> Path:
    """Writes the pose on the current frame as a JSON file for pose_player. Returns its path."""
    armature, target = blender.require_figure(player), blender.output_file(path, ".json")
    with reporting(report) as into, Output(blender.open_files()) as output:
        output.write(
            target, pose_json(target.stem, blender.current_pose(armature, into)), root=True
        )
    return target


def animate_player(player: "Object", clip: str, *, short_loop: bool = False) -> "Action":
    """Plays one of PLAYER_CLIPS on a player, as a looping action. Returns the action."""
    armature = blender.require_player(player)
    action: Action = blender.animate(armature, checked_clip(clip), short=short_loop)
    return action


def set_up_portrait(
    players: "Object | Iterable[Object]",
    *,
    azimuth: float = PictureOptions.azimuth,
    elevation: float = PictureOptions.elevation,
) -> "Object":
    """Puts the camera and lights of `meshport skin` around players. Returns the camera."""
    view = make_options(PictureOptions, {"azimuth": azimuth, "elevation": elevation})
    given = players if isinstance(players, Iterable) else [players]
    armatures = [blender.require_player(player) for player in given]
    return blender.stage_portrait(armatures, view.azimuth, view.elevation)


def import_model(
    path: AnyPath, *, packs: AnyPacks = None, report: Report | None = None, **options: object
) -> "Object":
    """Builds an item, a mob with its clips, or an id of the packs. Returns its root object."""
    chosen = make_options(MobOptions, options)
    with reporting(report) as into:
        root: Object = blender.build_model(path, packs, "right", into, chosen)
    return root


def play_clip(mob: "Object", clip: str | None) -> "Action | None":
    """Makes one of a mob's clips its active action and returns it. None puts the mob at rest."""
    action: Action | None = blender.switch_clip(mob, clip)
    return action


def attach_model(
    player: "Object",
    item: "AnyPath | Object",
    *,
    bone: str | int = "right_hand",
    replace: bool = False,
    packs: AnyPacks = None,
    report: Report | None = None,
    **options: object,
) -> "Object":
    """Parents a model file, an id or an object to a bone. Returns the object, or its root."""
    armature = blender.require_figure(player)
    chosen = make_options(
        AttachOptions, {**options, "bone": blender.find_bone(armature, bone).name}
    )
    if not isinstance(item, str | os.PathLike | blender.Object):
        raise Error("BAD_OPTION", "item must be a Blender object, an id, or a model file's path")
    with reporting(report) as into:
        slot = grip_slot(chosen.bone)
        held = (
            item
            if isinstance(item, blender.Object)
            else blender.build_model(item, packs, slot, into)
        )
        if held is not item:
            blender.mark_removable(held)
        blender.attach(held, blender.find_bone(armature, bone), chosen, into)
        if replace:
            blender.take_off_others(held)
    return held


def equip_player(
    player: "Object", *, packs: AnyPacks = None, report: Report | None = None, **options: object
) -> dict[str, "Object"]:
    """Fills the slots that are given, and empties those given as None. Returns what is worn."""
    armature = blender.require_player(player)
    chosen = make_options(ArmourOptions, options)
    with reporting(report) as into:
        outfit = blender.load_outfit(chosen, packs, into)
        blender.equip(armature, outfit, options.keys() & set(SLOTS), into)
    return blender.worn_pieces(armature)


def detach_model(player: "Object", *, bone: str | int = "right_hand") -> list["Object"]:
    """Takes off what a bone holds. Returns the user's own objects, which stay in the scene."""
    holder = blender.find_bone(blender.require_figure(player), bone)
    return blender.take_off(blender.held_items(holder.id_data, holder.name))


def render_avatar(skin: AnySkin, path: AnyPath, **options: object) -> Report:
    """Draws a player's face, head, bust or body, and writes it as a PNG. Needs no Blender."""
    known = AVATAR.option_names()
    for name in options:
        if name not in known:
            raise unknown_option(name, known)
    is_named = isinstance(options.get("pose"), str)
    pose = None if is_named else options.pop("pose", None)
    return drain(avatar_steps(skin, Invocation(output=os.fspath(path), options=options), pose))
