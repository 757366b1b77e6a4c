"""Poses models without Blender, and lists their triangles.

Platforms differ in the last bits of sines and of matrix products. So each matrix is rounded before
it moves a point, and points are moved by single multiplications and additions.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..... import _native
from .....core.arrays import F64, I32
from .....snapshot import Mesh, Skeleton
from .....snapshot.axes import translation
from .. import anatomy
from ..controls import control_joints, parents_of_game_bones
from ..model import POINTS_DOWN, REST_ANGLES, UPSIDE_DOWN, Model
from ..poses import BonePose
from ..space import FROM_BLENDER, PIXELS_PER_BLOCK, TO_BLENDER, TO_BLENDER_AXES, about, rotation

_MATRIX_STEPS = 2.0**24
_TINY = 1e-9


class Triangles(NamedTuple):
    points: F64  # (triangles, 3, 3), in Blender's axes and metres
    uvs: F64  # (triangles, 3, 2)
    materials: I32  # of the model's scene, or -1 for none
    bones: I32  # the one that moves the first corner most

    def taken(self, which: NDArray[np.bool_]) -> "Triangles":
        return Triangles._make(values[which] for values in self)


def transformed(matrices: F64, points: F64) -> F64:
    """Moves points by one 4 x 4 matrix, or by one each, alike on every platform."""
    rows = np.rint(matrices[..., :3, :] * _MATRIX_STEPS) / _MATRIX_STEPS
    x, y, z = points[..., 0, None], points[..., 1, None], points[..., 2, None]
    moved: F64 = rows[..., 0] * x + rows[..., 1] * y + rows[..., 2] * z + rows[..., 3]
    return moved


class PosedBones:
    """A model's bones in a pose. Names that it uses are removed from `pose`."""

    def __init__(self, model: Model, pose: dict[str, BonePose]) -> None:
        self._skeleton = next(iter(model.scene.skeletons), None)
        bones = self._skeleton.bones if self._skeleton else ()
        self.names = [bone.name for bone in bones]
        self.parents = [bone.parent for bone in bones]
        self.moves = np.tile(np.eye(4), (max(len(bones), 1), 1, 1))  # from rest to the pose
        for index, bone in enumerate(bones):
            if self._skeleton and bone.name in pose:
                self.moves[index] = _own_move(self._skeleton, index, pose.pop(bone.name))
            if bone.parent is not None:
                self.moves[index] = self.moves[bone.parent] @ self.moves[index]

    def fold_mitres(self) -> None:
        """Moves a player's elbows and knees as their constraints do in Blender."""
        for limb in anatomy.limbs(slim=False):
            if self._skeleton and limb.lower_half in self.names:
                upper, lower, mitre = map(
                    self.names.index, (limb.name, limb.lower_half, limb.mitre)
                )
                fold = np.linalg.inv(self.moves[upper]) @ self.moves[lower]
                self.moves[mitre] = self.moves[upper] @ _mitre_move(self._skeleton, mitre, fold)

    def follow_controls(self, pose: dict[str, BonePose]) -> None:
        """Moves a player with the root, hips and spine that an animator's rig saves in a pose."""
        moves: dict[str, F64] = {}
        move = np.eye(4)
        for joint in control_joints([], []):  # each is the child of the one before it
            if joint.name in pose:
                angles, moved = pose.pop(joint.name)
                own = about(joint.pivot, translation(moved) @ rotation(angles))
                move = move @ TO_BLENDER @ own @ FROM_BLENDER
            moves[joint.name] = move
        for name, control in parents_of_game_bones().items():
            for index in self.under(name):
                self.moves[index] = moves[control] @ self.moves[index]

    def holder(self, name: str) -> F64:
        """Returns the matrix that carries a model from the origin to a bone's pivot."""
        assert self._skeleton
        index = self.names.index(name)
        matrix: F64 = self.moves[index] @ _frame(self._skeleton, index) @ TO_BLENDER_AXES.T
        return matrix

    def under(self, name: str) -> list[int]:
        """Returns a bone and its descendants."""
        found = [self.names.index(name)]
        for index, parent in enumerate(self.parents):
            if parent in found:
                found.append(index)
        return found


