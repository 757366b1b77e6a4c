"""Writes a snapshot as a .scene and all the files that it refers to."""

from pathlib import Path

import numpy as np

from ....core.arrays import F64
from ....core.output import Output
from ....core.report import Error, Progress, Report, Steps, scale_progress
from ....snapshot import BoneRef, ImageSource, Node, Scene
from ....snapshot.axes import AXES, converted, is_singular
from ..options import SceneOptions
from . import lights_cameras, materials, text
from .bounds import bounds_fields
from .layout import Layout
from .meshes import MeshFiles
from .nodes import FileNode, local_matrices, plan_nodes
from .rigs import RigFiles
from .textures import SceneTextures
from .world import world_fields

_VERSION = 1


class SceneExport:
    def __init__(
        self, path: Path, scene: Scene, options: SceneOptions, output: Output, report: Report
    ) -> None:
        if not scene.nodes:
            raise Error(
                "NOTHING_TO_EXPORT",
                "Nothing to export: no chosen object is visible; select or unhide some",
            )
        self._scene = scene
        self._options = options
        self._report = report
        self._axes = AXES[options.axes]
        output.protect(scene.source_files())
        self._layout = Layout(path, options, output, report)
        self._meshes = MeshFiles(scene, options, self._layout, report)
        self._rigs = RigFiles(scene, options, self._layout, report)
        self._nodes = plan_nodes(scene, self._meshes.slots, options.is_flat, report)
        self._names = [self._layout.claim(node.name, ".node") for node in self._nodes]
        self._material_paths: dict[int | None, str] = {}
        self._uv_transforms = {
            index: materials.uv_transform(scene.material(index))
            for index in (None, *range(len(scene.materials)))
        }
        self._skinning = {node.skin.skeleton for node in scene.nodes if node.skin}

    def write(self, images: ImageSource) -> Steps[None]:
        share = 0.7 if self._scene.images else 0.05
        yield from scale_progress(self._write_materials(images), 0.0, share)
        steps = world_fields(self._scene.world, self._options, self._layout)
        world = yield from scale_progress(steps, share, share)
        worlds = converted(np.array([node.world for node in self._nodes]), self._axes)
        placed = zip(self._nodes, (np.linalg.det(worlds) < 0).tolist(), strict=True)
        drawing = [self._drawing_fields(n.source, n.slot, mirrored) for n, mirrored in placed]
        middle = 1 - (1 - share) / 3
        yield from scale_progress(self._meshes.write(), share, middle)
        yield from scale_progress(self._write_nodes(drawing, worlds), middle, 1.0)
        self._layout.finish(self._scene_text(world))

    def _write_materials(self, images: ImageSource) -> Steps[None]:
        used = dict.fromkeys(n.source.materials[n.slot] for n in self._nodes if n.slot is not None)
        textures = SceneTextures(self._scene, images, self._options, self._layout, self._report)
        for done, index in enumerate(used):
            material = self._scene.material(index)
            steps = materials.material_text(material, textures, self._options)
            data = yield from scale_progress(steps, done / len(used), (done + 1) / len(used))
            path = self._layout.add(material.name, ".mat", data, material.library)
            self._material_paths[index] = path
        self._report.stats |= {
            "textures": textures.written + textures.reused,
            "textures_encoded": textures.written,
            "materials": len(used),
        }

    def _write_nodes(self, drawing: list[dict[str, object]], worlds: F64) -> Steps[None]:
        nodes = self._nodes
        transforms = text.matrices(converted(local_matrices(nodes), self._axes))
        boxes = [self._meshes.bounds.get(fields.get("Mesh")) for fields in drawing]
        bounds = bounds_fields(nodes, boxes, worlds)
        for index, node in enumerate(nodes):
            source = node.source
            children = text.value([self._names[child] for child in node.children])
            fields: dict[str, object] = {
                "Type": "Light" if source.light else "Camera" if source.camera else "Object",
                "Name": node.name,
                "Nodes": children,
                "Children": children,
                "Transform": transforms[index],
            }
            fields |= drawing[index]
            fields |= bounds[index]
            if not node.is_part:
                fields |= self._object_fields(node)
            self._layout.write(self._names[index], text.document(fields))
            yield Progress(index / len(nodes), "Writing nodes")
        self._report.stats["nodes"] = len(nodes)

    def _drawing_fields(self, source: Node, slot: int | None, mirrored: bool) -> dict[str, object]:
        if source.mesh is None or slot is None:
            return {}
        material, skin = source.materials[slot], source.skin
        mesh = self._meshes.reference(
            source.mesh,
            slot,
            self._uv_transforms[material],
            mirrored=mirrored,
            skin=skin,
            has_added_root=skin is not None and skin.skeleton in self._rigs.with_added_root,
        )
        fields: dict[str, object] = {"Material": self._material_paths[material], "Mesh": mesh}
        fields |= self._meshes.uv_fields(source.mesh, mesh)
        fields |= self._meshes.morph_fields(source, mesh)
        return fields | self._rigs.node_fields(skin.skeleton) if skin else fields

    def _object_fields(self, node: FileNode) -> dict[str, object]:
        source, layout, options = node.source, self._layout, self._options
        fields: dict[str, object] = {}
        if source.light:
            to_world = self._axes @ node.world
            data = lights_cameras.light_text(
                node.name, source.light, to_world, options.for_engine, self._report
            )
            fields["Light"] = layout.add(node.name, ".light", data)
        if source.camera:
            data = lights_cameras.camera_text(source.camera, self._axes @ node.world)
            fields["Camera"] = layout.add(node.name, ".cam", data)
        if source.skeleton is not None and not options.for_engine:
            holds = any(self._parent_bone(self._nodes[child]) for child in node.children)
            if holds or source.skeleton not in self._skinning:
                fields |= self._rigs.node_fields(source.skeleton)
        if bone := self._parent_bone(node):
            fields |= self._bone_fields(node, bone)
        if source.properties:
            fields["Properties"] = source.properties
        return fields

    def _parent_bone(self, node: FileNode) -> BoneRef | None:
        bone = node.source.parent_bone
        if bone is None or node.parent is None or node.is_part:
            return None
        return bone if self._nodes[node.parent].source.skeleton == bone.skeleton else None

    def _bone_fields(self, node: FileNode, bone: BoneRef) -> dict[str, object]:
        assert node.parent is not None
        skeleton = self._scene.skeletons[bone.skeleton]
        holder = self._nodes[node.parent].world @ skeleton.pose[bone.bone]
        on_bone = np.eye(4) if is_singular(holder) else np.linalg.solve(holder, node.world)
        (transform,) = text.matrices(converted(on_bone[None], self._axes))
        return {"ParentBone": skeleton.bones[bone.bone].name, "BoneTransform": transform}

    def _scene_text(self, world: dict[str, object]) -> bytes:
        paths = [self._layout.from_scene(name) for name in self._names]
        fields: dict[str, object] = {
            "Name": self._scene.name,
            "Version": _VERSION,
            "Dialect": self._options.dialect,
            "Axes": self._options.axes,
            "Nodes": [p for p, node in zip(paths, self._nodes, strict=True) if node.parent is None],
            **world,
        }
        for path, node in zip(paths, self._nodes, strict=True):
            if node.source.is_active_camera:
                fields["ActiveCamera"] = path
        return text.document(fields)
