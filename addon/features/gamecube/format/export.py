"""Writes a snapshot as one VMD file."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import numpy as np

from .... import _native
from ....core.arrays import U8
from ....core.names import one_line, unique_names
from ....core.report import Error, Progress, Report, Steps, listed, scale_progress
from ....snapshot import ImageSource, Mesh, Scene
from ....snapshot.axes import AXES
from ..options import VmdOptions
from .clips import Clips
from .config import ConfigEntry
from .graph import Scenegraph, Shape
from .looks import Looks, without_unseen
from .materials import GxMaterial
from .memory import report_memory
from .meshes import AttributesNeeded, Meshes
from .shared_textures import SharedTextures
from .tev import describe
from .textures import Textures


class VmdExport:
    def __init__(
        self,
        scene: Scene,
        images: ImageSource,
        config: Mapping[str, ConfigEntry],
        options: VmdOptions,
        report: Report,
    ) -> None:
        to_file = np.diag([options.scale] * 3 + [1.0]) @ AXES["y-up-right"]
        scene = self._scene = without_unseen(scene)
        self._report = report
        shared = options.shared_textures
        self._shared = SharedTextures(shared, report) if shared else None
        stated = tuple((name, entry.type, entry.fraction) for name, entry in config.items())
        self._builder = _native.vmd_builder(
            to_file, stated, options.weight_steps, options.extra_layers
        )
        self._graph = Scenegraph(self._builder, scene, to_file, report)
        self._textures = Textures(scene, images, options, report)
        self._meshes = Meshes(self._builder, self._graph, config, report)
        self._looks = Looks(scene, self._graph, self._textures, report)
        self._clips = Clips(scene, self._graph, self._looks, to_file, report)
        self._clip_tolerance = options.clip_tolerance
        self._converted: dict[int | None, GxMaterial] = {}
        self._materials: dict[GxMaterial, int] = {}
        self._parts = cache(self._split_by_slot)

    def encode(self) -> Steps[U8]:
        with _as_errors():
            _native.vmd_check_count("nodes", len(self._graph.nodes))
            _native.vmd_check_count("clips", len(self._clips))
        share = 0.6 if self._scene.images else 0.0
        end = 0.9 if self._clips else 1.0
        yield from scale_progress(self._convert_materials(), 0.0, share)
        shapes = self._graph.shapes
        for done, shape in enumerate(shapes):
            yield Progress(share + (end - share) * done / len(shapes), "Encoding meshes")
            self._add_draws(shape)
        if not self._meshes.names:
            raise Error(
                "NOTHING_TO_EXPORT",
                "Nothing to export: no chosen, visible object has faces; select or unhide some",
            )
        self._warn_of_loose_edges()
        totals = _native.vmd_totals(self._builder)
        if self._clips:
            size = math.dist(totals.min, totals.max)
            steps = self._clips.encode(self._builder, size, self._clip_tolerance)
            yield from scale_progress(steps, end, 1.0)
        return self._file(totals)

    def _mesh(self, shape: Shape) -> Mesh:
        assert shape.source.mesh is not None
        return self._scene.meshes[shape.source.mesh]

    @staticmethod
    def _split_by_slot(mesh: Mesh) -> dict[int, Mesh]:
        """Splits a mesh by material slot. This also drops the vertices that no face uses."""
        return {slot: mesh.take_faces(faces) for slot, faces in mesh.faces_by_slot().items()}

    def _convert_materials(self) -> Steps[None]:
        used = dict.fromkeys(
            shape.source.materials[slot]
            for shape in self._graph.shapes
            for slot in self._parts(self._mesh(shape))
        )
        names = _file_names([self._scene.material(index).name for index in used])
        for done, index in enumerate(used):
            material = self._scene.material(index)
            steps = self._looks.convert(index, names[done])
            start, end = done / len(used), (done + 1) / len(used)
            self._converted[index] = yield from scale_progress(steps, start, end)
            if material.graph:
                self._report.stats.setdefault("compiled", []).append(describe(material))

    def _add_draws(self, shape: Shape) -> None:
        mesh = self._mesh(shape)
        self._meshes.begin(shape, mesh)
        for slot, part in self._parts(mesh).items():
            material = self._converted[shape.source.materials[slot]]
            if not mesh.color_sets:  # a material must not read what its mesh lacks
                material = material._replace(vertex_color=False, vertex_alpha=False)
            texels = self._texels(material)
            needed = AttributesNeeded(material.reads_normals, material.color_sets, texels)
            number = self._materials.get(material, len(self._materials))
            if self._meshes.add(shape, slot, part, number, needed):
                self._materials[material] = number
                self._looks.note_material(shape.source.materials[slot], number)

    def _texels(self, material: GxMaterial) -> tuple[float, ...]:
        largest = [0.0] * (max([0, *material.uv_sets]) + 1)
        for (number, mapping), uv_set in zip(material.maps, material.uv_sets, strict=True):
            bti = self._textures.encoded[number].bti
            across = bti.width * math.hypot(mapping.uu, mapping.uv)
            up = bti.height * math.hypot(mapping.vu, mapping.vv)
            if uv_set >= 0:
                largest[uv_set] = max(largest[uv_set], across, up, 1.0)
        return tuple(largest)

    def _warn_of_loose_edges(self) -> None:
        loose = {i for i, mesh in enumerate(self._scene.meshes) if mesh.loose_edges is not None}
        names = {node.name for node in self._scene.nodes if node.mesh in loose}
        if names:
            self._report.warn(
                "LOOSE_EDGES",
                f"Edges without faces were left out of {listed(sorted(names))}",
                len(names),
            )

    def _file(self, totals: "_native.VmdTotals") -> U8:
        nodes, textures = self._graph.nodes, self._textures.encoded
        names, btis = [t.name for t in textures], [t.bti.data for t in textures]
        if self._shared:
            names, btis = self._shared.leave_out(names, btis)
        inverse_binds = np.linalg.inv(np.array([node.world for node in nodes]))[:, :3]
        with _as_errors():
            data = _native.vmd_file(
                self._builder,
                (_file_names(self._graph.names()), inverse_binds.astype(np.float32, order="C")),
                _file_names(self._meshes.names),
                tuple(self._materials),
                (_file_names(names), tuple(btis)),
            )
            working = _native.vmd_working_memory(data)
        shared_size = len(self._shared.file) if self._shared else 0
        report_memory(self._report, len(data) + shared_size, working)
        errors = totals.worst_errors
        if self._clips:
            errors["animation"] = max(clip["worst_error"] for clip in self._clips.stats.values())
        self._report.stats |= totals.counts | {
            "materials": len(self._materials),
            "textures": len(textures),
            "bytes": len(data),
            "worst_errors": errors,
            "clips": self._clips.stats,
            "vertex_formats": self._meshes.formats,
            "texture_formats": {texture.name: texture.bti.format for texture in textures},
        }
        return data


def _file_names(names: list[str]) -> tuple[bytes, ...]:
    return tuple(name.encode() for name in unique_names(names, one_line))


@contextmanager
def _as_errors() -> Iterator[None]:
    """Turns a fault of the whole model, whose message is complete, into an Error."""
    try:
        yield
    except _native.Fault as fault:
        raise Error(*fault.args) from None
