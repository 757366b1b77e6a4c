"""Short ways to wire up a material, and objects to put it on."""

import math
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from tests import scenes

BLACK, WHITE = (0, 0, 0, 1), (1, 1, 1, 1)
RED, GREEN, BLUE = (0.8, 0.06, 0.04, 1), (0.1, 0.6, 0.08, 1), (0.04, 0.15, 0.8, 1)
SAND = 0.8, 0.6, 0.25, 1
TILT = 0.5, 0.1, 0.6  # shows three sides of a box from the front


def waves(seed, side=32):
    """RGBA in 0 to 1. It is smooth, it tiles, and no turn or flip of it looks the same."""
    random = np.random.default_rng(seed)
    x, y = np.indices((side, side))[..., None] * math.tau / side
    a, b, c = random.uniform(0, math.tau, (3, 4))
    return 0.5 + 0.2 * np.sin(x + a) + 0.17 * np.sin(y + b) + 0.1 * np.sin(x - 2 * y + c)


class Tree:
    """Wires a node tree. Wherever a value is wanted, a node stands for its first output."""

    def __init__(self, tree):
        self.tree = tree

    def feed(self, socket, value):
        if isinstance(value, bpy.types.Node):
            value = next(output for output in value.outputs if output.enabled)
        scenes.feed(self.tree, socket, value)

    def add(self, kind, *values, **more):
        """`values` feed the inputs in order. Capitalised keywords name inputs; others, settings."""
        settings = {key: value for key, value in more.items() if key.islower()}
        node = scenes.add_node(self.tree, kind, **settings)
        inputs = [socket for socket in node.inputs if socket.enabled]
        for socket, value in zip(inputs, values, strict=False):
            if value is not None:
                self.feed(socket, value)
        for key in [key for key in more if key not in settings]:
            self.feed(node.inputs[key.replace("_", " ")], more[key])
        return node

    def math(self, operation, *values, **settings):
        return self.add("Math", *values, operation=operation, **settings)

    def vectors(self, operation, *values):
        return self.add("VectorMath", *values, operation=operation)

    def mix(self, share, a, b, mode="MIX", **settings):
        return self.add("Mix", share, a, b, data_type="RGBA", blend_type=mode, **settings)

    def times(self, a, b):
        return self.mix(1, a, b, "MULTIPLY")

    def ramp(self, value, low=BLUE, high=SAND, span=(0.3, 0.7)):
        node = self.add("ValToRGB", value)
        for stop, color, place in zip(node.color_ramp.elements, (low, high), span, strict=True):
            stop.color, stop.position = color, place
        return node

    def place(self, kind="UV", scale=1, shift=0, turn=0):
        """Texture coordinates through a Mapping node."""
        source = self.add("TexCoord").outputs[kind]
        return self.add("Mapping", source, (shift, shift, 0), (0, 0, turn), (scale,) * 3)

    def noise(self, vector=None, scale=2):
        return self.add("TexNoise", vector, Scale=scale, Detail=0.5)

    def layer(self, name):
        return self.add("VertexColor", layer_name=name)


