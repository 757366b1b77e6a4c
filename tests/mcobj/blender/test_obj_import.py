"""Importing OBJ worlds: the header, the placement and the front ends."""

import itertools
import json

import bpy
import numpy as np
import pytest

import meshport
from meshport.commands import open_input
from meshport.features.mcobj.api import import_steps
from tests.command_line import run_meshport
from tests.files import codes, contents
from tests.readers.mcobj_header import read_strictly, world_coordinates
from tests.readers.obj import read_obj
from tests.scenes import add_cube

HEADER = {
    "version": 1,
    "exporter": "mineways",
    "world_name": "Home",
    "world_path": "C:/saves/Home",
    "export_bounds_min": (0, 0, 0),
    "export_bounds_max": (0, 0, 0),
    "export_offset": (0.0, 0.0, 0.0),
    "block_scale": 1.0,
    "block_origin_offset": (0.0, 0.0, 0.0),
    "z_up": False,
    "texture_type": "ATLAS",
    "has_split_blocks": False,
}
FAR = (3_000_000, 64, -2_000_123)
MINEWAYS = """# Wavefront OBJ file made by Mineways version 7.01, http://mineways.com
# Selection location min to max: 100, 60, 200 to 109, 70, 204
# Units for the model vertex data itself: centimeters
# Make Z the up direction instead of Y: YES
# Center model: no
# Rotate model 0.000000 degrees
# Scale model by making each block 20 mm high
"""
_SIDES = "1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"


def corners(block):
    """Of a cube of a sixteenth, inside the block."""
    return np.add(block, list(itertools.product((5 / 16, 6 / 16), repeat=3)))


def cube_text(points):
    lines = [f"v {x} {y} {z}" for x, y, z in points.tolist()] + [f"f {side}" for side in _SIDES]
    return "\n".join(lines) + "\n"


def write_cube(path, block, *, plain=False, **changes):
    header = HEADER | {"export_bounds_min": block, "export_bounds_max": block} | changes
    points = (corners(block) + header["export_offset"]) * header["block_scale"]
    if header["z_up"]:
        points = points[:, [0, 2, 1]] * (1, -1, 1)
    keys = (f"{k}: {str(v).lower() if isinstance(v, bool) else v}" for k, v in header.items())
    lines = () if plain else ("COMMON_MC_OBJ_START", *keys, "COMMON_MC_OBJ_END")
    path.write_text("".join(f"# {line}\n" for line in lines) + cube_text(points))
    return path


def meshes():
    return [obj for obj in bpy.data.objects if obj.type == "MESH"]


def in_scene(obj):
    """The vertices, in Minecraft's axes."""
    bpy.context.view_layer.update()
    matrix = np.array(obj.matrix_world, np.float64)
    points = np.array([v.co for v in obj.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
    return points[:, [0, 2, 1]] * (1, 1, -1)


def rows(points):
    return np.unique(np.round(points, 4), axis=0).tolist()


def in_minecraft(path):
    return rows(world_coordinates(read_obj(path).positions, read_strictly(path)))


def census():
    kinds = "objects", "meshes", "materials", "images", "collections"
    return [getattr(bpy.data, kind).keys() for kind in kinds], bpy.context.selected_objects


@pytest.fixture
def source(tmp_path):
    return tmp_path / "in.obj"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.obj"


def test_real_files_keep_every_face_and_their_header(samples, out):
    def faces(path):
        return sorted(
            (f.material, np.hstack([f.positions, f.uvs]).round(6).tolist())
            for f in read_obj(path).faces
        )

    paths = sorted((samples / "mcobj").glob("*.obj"))
    assert paths
    for path in paths:
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials])
        meshport.import_obj(path)
        meshport.export_obj(out)
        ours, theirs = faces(out), faces(path)
        assert [(name, len(face)) for name, face in ours] == [(n, len(f)) for n, f in theirs]
        points = (np.vstack([face for _, face in side]) for side in (ours, theirs))
        assert np.allclose(*points, rtol=0, atol=1e-4), path.name
        if meshport.read_header(path):
            assert read_strictly(out) == read_strictly(path)


