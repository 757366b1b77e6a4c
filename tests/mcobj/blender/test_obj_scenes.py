"""Scenes in real Blender, exported and read back by Blender's importer or our test reader."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

import meshport
from meshport.blender.capture.scene import capture
from meshport.features.mcobj.api import OBJ
from meshport.snapshot.request import CaptureRequest
from tests.blender.surfaces import assert_same_surfaces, open_sample, visible_faces
from tests.files import codes, contents, sample_names
from tests.readers.mcobj_header import read_strictly
from tests.readers.obj import read_obj
from tests.scenes import add_cube, add_material, add_node, add_primitive, link, reset, scene_state


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scène.obj"


def assert_round_trip(path, expected=None, **options):
    expected = expected or visible_faces()
    report = meshport.export_obj(path, **options)
    reset()
    bpy.ops.wm.obj_import(filepath=str(path), validate_meshes=False)
    assert_same_surfaces(expected, visible_faces())
    return report


@pytest.mark.parametrize("name", sample_names("**/*.blend", "**/*.glb", "**/*.gltf"))
def test_samples_come_back_through_blenders_importer(samples, path, name):
    assert_round_trip(path, open_sample(samples / name))


@pytest.mark.parametrize("split_blocks", [False, True])
def test_a_mixed_scene_comes_back(path, split_blocks):
    red, blue = add_material("red"), add_material("deep blue")
    monkey = add_primitive("monkey", "Monkey", [red, None, blue], rotation_euler=(1, 2, 3))
    monkey.modifiers.new("Smooth", "SUBSURF").levels = 1
    for polygon in monkey.data.polygons:
        polygon.material_index, polygon.use_smooth = polygon.index % 3, polygon.index > 99
    link("Mirrored", monkey.data, scale=(-1, 2, 1), location=(4, 0, 0), parent=monkey)
    own = link("Own Material", add_cube(materials=[red], location=(0, 9, 0)).data)
    own.material_slots[0].link = "OBJECT"
    own.material_slots[0].material = blue
    add_primitive("cylinder", "Cylinder", location=(0, 5, 0)).data.shade_smooth()
    bpy.ops.object.text_add(location=(0, 0, 5))
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, -5))
    bpy.context.object.data.bevel_depth = 0.1
    bpy.ops.object.metaball_add(location=(0, -5, 0))
    if split_blocks:  # merged into one object, whose normals Blender's importer may not keep
        expected = len(visible_faces())
        meshport.export_obj(path, split_blocks=True)
        assert (len(read_obj(path).faces), read_obj(path).names("o")) == (
            expected,
            ["deep_blue", "default", "red"],
        )
    else:
        assert assert_round_trip(path).warnings == []


def test_collection_and_geometry_node_instances_are_expanded(path):
    props = bpy.data.collections.new("Props")
    cube = add_cube("Crate", location=(0, 0, 1))
    bpy.context.scene.collection.objects.unlink(cube)
    props.objects.link(cube)
    for x in 2, 4:
        link("Pile", instance_type="COLLECTION", instance_collection=props, location=(x, 0, 0))
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    joined = tree.nodes.new("GeometryNodeGeometryToInstance")
    for kind in "GeometryNodeMeshCone", "GeometryNodeMeshIcoSphere":
        tree.links.new(tree.nodes.new(kind).outputs[0], joined.inputs[0])
    add_node(tree, "NodeGroupOutput", (0, joined.outputs[0]))
    add_cube("Field").modifiers.new("Scatter", "NODES").node_group = tree
    assert_round_trip(path)
    assert read_obj(path).names("o") == ["Field", "Field.001", "Crate", "Crate.001"]


def test_a_quarter_turn_keeps_whole_numbers_whole(path):
    add_cube(size=22, rotation_euler=(math.pi / 2, 0, math.pi))
    meshport.export_obj(path)
    obj = read_obj(path)
    assert {word for row in obj.rows["v"] for word in row} == {"11", "-11"}
    assert {word for row in obj.rows["vn"] for word in row} == {"0", "1", "-1"}


def test_a_small_cube_survives_far_from_the_origin(path):
    add_cube(size=1 / 16, location=(3_000_000, 0, 0))
    meshport.export_obj(path)
    assert np.ptp(read_obj(path).positions, axis=0).tolist() == [1 / 16] * 3


def test_bare_curves_and_loose_edges_become_lines(path):
    add_cube()
    add_primitive("circle", "Ring", arguments={"vertices": 5})
    bpy.ops.curve.primitive_bezier_curve_add()
    meshport.export_obj(path)
    assert len(read_obj(path).rows["l"]) == 5 + 12


def test_choosing_objects(path):
    a, b, c = (add_cube(name) for name in "abc")
    hidden = add_cube("hidden", hide_viewport=True)
    bpy.data.collections.new("Pair").objects.link(a)
    b.select_set(True)

    def exported(*objects, **options):
        report = meshport.export_obj(path, *objects, **options)
        return "".join(read_obj(path).names("o")), codes(report)

    assert exported() == ("abc", ["HIDDEN"])
    assert exported([c, a]) == ("ac", [])
    assert exported([c, hidden]) == ("c", ["HIDDEN"])
    assert exported(selected_only=True) == ("b", [])
    assert exported(collection="Pair") == ("a", [])
    with pytest.raises(meshport.Error, match='No collection is named "pair"; there are "Pair"'):
        exported(collection="pair")


def test_switches_leave_their_data_out(path):
    add_cube(location=(5, 5, 5))
    meshport.export_obj(path, uvs=False, object_groups=True)
    obj = read_obj(path)
    assert (obj.faces[0].uvs, obj.faces[0].normals.shape, obj.names("g")) == (
        None,
        (4, 3),
        ["Cube"],
    )
    path.with_suffix(".mtl").unlink()
    meshport.export_obj(
        path, normals=False, materials=False, apply_transform=False, triangulate=True
    )
    obj = read_obj(path)
    assert (len(obj.faces), obj.faces[0].normals, obj.positions.max()) == (12, None, 0.5)
    assert (obj.rows["mtllib"], obj.rows["usemtl"], list(contents(path.parent))) == (
        [],
        [],
        [path.name],
    )


@pytest.mark.parametrize("bitflags", [False, True])
def test_smooth_groups_divide_the_faces_as_blenders_do(path, bitflags):
    mesh = add_primitive("cylinder", "Cylinder").data
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=1)
    mesh.polygons[3].use_smooth = False
    bpy.ops.wm.obj_export(
        filepath=str(path), export_smooth_groups=True, smooth_group_bitflags=bitflags
    )
    expected = np.array([int(face.smoothing) for face in read_obj(path).faces])
    meshport.export_obj(path, smooth_groups=True, smooth_group_bitflags=bitflags)
    actual = np.array([int(face.smoothing) for face in read_obj(path).faces])
    assert (actual == 0).tolist() == (expected == 0).tolist()
    sides, caps = actual[0], actual[[30, 33]]
    assert sides not in caps
    assert not bitflags or not (caps & sides).any()


@pytest.mark.parametrize("kind", ["BYTE_COLOR", "FLOAT_COLOR"])
@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_vertex_colours_are_srgb(path, kind, domain):
    for item in add_cube().data.color_attributes.new("Paint", kind, domain).data:
        item.color_srgb = (0.2, 0.4, 1, 1)
    meshport.export_obj(path, colors=True)
    assert np.allclose(read_obj(path).numbers("v")[:, 3:], (0.2, 0.4, 1), atol=2e-4)


@pytest.mark.parametrize(
    ("options", "faces"),
    [
        ({}, 24 + 6),
        ({"apply_modifiers": False}, 6 + 6),
        ({"eval_mode": "render"}, 96 + 1),
    ],
)
def test_modifiers_and_render_settings(path, options, faces):
    add_cube().modifiers.new("Smooth", "SUBSURF").levels = 1
    add_primitive("plane", "Only Rendered", hide_viewport=True)
    add_cube("Only In Viewport", hide_render=True)
    before = scene_state()
    assert meshport.export_obj(path, **options).stats["faces"] == faces
    assert scene_state() == before


@pytest.mark.parametrize("mode", ["EDIT", "SCULPT"])
def test_other_modes_are_exported_and_restored(path, mode):
    add_cube()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode=mode)
    meshport.export_obj(path)
    assert [face.uvs.shape for face in read_obj(path).faces] == [(4, 2)] * 24
    assert bpy.context.object.mode == mode


@pytest.fixture
def moving_cube():
    cube = add_cube()
    for frame in 1, 2, 3:
        cube.location.x = 10 * frame
        cube.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(7)


@pytest.mark.usefixtures("moving_cube")
def test_an_animation_is_a_file_a_frame(path):
    before = scene_state()
    report = meshport.export_obj(path, animation=True, end_frame=3, center=True)
    files = [path.with_stem(f"scène000{frame}") for frame in (1, 2, 3)]
    assert report.files[:3] == files
    assert [read_obj(file).positions[:, 0].mean() for file in files] == [0, 10, 20]
    assert [read_strictly(file)["export_bounds_min"][0] for file in files] == [10, 20, 30]
    assert read_obj(files[2]).names("mtllib") == ["scène0003.mtl"]
    assert scene_state() == before


@pytest.mark.usefixtures("moving_cube")
def test_cancelling_at_any_step_leaves_everything_as_it_was(path):
    options = {"animation": True, "end_frame": 3, "eval_mode": "render"}
    fractions = [step.fraction for step in OBJ.steps(path, None, options)]
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-1] <= 1
    before = contents(path.parent), scene_state()
    for count in range(1, len(fractions) + 1):
        steps = OBJ.steps(path, None, options | {"scale": 2})
        for _ in range(count):
            next(steps)
        steps.close()
        assert (contents(path.parent), scene_state()) == before


@pytest.mark.parametrize("fault", ["vertex", "transform", "index"])
def test_broken_numbers_name_the_object_and_keep_the_earlier_export(path, fault):
    rock = add_cube("Rock")
    meshport.export_obj(path)
    before = contents(path.parent)
    if fault == "vertex":
        rock.data.attributes["position"].data.foreach_set("vector", np.full(24, np.nan, np.float32))
    elif fault == "index":
        rock.data.attributes[".corner_vert"].data.foreach_set(
            "value", np.full(24, 999999, np.int32)
        )
    else:
        rock.scale = rock.delta_scale = (1e30, 1, 1)
    rock.data.update_tag()
    with pytest.raises(meshport.Error, match=r'^"Rock": '):
        meshport.export_obj(path)
    assert contents(path.parent) == before


def test_a_scene_without_faces_is_refused(path):
    link("Empty")
    link("No Vertices", bpy.data.meshes.new("Nothing"))
    add_primitive("circle", "Ring")
    with pytest.raises(meshport.Error, match="Nothing to export"):
        meshport.export_obj(path.parent / "new" / "a.obj")
    assert list(path.parent.iterdir()) == []


def test_copies_that_differ_in_one_respect_are_not_taken_for_equal(path):
    materials = [add_material("A"), add_material("B")]
    meshes = [
        add_cube(f"Cube{i}", materials=materials, location=(3 * i, 0, 0)).data for i in range(7)
    ]
    meshes[2].vertices[7].co.x += 0.25
    meshes[3].uv_layers[0].uv[23].vector.x += 0.25
    meshes[4].polygons[5].material_index = 1
    meshes[5].shade_smooth()
    meshes[6].normals_split_custom_set_from_vertices(
        [v.co.normalized() + Vector((0, 0, 0.3)) for v in meshes[6].vertices]
    )

    assert len(capture(None, CaptureRequest(), meshport.Report())[0].meshes) == 6
    assert_round_trip(path)
