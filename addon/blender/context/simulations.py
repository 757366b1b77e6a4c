"""Keeps the caches of played simulations, which Blender drops when anything they use changes."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy


@contextmanager
def caches_held() -> Iterator[None]:
    """Marks each played simulation as baked for the block, so that no change clears its cache.

    A simulation that is held does not advance past the frames that it has.
    """
    with ExitStack() as stack:
        caches = [cache for cache in _point_caches() if _can_hold(cache)]
        for cache in caches:
            stack.callback(_release, cache, was_outdated=cache.is_outdated)
            with bpy.context.temp_override(point_cache=cache):
                bpy.ops.ptcache.bake_from_cache()
        if caches:
            stack.callback(_evaluate_changes)
        yield


@contextmanager
def sparing_caches(stack: ExitStack) -> Iterator[None]:
    """Holds the caches while the block makes changes, and again while `stack` undoes them.

    In between, simulations can be played.
    """
    while_undoing = stack.enter_context(ExitStack())
    try:
        with caches_held():
            yield
    finally:
        stack.callback(lambda: while_undoing.enter_context(caches_held()))


def _point_caches() -> Iterator[Any]:
    if world := bpy.context.scene.rigidbody_world:
        yield world.point_cache
    objects: list[Any] = bpy.data.objects[:]
    for obj in objects:
        for modifier in obj.modifiers[:]:
            if modifier.type in ("CLOTH", "SOFT_BODY"):
                yield modifier.point_cache
            elif modifier.type == "PARTICLE_SYSTEM":
                yield modifier.particle_system.point_cache
            elif modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
                yield from (s.point_cache for s in modifier.canvas_settings.canvas_surfaces)


def _can_hold(cache: bpy.types.PointCache) -> bool:
    """Tells whether the cache has frames to lose and can be marked. Linked data cannot."""
    count = re.search(r"\d+", cache.info)  # such as "20 frames in memory", in any language
    frames = int(count[0]) if count else 0
    is_at_start = bpy.context.scene.frame_current <= cache.frame_start
    if cache.is_baked or cache.use_external or frames == 0 or (frames == 1 and is_at_start):
        return False
    operator: Any = bpy.ops.ptcache.bake_from_cache
    with bpy.context.temp_override(point_cache=cache):
        return bool(operator.poll())


def _evaluate_changes() -> None:
    """Lets each view layer see the changes now. It would clear the caches if it saw them later."""
    for layer in bpy.context.scene.view_layers:
        if layer.depsgraph:
            layer.depsgraph.update()


def _release(cache: bpy.types.PointCache, *, was_outdated: bool) -> None:
    with bpy.context.temp_override(point_cache=cache):
        if cache.is_outdated and not was_outdated:
            bpy.ops.ptcache.bake(bake=False)  # on a baked cache this only clears that mark
        bpy.ops.ptcache.free_bake()  # which keeps the frames
