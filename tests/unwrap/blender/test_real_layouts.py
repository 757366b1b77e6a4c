"""UV layouts of Blender's primitives and of real models."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from meshport import _native
from tests.snapshots import attribute, mesh_of
from tests.unwrap.layouts import Layout

LEAST_FILLS = {"cube": 0.6, "uv_sphere": 0.55, "cylinder": 0.55, "cone": 0.5, "torus": 0.45}
LEAST_FILLS |= {"grid": 0.95, "monkey": 0.5}


def largest_mesh():
    data = max(bpy.data.meshes, key=lambda data: len(data.polygons))
    return mesh_of(
        [vertex.co[:] for vertex in data.vertices],
        [face.vertices[:] for face in data.polygons],
        triangles=np.uint32([triangle.loops[:] for triangle in data.loop_triangles]),
        uv_sets=(attribute([uv.vector[:] for uv in data.uv_layers[0].uv]),),
    )


def check_layout(mesh):
    layout = Layout(mesh, 512)
    layout.check(4)
    assert layout.stretch() == pytest.approx(1, abs=0.16)
    assert _native.uvs_are_bakeable(replace(mesh, uv_sets=(attribute(layout.uvs),)).handle)
    return layout


@pytest.mark.parametrize("name", LEAST_FILLS)
def test_primitives(name):
    getattr(bpy.ops.mesh, f"primitive_{name}_add")()
    mesh = largest_mesh()
    assert _native.uvs_are_bakeable(mesh.handle)
    assert check_layout(mesh).fill > LEAST_FILLS[name]


@pytest.mark.parametrize(
    ("path", "is_bakeable"),
    [
        ("scene/gltf/Fox.glb", True),
        ("scene/gltf/food_apple_01/food_apple_01_1k.gltf", True),
        ("pivot/plants/polyhaven_fern_02_b.glb", False),
    ],
)
def test_models(samples, path, is_bakeable):
    bpy.ops.import_scene.gltf(filepath=str(samples / path))
    mesh = largest_mesh()
    assert _native.uvs_are_bakeable(mesh.handle) is is_bakeable
    assert check_layout(mesh).fill > 0.45
