from dataclasses import dataclass, replace

from ...core.options import (
    apply_modifiers_option,
    armatures_option,
    bake_option,
    bake_size_option,
    bones_option,
    clips_option,
    collection_option,
    eval_mode_option,
    option,
    overwrite_option,
    selected_only_option,
    validate,
)
from ...images.bc7 import QUALITIES

PACK_SUFFIX = ".scenepack"
# The options that say how the text form's files are made. A pack has no use for them.
TEXT_ONLY = "dialect", "single_folder", "overwrite", "textures", "constant_textures"

_INCLUDE = "Include"
_FORMAT = "Format"
_TEXTURES = "Textures"
_GEOMETRY = "Geometry"
_ANIMATION = "Animation"


@dataclass(frozen=True, kw_only=True)
class SceneOptions:
    selected_only: bool = selected_only_option()
    collection: str | None = collection_option()
    lights: bool = option(True, "Lights", "Write lights", group=_INCLUDE)
    cameras: bool = option(True, "Cameras", "Write cameras", group=_INCLUDE)
    world: bool = option(
        True, "World", "Write the world, as a colour or a cube map", group=_INCLUDE
    )
    custom_properties: bool = option(
        True, "Custom Properties", "Write each object's custom properties", group=_INCLUDE
    )

    dialect: str = option(
        "documented",
        "Dialect",
        "Follow the format's description, or the source of the DX12 engine that loads it",
        group=_FORMAT,
        choices={
            "documented": ("Documented", "Follow the format's description"),
            "engine": ("DX12 Engine", "Follow what the DX12 engine's loader really reads"),
        },
    )
    axes: str = option(
        "y-up-left",
        "Axes",
        "The axes of the renderer that loads the files",
        group=_FORMAT,
        choices={
            "y-up-left": ("Y Up, Left-Handed", "As is usual with Direct3D"),
            "y-up-right": ("Y Up, Right-Handed", "As is usual with OpenGL and glTF"),
            "blender": ("Z Up, as in Blender", "Leave the coordinates as they are"),
        },
    )
    flatten: bool | None = option(
        None,
        "Flatten",
        "Make every node a root, with its world matrix. Auto: only in the engine dialect",
        group=_FORMAT,
    )
    single_folder: bool = option(
        False, "Single Folder", "Put every file beside the .scene", group=_FORMAT
    )
    overwrite: bool = overwrite_option(_FORMAT)

    textures: str = option(
        "dds",
        "Textures",
        "Encode textures as BC7, or copy the originals (as PNG where the pixels must change)",
        group=_TEXTURES,
        choices={
            "dds": ("DDS (BC7)", "Compress for the graphics card"),
            "copy": ("Copy", "Keep the original files"),
        },
    )
    texture_quality: str = option(
        "fast",
        "Quality",
        "How long BC7 searches for the best blocks",
        group=_TEXTURES,
        choices=QUALITIES,
    )
    bake: bool = bake_option(_TEXTURES)
    bake_size: int | None = bake_size_option(_TEXTURES)
    sky_size: int | None = option(
        None,
        "Sky Size",
        "The side of the world's cube map, as the nearest power of two. Auto follows its images",
        group=_TEXTURES,
        min=16,
        max=2048,
        suggestion=512,
        needs="world",
    )
    mipmaps: bool = option(True, "Mip Maps", "Write mip maps into DDS files", group=_TEXTURES)
    constant_textures: bool = option(
        False,
        "Constant Maps",
        "Write tiny textures for constant inputs, for loaders that expect all four maps",
        group=_TEXTURES,
    )

    apply_modifiers: bool = apply_modifiers_option(_GEOMETRY)
    eval_mode: str = eval_mode_option(_GEOMETRY)
    vertex_colors: bool = option(True, "Vertex Colors", "Write vertex colors", group=_GEOMETRY)
    mirrored_meshes: bool = option(
        True,
        "Mirrored Meshes",
        "Give mirrored objects a mesh with reversed faces, so that they are not culled",
        group=_GEOMETRY,
    )

    armatures: bool = armatures_option(_ANIMATION)
    bones: str = bones_option(_ANIMATION)
    clips: str = clips_option(_ANIMATION)

    def __post_init__(self) -> None:
        validate(self)

    def for_pack(self) -> "SceneOptions":
        return replace(self, **{name: getattr(SceneOptions, name) for name in TEXT_ONLY})

    @property
    def for_engine(self) -> bool:
        return self.dialect == "engine"

    @property
    def is_flat(self) -> bool:
        return self.for_engine if self.flatten is None else self.flatten

    @property
    def inverts_green(self) -> bool:
        """Whether normal maps are flipped, to keep tangent signs 1 for loaders that ignore them."""
        return self.axes == "y-up-left" and self.textures == "dds"
