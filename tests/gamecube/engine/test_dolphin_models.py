"""Scenes exported from real Blender, drawn by our loader, and judged by Dolphin's pixels."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import meshport
from meshport.features.gamecube.format.preview import Playing, Sun
from tests.blender.surfaces import open_sample, visible_faces
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, Transform, orthographic
from tests.gamecube.engine.dolphin import draw_model
from tests.outlines import outline, overlap
from tests.readers.vmd import Model
from tests.scenes import (
    add_image,
    add_material,
    add_node,
    add_rig,
    feed,
    link,
    noise,
    principled,
    reset,
)

BACKGROUND = (255, 0, 255)
Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
PIXELS_A_UNIT = 40


@pytest.fixture(autouse=True)
def _empty_scene():
    reset()


@pytest.fixture
def draw(tmp_path):
    """Exports the scene, and draws each frame; by default one, from Blender's front."""

    def export_and_draw(*frames, config=None, **options):
        if config:
            options["config"] = tmp_path / "config.txt"
            options["config"].write_text(config)
        meshport.export_vmd(tmp_path / "model.vmd", **options)
        return draw_model((tmp_path / "model.vmd").read_bytes(), frames or [front()], tmp_path)

    return export_and_draw


def front(eye=(0, 0, 20), **settings):
    projection = orthographic(480 / PIXELS_A_UNIT, 1, 50)
    return Frame(projection, look_at(eye, (0, 0, 0)), BACKGROUND, **settings)


def at(picture, x, z):
    return picture[int(240 - z * PIXELS_A_UNIT), int(320 + x * PIXELS_A_UNIT)].tolist()


def linear(*srgb):
    return (*(((byte / 255 + 0.055) / 1.055) ** 2.4 if byte else 0 for byte in srgb), 1)


