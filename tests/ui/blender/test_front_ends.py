"""The operator, the collection exporter, the command line and the API."""

import json
import os
import pty
import resource
import subprocess
import sys

import bpy
import pytest

import meshport
from meshport.cli import main
from meshport.features import EXPORTERS
from tests.command_line import flags, run_meshport
from tests.files import contents
from tests.readers.mcobj_header import read_strictly
from tests.readers.obj import read_mtl, read_obj
from tests.scenes import add_cube, add_image, add_primitive, add_textured_material, link, noise

OPTIONS = {
    "obj": {
        "scale": 0.1,
        "block_scale": 0.3,
        "split_blocks": True,
        "z_up": False,
        "world_name": "Nether",
        "texture_type": "ATLAS",
        "export_offset": (0.1, -2.0, 3.0),
        "bounds_min": (-9, -9, -9),
        "bounds_max": (0, 9, 9),
        "header_lines": ("first line", "second line"),
    },
    "scene": {"axes": "y-up-right", "dialect": "engine", "flatten": False, "textures": "copy"},
    "vmd": {"scale": 0.1, "texture_format": "c8", "weight_steps": 0, "mipmaps": False},
}


@pytest.fixture
def blend(tmp_path):
    """A saved scene whose objects are all in the active collection."""
    collection = bpy.data.collections.new("Level")
    bpy.context.scene.collection.children.link(collection)
    view_layer = bpy.context.view_layer
    view_layer.active_layer_collection = view_layer.layer_collection.children["Level"]
    image = add_image("fur", noise(8, 8))
    image.pack()
    add_primitive("monkey", "Monkey", [add_textured_material("Fur", image)])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    return tmp_path / "level.blend"


@pytest.mark.usefixtures("registered")
@pytest.mark.parametrize("defaults", [True, False])
@pytest.mark.parametrize("exporter", [e for e in EXPORTERS if e.suffix], ids=lambda e: e.command)
def test_every_way_in_writes_the_same_bytes(blend, tmp_path, exporter, defaults):
    options = {} if defaults else OPTIONS[exporter.command]
    properties = {k: "\n".join(v) if k == "header_lines" else v for k, v in options.items()}
    ways = ("api", "operator", "collection", "command", "inside")
    paths = {way: str(tmp_path / way / f"level{exporter.suffix}") for way in ways}

    getattr(meshport, exporter.function)(paths["api"], **options)
    getattr(bpy.ops.meshport, exporter.function)(filepath=paths["operator"], **properties)
    bpy.ops.collection.exporter_add(name=f"MESHPORT_FH_{exporter.command}")
    settings = bpy.data.collections["Level"].exporters[0].export_properties
    for name, value in {"filepath": f"//collection/level{exporter.suffix}", **properties}.items():
        setattr(settings, name, value)
    arguments = [str(word) for word in flags(options)]
    assert main([exporter.command, "-o", paths["inside"], *arguments], inside_blender=True) == 0
    assert run_meshport(exporter.command, blend, "-o", paths["command"], *arguments).returncode == 0
    link("Outside", bpy.data.meshes["Monkey"])
    assert bpy.ops.collection.export_all() == {"FINISHED"}

    expected = contents(tmp_path / "api")
    assert expected
    for way in ways:
        assert contents(tmp_path / way) == expected, way


@pytest.mark.usefixtures("registered")
def test_the_operator_refuses_what_blender_would_clamp(tmp_path):
    add_cube()
    with pytest.raises(RuntimeError, match=r"scale is 0\.0; it must be at least"):
        bpy.ops.meshport.export_obj(filepath=str(tmp_path / "a.obj"), scale=0)


@pytest.mark.usefixtures("registered")
def test_auto_wins_over_a_value_that_a_preset_stored_beside_it(tmp_path):
    add_cube()
    bpy.ops.meshport.export_obj(
        filepath=str(tmp_path / "a.obj"), block_scale=5, block_scale_auto=True
    )
    assert read_strictly(tmp_path / "a.obj")["block_scale"] == 1


def test_registering_leaves_nothing_behind():
    def is_registered():
        return "export_obj" in dir(bpy.ops.meshport)

    for _ in range(3):
        meshport.register()
        assert is_registered()
        meshport.unregister()
        assert not is_registered()


def test_json_is_alone_on_standard_output(blend, tmp_path):
    result = run_meshport(
        "obj", blend, "-o", "out/a", "--json", "--verbose", "--report", "r.json", cwd=tmp_path
    )
    document = json.loads(result.stdout)
    assert document == json.loads((tmp_path / "r.json").read_text())
    assert (document["ok"], document["stats"]["faces"]) == (True, 500)
    assert document["files"][0] == str(tmp_path / "out" / "a.obj")


def test_a_terminal_shows_progress(blend, tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "meshport", "obj", blend, "-o", tmp_path / "a.obj"]
    subprocess.run(command, stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "[###############---------------]  50% Reading the scene" in shown


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


@pytest.mark.parametrize(
    ("source", "target", "message", "prepare"),
    [
        ("gone.blend", "out/a.obj", "does not exist", None),
        ("cut.blend", "out/a.obj", "cannot open", None),
        ("junk.glb", "out/a.obj", "cannot open", None),
        ("junk.gltf", "out/a.obj", "cannot open", None),
        ("junk.fbx", "out/a.obj", "cannot open", None),
        ("junk.obj", "out/a.obj", "has no faces", None),
        ("junk.txt", "out/a.obj", "is no model", None),
        ("out/a.obj", "out/a.obj", "is an input", None),
        ("level.blend", "out", "is a folder", None),
        ("level.blend", "out/a.mtl/b.obj", "a file stands where a folder is needed", None),
        ("level.blend", "out/a.obj", "allows a file to be; export less", limit_file_size),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(
    blend, tmp_path, source, target, message, prepare
):
    meshport.export_obj(tmp_path / "out/a.obj", scale=2)
    (tmp_path / "cut.blend").write_bytes(blend.read_bytes()[:3000])
    for suffix in "glb", "gltf", "fbx", "obj", "txt":
        (tmp_path / f"junk.{suffix}").write_text('{"asset": {"version": "2.0"}, "nodes": 7}')
    before = contents(tmp_path)
    result = run_meshport("obj", source, "-o", target, cwd=tmp_path, preexec_fn=prepare)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), (
        result.stderr
    )
    assert message in result.stderr
    assert contents(tmp_path) == before


def test_scripts_in_an_input_do_not_run(blend, tmp_path):
    text = bpy.data.texts.new("start.py")
    text.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    text.use_module = True
    bpy.ops.wm.save_mainfile()
    assert run_meshport("obj", blend, "-o", tmp_path / "a.obj").returncode == 0
    assert not (tmp_path / "ran").exists()


def test_the_demo_writes_a_valid_textured_world(tmp_path):
    assert main(["demo", str(tmp_path)]) == 0
    path = tmp_path / "obj" / "island.obj"
    assert main(["inspect", str(path)]) == 0
    materials = read_mtl(path.with_suffix(".mtl"))
    assert {face.material for face in read_obj(path).faces} == materials.keys()
    assert all((path.parent / lines["map_Kd"]).is_file() for lines in materials.values())
