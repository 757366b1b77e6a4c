"""Rigs foliage for a Pivot Painter bake, and corrects the rig."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....blender.capture.scene import capture
from ....blender.context.modes import leave_mode, object_mode
from ....blender.context.temporary_settings import collector_paused, windowed
from ....core.report import Error, Report, listed
from ....snapshot.request import CaptureRequest
from ..format.foliage import fit_pivot
from ..format.parts import find_parts
from ..format.rigging import rig_plant
from ..options import FoliageOptions
from .build_parts import add_rig, plain_shading
from .merged_mesh import cursor_location
from .rig_review import ancestors, check_editable, move_pivots
from .rigged_plant import CANDIDATES, sources_of, temporarily_visible


def rig_foliage(
    obj: Object | Iterable[Object], options: FoliageOptions, report: Report
) -> list[Object]:
    """Cuts a mesh, or several that make one plant, into parented parts. Returns them by level."""
    request = CaptureRequest(
        colors=True, named_layers=True, triangles=True, instance_paths=True, properties=True
    )
    with windowed(), collector_paused():
        sources = sources_of(_mesh_objects(obj))
        with object_mode(), temporarily_visible(sources):
            scene = capture(set(sources), request, report).scene
            if not any(mesh.face_count for mesh in scene.meshes):
                names = listed(source.name for source in sources)
                raise Error("ONE_PART", f"{names} has no faces; choose the mesh of a plant")
            shading = plain_shading(sources, scene)
            name = sources[0].name.encode()[:50].decode(errors="ignore")  # room for a number
            plant = rig_plant(name, find_parts(scene), options, cursor_location(), report, shading)
        for busy in (*sources, bpy.context.object or sources[0]):
            leave_mode(busy)  # what is hidden or removed cannot be edited
        parts = add_rig(plant, scene, sources, report)
        report.stats |= {"parts": len(parts), "levels": int(plant.foliage.levels.max()) + 1}
        report.stats["close_calls"] = sum(CANDIDATES in part for part in parts)
    return parts


def recompute_pivots(objects: Iterable[Object]) -> None:
    """Fits each part's pivot and axis to the parent that it has now."""
    parents = {part: next(ancestors(part), None) for part in _mesh_objects(objects)}
    check_editable(parents)
    wanted = {*parents, *filter(None, parents.values())}
    with object_mode(), temporarily_visible(wanted):
        request = CaptureRequest(normals=False, uvs=False, triangles=True, instance_paths=True)
        scene = capture(wanted, request, Report()).scene
        shapes: dict[str | None, Any] = {
            node.name: (scene.meshes[node.mesh], node.matrix)
            for node in scene.nodes
            if node.mesh is not None and not node.instance
        }
        if empty := [part.name for part in parents if part.name not in shapes]:
            raise Error("EMPTY", f"These show no faces to fit a pivot to: {listed(empty)}")
        ground = None, np.eye(4)
        move_pivots(
            {
                part: fit_pivot(*shapes[part.name], *shapes.get(parent and parent.name, ground))
                for part, parent in parents.items()
            }
        )


def _mesh_objects(given: object) -> list[Any]:
    items: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not items or not all(isinstance(item, Object) for item in items):
        raise Error("BAD_OPTION", f"{given!r} is no object; give a mesh object, or a list of them")
    if others := [item.name for item in items if item.type != "MESH"]:
        raise Error(
            "BAD_OPTION", f"These are no meshes: {listed(others)}; use Object > Convert > Mesh"
        )
    return list(dict.fromkeys(item.original for item in items))
