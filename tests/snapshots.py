"""Snapshots made by hand, for tests that need no Blender."""

from itertools import pairwise

import numpy as np

from meshport.snapshot import Attribute, Domain, Material, Mesh, Node, Scene

CUBE_CORNERS = [(i >> 2, i >> 1 & 1, i & 1) for i in range(8)]
CUBE_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_NORMALS = [(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)]


def mesh_of(positions, faces, name="Mesh", **fields):
    corners = np.array([vertex for face in faces for vertex in face], np.int32)
    starts = np.cumsum([0, *map(len, faces)]).astype(np.uint32)
    return Mesh(name, np.array(positions, np.float32).reshape(-1, 3), corners, starts, **fields)


def attribute(values, domain=Domain.CORNER):
    return Attribute(np.array(values, np.float32), domain)


def cube(**fields):
    """From 0 to 1 on each axis, with flat normals and the whole texture on each side."""
    defaults = {
        "normals": attribute(CUBE_NORMALS, Domain.FACE),
        "uv_sets": (attribute([(0, 0), (1, 0), (1, 1), (0, 1)] * 6),),
    }
    return mesh_of(CUBE_CORNERS, CUBE_SIDES, **defaults | fields)


def fan_triangles(mesh):
    starts = mesh.face_starts.tolist()
    fans = [(a, i, i + 1) for a, b in pairwise(starts) for i in range(a + 1, b - 1)]
    return np.array(fans, np.uint32).reshape(-1, 3)


def matrix(location=(0, 0, 0), scale=1):
    result = np.diag([*np.broadcast_to(scale, 3), 1]).astype(np.float64)
    result[:3, 3] = location
    return result


def scene_of(*nodes, meshes=None, materials=(), **fields):
    """Without nodes, one for the first mesh. A material may be given by its name alone."""
    return Scene(
        name="Test",
        nodes=nodes or (Node("Cube", matrix(), 0),),
        meshes=tuple(meshes or [cube()]),
        materials=tuple(Material(name=m) if isinstance(m, str) else m for m in materials),
        **fields,
    )
