"""Formats numbers and JSON for scene files."""

import json
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from .... import _native
from ....core.arrays import F64

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
_LARGEST = float(np.finfo(np.float32).max)


def vectors(rows: ArrayLike) -> list[str]:
    floats = np.clip(rows, -_LARGEST, _LARGEST).astype(np.float32, order="C")
    return _native.float_lines(floats).tobytes().decode().splitlines()


def vector(*values: float) -> str:
    return vectors([values])[0]


def number(value: float) -> float:
    return float(vector(value))


def matrices(values: F64) -> list[dict[str, str]]:
    """Formats matrices, transposed for row vectors. Rounding noise around zero becomes zero."""
    rows = vectors(np.where(np.abs(values) < 1e-14, 0, values).transpose(0, 2, 1).reshape(-1, 4))
    return [
        {"r0": r0, "r1": r1, "r2": r2, "r3": r3}
        for r0, r1, r2, r3 in zip(*[iter(rows)] * 4, strict=True)
    ]


def value(data: object) -> bytes:
    return _encode(data).encode(errors="replace")


# For each list or dictionary the json module builds an encoder. These two spare each node that.
def strings(items: Iterable[str]) -> bytes:
    return f"[{', '.join(map(_encode, items))}]".encode(errors="replace")


def matrix(rows: Mapping[str, str]) -> bytes:
    return '{{"r0": "{r0}", "r1": "{r1}", "r2": "{r2}", "r3": "{r3}"}}'.format_map(rows).encode()


def document(fields: Mapping[str, object]) -> bytes:
    """Formats a JSON object with a line for each key. Values that are bytes are JSON already.

    The json module's own indenting is many times slower.
    """
    lines = [
        b'  "%s": %s' % (key.encode(), data if isinstance(data, bytes) else value(data))
        for key, data in fields.items()
    ]
    return b"{\n%s\n}\n" % b",\n".join(lines)
