"""The BC4 and BC5 encoder, judged by Pillow's decoder."""

import numpy as np
import pytest
from PIL import Image

from meshport import _native


def through_bc4(red):
    blocks = _native.bc4_encode(np.repeat(np.uint8(red)[..., None], 4, axis=2), False)
    return np.array(Image.frombytes("L", red.shape[::-1], blocks.tobytes(), "bcn", 4, "BC4"), int)


def test_blocks_of_two_values_are_exact():
    first, second = np.meshgrid(np.arange(256), np.arange(256))
    image = np.kron(first, np.eye(4, dtype=int)) + np.kron(second, 1 - np.eye(4, dtype=int))
    assert np.array_equal(through_bc4(image), image)


def test_black_and_white_cost_a_narrow_block_nothing():
    image = np.resize([0, 100, 101, 255, 103, 105], (4, 4))
    assert np.array_equal(through_bc4(image), image)


@pytest.mark.parametrize("shape", [(1, 1), (2, 7), (64, 64)])
def test_noise_of_any_size_is_near(shape):
    image = np.random.default_rng(0).integers(40, 110, shape)
    assert np.sqrt(np.mean((through_bc4(image) - image) ** 2)) < 2.5


def test_bc5_holds_normals_at_length_one():
    rgba = np.tile(np.uint8([128 + 30, 128 - 1, 128 + 40, 255]), (4, 4, 1))
    blocks = _native.bc4_encode(rgba, True).tobytes()
    decoded = np.array(Image.frombytes("RGB", (4, 4), blocks, "bcn", 5, "BC5")) / 127.5 - 1
    assert decoded[1, 2, :2] == pytest.approx((0.6, -0.01), abs=0.005)
