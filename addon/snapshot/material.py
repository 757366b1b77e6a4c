"""Materials reduced to what game formats can say, and the images that they use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from .. import _native
from ..core.arrays import F32, Vec3
from .graph import Graph


class Channel(IntEnum):
    RED = _native.CHANNELS["red"]
    GREEN = _native.CHANNELS["green"]
    BLUE = _native.CHANNELS["blue"]
    ALPHA = _native.CHANNELS["alpha"]
    LUMINANCE = _native.CHANNELS["luminance"]
    COLOR = max(_native.CHANNELS.values()) + 1  # red, green and blue, each in its place


class UvTransform(NamedTuple):
    """u' = uu * u + uv * v + u0, and likewise v'."""

    uu: float = 1.0
    uv: float = 0.0
    u0: float = 0.0
    vu: float = 0.0
    vv: float = 1.0
    v0: float = 0.0


class Flipbook(NamedTuple):
    """How an image that is a grid of frames plays. Cells count along the rows, from the top."""

    columns: int
    rows: int
    frames: tuple[tuple[int, int], ...]  # a cell, and its time in ticks of 1/20 second


@dataclass(frozen=True)
class Texture:
    image: int
    channel: Channel = Channel.COLOR
    uv_map: str = ""  # empty for the mesh's own choice
    transform: UvTransform = UvTransform()
    closest: bool = False
    wrap: str = "REPEAT"  # or EXTEND, CLIP, MIRROR; in a graph also two, as "MIRROR EXTEND"
    premultiplied: bool = False  # its colour is darkened by its alpha, as stored
    flipbook: Flipbook | None = None  # for building; a capture gives the present frame as an image

    def with_channel(self, channel: Channel) -> "Texture":
        return self if channel == self.channel else Texture(**{**vars(self), "channel": channel})


@dataclass(frozen=True)
class Input:
    """(offset + factor x texture) x vertex colour, in linear light. Absent terms count as 1.

    With a cutoff, the texture becomes 1 from the cutoff up and 0 below it. A scalar has three equal
    components.
    """

    factor: Vec3
    offset: Vec3 = (0.0, 0.0, 0.0)
    texture: Texture | None = None
    vertex_color: bool = False  # the mesh's first colour set: its alpha for alpha, else its colour
    cutoff: float | None = None
    stand_in: Vec3 | None = (
        None  # for building: what the texture counts as while its file is missing
    )

    @classmethod
    def of(cls, value: float) -> "Input":
        return cls((value, value, value))

    @property
    def is_constant(self) -> bool:
        return self.texture is None and not self.vertex_color

    @property
    def value(self) -> float:
        return self.factor[0]

    @property
    def constant(self) -> Vec3:
        """Its value without vertex colours, or 1 if it has a texture, which holds the factors."""
        if self.texture:
            return 1.0, 1.0, 1.0
        (r, g, b), (x, y, z) = self.factor, self.offset
        return r + x, g + y, b + z

    def scaled(self, by: float) -> "Input":
        (r, g, b), (x, y, z) = self.factor, self.offset
        factor, offset = (r * by, g * by, b * by), (x * by, y * by, z * by)
        return Input(factor, offset, self.texture, self.vertex_color, self.cutoff, self.stand_in)


class GraphMap(NamedTuple):
    """A texture of a graph. It has a colour, an alpha, or both from one image."""

    texture: Texture  # how it lies
    color: Input | None
    alpha: Input | None
    uv_set: int | None  # None for the x and y of the normal, as the camera sees it
    # An outline is 1 within its image and 0 outside. A panorama is to be seen in a mirror ball.
    form: Literal["image", "outline", "panorama"] = "image"


@dataclass(frozen=True, kw_only=True)
class Material:
    """The inputs of a Principled BSDF, with Blender's defaults."""

    name: str
    blender_name: str = ""  # of the material that it was read from, which may give several
    library: str = ""  # where it is linked from, which tells equal names apart
    base_color: Input = Input.of(0.8)
    metallic: Input = Input.of(0.0)
    roughness: Input = Input.of(0.5)
    specular: Input = Input.of(0.5)
    ior: Input = Input.of(1.5)
    alpha: Input = Input.of(1.0)
    emission: Input = Input.of(0.0)
    emission_strength: float = 0.0
    normal: Input = Input((0.5, 0.5, 1.0))  # the colour of a tangent-space normal map
    normal_strength: float = 1.0
    transmission: Input = Input.of(0.0)
    sheen: Input = Input.of(0.0)
    coat: Input = Input.of(0.0)
    coat_roughness: Input = Input.of(0.03)
    anisotropy: Input = Input.of(0.0)
    anisotropy_rotation: Input = Input.of(0.0)
    specular_color: Input = Input.of(1.0)
    sheen_color: Input = Input.of(1.0)
    sheen_roughness: Input = Input.of(0.5)
    translucency: Input = Input.of(0.0)  # the share of each colour that goes to the other side
    subsurface: Input = Input.of(0.0)
    occlusion: Input = Input.of(1.0)  # the share of ambient light that arrives
    # If 1, the occlusion lies on the mesh's second UV set, which has its transform applied.
    occlusion_uv_set: int = 0
    holes_below: float = 0.0  # alpha up to here counts as 0; a capture leaves it at that
    unlit: bool = False  # it only emits, so its base colour is black
    prelit: bool = False  # the mesh's first colour set holds its lighting, so it needs no lamps
    double_sided: bool = True
    rounded_normals: bool = False  # its cards' normals follow a crown, and so suit both sides
    # For building. A capture sees only the nodes that these make.
    hides_backs: bool = False  # in Cycles too, though it has no alpha
    lets_light_through: bool = False  # it is seen, but shades nothing
    additive: bool = False  # its emission, times its alpha, adds to what is behind
    graph: Graph | None = None  # if the format has claimed it, it replaces the inputs
    graph_maps: tuple[GraphMap, ...] = ()

    def inputs(self) -> list[Input]:
        return [value for value in vars(self).values() if isinstance(value, Input)]

    def textures(self) -> list[Texture]:
        if self.graph:
            return [each.texture for each in self.graph_maps]
        return [value.texture for value in self.inputs() if value.texture]

    def textured_inputs(self) -> dict[str, Input]:
        return {n: v for n, v in vars(self).items() if isinstance(v, Input) and v.texture}

    def with_textures(self, textures: Sequence[Texture]) -> "Material":
        """Returns it with the images and transforms of these, one for each of its `textures`."""
        if self.graph:
            maps = (
                GraphMap(new, _laid_as(old.color, new), _laid_as(old.alpha, new), *old[3:])
                for old, new in zip(self.graph_maps, textures, strict=True)
            )
            return replace(self, graph_maps=tuple(maps))
        pairs = zip(self.textured_inputs().items(), textures, strict=True)
        inputs: dict[str, Any] = {name: _laid_as(value, new) for (name, value), new in pairs}
        return replace(self, **inputs)


