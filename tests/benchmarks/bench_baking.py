"""Exports that bake, beside plain ones and beside the bare calls of Cycles."""

import os
from functools import partial

import bpy

import meshport
from tests.scenes import add_image, add_material, add_node, add_primitive, feed, noise, principled

from . import scenes
from .measure import Result, alternate, empty_folder, extra_peak_memory

MATERIALS, PROPS = 300, 20
MEMORY_LIMIT = 1.5e9


def block_world(*, tinted):
    world = scenes.block_quads(100_000, MATERIALS)
    for seed, material in enumerate(world.data.materials):
        image = add_image(material.name, noise(16, 16, seed))
        color = add_node(material, "TexImage", image=image, interpolation="Closest").outputs[0]
        if tinted:
            inputs = ("Hue", seed / MATERIALS), ("Color", color)
            color = add_node(material, "HueSaturation", *inputs).outputs[0]
        feed(material, principled(material).inputs["Base Color"], color)


def props(count):
    """Each has noise in its colour, its roughness and a bump."""
    scenes.reset()
    for number in range(count):
        material = add_material(f"Prop {number}")
        inputs = principled(material).inputs
        clouds = add_node(material, "TexNoise", ("Scale", 2.0 + number))
        feed(material, inputs["Base Color"], clouds.outputs["Color"])
        feed(material, inputs["Roughness"], clouds.outputs[0])
        bump = add_node(material, "Bump", ("Height", clouds.outputs[0]))
        feed(material, inputs["Normal"], bump.outputs[0])
        kind = ("monkey", "uv_sphere", "torus", "ico_sphere")[number % 4]
        add_primitive(kind, material.name, [material], scale=(0.7,) * 3).data.shade_smooth()


def bare_bakes(baked):
    """Bakes the same maps at the same sizes in the meshes' own UVs, and does nothing with them."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    scene.cycles.use_denoising = False
    kinds = {"base_color": "DIFFUSE", "roughness": "ROUGHNESS", "normal": "NORMAL"}
    for obj in scene.objects:
        obj.hide_render = True
    for each in baked:
        obj = bpy.data.objects[each["material"]]
        nodes = obj.active_material.node_tree.nodes
        nodes.active = target = nodes.new("ShaderNodeTexImage")
        target.image = bpy.data.images.new("Target", each["width"], each["height"])
        obj.hide_render = False
        with bpy.context.temp_override(
            active_object=obj, object=obj, selected_objects=[obj], selected_editable_objects=[obj]
        ):
            bpy.ops.object.bake(type=kinds[each["inputs"][0]], pass_filter={"COLOR"})
        obj.hide_render = True
        bpy.data.images.remove(target.image)
        nodes.remove(target)


def run(folder):
    os.environ["MESHPORT_BAKE_CACHE"] = str(folder / "cache")
    afresh = partial(empty_folder, folder)

    def ours(**options):
        return meshport.export_scene(folder / "a.scene", **options)

    def as_obj():
        return meshport.export_obj(folder / "a.obj")

    times = []
    for tinted in False, True:
        block_world(tinted=tinted)
        times += alternate(as_obj, rounds=3, before=afresh)
    sizes = [(each["width"], each["height"]) for each in as_obj().stats["baked"]]
    assert sizes == [(16, 16)] * MATERIALS
    extra = times[1] - times[0]
    figure = f"{times[1] / times[0]:.1f}x the time of plain ones ({extra:.2f} s more)"
    yield Result(f"OBJ of {MATERIALS} tinted block materials", figure, "under 2 s more", extra < 2)

    props(PROPS)
    afresh()
    baked = ours().stats["baked"]
    again = ours().stats["maps_baked"]
    yield Result(
        f"{PROPS} procedural props, exported again unchanged",
        f"{again} maps baked",
        "0",
        again == 0,
    )
    our_time, bare_time = alternate(
        ours, partial(bare_bakes, baked), rounds=1, before=lambda: (afresh(), props(PROPS))
    )
    ratio = our_time / bare_time
    figure = f"{ratio:.2f}x the time of Cycles alone ({our_time:.1f} s against {bare_time:.1f} s)"
    yield Result(
        f"{PROPS} procedural props, {len(baked)} maps", figure, "at most 1.5x", ratio <= 1.5
    )

    props(1)
    afresh()
    peak = extra_peak_memory(partial(ours, bake_size=4096))
    yield Result(
        "three maps of 4096 x 4096, extra peak memory",
        f"{peak / 1e6:.0f} MB",
        f"under {MEMORY_LIMIT / 1e6:.0f} MB",
        peak < MEMORY_LIMIT,
    )
