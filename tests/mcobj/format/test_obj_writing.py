"""From snapshots made by hand to files, read back by the independent readers."""

from dataclasses import replace

import numpy as np
import pytest

import meshport
from meshport import _native
from meshport.core.output import Output
from meshport.core.report import drain
from meshport.features.mcobj.format.export import ObjExport
from meshport.features.mcobj.format.world import World
from meshport.features.mcobj.options import ObjOptions
from meshport.snapshot import Domain, Node
from meshport.snapshot.axes import Z_UP_FROM_Y_UP
from tests.files import codes, contents
from tests.locales import decimal_comma
from tests.readers.mcobj_header import read_strictly, world_coordinates
from tests.readers.obj import face_normal, read_mtl, read_obj
from tests.snapshots import attribute, cube, fan_triangles, matrix, mesh_of, scene_of

JMC2OBJ = {
    "version": 1,
    "exporter": "jmc2obj",
    "world_name": "Tiny World",
    "world_path": "C:/saves/Tiny World",
    "export_bounds_min": (-32, 60, 35),
    "export_bounds_max": (-24, 69, 45),
    "export_offset": (28.0, -60.0, -40.0),
    "block_scale": 2.0,
    "block_origin_offset": (-0.5, -0.5, -0.5),
    "z_up": False,
    "texture_type": "INDIVIDUAL_TILES",
    "has_split_blocks": True,
}
BLOCK = (-30, 65, 37)
BLOCK_IN_FILE = matrix((-5, 9, -7), 2)  # where jmc2obj writes that block under that header


@pytest.fixture
def path(tmp_path):
    return tmp_path / "wörld.obj"


@pytest.fixture
def export(path):
    def run(scene, world=None, **options):
        report = meshport.Report()
        with Output() as output:
            job = ObjExport(path, ObjOptions(**options), output, report)
            drain(job.write(scene, None, world))
            job.finish()
        return report

    return run


def imported(motion=None, stored=JMC2OBJ, block_in_file=BLOCK_IN_FILE):
    """One block of a world as an import leaves it, after `motion` in Blender's axes."""
    placement = Z_UP_FROM_Y_UP if motion is None else motion @ Z_UP_FROM_Y_UP
    return scene_of(Node("stone", placement @ block_in_file, 0)), World("w", stored, (placement,))


def span(path):
    points = world_coordinates(read_obj(path).positions, read_strictly(path))
    return tuple(points.min(axis=0).round(5)), tuple((points.max(axis=0) - 1).round(5))


def row_of_blocks(count, materials=("stone",)):
    nodes = [Node(f"b{i}", matrix((i, 0, 0)), 0, (i % len(materials),)) for i in range(count)]
    return scene_of(*nodes, materials=materials)


def test_an_untouched_world_keeps_its_values_and_vertices(export, path):
    assert export(*imported()).warnings == []
    assert read_strictly(path) == JMC2OBJ
    positions = read_obj(path).positions
    assert (tuple(positions.min(axis=0)), tuple(positions.max(axis=0))) == (
        (-5, 9, -7),
        (-3, 11, -5),
    )


@pytest.mark.parametrize("motion", [None, matrix((3, -8, 0.5)), matrix((1, 2, 3), 0.25)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": 0.1},
        {"z_up": True, "scale": 3},
        {"export_offset": (0, 0, 0)},
        {"center": True},
        {"exporter_name": "Mineways"},
        {"exporter_name": "My Tool"},
        {"block_origin_offset": (0.25, 0, -1), "exporter_name": "other"},
    ],
    ids=str,
)
def test_the_header_stays_true_of_the_geometry(export, path, motion, options):
    export(*imported(motion), **options)
    assert span(path) == (BLOCK, BLOCK)
    header = read_strictly(path)
    assert (header["export_bounds_min"], header["export_bounds_max"]) == (
        (-32, 60, 35),
        (-24, 69, 45),
    )


def test_moving_the_world_changes_only_the_offset(export, path):
    export(*imported(matrix((4, 6, 10))))
    assert read_strictly(path) == JMC2OBJ | {"export_offset": (30, -55, -43)}


def test_naming_an_exporter_moves_onto_its_grid(export, path):
    export(*imported(), exporter_name="mineways")
    assert read_strictly(path)["block_origin_offset"] == (0, 0, 0)
    assert not (read_obj(path).positions % 2).any()


def test_centring_matches_both_real_exporters(export, path):
    export(scene_of(), center=True, bounds_min=(-146, -4, -1267), bounds_max=(117, 255, 1311))
    assert read_strictly(path)["export_offset"] == (14, 4, -22)
    export(*imported(matrix((7, 7, 7))), center=True)
    assert read_strictly(path) == JMC2OBJ


