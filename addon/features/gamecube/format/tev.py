"""Hands a material's graph to the TEV compiler, and encodes its maps."""

from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import Vec3
from ....core.report import Steps
from ....images.filtering import Filtering
from ....images.plan import plan_texture
from ....snapshot import Input, Material, UvTransform
from ....snapshot.graph import Graph
from ....snapshot.material import GraphMap
from .textures import EncodedTexture, Textures

_WHITE = np.full((4, 4, 4), 255, np.uint8)
_OUTLINE = np.pad(_WHITE[:2, :2], ((1, 1), (1, 1), (0, 0)))
_PASSES = "opaque", "cutout", "blended"


class GxTerm(NamedTuple):
    kind: int
    is_color: bool
    operands: tuple[int, ...]
    value: Vec3


class GxMap(NamedTuple):
    texture: int
    uv_set: int
    transform: UvTransform


class GxGraph(NamedTuple):
    """A graph, in the order that bindings/tev.c reads it."""

    terms: tuple[GxTerm, ...]
    maps: tuple[GxMap, ...]
    color: int
    alpha: int
    glow: int
    blend: int

    @property
    def reads_normals(self) -> bool:
        is_lit = any(term.kind == _native.TEV_KINDS["light_ramp"] for term in self.terms)
        return is_lit or any(each.uv_set == _native.TEV_ABSENT for each in self.maps)

    @property
    def color_sets(self) -> int:
        paints = _native.TEV_KINDS["paint"], _native.TEV_KINDS["paint_alpha"]
        return max((term.operands[0] + 1 for term in self.terms if term.kind in paints), default=0)


def stage_count(material: Material) -> int:
    """Returns how many stages a material's graph takes, or 0 if the TEV cannot hold it."""
    assert material.graph
    maps = material.graph_maps
    if len(material.graph.terms) > _native.TEV_MAX_TERMS or len(maps) > _native.TEV_MAX_MAPS:
        return 0
    is_shaded = not material.unlit or material.base_color.vertex_color
    return _native.tev_stage_count(_gx_graph(material, [0] * len(maps)), is_shaded)


def describe(material: Material) -> dict[str, object]:
    """Returns a compiled material's entry for the report."""
    maps = len(material.graph_maps)
    return {"material": material.name, "stages": stage_count(material), "maps": maps}


def encode_graph(material: Material, textures: Textures) -> Steps[tuple[GxGraph, str]]:
    """Encodes the maps of a material's graph. Returns the graph, and the name of its pass."""
    graph = material.graph
    assert graph
    encoded = []
    for each in material.graph_maps:
        encoded.append((yield from _encode_map(each, textures)))
    if graph.blending != "cover":
        draw_pass = "blended"
    else:
        draw_pass = "cutout" if graph.cutoff else _pass_of(graph.alpha, graph, encoded)
    return _gx_graph(material, [texture.number for texture in encoded]), draw_pass


def placement(each: GraphMap, transform: UvTransform) -> UvTransform:
    """Returns how UVs reach a map, if they reach its image by this transform."""
    if each.form != "outline":
        return transform
    uu, uv, u0, vu, vv, v0 = (number / 2 for number in transform)  # the middle of _OUTLINE
    return UvTransform(uu, uv, u0 + 0.25, vu, vv, v0 + 0.25)


def _encode_map(each: GraphMap, textures: Textures) -> Steps[EncodedTexture]:
    if each.form == "outline":
        return (yield from textures.encode_texels(_OUTLINE, "outline"))
    plan = plan_texture(each.color or Input.of(1.0), each.alpha, Filtering("color"))
    encoded = yield from textures.encode(plan, each.texture, is_panorama=each.form == "panorama")
    return encoded or (yield from textures.encode_texels(_WHITE, "white"))


def _pass_of(index: int, graph: Graph, encoded: list[EncodedTexture]) -> str:
    """Returns the first pass that can draw a term as the alpha."""
    term = graph.terms[index]
    if term.kind == "constant" and not term.operands:
        return "opaque" if term.value[0] >= 1 else "cutout" if term.value[0] <= 0 else "blended"
    if term.kind == "texture_alpha":
        return encoded[term.operands[0]].bti.alpha
    if term.kind in ("multiply", "mix"):
        return max((_pass_of(each, graph, encoded) for each in term.operands), key=_PASSES.index)
    return "blended"


def _gx_graph(material: Material, textures: list[int]) -> GxGraph:
    graph, absent = material.graph, _native.TEV_ABSENT
    assert graph
    terms = (
        GxTerm(_native.TEV_KINDS[kind], is_color, (*operands, 0, 0, 0)[:3], value)
        for kind, is_color, operands, value in graph.terms
    )
    maps = (
        GxMap(
            texture,
            absent if each.uv_set is None else each.uv_set,
            placement(each, each.texture.transform),
        )
        for each, texture in zip(material.graph_maps, textures, strict=True)
    )
    glow = absent if graph.glow is None else graph.glow
    blend = _native.TEV_BLENDS[graph.blending]
    return GxGraph(tuple(terms), tuple(maps), graph.color, graph.alpha, glow, blend)
