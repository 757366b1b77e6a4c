"""Turns a shader's expressions into a Graph, for a format that computes materials as it draws."""

from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from ....snapshot import Channel, Input, Texture
from ....snapshot.graph import Graph, Term, TermKind
from ....snapshot.material import GraphMap
from ..layers import Paint, SlotLayers
from . import linear
from .coordinates import PANORAMA, REFLECTION, VIEW_NORMAL, simplified
from .dependencies import dependencies
from .expression import ONE, ZERO, Operation, Value, number, walk
from .linear import Linear, Sum
from .operations import blend_parts, mix, multiply, rewritten, texture_of, uv_map, vector_math
from .plain import plain_input, split_paint
from .shaders import Shader
from .values import LIGHT

_MAX_OPERATIONS = 200  # far more than any hardware's stages hold
_SLACK = 1e-4
_PLAIN_WRAPS = "REPEAT", "EXTEND", "MIRROR"
_NOT_ON_A_TILE = "UVMap", "Fresnel", "LayerWeight"
_WHITE = (Sum(1.0),) * 3


class NoGraph(Exception):
    """A Graph cannot say the expression."""


class FoundGraph(NamedTuple):
    graph: Graph
    maps: tuple[GraphMap, ...]
    layers: SlotLayers
    is_painted: bool  # the first colour set multiplies its colour
    is_lit: bool
    tiles: dict[str, Value]  # what is still to be baked, by the `tile_name` of its map


def tile_name(place: int) -> str:
    return f"map{place}"


def find_graph(shader: Shader, *, vertex_colors: bool, moves: bool = False) -> FoundGraph | None:
    """Returns a shader as a graph. Returns None if it has none, or if one tile says it as well.

    No tile says a shader that `moves` in a clip.
    """
    is_lit = shader.kind == "lit"
    color = shader.inputs.get("base_color", number(0.8)) if is_lit else shader.light
    values = {"color": color, "alpha": shader.alpha, "glow": shader.light if is_lit else ZERO}
    operations = walk(values.values())
    if shader.blending is None or len(operations) > _MAX_OPERATIONS:
        return None
    if any(map(simplified, operations)):  # first an image's coordinates, and then the image
        values = rewritten(rewritten(values, simplified), simplified)
    color, alpha, glow = values.values()
    if shader.blending == "add":
        color, alpha, glow = mix(alpha, ZERO, color), ONE, mix(alpha, ZERO, glow)
    elif shader.blending == "multiply":
        color, alpha = mix(alpha, ONE, color), ONE
    has_light = LIGHT in walk(values.values())
    if (has_light and is_lit) or (
        shader.blending == "cover" and not moves and _is_one_tile(values)
    ):
        return None
    if color == ZERO:  # then light changes nothing
        color, glow, is_lit = glow, ZERO, False
    color, paint = split_paint(color) if vertex_colors and not has_light else (color, None)
    builder = _Builder(vertex_colors, with_tiles=not moves)
    try:
        alpha, cutoff = _split_cutoff(alpha)
        builder.pair(color, alpha)
        alpha_term = builder.term(alpha, is_color=False, is_clamped=True)
        color_term = builder.term(color, is_color=True, is_clamped=True)
        glow_term = None if glow == ZERO else builder.term(glow, is_color=True, is_clamped=True)
    except NoGraph:
        return None
    terms, maps = tuple(builder.terms), tuple(builder.maps)
    graph = Graph(terms, color_term, alpha_term, glow_term, cutoff, shader.blending)
    layers = builder.layers(paint)
    on_main = uv_map(layers.uv_map)  # a tile serves any UV map
    tiles = rewritten(builder.tiles, lambda each: on_main if each.kind == "UVMap" else None)
    return FoundGraph(graph, maps, layers, paint is not None, is_lit, tiles)


def _is_one_tile(values: dict[str, Value]) -> bool:
    """Tells whether the colour and the alpha, and also the glow, are each one texture with paint.

    Baking such a tile is exact, and leaves less to do for each pixel.
    """
    color, alpha = (split_paint(values[name])[0] for name in ("color", "alpha"))
    uv_maps = set()
    for group in (color, alpha), (values["glow"],):
        found = walk(group, stops_at=texture_of)
        textures = [texture for texture in map(texture_of, found) if texture]
        uv_maps |= {texture.uv_map for texture in textures}
        if (
            any(each in (LIGHT, REFLECTION) or each.kind == "Attribute" for each in found)
            or any(texture.wrap not in _PLAIN_WRAPS for texture in textures)
            or len({(texture.transform, texture.wrap) for texture in textures}) > 1
        ):
            return False
    return len(uv_maps) <= 1 and uv_maps.isdisjoint((VIEW_NORMAL, PANORAMA))


