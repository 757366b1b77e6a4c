"""The shortest text of a float32, beside numpy's."""

import json

import numpy as np
import pytest

from meshport import _native


def texts(values):
    return _native.float_lines(np.array(values, np.float32).reshape(-1, 1)).tobytes().split()


def test_any_float_reads_back_and_is_valid_json():
    bits = np.random.default_rng(0).integers(0, 2**32, 200_000, np.uint32)
    edges = np.arange(1, 256, dtype=np.uint32) << 23
    values = (
        np.concatenate([bits, edges, edges - 1, edges + 1, [1]]).astype(np.uint32).view(np.float32)
    )
    values = values[np.isfinite(values)]
    read = json.loads(b"[%s]" % b",".join(texts(values)))
    assert np.array_equal(np.array(read, np.float64).astype(np.float32), values)


def test_it_is_numpys_shortest_text():
    random = np.random.default_rng(1)
    values = (random.normal(size=20_000) * 10.0 ** random.integers(-9, 4, 20_000)).astype(
        np.float32
    )
    for text, value in zip(texts(values), values, strict=True):
        shortest = np.format_float_scientific(value, unique=True)
        assert float(text) == pytest.approx(float(shortest), rel=2e-7)
        assert len(text.split(b"e")[0].replace(b".", b"").strip(b"-0")) == len(
            shortest.split("e")[0].replace(".", "").strip("-0")
        )


def test_spelling():
    assert texts([0, -0.0, 1, -0.1, 1500, 0.00001, 1.5e-9, 3e20]) == (
        b"0 0 1 -0.1 1500 0.00001 1.5e-9 3e20".split()
    )
