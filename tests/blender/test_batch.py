"""Batch runs over .blend files: what they depend on, and what must not run."""

import bpy

from tests.batch.running import batch, paint, results
from tests.blender.command_line import run_meshport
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
