"""A strict loader of .scene files, which follows docs/scene.md and nothing else."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Blender's coordinates, as a row, times one of these are the file's.
AXES = {
    "y-up-left": np.array([(1, 0, 0), (0, 0, 1), (0, 1, 0)]),
    "y-up-right": np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)]),
    "blender": np.identity(3),
}
DIALECTS = ("documented", "engine")
MAPS = ("Albedo", "Metallic", "Roughness", "Normal", "Emission")
SHARES = (
    "Occlusion",
    "Transmission",
    "Specular",
    "Coat",
    "CoatRoughness",
    "Sheen",
    "SheenRoughness",
)
TINTS = ("SpecularTint", "SheenTint")
DETAILS = (
    *(f"{name}Value" for name in SHARES),
    *(f"{name}Color" for name in TINTS),
    *("OcclusionUVSet", "OcclusionWrap", "IOR", "Unlit"),
)
NUMBER = re.compile(r"(?!-0(\.0*)?$)-?\d+(\.\d+)?(e[-+]?\d+)?")
LINE_ORDER = ("v", "gi", "gw", "vc", "vn", "vt", "vtan", "vts", "f")


class Mesh(NamedTuple):
    path: Path
    positions: np.ndarray
    bones: np.ndarray | None
    weights: np.ndarray | None
    colors: np.ndarray | None
    normals: np.ndarray
    uvs: np.ndarray
    tangents: np.ndarray  # with the sign as a fourth number
    faces: np.ndarray  # triangle, corner, then position, UV, normal and tangent


class Morph(NamedTuple):
    name: str
    weight: float  # that the .mesh holds
    slider: tuple
    positions: np.ndarray  # a delta for each of the mesh's
    normals: np.ndarray


class Material(NamedTuple):
    path: Path
    textures: dict  # by the names in MAPS
    values: dict  # by the keys of the documented dialect


class Bone(NamedTuple):
    name: str
    parent: int | None
    offset: np.ndarray


class Clip(NamedTuple):
    rate: float
    poses: np.ndarray  # Scale x Global, by frame and bone ID


@dataclass(eq=False)
class Node:
    name: str
    document: dict
    parent: "Node | None"
    local: np.ndarray
    world: np.ndarray
    children: list = field(default_factory=list)
    mesh: Mesh | None = None
    material: Material | None = None
    uv_sets: tuple = ()  # after the first, each by triangle and corner
    light: dict | None = None
    camera: dict | None = None
    morphs: tuple = ()
    bones: tuple = ()
    clips: dict = field(default_factory=dict)
    active_clip: str | None = None

    def morphed(self, weights=None):
        """The mesh with a weight for each of its morphs, or else as it stands."""
        if weights is None:
            return self.mesh
        positions, normals = self.mesh.positions, self.mesh.normals
        for morph, weight in zip(self.morphs, weights, strict=True):
            positions = positions + (weight - morph.weight) * morph.positions
            normals = normals + (weight - morph.weight) * morph.normals
        normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        return self.mesh._replace(positions=positions, normals=normals)

    def points(self, pose=None, morph_weights=None):
        """The mesh's positions in world space, skinned by one of a clip's poses."""
        points = np.insert(self.morphed(morph_weights).positions, 3, 1, axis=1)
        if pose is not None:
            matrices = np.array([bone.offset for bone in self.bones]) @ pose
            points = np.einsum(
                "vk,vi,vkij->vj", self.mesh.weights, points, matrices[self.mesh.bones]
            )
        return (points @ self.world)[:, :3]

    def world_on_bone(self, pose):
        index = [bone.name for bone in self.parent.bones].index(self.document["ParentBone"])
        return matrix(self.document["BoneTransform"]) @ pose[index] @ self.parent.world


class Scene:
    def __init__(self, path):
        self.document = document = _load(
            path, "Name Version Dialect Axes Nodes", "Clips ActiveCamera WorldColor Skybox"
        )
        assert document["Version"] == 1
        assert document["Dialect"] in DIALECTS
        self.is_engine = document["Dialect"] == "engine"
        self.axes = AXES[document["Axes"]]
        self.files = {path.resolve()}
        self.nodes = {}
        self._by_path = {}
        self._read = cache(lambda reader, *arguments: reader(*arguments))
        self.roots = [self._node(self._follow(path, r, ".node"), None) for r in document["Nodes"]]
        self.skybox = "Skybox" in document and self._follow(path, document["Skybox"], ".dds")
        for reference in document.get("Clips", {}).values():  # scene_clips.py plays them
            clip = self._follow(path, reference, ".clip")
            for track in json.loads(clip.read_bytes())["Tracks"]:
                if "Animation" in track:
                    self._follow(clip, track["Animation"], ".anim")
        self.world_color = None
        if "WorldColor" in document:
            self.world_color = vector(document["WorldColor"], 4, last=1)[:3]
        self.camera = None
        if "ActiveCamera" in document:
            self.camera = self._by_path[self._follow(path, document["ActiveCamera"], ".node")]
            assert self.camera.camera
        assert len({str(file).lower() for file in self.files}) == len(self.files)

    def __getitem__(self, name):
        return self.nodes[name]

    @property
    def drawn(self):
        return [node for node in self.nodes.values() if node.mesh]

    def to_blender(self, vectors):
        return vectors[..., :3] @ self.axes.T

    def _follow(self, holder, reference, suffix=""):
        assert re.fullmatch(r"(?!/)([^\\]+/)?[A-Za-z0-9._-]+", reference), reference
        assert reference.endswith(suffix), reference
        path = (holder.parent / reference).resolve(strict=True)
        self.files.add(path)
        return path

    def _node(self, path, parent):
        document = _load(
            path,
            "Type Name Nodes Children Transform",
            "UVSets MeshBounds Bounds "
            "Mesh Material Light Camera Armature Animation Animations "
            "Morphs MorphDeltas Visible AnimationClips ParentBone BoneTransform Properties",
        )
        local = matrix(document["Transform"])
        world = local @ parent.world if parent else local
        node = Node(document["Name"], document, parent, local, world)
        assert node.name not in self.nodes
        self.nodes[node.name] = self._by_path[path] = node
        assert document["Type"] == next((k for k in ("Light", "Camera") if k in document), "Object")
        assert ("Mesh" in document) == ("Material" in document)
        assert ("ParentBone" in document) == ("BoneTransform" in document)
        assert document["Nodes"] == document["Children"]

        def part(key, suffix, reader, *arguments):
            if key not in document:
                return None
            return self._read(reader, self._follow(path, document[key], suffix), *arguments)

        node.mesh = part("Mesh", ".mesh", _mesh, self.is_engine)
        assert ("Morphs" in document) == ("MorphDeltas" in document)
        if "Morphs" in document:
            deltas = self._follow(path, document["MorphDeltas"], ".morph")
            node.morphs = _morphs(deltas, document["Morphs"], node.mesh)
        for reference in document.get("UVSets", ()):
            lines = self._follow(path, reference, ".uv").read_text("ascii").splitlines()
            uvs = np.array([vector(line, 6) for line in lines])
            node.uv_sets += (uvs.reshape(len(node.mesh.faces), 3, 2),)
        if "MeshBounds" in document:
            corners = node.mesh.positions.min(axis=0), node.mesh.positions.max(axis=0)
            assert np.array_equal(box(document["MeshBounds"]), corners)
        node.material = part("Material", ".mat", self._material)
        node.light = part("Light", ".light", _light, self.is_engine)
        node.camera = part("Camera", ".cam", _camera)
        node.bones = part("Armature", ".arm", _armature) or ()
        for name, reference in document.get("Animations", {}).items():
            node.clips[name] = _clip(self._follow(path, reference, ".anim"), node.bones)
            if reference == document["Animation"]:
                node.active_clip = name
        assert ("Animation" in document) == (node.active_clip is not None)
        if node.mesh:
            assert (node.mesh.bones is not None) == bool(node.bones)
            assert not node.bones or node.mesh.bones.max() < len(node.bones)
        if "ParentBone" in document:
            assert document["ParentBone"] in [bone.name for bone in parent.bones]
        node.children = [
            self._node(self._follow(path, r, ".node"), node) for r in document["Nodes"]
        ]
        return node

    def _material(self, path):
        texture_keys = {name: name + "Texture" * self.is_engine for name in MAPS}
        texture_keys |= {} if self.is_engine else {name: name for name in (*SHARES, *TINTS)}
        constants = {"AlbedoColor": "Albedo", "MetallicValue": "Metallic"}
        constants["RoughnessValue"] = "Roughness"
        shared = "EmissionColor EmissionIntensity BlendMode AlphaCutoff DoubleSided VertexColor"
        keys = {name: other if self.is_engine else name for name, other in constants.items()}
        keys |= {name: name for name in [*shared.split(), "Filter", "Wrap"]}
        optional = " ".join(texture_keys.values()) + " Metalness" * (not self.is_engine)
        optional += "" if self.is_engine else " " + " ".join(DETAILS)
        document = _load(path, " ".join(keys.values()), optional)
        assert self.is_engine or document.get("Metalness") == document.get("Metallic")
        values = {name: document[key] for name, key in keys.items()}
        values |= {key: document[key] for key in DETAILS if key in document}
        values["AlbedoColor"] = vector(values["AlbedoColor"], 4)
        values["EmissionColor"] = vector(values["EmissionColor"], 4, last=1)
        assert values["BlendMode"] in ("OPAQUE", "MASK", "BLEND")
        assert values["Filter"] in ("LINEAR", "NEAREST")
        assert values["Wrap"] in ("REPEAT", "CLAMP", "MIRROR")
        assert type(values["DoubleSided"]) is type(values["VertexColor"]) is bool
        textures = {
            name: self._follow(path, document[key])
            for name, key in texture_keys.items()
            if key in document
        }
        return Material(path, textures, values)


def vector(text, size, last=None, separator=" "):
    words = text.split(separator)
    assert len(words) == size, text
    assert all(map(NUMBER.fullmatch, words)), text
    assert last is None or float(words[-1]) == last, text
    return np.array(words, np.float64)


def box(corners):
    assert list(corners) == ["Min", "Max"]
    return np.array([vector(text, 3) for text in corners.values()])


def matrix(rows):
    assert list(rows) == ["r0", "r1", "r2", "r3"]
    return np.array([vector(rows[f"r{i}"], 4, last=i // 3) for i in range(4)])


def _load(path, required, optional=""):
    def refuse(word):
        raise AssertionError(f"{path} holds {word}")

    document = json.loads(path.read_bytes().decode("utf-8"), parse_constant=refuse)
    assert set(required.split()) <= set(document) <= {*required.split(), *optional.split()}, path
    return document


def _is_unit(vectors):
    return np.allclose(np.linalg.norm(vectors, axis=-1), 1, atol=1e-4)


def _mesh(path, is_engine):
    *lines, last = path.read_bytes().decode("ascii").split("\n")
    assert not last
    rows = defaultdict(list)
    for line in lines:
        keyword, rest = line.split(" ", 1)
        rows[keyword].append(rest)
    ranks = [LINE_ORDER.index(line.split(" ", 1)[0]) for line in lines]
    assert ranks == sorted(ranks)

    def pool(keyword, size):
        return np.array([vector(row, size) for row in rows[keyword]]) if rows[keyword] else None

    tangents = pool("vtan", 3 + is_engine)
    if is_engine:
        assert not rows["vts"]
    else:
        signs = pool("vts", 1)
        assert signs is None or signs.min() == -1
        tangents = np.hstack([tangents, np.ones((len(tangents), 1)) if signs is None else signs])
    faces = np.array([[word.split("/") for word in row.split(" ")] for row in rows["f"]], int)
    bones = np.array([row.split(" ") for row in rows["gi"]], int) if rows["gi"] else None
    pools = pool("gw", 4), pool("vc", 4), pool("vn", 3), pool("vt", 2)
    mesh = Mesh(path, pool("v", 3), bones, *pools, tangents, faces)
    assert faces.shape[1:] == (3, 4)
    assert faces.min() >= 0
    assert (faces < [len(rows[keyword]) for keyword in ("v", "vt", "vn", "vtan")]).all()
    assert _is_unit(mesh.normals)
    assert _is_unit(tangents[:, :3])
    assert (np.abs(tangents[:, 3]) == 1).all()
    assert mesh.colors is None or len(mesh.colors) == len(mesh.positions)
    if rows["gi"] or rows["gw"]:
        assert bones.shape == mesh.weights.shape == (len(mesh.positions), 4)
        assert min(bones.min(), mesh.weights.min()) >= 0
        assert np.allclose(mesh.weights.sum(axis=1), 1, atol=1e-5)
        assert (np.diff(mesh.weights) <= 0).all()
        assert not bones[mesh.weights == 0].any()
    return mesh


def _morphs(path, entries, mesh):
    morphs = []
    for line in path.read_bytes().decode("ascii").splitlines():
        keyword, index, *delta = line.split(" ", 2)
        if keyword == "morph":
            assert (int(index), delta) == (len(morphs), [])
            entry = entries[len(morphs)]
            assert entry.keys() == {"Name", "Weight", "Min", "Max"}
            zeros = np.zeros_like(mesh.positions), np.zeros_like(mesh.normals)
            morphs.append(
                Morph(entry["Name"], entry["Weight"], (entry["Min"], entry["Max"]), *zeros)
            )
        else:
            rows = {"dv": morphs[-1].positions, "dn": morphs[-1].normals}[keyword]
            assert index.isdigit()
            assert not rows[int(index)].any()
            rows[int(index)] = vector(*delta, 3)
    assert len({morph.name for morph in morphs}) == len(entries)
    return tuple(morphs)


def _light(path, is_engine):
    light = _load(
        path,
        "Type Color Energy Intensity Radius Range Direction OuterAngle InnerAngle CastShadows",
        "" if is_engine else "AreaShape AreaWidth AreaHeight Spread",
    )
    assert light["Type"] in ("Point", "Directional", "Spot")
    assert light["Radius"] == light["Range"]
    assert repr(light["CastShadows"]) in ("0", "1")
    text = light["Color"]
    color = vector(text, 4, last=1)[:3] if is_engine else vector(text, 3, separator=", ")
    return light | {"Color": color, "Direction": vector(light["Direction"], 4, last=0)}


def _camera(path):
    camera = _load(path, "Position Target Up Projection FOV OrthoHeight Aspect NearZ FarZ Speed")
    assert camera["Projection"] in ("Perspective", "Orthographic")
    ends = {"Position": 1, "Target": 1, "Up": 0}
    return camera | {key: vector(camera[key], 4, last) for key, last in ends.items()}


def _armature(path):
    (root,) = _load(path, "Armature")["Armature"]
    bones = []

    def add(bone, parent):
        assert bone.keys() == {"Name", "ID", "Offset", "Children"}
        assert bone["ID"] == len(bones)
        bones.append(Bone(bone["Name"], parent, matrix(bone["Offset"])))
        for child in bone["Children"]:
            add(child, bone["ID"])

    add(root, None)
    assert len({bone.name for bone in bones}) == len(bones)
    return tuple(bones)


def _rotation(quaternion):
    """Each row is an axis v, turned into q v q^-1."""
    x, y, z, w = quaternion
    cross = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])
    return np.identity(3) + 2 * w * cross + 2 * cross @ cross


def _clip(path, bones):
    document = _load(path, "FrameRate Duration Frames")
    assert document["Duration"] >= 1
    assert list(document["Frames"]) == [str(n) for n in range(document["Duration"] + 1)]
    poses, previous = [], {}
    for frame in document["Frames"].values():
        assert frame.keys() == {bone.name for bone in bones}
        placed, pose = [], []
        for bone in bones:
            key = frame[bone.name]
            assert key.keys() - {"ScaleVec"} == {"LocationVec", "RotationQuat"}
            quaternion = vector(key["RotationQuat"], 4)
            assert abs(quaternion @ quaternion - 1) < 1e-4
            assert quaternion @ previous.get(bone.name, quaternion) >= 0
            previous[bone.name] = quaternion
            local = np.identity(4)
            local[:3, :3] = _rotation(quaternion)
            local[3] = vector(key["LocationVec"], 4, last=1)
            placed.append(local if bone.parent is None else local @ placed[bone.parent])
            pose.append(np.diag(vector(key.get("ScaleVec", "1 1 1 1"), 4, last=1)) @ placed[-1])
        poses.append(pose)
    return Clip(document["FrameRate"], np.array(poses))
