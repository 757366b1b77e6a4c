"""Judges exports by picture. Cycles draws each input of many materials, laid out in a grid.

lay_out(table, folder)
...export...
wanted = draw(len(table))  # a picture for each input
faults(wanted, found, place)  # what is wrong in one cell of other such pictures
"""

import math

import bpy
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from tests import scenes
from tests.materials.wiring import BLACK, Graph, Tree

COLUMNS, CELL_METRES, CELL_PIXELS = 10, 3, 64
MAX_MEAN_ERROR = 5  # of 255
BADLY_WRONG = 24  # of 255, beyond all that the pixels around show
MAX_BAD_SHARE = 0.005
NUMBERS = "alpha", "roughness", "metallic"


def lay_out(table, folder):
    """Builds each case in a cell of an empty scene, in rows down from the origin, facing -Y."""
    scenes.reset()
    Graph.folder = folder
    for place, (name, build) in enumerate(table.items()):
        objects, materials = set(bpy.context.scene.objects), set(bpy.data.materials)
        build()
        for material in [each for each in bpy.data.materials if each not in materials]:
            material.name = name
        for obj in [each for each in bpy.context.scene.objects if each not in objects]:
            obj.name = name
            if not obj.parent:
                obj.location.x += (place % COLUMNS + 0.5) * CELL_METRES
                obj.location.z -= (place // COLUMNS + 0.5) * CELL_METRES
    bpy.context.view_layer.update()


def cell(picture, place, side=CELL_PIXELS):
    row, column = divmod(place, COLUMNS)
    return picture[row * side : (row + 1) * side, column * side : (column + 1) * side]


def draw(count, side=CELL_PIXELS):
    """Returns a picture of each input, from 0 to 255, and "covered". Rewires all materials.

    Each input is multiplied by alpha, as what cannot be seen does not matter.
    """
    scene, rows = bpy.context.scene, math.ceil(count / COLUMNS)
    camera = bpy.data.cameras.new("Judge")
    camera.type, camera.sensor_fit, camera.ortho_scale = (
        "ORTHO",
        "HORIZONTAL",
        COLUMNS * CELL_METRES,
    )
    location = COLUMNS * CELL_METRES / 2, -20, -rows * CELL_METRES / 2
    scene.camera = scenes.link(
        "Judge", camera, location=location, rotation_euler=(math.pi / 2, 0, 0)
    )
    render, cycles = scene.render, scene.cycles
    render.engine, render.film_transparent, render.dither_intensity = "CYCLES", True, 0
    render.resolution_x, render.resolution_y = COLUMNS * side, rows * side
    render.filepath = str(Graph.folder / "drawn.png")
    # One ray through the middle of each pixel, as a game has.
    cycles.samples, cycles.filter_width, cycles.max_bounces, cycles.use_denoising = (
        1,
        0.01,
        0,
        False,
    )

    for obj in scene.objects:
        if obj.type == "MESH" and not any(obj.data.materials):
            obj.data.materials.clear()
            Graph(obj)
    probes = [probe for material in bpy.data.materials for probe in _probes(material)]
    pictures = {}
    for name in "color", "emission", "numbers", "normal":
        for tree, socket, values in probes:
            tree.feed(socket, values[name])
        scene.view_settings.view_transform = "Standard" if name in ("color", "emission") else "Raw"
        bpy.ops.render.render(write_still=True)
        with Image.open(render.filepath) as image:
            pixels = np.asarray(image, np.float64)
        pictures[name], pictures["covered"] = pixels[..., :3], pixels[..., 3] > 127
    return pictures | dict(zip(NUMBERS, np.split(pictures.pop("numbers"), 3, axis=2), strict=True))


def _probes(material):
    """Puts an Emission shader in the place of each shader, so that Cycles does the mixing.

    Yields the tree, that shader's colour socket, and what to feed it for each picture.
    """
    material.cycles.emission_sampling = "NONE"
    tree = Tree(material.node_tree)
    for node in [node for node in tree.tree.nodes if node.type.startswith("BSDF_")]:

        def read(*names, otherwise=None, node=node):
            socket = next((node.inputs[name] for name in names if name in node.inputs), None)
            if socket and socket.is_linked:
                return socket.links[0].from_socket
            if socket is None or socket.name == "Normal":
                return otherwise
            return socket.default_value[:] if socket.type == "RGBA" else socket.default_value

        rough = 1 if node.type == "BSDF_DIFFUSE" else read("Roughness", otherwise=0)
        metal = read("Metallic", otherwise=node.type == "BSDF_GLOSSY")
        normal = read("Normal", otherwise=tree.add("NewGeometry").outputs["Normal"])
        glow = tree.add(
            "VectorMath", operation="SCALE", Scale=read("Emission Strength", otherwise=0)
        )
        tree.feed(glow.inputs[0], tree.mix(0, read("Emission Color", otherwise=BLACK), BLACK))
        values = {
            "color": tree.mix(0, read("Base Color", "Color"), BLACK, clamp_result=True),
            "emission": glow,
            "numbers": tree.add(
                "CombineXYZ", 1, *(tree.add("Clamp", each) for each in (rough, metal))
            ),
            "normal": tree.vectors("MULTIPLY_ADD", normal, (0.5,) * 3, (0.5,) * 3),
        }
        alpha = tree.add("Clamp", read("Alpha", otherwise=node.type != "BSDF_TRANSPARENT"))
        # Cycles darkens an image if its alpha goes unused, so each picture uses the roughness.
        shader = tree.add("Emission", None, tree.math("MULTIPLY_ADD", rough, 1e-9, alpha))
        for socket in [link.to_socket for link in node.outputs[0].links]:
            tree.feed(socket, shader)
        yield tree, shader.inputs[0], values


def _around(picture):
    """Returns each pixel's 3 x 3 neighbours along two new last axes."""
    padding = [(1, 1), (1, 1), (0, 0)][: picture.ndim]
    return sliding_window_view(np.pad(picture, padding, "edge"), (3, 3), axis=(0, 1))


def errors(wanted, found, place):
    """Returns the mean error and the share of badly wrong pixels of each input that `found` has."""
    covered = cell(wanted["covered"], place)
    inside = _around(covered).all(axis=(-2, -1))
    assert inside.sum() > 300, "too little of this case shows"
    result = {}
    for name in found.keys() & wanted.keys() - {"covered"}:
        right, own = cell(wanted[name], place), cell(found[name], place)
        around = _around(right)
        beyond = np.maximum(around.min(axis=(-2, -1)) - own, own - around.max(axis=(-2, -1)))
        is_bad = beyond.max(axis=2) > BADLY_WRONG
        result[name] = np.abs(own - right)[inside].mean(), is_bad[inside].mean()
    if "covered" in found:
        differs = cell(found["covered"], place) != covered
        result["outline"] = 0.0, differs.sum() / covered.sum()
    return result


def faults(wanted, found, place):
    return {
        name: f"mean error {mean:.1f}, and {share:.1%} badly wrong"
        for name, (mean, share) in errors(wanted, found, place).items()
        if mean > MAX_MEAN_ERROR or share > MAX_BAD_SHARE
    }
