"""From an MTL file to Blender's materials."""

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from meshport.blender.build.objects import build
from meshport.core import dependencies
from meshport.core.report import Error, Report
from meshport.features.mcobj.format import mtl_file
from meshport.snapshot import Scene, UvTransform
from tests.files import codes
from tests.scenes import add_cube, add_material, add_node, feed, noise, principled, reset

PLAIN = "newmtl café\nKd 0.1 0.2 0.3\nd 0.5\n"
TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    def read(text=None, names=("m",), libraries=("a.mtl",), obj="a.obj"):
        if text is not None:
            (tmp_path / "a.mtl").write_bytes(text.encode() if isinstance(text, str) else text)
        return mtl_file.read_materials(tmp_path / obj, libraries, names, report)

    return read


def built(materials, images, report):
    scene = Scene(name="scene", nodes=(), meshes=(), materials=materials, images=images)
    return build(scene, None, report).materials


def save(path, rgba=None, mode="RGBA"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(noise(opaque=False) if rgba is None else rgba).convert(mode).save(path)
    return path


def shader_inputs(material):
    """Each input's value, or the image that it comes from and how that is placed."""
    result = {}
    for socket in principled(material).inputs:
        if not socket.links:
            result[socket.name] = np.round(np.array(socket.default_value, float), 5).tolist()
            continue
        node, output = socket.links[0].from_node, socket.links[0].from_socket
        if node.type == "NORMAL_MAP":
            result["strength"] = node.inputs["Strength"].default_value
            node = node.inputs["Color"].links[0].from_node
        place = [(0, 0), (1, 1)]
        for link in node.inputs["Vector"].links:
            place = [link.from_node.inputs[key].default_value[:2] for key in ("Location", "Scale")]
        result[socket.name] = node.image.filepath, output.name, place
    if result["Emission Strength"] == 0 or result["Emission Color"] == [0, 0, 0, 1]:
        del result["Emission Strength"], result["Emission Color"]
    return result


@pytest.mark.parametrize(
    "words",
    [
        "",
        "Kd 0.1 0.2 0.3\nKs 0.1 0.2 0.6\nNs 250\nNi 1.3\nd 0.4\nillum 2",
        pytest.param(
            "Ke 0.5 0.25 1",
            marks=pytest.mark.skipif(bpy.app.version < (4, 5), reason="its importer loses Ke"),
        ),
        *(f"illum {model}" for model in range(10)),
        "Ka 0.3 0.3 0.3\nillum 3\nNs 5000",
        "Pr 0.2\nPm 0.7\nPs 0.1\nPc 2\nPcr 0.4\naniso 0.5\nanisor 0.6\nTf 0.3 0.3 0.3",
        "Kd 0.5 0.3 0.1\nmap_Kd c.png\nmap_d c.png\ninterpolateMode NEAREST",
        "map_Kd -blendu on -mm 0 1 -o 0.5 0.25 0 -s 2 3 1 -t 0 0 0 -texres 512 c.png",
        "map_Ks g.png\nmap_Ns g.png\nmap_refl g.png\nmap_Ke c.png\nmap_Bump -bm 0.5 g.png",
        "map_Pr g.png\nmap_Pm g.png\nmap_Ps g.png\nbump -bm 2 g.png",
    ],
)
def test_the_words_mean_what_they_do_to_blender(read, report, tmp_path, words):
    save(tmp_path / "c.png"), save(tmp_path / "g.png")
    ours = shader_inputs(*built(*read(f"newmtl m\n{words}\n"), report))
    reset()
    obj = tmp_path / "a.obj"
    obj.write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n")
    bpy.ops.wm.obj_import(filepath=str(obj))
    assert ours == shader_inputs(bpy.data.materials["m"])
    assert not report.warnings


@pytest.mark.parametrize("pbr", [False, True])
def test_export_import_and_export_give_the_same_file(report, tmp_path, pbr):
    numbers = {"Metallic": 0.25, "Roughness": 0.75, "IOR": 1.25, "Alpha": 0.5, "Coat_Weight": 0.5}
    numbers |= {"Sheen_Weight": 0.25, "Anisotropic": 0.5, "Transmission_Weight": 0.125}
    plain = add_material("plain", Emission_Color=(1, 0.5, 0, 1), Emission_Strength=4, **numbers)
    mapped = add_material("mapped", Emission_Strength=2)
    inputs = principled(mapped).inputs

    def texture(name):
        image = bpy.data.images.load(str(save(tmp_path / f"{name}.png")))
        return add_node(mapped, "TexImage", image=image)

    color = texture("color")
    color.extension = "EXTEND"
    uvs = add_node(mapped, "TexCoord").outputs["UV"]
    moved = add_node(mapped, "Mapping", (0, uvs), (1, (0.5, 0.25, 0)), (3, (2, 4, 1)))
    feed(mapped, color.inputs[0], moved.outputs[0])
    tint = (0, 1.0), (1, color.outputs[0]), (2, (0.5, 1, 0.25, 1))
    tinted = add_node(mapped, "MixRGB", *tint, blend_type="MULTIPLY")
    feed(mapped, inputs["Base Color"], tinted.outputs[0])
    feed(mapped, inputs["Alpha"], color.outputs["Alpha"])
    for name in ("Roughness", "Metallic", "Specular IOR Level", "Sheen Weight", "Emission Color"):
        feed(mapped, inputs[name], texture(name[:5]).outputs[0])
    bumps = add_node(mapped, "NormalMap", ("Color", texture("n").outputs[0]), ("Strength", 0.5))
    feed(mapped, inputs["Normal"], bumps.outputs[0])

    def exported(folder, materials):
        for material in materials:
            add_cube(material.name, materials=[material])
        result = meshport.export_obj(tmp_path / folder / "a.obj", pbr_extensions=pbr)
        assert not result.warnings
        return (tmp_path / folder / "a.mtl").read_text()

    first = exported("first", [plain, mapped])
    reset()
    found = mtl_file.read_materials(tmp_path / "first/a.obj", [], ["plain", "mapped"], report)
    assert exported("second", built(*found, report)) == first
    assert "Kd 1 1 1" in first
    assert "a_textures/mapped_base_color.png" in first  # which has the tint
    assert first.count("map_") == 7 + pbr


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        b"# \xa9 studio\n" + PLAIN.encode(),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(" ", "\t ").replace("\n", " \n\n\t"),
        PLAIN.replace(" ", " \\\r\n  "),
        PLAIN.upper(),
        PLAIN.strip(),
        "# from C:\\worlds\\\n" + PLAIN,
        PLAIN.replace("0.3", "3e-1 # blue").replace("0.5", ".5#half"),
        PLAIN.replace("d 0.5", "Tr 0.5"),
        PLAIN.replace("d 0.5", "d -halo 0.5\nTr 1\nKd spectral a.rfl\nNs\nsharpness x"),
        PLAIN + "newmtl café\nKd 1 1 1\n",
    ],
)
def test_spellings_of_one_material(read, report, data):
    (material,), _ = read(data, ["café"])
    assert (material.name, material.base_color.factor) == ("café", (0.1, 0.2, 0.3))
    assert material.alpha.value == 0.5
    assert not report.warnings


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Kd 0,5 0,5 0,5", "decimal comma"),
        ("map_Kd -s 1 1,5 1 a.png", "decimal comma"),
        ("map_Kd -o 1 \u22121 a.png", "typeset minus"),
        ("map_Kd -o \u20131 1 a.png", "typeset minus"),
        ("Kd 0.5 0.5", "missing"),
        *((f"d {word}", "no usable number") for word in ("nan", "1e39", "1.#INF", "0.5x", "é")),
    ],
)
def test_a_broken_number_names_file_and_line(read, line, cause):
    with pytest.raises(Error, match=rf'a\.mtl": line 4: .*{cause}') as raised:
        read(f"newmtl m\r\nKs 1 \\\n1 1\r{line}\n")
    assert raised.value.code == "BAD_FILE"


