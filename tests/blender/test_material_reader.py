"""Node graphs, and what the one material reader makes of them."""

from dataclasses import fields

import bpy
import pytest

import meshport
from meshport.blender.capture.scene import capture
from meshport.snapshot import Channel, Input, Material, Texture
from meshport.snapshot.request import CaptureRequest, MaterialSupport
from tests.files import codes
from tests.scenes import add_cube, add_image, add_material, add_node, feed, noise, principled

ALL_INPUTS = tuple(field.name for field in fields(Material) if isinstance(field.default, Input))
REQUEST = CaptureRequest(materials=MaterialSupport(textured=ALL_INPUTS, vertex_colors=True))
PLAIN = Input((1, 1, 1), texture=Texture(0, premultiplied=True))


@pytest.fixture
def material():
    result = add_material("Test")
    add_cube(materials=[result])
    return result


@pytest.fixture
def texture(material):
    add_node(material, "TexImage", image=add_image("never linked", noise()))
    return add_node(material, "TexImage", image=add_image("used", noise()))


def read(material, socket=None, output=None, *, warnings=(), is_plain=True):
    if socket == "Surface":
        feed(material, material.node_tree.get_output_node("ALL").inputs[socket], output)
    elif socket:
        feed(material, principled(material).inputs[socket], output)
    report = meshport.Report()
    scene, _, surfaces, *_ = capture(None, REQUEST, report)
    assert bool(surfaces[0].surface.unresolved) != is_plain
    assert codes(report) == list(warnings)
    assert {image.name for image in scene.images} <= {"used"}
    return scene.materials[0]


