"""Materials as artists wire them. Each function builds one, within 1.5 m of the origin."""

import bpy

from tests import scenes
from tests.materials.wiring import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    SAND,
    WHITE,
    Graph,
    Tree,
    ball,
    box,
    card,
    copies,
    drum,
    halved,
    monkey,
    painted,
    spread,
    stacked,
    waves,
    without_uvs,
)

TABLE = {}


def case(build):
    TABLE[build.__name__] = build
    return build


@case
def plain_maps():
    g = Graph(ball())
    g.set(Base_Color=g.image(1), Roughness=g.grey(2), Normal=g.normal_map(g.normals(3)))


@case
def hue_shift_on_tiles():
    g = Graph(card())
    g.color(g.add("HueSaturation", 0.8, 1.3, 0.9, Color=g.image(4, g.place(scale=2))))


@case
def two_tile_sizes():
    g = Graph(spread(card(), 1.5, -0.2))
    g.color(g.mix(0.8, g.image(5), g.image(6, g.place(scale=2)), "OVERLAY"))


@case
def tiles_that_never_line_up():
    g = Graph(spread(card(), 1.5))
    g.color(g.mix(0.5, g.image(7, g.place(scale=0.7)), g.image(8, g.place(turn=0.4)), "SCREEN"))


@case
def packed_roughness_and_metal():
    g = Graph(box())
    packed = g.add("SeparateColor", g.image(9, space="Non-Color")).outputs
    rough = g.add("MapRange", packed[1], 0.2, 0.8, 1, 0.1)
    g.set(Base_Color=g.times(g.image(10), packed[0]), Roughness=rough, Metallic=packed[2])


@case
def checker_in_uvs():
    g = Graph(spread(card(), 2, -0.5))
    g.color(g.add("TexChecker", g.place(), RED, SAND, 2))


@case
def bricks_without_uvs():
    g = Graph(without_uvs(box()))
    bricks = g.add("TexBrick", None, RED, SAND, BLUE, Scale=0.7, Mortar_Size=0.1, Mortar_Smooth=1)
    g.set(Base_Color=bricks, Roughness=bricks.outputs[1])


@case
def noise_on_stacked_uvs():
    g = Graph(stacked(box()))
    g.color(g.mix(g.noise(g.place("Object")), g.image(11), GREEN))


@case
def cells_on_ngons():
    g = Graph(drum(scale=(1.2, 0.8, 0.7)))
    g.color(g.add("TexVoronoi", g.place("Object"), Scale=1.5, feature="SMOOTH_F1").outputs["Color"])


@case
def rust_in_the_world():
    g = Graph(copies(box())[0])
    rust = g.noise(g.add("NewGeometry").outputs["Position"])
    g.set(Base_Color=g.ramp(rust, RED), Metallic=g.ramp(rust, WHITE, BLACK), Roughness=rust)


@case
def marble_mirrored():
    g = Graph(monkey(scale=(-1, 1, 1.2)))
    g.color(g.ramp(g.add("TexWave", g.place("Object"), 0.4, 3), span=(0, 1)))


@case
def coordinates_of_an_empty():
    g = Graph(ball())
    empty = scenes.link(
        "Projector", location=(0.5, -1, 0), rotation_euler=(1, 0, 0), scale=(2, 2, 3)
    )
    vector = g.add("TexCoord", object=empty).outputs["Object"]
    g.color(g.ramp(g.add("TexGradient", vector, gradient_type="SPHERICAL")))


@case
def box_projection():
    g = Graph(without_uvs(ball()))
    g.color(g.image(12, g.place("Generated"), projection="BOX", projection_blend=0.3))


@case
def snow_on_top():
    g = Graph(monkey(rotation_euler=(0.5, 0.4, 0)))
    up = g.add("SeparateXYZ", g.add("NewGeometry").outputs["Normal"]).outputs["Z"]
    g.color(g.ramp(up, GREEN, WHITE, (0, 0.8)))


@case
def two_materials_on_one_mesh():
    obj = halved(stacked(card()))
    baked, tiled = Graph(obj), Graph(obj)
    baked.color(baked.noise(scale=3).outputs["Color"])
    tiled.color(tiled.image(13, tiled.place(scale=0.2)))


@case
def two_uv_maps():
    obj = card()
    obj.data.uv_layers.new(name="Detail")
    g = Graph(spread(obj, -1.7, 0.3, "Detail"))
    g.color(g.times(g.image(14), g.image(15, g.add("UVMap", uv_map="Detail"))))


