"""`blender -c meshport`, in the Blender program with the zip installed."""

import json
import shutil
import signal
import struct

import bpy
import numpy as np
import pytest

from tests.docs.pages import PAGES, blocks, write_job_file
from tests.files import contents, pixels
from tests.program.blender import PACKAGE
from tests.program.test_batch_runs import await_output, written
from tests.readers.exr import read_exr
from tests.readers.mcobj_header import read_strictly
from tests.readers.obj import read_obj
from tests.readers.scene import Scene
from tests.readers.vmd import Model
from tests.scenes import reset

pytestmark = pytest.mark.release

GARDEN = {"Paving", "Crate", "Crate Beside", "Crate On Top", "Banner"}
GARDEN_TRIANGLES = 4 * 12 + 32


@pytest.fixture
def run(blender, work):
    def command(line, *, opened="level.blend", code=0):
        """Gives the report, or None if there is none."""
        report = work / "report.json"
        report.unlink(missing_ok=True)
        arguments = "-c", "meshport", *line.split(), "--report", report.name
        done = blender.run("--background", *filter(None, [opened]), *arguments, cwd=work)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stdout + done.stderr
        if not report.exists():
            return None
        document = json.loads(report.read_text("utf-8"))
        assert document["ok"] == (code == 0)
        return document

    return command


def test_the_zip_is_valid(blender):
    (archive,) = blender.home.parent.glob("*.zip")
    done = blender.run("-c", "extension", "validate", archive, folders=[archive.parent])
    assert done.returncode == 0, done.stdout + done.stderr


def test_obj_of_the_open_file(run, work):
    before = (work / "level.blend").read_bytes()
    report = run("obj -o out/level.obj --triangulate --world-name Garden")
    assert report["files"][0] == str(work / "out/level.obj")
    assert {str(path) for path in work.glob("out/**/[!.]*.*")} == set(report["files"])
    assert len(read_obj(work / "out/level.obj").faces) == GARDEN_TRIANGLES
    assert read_strictly(work / "out/level.obj")["world_name"] == "Garden"
    assert (work / "level.blend").read_bytes() == before


@pytest.mark.parametrize("source", ["level.blend", "fox.gltf"])
def test_a_named_input_replaces_the_open_file(run, work, source):
    run(f"obj {source} -o a.obj --triangulate", opened="world.blend")
    assert len(read_obj(work / "a.obj").faces) == GARDEN_TRIANGLES


def test_the_open_file_keeps_its_selection_and_leaves_edit_mode(run, work):
    bpy.ops.wm.open_mainfile(filepath=str(work / "level.blend"))
    bpy.ops.object.select_all(action="DESELECT")
    crate = bpy.context.view_layer.objects.active = bpy.data.objects["Crate"]
    crate.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.wm.save_mainfile()
    reset()
    run("obj -o a.obj --selected-only --eval-mode render")
    assert len(read_obj(work / "a.obj").faces) == 6


def test_scene(run, work):
    run("scene -o out/Level.scene")
    scene = Scene(work / "out/Level.scene")
    assert {node.name for node in scene.drawn} == GARDEN
    assert sum(len(node.mesh.faces) for node in scene.drawn) == GARDEN_TRIANGLES
    assert len(scene["Banner"].bones) == 4
    assert scene["Banner"].active_clip == "Wave"
    assert pixels(scene["Crate"].material.textures["Albedo"]).shape == (128, 128, 4)
    run("inspect out/Level.scene")


def test_vmd(run, work):
    run("vmd -o a.vmd")
    model = Model(work / "a.vmd")
    assert {node.name for node in model.nodes} >= GARDEN
    assert len(model.textures) == 3


def test_pivot(run, work):
    run("pivot -o baked", opened="tree.blend")
    baked = json.loads((work / "baked/pivots.json").read_text("utf-8"))
    assert baked["parts"][0] == {"name": "Trunk", "parent": 0}
    texels = read_exr(work / "baked" / baked["textures"][0]["file"])
    assert texels.shape == (baked["height"], baked["width"], 4)
    assert len(np.unique(texels[..., :3].reshape(-1, 3), axis=0)) > len(baked["parts"]) / 2
    assert (work / "baked" / baked["model"]).read_bytes().startswith(b"glTF")


def test_skin_as_a_picture(run, work):
    run("skin pilot.png -o a.png --pose walk --hold sword.png --size 60 80")
    alpha = pixels(work / "a.png")[..., 3]
    assert alpha.shape == (80, 60)
    assert (alpha[0, 0], alpha[40, 30]) == (0, 255)


