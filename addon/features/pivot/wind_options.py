"""The wind shader's parameters, and what the wind needs of a bake."""

from dataclasses import dataclass

from ...core.options import option, validate

LEVELS = 32  # how many levels the wind shader follows
TEXTURES = {"pivot_index": "PivotPoint+Index", "axis_extent": "Xaxis+Xextent"}
KINDS = ("trunk", "branch", "twig", "leaf")  # each has its own bend and speed


def _bend(parts: str) -> float:
    return option(1.0, "Bend", f"Multiplies the bend of {parts}", min=0.0)


def _speed(parts: str) -> float:
    return option(1.0, "Speed", f"Multiplies the frequency of {parts}", min=0.0)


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
    side_sway: float = option(
        0.5, "Side Sway", "The swing across the wind, as a share of the sway", min=0.0
    )
    twist: float = option(
        0.5, "Twist", "The swing about a part's own axis, as a share of the sway", min=0.0
    )
    flutter: float = option(
        2.0, "Flutter", "How far leaves flap and roll, as a multiple of the strength", min=0.0
    )
    flutter_frequency: float = option(
        1.2, "Flutter Frequency", "Flaps a second of a leaf 1 m long", min=0.0
    )
    gust_strength: float = option(
        0.4, "Gust Strength", "How far gusts raise and lower the strength, as a share", min=0.0
    )
    gust_size: float = option(50.0, "Gust Size", "Metres from one gust to the next", min=0.01)
    gust_speed: float = option(6.0, "Gust Speed", "Metres a second that gusts travel", min=0.0)
    phase_spread: float = option(
        0.4, "Phase Spread", "Radians that plants are out of step for each metre apart", min=0.0
    )
    trunk_bend: float = _bend("the whole plant")
    trunk_speed: float = _speed("the whole plant")
    branch_bend: float = _bend("the trunk's children")
    branch_speed: float = _speed("the trunk's children")
    twig_bend: float = _bend("all deeper wood")
    twig_speed: float = _speed("all deeper wood")
    leaf_bend: float = _bend("leaves")
    leaf_speed: float = _speed("leaves")

    def __post_init__(self) -> None:
        validate(self)
