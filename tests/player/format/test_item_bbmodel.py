"""Blockbench projects: real ones, and small ones whose geometry is worked out by hand."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.files import linked
from tests.items import SIDES, embedded, faces_of, png, points_of, read, refusal, volume, write


def cube(end=(2, 4, 6), sides=SIDES, face=(), **more):
    faces = {side: {"uv": [0, 0, 8, 4], "texture": 0, **dict(face)} for side in sides}
    return {"from": [0, 0, 0], "to": end, "faces": faces, **more}


@pytest.fixture
def project(tmp_path):
    def save(*elements, version="4.10", kind="free", **more):
        meta = {"format_version": version, "model_format": kind}
        content = {"meta": meta, "elements": elements, "textures": [embedded(png())], **more}
        return write(tmp_path / "model" / "thing.bbmodel", content)

    return save


def test_every_sample_reads(samples):
    paths = sorted((samples / "skins/bbmodel").glob("*.bbmodel"))
    assert len(paths) >= 11
    for path in paths:
        model = read(path)
        assert model.pictures
        assert all(model.pictures)
        is_java = json.loads(path.read_bytes())["meta"]["model_format"] == "java_block"
        assert model.held_by_grip == is_java
        assert set(model.grips) == ({"left", "right", "head"} if is_java else set())


def test_formats_4_and_5_agree(samples):
    old, new = (read(samples / f"skins/bbmodel/v{v}_figure.bbmodel") for v in ("4.5", "5.0"))
    assert len(faces_of(old)) == 290
    for a, b in zip(faces_of(old), faces_of(new), strict=True):
        assert_allclose(a.points, b.points, atol=1e-4)
        assert_allclose(a.uvs, b.uvs, atol=1e-6)
    a, b = old.scene.skeletons[0], new.scene.skeletons[0]
    assert [(x.name, x.parent) for x in a.bones] == [(x.name, x.parent) for x in b.bones]
    assert_allclose(a.rest, b.rest, atol=1e-5)


def test_box_uv_is_what_blockbench_stored(samples, tmp_path):
    content = json.loads((samples / "skins/bbmodel/v4.0_box_uv.bbmodel").read_bytes())
    content["meta"]["box_uv"] = False
    stored = faces_of(read(write(tmp_path / "stored.bbmodel", content)))
    content["meta"]["box_uv"] = True
    for face in content["elements"][0]["faces"].values():
        face["uv"] = [0, 0, 0, 0]
    computed = faces_of(read(write(tmp_path / "computed.bbmodel", content)))
    assert_allclose([face.uvs for face in computed], [face.uvs for face in stored])


@pytest.mark.parametrize(
    ("kind", "mirrored", "u"), [("free", False, 7), ("free", True, 9), ("modded_entity", True, 9.5)]
)
def test_box_uv_floors_and_mirrors(project, kind, mirrored, u):
    element = cube((2.5, 4, 6), box_uv=True, uv_offset=[1, 2], mirror_uv=mirrored)
    north = faces_of(read(project(element, kind=kind)))[0]
    assert_allclose(north.uv_at([2.5, 4, 0]) * 16, [u, 8])


@pytest.mark.parametrize(("angle", "uv"), [(0, [0, 0]), (90, [0, 4]), (180, [8, 4]), (-90, [8, 0])])
def test_face_rotation(project, angle, uv):
    (face,) = faces_of(read(project(cube(sides=["south"], face={"rotation": angle}))))
    assert_allclose(face.uv_at([0, 4, 6]) * 16, uv)


def test_inflate_stretch_and_order(project):
    element = cube(inflate=1, stretch=[2, 1, 1], render_order="in_front")
    assert_allclose(points_of(read(project(element))).max(0), [5.01, 5.01, 7.01], atol=1e-5)


def test_a_reversed_cube_faces_inward_and_is_one_sided(project):
    outward, inward = read(project(cube())), read(project(cube((-2, -4, -6))))
    assert_allclose([volume(outward), volume(inward)], [48, -1.992 * 3.992 * 5.992], rtol=1e-6)
    assert outward.scene.materials[0].double_sided
    assert not inward.scene.materials[0].double_sided
    assert inward.scene.materials[0].hides_backs


@pytest.mark.parametrize("width", [2, -2])
def test_the_faces_of_a_flat_cube_move_to_where_they_look(project, width):
    faces = faces_of(read(project(cube((width, 4, 0)))))
    assert_allclose([face.points[0] @ face.normal for face in faces], [0.005] * 2, atol=1e-7)
    assert not any(face.material.double_sided for face in faces)


def test_touching_cubes_share_no_vertices(project):
    assert len(read(project(cube(), cube((-2, 4, 6)))).scene.meshes[0].positions) == 16


def test_null_removes_a_face_and_false_leaves_it_bare(project):
    model = read(project(cube(face={"texture": None}), cube(face={"texture": False})))
    assert [face.material.name for face in faces_of(model)] == ["untextured"] * 6


@pytest.mark.parametrize("order", ["abcd", "abdc", "bcad"])
def test_a_mesh_is_uncrossed_and_turns_z_first(project, order):
    vertices = {"a": [0, 0, 0], "b": [2, 0, 0], "c": [2, 1, 0], "d": [0, 1, 0]}
    uvs = {key: point[:2] for key, point in vertices.items()}
    faces = {"f": {"vertices": list(order), "uv": uvs, "texture": 0}, "g": {"vertices": ["a", "b"]}}
    mesh = {"type": "mesh", "vertices": vertices, "faces": faces}
    (face,) = faces_of(read(project(mesh | {"origin": [5, 0, 0], "rotation": [90, 0, 90]})))
    edges = np.linalg.norm(face.points - np.roll(face.points, 1, 0), axis=1)
    assert_allclose(sorted(edges), [1, 1, 2, 2], atol=1e-5)
    assert_allclose(face.normal, [0, -1, 0], atol=1e-6)
    assert_allclose(face.uv_at([5, 0, 2]) * 16, [2, 0])


@pytest.mark.parametrize(("version", "top"), [("3.10", [0, 2, 6]), ("3.1", [4, 0, 6])])
def test_groups_turn_their_cubes(project, version, top):
    outliner = [{"name": "arm", "rotation": [0, 0, 90], "children": [{"children": ["a"]}]}]
    model = read(project(cube(uuid="a"), outliner=outliner, version=version))
    assert_allclose(points_of(model).max(0), top, atol=1e-5)


def test_parts_by_group_and_visibility(project):
    outliner = [{"name": "arm", "children": ["a", "b", {"name": "arm", "children": ["c"]}]}]
    elements = cube(uuid="a"), cube(uuid="b", visibility=False), cube(uuid="c"), cube()
    scene = read(
        project(*elements, {"type": "locator"}, outliner=outliner), ["SKIPPED_ELEMENT"]
    ).scene
    assert [bone.name for bone in scene.skeletons[0].bones] == ["arm", "arm.001"]
    assert [node.hidden for node in scene.nodes[1:]] == [False, True, False, False]
    assert [m.bones if m.bones is None else m.bones[0, 0] for m in scene.meshes] == [0, 0, 1, None]


@pytest.mark.parametrize(("kind", "uv"), [("free", [1, 1 / 6]), ("java_block", [1 / 2, 1 / 12])])
def test_uv_space_and_frames(project, kind, uv):
    textures = [embedded(png(32, 96)) | {"uv_width": 8, "uv_height": 8}]
    face = faces_of(read(project(cube(), kind=kind, textures=textures)))[0]
    assert_allclose(face.uvs.max(0), uv, atol=1e-6)


def test_pictures_come_only_from_the_folder(project, tmp_path):
    outside = write(tmp_path / "outside.png", png())
    write(tmp_path / "model/art/inside.png", png(2, 2))
    linked(tmp_path / "model/link.png", outside)
    for name in ("../outside.png", str(outside), "link.png", "art", "\0", "x" * 5000):
        textures = [{"relative_path": name, "path": name, "name": name}]
        assert read(project(cube(), textures=textures), ["MISSING_TEXTURE"]).pictures == (None,)
    textures = [{"relative_path": "art\\inside.png"}]
    assert read(project(cube(), textures=textures)).pictures == (png(2, 2),)


def test_a_broken_picture_gets_a_placeholder(project):
    assert read(project(cube(), textures=[embedded(png()[:45])]), ["BAD_PIXELS"]).pictures == (
        None,
    )


def nested(depth):
    return [{"children": nested(depth - 1)}] if depth else []


@pytest.mark.parametrize(
    ("change", "code", "place"),
    [
        ({"elements": [cube((1, True, 1))]}, "BAD_MODEL", "elements[0].to[1]"),
        ({"elements": [cube(inflate=float("nan"))]}, "OUT_OF_RANGE", "elements[0].inflate"),
        ({"elements": [cube(uuid="a")] * 2}, "BAD_MODEL", "elements[1].uuid"),
        ({"elements": [{}] * 10_001}, "TOO_LARGE", "elements"),
        ({"elements": []}, "EMPTY_MODEL", "nothing"),
        ({"outliner": ["a", {"children": ["a"]}]}, "BAD_MODEL", "outliner[1].children[0]"),
        ({"outliner": nested(65)}, "TOO_LARGE", "outliner"),
        ({"outliner": [{}] * 10_001}, "TOO_LARGE", "groups"),
        ({"textures": [{}] * 65}, "TOO_LARGE", "textures"),
        ({"textures": [embedded(png(65_537, 1))]}, "TOO_LARGE", "65,536"),
        ({"resolution": {"width": 0}}, "OUT_OF_RANGE", "resolution.width"),
    ],
)
def test_refusals_give_the_place(project, change, code, place):
    error = refusal(project(cube(), **change))
    assert error.code == code
    assert place in error.message.rpartition('"')[2]
