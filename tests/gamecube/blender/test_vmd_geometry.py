"""The scenegraph and the meshes of a VMD file, against what Blender shows."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from meshport import Error
from tests.benchmarks.scenes import smooth_triangles
from tests.blender.surfaces import open_sample, visible_faces
from tests.files import sample_names
from tests.gamecube.blender.vmd_files import EXACT_UVS, assert_shows, codes, export, to_blender
from tests.readers.vmd import FROM_BLENDER
from tests.scenes import add_cube, add_material, add_primitive, link


def add_faces(name, points, faces, edges=()):
    obj = link(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(points, edges, faces)
    return obj


def test_a_triangle_is_clockwise_with_y_up(tmp_path):
    add_faces("Face", [(0, -3, 0), (1, -3, 0), (0, -3, 2)], [(0, 1, 2)])
    model, _ = export(tmp_path)
    ((a, b, c),) = model.corners()
    assert sorted(map(tuple, (a, b, c))) == [(0, 0, 3), (0, 2, 3), (1, 0, 3)]
    assert np.cross(b - a, c - a)[2] < 0
    assert np.allclose(model.corners("normal"), (0, 0, 1))


def test_nodes_keep_their_parents_and_transforms(tmp_path):
    top = link("Top", location=(1, 2, 3), rotation_euler=(0.3, 0.2, 1), scale=(2, 2, 2))
    child = add_cube("Ärm", parent=top, location=(0, 2, 1), scale=(1, 2, 3))
    model, _ = export(tmp_path, formats=EXACT_UVS)
    assert (model["Top"].parent, model["Ärm"].parent) == (None, model["Top"].index)
    expected = FROM_BLENDER @ np.array(child.matrix_world) @ FROM_BLENDER.T
    assert np.allclose(model.worlds()[model["Ärm"].index], expected, atol=1e-5)
    assert_shows(model)


@pytest.mark.parametrize(
    "scale", [(-1, 1, 1), (1, -2, -1), (-1, -1, -1), (1, 3, 0.5), (1e-3, 1e-3, 1e-3)], ids=str
)
def test_mirrors_and_shear_reach_the_vertices(tmp_path, scale):
    top = add_primitive("monkey", "Top", rotation_euler=(0.3, 0.2, 1), scale=scale)
    middle = add_primitive("cone", "Middle", parent=top, location=(0, 4, 1))
    middle.rotation_euler = (0.7, 0, 0.4)
    middle.matrix_parent_inverse = Matrix.Rotation(0.5, 4, "Y")
    add_cube("Bottom", parent=middle, location=(3, 0, 0), scale=(1, -1, 2))
    assert_shows(export(tmp_path, formats=EXACT_UVS)[0])


def test_a_flattened_parent_keeps_its_place_and_its_children(tmp_path):
    flat = add_primitive("plane", "Flat", scale=(2, 3, 0), rotation_euler=(0.4, 0, 0))
    add_primitive("plane", "Child", parent=flat, location=(5, 0, 1))
    assert_shows(export(tmp_path, formats=EXACT_UVS)[0], normal_tolerance=2)


def test_instances_share_a_mesh_unless_mirrored(tmp_path):
    first = add_primitive("cone", "First", arguments={"vertices": 5})
    for index in range(1, 20):
        link(f"Copy{index}", first.data, location=(3 * index, 0, 0)).rotation_euler = (index, 2, 3)
    link("Mirror", first.data, location=(0, 5, 0), scale=(-1, 1, 1))
    model, _ = export(tmp_path, formats=EXACT_UVS)
    assert len(model.meshes) == 2
    assert_shows(model)


def test_each_material_gets_a_draw(tmp_path):
    cube = add_cube(materials=[add_material(name) for name in ("Red", "Unused", "Blue")])
    cube.data.polygons[0].material_index = 2
    model, _ = export(tmp_path, formats=EXACT_UVS)
    assert [material.name for material, _ in model["Cube"].draws] == ["Red", "Blue"]
    assert_shows(model)


def test_billboards_are_marked(tmp_path):
    for kind in ("none", "full", "y"):
        add_primitive("plane", kind)["vmd_billboard"] = kind
    model, _ = export(tmp_path)
    assert [model[kind].billboard for kind in ("none", "full", "y")] == [0, 1, 2]
    bpy.data.objects["y"]["vmd_billboard"] = "sideways"
    with pytest.raises(Error, match=r'"y".*"sideways".*none, full, y'):
        export(tmp_path)


@pytest.mark.parametrize("count", [255, 256, 257])
def test_no_index_is_all_ones(tmp_path, count):
    """GX drops such a vertex. The reader takes an index's width from the size of its array."""
    points = [(i, i % 2, 0) for i in range(count)]
    add_faces("Band", points, [(i, i + 1, i + 2)[:: 1 - i % 2 * 2] for i in range(count - 2)])
    model, _ = export(tmp_path)
    assert len(model.primitives[0].arrays["position"]) == count
    assert_shows(model)


def test_a_large_mesh_is_split_and_loses_nothing(tmp_path):
    mesh = smooth_triangles(140_000).data
    model, _ = export(tmp_path)
    assert len(model.primitives) == 2
    points, corners = np.empty(3 * len(mesh.vertices), "f4"), np.empty(len(mesh.loops), "i4")
    mesh.vertices.foreach_get("co", points)
    mesh.loops.foreach_get("vertex_index", corners)
    expected = points.reshape(-1, 3)[corners].reshape(-1, 3, 3).astype(float).sum(axis=1)
    actual = to_blender(model.corners()).sum(axis=1)
    assert np.array_equal(actual[np.lexsort(actual.T)], expected[np.lexsort(expected.T)])


def test_loose_edges_and_collapsed_faces_are_left_out_with_a_warning(tmp_path):
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0), (900, 0, 0)]
    add_faces("Scrap", points, [(0, 1, 2), (1, 2, 3)], [(0, 4)])
    add_faces("Wire", points, [], [(0, 1)])
    model, report = export(tmp_path, formats="position s16 14")
    assert len(model.corners()) == 1
    assert codes(report) == {"LOOSE_EDGES", "DEGENERATE_TRIANGLES"}
    assert np.abs(model.bounds).max() == 1


def test_a_scene_without_faces_is_refused(tmp_path):
    link("Empty")
    with pytest.raises(Error, match="Nothing to export"):
        export(tmp_path)
    assert not list(tmp_path.iterdir())


def test_scale_multiplies_every_position(tmp_path):
    add_cube("Child", parent=add_cube(location=(1, 2, 3)), location=(2, 0, 0))
    faces = visible_faces(triangles=True)
    for corners, _ in faces:
        corners[:, :3] *= 100
    assert_shows(export(tmp_path, scale=100, formats=EXACT_UVS)[0], faces)


@pytest.mark.parametrize(
    "name", sample_names("scene/blend/*.blend", "scene/gltf/*.glb", "scene/gltf/*/*.gltf")
)
def test_every_sample_shows_what_blender_shows(samples, tmp_path, name):
    faces = open_sample(samples / name, triangles=True)
    options = {"formats": EXACT_UVS, "max_texture_size": 64}
    export(tmp_path, **options)
    model, _ = export(tmp_path, armatures=False, **options)
    unlit = {material.name for material in model.materials if not material.channels[0, 0]}
    for corners, material in faces:
        corners[:, 5:] *= material not in unlit
    assert_shows(model, faces)
