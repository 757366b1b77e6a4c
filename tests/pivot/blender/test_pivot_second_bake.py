"""A second bake keeps what the artist added to the merged mesh."""

import bpy
import numpy as np
import pytest

import meshport
from tests.files import codes
from tests.scenes import add_cube, add_material


@pytest.fixture
def merged(tmp_path):
    """A bake of two cubes, on which everything that was added equals the vertex's X."""
    add_cube("Twig", location=(2, 0, 0), parent=add_cube("Oak"))
    obj = bpy.data.objects[meshport.bake_pivots(tmp_path).stats["merged_object"]]
    mesh, group = obj.data, obj.vertex_groups.new(name="Stiff")
    paint = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
    for loop, color in zip(mesh.loops, paint.data, strict=True):
        color.color = (mesh.vertices[loop.vertex_index].co.x + 1, 0, 0, 1)
    obj.shape_key_add(name="Basis")
    lift = obj.shape_key_add(name="Lift")
    for vertex in mesh.vertices:
        group.add([vertex.index], (vertex.co.x + 1) / 4, "REPLACE")
        lift.data[vertex.index].co.z += vertex.co.x
    mesh.materials.append(add_material("Moss"))
    mesh["note"] = "mine"
    return obj


def additions(obj, limit=np.inf):
    """Each addition's distance from the X that it stood for, on the vertices up to `limit`."""
    mesh = obj.data
    assert (mesh.materials.keys(), mesh["note"]) == (["Moss"], "mine")
    assert obj.vertex_groups.keys() == ["Stiff"]
    lift, errors = mesh.shape_keys.key_blocks["Lift"].data, []
    for loop, color in zip(mesh.loops, mesh.color_attributes["Paint"].data, strict=True):
        vertex = mesh.vertices[loop.vertex_index]
        if vertex.co.x < limit:
            weight, raised = vertex.groups[0].weight, lift[vertex.index].co.z - vertex.co.z
            values = color.color[0] - 1, weight * 4 - 1, raised
            errors += [value - vertex.co.x for value in values]
    assert errors
    return np.abs(errors).max()


def test_additions_survive_any_number_of_bakes(merged, tmp_path):
    for _ in range(2):
        assert not meshport.bake_pivots(tmp_path).warnings
        assert additions(merged) < 1e-6
    assert bpy.data.meshes.keys() == ["Oak", "Oak_merged", "Twig"]


def test_additions_stay_on_their_parts_when_another_part_comes(merged, tmp_path):
    add_cube("A Leaf", location=(9, 0, 0), parent=bpy.data.objects["Oak"])
    assert not meshport.bake_pivots(tmp_path).warnings
    assert len(merged.data.vertices) == 24
    assert additions(merged, limit=5) < 1e-6


@pytest.mark.parametrize("change", ["a part moves", "the artist sculpts"])
def test_what_cannot_be_carried_over_stays_in_the_file(change, merged, tmp_path):
    earlier = merged.data
    if change == "a part moves":
        bpy.data.objects["Twig"].location.x = 7
    else:
        next(vertex for vertex in earlier.vertices if vertex.co.x > 2).co.y = 3
    assert codes(meshport.bake_pivots(tmp_path)) == ["EARLIER_MESH_KEPT"]
    assert (earlier.use_fake_user, earlier.name) == (True, "Oak_merged before")
    assert additions(merged, limit=1) < 1e-6


def test_an_untouched_mesh_is_replaced_without_a_word(tmp_path):
    oak = add_cube("Oak")
    merged = bpy.data.objects[meshport.bake_pivots(tmp_path).stats["merged_object"]]
    bpy.context.view_layer.objects.active = merged
    for mode in ("EDIT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
    oak.location.x = 3
    assert not meshport.bake_pivots(tmp_path).warnings
    assert bpy.data.meshes.keys() == ["Oak", "Oak_merged"]
