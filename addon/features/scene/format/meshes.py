"""Writes .mesh files."""

from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from .... import _native
from ....core.arrays import F64
from ....core.parallel import in_order
from ....core.report import Progress, Report, Steps, faults_of, listed, quoted, scale_progress
from ....snapshot import Mesh, Node, Scene, SkinBinding, UvTransform
from ....snapshot.morphs import blended
from ..options import SceneOptions
from . import morphs
from .layout import SMALL_FILES_PER_STEP, Layout
from .uv_sets import uv_chunks
from .variants import Variant, Variants

_CHUNK_LINES = 16384  # about a megabyte of text, which stays in the processor's cache


class MeshFiles:
    """Names the .mesh files as nodes ask for them, and writes them all afterwards."""

    def __init__(self, scene: Scene, options: SceneOptions, layout: Layout, report: Report) -> None:
        self._scene = scene
        self._options = options
        self._layout = layout
        self._report = report
        self._names: dict[Variant, str] = {}
        self._morph_names: dict[str, str] = {}  # by the reference to the .mesh
        self._weights = {n.mesh: n.morph_weights for n in scene.nodes if n.morph_weights}
        if options.for_engine and (keyed := [n.name for n in scene.nodes if n.morph_weights]):
            report.warn(
                "SHAPE_KEYS_FIXED",
                f"The engine has no morph targets, so the shape keys of {listed(keyed)} are fixed "
                "as they stand; use the documented dialect",
                len(keyed),
            )
        self._uv_names: dict[str, list[str]] = {}  # by the reference to the .mesh
        self.bounds: dict[object, F64] = {}  # likewise, once it is written
        self._variants = Variants(scene, options)
        self.slots = self._variants.slots

    def reference(
        self,
        index: int,
        slot: int,
        uv_transform: UvTransform,
        *,
        mirrored: bool,
        skin: SkinBinding | None,
        has_added_root: bool,
    ) -> str:
        variant = self._variants.choose(
            index, slot, uv_transform, mirrored=mirrored, skin=skin, has_added_root=has_added_root
        )
        if variant not in self._names:
            self._names[variant] = self._layout.claim(self._variants.name(variant), ".mesh")
        return self._layout.from_part(self._names[variant])

    def morph_fields(self, node: Node, reference: str) -> dict[str, object]:
        """Returns the keys for the morphs of a node, whose .mesh has that reference."""
        if node.mesh is None or not node.morph_weights or self._options.for_engine:
            return {}
        if reference not in self._morph_names:
            self._morph_names[reference] = self._layout.claim(Path(reference).stem, ".morph")
        return {
            "Morphs": morphs.morph_list(self._scene.meshes[node.mesh], node.morph_weights),
            "MorphDeltas": self._layout.from_part(self._morph_names[reference]),
        }

    def uv_fields(self, index: int, reference: str) -> dict[str, object]:
        """Returns the key for the further UV sets of a mesh, whose .mesh has that reference."""
        mesh = self._scene.meshes[index]
        if len(mesh.uv_sets) < 2:
            return {}
        if self._options.for_engine:
            message = f"{quoted(mesh.name)}: the engine has one UV set, so the others are left out"
            self._report.warn("ENGINE_LACKS", message)
            return {}
        if reference not in self._uv_names:
            stems = (f"{Path(reference).stem}_{number}" for number in range(1, len(mesh.uv_sets)))
            self._uv_names[reference] = [self._layout.claim(stem, ".uv") for stem in stems]
        return {"UVSets": [self._layout.from_part(name) for name in self._uv_names[reference]]}

    def write(self) -> Steps[None]:
        self._report.stats["meshes"] = len(self._names)
        for number, (variant, part, start, done) in enumerate(self._variants.parts(self._names)):
            mesh = blended(part, self._weights.get(variant.mesh, ()))
            yield from scale_progress(self._write_one(variant, mesh), start, done)
            self._report.count("triangles", len(mesh.corner_vertices) - 2 * mesh.face_count)
            if number % SMALL_FILES_PER_STEP == 0:
                yield Progress(done, "Writing meshes")

    def _write_one(self, variant: Variant, mesh: Mesh) -> Steps[None]:
        to_file = self._variants.to_file(variant)
        with faults_of(mesh.name):
            indexed = _native.scene_mesh_index(*self._variants.source(variant, mesh))
        name, index, lines = self._names[variant], indexed.index, indexed.line_count
        reference = self._layout.from_part(name)
        self.bounds[reference] = mesh.bounds(to_file)
        for uv_name, uv_set in zip(
            self._uv_names.get(reference, ()), mesh.uv_sets[1:], strict=False
        ):
            is_reversed = bool(np.linalg.det(to_file) < 0) != variant.inside_out
            with self._layout.stream(uv_name) as write:
                for uvs in uv_chunks(mesh, uv_set, is_reversed=is_reversed):
                    write(uvs)
                    yield Progress(0.0, "Writing UV sets")
        if morph_name := self._morph_names.get(reference):
            lines = morphs.split_normals(mesh, index)
            with self._layout.stream(morph_name) as write:
                for deltas in morphs.morph_chunks(mesh, index):
                    write(deltas)
                    yield Progress(0.0, "Writing morphs")
        if lines <= _CHUNK_LINES:
            self._layout.write(name, _native.scene_mesh_text(index, 0, lines))
            return
        firsts = range(0, lines, _CHUNK_LINES)
        calls = (partial(_native.scene_mesh_text, index, at, at + _CHUNK_LINES) for at in firsts)
        with self._layout.stream(name) as write, closing(in_order(calls)) as chunks:
            for first, chunk in zip(firsts, chunks, strict=True):
                write(chunk)
                yield Progress(first / lines, "Writing meshes")
