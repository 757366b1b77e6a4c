"""`meshport pivot`, the bake's operator and panel, and the tools for the selection order."""

import json
from types import SimpleNamespace

import bpy
import pytest
from bpy_extras.view3d_utils import location_3d_to_region_2d

import meshport
from meshport.cli import main
from meshport.demo.scenes.tree import build_tree
from meshport.features.pivot.options import ORDER_KEY
from meshport.features.pivot.ui.bake import MESHPORT_PT_pivot, MESHPORT_PT_pivot_order
from meshport.features.pivot.ui.order import MESHPORT_OT_click_pivot_order
from meshport.ui.saved_settings import latest
from tests.command_line import flags, run_meshport
from tests.files import contents
from tests.scenes import add_cube
from tests.ui.blender.panels import drawn

ops = bpy.ops.meshport
pytestmark = pytest.mark.usefixtures("registered")


@pytest.fixture
def parts():
    places = {"A": (-3, 0, 2), "B": (0, 0, 0), "C": (3, 0, 1)}
    cubes = [add_cube(name, location=place) for name, place in places.items()]
    cubes[2].parent = cubes[1]
    bpy.context.view_layer.update()
    return cubes


@pytest.fixture
def saved(parts, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "parts.blend"))
    return tmp_path / "parts.blend"


def settings():
    return bpy.context.scene.meshport_pivot


def press(panel, name, **wanted):
    """Runs the first such button as the panel sets it up."""
    buttons = (vars(values) for found, values in drawn(panel).buttons if found == name)
    values = next(values for values in buttons if wanted.items() <= values.items())
    assert getattr(ops, name)(**values) == {"FINISHED"}


def numbers(parts):
    return [part.get(ORDER_KEY) for part in parts]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "target": "unreal",
            "textures": ("OriginPosition+SelectionOrder", "Zaxis+Random", "Yaxis"),
            "name": "wall",
            "order": "height",
            "seed": 7,
            "uv_layer": 2,
            "save_model": False,
        },
    ],
)
def test_every_front_end_writes_the_same_bytes(saved, tmp_path, options):
    as_properties = {k: "\n".join(v) if k == "textures" else v for k, v in options.items()}
    meshport.bake_pivots(tmp_path / "api", **options)

    bpy.ops.wm.open_mainfile(filepath=str(saved))
    assert ops.bake_pivots(directory=str(tmp_path / "operator"), **as_properties) == {"FINISHED"}

    bpy.ops.wm.open_mainfile(filepath=str(saved))
    for name, value in (as_properties | {"directory": "//panel"}).items():
        setattr(settings(), name, value)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(saved))
    press(MESHPORT_PT_pivot, "bake_pivots")

    done = run_meshport("pivot", saved, "-o", "command", "--json", *flags(options), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["ok"]

    expected = contents(tmp_path / "api")
    assert len(json.loads(expected["pivots.json"])["textures"]) == (3 if options else 2)
    for front_end in ("operator", "panel", "command"):
        assert contents(tmp_path / front_end) == expected, front_end


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--in-place"], "never saves"), (["--textures", "Xaxis+Index"], "Xextent")],
)
def test_the_command_refuses(saved, tmp_path, capfd, arguments, words):
    assert main(["pivot", str(saved), "-o", str(tmp_path / "out"), *arguments]) == 2
    assert words in capfd.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("parts")
def test_the_operator_needs_a_folder():
    with pytest.raises(RuntimeError, match="directory is empty"):
        ops.bake_pivots()


@pytest.mark.usefixtures("parts")
@pytest.mark.parametrize("in_place", [False, True])
def test_a_bake_can_be_undone(tmp_path, in_place):
    def state():
        return {obj.name: obj.data.uv_layers.keys() for obj in bpy.context.scene.objects}

    before = state()
    bpy.ops.ed.undo_push()
    ops.bake_pivots("EXEC_DEFAULT", True, directory=str(tmp_path), in_place=in_place)
    assert state() != before
    bpy.ops.ed.undo()
    assert state() == before


def test_the_list_of_textures_can_be_edited():
    press(MESHPORT_PT_pivot, "add_pivot_texture")
    press(MESHPORT_PT_pivot, "remove_pivot_texture", index=0)
    assert settings().textures == "Xaxis+Xextent\nPivotPoint+Steps"
    settings().alpha_1 = "Randomhdr"
    settings().rgb_1 = "Zaxis"
    settings().rgb_0 = "OriginExtents"
    assert settings().textures == "OriginExtents\nZaxis+Random"
    assert (settings().alpha_0, settings().rgb_1, settings().alpha_1) == ("NONE", "Zaxis", "Random")
    press(MESHPORT_PT_pivot, "use_pivot_preset", preset="build-up")
    assert settings().textures == "PivotPoint+SelectionOrder"