@pytest.mark.parametrize(
    ("line", "count"),
    [(b" ", 32 << 20), (b"newmtl m\n", mtl_file.MAX_MATERIALS)],
    ids=["bytes", "materials"],
)
def test_the_limits(read, line, count):
    with pytest.raises(Error, match="the limit for an MTL"):
        read(line * (count + 1))


def test_short_map_options_and_a_file_named_like_a_number(read, tmp_path):
    save(tmp_path / "a.png").rename(tmp_path / "1")
    (material,), _ = read("newmtl m\nMAP_KD -CLAMP on -imfchan r -o 0.5 -s 2 3 1")
    assert material.base_color.texture.transform == UvTransform(uu=2, vv=3, u0=0.5)
    assert material.base_color.texture.wrap == "EXTEND"


@pytest.mark.parametrize("word", ["bump", "norm", "map_Kn"])
def test_a_normal_map_is_at_full_strength_unless_told(read, tmp_path, word):
    save(tmp_path / "n.png")
    (material,), (image,) = read(f"newmtl m\n{word} n.png")
    assert (material.normal.texture.image, material.normal_strength) == (0, 1)
    assert image.is_data


def test_each_spelling_of_a_path_gives_the_same_image(read, report, tmp_path):
    path = save(tmp_path / "tex" / "oak log.png")
    spellings = [path, "tex/oak log.png", r".\tex\oak log.png", '"tex/oak log.png"']
    spellings += ["TEX/Oak_Log.PNG", r"C:\Users\me\tex\oak log.png", "/gone/tex/oak log.png"]
    spellings += ["tex/../tex/oak \\\n log.png"]
    text = "".join(f"newmtl {i}\nmap_Kd {spelling}\n" for i, spelling in enumerate(spellings))
    materials = built(*read(text, [str(i) for i in range(len(spellings))]), report)
    (image,) = bpy.data.images
    assert (image.filepath, image.users) == (str(path), len(spellings))
    assert {material.node_tree.nodes.active.interpolation for material in materials} == {"Closest"}
    assert not report.warnings


