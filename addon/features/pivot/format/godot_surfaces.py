"""Materials as parameters of our Godot shaders, and their albedo textures."""

from typing import NamedTuple

from .... import _native
from ....core.ownership import OwnedFiles
from ....core.report import Report, quoted
from ....images.filtering import Filtering
from ....images.plan import TexturePlan, constant_part, make_texture, opacity, plan_texture
from ....images.png import encode_png
from ....snapshot import ImageSource, Material, Scene, Texture
from .bake import Bake
from .godot_scene import Call, Value


class Surface(NamedTuple):
    name: str
    culled: bool
    albedo: str | None  # a file's name
    parameters: dict[str, Value]


def write_surfaces(
    owned: OwnedFiles, bake: Bake, scene: Scene, images: ImageSource, report: Report
) -> list[Surface]:
    """Writes the albedo textures, equal ones only once. Returns a surface for each slot."""
    files: dict[TexturePlan, str | None] = {}

    def albedo_file(plan: TexturePlan) -> str | None:
        if plan.images and plan not in files:
            files[plan] = None
            if (rgba := make_texture(plan, images)) is not None:
                name = f"{bake.stem}_{scene.images[plan.images[0]].name}_albedo"
                files[plan] = file = owned.claim(name, ".png")
                owned.write(file, encode_png(rgba))
        return files.get(plan)

    surfaces = []
    for slot in bake.materials or [None]:
        material = slot or Material(name="Default")
        plan, parameters = _shader_inputs(material, report)
        surfaces.append(
            Surface(material.name, not material.double_sided, albedo_file(plan), parameters)
        )
    return surfaces


def _shader_inputs(material: Material, report: Report) -> tuple[TexturePlan, dict[str, Value]]:
    def approximated(what: str) -> None:
        report.warn("GODOT_MATERIAL", f"{quoted(material.name)}: the Godot shaders {what}")

    color, see_through = material.base_color, opacity(material.alpha)
    alpha = see_through.alpha if see_through.alpha.texture else None
    plan = plan_texture(color, alpha, Filtering("color"))
    tint = (1.0, 1.0, 1.0) if plan.images else constant_part(color)
    parameters: dict[str, Value] = {
        "albedo": Call("Color", (*map(_native.srgb_from_linear, tint), 1.0)),
        "use_vertex_color": color.vertex_color,
    }
    if alpha:
        parameters["alpha_cutoff"] = see_through.cutoff or 0.5
        if see_through.cutoff is None and alpha.cutoff is None:
            approximated("do not blend, so its alpha is cut at 0.5")
    elif not see_through.is_opaque:
        approximated("take alpha only from a texture, so it is opaque")
    for name, value in (("roughness", material.roughness), ("metallic", material.metallic)):
        if value.is_constant:
            parameters[name] = constant_part(value)[0]
        else:
            approximated(f"have one {name} for a whole surface, so it is left at its default")
    if textures := [value.texture for value in (color, alpha) if value and value.texture]:
        parameters |= _mapping(textures[0]) | {"pixelated": plan.filtering.closest}
        if any(texture.wrap != "REPEAT" for texture in textures):
            approximated("always repeat its texture")
        if len({(texture.uv_map, texture.transform) for texture in textures}) > 1:
            approximated("map its alpha as they do its colour")
    return plan, parameters


def _mapping(texture: Texture) -> dict[str, Value]:
    """Returns the UV transform for Godot, whose v runs downwards before and after it."""
    uu, uv, u0, vu, vv, v0 = texture.transform
    return {
        "albedo_u": Call("Vector3", (uu, 0 - uv, uv + u0)),
        "albedo_v": Call("Vector3", (0 - vu, vv, 1 - vv - v0)),
    }
