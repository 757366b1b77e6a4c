"""A material as arithmetic on textures, paint and light, for a format that computes as it draws."""

from typing import Literal, NamedTuple, TypeAlias

from ..core.arrays import Vec3

Blending: TypeAlias = Literal["cover", "add", "multiply"]  # what it does to what is behind it
TermKind: TypeAlias = Literal[
    "constant",  # its value; with an operand n, it is the nth of those that clips change
    "texture",  # the colour of the map that its operand numbers
    "texture_alpha",
    "paint",  # the colour of the colour set that its operand numbers
    "paint_alpha",
    "light_ramp",  # 0 where the diffuse light is below value[0], and 1 above value[1]
    "scale",  # its operand times value[0]
    "multiply",
    "add",
    "subtract",
    "mix",  # from its first operand to its second, by its third
]


class Term(NamedTuple):
    """One step of a graph, in linear light. Its result is clamped to 0 to 1."""

    kind: TermKind
    is_color: bool  # or else a number, such as a share or an alpha
    operands: tuple[int, ...] = ()  # earlier terms, unless its kind says otherwise
    value: Vec3 = (0.0, 0.0, 0.0)


class Graph(NamedTuple):
    """It draws color x lighting x vertex colour + glow, which are numbers of terms.

    Its material has its maps, and says whether it is lit and whether its base colour is painted.
    """

    terms: tuple[Term, ...]
    color: int
    alpha: int
    glow: int | None
    cutoff: float | None  # for a cut-out, the alpha from which it is drawn
    blending: Blending
