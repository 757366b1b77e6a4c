"""Writes .mat files."""

from typing import Protocol, TypeVar

from ....core.report import Steps, scale_progress
from ....images.plan import TexturePlan
from ....images.surface import (
    DETAIL_INPUTS,
    PBR_INPUTS,
    PbrSurface,
    detail_inputs,
    pbr_surface,
    plan_detail,
)
from ....snapshot import Input, Material, Texture, UvTransform
from ....snapshot.request import MaterialSupport
from ..options import SceneOptions
from . import text
from .textures import SceneTextures

Placed = TypeVar("Placed", covariant=True)

_WRAPS = {"REPEAT": "REPEAT", "MIRROR": "MIRROR"}
_LACKING = "subsurface", "anisotropy", "thin_film", "volume"
_LACKING_IN_ENGINE = (
    "occlusion",
    "transmission",
    "ior",
    "specular",
    "specular_color",
    "coat",
    "sheen",
)


def support(options: SceneOptions) -> MaterialSupport:
    if options.for_engine:
        return MaterialSupport(
            textured=PBR_INPUTS,
            lacking=(*_LACKING_IN_ENGINE, *_LACKING),
            shared_mapping=PBR_INPUTS,
            vertex_colors=options.vertex_colors,
        )
    return MaterialSupport(
        textured=(*PBR_INPUTS, *DETAIL_INPUTS),
        constant=("ior",),
        lacking=(*_LACKING, "coat_color", "coat_ior", "coat_normal"),
        shared_mapping=(*PBR_INPUTS, *DETAIL_INPUTS),
        vertex_colors=options.vertex_colors,
    )


def uv_transform(material: Material) -> UvTransform:
    """Returns the first texture's UV transform, which is baked into the faces' UVs."""
    return next((texture.transform for texture in material.textures()), UvTransform())


class _Textures(Protocol[Placed]):
    def brightest(self, texture: Texture) -> float: ...
    def reference(self, plan: TexturePlan, material: str, role: str) -> Steps[Placed | None]: ...


def wrap_of(texture: Texture | None) -> str:
    return _WRAPS.get(texture.wrap, "CLAMP") if texture else "REPEAT"


def surface_maps(
    material: Material, textures: _Textures[Placed], options: SceneOptions
) -> Steps[tuple[PbrSurface, dict[str, Placed]]]:
    """Places a material's textures. Returns the constants beside them, and each by its role."""
    surface = pbr_surface(material, textures.brightest, inverts_green=options.inverts_green)
    plans = {
        role: plan
        for role, plan in surface.plans.items()
        if plan.layers or (options.constant_textures and role != "emission")
    }
    details = detail_inputs(material)
    plans |= {name: plan_detail(name, value) for name, value in details.items() if value.texture}
    maps: dict[str, Placed] = {}
    for done, (role, plan) in enumerate(plans.items()):
        steps = textures.reference(plan, material.name, role)
        placed = yield from scale_progress(steps, done / len(plans), (done + 1) / len(plans))
        if placed is not None:
            maps[role] = placed
    return surface.beside(maps), maps


def material_text(
    material: Material, textures: SceneTextures, options: SceneOptions, *, fades: bool = False
) -> Steps[bytes]:
    """Writes a material's textures and returns its .mat file."""
    surface, paths = yield from surface_maps(material, textures, options)
    engine, mapping, cutoff = options.for_engine, surface.mapping, surface.opacity.cutoff
    is_blended = surface.opacity.is_blended or (fades and not cutoff and not engine)
    fields: dict[str, object] = {
        _key(role) + "Texture" * engine: path for role, path in paths.items()
    }
    if "Metallic" in fields:
        fields["Metalness"] = fields["Metallic"]
    fields["Albedo" if engine else "AlbedoColor"] = text.vector(*surface.albedo)
    for key, value in (("Metallic", surface.metallic), ("Roughness", surface.roughness)):
        fields[key if engine else f"{key}Value"] = text.number(value)
    fields |= {
        "EmissionColor": text.vector(*surface.emission, 1),
        "EmissionIntensity": text.number(surface.emission_strength),
        "BlendMode": "BLEND" if is_blended else "MASK" if cutoff else "OPAQUE",
        "AlphaCutoff": text.number(cutoff or 0.5),
        "DoubleSided": material.double_sided,
        "VertexColor": material.base_color.vertex_color or material.alpha.vertex_color,
        "Filter": "NEAREST" if mapping and mapping.closest else "LINEAR",
        "Wrap": wrap_of(mapping),
    }
    if not engine:
        fields |= _detail_fields(material, detail_inputs(material))
    return text.document(fields)


def _key(name: str) -> str:
    return name.replace("_color", "_tint").title().replace("_", "")


def _detail_fields(material: Material, details: dict[str, Input]) -> dict[str, object]:
    """Returns the constants of finer shading. Those that have their defaults are left out."""
    fields: dict[str, object] = {}
    for name, value in details.items():
        if name.endswith("_color"):
            fields[f"{_key(name)}Color"] = text.vector(*value.constant, 1)
        else:
            fields[f"{_key(name)}Value"] = text.number(value.constant[0])
    if material.occlusion_uv_set and (texture := material.occlusion.texture):
        fields["OcclusionUVSet"] = material.occlusion_uv_set
        fields["OcclusionWrap"] = wrap_of(texture)
    if material.ior.value != Material.ior.value:
        fields["IOR"] = text.number(material.ior.value)
    if material.unlit:
        fields["Unlit"] = True
    return fields
