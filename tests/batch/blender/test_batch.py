"""Batch runs over .blend files: what they depend on, and what must not run."""

import json
import shutil

import bpy
import pytest
from PIL import Image

from tests.batch.running import batch, paint, results
from tests.command_line import run_meshport
from tests.scenes import add_cube, add_textured_material, reset

JOBS = '[[job]]\ncommand = "vmd"\ninput = "*/model.blend"\noutput = "out/{folder}.vmd"\n'


def save(path):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    reset()


def test_libraries_images_and_configs_are_inputs(tmp_path):
    def save_library(size):
        add_cube("Rock").scale = (size, size, size)
        save(tmp_path / "library.blend")

    save_library(1)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Rock"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    save(tmp_path / "linked/model.blend")
    paint(tmp_path / "paint.png")
    image = bpy.data.images.load(str(tmp_path / "paint.png"))
    add_cube("Box").data.materials.append(add_textured_material("Paint", image))
    save(tmp_path / "painted/model.blend")
    for folder in ("configured", "plain"):
        add_cube("Box")
        save(tmp_path / folder / "model.blend")
    assert batch(tmp_path, JOBS, "--jobs", "1")[1]["stats"]["done"] == 4

    save_library(2)
    paint(tmp_path / "paint.png", shade=255)
    (tmp_path / "configured/config.txt").write_text("")
    _, report = batch(tmp_path, JOBS, "--jobs", "1")
    assert [*results(report).values()] == ["done", "done", "done", "skipped"]
    run_meshport("vmd", tmp_path / "plain/model.blend", "-o", tmp_path / "alone.vmd")
    assert (tmp_path / "out/plain.vmd").read_bytes() == (tmp_path / "alone.vmd").read_bytes()


