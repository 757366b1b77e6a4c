"""Baked lighting: Dolphin's picture against Cycles' own, and what a bake must leave alone."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from PIL import Image

import meshport
from meshport.blender.baking import vertex_lighting
from meshport.core.report import Error
from meshport.features.gamecube.api import VMD
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, orthographic
from tests.gamecube.engine.dolphin import draw_model
from tests.scenes import add_material, add_node, feed, link, principled, reset

EYE = Vector((5, -9, 7))


def matt(name, color):
    material = add_material(name)
    principled(material).inputs["Base Color"].default_value = *color, 1
    principled(material).inputs["Specular IOR Level"].default_value = 0
    return material


def grid(material, cuts, **placement):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts, y_subdivisions=cuts, **placement)
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def yard(cuts):
    """A painted floor, a red wall, a textured one, and a ball twice: in the sun and in shade."""
    reset()
    paint = matt("paint", (1, 1, 1))
    node = add_node(paint, "VertexColor")
    feed(paint, principled(paint).inputs["Base Color"], node.outputs[0])
    floor = grid(paint, 2 * cuts, size=6).data
    layer = floor.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    node.layer_name = "Paint"
    for vertex, item in zip(floor.vertices, layer.data, strict=True):
        item.color = 0.7, 0.7, 0.4 + vertex.co.x / 10, 1
    wall = matt("red", (0.8, 0.05, 0.05))
    grid(wall, cuts, size=6, location=(-3, 0, 1.5), rotation=(0, np.pi / 2, 0)).scale.x = 0.5
    stripes = matt("stripes", (1, 1, 1))
    node = add_node(stripes, "TexImage")
    node.image, node.interpolation = bpy.data.images.new("stripes", 4, 1), "Closest"
    node.image.pixels = [0.9, 0.9, 0.9, 1, 0.3, 0.5, 0.9, 1] * 2
    feed(stripes, principled(stripes).inputs["Base Color"], node.outputs[0])
    grid(stripes, cuts, size=6, location=(0, 3, 1.5), rotation=(np.pi / 2, 0, 0)).scale.y = 0.5
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.8, location=(1.5, -1, 0.8))
    bpy.ops.object.shade_smooth()
    ball = bpy.context.object.data
    ball.materials.append(matt("ball", (0.5, 0.5, 0.5)))
    link("Mirrored", ball, location=(-2, 1, 0.8), scale=(-1, 1, 1))
    sun = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.angle = 3, 0.2
    link("Sun", sun, rotation_euler=(0.6, -0.6, 0))
    lamp = bpy.data.lights.new("Lamp", "POINT")
    lamp.energy, lamp.color = 40, (0.2, 1, 0.2)
    link("Lamp", lamp, location=(-1.5, -2, 1))
    bpy.context.scene.world = world = bpy.data.worlds.new("Sky")
    world.color = 0.15, 0.2, 0.3
    if world.node_tree:
        world.node_tree.nodes["Background"].inputs[0].default_value = *world.color, 1


def render(path):
    scene, camera = bpy.context.scene, bpy.data.cameras.new("Camera")
    camera.type, camera.ortho_scale = "ORTHO", 12
    turn = EYE.to_track_quat("Z", "Y").to_euler()
    scene.camera = link("Camera", camera, location=EYE, rotation_euler=turn)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 64, False, 1
    scene.render.resolution_x, scene.render.resolution_y = 160, 120
    scene.render.film_transparent, scene.render.filepath = True, str(path)
    bpy.ops.render.render(write_still=True)
    with Image.open(path) as image:
        return np.array(image)


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(tmp_path / "cache"))

    def run(**options):
        options = {"bake_lighting": True, "lighting_samples": 16} | options
        report = meshport.export_vmd(tmp_path / "a.vmd", **options)
        return (tmp_path / "a.vmd").read_bytes(), report

    return run


def everything():
    kinds = "scenes", "objects", "meshes", "materials", "images", "lights", "worlds"
    return [(each.name, each.users) for kind in kinds for each in getattr(bpy.data, kind)]


def differences(data, tmp_path):
    """Between the file in Dolphin and the scene in Cycles, for each pixel that a surface covers."""
    frame = Frame(orthographic(9, 1, 50), look_at((EYE.x, EYE.z, -EYE.y), (0, 0, 0)), (0, 0, 0))
    (picture,) = draw_model(data, [frame], tmp_path)
    Image.fromarray(picture).save(tmp_path / "dolphin.png")
    expected = render(tmp_path / "cycles.png")
    drawn = picture.reshape(120, 4, 160, 4, 3).mean(axis=(1, 3))
    return np.abs(drawn - expected[..., :3])[expected[..., 3] == 255]


def test_dolphin_draws_what_cycles_renders(export, tmp_path):
    yard(32)
    data, report = export(lighting_samples=128)
    assert not report.warnings
    errors = differences(data, tmp_path)
    assert errors.mean() < 4
    assert np.percentile(errors, 95) < 12


def test_compiled_and_glowing_materials_take_the_light_and_unlit_ones_do_not(export, tmp_path):
    yard(16)
    floor = bpy.data.materials["paint"]
    image = add_node(floor, "TexImage")
    image.image, image.interpolation = bpy.data.images["stripes"], "Closest"
    share = add_node(
        floor, "SeparateColor", (0, floor.node_tree.nodes["Color Attribute"].outputs[0])
    )
    mix = add_node(
        floor, "MixRGB", (0, share.outputs[2]), (1, image.outputs[0]), (2, (0.5, 0.6, 0.5, 1))
    )
    feed(floor, principled(floor).inputs["Base Color"], mix.outputs[0])
    wall = principled(bpy.data.materials["red"]).inputs
    wall["Emission Color"].default_value, wall["Emission Strength"].default_value = (
        (0, 0, 1, 1),
        0.3,
    )
    ball = bpy.data.materials["ball"]
    glow = add_node(ball, "Emission", ("Color", (0.8, 0.4, 0, 1))).outputs[0]
    feed(ball, ball.node_tree.get_output_node("ALL").inputs["Surface"], glow)
    assert differences(export(lighting_samples=64)[0], tmp_path).mean() < 6


def test_the_cache_changes_nothing_and_sees_every_change(export, tmp_path, monkeypatch):
    yard(2)
    before = everything()
    first, report = export()
    assert report.stats["vertices_lit"] > 0
    assert everything() == before
    again, report = export()
    assert (again, report.stats["vertices_lit"]) == (first, 0)
    monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(tmp_path / "empty"))
    assert export()[0] == first

    ball = bpy.data.objects["Mirrored"]
    seen = {export(objects=[ball])[0]}
    for owner, name, value in (
        (bpy.data.lights["Sun"], "energy", 1),
        (bpy.data.objects["Lamp"], "location", (-1, 0, 1)),
        (principled(bpy.data.materials["red"]).inputs["Base Color"], "default_value", (0, 1, 0, 1)),
        (bpy.data.images["stripes"], "pixels", [1, 0, 0, 1] * 4),
        (bpy.data.objects["Grid.001"].data.vertices[4], "co", (0, 0, 0.3)),
        (bpy.data.objects["Grid.001"], "visible_shadow", False),
        (bpy.context.scene, "world", None),
    ):
        setattr(owner, name, value)
        data, report = export(objects=[ball])
        assert report.stats["vertices_lit"] > 0, name
        assert data not in seen, name
        seen.add(data)


def test_render_settings_of_modifiers_do_not_shade_the_exported_surface(export):
    yard(2)
    first, _ = export()
    bpy.data.objects["Mirrored"].modifiers.new("Swell", "DISPLACE").show_viewport = False
    assert export()[0] == first


@pytest.mark.usefixtures("export")
def test_cancelling_leaves_the_scene_as_found(tmp_path):
    yard(2)
    before = everything()
    steps = VMD.steps(tmp_path / "a.vmd", None, {"bake_lighting": True})
    assert any("Baking the lighting" in progress for progress in steps)
    assert everything() != before
    steps.close()
    assert everything() == before
    assert not (tmp_path / "a.vmd").exists()


def test_without_cycles_the_game_lights_the_model(export):
    yard(2)
    plain, _ = export(bake_lighting=False)
    bpy.ops.preferences.addon_disable(module="cycles")
    try:
        data, report = export()
    finally:
        bpy.ops.preferences.addon_enable(module="cycles")
    assert (data, [warning.code for warning in report.warnings]) == (plain, ["NOT_BAKED"])


def test_the_limits(export, monkeypatch):
    yard(2)
    bpy.data.lights["Sun"].energy = 20
    assert [warning.code for warning in export()[1].warnings] == ["LIGHT_CLIPPED"]
    monkeypatch.setattr(vertex_lighting, "MAX_CORNERS", 1000)
    with pytest.raises(Error, match="takes 1,000; simplify"):
        export()
