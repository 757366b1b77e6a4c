"""Materials that need baking, and what an export made of them."""

import bpy

import meshport
from tests.readers.scene import Scene
from tests.scenes import add_image, add_material, add_node, feed, noise, principled, scene_state


def colored_by(name, build, socket="Base Color"):
    material = add_material(name)
    feed(material, principled(material).inputs[socket], build(material))
    return material


def cloudy(name="Cloudy", coordinates=("TexCoord", "Object")):
    def build(material):
        vector = add_node(material, coordinates[0]).outputs[coordinates[1]]
        return add_node(material, "TexNoise", ("Vector", vector)).outputs["Color"]

    return colored_by(name, build)


def tile(material, side=16):
    image = add_image(material.name, noise(side, side))
    return add_node(material, "TexImage", image=image, interpolation="Closest").outputs[0]


def hue_shifted(name="Shifted", hue=lambda _: 0.3):
    def build(material):
        inputs = ("Hue", hue(material)), ("Color", tile(material))
        return add_node(material, "HueSaturation", *inputs).outputs[0]

    return colored_by(name, build)


def export(folder, **options):
    """Returns the scene and the report of an export, which must leave Blender as it was."""
    before = scene_state(), len(bpy.data.node_groups), bpy.context.scene.render.engine
    options = {"bake_size": 32, "textures": "copy"} | options
    report = meshport.export_scene(folder / "Level.scene", **options)
    assert (scene_state(), len(bpy.data.node_groups), bpy.context.scene.render.engine) == before
    return Scene(folder / "Level.scene"), report


def maps(report):
    return [(each["on"], each["width"], each["height"]) for each in report.stats.get("baked", ())]
