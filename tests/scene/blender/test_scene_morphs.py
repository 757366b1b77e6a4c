"""Morph targets in .scene files, blended by the independent reader beside Blender."""

import bpy
import numpy as np
import pytest

import meshport
from meshport.blender.capture import shape_keys
from meshport.commands import inspect_file
from meshport.core.report import Error
from tests.blender.surfaces import world_points
from tests.scene.blender.scene_files import assert_shows, export, in_all_axes, warned
from tests.scenes import (
    add_action,
    add_cube,
    add_material,
    add_node,
    add_primitive,
    add_rig,
    bind,
    link,
    principled,
)


def add_keys(obj, **values):
    """Keys that each move every second vertex at random."""
    random = np.random.default_rng(1)
    obj.shape_key_add(name="Basis")
    for name, value in values.items():
        key = obj.shape_key_add(name=name, from_mix=False)
        for point in key.data[:][::2]:
            point.co = np.array(point.co) + random.uniform(-0.1, 0.1, 3)
        key.slider_min, key.slider_max, key.value = -1, 2, value
    return obj.data.shape_keys.key_blocks


def add_face(**properties):
    face = add_primitive("uv_sphere", "Face", (), {"segments": 6, "ring_count": 4}, **properties)
    return face, add_keys(face, Smile=0.25, Blink=0, Frown=1)


def assert_blends(scene, obj, nodes=None, pose=None, tolerance=1e-5):
    """Each vertex is where Blender has it, as the keys stand and at other weights."""
    nodes = nodes or [scene[obj.name]]
    keys, names = obj.data.shape_keys.key_blocks, [morph.name for morph in nodes[0].morphs]

    def points(weights):
        return scene.to_blender(np.concatenate([node.points(pose, weights) for node in nodes]))

    standing = world_points(obj)
    matches = np.linalg.norm(points(None)[:, None] - standing, axis=2).argmin(axis=1)
    assert len(set(matches)) == len(standing)
    assert np.abs(points(None) - standing[matches]).max() < 1e-5
    mixes = np.random.default_rng(2).uniform(-1, 2, (2, len(names)))
    for weights in (np.zeros(len(names)), *np.identity(len(names)), *mixes):
        for name, weight in zip(names, weights, strict=True):
            keys[name].value = weight
        assert np.abs(points(weights) - world_points(obj)[matches]).max() < tolerance


@in_all_axes
def test_keys_blend_as_in_blender_and_the_mesh_is_as_it_stands(tmp_path, axes):
    face, keys = add_face(location=(1, 2, 3), scale=(1, -2, 3))
    scene, report = export(tmp_path, axes=axes)
    assert not report.warnings
    assert [key.value for key in keys[1:]] == [0.25, 0, 1]
    assert len(bpy.data.shape_keys) == len(bpy.data.scenes) == 1
    assert [morph[:3] for morph in scene["Face"].morphs] == [
        ("Smile", 0.25, (-1, 2)),
        ("Blink", 0, (-1, 2)),
        ("Frown", 1, (-1, 2)),
    ]
    assert_shows(scene)
    assert_blends(scene, face)


def test_reference_keys_vertex_groups_and_mute_count(tmp_path):
    face, keys = add_face()
    face.vertex_groups.new(name="Half").add(range(10), 0.5, "REPLACE")
    keys["Smile"].vertex_group = "Half"
    keys["Blink"].relative_key = keys["Smile"]
    keys["Frown"].mute = True
    scene, report = export(tmp_path)
    assert not report.warnings
    assert [morph.name for morph in scene["Face"].morphs] == ["Smile", "Blink"]
    assert_blends(scene, face)


@pytest.mark.parametrize("kind", ["MIRROR", "SUBSURF", "ARRAY", "TRIANGULATE"])
def test_keys_pass_through_modifiers(tmp_path, kind):
    face = add_cube("Face")
    for vertex in face.data.vertices:
        vertex.co.x += 2
    add_keys(face, Smile=0.5, Blink=0)
    modifier = face.modifiers.new("Modifier", kind)
    if kind == "ARRAY":
        modifier.use_relative_offset, modifier.use_constant_offset = False, True
        modifier.constant_offset_displace = (5, 0, 0)
    scene, report = export(tmp_path)
    assert not report.warnings
    assert_blends(scene, face)


def test_a_modifier_that_bends_keys_is_exact_as_it_stands_and_warns(tmp_path):
    face, _ = add_face()
    face.modifiers.new("Shell", "SOLIDIFY").thickness = 0.1
    scene, report = export(tmp_path)
    assert [notice.code for notice in report.warnings] == ["SHAPE_KEYS_APPROXIMATED"]
    assert_blends(scene, face, tolerance=0.05)


@pytest.mark.parametrize("shading", ["flat", "smooth", "mixed"])
def test_normals_that_are_equal_at_rest_turn_apart(tmp_path, shading):
    sheet = add_primitive("grid", "Sheet", (), {"x_subdivisions": 3, "y_subdivisions": 3})
    for face in sheet.data.polygons:
        face.use_smooth = shading == "smooth" or (shading == "mixed" and face.index > 3)
    keys = add_keys(sheet, Ripple=0, Fold=0)
    node = export(tmp_path, axes="blender")[0]["Sheet"]
    keys["Fold"].value = 1
    data = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    corners = np.array([triangle.loops for triangle in data.loop_triangles])
    wanted = np.array([normal.vector for normal in data.corner_normals])[corners]
    assert np.ptp(wanted, axis=(0, 1)).max() > 0.1
    assert np.abs(node.morphed([0, 1]).normals[node.mesh.faces[..., 2]] - wanted).max() < 1e-5


