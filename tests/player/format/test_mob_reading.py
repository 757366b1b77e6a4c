"""Molang, easings, Bedrock's geometry, and the files that belong to it."""

import json

import numpy as np
import pytest

import meshport
from meshport.features.player.format.mobs import molang
from meshport.features.player.format.mobs.easings import find_easing
from meshport.features.player.format.mobs.reading import read_mob
from meshport.features.player.options import MobOptions
from tests import items, mobs
from tests.files import codes

CUBE = {"origin": [1, 2, 3], "size": [4, 5, 6], "uv": [8, 0]}


def read(path, **options):
    report = meshport.Report()
    return read_mob(path, MobOptions(**options), 24, report), report


def written(folder, geometry, clips=None):
    (folder / "m.png").write_bytes(items.png(64, 64))
    (folder / "m.geo.json").write_text(json.dumps(geometry))
    if clips:
        (folder / "m.animation.json").write_text(json.dumps({"animations": clips}))
    return folder / "m.geo.json"


def with_clips(folder, clips):
    return read(written(folder, mobs.geometry([{"name": "b", "cubes": [CUBE]}]), clips))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3 - 8 / 4 / 2", 6),
        ("-(1 - 3) * -2.5f + .5e1", 0),
        ("Math.SIN(Query.Anim_Time * 15) + math.cos(q.life_time * 90)", -0.5),
        ("q.anim_time > 1 && !(2 <= 1) ? 7 : 8", 7),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("(1 < 2) + (1 < 2) - -(1 == 1)", 3),
        ("q.anim_time < 1 ? 5", 0),
        ("t.a = q.anim_time + 1; v.b = temp.a * t.a; return v.b + 1; 4", 10),
        ("v.unset ?? 4", 4),
        ("math.clamp(9, 0, math.pi) + math.mod(-7, 3)", np.pi - 1),
        ("math.lerprotate(350, 10, 0.25) + math.atan2(1, 1) + math.round(2.5)", 403),
        ("1 / 0 + 2", 2),
        ("math.sqrt(-1)", 0),
        ("q.get_name == 'Toast' ? 1 : 2", 2),
    ],
)
def test_molang(text, value):
    program = molang.compile_molang(text, {}).program
    assert molang.evaluate(program, np.array([2.0]))[0] == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        "1 +",
        "(1",
        "1 2",
        "math.sin()",
        "(" * 5000,
        "-" * 9000 + "1",
        "1+" * 3000 + "1",
        "v.loop",
        "v.a = 1;" + "v.a = v.a + v.a;" * 60,
        "__import__('os').getcwd()",
        "²",
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_unreadable_molang(text):
    assert molang.compile_molang(text, {"variable.loop": "v.loop + 1"}).program is None


@pytest.mark.parametrize(
    ("name", "argument", "u", "value"),
    [
        ("step", None, 0.7, 0.5),
        ("step", 4, 0.3, 0.25),
        ("easeinquint", None, 0.5, 1 / 32),
        ("easeoutexpo", None, 0.1, 0.5),
        ("easeinoutcirc", None, 0.7, 0.9),
        ("easeinback", 2, 0.5, 0.125 - 1.70158 / 4),
        ("easeinelastic", 2, 0.5, 1 + 0.5**1.5),
        ("easeinbounce", None, 6 / 11, 0.5),
        ("easeinbounce", None, 1, 1),
    ],
)
def test_easings(name, argument, u, value):
    assert find_easing(name, argument).apply(np.array([u]))[0] == pytest.approx(value)


def test_what_is_left_out_is_named(tmp_path):
    bone = {"rotation": ["q.ground_speed * 3 + 10", "1 +", 0], "scale": "loop(2, {})"}
    bone["position"] = {"1": {"vector": [0, 0, 0], "easing": "wobble"}}
    clip = {"bones": {"B": bone, "wing": {}}, "blend_weight": "q.is_moving"}
    mob, report = with_clips(tmp_path, {"a": clip})
    text = " ".join(warning.message for warning in report.warnings)
    assert all(name in text for name in ("query.ground_speed", '"1 +"', "wobble", "wing"))
    values = {track.property: track.values[0] for track in mob.clips[0].tracks}
    assert np.allclose(np.degrees(values["rotation_euler"]), (-10, 0, 0))
    assert np.allclose(values["scale"], 1)


