"""Materials as parameters of our Godot shaders, and their textures."""

from typing import NamedTuple

from .... import _native
from ....core.arrays import Vec3
from ....core.report import Steps
from ....images.store import TextureFiles, TextureRequest
from ....images.surface import PBR_INPUTS, PbrSurface, pbr_surface, split_light
from ....snapshot import Input, Material, Texture
from ....snapshot.request import MaterialSupport
from .godot_scene import Call, Value

SUPPORT = MaterialSupport(
    textured=PBR_INPUTS, shared_mapping=PBR_INPUTS, vertex_colors=True, unlit=True
)
_WRAPS = "REPEAT", "EXTEND", "MIRROR"


class Variant(NamedTuple):
    """What takes a shader of its own, because no parameter can switch it."""

    culled: bool = False
    blended: bool = False


class Surface(NamedTuple):
    name: str
    variant: Variant
    textures: dict[str, str]  # a file for each sampler
    parameters: dict[str, Value]


def write_surface(material: Material, stem: str, textures: TextureFiles) -> Steps[Surface]:
    """Writes a material's textures, whose names start with `stem`, and returns its surface."""
    surface = pbr_surface(material, textures.brightest)
    files = {}
    for role, plan in surface.plans.items():
        if image := textures.image_of(plan):
            name = f"{stem}_{material.name if image.baked_from else image.name}_{role}"
            # Godot imports a file in one way, so a colour and a number must not share one.
            if file := (yield from textures.get(TextureRequest(plan, name, plan.filtering.usage))):
                files[role] = file
    parameters = _parameters(material, surface.beside(files))
    return Surface(
        material.name,
        Variant(not material.double_sided, surface.opacity.is_blended),
        {f"{role}_texture": file for role, file in files.items()},
        parameters | ({"use_normal_texture": True} if "normal" in files else {}),
    )


def _parameters(material: Material, surface: PbrSurface) -> dict[str, Value]:
    color = material.emission if material.unlit else material.base_color
    parameters: dict[str, Value] = {
        "albedo": _color(surface.albedo[:3], surface.albedo[3]),
        "use_vertex_color": color.vertex_color,
    }
    if surface.opacity.cutoff:
        parameters["alpha_cutoff"] = surface.opacity.cutoff
    parameters |= {"roughness": surface.roughness, "metallic": surface.metallic}
    if surface.emission_strength and any(surface.emission):
        light, peak = split_light(Input(surface.emission))
        parameters["emission"] = _color(light.factor, 1.0)
        parameters["emission_strength"] = surface.emission_strength * peak
    switches = {"unlit": material.unlit, "use_vertex_alpha": material.alpha.vertex_color}
    parameters |= {name: True for name, is_on in switches.items() if is_on}
    return parameters | (_mapping(surface.mapping) if surface.mapping else {})


def _color(linear: Vec3, alpha: float) -> Call:
    return Call("Color", (*map(_native.srgb_from_linear, linear), min(max(alpha, 0.0), 1.0)))


def _mapping(texture: Texture) -> dict[str, Value]:
    """Returns how textures lie in Godot, whose v runs downwards before and after the transform."""
    uu, uv, u0, vu, vv, v0 = texture.transform
    return {
        "albedo_u": Call("Vector3", (uu, 0 - uv, uv + u0)),
        "albedo_v": Call("Vector3", (0 - vu, vv, 1 - vv - v0)),
        "pixelated": texture.closest,
        "wrap": _WRAPS.index(texture.wrap) if texture.wrap in _WRAPS else 1,
    }
