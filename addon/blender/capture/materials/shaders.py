"""Reads any shader, or mix of shaders, as the inputs of one Principled BSDF."""

import weakref
from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from ....snapshot.graph import Blending
from . import operations
from .expression import ONE, ZERO, Value, number
from .links import Socket
from .operations import make, mix, multiply, vector_math
from .values import LIGHT, ValueReader

_MAX_DEPTH = 32  # mixes inside mixes

# The surface's own normal, in a form that mixes with normal maps.
FLAT = make("NormalMap", "Normal", {"Strength": ONE, "Color": (0.5, 0.5, 1.0)}, space="TANGENT")

Inputs = dict[str, Value]  # by the fields of Material

# The inputs that a shader clamps to 0 to 1.
SHARES: tuple[str, ...] = (
    "alpha",
    "metallic",
    "roughness",
    "transmission",
    "coat_roughness",
    "anisotropy",
)
SHARES += "sheen_roughness", "occlusion"

# Inputs that do nothing while another is 0.
_SWITCHED_BY = {
    "emission": "emission_strength",
    **dict.fromkeys(("sheen_color", "sheen_roughness"), "sheen"),
    **dict.fromkeys(("coat_color", "coat_ior"), "coat"),
}

# What a shader is not, unless it says so.
_LACKING: Inputs = dict.fromkeys(("metallic", "transmission", "sheen", "coat"), ZERO)
_MATT: dict[str, str | Value] = {"base_color": "Color", "roughness": ONE, "specular": ZERO}
_ROUGH: dict[str, str | Value] = {"base_color": "Color", "roughness": "Roughness"}
_GLASS: dict[str, str | Value] = _ROUGH | {"transmission": ONE, "ior": "IOR"}

# For each shader: a field of Material -> the name of its socket, or its value.
_SHADERS: dict[str, dict[str, str | Value]] = {
    "BSDF_PRINCIPLED": {
        "base_color": "Base Color",
        "metallic": "Metallic",
        "roughness": "Roughness",
        "specular": "Specular IOR Level",
        "ior": "IOR",
        "alpha": "Alpha",
        "emission_strength": "Emission Strength",
        "emission": "Emission Color",
        "transmission": "Transmission Weight",
        "sheen": "Sheen Weight",
        "coat": "Coat Weight",
        "coat_roughness": "Coat Roughness",
        "specular_color": "Specular Tint",
        "sheen_color": "Sheen Tint",
        "sheen_roughness": "Sheen Roughness",
        "coat_color": "Coat Tint",
        "coat_ior": "Coat IOR",
        "subsurface": "Subsurface Weight",
        "thin_film": "Thin Film Thickness",
        "anisotropy": "Anisotropic",
        "anisotropy_rotation": "Anisotropic Rotation",
    },
    "BSDF_DIFFUSE": _MATT,
    "BSDF_TRANSLUCENT": _MATT | {"translucency": ONE},
    "BSDF_TOON": _MATT,
    "BSDF_SHEEN": _MATT | {"sheen": ONE, "sheen_color": "Color", "sheen_roughness": "Roughness"},
    "SUBSURFACE_SCATTERING": _MATT | {"subsurface": ONE},
    "BSDF_GLOSSY": _ROUGH | {"metallic": ONE},
    "BSDF_METALLIC": _ROUGH | {"base_color": "Base Color", "metallic": ONE},
    "BSDF_GLASS": _GLASS,
    "BSDF_REFRACTION": _GLASS,
    "EEVEE_SPECULAR": _ROUGH | {"base_color": "Base Color"},
}


class Shader(NamedTuple):
    kind: Literal["lit", "unlit", "clear"]
    inputs: Inputs  # without those that it has no opinion on
    blending: Blending | None = "cover"  # only for a graph; None for a mix of several

    @property
    def light(self) -> Value:
        strength = self.inputs.get("emission_strength", ZERO)
        return ZERO if strength == ZERO else multiply(self.inputs.get("emission", ZERO), strength)

    @property
    def alpha(self) -> Value:
        return self.inputs.get("alpha", ONE)


