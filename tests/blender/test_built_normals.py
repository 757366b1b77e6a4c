"""The meshes that Meshport builds shade as their source says, and their normals turn with them."""

import math
from itertools import pairwise

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

import meshport
from tests.readers.obj import read_obj
from tests.scenes import add_primitive, link, reset

QUARTER_TURN = Matrix.Rotation(math.pi / 2, 4, "X")


def corner_normals(obj):
    """In the world, after modifiers."""
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    normals = np.array([normal.vector for normal in mesh.corner_normals])
    return normals @ np.array(obj.matrix_world.to_3x3()).T


def barrel():
    """A round side with flat ends."""
    obj = add_primitive("cylinder", "Shape", arguments={"vertices": 16})
    obj.data.shade_smooth()
    obj.data.set_sharp_from_angle(angle=1)
    return obj


def ball():
    obj = add_primitive("uv_sphere", "Shape")
    obj.data.shade_smooth()
    return obj


def bent(obj, step):
    """Leans the normals of every `step`th vertex."""
    normals = corner_normals(obj)
    vertices = np.array([corner.vertex_index for corner in obj.data.loops])
    normals[vertices % step == step // 2] += 0.2, 0.3, 0.1
    obj.data.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1, keepdims=True))
    return obj


SHAPES = {
    "barrel": barrel,
    "barrel, one vertex bent": lambda: bent(barrel(), 32),
    "barrel, all bent": lambda: bent(barrel(), 1),
    "ball, a few bent": lambda: bent(ball(), 100),
    "ball, all bent": lambda: bent(ball(), 1),
}


def imported(obj, folder):
    """The object after a trip through an OBJ file, and the normals that it had."""
    normals = corner_normals(obj)
    bpy.ops.wm.obj_export(filepath=str(folder / "a.obj"))
    reset()
    meshport.import_obj(folder / "a.obj")
    return bpy.context.scene.objects[0], normals


def turn_by_bone(obj):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Rig", "ARMATURE").object = rig
    rig.pose.bones[0].rotation_quaternion = QUARTER_TURN.to_quaternion()
    return obj


def turn_by_edit(obj):
    edited = bmesh.new()
    edited.from_mesh(obj.data)
    turn = obj.matrix_world.inverted() @ QUARTER_TURN @ obj.matrix_world
    for vertex in edited.verts:
        vertex.co = turn @ vertex.co
    edited.to_mesh(obj.data)
    edited.free()
    obj.data.update()
    return obj


def turn_by_join(obj):
    obj.matrix_world = QUARTER_TURN @ obj.matrix_world
    target = link("Target", bpy.data.meshes.new("Target"), rotation_euler=(0, 1, 2))
    bpy.context.view_layer.update()
    with bpy.context.temp_override(active_object=target, selected_editable_objects=[target, obj]):
        bpy.ops.object.join()
    return target


def assert_turns(obj, normals, turn):
    np.testing.assert_allclose(corner_normals(obj), normals, atol=2e-3)
    turned = normals @ np.array(QUARTER_TURN.to_3x3()).T
    np.testing.assert_allclose(corner_normals(turn(obj)), turned, atol=2e-3)


@pytest.mark.parametrize("turn", [turn_by_bone, turn_by_edit, turn_by_join])
@pytest.mark.parametrize("shape", SHAPES)
def test_imported_normals_turn_with_the_mesh(tmp_path, shape, turn):
    assert_turns(*imported(SHAPES[shape](), tmp_path), turn)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_merged_pivot_mesh_has_normals_that_turn(tmp_path, shape):
    normals = corner_normals(SHAPES[shape]())
    merged = meshport.bake_pivots(tmp_path, save_model=False).stats["merged_object"]
    assert_turns(bpy.data.objects[merged], normals, turn_by_bone)


@pytest.mark.parametrize(
    ("shape", "flat_faces", "sharp_edges"),
    [(barrel, 0, 32), (ball, 0, 0), (lambda: add_primitive("cube", "Shape"), 6, 0)],
)
def test_no_custom_normals_where_blenders_own_will_do(tmp_path, shape, flat_faces, sharp_edges):
    mesh = imported(shape(), tmp_path)[0].data
    assert not mesh.has_custom_normals
    assert sum(not face.use_smooth for face in mesh.polygons) == flat_faces
    assert sum(edge.use_edge_sharp for edge in mesh.edges) == sharp_edges


