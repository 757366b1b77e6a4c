"""Materials as parameters of our Godot shaders, and their textures."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .... import _native
from ....core.arrays import U8, Vec3
from ....core.output import Bytes
from ....core.report import Steps
from ....images.plan import TexturePlan, make_texture
from ....images.store import TextureFiles, TextureRequest
from ....images.surface import PBR_INPUTS, opacity
from ....snapshot import Input, Material, Texture
from ....snapshot.request import MaterialSupport
from .godot_scene import Call, Value
from .leaf_alpha import MASK_CUTOFF, is_mask, mip_gains
from .surface_maps import Map, plan_maps

_TEXTURED = *PBR_INPUTS, "specular", "translucency"
SUPPORT = MaterialSupport(
    textured=_TEXTURED,
    constant=("subsurface",),
    shared_mapping=_TEXTURED,
    vertex_colors=True,
    unlit=True,
)
_WRAPS = "REPEAT", "EXTEND", "MIRROR"

_THROUGH = (
    "decoded(translucency.rgb, is_srgb) * decoded(read_map(translucency_texture, uv).rgb, is_srgb)"
)
# For the start of vertex(). Godot has had these names since 4.4.
_CASTING = """
#ifdef CURRENT_RENDERER
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// Here a card that the sun lights from behind would shade itself, so it casts from further off.
	if (IN_SHADOW_PASS && PROJECTION_MATRIX[3][3] > 0.5 && (%s)) {
		MODELVIEW_MATRIX[3].z -= 0.008 / abs(PROJECTION_MATRIX[0][0]);
	}
#endif
#endif"""
_WORDS = {
    "godot3": {
        "color": "hint_color",
        "picture": "hint_albedo",
        "numbers": "hint_white",
        "prepass": "depth_draw_alpha_prepass",
        "backlight": f"\n\tTRANSMISSION = 0.5 * subsurface + {_THROUGH};",
    },
    "godot4": {
        "color": "source_color",
        "picture": "source_color, filter_linear_mipmap, repeat_enable",
        "numbers": "hint_default_white, filter_linear_mipmap, repeat_enable",
        "prepass": "depth_prepass_alpha",
        "backlight": f"\n\tBACKLIGHT = {_THROUGH};",
    },
}


class Variant(NamedTuple):
    """What takes a shader of its own, because no parameter can switch it."""

    culled: bool = False
    blended: bool = False
    translucent: bool = False

    @property
    def ending(self) -> str:
        """What it adds to a shader's name."""
        return "".join(f"_{name}" for name, is_on in self._asdict().items() if is_on)


class Surface(NamedTuple):
    name: str
    variant: Variant
    textures: dict[str, str]  # a file for each sampler
    parameters: dict[str, Value]


class MapFiles(TextureFiles):
    """Gives hidden texels the colours around them, because Godot's mip maps mix them in."""

    def _encode(self, request: TextureRequest, rgba: U8) -> Steps[tuple[str, Bytes]]:
        if _native.alpha_coverage(rgba, 1) < 1:
            rgba = _native.alpha_fill_hidden(rgba)
        return super()._encode(request, rgba)


def shader_words(version: str, variant: Variant) -> dict[str, str]:
    """Returns the text for the placeholders that depend on the surface, in "godot3" or "godot4"."""
    words = _WORDS[version]
    modes = "cull_back" if variant.culled else "cull_disabled"
    light = ""
    if variant.translucent and version == "godot4":
        text = (Path(__file__).with_name("shaders") / "translucent.shader").read_text("utf-8")
        _licence, _, light = text.partition("\n")
    is_card = "true" if variant.translucent else "alpha_cutoff > 0.0 || rounded_normals"
    return words | {
        "casting": _CASTING % is_card if version == "godot4" and not variant.culled else "",
        # With the prepass, the solid texels hide each other in the right order, and cast shadows.
        "modes": f"{modes}, {words['prepass']}" if variant.blended else modes,
        "blending": "\n\tALPHA = alpha;" * variant.blended,
        "backlight": words["backlight"] * variant.translucent,
        "light": light,
    }


def write_surface(material: Material, stem: str, textures: TextureFiles) -> Steps[Surface]:
    """Writes a material's textures, whose names start with `stem`, and returns its surface."""
    maps, strength = plan_maps(material, textures.brightest)
    cut_out = _cut_out(material.alpha, maps["albedo"].plan, textures)
    if cut_out and (color := material.base_color).texture:
        # What its alpha darkens is cut away, but would darken the rest in the mip maps.
        color = replace(color, texture=replace(color.texture, premultiplied=False))
        maps, strength = plan_maps(replace(material, base_color=color), textures.brightest)
    files = {}
    for role, (plan, _, _) in maps.items():
        if image := textures.image_of(plan):
            name = f"{stem}_{material.name if image.baked_from else image.name}_{role}"
            # Godot imports a file in one way, so a colour and a number must not share one.
            if file := (yield from textures.get(TextureRequest(plan, name, plan.filtering.usage))):
                files[role] = file
    parameters = _parameters(material, maps, strength) | cut_out
    if "normal" in files:
        parameters["use_normal_texture"] = True
    return Surface(
        material.name,
        Variant(
            not material.double_sided,
            opacity(material.alpha).is_blended and not cut_out,
            "translucency" in parameters or "subsurface" in parameters,
        ),
        {f"{role}_texture": file for role, file in files.items()},
        parameters,
    )


def _cut_out(alpha: Input, plan: TexturePlan, textures: TextureFiles) -> dict[str, Value]:
    """Returns the parameters of a material that is cut out, or none.

    A mask is cut out though Blender blends it: a game sorts blended objects, but not their leaves.
    """
    cutoff = opacity(alpha).cutoff
    texels = None
    if alpha.texture and not alpha.vertex_color:
        texels = make_texture(plan, textures.images, textures.source, compares=False)
    if not texels:
        return {"alpha_cutoff": cutoff} if cutoff else {}
    values = texels.rgba[..., 3].copy()
    if not (cutoff or is_mask(values, closest=plan.filtering.closest)):
        return {}
    gains = mip_gains(values, cutoff or MASK_CUTOFF)
    parameters: dict[str, Value] = {"alpha_cutoff": cutoff or MASK_CUTOFF}
    for place, name in enumerate(("near", "middle", "far")):
        parameters[f"alpha_gain_{name}"] = Call("Vector3", tuple(gains[3 * place : 3 * place + 3]))
    return parameters


def _parameters(material: Material, maps: dict[str, Map], strength: float) -> dict[str, Value]:
    color = material.emission if material.unlit else material.base_color
    parameters: dict[str, Value] = {
        "albedo": _color(maps["albedo"].factor, material.alpha.constant[0]),
        "use_vertex_color": color.vertex_color,
        **{name: maps[name].factor[0] for name in ("roughness", "metallic", "specular")},
    }
    if any(light := maps["emission"].factor):
        parameters |= {"emission": _color(light, 1.0), "emission_strength": strength}
    if any(through := maps["translucency"].factor):
        parameters["translucency"] = _color(through, 1.0)
    if (subsurface := material.subsurface.constant[0]) > 0:
        parameters["subsurface"] = min(subsurface, 1.0)
    switches = {
        "unlit": material.unlit,
        "use_vertex_alpha": material.alpha.vertex_color,
        "rounded_normals": material.rounded_normals,
        **{f"{role}_darkened": each.is_darkened for role, each in maps.items()},
    }
    parameters |= {name: True for name, is_on in switches.items() if is_on}
    mapping = next(iter(material.textures()), None)
    return parameters | (_mapping(mapping) if mapping else {})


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
