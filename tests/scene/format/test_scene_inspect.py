"""`meshport inspect` on scenes that are written by hand, and then damaged."""

import copy
import json
import os
import random
import shutil

import pytest

from meshport import Error, _native
from meshport.cli import main
from meshport.features.scene.format.inspect import inspect_scene
from tests.files import linked
from tests.readers.scene import Scene

IDENTITY = {"r0": "1 0 0 0", "r1": "0 1 0 0", "r2": "0 0 1 0", "r3": "0 0 0 1"}
MESH = (
    "v 0 0 0\nv 1 0 0\nv 0 1e0 0\ngi 0 0 0 0\ngi 1 0 0 0\ngi 0 1 0 0\n"
    "gw 1 0 0 0\ngw 1 0 0 0\ngw 0.5 0.5 0 0\nvn 0 0 1\nvt 0 0\nvtan 1 0 0\nvts -1\n"
    "f 0/0/0/0 1/0/0/0 2/0/0/0\n"
)


def node(name, children=(), **more):
    lists = {"Nodes": list(children), "Children": list(children)}
    return {"Type": "Object", "Name": name, "Transform": IDENTITY, **lists, **more}


def bone(name, number, *children):
    return {"Name": name, "ID": number, "Offset": IDENTITY, "Children": list(children)}


KEY = {"LocationVec": "0 0 0 1", "RotationQuat": "0 0 0 1"}
FILES = {
    "a.scene": {
        "Name": "A",
        "Version": 1,
        "Dialect": "documented",
        "Axes": "blender",
        "Nodes": ["body.node", "eye.node"],
        "ActiveCamera": "eye.node",
    },
    "body.node": node(
        "Body",
        ["lamp.node"],
        Mesh="a.mesh",
        Material="a.mat",
        Armature="a.arm",
        Animation="a.anim",
        Animations={"Walk": "a.anim"},
    ),
    "lamp.node": node(
        "Lamp", Type="Light", Light="a.light", ParentBone="Arm", BoneTransform=IDENTITY
    ),
    "eye.node": node("Eye", Type="Camera", Camera="a.cam"),
    "a.arm": {"Armature": [bone("Root", 0, bone("Arm", 1))]},
    "a.anim": {
        "FrameRate": 24,
        "Duration": 1,
        "Frames": {number: {"Root": KEY, "Arm": KEY} for number in "01"},
    },
    "a.mat": {
        "Albedo": "a.png",
        "AlbedoColor": "1 1 1 1",
        "MetallicValue": 0,
        "RoughnessValue": 1,
        "EmissionColor": "0 0 0 1",
        "EmissionIntensity": 0,
        "BlendMode": "MASK",
        "AlphaCutoff": 0.5,
        "DoubleSided": True,
        "VertexColor": False,
        "Filter": "LINEAR",
        "Wrap": "REPEAT",
    },
    "a.light": {
        "Type": "Spot",
        "Color": "1, 1, 1",
        "Direction": "0 0 -1 0",
        "CastShadows": 1,
        **dict.fromkeys(("Energy", "Intensity", "Radius", "Range", "OuterAngle", "InnerAngle"), 9),
    },
    "a.cam": {
        "Position": "0 0 0 1",
        "Target": "0 0 -1 1",
        "Up": "0 1 0 0",
        "Projection": "Perspective",
        "FOV": 40,
        "OrthoHeight": 0,
        "Aspect": 1,
        "NearZ": 1,
        "FarZ": 9,
        "Speed": 2,
    },
}
FILES = json.loads(json.dumps(FILES))  # so that no two places share an object


@pytest.fixture
def path(tmp_path):
    for name, document in FILES.items():
        (tmp_path / name).write_text(json.dumps(document, indent=1))
    (tmp_path / "a.mesh").write_bytes(MESH.encode())
    (tmp_path / "a.png").touch()
    return tmp_path / "a.scene"


def change(path, name, keys, value):
    """None takes the key away."""
    inner = document = copy.deepcopy(FILES[name])
    for key in keys[:-1]:
        inner = inner[key]
    if value is None:
        del inner[keys[-1]]
    else:
        inner[keys[-1]] = value
    path.with_name(name).write_text(json.dumps(document))


def faults(path):
    inspection = inspect_scene(path)
    assert not inspection.valid
    return "\n".join(warning.message for warning in inspection.report.warnings)


def test_a_sound_scene_is_printed_as_a_tree(path, capsys):
    assert main(["inspect", str(path)]) == 0
    output = capsys.readouterr()
    assert not output.err
    assert output.out.splitlines()[:4] == [
        'scene "A", documented, blender',
        '  "Body": 3 positions, 1 triangles; material "a" with Albedo; 2 bones; '
        'clip "Walk", 2 frames',
        '    "Lamp": spot light; on bone "Arm"',
        '  "Eye": perspective camera',
    ]
    assert set(inspect_scene(path).report.files) == Scene(path).files


