"""Changes that an export makes to the scene, each undone when its `with` block ends."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy

from ...core.report import Error
from ..actions import animates
from .preserve_unkeyed_pose import animated_data, keep_unkeyed_changes
from .simulations import sparing_caches

# Settings that have a twin for rendering: (viewport, render).
_RENDER_TWINS = (
    ("levels", "render_levels"),
    ("steps", "render_steps"),
    ("viewport_resolution", "resolution"),
    ("show_viewport", "show_render"),
)


class ArmatureParent(NamedTuple):
    """Stands for the Armature modifier that Blender adds unseen if the parent type is Armature."""

    object: bpy.types.Object


def override(stack: ExitStack, owner: Any, name: str, value: object) -> None:
    """Sets a property until the stack closes. One that is right already is not touched."""
    earlier = getattr(owner, name)
    if earlier != value:
        setattr(owner, name, value)
        stack.callback(setattr, owner, name, earlier)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses Python's cycle collector, which would walk a growing snapshot and free nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def windowed() -> Iterator[None]:
    """Gives the context a window for the block, since `blender FILE -c` leaves it without one.

    Without a window there is no selection or mode, and removing a scene crashes Blender.
    """
    context = bpy.context
    windows = context.window_manager.windows
    if context.window or not windows:
        yield
        return
    window = next((window for window in windows if window.scene == context.scene), windows[0])
    with context.temp_override(window=window):
        yield


def unit_scale() -> float:
    """Returns the metres in one of the scene's units, as typed and not as float32 has it."""
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def frame_range(start: int | None, end: int | None) -> range:
    """Returns the frames from start to end. None stands for the scene's own start or end."""
    scene = bpy.context.scene
    start = scene.frame_start if start is None else start
    end = scene.frame_end if end is None else end
    if start > end:
        raise Error("BAD_OPTION", f"The start frame, {start}, is after the end frame, {end}")
    return range(start, end + 1)


@contextmanager
def kept_frame(*, as_rendered: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that goes to a frame, and returns to the current frame afterwards."""
    scene = bpy.context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe
    with ExitStack() as stack:
        with sparing_caches(stack):
            stack.callback(bpy.context.view_layer.update)
            keep_unkeyed_changes(stack, animated_data())
            for obj in bpy.data.objects[:] if as_rendered else ():
                if animates(obj, "hide_render"):  # Blender plays nothing on a disabled object
                    override(stack, obj, "hide_viewport", False)
        stack.callback(scene.frame_set, frame, subframe=subframe)
        yield scene.frame_set


@contextmanager
def evaluation(
    *, modifiers: bool, as_rendered: bool, at_rest: bool = False
) -> Iterator[dict[bpy.types.Object, Any]]:
    """Makes the viewport's evaluation, the only one that Python has, use the wanted settings.

    `at_rest` switches off the Armature modifiers that can become skins. They are yielded, by
    object, with an ArmatureParent where the parent deforms it.
    """
    if modifiers and not as_rendered and not (at_rest and bpy.data.armatures):
        yield {}
        return
    with ExitStack() as stack:
        with sparing_caches(stack):
            if as_rendered:
                _show_as_rendered(stack)
                _simplify_as_rendered(stack)
                _particles_as_rendered(stack)
            skinned = _skinning_modifiers() if at_rest else {}
            for obj, modifier in skinned.items():
                if isinstance(modifier, ArmatureParent):
                    _stop_parent_deforming(stack, obj)
                else:
                    override(stack, modifier, "show_viewport", False)
            for obj in () if modifiers else bpy.data.objects[:]:
                for modifier in obj.modifiers:
                    override(stack, modifier, "show_viewport", False)
        yield skinned


def _skinning_modifiers() -> dict[bpy.types.Object, Any]:
    found: dict[bpy.types.Object, Any] = {}
    objects: list[Any] = bpy.data.objects[:] if bpy.data.armatures else []
    for obj in objects:
        for modifier in obj.modifiers if obj.type == "MESH" else ():
            is_on = modifier.type == "ARMATURE" and modifier.show_viewport
            if is_on and modifier.use_vertex_groups and modifier.object and modifier.object.pose:
                found.setdefault(obj, modifier)
        if obj.type == "MESH" and obj.parent_type == "ARMATURE" and obj.parent and obj.parent.pose:
            found.setdefault(obj, ArmatureParent(obj.parent))
    return found


def _stop_parent_deforming(stack: ExitStack, obj: Any) -> None:
    inverse = obj.matrix_parent_inverse.copy()

    def set_type(kind: str) -> None:
        obj.parent_type = kind  # which clears the inverse
        obj.matrix_parent_inverse = inverse
        obj.update_tag(refresh={"DATA"})  # or Blender keeps the mesh that it has

    set_type("OBJECT")
    stack.callback(set_type, "ARMATURE")


def _show_as_rendered(stack: ExitStack) -> None:
    view_layer = bpy.context.view_layer
    for obj in bpy.context.selected_objects:  # hiding deselects
        stack.callback(obj.select_set, True)
    for collection in bpy.data.collections[:]:
        override(stack, collection, "hide_viewport", collection.hide_render)
    layers = [view_layer.layer_collection]
    for layer in layers:
        override(stack, layer, "hide_viewport", False)
        layers += layer.children
    for obj in view_layer.objects[:]:
        if obj.hide_get():
            obj.hide_set(False)
            stack.callback(obj.hide_set, True)
    for obj in bpy.data.objects[:]:
        override(stack, obj, "hide_viewport", obj.hide_render)
        override(stack, obj, "show_instancer_for_viewport", obj.show_instancer_for_render)
        for modifier in obj.modifiers:
            for viewport, render in _RENDER_TWINS:
                if hasattr(modifier, viewport) and hasattr(modifier, render):
                    override(stack, modifier, viewport, getattr(modifier, render))
    curves: list[Any] = bpy.data.curves[:]
    for curve in curves:
        for name in ("resolution_u", "resolution_v"):
            if resolution := getattr(curve, f"render_{name}"):
                # The curve's own setting would overwrite each spline's for good. Text has none.
                for owner in curve.splines[:] or [curve]:
                    override(stack, owner, name, resolution)
    for ball in bpy.data.metaballs[:]:
        override(stack, ball, "resolution", ball.render_resolution)


def _simplify_as_rendered(stack: ExitStack) -> None:
    render = bpy.context.scene.render
    if render.use_simplify:
        override(stack, render, "simplify_subdivision", render.simplify_subdivision_render)
        override(stack, render, "simplify_child_particles", render.simplify_child_particles_render)
        override(stack, render, "simplify_volumes", 1.0)
        override(stack, render, "use_simplify_normals", False)


def _particles_as_rendered(stack: ExitStack) -> None:
    for settings in bpy.data.particles[:]:
        override(stack, settings, "display_method", "RENDER")
        override(stack, settings, "display_percentage", 100)
        override(stack, settings, "display_step", settings.render_step)
        if settings.child_type != "NONE":
            override(stack, settings, "child_percent", settings.rendered_child_count)
