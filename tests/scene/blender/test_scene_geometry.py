"""Hierarchy, instances and meshes in .scene files."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from tests.blender.surfaces import open_sample, visible_faces
from tests.files import sample_names
from tests.scene.blender.scene_files import (
    assert_shows,
    export,
    in_all_axes,
    in_both_dialects,
    unit,
    warned,
)
from tests.scenes import add_cube, add_material, add_primitive, add_rig, link


def add_family():
    """Three levels, with a parent inverse and shear."""
    top = add_cube("Top", location=(1, 2, 3), rotation_euler=(0.3, 0.2, 1), scale=(1, 2, 0.5))
    middle = add_primitive("cone", "Middle", parent=top, location=(0, 2, 1))
    middle.rotation_euler = (1, 0, 0.4)
    middle.matrix_parent_inverse = Matrix.Translation((4, 0, 1)) @ Matrix.Rotation(0.7, 4, "Y")
    return top, middle, add_cube("Leaf", parent=middle, location=(3, 0, 0), scale=(1, 1, 3))


def parents(scene):
    return {name: node.parent and node.parent.name for name, node in scene.nodes.items()}


def add_collection(name, *objects):
    collection = bpy.data.collections.new(name)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def add_instance(name, collection, **properties):
    return link(name, instance_type="COLLECTION", instance_collection=collection, **properties)


@in_all_axes
@in_both_dialects
def test_a_hierarchy_stands_where_blender_shows_it(tmp_path, axes, dialect):
    add_family()
    scene, report = export(tmp_path, axes=axes, dialect=dialect)
    assert_shows(scene)
    kept = {"Top": None, "Middle": "Top", "Leaf": "Middle"}
    assert parents(scene) == (kept if dialect == "documented" else dict.fromkeys(kept))
    assert not report.warnings


@pytest.mark.parametrize(("dialect", "roots"), [("documented", 3), ("engine", 1)])
def test_flatten_overrules_the_dialect(tmp_path, dialect, roots):
    add_family()
    scene, _ = export(tmp_path, dialect=dialect, flatten=roots == 3)
    assert len(scene.roots) == roots
    assert_shows(scene)


def test_a_selected_object_hangs_from_its_nearest_exported_ancestor(tmp_path):
    top, middle, leaf = add_family()
    top.select_set(True)
    scene, _ = export(tmp_path, selected_only=True)
    assert parents(scene) == {"Top": None, "Leaf": "Top"}
    assert parents(export(tmp_path, [leaf, middle])[0]) == {"Middle": None, "Leaf": "Middle"}
    middle.data.clear_geometry()
    assert_shows(scene)


def test_one_collection_is_exported_alone(tmp_path):
    add_cube("Outside")
    bpy.context.scene.collection.children.link(add_collection("Props", add_cube("Inside")))
    assert list(export(tmp_path, collection="Props")[0].nodes) == ["Inside"]


def test_the_child_of_a_flat_parent_becomes_a_root(tmp_path):
    add_cube("Child", parent=link("Flat", scale=(1, 0, 1)), location=(1, 2, 3))
    scene, report = export(tmp_path, axes="blender")
    assert scene["Child"].parent is None
    assert np.allclose(scene["Child"].world.T, bpy.data.objects["Child"].matrix_world)
    assert warned(report, "Child")


@in_all_axes
def test_an_object_on_a_bone_stands_where_blender_shows_it(tmp_path, axes):
    rig = add_rig(location=(1, 0, 2))
    rig.pose.bones["B0"].rotation_quaternion = (0.8, 0.6, 0, 0)
    add_cube("Sword", parent=rig, parent_type="BONE", parent_bone="B1", location=(1, 0, 0))
    assert_shows(export(tmp_path, axes=axes)[0])


@in_all_axes
def test_a_mirrored_duplicate_gets_its_own_mesh_and_faces_outwards(tmp_path, axes):
    first = add_primitive("cone", "First")
    link("Same", first.data, location=(3, 0, 0))
    link("Mirrored", first.data, location=(6, 0, 0), scale=(-1, 1, 2))
    scene, _ = export(tmp_path, axes=axes)
    assert_shows(scene)
    assert scene["First"].mesh.path == scene["Same"].mesh.path != scene["Mirrored"].mesh.path
    assert set(scene["First"].mesh.tangents[:, 3]) == set(-scene["Mirrored"].mesh.tangents[:, 3])
    for node in scene.drawn:
        a, b, c = node.points()[node.mesh.faces[..., 0].T]
        normals = node.mesh.normals[node.mesh.faces[:, 0, 2]] @ np.linalg.inv(node.world[:3, :3]).T
        assert ((np.cross(b - a, c - a) * normals).sum(axis=1) > 0).all()
    scene, _ = export(tmp_path, axes=axes, mirrored_meshes=False)
    assert scene["First"].mesh.path == scene["Mirrored"].mesh.path


@in_both_dialects
def test_each_used_material_gets_a_node(tmp_path, dialect):
    materials = [add_material(name) for name in ("Wood", "Unused", "Iron")]
    box = add_cube("Box", materials=materials, location=(1, 2, 3))
    box.data.shade_smooth()
    box.data.polygons[1].material_index = 2
    link("Other", box.data).material_slots[0].link = "OBJECT"
    bpy.data.objects["Other"].material_slots[0].material = add_material("Glass")
    scene, _ = export(tmp_path, dialect=dialect)
    assert_shows(scene)
    assert scene["Box"].mesh is None
    assert [len(scene[f"Box_{name}"].mesh.faces) for name in ("Wood", "Iron")] == [10, 2]
    assert not list(tmp_path.rglob("Unused*"))


def test_nested_instances_share_one_mesh(tmp_path):
    inner = add_collection("Inner", add_cube("Rock", location=(0, 0, 1)))
    pair = [add_instance(f"Pile{i}", inner, location=(2 * i, 0, 0)) for i in range(2)]
    outer = add_collection("Outer", *pair)
    for i in range(3):
        add_instance(f"Field{i}", outer, location=(0, 3 * i, 0), rotation_euler=(0, 0, i))
    scene, _ = export(tmp_path)
    assert_shows(scene)
    assert [root.name for root in scene.roots] == ["Field0", "Field1", "Field2"]
    assert (len(scene.drawn), len(list(tmp_path.rglob("*.mesh")))) == (6, 1)


def test_a_linked_collection_may_repeat_a_local_name(tmp_path):
    collection = add_collection("Kit", add_primitive("cone", "Prop"))
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {collection})
    bpy.data.batch_remove([collection, *bpy.data.objects, *bpy.data.meshes])
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    add_cube("Prop")
    for i in (1, 2):
        add_instance(f"Kit{i}", wanted.collections[0], location=(3 * i, 0, 0))
    scene, _ = export(tmp_path)
    assert_shows(scene)
    assert len({node.mesh.path for node in scene.drawn}) == 2


def test_equal_meshes_share_a_file_and_pools_hold_nothing_twice(tmp_path):
    add_cube("A"), add_cube("B", location=(2, 0, 0))
    scene, _ = export(tmp_path)
    mesh = scene["A"].mesh
    assert mesh.path == scene["B"].mesh.path
    assert (len(mesh.positions), len(mesh.normals), len(mesh.uvs)) == (8, 6, 14)
    assert len(np.unique(mesh.tangents, axis=0)) == len(mesh.tangents)


def test_modifiers_are_applied_unless_switched_off(tmp_path):
    cube = add_cube()
    plain = visible_faces(triangles=True)
    cube.modifiers.new("Smooth", "SUBSURF").render_levels = 2
    assert_shows(export(tmp_path)[0])
    assert_shows(export(tmp_path, apply_modifiers=False)[0], plain)
    assert len(export(tmp_path, eval_mode="render")[0]["Cube"].mesh.faces) == 12 * 16


def test_text_has_a_mesh_and_an_object_without_faces_has_none(tmp_path):
    link("Sign", bpy.data.curves.new("Sign", "FONT")).data.body = "Hi"
    add_primitive("circle", "Wire")
    scene, _ = export(tmp_path)
    assert scene["Wire"].mesh is None
    assert len(scene.drawn) == 1
    assert_shows(scene)


def blenders_tangents(mesh):
    """(position and UV, tangent, bitangent) of each corner."""
    mesh = mesh.copy()
    mesh.calc_tangents()
    uvs = mesh.uv_layers[0].uv
    places = [(*mesh.vertices[c.vertex_index].co, *uvs[c.index].vector) for c in mesh.loops]
    return map(
        np.array, (places, *zip(*((c.tangent, c.bitangent) for c in mesh.loops), strict=True))
    )


@in_all_axes
@in_both_dialects
@pytest.mark.parametrize("with_ngon", [False, True])
def test_tangents_are_blenders(tmp_path, axes, dialect, with_ngon):
    monkey = add_primitive("monkey", "Monkey")
    monkey.data.shade_smooth()
    for corner in monkey.data.loops:
        if monkey.data.vertices[corner.vertex_index].co.z > 0.6:
            monkey.data.uv_layers[0].uv[corner.index].vector.x *= -1
    places, tangents, bitangents = blenders_tangents(monkey.data)
    if with_ngon:
        add_primitive("circle", "Disc", arguments={"fill_type": "NGON"}, location=(9, 0, 0))
        monkey.select_set(True)
        bpy.context.view_layer.objects.active = monkey
        bpy.ops.object.join()
    scene, _ = export(tmp_path, axes=axes, dialect=dialect)
    mesh = scene["Monkey"].mesh
    p, t, n, g = mesh.faces[mesh.positions[mesh.faces[:, 0, 0], 0] < 5].reshape(-1, 4).T
    assert set(mesh.tangents[g, 3]) == {1, -1}
    green = -1 if axes == "y-up-left" else 1
    ours = green * mesh.tangents[g, 3:] * np.cross(mesh.normals[n], mesh.tangents[g, :3])
    columns = mesh.positions[p], mesh.tangents[g], ours
    position, tangent, bitangent = map(scene.to_blender, columns)
    expected = np.hstack([places, tangents, bitangents])
    for row in np.unique(np.hstack([position, mesh.uvs[t], tangent, bitangent]), axis=0):
        assert np.abs(expected - row).max(axis=1).min() < (0.005 if with_ngon else 1e-4)


@pytest.mark.parametrize("uvs", ["unwrapped", "collapsed", "none"])
def test_a_cylinder_with_ngon_caps_has_tangents_across_its_normals(tmp_path, uvs):
    data = add_primitive("cylinder", "Can", arguments={"vertices": 6}).data
    if uvs == "collapsed":
        data.uv_layers[0].uv.foreach_set("vector", [0.5] * 2 * len(data.loops))
    elif uvs == "none":
        data.uv_layers.remove(data.uv_layers[0])
    scene, _ = export(tmp_path)
    assert_shows(scene)
    mesh = scene["Can"].mesh
    tangents = mesh.tangents[mesh.faces[..., 3], :3]
    assert np.abs((mesh.normals[mesh.faces[..., 2]] * tangents).sum(axis=2)).max() < 1e-3
    if uvs == "unwrapped":
        points, places = mesh.positions[mesh.faces[..., 0]], mesh.uvs[mesh.faces[..., 1]]
        along_u = np.linalg.solve(np.diff(places, axis=1), np.diff(points, axis=1))[:, :1]
        assert np.allclose(tangents, unit(along_u), atol=1e-3)


@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_colours_reach_each_corner(tmp_path, domain):
    data = add_cube().data
    layer = data.color_attributes.new("Paint", "FLOAT_COLOR", domain)
    data.color_attributes.active_color_index = data.color_attributes.render_color_index = 0
    colors = np.random.default_rng(0).integers(0, 65, (len(layer.data), 4)) / 64
    layer.data.foreach_set("color", colors.ravel())
    owners = [c.vertex_index for c in data.loops] if domain == "CORNER" else range(8)
    expected = {(*data.vertices[v].co, *color) for v, color in zip(owners, colors, strict=True)}
    mesh = export(tmp_path, axes="blender")[0]["Cube"].mesh
    assert set(map(tuple, np.hstack([mesh.positions, mesh.colors]))) == expected
    assert export(tmp_path, vertex_colors=False)[0]["Cube"].mesh.colors is None


def test_custom_properties_are_kept(tmp_path):
    values = {"health": 3, "tag": 'é "x"\n', "path": [1.5, 2.0], "loot": {"gold": 2}}
    spawn = link("Spawn")
    for key, value in values.items():
        spawn[key] = value
    assert export(tmp_path)[0]["Spawn"].document["Properties"] == values
    assert "Properties" not in export(tmp_path, custom_properties=False)[0]["Spawn"].document


@pytest.mark.parametrize(
    "name", sample_names("scene/blend/*.blend", "scene/gltf/*.glb", "scene/gltf/*/*.gltf")
)
def test_every_sample_passes_inspection_and_shows_what_blender_shows(samples, tmp_path, name):
    faces = open_sample(samples / name, triangles=True)
    for corners, _ in faces:
        corners[:, :3] *= bpy.context.scene.unit_settings.scale_length
    export(tmp_path, dialect="engine", textures="copy")
    assert_shows(export(tmp_path, armatures=False)[0], faces)
