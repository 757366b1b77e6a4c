"""Later imports use the materials of earlier ones, where they are alike."""

import bpy
import pytest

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


@pytest.mark.parametrize("others", [0, 1600])  # with many objects about, meshes are copied
def test_the_first_of_clashing_names_keeps_it(tmp_path, others):
    for index in range(others):
        bpy.data.objects.new(f"Z{index:04}", None)
    lines = []
    for x, name in enumerate(["b.001", "b", "a", "b"]):
        lines += [f"o {name}", f"usemtl m{x % 2}", f"v {x} 0 0", f"v {x} 1 0", f"v {x} 0 1"]
        lines.append("f -3 -2 -1")
    (tmp_path / "parts.obj").write_text("\n".join(lines) + "\n")
    meshport.import_obj(tmp_path / "parts.obj")
    assert [
        (obj.name, obj.data.name, obj.data.vertices[0].co.x, obj.data.materials[0].name)
        for obj in bpy.context.collection.objects
    ] == [
        ("b.001", "b.001", 0, "m0"),
        ("b", "b", 1, "m1"),
        ("a", "a", 2, "m0"),
        ("b.002", "b.002", 3, "m1"),
    ]
