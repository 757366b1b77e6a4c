"""No name becomes a line, a key or a path, and no two become one."""

import json
import re
import sys

import bpy
import pytest

import meshport
from meshport.cli import main
from meshport.images.png import encode_png
from tests.files import contents, pixels
from tests.gamecube.blender import vmd_files
from tests.names import NAMES, NOT_UTF8, build_named_scene
from tests.readers.mcobj_header import read_strictly
from tests.readers.obj import read_mtl, read_obj
from tests.scene.blender import scene_files
from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_material,
    add_rig,
    add_textured_material,
    bind,
    noise,
    reset,
)
from tests.skins import skin_png

COUNT = len(NAMES)
any_file_name = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse the names")


def slow(value):
    return pytest.param(value, marks=pytest.mark.release)


def assert_portable(folder):
    names = list(contents(folder))
    assert len({name.lower() for name in names}) == len(names)
    for part in (part for name in names for part in name.split("/")):
        name = "_" + part if part.endswith(".meshport") else part  # only a record is hidden
        assert re.fullmatch(r"(?!(con|nul)\.)[\w-][\w.-]{0,200}", name, re.ASCII | re.IGNORECASE)


def assert_distinct(names, count=COUNT):
    assert len(set(names)) == count


@pytest.mark.parametrize("options", [{}, slow({"ascii_names": True}), slow({"split_blocks": True})])
def test_obj(tmp_path, options):
    build_named_scene()
    path, text = tmp_path / "out" / "a.obj", "".join(NAMES)
    texts = {"world_name": text, "world_path": text, "header_lines": NAMES}
    meshport.export_obj(path, path_mode="copy", **texts, **options)
    assert_portable(tmp_path)
    assert path.read_text("utf-8").splitlines() == path.read_bytes().decode().split("\n")[:-1]
    assert read_strictly(path)["world_name"] == meshport.read_header(path).world_name
    obj, materials = read_obj(path), read_mtl(path.with_suffix(".mtl"))
    assert len(obj.positions) == 8 * COUNT
    assert_distinct(obj.names("o"))
    assert set(obj.names("usemtl")) == set(materials)
    assert_distinct(pixels(path.parent / m["map_Kd"]).tobytes() for m in materials.values())
    for importer in (
        lambda: bpy.ops.wm.obj_import(filepath=str(path)),
        lambda: meshport.import_obj(path),
    ):
        reset()
        importer()
        assert sum(len(mesh.polygons) for mesh in bpy.data.meshes) == 6 * COUNT
        assert (len(bpy.data.meshes), len(bpy.data.materials)) == (COUNT, COUNT)
        assert [image.size[0] for image in bpy.data.images] == [4] * COUNT


def test_obj_groups_that_spell_the_same_stay_apart(tmp_path):
    add_cube("a_b", materials=[add_material("c")])
    add_cube("a", materials=[add_material("b_c")])
    meshport.export_obj(tmp_path / "a.obj", material_groups=True)
    assert read_obj(tmp_path / "a.obj").names("g") == ["a_b_c", "a_b_c.001"]


@any_file_name
@pytest.mark.parametrize("path_mode", ["relative", slow("absolute"), slow("strip")])
def test_the_mtl_leads_to_images_whatever_their_files_are_called(tmp_path, path_mode):
    stems = [name[:100] for name in (*NAMES, NOT_UTF8) if not {"/", "\\"} & set(name)]
    for index, stem in enumerate(stems):
        (tmp_path / f"{stem}.png").write_bytes(encode_png(noise(seed=index)))
        image = add_image(str(index), noise())
        image.source, image.filepath = "FILE", str(tmp_path / f"{stem}.png")
        add_cube(materials=[add_textured_material(str(index), image)])
    meshport.export_obj(tmp_path / "a.obj", path_mode=path_mode)
    for name, entry in read_mtl(tmp_path / "a.mtl").items():
        assert (pixels(tmp_path / entry["map_Kd"]) == noise(seed=int(name))).all()
    reset()
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "a.obj"))
    assert [image.size[0] for image in bpy.data.images] == [4] * len(stems)


@any_file_name
def test_objs_in_one_folder_keep_their_own_mtl_and_textures(tmp_path):
    stems = ["🌲", "🌳", "a\\b", '"b', " c", "-d", "#e", "x" * 99 + "1", "x" * 99 + "2"]
    stems += ["f g", "f_g", "h_i", "h i"]
    for index, stem in enumerate(stems):
        reset()
        add_cube(materials=[add_textured_material("m", add_image("i", noise(seed=index)))])
        meshport.export_obj(tmp_path / f"{stem}.obj")
    for index, stem in enumerate(stems):
        (library,) = read_obj(tmp_path / f"{stem}.obj").names("mtllib")
        texture = read_mtl(tmp_path / library)["m"]["map_Kd"]
        assert (pixels(tmp_path / texture) == noise(seed=index)).all()
        reset()
        assert meshport.import_obj(tmp_path / f"{stem}.obj").warnings == []


def add_named_rig():
    rig = add_rig(parents=[None] * COUNT)
    for bone, name in zip(list(rig.data.bones), NAMES, strict=True):
        bone.name = name
    bind(add_cube(), rig)
    for seed, name in enumerate(NAMES):
        add_action(rig, name, [rig.data.bones[seed].name], seed=seed)
    return rig


