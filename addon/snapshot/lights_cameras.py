"""Lights and cameras. Both look down their node's -Z, with +Y up. Angles are in radians."""

from dataclasses import dataclass

from ..core.arrays import Vec3


@dataclass(frozen=True, kw_only=True)
class Light:
    kind: str  # POINT, SUN, SPOT or AREA
    color: Vec3  # linear
    energy: float
    reach: float
    outer_cone: float = 0.0  # the full angle
    inner_cone: float = 0.0
    casts_shadows: bool = True
    # Of an area light, which lies in its node's XY plane and is scaled with it.
    shape: str = ""  # RECTANGLE or ELLIPSE
    size: tuple[float, float] = (0.0, 0.0)  # its whole width and height
    spread: float = 0.0  # the full angle into which each point of it shines
    # The name and library of a lamp whose nodes Cycles has yet to work out. Formats never see one.
    unbaked: tuple[str, str | None] | None = None


@dataclass(frozen=True, kw_only=True)
class Camera:
    vertical_angle: float
    aspect: float
    near: float
    far: float
    ortho_height: float | None = None