@pytest.mark.parametrize("model", ["a.blend", "a.glb"])
def test_skin_as_a_model_without_the_open_scene(run, work, model):
    run(f"skin pilot.png -o {model}")
    run(f"obj {model} -o a.obj", opened=None)
    obj = read_obj(work / "a.obj")
    assert np.ptp(obj.positions[:, 1]) == pytest.approx(2, abs=0.1)
    assert np.ptp(obj.positions[:, 0]) < 1.2


@pytest.mark.parametrize("source", ["wall.png", "wall_normal.tga"])
def test_texture(run, work, source):
    run(f"texture {source} -o a.dds --usage color")
    original, decoded = (pixels(work / name).astype(int) for name in (source, "a.dds"))
    assert np.abs(decoded - original)[original[..., 3] == 255].mean() < 6


def test_preview(run, work):
    run("preview fox.vmd -o a.dff --frames 5")
    log = (work / "a.dff").read_bytes()
    assert struct.unpack_from("<I", log) == (0x0D01F1F0,)
    assert struct.unpack_from("<I", log, 68) == (1 + 5,)  # the first only clears the screen


def test_inspect(run, work):
    assert run("inspect fox.vmd")["stats"]
    (work / "cut.vmd").write_bytes((work / "fox.vmd").read_bytes()[:100])
    run("inspect cut.vmd", code=1)


def test_demo(run, work):
    run("demo out")
    assert read_obj(work / "out/obj/island.obj").faces
    assert {node.name for node in Scene(work / "out/scene/garden.scene").drawn} == {
        *GARDEN,
        "Plinth",
    }
    assert {node.name for node in Model(work / "out/vmd/garden.vmd").nodes} >= GARDEN
    assert json.loads((work / "out/pivot/pivots.json").read_text("utf-8"))["parts"]
    assert pixels(work / "out/skin/player.png")[..., 3].any()


@pytest.mark.parametrize(
    ("line", "code", "error"),
    [
        ("obj absent.blend -o a.obj", 1, "NOT_FOUND"),
        ("obj damaged.blend -o a.obj", 1, "BAD_INPUT"),
        ("vmd -o level.blend/a.vmd", 1, "CANNOT_WRITE"),
        ("obj -o a.obj --scale 0", 2, "BAD_OPTION"),
        ("obj -o a.obj --no-such-flag", 2, None),
        ("no-such-command", 2, None),
    ],
)
def test_a_failure_has_its_exit_code_and_writes_nothing(run, work, line, code, error):
    (work / "damaged.blend").write_bytes(b"no scene")
    before = contents(work)
    report = run(line, code=code)
    assert (report and report["error"]["code"]) == error
    (work / "report.json").unlink(missing_ok=True)
    assert contents(work) == before


def test_ctrl_c_exits_with_130_and_writes_nothing(blender, work):
    line = "--background level.blend -c meshport obj -o out/a.obj --animation --end-frame 1000000"
    with blender.start(*line.split(), cwd=work) as process:
        try:
            await_output(process, work)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
    assert not written(work)


def manual(language):
    return [(p, block) for p in PAGES for block in blocks(p) if block.language == language]


def test_the_manuals_blender_commands(blender, work):
    examples = [
        (page, block, words)
        for page, block in manual("sh")
        for words in block.commands()
        if words[0] == "blender" and "meshport" in words
    ]
    assert examples
    for page, block, words in examples:
        write_job_file(page, block, words, work)
        done = blender.run(*words[1:], cwd=work)
        assert done.returncode == 0, (words, done.stdout + done.stderr)


def test_the_manuals_scripts_for_the_extension(blender, work):
    texts = [block.text for _, block in manual("python")]
    scripts = [text for text in texts if "bl_ext" in text or "bpy.ops.meshport" in text]
    assert scripts
    for script in scripts:
        arguments = "--python-exit-code", "1", "--python-expr", f"import bpy, importlib\n{script}"
        done = blender.run("--background", "world.blend", *arguments, cwd=work)
        assert done.returncode == 0, (script, done.stdout + done.stderr)
        assert contents(work / "out")
        shutil.rmtree(work / "out")


def test_the_command_goes_with_the_extension(blender):
    def exit_code(*switches):
        lines = [f"bpy.ops.preferences.addon_{name}(module={PACKAGE!r})" for name in switches]
        script = "\n".join(["import bpy", *lines])
        flags = "--background", "--python-exit-code", "9", "--python-expr", script
        return blender.run(*flags, "-c", "meshport", "--version").returncode

    assert exit_code(*["disable", "enable"] * 3) == 0
    assert exit_code(*["disable", "enable"] * 3, "disable") == 1
