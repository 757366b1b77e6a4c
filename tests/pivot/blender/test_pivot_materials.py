"""Materials in a Godot bake: what the model file gets, and what stays in the .blend."""

import bpy
import numpy as np
import pytest

from tests.files import contents, pixels
from tests.pivot.blender.pivot_bakes import Baked, add_part, box_mesh
from tests.scenes import add_image, add_material, add_node, feed, noise, principled, reset


def material_of(name, kind, *, output=0, **settings):
    material = add_material(name)
    node = add_node(material, kind, **settings)
    feed(material, principled(material).inputs["Base Color"], node.outputs[output])
    return material, node


def imported(folder):
    """The model's object, as Blender's glTF importer reads it."""
    reset()
    bpy.ops.import_scene.gltf(filepath=str(next(folder.glob("*.glb"))))
    return bpy.data.objects["PivotMesh"]


def uvs(mesh, layer):
    return np.array([each.vector[:] for each in mesh.uv_layers[layer].uv])


def add_plant(material):
    """A trunk and a branch in one mesh without UVs."""
    trunk = box_mesh((-0.1, -0.1, 0), (0.1, 0.1, 2))
    branch = box_mesh((0.05, -0.03, 1), (1, 0.03, 1.06))
    points = [vertex.co[:] for mesh in (trunk, branch) for vertex in mesh.vertices]
    faces = [[first + i for i in face.vertices] for first in (0, 8) for face in trunk.polygons]
    mesh = bpy.data.meshes.new("Plant")
    mesh.from_pydata(points, [], faces)
    mesh.materials.append(material)
    add_part("Plant", mesh)


@pytest.mark.parametrize("auto_rig", [False, True])
def test_the_model_shows_a_baked_material_and_the_blend_keeps_the_artists(tmp_path, auto_rig):
    material, _ = material_of("Rainbow", "NewGeometry", output="Position")
    add_plant(material)
    bake = Baked(tmp_path, save_model=True, auto_rig=auto_rig, bake_size=256)
    assert not bake.report.warnings
    assert len(bake.names) == 1 + auto_rig
    assert list(bake.merged.data.materials) == list(bpy.data.materials) == [material]
    assert (material.name, len(bpy.data.images)) == ("Rainbow", 0)
    assert not uvs(bake.merged.data, 0).any()
    before = contents(tmp_path)
    Baked(tmp_path, save_model=True, auto_rig=auto_rig, bake_size=256)
    assert contents(tmp_path) == before

    mesh = imported(tmp_path).data
    link = principled(mesh.materials["Rainbow"]).inputs["Base Color"].links[0]
    texels = np.reshape(link.from_node.image.pixels, (256, 256, 4))
    assert np.allclose(texels[::-1] * 255, pixels(tmp_path / "Plant_Rainbow_albedo.png"), atol=0.1)
    for face in mesh.polygons:
        column, row = (uvs(mesh, 0)[face.loop_indices].mean(axis=0) * 256).astype(int)
        shown = texels[row, column, :3] ** 2.2
        assert np.allclose(shown, np.clip(face.center, 0, 1), atol=0.03)


def test_each_face_has_the_uv_map_of_its_material_first(tmp_path):
    material, image = material_of("Second", "TexImage", image=add_image("tile", noise()))
    feed(material, image.inputs[0], add_node(material, "UVMap", uv_map="B").outputs[0])
    mesh = box_mesh(uv_maps=("A", "B"))
    mesh.materials.append(material)
    add_part("Part", mesh)
    first, second = uvs(mesh, "A"), uvs(mesh, "B")
    assert np.array_equal(uvs(Baked(tmp_path, save_model=True).merged.data, 0), first)
    found = uvs(imported(tmp_path).data, 0)
    assert np.abs(found[:, None] - second).max(axis=2).min(axis=1).max() < 1e-5


def test_each_face_has_the_vertex_colors_of_its_material(tmp_path):
    colors = {"Red": (1, 0, 0, 1), "Blue": (0, 0, 1, 1)}
    mesh = box_mesh()
    for name, color in colors.items():
        mesh.materials.append(material_of(name, "VertexColor", layer_name=name)[0])
        mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set("color", color * 8)
    mesh.materials.append(add_material("Plain"))
    mesh.polygons.foreach_set("material_index", [0, 1, 2] * 2)
    add_part("Part", mesh)
    assert Baked(tmp_path, save_model=True).merged.data.color_attributes.keys() == ["Red", "Blue"]
    mesh = imported(tmp_path).data
    layer = mesh.color_attributes[0]
    for face in mesh.polygons:
        place = face.vertices[0] if layer.domain == "POINT" else face.loop_start
        expected = colors.get(mesh.materials[face.material_index].name, (1, 1, 1, 1))
        assert np.allclose(layer.data[place].color, expected, atol=0.01)


