"""What the scene remembers of its exports. Only a dialog sets `remember` by itself."""

import json
import shutil

import bpy
import pytest

from meshport.features import EXPORTERS
from meshport.ui import export_again, properties, saved_settings
from tests.files import contents
from tests.readers.obj import read_obj
from tests.scenes import add_cube, add_primitive, reset
from tests.ui.blender.panels import drawn
from tests.ui.blender.test_front_ends import OPTIONS

pytestmark = pytest.mark.usefixtures("registered")
operators = bpy.ops.meshport
each_exporter = pytest.mark.parametrize(
    "exporter", [each for each in EXPORTERS if each.suffix], ids=lambda each: each.command
)


def export_with_options(exporter, path):
    options = OPTIONS[exporter.command].items()
    given = {name: "\n".join(value) if name == "header_lines" else value for name, value in options}
    getattr(operators, exporter.function)(filepath=str(path), remember=True, **given)


def save_and_reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    reset()
    assert not operators.export_again.poll()
    bpy.ops.wm.open_mainfile(filepath=str(path))


def test_it_says_why_it_cannot_run_yet(tmp_path):
    add_cube()
    operators.export_obj(filepath=str(tmp_path / "by_a_script.obj"))
    with pytest.raises(RuntimeError, match="Export or bake this scene with Meshport first"):
        operators.export_again()


@each_exporter
def test_a_reopened_file_exports_the_same_bytes(tmp_path, exporter):
    add_cube()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))  # a .scene holds this name
    export_with_options(exporter, tmp_path / "out" / f"a{exporter.suffix}")
    expected = contents(tmp_path / "out")
    shutil.rmtree(tmp_path / "out")
    save_and_reopen(tmp_path / "a.blend")
    assert operators.export_again() == {"FINISHED"}
    assert contents(tmp_path / "out") == expected != {}


@each_exporter
def test_a_reopened_file_fills_in_the_dialog(tmp_path, exporter):
    add_cube()
    export_with_options(exporter, tmp_path / f"a{exporter.suffix}")
    save_and_reopen(tmp_path / "a.blend")
    name = f"meshport.{exporter.function}"
    dialog = bpy.context.window_manager.operator_properties_last(name)
    for each in dialog.bl_rna.properties.keys()[1:]:
        dialog.property_unset(each)
    properties.fill(
        exporter.options, dialog, saved_settings.latest(bpy.context.scene, name).options
    )
    shown = exporter.options(**properties.read(exporter.options, dialog))
    assert shown == exporter.options(**OPTIONS[exporter.command])


def test_it_repeats_the_latest_export_that_succeeded(tmp_path):
    add_cube()
    operators.export_vmd(filepath=str(tmp_path / "vmd/a.vmd"), remember=True)
    operators.export_obj(filepath=str(tmp_path / "a.obj"), remember=True)
    with pytest.raises(RuntimeError, match="scale"):
        operators.export_vmd(filepath=str(tmp_path / "vmd/a.vmd"), scale=0, remember=True)
    shutil.rmtree(tmp_path / "vmd")
    add_cube("Second")
    operators.export_again()
    assert len(read_obj(tmp_path / "a.obj").faces) == 12
    assert not (tmp_path / "vmd").exists()


def test_it_keeps_to_the_objects_that_were_selected(tmp_path):
    monkey, cube = add_primitive("monkey", "Monkey"), add_cube("Crate")
    monkey.select_set(False)
    cube.select_set(True)
    operators.export_obj(filepath=str(tmp_path / "a.obj"), selected_only=True, remember=True)
    (tmp_path / "a.obj").unlink()
    monkey.select_set(True)
    cube.select_set(False)
    operators.export_again()
    assert len(read_obj(tmp_path / "a.obj").faces) == 6
    cube.name = "Box"
    with pytest.raises(RuntimeError, match=r"Crate.*renamed or gone"):
        operators.export_again()


def test_a_copied_project_exports_into_its_own_folder(tmp_path):
    add_cube()
    (tmp_path / "first").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first/a.blend"))
    operators.export_obj(filepath=str(tmp_path / "first/out/a.obj"), remember=True)
    bpy.ops.wm.save_mainfile()
    shutil.rmtree(tmp_path / "first/out")
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "second/a.blend"))
    operators.export_again()
    assert (tmp_path / "second/out/a.obj").is_file()
    assert not (tmp_path / "first/out").exists()


def test_it_repeats_a_bake(tmp_path):
    add_cube()
    operators.bake_pivots(directory=str(tmp_path / "out"), save_model=False, remember=True)
    expected = contents(tmp_path / "out")
    shutil.rmtree(tmp_path / "out")
    operators.export_again()
    assert contents(tmp_path / "out") == expected != {}


def test_what_a_later_version_stored_is_passed_over(tmp_path):
    add_cube()
    run = {"operator": "meshport.export_obj", "path": str(tmp_path / "a.obj"), "new": 1}
    bpy.context.scene.meshport_memory.runs = json.dumps([run | {"options": {"new": 1}}])
    operators.export_again()
    assert (tmp_path / "a.obj").is_file()


@pytest.mark.parametrize("text", ["{", "7", "[7]", "[{}]"])
def test_damaged_memory_counts_as_none(tmp_path, text):
    add_cube()
    bpy.context.scene.meshport_memory.runs = text
    assert not operators.export_again.poll()
    operators.export_obj(filepath=str(tmp_path / "a.obj"), remember=True)
    assert operators.export_again.poll()


def test_the_panel_offers_the_warnings_of_the_last_export(tmp_path):
    material = bpy.data.materials.new("Marble")
    material.use_nodes = True
    tree = material.node_tree
    noise = tree.nodes.new("ShaderNodeTexNoise")
    tree.links.new(noise.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    add_cube().data.materials.append(material)
    operators.export_obj(filepath=str(tmp_path / "a.obj"), remember=True, bake=False)
    assert "Marble" in dict(drawn(export_again.MESHPORT_PT_export).buttons)["show_warnings"].text
    tree.nodes.remove(noise)
    operators.export_again()
    assert "show_warnings" not in dict(drawn(export_again.MESHPORT_PT_export).buttons)
