"""Several plants in one file, and levels of detail."""

import json

import bpy
import numpy as np
import pytest

import meshport
from meshport.demo.scenes.tree import build_tree
from meshport.features.pivot.format.godot_mesh import read_primitives
from tests.pivot.blender.pivot_bakes import add_part, box_mesh, is_merged, unpack
from tests.readers.exr import read_exr
from tests.scenes import link


def pole(name, location=(0, 0, 0), offset=(0, 0, 0), height=2, **properties):
    mesh = box_mesh(np.add(offset, (-0.1, -0.1, 0)), np.add(offset, (0.1, 0.1, height)))
    return add_part(name, mesh, location=location, **properties)


def crown(name, location, **properties):
    return add_part(name, box_mesh((-1, -1, -0.5), (1, 1, 0.5)), location=location, **properties)


def model(path):
    """Each vertex's position in Blender's axes, and its lookup UV."""
    primitives = read_primitives(path.read_bytes())
    points, uvs = (np.vstack([p[key] for p in primitives]) for key in ("POSITION", "TEXCOORD_1"))
    return points[:, (0, 2, 1)] * (1, -1, 1), uvs


def bounds(path):
    points, _ = model(path)
    return np.array([points.min(axis=0), points.max(axis=0)])


def part_names(folder, file):
    description = json.loads((folder / "pivots.json").read_text())
    columns, rows = (model(folder / file)[1] * (description["width"], description["height"])).T
    places = rows.astype(int) * description["width"] + columns.astype(int)
    return np.array([part["name"] for part in description["parts"]])[places]


def models(folder):
    return sorted(path.stem for path in folder.glob("*.glb"))


def test_each_plant_gets_a_model_at_its_own_origin(tmp_path):
    crown("Top", (0, 0, 2), parent=pole("Ash", (40, 3, 1)))
    pole("Birch", offset=(41.5, 3, 1))  # its transform is applied, and the crowns overlap
    crown("Loose leaves", (41.5, 3, 3))
    add_part("Floor", box_mesh((-5, -5, -0.01), (5, 5, 0)), location=(40, 3, 1))
    report = meshport.bake_pivots(tmp_path, separate=True)
    # Only Auto Rig would move the pivot that the artist left at the world's origin.
    assert [(each.code, each.count) for each in report.warnings] == [("FAR_FROM_ORIGIN", 1)]
    assert models(tmp_path) == ["Ash", "Birch", "Floor"]
    for name in ("Ash", "Birch"):
        assert np.allclose(bounds(tmp_path / f"{name}.glb"), [(-1, -1, 0), (1, 1, 2.5)], atol=1e-5)
    texels = read_exr(next(tmp_path.glob("Ash_rgb_*.exr"))).reshape(-1, 4)
    assert texels[:, :3].tolist() == [[0, 0, 0], [0, 2, 0]]
    assert unpack(texels[:, 3]).tolist() == [0, 0]
    assert len(list(tmp_path.glob("*.gdshader"))) == 1
    bpy.data.objects["Ash"].location.y = 9
    meshport.bake_pivots(tmp_path, separate=True)
    merged = {obj.name: obj.location[:] for obj in bpy.data.objects if is_merged(obj)}
    assert len(merged) == 3
    assert (merged["Ash_merged"], merged["Birch_merged"]) == ((40, 9, 1), (41.5, 3, 1))


def test_plants_share_their_maps_and_can_be_baked_alone_later(tmp_path):
    build_tree()
    bark = bpy.data.objects["Trunk"].data.materials[0]
    stump = pole("Stump", (20, 0, 0))
    stump.data.materials.append(bark)
    meshport.bake_pivots(tmp_path, separate=True)
    assert models(tmp_path) == ["Stump", "Trunk"]
    assert len(list(tmp_path.glob("*bark_albedo.png"))) == 1
    assert not meshport.bake_pivots(tmp_path, [stump]).warnings


def test_the_stems_of_a_rig_stay_one_plant(tmp_path):
    meshport.rig_foliage([pole("Reed", (0, 0, 0)), pole("Reed2", (0.6, 0, 0))])
    meshport.bake_pivots(tmp_path, separate=True)
    assert len(models(tmp_path)) == 1


