"""The public functions of players. Each checks its arguments before it changes the scene.

Warnings go into `report` if one is given, and are otherwise Python warnings.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ...core.files import read_bytes
from ...core.options import make_options
from ...core.output import Output
from ...core.report import Error, Report, listed, reporting
from ...feature import AnyPath, NeedsBlender
from .format.clips import checked_clip
from .format.items import read_item
from .format.packs import open_packs
from .format.poses import is_pose_file, pose_json, read_pose
from .format.skin import DEFAULT_SKIN_LIMITS, Skin, load_cape, load_skin
from .mob_options import NO_CLIP, MobOptions
from .options import AttachOptions, PictureOptions, PlayerOptions

if TYPE_CHECKING:
    from bpy.types import Action, Object

    from . import blender as blender
else:
    blender = NeedsBlender(".blender", __package__)

AnySkin: TypeAlias = Skin | bytes | AnyPath
AnyPacks: TypeAlias = Iterable[AnyPath] | AnyPath | None  # None: those in the preferences

_MAX_BYTES = DEFAULT_SKIN_LIMITS["max_file_bytes"] + 1  # one more, to notice a larger file


def create_player(skin: AnySkin, *, report: Report | None = None, **options: object) -> "Object":
    """Builds a rigged player at the origin. Returns its armature."""
    chosen = make_options(PlayerOptions, options)
    loaded, cape = _as_skin(skin), None
    if chosen.cape:
        cape = load_cape(read_bytes(blender.absolute(chosen.cape), _MAX_BYTES), chosen.cape.name)
    with reporting(report) as into:
        player: Object = blender.make_player(loaded, cape, chosen, into)
    blender.complete_rig(player, chosen.rig)
    return player


def swap_skin(
    player: "Object", skin: AnySkin, *, arms: str = "auto", report: Report | None = None
) -> None:
    """Gives a player another skin. It keeps its pose, animation, cape and items."""
    with reporting(report) as into:
        blender.change_skin(blender.require_player(player), _as_skin(skin), arms, into)
        blender.refit_rig(blender.require_player(player))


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
        return _build_item(path, packs, "right", into, chosen)


def play_clip(mob: "Object", clip: str | None) -> "Action | None":
    """Makes one of a mob's clips its active action and returns it. None puts the mob at rest."""
    action: Action | None = blender.switch_clip(mob, clip)
    return action


def _build_item(
    item: AnyPath, packs: AnyPacks, slot: str, report: Report, options: MobOptions | None = None
) -> "Object":
    """Builds a model with its clips. Without `options`, none of them plays."""
    source, options = blender.item_source(item), options or MobOptions(clip=NO_CLIP)
    mob: Object | None = (
        blender.import_mob(source, options, report) if isinstance(source, Path) else None
    )
    if mob:
        return mob
    with open_packs(blender.pack_paths(packs, report), report) as opened:
        model = read_item(source, report, packs=opened, slot=slot)
    root: Object = blender.make_item(model, report)
    return root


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
    """Parents a model file, an id or an object to a bone. Returns the object, or the model's root."""
    armature = blender.require_figure(player)
    chosen = make_options(
        AttachOptions, {**options, "bone": blender.find_bone(armature, bone).name}
    )
    if not isinstance(item, str | os.PathLike | blender.Object):
        raise Error("BAD_OPTION", "item must be a Blender object, an id, or a model file's path")
    with reporting(report) as into:
        slot = blender.grip_slot(chosen.bone)
        held = item if isinstance(item, blender.Object) else _build_item(item, packs, slot, into)
        if held is not item:
            blender.mark_removable(held)
        blender.attach(held, blender.find_bone(armature, bone), chosen, into)
        if replace:
            blender.take_off_others(held)
    return held


def _as_skin(skin: AnySkin) -> Skin:
    if isinstance(skin, Skin):
        return skin
    if not isinstance(skin, str | os.PathLike):
        return load_skin(skin)
    path = blender.absolute(skin)
    return load_skin(read_bytes(path, _MAX_BYTES), name=path.name)
