"""Random materials that do not change with the view, on random objects."""

import random

from tests.materials import wiring
from tests.materials.wiring import Graph

_BLENDS = [
    "MIX",
    "MULTIPLY",
    "ADD",
    "SUBTRACT",
    "SCREEN",
    "OVERLAY",
    "DARKEN",
    "LIGHTEN",
    "DIFFERENCE",
    "SOFT_LIGHT",
]
_MATH = ["ADD", "SUBTRACT", "MULTIPLY", "MULTIPLY_ADD", "MINIMUM", "MAXIMUM", "ABSOLUTE", "SINE"]


def build(seed):
    """Builds one object with one material, as a case of the table does."""
    dice = random.Random(seed)
    shape = dice.choice([wiring.card, wiring.card, wiring.box, wiring.ball, wiring.drum])
    obj = shape(scale=dice.choice([(1, 1, 1), (1, 1, 1), (0.7, 1, 0.9), (-0.9, 0.9, 0.9)]))
    obj.color = (dice.random(), dice.random(), dice.random(), 1)
    wiring.spread(wiring.painted(obj, "One", "Two"), *dice.choice([(1, 0), (1, 0), (1.6, -0.3)]))
    g = _RandomGraph(obj, dice)
    g.color(g.value(3))
    for name in dice.sample(["Roughness", "Metallic"], dice.randrange(3)):
        g.set(**{name: g.value(2)})
    if dice.random() < 0.25:
        g.set(Normal=g.normal_map(g.normals(seed, g.uvs()), dice.uniform(0.3, 1)))
    if shape is wiring.card and dice.random() < 0.4:
        g.set(Alpha=g.value(1))
    elif dice.random() < 0.2:
        other = g.add("BsdfPrincipled", g.bounded(1), Roughness=dice.random())
        g.color(g.bounded(2))
        g.set(Roughness=g.bounded(1), Metallic=dice.random())
        g.surface(g.add("MixShader", g.value(1), g.principled, other))


class _RandomGraph(Graph):
    """Any value may feed any socket, so Blender's conversions are tried too."""

    def __init__(self, obj, dice):
        super().__init__(obj)
        self.dice = dice
        self.made = []

    def uvs(self):
        pick = self.dice.choice
        if self.dice.random() < 0.4:
            return None
        return self.place("UV", pick([1, 2, 0.7, -1]), pick([0, 0.3]), pick([0, 0, 0.6]))

    def bounded(self, depth):
        return self.mix(0, self.value(depth), wiring.BLACK, clamp_result=True)

    def value(self, depth):
        if self.made and self.dice.random() < 0.1:
            return self.dice.choice(self.made)
        is_leaf = depth == 0 or self.dice.random() < 0.2
        self.made.append(self._leaf() if is_leaf else self._operation(depth - 1))
        return self.made[-1]

    def _constant(self):
        node = self.add("RGB")
        node.outputs[0].default_value = (*(self.dice.random() for _ in range(3)), 1)
        return node

    def _leaf(self):
        pick, seed = self.dice.choice, self.dice.randrange(1000)
        wrap = pick(["REPEAT"] * 4 + ["EXTEND", "MIRROR", "CLIP"])
        return pick(
            [
                self._constant,
                self._constant,
                lambda: self.image(seed, self.uvs(), extension=wrap),
                lambda: self.image(seed, self.uvs(), space=pick(["sRGB", "Non-Color"])),
                lambda: self.grey(seed, self.uvs()),
                lambda: self.image_with_alpha(seed, self.uvs()).outputs["Alpha"],
                lambda: pick(self.noise(self.place(pick(["UV", "Generated", "Object"]))).outputs),
                lambda: pick(self.layer(pick(["One", "Two"])).outputs),
                lambda: self.add("ObjectInfo").outputs[pick(["Color", "Random"])],
            ]
        )()

    def _operation(self, depth):
        pick, share = self.dice.choice, self.dice.random

        def value():
            return self.value(depth)

        def factor():
            return pick([lambda: 1, share, value])()

        return pick(
            [
                lambda: self.mix(
                    factor(), value(), value(), pick(_BLENDS), clamp_result=share() < 0.3
                ),
                lambda: self.mix(factor(), value(), value(), pick(_BLENDS[:4])),
                lambda: self.add("MixRGB", factor(), value(), value(), blend_type=pick(_BLENDS)),
                lambda: self.add("Mix", factor(), value(), value(), data_type="FLOAT"),
                lambda: self.math(pick(_MATH), value(), factor(), share(), use_clamp=share() < 0.3),
                lambda: self.vectors(pick(_MATH), value(), value()),
                lambda: self.add("Invert", factor(), value()),
                lambda: self.add("HueSaturation", share(), share(), Color=value()),
                lambda: self.add("BrightContrast", value(), 0.1, share()),
                lambda: self.add("MapRange", value(), 0.1, 0.9, share(), share()),
                lambda: self.ramp(value(), span=(0.1, 0.9)),
                lambda: pick(self.add("SeparateColor", value()).outputs),
                lambda: self.add("CombineColor", value(), share(), value()),
                lambda: self.add("RGBToBW", value()),
                lambda: self.add("NodeReroute", value()),
                lambda: self.add("Gamma", value(), 2, mute=share() < 0.5),
            ]
        )()