@case
def generated_under_a_displace_modifier():
    obj = ball(scale=(0.7,) * 3)
    obj.modifiers.new("Smooth", "SUBSURF").render_levels = 1
    modifier = obj.modifiers.new("Push", "DISPLACE")
    modifier.direction, modifier.strength = "X", 1.2
    g = Graph(obj)
    g.color(g.ramp(g.noise(scale=3)))


@case
def generated_under_a_shape_key():
    obj = box()
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.value = 1
    for point in key.data:
        point.co.x *= 0.3 if point.co.z > 0 else 1.1
    g = Graph(obj)
    g.color(g.ramp(g.noise(scale=3)))


@case
def blended_alpha():
    g = Graph(card())
    g.set(Base_Color=g.image(16), Alpha=g.ramp(g.noise(scale=3), BLACK, WHITE))


@case
def cut_out_by_noise():
    g = Graph(card())
    g.set(Base_Color=GREEN, Alpha=g.math("GREATER_THAN", g.noise(g.place(), 3), 0.45))


@case
def cut_out_by_a_transparent_shader():
    g = Graph(card())
    leaf = g.texture(waves(17, 128))
    g.color(g.add("Gamma", leaf, 1.6))
    solid = g.math("ROUND", leaf.outputs["Alpha"])
    g.surface(g.add("MixShader", solid, g.add("BsdfTransparent"), g.principled))


@case
def glowing_cracks():
    g = Graph(ball())
    glow = g.ramp(g.noise(scale=3), BLACK, (1, 0.3, 0.02, 1))
    g.set(Base_Color=BLACK, Emission_Color=glow, Emission_Strength=0.9)


@case
def glow_with_a_strength_map():
    g = Graph(box())
    g.set(Base_Color=BLACK, Emission_Color=g.image(18), Emission_Strength=g.grey(19))


@case
def paint_over_metal():
    g = Graph(ball())
    paint = g.add("BsdfPrincipled", g.image(20), Roughness=0.8)
    g.set(Base_Color=SAND, Metallic=1, Roughness=0.2, Normal=g.normal_map(g.normals(21)))
    g.surface(g.add("MixShader", g.ramp(g.noise(), BLACK, WHITE), g.principled, paint))


@case
def diffuse_and_glossy():
    g = Graph(drum())
    matt, shiny = g.add("BsdfDiffuse", RED), g.add("BsdfAnisotropic", g.image(22), 0.3)
    g.surface(g.add("MixShader", g.grey(23), matt, shiny))


@case
def bump_from_tiles():
    g = Graph(card(scale=(0.8,) * 3))
    g.set(Normal=g.add("Bump", Distance=0.15, Height=g.grey(24, g.place(scale=1.5))))


@case
def bump_from_noise_on_a_mirrored_object():
    g = Graph(box(scale=(-1, 0.8, 1.1)))
    g.set(Normal=g.add("Bump", Distance=0.3, Height=g.noise(g.place("Object"), 1.2), invert=True))


@case
def bump_over_a_normal_map():
    g = Graph(stacked(box()))
    bumps = g.normal_map(g.normals(25))
    g.set(Normal=g.add("Bump", Distance=0.3, Height=g.noise(), Normal=bumps))


@case
def displacement_from_tiles():
    g = Graph(spread(card(scale=(0.7,) * 3), 1.5))
    g.displace(g.grey(26), 0.2)


@case
def displacement_from_noise():
    g = Graph(ball(scale=(0.9,) * 3))
    g.displace(g.noise(scale=2.5), 0.4)


@case
def green_flipped_by_curves():
    g = Graph(stacked(box()))
    curves = g.add("RGBCurve", 1, g.normals(27))
    first, last = curves.mapping.curves[1].points
    first.location.y, last.location.y = 1, 0
    curves.mapping.update()
    g.set(Normal=g.normal_map(curves))


@case
def biome_tint():
    g = Graph(stacked(box()))
    grass = g.texture(waves(28)[..., 0], interpolation="Closest")
    g.color(g.mix(1, grass, GREEN, "OVERLAY"))


@case
def plain_tint():
    g = Graph(box())
    g.color(g.times(g.image(29), SAND))


@case
def turned_mapping_with_a_normal_map():
    g = Graph(card())
    vector = g.place(scale=1.5, shift=0.2, turn=1)
    g.set(Base_Color=g.image(30, vector), Normal=g.normal_map(g.normals(31, vector), 0.8))


