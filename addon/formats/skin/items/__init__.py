"""Items as snapshots: Blockbench projects, Java model JSON and sprites."""

from pathlib import Path

from ....report import Error, Report, quoted
from ..figure import Figure
from .bbmodel import read_bbmodel, skin_of_project
from .java import read_java_model
from .sprite import read_sprite

__all__ = ["ITEM_SUFFIXES", "read_item", "skin_of_project"]

_READERS = {".bbmodel": read_bbmodel, ".json": read_java_model, ".png": read_sprite}
ITEM_SUFFIXES = tuple(_READERS)


def read_item(path: Path, report: Report) -> Figure:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise Error(
            "UNKNOWN_FORMAT",
            f"{quoted(path)} is not an item; name a file that ends in {', '.join(ITEM_SUFFIXES)}",
        )
    return reader(path, report)