_BLACK = Shader("unlit", {"base_color": ZERO})


class ShaderReader:
    """Reads the inputs named in `wanted`, so that the others cost no time and give no warning."""

    def __init__(self, values: ValueReader, wanted: Collection[str]) -> None:
        # `values` keeps this reader, and a cycle would leave every material to the collector.
        self._values: ValueReader = weakref.proxy(values)
        self._wanted = wanted
        self._known: dict[Socket, Shader | None] = {}
        self._depth = 0
        values.color_of_shader = self._color

    def read(self, at: Socket) -> Shader | None:
        """Returns the shader that is linked to an input, if any."""
        source = self._values.links.source(at)
        if not source.is_node:
            return None
        if source.at.socket.type != "SHADER":  # a colour in place of a shader
            return _emitting(self._values.linked(at) or ZERO, ONE)
        if source.at not in self._known:
            self._depth += 1
            self._known[source.at] = self._shader(source.at)
            self._depth -= 1
        return self._known[source.at]

    def _color(self, at: Socket) -> Value:
        shader = self.read(at) or _BLACK
        color = shader.inputs.get("base_color", ZERO)
        if self._values.for_graph and color != ZERO:
            return _sum(multiply(LIGHT, color), shader.light)
        return vector_math("ADD", color, shader.light)

    def _shader(self, at: Socket) -> Shader | None:
        kind, read = at.node.type, self._values.read
        if kind in _SHADERS:
            return self._lit(at, _SHADERS[kind])
        if kind in ("EMISSION", "BACKGROUND"):
            return _emitting(read(at.input("Color")), read(at.input("Strength")))
        if kind == "BSDF_TRANSPARENT":
            tint = read(at.input("Color"))
            alpha = vector_math("SUBTRACT", ONE, operations.luminance(tint))
            is_clear = isinstance(alpha, tuple) and alpha[0] < 1e-4
            if self._values.for_graph and not is_clear:
                self._values.needs_graph = True
                return _emitting(tint, ONE)._replace(blending="multiply")
            return _CLEAR if is_clear else Shader("unlit", {"base_color": ZERO, "alpha": alpha})
        if kind == "HOLDOUT":
            return _CLEAR
        if kind == "MIX_SHADER" and self._depth < _MAX_DEPTH:
            return self._mixed(at)
        if kind == "ADD_SHADER" and self._depth < _MAX_DEPTH:
            return self._added(at)
        self._values.warn(at.node, "a matt surface stands in for it")
        return self._lit(at, _MATT) if "Color" in at.node.inputs else Shader("lit", {})

    def _lit(self, at: Socket, sockets: dict[str, str | Value]) -> Shader:
        inputs: Inputs = {}
        own, linked = at.node.inputs, self._values.links.of_tree(at.socket.id_data)
        wanted, own_value = self._wanted, self._values.own_value
        for key, source in sockets.items():
            if key not in wanted or (key in _SWITCHED_BY and inputs.get(_SWITCHED_BY[key]) == ZERO):
                continue
            if not isinstance(source, str):
                inputs[key] = source
            elif (socket := own[source]) in linked:
                inputs[key] = self._values.read(Socket(socket, at.groups))
            else:  # as most are, and this is twice as fast
                inputs[key] = own_value(socket)
        is_bent = "normal" in self._wanted and own.get("Normal") in linked
        if is_bent and (normal := self._values.linked(at.input("Normal"))):
            inputs["normal"] = normal
        if "coat_normal" in self._wanted and inputs.get("coat", ZERO) != ZERO:
            coat_normal = self._values.linked(at.input("Coat Normal"))
            inputs |= {"coat_normal": coat_normal} if coat_normal else {}
        return Shader("lit", inputs)

    def _mixed(self, at: Socket) -> Shader:
        share = self._values.read(at.input(0))
        if isinstance(share, tuple) and not 0 < share[0] < 1:
            return self.read(at.input(1 if share[0] <= 0 else 2)) or _BLACK
        a, b = self.read(at.input(1)) or _BLACK, self.read(at.input(2)) or _BLACK
        alpha = mix(share, a.alpha, b.alpha)
        if "clear" in (a.kind, b.kind):
            solid = b if a.kind == "clear" else a
            return solid._replace(inputs=solid.inputs | {"alpha": alpha})
        if a.alpha != b.alpha:  # where one side is clear, all that shows is the other
            share = vector_math("DIVIDE", mix(share, ZERO, b.alpha), alpha)
        given = _translucency(a, b, share, lambda x, y: mix(share, x, y))
        return _blended(share, a, b, alpha=alpha, emission=mix(share, a.light, b.light), **given)

    def _added(self, at: Socket) -> Shader | None:
        a, b = self.read(at.input(0)), self.read(at.input(1))
        if a is None or b is None:
            return a or b
        if "clear" in (a.kind, b.kind):
            solid = b if a.kind == "clear" else a
            if self._values.for_graph:
                self._values.needs_graph = True
                is_plain = solid.blending == "cover" and solid.kind != "clear"
                return solid._replace(blending="add" if is_plain else None)
            self._values.warn(
                at.node, "the surface covers what is behind it, and does not add to it"
            )
            color = vector_math("ADD", solid.inputs.get("base_color", ZERO), solid.light)
            return Shader(solid.kind, solid.inputs | {"alpha": operations.luminance(color)})
        share = number(0.5 if a.kind == b.kind else float(b.kind == "lit"))
        colors = (shader.inputs.get("base_color", ZERO) for shader in (a, b))
        return _blended(
            share,
            a,
            b,
            base_color=_sum(*colors),
            emission=_sum(a.light, b.light),
            alpha=mix(share, a.alpha, b.alpha),
            **_translucency(a, b, share, _sum),
        )


