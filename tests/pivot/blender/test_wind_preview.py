"""The wind preview, against the shader's formula worked out from the files on disk."""

import dataclasses
import subprocess
import sys

import bpy
import numpy as np
import pytest

import meshport
from meshport.demo.scenes.tree import build_tree
from meshport.features.pivot.ui.wind import MESHPORT_PT_wind
from meshport.features.pivot.wind_options import WindOptions
from tests.files import contents
from tests.pivot.blender.pivot_bakes import add_part, add_tree, box_mesh
from tests.pivot.wind_formula import blown
from tests.ui.blender.panels import Layout, drawn

STORM = {"wind_direction": (-2, 3, 0.5), "wind_strength": 0.6, "sway": 1.5, "frequency": 2}
STORM |= {"time_scale": 0.7, "time_offset": 3, "side_sway": 0.8, "twist": 0.3, "flutter": 1}
STORM |= {"flutter_frequency": 2, "gust_strength": 0.6, "gust_size": 9, "gust_speed": 4}
STORM |= {"phase_spread": 0.7, "trunk_bend": 0.5, "branch_bend": 1.2, "twig_bend": 0.8}
STORM |= {"leaf_bend": 1.4, "trunk_speed": 0.9, "branch_speed": 0.6, "twig_speed": 0.3}
STORM |= {"leaf_speed": 1.1}
MILLIMETRE = 0.001


def bake(folder, **options):
    report = meshport.bake_pivots(folder, **{"save_model": False, "name": "tree", **options})
    return bpy.data.objects[report.stats["merged_object"]]


def points(mesh):
    return np.array([vertex.co for vertex in mesh.vertices], float)


def shown(obj):
    return points(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)


def shader(obj, folder, unit, given):
    scene = bpy.context.scene
    return blown(obj, folder, unit, scene.frame_current / scene.render.fps, **given)


def assert_follows_shader(obj, folder, given=None, unit=1.0, frames=(1, 37, 1000)):
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        expected = shader(obj, folder, unit, given or {})
        assert np.abs(expected - points(obj.data) * unit).max() > 10 * MILLIMETRE
        error = np.linalg.norm(shown(obj) * unit - expected, axis=1).max()
        assert error < MILLIMETRE


@pytest.fixture
def merged(tmp_path):
    add_tree()
    return bake(tmp_path / "out")


@pytest.mark.parametrize(
    ("target", "unit", "uv_layer"), [("godot", 1, 1), ("unreal", 0.01, 3), ("godot", 2.5, 7)]
)
def test_the_tree_bends_as_in_the_shader(tmp_path, target, unit, uv_layer):
    bpy.context.scene.unit_settings.scale_length = unit
    build_tree().scale = (1 / unit,) * 3
    obj = bake(tmp_path, target=target, uv_layer=uv_layer)
    meshport.preview_wind()
    assert_follows_shader(obj, tmp_path, {}, unit)
    meshport.preview_wind(obj, **STORM)
    assert_follows_shader(obj, tmp_path, STORM, unit)
    obj.location, obj.rotation_euler, obj.scale = (3 / unit, -2, 1), (0.3, 0.1, 2), (1, 2, 0.7)
    assert_follows_shader(obj, tmp_path, STORM, unit)
    assert len(obj.modifiers) == 1


def test_deep_chains_and_parents_past_the_first_exponent(tmp_path):
    mesh, parent = box_mesh(), None
    for number in range(1010):
        add_part(f"A{number}", mesh, location=(0, number / 500, 0), rotation_euler=(0, -1, number))
    for level in range(40):
        parent = add_part(f"B{level}", mesh, parent=parent, location=(0.1, 0, 0))
        parent.rotation_euler = (0.2, -0.1, 0.1)
    obj = bake(tmp_path)
    meshport.preview_wind(wind_direction=(0, 1, 0))
    assert_follows_shader(obj, tmp_path, {"wind_direction": (0, 1, 0)}, frames=[9])


@pytest.mark.parametrize("calm", [{"wind_strength": 0}, {"wind_direction": (0, 0, 0)}])
def test_no_wind_leaves_the_mesh_at_rest(merged, calm):
    meshport.preview_wind(**calm)
    np.testing.assert_allclose(shown(merged), points(merged.data), atol=1e-5)


def test_normals_turn_with_the_faces(tmp_path):
    add_part("Plank", box_mesh(high=(1, 0.1, 0.05)))
    obj = bake(tmp_path)
    meshport.preview_wind(
        wind_direction=(0, 0, 1), wind_strength=0.8, sway=0, gust_strength=0, trunk_bend=3
    )
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    tip = max(mesh.polygons, key=lambda face: face.center.x)
    assert tip.normal.z > 0.4
    assert mesh.corner_normals[tip.loop_start].vector.angle(tip.normal) < 0.02


