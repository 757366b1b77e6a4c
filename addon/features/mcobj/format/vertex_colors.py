"""Makes the materials of an imported file show its vertex colours."""

from dataclasses import replace

import numpy as np

from ....snapshot import Attribute, Domain, Input, Material, Mesh, Scene

_FOR_BARE_FACES = Material(name="Vertex Colors", base_color=Input.of(1.0))


def with_vertex_tints(scene: Scene) -> Scene:
    """Returns the scene with a tint in each material that has a vertex that is not white.

    Coloured faces without a material get a white one.
    """
    tinted: set[int | None] = set()
    for node in scene.nodes:
        if node.mesh is not None:
            tinted.update(node.materials[slot] for slot in _colored_slots(scene.meshes[node.mesh]))
    if not tinted:
        return scene
    materials, nodes, meshes = list(scene.materials), list(scene.nodes), list(scene.meshes)
    if None in tinted:
        bare = len(materials)
        materials.append(_FOR_BARE_FACES)
        tinted.add(bare)
        nodes = [
            node._replace(materials=tuple(bare if i is None else i for i in node.materials))
            for node in nodes
        ]
    for index, material in enumerate(materials):
        if index in tinted:
            color = replace(material.base_color, vertex_color=True)
            materials[index] = replace(material, base_color=color)
    for node in nodes:
        if node.mesh is not None and not tinted.isdisjoint(node.materials):
            meshes[node.mesh] = _with_colors(meshes[node.mesh])
    return replace(scene, materials=tuple(materials), nodes=tuple(nodes), meshes=tuple(meshes))


def _colored_slots(mesh: Mesh) -> list[int]:
    if not (mesh.color_sets and mesh.face_count):
        return []
    corners = (mesh.per_corner(mesh.color_sets[0])[:, :3] != 1).any(axis=1)
    faces = np.logical_or.reduceat(corners, mesh.face_starts[: mesh.face_count].astype(np.intp))
    if mesh.face_slots is None:
        return [0] if faces.any() else []
    return [int(slot) for slot in np.unique(mesh.face_slots[faces])]


def _with_colors(mesh: Mesh) -> Mesh:
    """Gives white to a mesh without colours, which a tinted material would show as black."""
    if mesh.color_sets:
        return mesh
    white = Attribute(np.ones((len(mesh.positions), 4), np.float32), Domain.POINT)
    return replace(mesh, color_sets=(white,), color_names=("Color",))