def test_the_scene_has_what_mcprep_leaves(samples):
    def marks():
        def plain(value):
            return value.to_list() if hasattr(value, "to_list") else value

        bpy.context.view_layer.update()
        (empty,) = {obj.parent for obj in meshes()}
        return (
            (empty.name, empty.hide_viewport, tuple(empty.location)),
            {key: repr(plain(empty[key])) for key in HEADER},
            {(o["COMMONMCOBJ_HEADER"], o["PARENTED_EMPTY"] == empty) for o in meshes()},
            {obj.users_collection[0].name for obj in meshes()},
            [np.round(obj.matrix_world, 5).tolist() for obj in meshes()],
            [np.round(obj.matrix_parent_inverse, 5).tolist() for obj in meshes()],
            # Rounded, as one of the two faces between touching blocks is lifted.
            {v.co.to_tuple(2) for obj in meshes() for v in obj.data.vertices},
        )

    open_input(samples / "mcobj/mcprep_prepped_jmc2obj.blend")
    theirs = marks()
    open_input(samples / "mcobj/jmc_center_scale2_split.obj")
    assert marks() == theirs


@pytest.mark.parametrize("block", [FAR, (29_999_983, 20_000, 7)])
@pytest.mark.parametrize("move", [True, False])
@pytest.mark.parametrize("form", [{}, {"plain": True}, {"z_up": True, "block_scale": 2.0}])
def test_a_far_sixteenth_keeps_its_place_and_size(source, out, block, move, form):
    report = meshport.import_obj(write_cube(source, block, **form), move_near_origin=move)
    assert codes(report) == ["WORLD_MOVED"] * move
    assert meshport.export_obj(out).warnings == []
    header = read_strictly(out)
    # A file without a header does not say which grid it is on.
    assert in_minecraft(out) == rows(corners(block) - header["block_origin_offset"])
    if move:
        assert np.abs(in_scene(meshes()[0])[:, [0, 2]]).max() <= 2
        assert header["export_offset"] == (-block[0], -block[1] * (block[1] > 8192), -block[2])
    else:
        assert header["export_offset"] == (0, 0, 0)
        assert rows(read_obj(out).positions) == rows(read_obj(source).positions)


def test_a_distance_that_float32_cannot_hold_moves_no_block(source, out):
    block = 3_001_234, 64, 0
    meshport.import_obj(write_cube(source, block, block_scale=0.0254), move_near_origin=False)
    meshport.export_obj(out)
    assert np.allclose(in_minecraft(out), corners(block), 0, 1e-3)


@pytest.mark.parametrize("z_up", [False, True])
def test_a_near_world_stands_upright_where_the_file_says(source, out, z_up):
    block, offset = (8000, 70, -9), (100.0, -60.0, 0.0)
    write_cube(source, block, z_up=z_up, block_scale=2.0, export_offset=offset)
    assert meshport.import_obj(source).warnings == []
    assert np.allclose(rows(in_scene(meshes()[0])), (corners(block) + offset) * 2, 0, 2e-3)
    bpy.ops.object.transform_apply()
    assert meshport.export_obj(out).warnings == []
    assert read_strictly(out) == read_strictly(source)


def test_a_plain_model_is_not_marked(source):
    meshport.import_obj(write_cube(source, (1, 2, 3), plain=True))
    (obj,) = bpy.data.objects
    assert (list(obj.keys()), bpy.data.collections.keys()) == ([], [])
    assert bpy.context.selected_objects == [obj] == [bpy.context.active_object]
    assert rows(in_scene(obj)) == rows(corners((1, 2, 3)))


@pytest.mark.parametrize(
    ("step", "form"),
    [
        (40, {}),
        (40, {"export_offset": (-3_000_040.0, -64.0, 2_000_123.0), "z_up": True}),
        (40, {"plain": True}),
        (500_017, {}),
    ],
)
@pytest.mark.parametrize("pushed", [0, 7])
def test_chunks_line_up_and_export_as_one(source, out, step, form, pushed):
    other = (FAR[0] + step, *FAR[1:])
    meshport.import_obj(write_cube(source, FAR, plain="plain" in form))
    (first,) = meshes()
    first.parent.location.x += pushed
    meshport.import_obj(write_cube(source, other, **form))
    second = bpy.context.active_object
    assert np.allclose(in_scene(second) - in_scene(first), (step, 0, 0), 0, 1e-3)
    assert max(abs(x) for v in second.data.vertices for x in v.co) < 600
    assert meshport.export_obj(out).warnings == []
    header = read_strictly(out)
    both = np.vstack([corners(FAR), corners(other)])
    assert in_minecraft(out) == rows(both - header["block_origin_offset"])
    assert (header["export_bounds_min"], header["export_bounds_max"]) == (FAR, other)


