"""Plays actions apart from the user's scene, and leaves their owners as they were."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...core.report import Error, quoted
from ..actions import Take, active_take, nla_strips
from ..context.preserve_unkeyed_pose import animated_data, clear_pose, keep_unkeyed_changes
from ..context.simulations import caches_held
from ..context.temporary_settings import override
from .drivers import all_drivers, needs_python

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
    """A temporary scene for playing actions, made on first use and removed on closing.

    Only the objects that are put on it, and what they follow, are evaluated. Its dependency graph
    is not the active one, so it writes nothing back to the user's data. If drivers read the current
    scene or view layer, it is a copy of that scene, so that they find the same values.
    """

    def __init__(self) -> None:
        super().__init__()
        self._scene: Any = None
        self._layer: Any = None
        self._has_scripts = False  # drivers in Python, which may read the user's scene's frame
        self.objects_played: set[Any] = set()

    @contextmanager
    def borrow(self, objects: Collection[Any], at_rest: Iterable[Any]) -> Iterator[None]:
        """Makes each object ready to play one action alone. `at_rest` are armatures among them."""
        if self._scene is None:
            self._create()
        with ExitStack() as stack:
            animated = animated_data() if self._has_scripts else ()
            keep_unkeyed_changes(stack, {*objects, *animated})
            stack.callback(bpy.context.view_layer.update)
            if self._has_scripts:
                scene = bpy.context.scene
                stack.callback(setattr, scene, "frame_current", scene.frame_current)
            for obj in objects:
                _borrow(stack, obj)
            for armature in at_rest:
                override(stack, armature.data, "pose_position", "POSE")
                clear_pose(armature)
            yield

    @contextmanager
    def showing(self, objects: Iterable[bpy.types.Object]) -> Iterator[None]:
        """Links borrowed objects into the temporary scene for the block."""
        linked = self._scene.collection.objects
        present = set(linked)
        with ExitStack() as stack:
            for obj in objects:
                if obj not in present:
                    linked.link(obj)
                    stack.callback(linked.unlink, obj)
                obj.update_tag()  # a fresh copy, without what the last action did to it
                self.objects_played.add(obj)
            yield

    def go_to(self, frame: int) -> Any:
        """Evaluates a frame, and returns the dependency graph that holds the result."""
        if self._has_scripts:
            bpy.context.scene.frame_current = frame  # which evaluates nothing
        self._scene.frame_set(frame)
        return self._layer.depsgraph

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
    override(stack, obj, "hide_viewport", False)
    if hasattr(animation, "last_slot_identifier"):
        stack.callback(setattr, animation, "last_slot_identifier", animation.last_slot_identifier)
    stack.callback(assign, obj, active_take(obj))