def test_a_missing_scene_is_an_error(tmp_path):
    with pytest.raises(Error, match="does not exist"):
        inspect_scene(tmp_path / "none.scene")


@pytest.mark.parametrize("name", [*list(FILES)[1:], "a.mesh", "a.png"])
def test_a_missing_file_is_named_and_exits_1(path, name, capsys):
    path.with_name(name).unlink()
    assert main(["inspect", str(path)]) == 1
    assert f'"{name}" does not exist' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2/0/0/0", "3/0/0/0", 'line 14: index 3 is past the 3 "v" lines'),
        ("2/0/0/0", "2/1/0/0", 'line 14: index 1 is past the 1 "vt" lines'),
        ("2/0/0/0", "2/0/1/0", 'line 14: index 1 is past the 1 "vn" lines'),
        ("2/0/0/0", "2/0/0/1", 'line 14: index 1 is past the 1 "vtan" lines'),
        ("2/0/0/0", "2//0/0", "line 14: a face must"),
        ("2/0/0/0", "-1/0/0/0", "line 14: a face must"),
        ("2/0/0/0", "18446744073709551616/0/0/0", "line 14: "),
        ("2/0/0/0", "2/0/0/0 0/0/0/0", "line 14: a face must"),
        ("v 1 0 0", "v nan 0 0", "line 2: a value is not"),
        ("v 1 0 0", "v 1e39 0 0", "line 2: a value is not"),
        ("v 1 0 0", "v 1 0", 'line 2: "v" must have 3'),
        ("v 1 0 0", "v 1 0 0 0 0 0 0", 'line 2: "v" must have 3'),
        ("v 1 0 0", "# v", "line 2: a line must start"),
        ("gi 1 0 0 0", "gi 2 0 0 0", "line 5: bone ID 2 is past"),
        ("gi 1 0 0 0", "gi 1.5 0 0 0", 'line 5: "gi" must'),
        ("gi 1 0 0 0\n", "", '2 "gi" lines do not match 3 "v"'),
        ("gw 0.5 0.5", "gw 0.5 0.4", "line 9: weights must"),
        ("gw 0.5 0.5", "gw 1.5 -0.5", "line 9: weights must"),
        ("vn 0 0 1", "vn 0 0 0", "line 10: a normal"),
        ("vn", "vc 1 1 1 1\nvn", '1 "vc" lines do not match'),
        ("vts -1", "vts 0", "line 13: a tangent's sign"),
        ("vtan 1 0 0", "vtan 1 0 0 1", '"vtan" must have 3 numbers in this dialect'),
        (MESH, "", "there is no triangle"),
    ],
)
def test_a_fault_in_a_mesh_is_named_with_its_line(path, old, new, message):
    path.with_name("a.mesh").write_text(MESH.replace(old, new))
    assert f'"a.mesh": {message}' in faults(path)


@pytest.mark.parametrize(
    ("name", "keys", "value", "message"),
    [
        ("a.scene", ["Version"], 2, '"Version" must be 1'),
        ("a.scene", ["ActiveCamera"], "body.node", '"ActiveCamera" must name a camera'),
        ("a.scene", ["Nodes", 1], "body.node", '"body.node" is in the tree already'),
        ("a.scene", ["Nodes", 1], "x\\eye.node", '"x\\eye.node" must be a relative path'),
        ("lamp.node", ["Children"], ["body.node"], '"body.node" is in the tree already'),
        ("lamp.node", ["Nodes"], ["eye.node"], '"Nodes" and "Children" must hold the same'),
        ("lamp.node", ["ParentBone"], "Leg", 'its parent has no bone "Leg"'),
        ("lamp.node", ["Light"], None, 'a node of this type needs "Light"'),
        ("lamp.node", ["Name"], "Body", 'another node is called "Body"'),
        ("body.node", ["Armature"], None, "its mesh has weights"),
        ("body.node", ["Animations"], {}, '"Animation" must be one of'),
        ("body.node", ["Transform", "r3"], "0 0 inf 1", '"Transform" must be'),
        ("a.arm", ["Armature", 0, "ID"], 2, "bone IDs must run from 0 to 1"),
        ("a.arm", ["Armature"], [bone("Root", 0), bone("Arm", 1)], "there must be one root"),
        ("a.arm", ["Armature", 0, "Name"], "Arm", "two bones have the same name"),
        ("a.anim", ["Duration"], 2, '"Duration" must be 1'),
        ("a.anim", ["FrameRate"], None, '"FrameRate" is missing'),
        ("a.anim", ["Frames", "0"], None, "frames must be numbered"),
        ("a.anim", ["Frames", "1", "Arm"], None, 'a frame lacks the bone "Arm"'),
        ("a.anim", ["Frames", "1", "Leg"], KEY, 'the armature has no bone "Leg"'),
        ("a.anim", ["Frames", "1", "Arm", "RotationQuat"], "0 0 0 0", 'frame "1", bone "Arm"'),
        ("a.light", ["Color"], "1 1 1 1", '"Color" must be 3 numbers with commas'),
        ("a.cam", ["FOV"], float("nan"), "not JSON"),
    ],
)
def test_a_fault_in_a_document_is_named_with_its_file(path, name, keys, value, message):
    change(path, name, keys, value)
    assert f'"{name}": {message}' in faults(path)