def test_clips_are_bounded(tmp_path):
    long = {"animation_length": 1e6, "bones": {"b": {"scale": "1+" * 900 + "q.anim_time"}}}
    mob, report = with_clips(tmp_path, {str(number): long for number in range(50)})
    assert set(codes(report)) == {"CLIP_TOO_LARGE"}
    assert 0 < len(mob.clips) < 50
    assert mob.clips[0].frames[-1] == 600 * 24


def test_both_layouts_give_the_cubes_of_a_project(tmp_path):
    bones = [{"name": "b", "parent": "A", "mirror": True, "inflate": 1, "cubes": [CUBE]}]
    bones += [{"name": "a", "pivot": [1, 2, 3], "rotation": [10, 20, 30]}]
    cube = {"uuid": "c", "from": [-5, 2, 3], "to": [-1, 7, 9], "uv_offset": [8, 0]}
    group = {"name": "a", "origin": [-1, 2, 3], "rotation": [-10, -20, 30]}
    project = {
        "meta": {"format_version": "4.10", "model_format": "bedrock", "box_uv": True},
        "resolution": {"width": 64, "height": 64},
        "textures": [items.embedded(items.png(64, 64))],
        "elements": [cube | {"mirror_uv": True, "inflate": 1}],
        "outliner": [group | {"children": [{"name": "b", "children": ["c"]}]}],
    }
    items.write(tmp_path / "p.bbmodel", project)
    (expected,) = read(tmp_path / "p.bbmodel")[0].model.scene.meshes
    old = {"geometry.base": {"bones": bones[1:]}, "geometry.m:geometry.base": {"bones": bones[:1]}}
    for geometry, name in (mobs.geometry(bones), None), (old, "m"):
        mob, report = read(written(tmp_path, geometry), geometry=name)
        (mesh,) = mob.model.scene.meshes
        assert codes(report) == []
        assert np.array_equal(mesh.positions, expected.positions)
        assert np.array_equal(mesh.uv_sets[0].values, expected.uv_sets[0].values)


def test_face_uvs_can_restate_box_uv(tmp_path):
    sides = {"north": ([14, 6], [4, 5]), "up": ([14, 0], [4, 6]), "down": ([18, 6], [4, -6])}
    faces = {side: {"uv": uv, "uv_size": size} for side, (uv, size) in sides.items()}

    def corners(cube):
        mob, _ = read(written(tmp_path, mobs.geometry([{"name": "b", "cubes": [cube]}])))
        (mesh,) = mob.model.scene.meshes
        rows = np.hstack([mesh.positions[mesh.corner_vertices], mesh.uv_sets[0].values])
        return set(map(tuple, rows.round(3).tolist()))

    some = corners(CUBE | {"uv": faces})
    assert len(some) >= 10
    assert some < corners(CUBE)


def test_bedrocks_comments_are_skipped(tmp_path):
    geometry = mobs.geometry([{"name": "a//b", "cubes": [CUBE]}])
    path = written(tmp_path, geometry)
    path.write_text(f'// a "mob\n{json.dumps(geometry)} /* its\n end */')
    assert [joint.name for joint in read(path)[0].model.joints] == ["a//b"]


def test_a_circle_of_parents_is_refused(tmp_path):
    bones = [{"name": "a", "parent": "b", "cubes": [CUBE]}, {"name": "b", "parent": "a"}]
    with pytest.raises(meshport.Error, match="circle"):
        read(written(tmp_path, mobs.geometry(bones)))


@pytest.mark.parametrize(
    "places",
    [
        ("geo/entity", "animations/entity", "textures/entity"),
        ("geckolib/models/entity", "geckolib/animations/entity", "textures/entity"),
        ("models/entity", "animations", "textures/entity/fox"),
    ],
)
def test_files_are_found_in_a_mod_or_pack(tmp_path, places):
    mobs.write_fox(tmp_path / "fox.geo.json")
    png = (tmp_path / "fox.png").read_bytes()
    for place, name in zip(places, ("fox.geo.json", "fox.animation.json", "fox.png"), strict=True):
        (tmp_path / "pack" / place).mkdir(parents=True)
        (tmp_path / name).rename(tmp_path / "pack" / place / name)
    mob, report = read(tmp_path / "pack" / places[0] / "fox.geo.json")
    assert (codes(report), len(mob.clips), mob.model.pictures) == ([], 2, (png,))


def test_a_geometry_with_comments_can_be_an_item(tmp_path):
    path = mobs.write_fox(tmp_path / "fox.geo.json")
    path.write_text("// A fox\n" + path.read_text())
    assert items.read(path).joints[0].name == "body"
