from dataclasses import dataclass
from pathlib import Path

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
    selected_only_option,
    validate,
)
from .format.bti import PALETTE_FORMATS, TEXTURE_FORMATS

BILLBOARD_KEY = "vmd_billboard"  # a custom property of the object
BILLBOARDS = {
    "none": ("None", "Keep the object's own rotation"),
    "full": ("Full", "Always face the camera"),
    "y": ("Upright", "Turn to the camera about the vertical only"),
}
FORMAT_KEY = "vmd_format"  # a custom property of the image

_VERTICES = "Vertices"
_TEXTURES = "Textures"
_LIGHTING = "Lighting"
_GEOMETRY = "Geometry"
_SKINNING = "Skinning"
_ANIMATION = "Animation"


@dataclass(frozen=True, kw_only=True)
class VmdOptions:
    selected_only: bool = selected_only_option()
    collection: str | None = collection_option()

    config: Path | None = option(
        None, "Config File", "A config.txt that states each attribute's format", group=_VERTICES
    )
    find_config: bool = option(
        True,
        "Find config.txt",
        "Without a config file, use the config.txt beside the model, if there is one",
        group=_VERTICES,
    )
    vertex_colors: bool = option(True, "Vertex Colors", "Write vertex colors", group=_VERTICES)
    extra_layers: bool = option(
        True,
        "Extra Layers",
        "Also write the UV maps and the color layers that no material uses",
        group=_VERTICES,
    )

    texture_format: str = option(
        "auto",
        "Format",
        "The format of each image that does not choose its own",
        group=_TEXTURES,
        choices=TEXTURE_FORMATS,
    )
    palette_format: str = option(
        "auto",
        "Palette",
        "The format of the colors of each texture that has a palette",
        group=_TEXTURES,
        choices=PALETTE_FORMATS,
    )
    max_texture_size: int = option(
        1024, "Largest Side", "Halve larger images until they fit", group=_TEXTURES, min=1, max=1024
    )
    bake: bool = bake_option(_TEXTURES)
    bake_size: int | None = bake_size_option(_TEXTURES)
    mipmaps: bool = option(True, "Mip Maps", "Write mip maps", group=_TEXTURES)
    mip_levels: int | None = option(
        None,
        "Mip Levels",
        "The most levels of a texture, with its largest. Auto goes down to 1 x 1",
        group=_TEXTURES,
        min=1,
        suggestion=4,
        needs="mipmaps",
    )

    bake_lighting: bool = option(
        False,
        "Bake Lighting",
        "Put Cycles' light, shadows and bounces into vertex colors, and draw without lamps",
        group=_LIGHTING,
    )
    lighting_samples: int = option(
        512,
        "Samples",
        "Paths of light for each vertex. More take longer, and leave fewer blotches",
        group=_LIGHTING,
        min=1,
        max=65536,
        needs="bake_lighting",
    )
    shared_textures: Path | None = option(
        None,
        "Shared Textures",
        "Leave out the textures that this other VMD file holds, for the game to take from there",
        group=_TEXTURES,
    )

    scale: float = option(
        1.0, "Scale", "Multiply all positions by this", group=_GEOMETRY, min=1e-6, max=1e6
    )
    apply_modifiers: bool = apply_modifiers_option(_GEOMETRY)
    eval_mode: str = eval_mode_option(_GEOMETRY)

    armatures: bool = armatures_option(_SKINNING)
    bones: str = bones_option(_SKINNING)
    weight_steps: int = option(
        20,
        "Weight Steps",
        "Round weights to this many steps. Fewer need fewer matrices; 0 keeps them exact",
        group=_SKINNING,
        min=0,
        max=10000,
        needs="armatures",
    )

    clips: str = clips_option(_ANIMATION)
    clip_tolerance: float = option(
        0.001,
        "Tolerance",
        "Leave out keys while no vertex strays further than this share of the model's size; "
        "0 keeps all that 16 bits can hold",
        group=_ANIMATION,
        min=0.0,
        max=1.0,
    )

    def __post_init__(self) -> None:
        validate(self)