def test_a_turned_world_is_warned_of(export):
    assert codes(export(*imported(Z_UP_FROM_Y_UP.T))) == ["WORLD_TURNED"]
    assert codes(export(*imported(matrix(scale=(1, 1, 2))))) == ["WORLD_TURNED"]


def test_a_z_up_world_that_mcprep_left_on_its_side_comes_back(export, path):
    stored = JMC2OBJ | {"z_up": True}
    scene, world = imported(stored=stored, block_in_file=Z_UP_FROM_Y_UP @ BLOCK_IN_FILE)
    assert export(scene, world).warnings == []
    assert (read_strictly(path), span(path)) == (stored, (BLOCK, BLOCK))


def test_bounds_grow_to_fit_new_geometry(export, path):
    export(*imported(block_in_file=matrix((-5, 29, -7), 2)))
    assert read_strictly(path) == JMC2OBJ | {"export_bounds_max": (-24, 75, 45)}


def test_values_that_mcprep_made_up_are_not_written(export, path):
    stored = JMC2OBJ | {"version": 0, "block_scale": 0.0, "world_name": "NULL"}
    assert codes(export(*imported(stored=stored))) == ["BAD_STORED_VALUE"]
    assert (read_strictly(path)["block_scale"], read_strictly(path)["world_name"]) == (1, "Test")


@pytest.mark.parametrize(
    ("place", "options", "origin", "block"),
    [
        (matrix((3, -5, 7)), {}, 0, (3, 7, 4)),
        (matrix((2.5, -4.5, 6.5)), {}, -0.5, (3, 7, 4)),
        (matrix((5, -9, 13), 2), {"block_scale": 2}, -1, (3, 7, 4)),
        (matrix((5, -9, 13), 2), {"block_scale": 2, "scale": 2}, -2, (3, 7, 4)),
    ],
)
def test_a_new_scene_finds_its_grid_and_bounds(export, path, place, options, origin, block):
    export(scene_of(Node("Cube", place, 0)), **options)
    header = read_strictly(path)
    assert (header["exporter"], header["block_origin_offset"]) == ("meshport", (origin,) * 3)
    assert (
        (header["export_bounds_min"], header["export_bounds_max"]) == (block, block) == span(path)
    )


@pytest.mark.parametrize("split", [False, True])
def test_a_selection_keeps_whole_blocks(export, path, split):
    report = export(
        row_of_blocks(5), bounds_min=(2, 0, -1), bounds_max=(1, 9, -9), split_blocks=split
    )
    assert len(read_obj(path).faces) == 12
    assert report.stats["faces_cropped"] == 18
    assert span(path) == ((1, 0, -1), (2, 0, -1))
    assert read_strictly(path)["export_bounds_min"] == (1, 0, -9)


def test_a_selection_comes_from_an_earlier_file(export, path):
    export(row_of_blocks(2))
    export(row_of_blocks(5, ("a", "b", "c")), bounds_from=path)
    assert len(read_obj(path).faces) == 12
    assert list(read_mtl(path.with_suffix(".mtl"))) == ["a", "b"]


def test_a_mirrored_block_is_selected_whole(export, path):
    export(
        scene_of(Node("a", matrix((1, 0, 0), (-1, 1, 1)), 0)),
        bounds_min=(0, 0, -1),
        bounds_max=(0, 0, -1),
    )
    assert len(read_obj(path).faces) == 6


def test_an_empty_selection_is_refused_and_the_earlier_export_stays(export, path):
    export(scene_of())
    before = contents(path.parent)
    with pytest.raises(meshport.Error, match=r"No block lies between \(5, 5, 5\)"):
        export(scene_of(), bounds_min=(5, 5, 5), bounds_max=(6, 6, 6))
    assert contents(path.parent) == before


def test_geometry_past_the_headers_range_is_refused(export):
    with pytest.raises(meshport.Error, match="blocks from the origin"):
        export(scene_of(Node("far", matrix((1e30, 0, 0)), 0)))


def test_split_blocks_merges_each_material_across_objects(export, path):
    two_sided = cube(face_slots=np.array([1, 0, 1, 0, 0, 0], np.int32))
    nodes = Node("a", matrix(), 0, (0, 1)), Node("b", matrix((2, 0, 0)), 1, (1,))
    export(
        scene_of(*nodes, meshes=[two_sided, cube()], materials=["stone", "dirt"]), split_blocks=True
    )
    obj = read_obj(path)
    assert obj.names("o") == obj.names("usemtl") == ["dirt", "stone"]
    assert [face.owner for face in obj.faces] == ["dirt"] * 8 + ["stone"] * 4
    assert all((face.normals == face_normal(face)).all() for face in obj.faces)
    assert read_strictly(path)["has_split_blocks"]


