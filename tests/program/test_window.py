"""Each job in Blender's window. MESHPORT_PICTURES=docs/images renews the manual's pictures."""

import json
import os
from pathlib import Path

import pytest

from tests.program.window import HEIGHT, WIDTH, open_window
from tests.readers.obj import read_obj
from tests.trees import SHAPES, grow

pytestmark = pytest.mark.release

_AROUND_THE_POP_UP = 400, 60, 1220, 620
_CLOSE_CALLS_HEADER = 840, 640
_RIM_LIT_CUBE = """
tree = bpy.data.materials["Material"].node_tree
rim = tree.nodes.new("ShaderNodeLayerWeight")
tree.links.new(rim.outputs["Facing"], tree.nodes["Principled BSDF"].inputs["Base Color"])
"""
_SKIN = """
skin = bpy.data.images.new("skin", 64, 64, alpha=True)
skin.generated_color = 0.1, 0.4, 0.6, 1
skin.save(filepath=os.path.abspath("skin.png"))
"""
_JOINED_TREE = """
positions, faces = json.load(open("tree.json"))
mesh = bpy.data.objects["Cube"].data
mesh.clear_geometry()
mesh.from_pydata(positions, [], faces)
bpy.ops.ed.undo_push()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("window")


@pytest.fixture(scope="module")
def opened(blender, folder):
    with open_window(blender, folder) as window:
        window.run("watch_drawing()")
        yield window


@pytest.fixture
def window(opened):
    opened.run("bpy.ops.wm.read_homefile(load_ui=False); drawn.clear()")
    opened.wait_for("show_sidebar('VIEW_3D', 'Meshport')")
    yield opened
    opened.picture().save(opened.log.with_name("last.png"))
    assert "Traceback" not in opened.log.read_text()


def keep(window, name, box=None, *, in_manual=False):
    pictures = in_manual and os.environ.get("MESHPORT_PICTURES")
    picture = window.picture(box).convert("RGB").quantize(128)
    picture.save(Path(pictures or window.log.parent) / f"{name}.png", optimize=True)


def open_dialog(window, operator, arguments=""):
    window.run(f"invoke(bpy.ops.meshport.{operator}, {arguments})")
    window.wait_for(f"'MESHPORT_OT_{operator}' in drawn and bool(place('FILE_BROWSER'))")
    window.run("drawn.clear()")


def close_dialog(window, key):
    left, top, right, bottom = window.run("box('FILE_BROWSER')")
    window.point((left + right) / 2, (top + bottom) / 2)
    window.press(key)
    window.wait_for("not place('FILE_BROWSER') and not running()")


@pytest.mark.parametrize("kind", ["obj", "scene", "vmd"])
def test_a_dialog_exports_and_the_file_remembers_it(window, folder, kind):
    path, blend = folder / f"cube.{kind}", str(folder / f"{kind}.blend")
    open_dialog(window, f"export_{kind}", f"filepath={str(path)!r}")
    keep(window, f"dialog-{kind}", window.run("box('FILE_BROWSER', 'TOOL_PROPS')"), in_manual=True)
    window.run("space('FILE_BROWSER').active_operator.apply_modifiers = False")
    close_dialog(window, "Return")
    assert path.is_file()

    window.run(f"bpy.ops.wm.save_as_mainfile(filepath={blend!r})")
    window.run(f"bpy.ops.wm.open_mainfile(filepath={blend!r}, load_ui=False)")
    last = f"bpy.context.window_manager.operator_properties_last('meshport.export_{kind}')"
    window.run(f"{last}.apply_modifiers = True")  # what a newly started Blender would offer
    open_dialog(window, f"export_{kind}")
    assert window.run("space('FILE_BROWSER').active_operator.apply_modifiers") is False
    assert window.run("space('FILE_BROWSER').params.filename") == path.name
    close_dialog(window, "Escape")


def test_warnings_are_listed_and_export_again_needs_no_dialog(window, folder):
    path = folder / "rim.obj"
    window.run(_RIM_LIT_CUBE)
    open_dialog(window, "export_obj", f"filepath={str(path)!r}")
    close_dialog(window, "Return")
    window.wait_for("'MESHPORT_OT_show_warnings' in drawn")
    keep(window, "warnings", _AROUND_THE_POP_UP, in_manual=True)
    window.press("Escape")
    path.unlink()
    window.run("invoke(bpy.ops.meshport.export_again)")
    window.wait_for("not running()")
    assert len(read_obj(path).faces) == 6


def test_long_work_shows_progress_and_esc_cancels_it(window, folder):
    frames = folder / "frames"
    frames.mkdir()
    arguments = f"filepath={str(frames / 'a.obj')!r}, animation=True, end_frame=100_000"
    open_dialog(window, "export_obj", arguments)
    window.point(WIDTH / 2, HEIGHT / 2)
    window.press("Return")
    window.wait_for("not place('FILE_BROWSER') and running()")
    keep(window, "progress")
    assert window.run("bpy.context.scene.frame_current") > 1
    window.press("Escape")
    window.wait_for("not running()")
    assert not list(frames.iterdir())
    assert window.run("bpy.context.scene.frame_current") == 1
    assert not window.run("bpy.ops.meshport.export_again.poll()")


def test_a_player_is_made_posed_and_given_an_item(window, folder):
    skin = repr(str(folder / "skin.png"))
    window.run(_SKIN + "clear_scene()")
    window.run(f"invoke(bpy.ops.meshport.create_player, filepath={skin})")
    window.wait_for("'MESHPORT_OT_show_warnings' in drawn")  # its outer layer hides the body
    window.press("Escape")
    assert window.run("invoke(bpy.ops.meshport.pose_player, pose='wave')") == ["FINISHED"]
    keep(window, "sidebar", window.run("box('VIEW_3D', 'UI')"), in_manual=True)
    for operator in "swap_skin", "import_model":  # these have no options to draw
        window.run(f"invoke(bpy.ops.meshport.{operator})")
        window.wait_for("bool(place('FILE_BROWSER'))")
        keep(window, f"dialog-{operator}")
        close_dialog(window, "Escape")
    for operator in "create_player", "attach_model", "pose_player", "bake_pivots":
        open_dialog(window, operator)
        keep(window, f"dialog-{operator}")
        close_dialog(window, "Escape")
    before = window.run("len(bpy.data.objects)")
    window.run(f"invoke(bpy.ops.meshport.attach_model, filepath={skin})")
    assert window.run("len(bpy.data.objects)") > before


def test_a_world_is_imported_from_the_dialog_and_by_dropping(window, folder):
    path = folder / "triangle.obj"
    path.write_text("o triangle\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    count = "sum(obj.name.startswith('triangle') for obj in bpy.data.objects)"
    window.run("bpy.ops.ed.undo_push()")
    open_dialog(window, "import_obj")
    window.run(f"space('FILE_BROWSER').params.directory = {bytes(folder)!r}")
    window.run(f"space('FILE_BROWSER').params.filename = {path.name!r}")
    keep(window, "dialog-import_obj")
    close_dialog(window, "Return")
    assert window.run(count) == 1

    window.point(WIDTH / 2, HEIGHT / 2)
    window.run("drawn.clear()")
    dropped = f"directory={str(folder)!r}, files=[dict(name={path.name!r})] * 2"
    window.run(f"invoke(bpy.ops.meshport.import_obj, {dropped})")
    window.wait_for("'MESHPORT_OT_import_obj' in drawn")
    keep(window, "dropped")
    window.press("Return")
    window.wait_for(f"{count} == 3 and not running()")
    window.run("invoke(bpy.ops.ed.undo)")
    assert window.run(count) == 1


def test_pivots_are_baked(window, folder):
    window.run(f"invoke(bpy.ops.meshport.bake_pivots, directory={str(folder / 'pivots')!r})")
    window.wait_for("not running()")
    assert list((folder / "pivots").glob("*.exr"))


def test_a_tree_is_rigged_corrected_baked_and_blown(window, folder):
    tree = grow(SHAPES[0], 1000, 1)
    faces = [list(map(int, face)) for face in tree.faces]
    (folder / "tree.json").write_text(json.dumps([tree.positions.tolist(), faces]))
    window.run(_JOINED_TREE)
    window.run("invoke(bpy.ops.meshport.rig_foliage)")
    window.press("Escape")
    window.run("invoke(bpy.ops.meshport.color_parts, by='level')")
    assert window.run("space('VIEW_3D').shading.color_type") == "OBJECT"

    part = window.run("next(o.name for o in bpy.data.objects if '_meshport_candidates' in o)")
    parent = f"bpy.data.objects[{part!r}].parent.name"
    first = window.run(parent)
    window.run(f"invoke(bpy.ops.meshport.close_call, part={part!r}, action='swap')")
    second = window.run(parent)
    assert second != first
    window.point(*_CLOSE_CALLS_HEADER)
    window.click()
    window.wait_for("'MESHPORT_PT_close_calls' in drawn")
    keep(window, "rigged")
    for step, expected in ("undo", first), ("redo", second):
        window.run(f"invoke(bpy.ops.ed.{step})")
        assert window.run(parent) == expected

    window.run(f"invoke(bpy.ops.meshport.bake_pivots, directory={str(folder / 'tree')!r})")
    window.wait_for("not running()")
    window.press("Escape")
    assert window.run("invoke(bpy.ops.meshport.preview_wind)") == ["FINISHED"]
    window.point(*_CLOSE_CALLS_HEADER)
    window.click()
    window.press("Next", "Next")  # Page Down, to the last panel
    keep(window, "wind")
    window.press("Prior", "Prior")
    assert window.run("bpy.ops.meshport.remove_wind_preview.poll()")
    assert {"MESHPORT_PT_foliage", "MESHPORT_PT_wind"} <= set(window.run("list(drawn)"))


def test_an_image_has_a_texture_format(window):
    window.run("place('VIEW_3D')['area'].type = 'IMAGE_EDITOR'")
    window.run("space('IMAGE_EDITOR').image = bpy.data.images.new('fur', 8, 8)")
    window.wait_for("show_sidebar('IMAGE_EDITOR', 'Image')")
    keep(window, "image")
    assert window.run("'MESHPORT_PT_vmd_image' in drawn")
    window.run("place('IMAGE_EDITOR')['area'].type = 'VIEW_3D'")


def test_parts_are_numbered_by_clicking(window):
    window.run("invoke(bpy.ops.meshport.click_pivot_order)")
    left, top, right, bottom = window.run("box('VIEW_3D')")
    window.point((left + right) / 2, (top + bottom) / 2)
    window.click()
    keep(window, "numbering")
    window.press("Return")
    assert window.run("bpy.data.objects['Cube']['SelectionOrder']") == 1


def test_the_properties_editor_has_billboards_and_collection_exporters(window):
    window.run("bpy.ops.collection.exporter_add(name='MESHPORT_FH_vmd')")
    window.run("place('VIEW_3D')['area'].type = 'PROPERTIES'")
    editors = "[a for a in bpy.context.screen.areas if a.type == 'PROPERTIES']"
    for tab in "COLLECTION", "OBJECT":
        window.settle()
        window.run(f"for area in {editors}: area.spaces.active.context = {tab!r}")
        keep(window, f"properties-{tab}")
    window.run(f"max({editors}, key=lambda area: area.width).type = 'VIEW_3D'")
    assert window.run("'MESHPORT_OT_export_vmd' in drawn")
