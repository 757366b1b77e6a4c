"""Which objects are parts, and the mesh that looks up their texels."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from tests.blender.surfaces import assert_same_surfaces, visible_faces
from tests.files import codes, contents
from tests.pivot.blender.pivot_bakes import (
    UV_MAP,
    Baked,
    add_part,
    add_tree,
    assert_same_points,
    box_mesh,
    corner_points,
    from_godot,
    scatter,
    unlinked,
)
from tests.scenes import add_cube, add_material, add_primitive, link, reset, scene_state


def bake_and_compare(folder, **options):
    """Leaves the merged mesh alone in the scene, and checks that it looks as the parts did."""
    expected = visible_faces()
    baked = Baked(folder, **options)
    (merged,) = baked.new_objects
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj != merged])
    assert merged.matrix_world == Matrix()
    assert not merged.data.validate()
    assert_same_surfaces(expected, visible_faces())
    return baked


def uvs(layer):
    return [tuple(uv.vector) for uv in layer.uv]


def of_part(baked, name, values):
    """Those of the merged mesh's corners that belong to the part."""
    return np.array(values)[baked.corner_parts(baked.merged.data) == baked.names.index(name)]


def bake_and_compare_points(folder, parts, **options):
    bpy.context.view_layer.update()
    expected = {part.name: corner_points(part) for part in parts}
    baked = Baked(folder, **options)
    assert sorted(baked.names) == sorted(expected)
    for name, points in zip(baked.names, baked.points_by_part(baked.merged), strict=True):
        assert len(points) == len(expected[name])
        assert_same_points(points, expected[name])
    return baked


def test_each_part_looks_up_its_own_texel(tmp_path):
    baked = bake_and_compare_points(tmp_path, add_tree())
    assert baked.merged.data.uv_layers.keys() == ["UVMap", UV_MAP]


def test_linked_leaves_get_a_texel_each(tmp_path):
    trunk, leaf = add_part("Trunk"), box_mesh()
    leaves = [add_part(f"Leaf{i}", leaf, parent=trunk, location=(0, 0, i + 1)) for i in range(5)]
    baked = bake_and_compare_points(tmp_path, [trunk, *leaves])
    assert baked.channel("PivotPoint")[:, 1].tolist() == [0, 1, 2, 3, 4, 5]
    assert leaf.uv_layers.keys() == ["UVMap"]


def test_empties_and_other_objects_are_skipped_as_parents(tmp_path):
    root = link("Root", location=(1, 2, 3))
    trunk = add_part("Trunk", parent=root)
    left_out = add_part("Left Out", parent=link("Group", parent=trunk))
    parts = [root, trunk, add_part("Leaf", parent=left_out), add_part("Grass", parent=root)]
    parts.append(link("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=trunk))
    baked = Baked(tmp_path, parts, textures=["PivotPoint+Steps"])
    assert baked.parent_names == {"Grass": "Grass", "Trunk": "Trunk", "Leaf": "Trunk"}
    assert baked.by_name("Steps") == {"Grass": 0, "Trunk": 0, "Leaf": 1}
    assert baked.by_name("PivotPoint")["Leaf"] == [1, 3, -2]


def test_a_hidden_part_is_left_out_with_a_warning(tmp_path):
    add_tree()[3].hide_set(True)
    baked = Baked(tmp_path)
    assert "Twig" not in baked.names
    assert baked.parent_names["Leaf"] == "Arm"
    assert "HIDDEN" in codes(baked.report)


def test_selection_and_collection_choose_the_parts(tmp_path):
    parts = add_tree()
    collection = bpy.data.collections.new("Crown")
    bpy.context.scene.collection.children.link(collection)
    for part in parts[3:5]:
        collection.objects.link(part)
    parts[1].select_set(True)
    assert Baked(tmp_path, selected_only=True).names == ["Trunk"]
    assert Baked(tmp_path, collection="Crown").names == ["Twig", "Leaf"]


def test_a_chain_deeper_than_pythons_stack(tmp_path):
    part, mesh = None, box_mesh()
    for index in range(1100):
        part = add_part(f"Link{index}", mesh, parent=part)
    assert Baked(tmp_path).parents == [0, *range(1099)]


def test_an_edit_just_before_the_bake_counts(tmp_path):
    part = add_part("Leaf")
    bpy.context.view_layer.update()
    part.location.x = 2
    part.modifiers.new("Array", "ARRAY").count = 4
    baked = Baked(tmp_path, textures=["PivotPoint", "OriginExtents"])
    assert baked.channel("PivotPoint")[0, 0] == baked.channel("OriginExtents")[0, 0] == 2
    assert len(baked.merged.data.polygons) == 24


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 1), (-1, 2, 1), (-1, -1, 1)])
def test_shading_survives_any_transform(tmp_path, scale):
    flat = add_primitive("cylinder", "Flat", arguments={"vertices": 7})
    smooth, sharp, custom = (add_primitive("ico_sphere", n) for n in ("Smooth", "Sharp", "Custom"))
    for part in (smooth, sharp, custom):
        part.data.shade_smooth()
    sharp.data.set_sharp_from_angle(angle=0.35)
    leaning = [(v.normal + v.normal.orthogonal() / 3).normalized() for v in custom.data.vertices]
    custom.data.normals_split_custom_set_from_vertices(leaning)
    for index, part in enumerate((flat, smooth, sharp, custom)):
        part.location.x, part.rotation_euler, part.scale = 5 * index, (index, 1, 2), scale
    bake_and_compare(tmp_path)


