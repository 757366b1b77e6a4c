"""Writes a snapshot as a .scenepack."""

from pathlib import Path

import numpy as np

from ..... import _native
from .....core.arrays import F64
from .....core.output import Output
from .....core.report import Progress, Report, Steps, faults_of, scale_progress
from .....snapshot import ImageSource, Node, Scene, UvTransform
from .....snapshot.axes import AXES, converted
from .....snapshot.morphs import blended
from ...options import SceneOptions
from .. import materials, text
from ..bounds import transformed_boxes
from ..variants import Variant, Variants, with_unweighted_vertices
from .builder import PACK, PackBuilder
from .clips import PackClips, Records
from .hierarchy import PackNode, plan_hierarchy
from .materials import add_camera, add_light, add_material
from .textures import PackTextures

_AXES = {"y-up-left": "Y_UP_LEFT", "y-up-right": "Y_UP_RIGHT", "blender": "Z_UP_RIGHT"}
_ROUNDED_FLOATS = 1e-6  # of the largest coordinate


class PackExport:
    def __init__(
        self, path: Path, scene: Scene, options: SceneOptions, output: Output, report: Report
    ) -> None:
        self._path = path
        self._scene = scene
        self._options = options
        self._output = output
        self._report = report
        self._axes = AXES[options.axes]
        output.protect(scene.source_files())
        self._pack = PackBuilder()
        self._variants = Variants(scene, options)
        self._with_added_root = with_unweighted_vertices(scene, report)
        self._hierarchy = plan_hierarchy(scene, options, report)
        self._records = Records({"transform": {}, "light": {}, "camera": {}, "weight": {}}, {})
        self._animated: dict[int | None, dict[str, F64]] = {}  # each material's values in clips
        for clip in scene.clips:
            for target, item, name, values, _ in clip.tracks:
                if target == "material":
                    known = self._animated.setdefault(item, {})
                    known[name] = np.concatenate([known.get(name, values[:0]), values])
        self._first_parts: dict[object, int] = {}

    def write(self, images: ImageSource) -> Steps[None]:
        scene, pack, world = self._scene, self._pack, self._scene.world
        self._report.stats["textures"] = 0
        textures = PackTextures(scene, images, self._options, pack, self._report)
        share = 0.7 if scene.images else 0.05
        yield from scale_progress(self._add_materials(textures), 0.0, share)
        sky = None
        if world and world.cube is not None:
            sky = yield from scale_progress(textures.sky(world), share, share)
        drawn = self._choose_variants()
        meshes = yield from scale_progress(self._add_meshes(drawn), share, 0.9)
        self._add_skeletons()
        for index, node in enumerate(self._hierarchy.nodes):
            self._add_node(index, node, [] if node.source is None else drawn[node.source], meshes)
            yield Progress(0.9, "Writing nodes")
        clips = PackClips(pack, scene, self._hierarchy, self._records, self._report)
        tolerance = yield from scale_progress(clips.add(), 0.9, 1.0)
        self._finish(sky, tolerance)

    def _slots(self, node: Node) -> list[int]:
        return [] if node.mesh is None else self._variants.slots[node.mesh]

    def _add_materials(self, textures: PackTextures) -> Steps[None]:
        used = dict.fromkeys(n.materials[s] for n in self._scene.nodes for s in self._slots(n))
        for done, index in enumerate(used):
            material, animated = self._scene.material(index), self._animated.get(index, {})
            steps = add_material(self._pack, material, textures, self._options, animated)
            span = done / len(used), (done + 1) / len(used)
            self._records.materials[index] = yield from scale_progress(steps, *span)

    def _choose_variants(self) -> list[list[Variant]]:
        """Returns what each of the snapshot's nodes draws."""
        nodes = self._scene.nodes
        uv_transforms = {
            index: UvTransform()
            if "uv_transform" in self._animated.get(index, ())
            else materials.uv_transform(self._scene.material(index))
            for index in self._records.materials
        }
        worlds = np.array([n.skin.armature_world if n.skin else n.matrix for n in nodes])
        return [
            [
                self._variants.choose(
                    node.mesh,
                    slot,
                    uv_transforms[node.materials[slot]],
                    mirrored=mirrored,
                    skin=node.skin,
                    has_added_root=bool(node.skin and node.skin.skeleton in self._with_added_root),
                )
                for slot in self._slots(node)
                if node.mesh is not None
            ]
            for node, mirrored in zip(nodes, (np.linalg.det(worlds) < 0).tolist(), strict=True)
        ]

    def _add_meshes(self, drawn: list[list[Variant]]) -> Steps[dict[Variant, range]]:
        pack, variants, indices = self._pack, self._variants, {}
        for variant, mesh, _, done in variants.parts({v for each in drawn for v in each}):
            name = pack.text(variants.name(variant))
            morphs = tuple(
                (pack.text(m.name), m.slider, m.positions, m.normals.values if m.normals else None)
                for m in mesh.morphs
            )
            with faults_of(mesh.name):
                added = _native.pack_add_mesh(
                    pack.handle, name, variants.source(variant, mesh), morphs
                )
            indices[variant] = range(added.first, added.first + added.count)
            self._report.count("vertices", added.vertices)
            self._report.count("triangles", len(mesh.corner_vertices) - 2 * mesh.face_count)
            yield Progress(done, "Writing meshes")
        self._report.stats["meshes"] = sum(map(len, indices.values()))
        return indices

    def _add_skeletons(self) -> None:
        pack = self._pack
        for index, armature in self._hierarchy.rigs:
            skeleton = self._scene.skeletons[index]
            binds = np.linalg.inv(converted(skeleton.rest, self._axes))
            joints = list(enumerate(binds, armature + 1))
            if index in self._with_added_root:
                joints.insert(0, (armature, np.eye(4)))
            name, first = pack.text(skeleton.name), pack.count("joint")
            pack.add("skeleton", name=name, first_joint=first, joint_count=len(joints))
            for node, matrix in joints:
                pack.add("joint", node=node, inverse_bind=tuple(matrix.T.flat))

    def _add_node(
        self, index: int, node: PackNode, drawn: list[Variant], meshes: dict[Variant, range]
    ) -> None:
        pack, records = self._pack, self._records.nodes
        content: dict[str, int | None] = {"light": None, "camera": None}
        if (item := node.source) is not None:
            source = self._scene.nodes[item]
            records["transform"][item] = index
            if source.light:
                content["light"] = records["light"][item] = add_light(pack, source.light)
            if source.camera:
                content["camera"] = records["camera"][item] = add_camera(pack, source.camera)
            if drawn:
                parts = [(mesh, source.materials[v.slot]) for v in drawn for mesh in meshes[v]]
                content["part_count"] = len(parts)
                content["first_part"] = self._add_parts(item, parts, node.rig)
        properties = pack.text(text.value(node.properties).decode() if node.properties else "")
        rest = {name: tuple(rows[0].tolist()) for name, rows in node.motion.fields.items()}
        pack.add(
            "node",
            name=pack.text(node.name),
            parent=node.parent,
            translation=rest.pop("translation"),
            basis=pack.share("basis", **rest),
            content=pack.share("content", flags=node.flags, properties=properties, **content),
        )

    def _add_parts(self, item: int, parts: list[tuple[int, int | None]], rig: int | None) -> int:
        """Adds a node's meshes with their materials, unless another node has. Returns the first."""
        pack, first_weight = self._pack, 0
        if weights := self._scene.nodes[item].morph_weights:
            first_weight = self._records.nodes["weight"][item] = pack.count("weight")
            for weight in weights:
                pack.add("weight", value=weight)
        key = *parts, rig, first_weight
        if key not in self._first_parts:
            self._first_parts[key] = pack.count("part")
            for mesh, material in parts:
                record = self._records.materials[material].record
                pack.add(
                    "part", mesh=mesh, material=record, skeleton=rig, first_weight=first_weight
                )
        return self._first_parts[key]

    def _bounds(self) -> F64:
        """Returns the lowest and highest corner of all meshes. With none, the first is higher."""
        nodes = [node for node in self._scene.nodes if self._slots(node)]
        if not nodes:
            return np.array([[1.0] * 3, [-1.0] * 3])
        shapes = {(n.mesh, n.morph_weights) for n in nodes}
        boxes = {
            (index, weights): blended(self._scene.meshes[index], weights).bounds(np.eye(4))
            for index, weights in shapes
            if index is not None
        }
        corners = transformed_boxes(
            np.array([boxes[node.mesh or 0, node.morph_weights] for node in nodes]),
            self._axes @ np.array([node.matrix for node in nodes]),
        )
        return np.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)])

    def _finish(self, sky: int | None, tolerance: float) -> None:
        scene, pack, bounds = self._scene, self._pack, self._bounds()
        places = self._records.nodes["transform"]
        cameras = (places[i] for i, n in enumerate(scene.nodes) if n.is_active_camera and n.camera)
        color = (1, 1, 1) if sky is not None else scene.world.color if scene.world else (0, 0, 0)
        with faults_of(self._path):
            pieces = pack.finish(
                name=pack.text(scene.name),
                axes=PACK[_AXES[self._options.axes]],
                active_camera=next(cameras, None),
                sky=sky,
                world_color=tuple(color),
                tolerance=tolerance + _ROUNDED_FLOATS * np.abs(bounds).max(),
                bounds=tuple(bounds.flat),
            )
        with self._output.open(self._path, root=True) as file:
            for piece in pieces:
                file.write(piece.data)
        counted = {"materials": "material", "nodes": "node", "bones": "joint", "clips": "clip"}
        self._report.stats |= {name: pack.count(kind) for name, kind in counted.items()}
