"""Whatever is wrong with an item, the answer is a model or an Error that does not quote it."""

import json
import random

import numpy as np
import pytest

from meshport import Error, Report, _native
from meshport.features.player.format.items.reading import read_item
from tests.items import embedded, png, refusal, write

ODD = [None, True, False, 0, -1, 0.5, 1e7, 1e-320, 10**400, float("nan"), float("inf"), "", "#a"]
ODD += ["SECRET", "\0\ud800", [], {}, ["SECRET"], {"SECRET": "SECRET"}, [[]], [1e7] * 3, [0] * 4]
SLOT = {"rotation": [1, 2, 3], "translation": [1, 2, 3], "scale": [1, 1, 1]}
SHARED = {"parent": "item/handheld", "display": {"thirdperson_righthand": SLOT}}
BOX = {"from": [0, 0, 0], "to": [1, 2, 3]}
TURN = {"origin": [1, 1, 1], "rotation": [10, 20, 30]}
FACE = {"uv": [0, 0, 1, 1], "rotation": 90}
PROJECT = SHARED | {
    "meta": {"format_version": "5.0", "model_format": "java_block", "box_uv": False},
    "resolution": {"width": 16, "height": 16},
    "textures": [embedded(png()) | {"uuid": "t", "relative_path": "a.png"}],
    "groups": [TURN | {"uuid": "g", "name": "group", "visibility": True}],
    "outliner": [{"uuid": "g", "children": ["c", "m"]}],
    "elements": [
        BOX | TURN | {"uuid": "c", "rescale": True, "faces": {"up": FACE | {"texture": "t"}}},
        BOX | {"box_uv": True, "uv_offset": [1, 1], "inflate": 1, "stretch": [1, 1, 1]},
        {
            "type": "mesh",
            "uuid": "m",
            "vertices": {"SECRET": [0, 0, 0], "b": [1, 0, 0], "c": [0, 1, 0]},
            "faces": {
                "SECRET": {"vertices": ["SECRET", "b", "c"], "uv": {"b": [1, 1]}, "texture": 0}
            },
        },
    ],
}
MODEL = SHARED | {
    "textures": {"a": "#SECRET", "SECRET": {"sprite": "a"}, "layer0": "a"},
    "elements": [
        BOX | {"rotation": {"axis": "x", "angle": 5}, "faces": {"up": FACE | {"texture": "#a"}}}
    ],
}


def places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


@pytest.mark.parametrize(("name", "sound"), [("a.bbmodel", PROJECT), ("a.json", MODEL)])
def test_mutations(tmp_path, name, sound):
    write(tmp_path / "a.png", png(2, 2))
    chance, messages, rounds = random.Random(6), [], 500
    for _ in range(rounds):
        content = json.loads(json.dumps(sound))
        for node, key in chance.sample(list(places(content)), chance.choice([1, 1, 2])):
            node[key] = chance.choice(ODD)
        try:
            model = read_item(write(tmp_path / name, content), Report())
        except Error as error:
            messages.append(error.message)
        else:
            assert all(np.isfinite(mesh.uv_sets[0].values).all() for mesh in model.scene.meshes)
    assert rounds / 2 < len(messages) < rounds * 0.95
    assert not any("SECRET" in message for message in messages)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "BAD_JSON"),
        (b'{"a": SECRET}', "BAD_JSON"),
        (b"[" * 200_000, "BAD_JSON"),
        (b"9" * 5000, "BAD_JSON"),
        (b"[]", "BAD_MODEL"),
        (b"<lz>SECRET", "PACKED_MODEL"),
    ],
    ids=range(6),
)
def test_what_is_no_model(tmp_path, content, code):
    error = refusal(write(tmp_path / "a.bbmodel", content))
    assert error.code == code
    assert "SECRET" not in error.message


def test_the_size_limit_and_unknown_suffixes(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate((64 << 20) + 1)
    assert refusal(tmp_path / "a.json").code == "TOO_LARGE"
    assert refusal(tmp_path / "a.obj").code == "UNKNOWN_FORMAT"


@pytest.mark.parametrize(("corners", "size"), [([0, 1, 3], 3), ([0, -1, 2], 3), ([0, 1, 2], 4)])
def test_the_binding_refuses_corners_that_do_not_fit(corners, size):
    arrays = np.eye(3), np.int32(corners), np.zeros((3, 2)), np.int32([size]), np.ones((1, 2))
    with pytest.raises(ValueError, match="corners"):
        _native.item_polygons(*arrays, np.eye(4))
