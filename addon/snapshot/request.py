"""What a format asks a capture to read. Whatever it does not ask for is skipped, to save time."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

ClipChoice: TypeAlias = Literal["all", "assigned", "active", "none"]


@dataclass(frozen=True, kw_only=True)
class CaptureRequest:
    normals: bool = True
    uvs: bool = True
    colors: bool = False
    extra_layers: bool = False  # further UV maps and colours, after those that the materials use
    named_layers: bool = False  # every UV map as it stands, and every colour layer, with names
    triangles: bool = False
    loose_edges: bool = False
    loose_vertices: bool = False  # the format has a use for a mesh without faces
    smoothing: Literal["none", "switch", "groups", "bitflags"] = "none"
    material_inputs: tuple[str, ...] = ()  # fields of Material; the others keep their defaults
    tangents: bool = False  # these need normals, UVs and triangles
    distinct_meshes: bool = False  # large meshes that are equal become one, as small ones always do

    skeletons: bool = False
    clips: ClipChoice = "none"
    motions: bool = False  # the clips also move whole objects
    max_frames: int = 100_000  # of a clip; nearly an hour at 30 a second
    lights: bool = False
    cameras: bool = False
    properties: bool = False
    instance_paths: bool = False

    @property
    def node_extras(self) -> bool:
        return self.skeletons or self.motions or self.lights or self.cameras or self.properties
