"""Names that tempt a writer. Several differ only in what a format has to drop."""

import bpy

from tests.scenes import add_cube, add_image, add_textured_material, noise

NAMES = (
    "a\"b'c",
    "a/b",
    "a\\b",
    "ends\\",
    "ends/",
    "..",
    "../../up",
    "a b",
    "a_b",
    "a\nb",
    "a\u2028b",
    "x\r\nv 9 9 9\x85f 1\x0bo 2\x0c\x1c",
    '"]\n[node name="Extra"]\n',
    "# a = {b} $c %s */;",
    "#",
    "-s 2 2 2",
    "--help",
    "🌲",
    "🌳",
    " ",
    "   ",
    "CON",
    "nul.txt",
    "Case",
    "case",
    "é" * 200,
    "é" * 30 + "x",
)
NOT_UTF8 = "caf\udce9"  # as Python spells a file's name that is in Latin-1


def build_named_scene():
    """A cube for each name, which all that belongs to it has too. No two cubes are alike."""
    bpy.context.scene.name = "".join(NAMES)
    cubes = []
    for index, name in enumerate(NAMES):
        material = add_textured_material(name, add_image(name, noise(seed=index)))
        cube = add_cube(name, 1 + index / 100, [material], location=(2 * index, 0, 0))
        cube.data.uv_layers[0].name = name
        cube[name[:31]] = name
        collection = bpy.data.collections.new(name)
        bpy.context.scene.collection.children.link(collection)
        collection.objects.link(cube)
        cubes.append(cube)
    return cubes