@pytest.mark.parametrize("finest", ["Oak_LOD0", "Oak"])
@pytest.mark.parametrize("apart", [0, 7])
def test_levels_share_the_finest_ones_parts(tmp_path, finest, apart):
    trunk = pole(finest)
    for name, x in (("East", 2), ("West", -2)):
        crown(name, (x, 0, 2), parent=trunk)
    coarse = pole("Oak_LOD1", (apart, 0, 0))
    for name, x in (("A", -2.1), ("B", 2.1)):
        crown(name, (x, 0, 2), parent=coarse)
    report = meshport.bake_pivots(tmp_path)
    assert (report.stats["parts"], report.stats["lods"]) == (3, 2)
    assert models(tmp_path) == ["Oak", "Oak_LOD1"]
    assert len(list(tmp_path.glob("*_rgb_*.exr"))) == 1
    x = model(tmp_path / "Oak_LOD1.glb")[0][:, 0]
    expected = np.select([x > 1, x < -1], ["East", "West"], finest)
    assert part_names(tmp_path, "Oak_LOD1.glb").tolist() == expected.tolist()
    assert len(model(tmp_path / "Oak.glb")[0]) == len(x) == 72


def test_a_billboard_moves_with_the_trunk_and_a_pot_is_in_every_level(tmp_path):
    trunk = pole("Fig_LOD0")
    add_part("Leaf", box_mesh((0, 0, 0), (0.1, 0.1, 0.1)), location=(0.5, 0, 1), parent=trunk)
    add_part("Pot", box_mesh((-0.3, -0.3, -0.4), (0.3, 0.3, 0)))
    card = bpy.data.meshes.new("Card")
    card.from_pydata([(0, 0, 0), (1, 0, 0), (1, 0, 2), (0, 0, 2)], [], [(0, 1, 2, 3)])
    link("Fig_LOD2", card)
    meshport.bake_pivots(tmp_path)
    names = part_names(tmp_path, "Fig_LOD1.glb").tolist()
    assert {name: names.count(name) for name in names} == {"Fig_LOD0": 4, "Pot": 24}


@pytest.mark.parametrize(("height", "lods"), [(0.4, 1), (2, 2)])
def test_only_what_is_as_tall_as_level_1_stands_for_level_0(tmp_path, height, lods):
    pole("Pot or trunk", height=height)
    pole("Fig_LOD1")
    assert meshport.bake_pivots(tmp_path).stats["lods"] == lods


def test_a_level_chosen_alone_is_baked_as_it_is(tmp_path):
    pole("Oak_LOD0")
    meshport.bake_pivots(tmp_path, [pole("Oak_LOD1")])
    assert models(tmp_path) == ["Oak_LOD1"]


def test_unreal_gets_a_file_for_each_plant_and_level(tmp_path):
    for name, x in (("Oak_LOD0", 0), ("Oak_LOD1", 0), ("Elm_LOD0", 5), ("Elm_LOD1", 5)):
        crown(f"{name} crown", (0, 0, 2), parent=pole(name, (x, 0, 0)))
    meshport.bake_pivots(tmp_path, target="unreal", separate=True, auto_rig=True)
    found = sorted(path.stem for path in tmp_path.glob("*.fbx"))
    assert found == ["Elm", "Elm_LOD1", "Oak", "Oak_LOD1"]


@pytest.mark.parametrize(("name", "count", "step"), [("Oak_LOD{}", 9, 0), ("Oak{}", 257, 3)])
def test_too_many_levels_or_plants_are_refused(tmp_path, name, count, step):
    for number in range(count):
        pole(name.format(number), (number * step, 0, 0))
    with pytest.raises(meshport.Error, match=f" {count} ") as caught:
        meshport.bake_pivots(tmp_path, separate=True)
    assert caught.value.code == "OUT_OF_RANGE"
    assert not list(tmp_path.glob("*.glb"))


def test_a_bake_that_moved_into_a_project_loses_the_other_versions_files(tmp_path):
    pole("Oak")
    meshport.bake_pivots(tmp_path)
    (tmp_path / "project.godot").write_text("config_version=5\n")
    mesh = tmp_path / "Oak_wind_godot4_mesh.tres"
    baked = mesh.read_bytes()
    mesh.write_bytes(baked.replace(b"format=2", b"format=4"))  # as the editor may
    report = meshport.bake_pivots(tmp_path)
    assert not list(tmp_path.glob("*godot3*"))
    assert mesh.read_bytes() == baked
    assert [warning.code for warning in report.warnings] == ["EARLIER_FILE_KEPT"]
