"""No work is repeated for each pair of items. These tests count calls, and read no clock."""

import cProfile
import json
import pstats
import struct
import sys
from functools import partial

import bpy
import numpy as np
import pytest

import meshport
from meshport.blender.capture.images import ImageLibrary
from meshport.blender.capture.scene import capture
from meshport.core.names import FileNames
from meshport.images.png import encode_png
from meshport.snapshot.matrix_index import MatrixIndex
from meshport.snapshot.request import CaptureRequest
from tests.benchmarks import crowds
from tests.scenes import add_cube, noise, reset, scene_state

SMALL, TIMES = 6, 6


def calls_of(work):
    """Empties our caches first, or what earlier tests left there would hide some calls."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("meshport.") else ():
            if callable(value) and hasattr(value, "cache_clear"):
                value.cache_clear()
    with cProfile.Profile() as profile:
        work()
    return {function: row[1] for function, row in pstats.Stats(profile).stats.items()}


def assert_even(small, large):
    """Six times the items make 36 times the pairs."""
    most = {function: 3 * TIMES * max(small.get(function, 0), SMALL) for function in large}
    assert {function: count for function, count in large.items() if count > most[function]} == {}


@pytest.mark.parametrize(
    ("build", "name"),
    [
        (crowds.rigs, "a.scene"),
        (crowds.rig_instances, "a.vmd"),
        (crowds.actions, "a.scenepack"),
        (crowds.bone_chain, "a.vmd"),
        (partial(crowds.keyed_objects, chained=True), "a.scene"),
        (crowds.shape_keys, "a.scenepack"),
        (partial(crowds.materials, kind="textured"), "a.vmd"),
    ],
)
def test_calls_grow_as_the_items_do(tmp_path, build, name):
    export = meshport.export_vmd if name == "a.vmd" else meshport.export_scene
    counts = []
    for count in (SMALL, SMALL * TIMES):
        build(count)
        before = scene_state()
        (folder := tmp_path / str(count)).mkdir()
        counts.append(calls_of(partial(export, folder / name)))
        assert scene_state() == before
    assert_even(*counts)


def test_clashing_names_are_not_tried_again():
    names, claimed = FileNames(), set()
    counts = calls_of(lambda: claimed.update(names.claim("Rock", ".mesh") for _ in range(200)))
    assert len(claimed) == 200
    assert max(counts.values()) < 10 * 200


def test_the_index_finds_what_comparing_all_matrices_finds():
    random, index = np.random.default_rng(0), MatrixIndex()
    matrices = random.integers(-2, 3, (20, 4, 4)).repeat(5, axis=0) * 100.0
    matrices += (1 + np.abs(matrices)) * random.uniform(-1e-4, 1e-4, (100, 1, 1))
    for place, matrix in enumerate(matrices):
        index.add(matrix, place)
    for wanted in (*matrices, *(matrices * 1.0001), np.eye(4)):
        near = np.flatnonzero(np.isclose(matrices, wanted, 1e-4, 1e-4).all(axis=(1, 2)))
        assert index.find(wanted) == (near[0] if len(near) else None)


def test_plants_share_one_call_of_the_gltf_exporter(tmp_path):
    crowds.plants(3)
    bpy.data.objects["Cube3"].data.vertices[0].co.z -= 1
    counts = calls_of(partial(meshport.bake_pivots, tmp_path, separate=True))
    assert [n for (_, _, name), n in counts.items() if name == "_save_glb"] == [1]
    heights = []
    for path in sorted(tmp_path.glob("*.glb")):
        data = path.read_bytes()
        document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
        ((primitive,),) = (mesh["primitives"] for mesh in document["meshes"])
        assert len(document["accessors"]) == len(primitive["attributes"]) + 1
        positions = document["accessors"][primitive["attributes"]["POSITION"]]
        heights.append(positions["max"][1] - positions["min"][1])
    assert heights == pytest.approx([2, 3, 2])


def test_each_morph_is_what_its_key_does_alone():
    """The keys are evaluated through a stand-in, which must take all of their settings."""
    reset()
    obj, random = add_cube(), np.random.default_rng(0)
    obj.vertex_groups.new(name="Some").add([0, 1, 2], 0.5, "REPLACE")
    keys = [obj.shape_key_add(name=name) for name in ("Basis", "A", "B", "C", "D")]
    for key in keys[1:]:
        key.data.foreach_set("co", random.uniform(-1, 1, 24))
        key.value = 0
    keys[1].relative_key, keys[2].vertex_group, keys[4].relative_key = keys[3], "Some", keys[4]

    def shown():
        vertices = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        return np.array([vertex.co for vertex in vertices])

    before = scene_state()
    (mesh,) = capture(None, CaptureRequest(morphs=True), meshport.Report()).scene.meshes
    assert scene_state() == before
    assert len(bpy.data.shape_keys) == 1
    for key, morph in zip(keys[1:], mesh.morphs, strict=True):
        key.value = 1
        moved = shown()
        key.value = 0
        assert morph.positions == pytest.approx(moved - shown(), abs=1e-6)


@pytest.mark.parametrize("damage", [None, 30, -20])  # in a checksum, and in the pixels
def test_a_small_png_is_judged_as_blender_judges_it(tmp_path, damage):
    reset()
    data = bytearray(encode_png(noise()))
    if damage:
        data[damage] ^= 1
    (tmp_path / "a.png").write_bytes(data)
    image, images = bpy.data.images.load(str(tmp_path / "a.png")), ImageLibrary(meshport.Report())
    assert images.can_decode(images.index(image, "")) == all(image.size)


def test_loaded_images_leave_no_copies(tmp_path):
    crowds.shown_images(2, tmp_path)
    bpy.data.images[0].use_fake_user = True
    before = scene_state()
    meshport.export_vmd(tmp_path / "a.vmd")
    assert scene_state() == before
