"""Writes .light and .cam files."""

import math

import numpy as np

from ....core.arrays import F64
from ....core.report import Report, quoted
from ....snapshot import Camera, Light
from . import text

_KINDS = {"SUN": "Directional", "SPOT": "Spot"}


def light_text(name: str, light: Light, to_world: F64, for_engine: bool, report: Report) -> bytes:
    """Returns a .light file. `to_world` maps the light's Blender axes to the file's world."""
    area: dict[str, object] = {}
    if light.kind == "AREA" and for_engine:
        report.warn("AREA_LIGHT", f"{quoted(name)}: an area light is exported as a point light")
    elif light.kind == "AREA":
        area = {
            "AreaShape": light.shape.title(),
            "AreaWidth": text.vector(*to_world[:3, 0] * light.size[0], 0),
            "AreaHeight": text.vector(*to_world[:3, 1] * light.size[1], 0),
            "Spread": text.number(math.degrees(light.spread)),
        }
    color = text.vector(*light.color)
    return text.document(
        {
            "Type": _KINDS.get(light.kind, "Point"),
            "Color": f"{color} 1" if for_engine else color.replace(" ", ", "),
            "Energy": text.number(light.energy),
            "Intensity": text.number(light.energy * intensity_share(light)),
            "Radius": text.number(light.reach),
            "Range": text.number(light.reach),
            "Direction": text.vector(*-_axis(to_world, 2), 0),
            "OuterAngle": text.number(math.degrees(light.outer_cone)),
            "InnerAngle": text.number(math.degrees(light.inner_cone)),
            "CastShadows": int(light.casts_shadows),
            **area,
        }
    )


def intensity_share(light: Light) -> float:
    return 1 if light.kind == "SUN" else 1 / (4 * math.pi)


def camera_text(camera: Camera, to_world: F64) -> bytes:
    position = to_world[:3, 3]
    return text.document(
        {
            "Position": text.vector(*position, 1),
            "Target": text.vector(*(position - _axis(to_world, 2)), 1),
            "Up": text.vector(*_axis(to_world, 1), 0),
            "Projection": "Perspective" if camera.ortho_height is None else "Orthographic",
            "FOV": text.number(math.degrees(camera.vertical_angle)),
            "OrthoHeight": text.number(camera.ortho_height or 0),
            "Aspect": text.number(camera.aspect),
            "NearZ": text.number(camera.near),
            "FarZ": text.number(camera.far),
            "Speed": 2.0,
        }
    )


def _axis(matrix: F64, index: int) -> F64:
    length = float(np.linalg.norm(matrix[:3, index]))
    return matrix[:3, index] / length if length else np.eye(3)[index]
