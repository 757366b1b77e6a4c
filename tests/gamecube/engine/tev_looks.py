"""Materials that the TEV compiler takes, each on an object of its own."""

import numpy as np

from tests import scenes
from tests.materials.wiring import BLACK, BLUE, RED, SAND, Graph, ball, card, painted, spread, waves

TOON_BANDS = (0.0, BLUE), (0.4, RED), (0.7, SAND)


def _second_map(g, obj):
    obj.data.uv_layers.new(name="Light")
    spread(obj, 0.6, 0.2, layer=1)
    return g.add("UVMap", uv_map="Light")


def _channel(g, name, index):
    return g.add("SeparateColor", g.layer(name)).outputs[index]


def light_map():
    g = Graph(obj := card())
    light = g.texture(0.1 + 0.7 * waves(2)[..., :3], _second_map(g, obj))
    g.color(g.times(g.image(1, g.place(scale=3)), light))


def terrain():
    g = Graph(painted(card(), "Blend"))
    g.color(g.mix(g.layer("Blend"), g.image(1, g.place(scale=2)), g.image(2, g.place(scale=3))))


def three_grounds():
    g = Graph(painted(card(), "Splat"))
    two = g.mix(_channel(g, "Splat", 0), g.image(3), g.image(4, g.place(scale=2)))
    g.color(g.mix(_channel(g, "Splat", 1), two, g.image(5, g.place(scale=3))))


def decal():
    g = Graph(card())
    texels = waves(6)
    texels[..., 3] = (1.4 * (16 - np.hypot(*(np.indices((32, 32)) - 15.5))) / 8).clip(0, 1)
    sticker = g.texture(texels, g.place(scale=1.6, shift=-0.3), extension="CLIP")
    g.color(g.mix(sticker.outputs["Alpha"], g.image(7, g.place(scale=2)), sticker))


def detail_map():
    g = Graph(card())
    detail = g.texture(0.45 + 0.4 * waves(8)[..., 0], g.place(scale=5.5))
    g.color(g.times(g.image(9), g.times(detail, (2, 2, 2, 1))))


def two_layers():
    g = Graph(painted(card(), "Tint", "Shade"))
    g.color(g.times(g.times(g.image(10), g.layer("Tint")), g.layer("Shade")))


def painted_glow():
    g = Graph(painted(card(), "Heat"))
    g.color(g.image(11))
    g.set(Emission_Color=g.times(g.layer("Heat"), RED), Emission_Strength=1)


def painted_ramp():
    g = Graph(painted(card(), "Snow"))
    g.color(g.times(g.ramp(_channel(g, "Snow", 2)), g.texture(0.5 + waves(3)[..., 0] / 2)))


def baked_tiles():
    g = Graph(obj := card())
    moss = g.add("HueSaturation", 0.3, Color=g.image(17, g.place(scale=3)))
    share = g.math("POWER", g.grey(18, _second_map(g, obj)), 2)
    g.color(g.mix(share, g.image(19, g.place(scale=2)), moss))


def wrap_for_each_axis():
    g = Graph(spread(card(), 3, -1))
    u, v, _ = g.add("SeparateXYZ", g.add("UVMap")).outputs
    g.color(g.image(12, g.add("CombineXYZ", g.math("PINGPONG", u, 1), v), extension="EXTEND"))


def clip():
    g = Graph(card())
    image = g.image(13, g.place(scale=1.5, shift=-0.25), extension="CLIP", interpolation="Closest")
    g.set(Base_Color=image, Alpha=image.outputs["Alpha"])


def matcap():
    g = Graph(ball())
    spaces = {"vector_type": "NORMAL", "convert_from": "WORLD", "convert_to": "CAMERA"}
    normal = g.add("VectorTransform", g.add("NewGeometry").outputs["Normal"], **spaces)
    place = g.add("Mapping", normal, (0.5, 0.5, 0), (0, 0, 0), (0.5,) * 3)
    g.set(Base_Color=BLACK, Emission_Color=g.image(14, place), Emission_Strength=1)


def environment():
    g = Graph(ball(scale=(0.9,) * 3))
    x, y = np.meshgrid(np.linspace(-np.pi, np.pi, 64), np.linspace(0, np.pi, 32))
    sky = 0.55 + 0.35 * np.dstack([np.sin(x) * np.sin(y), np.cos(x) * np.sin(y), np.cos(y)])
    image = g.texture(sky).image
    mirrored = g.add("TexEnvironment", g.add("TexCoord").outputs["Reflection"], image=image)
    g.set(Base_Color=BLACK, Emission_Color=mirrored, Emission_Strength=1)


def additive():
    g = Graph(card())
    g.surface(g.add("AddShader", g.add("BsdfTransparent"), g.add("Emission", g.image(15))))


def multiplying():
    g = Graph(card())
    g.surface(g.add("BsdfTransparent", g.image(16)))


def toon():
    fine = {"radius": 1.25, "segments": 96, "ring_count": 48}  # the console lights each vertex
    g = Graph(obj := scenes.add_primitive("uv_sphere", "toon", (), fine))
    obj.data.shade_smooth()
    ramp = g.add("ValToRGB", g.add("ShaderToRGB", g.add("BsdfDiffuse", (1, 1, 1, 1))))
    ramp.color_ramp.interpolation = "CONSTANT"
    ramp.color_ramp.elements.new(0.5)
    for stop, (position, color) in zip(ramp.color_ramp.elements, TOON_BANDS, strict=True):
        stop.position, stop.color = position, color
    g.surface(ramp)


# The judge draws these. Those that blend with what is behind them, and the toon, come after.
SURFACES = {
    build.__name__: build
    for build in (
        *(light_map, terrain, three_grounds, decal, detail_map, two_layers, painted_glow),
        *(painted_ramp, baked_tiles, wrap_for_each_axis, clip, matcap, environment),
    )
}
LOOKS = SURFACES | {build.__name__: build for build in (additive, multiplying, toon)}
