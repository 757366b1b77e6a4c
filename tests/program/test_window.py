"""Each job in Blender's window. MESHPORT_PICTURES=docs/images renews the manual's pictures."""

import json
import os
import time
from pathlib import Path

import pytest
from PIL import Image

from meshport.demo.scenes.player_art import pilot_skin
from tests import armour, mobs, packs
from tests.program.blender import PACKAGE
from tests.program.window import HEIGHT, WIDTH, open_window
from tests.readers.obj import read_obj
from tests.trees import SHAPES, grow

pytestmark = pytest.mark.release

_AROUND_THE_POP_UP = 400, 60, 1220, 620
# Pixels below the sidebar's top, in a new file and with the other panels closed.
_PANELS = {"player": 107, "mob": 135, "foliage": 163, "pivot": 191}
_NOISY_CUBE = """
tree = bpy.data.materials["Material"].node_tree
noise = tree.nodes.new("ShaderNodeTexNoise")
tree.links.new(noise.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
"""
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


@pytest.fixture
def open_panel(window):
    """Opens one panel of the sidebar, and closes it after the test."""
    names = []

    def open_it(name):
        click_sidebar(window, _PANELS[name])
        window.wait_for(f"'MESHPORT_PT_{name}' in drawn")
        names.append(name)

    yield open_it
    window.run("bpy.ops.wm.read_homefile(load_ui=False)")
    click_sidebar(window, _PANELS[names.pop()])


def click_sidebar(window, down, across=70):
    left, top, _, _ = window.run("box('VIEW_3D', 'UI')")
    window.point(left + across, top + down)
    window.click()
    time.sleep(0.5)  # panels slide into place
    window.settle()


def keep_sidebar(window, name, height):
    left, top, right, _ = window.run("box('VIEW_3D', 'UI')")
    window.point(WIDTH / 4, HEIGHT / 2)  # or a tooltip would show
    keep(window, name, (left, top, right, top + height), in_manual=True)


def undo_and_redo(window, expression, before):
    after = window.run(expression)
    assert after != before
    for step, expected in ("undo", before), ("redo", after):
        window.run(f"invoke(bpy.ops.ed.{step})")
        window.settle()
        assert window.run(expression) == expected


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


def test_the_sidebar_starts_with_no_format_open(window):
    keep_sidebar(window, "sidebar", 215)
    assert window.run("list(drawn)") == ["MESHPORT_PT_export"]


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


def test_a_dialog_bakes_materials_and_leaves_the_scene_alone(window, folder):
    path = folder / "baked/noise.obj"
    path.parent.mkdir()
    contents = "[len(getattr(bpy.data, k)) for k in ('scenes', 'objects', 'materials', 'images')]"
    window.run(_NOISY_CUBE)
    before = window.run(contents)
    open_dialog(window, "export_obj", f"filepath={str(path)!r}, bake_size=32")
    close_dialog(window, "Return")
    window.press("Escape")
    (baked,) = path.parent.rglob("*.png")
    assert len(Image.open(baked).getcolors(32 * 32)) > 20
    assert window.run(contents) == before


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
    window.run("invoke(bpy.ops.meshport.swap_skin)")  # it has no draw() of its own
    window.wait_for("bool(place('FILE_BROWSER'))")
    keep(window, "dialog-swap_skin")
    close_dialog(window, "Escape")
    for operator in "create_player", "import_model", "attach_model", "pose_player", "bake_pivots":
        open_dialog(window, operator)
        keep(window, f"dialog-{operator}")
        close_dialog(window, "Escape")
    before = window.run("len(bpy.data.objects)")
    window.run(f"invoke(bpy.ops.meshport.attach_model, filepath={skin})")
    assert window.run("len(bpy.data.objects)") > before


def test_a_player_is_undone_equipped_from_packs_and_animated(window, folder, open_panel):
    skin, pose = folder / "pilot.png", folder / "pose.json"
    Image.fromarray(pilot_skin()).save(skin)
    packs.write_game(folder / "client.jar")
    armour.write_pack(folder / "armoury")
    count = "len(bpy.data.objects), len(bpy.data.scenes)"
    window.run("clear_scene(); bpy.ops.ed.undo_push()")
    open_panel("player")
    window.run(f"invoke(bpy.ops.meshport.create_player, filepath={str(skin)!r}, rig='animator')")
    undo_and_redo(window, count, [0, 1])
    keep_sidebar(window, "sidebar-player", 520)

    click_sidebar(window, 419)  # Animate
    click_sidebar(window, 450, 130)  # Walk
    assert "walk" in window.run("bpy.context.object.animation_data.action.name").lower()
    before = window.run(count)
    click_sidebar(window, 611)  # Camera and Lights
    assert window.run("bpy.context.scene.camera.name") == "Portrait Camera"
    undo_and_redo(window, count, before)
    click_sidebar(window, 309, 200)  # Save Pose
    window.wait_for("bool(place('FILE_BROWSER'))")
    window.run(f"space('FILE_BROWSER').params.directory = {bytes(folder)!r}")
    window.run(f"space('FILE_BROWSER').params.filename = {pose.name!r}")
    close_dialog(window, "Return")
    assert json.loads(pose.read_text())["bones"]

    for name in "client.jar", "armoury":
        window.run(f"invoke(bpy.ops.meshport.add_pack, filepath={str(folder / name)!r})")
    click_sidebar(window, 393)  # Armour
    window.run("invoke(bpy.ops.meshport.equip_player, head='steel_helmet')")
    click_sidebar(window, 367)  # Items from Packs
    click_sidebar(window, 470)  # the search box
    window.type("sword")
    window.press("Down", "Return")
    click_sidebar(window, 496, 50)  # Right Hand
    keep(window, "equipped")
    assert {"helmet", "diamond_sword"} <= set(window.run("bpy.data.objects.keys()"))