@case
def normal_map_on_a_mirrored_object():
    g = Graph(ball(scale=(-1, 1, 1)))
    g.set(Base_Color=g.ramp(g.noise()), Normal=g.normal_map(g.normals(32, g.place(scale=2))))


@case
def object_space_normal_map():
    g = Graph(card())
    g.set(Normal=g.normal_map(g.normals(33, g.place(turn=0.5)), space="OBJECT"))


@case
def a_layer_for_each_material():
    obj = halved(painted(card(), "Left", "Right", kind="BYTE_COLOR", domain="CORNER"))
    for name in "Left", "Right":
        g = Graph(obj)
        g.color(g.layer(name))


@case
def one_channel_of_a_layer():
    g = Graph(painted(ball(), "Masks"))
    masks = g.add("SeparateColor", g.layer("Masks")).outputs
    g.set(Base_Color=g.mix(masks[1], RED, BLUE), Roughness=masks[2])


@case
def color_and_alpha_from_two_layers():
    g = Graph(painted(card(), "Paint", "Fade"))
    g.set(Base_Color=g.times(g.image(34), g.layer("Paint")), Alpha=g.layer("Fade"))


@case
def float_attribute():
    g = Graph(painted(ball(), "wear", kind="FLOAT"))
    g.color(g.ramp(g.add("Attribute", attribute_name="wear").outputs[2]))


@case
def attribute_of_faces():
    g = Graph(painted(card(), "biome", domain="FACE"))
    g.color(g.mix(1, g.image(35), g.add("Attribute", attribute_name="biome"), "OVERLAY"))


@case
def missing_layer():
    g = Graph(painted(box(), "Other"))
    g.color(g.mix(0.5, g.image(36), g.layer("Gone")))


@case
def clamped_sum():
    g = Graph(card())
    bright = g.mix(1, g.image(37), (0.8, 0.8, 0.8, 1), "ADD", clamp_result=True)
    rough = g.math("MULTIPLY", g.grey(38), 2.5, use_clamp=True)
    g.set(Base_Color=g.times(bright, (0.4,) * 4), Roughness=g.math("MULTIPLY", rough, 0.5))


@case
def extension_clip():
    g = Graph(spread(card(), 2, -0.5))
    decal = g.image(39, extension="CLIP")
    g.set(Base_Color=decal, Alpha=decal.outputs["Alpha"])


@case
def clipped_decal_over_a_color():
    g = Graph(card())
    decal = g.image(40, g.place(scale=2, shift=-0.5), extension="CLIP")
    g.color(g.mix(decal.outputs["Alpha"], RED, decal))


@case
def extension_extend():
    g = Graph(spread(card(), 2, -0.5))
    g.color(g.image(41, extension="EXTEND"))


@case
def extension_mirror():
    g = Graph(spread(card(), 2.5, -1))
    g.color(g.image(42, extension="MIRROR"))


@case
def linear_color_and_srgb_roughness():
    g = Graph(card())
    g.set(Base_Color=g.image(43, space="Linear Rec.709"), Roughness=g.image(44))


@case
def wide_gamut_color():
    g = Graph(card())
    g.color(g.texture(waves(45)[..., :3] * 0.5 + 0.1, space="ACEScg"))


@case
def data_as_color():
    g = Graph(card())
    g.color(g.image(46, space="Non-Color"))


@case
def unused_alpha():
    g = Graph(card())
    g.color(g.image_with_alpha(47))


@case
def alpha_as_gloss():
    g = Graph(card())
    image = g.image_with_alpha(48)
    g.set(Base_Color=image, Roughness=g.add("Invert", 1, image.outputs["Alpha"]))


@case
def udim_tiles():
    g = Graph(spread(card(), 2))
    tiles = [g.save(waves(n)[..., :3], f"skin.{n}.png") for n in (1001, 1002, 1011, 1012)]
    bpy.ops.image.open(filepath=tiles[0], use_udim_detecting=True, relative_path=False)
    (image,) = (image for image in bpy.data.images if image.source == "TILED")
    image.colorspace_settings.name = "sRGB"
    g.color(g.add("TexImage", image=image, extension="EXTEND"))


@case
def object_color():
    objects = copies(box())
    for obj, color in zip(objects, (RED, GREEN, BLUE, SAND), strict=True):
        obj.color = color
    g = Graph(objects[0])
    g.color(g.mix(0.7, g.image(49), g.add("ObjectInfo").outputs["Color"]))


