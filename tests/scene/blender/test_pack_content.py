"""A .scenepack holds what the text form of the same scene holds."""

import math
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from meshport.commands import inspect_file
from meshport.core.report import Error
from meshport.demo.scenes.garden import build_garden
from meshport.features.scene.api import SCENE
from meshport.ui.export import _match_form
from tests import scenes
from tests.readers import scenepack as reader
from tests.scene.blender.scene_files import export, export_pack, in_all_axes, unit


def assert_same_corners(pack, part, node):
    """Pairs the triangles by their corners' positions in order, and compares the rest."""
    mesh, text = pack.meshes[part.mesh], node.mesh
    positions, normals = pack.morphed(part)
    triangles = pack.triangles(mesh)
    ours, theirs = positions[triangles], text.positions[text.faces[..., 0]]
    assert ours.shape == theirs.shape
    orders = [np.lexsort(np.float32(each).reshape(-1, 9).round(4).T) for each in (ours, theirs)]
    corners, faces = triangles[orders[0]], text.faces[orders[1]]
    np.testing.assert_allclose(positions[corners], text.positions[faces[..., 0]], atol=1e-5)
    np.testing.assert_allclose(unit(normals)[corners], text.normals[faces[..., 2]], atol=2e-3)
    expected = {reader.UV + 1 + i: (uvs[orders[1]], 1e-6) for i, uvs in enumerate(node.uv_sets)}
    if text.uvs.any():
        expected[reader.UV] = text.uvs[faces[..., 1]], 1e-6
    if text.uvs.any() and not node.morphs:  # those of the text form suit the blended shape
        expected[reader.TANGENT] = text.tangents[faces[..., 3]], 1e-3
    if text.colors is not None:
        expected[reader.COLOR] = text.colors[faces[..., 0]], 1e-5
    for semantic, (values, allowed) in expected.items():
        np.testing.assert_allclose(pack.attribute(mesh, semantic)[corners], values, atol=allowed)


def assert_same_meshes(folder, **options):
    (text, _), (pack, _) = export(folder, **options), export_pack(folder, **options)
    assert text.drawn
    for node in text.drawn:
        is_part = node.name not in map(pack.text, pack.nodes.name)
        parts = pack.parts_of(node.parent.name if is_part else node.name)
        names = [pack.text(pack.meshes[part.mesh].name) for part in parts]
        part = parts[names.index(node.mesh.path.stem) if is_part else 0]
        assert_same_corners(pack, part, node)
    return text, pack


@in_all_axes
def test_meshes_are_those_of_the_text_form(tmp_path, axes):
    paints = [scenes.add_material(name) for name in ("Red", "Blue")]
    head = scenes.add_primitive("monkey", "Head", paints, location=(1, 2, 3))
    random = np.random.default_rng(0)
    for face in head.data.polygons:
        face.material_index, face.use_smooth = face.index % 2, face.index % 5 > 0
    corners = len(head.data.loops)
    head.data.uv_layers.new(name="Lightmap").uv.foreach_set("vector", random.random(2 * corners))
    colors = head.data.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
    colors.data.foreach_set("color", random.random(4 * corners) * (3 if axes == "blender" else 1))
    scenes.link("Mirrored", head.data, scale=(-1, 1, 2))
    scenes.link("Twin", head.data, location=(5, 0, 0))
    text, pack = assert_same_meshes(tmp_path, axes=axes)
    assert len(pack.meshes) == 4
    points = np.concatenate([node.points() for node in text.drawn])
    np.testing.assert_allclose(pack.header.bounds, [points.min(0), points.max(0)], atol=1e-5)
    for name in ("Head", "Mirrored"):
        np.testing.assert_allclose(
            pack.worlds()[pack.find("nodes", name)], text[name].world, atol=1e-6
        )


def test_the_demo_has_the_same_meshes(tmp_path):
    build_garden()
    assert_same_meshes(tmp_path, bake=False, world=False)