@pytest.mark.parametrize("is_smooth", [False, True])
def test_shading_of_parts_that_are_all_alike(tmp_path, is_smooth):
    for index, scale in enumerate([(1, 1, 1), (3, 1, 0.5), (-1, 1, 1)]):
        part = add_primitive("ico_sphere", "Ball", location=(0, 4 * index, 0), scale=scale)
        if is_smooth:
            part.data.shade_smooth()
    bake_and_compare(tmp_path)


def test_materials_are_the_scenes_own_and_each_has_one_slot(tmp_path):
    bark, leaf, moss, unused = map(add_material, ("Bark", "Leaf", "Moss", "Unused"))
    both = add_primitive("cube", "Both", [leaf, unused, bark])
    both.data.polygons.foreach_set("material_index", [0, 2, 2, 0, 0, 2])
    add_primitive("cube", "Trunk", [bark], location=(3, 0, 0))
    add_part("Bare", location=(6, 0, 0))
    slot = add_part("Mossy", both.data, location=(9, 0, 0)).material_slots[0]
    slot.link, slot.material = "OBJECT", moss
    used = list(bake_and_compare(tmp_path).merged.data.materials)
    assert len(used) == 4
    assert set(used) == {bark, leaf, moss, None}
    assert len(bpy.data.materials) == 4


def test_curves_and_text_are_parts(tmp_path):
    bpy.ops.curve.primitive_bezier_curve_add(location=(0, 0, 2))
    vine = bpy.context.object
    vine.name, vine.data.bevel_depth = "Vine", 0.1
    link("Sign", bpy.data.curves.new("Sign", "FONT"), parent=vine).data.body = "A"
    add_part("Leaf", parent=vine)
    assert bake_and_compare(tmp_path).parent_names == dict.fromkeys(
        ["Vine", "Leaf", "Sign"], "Vine"
    )


def test_a_lightmap_moves_behind_the_lookup_map(tmp_path):
    trunk = add_part("Trunk", box_mesh(uv_maps=["UVMap", "Lightmap"]))
    add_part("Leaf", parent=trunk)
    add_part("Bare", box_mesh(uv_maps=[]), parent=trunk)
    baked = Baked(tmp_path)
    layers = baked.merged.data.uv_layers
    assert layers.keys() == ["UVMap", UV_MAP, "Lightmap"]
    assert layers.active.name == "UVMap"
    assert layers["UVMap"].active_render
    for layer in trunk.data.uv_layers:
        assert np.array_equal(of_part(baked, "Trunk", uvs(layers[layer.name])), uvs(layer))
    assert trunk.data.uv_layers.keys() == ["UVMap", "Lightmap"]


