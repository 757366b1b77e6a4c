"""Builds mobs with their actions, and chooses which one plays."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from ....blender.actions import nla_strips
from ....blender.context.paths import absolute
from ....core.report import Error, Report, quoted
from ..format.mobs.reading import choose_clip, read_mob
from ..options import NO_CLIP, MobOptions
from .actions import add_action, play_action, scene_rate
from .holding import GRIPS, make_item
from .player import find_player, require_player

_CLIP = "meshport_mob_clip"  # on an action: its name in the model, whatever Blender calls it


def import_mob(path: Path, options: MobOptions, report: Report) -> Any:
    """Builds a .bbmodel or a geometry file, and returns its root. Returns None for other items."""
    options = replace(
        options,
        texture=options.texture and absolute(options.texture),
        animations=tuple(map(absolute, options.animations)),
    )
    mob = read_mob(path, options, scene_rate(), report)
    if mob is None:
        return None
    root = make_item(mob.model, report)
    for index, clip in enumerate(mob.clips):
        action = add_action(root, clip.name, clip.frames, clip.tracks, loops=clip.loops)
        action[_CLIP] = clip.name
        if index == mob.playing:
            play_action(root, action)
    report.count("clips", len(mob.clips))
    return root


def find_mob(obj: Any) -> Any:
    """Returns the armature of the imported model that an object is or belongs to, or None."""
    while obj is not None and not (obj.type == "ARMATURE" and GRIPS in obj):
        obj = obj.parent
    return obj


def require_figure(obj: Object) -> Any:
    """Returns the armature of the player, or else of the mob, that an object belongs to."""
    is_mob = isinstance(obj, Object) and find_player(obj) is None and find_mob(obj)
    return find_mob(obj) if is_mob else require_player(obj)


def mob_actions(mob: Any) -> dict[str, Any]:
    """Returns the actions of a mob's clips, by the clips' names."""
    animation = mob.animation_data
    users = (*nla_strips(animation), animation) if animation else ()
    return {u.action[_CLIP]: u.action for u in users if u.action and _CLIP in u.action}


def switch_clip(obj: Object, clip: str | None) -> Any:
    """Plays a mob's clip, or puts it at rest for None. Returns the action."""
    mob = find_mob(obj) if isinstance(obj, Object) else None
    if mob is None:
        name = quoted(obj.name) if isinstance(obj, Object) else "That"
        raise Error("BAD_INPUT", f"{name} is no mob; give the armature that import_model made")
    actions = mob_actions(mob)
    index = choose_clip(list(actions), clip or NO_CLIP, mob.name)
    if index is not None:
        action = list(actions.values())[index]
        play_action(mob, action)
        return action
    stop_clip(mob)
    for bone in mob.pose.bones:
        bone.matrix_basis = Matrix()
    bpy.context.view_layer.update()
    return None


def stop_clip(armature: Any) -> None:
    """Stops a mob's own clip, which would replace a pose on the next frame. It stays stashed."""
    animation = armature.animation_data
    if animation and animation.action and _CLIP in animation.action:
        animation.use_tweak_mode = False
        animation.action.use_fake_user |= animation.action.users == 1
        animation.action = None
