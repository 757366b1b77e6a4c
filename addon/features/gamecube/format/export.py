"""Writes a snapshot as one VMD file."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from .... import _native
from ....core.arrays import F32, U8
from ....core.names import one_line, unique_names
from ....core.report import Error, Progress, Report, Steps, faults_of, listed, scale_progress
from ....snapshot import ImageSource, Mesh, Scene
from ....snapshot.axes import AXES
from ..options import VmdOptions
from .clips import Clips, EncodedClip
from .config import ConfigEntry
from .graph import MAX_ITEMS, Scenegraph, Shape
from .materials import GxMaterial, convert_material
from .meshes import AttributesNeeded, Meshes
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
        self._scene = scene
        self._report = report
        self._graph = Scenegraph(scene, to_file, report)
        self._textures = Textures(scene, images, options, report)
        self._meshes = Meshes(self._graph, to_file, config, options.weight_steps, report)
        self._clips = Clips(scene, self._graph, to_file, report)
        self._clip_tolerance = options.clip_tolerance
        self._converted: dict[int | None, GxMaterial] = {}
        self._materials: dict[GxMaterial, int] = {}
        self._parts = cache(self._split_by_slot)

    def encode(self) -> Steps[U8]:
        _check_count("nodes", len(self._graph.nodes))
        share = 0.6 if self._scene.images else 0.0
        end = 0.9 if self._clips else 1.0
        yield from scale_progress(self._convert_materials(), 0.0, share)
        shapes = self._graph.shapes
        for done, shape in enumerate(shapes):
            yield Progress(share + (end - share) * done / len(shapes), "Encoding meshes")
            self._add_draws(shape)
        if not self._meshes.encoded:
            raise Error(
                "NOTHING_TO_EXPORT",
                "Nothing to export: no chosen, visible object has faces; select or unhide some",
            )
        self._warn_of_loose_edges()
        bounds = self._bounds()
        clips: tuple[EncodedClip, ...] = ()
        if self._clips:
            size = math.dist(*bounds.tolist())
            clips = yield from scale_progress(
                self._clips.encode(size, self._clip_tolerance), end, 1.0
            )
        return self._file(bounds, clips)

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
            steps = convert_material(material, names[done], self._textures)
            start, end = done / len(used), (done + 1) / len(used)
            self._converted[index] = yield from scale_progress(steps, start, end)

    def _add_draws(self, shape: Shape) -> None:
        mesh = self._mesh(shape)
        placed = self._meshes.place(shape, mesh)
        for slot, part in self._parts(mesh).items():
            material = self._converted[shape.source.materials[slot]]
            if not mesh.color_sets:  # a material must not read what its mesh lacks
                material = material._replace(vertex_color=False, vertex_alpha=False)
            needed = AttributesNeeded(material.lit, self._texels(material))
            if (number := self._meshes.add(shape, placed, slot, part, needed)) is not None:
                place = self._materials.setdefault(material, len(self._materials))
                placed.node.draws.append((place, number))

    def _texels(self, material: GxMaterial) -> float:
        largest = 0.0
        for number, mapping in material.maps:
            bti = self._textures.encoded[number].bti
            across = bti.width * math.hypot(mapping.uu, mapping.uv)
            largest = max(largest, across, bti.height * math.hypot(mapping.vu, mapping.vv), 1.0)
        return largest

    def _warn_of_loose_edges(self) -> None:
        loose = {i for i, mesh in enumerate(self._scene.meshes) if mesh.loose_edges is not None}
        names = {node.name for node in self._scene.nodes if node.mesh in loose}
        if names:
            self._report.warn(
                "LOOSE_EDGES",
                f"Edges without faces were left out of {listed(sorted(names))}",
                len(names),
            )

    def _bounds(self) -> F32:
        """Returns the bounds of the model at rest, with room for the error of quantising."""
        boxes = []
        for shape in self._graph.shapes:
            stretch = 1.0 if shape.rig else np.abs(shape.node.world[:3, :3]).sum(axis=1).max()
            margin = self._meshes.errors["position"] * stretch
            low, high = self._mesh(shape).bounds(shape.to_world)
            boxes += [low - margin, high + margin]
        return (
            np.array([np.min(boxes, axis=0), np.max(boxes, axis=0)])
            .clip(-3e38, 3e38)
            .astype(np.float32)
        )

    def _file(self, bounds: F32, clips: tuple[EncodedClip, ...]) -> U8:
        nodes, meshes, textures = self._graph.nodes, self._meshes.encoded, self._textures.encoded
        draws: list[tuple[int, int]] = []
        fields = []
        for node in nodes:
            parent = node.parent.index if node.parent else _native.VMD_NONE
            fields.append((parent, node.billboard, node.is_bone, len(draws), len(node.draws)))
            draws += node.draws
        counts = {
            "nodes": len(nodes),
            "draws": len(draws),
            "meshes": len(meshes),
            "materials": len(self._materials),
            "textures": len(textures),
            "envelopes": len(self._meshes.envelopes),
        }
        for kind, count in counts.items():
            _check_count(kind, count)
        inverse_binds = np.linalg.inv(np.array([node.world for node in nodes]))[:, :3]
        with faults_of(self._scene.name):
            data = _native.vmd_file(
                (
                    _file_names(self._graph.names()),
                    np.array(fields, np.uint16),
                    np.array([node.transform for node in nodes]),
                    inverse_binds.astype(np.float32, order="C"),
                ),
                np.array(draws, np.uint16),
                bounds,
                (
                    _file_names([mesh.name for mesh in meshes]),
                    tuple(mesh.record for mesh in meshes),
                    tuple(mesh.data for mesh in meshes),
                    np.array([mesh.bounds for mesh in meshes], np.float32),
                ),
                tuple(self._materials),
                b"".join(self._meshes.envelopes),
                (_file_names([t.name for t in textures]), tuple(t.bti.data for t in textures)),
                clips,
            )
        errors = self._meshes.errors
        if clips:
            errors["animation"] = max(clip["worst_error"] for clip in self._clips.stats.values())
        self._report.stats |= counts | {
            "bytes": len(data),
            "worst_errors": errors,
            "clips": self._clips.stats,
            "vertex_formats": self._meshes.formats,
            "texture_formats": {texture.name: texture.bti.format for texture in textures},
        }
        return data


def _file_names(names: list[str]) -> tuple[bytes, ...]:
    return tuple(name.encode() for name in unique_names(names, one_line))


def _check_count(kind: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise Error(
            "OUT_OF_RANGE",
            f"The model has {count} {kind}, and a file holds {MAX_ITEMS}; "
            "join some objects, or export it in parts",
        )
