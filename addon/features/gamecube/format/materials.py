"""Blender's materials as what the TEV can draw: base x lighting x vertex colour x tint + glow."""

import math
from typing import NamedTuple, TypeAlias

from .... import _native
from ....core.report import Steps
from ....images.filtering import Filtering
from ....images.plan import plan_texture
from ....images.surface import opacity, split_tint
from ....snapshot import Material, UvTransform
from ....snapshot.request import MaterialSupport
from ..options import VmdOptions
from .tev import GxGraph, encode_graph, stage_count
from .textures import EncodedTexture, Textures

TextureMap: TypeAlias = tuple[int, UvTransform]  # a texture, and how UVs reach it


class GxMaterial(NamedTuple):
    """A material's settings, in the order that bindings/vmd_file.c reads them."""

    name: bytes
    base: TextureMap | None
    glow_map: TextureMap | None
    tint: tuple[int, ...]
    glow: tuple[int, ...]
    draw_pass: int
    cutoff: int
    lit: bool
    double_sided: bool
    vertex_color: bool
    vertex_alpha: bool
    texture_alpha: bool
    graph: GxGraph | None = None

    @property
    def maps(self) -> list[TextureMap]:
        if self.graph:
            return [(each.texture, each.transform) for each in self.graph.maps]
        return [entry for entry in (self.base, self.glow_map) if entry]

    @property
    def uv_sets(self) -> list[int]:
        """The UV set of each map. It is negative for a map that lies on the normal."""
        return [each.uv_set for each in self.graph.maps] if self.graph else [0] * len(self.maps)

    @property
    def reads_normals(self) -> bool:
        return self.lit or bool(self.graph and self.graph.reads_normals)

    @property
    def color_sets(self) -> int:
        own = int(self.vertex_color or self.vertex_alpha)
        return max(own, self.graph.color_sets) if self.graph else own


def support(options: VmdOptions) -> MaterialSupport:
    return MaterialSupport(
        textured=("base_color", "alpha", "emission"),
        constant=("normal",),
        shared_mapping=("base_color", "alpha"),
        vertex_colors=options.vertex_colors,
        unlit=True,
        largest_side=options.max_texture_size,
        claims=lambda material: stage_count(material) > 0,
    )


def convert_material(material: Material, name: bytes, textures: Textures) -> Steps[GxMaterial]:
    """Converts a material and encodes its textures. `name` is its name in the file."""
    if material.graph:
        return (yield from _compiled(material, name, textures))
    strength = material.emission_strength
    transparency = opacity(material.alpha)
    color, tint = split_tint(
        material.emission.scaled(strength) if material.unlit else material.base_color
    )
    alpha, (fade, _, _) = split_tint(transparency.alpha)

    base: EncodedTexture | None = None
    if texture := color.texture or alpha.texture:
        plan = plan_texture(color, alpha, Filtering("color", cutoff=transparency.cutoff))
        base = yield from textures.encode(plan, texture)
    glow = material.emission.scaled(0.0 if material.unlit else strength)
    glow_map: EncodedTexture | None = None
    if glow.texture and strength > 0 and not material.unlit:
        plan = plan_texture(glow, None, Filtering("color"))
        glow_map = yield from textures.encode(plan, glow.texture)

    texture_alpha = base.bti.alpha if base and alpha.texture else "opaque"
    cutoff = transparency.cutoff
    draw_pass = "blended" if cutoff is None else "cutout"
    if cutoff is None and fade >= 1 and not alpha.vertex_color:
        draw_pass = texture_alpha
    return GxMaterial(
        name=name,
        base=(base.number, texture.transform) if base and texture else None,
        glow_map=(glow_map.number, glow.texture.transform) if glow_map and glow.texture else None,
        tint=(*map(srgb_byte, tint), round(255 * min(max(fade, 0), 1))),
        glow=(0, 0, 0) if glow.texture else tuple(map(srgb_byte, glow.constant)),
        draw_pass=_native.VMD_PASSES[draw_pass],
        cutoff=min(math.ceil(255 * (cutoff or 0.5)), 255),
        lit=not (material.unlit or material.prelit),
        double_sided=material.double_sided,
        vertex_color=color.vertex_color,
        vertex_alpha=alpha.vertex_color,
        texture_alpha=texture_alpha != "opaque",
    )


def _compiled(material: Material, name: bytes, textures: Textures) -> Steps[GxMaterial]:
    assert material.graph
    graph, draw_pass = yield from encode_graph(material, textures)
    return GxMaterial(
        name=name,
        base=None,
        glow_map=None,
        tint=(255, 255, 255, 255),
        glow=(0, 0, 0),
        draw_pass=_native.VMD_PASSES[draw_pass],
        cutoff=min(math.ceil(255 * (material.graph.cutoff or 0.5)), 255),
        lit=not (material.unlit or material.prelit),
        double_sided=material.double_sided,
        vertex_color=material.base_color.vertex_color,
        vertex_alpha=False,
        texture_alpha=False,
        graph=graph,
    )


def srgb_byte(linear: float) -> int:
    """Encodes a tint. GX multiplies sRGB values, which comes close to multiplying linear ones."""
    return round(255 * _native.srgb_from_linear(min(linear, 1.0)))
