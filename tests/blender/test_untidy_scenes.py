"""Scenes as artists leave them, through every exporter: docs/what-is-exported.md."""

import bmesh
import bpy
import numpy as np
import pytest

import meshport
from tests.blender.surfaces import visible_faces
from tests.gamecube.blender import vmd_files
from tests.pivot.blender.pivot_bakes import Baked, scatter, unlinked
from tests.readers.obj import read_obj
from tests.readers.scene import Scene
from tests.readers.vmd import Model
from tests.scene.blender import scene_files
from tests.scenes import (
    add_action,
    add_cube,
    add_material,
    add_rig,
    bind,
    link,
    principled,
    reset,
    scene_state,
)

TURNED = {"location": (2, 1, 3), "rotation_euler": (0.3, 0.5, 0.7)}
SQUARE = np.array([(0, 0, 1), (4, 0, 1), (4, 4, 1), (0, 4, 1)])


def through_obj(folder):
    report = meshport.export_obj(folder / "a.obj", triangulate=True)
    return report, [
        f.positions[:, (0, 2, 1)] * (1, -1, 1) for f in read_obj(folder / "a.obj").faces
    ]


def through_scene(folder):
    report = meshport.export_scene(folder / "a.scene", axes="blender")
    nodes = Scene(folder / "a.scene").drawn
    return report, [face for node in nodes for face in node.points()[node.mesh.faces[..., 0]]]


def through_vmd(folder):
    report = meshport.export_vmd(folder / "a.vmd")
    return report, [corners for corners, _ in vmd_files.drawn_faces(Model(folder / "a.vmd"))]


def through_pivots(folder):
    baked = Baked(folder)
    mesh = baked.merged.data
    triangles = [[mesh.vertices[v].co[:] for v in face.vertices] for face in mesh.loop_triangles]
    bpy.data.meshes.remove(mesh)
    return baked.report, triangles


EXPORTERS = through_obj, through_scene, through_vmd, through_pivots


def moments(triangles):
    """Sums that any change of area, place or winding alters, whatever the order."""
    a, b, c = np.array(triangles)[..., :3].transpose(1, 0, 2)
    normals, centres = np.cross(b - a, c - a), np.insert((a + b + c) / 3, 3, 1, axis=1)
    return np.column_stack([normals, np.linalg.norm(normals, axis=1)]).T @ centres


def state():
    return scene_state(), [obj.use_dynamic_topology_sculpting for obj in bpy.data.objects]


def cube(name="Odd", **properties):
    return add_cube(name, **TURNED | properties)


def mesh(points, edges=(), faces=(), **properties):
    obj = link("Odd", bpy.data.meshes.new("Odd"), **properties)
    obj.data.from_pydata(points, edges, faces)
    return obj


def collect(obj, *, in_scene=True):
    collection = bpy.data.collections.new("Odd")
    obj.users_collection[0].objects.unlink(obj)
    collection.objects.link(obj)
    if not in_scene:
        return collection
    bpy.context.scene.collection.children.link(collection)
    return bpy.context.view_layer.layer_collection.children["Odd"]


def instance(collection, **properties):
    return link("Odd", instance_type="COLLECTION", instance_collection=collection, **properties)


def through_nodes(kind):
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, node, last = map(tree.nodes.new, ("NodeGroupInput", kind, "NodeGroupOutput"))
    tree.links.new(first.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], last.inputs[0])
    cube().modifiers.new("Nodes", "NODES").node_group = tree


def linked(folder, *, overridden=False):
    """Replaces the scene by a cube, and a rigged one from a library."""
    rig = add_rig()
    add_action(rig, "Sway", ["B1"])
    rig.data.pose_position = "REST"
    rig.pose.bones["B2"].location = (1, 2, 3)
    collection = collect(bind(cube(), rig), in_scene=False)
    collection.objects.link(rig)
    bpy.data.libraries.write(str(folder / "library.blend"), {collection})
    reset()
    add_cube()
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Odd"]
    if overridden:
        wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    else:
        bpy.context.scene.collection.children.link(wanted.collections[0])


