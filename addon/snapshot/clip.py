"""Animation: clips, whose tracks hold one property's value on every frame."""

from typing import Literal, NamedTuple, TypeAlias

from ..core.arrays import F64, U8

Target: TypeAlias = Literal["node", "skeleton", "material"]

# What a track can hold, with the shape of one frame's value. None stands for the number of the
# target's bones, morphs, textures or terms.
PROPERTIES: dict[Target, dict[str, tuple[int | None, ...]]] = {
    "node": {
        # Leads from the node's space to its parent's, or to the world for a root. If the parent is
        # the armature of the node's `parent_bone`, it leads to that bone's space.
        "transform": (4, 4),
        "morph_weights": (None,),
        "visible": (),  # 0 or 1, held until the next frame; children do not inherit it
        # The fields of its Light and its Camera.
        "light.color": (3,),
        "light.energy": (),
        "light.reach": (),
        "light.outer_cone": (),
        "light.inner_cone": (),
        "camera.vertical_angle": (),
        "camera.ortho_height": (),
        "camera.near": (),
        "camera.far": (),
    },
    "skeleton": {
        "poses": (None, 4, 4),  # like Skeleton.pose
        "transform": (4, 4),  # to the world, only of an armature that has no node
    },
    "material": {
        # Each replaces its input's `constant`. So it multiplies a texture as that is exported.
        "base_color": (3,),
        "alpha": (),
        "roughness": (),
        "metallic": (),
        "emission": (3,),
        "emission_strength": (),
        "uv_transform": (6,),  # replaces the UvTransform that the material's textures share
        # For each of its textures, where the request has `look_clips`.
        "uv_transforms": (None, 6),
        "images": (None,),  # held until the next frame
        "constants": (None, 3),  # the value of each term of its graph
    },
}


class Track(NamedTuple):
    target: Target
    item: int  # which of the scene's nodes, skeletons or materials
    property: str  # one of the target's PROPERTIES
    values: F64  # (frames, *the property's shape)
    # 1 where a frame's value lasts until the next frame, and 0 where it glides there. It has a
    # column for each texture or term. Only `look_clips` asks for it.
    holds: U8 | None = None


class Clip(NamedTuple):
    """An action, or what passes on the timeline. Whatever has no track stays as in the scene."""

    name: str
    rate: float  # frames a second
    frame_count: int
    tracks: tuple[Track, ...]  # at most one for each property of a target
    first_frame: int = 0  # in Blender
    is_timeline: bool = False  # it plays the scene as it stands, not one action alone
    is_active: bool = False  # it is the active action of something that it changes