def test_a_uv_map_keeps_its_name_for_the_materials_that_ask_for_it(tmp_path):
    parts = [add_part(n, box_mesh(uv_maps=["Base", "Dirt", "Wet"])) for n in ("Leaf", "Trunk")]
    parts.append(add_part("Twig", box_mesh(uv_maps=["Base", "Wet"])))
    baked = Baked(tmp_path)
    for part in parts:
        for layer in part.data.uv_layers:
            merged = uvs(baked.merged.data.uv_layers[layer.name])
            assert np.array_equal(of_part(baked, part.name, merged), uvs(layer))


@pytest.mark.parametrize("other", [None, [], ["Other"], ["Old", "New"], ["New"]])
def test_the_uv_map_that_renders_still_does(tmp_path, other):
    add_part("A", box_mesh(uv_maps=["Old", "New"])).data.uv_layers["New"].active_render = True
    if other is not None:
        add_part("B", box_mesh(uv_maps=other), location=(2, 0, 0))
    assert bake_and_compare(tmp_path).merged.data.uv_layers[1].name == UV_MAP


def test_uv_maps_that_differ_only_by_name_are_joined_with_a_warning(tmp_path):
    add_part("A")
    add_part("B", box_mesh(uv_maps=["map1"]), location=(2, 0, 0))
    baked = bake_and_compare(tmp_path)
    assert baked.merged.data.uv_layers.keys() == ["UVMap", UV_MAP]
    (warning,) = baked.report.warnings
    assert warning.code == "LAYERS_RENAMED"
    assert '"map1"' in warning.message


@pytest.mark.parametrize("uv_layer", [1, 3, 7])
@pytest.mark.parametrize("in_place", [False, True])
def test_filler_maps_put_the_lookup_in_its_place(tmp_path, uv_layer, in_place):
    add_part("Bare", box_mesh(uv_maps=[]))
    baked = Baked(tmp_path, uv_layer=uv_layer, in_place=in_place)
    mesh = baked.merged.data
    assert mesh.uv_layers.keys()[uv_layer:] == [UV_MAP]
    assert not baked.corner_parts(mesh).any()


def test_colours_of_points_and_corners_are_kept_and_white_elsewhere(tmp_path):
    expected = {add_part("Plain").name: np.ones((24, 4))}
    for name, kind, domain in (("A", "FLOAT_COLOR", "POINT"), ("B", "BYTE_COLOR", "CORNER")):
        mesh = add_part(name).data
        layer = mesh.color_attributes.new("Tint", kind, domain)
        mesh.color_attributes.active_color = layer
        mesh.color_attributes.render_color_index = 0
        layer.data.foreach_set("color", np.random.default_rng(0).random(4 * len(layer.data)))
        places = [c.vertex_index if domain == "POINT" else c.index for c in mesh.loops]
        expected[name] = [layer.data[place].color[:] for place in places]
    baked = Baked(tmp_path)
    colors = baked.merged.data.color_attributes
    assert colors[colors.render_color_index].name == "Tint"
    assert colors["Tint"].domain == "CORNER"
    merged = [corner.color[:] for corner in colors["Tint"].data]
    for name, values in expected.items():
        np.testing.assert_allclose(of_part(baked, name, merged), values, atol=1e-6)


@pytest.mark.parametrize("keep", [True, False])
def test_geometry_nodes_instances_hang_from_the_nearest_part(tmp_path, keep):
    branch = add_part("Branch", parent=add_part("Trunk"), location=(0, 0, 2))
    scatter(branch, unlinked(), 12, step=(0, 1, 0), keep=keep)
    baked = bake_and_compare(tmp_path)
    assert len(set(baked.names)) == len(baked.names) == 13 + keep
    assert baked.parents[-12:] == [baked.names.index("Branch" if keep else "Trunk")] * 12
    pivots = [from_godot(pivot) for pivot in baked.channel("PivotPoint")[-12:]]
    assert_same_points(pivots, [(0, y, 2) for y in range(12)])
    assert_boxes_start_at_their_pivots(baked)


