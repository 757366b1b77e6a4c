"""What Blender shows, read through its slow per-element API and nothing of ours."""

import bpy
import numpy as np
import pytest
from mathutils.kdtree import KDTree

from meshport import Error
from meshport.commands import open_input


def open_sample(path, **options):
    """Skips a file that the running Blender cannot open, or that has no faces."""
    try:
        open_input(path)
    except Error:
        if (path.name, bpy.app.version[:2]) != ("22_node_groups.blend", (4, 2)):
            raise
        pytest.skip("saved by a newer Blender")
    faces = visible_faces(**options)
    if not faces:
        pytest.skip("has no faces")
    return faces


def visible_faces(*, triangles=False):
    """(corners, material) for each face. A corner is its world position, UV and normal."""
    faces = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = instance.object
        if obj.type != "MESH" or not instance.show_self:
            continue
        matrix = instance.matrix_world.copy()
        for_normals = matrix.to_3x3().inverted_safe().transposed()
        mesh = obj.data
        layer = next((layer for layer in mesh.uv_layers if layer.active_render), None)
        materials = [slot.material and slot.material.name for slot in obj.material_slots] or [None]
        for polygon in mesh.loop_triangles if triangles else mesh.polygons:
            corners = [
                (
                    *(matrix @ mesh.vertices[mesh.loops[corner].vertex_index].co),
                    *(layer.uv[corner].vector if layer else (0, 0)),
                    *(for_normals @ mesh.corner_normals[corner].vector).normalized(),
                )
                for corner in (polygon.loops if triangles else polygon.loop_indices)
            ]
            material = materials[min(polygon.material_index, len(materials) - 1)]
            faces.append((np.array(corners[::-1] if matrix.is_negative else corners), material))
    return faces


def world_points(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


def assert_same_surfaces(expected, actual, *, normal_tolerance=0.02):
    """Pairs the faces one to one, in any order and from any first corner."""
    assert len(actual) == len(expected)
    size = max(np.abs(corners[:, :3]).max() for corners, _ in expected)
    tolerance = np.array([2e-6 * (1 + size)] * 3 + [2e-5] * 2 + [normal_tolerance] * 3)
    tree = KDTree(len(actual))
    for index, (corners, _) in enumerate(actual):
        tree.insert(corners[:, :3].mean(axis=0), index)
    tree.balance()

    def is_same(face, other):
        turns = (np.roll(other[0], turn, axis=0) for turn in range(len(other[0])))
        return (
            (face[1] or "default").replace(" ", "_") == (other[1] or "default")
            and len(face[0]) == len(other[0])
            and any((np.abs(corners - face[0]) <= tolerance).all() for corners in turns)
        )

    unpaired = set(range(len(actual)))
    for face in expected:
        near = [i for _, i, _ in tree.find_range(face[0][:, :3].mean(axis=0), 4 * tolerance[0])]
        match = next((i for i in near if i in unpaired and is_same(face, actual[i])), None)
        assert match is not None, (face, [actual[i] for i in near])
        unpaired.remove(match)
