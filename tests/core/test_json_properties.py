"""Every place in a sound document takes every odd value: the answer is a result or an Error."""

import json
import os
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import pytest

from meshport import Error, Report
from meshport.core import limits
from meshport.core.record import read_record
from meshport.features.player.format.items.reading import read_item
from meshport.features.player.format.poses import read_pose
from tests.items import png, write
from tests.player.format.test_item_damage import MODEL, ODD, PROJECT, places

TEXTS = ["\n", "..", "../a", "/a", "C:a", "a\\..\\..\\b", "a/b/../..", "a" * 5000, "²", "a b c"]
VALUES = [*ODD, *TEXTS, 2**63, -1e7, [0] * 3, [1e-320] * 3, [None] * 3, [float("nan")] * 3, [{}]]
POSE = {
    "name": "a",
    "bones": [
        {"bone": "head", "rotation": [1, 2, 3], "translation": [1, 2, 3]},
        {"bone": "body", "rotation": [0, 0, 0]},
    ],
}
MANIFEST = {"Version": 1, "Files": {"a.mesh": "ab", "a/textures/b.dds": "cd ef"}}

pytestmark = pytest.mark.filterwarnings("error")


def mutations(sound):
    """Each value replaced, each one left out, and each key renamed."""
    yield from VALUES
    document = json.loads(json.dumps(sound))
    for node, key in list(places(document)):
        before = node.copy()
        for value in VALUES:
            node[key] = value
            yield document
        del node[key]
        yield document
        if isinstance(node, dict):
            for name in TEXTS:
                node[name] = before[key]
                yield document
                del node[name]
            node.clear()
            node.update(before)
        else:
            node[:] = before


def accepted(read, path, sound):
    results, messages = [], []
    for document in mutations(sound):
        try:
            results.append(read(write(path, document)))
        except Error as error:
            messages.append(error.message)
    assert results
    assert messages
    assert all(message.isprintable() for message in messages)
    return results


def test_a_pose_is_bounded_or_refused(tmp_path):
    for pose in accepted(read_pose, tmp_path / "a.json", POSE):
        for name, bone in pose.items():
            assert isinstance(name, str)
            assert np.abs(bone.rotation).max() <= 360
            assert np.abs(bone.translation).max() <= 4096


def test_a_manifest_lists_only_files_below_it_and_can_be_written_again(tmp_path):
    path, counts = tmp_path / "a.manifest", set()
    for document in mutations(MANIFEST):
        record = read_record(write(path, document))
        entries = record.files if record else {}
        for name in entries:
            for place in (PurePosixPath(name), PureWindowsPath(name)):
                assert not place.anchor
                assert ".." not in place.parts
        assert not record or read_record(write(path, record.to_bytes())) == record
        counts.add(len(entries))
    assert counts == {0, 1, 2}


@pytest.mark.parametrize("lower", [{"size": 20}, {"values": 2}])
def test_a_manifest_past_a_limit_lists_nothing(tmp_path, monkeypatch, lower):
    path = write(tmp_path / "a.manifest", MANIFEST)
    assert read_record(path)
    monkeypatch.setattr(limits, "RECORD", limits.RECORD._replace(**lower))
    assert read_record(path) is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for_as_a_manifest(tmp_path):
    os.mkfifo(tmp_path / "a.manifest")
    assert read_record(tmp_path / "a.manifest") is None


@pytest.mark.release
@pytest.mark.parametrize(("name", "sound"), [("a.bbmodel", PROJECT), ("a.json", MODEL)])
def test_an_item_is_finite_or_refused(tmp_path, name, sound):
    write(tmp_path / "a.png", png(2, 2))
    for model in accepted(lambda path: read_item(path, Report()), tmp_path / name, sound):
        assert all(np.isfinite(node.matrix).all() for node in model.scene.nodes)
