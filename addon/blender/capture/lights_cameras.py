"""Reads lights and cameras."""

import math
from typing import Any

import bpy

from ...core.report import Error, Report, quoted
from ...snapshot import Camera, Light
from .emitters import has_nodes, read_emitted, renders_with_cycles
from .images import ImageLibrary


def read_light(obj: Any) -> Light:
    """Reads a lamp. Of its nodes, which only Cycles draws, it applies the constant inputs."""
    light = obj.data
    color = tuple(light.color)
    if getattr(light, "use_temperature", False):
        color = tuple(a * b for a, b in zip(color, light.temperature_color, strict=True))
    energy = light.energy * 2 ** getattr(light, "exposure", 0.0)
    if not getattr(light, "normalize", True):
        energy *= light.area(matrix_world=obj.matrix_world)
    unbaked = None
    if has_nodes(light) and renders_with_cycles():
        found = Report()
        user = f"The light {quoted(light.name)}"
        tint, strength = read_emitted(light, user, ImageLibrary(found), found)
        if isinstance(tint, tuple):
            color = tuple(a * max(b, 0) for a, b in zip(color, tint, strict=True))
        if isinstance(strength, tuple):
            energy *= strength[0]
        if found.warnings or not (isinstance(tint, tuple) and isinstance(strength, tuple)):
            library = light.original.library  # baking reads the nodes again, and gives the warnings
            unbaked = light.name, library and library.filepath
    cone, blend = (light.spot_size, light.spot_blend) if light.type == "SPOT" else (0.0, 0.0)
    _require_finite(obj, *color, energy, light.cutoff_distance, cone, blend)
    return Light(
        kind=light.type,
        color=(color[0], color[1], color[2]),
        energy=energy,
        reach=light.cutoff_distance,
        outer_cone=cone,
        inner_cone=cone * (1 - blend),
        casts_shadows=light.use_shadow,
        unbaked=unbaked,
        **_area_fields(obj) if light.type == "AREA" else {},
    )


def _area_fields(obj: Any) -> dict[str, Any]:
    light = obj.data
    size = light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    _require_finite(obj, *size, light.spread)
    shape = "ELLIPSE" if light.shape in ("DISK", "ELLIPSE") else "RECTANGLE"
    return {"shape": shape, "size": size, "spread": light.spread}


def read_camera(obj: Any, report: Report) -> Camera:
    camera = obj.data
    if camera.type not in ("PERSP", "ORTHO") or camera.shift_x or camera.shift_y:
        report.warn(
            "CAMERA_APPROXIMATED",
            f"{quoted(obj.name)}: a camera's shift and panorama are left out",
        )
    # Unlike angle_y, the frame follows the render's aspect and the sensor fit.
    top_right, _, bottom_left, _ = camera.view_frame(scene=bpy.context.scene)
    width, height, _ = top_right - bottom_left
    _require_finite(obj, width, height, camera.clip_start, camera.clip_end)
    is_orthographic = camera.type == "ORTHO"
    return Camera(
        vertical_angle=(
            camera.angle_y if is_orthographic else 2 * math.atan2(height / 2, -top_right.z)
        ),
        aspect=width / height if height else 1.0,
        near=camera.clip_start,
        far=camera.clip_end,
        ortho_height=height if is_orthographic else None,
    )


def _require_finite(obj: bpy.types.Object, *values: float) -> None:
    if not all(abs(value) < 3e38 for value in values):
        raise Error("NOT_FINITE", f"{quoted(obj.name)}: a setting is NaN or infinite; reset it")
