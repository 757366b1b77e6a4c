import struct

import bpy

import meshport
from tests.scenes import add_material, add_node, feed, principled, reset


def test_the_number_of_levels_and_the_palette_format_reach_the_file(tmp_path):
    reset()
    material = add_material("grid")
    node = add_node(material, "TexImage")
    node.image = bpy.data.images.new("grid", 32, 32)
    node.image.generated_type = "COLOR_GRID"
    feed(material, principled(material).inputs["Base Color"], node.outputs[0])
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.data.materials.append(material)
    path = tmp_path / "a.vmd"
    meshport.export_vmd(path, texture_format="c8", palette_format="rgb5a3", mip_levels=2)
    data = path.read_bytes()
    header = data[struct.unpack_from(">I", data, 0x78)[0] + 32 :]
    assert (header[0], header[9], header[24]) == (9, 2, 2)
