"""Items as snapshots: Blockbench projects, Java model JSON and sprites."""

import re
from pathlib import Path

from .....core.report import Error, Report, quoted
from ...options import ITEM_SUFFIXES
from ..model import Model
from .bbmodel import read_bbmodel, skin_of_project
from .java import read_java_model
from .sprite import read_sprite
from .stack import Packs

__all__ = ["is_item_id", "read_item", "skin_of_project"]

_READERS = dict(zip(ITEM_SUFFIXES, (read_bbmodel, read_java_model, read_sprite), strict=True))


def read_item(
    item: Path | str, report: Report, *, packs: Packs | None = None, slot: str = "right"
) -> Model:
    path = Path(item)
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise Error(
            "UNKNOWN_FORMAT",
            f"{quoted(path)} is not an item; name a file that ends in {', '.join(ITEM_SUFFIXES)}",
        )
    return reader(path, report)


def is_item_id(text: str) -> bool:
    """Tells an id, such as `stick` or `mod:oak_log[axis=x]`, from a file's path."""
    return bool(re.fullmatch(r"([\w.-]{2,}:[\w/-]+|[\w -]+|(item|block)/[\w/-]+)(\[.*])?", text))
