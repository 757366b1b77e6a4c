"""The wind shader's parameters, and what the wind needs of a bake."""

from dataclasses import dataclass

from ...core.options import option, validate

LEVELS = 32  # how many levels the wind shader follows
TEXTURES = {"pivot_index": "PivotPoint+Index", "axis_extent": "Xaxis+Xextent"}


@dataclass(frozen=True, kw_only=True)
class WindOptions:
    wind_direction: tuple[float, float, float] = option(
        (1.0, 0.0, 0.0), "Direction", "In the world, in Blender's axes; its length does not matter"
    )
    wind_strength: float = option(
        0.12, "Strength", "Radians at the tip of a part 1 m long, across the wind", min=0.0
    )
    sway: float = option(0.7, "Sway", "How far the bend swings, as a share of it", min=0.0)
    frequency: float = option(0.5, "Frequency", "Swings a second of a part 1 m long", min=0.0)
    time_scale: float = option(1.0, "Time Scale", "Multiplies the scene's time; 0 freezes the pose")
    time_offset: float = option(0.0, "Time Offset", "Seconds added to the time")

    def __post_init__(self) -> None:
        validate(self)
