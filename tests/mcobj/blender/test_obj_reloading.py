"""Reloading a changed world in place, and cutting one into chunks."""

import itertools
import shutil

import bpy
import numpy as np
import pytest

import meshport
from meshport.features.mcobj.api import import_steps
from tests.files import codes
from tests.readers.mcobj_header import read_strictly, world_coordinates
from tests.readers.obj import read_obj
from tests.scenes import add_cube

CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
OLD = {"stone": (0, 0, 0), "dirt": (2, 0, 0), "sand": (4, 0, 0), "clay": (6, 0, 0)}
NEW = {"gold": (0, 2, 0), "dirt": (2, 0, 3), "stone": (0, 0, 0)}


def write(path, blocks, origin=(0, 0, 0), offset=(0, 0, 0), scale=1, z_up=False, plain=False):
    cells = np.add(list(blocks.values()), origin)
    header = f"""COMMON_MC_OBJ_START
version: 1
exporter: mineways
world_name: Home
world_path: saves/Home
export_bounds_min: {tuple(cells.min(axis=0).tolist())}
export_bounds_max: {tuple(cells.max(axis=0).tolist())}
export_offset: {offset}
block_scale: {scale}
block_origin_offset: (0, 0, 0)
z_up: {str(z_up).lower()}
texture_type: INDIVIDUAL_TILES
has_split_blocks: false
COMMON_MC_OBJ_END"""
    lines = [] if plain else [f"# {line}" for line in header.splitlines()]
    for name, cell in zip(blocks, cells, strict=True):
        points = (CORNERS + cell + offset) * scale
        points = points[:, [0, 2, 1]] * (1, -1, 1) if z_up else points
        lines += [f"o {name}", f"usemtl {name}", *(f"v {x} {y} {z}" for x, y, z in points)]
        lines += ["f " + " ".join(str(corner - 8) for corner in side) for side in SIDES]
    path.write_text("\n".join(lines) + "\n")
    path.with_suffix(".mtl").write_text("".join(f"newmtl {name}\nKd 1 0 0\n" for name in blocks))
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "home.obj"


