"""Inspects a .scene: prints its tree, and finds the faults in the files that it refers to."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .... import _native
from ....core.files import read_bytes
from ....core.report import Error, Inspection, quoted
from ....images.dds import inspect_dds
from . import schema
from .audit import Audit, Document
from .inspect_clips import ClipChecker
from .inspect_rigs import Bones, check_armature, check_clip
from .morphs import check_morph_list, count_morphs
from .uv_sets import check_uv_file

T = TypeVar("T")

_MAX_INDENT = 40
_COUNTED = ("nodes", "meshes", "materials", "textures", "lights", "cameras", "armatures", "clips")
_TANGENT_SIZES = {"documented": 3, "engine": 4}
# Where a node has the first key, it needs the second.
_COMPANIONS = (
    ("Animation", "Armature"),
    ("Animations", "Armature"),
    ("Morphs", "MorphDeltas"),
    ("MorphDeltas", "Morphs"),
    ("Morphs", "Mesh"),
    ("UVSets", "Mesh"),
    ("MeshBounds", "Mesh"),
    ("ParentBone", "BoneTransform"),
    ("BoneTransform", "ParentBone"),
)


class _Mesh(NamedTuple):
    path: Path
    summary: "_native.MeshSummary"


def inspect_scene(path: Path) -> Inspection:
    read_bytes(path, 1)  # a missing scene is an error, and not a fault of that scene
    inspector = _Inspector(path)
    lines = list(inspector.scene(path.parent.resolve() / path.name))
    report = inspector.audit.report
    lines.append(", ".join(f"{name}: {count:,}" for name, count in report.stats.items()))
    lines.append("valid" if inspector.audit.valid else "INVALID")
    return Inspection(report, lines, inspector.audit.valid)


class _Inspector:
    def __init__(self, path: Path) -> None:
        self.audit = Audit(path)
        self.audit.report.stats = dict.fromkeys((*_COUNTED, "triangles"), 0)
        self._dialect: str | None = None
        self._nodes: dict[Path, Document] = {}
        self._names: set[str] = set()
        self._checked: dict[Hashable, Any] = {}

    def scene(self, path: Path) -> Iterator[str]:
        document = self.audit.load(path)
        if document is None:
            return
        self.audit.versioned = "Version" in document
        scene = self.audit.check(path, document, schema.SCENE)
        self._dialect = scene.get("Dialect")
        traits = [scene[key] for key in ("Dialect", "Axes") if key in scene]
        yield ", ".join([f"scene {quoted(scene.get('Name', ''))}", *traits])
        if "Skybox" in scene:
            self._visit("textures", path, scene["Skybox"], self._texture, 6)
            yield f"  skybox {quoted(scene['Skybox'])}"
        yield from self._tree(path, scene.get("Nodes", []))
        yield from self._scene_clips(path, scene.get("Clips", {}))
        camera = "ActiveCamera" in scene and self.audit.follow(path, scene["ActiveCamera"])
        if camera and "Camera" not in self._nodes.get(camera, {}):
            self.audit.fault(path, '"ActiveCamera" must name a camera node of this scene')

    def _scene_clips(self, scene: Path, clips: dict[str, str]) -> Iterator[str]:
        def count_frames(holder: Path, track: Document) -> int | None:
            bones = self._bones(holder, track)
            return self._visit("clips", holder, track.get("Animation"), self._clip, bones)

        nodes = {node["Name"]: node for node in self._nodes.values() if "Name" in node}
        checker = ClipChecker(self.audit, nodes, set(self._checked), count_frames)
        for name, reference in clips.items():
            if description := self._visit("scene_clips", scene, reference, checker.check):
                yield f"  clip {quoted(name)}: {description}"
        for path, node in self._nodes.items():
            for name in (name for name in node.get("AnimationClips", ()) if name not in clips):
                self.audit.fault(path, f"the scene has no clip {quoted(name)}")

    def _tree(self, scene: Path, roots: list[str]) -> Iterator[str]:
        """Yields a line for each node. It does not recurse, as a chain may have any length."""
        waiting = [(scene, reference, 1) for reference in reversed(roots)]
        while waiting:
            holder, reference, depth = waiting.pop()
            path = self.audit.follow(holder, reference)
            if path is None:
                continue
            if path in self._nodes:
                self.audit.fault(holder, f"{quoted(reference)} is in the tree already")
                continue
            node = self._nodes[path] = self.audit.load_checked(path, schema.NODE)
            self.audit.report.files.append(path)
            self.audit.report.count("nodes")
            self._check_node(path, node, self._nodes.get(holder, {}), holder)
            parts = "; ".join(self._parts(path, node))
            indent = "  " * min(depth, _MAX_INDENT)
            yield f"{indent}{quoted(node.get('Name', path.stem))}{': ' if parts else ''}{parts}"
            children = node.get("Children") or node.get("Nodes", [])
            waiting += [(path, child, depth + 1) for child in reversed(children)]

    def _check_node(self, path: Path, node: Document, parent: Document, holder: Path) -> None:
        fault = self.audit.fault
        if "Nodes" in node and node["Nodes"] != node.get("Children", node["Nodes"]):
            fault(path, '"Nodes" and "Children" must hold the same')
        for key, companion in _COMPANIONS:
            if key in node and companion not in node:
                fault(path, f"{quoted(key)} needs {quoted(companion)} beside it")
        if node.get("Type", "Object") not in ("Object", *node):
            fault(path, f"a node of this type needs {quoted(node['Type'])}")
        if self.audit.versioned and "Name" in node:
            if node["Name"] in self._names:
                fault(path, f"another node is called {quoted(node['Name'])} too")
            self._names.add(node["Name"])
        if "ParentBone" in node:
            bones = self._bones(holder, parent) if "Armature" in parent else frozenset()
            if bones is not None and node["ParentBone"] not in bones:
                fault(path, f"its parent has no bone {quoted(node['ParentBone'])}")

    def _parts(self, path: Path, node: Document) -> Iterator[str]:
        bones = self._bones(path, node)
        if mesh := self._visit("meshes", path, node.get("Mesh"), self._mesh):
            self._check_skin(path, node, mesh, bones)
            self.audit.report.count("triangles", mesh.summary.triangles)
            yield f"{mesh.summary.positions:,} positions, {mesh.summary.triangles:,} triangles"
            for reference in node.get("UVSets", ()):
                checker = partial(check_uv_file, self.audit)
                self._visit("uv_sets", path, reference, checker, mesh.summary.triangles)
            if "Morphs" in node:
                sizes = mesh.summary.positions, mesh.summary.normals
                counter = partial(count_morphs, self.audit)
                count = self._visit("morph_files", path, node.get("MorphDeltas"), counter, *sizes)
                check_morph_list(self.audit, path, node, count)
                yield f"{len(node['Morphs'])} morphs"
        for kind, key, check in (
            ("materials", "Material", self._material),
            ("lights", "Light", self._light),
            ("cameras", "Camera", self._camera),
        ):
            if description := self._visit(kind, path, node.get(key), check):
                yield description
        if bones:
            yield f"{len(bones)} bones"
        clips = node.get("Animations", {})
        if "Animation" in node and node["Animation"] not in clips.values():
            if "Animations" in node:
                self.audit.fault(path, '"Animation" must be one of "Animations"')
            clips = {node["Animation"]: node["Animation"]} | clips
        for name, reference in clips.items():
            if frames := self._visit("clips", path, reference, self._clip, bones):
                yield f"clip {quoted(name)}, {frames:,} frames"
        if "ParentBone" in node:
            yield f"on bone {quoted(node['ParentBone'])}"

    def _visit(
        self, kind: str, holder: Path, reference: str | None, check: Callable[..., T], *more: Any
    ) -> T | None:
        """Follows a reference and checks its file, only once however many files refer to it."""
        path = None if reference is None else self.audit.follow(holder, reference)
        if path is None:
            return None
        results = self._checked.setdefault((kind, path), {})
        if not results:
            self.audit.report.files.append(path)
            self.audit.report.count(kind)
        if more not in results:
            results[more] = check(path, *more)
        result: T = results[more]
        return result

    def _bones(self, path: Path, node: Document) -> Bones | None:
        reference = node.get("Armature")
        return self._visit("armatures", path, reference, lambda p: check_armature(self.audit, p))

    def _clip(self, path: Path, bones: Bones | None) -> int:
        return check_clip(self.audit, path, bones)

    def _mesh(self, path: Path) -> _Mesh | None:
        data = self.audit.read(path)
        if data is None:
            return None
        try:
            summary = _native.check_mesh_text(data)
        except _native.Fault as fault:
            self.audit.fault(path, fault.args[1], fault.args[0])
            return None
        if self._dialect and summary.tangent_size != (size := _TANGENT_SIZES[self._dialect]):
            self.audit.fault(path, f'"vtan" must have {size} numbers in this dialect')
        return _Mesh(path, summary)

    def _check_skin(self, path: Path, node: Document, mesh: _Mesh, bones: Bones | None) -> None:
        needed, line = mesh.summary.bones_needed, mesh.summary.last_bone_line
        if needed and "Armature" not in node:
            self.audit.fault(path, 'its mesh has weights, so it needs "Armature"')
        elif bones is not None and not needed:
            self.audit.fault(path, 'it has "Armature", so its mesh needs weights')
        elif bones is not None and needed > len(bones):
            message = f"bone ID {needed - 1} is past the armature's {len(bones)} bones"
            self.audit.fault(mesh.path, f"line {line}: {message}", "BAD_INDEX")

    def _material(self, path: Path) -> str | None:
        document = self.audit.load(path)
        if document is None:
            return None
        has_constants = schema.VECTOR.holds(document.get("Albedo"))
        looks_like_engine = has_constants or any(key.endswith("Texture") for key in document)
        keys = schema.MATERIALS[self._dialect or ("engine" if looks_like_engine else "documented")]
        material = self.audit.check(path, document, keys)
        maps = [
            key
            for key, rule in keys.optional.items()
            if key in material and rule is schema.REFERENCE
        ]
        for key in maps:
            self._visit("textures", path, material[key], self._texture)
        return f"material {quoted(path.stem)}" + (f" with {', '.join(maps)}" if maps else "")

    def _texture(self, path: Path, faces: int = 1) -> None:
        if path.suffix.lower() != ".dds":
            return
        try:
            inspection = inspect_dds(path)
        except Error as error:
            self.audit.fault(path, error.message, error.code)
            return
        if inspection.report.stats.get("faces", 1) != faces:
            self.audit.fault(path, "a skybox must be a cube map, and no other texture may be")
        for notice in inspection.report.warnings:
            self.audit.report.warn(notice.code, f"{self.audit.name(path)}: {notice.message}")
        self.audit.valid &= inspection.valid

    def _light(self, path: Path) -> str | None:
        document = self.audit.load(path)
        if document is None:
            return None
        guess = "engine" if schema.VECTOR.holds(document.get("Color")) else "documented"
        light = self.audit.check(path, document, schema.LIGHTS[self._dialect or guess])
        kind = (
            f"{light['AreaShape']} area" if "AreaShape" in light else light.get("Type", "unknown")
        )
        return f"{kind.lower()} light"

    def _camera(self, path: Path) -> str:
        camera = self.audit.load_checked(path, schema.CAMERA)
        return f"{camera.get('Projection', 'Perspective').lower()} camera"
