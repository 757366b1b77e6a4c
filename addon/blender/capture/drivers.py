"""Finds the drivers of a file, and warns of those whose values an export cannot have."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import bpy

from ...core.report import Report, listed
from ..context.preserve_unkeyed_pose import animated_data

# Any use of bpy but for a scene's frame, which does follow a clip.
_DIRECT_READ = re.compile(r"\bbpy\.(?!(?:context\.scene|data\.scenes\[[^]]*\])\.frame_)")


def all_drivers() -> Iterator[Any]:
    """Yields the F-curve of every driver in the file."""
    for owner in animated_data():
        yield from owner.animation_data.drivers


def warn_of_blocked_drivers(report: Report) -> None:
    """Names the drivers that Blender tried to run, and refused because scripts are off."""
    if not bpy.app.autoexec_fail:
        return
    blocked = [c for c in all_drivers() if needs_python(c) and not c.driver.is_valid]
    if blocked:
        report.warn(
            "DRIVER_BLOCKED",
            f"Python scripts are off for this file, so these drivers did not run and their values "
            f"are wrong: {_names(blocked)}; if you trust the file, allow its scripts in Blender, "
            "or run: blender --background --enable-autoexec FILE -c meshport ...",
            len(blocked),
        )


def warn_of_direct_reads(objects: Iterable[bpy.types.Object], report: Report) -> None:
    """Names the objects' drivers that read data through `bpy`, which stands still in clips."""
    curves = (c for obj in objects if obj.animation_data for c in obj.animation_data.drivers)
    running = (curve for curve in curves if needs_python(curve) and curve.driver.is_valid)
    if direct := [curve for curve in running if _DIRECT_READ.search(curve.driver.expression)]:
        report.warn(
            "DRIVER_READS_DATA",
            f"What these drivers read through bpy is not animated in clips: {_names(direct)}; "
            "if it should be, read it through a driver variable",
            len(direct),
        )


def needs_python(curve: bpy.types.FCurve) -> bool:
    """Tells whether the driver is on, and too complex for Blender to evaluate without Python."""
    driver = curve.driver
    return driver.type == "SCRIPTED" and not (curve.mute or driver.is_simple_expression)


def _names(curves: Iterable[Any]) -> str:
    materials = {material.node_tree: material for material in bpy.data.materials[:]}
    return listed(sorted({f"{_owner_name(c.id_data, materials)}: {c.data_path}" for c in curves}))


def _owner_name(owner: Any, materials: Mapping[Any, Any]) -> str:
    """Returns the name to show. Shape keys and node trees go by their owners' names."""
    if isinstance(owner, bpy.types.Key):
        return str(owner.user.name)
    return str(materials.get(owner, owner).name)
