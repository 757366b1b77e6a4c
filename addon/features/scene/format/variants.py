"""Plans the meshes that both forms of a scene store: one for each way in which a mesh is drawn."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, U32
from ....core.report import Report, quoted
from ....snapshot import Mesh, Scene, SkinBinding, UvTransform
from ....snapshot.axes import AXES
from ..options import SceneOptions


class Variant(NamedTuple):
    """Everything that decides a stored mesh's content. Nodes with equal variants share it."""

    mesh: int
    slot: int
    uv_transform: UvTransform
    inside_out: bool
    to_armature: bytes  # a matrix; empty without a skin
    has_added_root: bool


class Variants:
    def __init__(self, scene: Scene, options: SceneOptions) -> None:
        self._meshes = scene.meshes
        self._options = options
        self.slots = [mesh.used_slots() for mesh in scene.meshes]

    def choose(
        self,
        index: int,
        slot: int,
        uv_transform: UvTransform,
        *,
        mirrored: bool,
        skin: SkinBinding | None,
        has_added_root: bool,
    ) -> Variant:
        inside_out = mirrored and self._options.mirrored_meshes
        to_armature = skin.to_armature.tobytes() if skin else b""
        return Variant(index, slot, uv_transform, inside_out, to_armature, has_added_root)

    def name(self, variant: Variant) -> str:
        name = self._meshes[variant.mesh].name
        name += f"_{variant.slot}" if len(self.slots[variant.mesh]) > 1 else ""
        return name + ("_mirrored" if variant.inside_out else "")

    def parts(self, variants: Iterable[Variant]) -> Iterator[tuple[Variant, Mesh, float, float]]:
        """Yields each variant with its faces, and the share of all faces before and after it."""
        ordered = sorted(variants)
        total = sum(self._meshes[v.mesh].face_count / len(self.slots[v.mesh]) for v in ordered)
        done, sorted_mesh = 0.0, -1
        faces: dict[int, U32] = {}
        for variant in ordered:
            mesh = self._meshes[variant.mesh]
            if len(self.slots[variant.mesh]) > 1:
                if sorted_mesh != variant.mesh:
                    sorted_mesh, faces = variant.mesh, mesh.faces_by_slot()
                mesh = mesh.take_faces(faces[variant.slot])
            start, done = done, min(1.0, done + mesh.face_count / total)
            yield variant, mesh, start, done

    def to_file(self, variant: Variant) -> F64:
        """Returns the matrix that leads from the mesh's space to its stored vertices."""
        axes = AXES[self._options.axes]
        if variant.to_armature:
            return axes @ np.frombuffer(variant.to_armature).reshape(4, 4)
        return axes

    def source(
        self, variant: Variant, mesh: Mesh
    ) -> "tuple[_native.MeshHandle, F64, UvTransform, bool, bool, bool, bool]":
        """Returns what C needs to convert a variant's faces."""
        return (
            mesh.handle,
            self.to_file(variant),
            variant.uv_transform,
            variant.inside_out,
            self._options.inverts_green,
            self._options.for_engine,
            variant.has_added_root,
        )


def with_unweighted_vertices(scene: Scene, report: Report) -> set[int]:
    """Returns the skeletons that need an added root to carry such vertices, and warns of them."""
    found = set()
    skins = {(node.mesh, node.skin.skeleton) for node in scene.nodes if node.skin}
    for index, skeleton in sorted((m, s) for m, s in skins if m is not None):
        mesh = scene.meshes[index]
        if count := len(mesh.unweighted_vertices()):
            found.add(skeleton)
            report.warn(
                "UNWEIGHTED_VERTICES",
                f"{quoted(mesh.name)}: {count} vertices have no weight, and were bound to an "
                "added root that stands still; paint them if they should move",
                count,
            )
    return found
