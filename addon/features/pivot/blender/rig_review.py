"""Shows and corrects a rig: colours its parts, settles close calls, and moves pivots."""

import colorsys
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....blender import arrays
from ....blender.build.shading import replace_normals
from ....core.arrays import F64
from ....core.report import Error, listed
from .rigged_plant import CANDIDATES, rigged_parts

_OWN_COLOR = "_meshport_color"  # on a coloured part: the colour that it had
_VIEW_COLORS = "_meshport_view_colors"  # on the scene: what each viewport showed
_LEVEL_COLORS = (
    (0.80, 0.10, 0.05),
    (0.95, 0.60, 0.02),
    (0.05, 0.30, 0.90),
    (0.10, 0.65, 0.20),
    (0.65, 0.15, 0.75),
    (0.10, 0.75, 0.80),
)
_ROOT_COLOR = (0.6, 0.6, 0.6)
_GOLDEN_RATIO = 0.618034  # hues this far apart never come close to the last few


def ancestors(obj: Object) -> Iterator[Any]:
    """Yields the mesh objects above an object, nearest first."""
    while (obj := obj.parent) is not None:
        if obj.type == "MESH":
            yield obj


def color_parts(by: str) -> None:
    """Colours the parts in the viewport by "level" or "parent". "none" restores their colours."""
    families: dict[Any, int] = {}
    for part in rigged_parts():
        if by == "none":
            if _OWN_COLOR in part:
                part.color = part[_OWN_COLOR][:]
                del part[_OWN_COLOR]
            continue
        if _OWN_COLOR not in part:
            part[_OWN_COLOR] = part.color[:]
        above = list(ancestors(part))
        if by == "level":
            color = _LEVEL_COLORS[len(above) % len(_LEVEL_COLORS)]
        elif above:
            hue = families.setdefault(above[0], len(families)) * _GOLDEN_RATIO % 1
            color = colorsys.hsv_to_rgb(hue, 0.9, 0.85)
        else:
            color = _ROOT_COLOR
        part.color = (*color, 1)
    _show_object_colors(by != "none")


def _show_object_colors(wanted: bool) -> None:
    scene: Any = bpy.context.scene
    screens: list[Any] = [bpy.context.screen] if wanted else bpy.data.screens[:]
    earlier = dict(scene.pop(_VIEW_COLORS, {}))
    for screen in filter(None, screens):
        for place, area in enumerate(screen.areas):
            if area.type != "VIEW_3D":
                continue
            shading, key = area.spaces.active.shading, f"{place} {screen.name[:12]}"
            if wanted:
                earlier.setdefault(key, f"{shading.type} {shading.color_type}")
                shading.type, shading.color_type = "SOLID", "OBJECT"
            elif key in earlier and (shading.type, shading.color_type) == ("SOLID", "OBJECT"):
                kind, shading.color_type = earlier[key].split()
                shading.type = kind
    if wanted:
        scene[_VIEW_COLORS] = earlier


def other_candidate(part: Any) -> Any:
    """Returns the other likely parent of a part that was a close call, or None."""
    if CANDIDATES not in part:
        return None
    candidates = part[CANDIDATES].values()
    return next((obj for obj in candidates if obj and obj != part.parent), None)


def reparent(part: Object, parent: Object) -> None:
    """Changes a part's parent without moving it."""
    place = part.matrix_world.copy()
    part.parent = parent
    _place(part, place, parent.matrix_world)


def check_editable(parts: Collection[Object]) -> None:
    def is_linked(data: Any) -> bool:
        return bool(data.library or data.override_library)

    if linked := [part.name for part in parts if is_linked(part) or is_linked(part.data)]:
        raise Error("LINKED", f"These are linked from a library: {listed(linked)}; make them local")


def move_pivots(pivots: Mapping[Any, F64]) -> None:
    """Gives the parts these world matrices. Their geometry and their children do not move."""
    places = {}
    for part, pivot in pivots.items():
        # A mirrored part stays mirrored, so that its faces need no flipping.
        mirror = np.diag([1, 1, -1 if part.matrix_world.is_negative else 1, 1])
        places[part] = Matrix((pivot @ mirror).tolist())
    shifts = {part: place.inverted() @ part.matrix_world for part, place in places.items()}
    everything: list[Any] = bpy.data.objects[:]
    for obj in everything:
        if obj.parent in shifts and obj not in shifts:
            obj.matrix_parent_inverse = shifts[obj.parent] @ obj.matrix_parent_inverse
    for part, place in places.items():
        if part.data.users - part.data.use_fake_user > 1:
            part.data = part.data.copy()
        _transform(part.data, shifts[part])
        parent = part.parent
        _place(part, place, parent and places.get(parent, parent.matrix_world))
    bpy.context.view_layer.update()


def _place(part: Object, place: Matrix, parent_place: Matrix | None) -> None:
    if parent_place is not None:
        part.parent_type = "OBJECT"
        part.matrix_parent_inverse = parent_place.inverted_safe()
    part.matrix_basis = place


def _transform(data: Any, matrix: Matrix) -> None:
    has_normals = data.has_custom_normals
    normals = arrays.floats(data.corner_normals, "vector", 3 * len(data.loops)).reshape(-1, 3)
    data.transform(matrix, shape_keys=True)
    data.update()
    if has_normals:
        turned = normals @ np.array(matrix.to_3x3().inverted_safe(), np.float32)
        replace_normals(data, turned / np.linalg.norm(turned, axis=1, keepdims=True).clip(1e-20))