def _frame(skeleton: Skeleton, index: int) -> F64:
    """Returns a bone's rest matrix with the skin's axes."""
    rest: F64 = skeleton.rest[index]
    return rest @ UPSIDE_DOWN if _properties(skeleton, index).get(POINTS_DOWN) else rest


def _properties(skeleton: Skeleton, index: int) -> Mapping[str, object]:
    return skeleton.bones[index].properties or {}


def _own_move(skeleton: Skeleton, index: int, pose: BonePose) -> F64:
    angles = np.array(_properties(skeleton, index).get(REST_ANGLES, (0, 0, 0)))
    moved = translation([pixels / PIXELS_PER_BLOCK for pixels in pose.translation])
    turned = rotation(angles.tolist()).T @ moved @ rotation((angles + pose.rotation).tolist())
    frame = _frame(skeleton, index)
    move: F64 = frame @ turned @ np.linalg.inv(frame)
    return move


def _mitre_move(skeleton: Skeleton, index: int, fold: F64) -> F64:
    """Turns a mitre bone by half of the fold, and widens it as much as it gets shorter."""
    rest, length = skeleton.rest[index], skeleton.bones[index].length
    to_bone = np.linalg.inv(rest)
    fold = to_bone @ fold @ rest
    head = fold[:3, 3] / 2
    towards = (fold @ (0, length, 0, 1))[:3] - head
    reach = float(np.linalg.norm(towards))
    x, y, z = towards / reach if reach > _TINY else (0, 1, 0)
    cross = np.array([[0, x, 0], [-x, 0, -z], [0, z, 0]])  # about the axis from Y to `towards`
    matrix = translation(head.tolist())
    matrix[:3, :3] += cross + cross @ cross / max(1 + y, _TINY)
    widening = length / max(reach, length / anatomy.MAX_MITRE)
    move: F64 = rest @ matrix @ np.diag([1, reach / length, widening, 1]) @ to_bone
    return move


def model_triangles(model: Model, moves: F64) -> Iterator[Triangles]:
    """Yields the triangles of each part that shows. `moves` has a matrix for each bone."""
    for node in model.scene.nodes:
        if node.mesh is not None and not node.hidden:
            yield _mesh_triangles(model.scene.meshes[node.mesh], node.materials, moves)


def _mesh_triangles(mesh: Mesh, materials: Sequence[int | None], moves: F64) -> Triangles:
    positions = mesh.positions
    if mesh.face_lifts is not None:
        mesh = mesh.with_own_vertices(mesh.face_lifts != 0)
        assert mesh.face_lifts is not None
        positions = _native.lift_faces(mesh.handle, mesh.face_lifts)
    points = rest = positions.astype(np.float64)
    bones = np.zeros(len(points), np.int32)
    if mesh.bones is not None and mesh.weights is not None:
        bones = mesh.bones[:, 0]
        for column, weights in zip(mesh.bones.T, mesh.weights.T, strict=True):
            if weights.any():
                points = points + (transformed(moves[column], rest) - rest) * weights[:, None]

    starts = mesh.face_starts.astype(np.intp)
    faces = np.repeat(np.arange(mesh.face_count), np.diff(starts) - 2)
    second = np.arange(len(faces)) + 2 * faces + 1
    corners = np.stack([starts[faces], second, second + 1], axis=1)  # a fan for each face
    vertices = mesh.corner_vertices[corners]
    slots = np.zeros_like(faces) if mesh.face_slots is None else mesh.face_slots[faces]
    return Triangles(
        points[vertices],
        mesh.per_corner(mesh.uv_sets[0])[corners].astype(np.float64),
        np.array([-1 if index is None else index for index in materials], np.int32)[slots],
        bones[vertices[:, 0]],
    )