@pytest.mark.parametrize("change", [{"world_name": "Away"}, {"world_path": "D:/Home"}, {}])
def test_other_worlds_and_chunks_out_of_line_stay_apart(source, out, change):
    meshport.import_obj(write_cube(source, FAR))
    write_cube(source, (5, 6, 7), **change)
    assert meshport.import_obj(source, move_near_origin=bool(change)).warnings == []
    assert rows(in_scene(bpy.context.active_object)) == rows(corners((5, 6, 7)))
    with pytest.raises(meshport.Error, match="2 imported worlds"):
        meshport.export_obj(out)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_unknown_keys_and_sections_survive(source, out, newline):
    end = "# COMMON_MC_OBJ_END\n"
    inside = "# dimension: minecraft:the_end\n# __A_START\n# version:  x\n# __A_END\n"
    tints = "".join(f"# leaves_é{number}: (1,  2, 3)\n" for number in range(3000))
    after = f"# __TEXTURE_TINTS_START\n{tints}# __TEXTURE_TINTS_END\n"
    text = write_cube(source, (1, 2, 3)).read_text().replace(end, f"{inside}{end}{after}# a: b\n")
    source.write_text(text, "utf-8", newline=newline)
    meshport.import_obj(source)
    meshport.export_obj(out)
    assert out.read_text("utf-8").startswith(text[: text.index("# a: b")] + "# Exported by")


def test_missing_keys_come_from_the_geometry(source):
    lines = write_cube(source, (4, 5, 6)).read_text().splitlines(keepends=True)
    source.write_text("".join(line for line in lines if "bounds" not in line))
    report = meshport.import_obj(source)
    assert codes(report) == ["MISSING_KEY"]
    assert report.stats["header"]["export_bounds_max"] == (4, 5, 6)


@pytest.mark.parametrize(
    ("name", "scale", "texture_type"), [("single", 0.002, "ATLAS"), ("texs", 1, "INDIVIDUAL_TILES")]
)
def test_an_old_mineways_file_is_upgraded(samples, out, name, scale, texture_type):
    path = samples / f"mcobj/mineways_test_{name}_1_14_4.obj"
    meshport.import_obj(path)
    meshport.export_obj(out)
    header = read_strictly(out)
    assert header.pop("world_path").endswith("/minecraft/saves/Test MCprep 1.14.4")
    assert header | {"world_path": HEADER["world_path"]} == HEADER | {
        "world_name": "Test MCprep 1.14.4",
        "export_bounds_min": (-146, 4, 1267),
        "export_bounds_max": (-117, 255, 1311),
        "export_offset": (131, -4, -1289),
        "block_scale": scale,
        "texture_type": texture_type,
        "has_split_blocks": True,
    }
    points = np.array(in_minecraft(out))
    assert np.allclose([points.min(0), points.max(0)], [(-144, 4, 1275), (-120, 13, 1310)], 0, 0.01)
    assert meshport.read_header(path) is None


@pytest.mark.parametrize(
    "change",
    [("", ""), ("model 0.0", "model 90.0"), ("making each block 20 mm", "fitting to 5 cm")],
)
def test_mineways_comments_count_only_where_they_are_true(source, out, change):
    points = corners((101, 62, 203))
    source.write_text(MINEWAYS.replace(*change) + cube_text(points[:, [0, 2, 1]] * (2, -2, 2)))
    report = meshport.import_obj(source)
    assert rows(in_scene(meshes()[0])) == rows(points * 2)
    meshport.export_obj(out)
    is_true = not change[0]
    assert codes(report) == ([] if is_true else ["PLACE_UNKNOWN"])
    assert (read_strictly(out)["export_bounds_min"] == (100, 60, 200)) == is_true
    assert not is_true or in_minecraft(out) == rows(points)


