"""Writes .mat files."""

from dataclasses import replace

from ....core.report import Report, Steps, scale_progress
from ....images.filtering import Filtering
from ....images.plan import Opacity, TexturePlan, constant_part, opacity, plan_texture
from ....snapshot import Input, Material, UvTransform
from ....snapshot.request import MaterialSupport
from ..options import SceneOptions
from . import text
from .textures import TextureFiles

_INPUTS = "base_color", "alpha", "metallic", "roughness", "emission", "normal"
_WRAPS = {"REPEAT": "REPEAT", "MIRROR": "MIRROR"}


def support(options: SceneOptions) -> MaterialSupport:
    return MaterialSupport(
        textured=_INPUTS, shared_mapping=_INPUTS, vertex_colors=options.vertex_colors
    )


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
        "VertexColor": any(v.vertex_color for v in (material.base_color, material.alpha)),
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
    normal, strength = material.normal, max(0.0, material.normal_strength)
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
    color, intensity = material.emission, material.emission_strength
    peak = max(o + max(f, 0) for f, o in zip(color.factor, color.offset, strict=True))
    return (
        (color.scaled(1 / peak), intensity * peak)
        if color.texture and peak > 1
        else (color, intensity)
    )
