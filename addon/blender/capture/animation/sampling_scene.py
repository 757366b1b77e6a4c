"""Plays actions apart from the user's scene, and leaves their owners as they were."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ....core.report import Error, quoted
from ...actions import Take, active_take, nla_strips
from ...context.preserve_unkeyed_pose import (
    PLACEMENT,
    animated_data,
    clear_pose,
    keep_transforms,
    keep_unkeyed_changes,
)
from ...context.simulations import caches_held
from ...context.temporary_settings import override
from ..drivers import all_drivers, needs_python

_ACTION_ALONE = {
    "use_nla": False,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}
# The paths from a scene or a view layer that lead nowhere once it is emptied.
_CONTENTS = re.compile(r"objects|collection|layer_collection|view_layers|background_set")


def frame_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def frames_of(owner: bpy.types.Object, take: Take, most: int) -> range:
    """Returns the frames of the whole action, so that all its slots keep time with each other."""
    start, end = take.action.frame_range
    frames = range(math.floor(start + 1e-3), math.ceil(end - 1e-3) + 1)
    if len(frames) > most:
        raise Error(
            "OUT_OF_RANGE",
            f"{quoted(owner.name)}: the action {quoted(take.action.name)} has {len(frames)} "
            f"frames, and the limit is {most}; give it a shorter Manual Frame Range",
        )
    return frames


def assign(owner: bpy.types.Object, take: Take) -> None:
    animation = owner.animation_data
    animation.action = take.action
    if take.action and hasattr(animation, "action_slot"):
        animation.action_slot = take.slot


class SamplingScene(ExitStack):
    """A temporary scene for playing actions, which is removed on closing.

    Only the objects that are put on it, and what they follow, are evaluated. Its dependency graph
    is not the active one, so it writes nothing back to the user's data. If drivers read the current
    scene or view layer, it is a copy of that scene, so that they find the same values.
    """

    def __init__(self, owners: Collection[Any]) -> None:
        """`owners` are all that may be played or shown. Their unkeyed changes are kept."""
        super().__init__()
        self._owners = owners
        self._scene: Any = None
        self._layer: Any = None
        self._has_scripts = False  # drivers in Python, which may read the user's scene's frame
        self._busy: list[Any] = []  # stand-ins
        self._idle: list[Any] = []
        self._muted: dict[Any, ExitStack] = {}  # by owner, what unmutes its NLA tracks
        self.objects_played: set[Any] = set()

    def __enter__(self) -> "SamplingScene":
        with ExitStack() as on_error:
            on_error.callback(self.close)
            self._create()
            self.callback(self._remove_stand_ins)
            animated = animated_data() if self._has_scripts else ()
            keep_unkeyed_changes(self, {*self._owners, *animated})
            self.callback(bpy.context.view_layer.update)  # once, since it costs as the scene does
            if self._has_scripts:
                scene = bpy.context.scene
                self.callback(setattr, scene, "frame_current", scene.frame_current)
            self.callback(self.unmute_tracks)
            on_error.pop_all()
        return self

    @contextmanager
    def playing(self, takes: Mapping[Any, Take], *, with_bones: bool) -> Iterator[None]:
        """Has each owner play its take alone. With bones, those without keys are at rest."""
        self._mute_tracks(takes)
        with ExitStack() as stack:
            for owner, take in takes.items():
                if take.action or owner.animation_data:
                    _borrow(stack, owner)
                    assign(owner, take)
                if with_bones and getattr(owner, "pose", None):
                    keep_transforms(stack, owner)
                    override(stack, owner.data, "pose_position", "POSE")
                    clear_pose(owner)
                owner.update_tag()  # a fresh copy, without what the last action did to it
            yield

    def unmute_tracks(self, but_of: Collection[Any] = ()) -> None:
        """Gives back the NLA tracks of the owners that played last."""
        for owner in [owner for owner in self._muted if owner not in but_of]:
            self._muted.pop(owner).close()

    @contextmanager
    def showing(self, objects: Iterable[bpy.types.Object]) -> Iterator[None]:
        """Links objects into the temporary scene for the block."""
        linked = self._scene.collection.objects
        present = set(linked)
        with ExitStack() as stack:
            for obj in dict.fromkeys(objects):
                if obj not in present:
                    linked.link(obj)
                    stack.callback(linked.unlink, obj)
                override(stack, obj, "hide_viewport", False)
                obj.update_tag()
                self.objects_played.add(obj)
            yield

    def stand_in(self, obj: Any, take: Take) -> Any:
        """Returns an empty without a parent that has the object's transform and plays the take."""
        if not self._idle:
            self._idle.append(bpy.data.objects.new("Meshport", None))
            self._idle[0].animation_data_create()
        empty = self._idle.pop()
        self._busy.append(empty)
        self._scene.collection.objects.link(empty)
        for name in ("rotation_mode", *PLACEMENT):
            setattr(empty, name, getattr(obj, name))
        assign(empty, take)
        return empty

    def release_stand_ins(self) -> None:
        while self._busy:
            self._idle.append(empty := self._busy.pop())
            assign(empty, Take(None))
            self._scene.collection.objects.unlink(empty)

    def go_to(self, frame: int, subframe: float = 0.0) -> Any:
        """Evaluates a frame, and returns the dependency graph that holds the result."""
        if self._has_scripts:
            bpy.context.scene.frame_current = frame  # which evaluates nothing
        self._scene.frame_set(frame, subframe=subframe)
        return self._layer.depsgraph

    def _mute_tracks(self, owners: Collection[Any]) -> None:
        """Mutes the owners' NLA tracks for as long as they go on playing one action after another.

        Otherwise Blender adds all of their actions to its graph again for each one.
        """
        self.unmute_tracks(but_of=owners)
        for owner in owners:
            animation = owner.animation_data
            if animation and owner not in self._muted and not animation.use_tweak_mode:
                stack = self._muted[owner] = ExitStack()
                for track in animation.nla_tracks:
                    override(stack, track, "mute", True)

    def _remove_stand_ins(self) -> None:
        """Removes them in one call, as each call searches the whole file."""
        if stand_ins := [*self._idle, *self._busy]:
            bpy.data.batch_remove(stand_ins)

    def _create(self) -> None:
        self.enter_context(caches_held())
        source = bpy.context.scene
        curves = list(all_drivers())
        self._has_scripts = any(needs_python(c) and c.driver.is_valid for c in curves)
        variables = [variable for curve in curves for variable in curve.driver.variables]
        of_context = [v.targets[0] for v in variables if v.type == "CONTEXT_PROP"]
        of_any_id = (v.targets[0] for v in variables if v.type == "SINGLE_PROP")
        of_source = [t for t in of_any_id if t.id == source and not _CONTENTS.match(t.data_path)]
        if of_context or of_source:
            self._copy(source, keep_objects=any(_CONTENTS.match(t.data_path) for t in of_context))
            for target in of_source:
                override(self, target, "id", self._scene)  # where time passes
        else:
            scene = self._scene = bpy.data.scenes.new("Meshport")
            self.callback(bpy.data.scenes.remove, scene)
            scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
            self._layer = scene.view_layers[0]

    def _copy(self, source: bpy.types.Scene, *, keep_objects: bool) -> None:
        scene = self._scene = source.copy()
        self.callback(bpy.data.scenes.remove, scene)
        self._layer = scene.view_layers[bpy.context.view_layer.name]
        scene.sequence_editor_clear()
        scene.render.frame_map_old = scene.render.frame_map_new = 100
        if world := scene.rigidbody_world:
            world.collection = world.constraints = None
        if not keep_objects:
            _empty(scene, self._layer)


def _empty(scene: Any, kept_layer: Any) -> None:
    for layer in scene.view_layers[:]:
        if layer != kept_layer:
            scene.view_layers.remove(layer)
    for members in (scene.collection.objects, scene.collection.children):
        for member in members[:]:
            members.unlink(member)
    scene.background_set = None


def _borrow(stack: ExitStack, obj: Any) -> None:
    if obj.animation_data is None:
        obj.animation_data_create()
        stack.callback(obj.animation_data_clear)
    animation = obj.animation_data
    if animation.use_tweak_mode:
        for strip in nla_strips(animation):  # leaving the mode would fit each to its action
            override(stack, strip, "use_sync_length", False)
        override(stack, animation, "use_tweak_mode", False)
    for name, value in _ACTION_ALONE.items():
        override(stack, animation, name, value)
    if hasattr(animation, "last_slot_identifier"):
        stack.callback(setattr, animation, "last_slot_identifier", animation.last_slot_identifier)
    stack.callback(assign, obj, active_take(obj))