def _laid_as(value: Input | None, new: Texture) -> Input | None:
    if not (value and value.texture):
        return value
    return replace(value, texture=replace(value.texture, image=new.image, transform=new.transform))


@dataclass(frozen=True, kw_only=True)
class Image:
    """An image's identity. Its content stays with Blender until an ImageSource is asked."""

    name: str  # for a file, without its suffix
    blender_name: str = ""
    library: str = ""
    source_path: Path | None = None  # the file that it came from, which may be gone or outdated
    relative: bool = False  # the .blend names that file by a relative path
    on_disk: bool = False  # that file is its present content
    suffix: str = ""  # of the file that `read_file` gives; empty if it exists only as pixels
    is_data: bool = False  # its values are numbers, not colours
    is_srgb: bool = False  # its colour space is sRGB
    is_hdr: bool = False  # its values may pass 1
    baked_from: str = ""  # for a baked image, a hash of all that it depends on
    settings: tuple[tuple[str, str], ...] = ()  # its custom properties that are text


class Pixels(NamedTuple):
    texels: F32  # (height, width, 4), bottom row first
    srgb: bool  # colour is sRGB-encoded, not linear
    premultiplied: bool
    has_alpha: bool = True  # false if every texel is known to be opaque


class ImageSource(Protocol):
    """Fetches one image at a time, on the main thread only."""

    def read_file(self, index: int) -> bytes:
        """The exact bytes of an image that has a suffix."""

    def digest(self, index: int) -> str:
        """Changes whenever the pixels do, and for a file needs no decoding."""

    def can_decode(self, index: int) -> bool:
        """Tells whether Blender can decode the image, and warns if it cannot."""

    def load_pixels(self, index: int) -> Pixels | None:
        """None, after a warning, if the image cannot be decoded."""
