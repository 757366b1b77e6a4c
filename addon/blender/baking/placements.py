"""Shares layouts between the objects of a mesh, and keeps their number and size within limits."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

import numpy as np

from ...core.arrays import F64
from ...core.report import Progress, Report, Steps, quoted
from ...snapshot import Mesh, Node, Scene
from ..capture.bake_sources import BakeSource
from ..capture.materials.dependencies import Dependencies, Needs, dependencies
from ..capture.materials.expression import Value
from ..capture.materials.surface import Surface
from .baker import Baker
from .jobs import PlacedLayout
from .layouts import PatchLayout
from .patches import Patch
from .planes import Sizing
from .variants import MAX_TEXTURED_VARIANTS

MAX_MESH_BAKES = 1000  # materials on meshes, in one export
MAX_TEXELS = 1 << 28  # of all of them; Auto halves their sizes to stay within it
_SMALLEST_SIDE = 64
_RAY_SAMPLES = 8


class Placements:
    def __init__(
        self,
        scene: Scene,
        sources: Mapping[int, BakeSource],
        sizing: Sizing,
        baker: Baker,
        report: Report,
    ) -> None:
        self._scene = scene
        self._sources = sources
        self._sizing = sizing
        self._baker = baker
        self._report = report
        self._layouts: dict[tuple[object, ...], PatchLayout] = {}
        self._placed: dict[PatchLayout, dict[bytes, PlacedLayout]] = defaultdict(dict)
        self._bakes: set[tuple[object, ...]] = set()
        self._undeformed = cache(baker.scene.undeformed_positions)

    def place(
        self,
        node: Node,
        slot: int,
        patch: Patch,
        names: dict[str, str],
        surface: Surface,
        values: Mapping[str, Value],
    ) -> tuple[PatchLayout, PlacedLayout] | str:
        """Returns the patch's layout, and that placed as the values need, or why there is none."""
        if self._baker.refusal:
            return self._baker.refusal
        if not patch.square_metres > 0:
            return "its faces have no area"
        assert surface.dependencies
        found = dependencies(values)
        key = node.mesh, slot, surface, found.needs, *found.uv_maps, *found.attributes
        if key not in self._layouts:
            self._layouts[key] = self._new_layout(node, patch, names, found)
        layout = self._layouts[key]
        placed = self._placed_for(layout, node, patch, found, surface)
        bake = layout, placed, *values.values()
        if bake not in self._bakes and len(self._bakes) >= MAX_MESH_BAKES:
            return f"an export bakes on at most {MAX_MESH_BAKES:,} meshes; export in parts"
        self._bakes.add(bake)
        layout.fit(patch, found, self._sizing)
        return layout, placed

    def for_samples(
        self, node: Node, patch: Patch, names: dict[str, str], found: Dependencies
    ) -> PlacedLayout:
        layout = self._new_layout(node, patch, names, found)
        layout.finish_as_samples()
        return self._new_placement(layout, node, node.matrix, found)

    def finish(self, uses: Mapping[PatchLayout, int]) -> Steps[None]:
        """Settles the sizes and makes the UVs. `uses` counts the maps of each layout."""
        layouts = {each.layout: count for each, count in uses.items()}
        while (
            not self._sizing.chosen
            and sum(n * each.side**2 for each, n in layouts.items()) > MAX_TEXELS
        ):
            for layout in layouts:
                layout.side = max(layout.side // 2, _SMALLEST_SIDE)
        for each in uses:
            yield Progress(0.0, f"Unwrapping {quoted(each.patch.mesh.name)}")
            each.finish()

    def _new_layout(
        self, node: Node, patch: Patch, names: dict[str, str], found: Dependencies
    ) -> PatchLayout:
        assert node.mesh is not None
        source = self._sources[node.mesh]
        layout = PatchLayout(patch, source, names, found)
        if Needs.GENERATED in found.needs and source.texture_space is not None:
            positions = patch.mesh.positions
            if (
                source.deformed
                and (undeformed := self._undeformed(source.deformed)).shape == positions.shape
            ):
                positions = undeformed
            layout.add_generated(positions, source.texture_space)
        return layout

    def _placed_for(
        self, layout: PatchLayout, node: Node, patch: Patch, found: Dependencies, surface: Surface
    ) -> PlacedLayout:
        matrix = patch.matrix if Needs.SCALE in found.needs else np.eye(4)
        matrix = node.matrix if Needs.WORLD in found.needs else matrix
        known = self._placed[layout]
        if matrix.tobytes() not in known and len(known) >= MAX_TEXTURED_VARIANTS:
            self._report.warn(
                "BAKE_LIMIT",
                f"{surface.user}: it looks different on each copy of its mesh, and after "
                f"{MAX_TEXTURED_VARIANTS} of them each gets the look of the nearest",
            )
            return min(known.values(), key=lambda other: float(np.abs(other.matrix - matrix).sum()))
        if matrix.tobytes() not in known:
            known[matrix.tobytes()] = self._new_placement(layout, node, matrix, found)
        return known[matrix.tobytes()]

    def _new_placement(
        self, layout: PatchLayout, node: Node, matrix: F64, found: Dependencies
    ) -> PlacedLayout:
        neighbours = self._neighbours(node, found.reach) if Needs.NEIGHBOURS in found.needs else ()
        return PlacedLayout(
            layout.layout, matrix, neighbours, _RAY_SAMPLES if Needs.RAYS in found.needs else 1
        )

    @cached_property
    def _solids(self) -> tuple[list[tuple[Node, Mesh]], F64]:
        """The nodes that have faces, with their meshes, and their bounds in the world."""
        meshes = self._scene.meshes
        solids = [
            (n, meshes[n.mesh])
            for n in self._scene.nodes
            if n.mesh is not None and meshes[n.mesh].face_count
        ]
        return solids, np.array([mesh.bounds(node.matrix) for node, mesh in solids])

    def _neighbours(self, node: Node, reach: float) -> tuple[tuple[Mesh, F64], ...]:
        assert node.mesh is not None
        solids, bounds = self._solids
        low, high = self._scene.meshes[node.mesh].bounds(node.matrix)
        is_near = ((bounds[:, 0] <= high + reach) & (bounds[:, 1] >= low - reach)).all(axis=1)
        near = (solids[index] for index in np.flatnonzero(is_near))
        return tuple((mesh, other.matrix) for other, mesh in near if other is not node)
