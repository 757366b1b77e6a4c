"""What a format asks a capture to read. Whatever it does not ask for is skipped, to save time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .material import Material, Texture

ClipChoice: TypeAlias = Literal["all", "assigned", "active", "none"]


@dataclass(frozen=True, kw_only=True)
class MaterialSupport:
    """What a format can hold of a material. The rest is baked into a form that it can hold.

    Inputs go by the fields of Material, and those not named keep their defaults. All textures of a
    material lie on the mesh's first UV set, except that an occlusion map may lie on its second.
    """

    textured: tuple[str, ...]  # the inputs that may be textures
    constant: tuple[str, ...] = ()  # those that are one value; a normal here gets a warning
    lacking: tuple[str, ...] = ()  # those that it leaves out, with a warning if they are in use
    shared_mapping: tuple[str, ...] = ()  # those whose textures have one transform and wrap
    vertex_colors: bool = False  # they can multiply the base colour and the alpha
    unlit: bool = False  # they can multiply the emission of an unlit material too
    wraps: bool = True  # EXTEND and MIRROR, besides REPEAT
    rotation: bool = True  # a texture's transform may turn or shear it
    largest_side: int = 16384  # of a texture
    # Tells whether it can compute a material with a graph as it draws, which spares the baking.
    claims: Callable[[Material], bool] | None = None

    def holds(self, texture: Texture) -> bool:
        """Tells whether the format can say how the texture lies, whatever the mesh's UVs are."""
        is_wrap_held = texture.wrap == "REPEAT" or (self.wraps and texture.wrap != "CLIP")
        return is_wrap_held and (
            self.rotation or not (texture.transform.uv or texture.transform.vu)
        )


@dataclass(frozen=True, kw_only=True)
class CaptureRequest:
    normals: bool = True
    uvs: bool = True
    colors: bool = False
    extra_layers: bool = False  # further UV maps and colours, after those that the materials use
    named_layers: bool = False  # every UV map as it stands, and every colour layer, with names
    triangles: bool = False
    loose_edges: bool = False
    loose_vertices: bool = False  # the format has a use for a mesh without faces
    smoothing: Literal["none", "switch", "groups", "bitflags"] = "none"
    materials: MaterialSupport | None = None  # without it, a material is only a name
    tangents: bool = False  # these need normals, UVs and triangles
    distinct_meshes: bool = False  # large meshes that are equal become one, as small ones always do

    morphs: bool = False  # shape keys; without this they are part of the mesh as they stand
    skeletons: bool = False
    clips: ClipChoice = "none"
    level_clips: bool = False  # besides motion by actions, they hold values and the timeline
    look_clips: bool = False  # or they hold only materials, with flipbooks, and visibility
    max_frames: int = 100_000  # of a clip; nearly an hour at 30 a second
    every_frame: bool = False  # it is one of a capture for each frame, so no picture is lost
    lights: bool = False
    cameras: bool = False
    world: bool = False
    sky_size: int | None = None  # the side of the world's cube map; None follows its images
    uv_sets: bool = False  # further UV maps; for each face, one that its occlusion needs is first
    metres: bool = False  # all lengths are converted from the scene's units
    properties: bool = False
    instance_paths: bool = False

    @property
    def node_extras(self) -> bool:
        return self.morphs or self.skeletons or self.lights or self.cameras or self.properties
