"""Lays a patch out in a texture of its own: in its UV map if that serves, or else in a new one."""

import math
from dataclasses import replace

import numpy as np

from ... import _native
from ...core.arrays import F32
from ...snapshot import Attribute, Domain, UvTransform
from ..capture.bake_sources import BakeSource
from ..capture.materials.dependencies import Dependencies, Needs
from ..capture.materials.operations import texture_of
from .jobs import GENERATED, MAIN_UV, Layout
from .patches import Patch
from .planes import MIN_AUTO_SIDE, TEXELS_PER_METRE, Sizing

_PACKED_SHARE = 0.6  # of a generated layout that its faces cover, roughly
_LEAST_SHARE = 0.1  # that a mesh's own layout must cover
_MAX_UV_MAPS = 7  # Blender allows 8, and one is the target
_IMAGE_METRES = 2  # the size assumed for an image that is not laid on UVs


class PatchLayout:
    """Decides on the UVs at once. The size may still change until `finish`."""

    def __init__(
        self, patch: Patch, source: BakeSource, names: dict[str, str], found: Dependencies
    ) -> None:
        """`names` leads from the UV maps and attributes in the nodes to the source's."""
        self.patch = patch
        shape = source.shape or replace(patch.mesh, loose_edges=None, bones=None, weights=None)
        others = [name for name in found.uv_maps if name != MAIN_UV][: _MAX_UV_MAPS - 1]
        self._uv_maps = {MAIN_UV: patch.uvs} | {n: source.uv_maps[names[n]] for n in others}
        whole = replace(
            shape,
            face_slots=None,
            tangents=None,
            color_sets=(),
            color_names=(),
            uv_sets=tuple(Attribute(uvs, Domain.CORNER) for uvs in self._uv_maps.values()),
            uv_names=tuple(self._uv_maps),
            main_uv_name="",
        )
        self._own = whole.take_faces(patch.faces)
        self._is_whole = Needs.WHOLE_MESH in found.needs
        wanted = {name: names[name] for name in found.attributes}
        attributes = {
            name: source.attributes[own] for name, own in wanted.items() if own in source.attributes
        }
        if self._is_whole:
            self.layout = Layout(whole, attributes, 0, np.empty(0, np.float32), source.edges)
        else:
            at_corners = (whole.per_corner(each)[patch.corners] for each in attributes.values())
            attributes = dict(
                zip(attributes, (Attribute(v, Domain.CORNER) for v in at_corners), strict=True)
            )
            self.layout = Layout(self._own, attributes, 0, np.empty(0, np.float32))
        self.keeps_uvs = self._own_uvs_serve()
        self.new_uvs: F32 | None = None  # for the patch's corners
        self.is_sized_by_user = False
        self.wanted_side = 0.0  # at which its images would lose nothing

    def fit(self, patch: Patch, found: Dependencies, sizing: Sizing) -> None:
        """Makes the map large enough for one more object that shares this layout."""
        self.is_sized_by_user = bool(sizing.chosen)
        of_images = 0.0
        for image in found.images:
            texels = math.prod(sizing.image_size(image.settings["image"]))
            if (texture := texture_of(image)) and texture.uv_map in self._uv_maps:
                uu, uv, _, vu, vv, _ = texture.transform
                shown = self.patch.uv_area(self._uv_maps[texture.uv_map]) * abs(uu * vv - uv * vu)
            else:
                shown = patch.square_metres / _IMAGE_METRES**2
            of_images = max(of_images, texels * shown)
        share = self.patch.uv_area() if self.keeps_uvs else _PACKED_SHARE
        self.wanted_side = max(self.wanted_side, math.sqrt(of_images / share))
        of_surface = math.sqrt(patch.square_metres / share) * TEXELS_PER_METRE
        # Each face needs a few texels, however small it is.
        wanted = max(self.wanted_side, of_surface, 3 * math.sqrt(len(patch.faces) / share))
        self.layout.side = max(self.layout.side, sizing.side(wanted, MIN_AUTO_SIDE))

    def finish(self) -> None:
        """Makes the UVs, now that the size is settled."""
        layout, corners = self.layout, self.patch.corners
        if not self.keeps_uvs:
            self.new_uvs = _native.unwrap(self._own.handle, self.patch.matrix, layout.side)
        self._set_uvs(self.patch.uvs[corners] if self.new_uvs is None else self.new_uvs)

    def finish_as_samples(self) -> None:
        """Lays each face over the centre of one texel, in rows from the top."""
        starts = self._own.face_starts.astype(np.int64)
        faces, sizes = self._own.corner_faces(), np.diff(starts)
        self.layout.side = side = math.ceil(math.sqrt(len(sizes)))
        angles = 2 * np.pi * (np.arange(starts[-1]) - starts[faces]) / sizes[faces]
        centres = np.stack([faces % side, side - 1 - faces // side], axis=1) + 0.5
        around = 0.45 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        self._set_uvs(((centres + around) / side).astype(np.float32))

    def add_generated(self, positions: F32, texture_space: F32) -> None:
        """Adds Generated coordinates, from the undeformed positions of the whole mesh."""
        centre, half = texture_space
        values = np.ones((len(positions), 4), np.float32)
        values[:, :3] = (positions - centre) / (2 * np.where(half, half, 1)) + 0.5
        if self._is_whole:
            self.layout.attributes[GENERATED] = Attribute(values, Domain.POINT)
        else:
            vertices = self.patch.mesh.corner_vertices[self.patch.corners]
            self.layout.attributes[GENERATED] = Attribute(values[vertices], Domain.CORNER)

    def _set_uvs(self, uvs: F32) -> None:
        self.layout.uvs = uvs
        if self._is_whole:
            self.layout.uvs = np.full((len(self.layout.mesh.corner_vertices), 2), -1, np.float32)
            self.layout.uvs[self.patch.corners] = uvs

    def _own_uvs_serve(self) -> bool:
        low, high = self.patch.uv_bounds(UvTransform())
        if low.min() < -1e-4 or high.max() > 1 + 1e-4 or self.patch.uv_area() < _LEAST_SHARE:
            return False
        return _native.uvs_are_bakeable(self._own.handle)
