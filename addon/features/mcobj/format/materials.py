"""Writes the materials of an MTL file."""

from dataclasses import replace

from .... import _native
from ....core.arrays import Vec2
from ....core.report import Steps
from ....images.filtering import Filtering
from ....images.plan import RGB, RGBA, TexturePlan, changes_nothing, plan_texture
from ....images.surface import WHITE, split_light
from ....snapshot import Channel, Input, Material, Texture
from ....snapshot.request import MaterialSupport
from ..options import ObjOptions
from .textures import ObjTextures

# The inputs for which MTL has a texture.
MAPS = ("base_color", "specular", "roughness", "metallic", "sheen", "emission", "alpha", "normal")
COLOR_MAPS = ("base_color", "emission", "normal")
_PLAIN_VALUES = ("specular", "roughness", "metallic", "ior", "alpha")
_PBR_VALUES = (
    "transmission",
    "sheen",
    "coat",
    "coat_roughness",
    "anisotropy",
    "anisotropy_rotation",
)


def support(options: ObjOptions) -> MaterialSupport:
    """Few readers know `-clamp`, and none can turn a texture."""
    pbr = _PBR_VALUES if options.pbr_extensions else ()
    return MaterialSupport(
        textured=tuple(name for name in MAPS if name in pbr or name not in _PBR_VALUES),
        constant=("ior", *(name for name in pbr if name not in MAPS)),
        vertex_colors=options.colors,
        wraps=False,
        rotation=False,
    )


def material_text(
    material: Material, name: str, textures: ObjTextures, pbr_extensions: bool, exporter: str
) -> Steps[bytes]:
    """Writes a material's textures and returns its part of the MTL.

    Blender's importer ignores a colour beside a map, so each map holds its input's factors too.
    Only a world whose `exporter` is Mineways has a light level below 1 in `Ke`, as it came.
    """
    emission, strength = _light(material, textures)
    if exporter == "mineways" and emission.texture and 0 < material.emission_strength < 1:
        emission, peak = split_light(material.emission, textures.brightest(emission.texture))
        strength = peak * material.emission_strength
    if material.emission.texture:
        material = replace(material, emission=emission)
    maps: dict[str, tuple[bytes, Vec2, Vec2, bool] | None] = dict.fromkeys(MAPS)
    for kind in MAPS:
        if texture := getattr(material, kind).texture:
            plan = _plan(material, kind, texture, textures)
            ending = _ending(kind, texture, textures)
            if path := (yield from textures.reference(plan, ending)):
                uu, _, u0, _, vv, v0 = texture.transform
                maps[kind] = path.encode(), (u0, v0), (uu, vv), texture.wrap != "REPEAT"
    return _native.mtl_text(
        name=name.encode(),
        base_color=material.base_color.constant,
        emission=[channel * strength for channel in emission.constant],
        maps=maps,
        pbr_extensions=pbr_extensions,
        normal_strength=material.normal_strength,
        **{key: _number(material, key) for key in _PLAIN_VALUES + _PBR_VALUES},
    ).tobytes()


def _light(material: Material, textures: ObjTextures) -> tuple[Input, float]:
    """Returns the emission's colour, and the strength that `Ke` holds beside a map.

    Blender's importer takes only a strength above 1 from there.
    """
    light = material.emission.scaled(material.emission_strength)
    if light.texture is None or not material.emission_strength:
        return Input(light.factor, light.offset), 1.0
    color, strength = split_light(light)
    as_it_is = plan_texture(color, None, Filtering("color"))._replace(channels=RGB)
    if textures.images[light.texture.image].suffix and changes_nothing(as_it_is, textures.images):
        return color, strength  # an HDR file keeps its own range
    return split_light(light, textures.brightest(light.texture))


def _plan(material: Material, kind: str, texture: Texture, textures: ObjTextures) -> TexturePlan:
    """Readers take opacity from a map's alpha, and any other number from its brightness."""
    value: Input = getattr(material, kind)
    if kind == "alpha":
        return plan_texture(value, value, Filtering("data"))._replace(channels=(Channel.ALPHA,))
    if kind in ("base_color", "emission"):
        return _color_plan(value, texture, material.alpha, textures)
    if texture.channel == Channel.LUMINANCE and value == Input(WHITE, texture=texture):
        value = Input(WHITE, texture=texture.with_channel(Channel.COLOR))
    usage = Filtering("normal" if kind == "normal" else "data")
    return plan_texture(value, None, usage)._replace(channels=RGB)


def _color_plan(color: Input, texture: Texture, alpha: Input, textures: ObjTextures) -> TexturePlan:
    """Plans a colour map. That of pixel art keeps its alpha, because MCprep looks for it there."""
    opaque = plan_texture(color, None, Filtering("color"))
    mask = alpha.texture
    is_opacity = mask and (mask.image, mask.channel) == (texture.image, Channel.ALPHA)
    may_keep_alpha = texture.premultiplied or texture.closest or is_opacity
    plan = opaque._replace(channels=RGB if may_keep_alpha else RGBA)
    image = textures.images[texture.image]
    is_original = not image.baked_from and changes_nothing(plan, textures.images)
    if texture.closest and mask and mask.transform == texture.transform and not is_original:
        return plan_texture(color, alpha, Filtering("color"))
    return plan


def _ending(kind: str, texture: Texture, textures: ObjTextures) -> str:
    """Returns what a changed texture adds to its image's name."""
    if kind not in COLOR_MAPS:
        return f"_{texture.channel.name.lower()}"
    return "" if textures.images[texture.image].baked_from else f"_{kind}"


def _number(material: Material, key: str) -> float:
    """Returns the number to write for an input. Readers multiply `d` by its map.

    They use the other numbers only when there is no map, so those get their default beside one.
    """
    value: Input = getattr(material, key)
    if value.texture is None:
        return value.constant[0]
    return 1.0 if key == "alpha" else getattr(Material, key).value
