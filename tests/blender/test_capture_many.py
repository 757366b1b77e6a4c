"""Objects that share data are read once, and still each get what is their own."""

from itertools import pairwise

import numpy as np
import pytest

import meshport
from meshport.blender.capture.scene import capture
from meshport.snapshot.request import CaptureRequest
from tests.scenes import add_cube, add_material, add_primitive, link, reset

REQUESTS = CaptureRequest(loose_edges=True), CaptureRequest(properties=True, instance_paths=True)


@pytest.fixture(autouse=True)
def empty_scene():
    reset()


def captured(needs, chosen=None):
    return capture(chosen, needs, meshport.Report()).scene


@pytest.mark.parametrize("needs", REQUESTS)
def test_objects_of_one_mesh_keep_their_own_materials(needs):
    first = add_cube("A", materials=[add_material("Stone"), add_material("Moss")])
    slot = link("B", first.data).material_slots[1]
    slot.link = "OBJECT"
    slot.material = add_material("Gold")
    link("C", first.data)
    scene = captured(needs)
    names = [[scene.materials[index].name for index in node.materials] for node in scene.nodes]
    assert names == [["Stone", "Moss"], ["Stone", "Gold"], ["Stone", "Moss"]]
    assert [node.mesh for node in scene.nodes] == [0, 0, 0]


@pytest.mark.parametrize("needs", REQUESTS)
def test_a_hidden_instancer_does_not_show_the_mesh_that_it_shares(needs):
    shown = add_cube("A")
    instancer = link("B", shown.data)
    instancer.instance_type, instancer.show_instancer_for_viewport = "VERTS", False
    link("C", shown.data).parent = instancer
    nodes = captured(needs).nodes
    assert {node.name for node in nodes if node.mesh is not None} == {"A", "C"}


def test_objects_go_under_their_nearest_exported_ancestor():
    chain = [link(name, None) for name in "ABCDE"]
    for parent, child in pairwise(chain):
        child.parent = parent
    leaves = [link(f"Leaf{obj.name}", None) for obj in chain]
    for parent, leaf in zip(chain, leaves, strict=True):
        leaf.parent = parent
    nodes = captured(CaptureRequest(), {chain[1], *leaves}).nodes
    parents = {node.name: node.parent is not None and nodes[node.parent].name for node in nodes}
    assert parents == {"B": False, "LeafA": False} | {f"Leaf{name}": "B" for name in "BCDE"}


@pytest.mark.parametrize("segments", [3, 16, 17, 300])
def test_a_mesh_of_any_size_has_blenders_numbers(segments):
    data = add_primitive("cylinder", "Tube", arguments={"vertices": segments}).data
    (mesh,) = captured(CaptureRequest()).meshes
    assert np.array_equal(mesh.positions, [vertex.co for vertex in data.vertices])
    faces = np.split(mesh.corner_vertices, mesh.face_starts[1:-1])
    assert [list(face) for face in faces] == [list(face.vertices) for face in data.polygons]
    assert np.array_equal(mesh.uv_sets[0].values, [each.vector for each in data.uv_layers[0].uv])
    normals = [each.vector for each in data.corner_normals]
    assert np.allclose(mesh.per_corner(mesh.normals), normals, atol=1e-6)