def test_leaves_with_equal_meshes_share_a_bake(tmp_path):
    material, _ = material_of("Leaf", "TexNoise", output="Color")
    for number in range(5):
        mesh = box_mesh()
        mesh.materials.append(material)
        mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
        add_part(f"Leaf {number}", mesh, location=(number, 0, 0), rotation_euler=(number, 1, 0))
    assert len(Baked(tmp_path, save_model=True, bake_size=32).report.stats["baked"]) == 1
    assert len(list(tmp_path.glob("*_albedo*.png"))) == 1


def test_a_color_for_each_object_is_one_material_in_the_blend(tmp_path):
    material, _ = material_of("Tinted", "ObjectInfo", output="Color")
    for number in range(2):
        add_part(f"Part {number}", color=(number, 1, 0, 1)).data.materials.append(material)
    assert list(Baked(tmp_path, save_model=True).merged.data.materials) == [material]
    shown = [principled(m).inputs[0].default_value[:3] for m in imported(tmp_path).data.materials]
    assert shown == [(0, 1, 0), (1, 1, 0)]


def test_one_image_is_stored_once_whatever_its_roles_and_tints(tmp_path):
    atlas, mesh = add_image("atlas", noise()), box_mesh(uv_maps=("A",))
    for name in "Bark", "Leaf", "Glowing", "Tinted":
        material, node = material_of(name, "TexImage", image=atlas)
        inputs = principled(material).inputs
        if name == "Leaf":
            feed(material, inputs["Alpha"], node.outputs["Alpha"])
        elif name == "Glowing":
            feed(material, inputs["Emission Color"], node.outputs["Color"])
            inputs["Emission Strength"].default_value = 2
        elif name == "Tinted":
            operands = (0, node.outputs[0]), (1, (0.5, 0.25, 1))
            tinted = add_node(material, "VectorMath", *operands, operation="MULTIPLY")
            feed(material, inputs["Base Color"], tinted.outputs[0])
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", [0, 1, 2, 3, 0, 1])
    add_part("Part", mesh)
    Baked(tmp_path, save_model=True)
    (file,) = tmp_path.glob("*atlas*.png")
    assert b"\x89PNG" not in next(tmp_path.glob("*.glb")).read_bytes()
    materials = imported(tmp_path).data.materials
    assert materials.keys() == ["Bark", "Leaf", "Glowing", "Tinted"]
    assert all(principled(each).inputs["Base Color"].is_linked for each in materials)
    assert [bpy.path.basename(image.filepath) for image in bpy.data.images] == [file.name]


def test_roughness_and_metal_of_one_image_share_a_file(tmp_path):
    material, texels = add_material("Packed"), noise()
    texels[..., 3] = 255
    image = add_node(material, "TexImage", image=add_image("packed", texels, is_data=True))
    channels = add_node(material, "SeparateColor", (0, image.outputs[0])).outputs
    feed(material, principled(material).inputs["Roughness"], channels[1])
    feed(material, principled(material).inputs["Metallic"], channels[2])
    add_part("Part", box_mesh(uv_maps=("A",))).data.materials.append(material)
    Baked(tmp_path, save_model=True)
    (file,) = tmp_path.glob("*packed*.png")
    assert np.array_equal(pixels(file)[..., :3], texels[..., [1, 1, 2]])


def test_the_model_keeps_a_textures_mapping(tmp_path):
    material, image = material_of("Turned", "TexImage", image=add_image("tile", noise()))
    placing = {"Location": (0.2, 0.3, 0), "Rotation": (0, 0, 0.5), "Scale": (2, 3, 1)}
    uv = add_node(material, "TexCoord").outputs["UV"]
    mapping = add_node(material, "Mapping", (0, uv), *placing.items())
    feed(material, image.inputs[0], mapping.outputs[0])
    add_part("Part", box_mesh(uv_maps=("A",))).data.materials.append(material)
    Baked(tmp_path, save_model=True)
    inputs = imported(tmp_path).data.materials[0].node_tree.nodes["Mapping"].inputs
    for name, value in placing.items():
        assert np.allclose(inputs[name].default_value, value, atol=1e-4)


@pytest.mark.parametrize(("solid", "is_blended"), [(255, False), (150, True)])
def test_an_outline_is_cut_out_and_a_veil_blends(tmp_path, solid, is_blended):
    y, x = np.mgrid[:64, :64] - 31.5
    alpha = ((26 - np.hypot(x, y)) / 2).clip(0, 1) * solid
    image = add_image("disc", np.dstack([np.full((64, 64, 3), 200), alpha]))
    material, node = material_of("Leaf", "TexImage", image=image)
    feed(material, principled(material).inputs["Alpha"], node.outputs["Alpha"])
    add_part("Part", box_mesh(uv_maps=("A",))).data.materials.append(material)
    Baked(tmp_path, save_model=True)
    (shader,) = tmp_path.glob("*.gdshader")
    assert ("ALPHA =" in shader.read_text()) == is_blended
