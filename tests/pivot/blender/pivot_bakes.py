"""Scenes to bake, and a bake's folder as a shader would read it."""

import json

import bpy
import numpy as np
from mathutils import Vector

import meshport
from tests.files import pixels
from tests.readers.exr import read_exr
from tests.scenes import add_node, link
from tests.snapshots import CUBE_CORNERS, CUBE_SIDES

UV_MAP = "PivotPainterMap"


class Baked:
    """Bakes the scene. No model file is saved unless asked for."""

    def __init__(self, folder, objects=None, **options):
        before = set(bpy.data.objects)
        self.folder = folder
        self.report = meshport.bake_pivots(folder, objects, **{"save_model": False} | options)
        self.new_objects = [obj for obj in bpy.data.objects if obj not in before]
        self.description = json.loads(self.report.files[0].read_text())
        self.width, self.height = self.description["width"], self.description["height"]
        self.names = [part["name"] for part in self.description["parts"]]
        self.parents = [part["parent"] for part in self.description["parts"]]
        self.textures = {
            (entry["rgb"], entry["alpha"]): self._texels(folder / entry["file"])
            for entry in self.description["textures"]
        }

    def _texels(self, path):
        image = read_exr(path) if path.suffix == ".exr" else pixels(path)
        assert image.shape == (self.height, self.width, 4)
        return image.reshape(-1, 4)

    @property
    def merged(self):
        (obj,) = (obj for obj in bpy.context.scene.objects if is_merged(obj))
        return obj

    @property
    def parent_names(self):
        return {name: self.names[i] for name, i in zip(self.names, self.parents, strict=True)}

    def channel(self, code):
        """Its value for each part."""
        for (rgb, alpha), texels in self.textures.items():
            if code in (rgb, alpha):
                return texels[: len(self.names), slice(3) if code == rgb else 3]
        raise KeyError(code)

    def by_name(self, code):
        values = self.channel(code)
        values = unpack(values) if code in ("Index", "SelectionOrder") else values
        return dict(zip(self.names, values.tolist(), strict=True))

    def corner_parts(self, mesh, tolerance=1e-4):
        """The part that each face corner looks up. It must aim at a texel's centre."""
        layer = mesh.uv_layers[self.description["uv_layer"]]
        uvs = np.empty(2 * len(mesh.loops), np.float32)
        layer.uv.foreach_get("vector", uvs)
        column, row = uvs[::2] * self.width, (1 - uvs[1::2]) * self.height
        assert np.abs(np.array([column, row]) % 1 - 0.5).max() < tolerance
        return row.astype(int) * self.width + column.astype(int)

    def points_by_part(self, obj):
        """The world positions of each part's face corners."""
        parts, mesh = self.corner_parts(obj.data), obj.data
        points = np.array([obj.matrix_world @ mesh.vertices[c.vertex_index].co for c in mesh.loops])
        return [points[parts == index] for index in range(len(self.names))]


def is_merged(obj):
    """Tests that ask for the merged mesh give no other object the lookup map."""
    return obj.type == "MESH" and UV_MAP in obj.data.uv_layers


def unpack(halves):
    return (halves.astype(np.float32).view(np.int32) >> 13) - 115712


def box_mesh(low=(0, -0.1, -0.05), high=(0.5, 0.1, 0.05), uv_maps=("UVMap",)):
    mesh = bpy.data.meshes.new("Box")
    mesh.from_pydata(np.where(CUBE_CORNERS, high, low).tolist(), [], CUBE_SIDES)
    for seed, name in enumerate(uv_maps):
        uvs = np.random.default_rng(seed).random(48, np.float32)
        mesh.uv_layers.new(name=name).uv.foreach_set("vector", uvs)
    return mesh


def add_part(name, mesh=None, **properties):
    return link(name, mesh or box_mesh(), **properties)


def add_tree(size=1.0):
    """Two roots and four levels, turned and unevenly scaled. Returns the parts in index order."""
    parents = {"Bush": None, "Trunk": None, "Arm": "Trunk", "Twig": "Arm", "Leaf": "Twig"}
    parents |= {"Leaf2": "Twig", "arm": "Trunk"}
    random, parts = np.random.default_rng(5), {}
    for name in reversed(parents):
        parts[name] = add_part(
            name,
            box_mesh(size * random.uniform(-0.3, 0, 3), size * random.uniform(0.1, 2, 3)),
            location=size * random.uniform(-2, 2, 3),
            rotation_euler=random.uniform(-3, 3, 3),
            scale=random.uniform(0.6, 1.5, 3),
        )
    for name, parent in parents.items():
        parts[name].parent = parts.get(parent)
    bpy.context.view_layer.update()
    return [parts[name] for name in parents]


def scatter(obj, source, count, step=(0.01, 0, 0), keep=True):
    """Has Geometry Nodes put instances of `source` in a row, and `keep` the object's own mesh."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind, **inputs):
        new = tree.nodes.new(f"GeometryNode{kind}")
        for key, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, new.inputs[key])
            else:
                new.inputs[key].default_value = value
        return new

    points = node("MeshLine", Count=count, Offset=step).outputs[0]
    shape = node("ObjectInfo", Object=source).outputs["Geometry"]
    instances = node("InstanceOnPoints", Points=points, Instance=shape).outputs[0]
    join = node("JoinGeometry", Geometry=instances)
    if keep:
        tree.links.new(add_node(tree, "NodeGroupInput").outputs[0], join.inputs[0])
    add_node(tree, "NodeGroupOutput", (0, join.outputs[0]))
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj


def unlinked(name="Shape", mesh=None):
    """A part that is in no scene, to be instanced."""
    return bpy.data.objects.new(name, mesh or box_mesh())


def corner_points(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return np.array([obj.matrix_world @ mesh.vertices[c.vertex_index].co for c in mesh.loops])


def assert_same_points(actual, expected, tolerance=1e-4):
    """As sets."""
    distances = np.linalg.norm(np.array(actual)[:, None] - np.array(expected), axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < tolerance


def from_godot(vector):
    x, y, z = vector
    return Vector((x, -z, y))
