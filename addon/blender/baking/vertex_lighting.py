"""Bakes Cycles' lighting into vertex colours.

A probe is a tiny white square just above a vertex, which casts no shadow. Cycles bakes one texel
for each, so the probes of any number of objects and instances share a call.
"""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ... import _native
from ...core.arrays import F32, F64
from ...core.report import Error, Progress, Report, Steps, listed, quoted
from ...images.surface import split_tint
from ...snapshot import Attribute, Domain, Material, Mesh, Node, Scene
from ..capture.images import ImageLibrary
from .cache import BakeCache, BakedMap
from .cycles import BakingScene, CannotBake
from .surroundings import add_surroundings

MAX_CORNERS = 4_000_000
_TOO_BRIGHT, _NOTICED_SHARE = 1.25, 0.05  # of a textured surface, for a warning
_BATCH_SAMPLES = 1 << 22  # Esc waits for a batch
_BATCH_PROBES = 1 << 16
# As shares of the way from a vertex to the middle of its faces:
_INSET = 0.1  # keeps a probe out of a wall that its face ends at
_LIFT = 0.01
_PRECISION = 2e-5  # the least size, as a share of the coordinates, that float32 keeps in shape


class _Probes(NamedTuple):
    """One probe for each vertex and normal of a mesh, in the mesh's own space."""

    positions: F64
    normals: F64
    reach: F64  # the mean distance to the middle of its faces
    of_corners: NDArray[np.intp]


def bake_vertex_lighting(scene: Scene, samples: int, report: Report) -> Steps[Scene]:
    """Returns the snapshot with light in each lit mesh's first colour set, and prelit materials.

    Blender's scene must be evaluated as it was for the capture. If Cycles cannot bake, this warns
    and returns the snapshot as it is.
    """
    lit = {i: node.mesh for i, node in enumerate(scene.nodes) if node.mesh is not None}
    lit = {i: mesh for i, mesh in lit.items() if _is_lit(scene, scene.nodes[i], scene.meshes[mesh])}
    if not lit:
        return scene
    _check_size(scene, lit)
    probes: dict[int, _Probes] = {}
    placed = []
    for index, mesh in lit.items():
        yield Progress(0.0, "Preparing the lighting")
        if mesh not in probes:
            probes[mesh] = _probes(scene.meshes[mesh])
        placed.append(_in_world(probes[mesh], scene.nodes[index].matrix))
    try:
        light = yield from _measure(np.concatenate(placed), samples, report)
    except CannotBake as failure:
        report.warn(
            "NOT_BAKED",
            f"The game must light the model. Its lighting was not baked, because {failure}",
        )
        return scene
    parts = np.split(light, np.cumsum([len(each) for each in placed])[:-1])
    by_node = (
        (index, part[probes[mesh].of_corners])
        for (index, mesh), part in zip(lit.items(), parts, strict=True)
    )
    return _with_light(scene, by_node, report)


def _is_lit(scene: Scene, node: Node, mesh: Mesh) -> bool:
    return any(not scene.material(node.materials[slot]).unlit for slot in mesh.used_slots())


def _check_size(scene: Scene, lit: dict[int, int]) -> None:
    sizes = {index: len(scene.meshes[mesh].corner_vertices) for index, mesh in lit.items()}
    if (total := sum(sizes.values())) > MAX_CORNERS:
        largest = scene.nodes[max(sizes, key=sizes.__getitem__)].name
        raise Error(
            "OUT_OF_RANGE",
            f"The lit objects have {total:,} face corners, and bake_lighting takes "
            f"{MAX_CORNERS:,}; simplify {quoted(largest)}, or export the level in parts",
        )


def _probes(mesh: Mesh) -> _Probes:
    assert mesh.normals
    normals = mesh.per_corner(mesh.normals).astype(np.float64)
    keys = np.column_stack([mesh.corner_vertices, np.rint(normals * 1000)]).astype(np.int32)
    _, first, of_corners = np.unique(keys.view("V16").ravel(), True, True)
    corners = mesh.positions[mesh.corner_vertices].astype(np.float64)
    starts = mesh.face_starts.astype(np.intp)
    middles = np.add.reduceat(corners, starts[:-1]) / np.diff(starts)[:, None]
    inward = middles[mesh.corner_faces()] - corners
    columns = *inward.T, np.linalg.norm(inward, axis=1)
    sums = np.column_stack([np.bincount(of_corners, column) for column in columns])
    means = sums / np.bincount(of_corners)[:, None]
    normals, inward = normals[first], means[:, :3]
    inward -= normals * (inward * normals).sum(axis=1, keepdims=True).clip(max=0)  # never below
    return _Probes(corners[first] + _INSET * inward, normals, means[:, 3:], of_corners)