def test_flat_faces_that_a_morph_folds_keep_their_own_normals(tmp_path):
    sheet = scenes.add_primitive("grid", "Sheet")
    sheet.shape_key_add(name="Basis")
    fold = sheet.shape_key_add(name="Fold")
    fold.data[60].co.z, fold.value, fold.slider_min = 0.5, 0.75, -1
    _, pack = assert_same_meshes(tmp_path)
    (morph,) = pack.morphs
    assert (pack.text(morph.name), *morph.slider, *pack.weights) == ("Fold", -1, 1, 0.75)
    assert morph.delta_count == 16


def test_a_large_mesh_is_welded_ordered_and_cut_for_short_indices(tmp_path):
    scenes.add_primitive("grid", "Land", arguments={"x_subdivisions": 256, "y_subdivisions": 256})
    pack, _ = export_pack(tmp_path)
    assert [part.mesh for part in pack.parts_of("Land")] == [0, 1]
    assert 257 * 257 < pack.meshes.vertex_count.sum() < 258 * 260
    corners = np.concatenate([pack.attribute(m, reader.UV)[pack.triangles(m)] for m in pack.meshes])
    centres = np.rint(corners.sum(axis=1) * 256)
    assert len(np.unique(centres, axis=0)) == len(corners) == 2 * 256 * 256
    indices = pack.triangles(pack.meshes[0]).ravel()
    assert (np.diff(np.unique(indices, return_index=True)[1]) > 0).all()
    shaded, entered = 0, {}
    for index in indices.tolist():
        if shaded - entered.get(index, -99) > 16:
            entered[index], shaded = shaded, shaded + 1
    assert shaded / (len(indices) / 3) < 0.65  # row by row it is 1


def test_materials_and_their_textures(tmp_path):
    ramp = np.linspace(0.1, 0.9, 32)
    rgba = np.stack([*np.meshgrid(ramp, ramp), np.full((32, 32), 0.8), np.ones((32, 32))], axis=2)
    material = scenes.add_textured_material("Paint", scenes.add_image("ramp", rgba))
    inputs = scenes.principled(material).inputs
    data = scenes.add_node(
        material, "TexImage", image=scenes.add_image("bumps", rgba, is_data=True)
    )
    normals = scenes.add_node(material, "NormalMap", ("Color", data.outputs[0]), ("Strength", 2.0))
    for name, value in {
        "Roughness": data.outputs[0],
        "Normal": normals.outputs[0],
        "Metallic": 0.25,
        "IOR": 1.25,
        "Sheen Weight": 0.5,
        "Sheen Tint": (1, 0, 0.5, 1),
        "Emission Strength": 3.0,
    }.items():
        scenes.feed(material, inputs[name], value)
    scenes.add_cube(materials=[material])
    (text, _), (pack, report) = export(tmp_path), export_pack(tmp_path)
    (ours,), theirs = pack.materials, text["Cube"].material
    assert (ours.metallic, ours.roughness, ours.ior, ours.emission_intensity) == (0.25, 1, 1.25, 3)
    assert (ours.sheen, *ours.sheen_tint, *ours.uv_scale, ours.occlusion) == (
        0.5,
        1,
        0,
        0.5,
        1,
        1,
        1,
    )
    maps = {name: i for name, (i, _) in zip(reader.MAPS, ours.maps, strict=True) if i != 0xFFFF}
    assert maps.keys() == theirs.textures.keys()
    formats = {name: pack.textures[index].format for name, index in maps.items()}
    assert formats == {"Albedo": 99, "Roughness": 80, "Normal": 83}
    assert (report.stats["textures"], *pack.textures.level_count) == (3, 6, 6, 6)
    files = {name: np.array(Image.open(path), float) for name, path in theirs.textures.items()}
    assert np.array_equal(pack.image(maps["Albedo"]), files["Albedo"])
    assert np.abs(pack.image(maps["Roughness"]) - files["Roughness"][..., 0]).max() <= 3
    turned = unit(files["Normal"][..., :3] / 127.5 - 1)[..., :2]
    assert np.abs(pack.image(maps["Normal"])[..., :2] / 127.5 - 1 - turned).mean() < 0.03


