"""Writes the materials of an MTL file."""

from collections.abc import Iterator, Mapping

from .... import _native
from ....core.arrays import Vec2
from ....core.report import Report, quoted
from ....snapshot import Channel, ImageSource, Input, Material, Scene
from ....snapshot.request import MaterialSupport
from ..options import ObjOptions
from .textures import TextureFolder, scalar_recipes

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


class MtlWriter:
    def __init__(
        self, scene: Scene, images: ImageSource, textures: TextureFolder, report: Report
    ) -> None:
        self._scene = scene
        self._images = images
        self._textures = textures
        self._report = report

    def entries(self, names: Mapping[int | None, str], pbr_extensions: bool) -> Iterator[bytes]:
        """Yields each material's text in the order of their names, and writes its textures."""
        for index, name in sorted(names.items(), key=lambda item: item[1]):
            material = Material(name=name) if index is None else self._scene.materials[index]
            strength = material.emission_strength
            yield _native.mtl_text(
                name=name.encode(),
                base_color=material.base_color.factor,
                emission=[channel * strength for channel in material.emission.factor],
                maps={kind: self._map(material, kind) for kind in MAPS},
                pbr_extensions=pbr_extensions,
                normal_strength=material.normal_strength,
                **{key: _number(material, key) for key in _PLAIN_VALUES + _PBR_VALUES},
            ).tobytes()

    def _map(self, material: Material, kind: str) -> tuple[bytes, Vec2, Vec2, bool] | None:
        value: Input = getattr(material, kind)
        texture = value.texture
        if texture is None:
            return None
        recipes = None
        if kind not in COLOR_MAPS:
            recipes = scalar_recipes(value, texture, is_alpha=kind == "alpha")
        elif any(value.offset) or texture.channel not in (Channel.COLOR, Channel.LUMINANCE):
            self._warn(material, f"MTL cannot say what the nodes do to the {kind} texture")
        transform = texture.transform
        if transform.uv or transform.vu:
            self._warn(material, "MTL cannot turn a texture")
        image = self._scene.images[texture.image]
        path = self._textures.reference(image, texture.image, recipes, self._images)
        if path is None:
            return None
        scale = (1.0, 1.0) if transform.uv or transform.vu else (transform.uu, transform.vv)
        clamp = texture.wrap in ("EXTEND", "CLIP")
        return path.encode(), (transform.u0, transform.v0), scale, clamp

    def _warn(self, material: Material, cause: str) -> None:
        self._report.warn(
            "MATERIAL_APPROXIMATED",
            f"Material {quoted(material.name)}: {cause}; bake it to a plain image to keep the look",
        )


def _number(material: Material, key: str) -> float:
    """Returns the number to write for an input. Readers multiply `d` by its map.

    They use the other numbers only when there is no map, so those get their default beside one.
    """
    value: Input = getattr(material, key)
    if value.texture is None:
        return value.value + value.offset[0]
    return 1.0 if key == "alpha" else getattr(Material, key).value
