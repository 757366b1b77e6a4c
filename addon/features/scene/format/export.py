"""Writes a snapshot as a .scene and all the files that it refers to."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ....core.arrays import F64
from ....core.output import Output
from ....core.report import Progress, Report, Steps, scale_progress
from ....snapshot import BoneRef, ImageSource, Node, Scene
from ....snapshot.axes import AXES, converted, is_singular
from ..options import SceneOptions
from . import lights_cameras, materials, text
from .bounds import bounds_fields
from .clips import ClipFiles, fading_materials
from .layout import SMALL_FILES_PER_STEP, Layout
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
        if options.for_engine and any(node.hidden for node in scene.nodes):  # it would draw them
            nodes = (n._replace(mesh=None, light=None) if n.hidden else n for n in scene.nodes)
            scene = replace(scene, nodes=tuple(nodes))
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
        self._clips = ClipFiles(scene, self._nodes, self._rigs, options, self._layout, report)
        self._material_paths: dict[int | None, str] = {}
        self._uv_transforms = {
            index: materials.uv_transform(scene.material(index))
            for index in (None, *range(len(scene.materials)))
        }
        self._skinning = {node.skin.skeleton for node in scene.nodes if node.skin}

    def write(self, images: ImageSource) -> Steps[None]:
        share = 0.7 if self._scene.images else 0.05
        textures = SceneTextures(self._scene, images, self._options, self._layout, self._report)
        yield from scale_progress(self._write_materials(textures), 0.0, share)
        steps = world_fields(self._scene.world, self._options, self._layout)
        world = yield from scale_progress(steps, share, share)
        worlds = converted(np.array([node.world for node in self._nodes]), self._axes)
        placed = zip(self._nodes, (np.linalg.det(worlds) < 0).tolist(), strict=True)
        drawing = [self._drawing_fields(n.source, n.slot, mirrored) for n, mirrored in placed]
        middle = 1 - (1 - share) / 3
        yield from scale_progress(self._meshes.write(), share, middle)
        own = [{} if node.is_part else self._object_fields(node) for node in self._nodes]
        on_bones = {index for index, fields in enumerate(own) if "ParentBone" in fields}
        writing = self._clips.write(on_bones, self._material_paths, textures.brightest)
        clips = yield from scale_progress(writing, middle, middle)
        yield from scale_progress(self._write_nodes(drawing, own, worlds), middle, 1.0)
        self._layout.finish(self._scene_text(world | clips))

    def _write_materials(self, textures: SceneTextures) -> Steps[None]:
        used = dict.fromkeys(n.source.materials[n.slot] for n in self._nodes if n.slot is not None)
        fading = fading_materials(self._scene)
        for done, index in enumerate(used):
            material = self._scene.material(index)
            steps = materials.material_text(
                material, textures, self._options, fades=index in fading
            )
            data = yield from scale_progress(steps, done / len(used), (done + 1) / len(used))
            path = self._layout.add(material.name, ".mat", data, material.library)
            self._material_paths[index] = path
        self._report.stats |= {
            "textures": textures.written + textures.reused,
            "textures_encoded": textures.written,
            "materials": len(used),
        }

    def _write_nodes(
        self, drawing: list[dict[str, object]], own: list[dict[str, object]], worlds: F64
    ) -> Steps[None]:
        nodes = self._nodes
        transforms = text.matrices(converted(local_matrices(nodes), self._axes))
        boxes = [self._meshes.bounds.get(fields.get("Mesh")) for fields in drawing]
        bounds = bounds_fields(nodes, boxes, worlds)
        for index, node in enumerate(nodes):
            source = node.source
            children = text.strings([self._names[child] for child in node.children])
            fields: dict[str, object] = {
                "Type": "Light" if source.light else "Camera" if source.camera else "Object",
                "Name": node.name,
                "Nodes": children,
                "Children": children,
                "Transform": text.matrix(transforms[index]),
            }
            fields |= drawing[index]
            fields |= bounds[index]
            fields |= own[index]
            if source.hidden and not self._options.for_engine:
                fields["Visible"] = False
            if node.name in self._clips.of_nodes:
                fields["AnimationClips"] = self._clips.of_nodes[node.name]
            self._layout.write(self._names[index], text.document(fields))
            if index % SMALL_FILES_PER_STEP == 0:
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

    def _scene_text(self, more: dict[str, object]) -> bytes:
        paths = [self._layout.from_scene(name) for name in self._names]
        fields: dict[str, object] = {
            "Name": self._scene.name,
            "Version": _VERSION,
            "Dialect": self._options.dialect,
            "Axes": self._options.axes,
            "Nodes": [p for p, node in zip(paths, self._nodes, strict=True) if node.parent is None],
            **more,
        }
        for path, node in zip(paths, self._nodes, strict=True):
            if node.source.is_active_camera:
                fields["ActiveCamera"] = path
        return text.document(fields)