def test_morphs_come_before_the_skin(tmp_path):
    rig = add_rig(location=(1, 2, 0), rotation_euler=(0.2, 0, 1))
    face, _ = add_face(scale=(1, 2, 3))
    bind(face, rig)
    add_action(rig, "Nod", ("B0", "B1", "B2"))
    bpy.context.scene.frame_set(5)
    scene, _ = export(tmp_path)
    assert_blends(scene, face, pose=scene["Face"].clips["Nod"].poses[-1])


def test_each_material_of_a_baked_mesh_has_the_morphs(tmp_path):
    face, _ = add_face()
    marble = add_material("Marble")
    coordinates = add_node(marble.node_tree, "TexCoord").outputs["Object"]
    marble.node_tree.links.new(coordinates, principled(marble).inputs["Base Color"])
    for material in (marble, add_material("Plain")):
        face.data.materials.append(material)
    for polygon in face.data.polygons:
        polygon.material_index = polygon.index % 2
    scene, report = export(tmp_path, bake_size=64)
    assert not report.warnings
    assert "Albedo" in scene["Face_Marble"].material.textures
    assert_blends(scene, face, scene["Face"].children)


def test_only_meshes_with_the_same_keys_share_files(tmp_path):
    add_cube("A plain")
    keyed, other = add_cube("Keyed"), add_cube("Other")
    add_keys(keyed, Smile=0)
    add_keys(other, Blink=0, Frown=0)
    link("Twin", keyed.data)
    add_cube("Z plain")
    scene, _ = export(tmp_path)
    assert scene["Twin"].document["MorphDeltas"] == scene["Keyed"].document["MorphDeltas"]
    assert [len(node.morphs) for node in scene.drawn] == [0, 1, 2, 1, 0]
    assert_blends(scene, other)


def test_instances_and_driven_keys_have_morphs(tmp_path):
    face, keys = add_face()
    keys["Blink"].driver_add("value").driver.expression = "0.75"
    group = bpy.data.collections.new("Group")
    group.objects.link(face)
    bpy.context.scene.collection.objects.unlink(face)
    link("Copy", instance_type="COLLECTION", instance_collection=group, location=(5, 0, 0))
    scene, _ = export(tmp_path)
    assert [morph.weight for morph in scene["Face"].morphs] == [0.25, 0.75, 1]
    assert scene["Face"].morphs[1].positions.any()
    assert_shows(scene)


def test_a_pinned_key_is_what_shows(tmp_path):
    face, keys = add_face()
    keys["Blink"].relative_key = keys["Smile"]
    face.active_shape_key_index, face.show_only_shape_key = 2, True
    scene, report = export(tmp_path)
    assert not report.warnings
    assert [morph.weight for morph in scene["Face"].morphs] == [1, 1, 0]
    assert_shows(scene)


@pytest.mark.parametrize("cause", ["absolute", "other faces", "deltas", "engine"])
def test_keys_that_cannot_be_morphs_stay_as_they_stand(tmp_path, monkeypatch, cause):
    face, keys = add_face()
    if cause == "absolute":
        face.data.shape_keys.use_relative = False
    elif cause == "other faces":
        keys["Frown"].value = keys["Smile"].value = 0
        face.modifiers.new("Mirror", "MIRROR")
    elif cause == "deltas":
        monkeypatch.setattr(shape_keys, "MAX_DELTAS", 100)
    scene, report = export(tmp_path, dialect="engine" if cause == "engine" else "documented")
    assert [notice.code for notice in report.warnings] == ["SHAPE_KEYS_FIXED"]
    assert warned(report, "Face", cause)
    assert not scene["Face"].morphs
    assert_shows(scene)


def test_a_key_with_nan_is_refused_by_name(tmp_path):
    _, keys = add_face()
    keys["Blink"].data[0].co.x = float("nan")
    with pytest.raises(Error, match="Blink"):
        meshport.export_scene(tmp_path / "Level.scene")
    assert len(bpy.data.objects) == len(bpy.data.meshes) == len(bpy.data.scenes) == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dv 0 1 2 3\n", 'must be "morph 0"'),
        ("morph 0\nmorph 2\n", 'must be "morph 1"'),
        ("morph 0\ndv 8 1 2 3\n", "within the mesh's 8"),
        ("morph 0\ndv -1 1 2 3\n", "within the mesh's 8"),
        ("morph 0\ndn 1 1 2 3\ndn 1 1 2 3\n", "must rise"),
        ("morph 0\ndn 0 1 2\n", "3 finite numbers"),
        ("morph 0\ndv 0 1 2 1e39\n", "3 finite numbers"),
        ("morph 0\r\n\r\nmorph 1\r\n", "lists 1, but the .morph file holds 2"),
    ],
)
def test_inspect_finds_damage(tmp_path, text, words):
    add_keys(add_cube(), Smile=0)
    export(tmp_path)
    (tmp_path / "Level/meshes/Cube.morph").write_bytes(text.encode())
    inspection = inspect_file(tmp_path / "Level.scene")
    assert not inspection.valid
    assert warned(inspection.report, words)
