"""Reads shape keys as morph targets, by evaluating each key through its object's modifiers."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import F32, I32
from ...core.report import Error, Report, listed, quoted
from ...snapshot import Attribute, Domain, Mesh, Morph
from .. import arrays
from ..context.simulations import caches_held

MAX_DELTAS = 1 << 27  # of positions and normals in one mesh, at 12 bytes each
_MAX_SPENT = 1 << 22  # vertices and key points in the copies that wait to be removed
_TOLERANCE = 1e-4  # as a share of the mesh's size
_NORMAL_NOISE = 1e-6
_NORMALS = {
    Domain.POINT: "vertex_normals",
    Domain.FACE: "polygon_normals",
    Domain.CORNER: "corner_normals",
}


class _Shape(NamedTuple):
    positions: F32
    normals: F32 | None


def key_owner(obj: Any, depsgraph: bpy.types.Depsgraph, *, is_instance: bool) -> Any:
    """Returns what decides the morphs of an evaluated mesh object, or None if it has no keys.

    That is its mesh where objects that share the mesh have the same morphs, or else the object.
    """
    original = obj.original
    keys = original.data.shape_keys if original.type == "MESH" else None
    if keys is None or all(block.mute for block in keys.key_blocks[1:]):
        return None
    if is_instance and obj.data != original.evaluated_get(depsgraph).data:
        return None  # geometry that Geometry Nodes made
    is_plain = not (original.show_only_shape_key or original.parent or len(original.modifiers))
    return original.data if is_plain else original


def current_weights(original: Any, depsgraph: bpy.types.Depsgraph) -> dict[str, float]:
    """Returns the weight that the object shows of each key but the basis and the muted ones."""
    blocks = original.data.shape_keys.evaluated_get(depsgraph).key_blocks[1:]
    weights = {block.name: block.value for block in blocks if not block.mute}
    if original.show_only_shape_key:  # the pinned key holds the keys that it is relative to
        weights = dict.fromkeys(weights, 0.0)
        block = original.active_shape_key
        while block and weights.get(block.name) == 0:
            weights[block.name], block = 1.0, block.relative_key
    return weights


class MorphReader(ExitStack):
    """Evaluates copies of objects in a temporary scene, so the user's keys are never touched."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report
        self._scene: Any = None
        self._spent: list[Any] = []
        self._spent_size = 0

    def with_morphs(self, mesh: Mesh, original: Any, weights: dict[str, float]) -> Mesh:
        """Adds morphs to the object's mesh, which stays as it stands, at `weights`."""
        if not mesh.face_count:
            if any(modifier.type == "NODES" for modifier in original.modifiers):
                cause = "Geometry Nodes leave only instances; add a Realize Instances node"
                self._leave_out(mesh, list(weights), cause)
            return mesh
        blocks = dict(original.data.shape_keys.key_blocks.items())
        size = len(mesh.positions) + (len(mesh.normals.values) if mesh.normals else 0)
        if not original.data.shape_keys.use_relative:
            self._leave_out(mesh, list(weights), "they are absolute; switch on Relative")
            return mesh
        if size * len(weights) > MAX_DELTAS:
            cause = f"they need more than {MAX_DELTAS:,} deltas; subdivide less, or mute some"
            self._leave_out(mesh, list(weights), cause)
            return mesh
        morphs = []
        with self._copy_of(original) as copy:
            probe = _single_key(copy)
            base = self._evaluate(copy, ["Basis"], mesh)
            for name in weights:
                _imitate(probe, block := blocks[name])
                if base and (shape := self._evaluate(copy, [name], mesh)):
                    slider = block.slider_min, block.slider_max
                    morphs.append(Morph(name, *_deltas(base, shape, mesh), slider))
        mesh = replace(mesh, morphs=tuple(morphs))
        if base and morphs:
            self._check_blending(original, mesh, base, weights)
        kept = {morph.name for morph in morphs}
        if lost := [name for name in weights if name not in kept]:
            cause = "a modifier makes other faces when they change; apply it, or stop it merging"
            self._leave_out(mesh, lost, cause)
        return mesh

    def _leave_out(self, mesh: Mesh, names: list[str], cause: str) -> None:
        self._report.warn(
            "SHAPE_KEYS_FIXED",
            f"{quoted(mesh.name)}: the shape keys {listed(names)} are fixed as they stand, "
            f"because {cause}",
            len(names),
        )

    def _check_blending(
        self, original: Any, mesh: Mesh, base: _Shape, weights: dict[str, float]
    ) -> None:
        """Warns if sums of the morphs miss the mesh as it stands, or with all keys at half."""
        halves = {morph.name: 0.5 for morph in mesh.morphs}
        trials = [(weights, mesh.positions)] if len(halves) == len(weights) else []
        with self._copy_of(original) as copy:
            for block in copy.data.shape_keys.key_blocks:
                block.slider_min, block.slider_max = -1, 1
                block.value = halves.get(block.name, 0.0)
            if halfway := self._evaluate(copy, list(halves), mesh):
                trials.append((halves, halfway.positions))
        size = float(np.linalg.norm(np.ptp(mesh.positions, axis=0)))
        worst = 0.0
        for mix, wanted in trials:
            blended = sum((mix[m.name] * m.positions for m in mesh.morphs), base.positions)
            worst = max(worst, float(np.abs(blended - wanted).max()))
        if worst > _TOLERANCE * size:
            self._report.warn(
                "SHAPE_KEYS_APPROXIMATED",
                f"{quoted(mesh.name)}: games blend shape keys in straight lines, which differs "
                f"from Blender by about {worst:.2g} units; apply the modifiers that bend them",
            )

    @contextmanager
    def _copy_of(self, original: Any) -> Iterator[Any]:
        """Yields a copy in the temporary scene, whose keys nothing plays or drives."""
        if self._scene is None:
            self._create_scene()
        copy = original.copy()
        copy.data = data = original.data.copy()
        self._spent += copy, data
        copy.animation_data_clear()
        data.shape_keys.animation_data_clear()
        copy.hide_viewport = copy.show_only_shape_key = False
        self._scene.collection.objects.link(copy)
        yield copy
        self._scene.collection.objects.unlink(copy)
        self._spent_size += len(data.vertices) * (1 + len(data.shape_keys.key_blocks))
        if self._spent_size > _MAX_SPENT:
            self._remove_copies()

    def _remove_copies(self) -> None:
        """Removes many in one call, as each call searches the whole file."""
        bpy.data.batch_remove(self._spent)
        self._spent, self._spent_size = [], 0

    def _create_scene(self) -> None:
        source = bpy.context.scene
        self.enter_context(caches_held())
        self._scene = scene = bpy.data.scenes.new("Meshport")
        self.callback(bpy.data.scenes.remove, scene)
        self.callback(self._remove_copies)
        for name in ("fps", "fps_base", "simplify_subdivision", "use_simplify"):
            if (value := getattr(source.render, name)) != getattr(scene.render, name):
                setattr(scene.render, name, value)
        scene.frame_set(source.frame_current, subframe=source.frame_subframe)  # makes its graph

    def _evaluate(self, copy: Any, keys: list[str], mesh: Mesh) -> _Shape | None:
        """Returns the shape that the copy has from `keys`, or None if its faces have changed."""
        layer = self._scene.view_layers[0]
        layer.depsgraph.update()  # the layer's own update would write keyed values to user data
        data = copy.evaluated_get(layer.depsgraph).data
        sizes = len(mesh.positions), len(mesh.corner_vertices), mesh.face_count
        if (len(data.vertices), len(data.loops), len(data.polygons)) != sizes:
            return None
        corners = arrays.integers(data.attributes[".corner_vert"], sizes[1])
        is_recut = not np.array_equal(corners, mesh.corner_vertices)
        if is_recut and not _only_recuts(copy):
            return None
        positions = arrays.floats(data.attributes["position"].data, "vector", 3 * sizes[0])
        if not np.isfinite(positions).all():
            raise Error(
                "NOT_FINITE",
                f"{quoted(mesh.name)}: a vertex is NaN or infinite in the shape key "
                f"{listed(keys)}; repair or delete that key",
            )
        normals = None
        if mesh.normals:
            source = getattr(data, _NORMALS[mesh.normals.domain])
            normals = np.nan_to_num(arrays.floats(source, "vector", 3 * len(source))).reshape(-1, 3)
            if is_recut and mesh.normals.domain == Domain.CORNER:
                normals = normals[_matching_corners(corners, mesh)]
        return _Shape(positions.reshape(-1, 3), normals)