def test_lights_cameras_names_and_properties(tmp_path):
    lamp = bpy.data.lights.new("Panel", "AREA")
    lamp.shape, lamp.size, lamp.size_y, lamp.energy, lamp.spread = "ELLIPSE", 2, 3, 40, 1
    scenes.link('Lampe "é"', lamp)["kind"] = "ceiling"
    eye = bpy.context.scene.camera = scenes.link("Eye", bpy.data.cameras.new("Eye"))
    eye.data.clip_end = 70
    (text, _), (pack, _) = export(tmp_path), export_pack(tmp_path)
    light = pack.lights[pack.content('Lampe "é"').light]
    assert (light.type, *light["size"], light.energy, light.spread) == (4, 2, 3, 40, 1)
    assert pack.properties('Lampe "é"') == {"kind": "ceiling"}
    camera = pack.cameras[pack.contents[pack.nodes[pack.header.camera].content].camera]
    assert math.degrees(camera.fov) == pytest.approx(text.camera.camera["FOV"])
    assert camera.far_z == 70


def test_equal_scenes_give_equal_bytes_whatever_the_text_options(tmp_path):
    build_garden()
    meshport.export_scene(tmp_path / "a.scenepack", bake=False)
    options = {"dialect": "engine", "textures": "copy", "constant_textures": True}
    report = meshport.export_scene(tmp_path / "b.SCENEPACK", bake=False, **options)
    assert [file.name for file in report.files] == ["b.SCENEPACK"]
    assert (tmp_path / "a.scenepack").read_bytes() == report.files[0].read_bytes()


def test_an_empty_or_cancelled_export_leaves_nothing(tmp_path):
    with pytest.raises(Error, match="Nothing to export"):
        meshport.export_scene(tmp_path / "a.scenepack")
    scenes.add_cube()
    steps = SCENE.steps(tmp_path / "a.scenepack", None, {})
    assert any(progress.label == "Writing nodes" for progress in steps)
    steps.close()
    assert not list(tmp_path.iterdir())


def test_inspect_prints_the_tree_and_refuses_damage(tmp_path):
    scenes.add_cube("Child", parent=scenes.link("Parent"))
    path = tmp_path / "a.scenepack"
    meshport.export_scene(path)
    inspection = inspect_file(path)
    assert inspection.lines[1:3] == ['  "Parent"', '    "Child", 1 part']
    assert inspection.report.stats["triangles"] == 12
    data, indices = path.read_bytes(), reader.Pack(path).indices.tobytes()
    for damaged in (b"", data[:-1], data.replace(indices, b"\x63" + indices[1:])):
        path.write_bytes(damaged)
        inspection = inspect_file(path)
        assert (inspection.valid, [w.code for w in inspection.report.warnings]) == (
            False,
            ["BAD_FILE"],
        )
    assert "past the mesh's last vertex" in inspection.report.warnings[0].message


def test_the_dialogs_choice_and_its_file_name_follow_each_other():
    dialog = SimpleNamespace(filepath="//a.b.scene", form=".scenepack", filename_ext=".scene")
    assert _match_form(dialog, SCENE)
    assert (dialog.filepath, dialog.filename_ext) == ("//a.b.scenepack", ".scenepack")
    assert not _match_form(dialog, SCENE)
    dialog.filepath = "//typed.scene"
    assert _match_form(dialog, SCENE)
    assert (dialog.filepath, dialog.form) == ("//typed.scene", ".scene")


def test_the_operator_and_a_collection_exporter_follow_the_path(tmp_path, registered):
    scenes.add_cube()
    bpy.ops.meshport.export_scene(filepath=str(tmp_path / "a.scenepack"))
    bpy.ops.meshport.export_scene(filepath=str(tmp_path / "b"), form=".scenepack")
    collection = bpy.data.collections.new("Props")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(bpy.data.objects["Cube"])
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Props"]
    bpy.ops.collection.exporter_add(name="MESHPORT_FH_scene")
    collection.exporters[0].export_properties.filepath = str(tmp_path / "c.scenepack")
    bpy.ops.collection.export_all()
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{n}.scenepack" for n in "abc"]