def test_a_damaged_dds_file_is_a_fault(path):
    change(path, "a.mat", ["Albedo"], "a.dds")
    path.with_name("a.dds").write_bytes(b"DDS " + bytes(60))
    assert faults(path).startswith('"a.dds": ')


def test_an_unknown_key_is_only_a_warning(path):
    change(path, "a.cam", ["Zoom"], 2)
    inspection = inspect_scene(path)
    assert inspection.valid
    assert [warning.code for warning in inspection.report.warnings] == ["UNKNOWN_KEY"]


@pytest.mark.parametrize("reference", ["", "pipe", "loop", "a\0b", "\ud800", "x" * 5000], ids=len)
def test_only_ordinary_files_are_read(path, reference):
    if hasattr(os, "mkfifo"):
        os.mkfifo(path.with_name("pipe"))
    linked(path.with_name("loop"), "loop")
    change(path, "body.node", ["Mesh"], reference)
    assert "does not exist" in faults(path)


def test_any_depth_is_survived(path):
    for index in range(1500):
        children = [f"{index + 1}.node"] if index < 1499 else []
        path.with_name(f"{index}.node").write_text(json.dumps(node(str(index), children)))
    change(path, "a.scene", ["Nodes"], ["0.node", "body.node", "eye.node"])
    inspection = inspect_scene(path)
    assert (inspection.valid, inspection.report.stats["nodes"]) == (True, 1503)
    path.with_name("a.arm").write_text("[" * 200_000)
    assert "nested too deeply" in faults(path)


def places(value, keys=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield [*keys, key]
            yield from places(value[key], (*keys, key))


@pytest.mark.parametrize("name", FILES)
def test_a_value_of_the_wrong_type_is_a_fault_anywhere(path, name):
    for keys in places(FILES[name]):
        for value in ([[]], {"x": [1]}, 10**400):
            change(path, name, keys, value)
            assert f'"{name}": ' in faults(path), keys


@pytest.mark.parametrize("name", [*FILES, "a.mesh"])
def test_damaged_bytes_are_survived(path, name):
    generator = random.Random(name)
    file = path.with_name(name)
    whole = file.read_bytes()
    for _ in range(40):
        place = generator.randrange(len(whole) - 1)
        file.write_bytes(whole[:place])
        assert f'"{name}": ' in faults(path)
        file.write_bytes(whole[:place] + generator.randbytes(1) + whole[place + 1 :])
        inspection = inspect_scene(path)
        assert inspection.valid or inspection.report.warnings


def test_the_binding_takes_only_bytes():
    with pytest.raises(TypeError):
        _native.check_mesh_text(MESH)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("early/Wyvern.scene", '  "Wyrm": material "Wyrm" with Albedo, Metallic, Normal'),
        ("generated/s.scene", '    "Body": 9 positions, 8 triangles; 4 bones; clip "Body.anim"'),
        ("late/ChineseDragon.scene", '  "Cube": 8 positions, 12 triangles'),
    ],
)
def test_other_programs_scenes_lack_only_the_files_that_are_absent(samples, name, line):
    inspection = inspect_scene(samples / "scene/origin" / name)
    assert {warning.code for warning in inspection.report.warnings} == {"NOT_FOUND"}
    assert any(shown.startswith(line) for shown in inspection.lines)


def test_the_engines_own_material_light_and_camera_are_sound(samples, tmp_path):
    folder = shutil.copytree(samples / "scene/origin/late", tmp_path / "late")
    folder.chmod(0o700)
    parts = node("All", Material="Floor.mat", Light="Spot.light", Camera="Camera.cam")
    (folder / "all.node").write_text(json.dumps(parts))
    (folder / "all.scene").write_text('{"Nodes": ["all.node"]}')
    inspection = inspect_scene(folder / "all.scene")
    assert [warning.code for warning in inspection.report.warnings] == ["NOT_FOUND"] * 3
    assert inspection.lines[1].endswith("NormalTexture; spot light; perspective camera")