def card(name, material, location=(0, 0, 0)):
    """Two units square, facing the front."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", [0, 0, 1, 0, 1, 1, 0, 1])
    mesh.materials.append(material)
    return link(name, mesh, location=location)


def unlit(name, color=lambda material: linear(255, 255, 255), alpha=None):
    """Each input is a function of the material, which gives a socket or a constant."""
    material = add_material(name)
    shader = add_node(material, "Emission", ("Color", color(material))).outputs[0]
    if alpha:
        clear = add_node(material, "BsdfTransparent").outputs[0]
        shader = add_node(material, "MixShader", (0, alpha(material)), (1, clear), (2, shader))
        shader = shader.outputs[0]
    feed(material, material.node_tree.get_output_node("ALL").inputs["Surface"], shader)
    return material


def flat(*srgb, **inputs):
    return unlit(str(srgb), lambda _: linear(*srgb), **inputs)


def quarters(alphas=(255, 255, 255, 255)):
    """Red and green above, blue and yellow below."""
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
    texels = np.column_stack([colors, alphas]).reshape(2, 2, 4)
    return add_image("quarters", texels.repeat(4, axis=0).repeat(4, axis=1))


def sampled(material, image, *inputs):
    return add_node(material, "TexImage", *inputs, image=image, interpolation="Closest")


def corners(picture, x=0, z=0):
    return [at(picture, x + dx, z + dz) for dz in (0.5, -0.5) for dx in (-0.5, 0.5)]


def test_one_triangle_shows_its_front_and_not_its_back(draw):
    mesh = bpy.data.meshes.new("Triangle")
    mesh.from_pydata([(-1, 0, -1), (1, 0, -1), (0, 0, 1)], [], [(0, 1, 2)])
    mesh.materials.append(flat(40, 200, 90))
    mesh.materials[0].use_backface_culling = True
    assert mesh.polygons[0].normal.y == -1
    link("Plain", mesh)
    link("Mirrored", mesh, location=(0, 0, 3), scale=(-1, 1, 1))
    before, behind = draw(front(), front(eye=(0, 0, -20)))
    assert at(before, 0, 0) == at(before, 0, 3) == [40, 200, 90]
    assert (behind == BACKGROUND).all()


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("rgba8", [154, 106, 60]),
        ("rgb8", [154, 106, 60]),
        ("rgbx8", [154, 106, 60]),
        ("rgba6", [154, 105, 60]),
        ("rgba4", [153, 102, 68]),
        ("rgb565", [156, 105, 57]),
    ],
)
def test_vertex_colours(draw, kind, expected):
    material = unlit("Painted", lambda m: add_node(m, "VertexColor").outputs["Color"])
    layer = card("Card", material).data.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
    layer.data.foreach_set("color", linear(154, 106, 60) * 4)
    (picture,) = draw(config=f"color0 {kind}\nposition s8")
    assert corners(picture) == [expected] * 4


def test_two_materials_on_one_mesh(draw):
    mesh = bpy.data.meshes.new("Pair")
    points = [(x, 0, z) for x in (-2, 0, 2) for z in (-1, 1)]
    mesh.from_pydata(points, [], [(0, 2, 3, 1), (2, 4, 5, 3)])
    mesh.materials.append(flat(200, 30, 30))
    mesh.materials.append(flat(30, 30, 200))
    mesh.polygons[1].material_index = 1
    link("Pair", mesh)
    (picture,) = draw(config="position s16")
    assert picture[240, 240:400].tolist() == [[200, 30, 30]] * 80 + [[30, 30, 200]] * 80


def test_textures_stand_upright_and_follow_their_mapping(draw):
    image = quarters()

    def turned(material):
        uv = add_node(material, "TexCoord").outputs["UV"]
        turn = ("Rotation", (0, 0, math.pi / 2)), ("Location", (1, 0, 0))
        mapping = add_node(material, "Mapping", ("Vector", uv), *turn)
        return sampled(material, image, ("Vector", mapping.outputs[0])).outputs["Color"]

    card("Plain", unlit("Plain", lambda m: sampled(m, image).outputs["Color"]), (-2, 0, 0))
    card("Turned", unlit("Turned", turned), (2, 0, 0))
    (picture,) = draw()
    red, green, blue, yellow = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]
    assert corners(picture, -2) == [red, green, blue, yellow]
    assert corners(picture, 2) == [blue, red, yellow, green]


def test_a_large_palette_stays_within_what_the_loader_takes(draw):
    texels = noise(64, 64)
    image = add_image("noise", texels)
    card("Card", unlit("Noise", lambda m: sampled(m, image).outputs["Color"])).scale = [0.8] * 3
    (picture,) = draw(texture_format="c14x2", mipmaps=False)
    assert np.abs(picture[208:272, 288:352].astype(int) - texels[..., :3]).mean() < 8


def test_a_cut_out_writes_no_depth_and_glass_blends(draw):
    image = quarters(alphas=(255, 0, 100, 200))

    def rounded(material):
        alpha = sampled(material, image).outputs["Alpha"]
        return add_node(material, "Math", (0, alpha), operation="ROUND").outputs[0]

    leaf = unlit("Leaf", lambda m: sampled(m, image).outputs["Color"], rounded)
    card("A Glass", flat(255, 255, 255, alpha=lambda _: 0.5), (3, -2, 0))
    card("B Leaf", leaf, (0, -1, 0))
    card("C Wall", flat(0, 0, 100, alpha=rounded), (0, 1, 0)).data.uv_layers[0].uv.foreach_set(
        "vector", [0.25, 0.75] * 4
    )
    card("D Wall", flat(0, 0, 100), (3, 1, 0))
    (picture,) = draw(texture_format="rgba8")
    assert corners(picture) == [[255, 0, 0], [0, 0, 100], [0, 0, 100], [255, 255, 0]]
    assert at(picture, 3, 0) == pytest.approx([128, 128, 178], abs=1)


def test_lighting_tints_and_glow(draw):
    card("Lit", add_material("Lit", Base_Color=linear(200, 100, 50)))
    glowing = add_material("Glow", Base_Color=linear(0, 0, 0), Emission_Strength=1)
    feed(
        glowing,
        principled(glowing).inputs["Emission Color"],
        sampled(glowing, quarters()).outputs[0],
    )
    card("Glow", glowing, (3, 0, 0))
    facing, grazing = draw(front(lights=[Sun((0, 0, 1))]), front(lights=[Sun((1, 0, 0))]))
    assert at(facing, 0, 0) == pytest.approx([200, 100, 50], abs=1)
    assert at(grazing, 0, 0) == pytest.approx(np.multiply([200, 100, 50], 96 / 255), abs=1.5)
    assert corners(grazing, 3) == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]]


def test_rigid_children_follow_their_parent_and_their_bone(draw):
    parent = link("Parent", location=(-4, 0, 0))
    card("Child", flat(255, 0, 0), (0, 0, 3)).parent = parent
    rig = add_rig("Rig", parents=(None,), location=(3, 0, 0))
    owned = card("Owned", flat(0, 255, 0), (3, 0, 3))
    owned.vertex_groups.new(name=rig.data.bones[0].name).add(range(4), 1, "REPLACE")
    owned.modifiers.new("Armature", "ARMATURE").object = rig
    bone = rig.pose.bones[0]
    bone.matrix = Matrix.Rotation(math.pi, 4, "Y") @ bone.matrix
    bpy.context.view_layer.update()
    pose = {"Parent": Transform(rotation=(0, 0, -math.sqrt(0.5), math.sqrt(0.5))), **pose_of(rig)}
    rest, posed = draw(front(), front(pose=pose))
    assert [at(rest, -4, 3), at(rest, 3, 3)] == [[255, 0, 0], [0, 255, 0]]
    assert [at(posed, -1, 0), at(posed, 3, -3)] == [[255, 0, 0], [0, 255, 0]]
    assert (posed != BACKGROUND).any(axis=2).sum() == 2 * (2 * PIXELS_A_UNIT) ** 2


def test_a_billboard_turns_its_front_to_the_camera(draw):
    card("Sprite", flat(0, 200, 200))["vmd_billboard"] = "y"
    bpy.data.materials[0].use_backface_culling = True
    (picture,) = draw(front(eye=(20, 0, 0)))
    assert corners(picture) == [[0, 200, 200]] * 4


def pose_of(rig):
    pose = {}
    for bone in rig.pose.bones:
        local = bone.parent.matrix.inverted() @ bone.matrix if bone.parent else bone.matrix
        translation, (w, *axis), scale = (Y_UP @ local @ Y_UP.inverted()).decompose()
        pose[bone.name] = Transform(tuple(translation), (*axis, w), tuple(scale))
    return pose


FOX_HEIGHT, FOX_VIEW = 150, look_at((300, 140, 200), (0, 40, 0))


@pytest.fixture
def fox(samples):
    open_sample(samples / "scene" / "gltf" / "Fox.glb")
    (rig,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    return rig


def fox_frame(**settings):
    return Frame(orthographic(FOX_HEIGHT, 1, 1000), FOX_VIEW, BACKGROUND, **settings)


def fox_outline(rig, action, frame):
    rig.animation_data.action = action
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    points = np.array([corners[:, :3] for corners, _ in visible_faces(triangles=True)])
    seen = points @ np.array(Y_UP)[:3, :3].T @ FOX_VIEW[:, :3].T + FOX_VIEW[:, 3]
    return outline(seen[..., :2] * [480, -480] / FOX_HEIGHT + [320, 240], 640, 480)


def action_called(word):
    return next(action for action in bpy.data.actions if word in action.name)


def covered(pictures):
    return [(picture != BACKGROUND).any(axis=2) for picture in pictures]


def test_the_fox_covers_blenders_outline_at_rest_and_posed(fox, draw):
    expected = []
    for position in ("REST", "POSE"):
        fox.data.pose_position = position
        expected.append(fox_outline(fox, action_called("Run"), 9))
    drawn = covered(draw(fox_frame(), fox_frame(pose=pose_of(fox))))
    assert min(map(overlap, drawn, expected)) >= 0.98
    assert overlap(*expected) < 0.9


def test_each_clip_of_the_fox_covers_blenders_outline(fox, tmp_path):
    meshport.export_vmd(tmp_path / "fox.vmd")
    moments = {"Survey": (10, 35, 60.5), "Walk": (2, 7, 12.5), "Run": (3, 11, 19.5)}
    frames, expected = [], []
    for word, numbers in moments.items():
        (clip,) = (name for name in Model(tmp_path / "fox.vmd").clips if word in name)
        for number in numbers:
            frames.append(fox_frame(clips=[Playing(clip, number / bpy.context.scene.render.fps)]))
            expected.append(fox_outline(fox, action_called(word), number))
    drawn = covered(draw_model(tmp_path / "fox.vmd", [*frames, fox_frame()], tmp_path))
    overlaps = np.array([[overlap(a, b) for b in expected] for a in drawn])
    assert overlaps.diagonal().min() >= 0.97
    np.fill_diagonal(overlaps, 0)
    assert overlaps.max() < 0.97, "another frame, or the rest pose, would pass too"