def test_embedded_scripts_never_run_and_a_damaged_file_fails_alone(tmp_path):
    witness = f"open({str(tmp_path / 'ran')!r}, 'w').close() or 1"
    script = bpy.data.texts.new("start.py")
    script.write(witness)
    script.use_module = True
    add_cube("Box").driver_add("location", 0).driver.expression = witness
    save(tmp_path / "scripted/model.blend")
    (tmp_path / "ran").unlink(missing_ok=True)  # this process may have run the driver
    (tmp_path / "damaged").mkdir()
    whole = (tmp_path / "scripted/model.blend").read_bytes()
    (tmp_path / "damaged/model.blend").write_bytes(whole[: len(whole) // 2])
    code, report = batch(tmp_path, JOBS, "--jobs", "1")
    assert (code, [*results(report).values()]) == (1, ["BAD_INPUT", "done"])
    assert not (tmp_path / "ran").exists()


def job(command, source, output, options=""):
    paths = f'input = "{source}"\noutput = "{output}"\n'
    return f'[[job]]\ncommand = "{command}"\n{paths}options = {{ {options} }}\n'


def statuses(folder, jobs):
    return [*results(batch(folder, jobs, "--jobs", "1")[1]).values()]


def save_painted(path, picture):
    image = bpy.data.images.load(str(picture))
    add_cube("Box").data.materials.append(add_textured_material("Paint", image))
    save(path)


TRIANGLE = "v 0 0 0\nv {} 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"


def test_a_file_that_was_looked_for_and_appears_is_noticed(tmp_path):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "skin.png")
    element = {"from": [0, 0, 0], "to": [4, 4, 4], "faces": {"up": {"texture": "#0"}}}
    (tmp_path / "item.json").write_text(
        json.dumps({"textures": {"0": "wood"}, "elements": [element]})
    )
    (tmp_path / "a.obj").write_text("mtllib a.mtl\n" + TRIANGLE.format(1))
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd tex/old_stone.png\n")
    add_cube("Box")
    save(tmp_path / "configured/model.blend")
    image = bpy.data.images.new("Tiles", 8, 8)
    image.source, image.filepath = "TILED", str(tmp_path / "tiles/t.<UDIM>.png")
    add_cube("Box").data.materials.append(add_textured_material("Paint", image))
    save(tmp_path / "tiled/model.blend")
    jobs = (
        JOBS
        + job("vmd", "a.obj", "out/a")
        + job("skin", "skin.png", "out/s.vmd", 'hold = "item.json"')
    )
    assert statuses(tmp_path, jobs) == ["done"] * 4
    paint(tmp_path / "unrelated.png")
    assert statuses(tmp_path, jobs) == ["skipped"] * 4
    (tmp_path / "configured/Config.TXT").write_text("")
    for name in ("tiles/t.1001.png", "Tex/Old Stone.PNG", "wood.png"):
        paint(tmp_path / name)
    assert statuses(tmp_path, jobs) == ["done"] * 4


def node_group(name):
    """Returns a group with a path for its input, its input socket and its output socket."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Path", in_out="INPUT", socket_type="NodeSocketString")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    nodes = tree.nodes
    return tree, nodes.new("NodeGroupInput").outputs[0], nodes.new("NodeGroupOutput").inputs[0]


def save_importer(folder, how):
    """Saves a model whose nested group imports part.obj, with its path given in some way."""
    path = str(folder.parent / "part.obj")
    inner, inner_path, inner_result = node_group("Inner")
    importer = inner.nodes.new("GeometryNodeImportOBJ")
    inner.links.new(importer.outputs[0], inner_result)
    outer, outer_path, outer_result = node_group("Outer")
    group = outer.nodes.new("GeometryNodeGroup")
    group.node_tree = inner
    outer.links.new(group.outputs[0], outer_result)
    if how == "typed":
        importer.inputs[0].default_value = "//../part.obj"
    else:
        inner.links.new(inner_path, importer.inputs[0])
    if how == "modifier":
        outer.interface.items_tree["Path"].default_value = path
        outer.links.new(outer_path, group.inputs[0])
    elif how == "string":
        text = outer.nodes.new("FunctionNodeInputString")
        text.string = path
        outer.links.new(text.outputs[0], group.inputs[0])
    elif how == "computed":
        replace = outer.nodes.new("FunctionNodeReplaceString")
        for socket, value in zip(replace.inputs, (f"{path}#", "#", ""), strict=False):
            socket.default_value = value
        outer.links.new(replace.outputs[0], group.inputs[0])
    add_cube("Box").modifiers.new("Nodes", "NODES").node_group = outer
    save(folder / "model.blend")


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="has no Import nodes")
def test_files_that_nodes_import_are_inputs(tmp_path):
    ways = ("computed", "modifier", "string", "typed")
    (tmp_path / "part.obj").write_text(TRIANGLE.format(1))
    for how in ways:
        save_importer(tmp_path / how, how)
    jobs = job("obj", "*/model.blend", "out/{folder}.obj")
    assert statuses(tmp_path, jobs) == ["done"] * 4
    assert statuses(tmp_path, jobs) == ["done", "skipped", "skipped", "skipped"]
    (tmp_path / "part.obj").write_text(TRIANGLE.format(25))
    assert statuses(tmp_path, jobs) == ["done"] * 4
    for how in ways:
        assert "\nv 25" in (tmp_path / f"out/{how}.obj").read_text()


def test_a_bake_on_disk_is_an_input(tmp_path):
    modifier = add_cube("Box").modifiers.new("Nodes", "NODES")
    modifier.bake_directory = "//bakes"
    save(tmp_path / "baked/model.blend")
    assert [statuses(tmp_path, JOBS), statuses(tmp_path, JOBS)] == [["done"], ["skipped"]]
    (tmp_path / "baked/bakes/1/blobs").mkdir(parents=True)
    for content in ("first", "second"):
        (tmp_path / "baked/bakes/1/blobs/00001_00000.blob").write_text(content)
        assert statuses(tmp_path, JOBS) == ["done"]


@pytest.mark.parametrize("source", ["build/**/*.png", "build/a_textures/wall.png"])
def test_a_job_takes_the_textures_that_an_earlier_one_writes(tmp_path, source):
    paint(tmp_path / "wall.png")
    save_painted(tmp_path / "a.blend", tmp_path / "wall.png")
    jobs = job("obj", "a.blend", "build/a.obj") + job("texture", source, "dds/{stem}.dds")
    jobs += '[[job]]\ncommand = "inspect"\ninput = "dds/*.dds"'
    assert [*results(batch(tmp_path, jobs, "--jobs", "2")[1]).values()] == ["done"] * 3
    assert statuses(tmp_path, jobs) == ["skipped"] * 3
    paint(tmp_path / "wall.png", shade=255)
    assert statuses(tmp_path, jobs) == ["done"] * 3
    assert Image.open(tmp_path / "dds/wall.dds").convert("RGB").getpixel((0, 0))[0] > 245


def test_written_textures_that_clash_fail_alone(tmp_path):
    paint(tmp_path / "wall.png")
    save_painted(tmp_path / "a.blend", tmp_path / "wall.png")
    shutil.copy(tmp_path / "a.blend", tmp_path / "b.blend")
    jobs = job("obj", "*.blend", "build/{stem}") + job("texture", "build/*/*.png", "{stem}.dds")
    assert statuses(tmp_path, jobs) == ["done", "done", "done", "BAD_OPTION"]


def test_a_job_is_not_skipped_before_an_earlier_one_changes_its_image(tmp_path):
    paint(tmp_path / "wall.png")
    save_painted(tmp_path / "a.blend", tmp_path / "wall.png")
    first = job("obj", "a.blend", "build/a.obj")
    statuses(tmp_path, first)
    save_painted(tmp_path / "b.blend", tmp_path / "build/a_textures/wall.png")
    jobs = first + job("obj", "b.blend", "final/b.obj")
    assert statuses(tmp_path, jobs) == ["skipped", "done"]
    paint(tmp_path / "wall.png", shade=255)
    assert statuses(tmp_path, jobs) == ["done", "done"]
    assert Image.open(tmp_path / "final/b_textures/wall.png").getpixel((0, 0))[0] == 255
