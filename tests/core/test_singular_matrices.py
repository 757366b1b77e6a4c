"""The one rule for whether a matrix has a usable inverse."""

import numpy as np
import pytest

from meshport.snapshot.axes import is_singular


def turned(angle, first, second):
    matrix = np.eye(4)
    cos, sin = np.cos(angle), np.sin(angle)
    matrix[np.ix_([first, second], [first, second])] = [[cos, -sin], [sin, cos]]
    return matrix


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ((1, 1, -1), False),
        ((1e-6, 1e-6, 1e-6), False),
        ((1000, 1, 0.001), False),
        ((1, 1, 0), True),
        ((1, 1, 1e-20), True),
        ((0, 0, 0), True),
        ((1, np.nan, 1), True),
    ],
)
def test_a_scale_is_singular_only_if_it_loses_an_axis(scale, expected):
    assert is_singular(turned(0.7, 0, 2) @ np.diag([*scale, 1])) == expected


def test_float32_noise_does_not_hide_a_flattening_parent():
    flattened = [
        turned(angle, 0, 1) @ turned(0.4, 1, 2) @ np.diag([1, 1, 0, 1]) @ turned(angle, 0, 2)
        for angle in np.linspace(0.1, 1.4, 20)
    ]
    stored = np.float32(flattened).astype(np.float64)
    assert np.linalg.det(stored).any()
    assert is_singular(stored).all()