def group(material, kind, build, value):
    """A group node around what `build` makes of the group's one input."""
    tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    tree.interface.new_socket("Same Name", socket_type="NodeSocketColor")
    tree.interface.new_socket("Same Name", socket_type="NodeSocketColor")
    tree.interface.new_socket("Out", in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
    add_node(tree, "NodeGroupOutput", (0, build(tree, add_node(tree, "NodeGroupInput").outputs[1])))
    return add_node(material, "Group", (1, value), node_tree=tree).outputs[0]


def math(material, operation, a, b):
    return add_node(material, "Math", (0, a), (1, b), operation=operation).outputs[0]


def mix(material, blend, share, a, b, **properties):
    node = add_node(
        material,
        "Mix",
        (0, share),
        (6, a),
        (7, b),
        data_type="RGBA",
        blend_type=blend,
        **properties,
    )
    return node.outputs[2]


def test_reroutes_muted_nodes_and_nested_groups_pass_a_texture_on(material, texture):
    color = add_node(material, "NodeReroute", (0, texture.outputs[0])).outputs[0]
    color = mix(material, "OVERLAY", 1, color, (1, 0, 0, 1), mute=True)
    color = group(material, "Color", lambda tree, x: group(tree, "Color", lambda _, y: y, x), color)
    assert read(material, "Base Color", color).base_color == PLAIN


def test_a_shader_inside_a_group(material, texture):
    def shader(tree, color):
        return add_node(tree, "BsdfPrincipled", ("Base Color", color), ("Metallic", 1)).outputs[0]

    result = read(material, "Surface", group(material, "Shader", shader, texture.outputs[0]))
    assert (result.base_color, result.metallic) == (PLAIN, Input.of(1))


def test_a_tint_and_vertex_colours(material, texture):
    paint = add_node(material, "VertexColor", layer_name="Paint").outputs[0]
    color = mix(material, "MULTIPLY", 0.5, texture.outputs[0], (0, 0.5, 1, 1))
    result = read(material, "Base Color", mix(material, "MULTIPLY", 1, color, paint))
    assert result.base_color == Input((0.5, 0.75, 1), texture=PLAIN.texture, vertex_color=True)


def test_channel_splits_and_arithmetic(material, texture):
    inverted = add_node(material, "Invert", (1, texture.outputs[0])).outputs[0]
    blue = add_node(material, "SeparateColor", (0, inverted)).outputs[2]
    value = math(material, "ADD", math(material, "MULTIPLY", 0.5, blue), 0.25)
    expected = Input((-0.5,) * 3, (0.75,) * 3, Texture(0, Channel.BLUE, premultiplied=True))
    assert read(material, "Roughness", value).roughness == expected


def test_a_number_is_not_greater_than_itself(material):
    assert read(material, "Metallic", math(material, "GREATER_THAN", 0, 0)).metallic == Input.of(0)


def test_a_mix_clamps_its_result_if_asked(material):
    color = mix(material, "ADD", 1, (1, 0.25, 0, 1), (1, 0.25, -1, 1), clamp_result=True)
    assert read(material, "Base Color", color).base_color == Input((1, 0.5, 0))


def test_a_colour_into_a_number_is_its_luminance(material, texture):
    assert (
        read(material, "Metallic", texture.outputs[0]).metallic.texture.channel == Channel.LUMINANCE
    )
    green = add_node(material, "RGB").outputs[0]
    green.default_value = (0, 1, 0, 1)
    assert read(material, "Metallic", green).metallic == Input.of(0.7152)


def test_a_cut_out_as_the_gltf_importer_builds_it(material, texture):
    alpha = math(material, "SUBTRACT", 1, math(material, "LESS_THAN", texture.outputs[1], 0.25))
    expected = Input((1, 1, 1), texture=Texture(0, Channel.ALPHA), cutoff=0.25)
    assert read(material, "Alpha", alpha).alpha == expected


def test_a_mix_with_a_transparent_shader_is_alpha(material, texture):
    clear = add_node(material, "BsdfTransparent").outputs[0]
    glow = add_node(material, "Emission", (0, texture.outputs[0])).outputs[0]
    shader = add_node(material, "MixShader", (0, texture.outputs[1]), (1, clear), (2, glow))
    result = read(material, "Surface", shader.outputs[0])
    assert (result.unlit, result.base_color) == (True, Input.of(0))
    assert (result.emission.texture, result.alpha.texture) == (
        Texture(0),
        Texture(0, Channel.ALPHA),
    )


def test_a_mix_of_two_shaders_mixes_each_input(material):
    principled(material).inputs["Metallic"].default_value = 1
    matt = add_node(material, "BsdfDiffuse").outputs[0]
    inputs = (0, 0.25), (1, matt), (2, principled(material).outputs[0])
    result = read(material, "Surface", add_node(material, "MixShader", *inputs).outputs[0])
    assert (result.metallic, result.roughness) == (Input.of(0.25), Input.of(0.875))


def test_a_normal_map_behind_a_bump(material, texture):
    normal = add_node(
        material, "NormalMap", ("Color", texture.outputs[0]), ("Strength", 2)
    ).outputs[0]
    result = read(material, "Normal", add_node(material, "Bump", ("Normal", normal)).outputs[0])
    assert (result.normal, result.normal_strength) == (PLAIN, 2)


def test_a_node_that_means_nothing_on_a_mesh_leaves_the_sockets_own_value(material):
    principled(material).inputs["Roughness"].default_value = 0.25
    hair = add_node(material, "HairInfo").outputs["Intercept"]
    assert read(material, "Roughness", hair, warnings=["NODE_UNSUPPORTED"]).roughness.value == 0.25


def test_what_changes_with_the_view_is_taken_head_on(material):
    facing = add_node(material, "LayerWeight").outputs["Facing"]
    color = mix(material, "MIX", facing, (1, 0, 0, 1), (0, 0, 1, 1))
    result = read(material, "Base Color", color, warnings=["VIEW_DEPENDENT"])
    assert result.base_color == Input((1, 0, 0))


def test_a_branch_that_is_switched_off_is_not_read(material, texture):
    fresnel = add_node(material, "Fresnel").outputs[0]
    color = mix(material, "MIX", 1, fresnel, texture.outputs[0])
    assert read(material, "Base Color", color).base_color == PLAIN


def test_the_main_image_stands_in_until_a_graph_is_baked(material, texture):
    curved = add_node(material, "RGBCurve", (1, texture.outputs[0])).outputs[0]
    assert read(material, "Base Color", curved, is_plain=False).base_color == PLAIN


def test_a_chain_past_the_limit_is_a_warning(material, texture):
    value = texture.outputs[1]
    for _ in range(200):
        value = math(material, "MULTIPLY", value, 1)
    assert read(material, "Roughness", value, warnings=["NODE_UNSUPPORTED"]).roughness.is_constant


def test_a_long_chain_that_doubles_at_each_node_is_read_quickly(material, texture):
    value = texture.outputs[1]
    for _ in range(60):
        value = math(material, "ADD", value, value)
    assert read(material, "Roughness", value).roughness.value == 2**60


def test_each_face_gets_the_uv_map_of_its_material(material, texture):
    mesh = bpy.context.object.data
    mesh.materials.append(add_material("Plain"))
    mesh.polygons[5].material_index = 1
    mesh.uv_layers.new(name="Detail").uv.foreach_set("vector", [7] * 48)
    feed(material, texture.inputs[0], add_node(material, "UVMap", uv_map="Detail").outputs[0])
    feed(material, principled(material).inputs["Base Color"], texture.outputs[0])
    scene = capture(None, REQUEST, meshport.Report()).scene
    assert (scene.meshes[0].uv_sets[0].values[:, 0] == 7).tolist() == [True] * 20 + [False] * 4
