"""Later imports use the materials of earlier ones, where they are alike."""

import bpy

import meshport
from tests.batch.running import paint


def test_chunks_share_materials_and_images_unless_they_differ(tmp_path):
    for name in ("stone", "dirt", "other"):
        paint(tmp_path / f"{name}.png")
    chunks = {
        "a": {"stone": "stone", "dirt": "dirt"},
        "b": {"dirt": "dirt", "path": "dirt", "stone": "other"},
    }
    for chunk, textures in chunks.items():
        entries = (f"newmtl {name}\nmap_Kd {image}.png\n" for name, image in textures.items())
        (tmp_path / f"{chunk}.mtl").write_text("".join(entries))
        faces = "".join(f"usemtl {name}\nf 1 2 3\n" for name in textures)
        (tmp_path / f"{chunk}.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}")
        meshport.import_obj(tmp_path / f"{chunk}.obj")
    assert bpy.data.objects["b"].data.materials.keys() == ["dirt", "path", "stone.001"]
    assert bpy.data.images.keys() == ["dirt.png", "other.png", "stone.png"]
