"""The files of a .scene export: their names, re-exports and failures."""

import math
import os

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from meshport import _native
from meshport.features import EXPORTERS
from tests.files import contents, pixels
from tests.scene.blender.scene_files import export
from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_material,
    add_primitive,
    add_rig,
    add_textured_material,
    bind,
    link,
    noise,
    scene_state,
)

FOLDERS = "nodes meshes materials textures lights cameras armatures animations"


@pytest.fixture
def out(tmp_path):
    """Where to export a scene that has one of everything."""
    Image.fromarray(noise()).save(tmp_path / "brick.png")
    brick = add_textured_material("Brick", bpy.data.images.load(str(tmp_path / "brick.png")))
    add_cube("Wall", materials=[brick])
    paint = add_textured_material("Paint", add_image("Paint", noise(seed=1)))
    rig = add_rig()
    bind(add_primitive("cone", "Body", [paint]), rig)
    add_action(rig, "Wave", ["B1"])
    link("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    link("Eye", bpy.data.cameras.new("Eye"))
    return tmp_path / "out"


def touched_by(call, folder):
    """The names of the files that the call writes, replaces or deletes."""

    def stamps():
        files = (path for path in folder.rglob("*") if path.is_file())
        return {(path.name, path.stat().st_ino, path.stat().st_mtime_ns) for path in files}

    for path in folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    before = stamps()
    call()
    return {name for name, _, _ in before ^ stamps()}


def test_the_folders_hold_what_the_scene_names_and_no_more(out):
    scene, _ = export(out)
    assert {path.name for path in out.iterdir()} == {"Level", "Level.scene", "Level.manifest"}
    assert {path.name for path in (out / "Level").iterdir()} == set(FOLDERS.split())
    assert {out / name for name in contents(out)} == {*scene.files, out / "Level.manifest"}


def test_a_single_folder_replaces_the_several(out):
    export(out)
    scene, _ = export(out, single_folder=True)
    assert {out / name for name in contents(out)} == {*scene.files, out / "Level.manifest"}
    assert {path.parent for path in scene.files} == {out}


def test_the_same_scene_gives_the_same_bytes(out, tmp_path):
    export(out), export(tmp_path / "again")
    assert contents(out) == contents(tmp_path / "again")


def test_clashing_and_illegal_names_get_safe_and_stable_files(tmp_path):
    names = ["a/b", "a_b", "A", "a", "CON", "nul.1", "Image.001", "..", "Привет", "x" * 63]
    for index, name in enumerate(names):
        image = add_image(name, noise(seed=index))
        add_cube(name, 1 + index, [add_textured_material(name, image)])
    scene, _ = export(tmp_path)
    assert set(scene.nodes) == set(names)
    assert len(scene.files) == 1 + 4 * len(names)
    assert not {path.name.split(".")[0].upper() for path in scene.files} & {"CON", "NUL", ""}
    assert scene["Image.001"].mesh.path.name == "Image.001.mesh"
    add_cube("0 first", 0.5, [add_material("0 first")])
    later, _ = export(tmp_path)
    for name in names:
        assert later[name].mesh.path == scene[name].mesh.path
        assert later[name].material.textures == scene[name].material.textures


def test_a_second_export_touches_no_file_and_encodes_no_texture(out, monkeypatch):
    calls = []
    for name in (name for name in dir(_native) if "bc7" in name and "encode" in name):
        real = getattr(_native, name)
        monkeypatch.setattr(_native, name, lambda *a, real=real: calls.append(1) or real(*a))
    export(out)
    assert calls
    calls.clear()
    assert not touched_by(lambda: export(out), out)
    assert not calls


def test_a_change_rewrites_only_its_own_files(out, tmp_path):
    def rewritten(**options):
        return touched_by(lambda: export(out, **options), out) - {"Level.manifest"}

    scene, _ = export(out)
    brick, paint = (scene[name].material.textures["Albedo"] for name in ("Wall", "Body"))
    bpy.data.objects["Wall"].location.x = 2
    assert rewritten() == {"Wall.node"}
    Image.fromarray(noise(seed=5)).save(tmp_path / "brick.png")
    bpy.data.images["brick.png"].reload()
    assert rewritten() == {brick.name}
    bpy.data.images["Paint"].pixels[:4] = (1, 0, 1, 1)
    assert rewritten() == {paint.name}
    assert rewritten(mipmaps=False) == {brick.name, paint.name}


def test_a_renamed_texture_is_moved_without_encoding(out):
    earlier = export(out)[0]["Body"].material.textures["Albedo"]
    data = earlier.read_bytes()
    bpy.data.images["Paint"].name = "Lacquer"
    scene, report = export(out)
    later = scene["Body"].material.textures["Albedo"]
    assert (later.name, later.read_bytes(), earlier.exists()) == ("Lacquer.dds", data, False)
    assert report.stats["textures_encoded"] == 0
    _, report = export(out)
    assert later in report.files
    assert report.stats["files_unchanged"] == len(report.files) - 2  # bar scene and manifest


def test_overwrite_writes_a_lost_or_damaged_file_again(out):
    export(out)
    whole = contents(out)
    first, second = out.rglob("*.dds")
    first.unlink()
    second.write_bytes(bytes(second.stat().st_size))
    (out / "Level/meshes/Wall.mesh").write_text("v")
    export(out, overwrite=True)
    assert contents(out) == whole


def test_stale_files_go_unless_they_were_edited_or_are_not_ours(out):
    export(out)
    (out / "Level/meshes/mine.mesh").write_text("mine")
    (out / "Level/materials/Brick.mat").write_text("edited")
    bpy.data.objects.remove(bpy.data.objects["Wall"])
    scene, _ = export(out)
    others = {out / name for name in contents(out)} - scene.files
    assert {path.name for path in others} == {"Level.manifest", "mine.mesh", "Brick.mat"}


@pytest.mark.parametrize("text", ["", "[]", '{"files": 3}', "[" * 100_000], ids=len)
def test_a_damaged_manifest_is_replaced_only_by_overwrite(out, text):
    export(out)
    whole = contents(out)
    (out / "Level.manifest").write_text(text)
    with pytest.raises(meshport.Error, match=r"Level\.manifest.*use overwrite"):
        export(out)
    export(out, overwrite=True)
    assert contents(out) == whole


def test_scenes_that_share_a_folder_keep_off_each_others_files(tmp_path):
    cube = add_cube()
    first, _ = export(tmp_path, name="First", single_folder=True)
    before = {path: path.read_bytes() for path in first.files}
    cube.data.vertices[0].co.x = -3
    second, _ = export(tmp_path, name="Second", single_folder=True)
    assert second["Cube"].mesh.positions.min() == -3
    assert not first.files & second.files
    assert {path: path.read_bytes() for path in first.files} == before


@pytest.mark.parametrize("textures", ["dds", "copy"])
def test_a_source_image_in_the_export_folder_is_never_overwritten_or_deleted(tmp_path, textures):
    cube = add_cube(materials=[add_textured_material("Wall", add_image("Wall", noise()))])
    options = {"single_folder": True, "textures": textures}
    source = export(tmp_path, **options)[0]["Cube"].material.textures["Albedo"]
    original = source.read_bytes()
    bpy.data.images.remove(bpy.data.images["Wall"])
    image = bpy.data.images.load(str(source))
    cube.data.materials[0] = add_textured_material("Rough", image, "Roughness")
    for _ in range(2):
        grey = pixels(export(tmp_path, **options)[0]["Cube"].material.textures["Roughness"])
        assert np.abs(grey[..., 0].astype(int) - grey[..., 1]).max() <= 2
        assert source.read_bytes() == original


@pytest.mark.parametrize("place", ["position", "uv", "matrix", "pose", "light", "material"])
def test_non_finite_data_is_an_error_and_the_earlier_export_stays_whole(out, place):
    export(out)
    whole = contents(out)
    objects = bpy.data.objects
    objects["Body"].location.x = 1
    culprit = {"pose": "Rig", "light": "Lamp", "material": "Brick"}.get(place, "Wall")
    if place == "position":
        objects["Wall"].data.vertices.foreach_set("co", [math.inf] * 24)
        objects["Wall"].data.update()  # foreach_set does not tell the evaluated mesh
    elif place == "uv":
        objects["Wall"].data.uv_layers[0].uv[0].vector.x = math.nan
    elif place == "matrix":
        objects["Wall"].delta_location.x = math.nan
    elif place == "pose":
        objects["Rig"].pose.bones["B1"].location.x = math.nan
        objects["Rig"].pose.bones["B1"].keyframe_insert("location", frame=3)
        bpy.context.scene.frame_set(1)
    elif place == "light":
        objects["Lamp"].data.energy = math.nan
    else:
        shader = bpy.data.materials["Brick"].node_tree.nodes["Principled BSDF"]
        shader.inputs["Roughness"].default_value = math.nan
    before = repr(scene_state())
    with pytest.raises(meshport.Error, match=culprit) as caught:
        meshport.export_scene(out / "Level.scene")
    assert caught.value.code == "NOT_FINITE"
    assert repr(scene_state()) == before
    assert contents(out) == whole


def test_cancelling_at_any_step_changes_nothing(out):
    export(out)
    whole, before = contents(out), scene_state()
    (exporter,) = (exporter for exporter in EXPORTERS if exporter.command == "scene")
    options = {"axes": "blender", "mipmaps": False}
    count = len(list(exporter.steps(out.with_name("other") / "Level.scene", None, options, [])))
    assert count > 2
    for stop in range(1, count + 1):
        steps = exporter.steps(out / "Level.scene", None, options, [])
        for _ in range(stop):
            next(steps)
        steps.close()
        assert scene_state() == before
        assert contents(out) == whole


def test_a_file_in_the_way_of_a_folder_is_an_error_that_leaves_nothing(out):
    (out / "Level").mkdir(parents=True)
    (out / "Level/meshes").write_text("mine")
    with pytest.raises(meshport.Error, match="meshes"):
        meshport.export_scene(out / "Level.scene")
    assert contents(out) == {"Level/meshes": b"mine"}
