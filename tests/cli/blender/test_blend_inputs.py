"""The command takes a .blend as Blender opens it: its scene, its view layer and its complaints."""

import json

import bpy
import pytest

from meshport.cli import main
from meshport.commands import open_input
from meshport.core.report import Error
from tests.command_line import run_meshport
from tests.scenes import add_cube


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    return path


@pytest.fixture
def stages(tmp_path):
    """Two scenes with the view layers Day and Night, each of which shows one cube."""
    window = bpy.context.window
    for scene in (window.scene, bpy.data.scenes.new("Town")):
        window.scene = scene
        scene.view_layers[0].name = "Day"
        scene.view_layers.new("Night")
        for time, other in (("Day", "Night"), ("Night", "Day")):
            cube = add_cube(f"{scene.name}{time}")
            collection = bpy.data.collections.new(cube.name)
            cube.users_collection[0].objects.unlink(cube)
            collection.objects.link(cube)
            scene.collection.children.link(collection)
            scene.view_layers[other].layer_collection.children[cube.name].exclude = True
    window.view_layer = window.scene.view_layers["Night"]
    return save(tmp_path / "stages.blend")


def warnings_of(*arguments):
    result = run_meshport(*arguments, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)["warnings"]


def objects_in(path):
    return [line[2:] for line in path.read_text().splitlines() if line.startswith("o ")]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "TownNight"),
        (["--scene", "Town"], "TownNight"),
        (["--view-layer", "Day"], "TownDay"),
        (["--scene", "Scene"], "SceneDay"),
        (["--scene", "Scene", "--view-layer", "Night"], "SceneNight"),
    ],
)
def test_the_saved_or_named_scene_and_view_layer_are_exported(stages, tmp_path, flags, expected):
    assert main(["obj", str(stages), "-o", str(tmp_path / "a.obj"), *flags]) == 0
    assert objects_in(tmp_path / "a.obj") == [expected]


@pytest.mark.parametrize("command", ["scene", "vmd", "pivot"])
def test_every_command_takes_the_named_view_layer(stages, tmp_path, command):
    flags = "--scene", "Scene", "--view-layer", "Night"
    warnings = warnings_of(command, stages, "-o", tmp_path / "out", *flags)
    (excluded,) = (w["message"] for w in warnings if w["code"] == "EXCLUDED")
    assert excluded.endswith('"SceneDay"')


@pytest.mark.parametrize(
    ("flag", "names"), [("--scene", '"Scene", "Town"'), ("--view-layer", '"Day", "Night"')]
)
def test_an_unknown_name_is_refused_with_those_that_exist(stages, tmp_path, capfd, flag, names):
    assert main(["obj", str(stages), "-o", str(tmp_path / "a.obj"), flag, "Dusk"]) == 1
    assert f'is named "Dusk"; there are {names}' in capfd.readouterr().err
    assert not (tmp_path / "a.obj").exists()


def test_a_batch_job_names_its_scene_and_view_layer(stages, tmp_path):
    job = '[[job]]\ncommand = "obj"\ninput = "stages.blend"\noutput = "{}.obj"\noptions = {{{}}}\n'
    named = job.format("named", 'scene = "Scene", view-layer = "Night"')
    (tmp_path / "jobs.toml").write_text(named + job.format("saved", ""))
    result = run_meshport("batch", tmp_path / "jobs.toml", "--jobs", 1)
    assert result.returncode == 0, result.stdout + result.stderr
    assert objects_in(tmp_path / "named.obj") == ["SceneNight"]
    assert objects_in(tmp_path / "saved.obj") == ["TownNight"]


def save_with_ownerless_shape_keys(path):
    """Blender repairs this as it loads, and reports an error."""
    cube = add_cube()
    cube.shape_key_add()
    owner = cube.data.as_pointer().to_bytes(8, "little")
    data = save(path).read_bytes()
    place = data.find(owner, data.index(b"KEKey"))
    if place < 0:
        pytest.skip("this Blender does not save addresses as they are in memory")
    path.write_bytes(data[:place] + bytes(8) + data[place + 8 :])
    return "'from' pointer"


def save_with_a_lost_library(path):
    library = path.with_name("props.blend")
    bpy.data.libraries.write(str(library), {bpy.data.meshes.new("Prop")})
    with bpy.data.libraries.load(str(library), link=True) as (_, taken):
        taken.meshes = ["Prop"]
    bpy.data.objects.new("Prop", taken.meshes[0]).use_fake_user = True
    add_cube()
    save(path)
    library.write_text("no longer a .blend")
    return "props.blend"


@pytest.mark.parametrize("damage", [save_with_ownerless_shape_keys, save_with_a_lost_library])
def test_a_file_that_loads_with_a_complaint_is_exported_with_a_warning(tmp_path, damage):
    words = damage(tmp_path / "a.blend")
    warnings = warnings_of("obj", tmp_path / "a.blend", "-o", tmp_path / "a.obj")
    assert sum(w["code"] == "BLEND_COMPLAINT" and words in w["message"] for w in warnings) == 1
    assert objects_in(tmp_path / "a.obj") == ["Cube"]


def test_a_file_that_does_not_load_is_an_error_also_when_it_was_open_before(tmp_path):
    add_cube()
    path = save(tmp_path / "a.blend")
    assert not open_input(path).warnings
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(Error, match="cannot open"):
        open_input(path)
