"""Animated materials and visibility: what Dolphin draws of the clips is what Cycles renders."""

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from meshport.blender.build.flipbooks import flipbook_uvs
from meshport.features.gamecube.format.preview import Playing
from meshport.snapshot import Flipbook
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, orthographic
from tests.gamecube.engine.dolphin import draw_model
from tests.gamecube.engine.test_dolphin_models import card
from tests.scenes import link, reset, scene_state

RATE = 20
MOMENTS = 1, 3.6, 6, 9  # in Blender's frames, which start at 1
RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)


class Paint:
    """A material to wire up. It is unlit, unless `shader` is replaced."""

    def __init__(self, name, folder):
        self.material, self.folder = bpy.data.materials.new(name), folder
        if bpy.app.version < (5, 0):
            self.material.use_nodes = True
        self.tree = self.material.node_tree
        self.shader = self.show(self.node("Emission"))

    def node(self, kind, inputs=(), **settings):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in dict(inputs).items():
            self.put(node.inputs[name], value)
        return node

    def put(self, socket, value):
        value = value.outputs[0] if isinstance(value, bpy.types.Node) else value
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def show(self, shader):
        self.put(self.tree.nodes["Material Output"].inputs[0], shader)
        return shader

    def save(self, name, colors):
        """Saves four colours as the quarters of a picture."""
        texels = np.array(colors, np.uint8).reshape(2, 2, 3).repeat(32, 0).repeat(32, 1)
        Image.fromarray(texels).save(path := self.folder / f"{name}.png")
        return str(path)

    def image(self, uvs=None, colors=(RED, GREEN, BLUE, YELLOW), name="quarters"):
        image = bpy.data.images.load(self.save(name, colors), check_existing=True)
        return self.node("TexImage", {0: uvs} if uvs else {}, image=image, interpolation="Closest")

    def uvs(self):
        return self.node("TexCoord").outputs["UV"]

    def mapping(self):
        return self.node("Mapping", {0: self.uvs()})

    def mix(self, kind, share, a, b):
        return self.node("MixRGB", {0: share, 1: a, 2: b}, blend_type=kind)

    def color(self, value):
        self.put(self.shader.inputs[0], value)


def key(socket, values, interpolation="LINEAR"):
    for frame, value in values.items():
        socket.default_value = value
        socket.keyframe_insert("default_value", frame=frame)
    action = socket.id_data.animation_data.action
    curves = action.layers[0].strips[0].channelbags[0] if hasattr(action, "layers") else action
    for curve in curves.fcurves:
        for point in curve.keyframe_points:
            point.interpolation = interpolation


def scrolling(paint):
    paint.color(paint.image(mapping := paint.mapping()))
    key(mapping.inputs["Location"], {1: (0, 0, 0), 9: (0.8, 0.3, 0)})


def turning_by_a_driver(paint):
    paint.color(paint.image(mapping := paint.mapping()))
    mapping.inputs["Rotation"].driver_add("default_value", 2).driver.expression = "frame / 12"


def stepping_on_every_frame(paint):
    paint.color(paint.image(mapping := paint.mapping()))
    key(mapping.inputs["Location"], {f: (f / 4, 0, 0) for f in range(1, 10)}, "CONSTANT")


def flipbook(paint):
    frames = Flipbook(2, 2, ((0, 2), (3, 3), (1, 2), (2, 2)))
    paint.color(paint.image(flipbook_uvs(paint.tree, paint.uvs(), frames, 0, 0)))


def sequence(paint):
    colors = [RED, GREEN, BLUE, YELLOW]
    for number in 2, 3:
        paint.save(f"fire{number}", colors[number - 1 :] + colors[: number - 1])
    paint.color(node := paint.image(name="fire1"))
    node.image.source = "SEQUENCE"
    node.image_user.frame_duration, node.image_user.use_cyclic = 3, True
    node.image_user.use_auto_refresh = True


def changing_color(paint):
    key(paint.shader.inputs[0], {1: (1, 1, 1, 1), 9: (0.8, 0.1, 0.2, 1)})


def lighting_up(paint):
    paint.color(paint.image())
    key(paint.shader.inputs[1], {1: 0, 9: 1})


def fading(paint):
    paint.color((0, 1, 0, 1))
    mix = paint.show(paint.node("MixShader", {1: paint.node("BsdfTransparent"), 2: paint.shader}))
    key(mix.inputs[0], {1: 0, 3: 1, 9: 0}, "CONSTANT")


def pulsing_glow(paint):
    inputs = {"Base Color": (0, 0, 0.001, 1), "Emission Color": paint.image()}
    shader = paint.show(paint.node("BsdfPrincipled", inputs))
    key(shader.inputs["Emission Strength"], {1: 0, 9: 1})


def two_layers(paint):
    grey = [(255, 255, 255), (128, 128, 128)] * 2
    first, second = paint.mapping(), paint.mapping()
    paint.color(paint.mix("MULTIPLY", 1, paint.image(first), paint.image(second, grey, "grey")))
    key(first.inputs["Location"], {1: (0, 0, 0), 9: (0, 0.4, 0)})
    key(second.inputs["Location"], {1: (0, 0, 0), 9: (-0.7, 0, 0)})


