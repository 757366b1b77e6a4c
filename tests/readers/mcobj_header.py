"""The CommonMCOBJ header, read only in the one spelling that MCprep gets right."""

import re

import numpy as np

_INTEGER = r"-?\d+"
_REAL = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_TEXT = r"(?:\S+(?: \S+)*)?"
_TYPES = {
    "version": (_INTEGER, int),
    "exporter": (r"[^\sA-Z]+", str),
    "world_name": (_TEXT, str),
    "world_path": (_TEXT, str),
    "export_bounds_min": ([_INTEGER], int),
    "export_bounds_max": ([_INTEGER], int),
    "export_offset": ([_REAL], float),
    "block_scale": (_REAL, float),
    "block_origin_offset": ([_REAL], float),
    "z_up": ("true|false", "true".__eq__),
    "texture_type": ("ATLAS|INDIVIDUAL_TILES", str),
    "has_split_blocks": ("true|false", "true".__eq__),
}


def read_strictly(path):
    lines = path.read_bytes().decode("utf-8").split("\n")
    assert lines[0] == "# COMMON_MC_OBJ_START"
    assert lines[13] == "# COMMON_MC_OBJ_END"
    values = {}
    for line, (key, (pattern, convert)) in zip(lines[1:], _TYPES.items(), strict=False):
        is_tuple = isinstance(pattern, list)
        whole = (
            rf"\(({pattern[0]}), ({pattern[0]}), ({pattern[0]})\)" if is_tuple else f"({pattern})"
        )
        match = re.fullmatch(f"# {key}:(?: |$){whole}", line)
        assert match, line
        values[key] = tuple(map(convert, match.groups())) if is_tuple else convert(match[1])
    return values


def world_coordinates(positions, header):
    """Where the header says that the file's vertices are in the Minecraft world."""
    if header["z_up"]:
        positions = positions[:, [0, 2, 1]] * (1, 1, -1)
    origin = np.array(header["block_origin_offset"])
    if header["exporter"] not in ("jmc2obj", "cmc2obj"):
        origin = origin / header["block_scale"]
    return positions / header["block_scale"] - header["export_offset"] - origin
