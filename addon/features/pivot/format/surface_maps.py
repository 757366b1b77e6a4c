"""Plans a material's textures for our Godot shaders, so that no image is stored twice.

A texture holds an image as it is wherever the shader can do the rest: tint it, darken it by its
alpha, or pick a channel.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ....core.arrays import Vec3
from ....images.filtering import Filtering
from ....images.plan import Layer, TexturePlan, plan_texture
from ....images.recipes import AS_IT_IS, OPAQUE, Recipe
from ....images.surface import WHITE, normal_map, opacity, split_light, split_tint
from ....snapshot import Channel, Input, Material, Texture

_ONE = Recipe(Channel.ALPHA, 0.0, 1.0)


class Map(NamedTuple):
    """An input as a texture times a factor. A plan without layers stands for white."""

    plan: TexturePlan
    factor: Vec3 = WHITE
    is_darkened: bool = False


def plan_maps(
    material: Material, brightest: Callable[[Texture], float]
) -> tuple[dict[str, Map], float]:
    """Returns a map for each of the shader's inputs, and the strength of the emission."""
    light = material.emission if material.emission_strength else Input.of(0.0)
    light, peak = split_light(light, brightest(light.texture) if light.texture else 1.0)
    alpha = opacity(material.alpha).alpha
    albedo = _color_map(material.base_color, alpha if alpha.texture else None)
    if not alpha.texture and (alpha.constant[0] < 1 or alpha.vertex_color):
        albedo = _color_map(material.base_color, Input(WHITE))  # the shader reads its alpha
    emission = _color_map(light, None)
    if _colors_of(emission.plan) == _colors_of(albedo.plan):
        emission = emission._replace(plan=albedo.plan)
    translucency = _color_map(material.translucency, Input(WHITE))
    roughness, metallic = _packed(_number_map(material.roughness), _number_map(material.metallic))
    maps = {
        "albedo": albedo,
        "roughness": roughness,
        "metallic": metallic,
        "specular": _number_map(material.specular),
        "normal": Map(plan_texture(normal_map(material), None, Filtering("normal"))),
        "emission": emission,
        "translucency": translucency,
    }
    return maps, material.emission_strength * peak


def _colors_of(plan: TexturePlan) -> object:
    return plan.layers[:1], plan.recipes[:3]


def _color_map(color: Input, alpha: Input | None) -> Map:
    """Plans a colour. Without `alpha`, the shader has no use for the texture's own."""
    color, tint = split_tint(replace(color, vertex_color=False))
    plan = plan_texture(color, alpha, Filtering("color"))
    if alpha or plan.recipes != (*AS_IT_IS[:3], OPAQUE) or not plan.layers[0].is_darkened:
        return Map(plan, tint)
    # The same file then serves a cut-out of this image, as for bark and leaves in one atlas.
    return Map(plan._replace(layers=(Layer(plan.layers[0].image),), recipes=AS_IT_IS), tint, True)


def _number_map(value: Input) -> Map:
    value, factor = split_tint(value)
    return Map(plan_texture(value, None, Filtering("data")), factor)


def _packed(roughness: Map, metallic: Map) -> tuple[Map, Map]:
    """Puts roughness in red and green, and metallic in blue, where glTF wants them too."""
    rough, metal = roughness.plan.recipes[0], metallic.plan.recipes[0]
    if roughness.plan.layers == metallic.plan.layers:
        recipes = [(rough, rough, metal, OPAQUE)] * 2
    else:
        recipes = [(rough, rough, _ONE, OPAQUE), (metal, _ONE, metal, OPAQUE)]
    return (
        roughness._replace(plan=roughness.plan._replace(recipes=recipes[0])),
        metallic._replace(plan=metallic.plan._replace(recipes=recipes[1])),
    )
