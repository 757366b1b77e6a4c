"""Quaternions and pivots from the parent, against Blender's matrices."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Quaternion

from tests.files import codes
from tests.pivot.blender.pivot_bakes import Baked, add_part, add_tree, box_mesh
from tests.scenes import link

AXES = {
    "godot": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "unreal": np.diag([1, -1, 1]),
}
BOTH = ["Quaternionhdr", "Quaternion"]
TURN = Euler((0.4, -1.1, 2.3))


def rotations(baked, code="Quaternionhdr"):
    """Each part's rotation matrix, in Blender's axes."""
    values = baked.textures[code, None][: len(baked.names)].astype(float)
    values = values / 127.5 - 1 if code == "Quaternion" else values
    assert (values[:, 3] >= 0).all()
    assert np.linalg.norm(values, axis=1) == pytest.approx(1, abs=0.008)
    axes = AXES[baked.description["target"]]
    turns = (Quaternion((w, x, y, z)).normalized().to_matrix() for x, y, z, w in values)
    return np.array([axes.T @ np.array(turn) @ axes for turn in turns])


@pytest.mark.parametrize("target", AXES)
def test_a_quaternion_turns_as_the_object_does(tmp_path, target):
    random, mesh = np.random.default_rng(1), box_mesh()
    turns = [Quaternion(q).normalized() for q in (*np.eye(4), *random.normal(size=(200, 4)))]
    for index, turn in enumerate(turns):
        scale = random.uniform(0.1, 5, 3)
        add_part(f"{index:03}", mesh, rotation_euler=turn.to_euler(), scale=scale)
    baked = Baked(tmp_path, target=target, textures=BOTH)
    expected = np.array([turn.to_matrix() for turn in turns])
    for code, degrees in zip(BOTH, (0.06, 0.9), strict=True):
        distances = np.linalg.norm(rotations(baked, code) - expected, axis=(1, 2))
        assert np.degrees(distances.max() / np.sqrt(2)) < degrees


@pytest.mark.parametrize(
    ("target", "expected"), [("godot", (0, 0.5, 0, 0.866)), ("unreal", (0, 0, -0.5, 0.866))]
)
def test_a_turn_about_the_up_axis(tmp_path, target, expected):
    add_part("Part", rotation_euler=(0, 0, np.pi / 3))
    baked = Baked(tmp_path, target=target, textures=BOTH[:1])
    assert baked.textures["Quaternionhdr", None][0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("target", AXES)
def test_mirrored_and_sheared_parts_keep_their_x_axis(tmp_path, target):
    parts = add_tree()
    for index, part in enumerate(parts):
        part.scale[index % 3] *= -1
    baked = Baked(tmp_path, target=target, textures=BOTH)
    matrices = np.array([part.matrix_world.to_3x3() for part in parts])
    assert set(np.sign(np.linalg.det(matrices))) == {-1, 1}
    assert not all(part.matrix_world.to_3x3().is_orthogonal_axis_vectors for part in parts)
    for actual, matrix in zip(rotations(baked), matrices, strict=True):
        frame, rest = np.linalg.qr(matrix)
        assert actual[:, :2] == pytest.approx((frame * np.sign(rest.diagonal()))[:, :2], abs=2e-3)


@pytest.mark.parametrize("axis", range(3))
def test_a_flattened_part_keeps_its_rotation(tmp_path, axis):
    add_part("Card", rotation_euler=TURN).scale[axis] = 0
    baked = Baked(tmp_path, textures=BOTH)
    assert rotations(baked)[0] == pytest.approx(np.array(TURN.to_matrix()), abs=2e-3)
    assert "ZERO_AXIS" not in codes(baked.report)


def test_a_part_without_size_is_not_turned(tmp_path):
    add_part("Dot", rotation_euler=TURN, scale=(0, 0, 0))
    baked = Baked(tmp_path, textures=BOTH)
    assert rotations(baked)[0] == pytest.approx(np.eye(3))
    assert "ZERO_AXIS" in codes(baked.report)


@pytest.mark.parametrize(("target", "per_unit"), [("godot", 0.5), ("unreal", 50)])
def test_relative_pivots_start_at_the_parent(tmp_path, target, per_unit):
    bpy.context.scene.unit_settings.scale_length = 0.5
    parts = add_tree()
    above = [part.parent for part in parts]
    parts[3].parent = link("Empty", None, location=(1, 2, 3), parent=parts[2])
    baked = Baked(tmp_path, target=target, textures=["PivotRelative+Index"])
    for part, parent, actual in zip(parts, above, baked.channel("PivotRelative"), strict=True):
        start = (parent.matrix_world if parent else Matrix()).translation
        way = AXES[target] @ (part.matrix_world.translation - start) * per_unit
        assert actual.astype(float) == pytest.approx(way, rel=2**-11, abs=1e-5)


def test_only_a_long_way_from_the_parent_is_too_far(tmp_path):
    root = add_part("Root", location=(30, 0, 0))
    child = add_part("Child", location=(30, 0, 0), parent=root)
    assert not Baked(tmp_path, textures=["PivotRelative"]).report.warnings
    child.location.x = -40
    assert "FAR_FROM_ORIGIN" in codes(Baked(tmp_path, textures=["PivotRelative"]).report)