@pytest.mark.parametrize(
    ("name", "mode", "opaque", "output"),
    [
        ("mask.png", "RGBA", False, "Alpha"),
        ("mask.png", "LA", False, "Alpha"),
        ("mask.tga", "RGBA", False, "Alpha"),
        ("mask.png", "RGBA", True, "Color"),
        ("mask.png", "L", True, "Color"),
        ("mask.tga", "RGB", True, "Color"),
        ("mask.jpg", "L", True, "Color"),
        ("mask.bmp", "RGB", True, "Color"),
        ("mask.tif", "L", True, "Color"),
        ("mask.tif", "RGBA", False, "Alpha"),
        ("mask.webp", "RGB", True, "Color"),
        ("color.png", "RGB", True, "Alpha"),
    ],
)
def test_where_opacity_comes_from(tmp_path, name, mode, opaque, output):
    save(tmp_path / "color.png"), save(tmp_path / name, noise(opaque=opaque), mode)
    (tmp_path / "a.mtl").write_text(f"newmtl m\nmap_d {name}\nmap_Kd color.png")
    (tmp_path / "a.obj").write_bytes(TRIANGLE + b"usemtl m\nf 1 2 3\n")
    meshport.import_obj(tmp_path / "a.obj")
    (link,) = principled(bpy.data.materials["m"]).inputs["Alpha"].links
    assert link.from_socket.name == output
    assert link.from_node.image.colorspace_settings.is_data == (name != "color.png")
    assert len(bpy.data.images) == len({name, "color.png"})


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis"])
def test_names_in_another_encoding_match_and_the_encoding_is_named(tmp_path, encoding):
    uses = "usemtl лес\nf 1 2 3\nusemtl мох\nf 3 2 1\n"
    (tmp_path / "a.obj").write_bytes(TRIANGLE + uses.encode(encoding))
    mtl = "newmtl мох\nd 0.25\nnewmtl лес\nd 0.5\nmap_Kd лес.png\n"
    (tmp_path / "a.mtl").write_bytes(mtl.encode(encoding))
    report = meshport.import_obj(tmp_path / "a.obj")
    materials = bpy.context.object.data.materials
    assert [principled(each).inputs["Alpha"].default_value for each in materials] == [0.5, 0.25]
    assert sorted(codes(report)) == ["MISSING_IMAGE", "NOT_UTF8"]
    assert all("UTF-8" in warning.message for warning in report.warnings)


def test_missing_textures_are_counted_and_traced(read, report, tmp_path):
    noted = set()
    with dependencies.listening(lambda _, path: noted.add(path)):
        (material,), images = read("newmtl m\nKd 0 1 0\nmap_Kd t/a.png\nmap_d t/a.png\nbump \0")
    assert material.base_color.stand_in == (0, 1, 0)
    assert [image.source_path for image in images] == [tmp_path / "t/a.png", tmp_path / "?"]
    assert [(warning.code, warning.count) for warning in report.warnings] == [("MISSING_IMAGE", 2)]
    assert noted == {tmp_path / name for name in ("a.mtl", "t", "t/a.png", "a.png")}


def test_a_damaged_texture_is_a_warning(read, report, tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG and no more")
    built(*read("newmtl m\nmap_d a.png"), report)
    assert codes(report) == ["BAD_PIXELS"]


@pytest.mark.parametrize(
    ("obj", "lines"),
    [
        ("a.obj", ["My World.mtl"]),
        ("a.obj", ["my_world.MTL"]),
        ("a.obj", ['"My World.mtl"']),
        ("a.obj", [r"D:\exports\My World.mtl"]),
        ("a.obj", ["other.mtl My World.mtl"]),
        ("a.obj", ["other.mtl", "My World.mtl"]),
        ("my_world.obj", []),
        ("My World.obj", ["before renaming.mtl"]),
    ],
)
def test_finding_the_library(read, report, tmp_path, obj, lines):
    (tmp_path / "My World.mtl").write_text("newmtl m\nd 0.5")
    (tmp_path / "other.mtl").write_text("newmtl n")
    (material,), _ = read(libraries=lines, obj=obj)
    assert material.alpha.value == 0.5
    assert (tmp_path / "My World.mtl").samefile(report.files[-1])
    assert not report.warnings


@pytest.mark.parametrize(("text", "code"), [(None, "MISSING_MTL"), ("", "MISSING_MATERIAL")])
def test_undefined_materials_keep_their_names(read, report, text, code):
    names = ["minecraft_block-stone", "Acacia_Door"]
    assert [material.name for material in built(*read(text, names), report)] == names
    assert codes(report) == [code]