def lose_library(folder):
    linked(folder)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))
    (folder / "library.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "level.blend"))


def add_pencil():
    add = "gpencil_add" if bpy.app.version < (4, 3) else "grease_pencil_add"
    getattr(bpy.ops.object, add)(type="STROKE")


def named(_):
    bpy.context.object.name = "Odd"


def assert_exports(folder, expected, warning=None, exporters=EXPORTERS):
    """`warning` must be the only one, and name what is odd."""
    before = state()
    for export in exporters:
        report, triangles = export(folder)
        assert np.allclose(moments(triangles), expected, atol=1e-3 * expected.max()), export
        assert [notice.code for notice in report.warnings] == [warning] * bool(warning), export
        assert all('"Odd"' in notice.message for notice in report.warnings)
        assert state() == before, export


def shown():
    return moments([corners for corners, _ in visible_faces(triangles=True)])


WHOLE = {
    "mirrored parent": lambda _: cube(parent=link("Top", scale=(-1, 2, 1))),
    "mirrored instance": lambda _: instance(collect(cube(), in_scene=False), scale=(1, -2, 1)),
    "mirrored rig": lambda _: bind(cube(), add_rig(scale=(-1, 1, 1))),
    "flattened": lambda _: mesh(SQUARE, faces=[range(4)], scale=(1, 2, 0)),
    "empty mesh": lambda _: mesh([]),
    "empty slots": lambda _: cube(materials=[None, None]),
    "bridged hole": lambda _: mesh(
        [*SQUARE, *SQUARE / (2, 2, 1) + (1, 1, 0)], faces=[(0, 1, 2, 6, 5, 4), (2, 3, 0, 4, 7, 6)]
    ),
    "text": lambda _: bpy.ops.object.text_add(),
    "drawn as bounds": lambda _: scatter(cube(display_type="BOUNDS"), unlinked(), 2),
    "excluded and instanced": lambda _: (
        setattr(layer := collect(cube()), "exclude", True),
        instance(layer.collection),
    ),
    "another scene": lambda _: (
        setattr(bpy.context.window, "scene", bpy.data.scenes.new("Second")),
        cube(),
    ),
    "linked": linked,
    "overridden": lambda folder: linked(folder, overridden=True),
}
LEFT_OUT = {
    "hidden": ("HIDDEN", lambda _: cube().hide_set(True)),
    "closed eye": ("HIDDEN", lambda _: setattr(collect(cube()), "hide_viewport", True)),
    "instancer": ("HIDDEN", lambda _: instance(collect(cube("In"), in_scene=False)).hide_set(True)),
    "excluded": ("EXCLUDED", lambda _: setattr(collect(cube()), "exclude", True)),
    "lost library": ("MISSING_LIBRARY", lose_library),
    "hair": ("NO_SURFACE", lambda _: named(bpy.ops.object.curves_random_add())),
    "volume": ("NO_SURFACE", lambda _: named(bpy.ops.object.volume_add())),
    "strokes": ("NO_SURFACE", lambda _: named(add_pencil())),
    "node points": ("NO_SURFACE", lambda _: through_nodes("GeometryNodeMeshToPoints")),
    "node curves": ("NO_SURFACE", lambda _: through_nodes("GeometryNodeMeshToCurve")),
    "particles": ("NO_SURFACE", lambda _: mesh([]).modifiers.new("Dust", "PARTICLE_SYSTEM")),
}


@pytest.mark.parametrize("case", WHOLE)
def test_what_blender_shows_is_exported(tmp_path, case):
    add_cube()
    WHOLE[case](tmp_path)
    assert_exports(tmp_path, shown())


@pytest.mark.parametrize("case", LEFT_OUT)
def test_what_is_left_out_is_named(tmp_path, case):
    add_cube()
    expected, (warning, add) = shown(), LEFT_OUT[case]
    add(tmp_path)
    assert_exports(tmp_path, expected, warning)


def test_a_volume_that_nodes_turn_into_a_mesh_is_not_missed(tmp_path):
    bpy.ops.object.volume_add()
    tree = bpy.data.node_groups.new("Meshed", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = "GeometryNodeVolumeCube", "GeometryNodeVolumeToMesh", "NodeGroupOutput"
    fog, mesher, output = map(tree.nodes.new, kinds)
    tree.links.new(fog.outputs[0], mesher.inputs[0])
    tree.links.new(mesher.outputs[0], output.inputs[0])
    bpy.context.object.modifiers.new("Nodes", "NODES").node_group = tree
    assert not meshport.export_obj(tmp_path / "a.obj").warnings
    assert len(read_obj(tmp_path / "a.obj").faces)


def test_points_and_lines_are_named_where_they_are_lost(tmp_path):
    add_cube()
    mesh(SQUARE, edges=[(0, 1)])
    assert_exports(tmp_path, shown(), None, [through_obj])
    assert_exports(tmp_path, shown(), "LOOSE_EDGES", [through_vmd])
    assert_exports(tmp_path, shown(), "NO_SURFACE", [through_scene, through_pivots])


def test_a_closed_collection_is_exported_when_asked_for(tmp_path):
    collect(cube()).hide_viewport = True
    assert not meshport.export_obj(tmp_path / "a.obj", collection="Odd").warnings
    assert len(read_obj(tmp_path / "a.obj").faces) == 6


def show_in_another_scene(objects):
    scene = bpy.context.window.scene = bpy.data.scenes.new("Second")
    for obj in objects:
        scene.collection.objects.link(obj.copy())


AFTER_EDITING = {
    "as it is": lambda *_: None,
    "deselected": lambda first, *_: first.select_set(False),
    "another selected": lambda *objects: objects[2].select_set(True),
    "another scene": lambda *objects: show_in_another_scene(objects),
    "another active": lambda *objects: setattr(
        bpy.context.view_layer.objects, "active", objects[2]
    ),
}


@pytest.mark.parametrize("case", AFTER_EDITING)
def test_edits_under_way_are_exported(tmp_path, case):
    other, first, second = add_cube(), cube(), cube(location=(5, 0, 0))
    for obj in (first, second):
        obj.select_set(True)
        obj.scale.x = 3
    expected = shown()
    bpy.ops.object.mode_set(mode="EDIT")
    for obj in (first, second):
        obj.scale.x = 1
        for vertex in (edited := bmesh.from_edit_mesh(obj.data)).verts:
            vertex.co.x *= 3
        edited.normal_update()
        bmesh.update_edit_mesh(obj.data)
    AFTER_EDITING[case](first, second, other)
    assert_exports(tmp_path, expected)


def test_an_object_that_was_disabled_in_edit_mode_stays_in_it(tmp_path):
    add_cube()
    expected, obj = shown(), cube()
    bpy.ops.object.mode_set(mode="EDIT")
    obj.hide_viewport = True
    assert_exports(tmp_path, expected, "HIDDEN")


@pytest.mark.parametrize("mode", ["multires", "dyntopo", "WEIGHT_PAINT", "TEXTURE_PAINT"])
def test_sculpting_and_painting_go_on(tmp_path, mode):
    obj = cube()
    if mode == "multires":
        bpy.ops.object.multires_subdivide(modifier=obj.modifiers.new("Detail", "MULTIRES").name)
    expected = shown()
    bpy.ops.object.mode_set(mode=mode if mode.isupper() else "SCULPT")
    if mode == "multires":
        bpy.context.view_layer.objects.active = None
    if mode == "dyntopo":
        bpy.ops.sculpt.dynamic_topology_toggle()
        through_obj(tmp_path)  # which stores the triangles that dyntopo made of the quads
        assert obj.use_dynamic_topology_sculpting
    assert_exports(tmp_path, expected)


def test_posing_goes_on_with_what_is_not_keyed_yet(tmp_path):
    obj, rig = cube(), add_rig()
    obj.keyframe_insert("location")
    add_action(rig, "Sway", ["B1"])
    bpy.ops.object.mode_set(mode="POSE")
    obj.location.z = rig.pose.bones["B1"].location.z = 9
    before = state()
    meshport.export_obj(tmp_path / "a.obj", animation=True, end_frame=2)
    bpy.data.meshes.remove(Baked(tmp_path, target="godot", save_model=True).merged.data)
    assert state() == before


@pytest.mark.parametrize("export", ["obj", "scene", "vmd"])
def test_unkeyed_changes_to_any_animated_property_survive(tmp_path, export):
    rig, material = add_rig(), add_material("Paint")
    obj = bind(cube(materials=[material]), rig)
    add_action(rig, "Sway", ["B1"])
    bone, bevel = rig.pose.bones["B1"], obj.modifiers.new("v1.2", "BEVEL")
    rig['a "b"'], bone["reach"], rig["gone"] = 1.0, [0.0, 0.0], 1
    obj.shape_key_add()
    changes = [
        (obj.shape_key_add(), "value", 0.25),
        (principled(material).inputs["Roughness"], "default_value", 0.125),
        (obj, "color", (0.0, 0.5, 0.0, 1.0)),
        (bevel, "segments", 3),
        (bevel, "affect", "VERTICES"),
        (rig, r'["a \"b\""]', 4.0),
        (bone, '["reach"]', (2.0, 3.0)),
    ]
    for holder, path, _ in [*changes, (rig, '["gone"]', None)]:
        holder.keyframe_insert(path)
    del rig["gone"]
    bpy.context.view_layer.update()
    for holder, path, value in changes:
        setattr(holder, path, value)
    options = {"animation": True, "end_frame": 2} if export == "obj" else {}
    getattr(meshport, f"export_{export}")(tmp_path / "a", **options)
    bpy.context.view_layer.update()
    for holder, path, value in changes:
        assert np.array_equal(holder.path_resolve(path), value), path


@pytest.mark.parametrize("keyed", [["hide_render"], ["hide_render", "hide_viewport"]])
def test_an_animation_follows_keyed_render_visibility(tmp_path, keyed):
    add_cube()
    obj = cube()
    for frame in (3, 2, 1):
        obj.hide_render, obj.hide_viewport = frame != 2, frame == 2 and len(keyed) > 1
        for path in keyed:
            obj.keyframe_insert(path, frame=frame)
    before = state()
    report = meshport.export_obj(tmp_path / "a", animation=True, end_frame=3, eval_mode="render")
    assert [len(read_obj(file).faces) for file in report.files[:3]] == [6, 12, 6]
    assert state() == before


def test_splines_keep_their_own_resolution(tmp_path):
    bpy.ops.curve.primitive_bezier_curve_add()
    curve = bpy.context.object.data
    curve.extrude, curve.render_resolution_u, curve.splines[0].resolution_u = 1, 20, 3
    meshport.export_obj(tmp_path / "a.obj", eval_mode="render")
    assert len(read_obj(tmp_path / "a.obj").faces) == 20
    assert (curve.resolution_u, curve.splines[0].resolution_u) == (12, 3)


@pytest.mark.parametrize("by_parent", [False, True])
def test_a_flattened_skin_is_named(tmp_path, by_parent):
    obj = bind(cube(parent=link("Top", **TURNED)), add_rig())
    (obj.parent if by_parent else obj).scale.z = 0
    for export in (through_scene, through_vmd):
        warnings = export(tmp_path)[0].warnings
        assert any(n.code == "ZERO_SCALE" and '"Odd": its scale' in n.message for n in warnings)


def test_a_header_is_read_from_beside_the_open_file(tmp_path):
    add_cube()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    meshport.export_obj("//a.obj", world_name="Near")
    assert meshport.read_header("//a.obj").world_name == "Near"


def test_a_linked_rig_has_the_clips_of_a_local_one(tmp_path):
    linked(tmp_path)
    as_linked = scene_files.export(tmp_path)[0]["Odd"].clips["Sway"].poses
    bpy.ops.object.make_local(type="ALL")
    assert np.allclose(as_linked, scene_files.export(tmp_path)[0]["Odd"].clips["Sway"].poses)


def test_a_bake_in_place_merges_nothing(tmp_path):
    cube().data.uv_layers[0].name = "Other"
    add_cube()
    assert not Baked(tmp_path, in_place=True).report.warnings  # a merge renames one of the maps


def test_a_plant_of_instances_alone_can_be_rigged():
    holder = cube(instance_type="FACES", show_instancer_for_viewport=False)
    add_cube("Leaf", parent=holder, scale=(0.1, 0.2, 0.8))
    expected = shown()
    parts = meshport.rig_foliage(holder, report=meshport.Report())
    assert len(parts) == 6
    assert np.allclose(shown(), expected, atol=1e-3)