def assert_boxes_start_at_their_pivots(baked):
    pairs = zip(baked.channel("PivotPoint"), baked.points_by_part(baked.merged), strict=True)
    for pivot, points in pairs:
        assert_same_points([points.mean(axis=0) - (0.25, 0, 0)], [from_godot(pivot)])


def add_sprigs(trunk):
    """Two instances of a collection in which a leaf hangs from a twig."""
    sprig, twig, leaf = bpy.data.collections.new("Sprig"), unlinked("Twig"), unlinked("Leaf")
    leaf.parent, leaf.location = twig, (1, 0, 0)
    sprig.objects.link(leaf)
    sprig.objects.link(twig)
    for z in (1, 2):
        empty = link(f"Sprig{z}", parent=trunk, location=(0, 0, z))
        empty.instance_type, empty.instance_collection = "COLLECTION", sprig
    return leaf


def parents_by_pivot(baked):
    pivots = [tuple(from_godot(pivot)) for pivot in baked.channel("PivotPoint")]
    return {pivot: pivots[parent] for pivot, parent in zip(pivots, baked.parents, strict=True)}


def test_a_collections_hierarchy_repeats_in_each_instance(tmp_path):
    add_sprigs(add_part("Trunk"))
    baked = bake_and_compare(tmp_path)
    assert len(set(baked.names)) == 5
    twigs = {(0, 0, z): (0, 0, 0) for z in (0, 1, 2)}
    assert parents_by_pivot(baked) == twigs | {(1, 0, z): (0, 0, z) for z in (1, 2)}
    assert_boxes_start_at_their_pivots(baked)


def test_instances_inside_instances_hang_from_their_own_instancer(tmp_path):
    leaf = add_sprigs(add_part("Trunk"))
    scatter(leaf, unlinked("Bud"), 3, step=(0, 1, 0))
    parents = parents_by_pivot(bake_and_compare(tmp_path))
    assert [parents[1, y, z] for z in (1, 2) for y in (1, 2)] == [(1, 0, 1)] * 2 + [(1, 0, 2)] * 2


def test_instances_that_replace_a_curve_are_roots(tmp_path):
    bpy.ops.curve.primitive_bezier_curve_add()
    vine = bpy.context.object
    vine.name, vine.data.bevel_depth = "Vine", 0.1
    scatter(vine, unlinked(), 3, step=(0, 1, 0), keep=False)
    baked = bake_and_compare(tmp_path)
    assert baked.parents == [0, 1, 2]


def test_a_scattered_collection_keeps_its_hierarchy(tmp_path):
    trunk = add_part("Trunk")
    add_sprigs(trunk)
    source = bpy.data.objects["Sprig1"]
    bpy.data.objects.remove(bpy.data.objects["Sprig2"])
    bpy.context.scene.collection.objects.unlink(source)
    source.parent = None
    scatter(trunk, source, 2, step=(0, 0, 1))
    bpy.data.objects["Twig"].location.y = 1
    twigs = {(0, 0, 0): (0, 0, 0)} | {(0, 1, z): (0, 0, 0) for z in (0, 1)}
    leaves = {(1, 1, z): (0, 1, z) for z in (0, 1)}
    assert parents_by_pivot(bake_and_compare(tmp_path)) == twigs | leaves


def test_instances_take_the_order_of_their_instancer(tmp_path):
    scatter(add_part("Wall"), unlinked(), 3)["SelectionOrder"] = 4
    baked = Baked(tmp_path, textures=["PivotPoint+SelectionOrder"])
    assert list(baked.by_name("SelectionOrder").values()) == [4] * 4


@pytest.mark.parametrize("target", ["godot", "unreal"])
def test_only_the_merged_object_is_added(tmp_path, target):
    parts = add_tree()
    parts[2].select_set(True)
    bpy.context.view_layer.objects.active = parts[3]
    bpy.context.scene.unit_settings.scale_length = 0.5
    before = scene_state()
    bpy.data.meshes.remove(Baked(tmp_path, target=target, save_model=True).merged.data)
    assert scene_state() == before
    assert bpy.context.scene.unit_settings.scale_length == 0.5