def tinted_layers(paint):
    grey = [(255, 255, 255), (128, 128, 128)] * 2
    mapping = paint.node("Mapping", {0: paint.uvs(), 1: (0.25, 0, 0)})
    layers = paint.mix("MULTIPLY", 1, paint.image(), paint.image(mapping, grey, "grey"))
    paint.color(tint := paint.mix("MULTIPLY", 1, layers, (1, 1, 1, 1)))
    key(tint.inputs[2], {1: (1, 1, 1, 1), 9: (0.1, 0.5, 0.2, 1)})


def crossing_over(paint):
    other = paint.image(colors=[BLUE, YELLOW, GREEN, RED], name="other")
    paint.color(mix := paint.mix("MIX", 0, paint.image(), other))
    key(mix.inputs[0], {1: 0, 6: 1}, "CONSTANT")


def blinking(paint):
    paint.color((1, 0.2, 0, 1))


LOOKS = [
    *(scrolling, turning_by_a_driver, stepping_on_every_frame, flipbook, sequence, changing_color),
    *(lighting_up, fading, pulsing_glow, two_layers, tinted_layers, crossing_over, blinking),
]


def place(number):
    return number % 5 * 3 - 6, 0, 3 - number // 5 * 3


def build(folder):
    reset()
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = RATE, 1, 9
    for number, look in enumerate(LOOKS):
        look(paint := Paint(look.__name__, folder))
        last = card(look.__name__, paint.material, place(number))
    for frame, is_hidden in (1, True), (4, False), (9, True):
        last.hide_viewport = last.hide_render = is_hidden
        last.keyframe_insert("hide_viewport", frame=frame)
        last.keyframe_insert("hide_render", frame=frame)
    scene.frame_set(1)


def rendered(folder):
    """Cycles' picture of each moment, at a quarter of Dolphin's size."""
    scene = bpy.context.scene
    camera = bpy.data.cameras.new("Camera")
    camera.type, camera.ortho_scale = "ORTHO", 16
    scene.camera = link("Camera", camera, location=(0, -20, 0))
    scene.camera.rotation_euler.x = np.pi / 2
    scene.world, scene.render.engine, scene.view_settings.view_transform = (
        None,
        "CYCLES",
        "Standard",
    )
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.render.resolution_x, scene.render.resolution_y = 160, 120
    scene.render.filepath = str(folder / "cycles.png")
    for moment in MOMENTS:
        scene.frame_set(int(moment), subframe=moment % 1)
        bpy.ops.render.render(write_still=True)
        with Image.open(scene.render.filepath) as picture:
            yield np.asarray(picture.convert("RGB"))


def shown(clips):
    x, y = -1 / 80, 1 / 80  # half a pixel, so that both take their samples in the same places
    return Frame(orthographic(12, 1, 50), look_at((x, y, 20), (x, y, 0)), (0, 0, 0), clips=clips)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Cycles' pictures, and Dolphin's. Dolphin also has the rest, and a half blend of the end."""
    folder = tmp_path_factory.mktemp("looks")
    build(folder)
    before = scene_state()
    report = meshport.export_vmd(folder / "model.vmd", texture_format="rgba8", mipmaps=False)
    assert scene_state() == before
    assert not report.warnings
    names = report.stats["clips"]
    frames = [shown([Playing(name, (at - 1) / RATE) for name in names]) for at in MOMENTS]
    frames += [shown([]), shown([Playing("Timeline", 8 / RATE, weight=0.5)])]
    drawn = np.array(draw_model(folder / "model.vmd", frames, folder))[:, 2::4, 2::4]
    wanted = np.array(list(rendered(folder)))
    Image.fromarray(np.vstack([np.hstack(wanted), np.hstack(drawn[:4])])).save(folder / "both.png")
    return wanted.astype(int), drawn.astype(int)


def cut_out(pictures, look):
    x, _, z = place(LOOKS.index(look))
    column, row = int(80 + 10 * x), int(60 - 10 * z)
    return pictures[:, row - 9 : row + 9, column - 9 : column + 9]


@pytest.mark.parametrize("look", LOOKS)
def test_a_look_plays_as_in_blender(pictures, look):
    wanted, drawn = (cut_out(each, look) for each in pictures)
    assert np.abs(wanted - wanted[0]).max() > 100
    is_off = np.abs(drawn[:5] - [*wanted, wanted[0]]).max(axis=-1) > 14
    assert is_off.mean(axis=(1, 2)).max() < 0.12  # the edges between colours


def test_a_blend_mixes_colours_and_switches_pictures(pictures):
    colors, cells = (cut_out(pictures[1], look) for look in (changing_color, flipbook))
    assert np.abs(colors[5] - (colors[0] + colors[3]) / 2).max() <= 1
    assert (cells[5] == cells[3]).all()