@case
def random_on_objects():
    g = Graph(copies(ball())[0])
    g.color(g.add("HueSaturation", g.add("ObjectInfo").outputs["Random"], Color=RED))


@case
def random_on_instances():
    obj, kit = box(scale=(0.33,) * 3), bpy.data.collections.new("Kit")
    bpy.context.scene.collection.objects.unlink(obj)
    kit.objects.link(obj)
    for place in [(x, 0, z) for x in (-0.9, 0, 0.9) for z in (-0.9, 0, 0.9)]:
        scenes.link("Copy", location=place, instance_type="COLLECTION", instance_collection=kit)
    g = Graph(obj)
    g.color(g.ramp(g.add("ObjectInfo").outputs["Random"], span=(0, 1)))


@case
def custom_properties():
    objects = copies(box())
    for index, obj in enumerate(objects[:3]):
        obj["tint"], obj["wear"] = (RED, GREEN, BLUE)[index][:3], index / 3
    g = Graph(objects[0])
    tint, wear = (
        g.add("Attribute", attribute_type="OBJECT", attribute_name=name)
        for name in ("tint", "wear")
    )
    g.set(Base_Color=tint, Roughness=wear.outputs[2])


@case
def random_per_island():
    obj = box(scale=(0.3, 0.3, 1), rotation_euler=(0, 0, 0))
    obj.location.x = -1.1
    array = obj.modifiers.new("Planks", "ARRAY")
    array.count, array.relative_offset_displace = 5, (1.1, 0, 0)
    g = Graph(obj)
    g.color(g.ramp(g.add("NewGeometry").outputs["Random Per Island"], span=(0, 1)))


@case
def worn_edges():
    g = Graph(monkey())
    g.color(g.ramp(g.add("NewGeometry").outputs["Pointiness"], span=(0.4, 0.65)))


@case
def dirt_in_corners():
    box(scale=(0.5,) * 3, location=(0, -0.4, 0))
    g = Graph(card())
    g.color(g.ramp(g.add("AmbientOcclusion", Distance=0.8, samples=128).outputs["AO"], span=(0, 1)))


def _group(name, given, result):
    group = Tree(bpy.data.node_groups.new(name, "ShaderNodeTree"))
    for side, kind in ("INPUT", given), ("OUTPUT", result):
        group.tree.interface.new_socket(kind, in_out=side, socket_type=f"NodeSocket{kind}")
    return group, group.add("NodeGroupInput"), group.add("NodeGroupOutput").inputs[0]


@case
def nested_groups_that_convert():
    inner, given, result = _group("Inner", "Float", "Vector")
    inner.feed(result, inner.ramp(given, span=(0.1, 0.5)))
    outer, given, result = _group("Outer", "Color", "Color")
    outer.feed(result, outer.mix(0.3, outer.add("Group", given, node_tree=inner.tree), given))
    number, given, result = _group("Number", "Vector", "Float")
    number.feed(result, given)
    g = Graph(card())
    color = g.add("Group", g.image(50), node_tree=outer.tree)
    g.set(Base_Color=color, Roughness=g.add("Group", color, node_tree=number.tree))


@case
def whole_number_socket():
    steps, given, result = _group("Steps", "Int", "Float")
    steps.feed(result, steps.math("DIVIDE", given, 4))
    g = Graph(card())
    height = g.add("SeparateXYZ", g.place(scale=4)).outputs["Y"]
    g.color(g.ramp(g.add("Group", height, node_tree=steps.tree), span=(0, 1)))


def repeat_zone():
    g = Graph(card())
    first, last = (g.tree.nodes.new(f"GeometryNodeRepeat{end}") for end in ("Input", "Output"))
    first.pair_with_output(last)
    last.repeat_items.clear()
    last.repeat_items.new("RGBA", "Color")
    first.inputs["Iterations"].default_value = 3
    g.feed(first.inputs["Color"], g.image(51))
    g.feed(last.inputs["Color"], g.add("HueSaturation", 0.6, Color=first.outputs["Color"]))
    g.color(last.outputs["Color"])


def bundle():
    g = Graph(ball())
    pack, unpack = g.add("NodeCombineBundle"), g.add("NodeSeparateBundle")
    for node in pack, unpack:
        node.bundle_items.new("RGBA", "Color")
    g.feed(pack.inputs["Color"], g.ramp(g.noise()))
    g.feed(unpack.inputs[0], pack)
    g.color(unpack.outputs["Color"])


if bpy.app.version >= (5, 0):
    case(repeat_zone)
    case(bundle)