def test_baking_again_renews_the_preview_but_not_a_duplicate(merged, tmp_path):
    meshport.preview_wind(**STORM)
    twin = merged.copy()
    twin.name = "twin"
    bpy.context.scene.collection.objects.link(twin)
    before, groups = shown(twin), len(bpy.data.node_groups)
    for number in range(20):
        add_part(f"Added {number}", location=(number / 9, 1, 0))
    for target in ("godot", "unreal"):
        assert bake(tmp_path / "out", target=target) == merged
        assert_follows_shader(merged, tmp_path / "out", STORM, frames=[1])
    np.testing.assert_array_equal(shown(twin), before)
    assert (len(bpy.data.images), len(bpy.data.node_groups)) == (6, 2 * groups)


def test_a_bake_without_the_textures_stills_the_preview(merged, tmp_path):
    meshport.preview_wind(**STORM)
    report = meshport.bake_pivots(tmp_path / "out", name="tree", textures=["Xaxis+Xextent"])
    assert "NO_WIND_TEXTURES" in [warning.code for warning in report.warnings]
    np.testing.assert_array_equal(shown(merged), points(merged.data))
    with pytest.raises(meshport.Error, match=r"bake PivotPoint\+Index and"):
        meshport.preview_wind()
    assert_follows_shader(bake(tmp_path / "out"), tmp_path / "out", STORM)


def test_the_preview_stays_out_of_the_files(merged, tmp_path):
    bake(tmp_path / "out", save_model=True)
    before = contents(tmp_path / "out")
    meshport.preview_wind(**STORM)
    bake(tmp_path / "out", save_model=True)
    assert contents(tmp_path / "out") == before


def test_it_works_without_meshport_and_without_the_files(merged, tmp_path):
    meshport.preview_wind(**STORM)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "out" / "tree.blend"), copy=True)
    bpy.context.scene.frame_set(50)
    expected = shader(merged, tmp_path / "out", 1, STORM)
    (tmp_path / "out" / "tree.blend").rename(tmp_path / "moved.blend")
    (tmp_path / "out").rename(tmp_path / "gone")
    script = """if True:
        import bpy, numpy, os, sys
        bpy.ops.wm.open_mainfile(filepath=os.path.abspath("moved.blend"))
        bpy.context.scene.frame_set(50)
        mesh = bpy.context.evaluated_depsgraph_get().objects["tree_merged"].data
        assert "meshport" not in sys.modules
        numpy.save("points.npy", [vertex.co[:] for vertex in mesh.vertices])
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)
    assert np.abs(np.load(tmp_path / "points.npy") - expected).max() < MILLIMETRE


def test_textures_are_found_after_moving_with_the_blend(tmp_path):
    add_tree()
    (tmp_path / "old").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old" / "tree.blend"))
    bake(tmp_path / "old" / "out")
    bpy.ops.wm.save_mainfile()
    (tmp_path / "old").rename(tmp_path / "new")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new" / "tree.blend"))
    assert_follows_shader(meshport.preview_wind().id_data, tmp_path / "new" / "out")


def test_errors_name_the_cause_and_change_nothing(merged, tmp_path):
    def refused(words, *arguments, **parameters):
        with pytest.raises(meshport.Error, match=words):
            meshport.preview_wind(*arguments, **parameters)
        assert not [*merged.modifiers, *bpy.data.images, *bpy.data.node_groups]

    refused("sway", sway=-1)
    refused("gale", gale=1)
    refused("not a bake's merged mesh", add_part("Other"))
    png = next((tmp_path / "out").glob("*.png"))
    as_first_release = {"places": {"absolute": bytes(png)}, "digest": "0" * 64}
    for key in merged["_meshport_wind"]["files"]:
        merged["_meshport_wind"]["files"][key] = as_first_release
    refused("has changed since")
    png.unlink()
    refused("is gone")
    merged.data.uv_layers.remove(merged.data.uv_layers["PivotPainterMap"])
    refused("lost its UV map")
    bake(tmp_path / "second")
    refused("several merged meshes")


@pytest.mark.usefixtures("registered")
def test_the_panel_adds_and_removes_it(tmp_path, monkeypatch):
    def buttons():
        return [name for name, _ in drawn(MESHPORT_PT_wind).buttons]

    values = []
    monkeypatch.setattr(
        Layout, "prop", lambda _, o, path, text: values.append(o.path_resolve(path))
    )
    ops = bpy.ops.meshport
    add_tree()
    assert buttons() == ["preview_wind"]
    with pytest.raises(RuntimeError, match="bake first"):
        ops.preview_wind()
    obj = bake(tmp_path)
    assert not ops.remove_wind_preview.poll()
    assert ops.preview_wind() == {"FINISHED"}
    assert_follows_shader(obj, tmp_path)
    assert buttons() == ["remove_wind_preview"]
    assert len(values) == len(dataclasses.fields(WindOptions))
    assert values[1:4] + values[-2:] == pytest.approx([0.12, 0.7, 0.5, 1, 0])
    assert ops.remove_wind_preview() == {"FINISHED"}
    assert not [*obj.modifiers, *bpy.data.images, *bpy.data.node_groups]
