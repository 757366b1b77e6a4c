"""The check that lets C trust a mesh."""

from dataclasses import replace

import numpy as np
import pytest

import meshport
from meshport.snapshot import Domain
from tests.snapshots import CUBE_CORNERS, attribute, cube, fan_triangles


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"positions": np.array([(np.inf, 0, 0), *CUBE_CORNERS[1:]], np.float32)}, "NOT_FINITE"),
        ({"uv_sets": (attribute([(0, np.nan)] * 24),)}, "NOT_FINITE"),
        ({"corner_vertices": np.full(24, 8, np.int32)}, "BAD_INDEX"),
        ({"corner_vertices": np.full(24, -1, np.int32)}, "BAD_INDEX"),
        ({"face_starts": np.array([0, 2, 8, 12, 16, 20, 24], np.uint32)}, "BAD_INDEX"),
        ({"face_starts": np.array([0, 2**32 - 1, 8, 12, 16, 20, 24], np.uint32)}, "BAD_INDEX"),
        ({"face_starts": np.array([0, 4, 8, 12, 16, 20, 25], np.uint32)}, "BAD_INDEX"),
        ({"face_slots": np.full(6, -1, np.int32)}, "BAD_INDEX"),
        ({"triangles": np.zeros((11, 3), np.uint32)}, "BAD_INDEX"),
        ({"triangles": np.full((12, 3), 24, np.uint32)}, "BAD_INDEX"),
        ({"loose_edges": np.array([(0, 8)], np.int32)}, "BAD_INDEX"),
    ],
)
def test_bad_data_is_an_error_that_names_the_mesh(fields, code):
    with pytest.raises(meshport.Error, match=r'^"Mesh": ') as caught:
        replace(cube(), **fields)
    assert caught.value.code == code


@pytest.mark.parametrize(
    "fields",
    [
        {"positions": np.zeros((8, 3))},
        {"positions": np.zeros((3, 8), np.float32).T},
        {"positions": np.zeros((8, 3), ">f4")},
        {"positions": None},
        {"face_starts": np.zeros(0, np.uint32)},
        {"face_slots": np.zeros(5, np.int32)},
        {"normals": attribute([(0, 0, 1)] * 6, Domain.POINT)},
        {"normals": (np.zeros((6, 3), np.float32), 7)},
        {"uv_sets": (None,)},
        {"uv_sets": cube().uv_sets * 9},
    ],
)
def test_wrong_types_and_shapes_are_refused(fields):
    with pytest.raises((TypeError, ValueError)):
        replace(cube(), **fields)


def test_checked_arrays_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        cube().corner_vertices[0] = 99


def test_taken_faces_keep_their_corners_and_triangles():
    whole = cube(triangles=fan_triangles(cube()))
    part = whole.take_faces(np.array([5, 1], np.uint32))

    def triangles(mesh):
        return mesh.positions[mesh.corner_vertices[mesh.triangles]]

    assert len(part.positions) == 6
    assert np.array_equal(triangles(part), triangles(whole)[[10, 11, 2, 3]])
    assert part.normals.values.tolist() == [[0, 0, 1], [1, 0, 0]]
    with pytest.raises(ValueError, match="BAD_INDEX"):
        whole.take_faces(np.array([6], np.uint32))
