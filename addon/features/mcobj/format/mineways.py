"""Header values from the comments with which Mineways starts a file."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....core.report import Report, quoted
from .header import first_comments

_CORNER = r"(-?\d{1,9}), *(-?\d{1,9}), *(-?\d{1,9})"
_MILLIMETRES = {"meters": 1000.0, "centimeters": 10.0, "millimeters": 1.0, "inches": 25.4}


def mineways_values(path: Path, report: Report) -> dict[str, Any] | None:
    """Only those that the comments vouch for. None if Mineways did not write the file."""
    comments = first_comments(path)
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
        "world_name": after("Minecraft world:") or path.stem,
        "world_path": after("Full world path:").replace("\\", "/"),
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
    """The first word, with the decimal mark of whichever locale Mineways ran in."""
    with suppress(ValueError):
        number = float(text.partition(" ")[0].replace(",", "."))
        return number if math.isfinite(number) else None
    return None