@pytest.mark.parametrize(
    ("options", "faces"),
    [
        ({}, [1, 4]),
        ({"split": "group"}, [1, 1, 3]),
        ({"split": "material"}, [2, 3]),
        ({"split": "none"}, [5]),
        ({"split": "none", "coincident_faces": "drop"}, [4]),
    ],
)
def test_splits_and_doubled_faces(source, options, faces):
    statements = (
        "o a,g a,usemtl x,f 1 2 3,f 3 2 1,usemtl y,f 1 2 4,g b,f 1 3 4,o c,usemtl x,f 2 3 4"
    )
    source.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n" + statements.replace(",", "\n"))
    report = meshport.import_obj(source, **options)
    assert sorted(len(obj.data.polygons) for obj in meshes()) == faces
    assert report.stats["coincident_faces"] == 1


@pytest.mark.usefixtures("registered")
@pytest.mark.parametrize("way", ["EXEC_DEFAULT", "INVOKE_DEFAULT"])
def test_the_operator_takes_several_files_from_edit_mode(tmp_path, way):
    bpy.context.view_layer.objects.active = add_cube()
    bpy.ops.object.mode_set(mode="EDIT")
    blocks = FAR, (FAR[0] + 16, *FAR[1:])
    files = [{"name": write_cube(tmp_path / f"{b[0]}.obj", b).name} for b in blocks]
    assert bpy.ops.meshport.import_obj(way, directory=str(tmp_path), files=files) == {"FINISHED"}
    assert bpy.context.mode == "OBJECT"
    assert sorted(in_scene(obj)[0, 0] // 1 for obj in bpy.context.selected_objects) == [0, 16]


@pytest.mark.usefixtures("registered")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v 0 0 0\nf 1 2 3\n", "line 2"),
        ("v 0,5 0 0\n", "line 1"),
        ("v 3e9 0 0\nv 3e9 1 0\nv 3e9 0 1\nf 1 2 3\n", "blocks from the origin"),
        ("# nothing\n", "bad.obj"),
        ("# COMMON_MC_OBJ_START\n# block_scale: 0\n", "block_scale"),
    ],
)
def test_one_bad_file_leaves_the_scene_untouched(source, text, message):
    add_cube().select_set(True)
    write_cube(source, FAR).with_name("bad.obj").write_text(text)
    before, files = census(), [{"name": source.name}, {"name": "bad.obj"}]
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.meshport.import_obj(directory=str(source.parent), files=files)
    assert census() == before


def test_cancelling_between_two_files_leaves_the_scene_untouched(source):
    before, steps = census(), import_steps([write_cube(source, FAR)] * 2, {})
    while census() == before:
        next(steps)
    steps.close()
    assert census() == before


@pytest.mark.parametrize("plain", [False, pytest.param(True, marks=pytest.mark.release)])
def test_the_command_keeps_a_far_sixteenth(source, out, plain):
    result = run_meshport("obj", write_cube(source, FAR, plain=plain), "-o", out, "--json")
    assert [warning["code"] for warning in json.loads(result.stdout)["warnings"]] == ["WORLD_MOVED"]
    assert in_minecraft(out) == rows(corners(FAR) - read_strictly(out)["block_origin_offset"])


def test_other_commands_leave_a_far_world_in_its_place(source):
    open_input(write_cube(source, FAR))
    assert np.allclose(rows(in_scene(meshes()[0])), corners(FAR), 0, 1e-3)


@pytest.mark.parametrize("flags", [("-o", "out.obj"), ("-o", "../new.obj", "--report", "out.mtl")])
def test_the_command_never_overwrites_the_mtl(tmp_path, flags):
    source, out = tmp_path / "in/in.obj", tmp_path / "in/out.obj"
    source.parent.mkdir()
    source.write_text("mtllib out.mtl\nusemtl a\n" + cube_text(corners((0, 0, 0))))
    out.with_suffix(".mtl").write_text("newmtl a\nKd 1 0 0\n")
    before = contents(out.parent)
    result = run_meshport("obj", source, *flags, cwd=source.parent)
    assert 'out.mtl" is an input' in result.stderr
    assert contents(out.parent) == before
