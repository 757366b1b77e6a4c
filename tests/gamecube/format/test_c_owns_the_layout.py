"""The feature's Python holds no record size, offset or GX number: C owns the files' layout."""

import re
from pathlib import Path

import pytest

from meshport.features import gamecube

FEATURE = Path(gamecube.__file__).parent
SIGNS_OF_LAYOUT = {
    "packs bytes": r"\bimport struct\b|\bfrom struct\b|\.(to|from)_bytes\(|\.byteswap\(",
    "names a byte order": r"[\"'][<>]\d*[uifBHI]\d?[\"']",
    "has a number in hexadecimal": r"\b0x[0-9A-Fa-f]+\b",
    "has the limit of a field": r"\b65535\b",
    "names a size or an offset": r"\b[A-Z_]*(_SIZE|_OFFSET|(HEADER|RECORD)_BYTES)\b",
    "numbers a GX constant": r"\b_?(GX|TEV)_\w+ *= *\d",
}


def faults(source):
    return [fault for fault, sign in SIGNS_OF_LAYOUT.items() if re.search(sign, source)]


def test_no_module_knows_the_layout():
    found = {path.name: faults(path.read_text("utf-8")) for path in FEATURE.rglob("*.py")}
    assert "export.py" in found
    assert {name: own for name, own in found.items() if own} == {}


@pytest.mark.parametrize(
    "line",
    [
        "import struct",
        "count = int.from_bytes(data[4:8])",
        'rows = np.frombuffer(data, ">u2")',
        "none = 0xFFFF",
        "MAX_ITEMS = 65535",
        "_CLIP_SIZE = 20",
        "_HEADER_BYTES = 128",
        "tracks = len(data) // _native.VMD_TRACK_SIZE",
        "GX_REPEAT = 1",
    ],
)
def test_each_kind_of_knowledge_is_noticed(line):
    assert faults(line)
