"""Rigging a plant that is one mesh, from Python, the panel and the command line."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from mathutils.kdtree import KDTree

import meshport
from meshport.cli import main
from meshport.features.pivot.ui.rigging import MESHPORT_PT_close_calls, MESHPORT_PT_foliage
from tests.scenes import add_cube, add_material, link, scene_state
from tests.ui.blender.panels import drawn

ops = bpy.ops.meshport
pytestmark = pytest.mark.usefixtures("registered")

# Each grows from the one before: (start, end, radius).
CHAIN = [
    ((0, 0, 0), (0, 0, 4), 0.2),
    ((0, 0, 2), (3, 0, 2.5), 0.1),
    ((1.5, 0, 2.25), (1.5, 2, 2.5), 0.05),
    ((1.5, 1, 2.375), (1.6, 1, 3.5), 0.025),
    ((1.55, 1, 2.94), (2.1, 1, 3), 0.01),
]
ADRIFT = ((-2, 0, 3), (-3, 0, 3), 0.05)


def add_plant(limbs=CHAIN, name="Tree", **properties):
    points, faces = [], []
    for start, end, radius in limbs:
        turn = (Vector(end) - Vector(start)).to_track_quat("Z", "Y")
        first = len(points)
        for center, size in ((start, radius), (end, radius * 0.6)):
            ring = (Vector((np.cos(a), np.sin(a), 0)) for a in np.arange(6) * np.pi / 3)
            points += [Vector(center) + turn @ point * size for point in ring]
        faces += [[first + c for c in (i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6)] for i in range(6)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    mesh.shade_smooth()
    random = np.random.default_rng(0)
    for layer in ("UVMap", "Detail"):
        mesh.uv_layers.new(name=layer).uv.foreach_set("vector", random.random(8 * len(faces)))
    colors = mesh.color_attributes.new("Tint", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", random.random(4 * len(points)))
    for material in ("Bark", "Moss"):
        mesh.materials.append(bpy.data.materials.get(material) or add_material(material))
    mesh.polygons.foreach_set("material_index", np.arange(len(faces)) % 2)
    obj = link(name, mesh, **properties)
    bpy.context.view_layer.update()
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def bend_normals(obj):
    normals = [(v.normal + Vector((0.1, 0.2, 0.4))).normalized() for v in obj.data.vertices]
    obj.data.normals_split_custom_set_from_vertices(normals)


def surface(objects):
    """Each corner as it is drawn, in the order of its first UV."""
    rows = []
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for obj in objects:
        mesh, matrix = obj.evaluated_get(depsgraph).data, obj.matrix_world
        turn = matrix.to_3x3().inverted().transposed()
        for face in mesh.polygons:
            for corner, vertex in zip(face.loop_indices, face.vertices, strict=True):
                tint = mesh.color_attributes["Tint"]
                rows.append(
                    [
                        *(x for layer in mesh.uv_layers for x in layer.uv[corner].vector),
                        *matrix @ mesh.vertices[vertex].co,
                        *(turn @ mesh.corner_normals[corner].vector).normalized() / 50,
                        *(turn @ face.normal).normalized() / 50,
                        *tint.data[vertex if tint.domain == "POINT" else corner].color,
                        mesh.materials[face.material_index].name == "Bark",
                    ]
                )
    return np.array(sorted(rows))


def assert_same(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-4)


def assert_fits(part, limb):
    start, end, _ = limb
    along = Vector(end) - Vector(start)
    assert (part.matrix_world.translation - Vector(start)).length < 0.1 * along.length
    assert part.matrix_world.col[0].xyz.angle(along) < 0.2


def baked(folder):
    return json.loads((folder / "pivots.json").read_text())["parts"]


def census():
    return len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.collections)


def test_each_part_has_its_parent_pivot_and_axis():
    tree = add_plant()
    parts = meshport.rig_foliage(tree)
    assert [part.parent for part in parts] == [None, *parts[:-1]]
    for _ in ("before an evaluation", "and after"):
        for part, limb in zip(parts, CHAIN, strict=True):
            assert_fits(part, limb)
        bpy.context.view_layer.update()
    assert not parts[0].data.has_custom_normals
    assert len(tree.data.polygons) == 30
    assert tree.hide_get()


@pytest.mark.parametrize("custom", [False, True])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1.5, -0.7, 1.2)])
def test_the_parts_look_as_the_source_did(scale, custom):
    holder = link("Holder", location=(3, 2, 1), rotation_euler=(0, 0, 1))
    tree = add_plant(scale=scale, parent=holder)
    tree.modifiers.new("Shift", "DISPLACE").direction = "X"
    if custom:
        bend_normals(tree)
    before = surface([tree])
    parts = meshport.rig_foliage(tree)
    assert [part.parent for part in parts] == [None, *parts[:-1]]
    assert_same(surface(parts), before)


def test_edits_in_progress_are_rigged():
    add_plant()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(5, 0, 0))
    assert ops.rig_foliage() == {"FINISHED"}
    assert bpy.context.mode == "OBJECT"
    assert_fits(bpy.context.object, ((5, 0, 0), (5, 0, 4), 0))


def test_roots_may_be_at_the_cursor():
    tree = add_plant(rotation_euler=(np.pi, 0, 0), location=(0, 0, 5))
    bpy.context.scene.cursor.location = 0, 0, 5
    assert_fits(meshport.rig_foliage(tree, roots="cursor")[0], ((0, 0, 5), (0, 0, 1), 0))


def test_detached_parts_are_told_of():
    tree = add_plant([*CHAIN, ADRIFT])
    with pytest.warns(UserWarning, match="touch nothing"):
        meshport.rig_foliage(tree)
    report = meshport.Report()
    meshport.rig_foliage(tree, limit_levels=True, report=report)
    assert [notice.code for notice in report.warnings] == ["DETACHED", "REPLACED"]
    assert report.stats["levels"] == 4


def test_rigging_again_replaces_the_parts_of_that_plant_only():
    bark, leaves = add_plant(CHAIN[:2]), add_plant(CHAIN[2:], "Leaves")
    parts = meshport.rig_foliage([bark, leaves])
    twin = bark.copy()
    bpy.context.scene.collection.objects.link(twin)
    meshport.rig_foliage(twin)
    nest = link("Nest", parent=parts[1])
    bpy.context.view_layer.update()
    before, names, place = census(), [part.name for part in parts], nest.matrix_world.copy()
    with pytest.warns(UserWarning, match="5 earlier parts"):
        again = meshport.rig_foliage(parts[2])
    bpy.context.view_layer.update()
    assert (census(), [part.name for part in again]) == (before, names)
    np.testing.assert_allclose(nest.matrix_world, place, atol=1e-5)


def test_a_failure_leaves_the_scene_untouched(monkeypatch):
    empty, tree = add_cube(), add_plant()
    empty.data.clear_geometry()
    before = scene_state(), census()
    for wrong, message in ((empty, "no faces"), (None, "no object")):
        with pytest.raises(meshport.Error, match=message):
            meshport.rig_foliage(wrong)
    monkeypatch.setattr(
        "meshport.features.pivot.blender.build_parts.Matrix", None
    )  # fails once meshes and an object are made
    with pytest.raises(TypeError):
        meshport.rig_foliage(tree)
    assert (scene_state(), census()) == before


def test_one_undo_step_takes_the_panels_button_back():
    add_plant()
    before = census()
    bpy.ops.ed.undo_push()
    values = vars(dict(drawn(MESHPORT_PT_foliage).buttons)["rig_foliage"])
    ops.rig_foliage("EXEC_DEFAULT", True, **values)
    assert len(bpy.data.objects) == 6
    bpy.ops.ed.undo()
    assert census() == before
    assert bpy.data.objects["Tree"].visible_get()
    assert not bpy.data.objects["Tree"].hide_render


@pytest.mark.parametrize("auto_rig", [False, True])
def test_a_bake_takes_the_corrected_parts_and_not_their_source(tmp_path, auto_rig):
    tree = add_plant()
    parts = meshport.rig_foliage(tree)
    parts[4].parent = parts[0]
    tree.hide_set(False)
    assert not meshport.bake_pivots(tmp_path, auto_rig=auto_rig, save_model=False).warnings
    assert [part["parent"] for part in baked(tmp_path)] == [0, 0, 1, 2, 0]


def test_a_bake_of_parts_is_named_after_their_plant(tmp_path):
    def merged_name(parts):
        return meshport.bake_pivots(tmp_path, parts, save_model=False).stats["merged_object"]

    parts = meshport.rig_foliage(add_plant())
    assert merged_name(parts) == "Tree_merged"
    assert merged_name(parts[1:2]) == "Tree_0001_merged"
    assert merged_name([add_plant(name="Unrigged_0000")]) == "Unrigged_0000_merged"


def test_auto_rig_takes_each_plant_by_itself_and_adds_only_the_merged_mesh(tmp_path):
    plants = [add_plant(CHAIN[:2]), add_plant(CHAIN[2:], "Leaves")]
    plants.append(add_plant(CHAIN[:3], "Uphill", location=(20, 0, 3)))
    report = meshport.bake_pivots(tmp_path, auto_rig=True, save_model=False)
    assert [part["parent"] for part in baked(tmp_path)] == [0, 0, 1, 2, 3, 5, 5, 6]
    assert not report.warnings
    merged = bpy.data.objects["Tree_merged"]
    assert set(bpy.data.objects) == {*plants, merged}
    found = KDTree(len(merged.data.vertices))
    for vertex in merged.data.vertices:
        found.insert(vertex.co, vertex.index)
    found.balance()
    points = (obj.matrix_world @ vertex.co for obj in plants for vertex in obj.data.vertices)
    assert max(found.find(point)[2] for point in points) < 1e-4


def test_a_cube_is_baked_with_a_warning_and_stands_still_beside_a_plant(tmp_path):
    add_cube(location=(-20, 0, 0))
    report = meshport.bake_pivots(tmp_path, auto_rig=True, save_model=False)
    assert [notice.code for notice in report.warnings] == ["NOT_A_PLANT"]
    with pytest.raises(meshport.Error, match="Rig Foliage first"):
        meshport.bake_pivots(tmp_path, auto_rig=True, in_place=True)
    add_plant()
    report = meshport.bake_pivots(tmp_path, auto_rig=True, save_model=False)
    assert (report.stats["parts"], report.warnings) == (6, [])


def test_parts_keep_the_custom_properties_of_their_own_source():
    bark, leaves = add_plant(CHAIN[:2]), add_plant(CHAIN[2:], "Leaves")
    bark["WindStiffness"], bark["SelectionOrder"], leaves["Tint"] = 0.5, 3, (0.25, 0.5, 1.0)
    parts = meshport.rig_foliage([bark, leaves])
    assert [part.get("WindStiffness") for part in parts] == [0.5, 0.5, None, None, None]
    assert parts[4]["Tint"][:] == (0.25, 0.5, 1)
    assert "SelectionOrder" not in parts[0]


def test_the_command_and_a_batch_rig_a_glb_with_split_seams(tmp_path, capsys):
    add_plant()
    source = str(tmp_path / "tree.glb")
    bpy.ops.export_scene.gltf(filepath=source)
    assert main(["pivot", source, "-o", str(tmp_path / "a"), "--auto-rig", "--limit-levels"]) == 0
    assert "arning" not in capsys.readouterr().err
    assert [part["parent"] for part in baked(tmp_path / "a")] == [0, 0, 1, 2]
    jobs = tmp_path / "jobs.toml"
    jobs.write_text(
        '[[job]]\ncommand = "pivot"\ninput = "tree.glb"\noutput = "b"\n'
        "options = { auto_rig = true }"
    )
    assert main(["batch", str(jobs)]) == 0
    assert [part["parent"] for part in baked(tmp_path / "b")] == [0, 0, 1, 2, 3]


def test_colours_show_the_hierarchy_and_can_be_taken_back():
    parts = meshport.rig_foliage(add_plant([*CHAIN[:3], ((0, 0, 3), (-2, 0, 3.5), 0.1)]))
    parts[0].color = 0.25, 0.5, 0.75, 1
    view = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces[0]
    view.shading.color_type = "TEXTURE"
    for by in ("level", "parent"):
        ops.color_parts(by=by)
        colors = [part.color[:] for part in parts]
        assert (len(set(colors)), colors[1], view.shading.color_type) == (3, colors[2], "OBJECT")
    ops.color_parts(by="none")
    assert (parts[0].color[:], view.shading.color_type) == ((0.25, 0.5, 0.75, 1), "TEXTURE")


@pytest.mark.parametrize("scale", [(1, 1, 1), (1, -1.5, 1)])
def test_a_recomputed_pivot_moves_neither_geometry_nor_children(scale):
    tree = add_plant()
    bend_normals(tree)
    parts = meshport.rig_foliage(tree)
    parts[1].scale = scale
    post = add_cube("Post", size=0.5, location=(3.1, 0, 2.5))
    parts[1].parent = post
    parts[1].matrix_parent_inverse = Matrix.Translation(-post.location)
    before = surface(parts)
    bpy.ops.object.select_all(action="DESELECT")
    parts[1].select_set(True)
    parts[3].select_set(True)
    ops.recompute_pivots()
    assert_fits(parts[1], (CHAIN[1][1], CHAIN[1][0], 0))
    assert_same(surface(parts), before)


def test_a_close_call_can_be_shown_swapped_and_kept():
    trunks = [((x, 0, 0), (x, 0, 4), 0.2) for x in (-0.05, 0.05)]
    parts = meshport.rig_foliage(add_plant([*trunks, ((0, 0, 2), (0, 2, 2), 0.05)]))
    bough, before = parts[2], surface(parts)
    (other,) = set(parts[:2]) - {bough.parent}
    show, swap, keep = (vars(values) for _, values in drawn(MESHPORT_PT_close_calls).buttons)
    ops.close_call(**show)
    assert (bpy.context.object, set(bpy.context.selected_objects)) == (bough, {bough, other})
    ops.close_call(**swap)
    assert bough.parent == other
    assert_fits(bough, ((0, 0, 2), (0, 2, 2), 0))
    assert_same(surface(parts), before)
    assert drawn(MESHPORT_PT_close_calls).buttons
    ops.close_call(**keep)
    assert not drawn(MESHPORT_PT_close_calls).buttons
