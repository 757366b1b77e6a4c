"""What a material's inputs mean to a game: its opacity, light, normals and tints."""

import math
from collections.abc import Callable, Container
from dataclasses import replace
from typing import NamedTuple

from ..core.arrays import Vec3
from ..snapshot import Input, Material, Texture
from .filtering import Filtering
from .plan import TexturePlan, plan_texture

WHITE = 1.0, 1.0, 1.0
PBR_INPUTS = "base_color", "alpha", "metallic", "roughness", "emission", "normal"
# What finer shading adds to those. Each may be a texture. The second row are colours.
DETAIL_INPUTS = (
    *(
        "occlusion",
        "transmission",
        "specular",
        "coat",
        "coat_roughness",
        "sheen",
        "sheen_roughness",
    ),
    *("specular_color", "sheen_color"),
)
_DEFAULT = Material(name="")


class Opacity(NamedTuple):
    alpha: Input  # without its own cutoff, if `cutoff` holds that
    cutoff: float | None  # for a cut-out, the alpha from which a texel is drawn

    @property
    def is_blended(self) -> bool:
        return self.cutoff is None and not (self.alpha.is_constant and self.alpha.value >= 1)


def opacity(alpha: Input) -> Opacity:
    """Separates an alpha input from its cutoff.

    A cut-out keeps its soft alpha, which filters better, and leaves the alpha test to the game.
    """
    if alpha.cutoff is not None and 0 <= alpha.cutoff <= 1:
        smooth = replace(alpha, cutoff=None)
        if (alpha.value, alpha.offset[0]) == (1, 0):
            return Opacity(smooth, max(alpha.cutoff, 1e-4))
        if (alpha.value, alpha.offset[0]) == (-1, 1):
            return Opacity(smooth, min(1 - alpha.cutoff + 1e-4, 1.0))
    return Opacity(alpha, None)


def split_tint(value: Input) -> tuple[Input, Vec3]:
    """Splits an input into a texture and a tint, so that tinted materials share one texture."""
    if value.texture is None:
        return replace(value, factor=WHITE, offset=(0.0, 0.0, 0.0)), value.constant
    if any(value.offset) or not all(0 <= factor <= 1 for factor in value.factor):
        return value, WHITE
    return replace(value, factor=WHITE), value.factor


def split_light(light: Input, brightest: float = 1.0) -> tuple[Input, float]:
    """Splits light into a colour that stays within 1, as a texture must, and a strength from 1 up.

    `brightest` is the highest value in its image.
    """
    peak = max(o + max(f, 0) * brightest for f, o in zip(light.factor, light.offset, strict=True))
    if peak <= 1:
        return light, 1.0
    (r, g, b), (x, y, z) = ([part / peak for part in each] for each in (light.factor, light.offset))
    return replace(light, factor=(r, g, b), offset=(x, y, z)), peak


def normal_map(material: Material, *, inverts_green: bool = False) -> Input:
    """Returns the normal map with its strength applied, as Blender does, to the encoded colours."""
    normal, strength = material.normal, max(0.0, material.normal_strength)
    if normal.texture is None:
        return normal
    scales = strength, -strength if inverts_green else strength, min(strength, 1.0)
    flat = 0.5, 0.5, 1.0
    x, y, z = (scale * factor for scale, factor in zip(scales, normal.factor, strict=True))
    dx, dy, dz = (f + s * (o - f) for f, s, o in zip(flat, scales, normal.offset, strict=True))
    return replace(normal, factor=(x, y, z), offset=(dx, dy, dz))


class PbrSurface(NamedTuple):
    """A material for an engine that multiplies each of its maps by a constant."""

    plans: dict[str, TexturePlan]  # for albedo (with alpha), metallic, roughness, normal, emission
    albedo: tuple[float, float, float, float]
    metallic: float
    roughness: float
    emission: Vec3
    emission_strength: float
    opacity: Opacity
    mapping: Texture | None  # how all its textures lie

    def beside(self, maps: Container[str]) -> "PbrSurface":
        """Returns it with a constant of 1 for each of these maps, which hold the constants too."""
        return self._replace(
            albedo=(*WHITE, 1.0) if "albedo" in maps else self.albedo,
            metallic=1.0 if "metallic" in maps else self.metallic,
            roughness=1.0 if "roughness" in maps else self.roughness,
        )


def detail_inputs(material: Material) -> dict[str, Input]:
    """Returns those of DETAIL_INPUTS that differ from Blender's defaults, and have an effect."""
    values, defaults = vars(material), vars(_DEFAULT)
    found = {
        name: values[name] for name in DETAIL_INPUTS if not _is_like(values[name], defaults[name])
    }
    return {
        name: value
        for name, value in found.items()
        if (layer := name.partition("_")[0]) == "specular" or layer in found
    }


def plan_detail(name: str, value: Input) -> TexturePlan:
    """Plans the map of one of DETAIL_INPUTS."""
    return plan_texture(value, None, Filtering("color" if name.endswith("_color") else "data"))


def _is_like(value: Input, default: Input) -> bool:
    """Tells whether an input is a default, which Blender holds as a float32."""
    if value.factor == default.factor:
        return value.texture is None
    return value.texture is None and math.dist(value.factor, default.factor) < 1e-7


def pbr_surface(
    material: Material, brightest: Callable[[Texture], float], *, inverts_green: bool = False
) -> PbrSurface:
    """Plans a material's maps. A plan without layers stands for a map that it does not need."""
    see_through = opacity(material.alpha)
    emission, peak = material.emission, 1.0
    if emission.texture:
        emission, peak = split_light(emission, brightest(emission.texture))
    cut_out = Filtering("color", cutoff=see_through.cutoff)
    normal = normal_map(material, inverts_green=inverts_green)
    plans = {
        "albedo": plan_texture(material.base_color, see_through.alpha, cut_out),
        "metallic": plan_texture(material.metallic, None, Filtering("data")),
        "roughness": plan_texture(material.roughness, None, Filtering("data")),
        "normal": plan_texture(normal, None, Filtering("normal")),
        "emission": plan_texture(emission, None, Filtering("color")),
    }
    return PbrSurface(
        plans,
        (*material.base_color.constant, see_through.alpha.constant[0]),
        material.metallic.constant[0],
        material.roughness.constant[0],
        emission.constant,
        material.emission_strength * peak,
        see_through,
        next(iter(material.textures()), None),
    )