def test_a_second_bake_replaces_the_first(tmp_path):
    parts = add_tree()
    first = Baked(tmp_path, save_model=True)
    files, state = contents(tmp_path), scene_state()
    assert Baked(tmp_path, save_model=True).names == first.names
    assert contents(tmp_path) == files
    assert scene_state() == state
    parts[0].location.z += 1
    bake_and_compare_points(tmp_path, parts)


def test_a_bake_of_other_parts_keeps_the_first_merged_mesh(tmp_path):
    oak, elm = add_part("Oak"), add_part("Elm")
    (first,) = Baked(tmp_path / "oak", [oak]).new_objects
    (second,) = Baked(tmp_path / "elm", [elm]).new_objects
    assert set(bpy.context.scene.objects) == {oak, elm, first, second}


def test_edits_in_edit_mode_count_and_the_mode_stays(tmp_path):
    part = add_primitive("cube", "Cube")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    assert len(Baked(tmp_path, save_model=True).merged.data.polygons) == 24
    assert part.mode == "EDIT"


def test_in_place_adds_the_map_to_the_parts_and_reuses_it(tmp_path):
    parts = add_tree()
    own = [uvs(part.data.uv_layers[0]) for part in parts]
    for chosen in (parts, parts[2:]):
        baked = Baked(tmp_path, chosen, in_place=True)
        assert not baked.new_objects
        assert len(bpy.data.meshes) == len(parts)
        for part in chosen:
            assert (baked.corner_parts(part.data) == baked.names.index(part.name)).all()
    for part, expected in zip(parts, own, strict=True):
        layers = part.data.uv_layers
        assert layers.keys() == ["UVMap", UV_MAP]
        assert layers.active_index == 0
        assert layers[0].active_render
        assert uvs(layers[0]) == expected


def test_in_place_works_in_edit_mode(tmp_path):
    part = add_primitive("cube", "Cube")
    bpy.ops.object.mode_set(mode="EDIT")
    baked = Baked(tmp_path, in_place=True)
    assert part.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert baked.corner_parts(part.data).tolist() == [0] * 24


def test_merging_after_a_bake_in_place_gives_one_fresh_map(tmp_path):
    parts = add_tree()
    Baked(tmp_path, in_place=True)
    baked = Baked(tmp_path, parts[4:])
    mesh = baked.new_objects[0].data
    assert mesh.uv_layers.keys() == ["UVMap", UV_MAP]
    assert np.bincount(baked.corner_parts(mesh)).tolist() == [24] * 3


@pytest.mark.parametrize(("target", "suffix"), [("godot", ".glb"), ("unreal", ".fbx")])
@pytest.mark.parametrize(("unit", "in_place"), [(1, False), (0.01, False), (0.5, True)])
def test_the_saved_model_agrees_with_the_textures(tmp_path, target, suffix, unit, in_place):
    bpy.context.scene.unit_settings.scale_length = unit
    parts = add_tree(1 / unit)
    parts[0].data.materials.append(add_material("Bark"))
    expected = [unit * corner_points(part) for part in parts]
    link("Bystander", bpy.data.cameras.new("Camera")).select_set(True)
    baked = Baked(tmp_path, target=target, save_model=True, in_place=in_place, name="Oak")
    assert baked.description["model"] == f"Oak{suffix}"

    reset()
    load = bpy.ops.import_scene.gltf if target == "godot" else bpy.ops.import_scene.fbx
    load(filepath=str(tmp_path / baked.description["model"]))
    bpy.context.view_layer.update()
    (model,) = bpy.context.scene.objects
    assert "Bark" in model.data.materials
    if target == "godot":  # its shader takes vertices and pivots to be in one space
        np.testing.assert_allclose(model.matrix_world, np.eye(4), atol=1e-6)
    for actual, points in zip(baked.points_by_part(model), expected, strict=True):
        assert_same_points(actual, points)


def test_the_model_keeps_its_node_name_beside_a_namesake(tmp_path):
    cube = add_cube("PivotMesh")
    Baked(tmp_path, save_model=True, name="Oak")
    assert cube.name == "PivotMesh"
    reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "Oak.glb"))
    assert bpy.data.objects.keys() == ["PivotMesh"]