def _single_key(copy: Any) -> Any:
    """Replaces the copy's keys with one, at weight 0, and the key that it is relative to.

    Blender copies all of a mesh's keys whenever one changes, so they take turns in that one.
    """
    for block in reversed(copy.data.shape_keys.key_blocks[1:]):
        copy.shape_key_remove(block)
    reference, probe = (copy.shape_key_add(from_mix=False) for _ in range(2))
    probe.relative_key = reference
    reference.value = probe.value = 0.0
    return probe


def _imitate(probe: Any, block: Any) -> None:
    """Makes the probe do what the block does at full weight."""
    for own, source in (probe, block), (probe.relative_key, block.relative_key or block):
        if len(source.points) != len(own.points):  # Blender ignores such a damaged key too
            probe.value = 0.0
            return
        own.points.foreach_set("co", arrays.floats(source.points, "co", 3 * len(own.points)))
    probe.vertex_group, probe.value = block.vertex_group, 1.0


def _deltas(base: _Shape, shape: _Shape, mesh: Mesh) -> tuple[F32, Attribute | None]:
    normals = None
    if mesh.normals and base.normals is not None and shape.normals is not None:
        turns = shape.normals - base.normals
        turns[np.abs(turns) < _NORMAL_NOISE] = 0
        normals = Attribute(turns, mesh.normals.domain)
    return shape.positions - base.positions, normals


def _only_recuts(obj: Any) -> bool:
    """Tells whether faces that differ are only a Triangulate modifier's choice of diagonals."""
    kinds = {modifier.type for modifier in obj.modifiers if modifier.show_viewport}
    return "TRIANGULATE" in kinds and kinds.isdisjoint({"DECIMATE", "REMESH", "BOOLEAN", "WELD"})


def _matching_corners(corners: I32, mesh: Mesh) -> "np.typing.NDArray[np.intp]":
    """Finds for each corner of the mesh the nearest of `corners` that has the same vertex."""
    count = len(corners)
    places = np.arange(count)
    known = np.sort(corners.astype(np.int64) * count + places)
    wanted = mesh.corner_vertices.astype(np.int64) * count + places
    after = np.searchsorted(known, wanted).clip(max=count - 1)
    sides = np.stack([known[after], known[(after - 1).clip(min=0)]])
    distances = np.abs(sides - wanted) + count * (sides // count != mesh.corner_vertices)
    return np.asarray(sides[distances.argmin(axis=0), places] % count, np.intp)
