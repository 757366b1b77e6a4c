"""Adds a pack's materials, lights and cameras."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.arrays import F64
from .....core.report import Steps
from .....images.surface import DETAIL_INPUTS
from .....snapshot import Camera, Light, Material, UvTransform
from ...options import SceneOptions
from .. import materials
from .builder import PACK, PackBuilder
from .textures import PackTextures

_LIGHTS = {"POINT", "SUN", "SPOT"}


class PackedMaterial(NamedTuple):
    record: int
    emission_peak: float  # of its emission map, which the intensity makes up for


def add_material(
    pack: PackBuilder,
    material: Material,
    textures: PackTextures,
    options: SceneOptions,
    animated: dict[str, F64],
) -> Steps[PackedMaterial]:
    """Adds a material and its textures. `animated` has all values of its properties in clips."""
    at_unit_strength = replace(material, emission_strength=1.0)
    surface, maps = yield from materials.surface_maps(at_unit_strength, textures, options)
    fields: dict[str, object] = {}
    for name in DETAIL_INPUTS:
        constant = getattr(material, name).constant
        fields[_field(name)] = constant if name.endswith("_color") else constant[0]
    slots: list[tuple[int, int]] = [(PACK["NO_TEXTURE"], 0)] * len(_native.PACK_MAPS)
    for role, texture in maps.items():
        uv_set = material.occlusion_uv_set if role == "occlusion" else 0
        slots[_native.PACK_MAPS[_field(role)]] = texture, uv_set
    # A transform that stands still is part of the UVs.
    moving = materials.uv_transform(material) if "uv_transform" in animated else UvTransform()
    for name, (row,) in split_uv_transforms(np.array([moving])).items():
        fields[name] = tuple(row) if len(row) > 1 else row[0]
    mapping, cutoff = surface.mapping, surface.opacity.cutoff
    fades = not cutoff and "alpha" in animated and animated["alpha"].min() < 1
    blend = "BLEND" if surface.opacity.is_blended or fades else "MASK" if cutoff else "OPAQUE"
    has_colors = material.base_color.vertex_color or material.alpha.vertex_color
    record = pack.add(
        "material",
        name=pack.text(material.name),
        albedo=surface.albedo,
        metallic=surface.metallic,
        roughness=surface.roughness,
        emission=surface.emission,
        emission_intensity=material.emission_strength * surface.emission_strength,
        alpha_cutoff=cutoff or 0.5,
        ior=material.ior.value,
        blend_mode=PACK[blend],
        filter=PACK["NEAREST" if mapping and mapping.closest else "LINEAR"],
        wrap=PACK[materials.wrap_of(mapping)],
        occlusion_wrap=PACK[materials.wrap_of(material.occlusion.texture)],
        flags=PACK["DOUBLE_SIDED"] * material.double_sided
        | PACK["VERTEX_COLOR"] * has_colors
        | PACK["UNLIT"] * material.unlit,
        maps=sum(slots, ()),
        **fields,
    )
    return PackedMaterial(record, surface.emission_strength)


def _field(name: str) -> str:
    return name.replace("_color", "_tint")


def split_uv_transforms(transforms: F64) -> dict[str, F64]:
    """Splits successive UvTransforms into a material's fields, each with a row for each.

    Shear is lost. The angle never jumps by a turn, nor by half a turn when a scale changes sign.
    """
    uu, uv, u0, vu, vv, v0 = transforms.T
    has_u = np.hypot(uu, vu) > 0
    angle = np.unwrap(np.where(has_u, np.arctan2(vu, uu), np.arctan2(-uv, vv)), period=np.pi)
    cos, sin = np.cos(angle), np.sin(angle)
    return {
        "uv_offset": np.stack([u0, v0], axis=1),
        "uv_rotation": angle[:, None],
        "uv_scale": np.stack([uu * cos + vu * sin, vv * cos - uv * sin], axis=1),
    }


def add_light(pack: PackBuilder, light: Light) -> int:
    return pack.add(
        "light",
        type=PACK[light.kind if light.kind in _LIGHTS else light.shape],
        color=tuple(light.color),
        energy=light.energy,
        range=light.reach,
        outer_angle=light.outer_cone,
        inner_angle=light.inner_cone,
        size=light.size,
        spread=light.spread,
        casts_shadows=light.casts_shadows,
    )


def add_camera(pack: PackBuilder, camera: Camera) -> int:
    return pack.add(
        "camera",
        projection=PACK["PERSPECTIVE" if camera.ortho_height is None else "ORTHOGRAPHIC"],
        fov=camera.vertical_angle,
        ortho_height=camera.ortho_height or 0,
        aspect=camera.aspect,
        near_z=camera.near,
        far_z=camera.far,
    )
