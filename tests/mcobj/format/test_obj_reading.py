"""The OBJ reader, on files as exporters and editors leave them."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

from meshport.core.report import Error, Report, drain
from meshport.features.mcobj.format import obj_file, obj_lines
from tests.readers import obj as plain_reader

CLEAN = """\
mtllib my world.mtl
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 0.5 2 -0.25
v 3 4 5
vt 0 0
vt 1 0.5
vt 0.25 1
vn 0.6 0 0.8
vn 0 1 0
o Café
g walls
usemtl grès
f 1/1/1 2/2/1 3/3/1 4/1/1
usemtl glass
f 4/1/2 3/2/1 5/3/2
o Tower
g roof
f 1/3/2 2/2/2 6/1/2
g walls
usemtl grès
f 2/1/1 3/2/1 5/3/1 4/2/2 6/1/1
"""
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
SQUARE = TRIANGLE + "v 1 1 0\n"


class Face(NamedTuple):
    owner: str
    material: str | None
    positions: tuple
    uvs: tuple | None
    normals: tuple | None


class Loaded(NamedTuple):
    file: obj_file.ObjFile
    meshes: list
    faces: list
    report: Report


def rows(values):
    return None if values is None else tuple(map(tuple, np.float32(values).tolist()))


def load_path(path, split="object", shift=(0, 0, 0), drop=False):
    report = Report()
    file = drain(obj_file.read_obj(path, report))
    parts = file.parts(split, shift, drop)
    faces = []
    for mesh, slots in parts:
        columns = [mesh.positions[mesh.corner_vertices]]
        columns += [a and mesh.per_corner(a) for a in ((*mesh.uv_sets, None)[0], mesh.normals)]
        for face in range(mesh.face_count):
            slot = slots[0 if mesh.face_slots is None else mesh.face_slots[face]]
            corners = slice(*mesh.face_starts[face : face + 2])
            material = None if slot is None else file.material_names[slot]
            values = (None if column is None else rows(column[corners]) for column in columns)
            faces.append(Face(mesh.name, material, *values))
    return Loaded(file, [mesh for mesh, _ in parts], faces, report)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "world.obj"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_path(path, **options)

    return load


@pytest.fixture
def chunkings(monkeypatch):
    """Iterating it cuts files in ever other places, for various numbers of threads."""

    def each():
        for size in (1 << 20, *range(1, 24), 37, 64, 150):
            monkeypatch.setattr(obj_lines, "CHUNK_BYTES", size)
            monkeypatch.setenv("MESHPORT_THREADS", str(1 + size % 3))
            yield size

    return each()


def expected_faces(path):
    return [
        Face(face.owner, face.material, *map(rows, (face.positions, face.uvs, face.normals)))
        for face in plain_reader.read_obj(path).faces
    ]


def on_lines(keyword, change, text=CLEAN):
    return re.sub(rf"(?m)^(?:{keyword}) .*", lambda line: change(line[0]), text)


def relative(line, counts=(6, 3, 2)):
    corners = (zip(word.split("/"), counts, strict=True) for word in line.split()[1:])
    return "f " + " ".join("/".join(str(int(i) - n - 1) for i, n in corner) for corner in corners)


def interleaved(spell=lambda line, counts: line):
    """Each `v`, `vt` and `vn` comes just before the first face that needs it."""
    lines = CLEAN.splitlines()
    tables = [[line for line in lines if line.split()[0] == kind] for kind in ("v", "vt", "vn")]
    result, counts = [], [0, 0, 0]
    for line in lines:
        if line.startswith("f "):
            highest = np.array([word.split("/") for word in line.split()[1:]], int).max(axis=0)
            for column, table in enumerate(tables):
                result += table[counts[column] : highest[column]]
                counts[column] = max(counts[column], highest[column])
            result.append(spell(line, counts))
        elif not line.startswith("v"):
            result.append(line)
    return "\n".join(result) + "\n"


CONTINUED = on_lines("v|vt|vn|f", lambda line: line.replace(" ", " \\\n"))
FORMS = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "byte order mark, indented": (" " + CLEAN).encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": on_lines("v|vt|vn|f|o|g|usemtl", lambda line: line.replace(" ", "\t")),
    "padding": on_lines("v|vt|vn|f|o|g|usemtl", lambda line: f" \t{line.replace(' ', '   ')} \t"),
    "blank lines": CLEAN.replace("\n", "\n\n \n"),
    "continued": CONTINUED,
    "continued, CRLF": CONTINUED.replace("\n", "\r\n"),
    "continued, CR": CONTINUED.replace("\n", "\r"),
    "continued, blanks after": CONTINUED.replace("\\\n", "\\ \t\n"),
    "continued, no blank before": CONTINUED.replace(" \\\n", "\\\n "),
    "no final newline": CLEAN.rstrip(),
    "comment lines": CLEAN.replace("\n", "\n#f 9 9 9\n"),
    "comments that end in a folder": CLEAN.replace("\n", "\n# world_path: C:\\saves\\\n"),
    "trailing comments": on_lines("v|vt|vn|f", lambda line: line + " # 1 2, 3"),
    "negative indices": on_lines("f", relative),
    "interleaved": interleaved(),
    "interleaved, negative": interleaved(relative),
    "weights": on_lines("v", lambda line: line + " 1.0"),
    "three texture coordinates": on_lines("vt", lambda line: line + " 0"),
    "number spellings": CLEAN.replace("v 0.5 2 -0.25", "v .5 +2. -2.5E-001"),
    "vertex colours": on_lines("v", lambda line: line + " 1 0.5 0"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_loads_as_the_clean_file_wherever_chunks_end(form, load, chunkings, tmp_path):
    (tmp_path / "clean.obj").write_bytes(CLEAN.encode())
    expected = expected_faces(tmp_path / "clean.obj")
    for size in chunkings:
        loaded = load(FORMS[form])
        assert loaded.faces == expected, size
        assert loaded.file.libraries == ["my world.mtl"]
        assert loaded.file.bounds.tolist() == [[0, 0, -0.25], [3, 4, 5]]
        assert (loaded.report.stats["vertices"], loaded.report.stats["faces"]) == (5 + 6, 4)
        assert not loaded.report.warnings


@pytest.mark.parametrize(
    ("corner", "lacks"),
    [(r"\1", ("uvs", "normals")), (r"\1/\2", ("normals",)), (r"\1//\3", ("uvs",))],
)
def test_faces_without_uvs_or_normals(corner, lacks, load, chunkings):
    expected = [face._replace(**dict.fromkeys(lacks)) for face in load(CLEAN).faces]
    for size in chunkings:
        assert load(re.sub(r"(\d)/(\d)/(\d)", corner, CLEAN)).faces == expected, size


def test_faces_with_and_without_uvs_and_normals_share_a_mesh(load, chunkings):
    text = SQUARE + "vt 0.5 1\nvn 0 1 0\nf 1 2 3\nf 2/1/1 4/1/1 3/1/1\nf 1 2 4\n"
    for _ in chunkings:
        before, full, after = load(text).faces
        assert (full.uvs, full.normals) == (((0.5, 1),) * 3, ((0, 1, 0),) * 3)
        assert before.uvs == after.uvs == ((0, 0),) * 3


def test_vertex_colours_become_linear_and_missing_ones_white(load, chunkings):
    for _ in chunkings:
        (mesh,) = load("v 0 0 0\nv 1 0 0 1 0.5 0\nv 0 1 0\nf 1 2 3\n").meshes
        expected = [[1, 1, 1, 1], [1, 0.21404, 0, 1], [1, 1, 1, 1]]
        np.testing.assert_allclose(mesh.per_corner(mesh.color_sets[0]), expected, atol=1e-4)


def test_lines_become_loose_edges(load, chunkings):
    for _ in chunkings:
        (mesh,) = load(SQUARE + "v 5 5 5\nf 1 2 3\nl 3 4 -1\n").meshes
        edges = mesh.positions[mesh.loose_edges].tolist()
        assert edges == [[[0, 1, 0], [1, 1, 0]], [[1, 1, 0], [5, 5, 5]]]


def test_the_shift_is_added_before_precision_is_lost(load):
    text = "v 3000000.0625 0 0\nv 3000000.125 0 0\nv 3000000.125 0.0625 0\nf 1 2 3\n"
    loaded = load(text, shift=(-3e6, 1, 0))
    assert loaded.file.bounds[:, 0].tolist() == [3000000.0625, 3000000.125]
    assert loaded.faces[0].positions == ((0.0625, 1, 0), (0.125, 1, 0), (0.125, 1.0625, 0))


SHAPE, SURFACE = "BROKEN_GEOMETRY", "BROKEN_ATTRIBUTES"
FAULTS = {
    "f 1 2 9": (SHAPE, "9"),
    "f 1 2 0": (SHAPE, "0"),
    "f 1 2 -4": (SHAPE, "-4"),
    "f 1/1 2/1 3/2": (SURFACE, "2"),
    "f 1//1 2//1 3//7": (SURFACE, "7"),
    "f 1/0/1 2/1/1 3/1/1": (SURFACE, "1/0/1"),
    "f 1 2 4294967299": (SHAPE, "4294967299"),
    "f 1 2 18446744073709551619": (SHAPE, "18446744073709551619"),
    "l 1 9": (SHAPE, "9"),
    "f 1 2 x": (SHAPE, "x"),
    "f 1 2 3.5": (SHAPE, "3.5"),
    "v 1 2": (SHAPE, "missing"),
    "v\u30001 2 3": ("BAD_FILE", "plain spaces"),
    "\u200bvt 1 2": ("BAD_FILE", "plain spaces"),
    "v 1 2 3x": (SHAPE, "3x"),
    "v 1.2.3 4 5": (SHAPE, "1.2.3"),
    "v 1 2-3": (SHAPE, "2-3"),
    "vt 0.5 oops": (SURFACE, "oops"),
    "v 0,5 1,0 2,0": ("BAD_FILE", "decimal comma"),
    "v 0 \u22121 0": ("BAD_FILE", "typeset minus"),
    "vt 0,5 1": ("BAD_FILE", "decimal comma"),
    "vn 0 0 -1,0": ("BAD_FILE", "decimal comma"),
    "v 0 nan 0": (SHAPE, "nan"),
    "v 0 0 -inf": (SHAPE, "inf"),
    "v 1e39 0 0": (SHAPE, "1e39"),
    "v 0 0 x" + "é" * 30: (SHAPE, "xéé"),
    "f 1": (SHAPE, "missing"),
    "v 0 0 -1.#IND00": (SHAPE, "#IND"),
    "vt 1.#QNAN 1.#QNAN": (SURFACE, "#QNAN"),
    "v 1e999 0 0": (SHAPE, "1e999"),
}


@pytest.mark.parametrize("line", FAULTS)
def test_a_fault_is_named_with_its_line(line, load, chunkings):
    code, cause = FAULTS[line]
    text = f"# note\n\nv 0 0 0\nv 1 \\\n0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1 2 3\n{line}\nf 3 2 1\n"
    for size in chunkings:
        saved = text.replace("\n", ("\n", "\r\n", "\r\n", "\r")[size % 4])
        if code == "BAD_FILE":
            with pytest.raises(Error) as raised:
                load(saved)
            problem = raised.value
        else:
            loaded = load(saved)
            (problem,) = loaded.report.warnings
            assert len(loaded.faces) == 2 + (code == SURFACE and line[0] == "f")
        found = re.search(r"world\.obj.*\bline (\d+)(.*)", problem.message)
        assert found, problem.message
        assert found[1] == "10", size
        assert re.search(cause, found[2])
        assert problem.code == code


@pytest.mark.parametrize("line", ["v 0 0 x\n", "f 1 2 9\n"])
def test_a_file_with_no_sound_face_is_refused_at_its_first_fault(line, load, chunkings):
    for _ in chunkings:
        with pytest.raises(Error, match=r"line 4\b"):
            load(TRIANGLE + line * 20)


def test_skipped_faces_leave_the_others_their_materials(load, chunkings):
    text = SQUARE + "usemtl a\nf 1 2 9\nf 1 2 3\nl 1 9\nusemtl b\nf -9 1 2\nusemtl c\nf 2 4 3\n"
    for _ in chunkings:
        loaded = load(text)
        assert [face.material for face in loaded.faces] == ["a", "c"]
        assert [warning.count for warning in loaded.report.warnings] == [3]


def vertex_sets(meshes):
    return [
        (mesh.name, *sorted(corners.tolist()))
        for mesh in meshes
        for corners in np.split(mesh.corner_vertices, mesh.face_starts[1:-1])
    ]


@pytest.mark.parametrize("drop", [False, True])
def test_coincident_faces_are_counted_and_kept_on_vertices_of_their_own(drop, load, chunkings):
    text = SQUARE + "f 1 2 3\nf 3 2 1\nf 1 2 4 3\nusemtl overlay\nf 2 3 1\n"
    a, b, c, d = (0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)
    kept = [(a, b, c), (a, b, d, c)] if drop else [(a, b, c), (c, b, a), (a, b, d, c), (b, c, a)]
    for _ in chunkings:
        loaded = load(text, drop=drop)
        assert [face.positions for face in loaded.faces] == kept
        assert loaded.report.stats["coincident_faces"] == 2
        assert len(set(vertex_sets(loaded.meshes))) == len(kept)


@pytest.mark.parametrize("face", ["1 2 2 3", "1 2 3 1", "1 2 3 1 4 2", "1 1 2", "1 1 1"])
def test_no_face_uses_a_vertex_twice(face, load):
    """Blender crashes on such a face."""
    loaded = load(f"{SQUARE}f 2 4 3\nf {face}\n")
    for _, *vertices in vertex_sets(loaded.meshes):
        assert len(set(vertices)) == len(vertices)
    points = rows([line.split()[1:] for line in SQUARE.splitlines()])
    assert loaded.faces[1].positions == tuple(points[int(index) - 1] for index in face.split())


@pytest.mark.parametrize(
    ("split", "count", "owners"),
    [
        ("object", 2, ["Café", "Café", "Tower", "Tower"]),
        ("group", 3, ["walls", "walls", "roof", "walls"]),
        ("material", 2, ["grès", "glass", "glass", "grès"]),
        ("none", 1, ["world"] * 4),
    ],
)
def test_splits(split, count, owners, load, chunkings):
    faces = zip(load(CLEAN).faces, owners, strict=True)
    expected = sorted(face._replace(owner=owner) for face, owner in faces)
    for _ in chunkings:
        loaded = load(CLEAN, split=split)
        assert sorted(loaded.faces) == expected
        assert len(loaded.meshes) == count
        assert all(len(set(m.corner_vertices)) == len(m.positions) for m in loaded.meshes)


def test_only_materials_that_faces_use_are_listed(load):
    loaded = load(SQUARE + "f 1 2 3\nusemtl unused\nusemtl red brick\nf 2 4 3\nusemtl last\n")
    assert loaded.file.material_names == ["red brick"]
    assert [face.material for face in loaded.faces] == [None, "red brick"]


def test_real_files_keep_every_face(samples, monkeypatch):
    monkeypatch.setattr(obj_lines, "CHUNK_BYTES", 10_000)
    paths = sorted((samples / "mcobj").glob("*.obj"))
    assert paths
    for path in paths:
        expected = Counter(face[1:4] for face in expected_faces(path))
        assert Counter(face[1:4] for face in load_path(path).faces) == expected, path.name


@pytest.mark.parametrize(
    ("name", "faces", "coincident"),
    [("jmc2obj_test_1_14_4.obj", 4814, 664), ("mineways_test_texs_1_14_4.obj", 4732, 188)],
)
def test_real_worlds_lose_on_request_what_blender_drops(name, faces, coincident, samples):
    for drop in False, True:
        loaded = load_path(samples / "mcobj" / name, split="none", drop=drop)
        assert loaded.report.stats["coincident_faces"] == coincident
        assert len(set(vertex_sets(loaded.meshes))) == faces - drop * coincident