def test_a_mob_is_imported_and_its_clip_chosen(window, folder, open_panel):
    path = folder / "fox.geo.json"
    mobs.write_fox(path)
    action = "getattr(bpy.context.object.animation_data.action, 'name', None)"
    window.run("clear_scene(); bpy.ops.ed.undo_push()")
    open_panel("mob")
    window.run(f"invoke(bpy.ops.meshport.import_model, filepath={str(path)!r})")
    undo_and_redo(window, "len(bpy.data.objects)", 0)
    assert window.run(action)
    keep_sidebar(window, "sidebar-mob", 345)
    click_sidebar(window, 192)  # the clips' menu
    keep(window, "clips")
    window.press("1")  # Rest
    assert window.run(action) is None
    click_sidebar(window, 238)  # the bone
    window.type("snout")
    window.press("Return")
    assert window.run("bpy.context.object.data.bones.active.name") == "snout"


def test_a_world_is_reloaded_from_its_panel(window, folder):
    path = folder / "world.obj"
    path.write_text("o ground\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\n")
    faces = "sum(len(obj.data.polygons) for obj in bpy.data.objects if obj.type == 'MESH')"
    window.run("clear_scene()")
    window.run(f"bpy.ops.meshport.import_obj('EXEC_DEFAULT', True, filepath={str(path)!r})")
    window.wait_for("'MESHPORT_PT_obj' in drawn")
    path.write_text(path.read_text() + "f 2 4 3\n")
    keep(window, "reload")
    window.run("invoke(bpy.ops.meshport.reload_obj)")
    window.wait_for(f"not running() and {faces} == 2")
    undo_and_redo(window, faces, 1)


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


def test_a_tree_is_rigged_corrected_baked_and_blown(window, folder, open_panel):
    tree = grow(SHAPES[0], 1000, 1)
    faces = [list(map(int, face)) for face in tree.faces]
    (folder / "tree.json").write_text(json.dumps([tree.positions.tolist(), faces]))
    window.run(_JOINED_TREE)
    open_panel("foliage")
    window.run("invoke(bpy.ops.meshport.rig_foliage)")
    window.press("Escape")
    window.run("invoke(bpy.ops.meshport.color_parts, by='level')")
    assert window.run("space('VIEW_3D').shading.color_type") == "OBJECT"

    part = window.run("next(o.name for o in bpy.data.objects if '_meshport_candidates' in o)")
    parent = f"bpy.data.objects[{part!r}].parent.name"
    first = window.run(parent)
    window.run(f"invoke(bpy.ops.meshport.close_call, part={part!r}, action='swap')")
    click_sidebar(window, 363)
    window.wait_for("'MESHPORT_PT_close_calls' in drawn")
    keep(window, "rigged")
    undo_and_redo(window, parent, first)

    window.run(f"invoke(bpy.ops.meshport.bake_pivots, directory={str(folder / 'tree')!r})")
    window.wait_for("not running()")
    window.press("Escape")
    assert window.run("invoke(bpy.ops.meshport.preview_wind)") == ["FINISHED"]
    assert window.run("bpy.ops.meshport.remove_wind_preview.poll()")


def test_the_pivot_panel_bakes_separate_plants_and_previews_wind(window, folder, open_panel):
    window.run("bpy.ops.mesh.primitive_cone_add(location=(5, 0, 0))")
    open_panel("pivot")
    click_sidebar(window, 413, 122)  # Separate Plants
    keep_sidebar(window, "sidebar-pivot", 645)
    window.run(f"bpy.context.scene.meshport_pivot.directory = {str(folder / 'plants')!r}")
    click_sidebar(window, 629)  # Wind Preview
    keep(window, "stiffness")
    click_sidebar(window, 444)  # Bake
    window.wait_for("not running() and bpy.ops.meshport.export_again.poll()")
    window.press("Escape")
    assert len(list((folder / "plants").glob("*.glb"))) == 2
    window.run("bpy.context.view_layer.objects.active = bpy.data.objects['Cone_merged']")
    assert window.run("invoke(bpy.ops.meshport.preview_wind)") == ["FINISHED"]
    window.press("Next", "Next")  # Page Down, to the last panel
    click_sidebar(window, 680)  # Sway
    keep(window, "wind")
    window.press("Prior", "Prior")
    assert window.run("'MESHPORT_PT_wind' in drawn")


def test_the_preferences_list_the_packs(window, folder):
    packs.write_retexture(folder / "faithful.zip")
    window.run(f"invoke(bpy.ops.meshport.add_pack, filepath={str(folder / 'faithful.zip')!r})")
    window.run("place('VIEW_3D')['area'].type = 'PREFERENCES'")
    window.run("bpy.context.preferences.active_section = 'ADDONS'")
    window.run("bpy.context.window_manager.addon_search = 'Meshport'")
    window.run(f"bpy.ops.preferences.addon_expand(module={PACKAGE!r})")
    window.run("place('PREFERENCES')['area'].tag_redraw()")
    keep(window, "preferences")
    window.run("place('PREFERENCES')['area'].type = 'VIEW_3D'")
    assert window.run("'MESHPORT_preferences' in drawn")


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