_CLEAR = Shader("clear", {"alpha": ZERO})


def _emitting(color: Value, strength: Value) -> Shader:
    return Shader("unlit", {"base_color": ZERO, "emission": color, "emission_strength": strength})


def _sum(a: Value, b: Value) -> Value:
    return b if a == ZERO else a if b == ZERO else vector_math("ADD", a, b)


def _clamped(value: Value) -> Value:
    inputs = {"Value": value, "Value_001": ZERO}
    return make("Math", "Value", inputs, operation="ADD", use_clamp=True)


def _translucency(
    a: Shader, b: Shader, share: Value, join: Callable[[Value, Value], Value]
) -> Inputs:
    """Returns the share of two shaders' joined colour that goes through, and their highlight."""
    if "translucency" not in a.inputs | b.inputs:
        return {}
    colors = [shader.inputs.get("base_color", ZERO) for shader in (a, b)]
    shares = [shader.inputs.get("translucency", ZERO) for shader in (a, b)]
    given = {"specular": join(*(shader.inputs.get("specular", ZERO) for shader in (a, b)))}
    other = a if shares[1] == ONE else b
    if ONE in shares and "roughness" in other.inputs:  # a Translucent BSDF has no highlight
        given["roughness"] = other.inputs["roughness"]
    if colors[0] == colors[1]:
        return given | {"translucency": mix(share, shares[0], shares[1])}
    through = (ZERO if s == ZERO else multiply(c, s) for c, s in zip(colors, shares, strict=True))
    return given | {"translucency": vector_math("DIVIDE", join(*through), join(*colors))}


def _blended(share: Value, a: Shader, b: Shader, **given: Value) -> Shader:
    """Mixes each input that is not given. One that only one shader has is taken from that one."""
    first, second = (
        (_LACKING | {"normal": FLAT} if shader.kind == "lit" else {}) | shader.inputs
        for shader in (a, b)
    )
    inputs = first | second
    for key in inputs:
        if key in first and key in second and key not in given:
            ends = first[key], second[key]
            inputs[key] = mix(share, *(map(_clamped, ends) if key in SHARES else ends))
    inputs |= given | {"emission_strength": ZERO if given["emission"] == ZERO else ONE}
    if inputs.get("normal") == FLAT:
        del inputs["normal"]
    blending: Blending | None = "cover" if a.blending == b.blending == "cover" else None
    return Shader("lit" if "lit" in (a.kind, b.kind) else "unlit", inputs, blending)
