"""Writes .mat files."""

from ....core.report import Steps, scale_progress
from ....images.surface import PBR_INPUTS, pbr_surface
from ....snapshot import Material, UvTransform
from ....snapshot.request import MaterialSupport
from ..options import SceneOptions
from . import text
from .textures import SceneTextures

_WRAPS = {"REPEAT": "REPEAT", "MIRROR": "MIRROR"}


def support(options: SceneOptions) -> MaterialSupport:
    return MaterialSupport(
        textured=PBR_INPUTS, shared_mapping=PBR_INPUTS, vertex_colors=options.vertex_colors
    )


def uv_transform(material: Material) -> UvTransform:
    """Returns the first texture's UV transform, which is baked into the faces' UVs."""
    return next((texture.transform for texture in material.textures()), UvTransform())


def material_text(
    material: Material, textures: SceneTextures, options: SceneOptions
) -> Steps[bytes]:
    """Writes a material's textures and returns its .mat file."""
    surface = pbr_surface(material, textures.brightest, inverts_green=options.inverts_green)
    plans = {
        role: plan
        for role, plan in surface.plans.items()
        if plan.layers or (options.constant_textures and role != "emission")
    }
    paths: dict[str, str] = {}
    for done, (role, plan) in enumerate(plans.items()):
        steps = textures.reference(plan, material.name, role)
        if path := (yield from scale_progress(steps, done / len(plans), (done + 1) / len(plans))):
            paths[role] = path
    surface = surface.beside(paths)

    engine, mapping, cutoff = options.for_engine, surface.mapping, surface.opacity.cutoff
    fields: dict[str, object] = {
        role.title() + "Texture" * engine: path for role, path in paths.items()
    }
    if "Metallic" in fields:
        fields["Metalness"] = fields["Metallic"]
    fields["Albedo" if engine else "AlbedoColor"] = text.vector(*surface.albedo)
    for key, value in (("Metallic", surface.metallic), ("Roughness", surface.roughness)):
        fields[key if engine else f"{key}Value"] = text.number(value)
    fields |= {
        "EmissionColor": text.vector(*surface.emission, 1),
        "EmissionIntensity": text.number(surface.emission_strength),
        "BlendMode": "BLEND" if surface.opacity.is_blended else "MASK" if cutoff else "OPAQUE",
        "AlphaCutoff": text.number(cutoff or 0.5),
        "DoubleSided": material.double_sided,
        "VertexColor": material.base_color.vertex_color or material.alpha.vertex_color,
        "Filter": "NEAREST" if mapping and mapping.closest else "LINEAR",
        "Wrap": _WRAPS.get(mapping.wrap, "CLAMP") if mapping else "REPEAT",
    }
    return text.document(fields)
