"""Blender's materials as what the TEV can draw: base x lighting x vertex colour x tint + glow."""

import math
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from .... import _native
from ....core.arrays import Vec3
from ....core.report import Report, Steps, quoted
from ....images.filtering import Filtering
from ....images.plan import constant_part, opacity, plan_texture
from ....snapshot import Input, Material, UvTransform
from .textures import EncodedTexture, Textures

INPUTS = ("base_color", "alpha", "emission", "emission_strength", "normal")

_ONE = 1.0, 1.0, 1.0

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

    @property
    def maps(self) -> list[TextureMap]:
        return [entry for entry in (self.base, self.glow_map) if entry]


def convert_material(
    material: Material, name: bytes, user: str, textures: Textures, report: Report
) -> Steps[GxMaterial]:
    """Converts a material and encodes its textures.

    `name` is its name in the file. `user` is an object that has it, for warnings.
    """
    _warn_of_losses(material, f"{quoted(user)}, material {quoted(material.name)}", report)
    strength = constant_part(material.emission_strength)[0]
    transparency = opacity(material.alpha)
    color, tint = _split(material.base_color.scaled(strength if material.unlit else 1.0))
    alpha, (fade, _, _) = _split(transparency.alpha)

    base: EncodedTexture | None = None
    if texture := color.texture or alpha.texture:
        plan = plan_texture(color, alpha, Filtering("color", cutoff=transparency.cutoff))
        base = yield from textures.get(plan, texture)
    glow = material.emission.scaled(0.0 if material.unlit else strength)
    glow_map: EncodedTexture | None = None
    if glow.texture and strength > 0 and not material.unlit:
        plan = plan_texture(glow, None, Filtering("color"))
        glow_map = yield from textures.get(plan, glow.texture)

    texture_alpha = base.bti.alpha if base and alpha.texture else "opaque"
    cutoff = transparency.cutoff
    draw_pass = "blended" if cutoff is None else "cutout"
    if cutoff is None and fade >= 1 and alpha.vertex_color is None:
        draw_pass = texture_alpha
    return GxMaterial(
        name=name,
        base=(base.number, texture.transform) if base and texture else None,
        glow_map=(glow_map.number, glow.texture.transform) if glow_map and glow.texture else None,
        tint=(*map(_srgb_byte, tint), round(255 * min(max(fade, 0), 1))),
        glow=(0, 0, 0) if glow.texture else tuple(map(_srgb_byte, constant_part(glow))),
        draw_pass=_native.VMD_PASSES[draw_pass],
        cutoff=min(math.ceil(255 * (cutoff or 0.5)), 255),
        lit=not material.unlit,
        double_sided=material.double_sided,
        vertex_color=color.vertex_color is not None,
        vertex_alpha=alpha.vertex_color is not None,
        texture_alpha=texture_alpha != "opaque",
    )


def _split(value: Input) -> tuple[Input, Vec3]:
    """Splits an input into a texture and a tint, so that tinted materials share one texture."""
    if value.texture is None:
        return replace(value, factor=_ONE, offset=(0.0, 0.0, 0.0)), constant_part(value)
    if any(value.offset) or not all(0 <= factor <= 1 for factor in value.factor):
        return value, _ONE
    return replace(value, factor=_ONE), value.factor


def _srgb_byte(linear: float) -> int:
    """Encodes a tint. GX multiplies sRGB values, which comes close to multiplying linear ones."""
    return round(255 * _native.srgb_from_linear(min(linear, 1.0)))


def _warn_of_losses(material: Material, user: str, report: Report) -> None:
    color, alpha = material.base_color.texture, material.alpha.texture
    drawn = [t for t in (color, alpha, material.emission.texture) if t]
    if len({t.uv_map for t in drawn}) > 1 or (
        color and alpha and color.transform != alpha.transform
    ):
        report.warn(
            "MAPPING_DIFFERS",
            f"{user}: its images are mapped in different ways, and get the first one's UVs",
        )
    glows_by_vertex = material.emission.vertex_color is not None and not material.unlit
    losses = {
        "its normal map": material.normal.texture,
        "the texture on the emission's strength": material.emission_strength.texture,
        "the vertex colours of its emission": glows_by_vertex,
    }
    for loss in (loss for loss, applies in losses.items() if applies):
        report.warn("INPUT_APPROXIMATED", f"{user}: left out {loss}; bake it into the base colour")
    for label, value in ("colour", material.base_color), ("alpha", opacity(material.alpha).alpha):
        if value.vertex_color is not None and (any(value.offset) or value.cutoff is not None):
            report.warn(
                "INPUT_APPROXIMATED",
                f"{user}: vertex colours can only multiply, so its {label} is right only where "
                "they are 1; paint the result of its nodes into them",
            )
