"""Writes .mat files."""

from dataclasses import replace

from ....core.report import Report, Steps, quoted, scale_progress
from ....images.filtering import Filtering
from ....images.plan import Opacity, TexturePlan, constant_part, opacity, plan_texture
from ....snapshot import Input, Material, UvTransform
from ..options import SceneOptions
from . import text
from .textures import TextureFiles

INPUTS = (
    "base_color",
    "metallic",
    "roughness",
    "alpha",
    "emission",
    "emission_strength",
    "normal",
    "normal_strength",
)

_WRAPS = {"REPEAT": "REPEAT", "MIRROR": "MIRROR"}


def uv_transform(material: Material) -> UvTransform:
    """Returns the first texture's UV transform, which is baked into the faces' UVs."""
    return next((texture.transform for texture in material.textures()), UvTransform())


def material_text(
    material: Material,
    user: str,
    textures: TextureFiles,
    options: SceneOptions,
    report: Report,
) -> Steps[bytes]:
    """Writes a material's textures and returns its .mat file. Warnings name the object `user`."""
    _warn_of_losses(material, f"{quoted(user)}, material {quoted(material.name)}", report)
    see_through = opacity(material.alpha)
    emission, intensity = _emission(material)
    plans = _plans(material, see_through, emission, options)
    paths: dict[str, str] = {}
    for done, (role, plan) in enumerate(plans.items()):
        steps = textures.reference(plan, material.name, role.lower())
        if path := (yield from scale_progress(steps, done / len(plans), (done + 1) / len(plans))):
            paths[role] = path

    def constant(role: str, value: Input) -> tuple[float, ...]:
        return (1.0, 1.0, 1.0) if role in paths else constant_part(value)

    engine = options.for_engine
    fields: dict[str, object] = {role + "Texture" * engine: path for role, path in paths.items()}
    if "Metallic" in fields:
        fields["Metalness"] = fields["Metallic"]
    albedo = *constant("Albedo", material.base_color), constant("Albedo", see_through.alpha)[0]
    first = next(iter(material.textures()), None)
    mode = "OPAQUE" if see_through.is_opaque else "BLEND" if see_through.cutoff is None else "MASK"
    fields["Albedo" if engine else "AlbedoColor"] = text.vector(*albedo)
    for role, value in (("Metallic", material.metallic), ("Roughness", material.roughness)):
        fields[role if engine else f"{role}Value"] = text.number(constant(role, value)[0])
    fields |= {
        "EmissionColor": text.vector(*constant("Emission", emission), 1),
        "EmissionIntensity": text.number(intensity),
        "BlendMode": mode,
        "AlphaCutoff": text.number(see_through.cutoff or 0.5),
        "DoubleSided": material.double_sided,
        "VertexColor": any(
            v.vertex_color is not None for v in (material.base_color, material.alpha)
        ),
        "Filter": "NEAREST" if first and first.closest else "LINEAR",
        "Wrap": _WRAPS.get(first.wrap, "CLAMP") if first else "REPEAT",
    }
    return text.document(fields)


def _plans(
    material: Material, see_through: Opacity, emission: Input, options: SceneOptions
) -> dict[str, TexturePlan]:
    albedo = Filtering("color", cutoff=see_through.cutoff)
    plans = {
        "Albedo": plan_texture(material.base_color, see_through.alpha, albedo),
        "Metallic": plan_texture(material.metallic, None, Filtering("data")),
        "Roughness": plan_texture(material.roughness, None, Filtering("data")),
        "Normal": plan_texture(_normal(material, options), None, Filtering("normal")),
        "Emission": plan_texture(emission, None, Filtering("color")),
    }
    return {
        role: plan
        for role, plan in plans.items()
        if plan.images or (options.constant_textures and role != "Emission")
    }


def _normal(material: Material, options: SceneOptions) -> Input:
    """Returns the normal map with its strength applied, as Blender does, to the encoded colours."""
    normal, strength = material.normal, max(0.0, constant_part(material.normal_strength)[0])
    if normal.texture is None:
        return normal
    scales = strength, -strength if options.inverts_green else strength, min(strength, 1.0)
    flat = 0.5, 0.5, 1.0
    x, y, z = (scale * factor for scale, factor in zip(scales, normal.factor, strict=True))
    dx, dy, dz = (f + s * (o - f) for f, s, o in zip(flat, scales, normal.offset, strict=True))
    return replace(normal, factor=(x, y, z), offset=(dx, dy, dz))


def _emission(material: Material) -> tuple[Input, float]:
    """Returns the emission's colour and intensity.

    Textures hold nothing above 1, so a brighter peak moves into the intensity.
    """
    color, strength = material.emission, material.emission_strength
    intensity = constant_part(strength)[0]
    if strength.texture and not color.texture:
        red, green, blue = constant_part(color)
        by, plus = strength.value, strength.offset[0]
        color = replace(
            strength,
            factor=(red * by, green * by, blue * by),
            offset=(red * plus, green * plus, blue * plus),
        )
    elif strength.texture:
        intensity = strength.offset[0] + max(strength.value, 0)
    peak = max(o + max(f, 0) for f, o in zip(color.factor, color.offset, strict=True))
    return (
        (color.scaled(1 / peak), intensity * peak)
        if color.texture and peak > 1
        else (color, intensity)
    )


def _warn_of_losses(material: Material, user: str, report: Report) -> None:
    if len({(texture.uv_map, texture.transform) for texture in material.textures()}) > 1:
        report.warn(
            "MAPPING_DIFFERS",
            f"{user}: its images are mapped in different ways, and all get the first one's UVs",
        )
    painted = material.metallic, material.roughness, material.emission, material.emission_strength
    losses = {
        "vertex colours outside the base colour": any(v.vertex_color is not None for v in painted),
        "the texture on the normal map's strength": material.normal_strength.texture,
        "the texture on the emission's strength": (
            material.emission.texture and material.emission_strength.texture
        ),
    }
    for loss in (loss for loss, applies in losses.items() if applies):
        report.warn("INPUT_APPROXIMATED", f"{user}: left out {loss}; bake it to one image")
