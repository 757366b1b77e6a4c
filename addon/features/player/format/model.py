"""A player or an item as a snapshot, ready to be built in Blender."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F32, F64, I32, Vec3
from ....snapshot import (
    Attribute,
    Bone,
    Channel,
    Domain,
    Image,
    Input,
    Material,
    Mesh,
    Node,
    Scene,
    Skeleton,
    SkinBinding,
    Texture,
)
from ....snapshot.axes import translation
from .space import PIXELS_PER_BLOCK, TO_BLENDER, TO_BLENDER_AXES, about, rotation

# Custom properties of a bone, from which it can be posed without its model file.
REST_ANGLES = "meshport_rest_angles"
POINTS_DOWN = "meshport_points_down"

UPSIDE_DOWN = np.diag([1.0, -1, -1, 1])  # from a bone that points down to the skin's axes


class Joint(NamedTuple):
    """A bone or a group, in pixels."""

    name: str
    parent: int | None  # an earlier joint
    pivot: Vec3  # in the model's space, before any joint has turned
    rest_angles: Vec3 = (0.0, 0.0, 0.0)
    length: float = 4.0
    points_down: bool = False


class Part(NamedTuple):
    """One object. Its mesh is in Blender's axes and metres, and stands where it is at rest."""

    mesh: Mesh
    materials: tuple[int | None, ...]  # for each slot
    joint: int | None = None  # the joint that it follows, unless the mesh has weights
    hidden: bool = False


class Picture(NamedTuple):
    name: str
    png: bytes | None  # None gets a placeholder


@dataclass(frozen=True, kw_only=True)
class Model:
    scene: Scene  # its first node is, or is the parent of, all the others
    pictures: tuple[bytes | None, ...]
    # How the game holds it in the "left" and the "right" hand, as a matrix in pixels.
    grips: Mapping[str, F64] = field(default_factory=dict)
    held_by_grip: bool = False  # what grip="auto" chooses
    joints: tuple[Joint, ...] = ()  # of a project, one for each bone
    joint_ids: Mapping[str, int] = field(default_factory=dict)  # by the uuid of a group or bone


def rest_matrices(joints: Sequence[Joint]) -> list[F64]:
    """Returns each joint's rotation by its own and its ancestors' rest angles, in pixels."""
    matrices: list[F64] = []
    for joint in joints:
        own = (
            about(joint.pivot, rotation(joint.rest_angles)) if any(joint.rest_angles) else np.eye(4)
        )
        matrices.append(own if joint.parent is None else matrices[joint.parent] @ own)
    return matrices


def quad_mesh(name: str, quads: "_native.Geometry") -> Mesh:
    """Makes a mesh from geometry whose faces are all quads."""
    starts = np.arange(0, len(quads.corners) + 1, 4, dtype=np.uint32)
    uvs = Attribute(quads.uvs, Domain.CORNER)
    return Mesh(name, quads.positions, quads.corners, starts, uv_sets=(uvs,))


def pixel_material(
    name: str, picture: int | None, *, double_sided: bool, holes_below: float | None = None
) -> Material:
    """Makes a matt material with unfiltered texels.

    It is opaque without `holes_below`. With it, texels of less alpha are holes, and others blend.
    """
    material = Material(
        name=name, roughness=Input.of(1.0), specular=Input.of(0.0), double_sided=double_sided
    )
    if picture is None:
        return material
    color = Texture(picture, closest=True, wrap="EXTEND")
    material = replace(material, base_color=replace(Input.of(1.0), texture=color))
    if holes_below is None:
        return material
    alpha = replace(Input.of(1.0), texture=replace(color, channel=Channel.ALPHA))
    return replace(material, alpha=alpha, holes_below=holes_below)


def assemble(
    name: str,
    joints: Sequence[Joint],
    parts: Sequence[Part],
    materials: Sequence[Material],
    pictures: Sequence[Picture],
) -> Model:
    """Joins the parts into a model.

    Its root is an armature if there are joints. Otherwise it is the only part, or an empty.
    """
    identity = np.eye(4)
    is_alone = not joints and len(parts) == 1
    nodes = [] if is_alone else [Node(name, identity, skeleton=0 if joints else None)]
    meshes = [_bind_to_joint(part.mesh, part.joint) for part in parts]
    for index, (part, mesh) in enumerate(zip(parts, meshes, strict=True)):
        nodes.append(
            Node(
                name if is_alone else mesh.name,
                identity,
                index,
                part.materials,
                None if is_alone else 0,
                skin=None if mesh.weights is None else SkinBinding(0, identity, identity),
                hidden=part.hidden,
            )
        )
    scene = Scene(
        name=name,
        nodes=tuple(nodes),
        meshes=tuple(meshes),
        materials=tuple(materials),
        images=tuple(Image(name=picture.name, suffix=".png") for picture in pictures),
        skeletons=(_skeleton(name, joints),) if joints else (),
    )
    return Model(scene=scene, pictures=tuple(picture.png for picture in pictures))


def _bind_to_joint(mesh: Mesh, joint: int | None) -> Mesh:
    if joint is None or mesh.weights is not None:
        return mesh
    bones, weights = rigid_weights(len(mesh.positions), joint)
    return replace(mesh, bones=bones, weights=weights)


def rigid_weights(vertex_count: int, joint: int) -> tuple[I32, F32]:
    """Returns the bones and the weights of vertices that follow one joint."""
    rows = vertex_count, 1
    bones = np.tile(np.array([joint, 0, 0, 0], np.int32), rows)
    return bones, np.tile(np.array([1, 0, 0, 0], np.float32), rows)


def _skeleton(name: str, joints: Sequence[Joint]) -> Skeleton:
    """Builds the bones. Each has the skin's axes, upright or flipped, so pose angles carry over."""
    bones, rest = [], []
    for joint, turned in zip(joints, rest_matrices(joints), strict=True):
        frame = turned @ translation(joint.pivot)
        matrix = TO_BLENDER_AXES @ (frame @ UPSIDE_DOWN if joint.points_down else frame)
        matrix[:, 3] = TO_BLENDER @ frame[:, 3]
        rest.append(matrix)
        properties: dict[str, object] = {POINTS_DOWN: True} if joint.points_down else {}
        if any(joint.rest_angles):
            properties[REST_ANGLES] = [float(angle) for angle in joint.rest_angles]
        bones.append(Bone(joint.name, joint.parent, joint.length / PIXELS_PER_BLOCK, properties))
    return Skeleton(name=name, bones=tuple(bones), rest=np.array(rest), pose=np.array(rest))
