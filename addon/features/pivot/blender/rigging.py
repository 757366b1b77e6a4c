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
from ..format.find_parts import fit_pivot
from ..format.parts import find_parts
from ..format.rigging import rig_plant
from ..options import FoliageOptions
from . import rigged_plant
from .build_parts import add_rig, plain_shading
from .merged_mesh import cursor_location
from .rig_review import ancestors, check_editable, move_pivots
from .rigged_plant import shown


def rig_foliage(
    obj: Object | Iterable[Object], chosen: FoliageOptions, report: Report
) -> list[Object]:
    """Cuts a mesh, or several that make one plant, into parented parts. Returns them by level."""

    needs = CaptureRequest(colors=True, named_layers=True, triangles=True, instance_paths=True)
    with windowed(), collector_paused():
        sources = rigged_plant.sources_of(_meshes(obj))
        with object_mode(), rigged_plant.shown(sources):
            scene, _ = capture(set(sources), needs, report)
            if not any(mesh.face_count for mesh in scene.meshes):
                names = listed(source.name for source in sources)
                raise Error("ONE_PART", f"{names} has no faces; choose the mesh of a plant")
            shading = plain_shading(sources, scene)
            name = sources[0].name.encode()[:50].decode(errors="ignore")  # room for a number
            plant = rig_plant(name, find_parts(scene), chosen, cursor_location(), report, shading)
        for busy in (*sources, bpy.context.object or sources[0]):
            leave_mode(busy)  # what is hidden or removed cannot be edited
        parts = add_rig(plant, scene, sources, report)
        report.stats |= {"parts": len(parts), "levels": int(plant.foliage.levels.max()) + 1}
        report.stats["close_calls"] = sum(rigged_plant.CANDIDATES in part for part in parts)
    return parts


def recompute_pivots(objects: Iterable[Object]) -> None:
    """Fits each part's pivot and axis to the parent that it has now."""

    parents = {part: next(ancestors(part), None) for part in _meshes(objects)}
    check_editable(parents)
    wanted = {*parents, *filter(None, parents.values())}
    with object_mode(), shown(wanted):
        needs = CaptureRequest(normals=False, uvs=False, triangles=True, instance_paths=True)
        scene, _ = capture(wanted, needs, Report())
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


def _meshes(given: object) -> list[Any]:

    items: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not items or not all(isinstance(item, Object) for item in items):
        raise Error("BAD_OPTION", f"{given!r} is no object; give a mesh object, or a list of them")
    if others := [item.name for item in items if item.type != "MESH"]:
        raise Error(
            "BAD_OPTION", f"These are no meshes: {listed(others)}; use Object > Convert > Mesh"
        )
    return list(dict.fromkeys(item.original for item in items))