def render_normals(direction, folder):
    """The normals that Cycles shades with, seen along `direction`. Zero where nothing is."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    shown = [obj for obj in scene.objects if obj.type == "MESH"]
    corners = [o.matrix_world @ v.co for o in shown for v in o.data.vertices]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    size = np.linalg.norm(high - low)
    camera = bpy.data.cameras.new("Eye")
    camera.type, camera.ortho_scale, camera.clip_end = "ORTHO", 0.8 * size, 10 * size
    scene.camera = link("Eye", camera, location=(low + high) / 2 - size * np.array(direction))
    scene.camera.rotation_euler = Vector(direction).to_track_quat("-Z", "Y").to_euler()

    material = bpy.context.view_layer.material_override = bpy.data.materials.new("Normals")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shift = nodes.new("ShaderNodeVectorMath")  # adds, as light cannot be negative
    shift.inputs[1].default_value = 2, 2, 2
    links.new(nodes.new("ShaderNodeNewGeometry").outputs["Normal"], shift.inputs[0])
    links.new(shift.outputs[0], nodes["Material Output"].inputs[0])

    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 192
    scene.render.film_transparent = True
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(folder / "normals.exr")
    bpy.ops.render.render(write_still=True)
    pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels).reshape(-1, 4)
    return (pixels[:, :3] - 2) * pixels[:, 3:]


def add_separate_faces(path):
    """The file's faces with its normals. They share no vertex, so none can affect another."""
    faces = read_obj(path).faces
    starts = np.cumsum([0, *(len(face.positions) for face in faces)]).tolist()
    mesh = bpy.data.meshes.new("Faces")
    corners = [range(start, end) for start, end in pairwise(starts)]
    mesh.from_pydata(np.concatenate([f.positions for f in faces]), [], corners, shade_flat=False)
    normals = np.concatenate([face.normals for face in faces])
    mesh.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1, keepdims=True))
    link("Faces", mesh, rotation_euler=(math.pi / 2, 0, 0))


def share_shaded_wrongly(path, folder, direction=(0.5, 0.7, -0.6)):
    reset()
    add_separate_faces(path)
    expected = render_normals(direction, folder)
    reset()
    meshport.import_obj(path)
    errors = np.linalg.norm(render_normals(direction, folder) - expected, axis=1)
    covered = expected.any(axis=1).sum()
    assert covered > 1000
    return (errors > 0.02).sum() / covered


@pytest.mark.parametrize("shape", SHAPES)
def test_cycles_shades_with_the_files_normals(tmp_path, shape):
    SHAPES[shape]()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "a.obj"))
    assert share_shaded_wrongly(tmp_path / "a.obj", tmp_path) < 0.001


@pytest.mark.parametrize(
    "faces",
    [
        pytest.param("f 1//1 2//1 3//1\nf 1//2 4//2 5//2\n", id="touching at a vertex"),
        pytest.param("f 1//1 2//1 3//1\nf 1//2 2//2 5//2\n", id="wound against each other"),
        pytest.param(
            "f 1//1 2//1 3//1\nf 2//1 1//1 5//1\nf 1//2 2//2 6//2\n", id="three on an edge"
        ),
    ],
)
def test_cycles_shades_surfaces_that_are_no_manifold(tmp_path, faces):
    points = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0.5\nv 0 0 1\n"
    (tmp_path / "a.obj").write_text(points + "vn 0 0.6 0.8\nvn 0.6 0 0.8\n" + faces)
    assert share_shaded_wrongly(tmp_path / "a.obj", tmp_path) < 0.001


def test_cycles_shades_a_mineways_world(samples, tmp_path):
    assert share_shaded_wrongly(samples / "mcobj/mineways_test_single_1_14_4.obj", tmp_path) < 0.001


def test_a_corner_without_a_normal_takes_that_of_its_face(tmp_path):
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvn 0 3 4\nf 1 2 3\nf 2//1 4//1 3//1\n"
    (tmp_path / "a.obj").write_text(text)
    meshport.import_obj(tmp_path / "a.obj")
    expected = [(0, -1, 0)] * 3 + [(0, -0.8, 0.6)] * 3
    np.testing.assert_allclose(corner_normals(bpy.context.scene.objects[0]), expected, atol=1e-3)
