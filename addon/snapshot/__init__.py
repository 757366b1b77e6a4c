"""The snapshot: a scene as plain, frozen data, in Blender's axes and without any bpy object.

Its parts are linked by index, never by name, and equal scenes give equal snapshots.
"""

from .clip import Clip, Track
from .lights_cameras import Camera, Light
from .material import (
    Channel,
    Flipbook,
    Image,
    ImageSource,
    Input,
    Material,
    Pixels,
    Texture,
    UvTransform,
)
from .mesh import Attribute, Domain, Mesh, Morph
from .rig import Bone, BoneRef, Skeleton, SkinBinding
from .scene import InstancePath, Node, Scene
from .world import World

__all__ = [
    "Attribute",
    "Bone",
    "BoneRef",
    "Camera",
    "Channel",
    "Clip",
    "Domain",
    "Flipbook",
    "Image",
    "ImageSource",
    "Input",
    "InstancePath",
    "Light",
    "Material",
    "Mesh",
    "Morph",
    "Node",
    "Pixels",
    "Scene",
    "Skeleton",
    "SkinBinding",
    "Texture",
    "Track",
    "UvTransform",
    "World",
]
