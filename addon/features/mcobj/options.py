from dataclasses import dataclass
from pathlib import Path

from ...core.arrays import Int3, Vec3
from ...core.options import (
    apply_modifiers_option,
    bake_option,
    bake_size_option,
    collection_option,
    eval_mode_option,
    option,
    overwrite_option,
    selected_only_option,
    validate,
)
from ...core.report import Error

_WORLD = "World"
_BLOCKS = "Blocks"
_CROP = "Crop"
_GEOMETRY = "Geometry"
_GROUPING = "Grouping"
_MATERIALS = "Materials"
_ANIMATION = "Animation"


@dataclass(frozen=True, kw_only=True)
class ObjOptions:
    """None is Auto: the value that an imported world stored, or else one that fits the scene."""

    selected_only: bool = selected_only_option()
    collection: str | None = collection_option()

    world_name: str | None = option(
        None, "Name", "The world's name. Auto: the imported world's, or the file's", group=_WORLD
    )
    world_path: str | None = option(
        None,
        "Path",
        "The world's folder. Auto: the imported world's, with ~ for the home folder, or none",
        group=_WORLD,
    )
    hide_world_path: bool = option(
        False, "Hide Path", "Leave out the world's path, which may hold a user name", group=_WORLD
    )
    exporter_name: str | None = option(
        None,
        "Exporter",
        "The exporter that the header names. jmc2obj or mineways enables MCprep's Mesh Swap, and "
        "moves the blocks onto that exporter's grid. Auto: the imported world's, or meshport",
        group=_WORLD,
    )
    texture_type: str | None = option(
        None,
        "Texture Type",
        "Whether blocks share one large texture or each have their own",
        group=_WORLD,
        choices={
            "INDIVIDUAL_TILES": ("Individual Tiles", "Each kind of block has its own texture"),
            "ATLAS": ("Atlas", "All blocks share one large texture"),
        },
    )
    ascii_names: bool = option(
        False,
        "ASCII Names",
        "Write only ASCII in the header and in names, which MCprep on Windows reads reliably",
        group=_WORLD,
    )
    header_lines: tuple[str, ...] = option(
        (), "Extra Lines", "Comment lines of your own, written after the header", group=_WORLD
    )

    block_scale: float | None = option(
        None,
        "Block Size",
        "How large one block is in the scene. Auto: the imported world's size, or 1",
        group=_BLOCKS,
        min=1e-6,
        suggestion=1.0,
    )
    scale: float = option(
        1.0, "Scale", "Multiply the geometry and the block size by this", group=_BLOCKS, min=1e-6
    )
    z_up: bool | None = option(
        None,
        "Z Up",
        "Write Z as the height instead of Y. MCprep imports such a file on its side. "
        "Auto: as the imported world, or off",
        group=_BLOCKS,
    )
    split_blocks: bool | None = option(
        None,
        "Split Blocks",
        "Write one object for each block type, that is, each material. "
        "Auto: as the imported world, whose own block types and added props are kept, or off",
        group=_BLOCKS,
    )
    center: bool = option(
        False, "Center", "Move the middle of the bounds' floor to the origin", group=_BLOCKS
    )
    export_offset: Vec3 | None = option(
        None,
        "Offset",
        "Move the blocks this far from their place in the world, in blocks and Minecraft's axes. "
        "Auto: leave them where they are in the scene",
        group=_BLOCKS,
    )
    block_origin_offset: Vec3 | None = option(
        None,
        "Block Origin",
        "Move the blocks onto this grid: 0 puts their corners on whole numbers, -0.5 their "
        "centres. Auto: the grid that they are on",
        group=_BLOCKS,
    )

    bounds_min: Int3 | None = option(
        None,
        "Crop From",
        "One corner block of the selection to export, in Minecraft's coordinates",
        group=_CROP,
    )
    bounds_max: Int3 | None = option(
        None, "Crop To", "The opposite corner block, which is included", group=_CROP
    )
    bounds_from: Path | None = option(
        None, "Crop Like", "Export the selection in this OBJ file's header", group=_CROP
    )

    uvs: bool = option(True, "UV Coordinates", "Write texture coordinates", group=_GEOMETRY)
    normals: bool = option(True, "Normals", "Write normals", group=_GEOMETRY)
    colors: bool = option(False, "Colors", "Write each vertex's color, as sRGB", group=_GEOMETRY)
    triangulate: bool = option(False, "Triangulate", "Write only triangles", group=_GEOMETRY)
    remove_hidden_faces: bool = option(
        False, "Remove Hidden Faces", "Leave out the faces between opaque blocks", group=_GEOMETRY
    )
    merge_faces: bool = option(
        False,
        "Merge Faces",
        "Join flat neighbors that look alike into rectangles, on which the texture repeats",
        group=_GEOMETRY,
    )
    apply_modifiers: bool = apply_modifiers_option(_GEOMETRY)
    apply_transform: bool = option(
        True,
        "Apply Transform",
        "Write objects where they are in the scene. Off writes each in its own space",
        group=_GEOMETRY,
    )
    eval_mode: str = eval_mode_option(_GEOMETRY)

    object_groups: bool = option(
        False,
        "Object Groups",
        "Write each object as a group (g), not an object (o)",
        group=_GROUPING,
    )
    material_groups: bool = option(
        False, "Material Groups", "Write a group for each material of an object", group=_GROUPING
    )
    smooth_groups: bool = option(
        False, "Smooth Groups", "Number the areas between sharp edges", group=_GROUPING
    )
    smooth_group_bitflags: bool = option(
        False,
        "Smooth Group Bitflags",
        "Number the smooth groups with powers of two",
        group=_GROUPING,
        needs="smooth_groups",
    )

    materials: bool = option(True, "Materials", "Write an MTL file and textures", group=_MATERIALS)
    textures: str = option(
        "keep",
        "Textures",
        "Whether to pack the blocks' textures into one image, or cut such an image apart",
        group=_MATERIALS,
        choices={
            "keep": ("Keep", "Write the textures as they are in the scene"),
            "atlas": (
                "Atlas",
                "Pack the blocks' textures into one image, with a material for each kind of "
                "transparency",
            ),
            "tiles": (
                "Tiles",
                "Cut an atlas of Mineways or Meshport into named tiles, which MCprep can swap",
            ),
        },
        needs="materials",
    )
    pbr_extensions: bool = option(
        False,
        "PBR Extensions",
        "Write roughness, metallic, sheen, coat, anisotropy and transmission by their own words",
        group=_MATERIALS,
        needs="materials",
    )
    bake: bool = bake_option(_MATERIALS, needs="materials")
    bake_size: int | None = bake_size_option(_MATERIALS)
    path_mode: str = option(
        "copy",
        "Path Mode",
        "How the MTL names textures that are files. Packed and generated ones are always written",
        group=_MATERIALS,
        choices={
            "copy": ("Copy", "Copy the textures along with the export"),
            "auto": (
                "Auto",
                "Relative for textures within the export's folder, and otherwise absolute",
            ),
            "absolute": ("Absolute", "Write each texture's full path"),
            "relative": ("Relative", "Write paths relative to the export"),
            "match": ("Match", "Relative or absolute, as each image's path is in Blender"),
            "strip": ("Strip", "Write only the file names"),
        },
        needs="materials",
    )
    overwrite: bool = overwrite_option(_MATERIALS)

    animation: bool = option(
        False, "Animation", "Write a numbered file for each frame", group=_ANIMATION
    )
    start_frame: int | None = option(
        None,
        "Start Frame",
        "The first frame. Auto: the scene's",
        group=_ANIMATION,
        suggestion=1,
        needs="animation",
    )
    end_frame: int | None = option(
        None,
        "End Frame",
        "The last frame. Auto: the scene's",
        group=_ANIMATION,
        suggestion=250,
        needs="animation",
    )

    def __post_init__(self) -> None:
        validate(self)
        if (self.bounds_min is None) != (self.bounds_max is None):
            raise Error("BAD_OPTION", "A selection has two corners; give bounds_min and bounds_max")
        if self.bounds_min and self.bounds_from:
            raise Error("BAD_OPTION", "Give either bounds_min and bounds_max, or bounds_from")
        if self.merge_faces and self.textures == "atlas":
            raise Error(
                "BAD_OPTION",
                "merge_faces repeats each texture, which a tile of an atlas cannot do; "
                'give merge_faces or textures="atlas", not both',
            )
        if (self.remove_hidden_faces or self.merge_faces) and not self.apply_transform:
            name = "merge_faces" if self.merge_faces else "remove_hidden_faces"
            raise Error(
                "BAD_OPTION",
                f"{name} needs the blocks where they are in the scene; leave apply_transform on",
            )
        implied = {"atlas": "ATLAS", "tiles": "INDIVIDUAL_TILES"}.get(self.textures)
        if implied and self.texture_type not in (None, implied):
            raise Error(
                "BAD_OPTION",
                f'textures="{self.textures}" makes the texture type {implied}; '
                "leave texture_type on Auto",
            )
        if implied and not self.uvs:
            raise Error("BAD_OPTION", f'textures="{self.textures}" needs UVs; leave uvs on')
        if self.textures == "atlas" and self.split_blocks:
            raise Error(
                "BAD_OPTION",
                "split_blocks tells blocks apart by their materials, which an atlas joins; "
                'give split_blocks or textures="atlas", not both',
            )
        if self.center and self.export_offset:
            raise Error(
                "BAD_OPTION", "center chooses the offset; give it or export_offset, not both"
            )
