"""Armatures as skeletons, and the weights of the meshes that they deform."""

from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object

from ... import _native
from ...core.arrays import F32, F64, I32
from ...core.report import Error, Report, faults_of, listed, quoted
from ...snapshot import Bone, BoneRef, Skeleton, SkinBinding
from ...snapshot.axes import is_singular
from .. import arrays
from ..context.temporary_settings import ArmatureParent


class RigLibrary:
    """Reads each armature once."""

    def __init__(self, depsgraph: bpy.types.Depsgraph, report: Report) -> None:
        self._depsgraph = depsgraph
        self._report = report
        self._indices: dict[Object, int] = {}
        self._skeletons: list[Skeleton] = []
        self._bones: list[dict[str, int]] = []  # of each skeleton, by name
        self._deforming: list[set[str]] = []

    def index(self, armature: Any) -> int:
        if armature not in self._indices:
            self._indices[armature] = len(self._skeletons)
            self._skeletons.append(skeleton := self._read(armature))
            self._bones.append({bone.name: place for place, bone in enumerate(skeleton.bones)})
            self._deforming.append({bone.name for bone in armature.data.bones if bone.use_deform})
        return self._indices[armature]

    def bone(self, armature: Object, name: str) -> BoneRef | None:
        skeleton = self.index(armature)
        bones = self._bones[skeleton]
        return BoneRef(skeleton, bones[name]) if name in bones else None

    def skin(self, obj: Object, modifier: Any, world: Any) -> tuple[SkinBinding, tuple[int, ...]]:
        """Returns the object's binding to its armature, and each vertex group's bone or -1.

        `world` is the matrix of this instance, which may differ from the object's own.
        """
        armature, original = modifier.object, obj.original
        worlds = [o.evaluated_get(self._depsgraph).matrix_world for o in (armature, original)]
        armature_world, mesh_world = (arrays.snapped(matrix) for matrix in worlds)
        if is_singular(armature_world):
            raise Error(
                "NOT_FINITE",
                f"{quoted(armature.name)}: its scale is zero or NaN, so {quoted(obj.name)} has no "
                "place in it; clear its scale, or export without armatures",
            )
        to_armature = np.eye(4)
        if worlds[0] != worlds[1]:
            to_armature = np.linalg.solve(armature_world, mesh_world)
        if is_singular(mesh_world):
            self._report.warn(
                "ZERO_SCALE",
                f"{quoted(obj.name)}: its scale is zero along an axis, so its skin is exported "
                "flat, and will not move as in Blender; give it a size",
            )
        elif world != worlds[1]:  # in a collection instance
            armature_world = arrays.snapped(world) @ np.linalg.inv(to_armature)
        index = self.index(armature)
        bones, deforming = self._bones[index], self._deforming[index]
        groups = obj.vertex_groups.keys()
        group_bones = tuple(bones[name] if name in deforming else -1 for name in groups)
        if isinstance(modifier, ArmatureParent):
            self._warn_of_envelopes(obj, group_bones)
        else:
            self._warn_of_settings(obj.name, modifier)
        return SkinBinding(index, to_armature, armature_world), group_bones

    def armatures(self) -> list[Object]:
        return list(self._indices)

    def finish(self) -> tuple[Skeleton, ...]:
        for skeleton in self._skeletons:
            if not (np.isfinite(skeleton.rest).all() and np.isfinite(skeleton.pose).all()):
                raise Error(
                    "NOT_FINITE",
                    f"{quoted(skeleton.name)}: a bone's transform is NaN or infinite; "
                    "check its pose, keys, constraints and drivers",
                )
        return tuple(self._skeletons)

    def _read(self, armature: Any) -> Skeleton:
        own = armature.data.bones
        parents = [bone.parent and bone.parent.name for bone in own]
        names: list[str] = own.keys()  # Blender lists them depth first
        places = {name: place for place, name in enumerate(names)}
        bendy = [bone.name for bone in own if bone.use_deform and bone.bbone_segments > 1]
        if bendy:
            self._report.warn(
                "BENDY_BONES",
                f"{quoted(armature.name)}: bendy bones are exported straight: {listed(bendy)}",
                len(bendy),
            )
        rest = arrays.matrices(own, "matrix_local")
        return Skeleton(
            name=armature.name,
            bones=tuple(Bone(n, places.get(p)) for n, p in zip(names, parents, strict=True)),
            rest=rest,
            pose=_read_pose(armature.evaluated_get(self._depsgraph), names) if names else rest,
        )

    def _warn_of_envelopes(self, obj: Any, group_bones: tuple[int, ...]) -> None:
        """Warns of vertices in no bone's group, which an armature parent moves by envelopes."""
        counts, groups, _ = vertex_groups(obj.data)
        deforming = [group for group, bone in enumerate(group_bones) if bone >= 0]
        held = np.repeat(np.arange(len(counts)), counts)[np.isin(groups, deforming)]
        if loose := len(counts) - len(np.unique(held)):
            self._report.warn(
                "SKIN_APPROXIMATED",
                f"{quoted(obj.name)}: games blend bones by weights alone, so the Bone Envelopes "
                f"that move {loose} of its vertices are left out; paint weights for them",
            )

    def _warn_of_settings(self, name: str, modifier: Any) -> None:
        settings = {
            "Preserve Volume": modifier.use_deform_preserve_volume,
            "Bone Envelopes": modifier.use_bone_envelopes,
            "Vertex Group": modifier.vertex_group,
        }
        if used := [label for label, value in settings.items() if value]:
            self._report.warn(
                "SKIN_APPROXIMATED",
                f"{quoted(name)}: games blend bones by weights alone, so these settings of its "
                f"Armature modifier are left out: {', '.join(used)}",
            )


def _read_pose(evaluated: Object, names: list[str]) -> F64:
    bones = evaluated.pose.bones
    places = {name: place for place, name in enumerate(bones.keys())}
    return arrays.matrices(bones, "matrix")[[places[name] for name in names]]


def read_weights(
    data: bpy.types.Mesh, name: str, group_bones: tuple[int, ...], report: Report
) -> tuple[I32, F32]:
    counts, groups, weights = vertex_groups(data)
    with faults_of(name):
        reduced = _native.reduce_weights(
            np.array(counts, np.int32),
            np.array(groups, np.int32),
            np.array(weights, np.float32),
            np.array(group_bones, np.int32),
        )
    if cut := reduced.cut_count:
        report.warn(
            "TOO_MANY_WEIGHTS",
            f"{quoted(name)}: {cut} vertices have more than four weights, and keep the largest; "
            "use Weights > Limit Total to see the result",
            cut,
        )
    return reduced.bones, reduced.weights


def vertex_groups(data: bpy.types.Mesh) -> tuple[list[int], list[int], list[float]]:
    """Returns each vertex's number of groups, and all their groups and weights.

    Blender has no array of weights, and BMesh hands them over twice as fast as the mesh.
    """
    counts: list[int] = []
    groups: list[int] = []
    weights: list[float] = []
    editable: Any = bmesh.new(use_operators=False)
    try:
        editable.from_mesh(data, face_normals=False, vertex_normals=False)
        layer = editable.verts.layers.deform.verify()
        for vertex in editable.verts:
            entries = vertex[layer]
            groups += entries.keys()
            weights += entries.values()
            counts.append(len(entries))
    finally:
        editable.free()
    return counts, groups, weights
