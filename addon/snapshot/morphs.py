"""Moves meshes between the shape that they have in the scene and the one without their morphs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .mesh import Attribute, Mesh
from .scene import Scene


def blended(mesh: Mesh, weights: Sequence[float]) -> Mesh:
    """Returns the mesh with its morphs added at these weights. Normals are not normalised."""
    if not any(weights):
        return mesh
    used = [(np.float64(w), morph) for w, morph in zip(weights, mesh.morphs, strict=True) if w]
    positions = sum((weight * morph.positions for weight, morph in used), mesh.positions)
    normals = mesh.normals
    if normals:
        turns = (weight * morph.normals.values for weight, morph in used if morph.normals)
        normals = Attribute(sum(turns, normals.values).astype(np.float32), normals.domain)
    return replace(mesh, positions=positions.astype(np.float32), normals=normals)


def at_zero_weights(scene: Scene) -> Scene:
    """Takes the nodes' current weights out of meshes that were captured and baked with them.

    Adding them again gives what Blender shows, even where a modifier does not blend linearly.
    """
    meshes = list(scene.meshes)
    held = {n.mesh: n.morph_weights for n in scene.nodes if n.morph_weights and n.mesh is not None}
    for index, weights in held.items():
        meshes[index] = blended(meshes[index], [-weight for weight in weights])
    return replace(scene, meshes=tuple(meshes))