def _tile_of(value: Value) -> Texture | None:
    """Returns the first texture of a value that depends only on textures that lie alike."""
    found = walk([value], stops_at=texture_of)
    textures = [texture for texture in map(texture_of, found) if texture]
    needs = dependencies({"": value})
    if (
        len({(texture.uv_map, texture.transform, texture.wrap) for texture in textures}) != 1
        or textures[0].wrap not in _PLAIN_WRAPS
        or textures[0].uv_map in (VIEW_NORMAL, PANORAMA)
        or any(each in (LIGHT, REFLECTION) or each.kind in _NOT_ON_A_TILE for each in found)
        or (needs.needs or needs.attributes or needs.of_object)
    ):
        return None
    return textures[0]


def _split_cutoff(alpha: Value) -> tuple[Value, float | None]:
    """Takes a last threshold off the alpha, which the alpha test can do."""
    if isinstance(alpha, Operation) and alpha.kind == "Math":
        name, (soft, *others) = alpha.settings["operation"], alpha.inputs.values()
        if name == "ROUND":
            return soft, 0.5
        if name == "GREATER_THAN" and isinstance(others[0], tuple) and 0 <= others[0][0] < 1:
            return soft, others[0][0] + _SLACK
    return alpha, None


def _range(form: Linear) -> tuple[float, float]:
    """Returns the least and the most that a value can be, if its variables lie in 0 to 1."""
    return (
        min(part.constant + sum(min(weight, 0) for _, weight in part.terms) for part in form),
        max(part.constant + sum(max(weight, 0) for _, weight in part.terms) for part in form),
    )


def _light_gain(value: Value) -> float | None:
    """Returns k if the value is k times the diffuse light."""
    if not isinstance(value, Operation) or LIGHT not in walk([value]):
        return None
    dark, half, full = (
        rewritten({0: value}, {LIGHT: number(level)}.get)[0] for level in (0.0, 0.5, 1.0)
    )
    if dark == ZERO and isinstance(half, tuple) and isinstance(full, tuple) and full[0] > 0:
        return full[0] if abs(full[0] - 2 * half[0]) < _SLACK else None
    return None


def _factors(value: Value) -> list[Value]:
    """Returns the factors of a product, or else the value alone."""
    if not isinstance(value, Operation) or plain_input(value):
        return [value]
    parts, settings = blend_parts(value), value.settings
    if parts and parts.mode == "MULTIPLY" and not parts.clamps_result and parts.clamps_share:
        return [*_factors(parts.a), *_factors(mix(parts.share, ONE, parts.b))]
    if settings.get("operation") in ("MULTIPLY", "SCALE") and not settings.get("use_clamp"):
        return [factor for operand in value.inputs.values() for factor in _factors(operand)]
    return [value]


