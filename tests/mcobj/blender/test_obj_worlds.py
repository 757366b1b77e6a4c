"""Worlds that MCprep imported."""

import bpy
import numpy as np
import pytest

import meshport
from meshport.commands import open_input
from meshport.features.mcobj.blender.worlds import mark_world
from tests.files import codes, pixels
from tests.readers.mcobj_header import read_strictly, world_coordinates
from tests.readers.obj import read_mtl, read_obj
from tests.scenes import add_cube


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.obj"


@pytest.fixture
def original(samples):
    """Opens the prepped scene, and gives the file that it was imported from."""
    open_input(samples / "mcobj/mcprep_prepped_jmc2obj.blend")
    return samples / "mcobj/jmc_center_scale2_split.obj"


def blocks():
    return [obj for obj in bpy.data.objects if obj.type == "MESH"]


def world_points(path):
    points = world_coordinates(read_obj(path).positions, read_strictly(path))
    return np.unique(points.round(5), axis=0).tolist()


def test_a_prepped_world_comes_back_intact(original, path):
    assert meshport.export_obj(path).warnings == []
    assert read_strictly(path) == read_strictly(original)

    def faces(file):
        return sorted(
            (f.owner, f.material, f.positions.tolist(), f.uvs.tolist())
            for f in read_obj(file).faces
        )

    assert faces(path) == faces(original)
    ours, theirs = read_mtl(path.with_suffix(".mtl")), read_mtl(original.with_suffix(".mtl"))
    assert ours.keys() == theirs.keys()
    for name, lines in theirs.items():
        expected = pixels(original.parent / lines["map_Kd"])
        assert np.array_equal(pixels(path.parent / ours[name]["map_Kd"]), expected)
    assert ours["minecraft_block-glass"]["map_d"] == ours["minecraft_block-glass"]["map_Kd"]


@pytest.mark.parametrize("by", ["empty", "objects"])
def test_a_moved_world_keeps_its_place_in_minecraft(original, path, by):
    for obj in blocks() if by == "objects" else [blocks()[0].parent]:
        obj.location.x += 40
    assert meshport.export_obj(path).warnings == []
    assert read_strictly(path) == read_strictly(original) | {"export_offset": (48, -60, -40)}
    assert world_points(path) == world_points(original)


def test_one_moved_block_is_an_edit_even_when_exported_alone(original, path):
    blocks()[0].location.x += 40
    meshport.export_obj(path, blocks()[:1])
    assert read_strictly(path) == read_strictly(original) | {"export_bounds_max": (-9, 69, 45)}


def test_applying_the_rotation_changes_nothing(original, path):
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.transform_apply()
    assert meshport.export_obj(path).warnings == []
    assert (read_strictly(path), world_points(path)) == (
        read_strictly(original),
        world_points(original),
    )


def test_a_turned_world_is_warned_of(original, path):
    blocks()[0].parent.rotation_euler.z = 1
    assert codes(meshport.export_obj(path)) == ["WORLD_TURNED"]


@pytest.mark.parametrize("lost", ["pointer", "parent"])
def test_either_link_to_the_empty_is_enough(original, path, lost):
    for obj in blocks():
        if lost == "pointer":
            obj["PARENTED_EMPTY"] = None
        else:
            obj.parent = None
    meshport.export_obj(path)
    assert read_strictly(path) == read_strictly(original)


def test_two_worlds_are_refused_by_name_and_export_one_by_one(original, path):
    first = blocks()
    mark_world([add_cube()], read_strictly(original) | {"world_name": "Other World"})
    with pytest.raises(meshport.Error, match=r"Other World.*Tiny World") as caught:
        meshport.export_obj(path)
    assert caught.value.code == "SEVERAL_WORLDS"
    meshport.export_obj(path, first)
    assert read_strictly(path) == read_strictly(original)


def test_a_world_without_a_header_gets_the_one_of_its_exporter(samples, path):
    open_input(samples / "mcobj/mcprep_imported_mineways_old.blend")
    meshport.export_obj(path)
    header = read_strictly(path)
    assert (header["exporter"], header["block_origin_offset"]) == ("mineways", (0, 0, 0))
    assert (header["export_bounds_min"], header["export_bounds_max"]) == (
        (-13, 0, -14),
        (10, 8, 20),
    )


def test_an_obj_given_as_input_keeps_its_header(samples, path):
    source = samples / "mcobj/jmc_custom_groups.obj"
    open_input(source)
    meshport.export_obj(path)
    assert (read_strictly(path), world_points(path)) == (
        read_strictly(source),
        world_points(source),
    )