def _in_world(probes: _Probes, matrix: F64) -> F32:
    """Returns the four corners of each probe, as (probes, 4, 3)."""
    linear = matrix[:3, :3]
    normals = probes.normals @ np.linalg.pinv(linear)
    normals[~normals.any(axis=1)] = 0, 0, 1
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    centres = probes.positions @ linear.T + matrix[:3, 3]
    lift = _LIFT * probes.reach * np.linalg.norm(linear, axis=0).min()
    least = _PRECISION * np.abs(centres).max(axis=1, keepdims=True).clip(min=0.1)
    size = np.maximum(lift / 2, least)
    centres += 2 * size * normals
    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    across *= size / np.linalg.norm(across, axis=1, keepdims=True)
    along = np.cross(normals, across)
    offsets = np.stack([-across - along, across - along, across + along, along - across], axis=1)
    squares: F32 = (centres[:, None] + offsets).clip(-1e18, 1e18).astype(np.float32)
    return squares


def _measure(squares: F32, samples: int, report: Report) -> Steps[F32]:
    """Returns the light that a white, matt surface gives back at each probe."""
    cache, parts, fresh = BakeCache(), [], 0
    made: list[Any] = []
    with BakingScene(ImageLibrary(report).blender_image) as cycles, ExitStack() as stack:
        stack.callback(bpy.data.batch_remove, made)
        surroundings = add_surroundings(cycles.for_light(samples), made)
        settings = repr((_native.VERSION, bpy.app.version, samples)).encode() + surroundings
        step = min(_BATCH_SAMPLES // samples, _BATCH_PROBES)
        for start in range(0, len(squares), step):
            yield Progress(start / len(squares), "Baking the lighting")
            batch = squares[start : start + step]
            key = hashlib.sha256(settings + batch.tobytes()).hexdigest()[:32]
            baked = cache.load(key)
            if baked is None:
                light = np.nan_to_num(cycles.bake_light(batch)).clip(0, 1e6)
                baked = BakedMap(light, light.mean(axis=0), 1.0, light.min(0), light.max(0))
                cache.save(key, baked)
                fresh += len(batch)
            parts.append(baked.texels)
    if fresh:
        cache.trim()
    report.count("vertices_lit", fresh)
    return np.concatenate(parts)


def _with_light(scene: Scene, by_node: Iterator[tuple[int, F32]], report: Report) -> Scene:
    """Gives each of those nodes a mesh of its own, with the light at each corner as its colour."""
    default = len(scene.materials)  # stands for empty slots
    originals = *scene.materials, scene.material(None)
    # A tint goes into the vertices, where it leaves room for light above 1, unless a clip sets it.
    keyed = {t.item for clip in scene.clips for t in clip.tracks if t.target == "material"}
    materials, tints = zip(
        *(_prelit(each, i in keyed) for i, each in enumerate(originals)), strict=True
    )
    nodes, meshes, clipped = list(scene.nodes), list(scene.meshes), set()
    for index, light in by_node:
        node = nodes[index]
        assert node.mesh is not None
        mesh = scene.meshes[node.mesh]
        slots = tuple(default if each is None else each for each in node.materials)
        colors = np.ones((len(light), 4), np.float32)
        if mesh.color_sets:
            colors[:] = mesh.per_corner(mesh.color_sets[0])
        corner_slots = None if mesh.face_slots is None else mesh.face_slots[mesh.corner_faces()]
        for slot in mesh.used_slots():
            material = originals[slots[slot]]
            if material.unlit:
                continue
            chosen = slice(None) if corner_slots is None else corner_slots == slot
            paint = colors[chosen, :3] if material.base_color.vertex_color else 1
            shade = paint * light[chosen] * tints[slots[slot]]
            is_textured = material.base_color.texture or material.graph
            if is_textured and (shade.max(axis=1) > _TOO_BRIGHT).mean() > _NOTICED_SHARE:
                clipped.add(node.name)
            colors[chosen, :3] = shade.clip(0, 1)
        sets = Attribute(colors, Domain.CORNER), *mesh.color_sets[1:]
        nodes[index] = node._replace(mesh=len(meshes), materials=slots)
        meshes.append(replace(mesh, color_sets=sets))
    if clipped:
        report.warn(
            "LIGHT_CLIPPED",
            f"The light on {listed(sorted(clipped))} is brighter than a vertex colour can make a "
            "texture, so they are darker than in Cycles; dim the lamps, and brighten the textures",
            len(clipped),
        )
    return replace(scene, nodes=tuple(nodes), meshes=tuple(meshes), materials=materials)


def _prelit(material: Material, keeps_tint: bool) -> tuple[Material, F32]:
    """Returns the material for lit vertex colours, and the tint that those must take over."""
    if material.unlit:
        return material, np.ones(3, np.float32)
    color, tint = (
        (material.base_color, (1, 1, 1)) if keeps_tint else split_tint(material.base_color)
    )
    color = replace(color, vertex_color=True)
    return replace(material, base_color=color, prelit=True), np.array(tint, np.float32)