def test_faces_are_sorted_by_material_and_each_object_restates_its_own(export, path):
    striped = cube(face_slots=np.array([0, 1, 0, 1, 0, 1], np.int32))
    nodes = Node("a", matrix(), 0, (0, 1)), Node("b", matrix(), 1, (1,)), Node("c", matrix(), 1)
    export(scene_of(*nodes, meshes=[striped, cube()], materials=["x", "y"]), material_groups=True)
    obj = read_obj(path)
    assert obj.names("usemtl") == ["x", "y", "y", "default"]
    assert obj.names("g") == ["a_x", "a_y", "b_y", "c_default"]


def test_names_are_unique_and_stay_on_their_line(export, path):
    materials = ["a b", "a_b", "default", "x\nv 1 2 3", "end\\"]
    nodes = [Node("Tree", matrix(), 0, (slot,)) for slot in (*range(5), None)]
    export(scene_of(*nodes, materials=materials))
    obj = read_obj(path)
    expected = ["a_b.001", "a_b", "default", "x_v_1_2_3", "end/", "default.001"]
    assert obj.names("usemtl") == expected
    assert list(read_mtl(path.with_suffix(".mtl"))) == sorted(expected)
    assert obj.names("o") == ["Tree", *(f"Tree.00{i}" for i in range(1, 6))]


def test_header_text_cannot_break_out_of_its_line(export, path):
    text = "Côte\t d'Or\n# z_up: true"
    report = export(
        scene_of(), world_name=text, world_path="C:\\a\\", header_lines=["# one", "two\nv 1 1 1"]
    )
    header = read_strictly(path)
    assert (header["world_name"], header["world_path"]) == ("Côte d'Or # z_up: true", "C:/a/")
    assert path.read_text("utf-8").splitlines()[15:17] == ["# one", "# two v 1 1 1"]
    assert codes(report) == ["NOT_ASCII"]


def test_ascii_names_and_a_hidden_path(export, path):
    scene, world = imported(stored=JMC2OBJ | {"world_name": "Ámbar あ", "has_split_blocks": False})
    scene = replace(scene, nodes=(scene.nodes[0]._replace(name="pièce"),))
    assert export(scene, world, ascii_names=True, hide_world_path=True).warnings == []
    header = read_strictly(path)
    assert (header["world_name"], header["world_path"]) == ("Ambar _", "")
    assert read_obj(path).names("o") == ["piece"]


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (-2, -3, 1), (-1, -1, -1)])
def test_faces_and_normals_point_outward_under_any_scale(export, path, scale):
    export(scene_of(Node("a", matrix(scale=scale), 0)))
    obj = read_obj(path)
    for face in obj.faces:
        assert face_normal(face) @ (face.positions.mean(axis=0) - obj.positions.mean(axis=0)) > 0
        assert (face.normals == face_normal(face)).all()
    assert (len(obj.rows["vt"]), len(obj.rows["vn"])) == (4, 6)


def test_a_small_cube_keeps_its_size_far_from_the_origin(export, path):
    export(scene_of(Node("a", matrix((3_000_000, 0, 0), 1 / 16), 0)))
    assert set(read_obj(path).positions[:, 0]) == {3_000_000, 3_000_000.0625}


def test_numbers_are_rounded_as_python_rounds_them(export, path):
    random = np.random.default_rng(1)
    values = random.uniform(-1, 1, (3000, 3)) * 10.0 ** random.integers(-8, 9, (3000, 3))
    uvs = [(3e38, -1e10), (-1e-9, 0.9999996), (100000000, 99999999)]
    mesh = mesh_of(values, [(0, 1, 2)], uv_sets=(attribute(uvs),))
    export(scene_of(meshes=[mesh]), z_up=True)
    obj = read_obj(path)
    exact = mesh.positions.astype(np.float64)
    assert np.all(np.abs(obj.positions - exact) <= 0.5e-6 + 1e-15 * np.abs(exact) + 1e-12)
    assert np.allclose(obj.numbers("vt"), uvs, rtol=1e-7, atol=1e-6)
    words = [word for row in obj.rows["v"] + obj.rows["vt"] for word in row]
    assert not [word for word in words if word == "-0" or ("." in word and word.endswith("0"))]