def points(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def rows(values):
    return np.unique(np.round(values, 3), axis=0).tolist()


def names():
    kinds = "objects", "meshes", "materials", "images", "collections"
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


@pytest.mark.parametrize("origin", [(0, 0, 0), (3_000_000, 64, -2_000_123)])
@pytest.mark.parametrize("form", [{}, {"offset": (-7, 3, 9), "scale": 2, "z_up": True}])
def test_the_blocks_change_and_the_artists_work_stays(path, origin, form):
    meshport.import_obj(write(path, OLD, origin))
    objects = bpy.data.objects
    stone, dirt, sand = (objects[name] for name in ("stone", "dirt", "sand"))
    stone.parent.location.x += 5
    stone.name = "Cliff"
    stone.modifiers.new("Kept", "TRIANGULATE")
    stone.data.materials[0] = marble = bpy.data.materials.new("Marble")
    dirt.material_slots[0].link = "OBJECT"
    dirt.material_slots[0].material = mud = bpy.data.materials.new("Mud")
    bpy.data.collections.new("Set").objects.link(stone)
    lamp = add_cube("Lamp")
    lamp.parent = sand
    before = {obj: points(obj) for obj in (stone, dirt, lamp)}

    report = meshport.import_obj(write(path, NEW, origin, **form), replace=True)
    assert (codes(report), report.stats["replaced"]) == ([], 1)
    assert names()["objects"] == ["Cliff", "Home_mcprep_empty", "Lamp", "dirt", "gold", "sand"]
    assert not [name for each in names().values() for name in each if ".0" in name]
    assert (stone.active_material, dirt.active_material) == (marble, mud)
    assert (stone.modifiers.keys(), len(stone.users_collection)) == (["Kept"], 2)
    assert rows(points(stone)) == rows(before[stone])
    assert rows(points(dirt)) == rows(before[dirt] + (0, -3, 0))
    assert rows(points(objects["gold"])) == rows(before[stone] + (0, 0, 2))
    assert (rows(points(lamp)), len(sand.data.vertices)) == (rows(before[lamp]), 0)

    out = path.with_name("out.obj")
    meshport.export_obj(out, [stone, dirt, objects["gold"]])
    blocks = world_coordinates(read_obj(out).positions, read_strictly(out))
    assert rows(blocks) == rows(np.vstack([CORNERS + cell + origin for cell in NEW.values()]))


@pytest.mark.usefixtures("registered")
@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("edit", ["apply", "origin", "no empty", "edit mode"])
def test_a_placement_survives_what_was_done_to_the_objects(path, edit, plain):
    meshport.import_obj(write(path, OLD, plain=plain))
    stone = bpy.data.objects["stone"]
    for obj in bpy.context.selected_objects:
        obj.location, obj.scale = (3, 4, 5), (2, 2, 2)
    if edit == "apply":
        bpy.ops.object.transform_apply()
    elif edit == "origin":
        bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    elif edit == "edit mode":
        bpy.ops.object.mode_set(mode="EDIT")
    elif stone.parent:
        bpy.data.objects.remove(stone.parent)
    before = points(stone)
    for _ in range(2):
        write(path, NEW, offset=(0, 0, 0) if plain else (5, 0, 0), plain=plain)
        assert bpy.ops.meshport.reload_obj() == {"FINISHED"}
        assert rows(points(stone)) == rows(before)
        assert rows(points(bpy.data.objects["gold"])) == rows(np.add(before, (0, 0, 4)))


def test_slots_follow_their_blocks_and_copies_stay(path):
    meshport.import_obj(write(path, OLD), split="none")
    world = bpy.context.active_object
    world.data.materials[1] = bpy.data.materials.new("Mud")
    bpy.data.materials["stone"].name = "Rock"
    bpy.ops.object.duplicate()
    copy = bpy.context.active_object
    meshport.import_obj(write(path, NEW), replace=True)
    shown = [world.material_slots[face.material_index].name for face in world.data.polygons]
    assert shown == ["gold"] * 6 + ["Mud"] * 6 + ["Rock"] * 6
    assert len(copy.data.polygons) == 24


@pytest.mark.parametrize("trouble", ["cut short", "escape", "bug"])
def test_a_failure_leaves_the_old_world_whole(path, trouble, monkeypatch):
    meshport.import_obj(write(path, OLD))
    before = names(), [points(obj).tolist() for obj in bpy.context.selected_objects]
    write(path, NEW)
    if trouble == "cut short":
        path.write_text(path.read_text() + "v 1 2")
        with pytest.raises(meshport.Error, match="cut short"):
            meshport.import_obj(path, replace=True)
    elif trouble == "bug":
        monkeypatch.setattr("meshport.features.mcobj.blender.reloading._slots_by_name", None)
        with pytest.raises(TypeError):
            meshport.import_obj(path, replace=True)
    else:
        steps = import_steps([path, write(path.with_name("b.obj"), OLD)], {"replace": True})
        next(step for step in steps if names() != before[0])
        steps.close()
    assert (names(), [points(obj).tolist() for obj in bpy.context.selected_objects]) == before


def test_a_neighbour_is_added_and_a_renamed_file_replaces(path):
    meshport.import_obj(write(path, OLD))
    smaller = {name: cell for name, cell in OLD.items() if name != "clay"}
    neighbour = write(path.with_name("east.obj"), OLD, (7, 0, 0))
    assert meshport.import_obj(neighbour, replace=True).stats["replaced"] == 0
    meshport.import_obj(write(path.with_name("home 2.obj"), smaller), replace=True)
    assert ("clay" in bpy.data.objects, "clay.001" in bpy.data.objects) == (False, True)


def test_lost_weights_are_reported(path):
    meshport.import_obj(write(path, OLD))
    bpy.data.objects["stone"].vertex_groups.new(name="Moss").add([0], 1, "REPLACE")
    assert codes(meshport.import_obj(path, replace=True)) == ["WEIGHTS_RESET"]
    assert bpy.data.objects["stone"].vertex_groups.keys() == ["Moss"]


@pytest.mark.parametrize(
    ("blend", "obj"),
    [
        ("released/0.1.0/project.blend", "released/0.1.0/demo/obj/island.obj"),
        ("mcobj/mcprep_prepped_jmc2obj.blend", "mcobj/jmc_center_scale2_split.obj"),
    ],
)
def test_a_world_without_records_reloads(samples, tmp_path, blend, obj):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(samples / blend, tmp_path))
    blocks = [each for each in bpy.data.objects if "PARENTED_EMPTY" in each]
    blocks[0].data.materials[0] = bpy.data.materials.new("Own")
    before = names(), [(rows(points(each).round(2)), each.active_material) for each in blocks]
    blocks[1].data.clear_geometry()
    assert meshport.import_obj(samples / obj, replace=True).stats["replaced"] == 1
    assert (
        names(),
        [(rows(points(each).round(2)), each.active_material) for each in blocks],
    ) == before


def test_a_file_without_a_header_or_records_reloads(path):
    meshport.import_obj(write(path, OLD, plain=True))
    stone = bpy.data.objects["stone"]
    for mesh in bpy.data.meshes:
        del mesh["meshport_obj"]
    write(path, OLD | {"stone": (0, 9, 0)}, plain=True)
    meshport.import_obj(path, replace=True)
    assert (len(bpy.data.objects), round(points(stone)[:, 2].min())) == (4, 9)


def test_chunks_follow_the_worlds_coordinates(path):
    blocks = {"stone": (-1, 0, 15), "dirt": (0, 0, 15), "sand": (15, 40, 0), "clay": (16, 0, 16)}
    meshport.import_obj(write(path, blocks, offset=(5, 0, -3), scale=2, z_up=True), split="chunk")
    for _ in range(2):
        assert {
            obj.name: (len(obj.data.polygons), obj.material_slots.keys())
            for obj in bpy.context.selected_objects
        } == {
            "chunk_-1_0": (6, ["stone"]),
            "chunk_0_0": (12, ["dirt", "sand"]),
            "chunk_1_1": (6, ["clay"]),
        }
        meshport.import_obj(path, replace=True)


@pytest.mark.parametrize("name", ["jmc2obj_test_1_14_4", "mineways_test_texs_1_14_4", "jmc_plain"])
def test_a_real_world_keeps_its_faces_through_chunks_and_a_reload(samples, tmp_path, name):
    def faces(path):
        return sorted((face.material, rows(face.positions)) for face in read_obj(path).faces)

    source, out = samples / f"mcobj/{name}.obj", tmp_path / "out.obj"
    meshport.import_obj(source, split="chunk")
    before = names()
    meshport.import_obj(source, replace=True)
    assert names() == before
    assert all(np.ptp(points(obj), axis=0)[:2].max() < 17.5 for obj in bpy.context.selected_objects)
    meshport.export_obj(out)
    assert faces(out) == faces(source)