@pytest.mark.parametrize("options", [{}, slow({"single_folder": True, "dialect": "engine"})])
def test_scene(tmp_path, options):
    objects = build_named_scene()
    rig = add_named_rig()
    scene, _ = scene_files.export(tmp_path / "out", clips="all", **options)
    assert_portable(tmp_path)
    assert len(scene.files) == len(contents(tmp_path)) - 1  # all but the manifest
    nodes = [scene[obj.name] for obj in objects]
    assert [node.document["Properties"] for node in nodes] == [dict(o.items()) for o in objects]
    assert_distinct(node.mesh.path for node in nodes)
    assert_distinct(node.material.textures["Albedo"].read_bytes() for node in nodes)
    assert {bone.name for bone in scene["Cube"].bones} >= set(rig.data.bones.keys())
    assert set(scene["Cube"].clips) == set(bpy.data.actions.keys())


def test_vmd(tmp_path):
    build_named_scene()
    add_named_rig()
    model, _ = vmd_files.export(tmp_path, clips="all")
    for items in (model.nodes, model.meshes, model.materials, model.textures):
        assert len(items) >= COUNT
        assert_distinct((item.name for item in items), len(items))
    assert_distinct(model.clips)


@pytest.mark.parametrize("target", ["godot", slow("unreal")])
def test_pivots(tmp_path, target):
    names = {obj.name for obj in build_named_scene()}
    out = tmp_path / "out"
    meshport.bake_pivots(out, name="".join(NAMES), target=target)
    assert_portable(tmp_path)
    document = json.loads((out / "pivots.json").read_bytes())
    assert {part["name"] for part in document["parts"]} == names
    for scene in out.glob("*.tscn"):
        lines = scene.read_text("utf-8").splitlines()
        assert sum(line.startswith("[node") for line in lines) == 2
        inside = sum(line.startswith("[sub_resource") for line in lines)
        assert inside == (COUNT if "godot3" in scene.name else 0)
    assert len(list(out.glob("*_godot4.tres"))) == (COUNT if target == "godot" else 0)
    assert len(list(out.glob("*.tscn"))) == (2 if target == "godot" else 0)
    reset()
    importer = bpy.ops.import_scene.gltf if target == "godot" else bpy.ops.import_scene.fbx
    importer(filepath=str(out / document["model"]))
    (mesh,) = bpy.data.meshes
    assert_distinct(mesh.materials[face.material_index] for face in mesh.polygons)


@any_file_name
@pytest.mark.parametrize(
    "name", [NOT_UTF8, slow('-a\n"#{b}\u2028🌲')], ids=["not UTF-8", "two lines"]
)
def test_commands_take_any_file_name(tmp_path, capsys, name):
    start = tmp_path / name
    skin, item = (start.with_suffix(suffix) for suffix in (".png", ".item.png"))
    skin.write_bytes(skin_png())
    item.write_bytes(encode_png(noise()))
    start.with_suffix(".obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (tmp_path / "jobs.toml").write_text('[[job]]\ncommand = "inspect"\ninput = "*.bad"\n')
    start.with_suffix(".bad").touch()
    for code, *arguments in (
        (0, "skin", skin, "--hold", item, "-o", f"{start}.blend"),
        (0, "scene", f"{start}.blend", "-o", start),
        (0, "inspect", f"{start}.scene", "--report", f"{start}.json"),
        (0, "vmd", f"{start}.obj", "-o", f"{start}.vmd"),
        (1, "vmd", f"{start}.obj", "-o", f"{start}.vmd", f"--collection={name}"),
        (1, "batch", tmp_path / "jobs.toml"),
    ):
        assert main(list(map(str, arguments))) == code
        shown = "".join(capsys.readouterr())
        assert "-a\n" not in shown
        assert "\u2028" not in shown
    assert json.loads(start.with_suffix(".json").read_bytes())["ok"]


@pytest.mark.parametrize(
    "kind", ["object", *map(slow, ("mesh", "material", "image", "uv", "key", "bone", "scene"))]
)
def test_a_name_that_is_not_utf8_is_exported_or_pointed_out(tmp_path, kind):
    image = add_image("i", noise())
    image.pack()
    cube = add_cube(materials=[add_textured_material("m", image)])
    owners = {"object": cube, "mesh": cube.data, "material": cube.active_material, "image": image}
    owners |= {"uv": cube.data.uv_layers[0], "scene": bpy.context.scene}
    rig = add_rig()
    bind(cube, rig)
    owners["bone"] = rig.data.bones[0]
    if kind == "key":
        cube["cafe-name"] = 1
    else:
        owners[kind].name = "cafe-name"
    path = tmp_path / "old.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    path.write_bytes(path.read_bytes().replace(b"cafe-name", b"caf\xe9-name"))
    for command in ("obj", "scene", "vmd", "pivot"):
        report = tmp_path / "report.json"
        main([command, str(path), "-o", str(tmp_path / command / "a"), "--report", str(report)])
        result = json.loads(report.read_bytes())
        if not result["ok"]:
            assert re.search("not UTF-8.*; rename it", result["error"]["message"])
        assert result["ok"] == (tmp_path / command).exists()


def test_a_scene_named_without_its_suffix_can_be_exported_again(tmp_path):
    add_cube()
    for _ in range(2):
        assert meshport.export_scene(tmp_path / "Level").files[0] == tmp_path / "Level.scene"
