"""What cannot be baked still gives a valid export, with the nearest look and a warning."""

import os

import addon_utils
import bpy
import numpy as np
import pytest

from meshport.features import EXPORTERS
from tests.files import codes, contents, pixels
from tests.materials.blender.baked_materials import cloudy, colored_by, export, hue_shifted, maps
from tests.scene.blender.scene_files import warned
from tests.scenes import add_cube, add_node, link, noise, scene_state


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(folder))
    return folder


@pytest.fixture
def _without_cycles():
    addon_utils.disable("cycles")
    yield
    addon_utils.enable("cycles")


def assert_shows_its_image(scene, report, reason):
    assert codes(report) == ["NOT_BAKED"]
    assert warned(report, '"Shifted"', reason)
    assert np.array_equal(pixels(scene["Cube"].material.textures["Albedo"]), noise(16, 16))


def test_with_baking_off(tmp_path):
    add_cube(materials=[hue_shifted()])
    assert_shows_its_image(*export(tmp_path, bake=False), "bake is off")


@pytest.mark.usefixtures("_without_cycles")
def test_with_cycles_switched_off(tmp_path):
    add_cube(materials=[hue_shifted()])
    assert_shows_its_image(*export(tmp_path), "Cycles is switched off")


def test_a_graph_that_is_too_large_for_cycles_spoils_no_other(tmp_path):
    def many_at_once(material):
        """Each link of the chain is needed again at the end, which overflows Cycles' stack."""

        def combined(operation, *operands):
            return add_node(
                material, "VectorMath", *enumerate(operands), operation=operation
            ).outputs[0]

        chain = [add_node(material, "TexCoord").outputs["UV"]]
        for _ in range(100):
            chain.append(combined("COSINE", chain[-1]))
        parts = [combined("MINIMUM", link, chain[-1]) for link in chain]
        while len(parts) > 1:
            parts = [*parts[2:], combined("MAXIMUM", *parts[:2])]
        return parts[0]

    add_cube("Huge", materials=[colored_by("Huge", many_at_once)])
    add_cube(materials=[hue_shifted()])
    _, report = export(tmp_path)
    assert warned(report, '"Huge"', "too many nodes")
    assert [each["material"] for each in report.stats["baked"]] == ["Shifted"]


def test_a_mesh_without_area(tmp_path):
    cube = add_cube(materials=[cloudy()])
    cube.data.vertices.foreach_set("co", [0] * 24)
    assert warned(export(tmp_path)[1], '"Cloudy"', "no area")


def test_more_looks_than_the_limit_get_the_nearest(tmp_path):
    material = hue_shifted(hue=lambda m: add_node(m, "ObjectInfo").outputs["Alpha"])
    mesh = add_cube(materials=[material]).data
    for number in range(100):
        link(f"Copy {number}", mesh, color=(1, 1, 1, number / 100))
    scene, report = export(tmp_path)
    assert (codes(report), len(maps(report)), len(scene.drawn)) == (["BAKE_LIMIT"], 64, 101)
    assert warned(report, '"Shifted"', "nearest of 64")


def test_more_meshes_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("meshport.blender.baking.placements.MAX_MESH_BAKES", 2)
    material = cloudy()
    for size in 1, 2, 3:
        add_cube(f"Cube {size}", size, [material])
    scene, report = export(tmp_path)
    assert (codes(report), len(maps(report)), len(scene.drawn)) == (["NOT_BAKED"], 2, 3)


def test_a_damaged_cache_is_baked_again(tmp_path, cache):
    add_cube(materials=[cloudy()])
    export(tmp_path / "a")
    (saved,) = cache.iterdir()
    data = bytearray(saved.read_bytes())
    data[1000] ^= 0xFF
    saved.write_bytes(data)
    assert export(tmp_path / "b")[1].stats["maps_baked"] == 1
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_cache_that_cannot_be_written_changes_nothing(tmp_path, monkeypatch):
    add_cube(materials=[cloudy()])
    export(tmp_path / "a")
    monkeypatch.setenv("MESHPORT_BAKE_CACHE", str(tmp_path / "a" / "Level.scene" / "under a file"))
    export(tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_the_cache_drops_its_oldest_maps_and_nothing_else(tmp_path, cache, monkeypatch):
    monkeypatch.setattr("meshport.blender.baking.cache.MAX_BYTES", 1)
    for name in "a" * 32 + ".npz", "mine.npz":
        (cache / name).write_bytes(b"old")
        os.utime(cache / name, (0, 0))
    add_cube(materials=[cloudy()])
    export(tmp_path)
    assert [path.name for path in cache.iterdir() if path.read_bytes() == b"old"] == ["mine.npz"]
    assert len(list(cache.iterdir())) == 2


def test_cancelling_at_any_step_leaves_nothing_behind(tmp_path, cache):
    add_cube(materials=[cloudy()])
    add_cube("Block", materials=[hue_shifted()])
    exporter = next(each for each in EXPORTERS if each.suffix == ".obj")
    before, labels = scene_state(), []
    while not labels or labels[-1] != "Reading the scene":
        for saved in cache.iterdir():
            saved.unlink()
        steps = exporter.steps(tmp_path / "a.obj", None, {"bake_size": 16})
        labels = [next(steps).label for _ in range(len(labels) + 1)]
        steps.close()
        assert (scene_state(), contents(tmp_path)) == (before, {})
    assert {'Baking "Cloudy"', 'Baking "Shifted"'} <= set(labels)


def test_an_image_that_cannot_be_decoded_is_named_and_not_pink(tmp_path):
    (tmp_path / "torn.png").write_bytes(b"no image")
    material = hue_shifted(hue=lambda _: 0.5)
    material.node_tree.nodes["Image Texture"].image = bpy.data.images.load(
        str(tmp_path / "torn.png")
    )
    add_cube(materials=[material])
    scene, report = export(tmp_path)
    assert codes(report) == ["BAD_IMAGE"]
    assert np.allclose(scene["Cube"].material.values["AlbedoColor"], (0.5, 0.5, 0.5, 1), atol=0.01)
