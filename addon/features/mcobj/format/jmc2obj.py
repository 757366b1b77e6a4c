"""Recognises a file from a jmc2obj that wrote no header, and no comment either."""

import re
from pathlib import Path
from typing import Any

from ....core.files import decode_text, plain_line_ends, plain_spaces, read_bytes
from .header import SEARCH_SIZES
from .world import exporter_grid

# jmc2obj writes UVs with nine decimals first, and then positions with three.
_START = re.compile(
    r"\s*+mtllib\s[^\n]++\s++(?:[og]\s++\S++\s++)?"
    r"(?:vt(?:\s++-?\d++\.\d{9}){2}\s++)++(?:vn\s[^\n]++\s++)*+v(?:\s++-?\d++\.\d{3}){3}\s"
)
_GROUP_OF_MATERIAL = re.compile(rb"\s[og]\s++(\S++)\s++usemtl\s++\1\s")


def jmc2obj_values(path: Path) -> dict[str, Any] | None:
    """Returns the header values that such a file implies, or None for another program's file."""
    text = plain_spaces(plain_line_ends(decode_text(read_bytes(path, 16 * SEARCH_SIZES[0]))))
    if not _START.match(text):
        return None
    return {
        "exporter": "jmc2obj",
        "block_origin_offset": exporter_grid("jmc2obj"),
        "texture_type": "INDIVIDUAL_TILES",
        "has_split_blocks": bool(_GROUP_OF_MATERIAL.search(read_bytes(path, SEARCH_SIZES[1]))),
    }
