"""The wind's constants, which the Godot shaders and the preview both take from here."""

from dataclasses import asdict, dataclass

from ....core.arrays import Vec3
from ....core.options import specs
from ..wind_options import LEVELS, WindOptions


@dataclass(frozen=True)
class Constants:
    """In the shaders, each has its name in capitals."""

    rollover: float = 3600.0  # seconds after which Godot's clock starts again
    round_up: float = 0.4871  # not a half, where round frequencies would tie
    smallest: float = 0.05  # metres; smaller parts move as one of this size does
    largest: float = 60.0
    least_extent: float = 0.08  # metres, of an 8-bit extent, for a bake without wind_parts
    full_extent: float = 20.48
    bend_power: float = -0.25  # of a part's size
    rate_power: float = -0.5
    rate_steps: float = 2.0  # frequencies in an octave
    bob: float = 0.7  # the swing up and down, as a share of that across the wind
    # Each of these holds three waves: along the wind, across it, and about the axis.
    rates: Vec3 = (1.0, 0.77, 1.31)
    phases: Vec3 = (1.0, -0.83, 1.19)
    starts: Vec3 = (0.0, 1.9, 4.1)
    # Each of these holds the three waves that add up to the gusts.
    gust_rates: Vec3 = (1.0, 1.73, 2.91)
    gust_slants: Vec3 = (0.13, -0.61, 0.97)
    gust_shares: Vec3 = (0.55, 0.3, 0.15)
    # These turn a place or a direction into a phase, and are in Godot's axes.
    part_phase: Vec3 = (17.0, 23.0, 29.0)
    axis_phase: Vec3 = (3.1, 2.3, 4.3)
    plant_phase: Vec3 = (0.8, 0.0, 0.6)
    row_phase: Vec3 = (0.6, 0.0, -0.8)
    row_bend: float = 1.0  # radians by which rows of plants in step are broken up
    heading_phase: Vec3 = (1.3, 0.0, 0.9)


CONSTANTS = Constants()


def cull_margin(radius: float) -> float:
    """Returns how far a strong wind takes a model of this radius out of its bounds."""
    return radius / 2


def _declaration(name: str, value: object, hint: str = "") -> str:
    if isinstance(value, tuple):
        return f"vec3 {name} = vec3{value};"
    return f"float {name}{hint} = {value};"


def _uniforms() -> str:
    lines = []
    for spec in specs(WindOptions):
        hint = ""
        if spec.min is not None and isinstance(spec.default, float):
            hint = f" : hint_range({spec.min}, {round(8 * spec.default, 1)})"
        lines.append(f"uniform {_declaration(spec.name, spec.default, hint)}")
    return "\n".join(lines)


# For the $placeholders in wind.shader.
SHADER_WORDS = {
    "levels": str(LEVELS),
    "wind_uniforms": _uniforms(),
    "wind_constants": "\n".join(
        f"const {_declaration(name.upper(), value)}" for name, value in asdict(CONSTANTS).items()
    ),
}