def test_a_row_offers_only_alphas_of_its_depth():
    for menu, alpha in (("alpha_0", "Xextent"), ("alpha_1", "Index")):
        with pytest.raises(TypeError, match="not found"):
            setattr(settings(), menu, alpha)


def test_a_scripts_wrong_line_can_be_removed():
    settings().textures = "Nonsense\nXaxis"
    press(MESHPORT_PT_pivot, "remove_pivot_texture", index=0)
    assert settings().textures == "Xaxis"


def test_saved_menus_keep_their_numbers():
    stored = {
        "target": ["godot", "unreal"],
        "order": ["stored", "height", "distance", "level", "name"],
    }
    for name, choices in stored.items():
        items = settings().bl_rna.properties[name].enum_items
        assert [items[choice].value for choice in choices] == list(range(len(choices)))


def test_the_panel_generates_and_edits_the_order(parts):
    press(MESHPORT_PT_pivot_order, "store_pivot_order", by="height")
    assert numbers(parts) == [part.meshport_order for part in parts] == [3, 1, 2]
    parts[0].meshport_order, parts[1].meshport_order = 0, 9
    assert numbers(parts) == [None, 9, 2]

    settings().selected_only = True
    for part in parts:
        part.select_set(part.name == "C")
    press(MESHPORT_PT_pivot_order, "store_pivot_order", by="name")
    assert numbers(parts) == [None, 9, 1]


class Clicking:
    """Without a window Blender sends no events, so this sends them, aimed through a real view."""

    def __init__(self, resume=False):
        window = bpy.context.window_manager.windows[0]
        area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
        self.view = SimpleNamespace(
            type="WINDOW", x=40, y=70, width=1600, height=900, data=area.spaces[0].region_3d
        )
        self.resume = resume
        self.context = SimpleNamespace(
            area=SimpleNamespace(regions=[self.view], header_text_set=self.show, tag_redraw=list),
            window=SimpleNamespace(cursor_modal_set=str, cursor_modal_restore=list),
            window_manager=SimpleNamespace(modal_handler_add=id),
            scene=bpy.context.scene,
            view_layer=bpy.context.view_layer,
            evaluated_depsgraph_get=bpy.context.evaluated_depsgraph_get,
        )
        MESHPORT_OT_click_pivot_order.invoke(self, self.context, None)

    def show(self, text):
        self.header = text

    def send(self, kind, x=0, y=0):
        event = SimpleNamespace(type=kind, value="PRESS", mouse_x=x, mouse_y=y)
        return MESHPORT_OT_click_pivot_order.modal(self, self.context, event)

    def click(self, *parts):
        for part in parts:
            x, y = location_3d_to_region_2d(self.view, self.view.data, part.location)
            self.send("LEFTMOUSE", self.view.x + x, self.view.y + y)


def test_clicks_number_the_parts(parts):
    a, b, c = parts
    selected = bpy.context.selected_objects
    tool = Clicking()
    tool.click(c, c, b)
    tool.send("LEFTMOUSE", tool.view.x + 1, tool.view.y + 1)  # the sky
    assert numbers(parts) == [None, 2, 1]
    assert "part 3" in tool.header
    tool.send("BACK_SPACE")
    tool.click(a)
    assert set(bpy.context.selected_objects) == {a, c}
    assert tool.send("WHEELUPMOUSE") == {"PASS_THROUGH"}
    assert tool.send("RET") == {"FINISHED"}
    assert numbers(parts) == [2, None, 1]
    assert (bpy.context.selected_objects, tool.header) == (selected, None)


def test_escape_undoes_all_clicks(parts):
    parts[0][ORDER_KEY] = 5
    tool = Clicking(resume=True)
    tool.click(*parts)
    assert numbers(parts) == [6, 7, 8]
    assert tool.send("ESC") == {"CANCELLED"}
    assert numbers(parts) == [5, None, None]


def test_the_example_trees_parts_run_along_x_in_four_levels():
    def level(obj):
        return 1 + level(obj.parent) if obj.parent else 0

    trunk = build_tree()
    assert {level(part) for part in trunk.children_recursive} == {1, 2, 3}
    for part in bpy.context.scene.objects:
        assert part.bound_box[0][0] == pytest.approx(0)
        assert part.dimensions.x == pytest.approx(max(part.dimensions))


@pytest.mark.usefixtures("parts")
def test_the_bake_button_leaves_auto_on(tmp_path):
    settings().directory = str(tmp_path)
    for is_auto, expected in (True, None), (False, 64):
        settings().bake_size, settings().bake_size_auto = 64, is_auto
        given = vars(dict(drawn(MESHPORT_PT_pivot).buttons)["bake_pivots"])
        ops.bake_pivots(**given, remember=True)
        assert latest(bpy.context.scene).options["bake_size"] == expected
