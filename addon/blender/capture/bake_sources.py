"""Keeps what baking needs of a mesh besides its snapshot: other UV maps and attributes."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...core.arrays import F32
from ...core.report import Report
from ...snapshot import Attribute, Mesh
from ...snapshot.request import CaptureRequest
from .. import arrays
from ..build.geometry import Edges
from .attributes import Corners, read_attribute
from .layers import SlotLayers, read_uvs, uv_map_name
from .materials.dependencies import Needs
from .materials.surface import Surface
from .meshes import MeshLibrary

_SHAPE = CaptureRequest(uvs=False, triangles=True, smoothing="switch")
# Generated coordinates stay where they were before these modifiers moved the vertices.
DEFORMING = frozenset(
    {
        *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE", "MESH_DEFORM", "WARP"),
        *("SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH"),
        *("LAPLACIANDEFORM", "SURFACE_DEFORM", "WAVE", "CLOTH", "SOFT_BODY", "MESH_CACHE"),
    }
)


@dataclass(eq=False)
class BakeSource:
    uv_names: dict[str, str]  # for each name in a material, the mesh's UV map that it stands for
    shape: Mesh | None = None  # with normals and triangles, which the snapshot's may lack
    uv_maps: dict[str, F32] = field(default_factory=dict)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    edges: Edges | None = None  # their order decides each island's random number
    texture_space: F32 | None = None  # (2, 3): the centre and half the size
    deformed: bpy.types.Object | None = None  # if Generated coordinates differ from positions

    def digest(self) -> bytes:
        parts: list[Any] = [*self.uv_maps.values(), *(a.values for a in self.attributes.values())]
        parts += [
            *(self.edges or ()),
            *([] if self.texture_space is None else [self.texture_space]),
        ]
        domains = {name: attribute.domain for name, attribute in self.attributes.items()}
        names = (
            self.uv_names,
            list(self.uv_maps),
            domains,
            self.deformed and self.deformed.name_full,
        )
        result = hashlib.sha256(
            ascii(names).encode() + (self.shape.digest() if self.shape else b"")
        )
        for part in parts:
            result.update(part.data)
        return result.digest()


def read_source(obj: Any, data: Any, surfaces: Iterable[Surface], *, is_object: bool) -> BakeSource:
    """Reads what the surfaces depend on. `is_object` is false for a node tree's own geometry."""
    names, needs = {"": uv_map_name(data, "")}, Needs.NOTHING
    attributes: dict[str, None] = {}
    has_several_maps = False
    for surface in surfaces:
        assert surface.dependencies
        found, main = surface.dependencies, surface.layers.uv_map
        as_uvs = [name for name in found.attributes if name in data.uv_layers or name == main != ""]
        own = {name: uv_map_name(data, name) for name in (main, *found.uv_maps, *as_uvs)}
        has_several_maps |= len(set(own.values())) > 1
        names |= own
        attributes |= {name: None for name in found.attributes if name not in as_uvs}
        needs |= found.needs
    source = BakeSource(names)
    if not (has_several_maps or attributes or Needs.SURFACE in needs) or not len(data.polygons):
        return source

    library = MeshLibrary(_SHAPE, Report())
    library.add(data, obj.name, (SlotLayers(),))
    (shape,) = library.finish()
    corners = Corners(shape.corner_vertices, shape.face_starts)
    source.shape = shape
    source.uv_maps = {name: read_uvs(data, name, corners) for name in names.values()}
    source.attributes = {name: a for name in attributes if (a := read_attribute(data, name))}
    if Needs.WHOLE_MESH in needs:
        source.edges = Edges(
            arrays.integers(data.attributes[".edge_verts"], 2 * len(data.edges)).reshape(-1, 2),
            arrays.integers(data.attributes[".corner_edge"], len(corners.vertices)),
        )
    if Needs.GENERATED in needs:
        source.texture_space = np.array([data.texspace_location, data.texspace_size], np.float32)
        original = obj.original
        is_moved = any(each.type in DEFORMING and each.show_viewport for each in original.modifiers)
        if is_object and original.type == "MESH" and (is_moved or original.data.shape_keys):
            source.deformed = original
    return source