class Graph(Tree):
    """A new material, added to each of the objects. Its images are saved in `Graph.folder`."""

    folder = Path()

    def __init__(self, *objects):
        self.material = scenes.add_material(objects[0].name)
        super().__init__(self.material.node_tree)
        self.principled = scenes.principled(self.material)
        self.output = self.tree.get_output_node("ALL")
        for obj in objects:
            obj.data.materials.append(self.material)

    def set(self, **inputs):
        for key, value in inputs.items():
            self.feed(self.principled.inputs[key.replace("_", " ")], value)

    def color(self, value):
        self.set(Base_Color=value)

    def surface(self, shader):
        self.feed(self.output.inputs["Surface"], shader)

    def displace(self, height, scale):
        self.feed(self.output.inputs["Displacement"], self.add("Displacement", height, 0.5, scale))

    def save(self, texels, name=None):
        path = self.folder / (name or f"image {len(bpy.data.images)}.png")
        Image.fromarray(np.round(texels * 255).astype(np.uint8)).save(path)
        return str(path)

    def texture(self, texels, vector=None, space="sRGB", **settings):
        image = bpy.data.images.load(self.save(texels))
        image.colorspace_settings.name = space
        return self.add("TexImage", vector, image=image, **settings)

    def image(self, seed, vector=None, **settings):
        return self.texture(waves(seed)[..., :3], vector, **settings)

    def image_with_alpha(self, seed, vector=None, **settings):
        return self.texture(waves(seed), vector, **settings)

    def grey(self, seed, vector=None):
        return self.texture(waves(seed, 64)[..., 0], vector, "Non-Color")

    def normals(self, seed, vector=None):
        slopes = np.dstack([2 * waves(seed)[..., :2] - 1, np.ones((32, 32))])
        slopes /= np.linalg.norm(slopes, axis=2, keepdims=True)
        return self.texture(slopes / 2 + 0.5, vector, "Non-Color")

    def normal_map(self, color, strength=1, **settings):
        return self.add("NormalMap", strength, color, **settings)


def _primitive(kind, arguments, properties, *, smooth=False):
    obj = scenes.add_primitive(kind, kind, (), arguments, **({"rotation_euler": TILT} | properties))
    if smooth:
        obj.data.shade_smooth()
    return obj


def card(**properties):
    """A grid that faces the front."""
    arguments = {"size": 2.4, "x_subdivisions": 8, "y_subdivisions": 8}
    return _primitive("grid", arguments, {"rotation_euler": (math.pi / 2, 0, 0)} | properties)


def box(**properties):
    return _primitive("cube", {"size": 1.6}, properties)


def ball(**properties):
    arguments = {"radius": 1.25, "segments": 24, "ring_count": 12}
    return _primitive("uv_sphere", arguments, properties, smooth=True)


def drum(**properties):
    """Its ends are n-gons."""
    return _primitive("cylinder", {"radius": 0.9, "depth": 1.6, "vertices": 9}, properties)


def monkey(**properties):
    return _primitive(
        "monkey", {"size": 2}, {"rotation_euler": (0, 0, 0.3)} | properties, smooth=True
    )


def copies(obj):
    """Returns the object and three that share its mesh, small enough to stand together."""
    found = [obj, *(scenes.link(obj.name, obj.data, rotation_euler=TILT) for _ in range(3))]
    for index, each in enumerate(found):
        each.scale = (0.5,) * 3
        each.location = 1.4 * (index % 2) - 0.7, 0, 1.4 * (index // 2) - 0.7
    return found


def without_uvs(obj):
    obj.data.uv_layers.remove(obj.data.uv_layers[0])
    return obj


def stacked(obj):
    """Gives each quad the whole UV square."""
    for corner, uv in enumerate(obj.data.uv_layers[0].uv):
        uv.vector = ((0, 0), (1, 0), (1, 1), (0, 1))[corner % 4]
    return obj


def spread(obj, scale, shift=0.0, layer=0):
    for uv in obj.data.uv_layers[layer].uv:
        uv.vector = [part * scale + shift for part in uv.vector]
    return obj


def halved(obj):
    """Gives half of the faces the second material slot."""
    for face in obj.data.polygons:
        face.material_index = face.center.x > 0.01
    return obj


def painted(obj, *names, kind="FLOAT_COLOR", domain="POINT"):
    """Adds attributes that change smoothly over the mesh, each in its own way."""
    mesh = obj.data
    points = np.array([vertex.co for vertex in mesh.vertices])
    if domain == "CORNER":
        points = points[[corner.vertex_index for corner in mesh.loops]]
    elif domain == "FACE":
        points = np.array([face.center for face in mesh.polygons]).round()
    for name in names:
        directions = np.random.default_rng(list(name.encode())).normal(size=(3, 4))
        values = 0.5 + 0.45 * np.sin(points @ directions)
        key, values = ("value", values[:, 0]) if kind == "FLOAT" else ("color", values)
        mesh.attributes.new(name, kind, domain).data.foreach_set(key, values.ravel())
    return obj