def test_a_large_mesh_reads_back_whole_on_any_number_of_threads(export, path, monkeypatch):
    random = np.random.default_rng(2)
    faces = random.integers(0, 9000, (30000, 3))
    uvs = random.integers(0, 80, (90000, 2)) / 64
    slots = random.integers(0, 3, 30000).astype(np.int32)
    mesh = mesh_of(
        random.integers(-99, 99, (9000, 3)), faces, uv_sets=(attribute(uvs),), face_slots=slots
    )
    nodes = Node("a", matrix(), 1), Node("b", matrix(), 0, (0, 1, 2)), Node("c", matrix(), 1)
    files = []
    for threads in "1", "5":
        monkeypatch.setenv("MESHPORT_THREADS", threads)
        export(scene_of(*nodes, meshes=[mesh, cube()], materials="xyz"), z_up=True)
        files.append(path.read_bytes())
    assert files[0] == files[1]
    obj = read_obj(path)
    order = np.argsort(slots, kind="stable")
    assert np.array_equal([f.positions for f in obj.faces[6:-6]], mesh.positions[faces[order]])
    assert np.array_equal([f.uvs for f in obj.faces[6:-6]], uvs.reshape(-1, 3, 2)[order])
    assert len(obj.rows["vt"]) == len(np.unique(uvs, axis=0)) + 8
    assert obj.names("usemtl") == ["default", "x", "y", "z", "default"]


@pytest.mark.parametrize("split", [False, True])
def test_triangles_and_colours(export, path, split):
    mesh = cube(
        triangles=fan_triangles(cube()),
        face_slots=np.array([1, 0, 1, 0, 0, 0], np.int32),
        color_sets=(attribute([(0.214041, 0, 2, 1)] * 24, Domain.CORNER),),
    )
    scene = scene_of(Node("a", matrix(), 0, (0, 1)), meshes=[mesh], materials="xy")
    export(scene, triangulate=True, split_blocks=split)
    obj = read_obj(path)
    assert [face.material for face in obj.faces] == ["x"] * 8 + ["y"] * 4
    assert all(len(f.positions) == 3 and (f.normals == face_normal(f)).all() for f in obj.faces)
    assert (obj.numbers("v")[:, 3:] == (0.5, 0, 1)).all()


def test_loose_edges_are_lines_unless_blocks_are_split(export, path):
    scene = scene_of(meshes=[cube(loose_edges=np.array([(0, 7)], np.int32))])
    export(scene)
    assert read_obj(path).rows["l"] == [["1", "8"]]
    assert codes(export(scene, split_blocks=True)) == ["LOOSE_EDGES"]
    assert read_obj(path).rows["l"] == []


def test_a_decimal_comma_locale_changes_nothing(export, path, tmp_path_factory):
    scene = scene_of(Node("a", matrix((0.25, 0, 0)), 0))
    export(scene)
    expected = contents(path.parent)
    with decimal_comma(tmp_path_factory.mktemp("locale")):
        export(scene)
        assert meshport.read_header(path).block_origin_offset == (-0.5, -0.5, -0.5)
    assert contents(path.parent) == expected


def test_every_group_of_four_digits_is_spelt_right(export, path):
    numbers = np.arange(10_000)
    points = np.stack([numbers, 1000 * numbers, numbers / 64], axis=1)
    export(scene_of(meshes=[mesh_of(points, [(0, 1, 2)])]), z_up=True)
    expected = [[f"{value:.6f}".rstrip("0").rstrip(".") for value in row] for row in points]
    assert [list(row) for row in read_obj(path).rows["v"]] == expected


def test_indexing_side_by_side_changes_no_byte(export, path, monkeypatch):
    random = np.random.default_rng(3)
    faces = random.integers(0, 5000, (70_000, 3))
    normals = attribute(random.normal(size=(5000, 3)), Domain.POINT)
    uvs = attribute(random.random((5000, 2))[faces.ravel()])
    mesh = mesh_of(random.random((5000, 3)), faces, normals=normals, uv_sets=(uvs,))
    files = []
    for threads in "1", "3":
        monkeypatch.setenv("MESHPORT_THREADS", threads)
        export(scene_of(meshes=[mesh]))
        files.append(path.read_bytes())
    assert files[0] == files[1]
    assert files[0].count(b"\nvt ") == len(np.unique(faces))


def test_a_batch_is_written_only_with_each_part_of_its_index_filled_once():
    batch = _native.obj_batch(((cube().handle, matrix(), b"", (b"",)),), matrix())
    _native.obj_index(batch, 1)
    with pytest.raises(ValueError, match="lacks a part"):
        _native.obj_text(batch, (0, 0, 0), 0, 100)
    with pytest.raises(ValueError, match="no part 1 left"):
        _native.obj_index(batch, 1)
    _native.obj_index(batch, 0)
    assert _native.obj_count(batch).lines == 8 + 4 + 6 + 6


def test_instances_with_unused_slots_list_only_the_materials_in_use(export, path):
    meshes = [cube(face_slots=np.full(6, slot, np.int32)) for slot in (2, 0)]
    nodes = [Node(f"n{i}", matrix(), mesh, (0, 1, 2)) for i, mesh in enumerate((0, 0, 1))]
    export(scene_of(*nodes, meshes=meshes, materials="xyz"))
    assert read_obj(path).names("usemtl") == ["z", "z", "x"]
    assert list(read_mtl(path.with_suffix(".mtl"))) == ["x", "z"]