class _Builder:
    """Collects a graph's terms and maps, and the layers that they need of a mesh."""

    def __init__(self, vertex_colors: bool, *, with_tiles: bool) -> None:
        self._with_tiles = with_tiles
        self.terms: dict[Term, int] = {}
        self.maps: dict[GraphMap, int] = {}
        self.tiles: dict[str, Value] = {}
        self._tile_terms: dict[tuple[Value, bool], int] = {}
        self._vertex_colors = vertex_colors
        self._uv_maps: dict[str, int] = {}
        self._alphas: dict[Sum, int] = {}  # of the two colour sets
        self._second_color: tuple[Linear, bool] | None = None  # and whether it is a number
        self._pairs: dict[tuple[Input, bool], tuple[Input, Input]] = {}
        self._calls = 0

    def layers(self, first_color: Linear | None) -> SlotLayers:
        first_alpha, second_alpha, *_ = *self._alphas, Sum(1.0), Sum(1.0)
        second_color, is_number = self._second_color or (_WHITE, False)
        has_second = self._second_color or len(self._alphas) > 1
        has_first = first_color or self._alphas or has_second
        main, *further = self._uv_maps or [""]
        return SlotLayers(
            main,
            Paint((*(first_color or _WHITE), first_alpha), None) if has_first else None,
            further_maps=tuple(further),
            second_paint=Paint((*second_color, second_alpha), None, is_number)
            if has_second
            else None,
        )

    def pair(self, color: Value, alpha: Value) -> None:
        """Lets a colour share a map with its image's alpha, which hides it where that is 0."""
        for own in filter(None, map(plain_input, _factors(color))):
            for other in filter(None, map(plain_input, _factors(alpha))):
                if own.texture and other.texture == own.texture.with_channel(Channel.ALPHA):
                    self._pairs[own, True] = self._pairs[other, False] = own, other

    def term(self, value: Value, *, is_color: bool, is_clamped: bool = False) -> int:
        """Adds the terms of a value. It may leave 0 to 1 only if its reader `is_clamped` anyway."""
        self._calls += 1
        if self._calls > _MAX_OPERATIONS:
            raise NoGraph
        factors, gain = [], 1.0
        for factor in _factors(value):
            form = factor.linear if isinstance(factor, Operation) else linear.constant(factor)
            is_leaf = form and (plain_input(factor) or self._is_paint(form))
            if form and is_leaf and (most := _range(form)[1]) > 1 + _SLACK:
                factor, gain = multiply(factor, number(1 / most)), gain * most
            factors.append(factor)
        if gain > 1 and not is_clamped:
            raise NoGraph
        factors = [
            each for each in factors if isinstance(each, Operation) or min(each) < 1 - _SLACK
        ] or [ONE]
        is_last = is_clamped and len(factors) == 1 and gain == 1
        terms = [self._factor(each, is_color, is_last) for each in factors]
        product = reduce(lambda a, b: self._add("multiply", is_color, a, b), terms)
        return self._add("scale", is_color, product, value=number(gain)) if gain > 1 else product

    def _add(self, kind: TermKind, is_color: bool, *operands: int, value: Value = ZERO) -> int:
        assert isinstance(value, tuple)
        return self.terms.setdefault(Term(kind, is_color, operands, value), len(self.terms))

    def _factor(self, value: Value, is_color: bool, is_clamped: bool) -> int:
        form = value.linear if isinstance(value, Operation) else linear.constant(value)
        if form and not is_color and len(set(form)) > 1:
            raise NoGraph
        is_in_range = form and _range(form)[0] > -_SLACK
        if not isinstance(value, Operation):
            if not (is_in_range or is_clamped):
                raise NoGraph
            return self._add("constant", is_color, value=value)
        if is_in_range and (plain := plain_input(value)) and form:
            if not all(variable.is_unit for part in form for variable, _ in part.terms):
                raise NoGraph
            return self._texture(plain, is_color)
        if is_in_range and form and self._is_paint(form):
            return self._paint(form, is_color)
        # Baking clamps, which a colour seldom minds and a number may.
        if self._with_tiles and (is_color or is_clamped) and (texture := _tile_of(value)):
            return self._tile(value, texture, is_color)
        return self._operation(value, is_color, is_clamped)

    def _tile(self, value: Value, texture: Texture, is_color: bool) -> int:
        """Adds a map that is to be baked. Its first image stands in until then."""
        if (value, is_color) not in self._tile_terms:
            # Maps that are equal become one, so each stand-in has a `stand_in` of its own.
            own = Input(ONE, texture=texture, stand_in=number(len(self.tiles)))
            place = len(self.maps)
            self._tile_terms[value, is_color] = self._texture(own, is_color)
            self.tiles[tile_name(place)] = value
        return self._tile_terms[value, is_color]

    def _operation(self, value: Operation, is_color: bool, is_clamped: bool) -> int:
        name, inputs = value.settings.get("operation"), list(value.inputs.values())
        is_clamped |= bool(value.settings.get("use_clamp"))

        def term(operand: Value, *, is_clamped: bool = False) -> int:
            return self.term(operand, is_color=is_color, is_clamped=is_clamped)

        if parts := blend_parts(value):
            share, a, b = parts[:3]
            is_clamped |= parts.clamps_result
            if parts.mode == "MIX":
                return self._mix(share, a, b, is_color, parts.clamps_share)
            if parts.mode == "MULTIPLY" and (parts.clamps_share or share == ONE):
                return term(multiply(a, mix(share, ONE, b)), is_clamped=is_clamped)
            name, inputs = parts.mode, [a, mix(share, ZERO, b)]
        elif value.kind == "ValToRGB" and value.output == "Color":
            return self._ramp(value, is_color)
        elif value.kind == "RGBToBW" and _is_grey_ramp(inputs[0]):
            return term(inputs[0])
        elif value.kind == "Invert" and inputs[0] == ONE:
            name, inputs = "SUBTRACT", [ONE, inputs[1]]
        if name == "MULTIPLY" and value.settings.get("use_clamp"):
            return term(vector_math("MULTIPLY", *inputs), is_clamped=True)
        if name == "ADD" and is_clamped:
            return self._add("add", is_color, *(term(each, is_clamped=True) for each in inputs))
        if name == "SUBTRACT" and not is_color and (is_clamped or inputs[0] == ONE):
            return self._add("subtract", False, *map(term, inputs))
        if name == "GREATER_THAN" and isinstance(inputs[1], tuple):
            return self._light_ramp(inputs[0], inputs[1][0], inputs[1][0])
        raise NoGraph

    def _mix(self, share: Value, a: Value, b: Value, is_color: bool, clamps_share: bool) -> int:
        if a == ZERO and is_color and (share_as_color := self._as_color(share)) is not None:
            return self._add("multiply", True, self.term(b, is_color=True), share_as_color)
        first = self.term(a, is_color=is_color)
        outer = dict(self._pairs)
        self.pair(b, share)
        second = self.term(b, is_color=is_color)
        by = self.term(share, is_color=False, is_clamped=clamps_share)
        self._pairs = outer
        return self._add("mix", is_color, first, second, by)

    def _as_color(self, share: Value) -> int | None:
        """Adds a share as a grey, if that is a constant or a texture."""
        return self.term(share, is_color=True, is_clamped=True) if plain_input(share) else None

    def _ramp(self, ramp: Operation, is_color: bool) -> int:
        """Adds a Color Ramp as one mix for each stop after the first."""
        (settings, stops), (position,) = ramp.settings["color_ramp"], ramp.inputs.values()
        is_stepped = settings["interpolation"] == "CONSTANT"
        if settings["color_mode"] != "RGB" or not (
            is_stepped or settings["interpolation"] == "LINEAR"
        ):
            raise NoGraph
        result = self.term(stops[0][1][:3], is_color=is_color)
        for (low, before), (high, color) in pairwise(stops):
            if is_stepped or _light_gain(position):
                share = self._light_ramp(position, high if is_stepped else low, high)
            else:
                share = self.term(position, is_color=False, is_clamped=True)
                if low > 0:
                    start = self.term(number(low), is_color=False)
                    share = self._add("subtract", False, share, start)
                if high - low < 1:
                    gain = number(1 / max(high - low, 1 / 256))
                    share = self._add("scale", False, share, value=gain)
            if len(stops) == 2 and (before[:3], color[:3]) == (ZERO, ONE) and not is_color:
                return share
            end = self.term(color[:3], is_color=is_color)
            result = self._add("mix", is_color, result, end, share)
        return result

    def _light_ramp(self, position: Value, low: float, high: float) -> int:
        if not (gain := _light_gain(position)):
            raise NoGraph
        return self._add("light_ramp", False, value=(low / gain, high / gain, 0.0))

    def _texture(self, value: Input, is_color: bool) -> int:
        texture = value.texture
        assert texture
        is_clipped = texture.wrap == "CLIP"
        if is_clipped and value.cutoff is not None:
            raise NoGraph
        alone = (value, None) if is_color else (None, value)
        color, alpha = self._pairs.get((value, is_color), alone)
        own = GraphMap(texture.with_channel(Channel.COLOR), color, alpha, self._uv_set(texture))
        place = self._map(own._replace(form="panorama") if texture.uv_map == PANORAMA else own)
        result = self._add("texture" if is_color else "texture_alpha", is_color, place)
        if not is_clipped:
            return result
        outline = self._map(own._replace(color=None, alpha=None, form="outline"))
        outside = self._add("constant", is_color, value=value.offset)
        # The outline is only ever 0 or 1, so a mix of plain numbers is right for colours too.
        return self._add("mix", False, outside, result, self._add("texture_alpha", False, outline))

    def _map(self, wanted: GraphMap) -> int:
        return self.maps.setdefault(wanted, len(self.maps))

    def _uv_set(self, texture: Texture) -> int | None:
        if texture.uv_map in (VIEW_NORMAL, PANORAMA):
            return None
        return self._uv_maps.setdefault(texture.uv_map, len(self._uv_maps))

    def _is_paint(self, form: Linear) -> bool:
        kinds = {variable.kind for part in form for variable, _ in part.terms}
        return self._vertex_colors and kinds == {"attribute"}

    def _paint(self, form: Linear, is_color: bool) -> int:
        """Numbers go into the two alphas while those last. The rest has the second colour."""
        if not is_color and (form[0] in self._alphas or len(self._alphas) < 2):
            place = self._alphas.setdefault(form[0], len(self._alphas))
            return self._add("paint_alpha", False, place)
        if self._second_color not in (None, (form, not is_color)):
            raise NoGraph
        self._second_color = form, not is_color
        return self._add("paint", is_color, 1)


def _is_grey_ramp(value: Value) -> bool:
    if not (isinstance(value, Operation) and value.kind == "ValToRGB"):
        return False
    return all(len(set(color[:3])) == 1 for _, color in value.settings["color_ramp"][1])
