"""What is to be baked, and on what."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ...core.arrays import F32, F64
from ...snapshot import Attribute, Mesh, UvTransform
from ..build.geometry import Edges
from ..capture.materials.expression import Value

MAIN_UV = "uv0"  # in a job's nodes, the UV map that the exported mesh has
GENERATED = "generated coordinates"  # and the attribute that holds those

# Colours become sRGB bytes; light is a colour that may pass 1; numbers and normals become linear
# bytes; and samples stay floats.
Encoding: TypeAlias = Literal["color", "light", "numbers", "normal", "samples"]


class Plane(NamedTuple):
    """A stretch of UV space. What is baked on it serves any mesh."""

    size: tuple[int, int] = (1, 1)
    transform: UvTransform = UvTransform()  # from a mesh's UVs to the texture's
    wrap: str = "REPEAT"
    closest: bool = False
    moves_uvs: bool = False  # the transform goes into the mesh's UVs
    lengths: tuple[float, float] = (1.0, 1.0)  # of one unit of the mesh's U and V, for bumps


@dataclass(eq=False)
class Layout:
    """Some faces of one mesh, each with a place of its own in a square texture."""

    mesh: Mesh  # with named UV sets
    attributes: dict[str, Attribute]
    side: int
    uvs: F32  # (corners, 2); the corners of faces that only stand by are at (-1, -1)
    edges: Edges | None = None


@dataclass(eq=False)
class PlacedLayout:
    layout: Layout
    matrix: F64 = field(default_factory=lambda: np.eye(4))
    neighbours: tuple[tuple[Mesh, F64], ...] = ()
    samples: int = 1

    @property
    def size(self) -> tuple[int, int]:
        return self.layout.side, self.layout.side


class Sky(NamedTuple):
    """All directions around the world's origin: the six faces of a cube map, from the top down."""

    side: int
    samples: int = 4

    @property
    def size(self) -> tuple[int, int]:
        return self.side, 6 * self.side


class Job(NamedTuple):
    value: Value
    target: Plane | PlacedLayout | Sky
    encoding: Encoding
