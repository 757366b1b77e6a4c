"""Reads header values from the comments with which Mineways starts a file."""

import math
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from ....core.files import decode_text, read_bytes
from ....core.names import valid_text
from ....core.report import Report, quoted
from .header import SEARCH_SIZES
from .obj_lines import without_no_break_spaces
from .problems import checked_name

_CORNER = r"(-?\d{1,9}), *(-?\d{1,9}), *(-?\d{1,9})"
_MILLIMETRES = {"meters": 1000.0, "centimeters": 10.0, "millimeters": 1.0, "inches": 25.4}


def mineways_values(path: Path, report: Report) -> dict[str, Any] | None:
    """Returns the header values that the comments state, or None for another program's file."""
    lines = read_bytes(path, SEARCH_SIZES[0]).splitlines()
    texts = filter(None, (decode_text(without_no_break_spaces(line)).strip() for line in lines))
    comments = [text[1:].strip() for text in takewhile(lambda text: text[0] == "#", texts)]
    if not comments or "made by Mineways" not in comments[0]:
        return None
    text = "\n".join(comments)

    def after(start: str) -> str:
        found = re.search(rf"^{start}(.*)", text, re.MULTILINE)
        return found[1].strip() if found else ""

    def is_on(name: str) -> bool:
        return after(f"{name}:").lower().startswith("yes")

    has_tiles = re.search("tiles|individual", after("File type:"), re.IGNORECASE)
    values: dict[str, Any] = {
        "version": 1,
        "exporter": "mineways",
        "world_name": checked_name(after("Minecraft world:"), path, report)
        or valid_text(path.stem),
        "world_path": checked_name(after("Full world path:"), path, report).replace("\\", "/"),
        "block_origin_offset": (0.0, 0.0, 0.0),
        "z_up": is_on("Make Z the up direction instead of Y"),
        "texture_type": "INDIVIDUAL_TILES" if has_tiles else "ATLAS",
        "has_split_blocks": is_on("Export separate (?:objects|types)"),
    }
    unit = _MILLIMETRES.get(after("Units for the model vertex data itself:") or "meters")
    height = _number(after("Scale model by making each block"))
    if unit and height and height > 0:
        values["block_scale"] = height / unit
    selection = re.match(f"{_CORNER} to {_CORNER}", after("Selection location min to max:"))

    if (_number(after("Rotate model")) or 0) % 360:
        flaw = "was turned by Mineways"
    elif "block_scale" not in values:
        flaw = "was scaled to fit by Mineways, so the size of a block is unknown"
    elif not selection:
        flaw = "does not name its selection"
    else:
        return values | _selection_values(selection.groups(), is_on("Center model"))
    report.warn(
        "PLACE_UNKNOWN",
        f"{quoted(path.name)} {flaw}, and its header cannot say where in the world the blocks "
        "are; export it from Mineways again, unturned and with a block height",
    )
    return values


def _selection_values(numbers: tuple[str, ...], is_centred: bool) -> dict[str, Any]:
    spans = [sorted((int(numbers[axis]), int(numbers[axis + 3]))) for axis in range(3)]
    low, high = zip(*spans, strict=True)
    x, _, z = (first + (last - first + 1) // 2 for first, last in spans)
    offset = (-x, -low[1], -z) if is_centred else (0, 0, 0)
    return {
        "export_bounds_min": low,
        "export_bounds_max": high,
        "export_offset": tuple(map(float, offset)),
    }


def _number(text: str) -> float | None:
    """Reads the first word as a number. Mineways writes the decimal mark of its locale."""
    with suppress(ValueError):
        number = float(text.partition(" ")[0].replace(",", "."))
        return number if math.isfinite(number) else None
    return None
