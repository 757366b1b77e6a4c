"""Reads Blender's meshes for the layout tests."""

import numpy as np

from tests.snapshots import attribute, mesh_of


def read_mesh(data):
    triangles = np.uint32([triangle.loops[:] for triangle in data.loop_triangles])
    uv_sets = tuple(attribute([uv.vector[:] for uv in layer.uv]) for layer in data.uv_layers[:1])
    positions = [vertex.co[:] for vertex in data.vertices]
    faces = [face.vertices[:] for face in data.polygons]
    return mesh_of(positions, faces, triangles=triangles, uv_sets=uv_sets)
