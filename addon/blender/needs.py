"""What a format asks of a capture. All that it leaves out is time saved."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Needs:
    normals: bool = True
    uvs: bool = True
    colors: bool = False
    triangles: bool = False
    loose_edges: bool = False
    smoothing: Literal["none", "switch", "groups", "bitflags"] = "none"
    material_inputs: tuple[str, ...] = ()  # fields of Material; the others keep their defaults
